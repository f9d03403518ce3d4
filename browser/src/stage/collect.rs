//! Reading a list to its end: through its pager, its "more" button, or by scrolling.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use eref_controls::Scroll;
use eref_snapshots::{
    Flags, Key, Page, label,
    lists::{List, Record, WayOn},
};

use super::{Act, CanInput, POLL, resolve::Place};
use crate::{
    Code, Error, Result, Target,
    caller::JobProgress,
    jobs::{Gathered, Move},
    limits,
};

/// How long the rows may take to come after a click, and after a scroll if nothing shows that they are on their way.
const TURN_TIME: Duration = Duration::from_secs(10);
const FEED_TIME: Duration = Duration::from_millis(600);
/// A pager with no way to its first page is followed back this far.
const PAGES_BACK: usize = 100;

pub(crate) struct Collected {
    pub gathered: Gathered,
    pub pages: usize,
    /// Why it is not known to be the whole list.
    pub doubt: Option<String>,
    pub spanning_rows: usize,
}

/// The list, as last read.
struct Shown {
    page: Arc<Page>,
    list: List,
    holder: Key,
    shape: String,
}

pub(super) fn no_list() -> Error {
    Error::new(
        Code::TargetNotFound,
        "there is no list with rows here",
        "It may be empty. Otherwise see the page with `snapshot`, and name the list",
    )
}

