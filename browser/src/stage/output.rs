//! What a step has to say, as values. The handler prints them when the last step has run.

use std::time::Duration;

use super::Run;
use crate::{Data, Image, jobs::Job, tab::Checkpoint};

pub(crate) struct Output {
    /// `None` for an action, whose answer is "ok" and what it changed.
    pub text: Option<String>,
    pub data: Data,
    pub image: Option<Image>,
    /// What the handler is to do next.
    pub job: Option<Box<Job>>,
}

impl From<Job> for Output {
    fn from(job: Job) -> Self {
        Self { job: Some(job.into()), ..Self::DONE }
    }
}

impl Output {
    pub const DONE: Self = Self { text: None, data: Data::None, image: None, job: None };

    pub fn text(text: impl Into<String>, data: impl Into<Data>) -> Self {
        Self { text: Some(text.into()), data: data.into(), image: None, job: None }
    }

    pub fn with_data(self, data: impl Into<Data>) -> Self {
        Self { data: data.into(), ..self }
    }
}

impl Run<'_> {
    /// Has the reply say so if requests that began after `before` are still open by then.
    pub(super) fn note_slow_requests(&mut self, before: &Checkpoint) {
        self.batch.last_input = Some((self.session.current, before.clone()));
    }

    /// The reply may then not be the whole result.
    pub fn is_still_loading(&self) -> bool {
        let (Some((id, before)), Ok(tab)) = (&self.batch.last_input, self.session.tab()) else {
            return false;
        };
        tab.id == *id && tab.pending_requests(before) > 0
    }

    /// The page's title and address, unless a dialog, a hang or the policy is in the way.
    pub async fn first_line(&mut self) -> Option<String> {
        const READ_TIME: Duration = Duration::from_secs(10);
        self.session.tab().ok().filter(|tab| !tab.is_stuck && tab.dialog().is_none())?;
        let page = tokio::time::timeout(READ_TIME, self.page()).await.ok()?.ok()?;
        Some(eref_snapshots::header(&page.title, &page.url))
    }
}
