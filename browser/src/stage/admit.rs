//! The first stage: the policy's rules, and the browser and page that the command needs.

use super::{Run, window};
use crate::{
    Code, Error, Origin, Result, Target,
    facts::{Declared, Needs, Operand},
    policy,
    tab::Tab,
};

/// A step that the rules allow, in a session that has what it needs.
pub(crate) struct Admitted<'a> {
    pub(super) run: Run<'a>,
    pub(super) action: Box<dyn Declared>,
}

impl<'a> Run<'a> {
    /// Leaves the addresses and paths of `action` absolute.
    pub async fn admit(mut self, action: &mut dyn Declared) -> Result<Admitted<'a>> {
        self.session.update_tabs().await;
        let page = self.session.tab().ok().map(Tab::url);
        for operand in action.operands() {
            if let (Operand::Address(written), Some(page)) = (operand, &page)
                && let Some(url) = policy::on_site_of(page, written, self.caller.origin)
            {
                *written = url.into();
            }
        }
        self.progress.lock().url = page;
        self.shared.enforcer.admit(self.caller, action)?;
        action
            .operands()
            .into_iter()
            .filter_map(Operand::into_address)
            .try_for_each(|url| self.refuse_link(url))?;
        if !matches!(self.caller.origin, Origin::Shell { .. }) {
            for operand in action.operands() {
                if let Operand::WrittenFile(file) = operand {
                    *file = self.shared.claim_file(file, &self.session.name);
                }
            }
        }
        self.progress.lock().action = Some(action.boxed());
        window::admit(self.session, action.facts().released)?;
        self.take_up_browser(action.name() == "close").await?;
        self.check_page(action).await?;
        Ok(Admitted { run: self, action: action.boxed() })
    }

    async fn check_page(&self, action: &mut dyn Declared) -> Result<()> {
        let (minds_dialogs, stays) = match action.facts().needs {
            Needs::Nothing | Needs::NewPage => return Ok(()),
            Needs::History => (true, false),
            Needs::AnyPage => (false, true),
            Needs::LivePage => (true, true),
        };
        let tab = self.session.tab().map_err(|error| {
            match action.operands().into_iter().find_map(Operand::into_target) {
                Some((Target::Ref { number, .. }, _)) if *number <= self.session.refs.issued() => Error {
                    code: Code::RefStale,
                    message: format!("e{number} is gone: {}", error.message),
                    ..error
                },
                _ => error,
            }
        })?;
        if minds_dialogs {
            tab.link().obstacle(&tab.page).map_or(Ok(()), Err)?;
        }
        if stays { self.admit_page(&tab.url()).await } else { Ok(()) }
    }

    /// A name that passed the rules may have led to an address that does not.
    pub(super) fn admit_servers(&self) -> Result<()> {
        let servers = self.session.tab()?.activity().traffic.document_servers();
        servers.iter().try_for_each(|server| self.shared.enforcer.admit_server(self.caller.origin, server))
    }

    pub async fn admit_page(&self, url: &str) -> Result<()> {
        self.shared.enforcer.admit_page(self.caller.origin, url)?;
        self.refuse_link(url)?;
        self.host.admit_url(url).await
    }
}

impl Admitted<'_> {
    /// The browser's id of the current tab.
    pub fn tab(&self) -> Option<&str> {
        self.run.session.tab().ok().map(|tab| &*tab.target)
    }
}
