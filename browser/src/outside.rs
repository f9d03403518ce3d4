//! Steps that another tool will carry out, and that must pass eref's policy and log all the same.

use std::time::Duration;

use serde_json::{Value, json};

use crate::{
    Action, Code, Error, Options, Result,
    action::facts_of,
    caller::{Caller, Questions},
    facts::{Arguments, Declared, Effect, Facts, Needs, Operand, Time, WhileReleased, list},
    log::{Attempt, Subject},
    policy::Enforcer,
};

/// A call of another tool, in eref's terms.
#[derive(Clone, Debug)]
pub struct Outside {
    pub deeds: Vec<Deed>,
    /// The address of the page that it works on, if that is known.
    pub page: Option<String>,
    /// Whether it runs in a browser where eref can stop the page's requests.
    pub is_watched: bool,
}

#[derive(Clone, Debug)]
pub enum Deed {
    /// What this command does.
    Command(Box<Action>),
    /// Something that eref has no command for. The rules for the command that it is `like` apply.
    Other { call: String, like: Option<&'static str> },
}

impl Deed {
    /// Whether it works on the current page.
    pub fn needs_page(&self) -> bool {
        !matches!(self.declared().facts().needs, Needs::Nothing | Needs::NewPage | Needs::History)
    }

    fn declared(&self) -> Box<dyn Declared> {
        match self {
            Self::Command(action) => action.boxed(),
            Self::Other { call, like } => {
                Box::new(Other { call: call.clone(), like: like.and_then(list::name_of) })
            }
        }
    }
}

#[derive(Clone, Debug)]
struct Other {
    call: String,
    like: Option<&'static str>,
}

const UNKNOWN: &str = "browser";

impl Arguments for Other {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        vec![Operand::Shown(self.call.clone())]
    }
}

impl Declared for Other {
    fn name(&self) -> &'static str {
        self.like.unwrap_or(UNKNOWN)
    }

    fn facts(&self) -> Facts {
        let unknown = Facts {
            effect: Effect::SetsUp,
            needs: Needs::Nothing,
            time: Time::Quick,
            released: WhileReleased::Refused,
            like: &[],
        };
        self.like.and_then(facts_of).unwrap_or(unknown)
    }

    fn boxed(&self) -> Box<dyn Declared> {
        Box::new(self.clone())
    }

    fn to_json(&self) -> Value {
        json!({UNKNOWN: self.call})
    }
}

impl Outside {
    /// Admits all of the call or none of it, and logs each deed with that outcome.
    pub(crate) async fn vet(
        &self,
        enforcer: &Enforcer,
        caller: Caller<'_>,
        host: &dyn Questions,
    ) -> Result<()> {
        let mut actions: Vec<_> = self.deeds.iter().map(Deed::declared).collect();
        let options = Options::default();
        enforcer.admit_request(caller, &self.attempts(caller, &actions, &options))?;

        let mut deeds = self.deeds.iter().zip(&mut actions);
        let mut verdict =
            deeds.try_for_each(|(deed, action)| self.admit(enforcer, caller, deed, &mut **action));
        let attempts = self.attempts(caller, &actions, &options);
        if verdict.is_ok() {
            verdict = confirm_all(enforcer, &attempts, host).await;
        }
        for attempt in &attempts {
            enforcer.record(attempt, verdict.as_ref().copied(), Duration::ZERO);
        }
        verdict
    }

    fn attempts<'a>(
        &'a self,
        caller: Caller<'a>,
        actions: &'a [Box<dyn Declared>],
        options: &'a Options,
    ) -> Vec<Attempt<'a>> {
        let url = self.page.as_deref();
        actions.iter().map(|action| Attempt { url, ..Attempt::new(caller, &**action, options) }).collect()
    }

    fn admit(
        &self,
        enforcer: &Enforcer,
        caller: Caller,
        deed: &Deed,
        action: &mut dyn Declared,
    ) -> Result<()> {
        let cannot_judge = |why: &str, hint: &str| {
            Err(Error::new(Code::PolicyBlocked, format!("eref's policy cannot judge {why}"), hint))
        };
        if action.name() == UNKNOWN && enforcer.has_rules() {
            return cannot_judge("this call", "Do it with the eref tool, or ask the gateway's operator");
        }
        enforcer.admit(caller, action)?;
        let loads = action.operands().into_iter().any(|operand| operand.into_address().is_some());
        if enforcer.has_domain_rules() && !self.is_watched && (loads || deed.needs_page()) {
            return cannot_judge(
                "pages in a browser that eref is not attached to",
                "Use the default profile",
            );
        }
        match &self.page {
            Some(page) if deed.needs_page() => enforcer.admit_url(page),
            _ => Ok(()),
        }
    }
}

/// Where nobody can be asked, every approval that the call lacks is opened at once. One at a time, each
/// repetition of the call would use up the approval before.
async fn confirm_all(enforcer: &Enforcer, attempts: &[Attempt<'_>], host: &dyn Questions) -> Result<()> {
    let mut lacking: Vec<Error> = Vec::new();
    for (index, attempt) in attempts.iter().enumerate() {
        // eref does not know the other tool's elements, so it quotes their names and takes each for a secret field.
        let subject = |role: &str, name: String| Subject {
            role: role.into(),
            name,
            secret: true,
            ..Subject::default()
        };
        let mut copy = attempt.action.boxed();
        let targets = copy.operands().into_iter().filter_map(Operand::into_target);
        let mut subjects: Vec<_> =
            targets.map(|(target, _)| subject("element", target.to_string())).collect();
        if attempts.len() > 1 {
            subjects.push(Subject { fingerprint: index as u64, ..subject("step", (index + 1).to_string()) });
        }
        match enforcer.confirm(&Attempt { subjects: &subjects, ..*attempt }, host).await {
            Err(error) if error.code == Code::ApprovalRequired => lacking.push(error),
            answered => drop(answered?),
        }
    }
    let others: Vec<_> = lacking.iter().skip(1).map(|error| error.message.clone()).collect();
    match lacking.into_iter().next() {
        Some(first) if others.is_empty() => Err(first),
        Some(first) => Err(first.with_detail(others.join("\n"))),
        None => Ok(()),
    }
}
