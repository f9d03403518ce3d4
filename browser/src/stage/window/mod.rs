//! A session's window: listing, showing, handing over and closing it.

mod registry;
mod release;
mod screen;
mod turn;

pub(super) use self::{registry::Registry, release::admit};
pub(crate) use self::{registry::list, release::release, turn::hand_over};
use super::{Output, Run};
use crate::{
    Result,
    session::{Mode, Window},
    tab::Tab,
};

/// Runs after each step.
pub(super) async fn after(run: &mut Run<'_>) {
    let session = &mut *run.session;
    match session.window.mode {
        _ if session.tabs.is_empty() => {
            session.window = Window { turn: session.window.turn.take(), ..Window::default() }
        }
        _ if session.check_agents_turn().is_err() => {}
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

/// Runs before `open` goes to its address.
pub(crate) async fn prepare(run: &mut Run<'_>, foreground: bool, has_address: bool) -> Result<()> {
    if run.session.tabs.is_empty() {
        release::reuse(run);
    }
    if foreground {
        screen::provide(run, !has_address).await?;
        if run.session.tabs.is_empty() {
            run.go_in_new_tab(None).await?;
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

pub(crate) async fn focus(run: &mut Run<'_>) -> Result<Output> {
    run.session.tab()?;
    screen::provide(run, true).await?;
    raise(run).await.map(|()| Output::DONE)
}

async fn raise(run: &mut Run<'_>) -> Result<()> {
    screen::raise(&run.session.tabs, run.session.tab()?).await?;
    if let Mode::Hidden(_) = run.session.window.mode {
        run.session.window.mode = Mode::Controlled;
    }
    Ok(())
}

pub(crate) async fn hide(run: &mut Run<'_>) -> Result<Output> {
    run.session.tab()?;
    screen::hide(&run.session.tabs).await?;
    run.session.window.mode = Mode::Hidden(run.session.current);
    Ok(Output::DONE)
}

pub(crate) async fn close(run: &mut Run<'_>) -> Result<Output> {
    // Closing the last window ends the browser, which must not happen under a window that is opening.
    let is_on_screen = run.session.tabs.iter().any(|tab| tab.context.instance.headed);
    let _opening = if is_on_screen { Some(run.shared.windows.opening.lock().await) } else { None };
    run.session.close().await;
    crate::logins::Logins::forget_session(&run.shared.home, &run.session.owner, &run.session.name);
    Ok(Output::DONE)
}
