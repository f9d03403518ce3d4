//! Having the page read those rows of a very long list that a step needs. It only counts the others.

use std::sync::Arc;

use eref_snapshots::Page;

use super::Run;
use crate::{Result, limits};

impl Run<'_> {
    /// The page with each row that has the words of one of the phrases.
    pub(super) async fn page_with_rows(&mut self, phrases: &[String]) -> Result<Arc<Page>> {
        let page = self.read_page().await?;
        if phrases.is_empty() || page.unread_rows(page.all()) == 0 {
            return Ok(page);
        }
        let mut has_more = false;
        for (_, frame) in self.session.tab()?.frames() {
            has_more |= frame.want_rows(phrases, limits::READ_ROWS).await.unwrap_or_default();
        }
        if has_more { self.read_page().await } else { Ok(page) }
    }

    /// Every row has all the words of an empty phrase.
    pub(super) async fn page_with_all_rows(&mut self) -> Result<Arc<Page>> {
        self.page_with_rows(&[String::new()]).await
    }
}
