//! Requests for the user's own Chrome, and the relay that the daemon keeps for them.

use std::{sync::Arc, time::Duration};

use eref_browser::{
    Browser, Code, Endpoint, Engine, Error, Home, Host, Reply, Request, Result, Step, action::Effect,
};
use eref_remote::{
    pairing::{Kind, Pairing},
    relay::{Approvals, Question, Relay, State},
};
use tokio::sync::OnceCell;

use super::explain::{SHARE, explain};

/// An extension that shares a tab tries every second, and Chrome holds a try back by up to five.
const RECONNECTION: Duration = Duration::from_secs(10);
const LONGEST_SUMMARY: usize = 200;

pub struct Extension {
    home: Home,
    pairing: Pairing,
    relay: OnceCell<Relay>,
}

impl Extension {
    pub fn new(home: Home) -> Self {
        Self { pairing: Pairing::new(home.clone()), home, relay: OnceCell::new() }
    }

    /// Listens if an extension was paired. A failure is reported to the first request that needs the relay.
    pub async fn resume(&self) {
        if self.is_paired() {
            let _ = self.relay(false).await;
        }
    }

    pub async fn relay(&self, may_move: bool) -> Result<&Relay> {
        let start = || Relay::start(self.pairing.clone(), Arc::new(Pending(self.home.clone())), may_move);
        self.relay.get_or_try_init(start).await
    }

    pub fn is_connected(&self) -> bool {
        self.relay.get().is_some_and(|relay| relay.state().status.is_some())
    }

    fn is_paired(&self) -> bool {
        let devices = self.pairing.is_used().then(|| self.pairing.devices().ok()).flatten();
        devices.iter().flatten().any(|listed| listed.device.kind == Kind::Extension)
    }

    pub async fn handle(&self, engine: &Engine, mut request: Request, host: Arc<dyn Host>) -> Reply {
        let (relay, before) = match self.connected().await {
            Ok(connected) => connected,
            Err(error) => return error.into(),
        };
        request.browser = Browser { endpoint: Endpoint::Extension(relay.endpoint()), ..Browser::default() };
        let summary = summarize(&request.steps);
        let acts = request.steps.iter().any(|step| step.action.facts().effect == Effect::SendsInput);
        let reply = explain(engine.draft(request, host).await, acts, &before, &relay.state());
        relay.record(summary, reply.is_ok());
        reply
    }

    async fn connected(&self) -> Result<(&Relay, State)> {
        let unable = |message: &str, hint: &str| Err(Error::new(Code::BrowserNoCapableClient, message, hint));
        if !self.is_connected() && !self.is_paired() {
            return unable("no extension is paired", "Run `eref extension` to install it, then `eref pair`");
        }
        let relay = self.relay(false).await?;
        let state = relay.state_when_connected(RECONNECTION).await;
        match &state.status {
            None => {
                unable("the extension is not connected", "Open Chrome, and share a tab in the eref popup")
            }
            Some(status) if status.shared == 0 => unable("no tab is shared", SHARE),
            Some(_) => Ok((relay, state)),
        }
    }
}

/// Commands and their targets, without the text that they enter.
fn summarize(steps: &[Step]) -> String {
    let words = |step: &Step| {
        let targets = step.action.targets().into_iter().map(|target| target.to_string());
        [step.action.name()].into_iter().chain(targets).collect::<Vec<_>>().join(" ")
    };
    steps.iter().map(words).collect::<Vec<_>>().join("; ").chars().take(LONGEST_SUMMARY).collect()
}

struct Pending(Home);

impl Approvals for Pending {
    fn pending(&self) -> Vec<Question> {
        let pending = eref_browser::policy::approvals::pending(&self.0).into_iter();
        pending.map(|approval| Question { id: approval.id, text: approval.question }).collect()
    }

    fn answer(&self, id: &str, allow: bool) {
        // One that has lapsed meanwhile leaves the list all the same.
        let _ = eref_browser::policy::approvals::answer(&self.0, id, allow);
    }
}
