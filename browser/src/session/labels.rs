//! Names for tabs, which stay with a tab while its position changes.

use super::Session;
use crate::{Error, Result};

/// Fewer characters of the browser's id for a tab would match by chance.
const SHORTEST_ID: usize = 4;

impl Session {
    pub fn label_of(&self, id: u64) -> Option<&str> {
        self.labels.get(&id).map(String::as_str)
    }

    pub fn label_tab(&mut self, id: u64, label: &str) -> Result<()> {
        self.labels.retain(|labelled, _| self.tabs.iter().any(|tab| tab.id == *labelled));
        if self.labels.iter().any(|(other, taken)| *other != id && taken == label) {
            return Err(Error::usage(format!("another tab has the label {label}"), "Choose another"));
        }
        self.labels.insert(id, label.into());
        Ok(())
    }

    /// The position of the tab with this label, or else of the only one whose id in the browser starts so.
    pub fn position_named(&self, name: &str) -> Option<usize> {
        let labelled = self.tabs.iter().find(|tab| self.label_of(tab.id) == Some(name));
        let start = name.to_ascii_uppercase();
        let mut by_id =
            self.tabs.iter().filter(|tab| name.len() >= SHORTEST_ID && tab.target.starts_with(&start));
        let tab = labelled.or_else(|| by_id.next().filter(|_| by_id.next().is_none()))?;
        self.position(tab.id)
    }
}
