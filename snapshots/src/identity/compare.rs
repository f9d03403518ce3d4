//! Whether an element on the page now is the one that was described. In doubt, it is not.

use foldhash::HashSet;

use super::Description;
use crate::{
    figures,
    records::{Kind, Row, Text},
};

/// A price that moves by more than this share at once is another sum.
const PRICE_DRIFT: f64 = 0.25;
/// A bare number of this many digits is more often a serial number than a count.
const SERIAL_DIGITS: usize = 5;

impl Description {
    pub(crate) fn fits(&self, now: &Description) -> bool {
        self.is_same_control(now)
            && self.place == now.place
            && self.keeps_frame(now)
            && !is_replaced(&self.current, &now.current)
            && self.keeps_record(now)
            && if self.is_in_row { self.is_same_list(now) } else { self.lost_texts(now).is_empty() }
    }

    pub(super) fn is_same_control(&self, now: &Description) -> bool {
        (&self.role, &self.name, &self.link) == (&now.role, &now.name, &now.link)
    }

    pub(super) fn keeps_frame(&self, now: &Description) -> bool {
        let (then, now_texts) = (self.frame.iter(), now.frame.iter());
        if self.is_in_row == now.is_in_row {
            return then.len() == now_texts.len()
                && then.zip(now_texts).all(|(then, now)| {
                    then.reads_as(now) || figures::is_clock_running(&then.words, &now.words)
                });
        }
        // A list has shrunk to one row, or grown from one. The row's own heading moves into or out of the frame.
        let outer = |side: &Description, other: &Description| -> Vec<String> {
            let is_rows_own = |text: &&Text| {
                !side.is_in_row && other.record.texts.iter().any(|own| own.words == text.words)
            };
            side.frame
                .iter()
                .filter(|text| !is_rows_own(text))
                .map(|text| figures::without_count(&text.words).into())
                .collect()
        };
        outer(self, now) == outer(now, self)
    }

    pub(super) fn keeps_record(&self, now: &Description) -> bool {
        let (then, row) = (&*self.record, &*now.record);
        let keeps_key = match self.is_in_row {
            true => {
                !row.is_shared
                    && begins_alike(then, row)
                    && then
                        .texts
                        .iter()
                        .filter(|text| (text.is_key || row.is_all_key) && text.at != self.at)
                        .all(|text| has(row, text))
            }
            // The pane has become a row, so its text must be where that starts.
            false => {
                !now.is_in_row
                    || then
                        .content()
                        .next()
                        .zip(row.content().next())
                        .is_some_and(|(then, now)| then.reads_as(now))
            }
        };
        keeps_key
            && !swaps_a_code(&then.texts, &row.texts)
            && !has_jumped(then, row)
            && !may_have_swapped_rows(then, row)
    }

    /// The texts of a pane's key that are gone, out of order, or whose element says something else now.
    pub(super) fn lost_texts(&self, now: &Description) -> Vec<&Text> {
        let is_kept = |then: &Text, now: &Text| {
            then.reads_as(now) || figures::is_clock_running(&then.words, &now.words)
        };
        let all_now = || now.record.texts.iter().chain(&now.around).chain(&now.frame);
        let mut lost = Vec::new();
        for (then, is_near) in [(&self.record.texts, true), (&self.around, false)] {
            let mut rest: Vec<&Text> = if is_near && now.is_in_row {
                now.record.texts.iter().collect()
            } else {
                all_now().collect()
            };
            if !now.is_in_row {
                rest.truncate(now.record.texts.len() + now.around.len());
                rest.sort_by_key(|text| text.at);
            }
            for text in then.iter().filter(|text| text.is_key) {
                let mut on_node = all_now().filter(|other| other.node == text.node).peekable();
                let is_rewritten = self.node == now.node
                    && on_node.peek().is_some()
                    && !on_node.any(|other| is_kept(text, other));
                match rest.iter().position(|other| is_kept(text, other)).filter(|_| !is_rewritten) {
                    Some(found) if is_near => drop(rest.drain(..=found)),
                    Some(found) => drop(rest.remove(found)),
                    None => lost.push(text),
                }
            }
        }
        // A popup may close, but text that only floats like one may not be rewritten.
        let floating = self.record.texts.iter().chain(&self.around).filter(|text| text.floats);
        lost.extend(floating.filter(|text| {
            all_now().any(|other| other.node == text.node) && !all_now().any(|other| is_kept(text, other))
        }));
        lost
    }

