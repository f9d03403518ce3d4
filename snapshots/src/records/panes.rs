//! The record of a control that is in no row: the text around it, from the nearest box outwards.

use std::{ops::Range, sync::Arc};

use super::{Kind, Text};
use crate::{Flags, Page, cache::Slot, figures};

/// A part of the page larger than this shows more than one record, and the search ends with it.
const PANE_NODES: usize = 150;
/// Of a long stretch of text, this many count at either end.
const KEPT: usize = 24;
/// How many texts are looked through for those.
const SEARCHED: usize = 500;
/// A list of more items than this holds records of its own, not the properties of one.
const PROPERTIES: usize = 12;
/// In square pixels. A box that floats over the page and is larger than this is a panel, not a popup.
const POPUP_AREA: i64 = 120_000;

/// A node that says something, with the innermost part around it that speaks only of itself.
#[derive(Clone, Copy, Debug)]
struct Zoned {
    at: usize,
    zone: Option<usize>,
    popup: Option<usize>,
}

/// The texts around a control.
#[derive(Default)]
pub(crate) struct Pane {
    /// Those of the nearest box that has any.
    pub near: Vec<Text>,
    /// Those of the boxes around that one.
    pub far: Vec<Text>,
    /// That nearest box.
    pub own_box: Range<usize>,
    /// The outermost of those boxes.
    pub extent: Range<usize>,
}

impl Page {
    pub(crate) fn pane_of(&self, at: usize) -> Pane {
        let mut pane = Pane { extent: self.subtree(at), ..Pane::default() };
        // A form with nothing to say for itself belongs to what leads up to it.
        let mut has_left_pane = false;
        // What follows a tab is the panel that it chooses.
        let is_tab = self.is_among_current(at);
        for up in self.ancestors(at) {
            let (node, outer) = (self.node(up), self.subtree(up));
            let after = if has_left_pane || is_tab { 0..0 } else { pane.extent.end..outer.end };
            let found = [self.ends_of(outer.start..pane.extent.start, at), self.ends_of(after, at)].concat();
            pane.extent = outer;
            if pane.near.iter().any(Text::is_content) {
                pane.far.extend(found);
            } else {
                pane.near.extend(found);
                pane.own_box = pane.extent.clone();
            }
            if node.is_pane() && node.role != "form" && !pane.near.iter().any(Text::is_content) {
                // A badge that is all that a section says is its name.
                for text in pane.near.iter_mut().filter(|text| !text.floats && figures::can_name(&text.words))
                {
                    (text.kind, text.is_key) = (Kind::Plain, true);
                }
            }
            has_left_pane |= node.is_pane();
            let is_enough =
                pane.near.iter().any(Text::is_content) && (has_left_pane || pane.extent.len() > PANE_NODES);
            if is_enough || node.is_dialog() || node.is_aside() || pane.far.len() > KEPT * 2 {
                break;
            }
        }
        pane
    }

    /// The last few texts before a list, which may say whose list it is.
    pub(crate) fn lead_in(&self, row: usize) -> Vec<Text> {
        let Some(list) = self.parent(row) else { return Vec::new() };
        let pane =
            self.ancestors(row).find(|&up| self.node(up).is_pane() || self.node(up).is_aside()).unwrap_or(0);
        let first_row =
            self.children(list).find(|&other| self.node(other).role == self.node(row).role).unwrap_or(row);
        let before = self
            .zoned(pane..first_row)
            .iter()
            .rev()
            .take(SEARCHED)
            .filter_map(|zoned| self.seen_from(zoned, row));
        // What is typed above a list filters it, and a heading is a part of the frame.
        let tells = |text: &Text| {
            text.is_content() && !self.node(text.at).is(Flags::TAKES_TEXT) && !self.is_in_heading(text.at)
        };
        before.filter(tells).take(3).collect()
    }

    /// The plain text of the page's header, which may say whose page it is: all that stands before the main
    /// content, or else the banner.
    pub(crate) fn header_texts(&self) -> Arc<[Text]> {
        Arc::clone(self.cache.get(Slot::Header, || {
            let first = |role: &str| self.all().find(|&at| self.node(at).role == role);
            let header = first("main").map(|main| 0..main).or(first("banner").map(|at| self.subtree(at)));
            let tells = |zoned: &&Zoned| {
                let node = self.node(zoned.at);
                node.is_text()
                    && zoned.zone.is_none_or(|zone| self.node(zone).is_aside())
                    && !node.is(Flags::ROTATES)
                    && figures::whole_number(&node.name).is_none()
            };
            let texts = self.zoned(header.unwrap_or_default()).iter().filter(tells).take(KEPT);
            texts.map(|zoned| Text { floats: zoned.popup.is_some(), ..self.text_at(zoned.at) }).collect()
        }))
    }

