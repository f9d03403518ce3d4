//! Aiming the pointer at an element, and clicking or tapping it once.

use std::sync::Arc;

use eref_snapshots::{Flags, Key, label, text};
use serde_json::{Value, json};

use super::{Act, CanInput, Checked, DRAW_MS, Found, Refusal, Tries, input::Refused};
use crate::{
    Code, Error, Result, Target,
    driver::Link,
    facts::{At, Button, Chord},
    tab::{Aim, Delivery, FramePoint, InputKind, Point},
};

impl Aim {
    pub fn new(target: &Target, at: Option<At>) -> Result<Self> {
        match (target, at) {
            (Target::Point { .. }, Some(_)) => {
                Err(Error::usage("a point is a place already", "Leave out --at or --to"))
            }
            (&Target::Point { x, y }, None) => Ok(Self::Point([x, y].map(f64::from))),
            (_, at) => Ok(at.map_or(Self::Anywhere, |at| Self::Inside(at.0))),
        }
    }
}

impl Point {
    /// What the pointer is on, such as `<rect.port> in clickable[Fetch]`.
    pub fn describe(&self, found: &Found) -> String {
        let page = &found.page;
        let is_named = |&at: &usize| page.node(at).is(Flags::CONTROL) || !page.node(at).name.is_empty();
        let node = |&element: &u32| page.index_of(Key { element, ..found.key() }).filter(is_named);
        let tag = format!("<{}>", text::escape(&text::clip(&self.tag, 40)));
        match self.hit.iter().enumerate().find_map(|(depth, element)| Some((depth, node(element)?))) {
            Some((0, at)) => label(page, at),
            Some((_, at)) => format!("{tag} in {}", label(page, at)),
            None => tag,
        }
    }
}

/// Keys and buttons that are down. They are let go however the step ends, even by a dialog or a timeout.
pub(crate) struct Down {
    link: Arc<Link>,
    page: String,
    releases: Vec<(&'static str, Value)>,
}

impl Down {
    pub async fn press(&mut self, [down, up]: [&'static str; 2], what: Value) -> Result<()> {
        self.releases.push((up, what.clone()));
        self.link.call_page(&self.page, &self.page, down, what).await.map(drop)
    }

    /// Lets go of what was pressed last.
    pub async fn release_last(&mut self) -> Result<()> {
        let Some((up, what)) = self.releases.last().cloned() else { return Ok(()) };
        self.link.call_page(&self.page, &self.page, up, what).await?;
        self.releases.pop();
        Ok(())
    }

    pub async fn release(mut self) -> Result<()> {
        while !self.releases.is_empty() {
            self.release_last().await?;
        }
        Ok(())
    }
}

impl Drop for Down {
    fn drop(&mut self) {
        for (up, what) in self.releases.drain(..).rev() {
            let (link, page) = (self.link.clone(), self.page.clone());
            tokio::spawn(async move { link.call(&page, up, what).await });
        }
    }
}

impl Act<'_, CanInput> {
    /// Holds the keys down until the result is released or dropped.
    pub async fn hold(&self, keys: Option<&Chord>) -> Result<Down> {
        let tab = self.tab()?;
        let mut down = Down { link: tab.link().clone(), page: tab.page.clone(), releases: Vec::new() };
        for key in keys.iter().flat_map(|keys| &keys.0) {
            down.press(["keyboardDown", "keyboardUp"], json!({"key": format!("{key:?}")})).await?;
        }
        Ok(down)
    }

    /// With `clicks`, the page's guard is set for that many.
    async fn aim(&self, found: &Found, mut aim: Aim, clicks: Option<u8>) -> Result<Result<Point, Refused>> {
        let outer = self.outer_frames(found)?;
        for (frame, ..) in outer.iter().rev() {
            if let Aim::Point(point) = &mut aim {
                let hit = frame.elements_at(*point).await?;
                let Some(inner) = hit.and_then(|hit| hit.inner) else {
                    return Ok(Err((Refusal::Changed, 0)));
                };
                *point = inner;
            }
        }
        let aimed = found.frame.aim(found.expected(), clicks, aim);
        let mut point: Point = match tokio::join!(biased; aimed, found.frame.watch_timers(clicks.is_none())).0
        {
            Ok(Checked::Passed(point)) => point,
            Ok(Checked::Refused(refusal)) => return Ok(Err((refusal, found.key().document))),
            Err(error) if error.code == Code::BrowserFailed => return Ok(Err((Refusal::Changed, 0))),
            Err(error) => return Err(error),
        };
        for (frame, iframe, document) in &outer {
            match frame.aim_through(*iframe, point.x, point.y).await? {
                Checked::Passed(FramePoint { x, y, scrolled }) => {
                    point = Point { x, y, scrolled: point.scrolled || scrolled, ..point }
                }
                Checked::Refused(refusal) => {
                    found.frame.disarm().await?;
                    return Ok(Err((refusal, *document)));
                }
            }
        }
        // The browser routes input to a frame by what was last drawn, so a scroll must be drawn first.
        if point.scrolled && !outer.is_empty() {
            for (frame, ..) in outer.iter().chain(&outer) {
                frame.next_frame(DRAW_MS).await?;
            }
            found.frame.disarm().await?;
            return Ok(Err((Refusal::Changed, 0)));
        }
        Ok(Ok(point))
    }

