//! Loading pages and adding tabs.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::timeout;

use super::{Output, Run, window};
use crate::{Code, Result, driver::string, tab::cannot_load};

/// A page whose script does not yield within this time is taken to hang.
const ANSWER_TIME: Duration = Duration::from_secs(4);

impl Run<'_> {
    /// Loads `url` in the current tab, or in a new one if there is none that answers.
    pub async fn go(&mut self, url: Option<&str>, renumber: bool) -> Result<Output> {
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
        self.arrive();
        match url {
            Some(url) => self.load("Page.navigate", json!({"url": url})).await,
            None => Ok(Output::DONE),
        }
    }

    pub(super) async fn go_in_new_tab(&mut self, url: Option<&str>) -> Result<Output> {
        self.add_tab().await?;
        self.go(url, false).await
    }

    /// Has the reply show the current page whole.
    pub fn arrive(&mut self) {
        self.batch.arrived = true;
        self.batch.unobserved.get_or_insert_default();
    }

    /// Has the reply leave out what the steps so far did to the page.
    pub fn leave_unobserved(&mut self) {
        (self.batch.unobserved, self.batch.last_input) = (None, None);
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
        let mut tab = window::new_tab(self).await?;
        tab.emulate(&self.session.emulation).await?;
        self.host.note_new_tab(&tab.target);
        self.session.add_tab(tab);
        self.session.set_up_tabs(|_| true).await;
        self.guard_tab().await;
        Ok(())
    }

    /// Sends a command that starts a navigation, and waits for the page.
    pub async fn load(&mut self, command: &str, mut params: Value) -> Result<Output> {
        self.session.tab()?.ready().await?;
        self.session.prepare_logins(&string(&params["url"])).await?;
        self.begin_acting();
        self.batch.arrived = true;
        let tab = self.session.tab()?;
        let visit = tab.context.instance.visit(&string(&params["url"])).await;
        if let Some(url) = params.get_mut("url") {
            *url = json!(visit.address);
        }
        let before = tab.checkpoint();
        let answer = tab.cdp.send(command, params).await?;
        if command != "Page.navigate" {
            // Reloading and moving in the history are answered before the navigation starts.
            let url = tab.url();
            tab.until(Duration::from_millis(500), |now| {
                now.is_loading() || now.documents != before.documents || now.url != url
            })
            .await?;
        } else if answer.get("loaderId").is_some() && answer.get("errorText").is_none() {
            tab.until(ANSWER_TIME, |now| now.documents != before.documents).await?;
        }
        tab.settle(&before, None).await?;
        tab.check_navigation(&before)?;
        match answer["errorText"].as_str() {
            Some(failure) if failure != "net::ERR_ABORTED" => Err(cannot_load(&visit.address, failure)),
            _ => {
                self.note_slow_requests(&before);
                Ok(Output::DONE)
            }
        }
    }
}
