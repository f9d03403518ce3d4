//! Delivering input to an element and to nothing else: aim, guard, send, and try again if it was stopped.

use std::time::{Duration, Instant};

use eref_snapshots::Cause;
use serde::Deserialize;
use serde_json::json;

use super::{
    Run,
    refusals::{Checked, Refusal},
    resolve::Found,
};
use crate::{
    Code, Endpoint, Error, Result,
    action::Button,
    tab::{Frame, Mark, Verdict},
};

/// How long a cover may take to slide away, or a button to be enabled.
const REFUSAL_TIME: Duration = Duration::from_millis(500);
/// On a slow machine that time may pass within one try, which a page that only ticks should survive.
const FEWEST_TRIES: u32 = 6;
/// How long a scroll may take to be drawn on a busy machine.
pub(super) const DRAW_MS: u32 = 1000;

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
    #[serde(default)]
    scrolled: bool,
}

/// Counts the tries at one element.
pub(super) struct Tries {
    start: Instant,
    made: u32,
}

impl Tries {
    pub fn new() -> Self {
        Self { start: Instant::now(), made: 0 }
    }
}

/// A refusal, with the document in which it arose.
pub(super) type Refused = (Refusal, u64);

impl Run<'_> {
    /// After a refusal: the same thing in a new reading if another try is due, or else the error.
    pub(super) async fn retry(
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
            return Err(refusal.to_error(found, document, &mut self.session.refs));
        }
        if !matches!(refusal, Refusal::Changed) {
            tokio::time::sleep(super::resolve::POLL).await;
        }
        self.find_again(found).await
    }

    /// The frames around an element's own, innermost first, each with its iframe's number and its token.
    pub(super) fn outer_frames(&self, found: &Found) -> Result<Vec<(Frame, u32, u64)>> {
        let tab = self.session.tab()?;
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
    pub(super) async fn point_at(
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

    /// In a browser that others use, a tab behind another answers input only after seconds.
    pub(super) async fn bring_to_front(&self) -> Result<()> {
        let tab = self.session.tab()?;
        // The extension's tabs answer from the background, and its user may be typing in another.
        if tab.context.instance.is_guest && !matches!(tab.context.instance.endpoint, Endpoint::Extension(_)) {
            tab.cdp.send("Page.bringToFront", json!({})).await?;
        }
        Ok(())
    }

    pub(super) async fn guard_outer_frames(&self, found: &Found, input: &str) -> Result<()> {
        for (frame, ..) in self.outer_frames(found)? {
            frame.call::<()>("guardAgainstStrays", (input,)).await?;
        }
        Ok(())
    }

    /// Waits for the page, and gives the guards' verdict on the input.
    pub(super) async fn verdict(&mut self, found: &Found, mark: &Mark) -> Result<Verdict> {
        let mut strayed = false;
        for (frame, ..) in self.outer_frames(found)? {
            strayed |= frame.call("disarm", ()).await == Ok(Verdict::Blocked);
        }
        let verdict = self.session.tab()?.settle(mark, Some(found.frame.clone())).await?;
        if verdict == Verdict::Blocked || (strayed && verdict == Verdict::Waiting) {
            self.did_not_act();
            return Ok(Verdict::Blocked);
        }
        Ok(verdict)
    }

    pub(super) async fn click_on(
        &mut self,
        mut found: Found,
        button: Option<Button>,
        clicks: u8,
    ) -> Result<Found> {
        let mut tries = Tries::new();
        loop {
            let point;
            (found, point) = self.point_at(found, Some(clicks), &mut tries).await?;
            self.guard_outer_frames(&found, "pointer").await?;
            let mark = self.start_input()?;
            let click = json!({"x": point.x, "y": point.y, "button": button.unwrap_or(Button::Left), "clickCount": clicks});
            self.session.tab()?.call("mouseClick", click).await?;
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
    pub(super) fn start_input(&mut self) -> Result<Mark> {
        self.begin_acting();
        Ok(self.session.tab()?.mark())
    }

    /// Call once the page has settled after it.
    pub(super) fn finish_input(&mut self, mark: &Mark) -> Result<()> {
        self.session.tab()?.check_navigation(mark)?;
        self.note_slow_requests(mark);
        Ok(())
    }

    /// Lets the refs around an element live through what acting on it did to their context.
    pub(super) async fn follow_refs(&mut self, before: &Found, edited: bool) -> Result<()> {
        if let Ok(tab) = self.session.tab_mut() {
            tab.expect_change(before.key().document);
        }
        match self.page().await {
            Ok(now) => {
                self.session.refs.follow(
                    &before.page,
                    &now,
                    Cause { element: Some(before.key()), edited, scrolled: false },
                );
                match edited {
                    true => self.note_edit(&now, before.key()),
                    false => self.edits.clear(),
                }
                self.closing_reading = Some((now, Instant::now()));
            }
            Err(error) if matches!(error.code, Code::BrowserCrashed | Code::PolicyBlocked) => {
                return Err(error);
            }
            // The observation will say why the page cannot be read.
            Err(_) => {}
        }
        Ok(())
    }
}
