//! Which tabs a session has, and which is current.

use std::time::Duration;

use eref_snapshots::text;
use tokio::time::timeout;

use super::Session;
use crate::{Code, Endpoint, Error, Origin, Result, limits, tab::Tab};

const EMULATION_TIME: Duration = Duration::from_secs(2);

impl Session {
    pub fn tab(&self) -> Result<&Tab> {
        self.tabs.iter().find(|tab| tab.id == self.current).ok_or_else(|| self.no_page())
    }

    pub fn tab_mut(&mut self) -> Result<&mut Tab> {
        match self.tabs.iter().position(|tab| tab.id == self.current) {
            Some(index) => Ok(&mut self.tabs[index]),
            None => Err(self.no_page()),
        }
    }

    fn no_page(&self) -> Error {
        match &self.lost {
            Some(url) => Error::new(
                Code::NoPage,
                "the page was lost when its tab or the browser stopped",
                format!(
                    "Run `open {}`{}",
                    text::clip(url, 200),
                    if self.tabs.is_empty() { "" } else { ", or see `tabs`" }
                ),
            ),
            None if self.was_cut_short => Error::new(
                Code::NoPage,
                "the session's pages are gone, with what was typed in them, as eref restarted or it lay idle too long",
                "Run `open URL`",
            ),
            None => Error::new(Code::NoPage, "no page is open", "Run `open URL` first"),
        }
    }

    /// A tab's number in `tabs`.
    pub fn position(&self, id: u64) -> Option<usize> {
        self.tabs.iter().position(|tab| tab.id == id).map(|index| index + 1)
    }

    pub fn make_current(&mut self, id: u64) {
        self.current = id;
        self.refs.look_at(id);
        (self.lost, self.was_cut_short) = (None, false);
    }

    pub fn check_room_for_tab(&self) -> Result<()> {
        let what = format!("a session can have {} tabs", limits::TABS_PER_SESSION);
        let full = Error::new(Code::LimitReached, what, "Close some with `tab close N`");
        if self.tabs.len() < limits::TABS_PER_SESSION { Ok(()) } else { Err(full) }
    }

    pub fn add_tab(&mut self, tab: Tab) {
        self.make_current(tab.id);
        self.tabs.push(tab);
    }

    /// Takes a tab out. If it was current, its opener or else the newest tab becomes so.
    pub fn remove_tab(&mut self, index: usize) -> Tab {
        let tab = self.tabs.remove(index);
        let opener = tab.opener.filter(|&opener| self.position(opener).is_some());
        if let Some(next) = opener.or(self.tabs.last().map(|tab| tab.id)).filter(|_| tab.id == self.current) {
            self.make_current(next);
        }
        tab
    }

    /// The id, count of documents and address of the tab with this id, or else of the current one.
    pub fn place_of(&self, target: Option<&str>) -> Option<(String, u64, String)> {
        let tab = self
            .tabs
            .iter()
            .find(|tab| target.map_or(tab.id == self.current, |target| tab.target == target))?;
        let activity = tab.activity();
        Some((tab.target.clone(), activity.documents, activity.url.clone()))
    }

    /// Drops the tabs that have gone and takes up new ones, with news of each. A popup that goes gives way to its
    /// opener. Any other tab leaves none current, since the next step was not meant for another.
    pub async fn update_tabs(&mut self) {
        let was_current = self.current;
        while let Some(index) = self.tabs.iter().position(|tab| !tab.is_alive()) {
            let tab = self.remove_tab(index);
            if tab.id == was_current && tab.opener != Some(self.current) {
                self.current = tab.id;
            }
            match self.position(self.current) {
                Some(now) if tab.id == was_current => {
                    self.news.push(format!("tab {} closed; now on tab {now}", index + 1))
                }
                Some(_) => self.news.push(format!("tab {} closed", index + 1)),
                None => self.lost = Some(tab.url()),
            }
            // A crashed tab stays open until it is closed.
            if tab.is_own && tab.context.is_alive() {
                tab.close().await;
            }
        }
        if self.context.take_if(|context| !context.is_alive()).is_some() {
            self.logins = None;
        }
        while let Some((page, opener)) = self.claim_page() {
            let of_opener = self.tabs.iter().find(|tab| Some(tab.id) == opener).map(|tab| &tab.context);
            let Some(context) = of_opener.or(self.context.as_ref()) else { break };
            let is_own = opener.is_some() && !context.instance.is_guest;
            let Ok(mut tab) = Tab::attach(context, &page, is_own).await else { continue };
            tab.opener = opener;
            if self.check_room_for_tab().is_err() {
                self.news.push("note: a popup was closed, as the session has all the tabs it may".into());
                tab.close().await;
            } else if opener.is_some() || self.tabs.is_empty() {
                self.news.extend(
                    opener.map(|_| format!("tab {} opened, and is now current", self.tabs.len() + 1)),
                );
                self.add_tab(tab);
            } else {
                self.tabs.push(tab);
            }
        }
        self.set_up_tabs(|_| true).await;
    }

    /// Gives tabs the session's settings.
    pub async fn set_up_tabs(&mut self, is_meant: fn(&Tab) -> bool) {
        // The gateway has a navigation policy of its own.
        let is_for_agent = matches!(self.origin, Origin::Mcp | Origin::Remote);
        for tab in self.tabs.iter_mut().filter(|tab| is_meant(tab)) {
            // A tab that cannot answer now gets the settings after a later step.
            let _ = timeout(EMULATION_TIME, tab.emulate(&self.emulation)).await;
            let filtering = tab
                .filter_requests(|it| (it.headers, it.is_for_agent) = (self.headers.clone(), is_for_agent));
            let _ = timeout(EMULATION_TIME, filtering).await;
        }
    }

    /// A popup of one of the session's tabs, with its opener; or a tab that the user has shared.
    fn claim_page(&self) -> Option<(String, Option<u64>)> {
        let instance = &self.context.as_ref()?.instance;
        let takes_shared =
            matches!(instance.endpoint, Endpoint::Extension(_)) && self.check_room_for_tab().is_ok();
        let mut objects = instance.link.objects();
        let held: Vec<String> =
            objects.pages.iter().filter(|page| page.claimed).map(|page| page.guid.clone()).collect();
        objects.pages.iter_mut().filter(|page| !page.claimed && !page.crashed).find_map(|page| {
            let opener =
                self.tabs.iter().find(|tab| page.opener.as_ref() == Some(&tab.page)).map(|tab| tab.id);
            page.claimed = opener.is_some()
                || (takes_shared && !page.opener.as_ref().is_some_and(|opener| held.contains(opener)));
            page.claimed.then(|| (page.guid.clone(), opener))
        })
    }
}
