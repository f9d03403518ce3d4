//! Whether an element is the thing that was described. It goes by evidence, and in doubt it is not.
//!
//! 1. Nothing that the agent was told has changed.
//! 2. The agent's own step changed it, and it is still that record. See `own_step.rs`.
//! 3. The page changed it, but the page's own id for the record is the same, or the text runs by itself.

use super::{Description, Scope};
use crate::{
    Page, address, figures,
    records::{Kind, Text},
};

/// An element as it was described, and one of `page` that may be it.
pub(super) struct Pair<'a> {
    pub then: &'a Description,
    pub now: &'a Description,
    pub page: &'a Page,
}

impl<'a> Pair<'a> {
    /// Rules 1 and 3.
    pub fn is_same_thing(&self) -> bool {
        let Pair { then, now, .. } = *self;
        if !self.is_same_control() {
            return false;
        }
        match then.scope {
            Scope::Site => {
                then.place.site() == now.place.site() && (now.scope == Scope::Site || !then.link.is_empty())
            }
            Scope::Link => then.place.site() == now.place.site() && self.keeps_purpose(),
            _ if then.place.is(&now.place) => self.keeps_setting() && self.keeps_record(),
            Scope::Menu => self.is_around_new_view(),
            Scope::View => false,
        }
    }

    pub fn is_same_control(&self) -> bool {
        let Pair { then, now, .. } = *self;
        (&then.role, &then.name, &then.link) == (&now.role, &now.name, &now.link)
    }

    pub fn is_same_node(&self) -> bool {
        self.then.node == self.now.node
    }

    /// A script may do the work of a link, for whatever record is named beside it. On another page, only the words
    /// right before it can be that record's.
    fn keeps_purpose(&self) -> bool {
        let Pair { then, now, .. } = *self;
        let is_plain = |text: &&Text| text.link.is_empty() && text.kind == Kind::Plain;
        let has_id = figures::numbers(address::after_origin(&then.link)).next().is_some();
        if has_id || !then.place.is(&now.place) {
            let before = then.record.texts.iter().filter(is_plain).rfind(|text| text.at < then.at);
            return has_id || before.is_none_or(|text| self.is_kept(text));
        }
        self.keeps_frame()
            && !self.reworded(&then.record.texts, &now.record.texts).any(|text| is_plain(&text))
    }

    /// The address has changed and a view was replaced, while this stayed beside it as it was.
    fn is_around_new_view(&self) -> bool {
        self.is_same_node() && self.then.place.wording != self.now.place.wording && self.keeps_record()
    }

    /// What says where the record belongs: its headings, what is chosen, what leads up to it and the page's header.
    fn keeps_setting(&self) -> bool {
        let Pair { then, now, .. } = *self;
        let has_id = then.record.ids.vouch_for(&now.record.ids);
        self.keeps_frame()
            && !is_replaced(&then.chosen, &now.chosen)
            && self.reworded(&then.header, &now.header).next().is_none()
            && ((has_id && !then.is_in_row)
                || self.reworded(&then.around, &now.around).all(|text| self.counts_rows(text)))
    }

    /// When a list shrinks to one row or grows from one, the row's own heading moves into or out of the frame.
    pub fn keeps_frame(&self) -> bool {
        let is_within = |side: &Description, other: &Description| {
            let own = other.record.texts.iter().filter(|_| side.is_in_row != other.is_in_row);
            let found = other.frame.iter().chain(own);
            side.frame.iter().all(|text| found.clone().any(|it| text.reads_as(it) || it.reads_as(text)))
        };
        is_within(self.then, self.now) && is_within(self.now, self.then)
    }

    pub fn keeps_record(&self) -> bool {
        let Pair { then, now, .. } = *self;
        if then.record.ids.rule_out(&now.record.ids) {
            return false;
        }
        if then.record.ids.vouch_for(&now.record.ids) {
            return true;
        }
        let has_inside = |text: &Text| now.inside.iter().any(|other| text.reads_as(other));
        then.inside.iter().all(has_inside)
            && match then.is_in_row || now.is_in_row {
                true => self.reads_alike() && self.keeps_captions(),
                false => self.lost().next().is_none() && (self.is_same_node() || self.follows_same_words()),
            }
    }

