//! What a command can do with the session's tabs, history, window and settings.

use std::{collections::BTreeMap, time::Duration};

use eref_snapshots::text;
use serde_json::json;

use super::{Act, CanBrowse, Output, window};
use crate::{
    Code, Endpoint, Error, Origin, Result,
    driver::string,
    session::Downloads,
    setup::{Device, Size},
    tab::{self, Emulation, Headers},
};

pub(crate) struct ListedTab {
    pub title: String,
    pub url: String,
    pub is_current: bool,
    pub label: Option<String>,
    /// The browser's.
    pub id: String,
}

impl Act<'_, CanBrowse> {
    pub async fn open(&mut self, url: Option<&str>, foreground: bool, renumber: bool) -> Result<Output> {
        window::prepare(&mut self.run, foreground, url.is_some()).await?;
        self.go(url, renumber).await
    }

    pub async fn go(&mut self, url: Option<&str>, renumber: bool) -> Result<Output> {
        self.run.go(url, renumber).await
    }

    pub async fn go_in_new_tab(&mut self, url: Option<&str>) -> Result<Output> {
        self.run.go_in_new_tab(url).await
    }

    pub async fn reload(&mut self, resends: bool) -> Result<Output> {
        if !resends && self.tab()?.shows_answer_to_form() {
            return Err(tab::would_resend());
        }
        // The page may have come before eref was watching, so the request itself is looked at too.
        self.tab()?.filter_requests(|filter| filter.stops_form = !resends).await;
        self.run.load("Page.reload", json!({})).await
    }

    /// Goes so many pages on in the history, or back.
    pub async fn travel(&mut self, steps: i64) -> Result<Output> {
        let history = self.tab()?.cdp.send("Page.getNavigationHistory", json!({})).await?;
        let index = history["currentIndex"].as_i64().and_then(|index| usize::try_from(index + steps).ok());
        // The blank page that a tab starts with is no place to go back to.
        let entry = index.and_then(|index| {
            history["entries"].get(index).filter(|entry| index > 0 || entry["url"] != "about:blank")
        });
        let Some(entry) = entry else {
            let what = format!("this tab has no {} page", if steps < 0 { "earlier" } else { "later" });
            return Err(Error::new(Code::NavigationFailed, what, "Use `navigate URL`"));
        };
        self.run.admit_page(&string(&entry["url"])).await?;
        self.run.load("Page.navigateToHistoryEntry", json!({"entryId": entry["id"]})).await
    }

    /// The browser knows a tab's title even while its page hangs.
    pub async fn tabs(&self) -> Vec<ListedTab> {
        let (session, mut listed) = (&self.run.session, Vec::new());
        for tab in &session.tabs {
            let (mut title, mut url) = (String::new(), "(blocked)".to_owned());
            if self.run.admit_page(&tab.url()).await.is_ok() {
                let history = tab
                    .cdp
                    .send_past_dialogs("Page.getNavigationHistory", json!({}))
                    .await
                    .unwrap_or_default();
                let current = history["currentIndex"].as_u64().unwrap_or_default() as usize;
                (title, url) = (text::clean(&string(&history["entries"][current]["title"])), tab.url());
            }
            let label = session.label_of(tab.id).map(String::from);
            listed.push(ListedTab {
                title,
                url,
                is_current: tab.id == session.current,
                label,
                id: tab.target.clone(),
            });
        }
        listed
    }

    pub fn tab_count(&self) -> usize {
        self.run.session.tabs.len()
    }

    /// The number of the tab with this label or id, or of the current one.
    pub fn tab_number(&self, name: Option<&str>) -> Result<Option<usize>> {
        Ok(match name {
            Some(name) => self.run.session.position_named(name),
            None => self.run.session.position(self.tab()?.id),
        })
    }

    pub fn label_tab(&mut self, index: usize, label: &str) -> Result<()> {
        let id = self.run.session.tabs[index].id;
        self.run.session.label_tab(id, label)
    }

    pub async fn close_tab(&mut self, index: usize) -> Result<()> {
        let before = self.run.session.current;
        self.run.session.remove_tab(index).close().await;
        if self.tab().is_ok_and(|tab| tab.id != before) { self.show_tab().await } else { Ok(()) }
    }

    pub async fn switch_to_tab(&mut self, index: usize) -> Result<()> {
        let id = self.run.session.tabs[index].id;
        self.run.session.make_current(id);
        self.show_tab().await
    }

    async fn show_tab(&mut self) -> Result<()> {
        let tab = self.tab()?;
        if !tab.context.instance.is_guest {
            tab.cdp.send_past_dialogs("Page.bringToFront", json!({})).await?;
        }
        self.run.arrive();
        Ok(())
    }

    pub fn downloads(&self) -> &Downloads {
        &self.run.session.downloads
    }

    pub async fn list_windows(&mut self) -> Result<Output> {
        window::list(&mut self.run).await
    }

    pub async fn focus_window(&mut self) -> Result<Output> {
        window::focus(&mut self.run).await
    }

    pub async fn release_window(&mut self, reason: &str) -> Result<Output> {
        window::release(&mut self.run, reason).await
    }

    pub async fn hand_over(&mut self, reason: &str, lifetime: Duration) -> Result<Output> {
        window::hand_over(&mut self.run, reason, lifetime).await
    }

    pub async fn hide_window(&mut self) -> Result<Output> {
        window::hide(&mut self.run).await
    }

    pub async fn close_window(&mut self) -> Result<Output> {
        window::close(&mut self.run).await
    }

    /// Opens a blank tab if the session has none. Tells whether it had one.
    pub async fn ensure_tab(&mut self) -> Result<bool> {
        if self.tab().is_ok() {
            return Ok(true);
        }
        self.run.add_tab().await.map(|()| false)
    }

    pub async fn resize(&mut self, size: Size) -> Result<()> {
        if self.ensure_tab().await? {
            self.run.admit_page(&self.address()?).await?;
            self.expect_change();
        }
        self.tab()?.ready().await?;
        self.begin_change(None)?;
        self.tab()?.resize(size).await
    }

    pub fn emulation(&self) -> (&Emulation, Option<&Headers>) {
        (&self.run.session.emulation, self.run.session.headers.as_ref())
    }

    pub fn devices(&self) -> Result<&BTreeMap<String, Device>> {
        Ok(&self.tab()?.context.instance.extract.devices)
    }

    /// The zone in the browser's own spelling, which is the only one that it takes.
    pub async fn time_zone(&self, written: &str) -> Result<Option<String>> {
        let script =
            format!("Intl.DateTimeFormat('en', {{timeZone: {}}}).resolvedOptions().timeZone", json!(written));
        let answer =
            self.tab()?.cdp.send("Runtime.evaluate", json!({"expression": script, "silent": true})).await?;
        Ok(answer["result"]["value"]
            .as_str()
            .filter(|zone| zone.starts_with(char::is_alphabetic))
            .map(String::from))
    }

    pub async fn emulate(&mut self, wanted: Emulation) -> Result<()> {
        self.tab()?.ready().await?;
        self.begin_change(None)?;
        self.run.session.tab_mut()?.emulate(&wanted).await?;
        self.run.session.emulation = wanted;
        Ok(())
    }

    /// Every tab gets them as the step ends.
    pub fn set_headers(&mut self, headers: Option<Headers>) {
        self.run.session.headers = headers;
    }

    /// Whether the clipboard and the position are those of a person at their own browser.
    pub fn is_in_users_browser(&self) -> Result<bool> {
        Ok(*self.origin() == Origin::Remote
            || matches!(self.tab()?.context.instance.endpoint, Endpoint::Extension(_)))
    }

    pub async fn permit(&mut self, origin: &str, permission: &'static str, is_given: bool) -> Result<()> {
        self.run.session.permit(origin, permission, is_given).await
    }
}
