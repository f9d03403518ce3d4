//! What happens to a result of the built-in tool on its way to the model.

use std::time::Instant;

use eref_browser::{Code, Error, Reply, Result};
use eref_snapshots::DEFAULT_BUDGET;
use serde::Deserialize;
use serde_json::Value;

use super::{
    adapt,
    call::{Attached, Call, Purpose},
    envelope::{self, Block},
    ledger::{Tool, Usage},
    mode::Mode,
    params,
    session::{Pending, Takeover},
};

/// About what a compact snapshot has, in Latin letters.
const CHARS_PER_TOKEN: usize = 3;
/// The smallest budget that `snapshot` takes.
const LEAST_BUDGET: usize = 200;
const CUT: &str = "… cut at maxChars; ask for more, or give a query";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    id: String,
    /// `browser`, or under Tool Search `tool_call` or `tool_describe`.
    tool_name: String,
    args: Value,
    texts: Vec<String>,
    #[serde(default)]
    details: Value,
    #[serde(default)]
    is_error: bool,
}

impl Outcome {
    /// The built-in tool's own details, which Tool Search nests in its own.
    fn details(&self) -> &Value {
        if self.tool_name == "tool_call" { &self.details["result"]["details"] } else { &self.details }
    }

    fn texts(&self) -> Vec<&str> {
        match self.details["result"]["content"].as_array().filter(|_| self.tool_name == "tool_call") {
            Some(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect(),
            None => self.texts.iter().map(String::as_str).collect(),
        }
    }

    fn failed(&self) -> bool {
        let details = self.details();
        self.is_error
            || self.details["status"] == "error"
            || details["ok"] == false
            || details["status"] == "error"
    }

    /// The tab and profile, if the call ran in a browser on the gateway's host.
    fn host_tab(&self) -> Option<(&str, &str)> {
        let tab = &self.details()["browserTab"];
        tab["targetId"].as_str().zip(tab["profile"].as_str()).filter(|_| tab["target"] == "host")
    }

    /// The details of the snapshot in this result: all of it, or what follows a navigation.
    fn snapshot(&self) -> Option<&Value> {
        let is_snapshot = |details: &&Value| details["externalContent"]["kind"] == "snapshot";
        [self.details(), &self.details()["pageState"]].into_iter().find(is_snapshot)
    }
}

/// What the model gets in place of a result.
struct Replacement {
    /// The part of the result that stays, already wrapped.
    kept: Vec<String>,
    reply: Reply,
}

/// Records the result, and returns the content that replaces it, if any.
pub async fn review(call: &Call, outcome: Outcome) -> Result<Option<Vec<Block>>> {
    let mut usage = Usage::new(Tool::Browser, outcome.args.to_string(), outcome.texts.concat());
    usage.failed = outcome.failed();
    if outcome.tool_name == "tool_describe" {
        call.record(usage);
        return Ok(None);
    }
    let pending = call.session().pending.remove(&outcome.id);
    let Pending { params, started, takeover } = pending.ok_or_else(|| {
        Error::new(Code::Internal, "eref restarted during this call", "Take a snapshot to see what happened")
    })?;
    usage.time = started.elapsed();
    let upgrading = Instant::now();
    let mode = call.context.mode();
    note_arrival(call, &outcome);

    let replacement = match takeover {
        Some(takeover) => finish(call, takeover, &outcome).await,
        None if mode == Mode::Upgrade => compact(call, &params, &outcome, Purpose::Takeover).await,
        None => None,
    };
    let Some(Replacement { kept, reply }) = replacement else {
        if let (Some(snapshot), Some((tab, _))) = (outcome.snapshot(), outcome.host_tab()) {
            call.session().numbers.shown_by_gateway(tab, snapshot["url"].as_str().unwrap_or_default());
        }
        if params["action"] == "screenshot" && params["labels"] == true {
            call.session().numbers.unseen_by_gateway = true;
        }
        if mode == Mode::Shadow
            && let Some(Replacement { kept, reply }) =
                compact(call, &params, &outcome, Purpose::Measure).await
        {
            usage.if_compact = Some(kept.concat() + &envelope::seal(&reply, true));
        }
        call.record(usage);
        return Ok(None);
    };

    // As in the built-in tool, snapshots carry the gateway's notice and the results of actions do not.
    let texts = [kept, vec![envelope::seal(&reply, outcome.snapshot().is_some())]].concat();
    call.record(Usage {
        received: texts.concat(),
        time: usage.time + upgrading.elapsed(),
        ..usage.ending_in(reply.error.as_ref())
    });
    let texts = texts.into_iter().map(|text| Block::Text { text });
    Ok(Some(texts.chain(reply.images.into_iter().map(Block::from)).collect()))
}

fn note_arrival(call: &Call, outcome: &Outcome) {
    let mut session = call.session();
    // Until a first result came, eref had to assume that the gateway was giving out refs unobserved.
    if !std::mem::replace(&mut session.results_arrive, true) && !session.numbers.any_by_eref {
        session.numbers.unseen_by_gateway = false;
    }
    if let Some((tab, profile)) = outcome.host_tab()
        && call.is_own_profile(profile)
    {
        session.tab = Some(tab.to_owned());
        drop(session);
        call.tabs().hold(tab, &call.context.session_key, &call.context.agent, false);
    }
}

/// Completes a call that eref took over. If the gateway refused the stand-in, its refusal stands.
async fn finish(call: &Call, takeover: Takeover, outcome: &Outcome) -> Option<Replacement> {
    let reply = match takeover {
        Takeover::Done(reply) => *reply,
        Takeover::Deferred(_) if outcome.failed() => return None,
        Takeover::Deferred(plan) => match same_tab(call, outcome).await {
            Ok((attached, tab)) => plan.run(&attached, Some(tab), false).await,
            Err(error) => error.into(),
        },
    };
    Some(Replacement { kept: Vec::new(), reply })
}

/// The result with its snapshot made compact. If that fails, the result stays as it is, unless the policy
/// forbids its page: a navigation may have been redirected there.
async fn compact(call: &Call, params: &Value, outcome: &Outcome, purpose: Purpose) -> Option<Replacement> {
    let snapshot = outcome.snapshot().filter(|snapshot| snapshot["blockedByDialog"] != true)?;
    let follows_navigation = !std::ptr::eq(snapshot, outcome.details());
    let params = if follows_navigation { &Value::Null } else { params };
    let is_efficient = params["mode"] == "efficient"
        || params["snapshotFormat"].is_null()
            && call.context.browser.snapshot_defaults["mode"] == "efficient";
    let has_prose = !follows_navigation && !is_efficient && params["interactive"] != true;
    let (attached, tab) = same_tab(call, outcome).await.ok()?;
    let reply = fitted(&attached, tab, params, has_prose, purpose).await?;
    if let Some(error) = &reply.error {
        return (error.code == Code::PolicyBlocked).then(|| Replacement { kept: Vec::new(), reply });
    }
    if let (true, Purpose::Takeover, Some(tab)) = (follows_navigation, purpose, &reply.tab) {
        call.session().numbers.shown_by_eref(tab, snapshot["url"].as_str().unwrap_or_default(), true);
    }
    let mut kept: Vec<_> = outcome.texts().into_iter().map(str::to_owned).collect();
    kept.pop();
    Some(Replacement { kept, reply })
}

/// A snapshot within the call's `maxChars`. It is folded to fit, and cut only if the smallest is too long.
async fn fitted(
    attached: &Attached<'_>,
    tab: &str,
    params: &Value,
    has_prose: bool,
    purpose: Purpose,
) -> Option<Reply> {
    let limit = params::count(params, "maxChars").map_or(usize::MAX, |limit| limit as usize);
    let mut budget =
        (limit / CHARS_PER_TOKEN < DEFAULT_BUDGET).then_some((limit / CHARS_PER_TOKEN).max(LEAST_BUDGET));
    loop {
        let step = adapt::snapshot(params, has_prose, budget)?;
        let reply = attached.run(vec![step], Some(tab.to_owned()), purpose).await.ok()?;
        let (length, spent) = (reply.text.encode_utf16().count(), budget.unwrap_or(DEFAULT_BUDGET));
        if length <= limit || !reply.is_ok() {
            return Some(reply);
        }
        if spent == LEAST_BUDGET || params::text(params, "query").is_some() {
            return Some(Reply { text: cut(&reply.text, limit), ..reply });
        }
        budget = Some((spent * limit / length * 9 / 10).max(LEAST_BUDGET));
    }
}

/// The whole lines that fit in `limit` characters, with a mark.
fn cut(text: &str, limit: usize) -> String {
    let mark = if limit > 2 * CUT.len() { CUT } else { "…" };
    let mut used = mark.chars().count();
    let fits = |line: &&str| {
        used += line.encode_utf16().count();
        used <= limit
    };
    text.split_inclusive('\n').take_while(fits).chain([mark]).collect()
}

async fn same_tab<'a>(call: &'a Call, outcome: &'a Outcome) -> Result<(Attached<'a>, &'a str)> {
    let elsewhere = || {
        let message = "the browser tool is using a browser that eref is not attached to, so nothing was done";
        Error::new(Code::Unsupported, message, "Take a snapshot with the browser tool, and use its refs")
    };
    let (tab, _) =
        outcome.host_tab().filter(|(_, profile)| call.is_own_profile(profile)).ok_or_else(elsewhere)?;
    Ok((call.attach().await?, tab))
}
