//! Scrolling the box that scrolls, or turning the wheel over one that only listens for it.

use eref_snapshots::Flags;
use serde_json::json;

use super::{Act, CanInput, Found};
use crate::{
    Result,
    facts::Direction,
    tab::{Frame, ScrollPosition},
};

/// How many screens `scroll top` and `scroll bottom` turn the wheel at once, and how often.
const FAR_SCREENS: f64 = 1000.0;
const MOST_TURNS: usize = 20;
const SCREEN_SHARE: f64 = 0.85;

/// Where a scroll ended, in pixels. A box that only the wheel moves has no length.
#[derive(Default)]
pub(crate) struct Scrolled {
    pub at: u64,
    pub end: u64,
    pub moved: bool,
    pub is_at_end: bool,
}

impl Act<'_, CanInput> {
    /// Scrolls `on`, the box that it is in, or the page. `None` if there is no position to tell of.
    pub async fn scroll(
        &mut self,
        on: Option<&Found>,
        direction: Direction,
        pixels: Option<u32>,
    ) -> Result<Option<Scrolled>> {
        let frame = match on {
            Some(found) => found.frame.clone(),
            None => self.frame_to_scroll().await?,
        };
        let element = on.map(|found| found.key().element);
        if direction == Direction::IntoView {
            frame.watch_timers(false).await;
            self.begin_change(Some(frame.clone()))?;
            self.expect_scroll();
            return frame.reveal(element.unwrap_or_default()).await.map(|()| None);
        }
        if let Some(wheel_box) = frame.wheel_box(element, direction).await? {
            let scrolled = self.turn_wheel(&frame, on, wheel_box, direction, pixels).await?;
            if scrolled.moved {
                return Ok(Some(scrolled));
            }
        }
        match frame.scroll_nears_end(element, direction, pixels).await? {
            true => frame.watch_feed().await,
            false => frame.watch_timers(false).await,
        }
        self.begin_change(Some(frame.clone()))?;
        self.expect_scroll();
        frame.scroll(element, direction, pixels).await?;
        frame.await_timers().await;
        self.settle().await?;
        let position = frame.scroll_position().await.ok().flatten();
        Ok(position.map(|ScrollPosition { at, end, moved }| Scrolled {
            at,
            end,
            moved,
            is_at_end: if direction.goes_back() { at == 0 } else { at + 1 >= end },
        }))
    }

    /// Only what the page then shows tells whether the wheel moved anything.
    async fn turn_wheel(
        &mut self,
        frame: &Frame,
        on: Option<&Found>,
        mut wheel_box: [f64; 4],
        direction: Direction,
        pixels: Option<u32>,
    ) -> Result<Scrolled> {
        if let Some(found) = on.filter(|found| found.key().document != found.page.document()) {
            let measure = self.measure(&found.page, &[found.at]).await?.pop().flatten();
            wheel_box = measure.map_or(wheel_box, |measure| measure.r#box);
        }
        let [x, y, width, height] = wheel_box;
        let is_sideways = matches!(direction, Direction::Left | Direction::Right);
        let is_far = matches!(direction, Direction::Top | Direction::Bottom);
        let screen = if is_sideways { width } else { height };
        let far = if is_far { screen * FAR_SCREENS } else { pixels.map_or(screen * SCREEN_SHARE, f64::from) };
        let far = if direction.goes_back() { -far } else { far };
        let [across, down] = if is_sideways { [far, 0.0] } else { [0.0, far] };
        let turn = json!({"type": "mouseWheel", "x": x + width / 2.0, "y": y + height / 2.0, "deltaX": across, "deltaY": down});
        let mut scrolled = Scrolled::default();
        for _ in 0..if is_far { MOST_TURNS } else { 1 } {
            let before = self.page().await?.wording();
            frame.watch_feed().await;
            self.begin_change(Some(frame.clone()))?;
            self.expect_scroll();
            self.tab()?.cdp.send("Input.dispatchMouseEvent", turn.clone()).await?;
            frame.next_frame(super::DRAW_MS).await?;
            self.settle().await?;
            scrolled.is_at_end = self.page().await?.wording() == before;
            if scrolled.is_at_end {
                break;
            }
            scrolled.moved = true;
        }
        Ok(scrolled)
    }

    /// The top frame, unless nothing scrolls there and something does in a frame inside it.
    async fn frame_to_scroll(&mut self) -> Result<Frame> {
        let page = self.page().await?;
        let tab = self.tab()?;
        let inner =
            page.all().filter(|&at| page.node(at).role == "iframe" && page.node(at).is(Flags::IN_VIEW));
        let documents: Vec<u64> = [page.document()]
            .into_iter()
            .chain(inner.filter_map(|at| tab.document_in(page.key(at))))
            .collect();
        for &document in documents.iter().filter(|_| documents.len() > 1) {
            if tab.frame_of(document)?.has_scroller().await? {
                return tab.frame_of(document);
            }
        }
        tab.frame_of(page.document())
    }
}
