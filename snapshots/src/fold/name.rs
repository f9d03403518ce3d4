//! Saying what a fold holds.

use super::split::outermost_aside;
use crate::{
    Identity, Page,
    lines::{Kind, Line},
    text,
};

const PART_WIDTH: usize = 26;

/// `fold[Footer] 41 links`
pub(crate) fn describe(page: &Page, lines: &[Line]) -> String {
    let name = landmark_name(page, lines)
        .or_else(|| heading_span(page, lines))
        .unwrap_or_else(|| line_span(page, lines));
    format!("fold[{}] {}", text::escape(&name), contents(page, lines))
}

fn landmark_name(page: &Page, lines: &[Line]) -> Option<String> {
    let aside = outermost_aside(page, lines.first()?.first())?;
    if !page.subtree(aside).contains(&lines.last()?.first()) {
        return None;
    }
    let node = page.node(aside);
    let kind = match &*node.role {
        _ if !node.name.is_empty() => text::clip(&node.name, PART_WIDTH),
        "contentinfo" => "Footer".into(),
        "banner" => "Header".into(),
        "navigation" => "Navigation".into(),
        _ => "Sidebar".into(),
    };
    let is_whole = page.controls(aside..lines[0].first()).next().is_none()
        && page.controls(lines.last()?.nodes.last()? + 1..page.subtree(aside).end).next().is_none();
    if is_whole && (node.role == "contentinfo" || !node.name.is_empty()) {
        return Some(kind);
    }
    Some(format!("{kind}: {}", heading_span(page, lines).unwrap_or_else(|| line_span(page, lines))))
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
    let mut names =
        lines.iter().map(|line| line_name(page, line)).filter(|name| name.contains(char::is_alphanumeric));
    let first = names.next().unwrap_or_default();
    span(first.clone(), names.next_back().unwrap_or(first))
}

fn span(first: String, last: String) -> String {
    if first == last { first } else { format!("{} … {last}", first.trim_end_matches('…')) }
}

fn line_name(page: &Page, line: &Line) -> String {
    let row = line.row.and_then(|(at, _)| Identity::of(page, at).row_text().map(str::to_owned));
    text::clip(row.as_deref().unwrap_or(&page.node(line.first()).name), PART_WIDTH)
}

fn contents(page: &Page, lines: &[Line]) -> String {
    let mut counts = [(0, "link"), (0, "field"), (0, "button"), (0, "line")];
    for line in lines {
        counts[3].0 += usize::from(line.is_prose(page));
        for node in line.controls(page).map(|at| page.node(at)) {
            counts[if node.role == "link" { 0 } else { 2 - usize::from(node.is_field()) }].0 += 1;
        }
    }
    if counts.iter().all(|(count, _)| *count == 0) {
        counts[3] = (lines.len(), "heading");
    }
    let phrase =
        |(count, noun): &(usize, &str)| format!("{count} {noun}{}", if *count == 1 { "" } else { "s" });
    counts.iter().filter(|(count, _)| *count > 0).map(phrase).collect::<Vec<_>>().join(", ")
}
