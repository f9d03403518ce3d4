//! How the gateway's guards hold while the engine acts.
//!
//! Whatever loads an address or answers a dialog is sent through the gateway. The rest is done directly,
//! with every document that it would request, and every page that it reads, checked first.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use eref_browser::{
    Action, Code, Error, Host, Result,
    action::{Effect, Navigate, Open, Tab, TabChoice},
    host::{JobProgress, Performed},
};
use eref_snapshots::text;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{
    browser::{GatewayBrowser, tab_of},
    context::BrowserConfig,
    forward, navigation, params,
    session::Session,
    uploads,
};

/// The gateway refuses a longer description, and counts after escaping.
const QUESTION_WIDTH: usize = 440;

pub struct GatewayHost {
    pub browser: GatewayBrowser,
    pub config: BrowserConfig,
    /// The one tab that the run may use.
    pub bound_tab: Option<String>,
    pub session: Arc<Mutex<Session>>,
    /// How long a forwarded action may take, if the request says.
    pub timeout: Option<Duration>,
    /// The browser is behind the gateway's extension, whose relay lets one client at a time pause a tab's requests.
    pub is_relayed: bool,
    /// When a job is to stop taking rows.
    pub deadline: Option<Instant>,
    /// The hosts that the gateway has admitted during this request.
    pub admitted: Mutex<HashSet<String>>,
}

#[async_trait]
impl Host for GatewayHost {
    async fn approve(&self, question: &str) -> Option<bool> {
        let request = json!({"title": "Allow this browser action?", "description": text::clip(question, QUESTION_WIDTH)});
        self.browser.link.ask("approve", request).await.ok().flatten()
    }

    fn admit(&self, action: &Action, tab: Option<&str>) -> Result<()> {
        self.admit_script(action)?;
        self.bound_tab.as_ref().map_or(Ok(()), |bound| keep_to_tab(bound, action, tab))
    }

    async fn perform(&self, action: &Action, tab: Option<&str>) -> Result<Option<Performed>> {
        let performed = match action {
            // The engine has opened the tab, if one was needed.
            Action::Open(Open { url: Some(url), .. })
            | Action::Navigate(Navigate { url, .. })
            | Action::Tab(Tab { choice: TabChoice::New, argument: Some(url), of: None }) => {
                Performed { tab: tab_of(&self.post("/navigate", json!({"url": url}), tab).await?) }
            }
            Action::Tab(Tab { choice: TabChoice::New, argument: None, of: None }) => Performed::default(),
            _ => match forward::request_for(action)? {
                Some((path, body)) => self.post(path, body, tab).await.map(|_| Performed::default())?,
                None => return Ok(None),
            },
        };
        Ok(Some(performed))
    }

    async fn prepare(&self, action: &mut Action) -> Result<()> {
        uploads::vet(&self.browser.link, action).await
    }

    fn progress(&self, progress: JobProgress) {
        let link = self.browser.link.clone();
        tokio::spawn(async move { link.ask::<()>("progress", json!(progress.to_string())).await });
    }

    fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }

    fn note_new_tab(&self, tab: &str) {
        self.session.lock().opened.push(tab.to_owned());
    }

    fn guards_urls(&self) -> bool {
        true
    }

    fn needs_requests(&self) -> bool {
        self.is_relayed
    }

    async fn admit_url(&self, url: &str) -> Result<()> {
        let Some(host) = navigation::host_to_check(url, &self.config)? else { return Ok(()) };
        if !self.admitted.lock().contains(&host) {
            let question = json!({"host": host, "policy": self.config.ssrf_policy});
            self.browser
                .link
                .ask::<()>("checkHost", question)
                .await
                .map_err(|why| navigation::blocked(&why))?;
            self.admitted.lock().insert(host);
        }
        Ok(())
    }

    /// The gateway would take a dialog that it has not answered itself to be open still, and refuse to work the tab.
    async fn answer_dialog(&self, tab: &str, accept: bool, text: &str) -> Result<bool> {
        let probe = self.browser.look_at(Some(tab)).await?;
        let Some(dialog) = params::list(&probe["browserState"]["dialogs"], "pending").last() else {
            return Ok(false);
        };
        // Without the id, an answer that came too late would be kept for the next dialog.
        let answer = json!({"accept": accept, "promptText": accept.then_some(text), "dialogId": dialog["id"], "targetId": tab});
        self.browser.post("/hooks/dialog", answer).await.map(|_| true)
    }

    async fn share(&self, file: &Path) -> Option<PathBuf> {
        let request = json!({"path": file.to_str()?, "name": file.file_name()?.to_str()?});
        let shared = self.browser.link.ask("share", request).await;
        shared.inspect_err(|why| eprintln!("eref: cannot copy a file to the gateway's media: {why}")).ok()
    }

    async fn secret(&self, name: &str) -> Option<String> {
        self.browser.link.ask("secret", json!(name)).await.ok().flatten()
    }

    async fn publish(&self, port: u16) -> Result<Option<String>> {
        let hint = "Ask the operator to run `eref openclaw install` again";
        let published = self.browser.link.ask("publish", json!(port)).await;
        published.map_err(|why| {
            Error::new(Code::SetupIncomplete, format!("the gateway cannot serve the link: {why}"), hint)
        })
    }
}

impl GatewayHost {
    /// The checks that need no page, for an action that runs on another machine.
    pub async fn admit_remote(&self, action: &Action) -> Result<()> {
        match action {
            Action::Open(Open { url: Some(url), .. })
            | Action::Navigate(Navigate { url, .. })
            | Action::Tab(Tab { choice: TabChoice::New, argument: Some(url), .. }) => {
                self.admit_url(&if url.contains("://") { url.clone() } else { format!("https://{url}") })
                    .await
            }
            // Their steps are read on the other machine, where these checks cannot see them.
            Action::Each(_) | Action::When(_) | Action::Workflow(_) => Err(Error::new(
                Code::Unsupported,
                "steps within a step cannot run on a paired desktop",
                "Send them as a batch",
            )),
            _ => self.admit_script(action),
        }
    }

    fn admit_script(&self, action: &Action) -> Result<()> {
        if action.facts().effect == Effect::RunsScript && self.config.evaluate_enabled == Some(false) {
            let message = "the gateway has turned scripts off (browser.evaluateEnabled)";
            return Err(Error::new(Code::PolicyBlocked, message, "Ask the gateway's operator"));
        }
        Ok(())
    }

    /// Without a tab the gateway would choose one, perhaps another session's.
    async fn post(&self, path: &str, mut body: Value, tab: Option<&str>) -> Result<Value> {
        let tab = tab.ok_or_else(|| Error::new(Code::NoPage, "no page is open", "Use `open URL`"))?;
        body["targetId"] = json!(tab);
        if let Some(timeout) = self.timeout {
            body["timeoutMs"] = json!((timeout.as_millis() as u64).max(1));
        }
        self.browser.post(path, body).await
    }
}

fn keep_to_tab(bound: &str, action: &Action, tab: Option<&str>) -> Result<()> {
    let leaves = match action {
        Action::Tab(Tab { choice: TabChoice::Close, argument, .. }) => argument.is_some(),
        Action::Tab(_) | Action::Tabs | Action::Windows | Action::Close => true,
        // These reach the whole profile.
        Action::Permit(_) => true,
        _ => action.facts().effect == Effect::TouchesLogins,
    };
    if leaves || tab != Some(bound) { Err(pinned()) } else { Ok(()) }
}

pub fn pinned() -> Error {
    Error::new(Code::PolicyBlocked, "the gateway has pinned this run to one tab", "Stay in that tab")
}
