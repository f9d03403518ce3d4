//! What happens before a call of the built-in tool runs.
//!
//! The gateway lets a plugin change a call's arguments or block it, but not answer it. So a call that
//! eref takes over is replaced with a stand-in that does nothing, yet meets all of the gateway's checks.

use std::time::Instant;

use eref_browser::{Code, Error, Result, Step, Target};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    adapt::{self, Numbering},
    call::{Attached, Call, Purpose},
    envelope,
    ledger::{Tool, Usage},
    mode::Mode,
    session::{self, Owner, Pending, Tab, Takeover},
};

/// More calls than this cannot be running at once in a session; the rest never got a result.
const MOST_PENDING: usize = 64;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    id: String,
    params: Value,
    /// Whether the result is bound for a model, rather than for an HTTP client or a script.
    in_turn: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Verdict {
    block: Option<String>,
    /// The stand-in's arguments, which the gateway lays over the call's.
    params: Option<Value>,
    /// Whether the result must wait for eref.
    may_replace: bool,
}

pub async fn judge(call: &Call, attempt: Attempt) -> Verdict {
    let started = Instant::now();
    let may_replace = call.context.mode() == Mode::Upgrade;
    let (takeover, stand_in) = match decide(call, &attempt).await {
        Ok(decision) => decision.unzip(),
        Err(error) => {
            // Such an error may quote the page.
            let reason = envelope::seal(&error.to_string(), false);
            let (sent, time) = (attempt.params.to_string(), started.elapsed());
            call.record(Usage {
                tool: Tool::Browser,
                sent,
                received: reason.clone(),
                if_compact: None,
                failed: true,
                time,
            });
            return Verdict { block: Some(reason), params: None, may_replace };
        }
    };

    let Attempt { id, params, in_turn } = attempt;
    let mut session = call.session();
    let result_arrives = in_turn && session.results_arrive;
    if !result_arrives && takeover.is_none() && is_for_own_browser(call, &params) {
        let action = adapt::text(&params, "action").unwrap_or_default();
        if ["open", "navigate", "focus", "snapshot", "act"].contains(&action) {
            session.tab =
                Tab::Builtin(adapt::tab_alias(&params).filter(|_| action != "open").map(str::to_owned));
        }
        session.numbers.unseen_by_gateway |=
            ["navigate", "snapshot"].contains(&action) || params["labels"] == true;
    }
    if in_turn {
        if session.pending.len() >= MOST_PENDING {
            session.pending.retain(|_, pending| pending.takeover.is_some());
        }
        session.pending.insert(id, Pending { params, started, takeover });
    }
    Verdict { block: None, params: stand_in, may_replace }
}

/// `None` leaves the call to the built-in tool; otherwise, the takeover and the stand-in's arguments.
async fn decide(call: &Call, attempt: &Attempt) -> Result<Option<(Takeover, Value)>> {
    let params = &attempt.params;
    let upgrades = call.context.mode() == Mode::Upgrade;
    let targets: Vec<_> =
        adapt::targets(params).into_iter().filter(|t| !matches!(t, Target::Gateway(_))).collect();
    let has_numbered = call.session().numbers.any_by_eref;
    let is_number = |target: &Target| matches!(target, Target::Ref { .. });
    let may_be_erefs = |target: &Target| has_numbered || upgrades && !is_number(target);
    if !targets.iter().any(may_be_erefs) {
        return if upgrades { vet(call, params).await.map(|()| None) } else { Ok(None) };
    }

    if !is_for_own_browser(call, params) {
        // eref has numbered nothing there, so a bare number is the gateway's own.
        let foreign = targets.iter().find(|target| !matches!(target, Target::Ref { bare: true, .. }));
        return foreign.map_or(Ok(None), |target| Err(belongs_to_eref(target)));
    }
    let attached = &call.attach().await?;
    let tab = tab_for(attached, params).await?;
    let owner = call.session().numbers.owner(tab.as_deref());
    let mut erefs = Vec::new();
    for target in &targets {
        match (target, owner) {
            (Target::Ref { .. }, _) if !has_numbered => {}
            (Target::Ref { bare: true, .. }, Owner::Gateway) => {}
            (Target::Ref { number, bare: true }, Owner::Both)
            | (Target::Ref { number, .. }, Owner::Gateway) => {
                return Err(session::ambiguous(*number));
            }
            _ => erefs.push(target),
        }
    }
    match erefs.first() {
        None if upgrades => vet(call, params).await.map(|()| None),
        None => Ok(None),
        Some(target) if !upgrades => Err(belongs_to_eref(target)),
        Some(_) => {
            let steps = adapt::steps(
                params,
                if owner == Owner::Gateway { Numbering::Gateway } else { Numbering::Eref },
            )?;
            // A different `kind` keeps the gateway from merging the call's other fields into the request.
            let mut stand_in =
                json!({"action": "act", "kind": "click", "request": {"kind": "wait", "timeMs": 1}});
            if let Some(tab) = adapt::tab_alias(params).or(tab.as_deref()) {
                stand_in["request"]["targetId"] = json!(tab);
            }
            Ok(Some((take_over(call, attached, attempt, steps, tab).await?, stand_in)))
        }
    }
}

