//! Where an element is, and how far from there it is still the same thing.

use crate::{Flags, Page, address, cache::Slot, records::hash};

/// The page and frame that an element is in.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Place {
    pub(super) page: String,
    /// The address of its iframe.
    pub(super) frame: Option<String>,
    /// The document and its place in the history, which stay when the address is rewritten in place.
    visit: (u64, String),
    /// A hash of all that the page says.
    pub(super) wording: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Scope {
    /// It does the same on every page of its site, so it has no record to check.
    Site,
    /// A link in the page's content. It leads to the same place from every page, unless a script takes the click.
    Link,
    /// It stands around the view, and stays when an application replaces that.
    Menu,
    /// It may act on the record that the address names.
    View,
}

impl Scope {
    pub fn is_site_wide(self) -> bool {
        matches!(self, Scope::Site | Scope::Link)
    }
}

impl Place {
    pub fn of(page: &Page, at: usize) -> Self {
        Place {
            page: address::route(&page.url).into(),
            frame: page.iframes_around(at).next().map(|_| address::route(page.frame_url(at)).into()),
            visit: (page.document(), page.entry.clone()),
            wording: page.wording(),
        }
    }

    pub fn site(&self) -> [&str; 2] {
        [&self.page, self.frame.as_ref().unwrap_or(&self.page)].map(|url| address::origin(url))
    }

    pub(super) fn is(&self, now: &Place) -> bool {
        self.is_on_page_of(now) && self.frame == now.frame
    }

    pub(super) fn is_on_page_of(&self, now: &Place) -> bool {
        self.page == now.page || (self.visit == now.visit && !self.visit.1.is_empty())
    }
}

impl Page {
    /// A hash of the page's texts, but for those that change by themselves.
    pub fn wording(&self) -> u64 {
        *self.cache.get(Slot::Wording, || {
            let says = self.nodes.iter().filter(|node| node.is_text() && !node.is_restless());
            says.fold(0, |sum: u64, node| hash((sum, &node.name)))
        })
    }

    pub(crate) fn scope(&self, at: usize) -> Scope {
        let node = self.node(at);
        let around = |roles: &[&str]| self.ancestors(at).any(|up| roles.contains(&&*self.node(up).role));
        let is_in_frame = around(&["banner", "navigation", "contentinfo"]);
        let is_in_content = around(&["main", "dialog", "alertdialog", "article"]);
        if let Some(address) = self.address(at).filter(|_| node.role != "button" || !is_in_content) {
            let names_its_row = |row: usize| {
                let row = self.row(row);
                row.ids.own().any(|id| id.value == address::after_origin(address))
                    || (row.list_length > 1 && self.is_only_link_to(at))
            };
            match self.row_of(at).filter(|_| !is_in_frame) {
                None if !is_in_frame => return Scope::Link,
                Some(row) if !names_its_row(row) => {}
                _ => return Scope::Site,
            }
        }
        let is_in_popup =
            || self.ancestors(at).any(|up| self.node(up).role == "menu" && self.node(up).is(Flags::PLACED));
        let is_menu =
            node.role == "menuitem" && around(&["menubar", "navigation", "complementary"]) && !is_in_popup();
        let is_search = node.holds_value() && (node.details().aria == "searchbox" || around(&["search"]));
        let opens_menu = node.is(Flags::OPENS) && !node.holds_value();
        if (is_menu || ((opens_menu || is_search) && is_in_frame))
            && !is_in_content
            && self.twins(at).len() == 1
        {
            return Scope::Site;
        }
        let is_under_title = self.headings_over(at).any(|heading| self.node(heading).details().level == 1);
        // A bare button beside the view may act on what the view shows.
        let is_bare =
            node.role == "button" && node.details().url.is_empty() && self.headings_over(at).next().is_none();
        match around(&["navigation", "menubar", "tree"]) || !(is_in_content || is_under_title || is_bare) {
            true => Scope::Menu,
            false => Scope::View,
        }
    }

    /// Whether a link has a name and an address that no other row of its list has.
    fn is_only_link_to(&self, at: usize) -> bool {
        let is_same = |&other: &usize| other != at && self.address(other) == self.address(at);
        let row = self.row_of(at).map_or(0..0, |row| self.subtree(row));
        let beside = [self.earlier_siblings(row.start).next(), self.later_siblings(row.start).next()];
        self.twins(at).len() == 1
            && !beside
                .into_iter()
                .flatten()
                .any(|other| self.controls(self.subtree(other)).any(|it| is_same(&it)))
    }
}
