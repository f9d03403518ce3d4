//! The texts that a record is made of: words, pictures' names and the values of fields.

use std::ops::Range;

use foldhash::HashMap;
use smol_str::SmolStr;

use super::hash;
use crate::{Flags, Key, Page, cache::Slot, figures};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Plain,
    /// What a field holds.
    Value,
    /// The name of a control, which mostly says what can be done and not to what.
    Caption,
    /// A badge, a time or a popup, which is no name for a record.
    Passing,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Text {
    pub words: SmolStr,
    /// Where it leads, if it is a link.
    pub link: SmolStr,
    pub kind: Kind,
    /// Its node, in the reading that it was taken from and for as long as the document lives.
    pub at: usize,
    pub node: Key,
    pub is_strong: bool,
    /// It is in a small box that floats over the page.
    pub floats: bool,
    /// Its figures were seen to change by themselves, again and again, and they do not name its record.
    pub ticks: bool,
    /// It was seen to be written piece by piece.
    pub grows: bool,
    /// Its words were seen to give way to others again and again, as tips do. So do the cards of a deck.
    pub rotates: bool,
    /// The page marks it as a passing message. A figure that is drawn like one, such as a debt in red, is none.
    pub is_notice: bool,
    /// The moment that it stands for, if it is an age.
    pub stamp: SmolStr,
    /// It is a part of what a reply calls the record.
    pub is_key: bool,
    /// No other row of its list has it.
    pub is_unique: bool,
    /// It is the row's position, in a list that counts from this number.
    pub counts_from: Option<u64>,
}

impl Text {
    /// Whether it belongs to what the record says, as against what stands around that.
    pub fn is_content(&self) -> bool {
        matches!(self.kind, Kind::Plain | Kind::Value)
    }

    /// Whether `now` is this text, or what this has become by running on.
    pub fn reads_as(&self, now: &Text) -> bool {
        let is_running = || {
            (self.counts_from.is_some() && self.counts_from == now.counts_from)
                || (!self.stamp.is_empty() && self.stamp == now.stamp)
                || ((self.ticks || now.ticks) && figures::differs_only_in_figures(&self.words, &now.words))
                || ((self.grows || now.grows) && now.words.starts_with(&*self.words))
        };
        self.link == now.link && (self.words == now.words || is_running())
    }

    /// A hash of the part of it that does not run on.
    pub fn steady_part(&self) -> u64 {
        match self {
            _ if self.counts_from.is_some() || self.grows => 0,
            _ if !self.stamp.is_empty() => hash(&self.stamp),
            _ if self.ticks => hash(figures::wording(&self.words).collect::<String>()),
            _ => hash((&self.words, &self.link)),
        }
    }
}

impl Page {
    /// The nodes in `range` that say something. A control speaks for the text inside it.
    pub(crate) fn sayers(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let start = range.start;
        range.filter(move |&at| {
            let is_spoken_for =
                self.owner(at).is_some_and(|owner| owner > start && !self.holds_record(owner));
            self.speaks(at)
                && !is_spoken_for
                && !(at == start && self.node(at).is_control() && self.subtree(at).len() > 1)
        })
    }

    /// The nodes that say something for an element: the element itself, or the texts directly in it.
    pub(crate) fn sayers_of(&self, element: Key) -> &[usize] {
        let all = self.cache.get(Slot::TextsByElement, || {
            let mut all: HashMap<Key, Vec<usize>> = HashMap::default();
            let says = |&at: &usize| self.node(at).is_control() || !self.node(at).name.is_empty();
            self.all().filter(says).for_each(|at| all.entry(self.key(at)).or_default().push(at));
            all
        });
        all.get(&element).map_or(&[], Vec::as_slice)
    }

    pub(super) fn speaks(&self, at: usize) -> bool {
        let node = self.node(at);
        let speaks = if node.is_control() {
            !self.holds_record(at) && !node.is(Flags::SECRET)
        } else {
            node.is_wording()
        };
        speaks && self.said(at).contains(char::is_alphanumeric)
    }

