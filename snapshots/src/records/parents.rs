//! The rows that a row lies under, as in a tree or a board.

use crate::{Flags, Page};

impl Page {
    /// The items that a row lies under: a comment's post, a file's folder, the caption of a group of rows.
    pub(crate) fn parents_of_row(&self, row: usize) -> Vec<usize> {
        let level = |row: usize| self.node(row).details().level;
        let is_caption = |other: usize| {
            self.controls(self.subtree(other)).next().is_none()
                && self.sayers(self.subtree(other)).count() == 1
        };
        let (mut parents, mut depth) = (Vec::new(), level(row));
        for other in self.earlier_siblings(row).take(500).filter(|&other| self.node(other).is_item()) {
            if (1..depth).contains(&level(other)) {
                parents.push(other);
                depth = level(other);
            } else if level(row) == 0 && is_caption(other) && self.is_group_caption(other, row) {
                parents.push(other);
                break;
            }
        }
        let has_own_text = |&item: &usize| {
            let first = self.sayers(item..row).next();
            first.is_some_and(|first| self.ancestors(first).find(|&up| self.node(up).is_item()) == Some(item))
        };
        let is_outer_row = |&up: &usize| {
            self.node(up).is_item() || (self.node(up).is(Flags::REPEATED) && self.is_among_rows(up, row))
        };
        parents.extend(
            self.ancestors(row)
                .filter(is_outer_row)
                .filter(|item| !self.node(*item).is_item() || has_own_text(item)),
        );
        parents
    }

    /// A caption spans the table, or is set off in bold. A row that just lacks a button is none.
    fn is_group_caption(&self, other: usize, row: usize) -> bool {
        let spans =
            self.node(row).role == "row" && self.children(other).count() < self.children(row).count().min(2);
        spans || self.subtree(other).any(|at| self.node(at).is(Flags::STRONG))
    }

    /// Whether a box is one of several that each hold a list like that of `row`: a column of a board.
    fn is_among_rows(&self, outer: usize, row: usize) -> bool {
        let Some(control) = self.controls(self.subtree(row)).next() else { return false };
        let own = self.subtree(outer);
        let twins = self.twins(control);
        let outside =
            [self.neighbouring_twins(twins, outer).0, self.neighbouring_twins(twins, own.end - 1).1];
        let starts_with_title = self.sayers(own).next().is_some_and(|first| {
            first < row
                && self.controls(outer..row).next().is_none_or(|control| control > first)
                && !self.ancestors(first).any(|up| {
                    self.parent(up) == self.parent(row)
                        && self.node(up).is(Flags::REPEATED)
                        && self.controls(self.subtree(up)).next().is_some()
                })
        });
        starts_with_title
            && outside
                .into_iter()
                .flatten()
                .any(|twin| self.ancestors(twin).any(|up| self.parent(up) == self.parent(outer)))
    }
}