    /// The texts at the start and at the end of a range.
    fn ends_of(&self, range: Range<usize>, control: usize) -> Vec<Text> {
        let zoned = self.zoned(range);
        let seen = |zoned: &Zoned| {
            self.seen_from(zoned, control).map(|text| Text { is_key: text.is_content(), ..text })
        };
        let mut texts: Vec<Text> = zoned.iter().take(SEARCHED).filter_map(seen).take(KEPT).collect();
        let done = texts.last().map_or(0, |text| text.at);
        let rest = zoned
            .iter()
            .rev()
            .take(SEARCHED)
            .take_while(|zoned| zoned.at > done)
            .filter(|zoned| zoned.at < control);
        let nearest: Vec<Text> = rest.filter_map(seen).take(KEPT).collect();
        texts.extend(nearest.into_iter().rev());
        texts
    }

    fn seen_from(&self, zoned: &Zoned, control: usize) -> Option<Text> {
        let is_apart = |part: Option<usize>| part.is_some_and(|part| !self.subtree(part).contains(&control));
        if is_apart(zoned.zone) {
            return None;
        }
        let text = self.text_at(zoned.at);
        let kind = match text.kind {
            // The caption of a menu button is often the choice that was made with it.
            Kind::Caption if self.node(zoned.at).is(Flags::OPENS) => Kind::Value,
            Kind::Caption => return None,
            _ if is_apart(zoned.popup) => {
                return Some(Text { kind: Kind::Passing, floats: true, ..text });
            }
            kind => kind,
        };
        Some(Text { kind, ..text })
    }

    fn zoned(&self, range: Range<usize>) -> &[Zoned] {
        let all: &Vec<Zoned> = self.cache.get(Slot::Zones, || {
            let mut around: Vec<Zoned> = Vec::with_capacity(self.nodes.len());
            for at in self.all() {
                let outer = self.parent(at).map(|up| around[up]);
                let zone = self.speaks_of_itself(at).then_some(at).or(outer.and_then(|outer| outer.zone));
                let popup = self.is_popup(at).then_some(at).or(outer.and_then(|outer| outer.popup));
                around.push(Zoned { at, zone, popup });
            }
            self.sayers(self.all()).map(|at| around[at]).collect()
        });
        let index = |node: usize| all.partition_point(|zoned| zoned.at < node);
        &all[index(range.start)..index(range.end.max(range.start))]
    }

    /// Asides, dialogs, alerts and the rows of other lists say nothing of the record beside them.
    fn speaks_of_itself(&self, at: usize) -> bool {
        let node = self.node(at);
        let is_listed = || {
            let first =
                self.controls(self.subtree(at)).next().filter(|_| self.subtree(at).len() <= super::ROW_NODES);
            let is_long =
                || self.parent(at).is_some_and(|list| self.children(list).nth(PROPERTIES).is_some());
            first.is_some_and(|control| self.twins(control).len() > 1 && !self.node(control).holds_value())
                || (node.is_item()
                    && node.role != "article"
                    && (first.is_some_and(|control| !self.node(control).is_field()) || is_long()))
        };
        let has_column_heads = || {
            let first_row = self.subtree(at).find(|&inner| self.node(inner).role == "row");
            first_row.is_some_and(|row| {
                self.children(row).filter(|&cell| self.node(cell).role == "columnheader").count() > 1
            })
        };
        match &*node.role {
            "alert" | "log" | "feed" | "listbox" | "menu" | "tooltip" => true,
            "table" | "grid" => has_column_heads(),
            _ => {
                node.is_aside()
                    || node.is_dialog()
                    || ((node.is_item() || node.is(Flags::REPEATED)) && is_listed())
            }
        }
    }

    fn is_popup(&self, at: usize) -> bool {
        let node = self.node(at);
        node.is(Flags::PLACED) && i64::from(node.rect.width) * i64::from(node.rect.height) < POPUP_AREA
    }
}
