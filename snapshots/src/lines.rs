//! Cutting a part of the page into the lines that a snapshot can show.

use std::{collections::HashMap, ops::Range};

use crate::{Flags, Page, print::WHOLE_NAME_BYTES, rows::Reach};

/// A line ends at this size, so that any one of them fits a budget.
const LINE_BYTES: usize = 480;
const LINE_CONTROLS: usize = 12;
/// A row larger than this is a card or a section, and its parts get lines of their own.
const ONE_LINE_NODES: usize = 90;

#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub kind: Kind,
    /// Its controls and texts, in order. Never empty.
    pub nodes: Vec<usize>,
    /// The control whose row's text should lead the line, with that row.
    pub row: Option<(usize, Reach)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Heading,
    Alert,
    /// Controls, prose, or both.
    Content,
}

impl Line {
    pub fn first(&self) -> usize {
        self.nodes[0]
    }

    pub fn controls<'a>(&'a self, page: &'a Page) -> impl Iterator<Item = usize> + 'a {
        self.nodes.iter().copied().filter(|&at| page.node(at).is_control())
    }

    pub fn is_in_view(&self, page: &Page) -> bool {
        self.nodes.iter().any(|&at| page.node(at).is(Flags::IN_VIEW))
    }

    pub fn is_prose(&self, page: &Page) -> bool {
        self.kind == Kind::Content && self.controls(page).next().is_none()
    }
}

/// What holds consecutive nodes on one line.
#[derive(Clone, Copy, PartialEq)]
enum Tie {
    /// A heading, alert or row, by its first node.
    Part(usize),
    /// Running text, until the next block.
    Prose,
    None,
}

struct Cutter<'a> {
    page: &'a Page,
    text: bool,
    lines: Vec<Line>,
    tie: Tie,
    bytes: usize,
}

/// The lines of `range`: controls, headings and alerts, and with `text` all else that a person reads.
pub(crate) fn cut(page: &Page, range: Range<usize>, text: bool) -> Vec<Line> {
    let (rows, needs_row) = rows_to_show(page, range.clone(), text);
    let mut cutter = Cutter { page, text, lines: Vec::new(), tie: Tie::None, bytes: 0 };
    let (mut row, mut titled, mut dialog_end) = (0..0, (0..0, Kind::Heading), 0);
    // A part can begin inside a heading, an alert or a dialog, so what is around it is passed first.
    let around: Vec<usize> = page.ancestors(range.start).collect();
    for at in around.into_iter().rev().chain(range.clone()) {
        let node = page.node(at);
        if let Some(starts) = rows.get(&at) {
            row = starts.clone();
        }
        if node.is_dialog() {
            dialog_end = dialog_end.max(page.subtree(at).end);
        } else if node.is_heading() && page.owner(at).is_none() && !titled.0.contains(&at) {
            titled = (page.subtree(at), Kind::Heading);
        } else if node.role == "alert" {
            titled = (page.subtree(at), Kind::Alert);
        }
        if at < range.start {
            continue;
        }
        let title = titled.0.contains(&at).then_some((Tie::Part(titled.0.start), titled.1));
        let in_row = row.contains(&at).then_some(Tie::Part(row.start));
        // A dialog's text is the question that its buttons answer.
        let prose = text || at < dialog_end;
        if node.is_control() {
            let tie = in_row.unwrap_or(if prose && !node.is_field() && node.role != "scrollable" {
                Tie::Prose
            } else {
                Tie::None
            });
            let (tie, kind) = title.unwrap_or((tie, Kind::Content));
            cutter.add(at, tie, kind);
            if let (Some(line), Some(&reach)) = (cutter.lines.last_mut(), needs_row.get(&at)) {
                line.row.get_or_insert((at, reach));
            }
        } else if node.is_text() && page.owner(at).is_none() {
            if let Some((tie, kind)) = title {
                cutter.add(at, tie, kind);
            } else if prose && !node.is(Flags::LABEL) {
                cutter.add(at, in_row.unwrap_or(Tie::Prose), Kind::Content);
            }
        }
    }
    cutter.lines.retain(|line| says_something(page, line));
    cutter.lines
}

impl Cutter<'_> {
    fn add(&mut self, at: usize, tie: Tie, kind: Kind) {
        let node = self.page.node(at);
        let bytes = if node.is_text() {
            node.name.len()
        } else {
            node.name.len().min(if self.text { WHOLE_NAME_BYTES } else { 100 }) + node.value().len().min(100)
        };
        let tied = tie == self.tie && tie != Tie::None && !(tie == Tie::Prose && node.is(Flags::BREAK));
        let has_room = |line: &&mut Line| {
            self.bytes + bytes <= LINE_BYTES && line.controls(self.page).count() < LINE_CONTROLS
        };
        match self.lines.last_mut().filter(|line| tied && line.kind == kind).filter(has_room) {
            Some(line) => line.nodes.push(at),
            None => {
                self.lines.push(Line { kind, nodes: vec![at], row: None });
                self.bytes = 0;
            }
        }
        self.bytes += bytes;
        self.tie = tie;
    }
}

/// Separators and bullets alone are not worth a line.
fn says_something(page: &Page, line: &Line) -> bool {
    let is_filler = |c: char| c.is_whitespace() || "|·•/,.;:-–—›»>".contains(c);
    line.nodes.iter().any(|&at| page.node(at).is_control() || !page.node(at).name.chars().all(is_filler))
}

/// The rows that share a line, by their first node, and the controls that need their row's text.
fn rows_to_show(
    page: &Page,
    range: Range<usize>,
    text: bool,
) -> (HashMap<usize, Range<usize>>, HashMap<usize, Reach>) {
    let mut rows = HashMap::new();
    let mut needs_row = HashMap::new();
    for at in page.controls(range.clone()).filter(|&at| name_is_not_enough(page, at)) {
        let Some(reach) = page.row(at) else { continue };
        needs_row.insert(at, reach);
        if let Some((_, row)) = page.within_reach(at, reach).filter(|(_, row)| row.len() <= ONE_LINE_NODES) {
            rows.entry(row.start.max(range.start)).or_insert(row.start..row.end.max(at + 1));
        }
    }
    let is_table_row = |&at: &usize| page.node(at).role == "row" && page.subtree(at).len() <= ONE_LINE_NODES;
    rows.extend(range.filter(|_| text).filter(is_table_row).map(|at| (at, page.subtree(at))));
    (rows, needs_row)
}

/// Links with one name and one address are the same thing twice, so neither needs telling apart.
fn name_is_not_enough(page: &Page, at: usize) -> bool {
    let (node, twins) = (page.node(at), page.twins(at));
    let url = &node.details().url;
    let differs = |&twin: &usize| twin != at && (url.is_empty() || page.node(twin).details().url != *url);
    node.role != "scrollable" && (node.name.is_empty() || twins.iter().take(50).any(differs))
}
