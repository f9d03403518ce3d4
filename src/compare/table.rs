//! The measurements as rows, for the terminal and the report alike.

use eref_snapshots::{Format, text};

use super::{
    baseline::Baseline,
    measure::{self, Arm, Comparison},
};

pub const COLUMNS: [&str; 8] =
    ["format", "o200k", "cl100k", "of aria", "controls", "calls", "time", "outcome"];

pub fn cells(arm: &Arm, arms: &[Arm]) -> [String; 8] {
    [
        arm.format.to_string(),
        grouped(arm.tokens.o200k_base),
        grouped(arm.tokens.cl100k_base),
        arm.share(arms).map_or("-".into(), percent),
        format!("{}/{}", arm.controls.shown, arm.controls.total),
        arm.calls.to_string(),
        format!("{:.2} s", arm.milliseconds as f64 / 1000.0),
        arm.outcome(),
    ]
}

pub const BASELINE_TITLE: &str = "What the gateway's browser tool sends, with its markers and notice:";
pub const BASELINE_COLUMNS: [&str; 5] = ["snapshot", "o200k", "compact is", "controls", "leaves out"];

pub fn baseline_cells(baseline: &Baseline, arms: &[Arm]) -> [String; 5] {
    let compact =
        arms.iter().find(|arm| arm.format == Format::Compact).map_or(0, |arm| arm.tokens.o200k_base);
    [
        baseline.snapshot.name().into(),
        grouped(baseline.o200k_base),
        percent(compact as f64 / baseline.o200k_base.max(1) as f64),
        format!("{}/{}", baseline.controls.shown, baseline.controls.total),
        baseline.leaves_out(),
    ]
}

/// The name for the totals, if there is more than one source to add up.
pub fn totals_name(comparisons: &[Comparison]) -> Option<String> {
    match comparisons.iter().filter(|comparison| comparison.is_complete()).count() {
        0 | 1 => None,
        complete if complete == comparisons.len() => Some(format!("all {complete}")),
        complete => Some(format!("the {complete} that succeeded")),
    }
}

pub fn render(comparisons: &[Comparison], totals: &[Arm]) -> String {
    let baseline_totals = measure::baseline_totals(comparisons);
    let mut groups: Vec<_> =
        comparisons.iter().map(|it| (text::clean(&it.source), &it.arms[..], &it.baselines[..])).collect();
    groups.extend(totals_name(comparisons).map(|name| (name, totals, &baseline_totals[..])));
    let formats =
        groups.iter().map(|(name, arms, _)| (&**name, arms.iter().map(|arm| cells(arm, arms)).collect()));
    let mut lines = aligned(COLUMNS, formats.collect());
    let baselines: Vec<_> = groups
        .iter()
        .filter(|(.., baselines)| !baselines.is_empty())
        .map(|(name, arms, baselines)| {
            (&**name, baselines.iter().map(|it| baseline_cells(it, arms)).collect())
        })
        .collect();
    if !baselines.is_empty() {
        lines.extend([String::new(), BASELINE_TITLE.into()]);
        lines.extend(aligned(BASELINE_COLUMNS, baselines));
    }
    for comparison in comparisons {
        for (arm, error) in comparison.arms.iter().filter_map(|arm| Some((arm, arm.error.as_ref()?))) {
            lines
                .push(format!("{} in {}: {}. {}.", comparison.source, arm.format, error.message, error.hint));
        }
    }
    lines.join("\n")
}

/// Each group's rows under its name. The first and the last column are words, and the others figures.
fn aligned<const N: usize>(head: [&str; N], groups: Vec<(&str, Vec<[String; N]>)>) -> Vec<String> {
    let mut widths = head.map(str::len);
    for row in groups.iter().flat_map(|(_, rows)| rows) {
        widths = std::array::from_fn(|column| widths[column].max(row[column].len()));
    }
    let line = |row: [String; N]| {
        let figures: String =
            (1..N - 1).map(|column| format!("  {:>1$}", row[column], widths[column])).collect();
        format!("  {:1$}{figures}  {2}", row[0], widths[0], row[N - 1])
    };
    let mut lines = vec![line(head.map(String::from))];
    for (name, rows) in groups {
        lines.push(name.to_owned());
        lines.extend(rows.into_iter().map(line));
    }
    lines
}

pub fn percent(share: f64) -> String {
    format!("{:.*}%", usize::from(share < 0.1), share * 100.0)
}

pub fn grouped(number: usize) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}
