//! Which tabs a session has, and which is current.

use std::time::Duration;

use eref_snapshots::text;
use tokio::time::timeout;

use super::Session;
use crate::{Code, Endpoint, Error, Result, limits, tab::Tab};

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
                format!("Run `open {}`", text::clip(url, 200)),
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
        self.lost = None;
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

    /// Drops the tabs that have gone and takes up new ones, with news of each.
    pub async fn update_tabs(&mut self) {
        let was_current = self.current;
        while let Some(index) = self.tabs.iter().position(|tab| !tab.is_alive()) {
            let tab = self.remove_tab(index);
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
        self.context.take_if(|context| !context.is_alive());
        while let Some((page, opener)) = self.claim_page() {
            let Some(context) = &self.context else { break };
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
        self.emulate_in_tabs(|_| true).await;
    }

    pub(super) async fn emulate_in_tabs(&mut self, is_meant: fn(&Tab) -> bool) {
        for tab in self.tabs.iter_mut().filter(|tab| is_meant(tab)) {
            // A tab that cannot answer now gets the settings after a later step.
            let _ = timeout(EMULATION_TIME, tab.emulate(&self.emulation)).await;
            let _ = timeout(EMULATION_TIME, self.headers.give_to(tab)).await;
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
