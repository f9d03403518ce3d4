//! The record that a control belongs to: its row in a list, or else the pane around it.
//!
//! Both the lines of a snapshot and the identity of a ref are made from what this module finds.

mod columns;
mod ids;
mod keys;
mod panes;
mod parents;
mod tables;
mod texts;
mod twins;

use once_cell::sync::OnceCell;

pub(crate) use self::{
    ids::Ids,
    keys::{Row, hash},
    texts::{Kind, Text},
};
use crate::{Flags, Page, cache::Slot, rect::Rect};

/// A part of the page larger than this is a region, not a row.
const ROW_NODES: usize = 400;

impl Page {
    /// The row of a control: the nearest box with text that is an item of a list, or whose neighbour holds a twin.
    pub(crate) fn row_of(&self, at: usize) -> Option<usize> {
        let known = self.cache.get(Slot::RowOf, || vec![OnceCell::new(); self.nodes.len()]);
        known[at].get_or_init(|| self.find_row(at).map(|row| row as u32)).map(|row| row as usize)
    }

    fn find_row(&self, at: usize) -> Option<usize> {
        if self.is_whole_row(at) {
            return Some(at);
        }
        let (before, after) = self.neighbouring_twins(self.twins(at), at);
        for up in self.ancestors(at) {
            let (node, own) = (self.node(up), self.subtree(up));
            if own.len() > ROW_NODES || node.is_dialog() || self.is_top(up) {
                return None;
            }
            // The twin next to this control may be in its own row.
            let outside = |near: Option<usize>, edge: usize| match near {
                Some(twin) if own.contains(&twin) => self.neighbouring_twins(self.twins(at), edge),
                _ => (before, after),
            };
            let twins = [outside(before, up).0, outside(after, own.end - 1).1];
            let has_peer = twins.into_iter().flatten().any(|twin| self.is_in_peer(up, at, twin));
            // A form or section is a row only among others that each have a title of their own.
            if node.is_pane() {
                let is_titled = self.sayers(own).next().is_some_and(|first| self.is_in_heading(first));
                return (has_peer && is_titled).then_some(up);
            }
            // A table or list also lays out a form, whose fields are all of one record.
            let is_item =
                || node.is_item() && !self.node(at).holds_value() && !self.is_last_of_properties(up, at);
            if (has_peer || is_item()) && self.says_more_than(up, at) {
                return Some(up);
            }
        }
        None
    }

    /// Whether the other items of a short list have no such control, and so may describe what this one acts on.
    fn is_last_of_properties(&self, item: usize, at: usize) -> bool {
        let is_heading_row = |other: usize| {
            self.children(other).filter(|&cell| self.node(cell).role == "columnheader").count() > 1
        };
        let others = || {
            self.earlier_siblings(item)
                .take(8)
                .chain(self.later_siblings(item).take(8))
                .filter(|&other| !is_heading_row(other))
        };
        let has_like = |other: usize| {
            self.controls(self.subtree(other)).any(|control| self.node(control).role == self.node(at).role)
        };
        !self.node(item).is_control()
            && self.twins(at).len() == 1
            && others().any(|other| self.node(other).is_item())
            && !others().any(has_like)
    }

    /// Whether `twin` stands in a box like `row`, as `at` does in that. Others just happen to share a name.
    fn is_in_peer(&self, row: usize, at: usize, twin: usize) -> bool {
        let peer = self.ancestors(twin).find(|&up| self.parent(up) == self.parent(row));
        peer.is_some_and(|peer| {
            let [own, other] = [row, peer].map(|row| self.subtree(row).len() + 8);
            let is_built_alike = || {
                self.node(twin).depth == self.node(at).depth
                    && self.children(peer).count().abs_diff(self.children(row).count())
                        <= usize::from(!self.node(at).is(Flags::GUESSED))
            };
            // Panels of an application may be built alike, but they are tall and of different widths.
            let (own_box, other_box) = (self.node(row).rect, self.node(peer).rect);
            let is_drawn_alike = own_box.height.max(other_box.height) < Rect::TALL
                || own_box.width.abs_diff(other_box.width) <= 8;
            peer != row
                && (self.node(row).is_item()
                    || (is_drawn_alike && (self.node(row).is(Flags::REPEATED) || is_built_alike())))
                && self.node(peer).role == self.node(row).role
                && self.node(twin).depth.abs_diff(self.node(at).depth) <= 1
                && own.max(other) <= 4 * own.min(other)
        })
    }

    /// Whether a box has text apart from `at` and the captions that every row has.
    fn says_more_than(&self, outer: usize, at: usize) -> bool {
        self.sayers(self.subtree(outer)).any(|other| other != at && self.tells_of_record(other))
            || (self.node(at).holds_value()
                && !self.node(at).value().is_empty()
                && self.is_field_list(outer, at))
    }

    /// Rows with nothing but a field are told apart by its value.
    fn is_field_list(&self, outer: usize, at: usize) -> bool {
        self.twins(at).len() > 1 && self.node(outer).is(Flags::REPEATED) && !self.node(outer).is_cell()
    }
}
