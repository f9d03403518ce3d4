//! Finding the secrets in a step, and putting something else in their place.

use std::collections::VecDeque;

use eref_snapshots::{address, secrets::is_secret_name};
use once_cell::sync::Lazy;
use regex::Regex;
use url::form_urlencoded;

use super::Subject;
use crate::facts::{Declared, Operand};

pub(super) const STARS: &str = "***";
const REMEMBERED: usize = 256;
/// Shorter values turn up by chance, and longer ones are not typed twice.
const RECOGNISABLE_BYTES: std::ops::RangeInclusive<usize> = 4..=1024;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// What has been entered in secret fields, so that it is recognised when it turns up elsewhere.
#[derive(Default)]
pub(super) struct Secrets(VecDeque<Secret>);

struct Secret {
    session: String,
    value: String,
    variable: String,
}

impl Secrets {
    /// The variable that stands for `value` in `session`: `label`, numbered if another value has that.
    fn variable(&mut self, session: &str, label: &str, value: &str) -> String {
        let own = || self.0.iter().filter(|secret| secret.session == session);
        if let Some(secret) = own().find(|secret| secret.value == value) {
            return secret.variable.clone();
        }
        let stem = variable_stem(label);
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        let mut names = std::iter::once(stem.clone()).chain(numbered);
        let variable = names.find(|name| own().all(|secret| secret.variable != *name)).unwrap_or_default();
        if self.0.len() == REMEMBERED {
            self.0.pop_front();
        }
        let value = if value.len() > *RECOGNISABLE_BYTES.end() { "" } else { value };
        self.0.push_back(Secret { session: session.into(), value: value.into(), variable: variable.clone() });
        variable
    }

    /// The first remembered value in `text`, the longest if several start there, and where it starts.
    fn find(&self, text: &str) -> Option<(usize, String, String)> {
        let known = self.0.iter().filter(|secret| RECOGNISABLE_BYTES.contains(&secret.value.len()));
        let found = known.filter_map(|secret| Some((text.find(&secret.value)?, secret)));
        let (at, secret) = found.min_by_key(|(at, secret)| (*at, usize::MAX - secret.value.len()))?;
        Some((at, secret.value.clone(), secret.variable.clone()))
    }
}

fn variable_stem(label: &str) -> String {
    let words = label.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let stem = words.take(4).collect::<Vec<_>>().join("_").to_ascii_uppercase();
    match stem {
        _ if stem.starts_with(|c: char| c.is_ascii_alphabetic()) => stem,
        _ if label.contains("密码") => "PASSWORD".into(),
        _ if label.contains("验证码") => "CODE".into(),
        _ => "SECRET".into(),
    }
}

/// Replaces secrets with `***`, or with variables if it is given a list to note them in.
pub(super) struct Masker<'a> {
    pub secrets: &'a mut Secrets,
    pub session: &'a str,
    pub variables: Option<&'a mut Vec<String>>,
}

impl Masker<'_> {
    fn stand_in(&mut self, variable: impl FnOnce(&mut Secrets) -> String) -> String {
        let Some(variables) = &mut self.variables else { return STARS.into() };
        let variable = variable(self.secrets);
        let reference = format!("${{{variable}}}");
        variables.push(variable);
        reference
    }

    fn hide(&mut self, label: &str, value: &str) -> String {
        let session = self.session;
        self.stand_in(|secrets| secrets.variable(session, label, value))
    }

    /// `subject` is the action's first element.
    pub fn action(&mut self, action: &mut dyn Declared, subject: Option<&Subject>) {
        for operand in action.operands() {
            match operand {
                Operand::Address(url) => *url = self.url(url),
                Operand::Script(script) => *script = self.script(script),
                Operand::Entered(text) => self.entry(text, subject),
                Operand::Chosen(value) if subject.is_some_and(|field| field.secret) => {
                    self.entry(value, subject)
                }
                Operand::Keystroke(key) if subject.is_none_or(is_secret) => *key = self.hide("key", key),
                Operand::Secret(label, text) => *text = self.hide(label, text),
                Operand::Steps(text) => *text = STARS.into(),
                Operand::WrittenRows(rows) => *rows = STARS.into(),
                Operand::Sought(text) => *text = self.known(text),
                Operand::Chosen(_)
                | Operand::Keystroke(_)
                | Operand::Variant(_)
                | Operand::Shown(_)
                | Operand::ReadFile(_)
                | Operand::Rows(_)
                | Operand::WrittenFile(_)
                | Operand::Element(_)
                | Operand::Target(_)
                | Operand::Destination(..)
                | Operand::Selector(_)
                | Operand::Part(_)
                | Operand::FileField(_)
                | Operand::Focus => {}
            }
        }
    }

    fn entry(&mut self, text: &mut String, field: Option<&Subject>) {
        *text = match field {
            _ if text.is_empty() => return,
            Some(field) if is_secret(field) => self.hide(&field.name, text),
            Some(_) => self.known(text),
            None => self.stand_in(|_| "TEXT".into()),
        };
    }

    /// Masks the remembered values.
    pub fn known(&mut self, mut text: &str) -> String {
        let mut masked = String::new();
        while let Some((at, value, variable)) = self.secrets.find(text) {
            masked += &text[..at];
            masked += &self.hide(&variable, &value);
            text = &text[at + value.len()..];
        }
        masked + text
    }

    /// Masks what is named like a secret in an address, and any parameter that holds a known one.
    pub fn url(&mut self, text: &str) -> String {
        let hide = |name: &str, value: &str, is_secret: bool| {
            let pair = format!("={value}");
            let is_known =
                form_urlencoded::parse(pair.as_bytes()).any(|(_, plain)| self.secrets.find(&plain).is_some());
            (is_secret || is_known).then(|| self.hide(name, value))
        };
        address::replace_values(text, hide).into_owned()
    }

    /// Masks known values, and a string that follows a word such as `password` or `Bearer`.
    fn script(&mut self, script: &str) -> String {
        static ASSIGNED: Lazy<Regex> = Lazy::new(|| {
            let string = r#"(?:"([^"\n]+)"|'([^'\n]+)'|`([^`\n$]+)`)"#;
            pattern(&format!(
                r#"([a-zA-Z][a-zA-Z_-]*)["'\])]*(?:\.value)? *[:=,] *{string}|(Bearer) ([a-zA-Z0-9._~+/=-]{{8,}})"#
            ))
        });
        let mut masked = String::new();
        let mut done = 0;
        for found in ASSIGNED.captures_iter(script) {
            let mut groups = found.iter().skip(1).flatten();
            if let (Some(label), Some(value)) = (groups.next(), groups.next())
                && (label.as_str() == "Bearer" || is_secret_name(label.as_str()))
            {
                masked += &self.known(&script[done..value.start()]);
                masked += &self.hide(label.as_str(), value.as_str());
                done = value.end();
            }
        }
        masked + &self.known(&script[done..])
    }
}

fn is_secret(field: &Subject) -> bool {
    field.secret || is_secret_name(&field.name)
}
