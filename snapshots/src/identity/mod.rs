//! What makes an element the thing that a ref was given for, whichever DOM node shows it now.
//!
//! An [`Identity`] keeps all that was shown of the element's record. `rules.rs` decides, when the ref is
//! used, whether what is on the page now is that record.

mod choices;
mod description;
mod frame;
mod own_step;
mod place;
mod rules;
mod search;
mod witness;

use std::{
    fmt,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

pub(crate) use self::{
    description::Description,
    own_step::Step,
    place::{Place, Scope},
};
pub use self::{own_step::Cause, witness::Witness};
use crate::{Key, Page, figures, records::Text, roles, text};

const NEAR_NAMESAKES: usize = 50;

/// An element's role, name and record.
#[derive(Clone, Debug)]
pub struct Identity {
    pub(crate) description: Arc<Description>,
    /// How many elements of its page fitted the description, and which of those it was.
    alike: usize,
    nth: usize,
}

impl Identity {
    pub fn of(page: &Page, at: usize) -> Self {
        let description = page.describe(at);
        let alike = description.alike(page);
        Identity { nth: alike.partition_point(|&other| other < at), alike: alike.len(), description }
    }

    /// The element with this identity, given the node that last showed it.
    pub fn find(&self, page: &Page, key: Key) -> Option<usize> {
        let then = &self.description;
        let own = page.index_of(key).filter(|&at| then.fits(page, at));
        if own.is_some() && (!then.is_in_row || then.scope == Scope::Site) {
            return own;
        }
        let alike = then.alike(page);
        let nth = alike.get(self.nth).copied();
        match alike[..] {
            // Any link to the address will do.
            [first, ..] if then.scope.is_site_wide() => nth.or(Some(first)),
            // Only their order tells them apart, and that may have shifted if one came or went.
            _ if alike.len() != self.alike.max(1) => None,
            [only] => Some(only),
            _ => own.or(nth.filter(|_| page.index_of(key).is_none())),
        }
    }

    /// Whether an element fits, before it is asked whether others do too.
    pub(crate) fn may_be(&self, page: &Page, at: usize) -> bool {
        self.description.fits(page, at)
    }

    /// The same for the same thing, whatever ticks in its record, within one run of the program.
    pub fn fingerprint(&self) -> u64 {
        let it = &*self.description;
        let mut hasher = DefaultHasher::new();
        (&it.role, &it.name, &it.link, &it.place.page, &it.place.frame, self.alike).hash(&mut hasher);
        let pane = it.around.iter().filter(|text| !it.is_in_row && !text.rotates);
        let texts =
            it.facts().chain(it.captions()).chain(pane).chain(&it.frame).chain(&it.chosen).chain(&*it.header);
        texts.filter(|text| !text.floats).for_each(|text| text.steady_part().hash(&mut hasher));
        it.record.ids.own().for_each(|id| id.value.hash(&mut hasher));
        hasher.finish()
    }

    /// Whether the record, which `node` showed, has a text that was not yet seen to run, but may: one that has changed
    /// again and again, or a clock whose seconds are all that stands between it and a namesake's record.
    pub fn may_be_running(&self, page: &Page, node: Option<usize>) -> bool {
        let is_unproven = |at: usize| page.node(at).details().writes > 1 && !page.node(at).is_restless();
        let is_new = |now: &Text| !self.description.texts().any(|then| then.reads_as(now));
        let but_clocks = |side: &Description| {
            side.facts().map(|text| figures::without_clocks(&text.words).into_owned()).collect::<Vec<_>>()
        };
        let has_clock =
            self.description.facts().any(|text| figures::without_clocks(&text.words) != *text.words);
        let differs_in_clock = |at: usize| {
            let now = page.describe(at);
            but_clocks(&now) == but_clocks(&self.description) && now.facts().any(is_new)
        };
        node.is_some_and(|at| page.describe(at).texts().any(|text| is_unproven(text.at) && is_new(text)))
            || (has_clock && self.namesakes(page).into_iter().take(NEAR_NAMESAKES).any(differs_in_clock))
    }

    /// Words of its row, if it is in one.
    pub fn row_label(&self) -> Option<&str> {
        self.description.labels().next().filter(|_| self.description.is_in_row)
    }

    /// Whether `page` is the one that the element was on.
    pub fn is_on(&self, page: &Page) -> bool {
        self.description.place.is_on_page_of(&Place::of(page, 0))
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
