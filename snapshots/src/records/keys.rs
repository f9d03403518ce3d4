//! The rows of a list, and the key of each: as much of its beginning as it takes to tell it from the others.
//!
//! A key is what a reply calls a row. Whether a row is the same record as before goes by all of it.

use std::{
    hash::{BuildHasher, Hash},
    sync::{Arc, Mutex, PoisonError},
};

use foldhash::HashMap;

use super::{Ids, Kind, Text};
use crate::{Page, cache::Slot, figures};

/// A key has this many texts at most.
const MOST_TEXTS: usize = 60;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Row {
    pub texts: Vec<Text>,
    pub ids: Ids,
    pub list_length: usize,
}

pub(crate) fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}

impl Row {
    pub fn content(&self) -> impl Iterator<Item = &Text> + Clone {
        self.texts.iter().filter(|text| text.is_content())
    }

    /// A hash of the first `length` texts of content, leaving out what says nothing of the record.
    fn beginning(&self, length: usize) -> u64 {
        self.content().take(length).fold(0, |sum, text| hash((sum, text.steady_part())))
    }

    /// "Order 17" seems to tick in a list or a queue that moves on by itself.
    pub fn hold_name_still(mut self) -> Self {
        let name = self.texts.iter_mut().find(|text| text.is_content() && figures::can_name(&text.words));
        if let Some(name) = name.filter(|name| name.ticks && figures::is_numbered(&name.words)) {
            name.ticks = false;
        }
        self
    }

    /// Which of its texts of content tick, a bit for each.
    fn ticking(&self) -> u64 {
        self.content().take(MOST_TEXTS).zip(0..).map(|(text, place)| u64::from(text.ticks) << place).sum()
    }

    /// A hash of its content, without the figures of the texts in `ticking`.
    fn apart_from(&self, ticking: u64) -> u64 {
        self.content().take(MOST_TEXTS).zip(0..).fold(0, |sum, (text, place)| match ticking >> place & 1 {
            0 => hash((sum, text.steady_part())),
            _ => hash((sum, figures::wording(&text.words).collect::<String>())),
        })
    }

    /// How many texts of content it takes to reach one that can be a name, with the number that completes it.
    fn length_to_name(&self, page: &Page) -> Option<usize> {
        let name = self.content().position(|text| figures::can_name(&text.words))?;
        let completes = |text: &Text| {
            figures::whole_number(&text.words).is_some() && !text.ticks && page.continues_line(text.at)
        };
        Some(name + 1 + usize::from(self.content().nth(name + 1).is_some_and(completes)))
    }

    /// With no `length`, its content does not tell it from another row, so all that it shows is its key.
    fn mark_key(&mut self, page: &Page, length: Option<usize>) {
        let end = self.content().take(length.unwrap_or(0)).last().map_or(0, |text| text.at);
        let is_title = |text: &&Text| {
            text.is_content() && text.is_unique && (!text.link.is_empty() || page.is_in_heading(text.at))
        };
        let title = self.texts.iter().find(is_title).map(|text| text.at);
        for text in &mut self.texts {
            let leads =
                text.at <= end && (text.is_content() || (text.kind == Kind::Caption && text.is_unique));
            text.is_key = length.is_none() || leads || title == Some(text.at);
        }
    }
}

impl Page {
    /// The texts of a row, with its key marked.
    pub(crate) fn row(&self, at: usize) -> Arc<Row> {
        let known: &Mutex<HashMap<usize, Arc<Row>>> = self.cache.get(Slot::Rows, Mutex::default);
        let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(&at) {
            let peers = self.peers(at);
            let rows = self.keyed(peers.iter().map(|&row| self.own_content(row)).collect());
            known.extend(peers.into_iter().zip(rows.into_iter().map(Arc::new)));
        }
        known[&at].clone()
    }

    /// A row and those like it in the same box.
    pub(super) fn peers(&self, at: usize) -> Vec<usize> {
        let has_control = |row: usize| self.controls(self.subtree(row)).next().is_some();
        let is_peer = |&other: &usize| {
            self.node(other).role == self.node(at).role && has_control(other) == has_control(at)
        };
        self.parent(at).map_or(vec![at], |list| self.children(list).filter(is_peer).collect())
    }

