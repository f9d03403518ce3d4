//! Delivering input to an element and to nothing else: guard, send, and try again if none of it arrived.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde_json::json;
use tokio::time::timeout;

use super::{Act, CanInput, Checked, Found, Refusal};
use crate::{
    Code, Error, Result,
    tab::{Checkpoint, Delivery, Frame, InputKind},
};

/// How long a cover may take to slide away, or a button to be enabled.
const REFUSAL_TIME: Duration = Duration::from_millis(500);
/// How long a toast or a loading mask may last.
const PASSING_COVER_TIME: Duration = Duration::from_secs(8);
/// On a slow machine that time may pass within one try, which a page that only ticks should survive.
const FEWEST_TRIES: u32 = 6;
/// How long a scroll may take to be drawn on a busy machine.
pub(crate) const DRAW_MS: u32 = 1000;
/// Another site's frame that hangs must not hold up typing elsewhere.
const OTHER_FRAME_TIME: Duration = Duration::from_millis(300);

/// Counts the tries at one element.
pub(crate) struct Tries {
    start: Instant,
    made: u32,
}

impl Tries {
    pub fn new() -> Self {
        Self { start: Instant::now(), made: 0 }
    }
}

/// The frames that are guarded against input which is meant for another.
#[derive(Default)]
pub(super) struct Guarded {
    frames: Vec<Frame>,
    is_text: bool,
}

/// A refusal, with the document in which it arose.
pub(crate) type Refused = (Refusal, u64);

impl Act<'_, CanInput> {
    /// After a refusal: the same thing in a new reading if another try is due, or else the error.
    pub(super) async fn retry(
        &mut self,
        found: &Found,
        (refusal, document): Refused,
        tries: &mut Tries,
    ) -> Result<Found> {
        tries.made += 1;
        // Steps follow each other faster than those of the person or model whose work they repeat.
        let follows_unseen_step = self.run.batch.unobserved.is_some();
        let patience = if follows_unseen_step && refusal.is_passing_cover(found, document) {
            self.timeout().unwrap_or(PASSING_COVER_TIME)
        } else {
            REFUSAL_TIME
        };
        let is_due = tries.start.elapsed() < patience
            || (matches!(refusal, Refusal::Changed) && tries.made < FEWEST_TRIES);
        if !(refusal.may_pass() && is_due) {
            found.frame.await_timers().await;
            return Err(refusal.to_error(found, document, &mut self.run.session.refs));
        }
        if !matches!(refusal, Refusal::Changed) {
            tokio::time::sleep(super::resolve::POLL).await;
        }
        self.find_again(found).await
    }

    /// The frames around an element's own, innermost first, each with its iframe's number and its token.
    pub(super) fn outer_frames(&self, found: &Found) -> Result<Vec<(Frame, u32, u64)>> {
        let tab = self.tab()?;
        let keys = found.page.iframes_around(found.at).map(|iframe| found.page.key(iframe));
        keys.map(|key| Ok((tab.frame_of(key.document)?, key.element, key.document))).collect()
    }

    /// Stops input in the frames that it could stray to. The pointer passes only
    /// through those around the element, but any frame can take the focus.
    pub(super) async fn guard_outer_frames(&mut self, found: &Found, input: InputKind) -> Result<()> {
        let outer = self.outer_frames(found)?;
        let may_stray_to = |document: u64| match input {
            InputKind::Text => document != found.key().document,
            InputKind::Pointer => outer.iter().any(|(.., around)| *around == document),
        };
        let frames = self.tab()?.frames().into_iter().filter(|(document, _)| may_stray_to(*document));
        self.guarded =
            Guarded { frames: frames.map(|(_, frame)| frame).collect(), is_text: input == InputKind::Text };
        join_all(
            self.guarded
                .frames
                .iter()
                .map(|frame| timeout(OTHER_FRAME_TIME, frame.guard_against_strays(input))),
        )
        .await;
        Ok(())
    }

    /// Lets keys reach only this element, for as long as it has the focus and is the same thing.
    pub(super) async fn guard_keys(&mut self, mut found: Found, tries: &mut Tries) -> Result<Found> {
        while let Checked::Refused(refusal) = found.frame.guard_keys(found.expected()).await? {
            found = self.retry(&found, (refusal, found.key().document), tries).await?;
        }
        self.guard_outer_frames(&found, InputKind::Text).await.map(|()| found)
    }

    /// Waits for the page, and gives the guards' delivery on the input. Keys that were cut short are an error.
    pub async fn delivery(&mut self, found: &Found, before: &Checkpoint) -> Result<Delivery> {
        let Guarded { frames: others, is_text } = std::mem::take(&mut self.guarded);
        let deliveries = join_all(others.iter().map(|frame| timeout(OTHER_FRAME_TIME, frame.disarm()))).await;
        let has_strayed = deliveries.contains(&Ok(Ok(Delivery::Blocked)));
        self.run.session.tab_mut()?.expect_change(found.key().document);
        let own = self.tab()?.settle(before, Some(found.frame.clone())).await?;
        let delivery = match own {
            Delivery::Waiting if has_strayed => Delivery::Blocked,
            Delivery::Done if has_strayed && is_text => Delivery::Cut,
            delivery => delivery,
        };
        match delivery {
            Delivery::Blocked => {
                self.did_not_act();
                Ok(Delivery::Blocked)
            }
            Delivery::Cut => {
                let what = format!(
                    "{} lost the focus or gave way to another, so it got only the first keys",
                    found.label()
                );
                Err(Error::new(
                    Code::RefStale,
                    what,
                    "The rest went nowhere; see what it holds before you go on",
                ))
            }
            delivery => Ok(delivery),
        }
    }

    /// Answers the open alert, confirm or prompt.
    pub async fn answer_dialog(&mut self, accepts: bool, text: Option<&str>) -> Result<()> {
        let hint = "For a dialog in the page, `click` its button";
        let dialog = self.tab()?.dialog().ok_or(Error::new(
            Code::NoDialog,
            "no alert, confirm or prompt is open",
            hint,
        ))?;
        self.begin_change(None)?;
        let tab = self.tab()?;
        // The next dialog can open before this one's end is reported.
        tab.link().objects().forget_dialog(&dialog.guid);
        let text = text.unwrap_or(&dialog.default_value);
        if !self.host().answer_dialog(&tab.target, accepts, text).await? {
            let (method, params) =
                if accepts { ("accept", json!({"promptText": text})) } else { ("dismiss", json!({})) };
            tab.link().call(&dialog.guid, method, params).await?;
        }
        // The action that opened the dialog was cut short, and left its guards in place.
        for (_, frame) in tab.frames() {
            let _ = frame.disarm().await;
        }
        Ok(())
    }

    pub fn keep_answer(&mut self, accepts: bool, text: Option<String>) {
        self.run.session.keep_answer(accepts, text);
    }

    /// Call just before sending guarded input, and ask for its `delivery` afterwards.
    pub fn start_input(&mut self) -> Result<Checkpoint> {
        self.run.begin_acting();
        Ok(self.tab()?.checkpoint())
    }

    /// Call once the page has settled after it.
    pub fn finish_input(&mut self, before: &Checkpoint) -> Result<()> {
        self.run.finish_input(before)
    }

    /// Call when it is certain that the input was stopped.
    pub fn did_not_act(&mut self) {
        self.run.did_not_act();
    }
}
