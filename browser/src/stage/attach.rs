//! Giving a step its browser and tab, with the policy's and the host's guards on them.

use std::time::Duration;

use super::Run;
use crate::{
    Browser, Code, Endpoint, Error, Origin, Profile, Result, driver::Context, logins::Logins, tab::Tab,
};

/// How long the driver may take to report a tab that the host has only just opened.
const NEW_TAB_TIME: Duration = Duration::from_secs(5);

impl Run<'_> {
    /// Gives the session its browser, and the tab that the request names.
    pub(super) async fn take_up_browser(&mut self, is_closing: bool) -> Result<()> {
        let asked = self.caller.browser;
        let has = &self.session.choice;
        let asks_for_more = (asked.isolated && !has.isolated) || (asked.headed && !has.headed);
        if *asked != Browser::default() && (asked.endpoint != has.endpoint || asks_for_more) {
            // A host's browser gets a new address when it restarts.
            if !self.session.tabs.is_empty() && *self.caller.origin != Origin::Gateway {
                return Err(Error::usage(
                    "this session already has a browser, chosen with other flags",
                    "Run `close` first, or use another --session",
                ));
            }
            (self.session.tabs, self.session.context, self.session.choice) =
                (Vec::new(), None, asked.clone());
        }
        if let Some(context) = self.session.context.clone()
            && !self.shared.browsers.suits(&context.instance, &Browser::default())?
        {
            self.session.lost = self.session.tab().ok().map(Tab::url);
            (self.session.tabs, self.session.context) = (Vec::new(), None);
            self.session
                .news
                .push("note: the browser restarts for the new rules or settings in config.toml".into());
        }
        let has_shared_tabs = matches!(self.session.choice.endpoint, Endpoint::Extension(_)) && !is_closing;
        if has_shared_tabs || self.session.context.is_some() {
            self.connect().await?;
            self.session.update_tabs().await;
        }
        match self.caller.tab {
            Some(target) if self.batch.unobserved.is_none() => self.adopt(target).await,
            _ => Ok(()),
        }
    }

    fn profile(&self) -> Profile {
        match (self.caller.profile, &self.session.choice.endpoint) {
            _ if self.shared.enforcer.shares_logins() => Profile::Shared,
            (Some(profile), _) => profile,
            (None, Endpoint::Own) if self.session.owner.is_user() => Profile::Owned,
            (None, Endpoint::Own) => Profile::Copied,
            // Whoever names a browser wants its tabs and logins as they are.
            (None, _) => Profile::Shared,
        }
    }

    /// Whether the current tab has logins that other owners' sessions begin with.
    pub(super) fn is_in_others_profile(&self) -> bool {
        self.profile() == Profile::Copied && self.session.tab().is_ok_and(|tab| !tab.context.is_isolated())
    }

    /// Where the session's new tabs go, with its logins. Starts the browser if it must.
    pub async fn context(&mut self) -> Result<Context> {
        let (context, profile) = (self.connect().await?, self.profile());
        if context.is_isolated() || self.session.logins.is_some() || profile == Profile::Shared {
            return Ok(context);
        }
        let (home, owner, name) = (&self.shared.home, &self.session.owner, &self.session.name);
        let logins = Logins::open(&context.instance, home, owner, name, profile == Profile::Owned).await?;
        let context = self.session.logins.insert(logins.into()).context.clone();
        Ok(self.session.context.insert(context).clone())
    }

    /// The session's browser. Its context is the profile until the session opens a tab.
    pub(super) async fn connect(&mut self) -> Result<Context> {
        let is_new = self.session.context.is_none();
        let context = match self.session.context.clone() {
            Some(context) => context,
            None => {
                let was_running = self.stop_clock();
                // The first long page will need the tokenizer, and a core is idle while the driver starts.
                tokio::task::spawn_blocking(eref_snapshots::tokens::preload);
                let instance = self
                    .shared
                    .browsers
                    .instance(&self.session.choice, *self.caller.origin == Origin::Gateway)
                    .await?;
                self.session.logins = None;
                let context = instance.context(self.session.choice.isolated).await?;
                if was_running {
                    self.start_clock();
                }
                self.session.context.insert(context).clone()
            }
        };
        if self.shared.enforcer.has_domain_rules() {
            let unchecked = if context.instance.check_requests().await {
                "WebSockets"
            } else {
                "WebSockets, workers or a popup's first request"
            };
            if is_new && context.instance.endpoint != Endpoint::Own {
                self.session.news.push(format!(
                    "note: in a browser that eref did not launch, the domain rules do not cover {unchecked}"
                ));
            }
        }
        Ok(context)
    }

    /// Makes the tab that the browser knows as `target` current.
    pub(super) async fn adopt(&mut self, target: &str) -> Result<()> {
        if let Some(id) = self.session.tabs.iter().find(|tab| tab.target == target).map(|tab| tab.id) {
            self.session.make_current(id);
            return Ok(());
        }
        self.session.check_room_for_tab()?;
        // A tab that the session did not open is in the profile.
        let profile = self.connect().await?.instance.context(false).await?;
        let tab = Tab::find(&profile, target, NEW_TAB_TIME).await?;
        // If it is gone, the step was still meant for no other tab.
        self.session.current = 0;
        self.session.add_tab(tab.ok_or(Error::new(
            Code::NoPage,
            "the browser has no such tab",
            "Run `open URL`",
        ))?);
        Ok(())
    }

    /// Holds the tab that the request names to the domain rules, although another tool works it.
    pub async fn watch_tab(mut self) -> Result<()> {
        self.take_up_browser(false).await?;
        self.check_tab_requests().await;
        Ok(())
    }

    /// Has the policy and the host see the current tab's requests, where nothing else does.
    pub(super) async fn guard_tab(&self) {
        self.check_tab_requests().await;
        if let Some(tab) = self.session.tab().ok().filter(|_| self.host.guards_urls()) {
            tab.filter_requests(|filter| filter.host = Some(self.host.clone())).await;
        }
    }

    pub(super) async fn check_tab_requests(&self) {
        let Ok(tab) = self.session.tab() else { return };
        if self.shared.enforcer.has_domain_rules() && !tab.context.instance.check_requests().await {
            tab.filter_requests(|filter| filter.checks_domains = true).await;
        }
    }
}
