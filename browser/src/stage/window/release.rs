//! Leaving a window to a person, and taking it up again.

use std::sync::Arc;

use super::{Mode, Output, Run};
use crate::{
    Code, Endpoint, Error, Origin, Owner, Result, facts::WhileReleased, handover::Turn, logins::Logins,
    session::Session, tab::Tab,
};

pub(crate) async fn release(run: &mut Run<'_>, reason: &str) -> Result<Output> {
    super::focus(run).await?;
    let session = &mut *run.session;
    session.window.mode = Mode::Released;
    session.window.turn = Some(Turn::in_window(&session.tabs, reason));
    session.window.overlays.remove(&session.tabs).await;
    forget_page(session);
    run.batch.unobserved = None;
    let text =
        "released: `wait handover` until the person presses Done; `snapshot` takes the window back sooner";
    Ok(Output::text(text, serde_json::Value::Null))
}

/// While a person has the window, the agent may only watch for the end, or take the window back.
pub(crate) fn admit(session: &mut Session, command: WhileReleased) -> Result<()> {
    if command == WhileReleased::Always {
        return Ok(());
    }
    session.check_agents_turn()?;
    if session.window.mode != Mode::Released || session.tabs.is_empty() {
        return Ok(());
    }
    if command == WhileReleased::TakesBack {
        (session.window.mode, session.window.turn) = (Mode::Controlled, None);
        forget_page(session);
    }
    let hint = "`wait handover` waits until they are done, and `snapshot` takes it back";
    match command {
        WhileReleased::Refused => {
            Err(Error::new(Code::WindowReleased, "the window was left to a person", hint))
        }
        _ => Ok(()),
    }
}

/// A person may change anything, so nothing that the agent was told still counts.
pub(super) fn forget_page(session: &mut Session) {
    session.refs.forget();
    session.tabs.iter_mut().for_each(|tab| tab.told = None);
}

/// Gives a local session that has no window one that was released in its workspace.
pub(super) fn reuse(run: &mut Run<'_>) {
    if !may_share(run.session) {
        return;
    }
    let Some(Released { tabs, logins, .. }) =
        take_from_session(run).or_else(|| run.shared.windows.take_left(run.session))
    else {
        return;
    };
    let session = &mut *run.session;
    session.context = tabs.first().map(|tab| tab.context.clone());
    (session.choice.headed, session.logins) = (true, logins);
    tabs.into_iter().for_each(|tab| session.add_tab(tab));
    forget_page(session);
    session.news.push("note: this is a window that was released in this workspace".into());
}

/// A session in mid-request keeps its window: it is most likely waiting for the person.
fn take_from_session(run: &Run<'_>) -> Option<Released> {
    run.shared.sessions().iter().find_map(|other| {
        let mut other = other.try_lock().ok()?;
        if other.workspace != run.session.workspace || other.owner != run.session.owner || !may_share(&other)
        {
            return None;
        }
        let tabs = take_released(&mut other)?;
        other.news.push(format!("note: the session {} has taken up the released window", run.session.name));
        run.shared.windows.note(&other);
        Some(tabs)
    })
}

pub(super) fn may_share(session: &Session) -> bool {
    let is_local = session.origin != Origin::Remote && !session.workspace.is_empty();
    is_local && session.choice.endpoint == Endpoint::Own && !session.choice.isolated
}

/// A window that was left to a person. It has its owner's logins, so only that owner's sessions may take it up.
pub(super) struct Released {
    pub owner: Owner,
    pub workspace: String,
    /// The current one is last.
    pub tabs: Vec<Tab>,
    logins: Option<Arc<Logins>>,
}

/// The session's window, if it has released it and that is still open.
pub(super) fn take_released(session: &mut Session) -> Option<Released> {
    if session.window.mode != Mode::Released || !session.tabs.iter().any(Tab::is_alive) {
        return None;
    }
    (session.window.mode, session.window.turn) = (Mode::Controlled, None);
    let mut tabs: Vec<_> = session.tabs.drain(..).filter(Tab::is_alive).collect();
    tabs.sort_by_key(|tab| tab.id == session.current);
    session.context = None;
    Some(Released {
        owner: session.owner.clone(),
        workspace: session.workspace.clone(),
        tabs,
        logins: session.logins.take(),
    })
}
