//! Which tab is whose. The gateway has one current tab for all its sessions, so eref keeps its own account.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use eref_browser::{Code, Error, Result, Step, action::TabChoice};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{
    browser::GatewayBrowser,
    call::{Call, Purpose},
    params,
    session::Session,
};

/// More tabs than a browser can have open. The oldest entries are of closed ones.
const REMEMBERED: usize = 5000;
/// The built-in tool's actions that work no single tab.
pub const TABLESS: [&str; 8] =
    ["doctor", "status", "start", "stop", "profiles", "importprofile", "tabs", "open"];

#[derive(Default)]
pub struct Tabs {
    /// By the browser's id of the tab.
    holders: HashMap<String, Holder>,
    count: usize,
    opening: Option<Opening>,
}

struct Holder {
    session: String,
    agent: String,
    /// eref has worked it. Tabs that only the built-in tool knows are that tool's to share.
    by_eref: bool,
    serial: usize,
}

/// An `open` of the built-in tool whose result eref will not see.
struct Opening {
    key: String,
    agent: String,
    session: Arc<Mutex<Session>>,
    browser_profile: Option<String>,
    /// The tabs before it. `None` if another `open` was under way, so that a new tab could be either's.
    before: Option<HashSet<String>>,
}

impl Tabs {
    /// A tab belongs to the first session that uses it, or to the first that uses it with eref.
    pub fn hold(&mut self, tab: &str, session: &str, agent: &str, by_eref: bool) {
        if self.holders.get(tab).is_none_or(|holder| by_eref && !holder.by_eref) {
            self.count += 1;
            let holder = Holder { session: session.into(), agent: agent.into(), by_eref, serial: self.count };
            self.holders.insert(tab.into(), holder);
        }
        if self.holders.len() > REMEMBERED {
            self.holders.retain(|_, holder| holder.serial + REMEMBERED / 2 > self.count);
        }
    }

    pub fn release(&mut self, session: &str) {
        self.holders.retain(|_, holder| holder.session != session);
    }

    /// Whether eref may work `tab` for `session`. It `replaces` the page only in a tab that is the session's own.
    pub fn is_open_to(&self, tab: &str, session: &str, replaces: bool) -> bool {
        self.holders.get(tab).is_none_or(|holder| holder.session == session || !(holder.by_eref || replaces))
    }

    fn of_others<'a>(&'a self, session: &'a str) -> impl Iterator<Item = (&'a String, &'a Holder)> {
        self.holders.iter().filter(move |(_, holder)| holder.by_eref && holder.session != session)
    }
}

/// Gives the last unseen `open` its tab, if exactly one has appeared since. Tells whether it is still under way.
pub async fn find_opened_tab(call: &Call) -> bool {
    let Some(opening) = call.tabs().opening.take() else { return false };
    let Some(before) = &opening.before else { return false };
    let browser = GatewayBrowser { profile: opening.browser_profile.clone(), ..call.default_browser() };
    let mut new = browser.tabs().await.unwrap_or_default();
    let mut tabs = call.tabs();
    new.retain(|tab| !before.contains(tab) && !tabs.holders.contains_key(tab));
    match new.into_iter().collect::<Vec<_>>().as_slice() {
        [] => return tabs.opening.get_or_insert(opening).before.is_some(),
        [tab] => {
            tabs.hold(tab, &opening.key, &opening.agent, false);
            opening.session.lock().tab.get_or_insert(tab.clone());
        }
        _ => {}
    }
    false
}

/// Keeps a call of the built-in tool to its session's tabs and logins, and notes which tab it uses.
/// Gives the arguments to lay over the call's.
pub async fn steer(call: &Call, params: &Value, result_arrives: bool) -> Result<Option<Value>> {
    let (browser, pinned) = call.browser()?;
    let (action, is_another_opening) = (params::action(params), find_opened_tab(call).await);
    let (key, agent) = (&call.context.session_key, &call.context.agent);
    let note_opening = async || {
        if !result_arrives {
            let before = if is_another_opening { None } else { browser.tabs().await.ok() };
            let (session, browser_profile) = (call.shared_session(), browser.profile.clone());
            session.lock().tab = None;
            call.tabs().opening =
                Some(Opening { key: key.clone(), agent: agent.clone(), session, browser_profile, before });
        }
    };
    if pinned.is_some() {
        return Ok(None);
    }
    if action == "open" && call.session().has_own_logins {
        // The tool would open its tab in the profile, without the session's logins.
        let new = eref_browser::action::Tab { choice: TabChoice::New, argument: None, of: None };
        let mut step = Step::from(eref_browser::Action::Tab(new));
        step.options.quiet = true;
        let reply = call.attach().await?.run(vec![step], None, Purpose::Answer).await?;
        return reply.error.map_or(Ok(Some(json!({"action": "navigate", "targetId": reply.tab}))), Err);
    }
    if action == "open" {
        note_opening().await;
    }
    if TABLESS.contains(&action) {
        return Ok(None);
    }
    let alias = params::tab_alias(params);
    let own = {
        let session = call.session();
        session.tab.clone().filter(|_| alias.is_none() && session.engine_tab.is_some())
    };
    if own.is_some() {
        return Ok(Some(json!({"targetId": own})));
    }
    let has_others = call.tabs().of_others(key).next().is_some();
    if result_arrives && !has_others {
        return Ok(None);
    }
    // If there is no such tab, the tool says so itself.
    let Ok(tab) = browser.resolve_tab(alias).await else { return Ok(None) };
    let is_barred = |(its, holder): (&String, &Holder)| {
        *its == tab && (alias.is_none() || (holder.agent != *agent && action != "close"))
    };
    if !call.tabs().of_others(key).any(is_barred) {
        call.tabs().hold(&tab, key, agent, false);
        call.session().tab = Some(tab.clone());
        return Ok((has_others && alias.is_none()).then(|| json!({"targetId": tab})));
    }
    let known = call.session().tab.clone().filter(|_| alias.is_none());
    match known {
        Some(own) => Ok(Some(json!({"targetId": own}))),
        None if alias.is_none() && action == "navigate" => {
            note_opening().await;
            Ok(Some(json!({"action": "open"})))
        }
        None => Err(belongs_to_another()),
    }
}

pub fn belongs_to_another() -> Error {
    Error::new(Code::NoPage, "that tab is another session's, so nothing was done", "Open a page of your own")
}
