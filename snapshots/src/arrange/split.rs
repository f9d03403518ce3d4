//! Joining rows that the DOM splits over several lists, as a table with a pinned column does.

use std::iter;

use foldhash::HashSet;

use super::Tree;
use crate::Flags;

/// The parts of one table meet within this many levels of the tree.
const LEVELS_APART: usize = 7;
/// In pixels.
const TOLERANCE: i32 = 4;
/// No table has more parts. More lists than this on the same lines are a board or a calendar.
const MOST_PARTS: usize = 12;

impl Tree {
    pub(super) fn join_split_rows(&mut self) {
        let last_line =
            |tree: &Tree, list: usize| tree.children[list].last().map_or(0, |&row| tree.rect(row).middle());
        let mut lists: Vec<usize> = (0..self.nodes.len()).filter(|&list| self.is_stack(list)).collect();
        lists.sort_by_key(|&list| last_line(self, list));
        let on_same_lines =
            lists.chunk_by(|&a, &b| last_line(self, b).abs_diff(last_line(self, a)) <= TOLERANCE as u32);
        let groups: Vec<Vec<usize>> =
            on_same_lines.filter(|group| (2..=MOST_PARTS).contains(&group.len())).map(Vec::from).collect();
        for mut group in groups {
            // The part with the most to read comes first, and takes in the others.
            group.sort_by_key(|&list| (!self.contents[list].has_words, self.rect(list).left.max(0), list));
            while let Some(&host) = group.first() {
                group.remove(0);
                let has_controls_only =
                    group.iter().any(|&part| self.is_aligned(host, part) && self.holds_only_twins(part));
                while let Some(next) = group.iter().position(|&part| {
                    self.is_aligned(host, part) && (has_controls_only || self.are_one_table(host, part))
                }) {
                    self.join(host, group.remove(next));
                }
            }
        }
    }

    /// Whether a node's children are rows, one below the other.
    fn is_stack(&self, list: usize) -> bool {
        let rows = &self.children[list];
        let is_row = |&row: &usize| self.rect(row).is_known() && !self.nodes[row].is_text();
        let is_below = |pair: &[usize]| self.rect(pair[1]).middle() > self.rect(pair[0]).bottom();
        let is_list = match rows[..] {
            [] => false,
            [only] => self.nodes[only].role == "row",
            [.., before, last] => self.nodes[before].role == self.nodes[last].role,
        };
        is_list && rows.iter().all(is_row) && rows.windows(2).all(is_below)
    }

    /// Rows are counted from the end, since only one of the lists may have a heading.
    fn row_pairs(&self, a: usize, b: usize) -> impl Iterator<Item = (usize, usize)> {
        self.children[a].iter().copied().rev().zip(self.children[b].iter().copied().rev())
    }

    fn is_aligned(&self, host: usize, part: usize) -> bool {
        let (outer, other): (Vec<_>, Vec<_>) = (self.around(host).collect(), self.around(part).collect());
        let surplus = self.children[host].len().checked_sub(self.children[part].len());
        surplus.is_some_and(|surplus| surplus <= 1)
            && !self.children[part].is_empty()
            // Each of these stands for itself, even if two have one name.
            && !self.children[part].iter().any(|&row| matches!(&*self.nodes[row].role, "option" | "treeitem"))
            && outer.iter().any(|up| other.contains(up))
            && !(outer.contains(&part) || other.contains(&host))
            && self.row_pairs(host, part).all(|(a, b)| self.rect(a).shares_line(self.rect(b)))
    }

    fn around(&self, list: usize) -> impl Iterator<Item = usize> {
        iter::successors(Some(list), |&up| (up > 0).then(|| self.parents[up])).take(LEVELS_APART)
    }

    /// Such a list cannot stand alone: nothing in it tells one row from the next.
    fn holds_only_twins(&self, list: usize) -> bool {
        let rows = self.children[list].iter().filter(|&&row| self.contents[row].first_control.is_some());
        let captions: HashSet<_> = rows.clone().map(|&row| self.caption(row)).collect();
        let count = rows.clone().count();
        rows.clone().all(|&row| !self.contents[row].has_words)
            && captions.len() < count
            && captions.len() * 2 <= count + 1
    }

    fn are_one_table(&self, a: usize, b: usize) -> bool {
        let table = |list| self.around(list).find(|&up| self.nodes[up].is_table());
        let share_table = table(a).is_some() && table(a) == table(b);
        self.row_pairs(a, b).all(|(a, b)| {
            [a, b].iter().all(|&row| self.nodes[row].role == "row")
                && (share_table || self.rect(a).gap_across(self.rect(b)) <= TOLERANCE)
        })
    }

    /// Moves the cells of each row of `part` into the row of `host` on the same line.
    fn join(&mut self, host: usize, part: usize) {
        for (row, other) in self.row_pairs(host, part).collect::<Vec<_>>() {
            let has_ref = self.nodes[other].is_control() || self.nodes[other].is(Flags::PINNED);
            let moved = if has_ref { vec![other] } else { std::mem::take(&mut self.children[other]) };
            let mut cells = [std::mem::take(&mut self.children[row]), moved].concat();
            cells.sort_by_key(|&cell| (self.rect(cell).left, self.children[cell].is_empty()));
            // A pinned copy of a table has a blank cell for each cell that the other copy shows.
            let is_blank = |cell: usize| self.children[cell].is_empty() && self.nodes[cell].is_cell();
            cells.dedup_by(|&mut next, &mut kept| {
                is_blank(next) && self.rect(next).shares_column(self.rect(kept))
            });
            self.children[row] = cells;
            self.nodes[row].rect = self.rect(row).union(self.rect(other));
        }
        self.children[part].clear();
    }
}
