//! Waiting for what a command set off, as far as its facts say.

use super::{Act, Run};
use crate::{
    Result,
    facts::{Facts, Settling},
    tab::{Checkpoint, Frame},
};

/// A change that has been sent to the page, and not yet waited for.
pub(super) struct Unsettled {
    before: Checkpoint,
    frame: Option<Frame>,
}

impl<Reach> Act<'_, Reach> {
    /// Call just before changing the page, with the frame that gets the input if that is known.
    /// Guarded input has `start_input` instead, since its delivery comes with the wait.
    pub fn begin_change(&mut self, frame: Option<Frame>) -> Result<()> {
        if self.facts.may_load_page() {
            self.run.begin_acting();
        }
        let before = self.tab()?.checkpoint();
        self.run.progress.lock().unsettled = Some(Unsettled { before, frame });
        Ok(())
    }

    /// Waits now and not when the command returns, for a command that goes on to look at the result.
    pub async fn settle(&mut self) -> Result<()> {
        self.run.settle(self.facts).await
    }
}

impl Run<'_> {
    pub async fn settle(&mut self, facts: Facts) -> Result<()> {
        let Some(Unsettled { before, frame }) = self.progress.lock().unsettled.take() else { return Ok(()) };
        let tab = self.session.tab()?;
        match facts.settling() {
            Settling::Never => Ok(()),
            Settling::Redraw => tab.settle(&before, frame).await.map(drop),
            Settling::OnlyLoad if !tab.activity().is_loading() => Ok(()),
            Settling::OnlyLoad => {
                tab.settle(&before, frame).await.and_then(|_| tab.check_navigation(&before))
            }
            Settling::Everything => {
                tab.settle(&before, frame).await?;
                self.finish_input(&before)
            }
        }
    }

    /// Fails if the input led to a page that did not load, and notes what is still under way.
    pub(super) fn finish_input(&mut self, before: &Checkpoint) -> Result<()> {
        self.session.tab()?.check_navigation(before)?;
        self.note_slow_requests(before);
        let unanswered = self.session.tab()?.unanswered_requests(before);
        self.session.news.extend(unanswered);
        if std::mem::take(&mut self.session.tab()?.activity().is_busy) {
            self.session.news.push("note: the page is still busy; `snapshot --diff` shows the rest".into());
        }
        Ok(())
    }
}
