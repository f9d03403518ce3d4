//! Keeping the secrets that were entered out of all that leaves the engine. A page of any session may show one.

use std::{
    borrow::Cow,
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use eref_snapshots::secrets::MASK;
use once_cell::sync::Lazy;
use parking_lot::RwLock;
use regex::{Captures, Regex, RegexBuilder};

/// After this, a one-time code is of no use, and only a number that a page may have for other reasons.
const CODE_LIFETIME: Duration = Duration::from_secs(300);
/// A shorter text would turn up everywhere by chance.
const SHORTEST: usize = 4;

/// A reply clips long texts, which would leave a value's start. That is looked for in values up to this length.
const LONGEST_CLIPPED: usize = 64;

/// What matches each value however it is written, the longest first, and until when it is hidden.
static HIDDEN: RwLock<Vec<(Regex, Option<Instant>)>> = RwLock::new(Vec::new());

pub(crate) fn begin(value: &str, is_code: bool) {
    let Some(pattern) = spellings(value.trim()) else { return };
    let mut hidden = HIDDEN.write();
    hidden.retain(|(known, until)| {
        known.as_str() != pattern.as_str() && until.is_none_or(|until| until > Instant::now())
    });
    hidden.push((pattern, is_code.then(|| Instant::now() + CODE_LIFETIME)));
    hidden.sort_by_key(|(pattern, _)| std::cmp::Reverse(pattern.as_str().len()));
}

/// Each character may be plain, escaped with `\`, or written as in an address.
fn spellings(value: &str) -> Option<Regex> {
    let spelled = |character: char| {
        let in_address: String = character.to_string().bytes().map(|byte| format!("%{byte:02x}")).collect();
        match character {
            _ if character.is_ascii_alphanumeric() => character.to_string(),
            _ if character.is_whitespace() => format!(r"(?:[\s+]*|(?i:{in_address}))"),
            _ => format!(r"(?:\\*{}|(?i:{in_address}))", regex::escape(&character.to_string())),
        }
    };
    let characters: Vec<String> = value.chars().map(spelled).collect();
    let (start, rest) = characters.split_at_checked(SHORTEST)?;
    let rest = match characters.len() > LONGEST_CLIPPED {
        true => rest.concat(),
        false => rest
            .iter()
            .rev()
            .fold(String::new(), |after, next| format!("(?:{next}{after}|[%0-9A-Fa-f]{{0,8}}…)")),
    };
    let in_base64 = regex::escape(&BASE64_STANDARD_NO_PAD.encode(value));
    RegexBuilder::new(&format!("{}{rest}|{in_base64}", start.concat())).nest_limit(1000).build().ok()
}

pub(crate) fn is_hiding() -> bool {
    !HIDDEN.read().is_empty()
}

pub(crate) fn hide(text: &str) -> Cow<'_, str> {
    let hidden = HIDDEN.read();
    let found = hidden
        .iter()
        .filter(|(it, until)| it.is_match(text) && until.is_none_or(|until| until > Instant::now()));
    found.fold(text.into(), |text, (pattern, _)| pattern.replace_all(&text, MASK).into_owned().into())
}

pub(crate) fn reveals(text: &str) -> bool {
    matches!(hide(text), Cow::Owned(_))
}

/// Only in its strings, so that it stays JSON.
pub(crate) fn hide_in_json(json: &str) -> Cow<'_, str> {
    static STRING: Lazy<Regex> =
        Lazy::new(|| Regex::new(r#"("(?:[^"\\]|\\.)*")(:?)"#).expect("the pattern is valid"));
    if !reveals(json) {
        return json.into();
    }
    STRING.replace_all(json, |found: &Captures| match serde_json::from_str::<String>(&found[1]) {
        Ok(text) if found[2].is_empty() => serde_json::json!(hide(&text)).to_string(),
        _ => found[0].to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_hidden_however_it_is_written() {
        begin(r#"k"9 &雀x"#, false);
        assert_eq!(hide(r#"a k"9 &雀x b ?p=k%229+%26%E9%9B%80x"#), "a *** b ?p=***");
        assert_eq!(hide("?p=k%229+%26雀x, k%229+%26%E9…"), "?p=***, ***");
        assert_eq!(hide_in_json(r#"{"a":["is k\"9 &雀x",7]}"#), r#"{"a":["is ***",7]}"#);
    }
}
