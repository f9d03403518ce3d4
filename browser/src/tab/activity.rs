//! A tab's state as its DevTools events tell it.

use std::collections::{HashMap, VecDeque};

use eref_snapshots::text;
use serde_json::Value;

use super::{Filter, traffic::Traffic};
use crate::{
    Error,
    driver::{Cdp, string},
};

const CONSOLE_LINES: usize = 200;

#[derive(Default)]
pub(crate) struct Activity {
    main_frame: String,
    pub url: String,
    pub(super) sessions: Vec<Cdp>,
    /// How many of them are still being set up.
    pub(super) starting: usize,
    /// The script worlds of each frame, by its id.
    pub(super) worlds: HashMap<String, Worlds>,
    /// Counts the changes to `worlds`.
    pub(super) frame_changes: u64,
    /// Counts the documents that the main frame has shown.
    pub documents: u64,
    pub(super) load: Load,
    /// The last wait for the page to go quiet ran out of time.
    pub is_busy: bool,
    pub(super) popups_asked: u64,
    /// The id and name of each of the downloads that it has started and that nobody has asked about yet.
    pub downloads_begun: Vec<(String, String)>,
    /// DevTools' id for the input whose file chooser was last caught.
    pub chooser: Option<Value>,
    pub traffic: Traffic,
    /// Each message's level and text.
    pub console: VecDeque<(String, String)>,
    pub(super) filter: Filter,
    /// Why the last document or popup that the page asked for was refused.
    pub(super) refusal: Option<Error>,
}

#[derive(Clone)]
pub(super) struct Worlds {
    pub cdp: Cdp,
    /// The unique id of the page's own world.
    pub main: Option<String>,
    /// The unique id of eref's, and its number within the session.
    pub own: Option<(String, i64)>,
}

/// How far the main frame is with a navigation.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(super) enum Load {
    /// The page has asked for one, which may come to nothing.
    Requested,
    Started,
    Committed,
    Parsed,
    #[default]
    Done,
}

impl Activity {
    pub(super) fn new(main_frame: String, url: String) -> Self {
        Self { main_frame, url, ..Self::default() }
    }

    /// Whether a document is on its way, and not yet whole.
    pub fn is_parsing(&self) -> bool {
        self.load < Load::Parsed
    }

    pub fn is_loading(&self) -> bool {
        self.load != Load::Done
    }

    pub(super) fn is_main(&self, frame: &Value) -> bool {
        *frame == *self.main_frame
    }

    pub(super) fn apply(&mut self, cdp: &Cdp, world_name: &str, event: &str, params: &Value) {
        match event.split_once('.') {
            Some(("Network", event)) => self.traffic.apply(event, params, self.is_main(&params["frameId"])),
            Some(("Page", event)) => self.apply_page(cdp, event, params),
            Some(("Runtime", event)) => self.apply_runtime(cdp, world_name, event, params),
            None => {
                self.sessions.retain(|session| session.guid != cdp.guid);
                self.apply_runtime(cdp, world_name, "executionContextsCleared", params);
            }
            _ => {}
        }
    }

    fn apply_page(&mut self, cdp: &Cdp, event: &str, params: &Value) {
        let frame = &params["frame"];
        let is_main = self.is_main(&params["frameId"]) || self.is_main(&frame["id"]);
        let is_top_session = self.sessions.first().is_some_and(|top| top.guid == cdp.guid);
        match event {
            "frameRequestedNavigation" if is_main && params["disposition"] == "currentTab" => {
                self.load = Load::Requested
            }
            "frameStartedNavigating"
                if is_main && !string(&params["navigationType"]).ends_with("ameDocument") =>
            {
                self.load = Load::Started;
            }
            "frameNavigated" if is_main => {
                self.url = string(frame.get("unreachableUrl").unwrap_or(&frame["url"]))
                    + &string(&frame["urlFragment"]);
                self.documents += 1;
                self.load =
                    if params["type"] == "BackForwardCacheRestore" { Load::Done } else { Load::Committed };
                self.traffic.leave_document(&frame["loaderId"]);
            }
            "navigatedWithinDocument" if is_main => {
                self.url = string(&params["url"]);
                if self.load == Load::Requested {
                    self.load = Load::Done;
                }
            }
            "domContentEventFired" if is_top_session && self.load == Load::Committed => {
                self.load = Load::Parsed
            }
            "loadEventFired" if is_top_session && self.load >= Load::Committed => self.load = Load::Done,
            "frameStoppedLoading" if is_main && self.load != Load::Requested => self.load = Load::Done,
            "downloadWillBegin" => {
                self.downloads_begun.push((string(&params["guid"]), string(&params["suggestedFilename"])));
                if is_main && self.load < Load::Committed {
                    self.load = Load::Done;
                }
            }
            "windowOpen" => self.popups_asked += 1,
            "fileChooserOpened" => self.chooser = Some(params["backendNodeId"].clone()),
            _ => {}
        }
    }

    fn apply_runtime(&mut self, cdp: &Cdp, world_name: &str, event: &str, params: &Value) {
        match event {
            "executionContextCreated" => {
                let context = &params["context"];
                let is_main = context["auxData"]["isDefault"] == true;
                if !is_main && context["name"] != world_name {
                    return;
                }
                let fresh = Worlds { cdp: cdp.clone(), main: None, own: None };
                let worlds =
                    self.worlds.entry(string(&context["auxData"]["frameId"])).or_insert(fresh.clone());
                if worlds.cdp.guid != cdp.guid {
                    *worlds = fresh;
                }
                match is_main {
                    true => worlds.main = Some(string(&context["uniqueId"])),
                    false => worlds.own = context["id"].as_i64().map(|id| (string(&context["uniqueId"]), id)),
                }
            }
            "executionContextDestroyed" => {
                let gone = &params["executionContextUniqueId"];
                self.worlds.retain(|_, worlds| {
                    worlds.main.take_if(|id| *gone == **id);
                    worlds.own.take_if(|(id, _)| *gone == **id);
                    worlds.main.is_some() || worlds.own.is_some()
                });
            }
            "executionContextsCleared" => self.worlds.retain(|_, worlds| worlds.cdp.guid != cdp.guid),
            "consoleAPICalled" => {
                let words: Vec<_> =
                    params["args"].as_array().into_iter().flatten().map(console_words).collect();
                return self.log(string(&params["type"]), &words.join(" "));
            }
            "exceptionThrown" => {
                let details = &params["exceptionDetails"];
                let thrown = console_words(&details["exception"]);
                return self.log(
                    "error".into(),
                    &format!("{} {}", string(&details["text"]), thrown.lines().next().unwrap_or("")),
                );
            }
            _ => return,
        }
        self.frame_changes += 1;
    }

    fn log(&mut self, level: String, message: &str) {
        if self.console.len() == CONSOLE_LINES {
            self.console.pop_front();
        }
        self.console.push_back((level, text::clean(&text::clip(message, 500))));
    }
}

fn console_words(value: &Value) -> String {
    let property =
        |property: &Value| format!("{}: {}", string(&property["name"]), string(&property["value"]));
    match (&value["value"], value["preview"]["properties"].as_array()) {
        (Value::String(text), _) => text.clone(),
        (Value::Null, Some(properties)) if value["subtype"] != "error" => {
            format!("{{{}}}", properties.iter().map(property).collect::<Vec<_>>().join(", "))
        }
        (Value::Null, _) => {
            string(value.get("description").or(value.get("subtype")).unwrap_or(&value["type"]))
        }
        (other, _) => other.to_string(),
    }
}
