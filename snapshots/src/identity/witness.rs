//! What the page itself checks again, at the moment when the input arrives.

use serde::Serialize;

use super::Identity;
use crate::{Page, figures};

/// Text that the page must still show when the input arrives. `browser/src/page/claim.js` checks it.
#[derive(Debug, Serialize)]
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
        if self.description.is_site_wide && !now.is_in_row {
            return Vec::new();
        }
        let row = page
            .row_of(at)
            .filter(|_| now.extent.len() > page.subtree(at).len() || now.is_in_row && page.is_whole_row(at))
            .map(|row| page.node(row).id);
        let key = now.key().map(|text| (text, row));
        let frame = now.frame.iter().chain(&now.current).map(|text| (text, None));
        let witnesses = key.chain(frame).filter(|(text, _)| text.node.document == page.key(at).document);
        witnesses
            .flat_map(|(text, row)| {
                let ticks = text.ticks
                    || figures::is_clock_running(&text.words, &text.words) && now.record.list_length <= 1;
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
            .collect()
    }
}
