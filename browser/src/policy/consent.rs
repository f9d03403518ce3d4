//! Getting a person's yes for one action on one element.

use std::collections::HashMap;

use eref_snapshots::text;
use jiff::Timestamp;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use super::{
    Attempt, addresses,
    approvals::{self, Approval, State},
    files,
};
use crate::{
    Action, Code, Error, Home, Host, Origin, Result, Target,
    action::{Dialog, Entry, Evaluate, Key, Select, Upload},
    limits,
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
    /// Returns whether time passed while a person decided.
    pub async fn obtain(
        &self,
        attempt: &Attempt<'_>,
        question: String,
        host: &dyn Host,
        home: &Home,
    ) -> Result<bool> {
        let denied = |why: &str| {
            let message = format!("{} {why}", attempt.step.action.name());
            Error::new(Code::ApprovalDenied, message, "Do not try it again unless the user asks")
        };
        let scope = scope(attempt);
        let earlier = self.asked.lock().get(&scope).map(|approval| approval.id.clone());
        if let Some(id) = earlier {
            match approvals::take(home, &id) {
                State::Pending => return Err(required(attempt, &id)),
                State::Approved => return Ok(false),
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
                let approval = approvals::ask(home, &attempt.request.session, question)?;
                let error = required(attempt, &approval.id);
                asked.insert(scope, approval);
                Err(error)
            }
        }
    }
}

fn required(attempt: &Attempt, id: &str) -> Error {
    let place = if attempt.request.origin == Origin::Remote { " on their machine" } else { "" };
    Error::new(
        Code::ApprovalRequired,
        format!("{} needs a person's approval (id {id})", attempt.step.action.name()),
        format!("Have the user run `eref approve {id}` or `eref deny {id}`{place}, then repeat this step"),
    )
}

/// All that an approval is tied to. How the element was spelled is not part of it.
fn scope(attempt: &Attempt) -> [u8; 32] {
    let mut action = attempt.step.action.clone();
    for (target, subject) in action.targets_mut().into_iter().zip(attempt.subjects) {
        *target = Target::named(&subject.role, &subject.name);
    }
    let elements: Vec<_> = attempt.subjects.iter().map(|subject| subject.fingerprint).collect();
    let files = match &action {
        Action::Upload(upload) => upload.files.as_slice(),
        _ => &[],
    };
    let versions: Vec<_> = files
        .iter()
        .map(|file| file.metadata().ok().map(|meta| (meta.len(), meta.modified().ok())))
        .collect();
    Sha256::digest(format!("{:?}", (&attempt.request.session, attempt.url, &action, elements, versions)))
        .into()
}

/// What a person is asked. `action` and `url` have their secrets masked.
pub(super) fn question(attempt: &Attempt, mut action: Action, url: Option<&str>) -> String {
    let width = shown_width(&attempt.request.origin);
    let mut words = vec![action.name()];
    for subject in attempt.subjects {
        words.push(Target::named(&subject.role, text::clip(&subject.name, 60)).to_string());
        words.extend(subject.within.iter().map(|row| format!("in {}", text::quote(row, 60))));
    }
    words.extend(values(&mut action).iter().map(|value| {
        let shown = text::quote(&text::clean(value), width);
        match value.chars().count() {
            length if text::width(value) > width => format!("{shown} (cut; {length} characters in all)"),
            _ => shown,
        }
    }));
    words.extend(url.map(|url| format!("on {}", text::clip(&text::clean(url), 90))));
    format!("Allow {}?", words.join(" "))
}

fn values(action: &mut Action) -> Vec<String> {
    if let Some(url) = addresses::destination_mut(action) {
        return vec![url.clone()];
    }
    if let Some(file) = files::output_mut(action) {
        return vec![file.display().to_string()];
    }
    match action {
        Action::Fill(Entry { text, .. })
        | Action::Type(Entry { text, .. })
        | Action::Evaluate(Evaluate { script: text }) => vec![text.clone()],
        Action::Select(Select { values, .. }) => values.clone(),
        Action::Upload(Upload { files, .. }) => files.iter().map(|file| file.display().to_string()).collect(),
        Action::Key(Key { key, modifiers }) => {
            vec![modifiers.iter().map(|modifier| format!("{modifier:?}+")).collect::<String>() + key]
        }
        Action::Dialog(Dialog { answer, text }) => {
            [format!("{answer:?}")].into_iter().chain(text.clone()).collect()
        }
        _ => Vec::new(),
    }
}
