//! Headers that a session's tabs add to every request.

use std::collections::{BTreeMap, HashSet};

use serde_json::json;

use crate::{Result, tab::Tab};

#[derive(Default)]
pub(crate) struct Headers {
    /// `None` if the session has never set any, so that its tabs need not be told.
    wanted: Option<BTreeMap<String, String>>,
    /// The ids of the tabs that send them.
    up_to_date: HashSet<u64>,
}

impl Headers {
    pub fn names(&self) -> Vec<&str> {
        self.wanted.iter().flat_map(BTreeMap::keys).map(String::as_str).collect()
    }

    pub fn set(&mut self, wanted: BTreeMap<String, String>) {
        if self.wanted.is_some() || !wanted.is_empty() {
            *self = Self { wanted: Some(wanted), up_to_date: HashSet::new() };
        }
    }

    pub async fn give_to(&mut self, tab: &Tab) -> Result<()> {
        if let Some(wanted) = self.wanted.as_ref().filter(|_| !self.up_to_date.contains(&tab.id)) {
            let headers: Vec<_> =
                wanted.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
            tab.call("setExtraHTTPHeaders", json!({"headers": headers})).await?;
            self.up_to_date.insert(tab.id);
        }
        Ok(())
    }
}
