//! What the page itself checks again, at the moment when the input arrives.

use serde::Serialize;

use super::{Identity, Scope};
use crate::{Flags, Page, records::Text};

/// Text that the page must still show when the input arrives. `page/src/guarding/unchanged.ts` checks it.
#[derive(Debug, Serialize, ts_rs::TS)]
pub struct Witness {
    /// The element that showed it.
    element: u32,
    /// For a text of the control's row: that row, or 0 if only the line that they share ties the two.
    row: Option<u32>,
    /// Its figures may change.
    ticks: bool,
}

impl Identity {
    /// The texts in the element's own document on which its identity rests, as `page` has them.
    pub fn witnesses(&self, page: &Page, at: usize) -> Vec<Witness> {
        let now = page.describe(at);
        // A link goes by its address, but a list may give the node of its row to another.
        if matches!(now.scope, Scope::Site | Scope::Link) && !now.is_in_row {
            return Vec::new();
        }
        let row = page
            .row_of(at)
            .filter(|_| now.extent.len() > page.subtree(at).len() || now.is_in_row && page.is_whole_row(at))
            .map(|row| page.node(row).id);
        let record = now.facts().chain(now.captions()).map(|text| (text, row));
        let pane = now.around.iter().filter(|_| !now.is_in_row);
        let setting =
            now.frame.iter().chain(&now.chosen).chain(pane).chain(&*now.header).map(|text| (text, None));
        // An id vouches for a row whose text is about to change again.
        let has_id = now.record.ids.own().next().is_some();
        let bears_id = |&node: &usize| {
            let mut attributes = page.node(node).details().ids.iter().filter_map(|it| it.split_once('='));
            attributes.any(|(name, value)| name != "id" && now.record.ids.own().any(|id| id.value == value))
        };
        // Where the page can check the id itself, that stands in for the texts which keep being rewritten.
        let id_bearer = now.extent.clone().filter(|_| now.is_in_row).find(bears_id);
        let is_rewritten =
            |text: &Text| now.extent.contains(&text.at) && page.node(text.at).details().writes > 1;
        let stands_still = |text: &Text| {
            !(text.grows
                || (id_bearer.is_some() && is_rewritten(text))
                || text.floats
                || !text.stamp.is_empty()
                || (text.rotates && (has_id || !now.is_in_row)))
        };
        let witnesses = record.chain(setting);
        witnesses
            .filter(|(text, _)| text.node.document == page.key(at).document && stands_still(text))
            .flat_map(|(text, row)| {
                let ticks = text.ticks || (has_id && page.node(text.at).is(Flags::TICKS));
                // A control's words are in the elements inside it.
                let inside = page.subtree(text.at).filter(|_| page.node(text.at).is_control());
                let words = inside
                    .filter(|&inner| page.node(inner).is_text() && !page.node(inner).is_restless())
                    .take(4);
                [text.at].into_iter().chain(words).map(move |node| Witness {
                    element: page.node(node).id,
                    row,
                    ticks,
                })
            })
            .chain(id_bearer.map(|node| Witness { element: page.node(node).id, row, ticks: false }))
            .collect()
    }
}
