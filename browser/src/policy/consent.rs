//! Getting a person's yes for one action on one element.

use std::collections::HashMap;

use eref_snapshots::text;
use jiff::Timestamp;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use super::approvals::{self, Approval, State};
use crate::{
    Code, Error, Home, Origin, Result, Target,
    caller::Questions,
    facts::{Declared, On, Operand},
    limits,
    log::Attempt,
};

/// How much of a script or value a question shows. The gateway's prompt has little room.
fn shown_width(origin: &Origin) -> usize {
    if *origin == Origin::Gateway { 140 } else { 2000 }
}

/// The approvals that this engine has asked for, by what they cover. That is kept out of the files,
/// since a short secret could be guessed from its hash.
#[derive(Default)]
pub(super) struct Consent {
    asked: Mutex<HashMap<[u8; 32], Approval>>,
}

impl Consent {
    /// Returns whether a person decided, and so meant the elements as they were then.
    pub async fn obtain(
        &self,
        attempt: &Attempt<'_>,
        question: String,
        host: &dyn Questions,
        home: &Home,
    ) -> Result<bool> {
        let denied = |why: &str| {
            let message = format!("{} {why}", attempt.action.name());
            Error::new(Code::ApprovalDenied, message, "Do not try it again unless the user asks")
        };
        let scope = scope(attempt);
        let earlier = self.asked.lock().get(&scope).map(|approval| approval.id.clone());
        if let Some(id) = earlier {
            match approvals::take(home, &id) {
                State::Pending => return Err(required(attempt, &id)),
                State::Approved => return Ok(true),
                State::Denied => return Err(denied("was denied")),
                State::Gone => {}
            }
        }
        match tokio::time::timeout(limits::APPROVAL_LIFETIME, host.approve(&question)).await {
            Ok(Some(true)) if scope == self::scope(attempt) => Ok(true),
            Ok(Some(true)) => Err(denied("was approved for a file that has changed since")),
            Ok(Some(false)) => Err(denied("was not approved")),
            Err(_) => Err(denied("got no answer in time")),
            Ok(None) => {
                let mut asked = self.asked.lock();
                asked.retain(|_, approval| approval.expires > Timestamp::now());
                let approval = approvals::ask(home, attempt.caller.session, question)?;
                let error = required(attempt, &approval.id);
                asked.insert(scope, approval);
                Err(error)
            }
        }
    }
}

fn required(attempt: &Attempt, id: &str) -> Error {
    let place = if *attempt.caller.origin == Origin::Remote { " on their machine" } else { "" };
    Error::new(
        Code::ApprovalRequired,
        format!("{} needs a person's approval (id {id})", attempt.action.name()),
        format!("Have the user run `eref approve {id}` or `eref deny {id}`{place}, then repeat this step"),
    )
}

/// All that an approval is tied to. How the element was spelled is not part of it.
fn scope(attempt: &Attempt) -> [u8; 32] {
    let mut action = attempt.action.boxed();
    for ((target, _), subject) in
        action.operands().into_iter().filter_map(Operand::into_target).zip(attempt.subjects)
    {
        // A point stays as written: the name of a canvas would not say where on it the click goes.
        if !matches!(target, Target::Point { .. }) {
            *target = Target::named(&subject.role, &subject.name);
        }
    }
    let elements: Vec<_> = attempt.subjects.iter().map(|subject| subject.fingerprint).collect();
    let version = |operand| match operand {
        Operand::ReadFile(file) => file.metadata().ok().map(|meta| (meta.len(), meta.modified().ok())),
        _ => None,
    };
    let versions: Vec<_> = action.operands().into_iter().map(version).collect();
    Sha256::digest(format!("{:?}", (attempt.caller.session, attempt.url, &action, elements, versions))).into()
}

/// What a person is asked. `action` and `url` have their secrets masked.
pub(super) fn question(attempt: &Attempt, action: &mut dyn Declared, url: Option<&str>) -> String {
    let width = shown_width(attempt.caller.origin);
    let mut words = vec![action.name().to_owned()];
    for subject in attempt.subjects {
        words.push(Target::named(&subject.role, text::clip(&subject.name, 60)).to_string());
        words.extend(subject.within.iter().map(|row| format!("in {}", text::quote(row, 60))));
    }
    words.extend(action.operands().into_iter().filter_map(shown_value).map(|value| {
        let shown = text::quote(&text::clean(&value), width);
        match value.chars().count() {
            length if text::width(&value) > width => format!("{shown} (cut; {length} characters in all)"),
            _ => shown,
        }
    }));
    words.extend(url.map(|url| format!("on {}", text::clip(&text::clean(url), 90))));
    format!("Allow {}?", words.join(" "))
}

/// `None` if the front end would cut it short.
pub(super) fn job_question(origin: &Origin, description: &[String]) -> Option<String> {
    let room = if *origin == Origin::Gateway { 440 } else { 20_000 };
    let parts: Vec<_> = description.iter().map(|part| text::clean(part)).collect();
    Some(format!("Allow {}?", parts.join(" "))).filter(|question| text::width(question) <= room)
}

pub(super) fn fingerprint(question: &str) -> u64 {
    Sha256::digest(question).iter().take(8).fold(0, |sum, &byte| sum << 8 | u64::from(byte))
}

fn shown_value(operand: Operand) -> Option<String> {
    match operand {
        Operand::Shown(text) => Some(text),
        Operand::Variant(word) => Some(word.into()),
        Operand::Element(On { target: point @ Target::Point { .. }, .. })
        | Operand::Target(point @ Target::Point { .. })
        | Operand::Destination(point @ Target::Point { .. }, _) => Some(point.to_string()),
        Operand::ReadFile(file) | Operand::WrittenFile(file) => Some(file.display().to_string()),
        Operand::Keystroke(_) | Operand::Sought(_) => None,
        other => other.into_text().cloned(),
    }
}
