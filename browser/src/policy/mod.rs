//! What may be done, by whom, and the record of it. Every front end's actions pass through here.

mod addresses;
pub mod approvals;
mod consent;
mod domains;
mod files;
mod gate;
mod machine;
mod rules;
mod sizes;
mod socks;
#[cfg(test)]
mod tests;
mod upstream;

use std::{sync::Arc, time::Duration};

use once_cell::sync::OnceCell;
use url::Url;

pub(crate) use self::{addresses::on_site_of, machine::METADATA_PATTERNS};
use self::{consent::Consent, gate::Gate, rules::Rules, upstream::Upstream};
use crate::{
    Code, Error, Home, Origin, Result,
    caller::{Caller, Questions},
    config::{Confirm, SiteLogin},
    facts::{Declared, Effect, Operand},
    log::{Attempt, Recorder, Subject},
};

/// Applies the policy of one home as it stands at each call. While it is broken, everything is refused.
pub(crate) struct Enforcer {
    home: Home,
    rules: Arc<Rules>,
    consent: Consent,
    recorder: Recorder,
    gate: OnceCell<Gate>,
}

impl Enforcer {
    pub fn new(home: Home) -> Self {
        Self {
            rules: Arc::new(Rules::new(home.config_file())),
            consent: Consent::default(),
            recorder: Recorder::new(home.clone()),
            gate: OnceCell::new(),
            home,
        }
    }

    /// Checks a request as a whole. A refusal is logged here, against the first step.
    pub fn admit_request(&self, caller: Caller, steps: &[Attempt]) -> Result<()> {
        let verdict = sizes::admit(caller.session, steps).and_then(|()| self.rules.current());
        if let (Err(error), Some(step)) = (&verdict, steps.first()) {
            self.record(step, Err(error), Duration::ZERO);
        }
        verdict.and_then(|_| self.recorder.ready()).map_err(|error| tell(caller.origin, error))
    }

