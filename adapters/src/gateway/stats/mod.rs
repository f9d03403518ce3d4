//! The ledger, compared by arm.

mod estimate;
mod report;
mod sessions;
mod trials;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use estimate::Estimate;
use serde::Serialize;
use sessions::Totals;
pub use trials::Trial;

use super::{ledger::Entry, mode::Mode};

/// With fewer sessions, costs as skewed as these make the intervals too narrow.
const ENOUGH_SESSIONS: usize = 30;
/// The built-in tool's failures have no code, nor have those that older releases recorded.
const NO_CODE: &str = "no code";

#[derive(Debug, Serialize)]
pub struct Comparison {
    arms: BTreeMap<Mode, Arm>,
}

#[derive(Debug, Serialize)]
struct Arm {
    agents: BTreeSet<String>,
    /// Those with a model. A scheduled script has none, and adds only to the calls and errors.
    sessions: usize,
    calls: usize,
    eref_calls: usize,
    too_thin: bool,
    bill_per_session: Option<Estimate>,
    turns_per_session: Option<Estimate>,
    tokens_per_session: Option<Estimate>,
    calls_per_session: Option<Estimate>,
    errors_per_call: Option<Estimate>,
    seconds_per_session: Option<Estimate>,
    /// The share of its tokens that this arm would have cost with compact snapshots.
    tokens_if_compact: Option<Estimate>,
    /// The commonest first.
    errors: Vec<ErrorCount>,
}

#[derive(Debug, Serialize)]
struct ErrorCount {
    code: String,
    calls: usize,
}

impl Comparison {
    pub fn of(entries: &[Entry]) -> Self {
        let arm = |(mode, sessions): (Mode, Vec<Totals>)| {
            (mode, Arm::of(&sessions, entries.iter().filter(|entry| entry.arm == mode)))
        };
        Self { arms: sessions::by_arm(entries).into_iter().map(arm).collect() }
    }
}

impl Arm {
    fn of<'a>(all: &[Totals], entries: impl Iterator<Item = &'a Entry> + Clone) -> Self {
        let sessions: Vec<_> = all.iter().filter(|session| session.turns > 0.0).collect();
        let mean = |value: fn(&Totals) -> f64| Estimate::mean(sessions.iter().copied().map(value));
        let if_compact = Estimate::rate(sessions.iter().map(|s| (s.tokens_if_compact, s.tokens)));
        Self {
            agents: entries.clone().map(|entry| entry.agent.clone()).collect(),
            sessions: sessions.len(),
            calls: all.iter().map(|s| s.calls as usize).sum(),
            eref_calls: all.iter().map(|s| s.eref_calls as usize).sum(),
            too_thin: sessions.len() < ENOUGH_SESSIONS,
            bill_per_session: mean(|s| s.bill),
            turns_per_session: mean(|s| s.turns),
            tokens_per_session: mean(|s| s.tokens),
            calls_per_session: mean(|s| s.calls),
            errors_per_call: Estimate::proportion(all.iter().map(|s| (s.errors, s.calls))),
            seconds_per_session: mean(|s| s.seconds),
            tokens_if_compact: if_compact.filter(|_| sessions.iter().any(|s| s.measured)),
            errors: count_errors(entries),
        }
    }

    fn relative_to(&self, base: &Self, measure: fn(&Self) -> Option<Estimate>) -> Option<Estimate> {
        measure(self)?.relative_to(measure(base)?)
    }
}

fn count_errors<'a>(entries: impl Iterator<Item = &'a Entry>) -> Vec<ErrorCount> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for entry in entries.filter(|entry| entry.failed) {
        *counts.entry(entry.code.as_deref().unwrap_or(NO_CODE)).or_default() += 1;
    }
    let mut errors: Vec<_> =
        counts.into_iter().map(|(code, calls)| ErrorCount { code: code.into(), calls }).collect();
    errors.sort_by_key(|error| Reverse(error.calls));
    errors
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gateway::ledger::Tool;

    /// Three calls in each of `sessions`, of `size` tokens and up.
    fn arm(arm: Mode, sessions: usize, size: usize) -> impl Iterator<Item = Entry> {
        (0..sessions * 3).map(move |call| Entry {
            format: 1,
            at: jiff::Timestamp::UNIX_EPOCH,
            agent: "main".into(),
            session: format!("{arm}{}", call / 3),
            conversation: None,
            trial: None,
            arm,
            tool: if arm == Mode::Beside { Tool::Eref } else { Tool::Browser },
            in_script: false,
            sent: 20,
            received: size * (1 + call / 3 % 4),
            if_compact: (arm == Mode::Shadow && call % 3 == 0).then_some(100),
            failed: call % 20 == 7,
            code: (arm == Mode::Beside).then(|| if call == 7 { "REF_STALE" } else { "TIMEOUT" }.into()),
            ms: 200 + 10 * call as u64,
        })
    }

    fn compared(entries: impl Iterator<Item = Entry>) -> Comparison {
        Comparison::of(&entries.collect::<Vec<_>>())
    }

    #[test]
    fn arms_are_compared_and_thin_ones_named() {
        let arms =
            arm(Mode::Shadow, 40, 1000).chain(arm(Mode::Beside, 32, 100)).chain(arm(Mode::Upgrade, 2, 300));
        insta::assert_snapshot!(compared(arms));
    }

    #[test]
    fn one_session_gives_no_interval() {
        insta::assert_snapshot!(compared(arm(Mode::Beside, 1, 100)));
    }

    #[test]
    fn the_bill_counts_turns_and_starts_again_with_each_conversation() {
        let costs = |change: fn(usize, Entry) -> Entry| {
            let arms = compared(arm(Mode::Beside, 1, 100).enumerate().map(|(at, it)| change(at, it))).arms;
            let arm = &arms[&Mode::Beside];
            (arm.bill_per_session.unwrap().value, arm.turns_per_session.unwrap().value, arm.calls)
        };
        // A turn is 5 * 20 + 1.25 * 120, and a tenth of 10,000 and of 120 for each turn before it.
        assert_eq!(costs(|_, entry| entry), (3786.0, 3.0, 3));
        assert_eq!(
            costs(|at, entry| Entry { conversation: Some(at.to_string()), ..entry }),
            (3750.0, 3.0, 3)
        );
        let scripted = |at, entry| match at {
            2 => Entry { tool: Tool::Script, ..entry },
            _ => Entry { in_script: true, ..entry },
        };
        assert_eq!(costs(scripted), (1250.0, 1.0, 2));
    }

    #[test]
    fn the_next_step_follows_the_bill() {
        let next = |size, change: fn(Entry) -> Entry| {
            compared(arm(Mode::Shadow, 40, 1000).chain(arm(Mode::Beside, 40, size).map(change))).next_step()
        };
        assert!(next(100, |it| it).ends_with("percent 100"));
        assert!(next(3000, |it| it).ends_with("percent 0"));
        assert!(next(1000, |it| it).contains("run on"));
        assert!(next(1000, |it| Entry { tool: Tool::Browser, ..it }).ends_with("mode upgrade"));
        assert!(next(100, |it| Entry { failed: true, ..it }).contains("more calls fail"));
        assert!(next(100, |it| Entry { agent: "ops".into(), ..it }).contains("different agents"));
    }
}
