//! The one door: every request of every front end comes through [`Engine::handle`].

use std::{
    sync::{Arc, Once, Weak},
    time::{Duration, Instant},
};

use tokio::sync::OwnedMutexGuard;

use crate::{
    Action, Draft, Error, Grammar, Home, Host, Options, Origin, Reply, Request, Result,
    caller::Questions,
    facts::parse_setting,
    handler, hiding, limits,
    log::Attempt,
    outside::Outside,
    secrets,
    session::Session,
    stage::{Run, Shared, notes},
};

/// How long a page may take to tell whether it holds a secret.
const ANSWER_TIME: Duration = Duration::from_secs(5);

/// Holds the browsers and sessions of one home. Clones share them.
#[derive(Clone)]
pub struct Engine {
    shared: Arc<Shared>,
    grammar: &'static dyn Grammar,
    started: Arc<Once>,
}

impl Engine {
    pub fn new(home: Home, grammar: &'static dyn Grammar) -> Self {
        Self { shared: Arc::new(Shared::new(home)), grammar, started: Arc::new(Once::new()) }
    }

    pub fn home(&self) -> &Home {
        &self.shared.home
    }

    /// Runs a request. Sessions run side by side, and each takes its requests in turn.
    /// Dropping the future cancels what has not happened yet.
    pub async fn handle(&self, request: Request, host: Arc<dyn Host>) -> Reply {
        self.draft(request, host).await.into()
    }

    /// [`Engine::handle`], short of printing the error.
    pub async fn draft(&self, request: Request, host: Arc<dyn Host>) -> Draft {
        if let Err(error) = self.admit(&request) {
            return error.into();
        }
        let mut session = match self.take_turn(&request).await {
            Ok(session) => session,
            Err(error) => return error.into(),
        };
        let before = session.place_of(request.tab.as_deref());
        let told = |session: &Session| session.tab().ok().and_then(|tab| tab.told.clone());
        let (issued, was_told) = (session.refs.issued(), told(&session));
        let Draft(mut reply) =
            Box::pin(handler::run(&self.shared, self.grammar, &request, &host, &mut session)).await;
        reply.navigated = before.is_some_and(|before| session.place_of(Some(&before.0)) != Some(before));
        let retold = told(&session).filter(|now| was_told.as_ref().is_none_or(|was| !Arc::ptr_eq(was, now)));
        for note in retold.iter().flat_map(|page| notes::on_page(page, was_told.as_deref())) {
            reply.text += &format!("\n{note}");
        }
        reply.shows_refs = session.refs.issued() > 0 && (retold.is_some() || session.refs.issued() != issued);
        // A reply with a page shows that the policy lets this caller read it.
        if let (Some(depth), Ok(tab)) = (request.outline_depth, session.tab())
            && reply.data.page().is_some()
        {
            reply.outline = tab.outline(depth).await.unwrap_or_default();
        }
        self.end_turn(&mut session).await;
        Draft(without_secrets(reply))
    }

    /// Puts another tool's call to the policy and the log. `request` has no steps. If it names a tab,
    /// the domain rules hold for that tab's requests from now on.
    pub async fn vet(&self, request: Request, call: &Outside, host: Arc<dyn Host>) -> Result<()> {
        call.vet(&self.shared.enforcer, request.caller(), &host).await?;
        if request.tab.is_none() {
            return Ok(());
        }
        let mut session = self.take_turn(&request).await?;
        let (host, options): (Arc<dyn Questions>, _) = (Arc::new(host), Options::default());
        let (mut batch, progress) = Default::default();
        let run =
            Run::new(&self.shared, request.caller(), &host, &mut session, &mut batch, &options, &progress);
        let watched = run.watch_tab().await;
        self.end_turn(&mut session).await;
        watched
    }

