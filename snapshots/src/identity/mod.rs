//! What makes an element the thing that a ref was given for, whichever DOM node shows it now.

mod anchor;
mod choose;
mod panes;
mod wording;

use std::{
    collections::HashMap,
    fmt,
    hash::{DefaultHasher, Hash, Hasher},
};

use serde::Serialize;

use self::{anchor::Anchor, wording::Wording};
use crate::{Key, Page, rows::Reach, steady, text};

/// An element's role, name and context.
#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    pub(crate) role: String,
    pub(crate) name: String,
    link: String,
    pub(crate) place: Place,
    sections: Vec<String>,
    /// Its row, and the rows around that one.
    rows: Vec<Anchor>,
    /// For an element in no row: the text that leads up to it, which names the record that its pane shows.
    panes: Vec<Anchor>,
    /// Nothing told it from a twin, so no other node can be taken for it.
    alike: bool,
    wording: Option<Wording>,
}

/// The page and frame that an element is in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub page: String,
    frame: String,
}

/// Text that the page must still show when the input arrives. The in-page guard checks it.
#[derive(Debug, Serialize)]
pub struct Witness {
    /// The element that must hold the text.
    holder: u32,
    /// The element that showed it.
    element: u32,
    /// If some of its numbers may tick, those that may not.
    numbers: Option<Vec<String>>,
}

/// The twins of one role and name by the first text within some reach, which spares comparing them all.
pub(crate) type Leads = HashMap<(usize, Reach), HashMap<String, Vec<usize>>>;

/// Which differences an action of the agent's own explains.
#[derive(Clone, Copy, Default)]
pub(crate) struct Excuses {
    pub place: bool,
    pub sections: bool,
    pub rows: bool,
    pub panes: bool,
}

impl Identity {
    pub fn of(page: &Page, at: usize) -> Self {
        let node = page.node(at);
        let mut identity = Identity {
            role: node.role.clone(),
            name: page.lasting_name(at).into_owned(),
            link: node.details().url.clone(),
            place: Place::of(page, at),
            sections: sections(page, at),
            rows: choose::rows(page, at),
            panes: Vec::new(),
            alike: false,
            wording: None,
        };
        if identity.rows.is_empty() {
            identity.panes = panes::of(page, at);
        }
        let is_own_row = node.is_control() && identity.name != node.name;
        let row = identity.rows.first().map(|row| row.reach).or(is_own_row.then_some(Reach::Around(0)));
        let mut rivals = identity.matches(page);
        rivals.retain(|&rival| rival != at);
        choose::tell_apart(page, at, &mut rivals, &mut identity.rows);
        identity.alike = !rivals.is_empty();
        identity.wording = row.map(|reach| Wording::of(page, at, reach));
        identity
    }

