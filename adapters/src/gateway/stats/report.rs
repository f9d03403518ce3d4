//! A comparison, for a person.

use std::fmt;

use super::{Arm, Comparison, ENOUGH_SESSIONS, estimate::Estimate};
use crate::gateway::mode::Mode;

const SHOWN_ERRORS: usize = 3;
const SET: &str = "openclaw config set plugins.entries.eref.config";

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_table(f)?;
        writeln!(f)?;
        self.write_findings(f)?;
        writeln!(f, "Ranges are 95% intervals. The bill is in input tokens, with caching.")?;
        write!(f, "Next: {}", self.next_step())
    }
}

impl Comparison {
    fn write_table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |label: &str, cell: &dyn Fn(Mode, &Arm) -> String| -> Vec<String> {
            [label.into()].into_iter().chain(self.arms.iter().map(|(&mode, arm)| cell(mode, arm))).collect()
        };
        let rows = [
            row("", &|mode, _| mode.to_string()),
            row("sessions", &|_, arm| arm.sessions.to_string()),
            row("calls (eref)", &|_, arm| format!("{} ({})", arm.calls, arm.eref_calls)),
            row("bill/session", &|_, arm| show(arm.bill_per_session, 1.0, 0)),
            row("turns/session", &|_, arm| show(arm.turns_per_session, 1.0, 1)),
            row("tokens/session", &|_, arm| show(arm.tokens_per_session, 1.0, 0)),
            row("seconds/session", &|_, arm| show(arm.seconds_per_session, 1.0, 1)),
            row("errors %", &|_, arm| show(arm.errors_per_call, 100.0, 1)),
        ];
        let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
        for row in &rows {
            let cells: Vec<_> =
                row.iter().enumerate().map(|(at, cell)| format!("{cell:0$}", width(at))).collect();
            writeln!(f, "{}", cells.join("  ").trim_end())?;
        }
        Ok(())
    }

    fn write_findings(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (mode, arm) in &self.arms {
            write!(f, "{mode}: agents {}", Vec::from_iter(arm.agents.iter().cloned()).join(", "))?;
            for (at, error) in arm.errors.iter().take(SHOWN_ERRORS).enumerate() {
                write!(
                    f,
                    "{} {} ({})",
                    if at == 0 { "; commonest errors" } else { "," },
                    error.code,
                    error.calls
                )?;
            }
            writeln!(f, ".")?;
            if arm.tokens_if_compact.is_some() {
                let share = show(arm.tokens_if_compact, 1.0, 2);
                writeln!(f, "With compact snapshots, {mode} would have cost {share} of its tokens.")?;
            }
            if arm.too_thin {
                let sessions = arm.sessions;
                writeln!(
                    f,
                    "The data is too thin: {mode} has {sessions} of the {ENOUGH_SESSIONS} sessions needed."
                )?;
            }
        }
        // The arm with the least of eref in it is the baseline.
        let Some((base_mode, base)) = self.arms.first_key_value() else { return Ok(()) };
        for (mode, arm) in self.arms.iter().skip(1) {
            let ratio = |of| show(arm.relative_to(base, of), 1.0, 2);
            writeln!(
                f,
                "{mode} against {base_mode}: {} of the bill, {} of the turns, {} of the tokens, {} of the time.",
                ratio(|arm| arm.bill_per_session),
                ratio(|arm| arm.turns_per_session),
                ratio(|arm| arm.tokens_per_session),
                ratio(|arm| arm.seconds_per_session),
            )?;
        }
        Ok(())
    }

    /// Judges the arm with the most of eref in it against the one with the least.
    pub(super) fn next_step(&self) -> String {
        let mut arms = self.arms.iter();
        let (Some((base_mode, base)), Some((mode, arm))) = (arms.next(), arms.next_back()) else {
            return format!(
                "one mode has nothing to be compared with. To run two side by side: {SET}.percent 50"
            );
        };
        if arm.too_thin || base.too_thin {
            return format!(
                "let the trial run until {base_mode} and {mode} have {ENOUGH_SESSIONS} sessions each."
            );
        }
        if arm.agents != base.agents {
            return "the modes have different agents, whose tasks may differ. Give one agent a `percent`, and compare with --agent.".into();
        }
        let interval = |of| arm.relative_to(base, of).and_then(|ratio| ratio.interval);
        let errors = |arm: &Arm| arm.errors_per_call.and_then(|rate| rate.interval);
        let fails_more = errors(arm).zip(errors(base)).is_some_and(|((least, _), (_, most))| least > most);
        match interval(|arm| arm.bill_per_session) {
            Some((low, _)) if low > 1.0 => format!("{mode} costs more. To roll back: {SET}.percent 0"),
            _ if fails_more => {
                format!("more calls fail in {mode}. Read `eref log --failed` before you widen it.")
            }
            Some((_, high)) if high < 1.0 => {
                format!("{mode} costs less. To give it to every session: {SET}.percent 100")
            }
            _ if *mode == Mode::Beside && arm.eref_calls * 2 < arm.calls => {
                format!("the model seldom chooses eref. To make its own tool cheaper: {SET}.mode upgrade")
            }
            _ => "the bills do not differ clearly yet. Let the trial run on.".into(),
        }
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