    /// Every word, figure and value of a row, in order.
    pub fn reads_alike(&self) -> bool {
        let [then, now] = [(self.then, self.now), (self.now, self.then)].map(|(side, other)| {
            // The one record of a pane has the headings over it among its texts, and a row may have its group's title.
            let is_frame = |text: &Text| {
                let is_in = |it: &Description| it.frame.iter().any(|title| title.words == text.words);
                is_in(other) && (!side.is_in_row || (!other.is_in_row && is_in(side)))
            };
            side.facts().filter(|text| !is_frame(text)).collect::<Vec<_>>()
        });
        then.len() == now.len() && then.iter().zip(now).all(|(then, now)| then.reads_as(now))
    }

    /// A button that no other row has may bear the record's name.
    fn keeps_captions(&self) -> bool {
        let mut own = self.then.captions();
        !self.now.is_in_row || own.all(|text| self.now.record.texts.iter().any(|other| text.reads_as(other)))
    }

    /// The texts of a pane's own box that are gone or say something else. More may come, as a stream or a hint does.
    pub fn lost(&self) -> impl Iterator<Item = &'a Text> {
        let is_lost = |text: &&Text| if text.floats { self.is_rewritten(text) } else { !self.is_kept(text) };
        self.then.record.texts.iter().filter(is_lost)
    }

    /// On another node, the same texts may be the past of a new record, which is named after them.
    fn follows_same_words(&self) -> bool {
        let last = |side: &'a Description| side.record.content().filter(|text| text.at < side.at).last();
        match (last(self.then), last(self.now)) {
            (Some(then), Some(now)) => then.reads_as(now),
            (then, now) => then.is_none() && now.is_none(),
        }
    }

    /// Those of `then` in whose place something else stands. Text that only goes was a notice or a popup.
    pub fn reworded(&self, then: &'a [Text], now: &'a [Text]) -> impl Iterator<Item = &'a Text> {
        let is_new = |text: &Text| !text.floats && !self.then.texts().any(|old| old.reads_as(text));
        then.iter().filter(move |text| {
            !text.rotates
                && (self.is_rewritten(text)
                    || (!text.floats && !self.is_kept(text) && now.iter().any(is_new)))
        })
    }

    /// "2 items" over a list says nothing of whose list it is, where "Order 17" does.
    fn counts_rows(&self, text: &Text) -> bool {
        self.then.is_in_row
            && !figures::is_numbered(&text.words)
            && !figures::has_amount(&text.words)
            && self.is_recounted(text)
    }

    /// Whether only the figures of a text have changed, and those are no code or date.
    pub fn is_recounted(&self, text: &Text) -> bool {
        let is_like = |other: &Text| figures::differs_only_in_figures(&text.words, &other.words);
        figures::codes(&text.words).next().is_none() && self.now.texts().any(is_like)
    }

    fn is_kept(&self, text: &Text) -> bool {
        let is_near =
            || self.on_its_element(text).any(|now| self.now.extent.contains(&now.at) && text.reads_as(&now));
        text.grows
            || (!self.is_rewritten(text) && (self.now.texts().any(|now| text.reads_as(now)) || is_near()))
    }

    /// Whether the element that showed a text says something else now, wherever the old words may have gone.
    fn is_rewritten(&self, text: &Text) -> bool {
        self.is_same_node()
            && !text.grows
            && !self.page.sayers_of(text.node).is_empty()
            && !self.now.texts().any(|now| now.node == text.node && text.reads_as(now))
            && !self.on_its_element(text).any(|now| text.reads_as(&now))
    }

    pub fn on_its_element(&self, text: &Text) -> impl Iterator<Item = Text> {
        self.page.sayers_of(text.node).iter().map(|&at| self.page.text_at(at))
    }
}

/// Whether something is gone and something else has come.
pub(super) fn is_replaced(then: &[Text], now: &[Text]) -> bool {
    then.iter().any(|text| !now.iter().any(|other| text.reads_as(other)))
        && now.iter().any(|other| !then.iter().any(|text| text.reads_as(other)))
}
