//! The ways to name an element.

use std::{fmt, str::FromStr};

use eref_snapshots::{roles, text};
use once_cell::sync::Lazy;
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::Error;

/// The roles that are also tags, and the attributes by which selectors pick among those.
const TAGS: [&str; 12] = [
    "input", "button", "select", "textarea", "option", "form", "img", "table", "dialog", "iframe", "main",
    "article",
];
const ATTRIBUTES: &str =
    "type name id class value placeholder title alt role src action method form autocomplete accept";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// `@e5`, or `e5` when `bare`.
    Ref { number: u32, bare: bool },
    /// `button[提交]` and the legacy spellings; with a `number`, the checked ref `e5=button[提交]`.
    Named { role: String, name: String, nth: Option<usize>, number: Option<u32>, spelling: Spelling },
    /// `ref=e12`, `f1e12`, `ax12`: issued by the gateway's own tool, and held without `ref=`.
    Gateway(String),
    /// `css=…`, `xpath=…`, `text=…`
    Dom { selector: Selector, nth: Option<usize> },
    /// `point=X,Y`, in the pixels of a screenshot of the viewport.
    Point { x: u32, y: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Spelling {
    /// `button[提交]`
    Named,
    /// `button-提交`
    Dashed,
    /// `[button "提交"]`
    Bracketed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Selector {
    Css(String),
    Xpath(String),
    Text(String),
}

impl Selector {
    /// Its kind as a target spells it, and its text.
    pub(crate) fn parts(&self) -> (&'static str, &str) {
        match self {
            Selector::Css(css) => ("css", css),
            Selector::Xpath(path) => ("xpath", path),
            Selector::Text(text) => ("text", text),
        }
    }
}

impl Target {
    pub fn named(role: impl Into<String>, name: impl Into<String>) -> Self {
        Target::Named {
            role: role.into(),
            name: name.into(),
            nth: None,
            number: None,
            spelling: Spelling::Named,
        }
    }

    /// The selector that this may have been meant as: `input[type=file]` is CSS too, and seldom a name.
    pub fn as_css(&self) -> Option<Selector> {
        let Target::Named { role, name, spelling: Spelling::Named, .. } = self else { return None };
        let attribute = name
            .split_once('=')
            .map_or(&**name, |(start, _)| start.trim_end_matches(['~', '|', '^', '$', '*']));
        let is_known = |list: &str| list.split(' ').any(|known| known == attribute);
        let is_test = attribute.starts_with("data-")
            || attribute.starts_with("aria-")
            || (name.contains('=') && is_known(ATTRIBUTES));
        (is_test && TAGS.contains(&role.as_str())).then(|| Selector::Css(format!("{role}[{name}]")))
    }

    pub fn css(selector: impl Into<String>) -> Self {
        Target::Dom { selector: Selector::Css(selector.into()), nth: None }
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(input: &str) -> Result<Self, Error> {
        let input = input.trim();
        parse_ref(input)
            .or_else(|| parse_gateway_ref(input))
            .or_else(|| parse_selector(input))
            .or_else(|| parse_point(input))
            .or_else(|| parse_named(input))
            .ok_or_else(|| {
                Error::usage(
                    format!("\"{}\" is not a target", text::clip(input, 60)),
                    "Use @e5, button[Save], button-Save, css=…, xpath=…, text=… or point=X,Y",
                )
            })
    }
}

/// The number in `e5` or `@e5`.
fn ref_number(input: &str) -> Option<u32> {
    digits(input.strip_prefix(['@', '＠']).unwrap_or(input).strip_prefix('e')?)?.parse().ok()
}

fn digits(input: &str) -> Option<&str> {
    (!input.is_empty() && input.bytes().all(|byte| byte.is_ascii_digit())).then_some(input)
}

fn parse_ref(input: &str) -> Option<Target> {
    Some(Target::Ref { number: ref_number(input)?, bare: input.starts_with('e') })
}

fn parse_gateway_ref(input: &str) -> Option<Target> {
    static GATEWAY_REF: Lazy<Regex> =
        Lazy::new(|| Regex::new("^(?:f[0-9]+e|ax|e)[0-9]{1,9}$").expect("the pattern is valid"));
    let id = input.strip_prefix("ref=").or(input.strip_prefix('@')).unwrap_or(input);
    // The first test spares the shell client from compiling the pattern for every other spelling.
    (id.bytes().all(|byte| byte.is_ascii_alphanumeric()) && GATEWAY_REF.is_match(id))
        .then(|| Target::Gateway(id.to_owned()))
}

fn parse_selector(input: &str) -> Option<Target> {
    let (kind, rest) = input.split_once('=')?;
    let (body, nth) = split_nth(rest);
    let selector = match kind {
        "css" => Selector::Css(body.to_owned()),
        "xpath" => Selector::Xpath(body.to_owned()),
        "text" => Selector::Text(body.to_owned()),
        _ => return None,
    };
    (!body.is_empty()).then_some(Target::Dom { selector, nth })
}

fn parse_point(input: &str) -> Option<Target> {
    let (x, y) = input.strip_prefix("point=")?.split_once([',', '，'])?;
    let pixel = |number: &str| number.trim().parse::<f32>().ok().filter(|at| (0.0..1e6).contains(at));
    Some(Target::Point { x: pixel(x)? as u32, y: pixel(y)? as u32 })
}

/// Takes a `#2` off the end. After a space it is part of the name, as in "Order #2".
fn split_nth(input: &str) -> (&str, Option<usize>) {
    let suffix = input.rsplit_once('#').filter(|(body, _)| !body.is_empty() && !body.ends_with([' ', '-']));
    match suffix.and_then(|(body, nth)| Some((body, digits(nth)?.parse().ok().filter(|&nth| nth > 0)?))) {
        Some((body, nth)) => (body, Some(nth)),
        None => (input, None),
    }
}

fn parse_named(input: &str) -> Option<Target> {
    let checked = input.split_once('=').and_then(|(head, rest)| Some((ref_number(head)?, rest)));
    let (body, nth) = split_nth(checked.map_or(input, |(_, rest)| rest));
    let (role, name, spelling) = if let Some(inner) = body.strip_prefix('[') {
        let inner = inner.strip_suffix(']')?.trim();
        let (role, quoted) = inner.split_once(' ').unwrap_or((inner, ""));
        let quoted = quoted.trim();
        // A shell leaves `[button 提交]` of `[button "提交"]`.
        let name = quoted.strip_prefix(['"', '“']).and_then(|q| q.strip_suffix(['"', '”'])).unwrap_or(quoted);
        (role, text::unescape(name), Spelling::Bracketed)
    } else {
        let (role, rest) = body.split_at(body.find(|c: char| !c.is_ascii_alphabetic())?);
        match rest.strip_prefix(['[', '［', '【']) {
            Some(inner) => (role, text::unescape(inner.strip_suffix([']', '］', '】'])?), Spelling::Named),
            None => (role, rest.strip_prefix('-').filter(|name| !name.is_empty())?.into(), Spelling::Dashed),
        }
    };
    let role = role.to_ascii_lowercase();
    let number = checked.map(|(number, _)| number);
    roles::is_known(&role).then_some(Target::Named { role, name, nth, number, spelling })
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nth = match self {
            Target::Ref { number, bare } => return write!(f, "{}e{number}", if *bare { "" } else { "@" }),
            Target::Point { x, y } => return write!(f, "point={x},{y}"),
            Target::Gateway(id) => return write!(f, "ref={id}"),
            Target::Named { role, name, nth, number, spelling } => {
                if let Some(number) = number {
                    write!(f, "e{number}=")?;
                }
                match spelling {
                    Spelling::Named => write!(f, "{role}[{}]", text::escape(name))?,
                    Spelling::Dashed => write!(f, "{role}-{name}")?,
                    Spelling::Bracketed => write!(f, "[{role} \"{}\"]", text::escape(name))?,
                }
                nth
            }
            Target::Dom { selector, nth } => {
                let (kind, source) = selector.parts();
                write!(f, "{kind}={source}")?;
                nth
            }
        };
        nth.map_or(Ok(()), |nth| write!(f, "#{nth}"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn every_spelling_is_read() {
        let spellings = [
            "@e5",
            "e5",
            "button[提交]",
            "e5=button[提交]",
            "button-提交",
            "input-user-name",
            r#"[button "提交"]"#,
            "[button Save all]",
            "button【提交】",
            r"link[a\]b]#2",
            "link-Order #2",
            "ref=e12",
            "f1e12",
            "@ax12",
            "css=a[href='#']",
            "css=.row#2",
            "xpath=//a",
            "text=Log in",
            "Save",
            "widget[x]",
            "button[x",
            "css=",
            "@e99999999999",
        ];
        let read = |input: &str| match input.parse::<Target>() {
            Ok(target) => format!("{input}  =>  {target:?}"),
            Err(error) => format!("{input}  =>  {}", error.code),
        };
        insta::assert_snapshot!(spellings.map(read).join("\n"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_name_survives_printing(name in r#"[a-z 提\]\[\\"=#e0-9]{0,12}"#, nth in prop::option::of(1..9usize)) {
            for spelling in [Spelling::Named, Spelling::Bracketed] {
                let target = Target::Named { role: "link".into(), name: name.clone(), nth, number: None, spelling };
                prop_assert_eq!(target.to_string().parse::<Target>().unwrap(), target);
            }
        }

        #[test]
        fn whatever_parses_prints_as_itself(input in r#"(@?e[0-9]=?|button|\[link |css=)?[\PC\[\]"\\#-]{0,12}"#) {
            if let Ok(target) = input.parse::<Target>() {
                prop_assert_eq!(target.to_string().parse::<Target>().unwrap(), target);
            }
        }
    }
}
