//! Turns attempts into entries, and keeps those that the disk would not take.

use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::Value;

use super::{
    Attempt, Element, Entry, FORMAT, Failure, Options, Step, Template,
    mask::{Masker, STARS, Secrets},
    store,
};
use crate::{
    Error, Home, Origin, Result,
    facts::{Declared, Effect, Operand},
    limits,
};

/// The longest value that is logged whole.
const VALUE_BYTES: usize = 64 << 10;
/// A part of a page is named by all of its text, which does not belong in the log.
const NAME_BYTES: usize = 400;
const LIST_ITEMS: usize = 200;
const URL_BYTES: usize = 2 << 10;
const BACKLOG_BYTES: usize = 1 << 20;

pub(crate) struct Recorder {
    home: Home,
    secrets: Mutex<Secrets>,
    unwritten: Mutex<Vec<u8>>,
}

impl Recorder {
    pub fn new(home: Home) -> Self {
        Self { home, secrets: Mutex::default(), unwritten: Mutex::default() }
    }

    /// Fails if the log cannot be opened or is behind, so that nothing more is done off the record.
    pub fn ready(&self) -> Result<()> {
        let mut unwritten = self.unwritten.lock();
        store::append(&self.home, &unwritten)?;
        unwritten.clear();
        Ok(())
    }

    /// Like [`Recorder::ready`], but touches the disk only after a failed write.
    pub fn caught_up(&self) -> Result<()> {
        let is_behind = !self.unwritten.lock().is_empty();
        if is_behind { self.ready() } else { Ok(()) }
    }

    pub fn record(&self, attempt: &Attempt, outcome: Result<(), &Error>, took: Duration) {
        let Ok(line) = serde_json::to_string(&self.entry(attempt, outcome, took)) else { return };
        let mut unwritten = self.unwritten.lock();
        // Only refusals pile up behind a failed write, and the oldest entries matter most.
        if unwritten.len() < BACKLOG_BYTES {
            unwritten.extend(crate::hiding::hide_in_json(&line).as_bytes());
            unwritten.push(b'\n');
        }
        drop(unwritten);
        // The step has happened; a failure is reported before the next.
        let _ = self.ready();
    }

    /// The action and page to show to a person. Only what goes into a secret field is hidden: if guesses
    /// were, an agent could dress up a script or address so that the part that matters is masked.
    pub fn masked_for_approval(&self, attempt: &Attempt) -> (Box<dyn Declared>, Option<String>) {
        let mut action = attempt.action.boxed();
        let is_secret = attempt.subjects.first().is_none_or(|field| field.secret);
        for operand in action.operands() {
            if let (Operand::Entered(text), true) = (operand, is_secret) {
                *text = STARS.into();
            }
        }
        let secrets = &mut self.secrets.lock();
        let mut masker = Masker { secrets, session: attempt.caller.session, variables: None };
        (action, attempt.url.map(|url| masker.url(url)))
    }

    fn entry(&self, attempt: &Attempt, outcome: Result<(), &Error>, took: Duration) -> Entry {
        let session = &clip(attempt.caller.session.to_owned(), limits::SESSION_NAME_BYTES);
        let subject = attempt.subjects.first();
        let secrets = &mut *self.secrets.lock();
        let mut action = attempt.action.boxed();
        // Masking a long text is slow, so it is cut first.
        let mut clipped = action
            .operands()
            .into_iter()
            .filter_map(Operand::into_text)
            .fold(false, |cut, text| shorten_text(text) | cut);
        let crate::Options { format, timeout, quiet, if_there } = *attempt.options;
        let mut stored = |action: &dyn Declared| {
            let mut action = action.to_json();
            clipped |= shorten(&mut action);
            Step { action, options: Options { format, timeout, quiet, if_there } }
        };

        // This pass comes first since it is the one that remembers the values.
        let (mut with_variables, mut variables) = (action.boxed(), Vec::new());
        Masker { secrets, session, variables: Some(&mut variables) }.action(&mut *with_variables, subject);
        let template =
            (!variables.is_empty()).then(|| Template { step: stored(&*with_variables), variables });

        let mut masker = Masker { secrets, session, variables: None };
        masker.action(&mut *action, subject);
        let step = stored(&*action);
        let hides_entry = action
            .operands()
            .iter()
            .any(|operand| matches!(operand, Operand::Entered(text) if *text == STARS));
        let error = outcome.err().map(|error| {
            let message =
                if hides_entry { without_quoted_value(&error.message) } else { error.message.clone() };
            let message = masker.url(&clip(message, URL_BYTES));
            let may_have_acted = attempt.has_acted && attempt.action.facts().effect != Effect::Goes;
            Failure { code: error.code, message: masker.known(&message), may_have_acted }
        });
        let elements =
            attempt.subjects.iter().filter(|subject| subject.is_element()).cloned().map(|subject| Element {
                number: subject.number,
                role: subject.role,
                name: clip(subject.name, NAME_BYTES),
                within: subject.within,
                nth: subject.nth,
                durable: subject.durable,
                secret: subject.secret,
            });
        Entry {
            version: FORMAT,
            time: Timestamp::now(),
            session: session.clone(),
            origin: origin_name(attempt.caller.origin).into(),
            url: attempt.url.map(|url| clip(masker.url(url), URL_BYTES)),
            step,
            template: template.filter(|_| error.is_none()),
            elements: elements.collect(),
            clipped,
            opens_session: attempt.opens_session,
            depth: attempt.depth,
            dismissed: attempt.dismissed,
            error,
            milliseconds: took.as_millis().try_into().unwrap_or(u64::MAX),
        }
    }
}

/// A message about a masked entry may quote it, or what the field made of it.
fn without_quoted_value(message: &str) -> String {
    match (message.find('"'), message.rfind('"')) {
        (Some(first), Some(last)) => {
            format!("{}{STARS}{}", &message[..first], &message[last + 1..])
        }
        _ => message.to_owned(),
    }
}

fn origin_name(origin: &Origin) -> &'static str {
    match origin {
        Origin::Shell { .. } => "shell",
        Origin::Mcp => "mcp",
        Origin::Gateway => "gateway",
        Origin::Remote => "remote",
    }
}

fn clip(mut text: String, bytes: usize) -> String {
    if text.len() > bytes {
        text.truncate((0..=bytes).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0));
        text.push('…');
    }
    text
}

/// Cuts `value` down to a size that cannot push the history out of the log. True if anything was cut.
fn shorten(value: &mut Value) -> bool {
    match value {
        Value::String(text) => shorten_text(text),
        Value::Array(items) => {
            let is_long = items.len() > LIST_ITEMS;
            items.truncate(LIST_ITEMS);
            items.iter_mut().fold(is_long, |cut, item| shorten(item) | cut)
        }
        Value::Object(fields) => fields.values_mut().fold(false, |cut, field| shorten(field) | cut),
        _ => false,
    }
}

fn shorten_text(text: &mut String) -> bool {
    let is_long = text.len() > VALUE_BYTES;
    *text = clip(std::mem::take(text), VALUE_BYTES);
    is_long
}
