//! One frame's nodes, and how each reading of the frame is made from the one before.

use serde::Deserialize;

use crate::{Node, rect::Rect};

/// What the reader found in one frame. The first node is the root.
#[derive(Debug, PartialEq)]
pub struct Document {
    /// Drawn at random for each document, so that no element of another can pass for one of its own.
    pub token: u64,
    pub url: String,
    pub title: String,
    pub nodes: Vec<Node>,
}

/// A reading as the page sends it: only the nodes that the last reading lacks.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Patch {
    pub(crate) token: u64,
    pub(crate) url: String,
    pub(crate) title: String,
    pub(crate) kept: Vec<Kept>,
    pub(crate) nodes: Vec<Node>,
    /// Where each of `nodes` is drawn: its left, top, width and height.
    pub(crate) boxes: Vec<i32>,
}

/// A run of the last reading's nodes.
#[derive(Debug, Deserialize)]
pub(crate) struct Kept {
    /// Where it begins now, and where it began then.
    at: usize,
    from: usize,
    count: usize,
}

impl Patch {
    /// `None` if it keeps nodes that `earlier` does not have.
    pub fn apply(self, earlier: Option<&Document>) -> Option<Document> {
        let Patch { token, url, title, kept, nodes: fresh, boxes } = self;
        let earlier = earlier.filter(|earlier| earlier.token == token).map_or(&[][..], |it| &it.nodes);
        let mut nodes = Vec::with_capacity(earlier.len().max(fresh.len()));
        let mut rects =
            boxes.chunks_exact(4).map(|b| Rect { left: b[0], top: b[1], width: b[2], height: b[3] });
        let mut fresh = fresh.into_iter().map(|node| node.cleaned(rects.next().unwrap_or_default()));
        for Kept { at, from, count } in kept {
            nodes.extend(fresh.by_ref().take(at.checked_sub(nodes.len())?));
            nodes.extend_from_slice(earlier.get(from..)?.get(..count)?);
        }
        nodes.extend(fresh);
        Some(Document { token, url, title, nodes })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn patch(token: u64, kept: &[[usize; 3]], names: &[&str]) -> Patch {
        let nodes: Vec<_> = names.iter().map(|name| json!([1, "text", 1, 0, name])).collect();
        serde_json::from_value(json!({"token": token, "kept": kept, "nodes": nodes})).unwrap()
    }

    #[test]
    fn fresh_nodes_fill_the_places_between_the_kept_ones() {
        let first = patch(1, &[], &["a", "b", "c", "d"]).apply(None).unwrap();
        let second = patch(1, &[[1, 2, 2], [3, 0, 1]], &[" x\n", "y"]).apply(Some(&first)).unwrap();
        assert_eq!(
            second.nodes.iter().map(|node| &*node.name).collect::<Vec<_>>(),
            ["x", "c", "d", "a", "y"]
        );
        assert_eq!(patch(1, &[[0, 3, 2]], &[]).apply(Some(&first)), None);
        assert_eq!(patch(2, &[[0, 0, 1]], &[]).apply(Some(&first)), None);
    }
}
