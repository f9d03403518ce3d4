//! Keeping the values of a table's row under their columns, where a cell is empty or merged.

use super::Line;
use crate::Page;

/// The cells of a line's row, as they are passed from left to right.
pub(crate) struct Columns<'a> {
    page: &'a Page,
    /// Each with what holds its place, if the line has nothing of its own there.
    cells: Vec<(Option<usize>, Option<String>)>,
    passed: usize,
    /// A value stands after a cell that is empty or merged.
    pub has_gap: bool,
}

impl<'a> Columns<'a> {
    pub fn new(page: &'a Page, line: &Line) -> Self {
        let row = line.record.unwrap_or(0);
        let is_own = |cell: &usize| *cell > row && page.says_anything(*cell);
        let all = page.cells(row);
        let is_full = all.iter().all(|cell| cell.as_ref().is_some_and(is_own));
        let labels = if is_full { Vec::new() } else { page.column_labels(row) };
        let filler = |column: usize, cell: Option<usize>| {
            // A column with no label holds icons or nothing, and no value can be taken for one of its own.
            let counts = labels.get(column).map_or(!page.is_layout_row(row), |label| !label.is_empty());
            let merged = || cell.map(|cell| page.text_of(page.subtree(cell))).unwrap_or_default();
            (counts && !cell.as_ref().is_some_and(is_own)).then(merged)
        };
        let cells: Vec<_> =
            all.iter().enumerate().map(|(column, &cell)| (cell, filler(column, cell))).collect();
        // A button's caption cannot be taken for a value.
        let is_value = |at: usize| {
            page.node(at).is_text() && page.owner(at).is_none_or(|it| page.node(it).role != "button")
        };
        let has_words = |cell: &usize| page.subtree(*cell).any(is_value);
        let mut after_gap = cells.iter().skip_while(|(_, filler)| filler.is_none());
        let has_gap =
            after_gap.any(|(cell, filler)| filler.is_none() && cell.as_ref().is_some_and(has_words));
        // A long row goes on over several lines.
        let begun = cells.iter().rposition(|(cell, filler)| {
            filler.is_none() && cell.is_some_and(|cell| cell > row && page.subtree(cell).end <= line.first())
        });
        Columns { page, cells, passed: begun.map_or(0, |column| column + 1), has_gap }
    }

    /// What holds the places of the cells between the last node and this one, each ended by a bar.
    pub fn skipped_before(&mut self, at: usize) -> String {
        let holds =
            |(cell, _): &(Option<usize>, _)| cell.is_some_and(|cell| self.page.subtree(cell).contains(&at));
        let Some(ahead) = self.cells[self.passed..].iter().position(holds).filter(|_| self.has_gap) else {
            return String::new();
        };
        let skipped = &self.cells[self.passed..][..ahead];
        self.passed += ahead + 1;
        let spell = |filler: &String| if filler.is_empty() { "| ".into() } else { format!("{filler} | ") };
        skipped.iter().filter_map(|(_, filler)| filler.as_ref()).map(spell).collect()
    }
}

impl Page {
    fn says_anything(&self, cell: usize) -> bool {
        self.subtree(cell).any(|at| self.node(at).is_control() || self.node(at).is_text())
    }

    /// Whether a row only lays a page out: its neighbours do not have the same columns.
    fn is_layout_row(&self, row: usize) -> bool {
        let mut beside = self.earlier_siblings(row).take(1).chain(self.later_siblings(row).take(1));
        !beside.any(|other| self.children(other).count() == self.children(row).count())
    }
}
