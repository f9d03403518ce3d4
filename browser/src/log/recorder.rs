//! Turns attempts into entries, and keeps those that the disk would not take.

use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::Value;

use super::{
    Element, Entry, FORMAT, Failure, Template,
    mask::{Masker, STARS, Secrets},
    store,
};
use crate::{Action, Error, Home, Origin, Result, Step, action, limits, policy::Attempt};

/// The longest value that is logged whole.
const VALUE_BYTES: usize = 16 << 10;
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
        let Ok(line) = serde_json::to_vec(&self.entry(attempt, outcome, took)) else { return };
        let mut unwritten = self.unwritten.lock();
        // Only refusals pile up behind a failed write, and the oldest entries matter most.
        if unwritten.len() < BACKLOG_BYTES {
            unwritten.extend(line);
            unwritten.push(b'\n');
        }
        drop(unwritten);
        // The step has happened; a failure is reported before the next.
        let _ = self.ready();
    }

    /// The action and page to show to a person. Only what goes into a secret field is hidden: if guesses
    /// were, an agent could dress up a script or address so that the part that matters is masked.
    pub fn masked_for_approval(&self, attempt: &Attempt) -> (Action, Option<String>) {
        let mut action = attempt.step.action.clone();
        if let Action::Fill(entry) | Action::Type(entry) = &mut action
            && attempt.subjects.first().is_none_or(|field| field.secret)
        {
            entry.text = STARS.into();
        }
        let secrets = &mut self.secrets.lock();
        let mut masker = Masker { secrets, session: &attempt.request.session, variables: None };
        (action, attempt.url.map(|url| masker.url(url)))
    }

    fn entry(&self, attempt: &Attempt, outcome: Result<(), &Error>, took: Duration) -> Entry {
        let session = &clip(attempt.request.session.clone(), limits::SESSION_NAME_BYTES);
        let subject = attempt.subjects.first();
        let secrets = &mut *self.secrets.lock();
        let (mut step, clipped) = shortened(attempt.step);

        // This pass comes first since it is the one that remembers the values.
        let mut template = Template { step: step.clone(), variables: Vec::new() };
        Masker { secrets, session, variables: Some(&mut template.variables) }
            .action(&mut template.step.action, subject);

        let mut masker = Masker { secrets, session, variables: None };
        masker.action(&mut step.action, subject);
        let error = outcome.err().map(|error| {
            let message = match (&attempt.step.action, &step.action) {
                (Action::Fill(typed) | Action::Type(typed), Action::Fill(shown) | Action::Type(shown)) => {
                    without_quoted_value(&error.message, typed, shown)
                }
                _ => error.message.clone(),
            };
            let message = masker.url(&clip(message, URL_BYTES));
            Failure { code: error.code, message: masker.known(&message) }
        });
        let elements = attempt.subjects.iter().cloned().map(|subject| Element {
            number: subject.number,
            role: subject.role,
            name: clip(subject.name, NAME_BYTES),
            within: subject.within,
            nth: subject.nth,
        });
        Entry {
            version: FORMAT,
            time: Timestamp::now(),
            session: session.clone(),
            origin: origin_name(&attempt.request.origin).into(),
            url: attempt.url.map(|url| clip(masker.url(url), URL_BYTES)),
            step,
            template: Some(template).filter(|template| !template.variables.is_empty() && error.is_none()),
            elements: elements.collect(),
            clipped,
            error,
            milliseconds: took.as_millis().try_into().unwrap_or(u64::MAX),
        }
    }
}

/// A message about a masked entry may quote it, or what the field made of it.
fn without_quoted_value(message: &str, typed: &action::Entry, shown: &action::Entry) -> String {
    match (message.find('"'), message.rfind('"')) {
        (Some(first), Some(last)) if shown.text == STARS && !typed.text.is_empty() => {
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

/// `step` cut down to a size that cannot push the history out of the log, and whether anything was cut.
fn shortened(step: &Step) -> (Step, bool) {
    fn shorten(value: &mut Value) {
        match value {
            Value::String(text) => *text = clip(std::mem::take(text), VALUE_BYTES),
            Value::Array(items) => {
                items.truncate(LIST_ITEMS);
                items.iter_mut().for_each(shorten);
            }
            Value::Object(fields) => fields.values_mut().for_each(shorten),
            _ => {}
        }
    }
    let short = serde_json::to_value(step).and_then(|mut value| {
        shorten(&mut value);
        serde_json::from_value(value)
    });
    let short: Step = short.unwrap_or_else(|_| step.clone());
    let clipped = short != *step;
    (short, clipped)
}
