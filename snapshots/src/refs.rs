//! A session's numbers, and the thing that each one names for life.

use std::{collections::BTreeMap, ops::Range};

use foldhash::HashMap;

use crate::{
    Cause, Identity, Key, Page,
    folded::Fold,
    identity::{Place, Scope, Step},
};

/// Beyond this many, the oldest refs to other documents are forgotten.
const REMEMBERED: usize = 4000;

#[derive(Default)]
pub struct Refs {
    issued: u32,
    /// The tab whose pages are being looked at. A ref never passes from one tab to another.
    tab: u64,
    elements: BTreeMap<u32, Entry>,
    folds: BTreeMap<u32, Fold>,
    /// The number under which each node was last shown.
    by_key: HashMap<Key, u32>,
    by_name: HashMap<NameKey, Vec<u32>>,
}

/// A tab, the address of a site, a role and a name.
type NameKey = (u64, String, String, String);

struct Entry {
    identity: Identity,
    tab: u64,
    key: Key,
    /// A reply has listed it as gone.
    is_lost: bool,
}

/// What a number means on the page as it is now.
pub enum Located<'a> {
    Element(usize),
    /// A fold's part of the page, and whether it held prose.
    Fold {
        range: Range<usize>,
        text: bool,
    },
    /// The thing is not there, or no longer one of a kind.
    Stale {
        /// What it was, unless it was a fold or is forgotten.
        was: Option<&'a Identity>,
        /// The node that showed it, if that is still on the page as something else.
        node: Option<usize>,
        /// The tab that it was in, if that is not this one.
        other_tab: Option<u64>,
    },
    Unknown,
}

impl Refs {
    /// A table whose first number is the one after `issued`.
    pub fn after(issued: u32) -> Self {
        Refs { issued, ..Refs::default() }
    }

    pub fn look_at(&mut self, tab: u64) {
        self.tab = tab;
    }

    /// The highest number given out.
    pub fn issued(&self) -> u32 {
        self.issued
    }

