//! What each session of a trial cost.

use std::collections::{BTreeMap, HashMap};

use crate::gateway::{
    ledger::{Entry, Tool},
    mode::Mode,
};

/// The prices of a token, in those of plain input, where the provider caches the conversation.
const WRITTEN: f64 = 5.0;
const ENTERED: f64 = 1.25;
const READ_AGAIN: f64 = 0.1;
/// What a conversation is taken to hold before its first call.
const PROMPT_TOKENS: f64 = 10_000.0;

#[derive(Default)]
pub struct Totals {
    pub turns: f64,
    pub bill: f64,
    pub calls: f64,
    pub eref_calls: f64,
    pub errors: f64,
    pub tokens: f64,
    pub tokens_if_compact: f64,
    pub measured: bool,
    pub seconds: f64,
}

/// A session that changed arms counts in each, with the calls that it made there.
pub fn by_arm(entries: &[Entry]) -> BTreeMap<Mode, Vec<Totals>> {
    let mut arms: BTreeMap<Mode, BTreeMap<&str, Totals>> = BTreeMap::new();
    let mut lengths: HashMap<(&str, Option<&str>), f64> = HashMap::new();
    for entry in entries {
        let totals = arms.entry(entry.arm).or_default().entry(&entry.session).or_default();
        if entry.tool != Tool::Script {
            totals.calls += 1.0;
            totals.eref_calls += f64::from(entry.tool == Tool::Eref);
            totals.errors += f64::from(entry.failed);
            totals.seconds += entry.ms as f64 / 1000.0;
        }
        // The model pays for a script and its result, and not for the calls within.
        if entry.in_script {
            continue;
        }
        let (sent, tokens) = (entry.sent as f64, entry.sent as f64 + entry.received as f64);
        let length = lengths.entry((&entry.session, entry.conversation.as_deref())).or_insert(PROMPT_TOKENS);
        totals.turns += 1.0;
        totals.bill += WRITTEN * sent + ENTERED * tokens + READ_AGAIN * *length;
        *length += tokens;
        totals.tokens += tokens;
        totals.tokens_if_compact += sent + entry.if_compact.unwrap_or(entry.received) as f64;
        totals.measured |= entry.if_compact.is_some();
    }
    arms.into_iter().map(|(arm, sessions)| (arm, sessions.into_values().collect())).collect()
}
