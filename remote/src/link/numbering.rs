//! Each desktop numbers refs for itself, so a ref that one gave out must not reach another.

use std::collections::HashSet;

use eref_browser::{Action, Code, Error, Reply, Request, Result, Target};

#[derive(Default)]
pub struct Numbering {
    desktop: Option<String>,
    /// Once another desktop has come: the sessions that have seen a page of it.
    informed: Option<HashSet<String>>,
}

impl Numbering {
    pub fn connect(&mut self, desktop: &str) {
        if self.desktop.replace(desktop.into()).is_some_and(|earlier| earlier != desktop) {
            self.informed = Some(HashSet::new());
        }
    }

    pub fn admit(&self, request: &Request) -> Result<()> {
        let is_informed = self.informed.as_ref().is_none_or(|informed| informed.contains(&request.session));
        let mut targets = request.steps.iter().flat_map(|step| step.action.targets());
        if is_informed || !targets.any(|target| matches!(target, Target::Ref { .. })) {
            return Ok(());
        }
        Err(Error::new(Code::RefStale, "another desktop has connected since that ref", "Take a `snapshot`"))
    }

    pub fn note(&mut self, request: &Request, reply: &Reply) {
        let shows_page = |action: &Action| {
            matches!(action, Action::Open(_) | Action::Navigate(_) | Action::Snapshot(_) | Action::Find(_))
        };
        if let Some(informed) = &mut self.informed
            && reply.is_ok()
            && request.steps.iter().any(|step| shows_page(&step.action))
        {
            informed.insert(request.session.clone());
        }
    }
}
