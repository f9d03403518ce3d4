//! The ledger, compared by arm.

mod estimate;

use std::{collections::BTreeMap, fmt};

use estimate::Estimate;
use serde::Serialize;

use super::{
    ledger::{Entry, Tool},
    mode::Mode,
};

/// With fewer sessions, costs as skewed as these make the intervals too narrow.
const ENOUGH_SESSIONS: usize = 30;

#[derive(Debug, Serialize)]
pub struct Comparison {
    arms: BTreeMap<Mode, Arm>,
}

#[derive(Debug, Serialize)]
struct Arm {
    sessions: usize,
    calls: usize,
    eref_calls: usize,
    too_thin: bool,
    tokens_per_session: Option<Estimate>,
    calls_per_session: Option<Estimate>,
    errors_per_call: Option<Estimate>,
    seconds_per_session: Option<Estimate>,
    /// The share of its tokens that this arm would have cost with compact snapshots.
    tokens_if_compact: Option<Estimate>,
}

/// One session's sums.
#[derive(Default)]
struct Totals {
    calls: f64,
    eref_calls: f64,
    errors: f64,
    tokens: f64,
    tokens_if_compact: f64,
    measured: bool,
    seconds: f64,
}

impl Comparison {
    /// A session that changed arms counts in each, with the calls that it made there.
    pub fn of(entries: &[Entry]) -> Self {
        let mut sessions: BTreeMap<Mode, BTreeMap<&str, Totals>> = BTreeMap::new();
        for entry in entries {
            let totals = sessions.entry(entry.arm).or_default().entry(&entry.session).or_default();
            totals.calls += 1.0;
            totals.eref_calls += f64::from(entry.tool == Tool::Eref);
            totals.errors += f64::from(entry.failed);
            totals.tokens += entry.sent as f64 + entry.received as f64;
            totals.tokens_if_compact += entry.sent as f64 + entry.if_compact.unwrap_or(entry.received) as f64;
            totals.measured |= entry.if_compact.is_some();
            totals.seconds += entry.ms as f64 / 1000.0;
        }
        let arm = |(mode, totals): (Mode, BTreeMap<_, _>)| {
            (mode, Arm::of(&totals.into_values().collect::<Vec<_>>()))
        };
        Self { arms: sessions.into_iter().map(arm).collect() }
    }
}

