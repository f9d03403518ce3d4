//! The record of a list that `each --where` is at. Targets are looked for in it first, and never in another.

use std::time::{Duration, Instant};

use eref_snapshots::{Key, Page, lists::Record};

use super::{Act, CanRead, POLL, Run, collect::no_list};
use crate::{
    Code, Error, Result,
    jobs::{self, ListPlace, Table},
};

/// A list may be drawn anew after each step.
const RETURN_TIME: Duration = Duration::from_secs(3);
const NO_HOLDER: Key = Key { document: 0, element: 0 };

pub(crate) struct Chosen {
    shape: String,
    record: Record,
}

impl Act<'_, CanRead> {
    /// The records of the page's list that have these words.
    pub async fn records_with(&mut self, words: &str) -> Result<(Table, ListPlace)> {
        self.run.await_answers().await?;
        self.run.drawn_page().await?;
        let page = self.run.page_with_rows(&[words.to_owned()]).await?;
        let list = page.main_list(page.all()).ok_or_else(no_list)?;
        let all = page.records(&list);
        let records: Vec<&Record> = all.iter().filter(|record| jobs::has_words(record, words)).collect();
        if page.pager_of(&list).way_on.is_some() || page.draws_part_of(&list) {
            self.note("note: the list has more rows than it showed, and those were left; `collect --to FILE` gathers all for `each FILE`".into());
        }
        let known = records.iter().map(|record| (record.id.clone(), record.text())).collect();
        Ok((
            Table::of_records(&records, true),
            ListPlace { url: self.address()?, shape: page.shape_of(&list), records: known },
        ))
    }
}

impl Run<'_> {
    /// Makes one row's record the one that the following steps are for.
    pub async fn choose_record(&mut self, place: &ListPlace, row: usize) -> Result<()> {
        let ((id, text), start) = (&place.records[row], Instant::now());
        loop {
            let page = self.page().await?;
            let mut records =
                page.list_again(NO_HOLDER, &place.shape).map(|list| page.records(&list)).unwrap_or_default();
            let has_id = |record: &Record| id.is_some() && record.id == *id;
            let is_known_by_id = records.iter().any(has_id);
            records.retain(|record| if is_known_by_id { has_id(record) } else { record.text() == *text });
            let what = match records.len() {
                1 => {
                    self.batch.record =
                        records.pop().map(|record| Chosen { shape: place.shape.clone(), record });
                    return Ok(());
                }
                0 => "its record is no longer in the list as it was",
                _ => "the list has several records that read the same",
            };
            if !records.is_empty() || start.elapsed() > RETURN_TIME {
                return Err(Error::new(Code::RefStale, what, "See to it by itself"));
            }
            tokio::time::sleep(POLL).await;
        }
    }

    pub fn leave_record(&mut self) {
        self.batch.record = None;
    }

    /// Those of `matches` in the chosen record. If it has none, those outside its list.
    pub(super) fn in_chosen_record(&self, page: &Page, mut matches: Vec<usize>) -> Vec<usize> {
        let Some(Chosen { shape, record }) = &self.batch.record else { return matches };
        let Some(list) = page.list_again(NO_HOLDER, shape) else { return matches };
        let is_it = |now: &Record| now.values == record.values || now.has_id_of(record);
        let own = list.rows.iter().zip(page.records(&list)).find(|(_, now)| {
            is_it(now)
                || (now.key == record.key
                    && now.values.first() == record.values.first()
                    && now.id == record.id
                    && record.id.is_some())
        });
        let own = own.map_or(0..0, |(&row, _)| page.subtree(row));
        let has_own = matches.iter().any(|at| own.contains(at));
        matches.retain(|at| {
            if has_own {
                own.contains(at)
            } else {
                !list.rows.iter().any(|&row| page.subtree(row).contains(at))
            }
        });
        matches
    }
}
