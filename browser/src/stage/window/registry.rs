//! The windows of all sessions. A session in mid-request cannot be asked, so each reports after every step.

use std::{collections::BTreeMap, sync::Arc};

use eref_snapshots::text;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::json;

use super::{
    Mode, Output, Run,
    release::{self, Released},
};
use crate::{Endpoint, Origin, Result, driver::Link, session::Session, tab::Tab};

#[derive(Default)]
pub(crate) struct Registry {
    held: Mutex<BTreeMap<String, Window>>,
    /// Released windows whose sessions have ended.
    left: Mutex<Vec<Released>>,
    /// Held while a window opens or closes.
    pub(super) opening: tokio::sync::Mutex<()>,
}

#[derive(Clone, Serialize)]
struct Window {
    session: Option<String>,
    workspace: Option<String>,
    state: &'static str,
    tabs: usize,
    url: String,
    #[serde(skip)]
    link: Arc<Link>,
    #[serde(skip)]
    pages: Vec<String>,
}

impl Window {
    fn new(session: Option<&str>, workspace: &str, state: &'static str, tabs: &[Tab], current: &Tab) -> Self {
        Self {
            session: session.map(Into::into),
            workspace: Some(workspace.to_owned()).filter(|workspace| !workspace.is_empty()),
            state,
            tabs: tabs.len(),
            url: current.url(),
            link: current.link().clone(),
            pages: tabs.iter().map(|tab| tab.page.clone()).collect(),
        }
    }

    /// A person may have closed it since its session last looked.
    fn still_open(self) -> Option<Self> {
        let tabs = self.pages.iter().filter(|page| self.link.objects().page(page).is_some()).count();
        (tabs > 0 && !self.link.is_closed()).then_some(Self { tabs, ..self })
    }

    fn line(&self) -> String {
        let workspace = self.workspace.as_ref().map(|workspace| format!(" in {workspace}"));
        let line = format!(
            "{}{}: {}, {} tab{} | {}",
            self.session.as_deref().unwrap_or("(no session)"),
            workspace.unwrap_or_default(),
            self.state,
            self.tabs,
            if self.tabs == 1 { "" } else { "s" },
            text::clip(&self.url, 100),
        );
        line.replace(char::is_control, " ")
    }
}

impl Registry {
    pub(super) fn note(&self, session: &Session) {
        let Ok(current) = session.tab() else { return drop(self.held.lock().remove(&session.name)) };
        let instance = &current.context.instance;
        let state = match session.window.mode {
            Mode::Released => "released",
            _ if session.check_agents_turn().is_err() => "handed over",
            _ if instance.endpoint != Endpoint::Own => "attached",
            _ if !instance.headed => "headless",
            Mode::Hidden(_) => "hidden",
            Mode::Controlled => "visible",
        };
        let window = Window::new(Some(&session.name), &session.workspace, state, &session.tabs, current);
        self.held.lock().insert(session.name.clone(), window);
    }

    /// A released window stays when its session ends, as a person may be at work in it.
    pub fn forget(&self, session: &mut Session) {
        self.held.lock().remove(&session.name);
        // Tabs that are merely dropped stay open.
        if let Some(window) = release::take_released(session).filter(|_| release::may_share(session)) {
            self.left.lock().push(window);
        }
    }

    pub(super) fn take_left(&self, session: &Session) -> Option<Released> {
        let mut left = self.left.lock();
        left.retain_mut(|Released { tabs, .. }| {
            tabs.retain(Tab::is_alive);
            !tabs.is_empty()
        });
        let position =
            left.iter().position(|it| it.workspace == session.workspace && it.owner == session.owner)?;
        Some(left.remove(position))
    }

    fn all(&self) -> Vec<Window> {
        let mut all: Vec<_> = self.held.lock().values().cloned().collect();
        for Released { workspace, tabs, .. } in self.left.lock().iter() {
            all.extend(tabs.last().map(|current| Window::new(None, workspace, "released", tabs, current)));
        }
        all.into_iter().filter_map(Window::still_open).collect()
    }
}

/// The shell sees every window. An agent sees its workspace's, or only its own where other people's
/// sessions may share the workspace, and learns no path.
pub(crate) async fn list(run: &mut Run<'_>) -> Result<Output> {
    run.shared.windows.note(run.session);
    let (origin, mut shown) = (run.caller.origin, Vec::new());
    for mut window in run.shared.windows.all() {
        let is_own = window.session.as_ref() == Some(&run.session.name);
        if !matches!(origin, Origin::Shell { .. }) {
            let workspace = window.workspace.take();
            let is_shared = *origin == Origin::Mcp && workspace.as_ref() == Some(&run.session.workspace);
            if !is_own && !is_shared {
                continue;
            }
        }
        if run.admit_page(&window.url).await.is_err() {
            window.url = "(blocked)".into();
        }
        shown.push(window);
    }
    let lines: Vec<_> = shown.iter().map(Window::line).collect();
    let text = if lines.is_empty() { "no windows".into() } else { lines.join("\n") };
    Ok(Output::text(text, json!({"windows": shown})))
}
