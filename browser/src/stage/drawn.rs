//! Reading a page once it has drawn what it is going to show.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use eref_snapshots::Page;

use super::{POLL, Run};
use crate::Result;

const LOADING_TIME: Duration = Duration::from_secs(4);
/// How long an application may take over the requests for its view.
const ANSWERS_TIME: Duration = Duration::from_secs(10);
/// A request that is still open this long after the last answer may be one that the site holds on purpose.
const ANSWER_GAP: Duration = Duration::from_millis(1500);
/// How long the old view may take to leave after the address has changed.
const LEAVING_TIME: Duration = Duration::from_millis(1500);
/// How long after a step its toast may come.
const TOAST_TIME: Duration = Duration::from_millis(1200);
const STILL_LOADING: &str = "note: the page is still loading; `wait load` waits for it";
const STILL_STREAMING: &str = "note: text is still being written; `wait load` waits for the rest";

impl Run<'_> {
    /// The page once it is more than a spinner. The reply says if that, or a stream, outlasts the wait.
    pub(super) async fn drawn_page(&mut self) -> Result<Arc<Page>> {
        let end = self.end_of_answers();
        let is_answering =
            |run: &Self| run.session.tab().is_ok_and(|tab| tab.was_answered_within(ANSWER_GAP));
        while is_answering(self) && self.await_answer(end).await? {}
        let page = loop {
            let page = self.page_when(LOADING_TIME, |page| !page.is_loading || page.is_streaming()).await?;
            if !(self.is_still_loading() && page.is_shell() && self.await_answer(end).await?) {
                break page;
            }
        };
        let note = if page.is_streaming() {
            Some(STILL_STREAMING)
        } else {
            page.is_loading.then_some(STILL_LOADING)
        };
        self.session.news.retain(|line| line != STILL_LOADING && line != STILL_STREAMING);
        self.session.news.extend(note.map(String::from));
        Ok(page)
    }

    /// Waits for the answers to the requests of the batch's last step. Until its rows come, another list would pass
    /// for the page's main one.
    pub(super) async fn await_answers(&mut self) -> Result<()> {
        let end = self.end_of_answers();
        while self.await_answer(end).await? {}
        self.start_clock();
        Ok(())
    }

    fn end_of_answers(&self) -> Instant {
        Instant::now() + self.options.timeout.unwrap_or(ANSWERS_TIME).min(ANSWERS_TIME)
    }

    /// Waits a moment for those requests. False if none is open, or the time is up.
    async fn await_answer(&mut self, end: Instant) -> Result<bool> {
        if !self.is_still_loading() || Instant::now() >= end {
            return Ok(false);
        }
        tokio::time::sleep(POLL).await;
        if !self.is_still_loading() {
            // An answer may set off the next request.
            let tab = self.session.tab()?;
            tab.settle(&tab.checkpoint(), None).await?;
        }
        Ok(true)
    }

    /// The page after a step on `before`. If that changed the address, the view on its way out must take no input.
    pub(super) async fn page_after(&mut self, before: &Page) -> Result<Arc<Page>> {
        let is_leaving = |page: &Page| {
            page.document() == before.document()
                && !page.is_same_visit(before)
                && page.has_only_added_text(before)
        };
        self.page_when(LEAVING_TIME, |page| !is_leaving(page)).await
    }

    /// The page to search. What a step of the same batch has led to may come a moment late.
    pub(super) async fn page_with(&mut self, words: &[String]) -> Result<Arc<Page>> {
        if self.batch.unobserved.is_some() {
            self.page_when(TOAST_TIME, |page| eref_snapshots::has_match(page, words)).await?;
        }
        self.drawn_page().await
    }

    async fn page_when(&mut self, patience: Duration, is_ready: impl Fn(&Page) -> bool) -> Result<Arc<Page>> {
        let (start, patience) = (Instant::now(), patience.min(self.options.timeout.unwrap_or(patience)));
        loop {
            let page = self.page().await?;
            if is_ready(&page) || start.elapsed() >= patience {
                return Ok(page);
            }
            tokio::time::sleep(POLL).await;
        }
    }
}
