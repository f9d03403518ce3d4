//! The part of a page behind a fold's ref.

use std::ops::Range;

use smol_str::SmolStr;

use crate::{Key, Page, address::route};

/// A fold's part of the page, kept so that it can be found in a later reading.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fold {
    page: String,
    first: Bound,
    last: Bound,
    /// Whether it hid prose as well.
    pub text: bool,
}

#[derive(Clone, Debug, PartialEq)]
struct Bound {
    key: Key,
    role: SmolStr,
    name: SmolStr,
    at: usize,
}

impl Fold {
    pub fn new(page: &Page, first: usize, last: usize, text: bool) -> Self {
        let bound = |at| Bound {
            key: page.key(at),
            role: page.node(at).role.clone(),
            name: page.node(at).name.clone(),
            at,
        };
        Fold { page: route(&page.url).to_owned(), first: bound(first), last: bound(last), text }
    }

    pub fn range(&self, page: &Page) -> Option<Range<usize>> {
        if route(&page.url) != self.page {
            return None;
        }
        // If one end has left the page, the fold reaches as far from the other as it did.
        let length = self.last.at - self.first.at;
        let (first, last) = match (self.first.find(page), self.last.find(page)) {
            (Some(first), Some(last)) if first <= last => (first, last),
            (Some(first), _) => (first, (first + length).min(page.all().end - 1)),
            (None, Some(last)) => (last.saturating_sub(length), last),
            (None, None) => return None,
        };
        // What follows its last line is the fold's too, up to whatever the next line shows.
        let starts_line = |&at: &usize| {
            let node = page.node(at);
            node.is_control()
                || node.is_heading()
                || node.role == "alert"
                || (self.text && node.is_text() && page.owner(at).is_none())
        };
        Some(first..(last + 1..page.all().end).find(starts_line).unwrap_or(page.all().end))
    }
}

impl Bound {
    fn find(&self, page: &Page) -> Option<usize> {
        let alike =
            page.all().filter(|&at| page.node(at).name == self.name && page.node(at).role == self.role);
        alike.min_by_key(|&at| (page.key(at) != self.key, at.abs_diff(self.at)))
    }
}
