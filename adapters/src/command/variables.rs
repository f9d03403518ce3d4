//! `${NAME}` in a workflow.

use std::collections::HashMap;

use eref_browser::{Error, Result};
use once_cell::sync::Lazy;
use regex::{Captures, Regex};

use super::{call::Call, split::Word};

/// Of the dollar signs before `{NAME}`, each pair is a literal one, and an odd one makes the variable.
static VARIABLE: Lazy<Regex> =
    Lazy::new(|| Regex::new(r"(\$+)\{([\w--\d]\w*)\}").expect("the pattern is valid"));

#[derive(Clone, Debug, Default)]
pub struct Variables(HashMap<String, String>);

impl Variables {
    /// Reads the `NAME=VALUE` of each `--var`.
    pub fn from_assignments(assignments: &[String]) -> Result<Self> {
        let is_name = |name: &str| {
            !name.is_empty()
                && !name.starts_with(char::is_numeric)
                && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        };
        let read = |assignment: &String| match assignment.split_once('=') {
            Some((name, value)) if is_name(name) => Ok((name.into(), value.into())),
            // It is not quoted, since it may be a secret whose name was forgotten.
            _ => Err(Error::usage("a --var is not NAME=VALUE", "Use letters, digits and _ for the name")),
        };
        assignments.iter().map(read).collect::<Result<_>>().map(Self)
    }

    pub(super) fn substitute(&self, words: &[Word]) -> Result<Vec<Word>> {
        let is_script = Call::sort(words).is_some_and(|call| call.is_script());
        words.iter().map(|word| self.substitute_in(word, is_script)).collect()
    }

    fn substitute_in(&self, word: &Word, is_script: bool) -> Result<Word> {
        if !word.text.contains("${") {
            return Ok(word.clone());
        }
        let mut unset = None;
        let template_start = word.text.find('`').filter(|_| is_script).unwrap_or(usize::MAX);
        let template_end = word.text.rfind('`').unwrap_or(0);
        let text = VARIABLE.replace_all(&word.text, |found: &Captures| {
            let (dollars, name) = (found[1].len(), &found[2]);
            let literal = "$".repeat(dollars / 2);
            let in_template =
                found.get(0).is_some_and(|all| (template_start..template_end).contains(&all.start()));
            match self.0.get(name) {
                _ if dollars % 2 == 0 => format!("{literal}{{{name}}}"),
                Some(value) => literal + value,
                // In a template literal, a name that nobody set is JavaScript's own.
                None if in_template => format!("{literal}${{{name}}}"),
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

/// `text` as a workflow must spell it so that no `${NAME}` in it is replaced.
pub fn escape_variables(text: &str) -> String {
    VARIABLE.replace_all(text, "$1$1{$2}").into()
}
