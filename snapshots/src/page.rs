//! One reading of a tab: the nodes of all its frames, in the order in which they are seen.

use std::{fmt, iter, ops::Range};

use foldhash::{HashMap, HashSet};

use crate::{Document, Flags, Node, address, arrange::arrange, cache::Cache, text};

/// An element, for as long as its document lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub document: u64,
    pub element: u32,
}

#[derive(Debug)]
struct Place {
    parent: u32,
    /// One past its last descendant.
    end: u32,
    frame: u32,
    /// The child of its parent that comes before it.
    previous: Option<u32>,
    /// The nearest control around it that takes its name from what it holds.
    owner: Option<u32>,
}

/// Nodes are addressed by their index, so a subtree is a range.
pub struct Page {
    pub url: String,
    pub title: String,
    pub(crate) nodes: Vec<Node>,
    places: Vec<Place>,
    frames: Vec<(u64, String)>,
    by_key: HashMap<Key, usize>,
    /// Its place in the tab's history, which stays when a script rewrites the address in place.
    pub(crate) entry: String,
    /// One of its frames has just shown that it is busy, or has yet to draw itself.
    pub is_loading: bool,
    pub(crate) cache: Cache,
}

/// One line for each node, as tests show a page that broke a rule.
impl fmt::Debug for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:?} {:?}", self.title, self.url)?;
        self.nodes.iter().try_for_each(|node| writeln!(f, "{node:?}"))
    }
}

