//! All that one reading shows of an element and its record.

use std::{
    ops::Range,
    sync::{Arc, PoisonError},
};

use crate::{
    Flags, Key, Page, address,
    records::{Kind, Row, Text},
};

#[derive(Debug, PartialEq)]
pub(crate) struct Description {
    pub role: String,
    pub name: String,
    /// Its name with its badges, as a snapshot shows it.
    pub(super) shown_name: String,
    pub(super) aria: String,
    pub(super) takes_text: bool,
    pub(super) holds_state: bool,
    pub(super) link: String,
    pub place: Place,
    /// It does the same on every page of its site, so it has no record to check.
    pub is_site_wide: bool,
    pub frame: Vec<Text>,
    pub(super) current: Vec<Text>,
    /// Its row, or the nearest box of its pane.
    pub(super) record: Arc<Row>,
    pub(super) is_in_row: bool,
    /// The rest of its pane, or what leads up to its list.
    pub(super) around: Vec<Text>,
    pub(super) node: Key,
    /// Its own node, and those of its row or pane, in the reading that it was taken from.
    pub(super) at: usize,
    pub(super) extent: Range<usize>,
}

/// The page and frame that an element is in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub page: String,
    pub(super) frame: String,
}

impl Description {
    /// The texts of the record that may not change.
    pub(super) fn key(&self) -> impl Iterator<Item = &Text> {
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
                    && (self.is_in_row || (text.link.is_empty() && (text.kind == Kind::Plain || !has_words)))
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
        if words.is_empty() {
            self.frame.first().map(|text| text.words.to_string())
        } else {
            Some(words.join(" "))
        }
    }
}

impl Page {
    pub(crate) fn describe(&self, at: usize) -> Arc<Description> {
        let known = || self.derived.descriptions.lock().unwrap_or_else(PoisonError::into_inner);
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
            role: node.role.to_string(),
            name: self.lasting_name(at).into_owned(),
            shown_name: node.name.to_string(),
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
}

impl Place {
    pub(crate) fn of(page: &Page, at: usize) -> Self {
        Place { page: address::route(&page.url).into(), frame: address::route(page.frame_url(at)).into() }
    }

    pub(crate) fn site(&self) -> [&str; 2] {
        [&self.page, &self.frame].map(|url| address::origin(url))
    }
}
