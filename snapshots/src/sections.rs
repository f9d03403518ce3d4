//! The headings and named parts that a node lies under.

use std::iter;

use crate::{Flags, Page, cache::Slot};

/// A wrapper this small around a heading is its title bar, and the section goes on after it.
const TITLE_BAR_NODES: usize = 16;

/// For each node, the heading that it falls under. For a heading, that is the one above it in rank.
#[derive(Debug)]
pub(crate) struct Outline(Vec<Option<u32>>);

impl Page {
    fn outline(&self) -> &Outline {
        self.cache.get(Slot::Outline, || {
            let mut under: Vec<Option<u32>> = Vec::with_capacity(self.nodes.len());
            let mut current = None;
            // Where each open part ends, and the heading to return to there.
            let mut open: Vec<(usize, Option<u32>)> = Vec::new();
            for (at, node) in self.nodes.iter().enumerate() {
                while let Some((_, outer)) = open.pop_if(|(end, _)| *end <= at) {
                    current = outer;
                }
                if node.is_heading() {
                    let outranks = |&up: &u32| self.nodes[up as usize].details().level < node.details().level;
                    under.push(iter::successors(current, |&up| under[up as usize]).find(outranks));
                    current = Some(at as u32);
                    continue;
                }
                under.push(current);
                if self.keeps_its_headings(at) {
                    open.push((self.subtree(at).end, current));
                }
                if node.is_dialog() || matches!(&*node.role, "navigation" | "banner" | "contentinfo") {
                    current = None;
                }
            }
            Outline(under)
        })
    }

    fn keeps_its_headings(&self, at: usize) -> bool {
        let (node, subtree) = (&self.nodes[at], self.subtree(at));
        let is_card = || node.is(Flags::REPEATED) && self.controls(subtree.clone()).next().is_some();
        let is_part =
            node.is_dialog() || node.is_aside() || matches!(&*node.role, "region" | "form" | "group");
        node.is_item() || is_part || node.is(Flags::PLACED) || subtree.len() > TITLE_BAR_NODES || is_card()
    }

    /// The headings over a node, nearest first.
    pub(crate) fn headings_over(&self, at: usize) -> impl Iterator<Item = usize> {
        let Outline(under) = self.outline();
        iter::successors(under[at], |&up| under[up as usize]).map(|heading| heading as usize)
    }

    /// The dialogs, forms, regions and groups around a node that have a name.
    pub(crate) fn named_parts_around(&self, at: usize) -> impl Iterator<Item = usize> {
        self.ancestors(at).filter(|&up| !self.nodes[up].is_control() && !self.nodes[up].name.is_empty())
    }

    pub(crate) fn is_in_heading(&self, at: usize) -> bool {
        self.ancestors(at).take(4).any(|up| self.nodes[up].is_heading())
    }

    /// The landmark or dialog nearest around a node.
    pub(crate) fn landmark(&self, at: usize) -> Option<usize> {
        self.ancestors(at).find(|&up| self.nodes[up].is_aside() || self.nodes[up].is_dialog())
    }

    /// Whether it has nothing yet but the menus that stand around a view.
    pub fn is_shell(&self) -> bool {
        let mut shown = self.all().filter(|&at| self.nodes[at].is_text() || self.nodes[at].is_control());
        shown.all(|at| self.is_in_menu(at) || self.landmark(at).is_some_and(|up| self.nodes[up].is_aside()))
    }

    pub(crate) fn is_in_menu(&self, at: usize) -> bool {
        self.ancestors(at)
            .any(|up| matches!(&*self.nodes[up].role, "navigation" | "menubar" | "menu" | "toolbar"))
    }
}
