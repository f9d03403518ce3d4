//! The key of each row of a list: as much of its beginning as it takes to tell the rows apart.

use std::{
    hash::{BuildHasher, Hash},
    sync::{Arc, PoisonError},
};

use foldhash::HashMap;

use super::{Kind, Text};
use crate::{Page, figures};

/// A row is compared by this many texts at most.
const MOST_TEXTS: usize = 60;
/// How many rows on either side a row remembers.
const NEIGHBOURS: usize = 4;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Row {
    pub texts: Vec<Text>,
    /// How many texts of content make the key. A row with fewer is known by ending where it does.
    pub key_length: usize,
    /// Its content did not tell it from another row, so all that it shows is its key.
    pub is_all_key: bool,
    /// It is the text of a pane, and other controls there may have a better claim to it.
    pub is_shared: bool,
    pub list_length: usize,
    /// The texts of the rows around it, as hashes.
    pub neighbours: Vec<Arc<[u64]>>,
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

impl Row {
    pub fn content(&self) -> impl Iterator<Item = &Text> + Clone {
        self.texts.iter().filter(|text| text.is_content())
    }

    pub fn hash_of(text: &Text) -> u64 {
        hash(&text.words)
    }

    /// The first `length` texts of content, leaving out the figures that say nothing of the record.
    fn beginning(&self, length: usize) -> u64 {
        let says = |text: &Text| match text.counts_from {
            Some(_) => 0,
            None if text.ticks => hash(figures::wording(&text.words).collect::<String>()),
            None => hash((&text.words, &text.link)),
        };
        self.content().take(length).fold(0, |sum, text| hash((sum, says(text))))
    }

    /// How many texts of content it takes to reach one that can be a name, with the number that completes it.
    fn length_to_name(&self, page: &Page) -> Option<usize> {
        let name = self.content().position(|text| figures::can_name(&text.words))?;
        let completes = |text: &Text| {
            figures::whole_number(&text.words).is_some() && !text.ticks && page.continues_line(text.at)
        };
        Some(name + 1 + usize::from(self.content().nth(name + 1).is_some_and(completes)))
    }

    fn mark_key(&mut self, page: &Page, is_section: bool) {
        let end = self.content().take(self.key_length).last().map_or(0, |text| text.at);
        let is_title = |text: &&Text| {
            text.is_content() && text.is_unique && (!text.link.is_empty() || page.is_in_heading(text.at))
        };
        let title = self.texts.iter().find(is_title).map(|text| text.at);
        for text in &mut self.texts {
            let leads =
                text.at <= end && (text.is_content() || (text.kind == Kind::Caption && text.is_unique));
            // A section that is one of several may show one record at a time, as "Order 17" under "Desk A".
            let is_shown_record = is_section
                && text.is_content()
                && !text.ticks
                && figures::last_and_only_number(&text.words).is_some();
            text.is_key = self.is_all_key || leads || is_shown_record || title == Some(text.at);
        }
    }
}

impl Page {
    /// The texts of a row, with its key marked.
    pub(crate) fn row(&self, at: usize) -> Arc<Row> {
        let mut known = self.derived.records.rows.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(&at) {
            let has_control = |row: usize| self.controls(self.subtree(row)).next().is_some();
            let is_peer = |&other: &usize| {
                self.node(other).role == self.node(at).role && has_control(other) == has_control(at)
            };
            let peers: Vec<usize> =
                self.parent(at).map_or(vec![at], |list| self.children(list).filter(is_peer).collect());
            known.extend(
                peers.iter().copied().zip(
                    self.keyed(
                        peers.iter().map(|&row| self.own_texts(row)).collect(),
                        self.node(at).is_pane(),
                    )
                    .into_iter()
                    .map(Arc::new),
                ),
            );
        }
        known[&at].clone()
    }

    /// The records of one list, given the texts of each.
    pub(super) fn keyed(&self, records: Vec<Vec<Text>>, are_sections: bool) -> Vec<Row> {
        let list_length = records.len();
        let mut rows: Vec<Row> =
            records.into_iter().map(|texts| Row { texts, list_length, ..Row::default() }).collect();
        mark_unique_texts(&mut rows);
        mark_positions(&mut rows);
        self.choose_keys(&mut rows);
        let hashes: Vec<Arc<[u64]>> =
            rows.iter().map(|row| row.texts.iter().map(Row::hash_of).collect()).collect();
        for (index, row) in rows.iter_mut().enumerate() {
            let near = index.saturating_sub(NEIGHBOURS)..hashes.len().min(index + NEIGHBOURS + 1);
            row.neighbours =
                near.filter(|&other| other != index).map(|other| hashes[other].clone()).collect();
            row.mark_key(self, are_sections);
        }
        rows
    }

    /// The texts of a row without those of the rows in it, unless it has no others.
    fn own_texts(&self, row: usize) -> Vec<Text> {
        let is_nested = |at: usize| {
            let mut inner = self.ancestors(at).take_while(|&up| up != row);
            inner.any(|up| {
                self.node(up).is_item()
                    && self.node(up).role == self.node(row).role
                    && self.node(up).role != "clickable"
            })
        };
        let all = || self.sayers(self.subtree(row)).take(MOST_TEXTS);
        let has_own = all().next().is_some_and(|first| !is_nested(first));
        all().filter(|&at| !has_own || !is_nested(at)).map(|at| self.text_at(at)).collect()
    }

    fn choose_keys(&self, rows: &mut [Row]) {
        if let [only] = rows {
            // Nothing shows which of a lone row's texts is its name, unless one is a code, or alone in bold.
            let has_one_title = only.content().filter(|text| text.is_strong).count() == 1;
            let name = only.content().position(|text| {
                figures::can_name(&text.words)
                    && (figures::codes(&text.words).next().is_some() || (text.is_strong && has_one_title))
            });
            only.key_length = name.map_or(only.content().count(), |name| name + 1);
            only.is_all_key = only.key_length == 0;
            return;
        }
        let contents: Vec<u64> = rows.iter().map(|row| row.beginning(MOST_TEXTS)).collect();
        let whole = tally(contents.iter().copied());
        for (row, content) in rows.iter_mut().zip(&contents) {
            row.is_all_key = whole[content] > 1 || row.length_to_name(self).is_none();
            if row.is_all_key {
                row.key_length = MOST_TEXTS;
                row.texts.iter_mut().for_each(|text| text.counts_from = None);
            }
        }
        for length in 1..=MOST_TEXTS {
            if rows.iter().all(|row| row.key_length > 0) {
                break;
            }
            let beginnings: Vec<u64> = rows.iter().map(|row| row.beginning(length)).collect();
            let counts = tally(beginnings.iter().copied());
            // A column whose values often repeat holds states or kinds, even in a row whose value is the only one.
            let names_rows = counts.len() * 4 >= whole.len() * 3;
            for (row, beginning) in rows.iter_mut().zip(beginnings).filter(|(row, _)| row.key_length == 0) {
                if names_rows
                    && counts[&beginning] == 1
                    && row.length_to_name(self).is_some_and(|name| name <= length)
                {
                    row.key_length = length;
                }
            }
        }
    }
}

fn tally<T: Hash + Eq>(values: impl Iterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::default();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts
}

fn mark_unique_texts(rows: &mut [Row]) {
    let counts = tally(rows.iter().flat_map(|row| &row.texts).map(Row::hash_of));
    let first_wording =
        |row: &Row| row.content().next().map(|text| figures::wording(&text.words).collect::<String>());
    let wordings = tally(rows.iter().map(first_wording));
    for row in rows {
        // "Order 17" may seem to tick in a list that scrolls by itself, but its figure is all that names it.
        let is_named_by_figure = wordings[&first_wording(row)] > 1;
        if let Some(first) = row.texts.iter_mut().find(|text| text.is_content()) {
            first.ticks &= !is_named_by_figure || !figures::can_name(&first.words);
        }
        let own: Vec<u64> = row.texts.iter().map(Row::hash_of).collect();
        for (text, hash) in row.texts.iter_mut().zip(&own) {
            text.is_unique = counts[hash] == own.iter().filter(|other| *other == hash).count();
        }
    }
}

/// A column of row numbers stays as it is when the rows are sorted.
fn mark_positions(rows: &mut [Row]) {
    let number =
        |row: &Row| figures::whole_number(&row.content().next()?.words).filter(|&number| number < 1000);
    let Some(start) = rows.first().and_then(number).filter(|_| rows.len() > 1) else { return };
    if rows.iter().zip(start..).all(|(row, due)| number(row) == Some(due)) {
        let firsts = rows.iter_mut().filter_map(|row| row.texts.iter_mut().find(|text| text.is_content()));
        firsts.for_each(|text| text.counts_from = Some(start));
    }
}
