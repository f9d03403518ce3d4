//! What the agent's own action changed around a control, and so does not make it another thing.

use super::{
    Description,
    compare::{is_replaced, swaps_a_code},
};
use crate::{Page, figures, records::Kind};

/// An action, as the reading before it shows it.
#[derive(Clone, Copy)]
pub(crate) struct Deed {
    /// The element that was acted on.
    pub at: usize,
    /// Its value was changed.
    pub edited: bool,
    /// It left the page with the action, as an option of a list does.
    pub vanished: bool,
}

impl Description {
    /// Whether `now` is this control of `old`, but for what `deed` did.
    pub(crate) fn is_excused(&self, now: &Description, old: &Page, deed: Deed) -> bool {
        let form = |at: usize| old.ancestors(at).find(|&up| old.node(up).role == "form");
        let is_filled_in = deed.edited
            && (deed.at == self.at || (form(self.at).is_some() && form(self.at) == form(deed.at)));
        if !self.is_same_control(now) {
            return false;
        }
        if self.is_in_row {
            return self.place == now.place && self.is_row_excused(now, old, deed);
        }
        // A heading or the address may mirror a field.
        is_filled_in
            || (self.place == now.place && self.keeps_frame(now) && self.is_pane_excused(now, old, deed))
    }

    pub(crate) fn has_key_of_its_own(&self) -> bool {
        self.is_in_row && !self.record.is_all_key
    }

    fn is_row_excused(&self, now: &Description, old: &Page, deed: Deed) -> bool {
        let (then, row) = (&self.record, &now.record);
        let list = old.parent(self.extent.start).map_or(0..0, |list| old.subtree(list));
        if !(list.contains(&deed.at) || deed.edited) || !self.keeps_frame(now) {
            return false;
        }
        // An edit can make a list drop a record and give its nodes to the next, so the row must keep its name.
        let name = |record: &crate::records::Row| {
            record
                .texts
                .iter()
                .find(|text| text.kind == Kind::Plain && figures::can_name(&text.words))
                .map(|text| text.words.clone())
        };
        let changed_little = then
            .content()
            .filter(|text| !row.texts.iter().any(|other| text.reads_as(other)))
            .all(|text| text.kind == Kind::Value || !figures::can_name(&text.words) || then.list_length == 1);
        let is_own_change = then.list_length == row.list_length
            && self.extent.contains(&deed.at)
            && (deed.edited || then.list_length == 1)
            && changed_little
            && name(then) == name(row);
        self.keeps_record(now) || (is_own_change && (deed.edited || !swaps_a_code(&then.texts, &row.texts)))
    }

    fn is_pane_excused(&self, now: &Description, old: &Page, deed: Deed) -> bool {
        let acted = old.node(deed.at);
        let is_tab = acted.role == "tab" || acted.role == "link";
        if is_replaced(&self.current, &now.current) && is_tab {
            return false;
        }
        let lost = self.lost_texts(now);
        if !self.extent.contains(&deed.at) {
            // A picker draws its choices outside the pane whose field they fill.
            let is_picked = (deed.vanished || deed.edited || acted.role == "option")
                && lost.iter().all(|text| text.kind == Kind::Value);
            return self.keeps_record(now) && (lost.is_empty() || is_picked) || is_picked && lost.len() == 1;
        }
        // A count or a line of status follows from a click. More than that is the next record.
        let all_now = || now.record.texts.iter().chain(&now.around);
        let reworded = lost.iter().filter(|text| {
            !all_now().any(|other| figures::differs_only_in_figures(&text.words, &other.words))
        });
        let replaced = reworded
            .filter(|text| text.kind == Kind::Plain && (deed.at != self.at || text.at < self.at))
            .count();
        deed.edited || replaced <= 1
    }
}