    /// Checks a step before anything is resolved, and makes its addresses and paths absolute.
    pub fn admit(&self, caller: Caller, action: &mut dyn Declared) -> Result<()> {
        let Caller { origin, owner, .. } = caller;
        let policy = self.recorder.caught_up().and_then(|()| self.rules.current());
        let policy = policy.map_err(|error| tell(origin, error))?;
        let effect = action.facts().effect;
        match effect {
            Effect::RunsScript => policy.admit_script(origin)?,
            Effect::TouchesLogins if !matches!(origin, Origin::Shell { .. }) && !policy.expose_logins => {
                let what = format!("{} reaches the user's logins, which are closed to agents", action.name());
                let hint = "Ask the user to run it in the shell, or to set expose_logins = true under [policy] in config.toml";
                return Err(Error::new(Code::PolicyBlocked, what, hint));
            }
            Effect::TouchesLogins
            | Effect::Explores
            | Effect::Reads
            | Effect::Goes
            | Effect::SendsInput
            | Effect::SetsUp => {}
        }
        for operand in action.operands() {
            match operand {
                Operand::Address(written) => {
                    let url = addresses::resolve(written, origin)?;
                    policy.admit_destination(origin, &url)?;
                    *written = url.into();
                }
                Operand::Script(_) => policy.admit_script(origin)?,
                // What an agent has saved, it may load again.
                Operand::ReadFile(file) if effect == Effect::TouchesLogins => {
                    let saved = files::find_saved(file, origin, &self.home, owner);
                    *file = saved.map_or_else(|| policy.admit_upload(file, origin, &self.home, owner), Ok)?;
                }
                Operand::Rows(file) => {
                    let saved = files::find_saved(file, origin, &self.home, owner);
                    *file = saved
                        .map_or_else(|| policy.admit_upload(file, origin, &self.home, owner), Ok)
                        .map_err(|error| Error {
                            hint: format!("{}, or give a JSON array in its place", error.hint),
                            ..error
                        })?;
                }
                Operand::ReadFile(file) => *file = policy.admit_upload(file, origin, &self.home, owner)?,
                Operand::WrittenFile(file) => *file = files::admit_output(file, origin, &self.home, owner)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Gets a person's approval if the policy wants one. True if that took time, in which the page may have changed.
    pub async fn confirm(&self, attempt: &Attempt<'_>, host: &dyn Questions) -> Result<bool> {
        let origin = attempt.caller.origin;
        let policy = self.rules.current().map_err(|error| tell(origin, error))?;
        if policy.confirm.is_empty() {
            return Ok(false);
        }
        let mut action = attempt.action.boxed();
        self.admit(attempt.caller, &mut *action)?;
        let destination = action
            .operands()
            .into_iter()
            .find_map(Operand::into_address)
            .and_then(|url| Url::parse(url).ok());
        let site = destination.clone().or_else(|| Url::parse(attempt.url?).ok());
        if !policy.confirm.iter().any(|rule| rule.applies(&*action, destination.as_ref(), site.as_ref())) {
            return Ok(false);
        }
        let attempt =
            Attempt { action: &*action, url: attempt.url.filter(|_| destination.is_none()), ..*attempt };
        let (mut masked, url) = self.recorder.masked_for_approval(&attempt);
        let question = consent::question(&attempt, &mut *masked, url.as_deref());
        self.consent.obtain(&attempt, question, host, &self.home).await.map_err(|error| tell(origin, error))
    }

    /// Whether a part of `step` needs an approval under a rule that did not ask about the step itself.
    pub fn confirms_apart(&self, part: &Attempt<'_>, step: &dyn Declared) -> bool {
        let site = part.url.and_then(|url| Url::parse(url).ok());
        self.rules.current().map_or(true, |policy| {
            let applies = |rule: &Confirm, action: &dyn Declared| rule.applies(action, None, site.as_ref());
            policy.confirm.iter().any(|rule| applies(rule, part.action) && !applies(rule, step))
        })
    }

    /// Gets one approval for a whole job, if any of its `steps` would need one and the question has room for all
    /// of it. Tells whether it got one. Otherwise each step is asked about as it comes.
    pub async fn confirm_job(
        &self,
        job: &Attempt<'_>,
        steps: &[&dyn Declared],
        description: &[String],
        host: &dyn Questions,
    ) -> Result<bool> {
        let origin = job.caller.origin;
        let policy = self.rules.current().map_err(|error| tell(origin, error))?;
        let is_wanted =
            steps.iter().any(|step| policy.confirm.iter().any(|rule| rule.applies(*step, None, None)));
        let Some(question) = consent::job_question(origin, description).filter(|_| is_wanted) else {
            return Ok(false);
        };
        let whole = [Subject { fingerprint: consent::fingerprint(&question), ..Subject::default() }];
        let attempt = Attempt { subjects: &whole, ..*job };
        self.consent
            .obtain(&attempt, question, host, &self.home)
            .await
            .map(|_| true)
            .map_err(|error| tell(origin, error))
    }

    /// Checks a tab or frame before it is read or acted on.
    pub fn admit_page(&self, origin: &Origin, url: &str) -> Result<()> {
        self.rules.current().map_err(|error| tell(origin, error))?.admit_page(origin, url)
    }

    /// Checks the IP address that a page has come from, whatever its name.
    pub fn admit_server(&self, origin: &Origin, address: &str) -> Result<()> {
        match url::Host::parse(address) {
            Ok(host) if machine::is_metadata(&host) => self.admit_page(origin, &format!("http://{host}/")),
            _ => Ok(()),
        }
    }

    /// Checks a request that the browser is about to make.
    pub fn admit_url(&self, url: &str) -> Result<()> {
        // Nothing here says whose request it is, so the answer must suit the least trusted.
        self.rules.current().map_err(|error| tell(&Origin::Remote, error))?.admit_url(url)
    }

    pub fn admits_cookies_of(&self, domain: &str) -> bool {
        self.rules.current().is_ok_and(|policy| policy.admits_cookies_of(domain))
    }

    pub fn shares_logins(&self) -> bool {
        self.rules.current().is_ok_and(|policy| policy.share_logins)
    }

    pub fn exposes_clipboard(&self) -> bool {
        self.rules.current().is_ok_and(|policy| policy.expose_clipboard)
    }

    pub fn has_rules(&self) -> bool {
        self.rules.current().map_or(true, |policy| policy.has_rules())
    }

    pub fn has_domain_rules(&self) -> bool {
        self.rules.current().map_or(true, |policy| policy.has_domain_rules())
    }

    /// Chromium's extra switches. Once the gate is needed it stays in place, and follows the file, so that
    /// further changes to the rules or the proxy need no new launch.
    pub fn launch_args(&self) -> Result<Vec<String>> {
        let settings = self.rules.browser()?;
        let direct = Upstream::configured(&settings).map_or(Some(Vec::new()), |way| way.launch_args());
        if direct.is_none() || self.rules.current()?.has_domain_rules() {
            let open = || Upstream::of(&settings).and_then(|_| Gate::open(self.rules.clone()));
            self.gate.get_or_try_init(open)?;
        }
        let mut args = self.gate.get().map(Gate::launch_args).or(direct).unwrap_or_default();
        args.extend(settings.ignore_https_errors.then(|| "--ignore-certificate-errors".to_owned()));
        args.extend((settings.sandbox == Some(false)).then(|| "--no-sandbox".to_owned()));
        Ok(args)
    }

    pub fn site_logins(&self) -> Vec<SiteLogin> {
        self.rules.browser().map(|settings| settings.http_credentials.clone()).unwrap_or_default()
    }

    /// What the browser must answer when its proxy asks for a password.
    pub fn proxy_login(&self) -> Option<SiteLogin> {
        let proxy = Upstream::of(&*self.rules.browser().ok()?).ok()?.proxy?;
        SiteLogin::new(&Url::parse(&format!("http://{}", proxy.place)).ok()?, proxy.credentials?)
    }

    pub fn record(&self, attempt: &Attempt, outcome: Result<(), &Error>, took: Duration) {
        self.recorder.record(attempt, outcome, took);
    }
}

/// `error` as `origin` may see it: a remote agent learns no path of this machine.
pub(crate) fn tell(origin: &Origin, error: Error) -> Error {
    let message = match error.code {
        _ if *origin != Origin::Remote => return error,
        Code::ConfigInvalid => "eref's configuration on the user's machine is invalid",
        Code::FileFailed => "eref cannot use its files on the user's machine",
        Code::SetupIncomplete => "eref is not fully set up on the user's machine",
        _ => return error,
    };
    Error::new(error.code, message, "Ask the user to run `eref doctor`")
}