impl Page {
    /// Joins `top` with the documents in its iframes, which `inner` gives by their iframe's key.
    pub fn new<'a>(top: &'a Document, inner: &dyn Fn(Key) -> Option<&'a Document>) -> Self {
        let mut page = Page {
            url: top.url.clone(),
            title: text::clean(&top.title),
            nodes: Vec::with_capacity(top.nodes.len()),
            places: Vec::with_capacity(top.nodes.len()),
            frames: Vec::new(),
            by_key: HashMap::default(),
            entry: top.entry.clone(),
            is_loading: false,
            cache: Cache::default(),
        };
        page.append(top, 0, true, inner);
        page.link();
        page
    }

    fn append<'a>(
        &mut self,
        document: &'a Document,
        depth: u32,
        in_view: bool,
        inner: &dyn Fn(Key) -> Option<&'a Document>,
    ) {
        let frame = self.frames.len() as u32;
        // An advert in another site's frame is not worth waiting for.
        self.is_loading |= document.loading && address::origin(&document.url) == address::origin(&self.url);
        self.frames.push((document.token, document.url.clone()));
        for mut node in arrange(document) {
            node.depth += depth;
            if !in_view {
                node.flags.0 &= !Flags::IN_VIEW.0;
            }
            let key = Key { document: document.token, element: node.id };
            let framed = (node.role == "iframe").then(|| inner(key)).flatten();
            let (below, shown) = (node.depth + 1, node.is(Flags::IN_VIEW));
            if !node.is_text() {
                self.by_key.entry(key).or_insert(self.nodes.len());
            }
            self.nodes.push(node);
            self.places.push(Place { parent: 0, end: 0, frame, previous: None, owner: None });
            if let Some(framed) = framed {
                self.append(framed, below, shown, inner);
            }
        }
    }

    fn link(&mut self) {
        // Each open node, with its last child so far.
        let mut open: Vec<(usize, Option<u32>)> = Vec::new();
        for at in 0..=self.nodes.len() {
            let depth = self.nodes.get(at).map_or(0, |node| node.depth);
            while let Some((done, _)) = open.pop_if(|(node, _)| self.nodes[*node].depth >= depth) {
                self.places[done].end = at as u32;
            }
            if let Some((parent, last_child)) = open.last_mut() {
                let around = &self.nodes[*parent];
                let owns = around.is_control() && !around.is_frame_for_content();
                self.places[at].owner = if owns { Some(*parent as u32) } else { self.places[*parent].owner };
                self.places[at].parent = *parent as u32;
                self.places[at].previous = last_child.replace(at as u32);
            }
            open.push((at, None));
        }
    }

    pub fn node(&self, at: usize) -> &Node {
        &self.nodes[at]
    }

    pub fn key(&self, at: usize) -> Key {
        Key { document: self.frames[self.places[at].frame as usize].0, element: self.nodes[at].id }
    }

    pub fn index_of(&self, key: Key) -> Option<usize> {
        self.by_key.get(&key).copied()
    }

    /// The token of the top document.
    pub fn document(&self) -> u64 {
        self.frames[0].0
    }

    /// Whether another reading shows the same view of the same document, whatever its query. What differs
    /// is then told as a change.
    pub fn is_same_view(&self, other: &Page) -> bool {
        fn view(page: &Page) -> Vec<Option<&str>> {
            address::route(&page.url).split('#').map(|part| part.split(['?', '=']).next()).collect()
        }
        self.document() == other.document() && (self.is_same_visit(other) || view(self) == view(other))
    }

    /// Whether another reading has the same address, or one that was rewritten in place.
    pub fn is_same_visit(&self, other: &Page) -> bool {
        address::route(&self.url) == address::route(&other.url)
            || (!self.entry.is_empty() && (self.document(), &self.entry) == (other.document(), &other.entry))
    }

    /// The address of the frame that a node is in.
    pub fn frame_url(&self, at: usize) -> &str {
        &self.frames[self.places[at].frame as usize].1
    }

    pub fn all(&self) -> Range<usize> {
        0..self.nodes.len()
    }

    /// A node and its descendants.
    pub fn subtree(&self, at: usize) -> Range<usize> {
        at..self.places[at].end as usize
    }

    /// What a node stands for when it is asked for: its subtree, or for a heading its section.
    pub fn extent(&self, at: usize) -> Range<usize> {
        let own = self.subtree(at);
        let is_under = |node: usize| self.headings_over(node).any(|heading| heading == at);
        match self.nodes[at].is_heading() {
            true => at..(own.end..self.nodes.len()).find(|&node| !is_under(node)).unwrap_or(self.nodes.len()),
            false => own,
        }
    }

    /// Whether text is still being written into the page, piece by piece.
    pub fn is_streaming(&self) -> bool {
        self.nodes.iter().any(|node| node.is(Flags::GROWS))
    }

    /// Whether this is the view that `earlier` showed, with no text gone and no control added.
    pub fn has_only_added_text(&self, earlier: &Page) -> bool {
        let texts = self.texts();
        let is_kept = |node: &Node| !node.is_text() || node.is_restless() || texts.contains(&*node.name);
        earlier.nodes.iter().all(is_kept)
            && self.controls(self.all()).all(|at| earlier.index_of(self.key(at)).is_some())
    }

    /// On a page with few controls, nothing that is left out is worth the call that asks for it.
    pub(crate) fn is_busy(&self) -> bool {
        self.controls(self.all()).nth(30).is_some()
    }

    pub(crate) fn texts(&self) -> HashSet<&str> {
        self.nodes.iter().filter(|node| !node.is_control()).map(|node| node.name.as_str()).collect()
    }

    pub fn controls(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        range.filter(|&at| self.nodes[at].is_control())
    }

    /// The iframes around a node, innermost first.
    pub fn iframes_around(&self, at: usize) -> impl Iterator<Item = usize> {
        self.ancestors(at).filter(|&up| self.nodes[up].role == "iframe")
    }

    /// The visible text in `range`, on one line.
    pub fn text_of(&self, range: Range<usize>) -> String {
        self.join(range.filter(|&at| self.nodes[at].is_text()))
    }

    pub fn join(&self, pieces: impl Iterator<Item = usize>) -> String {
        let mut joined = String::new();
        let mut previous = None;
        for at in pieces {
            if previous.is_some_and(|before| self.stand_apart(before, at)) {
                joined.push(' ');
            }
            joined.push_str(self.nodes[at].name.trim_start());
            previous = Some(at);
        }
        joined
    }

    /// Whether a space, a picture or other text comes between two texts.
    pub(crate) fn stand_apart(&self, before: usize, at: usize) -> bool {
        let parts = |node: &Node| {
            node.is(Flags::SPACED) || node.is(Flags::BREAK) || node.role == "img" || node.is_cell()
        };
        before >= at
            || !self.nodes[before].is_text()
            || self.nodes[before + 1..=at].iter().any(parts)
            || self.nodes[before + 1..at].iter().any(Node::is_text)
    }

    pub fn parent(&self, at: usize) -> Option<usize> {
        (at > 0).then(|| self.places[at].parent as usize)
    }

    pub fn ancestors(&self, at: usize) -> impl Iterator<Item = usize> + Clone {
        iter::successors(self.parent(at), |&up| self.parent(up))
    }

    /// A node and its ancestors.
    pub fn lineage(&self, at: usize) -> impl Iterator<Item = usize> + Clone {
        iter::once(at).chain(self.ancestors(at))
    }

    /// As a [`Document`] that reads as this page, for tests.
    pub fn to_json(&self) -> serde_json::Value {
        let node = |node: &Node| {
            let mut details = serde_json::json!(node.details());
            let blank = serde_json::json!(crate::Details::default());
            details
                .as_object_mut()
                .into_iter()
                .for_each(|all| all.retain(|name, value| blank[name] != *value));
            serde_json::json!([node.depth, node.role, node.id, node.flags.0, node.name, details])
        };
        let boxes =
            self.nodes.iter().flat_map(|it| [it.rect.left, it.rect.top, it.rect.width, it.rect.height]);
        serde_json::json!({"nodes": self.nodes.iter().map(node).collect::<Vec<_>>(), "boxes": boxes.collect::<Vec<_>>()})
    }

    pub(crate) fn children(&self, at: usize) -> impl Iterator<Item = usize> {
        let end = self.places[at].end as usize;
        let within = move |child: usize| (child < end).then_some(child);
        iter::successors(within(at + 1), move |&child| within(self.places[child].end as usize))
    }

    /// The children of a node's parent that come before it, nearest first.
    pub(crate) fn earlier_siblings(&self, at: usize) -> impl Iterator<Item = usize> {
        let previous = |&node: &usize| self.places[node].previous.map(|before| before as usize);
        iter::successors(previous(&at), previous)
    }

    pub(crate) fn later_siblings(&self, at: usize) -> impl Iterator<Item = usize> {
        let end = self.parent(at).map_or(0, |parent| self.subtree(parent).end);
        let next = move |&node: &usize| Some(self.subtree(node).end).filter(|&next| next < end);
        iter::successors(next(&at), next)
    }

    /// Whether a text goes on with the words before it, in the same block.
    pub(crate) fn continues_line(&self, at: usize) -> bool {
        at > 0 && self.nodes[at - 1].is_text() && !self.nodes[at].is(Flags::BREAK)
    }

    pub(crate) fn owner(&self, at: usize) -> Option<usize> {
        self.places[at].owner.map(|owner| owner as usize)
    }

    /// Whether a node stands for a whole document or its main content.
    pub(crate) fn is_top(&self, at: usize) -> bool {
        matches!(&*self.nodes[at].role, "document" | "main" | "iframe")
    }
}
