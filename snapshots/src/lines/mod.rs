//! Cutting a part of the page into the lines that a reply can show.

mod brief;
mod columns;
mod records;

use std::{borrow::Cow, ops::Range};

pub(crate) use self::columns::Columns;
use crate::{Flags, Node, Page, cache::Slot};

/// What a record's line shows beyond its key.
pub(crate) const RECORD_WIDTH: usize = 160;
pub(crate) const WHOLE_NAME_BYTES: usize = 300;

/// A line ends at this size, so that any one of them fits a budget.
const LINE_BYTES: usize = 480;
const LINE_CONTROLS: usize = 12;

#[derive(Clone, Debug, Default)]
pub(crate) struct Line {
    pub kind: Kind,
    /// Its controls and texts, in order. Never empty.
    pub nodes: Vec<usize>,
    /// The row that it shows.
    pub record: Option<usize>,
    /// Its links that are only values of that row, and are printed as text.
    pub values: Vec<usize>,
    /// The agent knows which row its controls are in.
    pub is_told: bool,
    /// What goes before it, in a reply that lists changes.
    pub sign: &'static str,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Heading,
    Alert,
    /// Controls, prose, or both.
    #[default]
    Content,
    /// Lines that are folded whatever the budget, with what the fold says of them.
    Fold(String),
    /// Lines that read as on the page before, as they are named.
    Same(String),
}

/// How much of the page the lines hold.
#[derive(Clone, Copy)]
pub(crate) struct Detail {
    /// All that a person reads, and not only the short prose.
    pub text: bool,
    /// A ref for every link.
    pub links: bool,
}

impl Line {
    pub fn of(nodes: Vec<usize>) -> Self {
        Line { nodes, ..Line::default() }
    }

    pub fn first(&self) -> usize {
        self.nodes[0]
    }

    pub fn last(&self) -> usize {
        self.nodes[self.nodes.len() - 1]
    }

    /// Those that are printed with a ref.
    pub fn controls<'a>(&'a self, page: &'a Page) -> impl Iterator<Item = usize> + 'a {
        self.nodes.iter().copied().filter(|at| page.node(*at).is_control() && !self.values.contains(at))
    }

    pub fn is_in_view(&self, page: &Page) -> bool {
        self.nodes.iter().any(|&at| page.node(at).is(Flags::IN_VIEW))
    }

    pub fn is_prose(&self, page: &Page) -> bool {
        self.kind == Kind::Content && self.controls(page).next().is_none()
    }

    /// One line in the place of several.
    pub fn merged(kind: Kind, lines: &[Line]) -> Self {
        let nodes = lines.iter().flat_map(|line| line.nodes.iter().copied()).collect();
        Line { kind, nodes, sign: lines[0].sign, ..Line::default() }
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
    lines: Vec<Line>,
    tie: Tie,
    bytes: usize,
}

/// The lines of all of a page. Those of a diff are kept, since the new page of one is the old page of the next.
pub(crate) fn whole(page: &Page, detail: Detail) -> Cow<'_, [Line]> {
    let cut_all = || cut(page, page.all(), detail);
    match detail {
        Detail { text: true, links: false } => page.cache.get(Slot::Lines, cut_all).into(),
        _ => cut_all().into(),
    }
}

pub(crate) fn cut(page: &Page, range: Range<usize>, detail: Detail) -> Vec<Line> {
    let mut cutter = Cutter { page, lines: Vec::new(), tie: Tie::None, bytes: 0 };
    let (mut record, mut titled) = (0..0, (0..0, Kind::Heading));
    // A part can begin inside a heading, an alert or a row, so what is around it is passed first.
    let around: Vec<usize> = page.ancestors(range.start).collect();
    for at in around.into_iter().rev().chain(range.clone()) {
        let node = page.node(at);
        if !record.contains(&at) && !titled.0.contains(&at) && page.is_one_line(at) {
            record = page.subtree(at);
        }
        if node.is_heading() && page.owner(at).is_none() && !titled.0.contains(&at) && !record.contains(&at) {
            titled = (page.subtree(at), Kind::Heading);
        } else if node.role == "alert" {
            titled = (page.subtree(at), Kind::Alert);
        }
        let row = record.contains(&at).then_some(record.start);
        let is_shown = match &*node.role {
            _ if node.is_control() => true,
            "text" => page.owner(at).is_none() && (!node.is(Flags::LABEL) || titled.0.contains(&at)),
            "img" => {
                page.owner(at).is_none()
                    && row.map_or(is_main_picture(node), |row| page.is_known_by_picture(row, at))
            }
            _ => false,
        };
        if at < range.start || !is_shown {
            continue;
        }
        match row {
            _ if titled.0.contains(&at) => cutter.add(at, Tie::Part(titled.0.start), &titled.1, None),
            Some(row) => cutter.add(at, Tie::Part(row), &Kind::Content, Some(row)),
            None if node.is_field() || node.role == "scrollable" => {
                cutter.add(at, Tie::None, &Kind::Content, None)
            }
            None => cutter.add(at, Tie::Prose, &Kind::Content, None),
        }
    }
    let mut lines = cutter.lines;
    if !detail.links {
        lines.iter_mut().for_each(|line| line.values = page.value_links(line));
    }
    if !detail.text {
        lines = brief::keep_short_prose(page, lines, range.start > 0);
    }
    lines.retain(|line| says_something(page, line));
    lines
}

impl Cutter<'_> {
    fn add(&mut self, at: usize, tie: Tie, kind: &Kind, record: Option<usize>) {
        let node = self.page.node(at);
        let bytes = match node.is_control() {
            true => node.name.len().min(WHOLE_NAME_BYTES) + node.value().len().min(100),
            false => node.name.len(),
        };
        // An element that is a control only by its listener leaves the mark of a new block to its text.
        let first_text = self.page.subtree(at).find(|&inner| self.page.node(inner).is_text());
        let starts_block = node.is(Flags::BREAK)
            || first_text
                .is_some_and(|text| self.page.node(text).is(Flags::BREAK) && node.is(Flags::REPEATED));
        let tied = tie == self.tie && tie != Tie::None && !(tie == Tie::Prose && starts_block);
        let has_room = |line: &&mut Line| {
            self.bytes + bytes <= LINE_BYTES && line.controls(self.page).count() < LINE_CONTROLS
        };
        match self.lines.last_mut().filter(|line| tied && line.kind == *kind).filter(has_room) {
            Some(line) => line.nodes.push(at),
            None => {
                self.lines.push(Line { kind: kind.clone(), record, ..Line::of(vec![at]) });
                self.bytes = 0;
            }
        }
        self.bytes += bytes;
        self.tie = tie;
    }
}

/// A picture of this size is content, where a smaller one is an icon.
fn is_main_picture(node: &Node) -> bool {
    node.is_wording() && node.rect.width.min(node.rect.height) >= 96
}

/// Separators and bullets alone are not worth a line.
fn says_something(page: &Page, line: &Line) -> bool {
    let is_filler = |c: char| c.is_whitespace() || "|·•/,.;:-–—›»>*".contains(c);
    line.nodes.iter().any(|&at| page.node(at).is_control() || !page.node(at).name.chars().all(is_filler))
}
