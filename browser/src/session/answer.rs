//! An answer that was given before its dialog opened.

use std::time::{Duration, Instant};

use super::Session;

/// An answer that is forgotten about must not agree to some later question.
const LIFETIME: Duration = Duration::from_secs(120);

pub(crate) struct KeptAnswer {
    pub accepts: bool,
    pub text: Option<String>,
    tab: u64,
    given: Instant,
}

impl Session {
    /// Keeps it for the current tab's next dialog, in the place of any earlier one.
    pub fn keep_answer(&mut self, accepts: bool, text: Option<String>) {
        self.answer = Some(KeptAnswer { accepts, text, tab: self.current, given: Instant::now() });
    }

    /// The answer to the dialog that is open now, if one was kept for it. The reply then tells of that dialog.
    pub fn take_due_answer(&mut self) -> Option<KeptAnswer> {
        self.answer.take_if(|answer| answer.given.elapsed() > LIFETIME);
        let tab = self.answer.as_ref()?.tab;
        let dialog = self.tab().ok().filter(|current| current.id == tab)?.dialog()?;
        self.news.push(format!("dialog {} gets the answer that was kept for it", dialog.describe()));
        self.answer.take()
    }
}
