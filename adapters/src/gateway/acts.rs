//! A list of the gateway's `act` requests, as `openclaw browser batch` takes it, read as eref's steps.

use eref_browser::{Error, Result, Step, limits};
use serde_json::Value;

use super::{
    adapt::{self, Numbering},
    params,
};

/// The refs in it are eref's own, as in any other step that the shell is given.
pub fn steps(json: &str) -> Result<Vec<Step>> {
    let example = r#"Give one such as [{"kind": "click", "ref": "button[Save]"}]"#;
    let requests: Vec<Value> = serde_json::from_str(json)
        .map_err(|cause| Error::usage(format!("the acts are no JSON list: {cause}"), example))?;
    let mut steps = Vec::new();
    for (number, request) in (1..).zip(requests) {
        let locate = |error: Error| Error { message: format!("act {number}: {}", error.message), ..error };
        steps.extend(steps_of(request).map_err(locate)?);
    }
    match steps.len() {
        1..=limits::BATCH_STEPS => Ok(steps),
        count => Err(Error::usage(
            format!("the acts come to {count} steps"),
            format!("Give from 1 to {}", limits::BATCH_STEPS),
        )),
    }
}

fn steps_of(request: Value) -> Result<Vec<Step>> {
    let request = params::normalized(request);
    if params::text(&request, "targetId").is_some() {
        return Err(Error::usage(
            "eref works in the current tab",
            "Choose it with `tab`, and leave targetId out",
        ));
    }
    match params::text(&request, "kind") {
        Some("close") => adapt::step("tab close", [], []).map(|step| vec![step]),
        Some("batch") if params::flag(&request, "stopOnError") == Some(false) => {
            Err(Error::usage("eref stops at the first failure", "Leave stopOnError out"))
        }
        Some("batch") => {
            let inner: Result<Vec<_>> = params::list(&request, "actions").cloned().map(steps_of).collect();
            Ok(inner?.concat())
        }
        _ => adapt::act(&request, Numbering::Eref).map_err(|error| match error.code {
            eref_browser::Code::Unsupported => {
                Error::usage("its kind is not known", "Write it as one of eref's steps")
            }
            _ => error,
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::command::print;

    #[test]
    fn acts_become_steps_or_are_refused_by_number() {
        let acts = r#"[{"kind": "wait", "timeMs": 500}, {"kind": "batch", "actions": [
            {"kind": "type", "ref": "e2", "text": "tea", "submit": true}, {"kind": "close"}]}]"#;
        let printed: Vec<_> = steps(acts).unwrap().iter().map(print).collect();
        assert_eq!(printed, ["wait 0.5s", "fill e2 tea", "key Enter", "tab close"]);
        let refusals = [
            ("click @e1", "the acts are no JSON list"),
            ("[]", "the acts come to 0 steps"),
            (r#"[{"kind": "close"}, {"kind": "fly"}]"#, "act 2: its kind is not known"),
            (r#"[{"kind": "close", "targetId": "t2"}]"#, "act 1: eref works in the current tab"),
            (r#"[{"kind": "batch", "stopOnError": false}]"#, "act 1: eref stops at the first failure"),
        ];
        for (acts, message) in refusals {
            assert!(steps(acts).unwrap_err().message.starts_with(message), "{acts}");
        }
    }
}
