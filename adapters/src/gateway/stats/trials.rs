//! A trial is the calls that were made under one choice of modes and percentages.

use jiff::Timestamp;
use serde::Serialize;

use crate::gateway::ledger::Entry;

#[derive(Clone, Debug, Serialize)]
pub struct Trial {
    /// From 1, in the order in which each was last in use.
    pub number: usize,
    /// `None` for the calls of a release that did not record them.
    pub settings: Option<String>,
    pub from: Timestamp,
    pub to: Timestamp,
}

impl Trial {
    pub fn all(entries: &[Entry]) -> Vec<Self> {
        let mut trials: Vec<Self> = Vec::new();
        for Entry { at, trial: settings, .. } in entries {
            match trials.iter_mut().find(|trial| trial.settings == *settings) {
                Some(trial) => (trial.from, trial.to) = (trial.from.min(*at), trial.to.max(*at)),
                None => trials.push(Self { number: 0, settings: settings.clone(), from: *at, to: *at }),
            }
        }
        trials.sort_by_key(|trial| trial.to);
        (1..).zip(trials).map(|(number, trial)| Self { number, ..trial }).collect()
    }

    pub fn has(&self, entry: &Entry) -> bool {
        entry.trial == self.settings
    }
}

impl std::fmt::Display for Trial {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (from, to) = (self.from.strftime("%F"), self.to.strftime("%F"));
        let settings = self.settings.as_deref().unwrap_or("settings not recorded");
        write!(f, "Trial {}, {from} to {to}: {settings}", self.number)
    }
}