    /// Whether no ref is in force.
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }

    /// Starts again at e1.
    pub fn renumber(&mut self) {
        *self = Refs { tab: self.tab, ..Refs::default() };
    }

    /// Makes every ref stale, and goes on counting where it was.
    pub fn forget(&mut self) {
        *self = Refs { tab: self.tab, issued: self.issued, ..Refs::default() };
    }

    pub fn identity(&self, number: u32) -> Option<&Identity> {
        self.elements.get(&number).map(|entry| &entry.identity)
    }

    pub fn locate(&mut self, page: &Page, number: u32) -> Located<'_> {
        if let Some(fold) = self.folds.get(&number) {
            return match fold.range(page) {
                Some(range) => Located::Fold { range, text: fold.text },
                None => Located::Stale { was: None, node: None, other_tab: None },
            };
        }
        if let Some(at) = self.element(page, number) {
            return Located::Element(at);
        }
        match self.elements.get(&number) {
            Some(Entry { identity, tab, key, .. }) => Located::Stale {
                was: Some(identity),
                node: page.index_of(*key),
                other_tab: Some(*tab).filter(|&tab| tab != self.tab),
            },
            None if (1..=self.issued).contains(&number) => {
                Located::Stale { was: None, node: None, other_tab: None }
            }
            None => Located::Unknown,
        }
    }

    /// The element that `number` names: its own node if that still is the thing, or else its successor.
    pub(crate) fn element(&mut self, page: &Page, number: u32) -> Option<usize> {
        let at = self.peek(page, number)?;
        // From here on it is compared with what it says now, or text that came later would never count.
        self.store(number, page, at);
        Some(at)
    }

    fn peek(&self, page: &Page, number: u32) -> Option<usize> {
        let entry = self.elements.get(&number).filter(|entry| entry.tab == self.tab)?;
        let at = entry.identity.find(page, entry.key)?;
        // An element that holds a number of its own was seen to be another thing.
        (page.key(at) == entry.key || self.own_number(page, at).is_none()).then_some(at)
    }

    pub(crate) fn own_number(&self, page: &Page, at: usize) -> Option<u32> {
        let number = *self.by_key.get(&page.key(at))?;
        let entry = self.elements.get(&number)?;
        (entry.key == page.key(at) && entry.identity.find(page, entry.key) == Some(at)).then_some(number)
    }

    /// The number that an element has been shown under, on this node or an earlier one.
    pub fn known_number(&mut self, page: &Page, at: usize) -> Option<u32> {
        let earlier = || {
            let may_fit = |number: &&u32| self.identity(**number).is_some_and(|was| was.may_be(page, at));
            let numbers = self.by_name.get(&self.name_key(page, at))?.iter().rev();
            numbers.filter(may_fit).copied().find(|&number| self.peek(page, number) == Some(at))
        };
        let number = self.own_number(page, at).or_else(earlier)?;
        self.store(number, page, at);
        Some(number)
    }

    /// An element's number, which is a new one if it has not been shown.
    pub fn number(&mut self, page: &Page, at: usize) -> u32 {
        self.known_number(page, at).unwrap_or_else(|| {
            self.issued += 1;
            self.by_name.entry(self.name_key(page, at)).or_default().push(self.issued);
            self.store(self.issued, page, at);
            self.issued
        })
    }

    fn name_key(&self, page: &Page, at: usize) -> NameKey {
        let site = Place::of(page, at).site().concat();
        (self.tab, site, page.node(at).role.to_string(), page.lasting_name(at).into_owned())
    }

    pub(crate) fn number_fold(&mut self, fold: Fold) -> u32 {
        let known = self.folds.iter().rev().find(|(_, known)| **known == fold).map(|(number, _)| *number);
        known.unwrap_or_else(|| {
            self.issued += 1;
            self.folds.insert(self.issued, fold);
            self.issued
        })
    }

    fn store(&mut self, number: u32, page: &Page, at: usize) {
        let entry =
            Entry { identity: Identity::of(page, at), tab: self.tab, key: page.key(at), is_lost: false };
        if let Some(old) = self.elements.insert(number, entry)
            && self.by_key.get(&old.key) == Some(&number)
        {
            self.by_key.remove(&old.key);
        }
        self.by_key.insert(page.key(at), number);
    }

    /// Keeps the numbers of controls whose record changed only as a direct result of the agent's action.
    pub fn follow(&mut self, old: &Page, new: &Page, cause: Cause) {
        let Some(at) = cause.element.and_then(|key| old.index_of(key)) else { return };
        let step = Step { old, new, at, edited: cause.edited };
        let shown = old.controls(old.all()).filter_map(|at| Some((at, self.own_number(old, at)?)));
        for (was, number) in shown.collect::<Vec<_>>() {
            // Its record is the one that it had just before the action, whatever was inserted since it was shown.
            self.store(number, old, was);
            let is_explained = |&now: &usize| step.explains(was, now);
            let rebuilt = || {
                // Twins that were all drawn anew are tried in their order.
                let (then, now) = (old.twins(was), new.named(&old.node(was).role, &old.lasting_name(was)));
                let now = *now.get(then.binary_search(&was).ok()?).filter(|_| now.len() == then.len())?;
                (old.document() == new.document() && old.index_of(new.key(now)).is_none()).then_some(now)
            };
            let now = self
                .peek(new, number)
                .or_else(|| new.index_of(old.key(was)).or_else(rebuilt).filter(is_explained));
            if let Some(now) = now {
                self.store(number, new, now);
            }
        }
    }

    /// The controls of an earlier reading whose numbers the agent takes to be in force `now`. Those that were given
    /// out on another page ended with it, even if an application kept their nodes.
    pub(crate) fn shown(&self, page: &Page, now: &Page) -> Vec<(usize, u32)> {
        let number = |at: usize| {
            let number = *self.by_key.get(&page.key(at))?;
            let entry = self.elements.get(&number).filter(|entry| !entry.is_lost)?;
            let was = &entry.identity.description;
            let is_here = was.scope != Scope::View || entry.identity.is_on(page) || entry.identity.is_on(now);
            (is_here && was.role == page.node(at).role && was.name == page.lasting_name(at))
                .then_some((at, number))
        };
        page.controls(page.all()).filter_map(number).collect()
    }

    pub(crate) fn mark_lost(&mut self, number: u32) {
        self.elements.entry(number).and_modify(|entry| entry.is_lost = true);
    }

    /// Bounds the table. Refs to what is on `page` stay, however many they are.
    pub fn trim(&mut self, page: &Page) {
        while self.folds.len() > REMEMBERED / 10 {
            self.folds.pop_first();
        }
        if self.elements.len() <= REMEMBERED {
            return;
        }
        let mut surplus = self.elements.len() - REMEMBERED * 3 / 4;
        self.elements.retain(|_, entry| {
            let is_here = |at: usize| entry.identity.may_be(page, at);
            let stays = surplus == 0 || page.index_of(entry.key).is_some_and(is_here);
            surplus -= usize::from(!stays);
            stays
        });
        self.by_key.retain(|_, number| self.elements.contains_key(number));
        self.by_name.retain(|_, numbers| {
            numbers.retain(|number| self.elements.contains_key(number));
            !numbers.is_empty()
        });
    }
}