    /// The same for the same thing, whatever ticks in its row, within one run of the program.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        let Self { role, name, link, place, sections, rows, panes, alike, wording: _ } = self;
        (role, name, link, place, sections, rows, panes, alike).hash(&mut hasher);
        hasher.finish()
    }

    /// The text that best names the element's row, if it has one.
    pub fn row_text(&self) -> Option<&str> {
        self.rows.iter().flat_map(Anchor::texts).next()
    }

    /// A few words on where the element is: its row, its pane or its section.
    pub(crate) fn context(&self) -> Option<String> {
        let pane = || Some(self.panes.first()?.texts().take(2).collect::<Vec<_>>().join(" "));
        let section = || self.sections.first().cloned();
        self.row_text().map(Into::into).or_else(pane).or_else(section).filter(|text| !text.is_empty())
    }

    /// The texts that were needed to tell it from its twins.
    pub(crate) fn telling_texts(&self) -> impl Iterator<Item = &str> {
        self.rows.iter().flat_map(Anchor::telling_texts)
    }

    pub(crate) fn holds(&self, page: &Page, at: usize) -> bool {
        self.holds_but_for(page, at, Excuses::default())
    }

    pub(crate) fn holds_but_for(&self, page: &Page, at: usize, excused: Excuses) -> bool {
        let node = page.node(at);
        let all_hold = |anchors: &[Anchor]| anchors.iter().all(|anchor| anchor.find(page, at).is_some());
        let is_allowed =
            |row: &Wording| row.allows(page, at, self.rows.first().is_some_and(|row| row.marks.len() == 1));
        node.role == self.role
            && node.details().url == self.link
            && page.lasting_name(at) == self.name
            && (excused.rows || (all_hold(&self.rows) && self.wording.iter().all(is_allowed)))
            && (excused.panes || all_hold(&self.panes))
            && (excused.place || Place::of(page, at) == self.place)
            && (excused.sections || sections(page, at) == self.sections)
    }

    /// Every element of `page` that has this identity.
    pub(crate) fn matches(&self, page: &Page) -> Vec<usize> {
        let twins = page.named(&self.role, &self.name);
        let lead = self.rows.first().and_then(Anchor::lead).filter(|_| twins.len() > 8);
        let mut candidates = match (lead, page.derived.leads.lock()) {
            (Some((reach, lead)), Ok(mut leads)) => {
                let by_lead =
                    leads.entry((twins[0], reach)).or_insert_with(|| anchor::by_lead(page, twins, reach));
                by_lead.get(lead).cloned().unwrap_or_default()
            }
            _ => twins.to_vec(),
        };
        candidates.retain(|&at| self.holds(page, at));
        candidates
    }

    /// The element with this identity: the node `key` if that still has it, or else the only one that does.
    pub fn find(&self, page: &Page, key: Key) -> Option<usize> {
        let successor = || match self.matches(page)[..] {
            [only] if !self.alike => Some(only),
            _ => None,
        };
        page.index_of(key).filter(|&at| self.stays_on(page, at)).or_else(successor)
    }

    /// Whether the node that showed the element still does. In a list that recycles its nodes, a row that
    /// has since come to fit as well may be the one that was meant.
    pub(crate) fn stays_on(&self, page: &Page, at: usize) -> bool {
        let is_closest = |wording: &Wording| {
            let own = wording.distance(page, at);
            own == 0
                || self
                    .matches(page)
                    .into_iter()
                    .all(|rival| rival == at || wording.distance(page, rival) > own)
        };
        self.holds(page, at) && (self.alike || self.wording.iter().all(is_closest))
    }

    /// Whether `page` is the one that the element was on.
    pub fn is_on(&self, page: &Page) -> bool {
        self.place.page == route(&page.url)
    }

    /// Whether the element was `role[name]` in some row of `page`.
    pub fn was_in_row_of(&self, page: &Page, role: &str, name: &str) -> bool {
        self.is_on(page)
            && !self.rows.is_empty()
            && self.role == role
            && text::loosely_equal(name, &self.name)
    }

    /// The elements of `page` with this role and name, in any context.
    pub fn namesakes(&self, page: &Page) -> Vec<usize> {
        page.named(&self.role, &self.name).to_vec()
    }

    /// Whether `other` lies in the row of the element `at`, and whether it lies in its pane.
    pub(crate) fn surrounds(&self, page: &Page, at: usize, other: usize) -> (bool, bool) {
        let holds_other = |anchor: &Anchor| {
            page.within_reach(at, anchor.reach)
                .is_some_and(|(holder, _)| page.subtree(holder).contains(&other))
        };
        (self.rows.first().is_some_and(holds_other), self.panes.iter().all(holds_other))
    }

    /// The texts in the element's own document on which this identity rests.
    pub fn witnesses(&self, page: &Page, at: usize) -> Vec<Witness> {
        let anchored =
            self.rows.iter().chain(&self.panes).filter_map(|anchor| anchor.find(page, at)).flatten();
        let headed = page.headings_over(at).flat_map(|heading| {
            let pieces = page.subtree(heading).filter(|&piece| page.node(piece).is_text());
            pieces.filter_map(move |piece| Some((heading, piece, page.steady(piece)?)))
        });
        let in_document = |node| page.key(node).document == page.key(at).document;
        let witness = |(holder, piece, kept): (usize, usize, &str)| Witness {
            holder: page.node(holder).id,
            element: page.node(piece).id,
            numbers: (kept != page.said(piece)).then(|| {
                kept.split(|c: char| !c.is_ascii_digit())
                    .filter(|run| !run.is_empty())
                    .map(Into::into)
                    .collect()
            }),
        };
        anchored
            .chain(headed)
            .filter(|&(holder, piece, _)| in_document(holder) && in_document(piece))
            .map(witness)
            .collect()
    }
}

/// `button[Delete] in "Alder"`
impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]", self.role, text::escape(&text::clip(&self.name, 50)))?;
        self.context().map_or(Ok(()), |context| write!(f, " in {}", text::quote(&context, 40)))
    }
}

impl Place {
    pub(crate) fn of(page: &Page, at: usize) -> Self {
        Place { page: route(&page.url).to_owned(), frame: route(page.frame_url(at)).to_owned() }
    }
}

/// An address without a fragment that only scrolls. One like `#/users/7` or `#id=7` chooses what is shown.
pub(crate) fn route(url: &str) -> &str {
    match url.split_once('#') {
        Some((base, fragment)) if !fragment.contains(['/', '=', '!', '?']) => base,
        _ => url,
    }
}

fn sections(page: &Page, at: usize) -> Vec<String> {
    let headings = page.headings_over(at).map(|heading| page.steady_heading(heading));
    let parts = page.named_parts_around(at).map(|part| steady::without_quantities(&page.node(part).name));
    headings.chain(parts).chain(page.landmark(at).map(|landmark| page.node(landmark).role.clone())).collect()
}
