//! A session's window: listing, showing, handing over and closing it.

mod handover;
mod overlay;
mod registry;
mod screen;

use serde_json::json;

use self::overlay::Overlays;
pub(crate) use self::registry::Registry;
pub(super) use self::{handover::release, registry::list};
use super::{Output, Run};
use crate::{
    Action, Result,
    action::{Open, Resize},
    engine::Shared,
    session::Session,
    tab::Tab,
};

/// What a session knows of its window.
#[derive(Default)]
pub(crate) struct State {
    mode: Mode,
    overlays: Overlays,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    #[default]
    Controlled,
    /// With the tab that was current, since changing tabs brings a window back.
    Hidden(u64),
    Released,
}

/// Runs before each step, once the policy has admitted it.
pub(super) async fn before(run: &mut Run<'_>, action: &Action) -> Result<()> {
    handover::admit(run.session, action)
}

/// Runs after each step.
pub(super) async fn after(run: &mut Run<'_>) {
    let session = &mut *run.session;
    match session.window.mode {
        _ if session.tabs.is_empty() => session.window = State::default(),
        Mode::Released => {}
        Mode::Controlled => session.window.overlays.cover(&session.tabs),
        Mode::Hidden(current) => {
            session.window.overlays.cover(&session.tabs);
            if current != session.current {
                session.window.mode = Mode::Hidden(session.current);
                let _ = screen::hide(&session.tabs).await;
            }
        }
    }
    run.shared.windows.note(session);
}

/// Runs when a session ends. A released window stays, as a person may be at work in it.
pub(crate) fn forget(shared: &Shared, session: &mut Session) {
    shared.windows.forget(session);
}

/// Runs before `open` goes to its address.
pub(super) async fn open(run: &mut Run<'_>, open: &Open) -> Result<()> {
    if run.session.tabs.is_empty() {
        handover::reuse(run);
    }
    if open.foreground {
        screen::provide(run, open.url.is_none()).await?;
        if run.session.tabs.is_empty() {
            screen::add_tab(run, None).await?;
        }
        raise(run).await?;
    }
    Ok(())
}

/// A new tab for the session, which may be its first.
pub(super) async fn new_tab(run: &mut Run<'_>) -> Result<Tab> {
    run.session.context.take_if(|context| context.instance.is_spent());
    let context = run.context().await?;
    let tab = screen::open_tab(&context, run.session.tab().ok(), &run.shared.windows.opening).await?;
    run.session.window.overlays.add(&tab);
    Ok(tab)
}

pub(super) async fn focus(run: &mut Run<'_>) -> Result<Output> {
    run.session.tab()?;
    screen::provide(run, true).await?;
    raise(run).await.map(|()| Output::default())
}

async fn raise(run: &mut Run<'_>) -> Result<()> {
    screen::raise(&run.session.tabs, run.session.tab()?).await?;
    if let Mode::Hidden(_) = run.session.window.mode {
        run.session.window.mode = Mode::Controlled;
    }
    Ok(())
}

pub(super) async fn hide(run: &mut Run<'_>) -> Result<Output> {
    run.session.tab()?;
    screen::hide(&run.session.tabs).await?;
    run.session.window.mode = Mode::Hidden(run.session.current);
    Ok(Output::default())
}

pub(super) async fn close(run: &mut Run<'_>) -> Result<Output> {
    // Closing the last window ends the browser, which must not happen under a window that is opening.
    let is_on_screen = run.session.tabs.iter().any(|tab| tab.context.instance.headed);
    let _opening = if is_on_screen { Some(run.shared.windows.opening.lock().await) } else { None };
    run.session.close().await;
    Ok(Output::default())
}

pub(super) async fn resize(run: &mut Run<'_>, size: &Resize) -> Result<Output> {
    run.begin_acting();
    let tab = run.session.tab()?;
    let mark = tab.mark();
    tab.call("setViewportSize", json!({"viewportSize": {"width": size.width, "height": size.height}}))
        .await?;
    tab.settle(&mark, None).await?;
    Ok(Output::default())
}
