//! The last stage: looking at the page, and telling the agent what it is or how it has changed.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use eref_snapshots::{
    self as snapshots, Cause, DEFAULT_BUDGET, Format, Key, Page, Printed, View, label, text,
};
use tokio::time::timeout;

use super::{Act, CanInput, CanRead, Data, Found, Output, Run};
use crate::{Code, Controls, ElementData, Error, PageData, Result};

const OBSERVE_TIME: Duration = Duration::from_secs(20);
/// Asking the page whether it has changed takes about this long, so a younger reading is as good as the answer.
const FRESH_TIME: Duration = Duration::from_millis(4);

/// What the steps of a request have led to.
pub(crate) enum Observed {
    /// The changes, or the new page.
    Page(Output),
    /// A dialog is open, and this line says how to answer it.
    Dialog(String),
    /// The page cannot be read.
    NotShown(Error),
}

impl Run<'_> {
    /// The current tab's page as it is now, if it may be read.
    pub(super) async fn page(&mut self) -> Result<Arc<Page>> {
        let sought = self.batch.sought.clone();
        self.page_with_rows(&sought).await
    }

    pub(super) async fn read_page(&mut self) -> Result<Arc<Page>> {
        self.session.check_agents_turn()?;
        let (enforcer, host, origin) = (&self.shared.enforcer, self.host, self.caller.origin);
        let admits = |url: String| -> futures_util::future::BoxFuture<'_, bool> {
            // A frame with no address of its own holds what its parent wrote.
            let is_parents = ["about:", "blob:", "data:"].iter().any(|scheme| url.starts_with(scheme));
            Box::pin(async move {
                is_parents
                    || (enforcer.admit_page(origin, &url).is_ok() && host.admit_url(&url).await.is_ok())
            })
        };
        let tab = self.session.tab_mut()?;
        if let Some((page, taken)) = self.batch.closing_reading.take()
            && taken.elapsed() < FRESH_TIME
            && tab.frame_of(page.document()).is_ok()
        {
            return Ok(page);
        }
        let page = tab.read(&admits).await?;
        tab.is_stuck = false;
        if page.url.starts_with("chrome-error:") {
            let what = format!("the tab shows no page, as {} did not load", text::clip(&tab.url(), 200));
            return Err(Error::new(Code::NavigationFailed, what, "Use `back` or `navigate URL`"));
        }
        self.admit_page(&page.url).await?;
        self.admit_servers()?;
        Ok(page)
    }

    /// What the reply ends with, after `lines`: an open dialog, or what the steps did to the page.
    pub async fn observe(&mut self, lines: &[String], failure: Option<&Error>) -> Option<Observed> {
        let cause = self.batch.unobserved.take()?;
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
        Some(match (looked, self.session.tab().ok()?.dialog()) {
            (Some(Ok(output)), _) => Observed::Page(output),
            (_, Some(dialog)) => Observed::Dialog(format!(
                "dialog {}: answer with {}",
                dialog.describe(),
                dialog.how_to_answer()
            )),
            (Some(Err(error)), None) => Observed::NotShown(error),
            (None, None) => {
                Observed::NotShown(Error::new(Code::Timeout, "the page is too busy", "Try `snapshot`"))
            }
        })
    }

    /// The changes since the agent last saw the page, or all of it if it is another page.
    async fn report(&mut self, view: &View, cause: Cause) -> Result<Output> {
        let tab = self.session.tab()?;
        if tab.told.is_none() && tab.opener.is_some() {
            tab.ready().await?;
            tab.await_parsed().await?;
        }
        let page = self.drawn_page().await?;
        let told =
            self.session.tab()?.told.clone().filter(|told| !self.batch.arrived && told.is_same_view(&page));
        match told {
            Some(told) if Arc::ptr_eq(&told, &page) => Ok(Output::text("", Data::None)),
            Some(told) if self.format() == Format::Compact => {
                let printed = snapshots::changes(&told, &page, &mut self.session.refs, view, cause);
                self.tell(&page)?;
                Ok(Output::text(printed.text, Data::None))
            }
            Some(told)
                if snapshots::legacy(&told, told.all(), true)
                    == snapshots::legacy(&page, page.all(), true) =>
            {
                Ok(Output::text("", Data::None))
            }
            _ => self.show(&page, &View { before: self.page_before(), ..view.clone() }).await,
        }
    }

    /// The page that the agent was last shown in this tab, unless its numbers have since been given up.
    pub(super) fn page_before(&self) -> Option<Arc<Page>> {
        self.session.tab().ok()?.told.clone().filter(|_| !self.session.refs.is_empty())
    }

    fn format(&self) -> Format {
        self.options.format.unwrap_or_default()
    }

    /// A snapshot in the format that was asked for.
    async fn show(&mut self, page: &Arc<Page>, view: &View) -> Result<Output> {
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
        let is_pdf = page.title.is_empty() && self.session.tab()?.shows_pdf().await?;
        let note = if is_pdf { "\nnote: this is a PDF; `text` reads it" } else { "" };
        Ok(Output::text(printed.text + note, data))
    }

    fn tell(&mut self, page: &Arc<Page>) -> Result<()> {
        self.session.tab_mut()?.told = Some(page.clone());
        self.session.refs.trim(page);
        (self.batch.unobserved, self.batch.arrived) = (None, false);
        Ok(())
    }

    async fn page_data(&mut self, page: &Page, printed: &Printed) -> Result<Data> {
        if !self.caller.wants_data {
            return Ok(Data::None);
        }
        let places: Vec<usize> = printed.elements.iter().map(|(at, _)| *at).collect();
        let (measures, scroll) = (self.measure(page, &places).await?, self.scroll_offset().await?);
        let elements = printed.elements.iter().zip(measures).map(|(&(at, number), measure)| {
            let (node, measure) = (page.node(at), measure.unwrap_or_default());
            let [x, y, width, height] = measure.r#box;
            let place = [x + scroll.x, y + scroll.y, width, height].map(|length| length.round() as i64);
            ElementData {
                r#ref: (number > 0).then(|| format!("e{number}")),
                role: node.role.to_string(),
                name: node.name.to_string(),
                tag: measure.tag,
                text: measure.text,
                r#box: place,
            }
        });
        let shown = places.iter().filter(|&&at| page.node(at).is(snapshots::Flags::CONTROL)).count();
        let controls = Controls { shown, total: page.controls(page.all()).count() };
        Ok(Data::Page(PageData {
            url: page.url.clone(),
            title: page.title.clone(),
            controls,
            elements: elements.collect(),
        }))
    }
}