/// Acts after the stand-in where its result is known to come back, so that the gateway's checks and other
/// plugins' approvals come first. Elsewhere nothing would run later, so it acts now.
async fn take_over(
    call: &Call,
    attached: &Attached<'_>,
    attempt: &Attempt,
    steps: Vec<Step>,
    tab: Option<String>,
) -> Result<Takeover> {
    if attempt.in_turn && call.session().results_arrive {
        return Ok(Takeover::Deferred(steps));
    }
    let limits_unknown = call.context.session_id.is_some() && !call.context.complete;
    if limits_unknown || steps.iter().all(|step| step.action.only_reads()) {
        let message = "the browser tool cannot take eref's targets in this call";
        return Err(Error::new(Code::Unsupported, message, "Take a snapshot first, or use the eref tool"));
    }
    // A caller that will not see the reply must not be counted as having seen its refs.
    let quiet = |mut step: Step| {
        step.options.quiet = !attempt.in_turn;
        step
    };
    let reply = attached.run(steps.into_iter().map(quiet).collect(), tab, Purpose::Answer).await?;
    reply.error.clone().map_or(Ok(Takeover::Done(Box::new(reply))), Err)
}

/// Puts a call that the built-in tool will carry out to eref's policy and log. Only a refusal stops it.
async fn vet(call: &Call, params: &Value) -> Result<()> {
    let Ok(steps) = adapt::steps(params, Numbering::Gateway) else { return Ok(()) };
    if !is_for_own_browser(call, params) || steps.iter().all(|step| step.action.only_reads()) {
        return Ok(());
    }
    let Ok(attached) = call.attach().await else { return Ok(()) };
    let tab = if params["action"] == "open" { None } else { tab_for(&attached, params).await.ok().flatten() };
    for mut step in steps.into_iter().filter(|step| !step.action.only_reads()) {
        step.options.quiet = true;
        // The engine is not to look for an element that the gateway will find in its own way.
        for target in step.action.targets_mut() {
            if !matches!(target, Target::Gateway(_)) {
                *target = Target::Gateway(target.to_string());
            }
        }
        let refusal =
            attached.run(vec![step], tab.clone(), Purpose::Vet).await.ok().and_then(|reply| reply.error);
        let refuses = [Code::PolicyBlocked, Code::ApprovalRequired, Code::ApprovalDenied];
        refusal.filter(|error| refuses.contains(&error.code)).map_or(Ok(()), Err)?;
    }
    Ok(())
}

async fn tab_for(attached: &Attached<'_>, params: &Value) -> Result<Option<String>> {
    match adapt::tab_alias(params) {
        Some(alias) if !attached.is_bound() => attached.browser.resolve_tab(Some(alias)).await.map(Some),
        _ => attached.current_tab(false).await,
    }
}

/// Whether a call goes to the browser that eref attaches to.
fn is_for_own_browser(call: &Call, params: &Value) -> bool {
    let asked = |key| adapt::text(params, key);
    !call.context.is_remote()
        && asked("target").is_none_or(|target| target == "host")
        && asked("profile").is_none_or(|profile| call.is_own_profile(profile))
        && asked("node").or(asked("dashboard")).is_none()
}

fn belongs_to_eref(target: &Target) -> Error {
    let hint = match target {
        Target::Ref { number, .. } => format!(
            "Give @e{number} to the eref tool, or take a snapshot with this tool and write its refs as ref=e{number}"
        ),
        _ => "Give it to the eref tool, or take a snapshot with this tool and use its refs".into(),
    };
    Error::new(Code::RefUnknown, format!("{target} is one of eref's targets, not the browser tool's"), hint)
}
