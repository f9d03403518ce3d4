//! Looking at the page, and telling the agent what it is or how it has changed.

use std::{sync::Arc, time::Duration};

use eref_snapshots::{self as snapshots, Cause, DEFAULT_BUDGET, Format, Page, Printed, View, text};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{Output, Run};
use crate::{Code, Error, Origin, Result, reply::NOT_SHOWN, tab::Mark};

const OBSERVE_TIME: Duration = Duration::from_secs(20);
/// Asking the page whether it has changed takes about this long, so a younger reading is as good as the answer.
const FRESH_TIME: Duration = Duration::from_millis(4);

impl Run<'_> {
    /// The current tab's page as it is now, if it may be read.
    pub async fn page(&mut self) -> Result<Arc<Page>> {
        let (warden, host, origin): (_, _, &Origin) = (&self.shared.warden, self.host, &self.request.origin);
        let admits = |url: String| -> futures_util::future::BoxFuture<'_, bool> {
            // A frame with no address of its own holds what its parent wrote.
            let is_parents = ["about:", "blob:", "data:"].iter().any(|scheme| url.starts_with(scheme));
            Box::pin(async move {
                is_parents || (warden.admit_page(origin, &url).is_ok() && host.admit_url(&url).await.is_ok())
            })
        };
        let tab = self.session.tab_mut()?;
        if let Some((page, taken)) = self.closing_reading.take()
            && taken.elapsed() < FRESH_TIME
            && tab.frame_of(page.document()).is_ok()
        {
            return Ok(page);
        }
        let page = tab.read(&admits).await?;
        tab.is_stuck = false;
        if page.url.starts_with("chrome-error:") {
            let what = format!("the tab shows no page, as {} did not load", text::clip(&tab.url(), 200));
            return Err(Error::new(Code::NavigationFailed, what, "Use `back`, `refresh` or `navigate URL`"));
        }
        self.admit_page(&page.url).await?;
        Ok(page)
    }

    /// What the reply ends with, after `lines`: an open dialog, or what the steps did to the page.
    pub(super) async fn observe(&mut self, lines: &[String], failure: Option<&Error>) -> Option<Output> {
        let cause = self.unobserved.take()?;
        let code = failure.map(|error| error.code);
        let tab = self.session.tab().ok()?;
        if tab.is_stuck
            || matches!(code, Some(Code::NavigationFailed | Code::PolicyBlocked | Code::DialogOpen))
        {
            return None;
        }
        // Outputs that were asked for have budgets of their own.
        let spent: usize = lines.iter().map(|line| line.len() + 1).filter(|&bytes| bytes < 400).sum();
        let view = View { budget: Some(DEFAULT_BUDGET - spent.min(DEFAULT_BUDGET / 2)), ..View::default() };
        let looked = match tab.dialog() {
            None if self.options.quiet => return None,
            None => timeout(OBSERVE_TIME, self.report(&view, cause)).await.ok(),
            Some(_) => None,
        };
        let text = match (looked, self.session.tab().ok()?.dialog()) {
            (Some(Ok(output)), _) => return Some(output),
            (_, Some(dialog)) => {
                format!("dialog {}: answer with {}", dialog.describe(), dialog.how_to_answer())
            }
            (Some(Err(error)), None) => {
                format!("{NOT_SHOWN}: {}. {}.", error.message, error.hint)
            }
            (None, None) => format!("{NOT_SHOWN}: the page is too busy. Try `snapshot`."),
        };
        Some(Output::text(text, Value::Null))
    }

    /// The changes since the agent last saw the page, or all of it if it is another page.
    pub(super) async fn report(&mut self, view: &View, cause: Cause) -> Result<Output> {
        let tab = self.session.tab()?;
        if tab.told.is_none() && tab.opener.is_some() {
            tab.ready().await?;
            tab.await_parsed().await?;
        }
        let page = self.page().await?;
        let path = |page: &Page| page.url.split(['?', '#']).next().map(str::to_owned);
        let is_same_page = |told: &Arc<Page>| told.document() == page.document() && path(told) == path(&page);
        let told = self.session.tab()?.told.clone().filter(|told| !self.arrived && is_same_page(told));
        match told {
            Some(told) if Arc::ptr_eq(&told, &page) => Ok(Output::text("", Value::Null)),
            Some(told) if self.format() == Format::Compact => {
                let printed = snapshots::changes(&told, &page, &mut self.session.refs, view, cause);
                self.tell(&page)?;
                Ok(Output::text(printed.text, Value::Null))
            }
            Some(told)
                if snapshots::legacy(&told, told.all(), true)
                    == snapshots::legacy(&page, page.all(), true) =>
            {
                Ok(Output::text("", Value::Null))
            }
            _ => self.show(&page, view).await,
        }
    }

    fn format(&self) -> Format {
        self.options.format.unwrap_or_default()
    }

    /// A snapshot in the format that was asked for.
    pub(super) async fn show(&mut self, page: &Arc<Page>, view: &View) -> Result<Output> {
        let range = view.part.clone().unwrap_or(page.all());
        let (page, printed) = match self.format() {
            Format::Compact => (page.clone(), snapshots::snapshot(page, &mut self.session.refs, view)),
            Format::Legacy => {
                let elements = page.controls(range.clone()).map(|at| (at, 0)).collect();
                (page.clone(), Printed { text: snapshots::legacy(page, range, view.text), elements })
            }
            Format::Aria => self.aria(page, view.part.as_ref().map(|part| part.start)).await?,
        };
        if view.part.is_none() {
            self.tell(&page)?;
        }
        let data = self.page_data(&page, &printed).await?;
        Ok(Output::text(printed.text, data))
    }

    fn tell(&mut self, page: &Arc<Page>) -> Result<()> {
        self.session.tab_mut()?.told = Some(page.clone());
        self.session.refs.trim(page);
        (self.unobserved, self.arrived) = (None, false);
        Ok(())
    }

    pub(super) async fn page_data(&mut self, page: &Page, printed: &Printed) -> Result<Value> {
        if !self.request.wants_data {
            return Ok(Value::Null);
        }
        let places: Vec<usize> = printed.elements.iter().map(|(at, _)| *at).collect();
        let (measures, scroll) = (self.measure(page, &places).await?, self.scroll_offset().await?);
        let elements = printed.elements.iter().zip(measures).map(|(&(at, number), measure)| {
            let (node, measure) = (page.node(at), measure.unwrap_or_default());
            let [x, y, width, height] = measure.r#box;
            let place = [x + scroll.x, y + scroll.y, width, height].map(|length| length.round() as i64);
            json!({
                "ref": (number > 0).then(|| format!("e{number}")), "role": node.role, "name": node.name,
                "tag": measure.tag, "text": measure.text, "box": place,
            })
        });
        let shown = places.iter().filter(|&&at| page.node(at).is(snapshots::Flags::CONTROL)).count();
        Ok(json!({
            "url": page.url, "title": page.title, "controls": {"shown": shown, "total": page.controls(page.all()).count()},
            "elements": elements.collect::<Vec<_>>(),
        }))
    }

    /// The reply may then not be the whole result, and the agent should know.
    pub(super) fn note_slow_requests(&mut self, mark: &Mark) {
        if self.session.tab().is_ok_and(|tab| tab.pending_requests(mark) > 0) {
            self.session
                .news
                .push("note: the page is still loading; `wait network-idle` shows the rest".into());
        }
    }
}