    /// The rows of one list, with all that comparing them shows.
    pub(super) fn keyed(&self, mut rows: Vec<Row>) -> Vec<Row> {
        Ids::sort_out(&mut rows.iter_mut().map(|row| &mut row.ids).collect::<Vec<_>>());
        let mut rows: Vec<Row> = rows.into_iter().map(Row::hold_name_still).collect();
        hold_telling_figures_still(&mut rows);
        mark_unique_texts(&mut rows);
        mark_positions(&mut rows);
        let lengths = self.key_lengths(&mut rows);
        let list_length = rows.len();
        for (row, length) in rows.iter_mut().zip(lengths) {
            row.list_length = list_length;
            row.mark_key(self, length);
        }
        rows
    }

    /// What a row holds without the rows in it, unless it has nothing else. A cell that is merged down into it counts.
    fn own_content(&self, row: usize) -> Row {
        let is_nested = |at: usize| {
            let mut inner = [at].into_iter().chain(self.ancestors(at)).take_while(|&up| up > row);
            inner.any(|up| {
                self.node(up).is_item()
                    && self.node(up).role == self.node(row).role
                    && self.node(up).role != "clickable"
            })
        };
        let has_own = self.sayers(self.subtree(row)).next().is_some_and(|first| !is_nested(first));
        let is_own = |&at: &usize| !has_own || !is_nested(at);
        let merged = self.cells(row).into_iter().flatten().filter(|&cell| cell < row);
        let sayers = merged.chain([row]).flat_map(|part| self.sayers(self.subtree(part)));
        Row {
            texts: sayers.take(super::ROW_NODES).filter(is_own).map(|at| self.text_at(at)).collect(),
            ids: self.ids_in(self.subtree(row).take(super::ROW_NODES).filter(is_own)),
            list_length: 0,
        }
    }

    /// How many texts of content make each row's key.
    fn key_lengths(&self, rows: &mut [Row]) -> Vec<Option<usize>> {
        if let [only] = rows {
            // Nothing shows which of a lone row's texts is its name, unless one is a code, or alone in bold.
            let has_one_title = only.content().filter(|text| text.is_strong).count() == 1;
            let name = only.content().position(|text| {
                figures::can_name(&text.words)
                    && (figures::codes(&text.words).next().is_some() || (text.is_strong && has_one_title))
            });
            return vec![Some(name.map_or(only.content().count(), |name| name + 1)).filter(|&it| it > 0)];
        }
        let contents: Vec<u64> = rows.iter().map(|row| row.beginning(MOST_TEXTS)).collect();
        let whole = tally(contents.iter().copied());
        let mut open = Vec::new();
        for (index, row) in rows.iter_mut().enumerate() {
            match row.length_to_name(self).filter(|_| whole[&contents[index]] == 1) {
                Some(name) => open.push((index, name)),
                // Its figures are all that names it.
                None => row.texts.iter_mut().for_each(|text| (text.counts_from, text.ticks) = (None, false)),
            }
        }
        let mut lengths = vec![None; rows.len()];
        for length in 1..=MOST_TEXTS {
            if open.is_empty() {
                break;
            }
            let beginnings: Vec<u64> = rows.iter().map(|row| row.beginning(length)).collect();
            let counts = tally(beginnings.iter().copied());
            // A column whose values often repeat holds states or kinds, even in a row whose value is the only one.
            let names_rows = counts.len() * 4 >= whole.len() * 3;
            open.retain(|&(index, name)| {
                lengths[index] =
                    (names_rows && counts[&beginnings[index]] == 1 && name <= length).then_some(length);
                lengths[index].is_none()
            });
        }
        lengths
    }
}

fn tally<T: Hash + Eq>(values: impl Iterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::default();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts
}

/// Figures may run only in a row that the rest of its texts tell from the others. It may be the one row that was
/// seen to change, so the others are read without their figures in the same places.
fn hold_telling_figures_still(rows: &mut [Row]) {
    let mut counts: HashMap<u64, HashMap<u64, usize>> = HashMap::default();
    let needs_figures = |row: &Row| {
        let ticking = row.ticking();
        let all = || tally(rows.iter().map(|row| row.apart_from(ticking)));
        ticking != 0 && counts.entry(ticking).or_insert_with(all)[&row.apart_from(ticking)] > 1
    };
    let needs_figures: Vec<bool> = rows.iter().map(needs_figures).collect();
    for (row, _) in rows.iter_mut().zip(needs_figures).filter(|(_, needs)| *needs) {
        row.texts.iter_mut().for_each(|text| text.ticks = false);
    }
}

fn mark_unique_texts(rows: &mut [Row]) {
    let counts = tally(rows.iter().flat_map(|row| &row.texts).map(|text| hash(&text.words)));
    for row in rows {
        let own: Vec<u64> = row.texts.iter().map(|text| hash(&text.words)).collect();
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
