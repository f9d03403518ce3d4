//! What makes an element the thing that a ref was given for, whichever DOM node shows it now.
//!
//! An [`Identity`] keeps all that was shown of the element's record. `compare.rs` decides, when the ref is
//! used, whether what is on the page now is that record. `own_doing.rs` excuses what the agent itself changed.

mod compare;
mod current;
mod frame;
mod own_doing;

use std::{
    collections::HashMap,
    fmt,
    hash::{DefaultHasher, Hash, Hasher},
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
};

use serde::Serialize;

pub(crate) use self::{current::Current, own_doing::Deed};
use crate::{
    Flags, Key, Page, address, figures,
    records::{Kind, Row, Text},
    roles, text,
};

/// With more twins than this, an index finds those that can be a given record.
const FEW_TWINS: usize = 24;
/// With more candidates than this, they are taken to be alike without comparing each.
const MOST_CANDIDATES: usize = 100;

/// An element's role, name and record.
#[derive(Clone, Debug)]
pub struct Identity {
    pub(crate) description: Arc<Description>,
    /// How many elements of its page fitted the description, and which of those it was.
    alike: usize,
    nth: usize,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Description {
    pub role: String,
    pub name: String,
    /// Its name with its badges, as a snapshot shows it.
    shown_name: String,
    aria: String,
    takes_text: bool,
    holds_state: bool,
    link: String,
    pub place: Place,
    /// It does the same on every page of its site, so it has no record to check.
    pub is_site_wide: bool,
    pub frame: Vec<Text>,
    current: Vec<Text>,
    /// Its row, or the nearest box of its pane.
    record: Arc<Row>,
    is_in_row: bool,
    /// The rest of its pane, or what leads up to its list.
    around: Vec<Text>,
    node: Key,
    /// Its own node, and those of its row or pane, in the reading that it was taken from.
    at: usize,
    extent: Range<usize>,
}

/// The page and frame that an element is in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub page: String,
    frame: String,
}

/// Text that the page must still show when the input arrives. `browser/src/page/claim.js` checks it.
#[derive(Debug, Serialize)]
pub struct Witness {
    /// The element that showed it.
    element: u32,
    /// For a text of the control's row: that row, or 0 if only the line that they share ties the two.
    row: Option<u32>,
    /// Its figures may change.
    ticks: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Descriptions {
    by_node: Mutex<HashMap<usize, Arc<Description>>>,
    /// For each large group of twins, by its first: the twins whose row has a text, by that text's hash.
    by_text: Mutex<HashMap<usize, HashMap<u64, Vec<usize>>>>,
}

impl Identity {
    pub fn of(page: &Page, at: usize) -> Self {
        let description = page.describe(at);
        let alike = description.matches(page);
        Identity { nth: alike.partition_point(|&other| other < at), alike: alike.len(), description }
    }

    /// The element with this identity, given the node that last showed it.
    pub fn find(&self, page: &Page, key: Key) -> Option<usize> {
        let matches = self.description.matches(page);
        let own = page.index_of(key).filter(|at| matches.contains(at));
        match matches[..] {
            // Any link to the address will do.
            [first, ..] if self.description.is_site_wide => {
                own.or(matches.get(self.nth).copied()).or(Some(first))
            }
            [only] if self.alike <= 1 => Some(only),
            // Only their nodes tell them apart, and those may have shifted if one came or went.
            _ => own.filter(|_| matches.len() == self.alike),
        }
    }

    /// Whether an element fits, before it is asked whether others do too.
    pub(crate) fn may_be(&self, now: &Description) -> bool {
        let then = &self.description;
        if then.is_site_wide { then.is_same_control(now) } else { then.fits(now) }
    }

    /// The same for the same thing, whatever ticks in its record, within one run of the program.
    pub fn fingerprint(&self) -> u64 {
        let Description { role, name, link, place, frame, current, .. } = &*self.description;
        let mut hasher = DefaultHasher::new();
        (role, name, link, place, self.alike).hash(&mut hasher);
        for text in frame.iter().chain(current).chain(self.description.key()).filter(|text| !text.ticks) {
            (figures::without_clocks(&text.words), &text.link).hash(&mut hasher);
        }
        hasher.finish()
    }

    /// Whether `page` is the one that the element was on.
    pub fn is_on(&self, page: &Page) -> bool {
        self.description.place.page == address::route(&page.url)
    }

    /// Whether `role[name]` is a way to write what the element was shown as.
    pub fn answers_to(&self, role: &str, name: &str) -> bool {
        let Description { role: own, aria, takes_text, shown_name, name: lasting, .. } = &*self.description;
        let name = text::clean(name);
        let name = name.strip_prefix('?').unwrap_or(&name);
        let is_clipped = name.split_once('…').is_some_and(|(start, _)| shown_name.starts_with(start));
        roles::answers_to(role, own, aria, *takes_text)
            && (is_clipped || text::loosely_equal(name, shown_name) || text::loosely_equal(name, lasting))
    }

