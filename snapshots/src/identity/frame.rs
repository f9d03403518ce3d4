//! The frame of a record: the headings, parents and column labels that lead to it.

use crate::{Flags, Page, figures, records::Text};

impl Page {
    /// The texts over a control that must stay exactly as they are, nearest first. They start with `labels`.
    pub(super) fn frame_of(&self, at: usize, row: Option<usize>, labels: Vec<usize>) -> Vec<Text> {
        // "Are you sure?" is about the page behind it.
        let behind = self
            .ancestors(at)
            .filter(|&up| self.node(up).is_dialog())
            .flat_map(|dialog| self.headings_over(dialog));
        let headings = self
            .headings_over(row.unwrap_or(at))
            .chain(behind)
            .flat_map(|heading| self.sayers(self.subtree(heading)));
        let parents = row.into_iter().flat_map(|row| self.parents_of_row(row)).flat_map(|parent| {
            let texts = self.row(parent).texts.clone();
            let name = texts.iter().position(|text| text.is_content() && figures::can_name(&text.words));
            texts.into_iter().take(name.map_or(1, |name| name + 1)).map(|text| text.at)
        });
        // An open section starts with the control that opened it.
        let openers = self.ancestors(at).map(|up| up + 1).filter(|&first| {
            let node = self.node(first);
            first != at
                && node.role == "button"
                && node.is(Flags::EXPANDED)
                && !node.is(Flags::OPENS)
                && self.node(first - 1).role == "group"
        });
        let nodes = labels.into_iter().chain(parents).chain(openers).chain(headings);
        let mut texts: Vec<Text> = nodes
            .filter(|&node| node != at && !self.node(node).is(Flags::LIVE))
            .map(|node| self.text_at(node))
            .collect();
        // The buttons in a heading are no part of its words, unless they are all that it has.
        if texts.iter().any(Text::is_content) {
            texts.retain(|text| {
                text.is_content()
                    || self.subtree(text.at).any(|inner| self.node(inner).is(Flags::STRONG))
                    || !self.is_in_heading(text.at)
            });
        }
        texts.extend(self.named_parts_around(at).map(|part| self.text_at(part)));
        texts
    }
}
