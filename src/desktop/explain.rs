//! To the engine, whatever goes wrong with the extension looks like a browser or a tab that has gone.
//! The relay knows better.

use eref_browser::{Code, Draft, Error, Reply};
use eref_remote::relay::State;

pub const SHARE: &str = "Ask the user to share one in the eref popup in Chrome";
const UNSURE: &str = "during the command, which may have happened and was not repeated";

/// `reply` with the true cause of its failure. `acts` says whether the request gave the page input.
pub fn explain(Draft(mut reply): Draft, acts: bool, before: &State, after: &State) -> Reply {
    use Code::*;
    let cause = match &reply.error {
        // The engine takes a tab that vanishes under a click for one that the click closed.
        None if acts && reply.tab.is_none() => interruption(before, after),
        Some(error) if matches!(error.code, BrowserCrashed | BrowserFailed | ConnectionFailed | NoPage) => {
            interruption(before, after).or_else(|| obstacle(error, reply.tab.is_some(), after))
        }
        _ => None,
    };
    // The text of a failure says which steps ran. That of a supposed success is untrue.
    if cause.is_some() && reply.is_ok() {
        reply.text.clear();
    }
    Draft(Reply { error: cause.or(reply.error), ..reply }).into()
}

fn interruption(before: &State, after: &State) -> Option<Error> {
    match &after.status {
        Some(status) if after.losses == before.losses => (status.shared == 0).then(|| {
            Error::new(
                Code::BrowserNoCapableClient,
                format!("the last tab was unshared or closed {UNSURE}"),
                SHARE,
            )
        }),
        _ => Some(Error::new(
            Code::ConnectionFailed,
            format!("the extension disconnected {UNSURE}"),
            "When it is back, take a snapshot to see",
        )),
    }
}

fn obstacle(error: &Error, has_tab: bool, state: &State) -> Option<Error> {
    let trouble = state.status.as_ref()?.trouble.as_ref().filter(|_| !has_tab);
    let (message, hint) = match (error.code, trouble) {
        (_, Some(trouble)) => (
            format!(
                "{}; Chrome refuses access to a shared tab: {}",
                error.message,
                trouble.trim_end_matches('.')
            ),
            "Ask the user to load a web page there, or to turn the other extension off for it",
        ),
        (Code::ConnectionFailed, _) => (
            "a shared tab does not answer".into(),
            "Ask the user to answer its dialog, reload it or unshare it",
        ),
        (Code::NoPage, _) if !has_tab => (
            "this session has no tab, and other sessions hold the shared ones".into(),
            "Run `open URL` for a new tab, or `close` the session that `windows` lists",
        ),
        _ => return None,
    };
    Some(Error::new(error.code, message, hint))
}

#[cfg(test)]
mod tests {
    use eref_remote::relay::Status;

    use super::*;

    fn state(shared: usize, losses: u64) -> State {
        State { status: Some(Status { shared, ..Status::default() }), losses }
    }

    #[test]
    fn a_click_that_lost_its_tab_is_ok_only_if_the_extension_stayed() {
        let code = |after| {
            explain(Draft(Reply::text("ok")), true, &state(2, 0), &after).error.map(|error| error.code)
        };
        assert_eq!(code(state(1, 0)), None);
        assert_eq!(code(state(0, 0)), Some(Code::BrowserNoCapableClient));
        assert_eq!(code(state(2, 1)), Some(Code::ConnectionFailed));
    }

    #[test]
    fn the_true_cause_leads_the_steps_that_ran() {
        let error = Some(Error::new(Code::NoPage, "the tab closed", "Open one"));
        let reply =
            explain(Draft(Reply { error, ..Reply::text("step 1 ran") }), true, &state(1, 0), &state(0, 0));
        let cause = format!(
            "error BROWSER_NO_CAPABLE_CLIENT: the last tab was unshared or closed {UNSURE}. {SHARE}."
        );
        assert_eq!(reply.text, format!("{cause}\nstep 1 ran"));
    }
}