impl Arm {
    fn of(sessions: &[Totals]) -> Self {
        let mean = |value: fn(&Totals) -> f64| Estimate::mean(sessions.iter().map(value));
        let if_compact = Estimate::rate(sessions.iter().map(|s| (s.tokens_if_compact, s.tokens)));
        Self {
            sessions: sessions.len(),
            calls: sessions.iter().map(|s| s.calls as usize).sum(),
            eref_calls: sessions.iter().map(|s| s.eref_calls as usize).sum(),
            too_thin: sessions.len() < ENOUGH_SESSIONS,
            tokens_per_session: mean(|s| s.tokens),
            calls_per_session: mean(|s| s.calls),
            errors_per_call: Estimate::proportion(sessions.iter().map(|s| (s.errors, s.calls))),
            seconds_per_session: mean(|s| s.seconds),
            tokens_if_compact: if_compact.filter(|_| sessions.iter().any(|s| s.measured)),
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let head = [
            "arm",
            "sessions",
            "calls (eref)",
            "tokens/session",
            "calls/session",
            "errors %",
            "seconds/session",
        ];
        let row = |(mode, arm): (&Mode, &Arm)| {
            [
                mode.to_string(),
                arm.sessions.to_string(),
                format!("{} ({})", arm.calls, arm.eref_calls),
                show(arm.tokens_per_session, 1.0, 0),
                show(arm.calls_per_session, 1.0, 1),
                show(arm.errors_per_call, 100.0, 1),
                show(arm.seconds_per_session, 1.0, 1),
            ]
        };
        let rows: Vec<_> = [head.map(String::from)].into_iter().chain(self.arms.iter().map(row)).collect();
        for row in &rows {
            let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
            let cells: Vec<_> =
                row.iter().enumerate().map(|(at, cell)| format!("{cell:0$}", width(at))).collect();
            writeln!(f, "{}", cells.join("  ").trim_end())?;
        }
        writeln!(f)?;
        self.write_findings(f)?;
        write!(f, "Ranges are 95% intervals. Tokens are those of calls and results, in o200k_base.")
    }
}

impl Comparison {
    fn write_findings(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The arm with the least of eref in it is the baseline.
        let mut arms = self.arms.iter();
        let Some((base_mode, base)) = arms.next() else { return Ok(()) };
        for (mode, arm) in arms {
            let ratio = |of: fn(&Arm) -> Option<Estimate>| of(arm)?.relative_to(of(base)?);
            let tokens = ratio(|arm| arm.tokens_per_session);
            let verdict = match tokens.and_then(|tokens| tokens.interval) {
                _ if arm.too_thin || base.too_thin => "too few sessions to tell",
                Some((_, high)) if high < 1.0 => "fewer tokens",
                Some((low, _)) if low > 1.0 => "more tokens",
                _ => "no clear difference in tokens",
            };
            let (tokens, time) = (show(tokens, 1.0, 2), show(ratio(|arm| arm.seconds_per_session), 1.0, 2));
            writeln!(
                f,
                "{mode} against {base_mode}: {tokens} of the tokens, {time} of the time: {verdict}."
            )?;
        }
        if self.arms.len() == 1 {
            writeln!(
                f,
                "Only {base_mode} has sessions. Set the plugin's `percent` to run two arms side by side."
            )?;
        }
        for (mode, arm) in &self.arms {
            if arm.tokens_if_compact.is_some() {
                let share = show(arm.tokens_if_compact, 1.0, 2);
                writeln!(f, "With compact snapshots, {mode} would have cost {share} of its tokens.")?;
            }
            if arm.too_thin {
                writeln!(
                    f,
                    "The data is too thin: {mode} has {} of the {ENOUGH_SESSIONS} sessions needed.",
                    arm.sessions
                )?;
            }
        }
        Ok(())
    }
}

fn show(estimate: Option<Estimate>, scale: f64, decimals: usize) -> String {
    let number = |value: f64| format!("{:.decimals$}", value * scale);
    match estimate {
        Some(Estimate { value, interval: Some((low, high)), .. }) => {
            format!("{} ({}-{})", number(value), number(low), number(high))
        }
        Some(estimate) => number(estimate.value),
        None => "-".into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Three calls in each of `sessions`, of `size` tokens and up.
    fn arm(arm: Mode, sessions: usize, size: usize) -> impl Iterator<Item = Entry> {
        (0..sessions * 3).map(move |call| Entry {
            format: 1,
            at: jiff::Timestamp::UNIX_EPOCH,
            agent: "main".into(),
            session: format!("{arm}{}", call / 3),
            arm,
            tool: if arm == Mode::Beside { Tool::Eref } else { Tool::Browser },
            sent: 20,
            received: size * (1 + call / 3 % 4),
            if_compact: (arm == Mode::Shadow && call % 3 == 0).then_some(100),
            failed: call % 20 == 7,
            ms: 200 + 10 * call as u64,
        })
    }

    #[test]
    fn arms_are_compared_and_thin_ones_named() {
        let arms =
            arm(Mode::Shadow, 40, 1000).chain(arm(Mode::Beside, 32, 100)).chain(arm(Mode::Upgrade, 2, 300));
        insta::assert_snapshot!(Comparison::of(&arms.collect::<Vec<_>>()));
    }

    #[test]
    fn one_session_gives_no_interval() {
        insta::assert_snapshot!(Comparison::of(&arm(Mode::Beside, 1, 100).collect::<Vec<_>>()));
    }
}
