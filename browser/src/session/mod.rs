//! One agent's tabs, refs and downloads.

mod answer;
mod downloads;
mod labels;
mod logins;
mod overlay;
mod permits;
mod reserve;
mod saving;
mod tabs;

use std::{collections::HashMap, sync::Arc, time::Instant};

use eref_snapshots::Refs;

pub(crate) use self::downloads::{Downloads, saved_line};
use self::{answer::KeptAnswer, overlay::Overlays, reserve::Reserve};
use crate::{
    Browser, Code, Error, Home, Origin, Owner, Result,
    caller::Caller,
    driver::Context,
    handover::Turn,
    logins::Logins,
    tab::{Emulation, Headers, Tab},
};

pub(crate) struct Session {
    pub name: String,
    pub workspace: String,
    /// Who opened it.
    pub origin: Origin,
    pub owner: Owner,
    pub choice: Browser,
    /// `None` where the session has no logins of its own: it is isolated, or shares a profile.
    pub logins: Option<Arc<Logins>>,
    /// The pages on which a password was entered since the logins were saved.
    pub signed_in_at: Vec<String>,
    saving_logins: Option<tokio::task::JoinHandle<Result<()>>>,
    /// The sites whose workflows it has been told of.
    pub known_sites: std::collections::HashSet<String>,
    /// The clicks within a step that a person has approved, while the step still waits for another approval.
    pub approved_clicks: Vec<String>,
    /// No step of it is in the log yet.
    pub is_new: bool,
    /// A session of this name was cut short, by a restart or the idle limit.
    was_cut_short: bool,
    pub context: Option<Context>,
    /// In the order that `tabs` lists them.
    pub tabs: Vec<Tab>,
    /// The id of the tab that commands go to.
    pub current: u64,
    pub refs: Refs,
    pub downloads: Downloads,
    /// Lines that the next reply must carry.
    pub news: Vec<String>,
    /// The address that was open when the browser or the last tab died.
    pub lost: Option<String>,
    pub window: Window,
    /// What all its tabs pose as.
    pub emulation: Emulation,
    pub headers: Option<Headers>,
    /// By the tab's id.
    labels: HashMap<u64, String>,
    answer: Option<KeptAnswer>,
    permits: Vec<permits::Permit>,
    pub last_used: Instant,
    /// A request that was waiting for this session must start a new one of the same name.
    pub has_ended: bool,
    reserve: Reserve,
}

/// What a session knows of its window.
#[derive(Default)]
pub(crate) struct Window {
    pub mode: Mode,
    pub overlays: Overlays,
    /// A person's turn, until the agent has learnt how it ended.
    pub turn: Option<Turn>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Mode {
    #[default]
    Controlled,
    /// With the id of the current tab. Changing tabs shows the window, which must then be hidden again.
    Hidden(u64),
    Released,
}

impl Session {
    pub fn new(home: &Home, caller: Caller) -> Self {
        let reserve = Reserve::open(home, caller.session);
        Self {
            name: caller.session.to_owned(),
            workspace: caller.workspace.to_owned(),
            origin: caller.origin.clone(),
            owner: caller.owner.clone(),
            choice: caller.browser.clone(),
            logins: None,
            signed_in_at: Vec::new(),
            saving_logins: None,
            known_sites: Default::default(),
            approved_clicks: Vec::new(),
            is_new: true,
            was_cut_short: reserve.highest() > 0,
            context: None,
            tabs: Vec::new(),
            current: 0,
            refs: Refs::after(reserve.highest()),
            downloads: Downloads::default(),
            news: Vec::new(),
            lost: None,
            window: Window::default(),
            emulation: Emulation::default(),
            headers: None,
            labels: HashMap::new(),
            answer: None,
            permits: Vec::new(),
            last_used: Instant::now(),
            has_ended: false,
            reserve,
        }
    }

    /// Fails while a hand-over's link is out.
    pub fn check_agents_turn(&self) -> Result<()> {
        let hint = "`wait handover` waits until they press Done";
        match self.window.turn.as_ref().is_some_and(Turn::shuts_agent_out) {
            true => Err(Error::new(Code::WindowReleased, "the tab was handed over to a person", hint)),
            false => Ok(()),
        }
    }

    /// Notes the refs given out so far, before a reply shows them.
    pub fn reserve_refs(&mut self) {
        self.reserve.cover(self.refs.issued());
    }

    /// Call before ending a session that its agent may come back to, whose old refs must stay refused.
    pub fn keep_refs_reserved(&mut self) {
        self.reserve.keep();
    }

    /// Closes the tabs that eref opened, leaves the others, and forgets the refs.
    pub async fn close(&mut self) {
        self.window.turn = None;
        // A failure to write them was reported after the step that changed them.
        let _ = self.save_logins(true).await;
        self.revoke_permits().await;
        self.emulation = Emulation::default();
        (self.headers, self.answer, self.logins, self.was_cut_short) = (None, None, None, false);
        self.set_up_tabs(|tab| !tab.is_own).await;
        for tab in std::mem::take(&mut self.tabs).into_iter().filter(|tab| tab.is_own) {
            tab.close().await;
        }
        if let Some(context) = self.context.take().filter(Context::is_isolated) {
            let _ = context.call("close", serde_json::json!({})).await;
        }
        self.refs.renumber();
        self.reserve.release();
        (self.lost, self.choice) = (None, Browser::default());
    }
}
