//! Scrolling, and saying where it ended.

use clap::ValueEnum;
use eref_snapshots::Flags;

use super::prelude::*;
use crate::tab::Frame;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Scroll {
    /// Which way
    pub direction: Direction,
    /// How far; most of a screen if left out
    #[arg(value_name = "PX")]
    pub pixels: Option<u32>,
    /// Scroll this element, or the container that it is in; with into-view, just show it
    #[arg(long, value_name = "TARGET", required_if_eq("direction", "into-view"))]
    pub on: Option<Target>,
}

impl Arguments for Scroll {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        self.on.iter_mut().map(Operand::Target).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
    Top,
    Bottom,
    IntoView,
}

#[derive(Deserialize)]
struct ScrollPosition {
    at: u64,
    end: u64,
    moved: bool,
}

impl Command for Scroll {
    type Reach = CanInput;
    const ABOUT: &str = "Scroll the page, or the container that scrolls";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Quick, released: Refused, like: &[] };

    async fn run(scroll: &Self, mut act: Act<'_, CanInput>) -> Result<Output> {
        let (frame, element) = match act.optional_element()? {
            Some(found) => (found.frame.clone(), Some(found.key().element)),
            None => (frame_to_scroll(&mut act).await?, None),
        };
        if scroll.direction == Direction::IntoView {
            frame.watch_timers(false).await;
            act.begin_change(Some(frame.clone()))?;
            act.expect_scroll();
            return frame.call("reveal", (element,)).await.map(|()| Output::DONE);
        }
        let how = (element, scroll.direction, scroll.pixels);
        match frame.call("scrollNearsEnd", how).await? {
            true => frame.watch_feed().await,
            false => frame.watch_timers(false).await,
        }
        act.begin_change(Some(frame.clone()))?;
        act.expect_scroll();
        frame.call::<()>("scroll", how).await?;
        frame.await_timers().await;
        act.settle().await?;
        let Ok(ScrollPosition { at, end, moved }) = frame.call("scrollPosition", ()).await else {
            return Ok(Output::DONE);
        };
        let goes_back = matches!(scroll.direction, Direction::Up | Direction::Top | Direction::Left);
        let at_end = if goes_back { at == 0 } else { at + 1 >= end };
        act.note(match (at_end, moved) {
            _ if end == 0 => "nothing here scrolls that way: this is the end".into(),
            (false, _) => format!("scrolled to {at} of {end} px"),
            (true, true) => format!("reached the {}", if goes_back { "start" } else { "end" }),
            (true, false) => format!("already at the {}", if goes_back { "start" } else { "end" }),
        });
        Ok(Output::DONE.with_data(json!({"position": at, "limit": end, "atEnd": at_end})))
    }
}

/// The top frame, unless nothing scrolls there and something does in a frame inside it.
async fn frame_to_scroll(act: &mut Act<'_, CanInput>) -> Result<Frame> {
    let page = act.page().await?;
    let tab = act.tab()?;
    let inner = page.all().filter(|&at| page.node(at).role == "iframe" && page.node(at).is(Flags::IN_VIEW));
    let documents: Vec<u64> =
        [page.document()].into_iter().chain(inner.filter_map(|at| tab.document_in(page.key(at)))).collect();
    for &document in documents.iter().filter(|_| documents.len() > 1) {
        if tab.frame_of(document)?.call("hasScroller", ()).await? {
            return tab.frame_of(document);
        }
    }
    tab.frame_of(page.document())
}
