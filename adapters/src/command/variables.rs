//! `${NAME}` in steps.

use eref_browser::{Error, Result};
use once_cell::sync::Lazy;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use regex::{Captures, Regex};

use super::{call::Call, split::Word};

/// Of the dollar signs before `{NAME}`, each pair is a literal one, and an odd one makes the variable.
/// A name is a column's too, so it can have spaces and brackets, such as `Price (USD)`.
static VARIABLE: Lazy<Regex> =
    Lazy::new(|| Regex::new(r"(\$+)\{([\w--\d](?:[\w (（）)-]*[\w）)])?)\}").expect("the pattern is valid"));

/// What would end a value in a query, or change it.
const IN_QUERY: &AsciiSet = &CONTROLS.add(b'&').add(b'#').add(b'+').add(b' ');

#[derive(Clone, Debug, Default)]
pub struct Variables(pub eref_browser::Variables);

impl Variables {
    /// Reads the `NAME=VALUE` of each `--var`.
    pub fn from_assignments(assignments: &[String]) -> Result<Self> {
        let read = |assignment: &String| match assignment.split_once('=') {
            Some((name, value)) if names_in(&format!("${{{name}}}")) == [name] => {
                Ok((name.into(), value.into()))
            }
            // It is not quoted, since it may be a secret whose name was forgotten.
            _ => Err(Error::usage("a --var is not NAME=VALUE", "Use letters, digits and _ for the name")),
        };
        assignments.iter().map(read).collect::<Result<_>>().map(Self)
    }

    /// The steps that a step holds are left as they are: a value put into them would be read as steps later.
    pub(super) fn substitute(&self, words: &[Word]) -> Result<Vec<Word>> {
        let call = Call::sort(words);
        let (name, held) =
            call.as_ref().map_or(("", None), |call| (call.command().get_name(), call.held_steps()));
        let substitute = |word: &Word| match held {
            Some(held) if std::ptr::eq(held, word) => Ok(word.clone()),
            _ => self.substitute_in(word, name),
        };
        words.iter().map(substitute).collect()
    }

    fn substitute_in(&self, word: &Word, command: &str) -> Result<Word> {
        if !word.text.contains("${") {
            return Ok(word.clone());
        }
        let (mut unset, is_script) = (None, command == "evaluate");
        let text = VARIABLE.replace_all(&word.text, |found: &Captures| {
            let (dollars, name, place) = (found[1].len(), &found[2], found.get_match().range());
            let (literal, before) = ("$".repeat(dollars / 2), &word.text[..place.start]);
            let in_query = matches!(command, "open" | "navigate" | "tab")
                && before.contains('?')
                && before.ends_with('=');
            match self.0.get(name) {
                _ if dollars % 2 == 0 => format!("{literal}{{{name}}}"),
                Some(value) if is_script && place.len() < word.text.len() => literal + &in_script(value),
                Some(value) if in_query => literal + &utf8_percent_encode(value, IN_QUERY).to_string(),
                Some(value) => literal + value,
                None if is_script && is_in_template(&word.text, place.start) => {
                    format!("{literal}${{{name}}}")
                }
                None => unset.get_or_insert(name.to_owned()).clone(),
            }
        });
        match unset {
            Some(name) => Err(Error::usage(
                format!("${{{name}}} is not set"),
                format!(
                    "Give its value (in the shell, with --var {name}=VALUE), or write $${{{name}}} for the text itself"
                ),
            )),
            None => {
                let literal = word.literal || !word.text.starts_with("--");
                Ok(Word { text: text.into(), span: word.span.clone(), literal })
            }
        }
    }
}

/// In a template literal, a name that nobody set is JavaScript's own.
fn is_in_template(script: &str, at: usize) -> bool {
    script[..at].contains('`') && script[at..].contains('`')
}

/// A value that reads the same in any kind of string, and can call nothing outside one.
fn in_script(value: &str) -> String {
    let escape = |c: char| match c.is_alphanumeric() || " .,_-".contains(c) {
        true => c.to_string(),
        false => format!("\\u{{{:x}}}", u32::from(c)),
    };
    value.chars().map(escape).collect()
}

/// The name in each `${NAME}` of some steps, once, but for those in a script's template.
pub(super) fn names_in(text: &str) -> Vec<String> {
    let mut names = Vec::new();
    for found in VARIABLE.captures_iter(text).filter(|found| found[1].len() % 2 == 1) {
        if !names.iter().any(|name| *name == found[2]) && !is_in_template(text, found.get_match().start()) {
            names.push(found[2].to_owned());
        }
    }
    names
}

/// `text` as steps must spell it so that no `${NAME}` in it is replaced.
pub fn escape_variables(text: &str) -> String {
    VARIABLE.replace_all(text, "$1$1{$2}").into()
}
