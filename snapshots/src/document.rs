//! One frame's nodes.

use serde::Deserialize;

use crate::{Node, rect::Rect};

/// What the reader found in one frame. The first node is the root.
#[derive(Debug, PartialEq, Deserialize)]
#[serde(from = "SentDocument")]
pub struct Document {
    /// Drawn at random for each document, so that no element of another can pass for one of its own.
    pub token: u64,
    pub url: String,
    pub title: String,
    /// Its place in the history, which stays when a script rewrites the address in place.
    pub entry: String,
    /// It has just shown that it is busy, or has yet to draw itself.
    pub loading: bool,
    pub nodes: Vec<Node>,
}

/// A document as the page sends it.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct SentDocument {
    pub token: u64,
    pub url: String,
    pub title: String,
    pub entry: String,
    pub loading: bool,
    pub nodes: Vec<Node>,
    /// Where each of `nodes` is drawn: its left, top, width and height.
    pub boxes: Vec<i32>,
}

impl From<SentDocument> for Document {
    fn from(SentDocument { token, url, title, entry, loading, nodes, boxes }: SentDocument) -> Self {
        let mut rects =
            boxes.chunks_exact(4).map(|b| Rect { left: b[0], top: b[1], width: b[2], height: b[3] });
        let nodes = nodes.into_iter().map(|node| node.cleaned(rects.next().unwrap_or_default())).collect();
        Document { token, url, title, entry, loading, nodes }
    }
}
