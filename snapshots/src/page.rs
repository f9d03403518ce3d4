//! One reading of a tab: the nodes of all its frames, in document order.

use std::{collections::HashMap, fmt, iter, ops::Range, sync::Mutex};

use once_cell::sync::OnceCell;
use serde::Deserialize;

use crate::{Flags, Node, identity::Leads, rows::Twins, sections::Outline, text};

/// What the reader found in one frame. The first node is the root.
#[derive(Clone, Debug, Deserialize)]
pub struct Document {
    /// Drawn at random for each document, so that no element of another can pass for one of its own.
    pub token: u64,
    pub url: String,
    pub title: String,
    pub nodes: Vec<Node>,
}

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
    /// Its position among its parent's children, from 0.
    nth: u32,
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
    pub(crate) derived: Derived,
}

/// Worked out on first use, since most of a long page is never shown.
#[derive(Debug, Default)]
pub(crate) struct Derived {
    pub steady: Vec<OnceCell<Option<Box<str>>>>,
    pub twins: OnceCell<Twins>,
    pub leads: Mutex<Leads>,
    pub outline: OnceCell<Outline>,
    pub clipped_names: OnceCell<HashMap<String, String>>,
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
            by_key: HashMap::new(),
            derived: Derived::default(),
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
        self.frames.push((document.token, document.url.clone()));
        for node in &document.nodes {
            let mut node = Node { depth: node.depth + depth, ..node.clone() };
            node.clean();
            if !in_view {
                node.flags.0 &= !Flags::IN_VIEW.0;
            }
            if node.is_text() && node.name.is_empty() {
                continue;
            }
            let key = Key { document: document.token, element: node.id };
            let framed = (node.role == "iframe").then(|| inner(key)).flatten();
            let (below, shown) = (node.depth + 1, node.is(Flags::IN_VIEW));
            if !node.is_text() {
                self.by_key.insert(key, self.nodes.len());
            }
            self.nodes.push(node);
            self.places.push(Place { parent: 0, end: 0, frame, nth: 0, owner: None });
            if let Some(framed) = framed {
                self.append(framed, below, shown, inner);
            }
        }
    }

    fn link(&mut self) {
        // Each open node, with the number of its children so far.
        let mut open: Vec<(usize, u32)> = Vec::new();
        for at in 0..=self.nodes.len() {
            let depth = self.nodes.get(at).map_or(0, |node| node.depth);
            while let Some((done, _)) = open.pop_if(|(node, _)| self.nodes[*node].depth >= depth) {
                self.places[done].end = at as u32;
            }
            if let Some((parent, children)) = open.last_mut() {
                let around = &self.nodes[*parent];
                let owns = around.is_control() && !around.is_frame_for_content();
                self.places[at].owner = if owns { Some(*parent as u32) } else { self.places[*parent].owner };
                self.places[at].parent = *parent as u32;
                self.places[at].nth = *children;
                *children += 1;
            }
            open.push((at, 0));
        }
        self.derived.steady.resize_with(self.nodes.len(), OnceCell::new);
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

    /// Whether the page's text, or a control's name or value, has these words, whatever their case and spacing.
    pub fn shows(&self, words: &str) -> bool {
        let words = text::fold_case(words);
        let has_words = |text: &str| text::fold_case(text).contains(&words);
        has_words(&self.text_of(self.all()))
            || self
                .controls(self.all())
                .any(|at| has_words(&self.nodes[at].name) || has_words(self.nodes[at].value()))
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

    pub(crate) fn join(&self, pieces: impl Iterator<Item = usize>) -> String {
        let mut joined = String::new();
        let mut previous = None;
        for at in pieces {
            let node = &self.nodes[at];
            let follows = |before: usize| (before + 1..at).all(|between| !self.nodes[between].is_text());
            let apart = |before: usize| {
                (before + 1..=at).any(|n| {
                    self.nodes[n].is(Flags::SPACED)
                        || self.nodes[n].is(Flags::BREAK)
                        || self.nodes[n].role == "img"
                })
            };
            if previous.is_some_and(|before| apart(before) || !follows(before)) {
                joined.push(' ');
            }
            joined.push_str(node.name.trim_start());
            previous = Some(at);
        }
        joined
    }

    pub(crate) fn parent(&self, at: usize) -> Option<usize> {
        (at > 0).then(|| self.places[at].parent as usize)
    }

    pub(crate) fn ancestors(&self, at: usize) -> impl Iterator<Item = usize> {
        iter::successors(self.parent(at), |&up| self.parent(up))
    }

    pub(crate) fn children(&self, at: usize) -> impl Iterator<Item = usize> {
        let end = self.places[at].end as usize;
        let within = move |child: usize| (child < end).then_some(child);
        iter::successors(within(at + 1), move |&child| within(self.places[child].end as usize))
    }

    pub(crate) fn nth(&self, at: usize) -> usize {
        self.places[at].nth as usize
    }

    pub(crate) fn owner(&self, at: usize) -> Option<usize> {
        self.places[at].owner.map(|owner| owner as usize)
    }

    /// Whether a node stands for a whole document or its main content.
    pub(crate) fn is_top(&self, at: usize) -> bool {
        matches!(&*self.nodes[at].role, "document" | "main" | "iframe")
    }
}
