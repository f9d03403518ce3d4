//! Giving a step its browser and tab, with the policy's and the host's guards on them.

use std::time::Duration;

use super::{Output, Run};
use crate::{
    Action, Browser, Code, Endpoint, Error, Origin, Result, Target,
    action::{Group, Navigate, Open},
    driver::Context,
    host::Performed,
    tab::{Mark, Tab},
};

/// How long the driver may take to report a tab that the host has only just opened.
const NEW_TAB_TIME: Duration = Duration::from_secs(5);

impl Run<'_> {
    /// Gives the session its browser, and the tab that the request names.
    pub(super) async fn take_up_browser(&mut self, action: &Action) -> Result<()> {
        let asked = &self.request.browser;
        let has = &self.session.choice;
        let asks_for_more = (asked.isolated && !has.isolated) || (asked.headed && !has.headed);
        if *asked != Browser::default() && (asked.endpoint != has.endpoint || asks_for_more) {
            // A host's browser gets a new address when it restarts.
            if !self.session.tabs.is_empty() && self.request.origin != Origin::Gateway {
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
            self.session.news.push("note: the browser restarts for the new domain rules".into());
        }
        let has_shared_tabs = matches!(self.session.choice.endpoint, Endpoint::Extension(_))
            && !matches!(action, Action::Close);
        if has_shared_tabs || self.session.context.is_some() {
            self.context().await?;
            self.session.update_tabs().await;
        }
        match &self.request.tab {
            Some(target) if self.unobserved.is_none() => self.adopt(target).await,
            _ => Ok(()),
        }
    }

    /// Where the session's tabs go. Starts the browser if it must.
    pub async fn context(&mut self) -> Result<Context> {
        let is_new = self.session.context.is_none();
        let context = match self.session.context.clone() {
            Some(context) => context,
            None => {
                let was_running = self.stop_clock();
                let instance = self
                    .shared
                    .browsers
                    .instance(&self.session.choice, self.request.origin == Origin::Gateway)
                    .await?;
                let context = instance.context(self.session.choice.isolated).await?;
                // The first long page will need the vocabulary. Loading it earlier would slow the launch.
                tokio::task::spawn_blocking(eref_snapshots::tokens::preload);
                if was_running {
                    self.start_clock();
                }
                self.session.context.insert(context).clone()
            }
        };
        if self.shared.warden.has_domain_rules() {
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
    async fn adopt(&mut self, target: &str) -> Result<()> {
        if let Some(id) = self.session.tabs.iter().find(|tab| tab.target == target).map(|tab| tab.id) {
            self.session.make_current(id);
            return Ok(());
        }
        self.session.check_room_for_tab()?;
        let tab = Tab::find(&self.context().await?, target, NEW_TAB_TIME).await?;
        self.session.add_tab(tab.ok_or(Error::new(
            Code::NoPage,
            "the browser has no such tab",
            "Run `open URL`",
        ))?);
        Ok(())
    }

    pub(super) async fn check_page(&mut self, action: &Action, targets: &[Target]) -> Result<()> {
        if !needs_page(action) {
            return Ok(());
        }
        let tab = self.session.tab().map_err(|error| match targets.first() {
            Some(Target::Ref { number, .. }) if *number <= self.session.refs.issued() => Error {
                code: Code::RefStale,
                message: format!("e{number} is gone: {}", error.message),
                ..error
            },
            _ => error,
        })?;
        if !matches!(action, Action::Dialog(_) | Action::Network(_) | Action::Console) {
            tab.link().obstacle(&tab.page).map_or(Ok(()), Err)?;
        }
        let is_leaving = action.group() == Group::Go;
        if is_leaving { Ok(()) } else { self.admit_page(&tab.url()).await }
    }

    pub async fn admit_page(&self, url: &str) -> Result<()> {
        self.shared.warden.admit_page(&self.request.origin, url)?;
        self.host.admit_url(url).await
    }

    /// Has the policy and the host see the current tab's requests, where nothing else does.
    pub async fn guard_tab(&self) {
        self.check_tab_requests().await;
        if let Some(tab) = self.session.tab().ok().filter(|_| self.host.guards_urls()) {
            tab.show_documents_to(Some(self.host.clone())).await;
        }
    }

    async fn check_tab_requests(&self) {
        let Ok(tab) = self.session.tab() else { return };
        if self.shared.warden.has_domain_rules() && !tab.context.instance.check_requests().await {
            tab.check_requests().await;
        }
    }

    async fn follow_host(
        &mut self,
        action: &Action,
        performed: Performed,
        mut mark: Option<Mark>,
    ) -> Result<Output> {
        if let Some(target) = &performed.tab {
            let before = self.session.current;
            self.adopt(target).await?;
            mark.take_if(|_| self.session.current != before);
        }
        if let Action::Evaluate(_) = action {
            return Ok(super::evaluate::answer(performed.value, false));
        }
        self.begin_acting();
        self.arrived |= action.group() == Group::Go;
        if let Action::Open(Open { renumber: true, .. }) | Action::Navigate(Navigate { renumber: true, .. }) =
            action
        {
            self.session.refs.renumber();
        }
        self.session.update_tabs().await;
        if let Ok(tab) = self.session.tab() {
            tab.ready().await?;
            tab.settle(&mark.unwrap_or_else(|| tab.mark()), None).await?;
        }
        Ok(Output::default())
    }

    /// Offers the action to the host. `Some` if that carried it out.
    pub(super) async fn offer_to_host(&mut self, action: &Action) -> Result<Option<Output>> {
        if self.request.origin == Origin::Gateway
            && !action.only_reads()
            && self.shared.warden.has_domain_rules()
        {
            // The rules must hold for the redirects of what the host does too, which takes a tab to watch.
            if self.session.tab().is_err() && matches!(action, Action::Open(_) | Action::Navigate(_)) {
                self.add_tab().await?;
            }
            self.check_tab_requests().await;
        }
        let (target, mark) = self.session.tab().ok().map(|tab| (tab.target.clone(), tab.mark())).unzip();
        match self.host.perform(action, target.as_deref()).await? {
            Some(performed) => self.follow_host(action, performed, mark).await.map(Some),
            None => Ok(None),
        }
    }
}

fn needs_page(action: &Action) -> bool {
    !matches!(
        action,
        Action::Open(_)
            | Action::Navigate(_)
            | Action::Tabs
            | Action::Downloads
            | Action::Windows
            | Action::Close
            | Action::Focus
            | Action::Release
            | Action::Hide
            | Action::Tab(_)
    ) && !matches!(action, Action::Wait(wait) if wait.until.is_none())
}
