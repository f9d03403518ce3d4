//! The driver's pages, dialogs and downloads, kept up to date from its events.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::{guid, string};

#[derive(Default)]
pub(crate) struct Objects {
    /// The open pages, oldest first.
    pub pages: Vec<PageObject>,
    /// The browsers and contexts that are open.
    pub open: HashSet<String>,
    /// What the root object came with: the browser types, and a server's ready browser.
    pub root: Value,
    dialogs: Vec<Dialog>,
    /// The page that last asked for a popup. A popup's dialog can come before the popup does.
    pub expecting_popup: Option<String>,
}

pub(crate) struct PageObject {
    pub guid: String,
    pub context: String,
    pub opener: Option<String>,
    pub crashed: bool,
    /// Whether a session holds it.
    pub claimed: bool,
    /// The browser's own id for it, once known.
    pub target: Option<String>,
    /// Its child frames, and whether each has been looked at since it last navigated.
    pub frames: HashMap<String, bool>,
    pub downloads: Vec<Download>,
}

#[derive(Clone)]
pub(crate) struct Dialog {
    pub guid: String,
    page: Option<String>,
    pub kind: String,
    pub message: String,
    pub default_value: String,
}

pub(crate) struct Download {
    pub artifact: String,
    pub url: String,
    pub name: String,
}

impl Objects {
    pub fn page(&self, guid: &str) -> Option<&PageObject> {
        self.pages.iter().find(|page| page.guid == guid)
    }

    pub fn page_mut(&mut self, guid: &str) -> Option<&mut PageObject> {
        self.pages.iter_mut().find(|page| page.guid == guid)
    }

    pub fn dialog(&self, page: &str) -> Option<&Dialog> {
        self.dialogs.iter().find(|dialog| dialog.page.as_deref() == Some(page))
    }

    pub fn forget_dialog(&mut self, guid: &str) {
        self.dialogs.retain(|dialog| dialog.guid != guid);
    }

    pub(super) fn apply(&mut self, source: &str, event: &str, params: &Value) {
        match event {
            "__create__" => self.create(source, params),
            "__dispose__" | "close" => {
                self.open.remove(source);
                self.pages.retain(|page| page.guid != source && page.context != source);
                self.dialogs.retain(|dialog| dialog.guid != source && dialog.page.as_deref() != Some(source));
            }
            "dialogClosed" => self.forget_dialog(&guid(&params["dialog"])),
            "navigated" => {
                let looked_at = self.pages.iter_mut().filter_map(|page| page.frames.get_mut(source));
                looked_at.for_each(|looked_at| *looked_at = false);
            }
            _ => {
                let Some(page) = self.page_mut(source) else { return };
                match event {
                    "crash" => page.crashed = true,
                    "frameAttached" => drop(page.frames.insert(guid(&params["frame"]), false)),
                    "frameDetached" => drop(page.frames.remove(&guid(&params["frame"]))),
                    "download" if page.claimed => page.downloads.push(Download {
                        artifact: guid(&params["artifact"]),
                        url: string(&params["url"]),
                        name: string(&params["suggestedFilename"]),
                    }),
                    _ => {}
                }
            }
        }
    }

    fn create(&mut self, parent: &str, params: &Value) {
        let (id, fields) = (guid(params), &params["initializer"]);
        let linked = |field: &str| fields.get(field).map(guid);
        match params["type"].as_str() {
            Some("Playwright") => self.root = fields.clone(),
            Some("Browser" | "BrowserContext") => drop(self.open.insert(id)),
            Some("Page") => self.pages.push(PageObject {
                guid: id,
                context: parent.to_owned(),
                opener: linked("opener"),
                crashed: false,
                claimed: false,
                target: None,
                frames: HashMap::new(),
                downloads: Vec::new(),
            }),
            Some("Dialog") => self.dialogs.push(Dialog {
                guid: id,
                page: linked("page").or_else(|| self.expecting_popup.clone()),
                kind: string(&fields["type"]),
                message: string(&fields["message"]),
                default_value: string(&fields["defaultValue"]),
            }),
            _ => {}
        }
    }
}
