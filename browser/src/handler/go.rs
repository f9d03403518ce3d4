//! Going to pages, and between tabs.

use std::time::Duration;

use eref_snapshots::header;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{Output, Run, window};
use crate::{
    Code, Error, Result,
    action::{self, Navigate, Open, TabChoice},
    driver::string,
    tab::{Tab, cannot_load},
};

/// A page whose script does not yield within this time is taken to hang.
const ANSWER_TIME: Duration = Duration::from_secs(4);

impl Run<'_> {
    pub(super) async fn open(&mut self, open: &Open) -> Result<Output> {
        window::open(self, open).await?;
        self.go(open.url.as_deref(), open.renumber).await
    }

    pub(super) async fn navigate(&mut self, navigate: &Navigate) -> Result<Output> {
        self.go(Some(&navigate.url), navigate.renumber).await
    }

    async fn go(&mut self, url: Option<&str>, renumber: bool) -> Result<Output> {
        let stuck = if self.tab_hangs().await? { self.session.position(self.session.current) } else { None };
        if stuck.is_some() || self.session.tab().is_err() {
            self.add_tab().await?;
        }
        if let Some(position) = stuck {
            self.session.remove_tab(position - 1).close().await;
        }
        if renumber {
            self.session.refs.renumber();
        }
        self.arrived = true;
        self.unobserved.get_or_insert_default();
        match url {
            Some(url) => self.load("Page.navigate", json!({"url": url})).await,
            None => Ok(Output::default()),
        }
    }

    async fn tab_hangs(&mut self) -> Result<bool> {
        let Ok(tab) = self.session.tab_mut() else { return Ok(false) };
        let patience = if std::mem::take(&mut tab.is_stuck) { ANSWER_TIME / 4 } else { ANSWER_TIME };
        match timeout(patience, tab.cdp.send("Runtime.evaluate", json!({"expression": "0"}))).await {
            Ok(Err(error)) if error.code == Code::DialogOpen => Err(error),
            answer => Ok(!matches!(answer, Ok(Ok(_)))),
        }
    }

    pub(super) async fn add_tab(&mut self) -> Result<()> {
        self.session.check_room_for_tab()?;
        let tab = window::new_tab(self).await?;
        self.session.add_tab(tab);
        self.guard_tab().await;
        Ok(())
    }

    /// Sends a command that starts a navigation, and waits for the page.
    async fn load(&mut self, command: &str, params: Value) -> Result<Output> {
        self.session.tab()?.ready().await?;
        self.begin_acting();
        self.arrived = true;
        let tab = self.session.tab()?;
        let (mark, url) = (tab.mark(), string(&params["url"]));
        let answer = tab.cdp.send(command, params).await?;
        if command != "Page.navigate" {
            // Unlike that one, these answer before anything has happened.
            let before = tab.url();
            tab.until(Duration::from_millis(500), |now| {
                now.is_loading() || now.documents != mark.documents || now.url != before
            })
            .await?;
        } else if answer.get("loaderId").is_some() && answer.get("errorText").is_none() {
            tab.until(ANSWER_TIME, |now| now.documents != mark.documents).await?;
        }
        tab.settle(&mark, None).await?;
        tab.check_navigation(&mark)?;
        match answer["errorText"].as_str() {
            Some(failure) if failure != "net::ERR_ABORTED" => Err(cannot_load(&url, failure)),
            _ => {
                self.note_slow_requests(&mark);
                Ok(Output::default())
            }
        }
    }

    pub(super) async fn refresh(&mut self) -> Result<Output> {
        self.load("Page.reload", json!({})).await
    }

    pub(super) async fn travel(&mut self, steps: i64) -> Result<Output> {
        let history = self.session.tab()?.cdp.send("Page.getNavigationHistory", json!({})).await?;
        let index = history["currentIndex"].as_i64().and_then(|index| usize::try_from(index + steps).ok());
        // The blank page that a tab starts with is no place to go back to.
        let entry = index.and_then(|index| {
            history["entries"].get(index).filter(|entry| index > 0 || entry["url"] != "about:blank")
        });
        let Some(entry) = entry else {
            let what = format!("this tab has no {} page", if steps < 0 { "earlier" } else { "later" });
            return Err(Error::new(Code::NavigationFailed, what, "Use `navigate URL`"));
        };
        self.admit_page(&string(&entry["url"])).await?;
        self.load("Page.navigateToHistoryEntry", json!({"entryId": entry["id"]})).await
    }

    pub(super) async fn list_tabs(&mut self) -> Result<Output> {
        let (mut lines, mut data) = (Vec::new(), Vec::new());
        for (number, tab) in (1..).zip(&self.session.tabs) {
            let (title, url) = self.describe_tab(tab).await;
            let is_current = tab.id == self.session.current;
            lines.push(format!(
                "tab {number}{} {}",
                if is_current { " (current)" } else { "" },
                header(&title, &url)
            ));
            data.push(json!({"number": number, "title": title, "url": url, "current": is_current}));
        }
        Ok(Output::text(
            if lines.is_empty() { "no tabs".into() } else { lines.join("\n") },
            json!({"tabs": data}),
        ))
    }

    /// A tab's title and address, from the browser, which knows them even while the page hangs.
    pub async fn describe_tab(&self, tab: &Tab) -> (String, String) {
        if self.admit_page(&tab.url()).await.is_err() {
            return (String::new(), "(blocked)".into());
        }
        let history =
            tab.cdp.send_past_dialogs("Page.getNavigationHistory", json!({})).await.unwrap_or_default();
        let current = history["currentIndex"].as_u64().unwrap_or_default() as usize;
        (eref_snapshots::text::clean(&string(&history["entries"][current]["title"])), tab.url())
    }

    pub(super) async fn change_tab(&mut self, change: &action::Tab) -> Result<Output> {
        let number = match (change.choice, change.argument.as_deref()) {
            (TabChoice::New, url) => {
                self.add_tab().await?;
                return self.go(url, false).await;
            }
            (TabChoice::Number(number), None) => Some(number),
            (TabChoice::Close, None) => self.session.position(self.session.tab()?.id),
            (TabChoice::Close, Some(number)) => number.parse().ok(),
            (TabChoice::Number(_), Some(_)) => {
                return Err(Error::usage(
                    "`tab N` takes nothing more",
                    "Use `tab N`, `tab new URL` or `tab close N`",
                ));
            }
        };
        let count = self.session.tabs.len();
        let index = number.filter(|number| (1..=count).contains(number)).map(|number| number - 1);
        let index = index.ok_or_else(|| {
            Error::new(Code::NoPage, format!("there is no such tab; the session has {count}"), "See `tabs`")
        })?;
        let before = self.session.current;
        match change.choice {
            TabChoice::Close => self.session.remove_tab(index).close().await,
            _ => self.session.make_current(self.session.tabs[index].id),
        }
        if let Some(tab) =
            self.session.tab().ok().filter(|tab| tab.id != before || change.choice != TabChoice::Close)
        {
            if !tab.context.instance.is_guest {
                tab.cdp.send_past_dialogs("Page.bringToFront", json!({})).await?;
            }
            self.arrived = true;
            self.unobserved.get_or_insert_default();
        }
        Ok(Output::default())
    }
}
