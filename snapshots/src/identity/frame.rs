//! The frame of a record: the headings, parents, column labels and current tabs that lead to it.

use std::ops::Range;

use crate::{Flags, Page, figures, records::Text};

const MOST_CURRENT: usize = 24;

/// The chosen one of a set of tabs, pages or steps, and the part of the page that shows what was chosen.
#[derive(Debug)]
pub(crate) struct Current {
    item: usize,
    set: Range<usize>,
    governs: Range<usize>,
}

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
        let nodes = labels.into_iter().chain(parents).chain(headings);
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
        if row.is_some() {
            // A list's title often counts its rows.
            texts.iter_mut().for_each(|text| text.words.truncate(figures::without_count(&text.words).len()));
        }
        texts
    }

    /// The current tabs, pages and steps that choose what is shown where a control is.
    pub(super) fn current_over(&self, at: usize) -> Vec<Text> {
        let dialog = self
            .ancestors(at)
            .find(|&up| self.node(up).is_dialog())
            .map_or(self.all(), |dialog| self.subtree(dialog));
        let applies = |current: &&Current| {
            current.governs.contains(&at) && !current.set.contains(&at) && dialog.contains(&current.item)
        };
        let items = self.derived.current.get_or_init(|| self.find_current()).iter().filter(applies);
        items.map(|current| Text { link: String::new(), ..self.text_at(current.item) }).collect()
    }

    /// Whether a control is one of a set of tabs, pages or steps.
    pub(crate) fn is_among_current(&self, at: usize) -> bool {
        let current = self.derived.current.get_or_init(|| self.find_current());
        let is_like = |current: &Current| {
            let chosen = self.owner(current.item).unwrap_or(current.item);
            current.set.contains(&at)
                && self.node(chosen).role == self.node(at).role
                && self.node(chosen).depth == self.node(at).depth
                && self.node(at).role != "button"
        };
        self.node(at).role == "tab" || current.iter().any(is_like)
    }

    fn find_current(&self) -> Vec<Current> {
        let is_chosen = |&at: &usize| {
            let is_in_popup = || {
                self.ancestors(at)
                    .chain([at])
                    .any(|up| self.node(up).role == "option" || self.node(up).is(Flags::IN_DRAWING))
            };
            (self.node(at).is(Flags::CURRENT) || self.is_crumb(at))
                && !self.node(at).is_restless()
                && !self.node(at).holds_value()
                && !is_in_popup()
        };
        let current = |item: usize| {
            let set = self.ancestors(item).find(|&up| {
                !self.node(up).is(Flags::CURRENT)
                    && !self.node(up).is(Flags::CRUMB)
                    && self.children(up).nth(1).is_some()
            })?;
            let own = self.node(set).rect;
            // A bar of tabs governs what is below or above it, and a column of them what is beside it.
            let has_room = |&up: &usize| {
                let rect = self.node(up).rect;
                up == 0
                    || !own.is_known()
                    || rect.height > own.height.saturating_mul(2)
                    || (own.height > own.width / 2 && rect.width > own.width.saturating_mul(2))
            };
            Some(Current {
                item,
                set: self.subtree(set),
                governs: self.subtree(self.ancestors(set).find(has_room)?),
            })
        };
        self.sayers(self.all()).filter(is_chosen).filter_map(current).take(MOST_CURRENT).collect()
    }

    /// A step of a trail that ends at the current page.
    fn is_crumb(&self, at: usize) -> bool {
        let trail = self.ancestors(at).take(3).find(|&up| self.node(up).role == "navigation");
        self.node(at).is(Flags::CRUMB)
            || trail.is_some_and(|trail| {
                let last = self.subtree(trail).end - 1;
                self.subtree(trail).len() < 40
                    && self.node(last).is(Flags::CURRENT)
                    && self.owner(last).is_none()
                    && figures::can_name(&self.node(last).name)
            })
    }
}
