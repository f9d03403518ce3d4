//! A person's turn in a tab: through a link that shows it live, or in a window on their own screen.

mod banner;
mod challenge;
mod input;
mod mirror;
mod server;
mod visit;

use std::sync::Arc;

use tokio::sync::watch;

use self::visit::Visit;
pub(crate) use self::{challenge::wants_person, server::Server};

/// How a person's turn ended.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Ending {
    Done,
    Cancelled,
    Lapsed,
    /// The tab closed, or its session gave the turn up.
    Closed,
}

/// The ending, once there is one. Clones share it, and the first to set it wins.
#[derive(Clone, Default)]
struct Outcome(watch::Sender<Option<Ending>>);

impl Outcome {
    fn get(&self) -> Option<Ending> {
        *self.0.borrow()
    }

    fn set(&self, ending: Ending) {
        self.0.send_if_modified(|slot| *slot.get_or_insert(ending) == ending);
    }

    async fn wait(&self) -> Ending {
        let mut changes = self.0.subscribe();
        changes.wait_for(Option::is_some).await.ok().and_then(|ending| *ending).unwrap_or(Ending::Closed)
    }
}

/// A session's hold on a turn. Dropping it ends the turn.
pub(crate) struct Turn {
    outcome: Outcome,
    /// `None` for a turn in a window.
    visit: Option<Arc<Visit>>,
}

impl Turn {
    pub fn ending(&self) -> Option<Ending> {
        self.outcome.get()
    }

    pub async fn ended(&self) -> Ending {
        self.outcome.wait().await
    }

    /// Whether a link is out, so that the agent may neither read nor act.
    pub fn shuts_agent_out(&self) -> bool {
        self.visit.is_some() && self.ending().is_none()
    }

    pub fn is_link_unopened(&self) -> bool {
        self.visit.as_ref().is_some_and(|visit| !visit.has_visitor())
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.outcome.set(Ending::Closed);
    }
}