    /// A list is another's when what leads up to it has changed, and that is its title or its rows have changed too.
    pub(super) fn is_same_list(&self, now: &Description) -> bool {
        let (then, row) = (&*self.record, &*now.record);
        let all_now = || now.around.iter().chain(&row.texts);
        let counts_rows = |then_text: &Text, now_text: &Text| {
            let numbers = figures::last_and_only_number(&then_text.words)
                .zip(figures::last_and_only_number(&now_text.words));
            let grew_as_list = |(was, is): (u64, u64)| {
                was.wrapping_add(row.list_length.max(1) as u64) == is.wrapping_add(then.list_length as u64)
            };
            figures::differs_only_in_figures(&then_text.words, &now_text.words)
                && numbers.is_none_or(grew_as_list)
        };
        let mut lost = self
            .around
            .iter()
            .filter(|text| !all_now().any(|other| text.reads_as(other) || counts_rows(text, other)));
        let stayed = then
            .neighbours
            .iter()
            .filter(|other| row.neighbours.iter().any(|now| now.first() == other.first()))
            .count();
        let has_changed = stayed * 2 < then.neighbours.len() || !then.content().all(|text| has(row, text));
        // Text that is inserted pushes the farthest out of sight, which is no loss.
        let is_rewritten = |text: &Text| {
            now.around.len() < 3
                || self.around.first() == Some(text)
                || now.around.iter().any(|other| other.node == text.node)
        };
        // A list of settings reads alike whoever they belong to.
        let is_title = |text: &Text| {
            text.is_strong || text.kind == Kind::Value || then.list_length == 1 || self.holds_state
        };
        !lost.any(|text| (is_title(text) || has_changed) && is_rewritten(text))
    }
}

fn has(row: &Row, text: &Text) -> bool {
    row.texts.iter().any(|other| {
        text.reads_as(other) || row.list_length <= 1 && figures::is_clock_running(&text.words, &other.words)
    })
}

/// Whether two rows agree for as long as either list needs to tell its rows apart.
fn begins_alike(then: &Row, now: &Row) -> bool {
    let is_alone = then.list_length == 1;
    let length = then.key_length.max(if now.list_length > 1 { now.key_length } else { 0 });
    let agree = |a: &Text, b: &Text| {
        a.reads_as(b) || (is_alone && now.list_length <= 1 && figures::is_clock_running(&a.words, &b.words))
    };
    let (mut old, mut new) = (then.content().take(length), now.content().take(length));
    if old.clone().count() == new.clone().count() && old.clone().zip(&mut new).all(|(a, b)| agree(a, b)) {
        return true;
    }
    // A badge may have been put in among its words, if it lost none and no other row had its name.
    let mut new = now.content();
    !then.is_all_key
        && then.key_length <= then.content().count()
        && old.any(|text| text.is_unique && figures::can_name(&text.words))
        && now.content().count() > then.content().count()
        && then.content().all(|text| new.any(|other| agree(text, other)))
}

/// Whether something is gone and something else has come.
pub(super) fn is_replaced(then: &[Text], now: &[Text]) -> bool {
    then.iter().any(|text| !now.iter().any(|other| text.reads_as(other)))
        && now.iter().any(|other| !then.iter().any(|text| text.reads_as(other)))
}

/// A status or a count may change beside a name, but a code or a date belongs to one record.
pub(super) fn swaps_a_code(then: &[Text], now: &[Text]) -> bool {
    fn codes(texts: &[Text]) -> HashSet<&str> {
        texts
            .iter()
            .filter(|text| text.kind != Kind::Caption && !text.floats)
            .flat_map(|text| figures::codes(&text.words))
            .collect()
    }
    let (then, now) = (codes(then), codes(now));
    !then.is_subset(&now) && !now.is_subset(&then)
}

/// A sum may move a little and a serial number not at all, unless the other rows' move too or a code vouches
/// for the row.
fn has_jumped(then: &Row, now: &Row) -> bool {
    let jumps = |(a, b): (&Text, &Text)| {
        let is_far = |(was, is): (f64, f64)| (was - is).abs() > was * PRICE_DRIFT;
        let is_serial = |text: &Text| {
            text.is_content()
                && text.words.len() >= SERIAL_DIGITS
                && figures::whole_number(&text.words).is_some()
        };
        (a.words != b.words && !a.ticks && !b.ticks)
            && ((is_serial(a) && is_serial(b))
                || figures::amount(&a.words).zip(figures::amount(&b.words)).is_some_and(is_far))
    };
    let Some(column) = then.texts.iter().zip(&now.texts).position(jumps) else { return false };
    let has_code = then.list_length > 0
        && then
            .content()
            .any(|text| figures::can_name(&text.words) && figures::codes(&text.words).next().is_some());
    let moved_too = |was: &[u64]| {
        now.neighbours.iter().any(|is| is.first() == was.first() && is.get(column) != was.get(column))
    };
    !has_code && !then.neighbours.iter().any(|was| moved_too(was))
}

/// If a text of its own has gone to another row and one has come from there, the key may be the part that
/// changes, as when a status leads each row. A key that is set off as the title is trusted.
fn may_have_swapped_rows(then: &Row, now: &Row) -> bool {
    let went = |from: &Row, to: &Row| {
        let is_elsewhere =
            |text: &Text| to.neighbours.iter().any(|other| other.contains(&Row::hash_of(text)));
        from.content().any(|text| {
            text.is_unique
                && !text.is_key
                && figures::can_name(&text.words)
                && !has(to, text)
                && is_elsewhere(text)
        })
    };
    let has_title = then.content().all(|text| text.is_key || !text.is_strong)
        && then.content().any(|text| {
            text.is_key
                && (text.is_strong || !text.link.is_empty() || figures::codes(&text.words).next().is_some())
        });
    !has_title && went(then, now) && went(now, then)
}
