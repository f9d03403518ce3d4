//! The measurements as rows, for the terminal and the report alike.

use eref_snapshots::text;

use super::measure::{Arm, Comparison};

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

/// The name for the totals, if there is more than one source to add up.
pub fn totals_name(comparisons: &[Comparison]) -> Option<String> {
    match comparisons.iter().filter(|comparison| comparison.is_complete()).count() {
        0 | 1 => None,
        complete if complete == comparisons.len() => Some(format!("all {complete}")),
        complete => Some(format!("the {complete} that succeeded")),
    }
}

pub fn render(comparisons: &[Comparison], totals: &[Arm]) -> String {
    let mut groups: Vec<_> =
        comparisons.iter().map(|it| (text::clean(&it.source), it.arms.as_slice())).collect();
    groups.extend(totals_name(comparisons).map(|name| (name, totals)));
    let rows = |arms: &[Arm]| arms.iter().map(|arm| cells(arm, arms)).collect::<Vec<_>>();
    let mut widths = COLUMNS.map(str::len);
    for row in groups.iter().flat_map(|(_, arms)| rows(arms)) {
        widths = std::array::from_fn(|column| widths[column].max(row[column].len()));
    }
    let line = |[format, figures @ .., outcome]: [String; 8]| {
        let figures = figures.iter().zip(&widths[1..]).map(|(figure, &width)| format!("  {figure:>width$}"));
        format!("  {format:0$}{1}  {outcome}", widths[0], figures.collect::<String>())
    };
    let mut lines = vec![line(COLUMNS.map(String::from))];
    for (name, arms) in groups {
        lines.push(name);
        lines.extend(rows(arms).into_iter().map(line));
    }
    for comparison in comparisons {
        for (arm, error) in comparison.arms.iter().filter_map(|arm| Some((arm, arm.error.as_ref()?))) {
            lines
                .push(format!("{} in {}: {}. {}.", comparison.source, arm.format, error.message, error.hint));
        }
    }
    lines.join("\n")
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
