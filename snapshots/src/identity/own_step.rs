//! The second rule: the agent's own step changed what stands around a control, and it is still that record.

use super::{
    Description, Scope,
    rules::{Pair, is_replaced},
};
use crate::{
    Flags, Key, Page, figures,
    records::{Kind, Text},
};

/// What the agent did between two readings.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cause {
    /// The element that it acted on.
    pub element: Option<Key>,
    /// It changed that element's value.
    pub edited: bool,
    /// It scrolled, so what has come into view is news too.
    pub scrolled: bool,
}

/// One step, with the readings before and after it.
pub(crate) struct Step<'a> {
    pub old: &'a Page,
    pub new: &'a Page,
    /// The element of `old` that was acted on.
    pub at: usize,
    pub edited: bool,
}

impl Step<'_> {
    /// Whether the control `now` is the control `was`, but for what this step did.
    pub fn explains(&self, was: usize, now: usize) -> bool {
        let (then, now) = (self.old.describe(was), self.new.describe(now));
        let pair = Pair { then: &then, now: &now, page: self.new };
        if !(pair.is_same_control() || self.only_marks_name(&pair))
            || then.record.ids.rule_out(&now.record.ids)
        {
            return false;
        }
        if !then.is_in_row && self.fills_form_of(was) {
            // Any text there may mirror the field, and so may the address.
            return true;
        }
        let is_here = then.place.is(&now.place)
            || (then.scope != Scope::View && pair.is_same_node() && then.place.wording != now.place.wording);
        if is_here && !then.is_in_row && pair.is_same_node() && self.only_unfolds(&pair) {
            return true;
        }
        is_here
            && self.keeps_setting(&pair)
            && if then.is_in_row { self.keeps_row(&pair) } else { self.keeps_pane(&pair) }
    }

    /// Whether a control shows the same caption, and its name only gained or lost a word for its state.
    fn only_marks_name(&self, pair: &Pair) -> bool {
        let Pair { then, now, .. } = *pair;
        let caption = self.old.text_of(self.old.subtree(then.at));
        let is_bare = |side: &Description| side.name == caption;
        let is_marked = |side: &Description| {
            side.name.starts_with(&caption) && !side.name[caption.len()..].contains(|c: char| c.is_numeric())
        };
        pair.is_same_node()
            && !then.is_in_row
            && self.old.is_in_switch(then.at)
            && (&then.role, &then.link) == (&now.role, &now.link)
            && !caption.is_empty()
            && caption == self.new.text_of(self.new.subtree(now.at))
            && ((is_bare(then) && is_marked(now)) || (is_marked(then) && is_bare(now)))
    }

    /// A dialog is a form too, whatever it is made of.
    fn fills_form_of(&self, control: usize) -> bool {
        let holds_both = |up: usize| {
            let node = self.old.node(up);
            (node.role == "form" || node.is_dialog()) && self.old.subtree(up).contains(&self.at)
        };
        let is_form = |&up: &usize| self.old.node(up).role == "form" || self.old.node(up).is_dialog();
        self.edited
            && (self.at == control || self.old.ancestors(control).find(is_form).is_some_and(holds_both))
    }

    /// Whether the step opened or shut a section of the same dialog, and the control is in none of its sections.
    fn only_unfolds(&self, pair: &Pair) -> bool {
        let is_open = |page: &Page, at: usize| page.node(at).is(Flags::EXPANDED);
        let after = self.new.index_of(self.old.key(self.at));
        let pane = self.old.ancestors(pair.then.at).find(|&up| self.old.node(up).is_pane());
        after.is_some_and(|after| is_open(self.old, self.at) != is_open(self.new, after))
            && self.old.row_of(self.at).is_none()
            && pane.is_some_and(|pane| {
                self.old.node(pane).is_dialog() && self.old.subtree(pane).contains(&self.at)
            })
    }

    /// What the agent ticks or selects is its own choice. But another tab's panel is another record, and so is all
    /// of a page whose header it has switched to something else.
    fn keeps_setting(&self, pair: &Pair) -> bool {
        let Pair { then, now, .. } = *pair;
        let acted = self.old.node(self.at);
        if acted.role == "tab" && is_replaced(&then.chosen, &now.chosen) && then.at > self.at {
            return false;
        }
        let may_switch = matches!(&*acted.role, "option" | "menuitem" | "menuitemradio" | "link" | "select");
        let has_switched_page =
            may_switch && pair.reworded(&then.header, &now.header).any(|text| !pair.is_recounted(text));
        // A heading that has come in between does not make the old one untrue.
        let stays = |text: &Text| {
            now.frame.iter().any(|other| text.reads_as(other))
                || self.is_mirrored(pair, text)
                || (!then.is_in_row && pair.on_its_element(text).any(|other| text.reads_as(&other)))
        };
        let keeps_frame = pair.keeps_frame() || (pair.is_same_node() && then.frame.iter().all(stays));
        keeps_frame && (then.scope != Scope::View || !has_switched_page)
    }

    /// Whether the element of a text now shows what the agent has entered.
    fn is_mirrored(&self, pair: &Pair, text: &Text) -> bool {
        let field = self.new.index_of(self.old.key(self.at)).filter(|_| self.edited);
        field.is_some_and(|field| {
            pair.on_its_element(text).any(|now| now.words == self.new.node(field).value())
        })
    }

    /// A row that moves into the place of one that went is another record, whichever nodes show it.
    fn keeps_row(&self, pair: &Pair) -> bool {
        let Pair { then, now, .. } = *pair;
        if pair.reworded(&then.around, &now.around).any(|text| text.is_strong && !pair.is_recounted(text)) {
            return false;
        }
        let is_one_of_a_kind = then.alike(self.old).len() == 1;
        if pair.keeps_record() || pair.reads_alike() {
            return is_one_of_a_kind || self.keeps_list(pair);
        }
        let has = |side: &Description, text: &Text| side.facts().any(|other| text.reads_as(other));
        // What the pointer or a selection shows in a row comes and goes.
        let only_shows_more_or_less =
            then.facts().all(|text| has(now, text)) || now.facts().all(|text| has(then, text));
        let is_result = |text: &Text| match text.kind {
            Kind::Value => self.edited || pair.is_recounted(text),
            _ => !text.is_key && pair.is_recounted(text),
        };
        let is_worked = then.extent.contains(&self.at)
            && self.has_set_a_figure(pair)
            && then.facts().all(|text| has(now, text) || is_result(text));
        pair.is_same_node() && (only_shows_more_or_less || is_worked) && self.keeps_list(pair)
    }

    /// Whether the step gave a field its value, or counted one up or down. Other figures may follow from that.
    fn has_set_a_figure(&self, pair: &Pair) -> bool {
        let is_counted = |text: &Text| {
            !figures::is_numbered(&text.words)
                && !figures::has_amount(&text.words)
                && !figures::has_time(&text.words)
                && pair.on_its_element(text).any(|now| figures::is_one_apart(&text.words, &now.words))
        };
        self.edited || pair.then.facts().any(is_counted)
    }

    /// Whether no row of the list went, and none has moved into this one's place.
    fn keeps_list(&self, pair: &Pair) -> bool {
        let Pair { then, now, .. } = *pair;
        let (before, after) = self.old.neighbouring_twins(self.old.twins(then.at), then.at);
        let was_beside = [before, after].into_iter().flatten().any(|twin| {
            let other = self.old.describe(twin);
            let moved = Pair { then: &other, ..*pair };
            other.extent != then.extent && moved.reads_alike() && !pair.reads_alike()
        });
        then.record.list_length == now.record.list_length && !was_beside
    }

    /// What stands before a control or in its box names its record. A step may answer there with new figures and a
    /// line of status. Any other new words are the next record's.
    fn keeps_pane(&self, pair: &Pair) -> bool {
        let Pair { then, now, .. } = *pair;
        if now.is_in_row {
            return pair.keeps_record();
        }
        // Whoever picks an item of a list means the toolbar over it to serve that item.
        let acted = self.old.node(self.at);
        let is_item = acted.is_item() && (acted.role != "clickable" || acted.is(Flags::REPEATED));
        // A control that no other item has is still its own item's, and serves none of the others.
        let is_in_other_item = self.old.row_of(self.at).is_some_and(|row| {
            let is_peer = |up: usize| up != row && self.old.parent(up) == self.old.parent(row);
            let size = |item: usize| self.old.subtree(item).len();
            let is_alike = |up: usize| self.old.node(up).is(Flags::REPEATED) || size(up) == size(row);
            self.old.ancestors(then.at).any(|up| is_peer(up) && is_alike(up))
        });
        let has_picked =
            self.at != then.at && !is_in_other_item && (self.old.row_of(self.at).is_some() || is_item);
        // A press may empty a field, or put its own words there. Any other value is another record's.
        let is_entered = |text: &Text| {
            let is_its_doing = |now: Text| {
                now.words.is_empty() || (!acted.name.is_empty() && now.words.contains(&*acted.name))
            };
            text.kind == Kind::Value
                && (self.edited || has_picked || pair.on_its_element(text).any(is_its_doing))
        };
        // A press beside a sum or a time may as well have brought the next claim or appointment.
        let is_result = |text: &Text| {
            let is_elsewhere = has_picked || !(is_in_other_item || then.extent.contains(&self.at));
            let is_count = !figures::has_amount(&text.words) && !figures::has_time(&text.words);
            pair.is_recounted(text)
                && (!figures::is_numbered(&text.words) || self.edited)
                && (is_count || is_elsewhere || self.has_set_a_figure(pair))
        };
        let is_in_same_box = |text: &Text| {
            self.old.parent(then.at).is_some_and(|own| self.old.subtree(own).contains(&text.at))
        };
        // What follows a row of tabs is what they choose, and no record of theirs.
        let is_switch = pair.is_same_node() && self.old.is_in_switch(then.at);
        // Work elsewhere may bring other words nearer. Those that still stand as they did have not given way.
        let still_stands = |text: &Text| {
            pair.is_same_node()
                && !then.extent.contains(&self.at)
                && pair.on_its_element(text).any(|now| text.reads_as(&now))
        };
        let names = |text: &&Text| {
            !(is_entered(text) || still_stands(text) || is_switch && text.at > then.at)
                && (text.at < then.at
                    || (!has_picked && (is_in_same_box(text) || self.old.is_in_heading(text.at))))
                && !is_result(text)
                && !self.is_mirrored(pair, text)
        };
        // A line of status is marked as one, or is all that the box says beside its title.
        let is_status = |text: &Text| {
            let mut plain = then
                .facts()
                .filter(|other| other.kind == Kind::Plain && !other.is_strong && other.link.is_empty());
            let is_only_line = plain.next() == Some(text) && plain.next().is_none();
            (is_only_line || text.kind == Kind::Passing)
                && !pair.is_recounted(text)
                && figures::codes(&text.words).next().is_none()
        };
        let own = pair.reworded(&then.record.texts, &now.record.texts);
        let reworded: Vec<&Text> = own.filter(names).collect();
        let keeps_title = !pair.reworded(&then.around, &now.around).filter(names).any(|text| text.is_strong);
        let is_named_otherwise = !then.frame.is_empty() || then.texts().filter(names).nth(1).is_some();
        keeps_title
            && match reworded[..] {
                [] => true,
                [line] => is_status(line) && is_named_otherwise && !has_picked,
                _ => false,
            }
    }
}
