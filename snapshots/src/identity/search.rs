//! Finding the elements that fit a description, without comparing every row of a long list.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::{Description, rules::Pair};
use crate::{
    Page,
    cache::Slot,
    records::{Row, hash},
};

/// With more twins than this, an index finds those that can be a given record.
const FEW_TWINS: usize = 24;

/// The twins whose row has a text or an id, by the hash of that.
type Index = HashMap<u64, Vec<usize>>;

impl Description {
    pub(super) fn fits(&self, page: &Page, at: usize) -> bool {
        Pair { then: self, now: &page.describe(at), page }.is_same_thing()
    }

    /// The elements of `page` that fit this description.
    pub(super) fn alike(&self, page: &Page) -> Vec<usize> {
        let twins = page.named(&self.role, &self.name).iter().copied();
        let mut candidates: Vec<usize> = match self.rows_like_mine(page) {
            Some(candidates) => candidates,
            None => twins.filter(|&at| page.address(at).unwrap_or_default() == self.link).collect(),
        };
        if candidates.len() > FEW_TWINS && !self.is_in_row {
            // Each would need a pane worked out. Those far from its place cannot be taken for it anyway.
            candidates.sort_by_key(|other| other.abs_diff(self.at));
            candidates.truncate(FEW_TWINS);
            candidates.sort_unstable();
        }
        candidates.retain(|&at| self.fits(page, at));
        candidates
    }

    /// Of many twins, those whose row has this one's id, or the rarest of its texts that cannot run on.
    fn rows_like_mine(&self, page: &Page) -> Option<Vec<usize>> {
        let twins = page.named(&self.role, &self.name);
        let &first =
            twins.first().filter(|_| twins.len() > FEW_TWINS && self.is_in_row && self.link.is_empty())?;
        let indexes: &Mutex<HashMap<usize, Index>> = page.cache.get(Slot::TwinsByText, Mutex::default);
        let mut indexes = indexes.lock().unwrap_or_else(PoisonError::into_inner);
        let index = indexes.entry(first).or_insert_with(|| {
            let mut index = Index::default();
            for &twin in twins {
                let Some(row) = page.column_of(twin).or_else(|| Some(page.row(page.row_of(twin)?))) else {
                    continue;
                };
                for clue in clues(&row) {
                    let saying = index.entry(clue).or_default();
                    saying.extend((saying.last() != Some(&twin)).then_some(twin));
                }
            }
            index
        });
        let saying = |clue: u64| index.get(&clue).map_or(&[][..], Vec::as_slice);
        let key =
            self.facts().filter(|text| text.is_key && text.steady_part() == hash((&text.words, &text.link)));
        let mut found = key.map(|text| saying(hash(&*text.words))).min_by_key(|twins| twins.len())?.to_vec();
        found.extend(self.record.ids.own().flat_map(|id| saying(hash(&*id.value))));
        found.sort_unstable();
        found.dedup();
        Some(found)
    }
}

fn clues(row: &Row) -> impl Iterator<Item = u64> {
    row.texts.iter().map(|text| &*text.words).chain(row.ids.all().map(|id| &*id.value)).map(hash)
}
