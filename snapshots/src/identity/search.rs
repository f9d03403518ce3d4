//! Finding the elements that fit a description, without comparing every row of a long list.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::{Description, Place};
use crate::{
    Page,
    records::{Row, Text},
};

/// With more twins than this, an index finds those that can be a given record.
const FEW_TWINS: usize = 24;
/// With more candidates than this, they are taken to be alike without comparing each.
const MOST_CANDIDATES: usize = 100;

/// For each large group of twins, by its first: the twins whose row has a text, by that text's hash.
pub(crate) type TwinsByText = Mutex<HashMap<usize, HashMap<u64, Vec<usize>>>>;

impl Description {
    /// The elements of `page` that fit this description.
    pub(super) fn matches(&self, page: &Page) -> Vec<usize> {
        let twins = page.named(&self.role, &self.name);
        if self.is_site_wide {
            let is_same = |&at: &usize| {
                page.address(at).unwrap_or_default() == self.link
                    && Place::of(page, at).site() == self.place.site()
            };
            return twins
                .iter()
                .copied()
                .filter(is_same)
                .filter(|&at| !self.link.is_empty() || page.is_site_wide(at))
                .collect();
        }
        let steady = self
            .record
            .texts
            .iter()
            .filter(|text| self.is_in_row && text.is_key && !text.ticks && text.counts_from.is_none());
        let mut candidates = page.twins_saying(twins, steady).unwrap_or_else(|| twins.to_vec());
        if candidates.len() > MOST_CANDIDATES && !self.is_in_row {
            // Each would need a pane worked out. Those far from its place cannot be taken for it anyway.
            candidates.sort_by_key(|other| other.abs_diff(self.at));
            candidates.truncate(MOST_CANDIDATES / 4);
            candidates.sort_unstable();
        }
        candidates.retain(|&at| self.fits(&page.describe(at)));
        candidates
    }
}

impl Page {
    /// Of many twins, those whose row has the rarest of `texts`.
    fn twins_saying<'a>(&self, twins: &[usize], texts: impl Iterator<Item = &'a Text>) -> Option<Vec<usize>> {
        let &first = twins.first().filter(|_| twins.len() > FEW_TWINS)?;
        let mut texts = texts.peekable();
        texts.peek()?;
        let mut indexes = self.derived.twins_by_text.lock().unwrap_or_else(PoisonError::into_inner);
        let index = indexes.entry(first).or_insert_with(|| {
            let mut index: HashMap<u64, Vec<usize>> = HashMap::default();
            let record = |twin: usize| {
                if twins.len() <= MOST_CANDIDATES {
                    Some(self.describe(twin).record.clone())
                } else {
                    Some(self.row(self.row_of(twin)?))
                }
            };
            for (twin, row) in twins.iter().filter_map(|&twin| Some((twin, record(twin)?))) {
                for text in &row.texts {
                    let saying = index.entry(Row::hash_of(text)).or_default();
                    saying.extend((saying.last() != Some(&twin)).then_some(twin));
                }
            }
            index
        });
        texts
            .map(|text| index.get(&Row::hash_of(text)).map_or(&[][..], |twins| twins))
            .min_by_key(|twins| twins.len())
            .map(Vec::from)
    }
}
