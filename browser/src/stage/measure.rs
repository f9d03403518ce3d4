//! Where elements are on the screen.

use std::collections::HashMap;

use eref_snapshots::Page;
use serde::Deserialize;

use super::Run;
use crate::Result;

#[derive(Clone, Default, Deserialize)]
pub(crate) struct Measure {
    pub tag: String,
    pub text: String,
    /// Left, top, width and height in the top frame's viewport.
    pub r#box: [f64; 4],
    /// A modal lies over it.
    pub covered: bool,
}

#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Offset {
    pub x: f64,
    pub y: f64,
    #[serde(default)]
    pub scale: f64,
}

impl Run<'_> {
    pub(super) async fn scroll_offset(&self) -> Result<Offset> {
        self.session.tab()?.top_frame().await?.call("scrollOffset", ()).await
    }

    pub(super) async fn measure(&self, page: &Page, elements: &[usize]) -> Result<Vec<Option<Measure>>> {
        let tab = self.session.tab()?;
        let mut by_document: HashMap<u64, Vec<usize>> = HashMap::new();
        for (index, &at) in elements.iter().enumerate() {
            by_document.entry(page.key(at).document).or_default().push(index);
        }
        let mut all = vec![None; elements.len()];
        for (document, indexes) in by_document {
            let ids: Vec<u32> = indexes.iter().map(|&index| page.key(elements[index]).element).collect();
            let mut measures: Vec<Option<Measure>> = tab.frame_of(document)?.call("measure", (ids,)).await?;
            for iframe in page.iframes_around(elements[indexes[0]]).map(|at| page.key(at)) {
                let Some(origin): Option<Offset> =
                    tab.frame_of(iframe.document)?.call("frameOrigin", (iframe.element,)).await?
                else {
                    continue;
                };
                for measure in measures.iter_mut().flatten() {
                    let [x, y, width, height] = measure.r#box.map(|length| length * origin.scale);
                    measure.r#box = [origin.x + x, origin.y + y, width, height];
                }
            }
            indexes.into_iter().zip(measures).for_each(|(index, measure)| all[index] = measure);
        }
        Ok(all)
    }
}
