//! Which parts of a page are records that take one line, and which of their links are only values.

use foldhash::HashMap;

use super::{Line, RECORD_WIDTH};
use crate::{Flags, Page, text};

/// A row larger than this is a section, and its parts get lines of their own.
const ONE_LINE_NODES: usize = 90;

impl Page {
    pub(crate) fn is_one_line(&self, at: usize) -> bool {
        let (node, all) = (self.node(at), self.subtree(at));
        if !(2..=ONE_LINE_NODES).contains(&all.len()) || node.is_cell() || node.role == "scrollable" {
            return false;
        }
        let has_twin = || {
            self.controls(all.clone())
                .any(|control| self.needs_its_row(control) && self.row_of(control) == Some(at))
        };
        (self.is_listed_record(at) || has_twin()) && !self.holds_rows(at)
    }

    /// Whether its name leaves open which control is meant. Links of one name and address are the same thing twice.
    pub(crate) fn needs_its_row(&self, at: usize) -> bool {
        let address = self.address(at);
        let differs = |&twin: &usize| twin != at && (address.is_none() || self.address(twin) != address);
        let node = self.node(at);
        node.role != "scrollable"
            && !self.is_whole_row(at)
            && ((node.name.is_empty() && node.value().is_empty())
                || self.twins(at).iter().take(50).any(differs))
    }

    /// One of several like boxes that each say more than the name of one control.
    fn is_listed_record(&self, at: usize) -> bool {
        let (node, all) = (self.node(at), self.subtree(at));
        if node.role == "row" || (node.is_control() && node.is(Flags::IN_DRAWING) && !node.is(Flags::GUESSED))
        {
            return true;
        }
        if !(node.is_item() || (node.is(Flags::REPEATED) && node.role == "generic")) {
            return false;
        }
        let controls = || self.controls(all.clone());
        let Some(first) = controls().next() else { return false };
        let has_words = all.clone().any(|inner| self.node(inner).is_wording() && self.owner(inner).is_none());
        let has_tick_box =
            controls().any(|control| self.node(control).is_tick_box()) && controls().nth(1).is_some();
        let is_form_item =
            controls().any(|control| self.node(control).holds_value() && self.twins(control).len() == 1);
        let is_like = |&other: &usize| {
            let sizes = [all.len() + 4, self.subtree(other).len() + 4];
            let control = self.controls(self.subtree(other)).next().map(|control| &self.node(control).role);
            self.node(other).role == node.role
                && sizes[0].max(sizes[1]) <= 2 * sizes[0].min(sizes[1])
                && control == Some(&self.node(first).role)
        };
        let near = self.earlier_siblings(at).take(2).chain(self.later_siblings(at).take(2));
        (has_words || has_tick_box) && !is_form_item && (node.is_item() || near.filter(is_like).count() >= 2)
    }

    /// Whether a box has a list of its own, whose rows need their own lines.
    fn holds_rows(&self, outer: usize) -> bool {
        let inside = outer + 1..self.subtree(outer).end;
        let is_row = |&at: &usize| {
            self.node(at).role == "row"
                || (self.node(at).role == self.node(outer).role
                    && self.node(at).is_item()
                    && !self.node(at).is_control())
        };
        let mut rows_of_twins = HashMap::default();
        let parts_twins = |control: usize| {
            let row = self.row_of(control).filter(|row| inside.contains(row));
            row.is_some() && *rows_of_twins.entry(self.twins(control).first().copied()).or_insert(row) != row
        };
        inside.clone().any(|at| is_row(&at))
            || self.controls(inside.clone()).filter(|&control| self.needs_its_row(control)).any(parts_twins)
    }

    /// Whether a picture's name is needed to know its row.
    pub(super) fn is_known_by_picture(&self, row: usize, picture: usize) -> bool {
        let texts = &self.row(row).texts;
        texts.iter().any(|text| text.at == picture && text.is_key)
            && texts.iter().filter(|text| text.words.contains(&*self.node(picture).name)).count() == 1
    }

    /// The links of a record's line other than its title and its actions, if it has several: an author, a label.
    pub(super) fn value_links(&self, line: &Line) -> Vec<usize> {
        let Some(row) = line.record else { return Vec::new() };
        let is_value = |&at: &usize| {
            self.address(at).is_some() && !self.node(at).is(Flags::GUESSED) && !self.needs_its_row(at)
        };
        let mut links: Vec<usize> = line.controls(self).filter(is_value).collect();
        if links.len() < 3 || self.ancestors(row).any(|up| self.node(up).is_aside()) {
            return Vec::new();
        }
        if self.children(row).any(|cell| self.node(cell).role == "columnheader") {
            return self.those_that_fit(line, links);
        }
        let texts = &self.row(row).texts;
        let weight = |&at: &usize| {
            let is_own = texts.iter().any(|text| text.at == at && text.is_unique && text.is_content());
            (
                self.is_in_heading(at),
                is_own,
                self.node(at).name.chars().count().min(20),
                std::cmp::Reverse(at),
            )
        };
        let title = links.iter().copied().max_by_key(weight);
        // A first column that tells the rows apart by itself holds their names, however short.
        let mut key = texts.iter().filter(|text| text.is_content() && text.is_key);
        let name = key.next().filter(|_| key.next().is_none()).map(|text| text.at);
        links.retain(|&link| ![title, name].contains(&Some(link)));
        self.those_that_fit(line, links)
    }

    /// A long line's words are cut, so a link past the cut is seen only if it keeps its ref.
    fn those_that_fit(&self, line: &Line, links: Vec<usize>) -> Vec<usize> {
        let words =
            line.nodes.iter().copied().filter(|at| !self.node(*at).is_control() || links.contains(at));
        let mut used = 0;
        let fitting = words.take_while(|&at| {
            used += text::width(&self.node(at).name).max(text::width(&self.text_of(self.subtree(at))));
            used <= RECORD_WIDTH
        });
        fitting.filter(|at| links.contains(at)).collect()
    }
}
