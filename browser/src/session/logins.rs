//! When a session's logins are put into its context, and when they are saved from it.

use futures_util::future::join_all;

use super::Session;
use crate::{Result, logins::Visits};

impl Session {
    /// Call before going to `url`.
    pub async fn prepare_logins(&mut self, url: &str) -> Result<()> {
        if let Some(headers) = self.headers.as_mut().filter(|headers| headers.origin.is_none()) {
            headers.origin = url::Url::parse(url).ok().map(|url| url.origin().ascii_serialization());
            self.set_up_tabs(|_| true).await;
        }
        match &self.logins {
            Some(logins) => logins.prepare(url).await,
            None => Ok(()),
        }
    }

    /// Saves the logins, and waits for that only if the session may have signed in or `must_finish`.
    pub async fn save_logins(&mut self, must_finish: bool) -> Result<()> {
        let sent_to: Vec<_> =
            self.tabs.iter().flat_map(|tab| std::mem::take(&mut tab.activity().traffic.sent_to)).collect();
        let signed_in_at = std::mem::take(&mut self.signed_in_at);
        let logins = self.logins.clone().filter(|it| it.context.is_alive() && !it.is_saved_by_browser());
        let Some(logins) = logins else { return Ok(()) };
        let is_urgent = must_finish || !sent_to.is_empty() || !signed_in_at.is_empty();
        let earlier = self.saving_logins.take_if(|saving| is_urgent || saving.is_finished());
        if self.saving_logins.is_some() {
            return Ok(());
        }
        let failure = match earlier {
            Some(earlier) => earlier.await.unwrap_or(Ok(())),
            None => Ok(()),
        };
        let own = self.tabs.iter().filter(|tab| tab.context.guid == logins.context.guid);
        let (urls, readings): (Vec<_>, Vec<_>) = own.map(|tab| (tab.url(), tab.read_storage())).unzip();
        let saving = tokio::spawn(async move {
            let pages = urls.into_iter().zip(join_all(readings).await).collect();
            logins.save(Visits { pages, sent_to, signed_in_at }).await
        });
        if is_urgent {
            return saving.await.unwrap_or(Ok(()));
        }
        self.saving_logins = Some(saving);
        failure
    }
}
