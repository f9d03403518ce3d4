//! What the bridge remembers of a gateway session: its tab, and whose numbers the model has seen.

use std::{collections::HashMap, time::Instant};

use eref_browser::{Code, Error, Reply, Request};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{browser::GatewayBrowser, takeover::Plan};

/// The part of a session that the plugin keeps, so that it outlives this process.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    numbered: bool,
    tab: Option<String>,
}

pub struct Session {
    pub last_used: Instant,
    /// The browser's id of the tab that the session last used, with either tool.
    pub tab: Option<String>,
    /// eref works in a context with the session's own logins, and not in the gateway's profile.
    pub has_own_logins: bool,
    /// How eref last reached the session's browser, for closing its tabs when the run is over.
    pub attached: Option<(GatewayBrowser, Request)>,
    /// The tab that the engine holds to be current.
    pub engine_tab: Option<String>,
    /// The tabs that eref opened, and so must close.
    pub opened: Vec<String>,
    pub numbers: Numbers,
    /// Whether the gateway has shown that it passes this session's results through eref.
    pub results_arrive: bool,
    /// Calls of the built-in tool that await their result, by id.
    pub pending: HashMap<String, Pending>,
}

pub struct Pending {
    pub params: Value,
    pub started: Instant,
    pub takeover: Option<Takeover>,
}

/// A call that eref carries out in the built-in tool's place.
pub enum Takeover {
    /// To run once the stand-in has passed the gateway's checks.
    Deferred(Plan),
    Done(Box<Reply>),
}

impl Session {
    pub fn new(memory: Memory) -> Self {
        Self {
            last_used: Instant::now(),
            // Tabs with logins of their own ended with the process that had them.
            tab: memory.tab,
            has_own_logins: false,
            attached: None,
            engine_tab: None,
            opened: Vec::new(),
            numbers: Numbers { any_by_eref: memory.numbered, lost: memory.numbered, ..Numbers::default() },
            results_arrive: false,
            pending: HashMap::new(),
        }
    }

    pub fn memory(&self) -> Memory {
        Memory { numbered: self.numbers.any_by_eref, tab: self.tab.clone().filter(|_| !self.has_own_logins) }
    }
}

/// Both tools count from e1. This tracks which of them has numbered the page in each tab for the model.
#[derive(Debug, Default)]
pub struct Numbers {
    pub any_by_eref: bool,
    /// The refs that the model holds are from an earlier process, and this one counts from e1 again.
    pub lost: bool,
    /// The gateway numbered some page, in a result that eref did not see.
    pub unseen_by_gateway: bool,
    tabs: HashMap<String, Page>,
}

#[derive(Debug, Default)]
struct Page {
    /// The address at which eref last numbered it.
    by_eref: Option<String>,
    by_gateway: bool,
}

/// Whose numbers a page has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    Eref,
    Gateway,
    Both,
}

impl Numbers {
    /// Notes a reply of eref's. `loaded` says that it shows a page which was loaded just now.
    pub fn shown_by_eref(&mut self, tab: &str, url: &str, loaded: bool) {
        let page = self.tabs.entry(tab.to_owned()).or_default();
        page.by_eref = Some(url.to_owned());
        page.by_gateway &= !loaded;
        self.unseen_by_gateway &= !loaded;
        self.any_by_eref = true;
        self.lost = false;
    }

    pub fn shown_by_gateway(&mut self, tab: &str, url: &str) {
        let page = self.tabs.entry(tab.to_owned()).or_default();
        page.by_gateway = true;
        page.by_eref.take_if(|numbered_at| !numbered_at.is_empty() && numbered_at != url);
    }

    pub fn gateway_has_numbered(&self, tab: Option<&str>) -> bool {
        self.unseen_by_gateway || tab.and_then(|tab| self.tabs.get(tab)).is_some_and(|page| page.by_gateway)
    }

    pub fn owner(&self, tab: Option<&str>) -> Owner {
        let by_eref = tab.and_then(|tab| self.tabs.get(tab)).is_some_and(|page| page.by_eref.is_some());
        match (by_eref, self.gateway_has_numbered(tab)) {
            (true, true) => Owner::Both,
            (false, true) => Owner::Gateway,
            (_, false) if self.any_by_eref => Owner::Eref,
            (_, false) => Owner::Gateway,
        }
    }
}

pub fn ambiguous(number: u32) -> Error {
    Error::new(
        Code::TargetAmbiguous,
        format!("eref and the browser tool each have an e{number}"),
        format!("Write @e{number} in the eref tool for eref's, or ref=e{number} for the browser tool's"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_is_ambiguous_while_both_tools_have_numbered_it() {
        let mut numbers = Numbers::default();
        assert_eq!(numbers.owner(Some("T")), Owner::Gateway);
        numbers.shown_by_eref("T", "/a", true);
        assert_eq!(numbers.owner(Some("T")), Owner::Eref);
        numbers.shown_by_gateway("T", "/a");
        assert_eq!(numbers.owner(Some("T")), Owner::Both);
        // A script that changes the address leaves the gateway's refs alive.
        numbers.shown_by_eref("T", "/a?step=2", false);
        assert_eq!(numbers.owner(Some("T")), Owner::Both);
        numbers.shown_by_eref("T", "/b", true);
        assert_eq!(numbers.owner(Some("T")), Owner::Eref);
        numbers.shown_by_gateway("T", "/c");
        assert_eq!(numbers.owner(Some("T")), Owner::Gateway);
    }

    #[test]
    fn a_snapshot_that_eref_did_not_see_counts_until_it_loads_a_page() {
        let mut numbers = Numbers { unseen_by_gateway: true, ..Numbers::default() };
        numbers.shown_by_eref("T", "/a", false);
        assert_eq!(numbers.owner(Some("T")), Owner::Both);
        numbers.shown_by_eref("T", "/b", true);
        assert_eq!(numbers.owner(Some("T")), Owner::Eref);
    }
}
