//! The filters of the tables: each turns one of another tool's values into eref's, or says why it cannot.

use base64::{Engine, prelude::BASE64_STANDARD};
use eref_browser::action::TabChoice;
use eref_snapshots::{roles, text};
use serde_json::Value;

use super::{Hole, Setting, Word, selectors};
use crate::act_refs;

const PICTURES: [&str; 4] = [".png", ".jpg", ".jpeg", ".webp"];
const UNTOLD: &str = "the file does not show whether the variable holds milliseconds or a selector";
const TAB_ID: &str = "eref's tabs go by position, which this id does not tell; see `eref tabs`";

pub(super) struct Filters<'a> {
    pub setting: &'a Setting,
    pub refs: Vec<String>,
    pub warnings: Vec<&'static str>,
}

impl Filters<'_> {
    pub fn apply(&mut self, filter: &str, value: &str) -> Result<String, String> {
        let example = self.example(value);
        let keep_if =
            |holds: bool, otherwise: &str| if holds { Ok(value.into()) } else { Err(otherwise.into()) };
        match filter {
            "target" => self.target(value, "field"),
            "input" => self.target(value, "input"),
            "ref" if self.setting.is_habit => self.target(value, "field"),
            "ref" => Ok(self.foreign_ref(value)),
            // Where a selector and something else can stand in the same place.
            "awaited" if example.is_none() && value.starts_with(Hole::is) => Err(UNTOLD.into()),
            "awaited" => self.target(value, "field"),
            "element" if is_element(example.as_deref().unwrap_or(value)) => self.target(value, "field"),
            "element" => Err("it is no element".into()),
            "file" => keep_if(!is_element(value), "eref takes a picture of an element without these flags"),
            "number" => keep_if(example.is_some_and(|it| is_number(&it)), "the value is no plain number"),
            "next" => next(value),
            "tab" if is_number(value) => next(value),
            "tab" | "tab-id" | "label" if matches!(value.parse(), Ok(TabChoice::Named(_))) => {
                Ok(value.into())
            }
            "label" => keep_if(value.contains(Hole::is), "eref takes no such label for a tab"),
            "tab" | "tab-id" => {
                let position = value
                    .strip_prefix('t')
                    .filter(|it| is_number(it) && (*it == "1" || !self.setting.has_closed_tab));
                position.map(String::from).ok_or(TAB_ID.into())
            }
            "acts" => {
                let acts = serde_json::from_str(value).unwrap_or(Value::Null);
                act_refs::all(&acts).into_iter().for_each(|written| drop(self.foreign_ref(written)));
                Ok(value.into())
            }
            "page" => keep_if(
                !value.starts_with("ws://") && !value.starts_with("wss://"),
                "this --url is a gateway's",
            ),
            "path" => {
                keep_if(!value.starts_with("media:"), "only the gateway can open a file of its media store")
            }
            "beside" => keep_if(self.setting.switches_tabs, "one tab is enough"),
            "address" if is_number(value) => Ok(format!("http://127.0.0.1:{value}")),
            "address" => keep_if(value.contains(':') || value.contains(Hole::is), "it is no port or address"),
            "role" => role(value),
            "name" => Ok(text::escape(value)),
            "attribute" => Ok(if value == "testid" { "data-testid" } else { value }.into()),
            "string" => Ok(selectors::css_string(value)),
            // A stand-in such as `<url>` is for the reader to replace, and the shell never sees it.
            "js" if value.contains(Hole::is) && !example.is_some_and(|it| it.starts_with('<')) => {
                Err("a variable cannot be put into a script safely".into())
            }
            "js" => Ok(Value::from(value).to_string()),
            "base64" => {
                let script =
                    BASE64_STANDARD.decode(value).ok().and_then(|bytes| String::from_utf8(bytes).ok());
                script.ok_or("eref takes the script itself, or with `eval -` from standard input".into())
            }
            "scheme" => Ok(if value == "no-preference" { "none" } else { value }.into()),
            "modifiers" => Ok(value.to_ascii_lowercase().replace("controlormeta", "control")),
            _ => unreachable!("a table names the unknown filter {filter}"),
        }
    }

    /// `value` with its holes filled as the script may fill them, if that is known.
    fn example(&self, value: &str) -> Option<String> {
        let part = |c: char| match Hole::from_char(c) {
            Some(Hole::Value(index)) => self.setting.examples.get(usize::from(index))?.clone(),
            _ => Some(c.into()),
        };
        value.chars().map(part).collect()
    }

    fn target(&mut self, value: &str, labelled: &str) -> Result<String, String> {
        if self.setting.is_habit {
            let own = value.parse::<eref_browser::Target>().is_ok().then(|| value.to_owned());
            return own.or_else(|| selectors::bare_selector(value)).ok_or("it is no target".into());
        }
        // It may hold a ref or a selector, and eref reads either when the script runs.
        if selectors::is_ref(value) || value.starts_with(Hole::is) {
            return Ok(self.foreign_ref(value));
        }
        selectors::target(value, labelled)
    }

    fn foreign_ref(&mut self, value: &str) -> String {
        if (selectors::is_ref(value) || is_number(value)) && !value.contains(Hole::is) {
            self.refs.push(value.into());
        }
        value.into()
    }
}

fn is_number(value: &str) -> bool {
    !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a word that could also name a picture's file names an element.
fn is_element(value: &str) -> bool {
    let is_path = PICTURES.iter().any(|ending| value.to_ascii_lowercase().ends_with(ending))
        || value.starts_with("./")
        || value.starts_with("..");
    let is_target =
        value.parse::<eref_browser::Target>().is_ok() || selectors::bare_selector(value).is_some();
    !is_path && (selectors::is_ref(value) || (is_target && value.contains(['#', '.', '[', '=', '(', '>'])))
}

/// A position counted from 1, for one counted from 0.
fn next(value: &str) -> Result<String, String> {
    let mut chars = value.chars();
    match (value.parse::<u16>(), chars.next().and_then(Hole::from_char), chars.next()) {
        (Ok(number), ..) => Ok((u32::from(number) + 1).to_string()),
        (_, Some(Hole::Value(index)), None) => Ok(Hole::Successor(index).to_char().into()),
        _ => Err("eref counts from 1, and this is no number to add 1 to".into()),
    }
}

pub(super) fn role(value: &str) -> Result<String, String> {
    let role = value.to_ascii_lowercase();
    if roles::is_known(&role) { Ok(role) } else { Err("eref names no element by this role".into()) }
}

/// A step for each field of `openclaw browser fill --fields JSON`.
pub(super) fn fields(json: &Word, filters: &mut Filters) -> Result<Vec<Vec<Word>>, String> {
    let unreadable = || "the fields are not a JSON list of refs and values".to_owned();
    let word = |text: String| Word { text, ..json.clone() };
    let step = |field: &Value| {
        let target = word(filters.foreign_ref(field["ref"].as_str()?));
        let value = match field.get("value")? {
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        Some(match (field["type"].as_str(), value.as_str()) {
            (Some("checkbox" | "radio"), "true" | "1") => vec![Word::own("check"), target],
            (Some("checkbox" | "radio"), _) => vec![Word::own("uncheck"), target],
            _ => vec![Word::own("fill"), target, word(value)],
        })
    };
    let fields: Vec<Value> = serde_json::from_str(&json.text).map_err(|_| unreadable())?;
    fields.iter().map(step).collect::<Option<_>>().ok_or_else(unreadable)
}
