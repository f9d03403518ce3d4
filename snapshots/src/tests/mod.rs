//! Tests of whole pages, written as outlines.

mod folds;
mod identity;
mod judge;
mod lines;
mod properties;

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::{Flags, Node, Page, Refs, View, document::SentDocument, node::Details};

const CONTROLS: [&str; 7] = ["button", "link", "input", "select", "checkbox", "clickable", "scrollable"];

/// Builds a page from lines of `role:name`, indented by one space a level. A line in quotes is text.
/// After ` ;` come flags, `value=…`, `url=…`, `options=a/b`, and `id=…` to keep a node across outlines.
fn page(outline: &str) -> Page {
    page_at("http://127.0.0.1/", outline)
}

fn page_at(url: &str, outline: &str) -> Page {
    let lines = || outline.lines().filter(|line| !line.trim().is_empty());
    let indent = |line: &str| line.len() - line.trim_start().len();
    let margin = lines().map(indent).min().unwrap_or(0);
    let mut nodes = vec![node(0, "document", 0)];
    nodes.extend(
        (1..).zip(lines()).map(|(id, line)| node((indent(line) - margin + 1) as u32, line.trim(), id)),
    );
    page_of(SentDocument {
        token: 1,
        url: url.into(),
        title: "Test".into(),
        nodes,
        ..SentDocument::default()
    })
}

fn page_of(whole: SentDocument) -> Page {
    Page::new(&whole.into(), &|_| None)
}

fn node(depth: u32, line: &str, mut id: u32) -> Node {
    let (what, extras) = line.split_once(" ;").unwrap_or((line, ""));
    let (role, name) = match what.strip_prefix('"') {
        Some(text) => ("text", text.trim_end_matches('"')),
        None => what.split_once(':').unwrap_or((what, "")),
    };
    let level = role.strip_prefix('h').and_then(|level| level.parse().ok());
    let mut details = Details { level: level.unwrap_or(0), ..Details::default() };
    let mut flags = Flags::BREAK.0;
    flags |= if CONTROLS.contains(&role) { Flags::CONTROL.0 } else { 0 };
    flags |= if role == "input" { Flags::TAKES_TEXT.0 } else { 0 };
    for extra in extras.split_whitespace() {
        match extra.split_once('=') {
            Some(("value", value)) => details.value = value.into(),
            Some(("url", url)) => details.url = url.into(),
            Some(("record", id)) => details.ids = vec![format!("data-id={id}")],
            Some(("stamp", stamp)) => details.stamp = stamp.into(),
            Some(("options", options)) => details.options = options.split('/').map(Into::into).collect(),
            Some((_, name)) => {
                let mut hasher = DefaultHasher::new();
                name.hash(&mut hasher);
                id = hasher.finish() as u32;
            }
            None => {
                let others = [
                    (Flags::IN_VIEW, "view"),
                    (Flags::MODAL, "modal"),
                    (Flags::LIVE, "live"),
                    (Flags::TICKS, "ticks"),
                    (Flags::ROTATES, "rotates"),
                    (Flags::GROWS, "grows"),
                    (Flags::STRONG, "strong"),
                    (Flags::CURRENT, "current"),
                    (Flags::REPEATED, "repeated"),
                    (Flags::SECRET, "secret"),
                    (Flags::GUESSED, "guessed"),
                ];
                flags |=
                    Flags::STATES.iter().chain(&others).find(|(_, word)| *word == extra).expect(extra).0.0;
            }
        }
    }
    let role = if level.is_some() { "heading" } else { role };
    Node {
        depth,
        role: role.into(),
        id,
        flags: Flags(flags),
        name: name.into(),
        details: Some(details.into()),
        ..Node::default()
    }
}

/// The default snapshot, without its first line.
fn show(page: &Page, refs: &mut Refs) -> String {
    crate::snapshot(page, refs, &View::default())
        .text
        .split_once('\n')
        .map_or("", |(_, lines)| lines)
        .to_owned()
}

/// A table whose rows have these cells, separated by `|`, and a Delete button. Nodes go by position. A cell may end
/// in ` ;flags`, and a row may begin with the page's id for it, as in `17@`.
fn table(rows: &[&str]) -> Page {
    let cell = |cell: &str| {
        let (words, flags) = cell.split_once(" ;").unwrap_or((cell, ""));
        format!("  cell\n   \"{words}\" ;{flags}\n")
    };
    let row = |(index, row): (usize, &&str)| {
        let (id, cells) =
            row.split_once('@').map_or((String::new(), *row), |(id, cells)| (format!("record={id}"), cells));
        let cells: String = cells.split('|').map(cell).collect();
        format!(" row ;{id}\n{cells}  cell\n   button:Delete ;id={index}\n")
    };
    page(&format!("table\n{}", rows.iter().enumerate().map(row).collect::<String>()))
}
