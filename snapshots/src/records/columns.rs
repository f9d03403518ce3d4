//! Records that are columns, and twins that only their place in a grid tells apart.

use std::sync::Arc;

use super::Row;
use crate::{Page, rect::Rect};

/// How far up the tree, and among how many nodes, the labels of a line or column are looked for.
const LEVELS: usize = 5;
const NODES: usize = 3000;
const MOST_COLUMNS: usize = 40;
const MOST_LABELS: usize = 12;

impl Page {
    /// The texts drawn above and below a control, if it is one of a line of like controls that each have their own.
    pub(crate) fn column_of(&self, at: usize) -> Option<Arc<Row>> {
        let (node, twins) = (self.node(at), self.twins(at));
        let is_beside = |&other: &usize| {
            self.node(other).role == node.role
                && self.node(other).depth == node.depth
                && self.node(other).rect.shares_line(node.rect)
        };
        let beside = |line: usize| {
            self.controls(self.subtree(line)).filter(is_beside).take(MOST_COLUMNS).collect::<Vec<_>>()
        };
        let small = |&up: &usize| self.subtree(up).len() <= super::ROW_NODES;
        let (line, controls) = self
            .ancestors(at)
            .take(3)
            .take_while(small)
            .map(|line| (line, beside(line)))
            .find(|(_, controls)| controls.len() > 1)?;
        let is_table_row = self.node(line).role == "row";
        let has_twins = controls.iter().any(|&control| self.twins(control).len() > 1);
        // Twins on other lines make the lines the records.
        let is_whole_group =
            controls.iter().all(|&control| self.twins(control).iter().all(|twin| controls.contains(twin)));
        let is_named = controls.iter().all(|&control| !self.node(control).name.is_empty());
        // A head that sorts its column is named by its own words, whichever rows stand under it.
        let is_head = self.is_column_head(at) && is_named && !has_twins;
        if !is_whole_group
            || is_head
            || !(is_table_row || (has_twins && is_named))
            || (twins.len() > 1 && self.row_of(at).is_some_and(|row| row > line && !self.node(row).is_cell()))
        {
            return None;
        }
        let places: Vec<Rect> = controls.iter().map(|&control| self.node(control).rect).collect();
        let texts_in = |outer: usize| {
            let column = |place: &Rect| {
                let is_own = |&label: &usize| {
                    let rect = self.node(label).rect;
                    self.is_label(label)
                        && !controls.contains(&label)
                        && rect.shares_column(*place)
                        && places.iter().filter(|other| rect.shares_column(**other)).count() == 1
                };
                self.sayers(self.subtree(outer))
                    .take(NODES)
                    .filter(is_own)
                    .take(MOST_LABELS)
                    .map(|label| self.text_at(label))
                    .collect::<Vec<_>>()
            };
            Some(places.iter().map(column).collect::<Vec<_>>())
                .filter(|columns| columns.iter().all(|texts| !texts.is_empty()))
        };
        let table = self.ancestors(line).take(2).find(|&up| self.node(up).is_table());
        let columns = table.into_iter().chain([line]).chain(self.parent(line)).find_map(texts_in)?;
        let columns = columns.into_iter().map(|texts| Row { texts, ..Row::default() }).collect();
        Some(Arc::new(self.keyed(columns).swap_remove(controls.iter().position(|&control| control == at)?)))
    }

    /// The texts that tell a control from its twins by where they are drawn.
    pub(crate) fn place_labels(&self, at: usize) -> Vec<usize> {
        match self.column_of(at) {
            // The head of a column is told by its own words, and not by the values under it.
            Some(_)
                if !self.node(at).value().is_empty()
                    && self.ancestors(at).take(3).any(|up| self.is_column_head(up)) =>
            {
                Vec::new()
            }
            Some(column) => {
                column.texts.iter().filter(|text| text.is_key).take(3).map(|text| text.at).collect()
            }
            None => self.crossing_labels(at, self.row_of(at)),
        }
    }

    /// What can label a line or column: a text, a value or the name of a link, but no button.
    fn is_label(&self, at: usize) -> bool {
        self.tells_of_record(at)
            && (!self.node(at).is_control()
                || self.node(at).holds_value()
                || self.address(at).is_some()
                || self.node(at).is_cell())
    }

    /// For a twin that its row does not tell from another: the head of its column in a table, or else the texts
    /// drawn on its line, where the twins stand in a list of their own.
    pub(crate) fn crossing_labels(&self, at: usize, row: Option<usize>) -> Vec<usize> {
        let (before, after) = self.neighbouring_twins(self.twins(at), at);
        let shared =
            |up: usize| [before, after].into_iter().flatten().find(|twin| self.subtree(up).contains(twin));
        let place = self.node(at).rect;
        let labels = |outer: usize, crosses: &dyn Fn(Rect) -> bool| {
            let is_own = move |&label: &usize| {
                label != at
                    && !self.node(label).is_restless()
                    && self.is_label(label)
                    && crosses(self.node(label).rect)
            };
            self.sayers(self.subtree(outer)).take(NODES).filter(is_own).take(2).collect::<Vec<_>>()
        };
        if let Some(row) = row {
            let other = shared(row).map(|twin| self.node(twin).rect).filter(|other| other.shares_line(place));
            let head = self
                .ancestors(row)
                .take(2)
                .find(|&up| self.node(up).is_table())
                .or(self.parent(row))
                .and_then(|list| {
                    self.subtree(list)
                        .skip(1)
                        .find(|&first| self.node(first).role == self.node(row).role)
                        .filter(|&first| first != row)
                });
            let has_no_twin = |head: &usize| {
                !self
                    .controls(self.subtree(*head))
                    .any(|control| self.twins(at).binary_search(&control).is_ok())
            };
            let (Some(other), Some(head)) = (other, head.filter(has_no_twin)) else { return Vec::new() };
            return labels(head, &|rect| rect.shares_column(place) && !rect.shares_column(other));
        }
        let has_words = |up: usize| {
            self.subtree(up).any(|inner| self.node(inner).is_wording() && self.owner(inner).is_none())
        };
        let list = self
            .ancestors(at)
            .take(LEVELS)
            .take_while(|&up| self.subtree(up).len() <= NODES)
            .find(|&up| has_words(up) || shared(up).is_some());
        let is_in_line = |twin: &usize| {
            self.node(*twin).depth == self.node(at).depth
                && self.node(*twin).rect.left.abs_diff(place.left) <= 2
        };
        let Some((list, twin)) = list.and_then(|list| Some((list, shared(list).filter(is_in_line)?))) else {
            return Vec::new();
        };
        let crosses = |rect: Rect| rect.shares_line(place) && !rect.shares_line(self.node(twin).rect);
        let outer = [list].into_iter().chain(self.ancestors(list).take(3));
        outer.map(|up| labels(up, &crosses)).find(|found| !found.is_empty()).unwrap_or_default()
    }
}