    /// The elements of `page` with this role and name, the one that is nearest to its old place first.
    pub fn namesakes(&self, page: &Page) -> Vec<usize> {
        let Description { role, name, at, .. } = &*self.description;
        let mut namesakes = page.named(role, name).to_vec();
        namesakes.sort_by_key(|other| other.abs_diff(*at));
        namesakes
    }

    /// The texts in the element's own document on which its identity rests, as `page` has them.
    pub fn witnesses(&self, page: &Page, at: usize) -> Vec<Witness> {
        let now = page.describe(at);
        if self.description.is_site_wide {
            return Vec::new();
        }
        let row = page
            .row_of(at)
            .filter(|_| now.extent.len() > page.subtree(at).len() || now.is_in_row && page.is_whole_row(at))
            .map(|row| page.node(row).id);
        let key = now.key().map(|text| (text, row));
        let frame = now.frame.iter().chain(&now.current).map(|text| (text, None));
        let witnesses = key.chain(frame).filter(|(text, _)| text.node.document == page.key(at).document);
        witnesses
            .flat_map(|(text, row)| {
                let ticks = text.ticks
                    || figures::is_clock_running(&text.words, &text.words) && now.record.list_length <= 1;
                // A control's words are in the elements inside it.
                let inside = page.subtree(text.at).filter(|_| page.node(text.at).is_control());
                let words = inside
                    .filter(|&inner| page.node(inner).is_text() && !page.node(inner).is_restless())
                    .take(4);
                [text.at].into_iter().chain(words).map(move |node| Witness {
                    element: page.node(node).id,
                    row,
                    ticks,
                })
            })
            .collect()
    }
}

/// `button[Delete] in "Alder"`
impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let description = &self.description;
        write!(f, "{}[{}]", description.role, text::escape(&text::clip(&description.shown_name, 50)))?;
        let context = description
            .context()
            .filter(|_| !description.name.is_empty() || description.shown_name.is_empty());
        context.map_or(Ok(()), |context| write!(f, " in {}", text::quote(&context, 40)))
    }
}

impl Description {
    /// The texts of the record that may not change.
    fn key(&self) -> impl Iterator<Item = &Text> {
        let around = self.around.iter().filter(|_| !self.is_in_row);
        self.record.texts.iter().chain(around).filter(|text| text.is_key)
    }

    /// Texts that may name the element's record, the likeliest first.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        let is_label = |text: &&Text| text.at != self.at && text.counts_from.is_none();
        self.record
            .texts
            .iter()
            .filter(|text| text.is_key)
            .chain(&self.frame)
            .filter(is_label)
            .map(|text| text.words.as_str())
    }

    /// A few words on where the element is: its row, its pane or its section.
    pub fn context(&self) -> Option<String> {
        let has_words = self.record.texts.iter().any(|text| text.kind == Kind::Plain);
        let has_content = self.record.content().next().is_some();
        let key = || {
            self.record.texts.iter().filter(move |text| {
                text.is_key
                    && text.at != self.at
                    && (text.kind != Kind::Caption || !has_content)
                    && (self.is_in_row || text.kind == Kind::Plain || !has_words)
            })
        };
        // A pane is best named by what stands right before the control.
        let skipped =
            if self.is_in_row { 0 } else { key().filter(|text| text.at < self.at).count().saturating_sub(2) };
        let words: Vec<&str> = key()
            .skip(skipped)
            .take(if self.is_in_row { 4 } else { 2 })
            .map(|text| text.words.as_str())
            .collect();
        if self.is_site_wide && !self.is_in_row {
            return None;
        }
        if words.is_empty() { self.labels().next().map(Into::into) } else { Some(words.join(" ")) }
    }

    /// The elements of `page` that fit this description.
    fn matches(&self, page: &Page) -> Vec<usize> {
        let twins = page.named(&self.role, &self.name);
        if self.is_site_wide {
            let is_same = |&at: &usize| {
                page.address(at).unwrap_or_default() == self.link
                    && Place::of(page, at).site() == self.place.site()
            };
            return twins
                .iter()
                .copied()
                .filter(is_same)
                .filter(|&at| !self.link.is_empty() || page.is_site_wide(at))
                .collect();
        }
        let steady = self
            .record
            .texts
            .iter()
            .filter(|text| self.is_in_row && text.is_key && !text.ticks && text.counts_from.is_none());
        let mut candidates = page.twins_saying(twins, steady).unwrap_or_else(|| twins.to_vec());
        if candidates.len() > MOST_CANDIDATES && !self.is_in_row {
            // Each would need a pane worked out. Those far from its place cannot be taken for it anyway.
            candidates.sort_by_key(|other| other.abs_diff(self.at));
            candidates.truncate(MOST_CANDIDATES / 4);
            candidates.sort_unstable();
        }
        candidates.retain(|&at| self.fits(&page.describe(at)));
        candidates
    }
}

