//! A session's numbers, and the thing that each one names for life.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
};

use crate::{
    Identity, Key, Page,
    fold::Fold,
    identity::{Excuses, Place},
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

type NameKey = (u64, Place, String, String);

struct Entry {
    identity: Identity,
    tab: u64,
    key: Key,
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
            Some(Entry { identity, tab, key }) => Located::Stale {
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
        let entry = self.elements.get(&number).filter(|entry| entry.tab == self.tab)?;
        let at = entry.identity.find(page, entry.key)?;
        // An element that holds a number of its own was seen to be another thing.
        if page.key(at) != entry.key && self.own_number(page, at).is_some() {
            return None;
        }
        self.bind(number, page.key(at));
        Some(at)
    }

    fn own_number(&self, page: &Page, at: usize) -> Option<u32> {
        let number = *self.by_key.get(&page.key(at))?;
        let entry = self.elements.get(&number)?;
        (entry.key == page.key(at) && entry.identity.stays_on(page, at)).then_some(number)
    }

    /// The number that an element has been shown under, on this node or an earlier one.
    pub fn known_number(&mut self, page: &Page, at: usize) -> Option<u32> {
        if let Some(number) = self.own_number(page, at) {
            return Some(number);
        }
        let name =
            (self.tab, Place::of(page, at), page.node(at).role.clone(), page.lasting_name(at).into_owned());
        let fits =
            |number: &&u32| self.elements.get(number).is_some_and(|entry| entry.identity.holds(page, at));
        let earlier: Vec<u32> = self.by_name.get(&name)?.iter().rev().filter(fits).copied().collect();
        let number = earlier.into_iter().find(|&number| self.element(page, number) == Some(at))?;
        self.bind(number, page.key(at));
        Some(number)
    }

    /// An element's number, which is a new one if it has not been shown.
    pub fn number(&mut self, page: &Page, at: usize) -> u32 {
        self.known_number(page, at).unwrap_or_else(|| {
            self.issued += 1;
            self.store(self.issued, page, at);
            self.issued
        })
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
        let identity = Identity::of(page, at);
        let name = (self.tab, identity.place.clone(), identity.role.clone(), identity.name.clone());
        let numbers = self.by_name.entry(name).or_default();
        if numbers.last() != Some(&number) {
            numbers.push(number);
        }
        self.elements.insert(number, Entry { identity, tab: self.tab, key: page.key(at) });
        self.by_key.insert(page.key(at), number);
    }

    fn bind(&mut self, number: u32, key: Key) {
        if let Some(entry) = self.elements.get_mut(&number) {
            if self.by_key.get(&entry.key) == Some(&number) {
                self.by_key.remove(&entry.key);
            }
            entry.key = key;
            self.by_key.insert(key, number);
        }
    }

    /// Lets a node keep its number through a change of context that is excused.
    pub(crate) fn carry(&mut self, page: &Page, number: u32, excused: Excuses) {
        let Some(Entry { identity, key, .. }) = self.elements.get(&number) else { return };
        let is_excused = |&at: &usize| !identity.holds(page, at) && identity.holds_but_for(page, at, excused);
        if let Some(at) = page.index_of(*key).filter(is_excused) {
            self.store(number, page, at);
        }
    }

    /// The controls of `page` that are known by a number, with that number.
    pub(crate) fn shown(&self, page: &Page) -> Vec<(usize, u32)> {
        page.controls(page.all()).filter_map(|at| Some((at, self.own_number(page, at)?))).collect()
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
            let stays =
                surplus == 0 || page.index_of(entry.key).is_some_and(|at| entry.identity.holds(page, at));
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