    /// Keeps aiming for a moment, and gives the element as last read too. With `clicks`, the page's guard is
    /// set for that many; a drag's press counts as 0.
    pub async fn aim_at(
        &mut self,
        mut found: Found,
        aim: Aim,
        clicks: Option<u8>,
        tries: &mut Tries,
    ) -> Result<(Found, Point)> {
        self.bring_to_front().await?;
        loop {
            match self.aim(&found, aim, clicks).await? {
                Ok(point) => return Ok((found, point)),
                Err(refused) => found = self.retry(&found, refused, tries).await?,
            }
        }
    }

    pub async fn hover(&mut self, found: Found, aim: Aim) -> Result<(Found, Point)> {
        let (found, point) = self.aim_at(found, aim, None, &mut Tries::new()).await?;
        let before = self.start_input()?;
        self.tab()?.call("mouseMove", json!({"x": point.x, "y": point.y})).await?;
        self.delivery(&found, &before).await.map(|_| (found, point))
    }

    pub async fn click_on(&mut self, found: Found, button: Option<Button>, clicks: u8) -> Result<Found> {
        Ok(self.click_at(found, Aim::Anywhere, button, clicks).await?.0)
    }

    /// On a page that is shown as on a phone, a plain click is a tap.
    pub async fn click_at(
        &mut self,
        mut found: Found,
        aim: Aim,
        button: Option<Button>,
        clicks: u8,
    ) -> Result<(Found, Point)> {
        let (mut tries, mut only_last) = (Tries::new(), false);
        loop {
            let point;
            let guarded_clicks = if only_last { 1 } else { clicks };
            (found, point) = self.aim_at(found, aim, Some(guarded_clicks), &mut tries).await?;
            self.guard_outer_frames(&found, InputKind::Pointer).await?;
            let before = self.start_input()?;
            self.send_click(&point, button, clicks, only_last).await?;
            match self.delivery(&found, &before).await? {
                Delivery::Done => return self.finish_input(&before).map(|()| (found, point)),
                // The first click may only have had the same thing drawn anew.
                Delivery::Halved => match self.free_again(&found, aim).await {
                    Some(again) => (found, only_last) = (again, true),
                    None => {
                        self.note(format!(
                            "note: the first click took {} away, so the second was not sent",
                            found.label()
                        ));
                        return self.finish_input(&before).map(|()| (found, point));
                    }
                },
                Delivery::Blocked => found = self.retry(&found, (Refusal::Changed, 0), &mut tries).await?,
                delivery => return Err(not_clicked(&found, delivery)),
            }
        }
    }

    /// The same thing in a new reading, if it is still there and the pointer can reach it.
    pub(super) async fn free_again(&mut self, found: &Found, aim: Aim) -> Option<Found> {
        let again = self.find_again(found).await.ok()?;
        let is_free = matches!(self.aim(&again, aim, None).await, Ok(Ok(_)));
        again.frame.await_timers().await;
        is_free.then_some(again)
    }

    async fn send_click(
        &self,
        point: &Point,
        button: Option<Button>,
        clicks: u8,
        only_last: bool,
    ) -> Result<()> {
        let (tab, Point { x, y, .. }) = (self.tab()?, point);
        let press = json!({"button": button.unwrap_or(Button::Left), "clickCount": clicks});
        if point.is_touch && clicks == 1 && button.is_none() {
            self.touch("touchStart", Some([*x, *y])).await?;
            self.touch("touchEnd", None).await
        } else if only_last {
            tab.call("mouseMove", json!({"x": x, "y": y})).await?;
            let mut down = self.hold(None).await?;
            down.press(["mouseDown", "mouseUp"], press).await?;
            down.release().await
        } else {
            tab.call("mouseClick", json!({"x": x, "y": y, "button": press["button"], "clickCount": clicks}))
                .await
                .map(drop)
        }
    }

    /// Sends one of DevTools' touch events, with the finger's place unless it is lifted.
    pub async fn touch(&self, kind: &str, finger: Option<[f64; 2]>) -> Result<()> {
        let points: Vec<Value> = finger.map(|[x, y]| json!({"x": x, "y": y})).into_iter().collect();
        self.tab()?
            .cdp
            .send("Input.dispatchTouchEvent", json!({"type": kind, "touchPoints": points}))
            .await
            .map(drop)
    }
}

fn not_clicked(found: &Found, delivery: Delivery) -> Error {
    let what = match delivery {
        Delivery::Waiting => "showed no sign of the click",
        _ => "changed while the button was down, so it was pressed but not clicked",
    };
    Error::new(
        Code::RefStale,
        format!("{} {what}", found.label()),
        "Check what has changed before you try again",
    )
}
