//! Carrying out a call of the built-in tool that names eref's targets, by that tool's rules.

use eref_browser::{Code, Error, Reply, Result, Step, Target};
use serde_json::{Value, json};

use super::{
    adapt::{self, Numbering},
    browser::failure,
    call::{Attached, Purpose},
    params::{self, flag, list},
    vet::vet,
};

/// The built-in tool's limit, for a batch and all those within it.
const MOST_ACTIONS: usize = 100;
/// These end even a batch that is to go on after errors.
const FATAL: [Code; 6] = [
    Code::PolicyBlocked,
    Code::ApprovalRequired,
    Code::ApprovalDenied,
    Code::DialogOpen,
    Code::NoPage,
    Code::BrowserCrashed,
];

pub enum Plan {
    Steps(Vec<Step>),
    /// An action of a batch that names none of eref's targets, which the gateway performs itself.
    Builtin(Value),
    Batch {
        actions: Vec<Plan>,
        stops_on_error: bool,
    },
}

impl Plan {
    pub fn of(params: &Value, numbering: Numbering) -> Result<Self> {
        let plan = match params::action(params) {
            "act" => Self::of_act(&params::act_request(params), numbering)?,
            _ => Self::Steps(adapt::call(params, numbering)?),
        };
        if plan.size() > MOST_ACTIONS + 1 {
            return Err(Error::new(
                Code::InputTooLarge,
                format!("the batch has over {MOST_ACTIONS} actions"),
                "Split it",
            ));
        }
        Ok(plan)
    }

    fn of_act(request: &Value, numbering: Numbering) -> Result<Self> {
        let is_erefs = |target: &Target| match target {
            Target::Gateway(_) => false,
            Target::Ref { .. } => numbering == Numbering::Eref,
            _ => true,
        };
        Ok(if params::text(request, "kind") == Some("batch") {
            let actions = list(request, "actions")
                .map(|action| Self::of_act(action, numbering))
                .collect::<Result<_>>()?;
            Self::Batch { actions, stops_on_error: flag(request, "stopOnError") != Some(false) }
        } else if params::targets(request).iter().any(is_erefs) && request["kind"] != "wait" {
            Self::Steps(adapt::act(request, numbering)?)
        } else {
            Self::Builtin(request.clone())
        })
    }

    fn size(&self) -> usize {
        match self {
            Self::Batch { actions, .. } => 1 + actions.iter().map(Self::size).sum::<usize>(),
            _ => 1,
        }
    }

    pub fn only_reads(&self) -> bool {
        matches!(self, Self::Steps(steps) if steps.iter().all(|step| step.action.only_reads()))
    }

    /// With `quiet`, for a caller that will not see the reply, no refs are given out.
    pub async fn run(self, attached: &Attached<'_>, tab: Option<&str>, quiet: bool) -> Reply {
        let outcome = match self {
            Self::Steps(mut steps) => {
                steps.iter_mut().for_each(|step| step.options.quiet = quiet);
                attached.run(steps, tab.map(str::to_owned), Purpose::Takeover).await
            }
            Self::Builtin(request) => forward(attached, request, tab, quiet).await,
            Self::Batch { actions, stops_on_error } => {
                Ok(Box::pin(batch(attached, actions, stops_on_error, tab, quiet)).await)
            }
        };
        outcome.unwrap_or_else(Reply::from)
    }
}

/// As in the built-in tool, the rest is skipped once the page has navigated: it was meant for the page before.
async fn batch(
    attached: &Attached<'_>,
    actions: Vec<Plan>,
    stops_on_error: bool,
    tab: Option<&str>,
    quiet: bool,
) -> Reply {
    let (mut whole, mut lines, total) = (Reply::default(), Vec::new(), actions.len());
    for (done, action) in (1..).zip(actions) {
        let reply = action.run(attached, tab, quiet).await;
        lines.push(format!("{done}. {}", reply.text));
        let code = reply.error.as_ref().map(|error| error.code);
        let stop = match code {
            _ if reply.navigated => Some("the page navigated"),
            Some(code) if stops_on_error || FATAL.contains(&code) => Some("it failed"),
            _ => None,
        };
        whole = Reply { error: whole.error.or(reply.error.clone()), ..reply };
        if let Some(why) = stop.filter(|_| done < total) {
            lines.push(format!(
                "Batch aborted after action {done} because {why}; {} remaining action(s) skipped.",
                total - done
            ));
            break;
        }
    }
    Reply { text: lines.join("\n"), ..whole }
}

/// Sent as a batch of one, since only for a batch does the gateway report a navigation.
async fn forward(attached: &Attached<'_>, request: Value, tab: Option<&str>, quiet: bool) -> Result<Reply> {
    let batch = json!({"kind": "batch", "actions": [request], "targetId": tab});
    vet(attached.call, &json!({"action": "act", "request": batch})).await?;
    let done = attached.browser.post("/act", batch).await?;
    let result = &done["results"][0];
    if let Some(message) = result["error"].as_str() {
        return Err(failure(message));
    }
    if done["blockedByDialog"] == true {
        return Err(Error::new(Code::DialogOpen, "a dialog is open", "Answer it with the action \"dialog\""));
    }
    let mut reply =
        Reply { navigated: result["navigated"] == true || request["kind"] == "close", ..Reply::text("ok") };
    if result["navigated"] == true
        && !quiet
        && let Some(snapshot) = adapt::snapshot(&Value::Null, false, None)
    {
        reply.text = format!(
            "ok\n{}",
            attached.run(vec![snapshot], tab.map(str::to_owned), Purpose::Takeover).await?.text
        );
    }
    for path in list(&done, "downloads").filter_map(|download| download["path"].as_str()) {
        reply.text += &format!("\ndownload saved to {path}");
    }
    Ok(reply)
}