    async fn take_turn(&self, request: &Request) -> Result<OwnedMutexGuard<Session>> {
        self.started.call_once(|| drop(tokio::spawn(reap_idle_sessions(Arc::downgrade(&self.shared)))));
        if request.origin == Origin::Gateway {
            self.shared.make_room_for(&request.session).await;
        }
        loop {
            let session = self.shared.session(request.caller())?.lock_owned().await;
            if !session.has_ended {
                if session.owner != request.owner {
                    let what = format!("the session {} belongs to {}", session.name, session.owner);
                    let is_users_close =
                        request.owner.is_user() && request.steps.iter().all(|it| it.action == Action::Close);
                    return if is_users_close {
                        Ok(session)
                    } else {
                        Err(Error::usage(what, "Use another --session"))
                    };
                }
                return Ok(session);
            }
        }
    }

    async fn end_turn(&self, session: &mut Session) {
        session.last_used = Instant::now();
        session.reserve_refs();
        // A session with nothing in it is not worth a place.
        if session.tabs.is_empty() && session.refs.issued() == 0 && session.context.is_none() {
            self.shared.end(session).await;
        }
    }

    /// Checks a request as a whole. A refusal is logged against the first step.
    fn admit(&self, request: &Request) -> Result<()> {
        let steps =
            request.steps.iter().map(|step| Attempt::new(request.caller(), &step.action, &step.options));
        self.shared.enforcer.admit_request(request.caller(), &steps.collect::<Vec<_>>())
    }

    /// The browser's ids of the tabs that no other tool may read or work, since a person has them.
    pub fn handed_over_tabs(&self) -> Vec<String> {
        self.shared.handovers.tabs()
    }

    /// Whether another tool could read a secret in the tab with this id. So it could in one that cannot be asked.
    pub async fn holds_secret(&self, target: &str) -> bool {
        for session in self.shared.sessions() {
            let Ok(session) = session.try_lock() else { continue };
            if let Some(tab) = session.tabs.iter().find(|tab| tab.target == target) {
                let answer = tokio::time::timeout(ANSWER_TIME, secrets::holds_secret(tab)).await;
                return !matches!(answer, Ok(Ok(false)));
            }
        }
        true
    }

    /// How many sessions have a page open, or are at work.
    pub fn open_sessions(&self) -> usize {
        let sessions = self.shared.sessions();
        sessions.iter().filter(|session| session.try_lock().map_or(true, |it| !it.tabs.is_empty())).count()
    }

    /// Closes every browser that this engine launched, and leaves the others.
    pub async fn shutdown(&self) {
        for session in self.shared.sessions() {
            // A session in mid-request is ended by its browser's closing.
            if let Ok(mut session) = session.try_lock() {
                let _ = session.save_logins(true).await;
                session.tabs.retain(|tab| tab.context.instance.endpoint != crate::Endpoint::Own);
                self.shared.end(&mut session).await;
            }
        }
        self.shared.browsers.shutdown().await;
    }
}

/// The page's readings have them hidden already. Addresses, requests and console messages come another way.
fn without_secrets(mut reply: Reply) -> Reply {
    if hiding::is_hiding() {
        let error =
            reply.error.iter_mut().flat_map(|error| [&mut error.message, &mut error.hint, &mut error.detail]);
        let outline = reply.outline.iter_mut().map(|node| &mut node.name);
        for text in error.chain(outline).chain([&mut reply.text]).chain(&mut reply.url) {
            *text = hiding::hide(text).into_owned();
        }
        reply.data = serde_json::from_str(&hiding::hide_in_json(&serde_json::json!(reply.data).to_string()))
            .unwrap_or_default();
    }
    reply
}

async fn reap_idle_sessions(shared: Weak<Shared>) {
    let set = std::env::var("EREF_SESSION_IDLE").ok().and_then(|time| parse_setting(&time).ok());
    let idle = set.unwrap_or(limits::SESSION_IDLE);
    loop {
        tokio::time::sleep((idle / 4).max(Duration::from_millis(100))).await;
        let Some(shared) = shared.upgrade() else { return };
        for session in shared.sessions() {
            if let Some(mut session) =
                session.try_lock().ok().filter(|session| session.last_used.elapsed() > idle)
            {
                session.keep_refs_reserved();
                shared.end(&mut session).await;
            }
        }
    }
}
