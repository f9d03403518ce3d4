//! What makes an element the thing that a ref was given for, whichever DOM node shows it now.
//!
//! An [`Identity`] keeps all that was shown of the element's record. `compare.rs` decides, when the ref is
//! used, whether what is on the page now is that record. `own_doing.rs` excuses what the agent itself changed.

mod compare;
mod current;
mod description;
mod frame;
mod own_doing;
mod search;
mod witness;

use std::{
    fmt,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

pub use self::witness::Witness;
pub(crate) use self::{
    current::Current,
    description::{Description, Place},
    own_doing::Deed,
    search::TwinsByText,
};
use crate::{Key, Page, address, figures, roles, text};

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
