//! Saying what a fold holds.

use super::split::outermost_aside;
use crate::{
    Flags, Page, figures,
    lines::{Kind, Line},
    records::Text,
    text,
};

const PART_WIDTH: usize = 26;
/// Of more rows, the names would cost more than the call that finds one.
const MOST_NAMED_ROWS: usize = 20;

/// `fold[Footer] 41 links`
pub(crate) fn describe(page: &Page, lines: &[Line]) -> String {
    let span = || heading_span(page, lines).unwrap_or_else(|| line_span(page, lines));
    let name = match landmark(page, lines) {
        Some((name, true)) => name,
        Some((name, false)) => format!("{name}: {}", span()),
        None => span(),
    };
    format!("fold[{}] {}", text::escape(&name), contents(page, lines))
}

/// `fold[catch|status|link in|…] 40 buttons`: a name costs less than a line, and is enough for a target.
pub(crate) fn list_names(page: &Page, lines: &[Line], most: usize) -> String {
    let mut controls: Vec<usize> = lines.iter().flat_map(|line| line.controls(page)).collect();
    // Where not all names fit, those of icons are the least missed.
    controls.sort_by_key(|&at| page.node(at).is(Flags::GUESSED) && !page.node(at).is_field());
    let mut names: Vec<&str> = controls.into_iter().map(|at| page.short_name(at)).collect();
    names.retain(|name| !name.is_empty());
    let counted = |run: &[&str]| match run.len() {
        1 => run[0].to_owned(),
        count => format!("{} ×{count}", run[0]),
    };
    let names: Vec<String> = names.chunk_by(|a, b| a == b).map(counted).collect();
    let mut width = 0;
    let fit = names.iter().take_while(|name| {
        width += text::width(name) + 1;
        width <= most
    });
    let shown = fit.count();
    // Figures, such as the days of a month, follow from the first and the last.
    let name = match &names[..] {
        [first, .., last] if names.iter().all(|name| !name.contains(char::is_alphabetic)) => {
            span(first.into(), last.into())
        }
        _ => names[..shown].join("|") + if shown < names.len() { "|…" } else { "" },
    };
    format!("fold[{}] {}", text::escape(&name), contents(page, lines))
}

/// `fold[Birch|Cedar|Elm] 3 rows`: a row's name is enough for a target or `--in`, which spares opening the fold.
pub(crate) fn list_rows(page: &Page, rows: &[Line]) -> String {
    // The label of a row's tick box only repeats a name that stands further on.
    let is_name =
        |text: &&Text| text.is_unique && figures::can_name(&text.words) && !page.node(text.at).is_tick_box();
    let name =
        |line: &Line| Some(text::clip(&page.row(line.record?).texts.iter().find(is_name)?.words, PART_WIDTH));
    let names: Vec<String> = rows.iter().take(MOST_NAMED_ROWS).filter_map(name).collect();
    // Names that only count follow from the first and the last.
    let only_count = names.iter().all(|name| figures::differs_only_in_figures(name, &names[0]));
    if rows.len() > MOST_NAMED_ROWS || names.len() * 2 < rows.len() || only_count {
        return describe(page, rows);
    }
    let rest = if names.len() < rows.len() { "|…" } else { "" };
    format!("fold[{}{rest}] {}", text::escape(&names.join("|")), contents(page, rows))
}

/// What to call lines that the page before had too.
pub(crate) fn frame_name(page: &Page, lines: &[Line]) -> String {
    landmark(page, lines).map_or_else(|| line_span(page, lines), |(name, _)| name)
}

/// The name of the landmark that holds all the lines, and whether that says enough of them.
fn landmark(page: &Page, lines: &[Line]) -> Option<(String, bool)> {
    let (first, last) = (lines.first()?.first(), lines.last()?.last());
    let aside = outermost_aside(page, first).filter(|&aside| page.subtree(aside).contains(&last))?;
    let node = page.node(aside);
    let kind = match &*node.role {
        _ if !node.name.is_empty() => text::clip(&node.name, PART_WIDTH),
        "contentinfo" => "Footer".into(),
        "banner" => "Header".into(),
        "navigation" => "Navigation".into(),
        _ => "Sidebar".into(),
    };
    let is_whole =
        page.controls(aside..first).chain(page.controls(last + 1..page.subtree(aside).end)).next().is_none();
    Some((kind, is_whole && (node.role == "contentinfo" || !node.name.is_empty())))
}

/// The fold's first and last heading of the highest rank, after the section that it starts within.
fn heading_span(page: &Page, lines: &[Line]) -> Option<String> {
    let heading_of = |line: &Line| page.ancestors(line.first()).find(|&up| page.node(up).is_heading());
    let headings: Vec<usize> =
        lines.iter().filter(|line| line.kind == Kind::Heading).filter_map(heading_of).collect();
    let level = |heading: &usize| page.node(*heading).details().level;
    let last = *headings.iter().rev().min_by_key(|heading| level(heading))?;
    let title = |heading: usize| text::clip(&page.text_of(page.subtree(heading)), PART_WIDTH);
    let starts_early = lines.iter().take(3).any(|line| line.kind == Kind::Heading);
    let first = match page.headings_over(lines[0].first()).next() {
        _ if starts_early => title(headings[0]),
        Some(over) => title(over),
        None => line_name(page, &lines[0]),
    };
    let last = if last == headings[0] { *headings.last()? } else { last };
    Some(span(first, title(last)))
}

fn line_span(page: &Page, lines: &[Line]) -> String {
    let mut names = lines
        .iter()
        .map(|line| line_name(page, line))
        .filter(|name| name.contains(char::is_alphanumeric))
        .collect::<Vec<_>>();
    if names.iter().any(|name| name.contains(char::is_alphabetic)) {
        names.retain(|name| name.contains(char::is_alphabetic));
    }
    let mut names = names.into_iter();
    let first = names.next().unwrap_or_default();
    span(first.clone(), names.next_back().unwrap_or(first))
}

fn span(first: String, last: String) -> String {
    if first == last { first } else { format!("{} … {last}", first.trim_end_matches('…')) }
}

fn line_name(page: &Page, line: &Line) -> String {
    let row = line.record.map(|row| page.row(row));
    let key =
        || row.iter().flat_map(|row| &row.texts).filter(|text| text.is_key && text.counts_from.is_none());
    let name = key().find(|text| text.is_content()).or(key().next());
    text::clip(name.map_or(&page.node(line.first()).name, |name| &name.words), PART_WIDTH)
}

fn contents(page: &Page, lines: &[Line]) -> String {
    let mut counts = [(0, "link"), (0, "field"), (0, "button"), (0, "line"), (0, "row")];
    for (index, line) in lines.iter().enumerate() {
        if line.record.is_some() {
            counts[4].0 += usize::from(index == 0 || lines[index - 1].record != line.record);
            continue;
        }
        counts[3].0 += usize::from(line.is_prose(page));
        for node in line.controls(page).map(|at| page.node(at)) {
            counts[if node.role == "link" { 0 } else { 2 - usize::from(node.is_field()) }].0 += 1;
        }
    }
    if let (Some(first), Some(last)) = (lines.first(), lines.last()) {
        counts[4].0 += page.unread_rows(first.first()..last.last());
    }
    if counts.iter().all(|(count, _)| *count == 0) {
        counts[3] = (lines.len(), "heading");
    }
    let phrase =
        |(count, noun): &(usize, &str)| format!("{count} {noun}{}", if *count == 1 { "" } else { "s" });
    counts.iter().filter(|(count, _)| *count > 0).map(phrase).collect::<Vec<_>>().join(", ")
}
