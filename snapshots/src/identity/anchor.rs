//! Texts that must stand within some reach of a control.

use std::{collections::HashMap, ops::Range};

use crate::{Page, rows::Reach, steady};

#[derive(Clone, Debug, PartialEq, Hash)]
pub(super) struct Anchor {
    pub reach: Reach,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub(super) struct Mark {
    pub text: String,
    pub test: Test,
    /// In a table row, its column: "from Ann to Bo" is not "from Bo to Ann".
    pub column: Option<usize>,
    /// It was added because a twin had all the marks before it.
    pub telling: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub(super) enum Test {
    /// The first text that names anything is this, but for its quantities.
    Lead,
    /// Some text is this, but for its quantities.
    Steady,
    /// Some text is this, amounts and all, but for a countdown or progress.
    Figured,
    /// Some text is exactly this.
    Exact,
    /// The row starts with this number, or it counted the rows then and still does.
    Serial { counts_rows: bool },
}

impl Mark {
    pub fn new(page: &Page, holder: usize, piece: usize, test: Test) -> Self {
        let text = match (test, page.steady(piece)) {
            (Test::Lead | Test::Steady, Some(steady)) => steady.to_owned(),
            (Test::Figured, _) => steady::without_progress(page.said(piece)),
            _ => page.said(piece).to_owned(),
        };
        Mark { text, test, column: column(page, holder, piece), telling: false }
    }

    /// The piece that bears this mark out.
    pub fn find(&self, page: &Page, at: usize, holder: usize, range: Range<usize>) -> Option<usize> {
        let mut pieces = page.pieces(at, range.clone());
        let in_column = |piece| self.column.is_none() || column(page, holder, piece) == self.column;
        match self.test {
            Test::Lead => {
                lead(page, at, range).filter(|&p| page.steady(p) == Some(&self.text) && in_column(p))
            }
            Test::Steady => pieces.find(|&piece| page.steady(piece) == Some(&self.text) && in_column(piece)),
            Test::Figured => pieces.find(|&piece| steady::without_progress(page.said(piece)) == self.text),
            Test::Exact => pieces.find(|&piece| page.said(piece) == self.text && in_column(piece)),
            Test::Serial { counts_rows: counted } => pieces.next().filter(|&piece| {
                page.said(piece) == self.text || (counted && counts_rows(page, holder, piece))
            }),
        }
    }
}

impl Anchor {
    /// For each mark: the element that holds it, the piece that bears it out, and the text that counts.
    pub fn find<'a>(&'a self, page: &Page, at: usize) -> Option<Vec<(usize, usize, &'a str)>> {
        let (holder, range) = page.within_reach(at, self.reach)?;
        let found =
            |mark: &'a Mark| Some((holder, mark.find(page, at, holder, range.clone())?, mark.text.as_str()));
        self.marks.iter().map(found).collect()
    }

    pub fn lead(&self) -> Option<(Reach, &str)> {
        self.marks.iter().find(|mark| mark.test == Test::Lead).map(|mark| (self.reach, mark.text.as_str()))
    }

    /// Its texts, those that tell it from a twin first.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.telling_texts().chain(self.marks.iter().map(|mark| mark.text.as_str()))
    }

    pub fn telling_texts(&self) -> impl Iterator<Item = &str> {
        self.marks.iter().filter(|mark| mark.telling).map(|mark| mark.text.as_str())
    }
}

pub(super) fn lead(page: &Page, at: usize, range: Range<usize>) -> Option<usize> {
    page.pieces(at, range).find(|&piece| page.steady(piece).is_some())
}

pub(super) fn by_lead(page: &Page, twins: &[usize], reach: Reach) -> HashMap<String, Vec<usize>> {
    let mut index: HashMap<String, Vec<usize>> = HashMap::new();
    for &twin in twins {
        let lead = page.within_reach(twin, reach).and_then(|(_, range)| lead(page, twin, range));
        if let Some(text) = lead.and_then(|piece| page.steady(piece)) {
            index.entry(text.to_owned()).or_default().push(twin);
        }
    }
    index
}

/// Whether `piece` is just its row's position, allowing for a header row.
pub(super) fn counts_rows(page: &Page, row: usize, piece: usize) -> bool {
    let said = page.said(piece).trim_end_matches('.');
    steady::is_whole_number(said)
        && said.parse::<usize>().is_ok_and(|n| n == page.nth(row) + 1 || n == page.nth(row))
}

fn column(page: &Page, holder: usize, piece: usize) -> Option<usize> {
    let is_cell = |&node: &usize| page.parent(node) == Some(holder);
    let cell = (page.node(holder).role == "row").then(|| page.ancestors(piece).find(is_cell)).flatten();
    cell.map(|cell| page.nth(cell))
}
