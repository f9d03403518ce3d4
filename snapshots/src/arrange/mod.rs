//! Rebuilding a document's tree as a person sees it, where the DOM says otherwise.
//!
//! Afterwards each row on the screen is one subtree, and rows stand in the order in which they are drawn.
//! Everything else in this crate can then go by the tree alone.

mod loose;
mod split;

use crate::{Document, Flags, Node, rect::Rect};

/// A child with more nodes than this is a panel, which keeps its place whatever style positions it.
const CELL_NODES: usize = 8;

struct Tree {
    nodes: Vec<Node>,
    children: Vec<Vec<usize>>,
    /// As the DOM has it.
    parents: Vec<usize>,
    contents: Vec<Content>,
}

/// What a subtree holds, as the DOM has it.
#[derive(Clone, Copy, Default)]
struct Content {
    nodes: usize,
    first_control: Option<usize>,
    /// It has text that is neither in a control nor the label of one.
    has_words: bool,
}

/// The document's nodes, in the order and at the depth at which they are seen.
pub(crate) fn arrange(document: &Document) -> Vec<Node> {
    let mut tree = Tree::of(document);
    let count = tree.nodes.len();
    (0..count).for_each(|list| tree.put_in_drawn_order(list));
    tree.join_split_rows();
    (0..count).for_each(|list| tree.gather_loose_rows(list));
    tree.flatten()
}

impl Tree {
    fn of(document: &Document) -> Self {
        let (mut nodes, mut parents, mut open) = (Vec::<Node>::new(), Vec::new(), Vec::<usize>::new());
        for node in document.nodes.iter().filter(|node| !node.is_text() || !node.name.is_empty()) {
            while open.pop_if(|outer| nodes[*outer].depth >= node.depth).is_some() {}
            parents.push(open.last().copied().unwrap_or(0));
            open.push(nodes.len());
            nodes.push(node.clone());
        }
        let mut children = vec![Vec::new(); nodes.len()];
        (1..nodes.len()).for_each(|at| children[parents[at]].push(at));
        let mut contents = vec![Content::default(); nodes.len()];
        for (at, node) in nodes.iter().enumerate().rev() {
            let inside = || children[at].iter().map(|&child: &usize| contents[child]);
            let is_caption = node.is_control() && !node.is_frame_for_content();
            contents[at] = Content {
                nodes: 1 + inside().map(|inner| inner.nodes).sum::<usize>(),
                first_control: is_caption.then_some(at).or(inside().find_map(|inner| inner.first_control)),
                has_words: !is_caption && (node.is_wording() || inside().any(|inner| inner.has_words)),
            };
        }
        Tree { nodes, children, parents, contents }
    }

    fn flatten(self) -> Vec<Node> {
        let mut flat = Vec::with_capacity(self.nodes.len());
        let mut nodes: Vec<Option<Node>> = self.nodes.into_iter().map(Some).collect();
        let mut waiting = if nodes.is_empty() { vec![] } else { vec![(0, 0)] };
        while let Some((at, depth)) = waiting.pop() {
            flat.extend(nodes[at].take().map(|node| Node { depth, ..node }));
            waiting.extend(self.children[at].iter().rev().map(|&child| (child, depth + 1)));
        }
        flat
    }

    fn rect(&self, at: usize) -> Rect {
        self.nodes[at].rect
    }

    /// Sorts the rows or cells of a list that places them by style, as a data grid does.
    fn put_in_drawn_order(&mut self, list: usize) {
        let children = &self.children[list];
        let all = |test: &dyn Fn(usize) -> bool| children.iter().all(|&child| test(child));
        let is_placed = |child: usize| self.nodes[child].is(Flags::PLACED);
        if children.len() < 2 || !children.iter().any(|&child| is_placed(child)) {
            return;
        }
        let is_row =
            |child: usize| self.nodes[child].is(Flags::REPEATED) && self.rect(child).height < Rect::TALL;
        let are_alike = all(&|child| {
            is_row(child) || self.nodes[child].is_item() || self.nodes[child].is(Flags::IN_DRAWING)
        });
        let are_cells = all(&|child| {
            is_placed(child)
                && self.contents[child].nodes <= CELL_NODES
                && self.rect(child).height < Rect::TALL
        });
        if (are_alike || are_cells)
            && let Some(lines) = self.screen_lines(children)
        {
            self.children[list] = lines.concat();
        }
    }

    /// `nodes` by the line that they are drawn on, each line from left to right.
    fn screen_lines(&self, nodes: &[usize]) -> Option<Vec<Vec<usize>>> {
        if !nodes.iter().all(|&at| self.rect(at).is_known()) {
            return None;
        }
        let mut downwards = nodes.to_vec();
        downwards.sort_by_key(|&at| self.rect(at).middle());
        let mut lines: Vec<Vec<usize>> = Vec::new();
        for at in downwards {
            match lines.last_mut().filter(|line| self.rect(line[0]).shares_line(self.rect(at))) {
                Some(line) => line.push(at),
                None => lines.push(vec![at]),
            }
        }
        lines.iter_mut().for_each(|line| line.sort_by_key(|&at| self.rect(at).left));
        Some(lines)
    }

    /// The role and name of the first control in a subtree.
    fn caption(&self, at: usize) -> Option<(&str, &str)> {
        self.contents[at]
            .first_control
            .map(|control| (&*self.nodes[control].role, &*self.nodes[control].name))
    }
}
