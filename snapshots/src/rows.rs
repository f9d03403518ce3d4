//! Twins, and the row whose text tells one from another.

use std::{borrow::Cow, collections::HashMap, ops::Range};

use crate::{Flags, Page, steady};

/// A part of the page larger than this is a region, not a row.
const ROW_NODES: usize = 400;
/// The most that a row with no element of its own can hold.
const LOOSE_ROW_NODES: usize = 30;

/// Where the text of a control's row is, measured from the control so that it can be found again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reach {
    /// The ancestor this many levels up.
    Around(usize),
    /// Rows with no element of their own: within that ancestor, back to the twin before.
    Before(usize),
    /// Like `Before`, but only back to the last button that text follows: rows need not share a caption.
    JustBefore(usize),
    /// Like `Before`, but on to the next twin.
    After(usize),
    /// Like `After`, but only on to the next button, whatever its caption.
    JustAfter(usize),
}

impl Reach {
    pub fn levels(self) -> usize {
        let (Reach::Around(levels)
        | Reach::Before(levels)
        | Reach::JustBefore(levels)
        | Reach::After(levels)
        | Reach::JustAfter(levels)) = self;
        levels
    }
}

/// The elements of a page, grouped by role and lasting name.
#[derive(Debug)]
pub(crate) struct Twins {
    groups: Vec<Vec<usize>>,
    group_of: Vec<usize>,
    by_name: HashMap<(String, String), usize>,
}