    /// Whether the text in a control is that of a record, and not the control's caption.
    pub(super) fn holds_record(&self, control: usize) -> bool {
        let node = self.node(control);
        node.is_frame_for_content()
            || (self.subtree(control).len() > 1
                && (node.is_item() || self.is_whole_row(control))
                && !node.is(Flags::GUESSED)
                && (self.is_whole_row(control)
                    || self.controls(control + 1..self.subtree(control).end).next().is_some()))
    }

    /// What a node says: a field's value, or else its name.
    pub(crate) fn said(&self, at: usize) -> &str {
        let node = self.node(at);
        if node.holds_value() { node.value() } else { node.words() }
    }

    /// Whether a node can tell one record from the next, which a caption that they all have cannot.
    pub(crate) fn tells_of_record(&self, at: usize) -> bool {
        self.kind_of(at) != Kind::Caption || (self.twins(at).len() == 1 && !self.node(at).is(Flags::GUESSED))
    }

    fn kind_of(&self, at: usize) -> Kind {
        let node = self.node(at);
        match node.is_control() {
            true if node.holds_value() => Kind::Value,
            // Links that share a name but not an address, such as "Edit", are captions too.
            true if self.address(at).is_some()
                && self.twins(at).iter().take(8).all(|&twin| self.address(twin) == self.address(at)) =>
            {
                let inside = || self.subtree(at).filter(|&inner| self.node(inner).is_text());
                if inside().next().is_some() && inside().all(|inner| self.node(inner).is_restless()) {
                    Kind::Passing
                } else {
                    Kind::Plain
                }
            }
            true => Kind::Caption,
            false if node.is(Flags::LIVE) => Kind::Passing,
            false => Kind::Plain,
        }
    }

    pub(crate) fn text_at(&self, at: usize) -> Text {
        let node = self.node(at);
        let kind = self.kind_of(at);
        let mut text = Text {
            words: if node.holds_value() || !node.is_control() {
                self.said(at).into()
            } else {
                self.lasting_name(at).into()
            },
            link: self.address(at).filter(|_| kind == Kind::Plain).unwrap_or_default().into(),
            kind,
            at,
            node: self.key(at),
            is_strong: self.subtree(at).any(|inner| self.node(inner).is(Flags::STRONG))
                || self.is_in_heading(at),
            ticks: node.is(Flags::TICKS) && figures::can_run(&node.name),
            grows: node.is(Flags::GROWS),
            rotates: node.is(Flags::ROTATES),
            is_notice: self
                .ancestors(at)
                .take(3)
                .any(|up| matches!(&*self.node(up).role, "alert" | "tooltip"))
                && figures::numbers(&node.name).next().is_none(),
            stamp: self
                .subtree(at)
                .map(|inner| &*self.node(inner).details().stamp)
                .next_back()
                .unwrap_or("")
                .into(),
            floats: false,
            is_key: false,
            is_unique: false,
            counts_from: None,
        };
        // A title often counts what is under it.
        if text.words.ends_with([')', '）'])
            && !self.ancestors(at).take(5).any(|up| {
                self.node(up).is_item() || (self.node(up).is(Flags::REPEATED) && !self.node(up).is_heading())
            })
            && (self.is_in_heading(at) || node.is_pane() || node.is_table())
        {
            text.words = figures::without_count(&text.words).into();
        }
        text
    }

    /// Where a link leads, unless that is a place on this page: a script may then do anything with the click.
    pub(crate) fn address(&self, at: usize) -> Option<&str> {
        let url = self.node(at).details().url.as_str();
        let is_here = url.contains('#')
            && crate::address::route(url).len() < url.len()
            && crate::address::route(url) == self.frame_url(at).split('#').next().unwrap_or_default();
        (!url.is_empty() && !is_here).then_some(url)
    }
}
