//! All that one reading shows of an element and its record.

use std::{
    ops::Range,
    sync::{Arc, Mutex, PoisonError},
};

use foldhash::HashMap;

use super::{Place, Scope};
use crate::{
    Flags, Key, Page,
    cache::Slot,
    figures,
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
    pub(super) link: String,
    pub place: Place,
    pub scope: Scope,
    /// The badges in it that are no counts.
    pub(super) inside: Vec<Text>,
    /// Its row, or the nearest box of its pane.
    pub(super) record: Arc<Row>,
    pub(super) is_in_row: bool,
    /// The rest of its pane, or what leads up to its list.
    pub(super) around: Vec<Text>,
    /// The headings, parents and column labels over it.
    pub frame: Vec<Text>,
    /// The current tab, the ticked rows and the like.
    pub(super) chosen: Vec<Text>,
    pub(super) header: Arc<[Text]>,
    pub(super) node: Key,
    /// Its own node, and those of its row or pane, in the reading that it was taken from.
    pub(super) at: usize,
    pub(super) extent: Range<usize>,
}

impl Description {
    /// The words, figures and values of its record.
    pub(super) fn facts(&self) -> impl Iterator<Item = &Text> {
        self.record
            .texts
            .iter()
            .filter(|text| text.kind != Kind::Caption && text.at != self.at && !text.is_notice)
    }

    /// The names of the other controls in its row that may be what the record is called.
    pub(super) fn captions(&self) -> impl Iterator<Item = &Text> {
        self.record.texts.iter().filter(|text| text.kind == Kind::Caption && text.is_key && text.is_unique)
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &Text> {
        self.record.texts.iter().chain(&self.around).chain(&self.frame).chain(&*self.header)
    }

    /// Texts that may name the element's record, the likeliest first.
    pub fn labels(&self) -> impl Iterator<Item = &str> {
        let is_label = |text: &&Text| text.at != self.at && text.counts_from.is_none();
        let key = self.record.texts.iter().filter(|text| text.is_key);
        key.chain(&self.frame).filter(is_label).map(|text| text.words.as_str())
    }

    /// A few words on where the element is: its row, its pane or its section.
    pub fn context(&self) -> Option<String> {
        if self.scope.is_site_wide() && !self.is_in_row {
            return None;
        }
        let has_words = self.record.texts.iter().any(|text| text.kind == Kind::Plain);
        let has_content = self.record.content().next().is_some();
        let key = self.record.texts.iter().filter(|text| {
            text.is_key
                && text.at != self.at
                && (text.kind != Kind::Caption || !has_content)
                && (self.is_in_row || (text.link.is_empty() && (text.kind == Kind::Plain || !has_words)))
        });
        // A pane is best named by what stands right before the control.
        let before = key.clone().filter(|text| text.at < self.at).count();
        let (skipped, most) = if self.is_in_row { (0, 4) } else { (before.saturating_sub(2), 2) };
        let words: Vec<&str> = key.skip(skipped).take(most).map(|text| text.words.as_str()).collect();
        match words.is_empty() {
            true => self.frame.first().map(|text| text.words.to_string()),
            false => Some(words.join(" ")),
        }
    }
}

impl Page {
    pub(crate) fn describe(&self, at: usize) -> Arc<Description> {
        let known: &Mutex<HashMap<usize, Arc<Description>>> =
            self.cache.get(Slot::Descriptions, Mutex::default);
        let known = || known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(description) = known().get(&at) {
            return description.clone();
        }
        let description = Arc::new(self.describe_anew(at));
        known().insert(at, description.clone());
        description
    }

    fn describe_anew(&self, at: usize) -> Description {
        let (node, row, column) = (self.node(at), self.row_of(at), self.column_of(at));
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
                let ids = self.ids_around(at, &pane.own_box);
                let record = Row { texts: pane.near, ids, list_length: 0 }.hold_name_still();
                (Arc::new(record), pane.far, pane.extent)
            }
        };
        let is_badge = |&inner: &usize| {
            let text = self.node(inner);
            text.is_text()
                && text.is(Flags::LIVE)
                && figures::whole_number(text.name.trim_end_matches('+')).is_none()
        };
        let inside = self.subtree(at).filter(|_| row != Some(at) && !node.is_frame_for_content());
        Description {
            role: node.role.to_string(),
            name: self.lasting_name(at).into_owned(),
            shown_name: node.name.to_string(),
            aria: node.details().aria.clone(),
            takes_text: node.is(Flags::TAKES_TEXT),
            link: self.address(at).unwrap_or_default().into(),
            place: Place::of(self, at),
            scope: self.scope(at),
            inside: inside.filter(is_badge).map(|inner| self.text_at(inner)).collect(),
            record,
            is_in_row,
            around,
            frame,
            chosen: self.current_over(at, is_in_row),
            header: self.header_texts(),
            node: self.key(at),
            at,
            extent,
        }
    }
}