impl Page {
    /// The name by which a control stays itself. One that is a whole row keeps it while its clock ticks.
    pub(crate) fn lasting_name(&self, at: usize) -> Cow<'_, str> {
        let node = &self.nodes[at];
        let pieces = || self.subtree(at).filter(|&piece| self.nodes[piece].is_text());
        let can_be_row = node.is_item() || node.role == "link";
        if !node.is_control() && node.name.is_empty() {
            // What is no control has no name of its own, and goes by its first words.
            let said = pieces().take(4).map(|piece| self.steady(piece).unwrap_or_default());
            return said.collect::<Vec<_>>().join(" ").into();
        }
        if can_be_row && pieces().nth(1).is_some() {
            let is_serial = |piece: usize| {
                !self.nodes[piece].is(Flags::LIVE) && steady::is_whole_number(self.said(piece))
            };
            let lasting = |piece| self.steady(piece).or_else(|| is_serial(piece).then(|| self.said(piece)));
            let name = pieces().filter_map(lasting).collect::<Vec<_>>().join(" ");
            if !name.is_empty() {
                return name.into();
            }
        }
        Cow::Borrowed(&node.name)
    }

    fn twin_groups(&self) -> &Twins {
        self.derived.twins.get_or_init(|| {
            // The first group is empty: it serves for what no ref can name, and for a name that nothing has.
            let mut twins = Twins {
                groups: vec![Vec::new()],
                group_of: vec![0; self.nodes.len()],
                by_name: HashMap::new(),
            };
            for at in self.all().filter(|&at| self.nodes[at].is_control() || self.nodes[at].is(Flags::PINNED))
            {
                let name = (self.nodes[at].role.clone(), self.lasting_name(at).into_owned());
                let group = *twins.by_name.entry(name).or_insert_with(|| {
                    twins.groups.push(Vec::new());
                    twins.groups.len() - 1
                });
                twins.groups[group].push(at);
                twins.group_of[at] = group;
            }
            twins
        })
    }

    /// The elements with this role and lasting name, in document order.
    pub(crate) fn named(&self, role: &str, name: &str) -> &[usize] {
        let twins = self.twin_groups();
        &twins.groups[twins.by_name.get(&(role.to_owned(), name.to_owned())).copied().unwrap_or(0)]
    }

    /// An element and its twins.
    pub(crate) fn twins(&self, at: usize) -> &[usize] {
        let twins = self.twin_groups();
        &twins.groups[twins.group_of[at]]
    }

    pub(crate) fn neighbouring_twins(&self, at: usize) -> (Option<usize>, Option<usize>) {
        let twins = self.twins(at);
        let position = twins.partition_point(|&twin| twin < at);
        (position.checked_sub(1).map(|before| twins[before]), twins.get(position + 1).copied())
    }

    pub(crate) fn ancestor(&self, at: usize, levels: usize) -> Option<usize> {
        if levels == 0 { Some(at) } else { self.ancestors(at).nth(levels - 1) }
    }

    /// The element that holds the text within `reach` of a control, and the range of that text.
    pub(crate) fn within_reach(&self, at: usize, reach: Reach) -> Option<(usize, Range<usize>)> {
        let holder = self.ancestor(at, reach.levels())?;
        let all = self.subtree(holder);
        let range = match reach {
            Reach::Around(_) => all,
            Reach::Before(_) => {
                let after_twin = self.neighbouring_twins(at).0.map_or(0, |twin| self.subtree(twin).end);
                let start = after_twin.max(all.start).min(at);
                let heading = (start..at).rfind(|&node| self.nodes[node].is_heading());
                heading.unwrap_or(start)..at
            }
            Reach::JustBefore(levels) => {
                let (_, before) = self.within_reach(at, Reach::Before(levels))?;
                let last_text =
                    before.clone().rfind(|&node| self.nodes[node].is_text() && self.owner(node).is_none());
                let button =
                    (before.start..last_text.unwrap_or(0)).rfind(|&node| self.nodes[node].role == "button");
                button.map_or(before.start, |button| self.subtree(button).end.min(at))..at
            }
            Reach::After(_) => at..self.neighbouring_twins(at).1.unwrap_or(all.end).min(all.end),
            Reach::JustAfter(_) => {
                let end = all.end.min(self.subtree(at).end + LOOSE_ROW_NODES);
                at..(at + 1..end).find(|&node| self.nodes[node].role == "button").unwrap_or(end)
            }
        };
        Some((holder, range))
    }

    /// The nodes in `range` that say something about the row of the control `at`. The other buttons'
    /// captions do not: they say what can be done to it.
    pub(crate) fn pieces(&self, at: usize, range: Range<usize>) -> impl Iterator<Item = usize> {
        let own = if range == self.subtree(at) { 0..0 } else { self.subtree(at) };
        range.filter(move |&piece| {
            let node = &self.nodes[piece];
            let is_caption = || {
                self.owner(piece).is_some_and(|owner| {
                    owner != at && !self.nodes[owner].is_item() && self.nodes[owner].role != "link"
                })
            };
            let speaks = node.is_text()
                || node.role == "img"
                || (node.is(Flags::TAKES_TEXT) && !node.is(Flags::SECRET));
            speaks && !own.contains(&piece) && !self.said(piece).is_empty() && !is_caption()
        })
    }

    /// The row of a control: the item around it that has text, or else what sets it apart from its twins.
    pub(crate) fn row(&self, at: usize) -> Option<Reach> {
        if self.starts_loose_row(at) {
            return Some(Reach::JustAfter(1));
        }
        let (before, after) = self.neighbouring_twins(at);
        let twins = [before, after].into_iter().flatten();
        for (levels, up) in (1..).zip(self.ancestors(at)) {
            let subtree = self.subtree(up);
            // Only twins that are built alike are rows of one list. Others just happen to share a name.
            let mut within = twins.clone().filter(|twin| subtree.contains(twin)).peekable();
            if within.peek().is_some() {
                let peer = within.find(|&twin| self.nodes[twin].depth.abs_diff(self.nodes[at].depth) <= 1)?;
                return self.row_among_twins(at, peer, levels);
            }
            if subtree.len() > ROW_NODES {
                break;
            }
            if (self.nodes[up].is_item() || self.is_card(up, at)) && self.has_row_text(at, subtree) {
                return Some(Reach::Around(levels));
            }
        }
        None
    }

    /// Whether a button is in a box that repeats "a button, then so many cells" from its start to its end.
    fn starts_loose_row(&self, at: usize) -> bool {
        let Some(list) = self.parent(at).filter(|&list| !self.is_top(list)) else { return false };
        let is_start = |node: usize| self.nodes[node].role == "button" && self.parent(node) == Some(list);
        let cells = |start: usize| {
            let row = self.within_reach(start, Reach::JustAfter(1)).map_or(0..0, |(_, row)| row);
            row.skip(1).filter(|&node| self.parent(node) == Some(list)).count()
        };
        let (first, mut end) = (list + 1, self.subtree(list).rev().take(LOOSE_ROW_NODES));
        is_start(at)
            && is_start(first)
            && cells(at) > 1
            && end
                .find(|&node| is_start(node))
                .is_some_and(|last| last != first && [first, last].map(cells) == [cells(at); 2])
    }

    /// The row of a control whose twin `peer` lies within the same ancestor, `levels` up.
    fn row_among_twins(&self, at: usize, peer: usize, levels: usize) -> Option<Reach> {
        let (own, list) = (self.ancestor(at, levels - 1)?, self.ancestor(at, levels)?);
        let other = self.ancestors(peer).take_while(|&up| up != list).last().unwrap_or(peer);
        let sizes = [own, other].map(|row| self.subtree(row).len() + 8);
        if levels > 1 && self.has_row_text(at, self.subtree(own)) {
            return (sizes[0].max(sizes[1]) <= 4 * sizes[0].min(sizes[1]))
                .then_some(Reach::Around(levels - 1));
        }
        let has_own_text = |twin: usize, reach: Reach| {
            let range = self.within_reach(twin, reach).map_or(0..0, |(_, range)| range);
            let is_own = |piece: usize| {
                self.owner(piece).is_none()
                    || self.nodes[piece].depth == self.nodes[twin].depth + 1 && !self.nodes[own].is_item()
            };
            range.len() <= LOOSE_ROW_NODES
                && self.has_row_text(twin, range.clone())
                && self.pieces(twin, range).any(is_own)
        };
        // Text before the first twin means that each row's text leads; otherwise it trails.
        let first = self.twins(at)[self.twins(at).partition_point(|&twin| twin < list)];
        let start = self.within_reach(first, Reach::Before(levels))?.1;
        let leads = self.pieces(first, start).any(|piece| !self.is_in_heading(piece));
        let names_row = |reach| {
            self.within_reach(at, reach)
                .is_some_and(|(_, range)| self.pieces(at, range).any(|piece| self.steady(piece).is_some()))
        };
        let reach = match leads {
            true if names_row(Reach::JustBefore(levels)) => Reach::JustBefore(levels),
            true => Reach::Before(levels),
            false => Reach::After(levels),
        };
        has_own_text(at, reach).then_some(reach)
    }

    /// Whether `up` is one of several like boxes that each have a button where `at` is, whatever it says.
    fn is_card(&self, up: usize, at: usize) -> bool {
        let (own, button) = (self.subtree(up), &self.nodes[at]);
        let is_like = |other: &usize| {
            let mut controls = self.controls(self.subtree(*other));
            *other != up
                && self.nodes[*other].is(Flags::REPEATED)
                && self.subtree(*other).len().abs_diff(own.len()) <= 4
                && controls.any(|control| {
                    self.nodes[control].role == button.role && self.nodes[control].depth == button.depth
                })
        };
        let siblings = self.parent(up).into_iter().flat_map(|list| self.children(list));
        button.role == "button"
            && self.nodes[up].is(Flags::REPEATED)
            && siblings.take(4).any(|other| is_like(&other))
    }

    /// The captions of other links are no text for this purpose: a list of them is a row's toolbar.
    fn has_row_text(&self, at: usize, range: Range<usize>) -> bool {
        self.pieces(at, range).any(|piece| match self.owner(piece) {
            Some(owner) if !self.subtree(owner).contains(&at) => {
                self.twins(owner).len() < self.twins(at).len().max(2)
            }
            _ => self.said(piece).contains(char::is_alphanumeric),
        })
    }

    pub(crate) fn is_in_heading(&self, at: usize) -> bool {
        self.ancestors(at).take(4).any(|up| self.nodes[up].is_heading())
    }
}
