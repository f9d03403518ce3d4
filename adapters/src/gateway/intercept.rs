//! What happens before a call of the built-in tool runs.
//!
//! The gateway lets a plugin change a call's arguments or block it, but not answer it. So a call that
//! eref takes over is replaced with a stand-in that does nothing, yet meets all of the gateway's checks.

use std::time::Instant;

use eref_browser::{Code, Error, Result, Target};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    adapt::Numbering,
    call::{Attached, Call},
    envelope,
    ledger::{Tool, Usage},
    mode::Mode,
    params, privacy,
    session::{self, Owner, Pending, Takeover},
    tabs,
    takeover::Plan,
    vet::{Guarded, vet},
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
    #[serde(default)]
    in_script: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Verdict {
    block: Option<String>,
    /// Arguments that the gateway lays over the call's: the stand-in's, or the tab that the call was judged for.
    params: Option<Value>,
    taken_over: bool,
    /// Whether the result must wait for eref.
    may_replace: bool,
    guarded: Guarded,
}

enum Decision {
    /// The built-in tool carries the call out, in this tab if one is given.
    Leave(Option<String>),
    TakeOver {
        takeover: Takeover,
        stand_in: Value,
    },
}

pub async fn judge(call: &Call, mut attempt: Attempt) -> Verdict {
    attempt.params = params::normalized(attempt.params);
    let guarded = call.guarded();
    let started = Instant::now();
    let may_replace = call.context.mode() == Mode::Upgrade;
    let result_arrives = attempt.in_turn && call.session().results_arrive;
    let mut steering = json!({});
    let decision = async {
        if call.reaches(&attempt.params) {
            steering = tabs::steer(call, &attempt.params, result_arrives).await?.unwrap_or(json!({}));
            if let Some(profile) = call.context.settings.profile(&call.context.agent) {
                steering["profile"] = json!(profile);
            }
            lay_over(&mut attempt.params, &steering);
        }
        privacy::guard(call, &attempt.params).await?;
        decide(call, &attempt).await
    };
    let (takeover, overlay) = match decision.await {
        Ok(Decision::Leave(tab)) => {
            // Another session could change the default tab in the meantime.
            let is_unnamed = params::tab_alias(&attempt.params).is_none();
            (None, tab.filter(|_| is_unnamed).map(|tab| json!({"targetId": tab})))
        }
        Ok(Decision::TakeOver { takeover, stand_in }) => (Some(takeover), Some(stand_in)),
        Err(error) => {
            // Such an error may quote the page.
            let reason = envelope::seal(&error.clone().into(), false);
            let usage = Usage::new(Tool::Browser, attempt.params.to_string(), reason.clone());
            call.record(Usage {
                time: started.elapsed(),
                in_script: attempt.in_script,
                ..usage.ending_in(Some(&error))
            });
            return Verdict { block: Some(reason), params: None, taken_over: false, may_replace, guarded };
        }
    };

    let Attempt { id, params, in_turn, .. } = attempt;
    let (taken_over, is_reached) = (takeover.is_some(), call.reaches(&params));
    let mut session = call.session();
    if !result_arrives && !taken_over && is_reached {
        let action = params::action(&params);
        session.numbers.unseen_by_gateway |=
            ["navigate", "snapshot"].contains(&action) || params["labels"] == true;
    }
    if in_turn {
        if session.pending.len() >= MOST_PENDING {
            session.pending.retain(|_, pending| pending.takeover.is_some());
        }
        session.pending.insert(id, Pending { params, started, takeover });
    }
    lay_over(&mut steering, &overlay.unwrap_or_default());
    Verdict {
        block: None,
        params: (steering != json!({})).then_some(steering),
        taken_over,
        may_replace,
        guarded,
    }
}

fn lay_over(params: &mut Value, overlay: &Value) {
    if let (Some(params), Some(overlay)) = (params.as_object_mut(), overlay.as_object()) {
        params.extend(overlay.clone());
    }
}

async fn decide(call: &Call, attempt: &Attempt) -> Result<Decision> {
    let params = &attempt.params;
    let upgrades = call.context.mode() == Mode::Upgrade;
    let targets: Vec<_> =
        params::targets(params).into_iter().filter(|t| !matches!(t, Target::Gateway(_))).collect();
    let leave = async || Ok(Decision::Leave(if upgrades { vet(call, params).await? } else { None }));
    let has_numbered = call.session().numbers.any_by_eref;
    let is_number = |target: &Target| matches!(target, Target::Ref { .. });
    let may_be_erefs = |target: &Target| has_numbered || upgrades && !is_number(target);
    if !targets.iter().any(may_be_erefs) {
        return leave().await;
    }

    if !call.reaches(params) {
        // eref has numbered nothing there, so a bare number is the gateway's own.
        let foreign = targets.iter().find(|target| !matches!(target, Target::Ref { bare: true, .. }));
        return match foreign {
            Some(target) => Err(belongs_to_eref(target)),
            None => leave().await,
        };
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
        None => leave().await,
        Some(target) if !upgrades => Err(belongs_to_eref(target)),
        Some(_) => {
            let plan =
                Plan::of(params, if owner == Owner::Gateway { Numbering::Gateway } else { Numbering::Eref })?;
            // The built-in tool must still run something. This call lists no request, and unlike an `act`
            // it leaves the gateway's note of an open dialog alone.
            let mut stand_in =
                json!({"action": "requests", "filter": "(stand-in)", "limit": 1, "clear": false});
            if let Some(tab) = params::tab_alias(params).or(tab.as_deref()) {
                stand_in["targetId"] = json!(tab);
            }
            Ok(Decision::TakeOver {
                takeover: take_over(call, attached, attempt, plan, tab).await?,
                stand_in,
            })
        }
    }
}

/// Acts after the stand-in where its result is known to come back, so that the gateway's checks and other
/// plugins' approvals come first. Elsewhere nothing would run later, so it acts now.
async fn take_over(
    call: &Call,
    attached: &Attached<'_>,
    attempt: &Attempt,
    plan: Plan,
    tab: Option<String>,
) -> Result<Takeover> {
    if attempt.in_turn && call.session().results_arrive {
        return Ok(Takeover::Deferred(plan));
    }
    let limits_unknown = call.context.session_id.is_some() && !call.context.complete;
    if limits_unknown || plan.only_reads() {
        let message = "the browser tool cannot take eref's targets in this call";
        return Err(Error::new(Code::Unsupported, message, "Take a snapshot first, or use the eref tool"));
    }
    let reply = plan.run(attached, tab.as_deref(), !attempt.in_turn).await;
    match reply.error.clone() {
        // The text of a batch says which of its actions ran.
        Some(error) if reply.text != error.to_string() => Err(error.with_detail(reply.text)),
        Some(error) => Err(error),
        None => Ok(Takeover::Done(Box::new(reply))),
    }
}

async fn tab_for(attached: &Attached<'_>, params: &Value) -> Result<Option<String>> {
    match params::tab_alias(params) {
        Some(alias) if !attached.is_bound() => attached.browser.resolve_tab(Some(alias)).await.map(Some),
        _ => attached.current_tab(false).await,
    }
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
