//! Delivering input to an element and to nothing else: aim, guard, send, and try again if it was stopped.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;

use super::{
    Act, Hands,
    refusals::{Checked, Refusal},
    resolve::Found,
};
use crate::{
    Code, Error, Result,
    facts::Button,
    tab::{Frame, Mark, Verdict},
};

/// How long a cover may take to slide away, or a button to be enabled.
const REFUSAL_TIME: Duration = Duration::from_millis(500);
/// On a slow machine that time may pass within one try, which a page that only ticks should survive.
const FEWEST_TRIES: u32 = 6;
/// How long a scroll may take to be drawn on a busy machine.
pub(crate) const DRAW_MS: u32 = 1000;

#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
    #[serde(default)]
    scrolled: bool,
}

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

/// A refusal, with the document in which it arose.
pub(crate) type Refused = (Refusal, u64);

impl Act<'_, Hands> {
    /// After a refusal: the same thing in a new reading if another try is due, or else the error.
    pub async fn retry(
        &mut self,
        found: &Found,
        (refusal, document): Refused,
        tries: &mut Tries,
    ) -> Result<Found> {
        tries.made += 1;
        let is_due = tries.start.elapsed() < REFUSAL_TIME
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
    pub fn outer_frames(&self, found: &Found) -> Result<Vec<(Frame, u32, u64)>> {
        let tab = self.tab()?;
        let keys = found.page.iframes_around(found.at).map(|iframe| found.page.key(iframe));
        keys.map(|key| Ok((tab.frame_of(key.document)?, key.element, key.document))).collect()
    }

    /// A point of the viewport at which the pointer is on the element. With `clicks`, the page's guard is
    /// set for that many.
    async fn aim(&self, found: &Found, clicks: Option<u8>) -> Result<Result<Point, Refused>> {
        let aim = found.frame.call("aim", (found.claim(), clicks));
        let mut point: Point = match tokio::join!(biased; aim, found.frame.watch_timers(clicks.is_none())).0 {
            Ok(Checked::Passed(point)) => point,
            Ok(Checked::Refused(refusal)) => return Ok(Err((refusal, found.key().document))),
            Err(error) if error.code == Code::BrowserFailed => return Ok(Err((Refusal::Changed, 0))),
            Err(error) => return Err(error),
        };
        let outer = self.outer_frames(found)?;
        for (frame, iframe, document) in &outer {
            match frame.call::<Checked<Point>>("aimThrough", (iframe, point.x, point.y)).await? {
                Checked::Passed(next) => point = Point { scrolled: point.scrolled || next.scrolled, ..next },
                Checked::Refused(refusal) => {
                    found.frame.call::<Verdict>("disarm", ()).await?;
                    return Ok(Err((refusal, *document)));
                }
            }
        }
        // The browser routes input to a frame by what was last drawn, so a scroll must be drawn first.
        if point.scrolled && !outer.is_empty() {
            for (frame, ..) in outer.iter().chain(&outer) {
                frame.call::<serde_json::Value>("nextFrame", (DRAW_MS,)).await?;
            }
            found.frame.call::<Verdict>("disarm", ()).await?;
            return Ok(Err((Refusal::Changed, 0)));
        }
        Ok(Ok(point))
    }

    /// Like `aim`, but keeps trying for a moment. Gives the element as last read too.
    pub async fn point_at(
        &mut self,
        mut found: Found,
        clicks: Option<u8>,
        tries: &mut Tries,
    ) -> Result<(Found, Point)> {
        self.bring_to_front().await?;
        loop {
            match self.aim(&found, clicks).await? {
                Ok(point) => return Ok((found, point)),
                Err(refused) => found = self.retry(&found, refused, tries).await?,
            }
        }
    }

    pub async fn guard_outer_frames(&self, found: &Found, input: &str) -> Result<()> {
        for (frame, ..) in self.outer_frames(found)? {
            frame.call::<()>("guardAgainstStrays", (input,)).await?;
        }
        Ok(())
    }

    /// Waits for the page, and gives the guards' verdict on the input.
    pub async fn verdict(&mut self, found: &Found, mark: &Mark) -> Result<Verdict> {
        let mut strayed = false;
        for (frame, ..) in self.outer_frames(found)? {
            strayed |= frame.call("disarm", ()).await == Ok(Verdict::Blocked);
        }
        let verdict = self.tab()?.settle(mark, Some(found.frame.clone())).await?;
        if verdict == Verdict::Blocked || (strayed && verdict == Verdict::Waiting) {
            self.did_not_act();
            return Ok(Verdict::Blocked);
        }
        Ok(verdict)
    }

    pub async fn click_on(&mut self, mut found: Found, button: Option<Button>, clicks: u8) -> Result<Found> {
        let mut tries = Tries::new();
        loop {
            let point;
            (found, point) = self.point_at(found, Some(clicks), &mut tries).await?;
            self.guard_outer_frames(&found, "pointer").await?;
            let mark = self.start_input()?;
            let click = json!({"x": point.x, "y": point.y, "button": button.unwrap_or(Button::Left), "clickCount": clicks});
            self.tab()?.call("mouseClick", click).await?;
            let what = match self.verdict(&found, &mark).await? {
                Verdict::Done => return self.finish_input(&mark).map(|()| found),
                Verdict::Blocked => {
                    found = self.retry(&found, (Refusal::Changed, 0), &mut tries).await?;
                    continue;
                }
                Verdict::Waiting => "showed no sign of the click",
                Verdict::Pressed | Verdict::Interrupted => {
                    "changed while the button was down, so it was pressed but not clicked"
                }
            };
            return Err(Error::new(
                Code::RefStale,
                format!("{} {what}", found.label()),
                "Check what has changed before you try again",
            ));
        }
    }

    /// Call just before sending input.
    pub fn start_input(&mut self) -> Result<Mark> {
        self.run.begin_acting();
        Ok(self.tab()?.mark())
    }

    /// Call once the page has settled after it.
    pub fn finish_input(&mut self, mark: &Mark) -> Result<()> {
        self.tab()?.check_navigation(mark)?;
        self.run.note_slow_requests(mark);
        Ok(())
    }

    /// Call when it is certain that the input was stopped.
    pub fn did_not_act(&mut self) {
        self.run.did_not_act();
    }
}
