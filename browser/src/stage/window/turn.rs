//! A person's turn, as its session sees it: giving the link, shutting the agent out, and waiting for the end.

use std::time::Duration;

use serde_json::json;
use tokio::time::timeout;

use super::{Mode, Output, Run, release::forget_page};
use crate::{
    Code, Error, Origin, Result,
    handover::{Ending, Turn},
    stage::Act,
};

const WAIT_TIME: Duration = Duration::from_secs(3 * 60);
/// Many MCP clients give a call up after a minute.
const MCP_WAIT_TIME: Duration = Duration::from_secs(50);

pub(crate) async fn hand_over(run: &mut Run<'_>, reason: &str, lifetime: Duration) -> Result<Output> {
    run.note_sign_in(None)?;
    let port = run.shared.handovers.port().await?;
    let origin = run.host.publish(port).await?.unwrap_or_else(|| format!("http://127.0.0.1:{port}"));
    run.check_tab_requests().await;
    let (turn, path) = run.shared.handovers.offer(run.session.tab()?, reason, lifetime)?;
    let session = &mut *run.session;
    (session.window.turn, session.window.mode) = (Some(turn), Mode::Controlled);
    session.window.overlays.remove(&session.tabs).await;
    forget_page(session);
    (run.batch.unobserved, run.batch.has_given_link) = (None, true);
    let time = match lifetime.as_secs() {
        seconds if seconds % 60 == 0 => format!("{} min", seconds / 60),
        seconds => format!("{seconds} s"),
    };
    let text = format!(
        "{origin}{path}\nGive this link to the person, then `wait handover`. It ends with Done, or in {time}"
    );
    Ok(Output::text(text, json!({"link": origin + &path, "seconds": lifetime.as_secs()})))
}

impl Run<'_> {
    /// An agent that opened a link could act in the person's place, and past the rules.
    pub(in crate::stage) fn refuse_link(&self, url: &str) -> Result<()> {
        let refusal = || Error::new(Code::PolicyBlocked, "that link is for a person", "Give it to them");
        if self.shared.handovers.is_link(url) { Err(refusal()) } else { Ok(()) }
    }
}

impl<Reach> Act<'_, Reach> {
    /// Waits until the person has finished, and has the reply show the page as they left it.
    pub async fn await_person(&mut self) -> Result<Output> {
        let usual = if *self.origin() == Origin::Mcp { MCP_WAIT_TIME } else { WAIT_TIME };
        let (patience, run) = (self.timeout().unwrap_or(usual), &mut self.run);
        let Some(turn) = &run.session.window.turn else {
            return Err(Error::usage("no person has been asked", "Use `handover REASON` first"));
        };
        if run.batch.has_given_link {
            let hint = "Give it to them, and `wait handover` in a call of its own";
            return Err(Error::usage("the person does not have the link yet", hint));
        }
        run.stop_clock();
        let ending = timeout(patience, turn.ended()).await.map_err(|_| still_waiting(turn, patience))?;
        run.start_clock();
        (run.session.window.turn, run.session.window.mode) = (None, Mode::Controlled);
        run.session.update_tabs().await;
        forget_page(run.session);
        run.batch.unobserved = Some(Default::default());
        if let Ok(tab) = run.session.tab() {
            // Done may follow a form's button at once. The observation says what keeps the page from loading.
            let _ = tab.await_parsed().await;
            run.session.signed_in_at.push(tab.url());
        }
        let (code, what, hint) = match ending {
            Ending::Done => return Ok(Output::DONE),
            Ending::Cancelled => (Code::Cancelled, "the person pressed Cancel", "Ask them how to go on"),
            Ending::Lapsed => (Code::Cancelled, "the link ran out before Done", "`handover` gives a new one"),
            Ending::Closed => (Code::Cancelled, "the tab closed before Done", "See `tabs`, or `open` a page"),
        };
        Err(Error::new(code, what, hint))
    }
}

fn still_waiting(turn: &Turn, patience: Duration) -> Error {
    let (what, hint) = match turn.is_link_unopened() {
        true => {
            ("nobody has opened the link", "Make sure that the person has it, then `wait handover` again")
        }
        false => ("the person has not pressed Done", "`wait handover` again"),
    };
    Error::new(Code::Timeout, format!("{what} after {} s", patience.as_secs_f32()), hint)
}
