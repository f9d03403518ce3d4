//! Lists as tables: their rows, and each row's cells by column.

use std::{
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
};

use foldhash::HashMap;

use crate::{Page, cache::Slot};

const MOST_NOTES: usize = 2;

/// The cells of each row of one table.
type Grid = HashMap<usize, Vec<Option<usize>>>;

impl Page {
    /// A row's cells by column. One that is merged down stands in each of its rows. One that is merged across
    /// stands in its first column, and leaves the others empty.
    pub fn cells(&self, row: usize) -> Vec<Option<usize>> {
        if self.node(row).role != "row" {
            return Vec::new();
        }
        let table = self.table_of(row).or(self.parent(row)).unwrap_or(0);
        let grids: &Mutex<HashMap<usize, Arc<Grid>>> = self.cache.get(Slot::Grids, Mutex::default);
        let mut grids = grids.lock().unwrap_or_else(PoisonError::into_inner);
        let grid = grids.entry(table).or_insert_with(|| Arc::new(self.grid(table)));
        grid.get(&row).cloned().unwrap_or_default()
    }

    /// The label over each column of a row's table, if it has any.
    pub fn column_labels(&self, row: usize) -> Vec<String> {
        let rows = self.table_of(row).into_iter().flat_map(|table| self.rows_of(table));
        let head = rows.take_while(|&other| self.is_head_row(other)).last();
        let label =
            |cell: Option<usize>| cell.map(|cell| self.text_of(self.subtree(cell))).unwrap_or_default();
        head.into_iter().flat_map(|head| self.cells(head)).map(label).collect()
    }

    /// The page's own id for the record in a row.
    pub fn record_id(&self, row: usize) -> Option<String> {
        self.row(row).ids.own().next().map(|id| id.value.clone())
    }

    /// How many rows a table or list has, if it draws only some of them.
    pub fn row_count(&self, list: usize) -> Option<usize> {
        let details = self.node(list).details();
        Some(details.rows as usize).filter(|&rows| rows > 0 && details.partial)
    }

    /// A line for each list in or around `range` that draws only some of its rows.
    pub fn notes_on_undrawn_rows(&self, range: Range<usize>) -> impl Iterator<Item = String> {
        let lists = self.ancestors(range.start).chain(range).filter(|&at| self.node(at).details().partial);
        lists.take(MOST_NOTES).map(|list| {
            let is_drawn = |&at: &usize| self.node(at).is_item() && !self.is_head_row(at);
            let role = self.subtree(list).skip(1).find(is_drawn).map(|first| &self.node(first).role);
            let drawn =
                self.subtree(list).filter(is_drawn).filter(|&at| Some(&self.node(at).role) == role).count();
            let share = self.row_count(list).map_or("some of its".into(), |all| format!("{drawn} of {all}"));
            format!("note: a list draws only {share} rows; `scroll` or `collect` reaches the rest")
        })
    }

    /// The rows of very long lists that lie within `range`, and were only counted.
    pub fn unread_rows(&self, range: Range<usize>) -> usize {
        range.skip(1).map(|at| self.node(at).details().unread as usize).sum()
    }

    /// The direction of the sorted column whose head a node is, or is in.
    pub(crate) fn sort_at(&self, at: usize) -> Option<&str> {
        let cell = [at].into_iter().chain(self.ancestors(at)).take(4).find(|&up| self.is_column_head(up))?;
        Some(&*self.node(cell).details().sort).filter(|sort| !sort.is_empty())
    }

    pub(crate) fn is_last_text_of_cell(&self, at: usize) -> bool {
        let cell = self.ancestors(at).find(|&up| self.node(up).is_cell());
        cell.is_some_and(|cell| self.subtree(cell).rfind(|&inner| self.node(inner).is_text()) == Some(at))
    }

    /// The rows of a table, without those of the tables in it.
    pub(crate) fn rows_of(&self, table: usize) -> impl Iterator<Item = usize> {
        let is_own = move |row: usize| self.table_of(row).or(self.parent(row)) == Some(table);
        self.subtree(table).filter(move |&at| self.node(at).role == "row" && is_own(at))
    }

    pub(crate) fn is_head_row(&self, row: usize) -> bool {
        let has_words = |cell: &usize| self.subtree(*cell).any(|at| self.node(at).is_text());
        let mut labels = self.own_cells(row).into_iter().filter(has_words).peekable();
        labels.peek().is_some() && labels.all(|cell| self.is_column_head(cell))
    }

    /// A grid may wrap the cells of a row, as those of its pinned columns.
    pub(crate) fn own_cells(&self, row: usize) -> Vec<usize> {
        let is_cell = |at: usize| self.node(at).is_cell() || self.is_column_head(at);
        let wraps = |at: usize| self.node(at).role == "generic" && self.subtree(at).any(is_cell);
        let all: Vec<usize> = self
            .children(row)
            .flat_map(|child| if wraps(child) { self.own_cells(child) } else { vec![child] })
            .collect();
        // A pinned copy of a table leaves blank cells under those that the other copy shows.
        let is_blank = |cell: usize| self.subtree(cell).len() == 1;
        let hides = |cell: usize, other: usize| {
            (!is_blank(other) || other < cell)
                && other != cell
                && self.node(other).rect.overlaps(self.node(cell).rect)
        };
        all.iter()
            .copied()
            .filter(|&cell| !is_blank(cell) || !all.iter().any(|&other| hides(cell, other)))
            .collect()
    }

    pub(crate) fn is_column_head(&self, cell: usize) -> bool {
        self.node(cell).role == "columnheader" || self.node(cell).details().aria == "columnheader"
    }

    pub(crate) fn table_of(&self, row: usize) -> Option<usize> {
        self.ancestors(row).find(|&up| self.node(up).is_table()).filter(|_| self.node(row).role == "row")
    }

    fn grid(&self, table: usize) -> Grid {
        // For each column: the cell that reaches down into it, and through how many more rows.
        let mut above: Vec<(Option<usize>, u32)> = Vec::new();
        let cells_of = |row: usize| {
            let mut own = self.own_cells(row).into_iter().flat_map(|cell| {
                let details = self.node(cell).details();
                let (across, down) =
                    if self.node(cell).is_cell() { (details.level, details.rows) } else { (1, 1) };
                (0..across.max(1)).map(move |nth| ((nth == 0).then_some(cell), down.max(1)))
            });
            let mut cells = Vec::new();
            loop {
                let column = cells.len();
                let from_above = above.get(column).copied().filter(|(_, rows)| *rows > 0);
                let gap = || above.iter().skip(column).any(|(_, rows)| *rows > 0).then_some((None, 1));
                let Some((cell, rows)) = from_above.or_else(|| own.next()).or_else(gap) else { break };
                above.resize(above.len().max(column + 1), (None, 0));
                above[column] = (cell, rows - 1);
                cells.push(cell);
            }
            (row, cells)
        };
        self.rows_of(table).map(cells_of).collect()
    }
}
