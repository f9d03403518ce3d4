//! Finding the element at a point of the viewport.

use eref_snapshots::{Flags, Key};

use super::{Found, Run};
use crate::{Code, Error, Result, tab::AtPoint};

impl Run<'_> {
    /// The innermost control there, in whichever frame; or else the innermost element.
    pub(super) async fn at_point(&mut self, x: u32, y: u32) -> Result<Found> {
        let (mut document, mut point) = (self.page().await?.document(), [x, y].map(f64::from));
        loop {
            let frame = self.session.tab()?.frame_of(document)?;
            let hit: Option<AtPoint> = frame.elements_at(point).await?;
            let Some(AtPoint { around, offsets, inner }) = hit else {
                let [width, height] = frame.viewport_size().await?;
                let what = format!("point={x},{y} is outside the viewport of {width} by {height} px");
                return Err(Error::new(
                    Code::TargetNotFound,
                    what,
                    "Scroll first, and take a new `screenshot`",
                ));
            };
            let page = self.page().await?;
            let node = |(element, offset)| Some((page.index_of(Key { document, element })?, offset));
            let nodes: Vec<_> = around.into_iter().zip(offsets).filter_map(node).collect();
            let control = nodes.iter().find(|&&(at, _)| inner.is_none() && page.node(at).is(Flags::CONTROL));
            let unreadable = || {
                Error::new(
                    Code::TargetNotFound,
                    format!("what is at point={x},{y} cannot be read"),
                    "Take a `snapshot`, and use a ref",
                )
            };
            let &(at, offset) = control.or(nodes.first()).ok_or_else(unreadable)?;
            // A frame that the policy keeps from being read takes no input either.
            (document, point) = match inner {
                Some(inner) => (self.session.tab()?.document_in(page.key(at)).ok_or_else(unreadable)?, inner),
                None => {
                    let mut found = self.found(&page, at, false)?;
                    found.offset = Some(offset);
                    return Ok(found);
                }
            };
        }
    }
}
