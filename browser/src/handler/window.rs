//! A session's window: listing, showing, handing over and closing it.

use serde_json::json;

use super::{Output, Run};
use crate::{
    Action, Code, Error, Result,
    action::{Open, Resize},
    engine::Shared,
    session::Session,
    tab::Tab,
};

/// What a session knows of its window.
#[derive(Default)]
pub(crate) struct State {}

/// The windows of all sessions.
#[derive(Default)]
pub(crate) struct Registry {}

/// Runs before each step, once the policy has admitted it.
pub(super) async fn before(_run: &mut Run<'_>, _action: &Action) -> Result<()> {
    Ok(())
}

/// Runs after each step.
pub(super) async fn after(_run: &mut Run<'_>) {}

/// Runs when a session ends.
pub(crate) fn forget(_shared: &Shared, _session: &mut Session) {}

/// Runs before `open` goes to its address.
pub(super) async fn open(_run: &mut Run<'_>, open: &Open) -> Result<()> {
    if open.foreground { Err(unsupported()) } else { Ok(()) }
}

/// A new tab for the session, which may be its first.
pub(super) async fn new_tab(run: &mut Run<'_>) -> Result<Tab> {
    Tab::open(&run.context().await?).await
}

pub(super) async fn list(_run: &mut Run<'_>) -> Result<Output> {
    Err(unsupported())
}

pub(super) async fn focus(_run: &mut Run<'_>) -> Result<Output> {
    Err(unsupported())
}

pub(super) async fn release(_run: &mut Run<'_>) -> Result<Output> {
    Err(unsupported())
}

pub(super) async fn hide(_run: &mut Run<'_>) -> Result<Output> {
    Err(unsupported())
}

pub(super) async fn close(run: &mut Run<'_>) -> Result<Output> {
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

fn unsupported() -> Error {
    Error::new(Code::Unsupported, "windows cannot be managed yet", "Use --headed")
}
