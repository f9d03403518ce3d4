//! Scrolling, and saying where it ended.

use eref_snapshots::{Cause, Flags};
use serde::Deserialize;
use serde_json::json;

use super::{Output, Run};
use crate::{
    Result,
    action::{Direction, On, Scroll},
    tab::Frame,
};

#[derive(Deserialize)]
struct ScrollPosition {
    at: u64,
    end: u64,
    moved: bool,
}

impl Run<'_> {
    pub(super) async fn scroll(&mut self, scroll: &Scroll) -> Result<Output> {
        let (frame, element) = match &scroll.on {
            Some(target) => self
                .element(&On::from(target.clone()))
                .await
                .map(|found| (found.frame.clone(), Some(found.key().element)))?,
            None => (self.frame_to_scroll().await?, None),
        };
        frame.watch_timers(false).await;
        let mark = self.start_input()?;
        self.unobserved = Some(Cause { scrolled: true, ..Cause::default() });
        frame.call::<()>("scroll", (element, scroll.direction, scroll.pixels)).await?;
        self.session.tab()?.settle(&mark, Some(frame.clone())).await?;
        self.finish_input(&mark)?;
        let Ok(ScrollPosition { at, end, moved }) = frame.call("scrollPosition", ()).await else {
            return Ok(Output::default());
        };
        let goes_back = matches!(scroll.direction, Direction::Up | Direction::Top | Direction::Left);
        let at_end = if goes_back { at == 0 } else { at + 1 >= end };
        self.session.news.push(match (at_end, moved) {
            _ if end == 0 => "nothing here scrolls that way: this is the end".into(),
            (false, _) => format!("scrolled to {at} of {end} px"),
            (true, true) => format!("reached the {}", if goes_back { "start" } else { "end" }),
            (true, false) => format!("already at the {}", if goes_back { "start" } else { "end" }),
        });
        Ok(Output { data: json!({"position": at, "limit": end, "atEnd": at_end}), ..Output::default() })
    }

    /// The top frame, unless nothing scrolls there and something does in a frame inside it.
    async fn frame_to_scroll(&mut self) -> Result<Frame> {
        let page = self.page().await?;
        let tab = self.session.tab()?;
        let inner =
            page.all().filter(|&at| page.node(at).role == "iframe" && page.node(at).is(Flags::IN_VIEW));
        let documents: Vec<u64> = [page.document()]
            .into_iter()
            .chain(inner.filter_map(|at| tab.document_in(page.key(at))))
            .collect();
        for &document in documents.iter().filter(|_| documents.len() > 1) {
            if tab.frame_of(document)?.call("hasScroller", ()).await? {
                return tab.frame_of(document);
            }
        }
        tab.frame_of(page.document())
    }
}