impl Act<'_, CanInput> {
    /// Reads the list in the step's part of the page, until `is_enough`.
    pub async fn collect(
        &mut self,
        next: Option<&Target>,
        is_enough: &(dyn Fn(&Gathered) -> bool + Sync),
    ) -> Result<Collected> {
        self.run.await_answers().await?;
        let (page, part, _) = self.part().await?;
        let list = page.main_list(part.unwrap_or(page.all())).ok_or_else(no_list)?;
        let mut shown = Shown { holder: page.key(list.holder), shape: page.shape_of(&list), page, list };
        // A target was looked up before those answers came.
        self.read_again(&mut shown).await?;
        let mut collected =
            Collected { gathered: Gathered::default(), pages: 1, doubt: None, spanning_rows: 0 };
        let unobserved = self.run.batch.unobserved;
        let went_back = next.is_none() && self.rewind(&mut shown).await?;
        let began_late = shown.page.pager_of(&shown.list).has_earlier_pages;
        let ended = self.read_on(&mut shown, &mut collected, next, is_enough).await;
        let pager = shown.page.pager_of(&shown.list);
        collected.doubt = match ended {
            // What has been read is not lost to a failure further on.
            Err(error) if collected.gathered.len() > 0 && error.code != Code::PolicyBlocked => {
                Some(error.message)
            }
            Err(error) => return Err(error),
            Ok(Some(doubt)) => Some(doubt),
            Ok(None) if began_late => Some("the pages before the one that was open were not read".into()),
            Ok(None) => pager
                .total
                .filter(|&total| total > collected.gathered.len())
                .map(|total| format!("the page counts {total}")),
        };
        self.run.leave_unobserved();
        self.run.batch.unobserved = unobserved.filter(|_| collected.pages == 1 && !went_back);
        Ok(collected)
    }

    /// Goes to the list's first page, or as near to it as the pager leads. Tells whether it moved.
    async fn rewind(&mut self, shown: &mut Shown) -> Result<bool> {
        let values =
            |shown: &Shown| shown.page.records(&shown.list).into_iter().map(|it| it.values).collect();
        let mut seen: Vec<Vec<_>> = Vec::new();
        while let Some(at) = shown.page.pager_of(&shown.list).way_back.filter(|_| seen.len() < PAGES_BACK) {
            seen.push(values(shown));
            self.run.start_clock();
            let way_back = self.run.found(&shown.page, at, false)?;
            self.click_on(way_back, None, 1).await?;
            let start = Instant::now();
            while !self.read_again(shown).await? || seen.contains(&values(shown)) {
                if start.elapsed() > self.timeout().unwrap_or(TURN_TIME) {
                    return Ok(true);
                }
                tokio::time::sleep(POLL).await;
            }
        }
        Ok(!seen.is_empty())
    }

    /// Tells why it stopped, unless that was the end.
    async fn read_on(
        &mut self,
        shown: &mut Shown,
        collected: &mut Collected,
        next: Option<&Target>,
        is_enough: &(dyn Fn(&Gathered) -> bool + Sync),
    ) -> Result<Option<String>> {
        let mut how = Move::Turned;
        loop {
            if matches!(how, Move::Turned) {
                self.scroll_to_first_row(shown).await?;
                collected.spanning_rows += shown.list.spanning;
            }
            let gathered = &mut collected.gathered;
            gathered.add(shown.page.records(&shown.list), how);
            if shown.page.unread_rows(shown.page.subtree(shown.list.holder)) > 0 {
                return Ok(Some(format!("eref reads at most {} rows of one page", limits::READ_ROWS)));
            }
            let pager = shown.page.pager_of(&shown.list);
            self.host().progress(JobProgress { rows: gathered.len(), of: pager.total });
            self.run.start_clock();
            if is_enough(gathered) {
                return Ok(Some("the limit was reached".into()));
            }
            if gathered.len() > limits::JOB_ROWS || gathered.bytes > limits::JOB_BYTES {
                return Ok(Some(format!(
                    "eref gathers at most {} rows and {} MiB",
                    limits::JOB_ROWS,
                    limits::JOB_BYTES >> 20
                )));
            }
            let has_pager = next.is_some()
                || pager.is_at_end
                || matches!(pager.way_on, Some(WayOn::Next(_) | WayOn::More(_)));
            let has_all = pager.total.is_some_and(|total| total <= gathered.len()) && !has_pager;
            if !has_all && (shown.page.draws_part_of(&shown.list) || !has_pager) {
                how = Move::Scrolled(self.scroll_past_rows(shown).await?);
                if self
                    .await_rows(shown, gathered, how, if has_pager { Duration::ZERO } else { FEED_TIME })
                    .await?
                {
                    continue;
                }
            }
            let way_on = match next {
                Some(next) => self.named_way_on(next, shown).await?,
                None => shown.page.pager_of(&shown.list).way_on,
            };
            let (at, is_named) = match way_on {
                None if self.run.is_still_loading() => return Ok(Some("the page was still loading".into())),
                None => return Ok(None),
                Some(WayOn::Unsure(at)) => {
                    return Ok(Some(format!(
                        "{} was not pressed; --next names the way on",
                        label(&shown.page, at)
                    )));
                }
                Some(WayOn::Next(at) | WayOn::More(at)) => (at, label(&shown.page, at)),
            };
            let (first, count) = (shown.page.records(&shown.list).swap_remove(0), shown.list.rows.len());
            let way_on = self.run.found(&shown.page, at, false)?;
            self.click_on(way_on, None, 1).await?;
            // Rows that are added leave the first where it was.
            let how_now = |shown: &Shown| {
                let is_added = shown.list.rows.len() > count
                    && shown.page.records(&shown.list)[0].values.first() == first.values.first();
                if is_added { Move::Scrolled(0.0) } else { Move::Turned }
            };
            let start = Instant::now();
            while !(self.read_again(shown).await?
                && gathered.has_news(&shown.page.records(&shown.list), how_now(shown)))
            {
                let has_gone = shown.page.index_of(shown.holder).is_some()
                    && shown.page.pager_of(&shown.list).way_on.is_none()
                    && next.is_none();
                if has_gone && !self.run.is_still_loading() && start.elapsed() > FEED_TIME {
                    return Ok(None);
                }
                if start.elapsed() > self.timeout().unwrap_or(TURN_TIME) {
                    return Ok(Some(format!("{is_named} brought no new rows")));
                }
                tokio::time::sleep(POLL).await;
            }
            how = how_now(shown);
            collected.pages += 1;
        }
    }

    /// Nothing once it is gone or disabled.
    async fn named_way_on(&mut self, next: &Target, shown: &mut Shown) -> Result<Option<WayOn>> {
        let on = next.clone().into();
        if self.count_shown(&on).await? == 0 {
            return Ok(None);
        }
        let Place::Element(found) = self.run.resolve(&on).await? else { return Ok(None) };
        self.read_again(shown).await?;
        Ok(shown.page.index_of(found.key()).filter(|_| !found.is(Flags::DISABLED)).map(WayOn::Next))
    }

    /// False while the page has no such list, or is still drawing it.
    async fn read_again(&mut self, shown: &mut Shown) -> Result<bool> {
        let page = self.run.page_with_all_rows().await?;
        let Some(list) = page.list_again(shown.holder, &shown.shape).filter(|_| !page.is_loading) else {
            return Ok(false);
        };
        (shown.holder, shown.page, shown.list) = (page.key(list.holder), page, list);
        Ok(true)
    }

    async fn await_rows(
        &mut self,
        shown: &mut Shown,
        gathered: &Gathered,
        how: Move,
        patience: Duration,
    ) -> Result<bool> {
        let start = Instant::now();
        loop {
            let is_drawn = self.read_again(shown).await?;
            let drawn: Vec<Record> = shown.page.records(&shown.list);
            if is_drawn && gathered.has_news(&drawn, how) {
                return Ok(true);
            }
            if start.elapsed() >= if !is_drawn || self.run.is_still_loading() { TURN_TIME } else { patience }
            {
                return Ok(false);
            }
            tokio::time::sleep(POLL).await;
        }
    }

    async fn scroll_to_first_row(&mut self, shown: &mut Shown) -> Result<()> {
        let first = shown.page.key(shown.list.rows[0]);
        let frame = self.tab()?.frame_of(first.document)?;
        if shown.page.draws_part_of(&shown.list)
            && frame.scroll_list(first.element, Scroll::Top).await? == Some(true)
        {
            self.tab()?.settle(&self.tab()?.checkpoint(), None).await?;
            self.read_again(shown).await?;
        }
        Ok(())
    }

    /// The last row stays in view, so a list that draws only what is there can skip none.
    async fn scroll_past_rows(&mut self, shown: &Shown) -> Result<f64> {
        let last = shown.page.key(shown.list.rows[shown.list.rows.len() - 1]);
        let (frame, before) = (self.tab()?.frame_of(last.document)?, self.tab()?.checkpoint());
        frame.watch_feed().await;
        let moved = frame.scroll_past(last.element).await?;
        self.tab()?.settle(&before, Some(frame)).await?;
        self.run.note_slow_requests(&before);
        Ok(moved.unwrap_or_default())
    }
}