impl Act<'_, CanRead> {
    pub async fn show(&mut self, page: &Arc<Page>, view: &View) -> Result<Output> {
        self.run.session.tab_mut()?.before_action = None;
        self.run.show(page, view).await
    }

    pub async fn changes(&mut self, view: &View) -> Result<Output> {
        self.run.report(view, Cause::default()).await
    }

    pub async fn search(&mut self, words: &[String]) -> Result<Output> {
        let page = self.run.page_with(words).await?;
        let mut openers = Vec::new();
        for (document, frame) in self.run.session.tab()?.frames() {
            let found: Vec<u32> = frame.openers_of(words).await.unwrap_or_default();
            openers.extend(found.into_iter().filter_map(|element| page.index_of(Key { document, element })));
        }
        openers.sort_unstable();
        let printed = snapshots::find(&page, &mut self.run.session.refs, words, &openers, DEFAULT_BUDGET);
        let data = self.run.page_data(&page, &printed).await?;
        Ok(Output::text(printed.text, data))
    }

    /// A line for each element, with its ref.
    pub fn describe(&mut self, page: &Page, elements: &[usize]) -> String {
        snapshots::describe(page, &mut self.run.session.refs, elements)
    }

    pub fn has_ref(&mut self, page: &Page, at: usize) -> bool {
        self.run.session.refs.known_number(page, at).is_some()
    }

    /// The number of an element's ref, which is given out now if it had none.
    pub fn number(&mut self, page: &Page, at: usize) -> u32 {
        self.run.session.refs.number(page, at)
    }

    pub fn renumber(&mut self) {
        self.run.session.refs.renumber();
    }
}

impl Act<'_, CanInput> {
    /// Lets the refs around an element live through what acting on it did to their context.
    pub async fn follow_refs(&mut self, before: &Found, edited: bool) -> Result<()> {
        match self.run.page_after(&before.page).await {
            Ok(now) => {
                self.run.session.refs.follow(
                    &before.page,
                    &now,
                    Cause { element: Some(before.key()), edited, scrolled: false },
                );
                match edited {
                    true => self.note_edit(&now, before.key()),
                    false => self.run.batch.edits.clear(),
                }
                if let Ok(tab) = self.run.session.tab_mut() {
                    tab.opened.retain(|&layer| now.index_of(layer).is_some());
                    // A dialog may come too late to be known as a step's doing. Working in it makes it the agent's.
                    let around =
                        before.page.dialog_around(before.at).filter(|&it| now.index_of(it).is_some());
                    tab.opened.extend(around.filter(|dialog| !tab.opened.contains(dialog)));
                    // Of several, nothing says which the step was for.
                    if let [layer] = now.layers_since(&before.page)[..] {
                        tab.opened.push(layer);
                    }
                }
                self.run.note_worked(before, edited, &now);
                self.run.batch.closing_reading = Some((now, Instant::now()));
            }
            Err(error) if matches!(error.code, Code::BrowserCrashed | Code::PolicyBlocked) => {
                return Err(error);
            }
            // The observation will say why the page cannot be read.
            Err(_) => {}
        }
        Ok(())
    }

    /// Many a field drops its text when the focus moves on, which a reply for the whole batch would not show.
    fn note_edit(&mut self, page: &Page, edited: Key) {
        let mut earlier = std::mem::take(&mut self.run.batch.edits);
        earlier.retain(|(key, _)| *key != edited);
        for (key, held) in earlier {
            let Some(at) = page.index_of(key) else { continue };
            match page.node(at).value() {
                now if now == held => self.run.batch.edits.push((key, held)),
                now => self.note_changed_text(&label(page, at), &text::quote(now, 120)),
            }
        }
        self.run
            .batch
            .edits
            .extend(page.index_of(edited).map(|at| (edited, page.node(at).value().to_owned())));
    }

    pub fn note_changed_text(&mut self, field: &str, holds: &str) {
        self.run.session.news.push(format!("note: the page changed the text; {field} now holds {holds}"));
    }

    /// Has the reply show what has come into view.
    pub fn expect_scroll(&mut self) {
        self.run.batch.unobserved = Some(Cause { scrolled: true, ..Cause::default() });
    }
}