impl Page {
    pub(crate) fn describe(&self, at: usize) -> Arc<Description> {
        let known = || self.derived.descriptions.by_node.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(description) = known().get(&at) {
            return description.clone();
        }
        let (node, row) = (self.node(at), self.row_of(at));
        let is_site_wide = self.is_site_wide(at);
        let column = self.column_of(at);
        let labels = match (&column, row) {
            // The row then only says what its controls do.
            (Some(_), Some(row)) => self
                .sayers(self.subtree(row))
                .filter(|&label| !self.node(label).is_control())
                .take(1)
                .collect(),
            (Some(_), None) => Vec::new(),
            (None, _) => self.crossing_labels(at, row),
        };
        let is_in_row = row.is_some() || column.is_some();
        let frame = self.frame_of(at, row.filter(|_| column.is_none()), labels);
        let (record, around, extent) = match (column, row) {
            (Some(column), _) => (column, Vec::new(), self.subtree(at)),
            (None, Some(row)) => (self.row(row), self.lead_in(row), self.subtree(row)),
            (None, None) => {
                let pane = self.pane_of(at);
                (
                    Arc::new(Row { texts: pane.near, is_shared: pane.is_shared, ..Row::default() }),
                    pane.far,
                    pane.extent,
                )
            }
        };
        let description = Arc::new(Description {
            role: node.role.clone(),
            name: self.lasting_name(at).into_owned(),
            shown_name: node.name.clone(),
            aria: node.details().aria.clone(),
            holds_state: node.is_field(),
            takes_text: node.is(Flags::TAKES_TEXT),
            link: self.address(at).unwrap_or_default().into(),
            place: Place::of(self, at),
            is_site_wide,
            frame,
            current: self.current_over(at, is_in_row),
            record,
            is_in_row,
            around,
            node: self.key(at),
            at,
            extent,
        });
        known().insert(at, description.clone());
        description
    }

    /// A link to another page, and the menus and search of the site's frame. Any other control there may act on
    /// the record of the page that is shown.
    pub(crate) fn is_site_wide(&self, at: usize) -> bool {
        let node = self.node(at);
        if let Some(address) = self.address(at) {
            // Rows whose links all lead to one address must be told apart by a script.
            let (before, after) = self.neighbouring_twins(self.twins(at), at);
            let repeats =
                [before, after].into_iter().flatten().any(|twin| self.address(twin) == Some(address));
            return !repeats
                || self.row_of(at).is_none()
                || self.landmark(at).is_some_and(|up| self.node(up).is_aside());
        }
        let around = |roles: &[&str]| self.ancestors(at).any(|up| roles.contains(&&*self.node(up).role));
        let is_in_popup =
            || self.ancestors(at).any(|up| self.node(up).role == "menu" && self.node(up).is(Flags::PLACED));
        let is_menu =
            node.role == "menuitem" && around(&["menubar", "navigation", "complementary"]) && !is_in_popup();
        let is_search = node.holds_value() && (node.details().aria == "searchbox" || around(&["search"]));
        let is_in_frame = || around(&["banner", "navigation", "contentinfo"]);
        (is_menu || ((node.is(Flags::OPENS) && !node.holds_value() || is_search) && is_in_frame()))
            && !around(&["main", "dialog", "alertdialog", "article"])
            && self.twins(at).len() == 1
    }

    /// Of many twins, those whose row has the rarest of `texts`.
    fn twins_saying<'a>(&self, twins: &[usize], texts: impl Iterator<Item = &'a Text>) -> Option<Vec<usize>> {
        let &first = twins.first().filter(|_| twins.len() > FEW_TWINS)?;
        let mut texts = texts.peekable();
        texts.peek()?;
        let mut indexes = self.derived.descriptions.by_text.lock().unwrap_or_else(PoisonError::into_inner);
        let index = indexes.entry(first).or_insert_with(|| {
            let mut index: HashMap<u64, Vec<usize>> = HashMap::new();
            let record = |twin: usize| {
                if twins.len() <= MOST_CANDIDATES {
                    Some(self.describe(twin).record.clone())
                } else {
                    Some(self.row(self.row_of(twin)?))
                }
            };
            for (twin, row) in twins.iter().filter_map(|&twin| Some((twin, record(twin)?))) {
                for text in &row.texts {
                    let saying = index.entry(Row::hash_of(text)).or_default();
                    saying.extend((saying.last() != Some(&twin)).then_some(twin));
                }
            }
            index
        });
        texts
            .map(|text| index.get(&Row::hash_of(text)).map_or(&[][..], |twins| twins))
            .min_by_key(|twins| twins.len())
            .map(Vec::from)
    }
}

impl Place {
    pub(crate) fn of(page: &Page, at: usize) -> Self {
        Place { page: address::route(&page.url).into(), frame: address::route(page.frame_url(at)).into() }
    }

    pub(crate) fn site(&self) -> [&str; 2] {
        [&self.page, &self.frame].map(|url| address::origin(url))
    }
}
