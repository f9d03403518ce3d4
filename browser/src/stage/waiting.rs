//! The states of a tab that a step can wait for.

use std::time::Duration;

use eref_snapshots::text;
use url::Url;

use super::{Act, CanRead};
use crate::Result;

const IDLE_TIME: Duration = Duration::from_millis(500);
/// A request that has had no answer for this long is taken for a long poll, unless `--timeout` allows more.
const ANSWER_TIME: Duration = Duration::from_secs(6);

impl Act<'_, CanRead> {
    /// Whether these words have appeared since the last action began. With none before, whether they are there.
    pub async fn has_text_come(&mut self, words: &str) -> Result<bool> {
        let page = self.page().await?;
        let before = &mut self.run.session.tab_mut()?.before_action;
        let has_come = eref_snapshots::shows(&page, words, before.as_deref());
        // Once they have come, the action is answered. Once they were gone, any that come are new.
        if has_come || !eref_snapshots::shows(&page, words, None) {
            *before = None;
        }
        Ok(has_come)
    }

    /// The address, once its page is parsed.
    pub fn parsed_address(&self) -> Result<Option<String>> {
        let activity = self.tab()?.activity();
        Ok((!activity.is_parsing()).then(|| activity.url.clone()))
    }

    /// Whether the page has loaded and drawn itself, and no text is being written into it.
    pub async fn has_loaded(&mut self) -> Result<bool> {
        if self.tab()?.activity().is_loading() || self.parsed_address()?.is_none() {
            return Ok(false);
        }
        self.page().await.map(|page| !page.is_loading && !page.is_streaming())
    }

    /// Whether no request has been open for a moment. The reply notes one that was given up on.
    pub fn is_network_idle(&mut self) -> Result<bool> {
        let patience = self.timeout().map_or(ANSWER_TIME, |asked| asked.max(ANSWER_TIME));
        let unanswered = {
            let traffic = &self.tab()?.activity().traffic;
            if traffic.busy_with(IDLE_TIME, patience).is_some() {
                return Ok(false);
            }
            traffic.unanswered(patience).and_then(|exchange| Url::parse(&exchange.url).ok())
        };
        if let Some(url) = unanswered {
            let path = text::quote(url.path(), 60);
            self.note(format!("note: a request for {path} has no answer yet, and may never get one"));
        }
        Ok(true)
    }
}
