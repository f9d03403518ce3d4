//! Where elements are on the screen.

use std::collections::HashMap;

use super::Run;
use crate::{
    Result,
    tab::{Measure, Offset},
};
use eref_snapshots::Page;

impl Run<'_> {
    pub(super) async fn scroll_offset(&self) -> Result<Offset> {
        self.session.tab()?.top_frame().await?.scroll_offset().await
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
            let mut measures: Vec<Option<Measure>> = tab.frame_of(document)?.measure(&ids).await?;
            for iframe in page.iframes_around(elements[indexes[0]]).map(|at| page.key(at)) {
                let Some(origin): Option<Offset> =
                    tab.frame_of(iframe.document)?.frame_origin(iframe.element).await?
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
