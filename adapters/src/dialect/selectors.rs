//! Other tools' selectors and locators, as eref's targets.

use eref_browser::{Spelling, Target};
use eref_snapshots::text;
use once_cell::sync::Lazy;
use regex::Regex;

use super::{Hole, values};

/// Tags that stand for an element even alone, since no one would take them for a label.
const PLAIN_TAGS: &str = "body html main nav h1 h2 h3 h4 h5 h6 table tbody tr td th ul ol li div span p pre form \
    textarea article canvas iframe img svg input select button a";
/// Tags that are also everyday words, and count only with more of a selector after them.
const WORD_TAGS: &str = "header footer section aside label option dialog details summary video audio fieldset \
    legend menu code time figure thead tfoot dl dt dd i b em strong small";
/// What Playwright adds to CSS.
const EXTENSIONS: [&str; 8] =
    [">>", ":has-text(", ":text(", ":text-is(", ":text-matches(", ":visible", ":nth-match(", "internal:"];

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// `@e5`, `e5`, and whatever else is written with `@`, such as the stand-in `@e_search`.
pub(super) fn is_ref(word: &str) -> bool {
    let example = word.replace(Hole::is, "1");
    word.starts_with('@') || matches!(example.parse(), Ok(Target::Ref { .. } | Target::Gateway(_)))
}

/// The target for a word that is none of eref's spellings, if it can only be a selector or a locator.
pub(crate) fn bare_selector(word: &str) -> Option<String> {
    let (tag, rest) = word.split_at(word.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(word.len()));
    let is_balanced = word.matches('[').count() == word.matches(']').count();
    let is_css = match rest.chars().nth(1) {
        _ if rest.is_empty() => is_in(PLAIN_TAGS, tag),
        Some(second) if tag.is_empty() => {
            rest.starts_with(['#', '.', '[']) && (second.is_alphabetic() || matches!(second, '_' | '-'))
        }
        _ if rest.starts_with(' ') => is_in(PLAIN_TAGS, tag) && rest.contains(['#', '.', '[', '>']),
        _ => (is_in(PLAIN_TAGS, tag) || is_in(WORD_TAGS, tag)) && rest.starts_with(['#', '.', '[', ':', '>']),
    };
    let is_other = ["//", "(//", "getBy", "locator("].iter().any(|start| word.starts_with(start));
    ((is_css && is_balanced) || is_other).then(|| target(word, "field").ok()).flatten()
}

/// The target for another tool's selector. What a label finds gets the role `labelled`.
pub(super) fn target(word: &str, labelled: &str) -> Result<String, String> {
    static ROLE: Lazy<Regex> =
        Lazy::new(|| pattern(r#"^role=([a-z]+)\[name=(?:"([^"\\]*)"|'([^'\\]*)')[is]?\]$"#));
    if word.starts_with("getBy") || word.starts_with("locator(") || word.starts_with("page.") {
        return locator(word.trim_start_matches("page."), labelled);
    } else if EXTENSIONS.iter().any(|extension| word.contains(extension)) {
        return Err("only Playwright reads this selector; use role[name], text=… or plain CSS".into());
    } else if let Some(found) = ROLE.captures(word) {
        let name = found.get(2).or(found.get(3)).map_or("", |name| name.as_str());
        return Ok(format!("{}[{}]", values::role(&found[1])?, text::escape(name)));
    }
    Ok(match word.split_once('=') {
        Some(("text", pattern)) if pattern.starts_with('/') => {
            return Err("eref's text= takes no pattern".into());
        }
        Some(("role", _)) => return Err("eref needs a role with a name, as in button[Save]".into()),
        Some(("css" | "xpath" | "text", _)) => word.into(),
        Some((name @ ("id" | "data-testid" | "data-test-id" | "data-test"), value)) => {
            by_attribute(name, value)
        }
        _ if word.starts_with(['/', '(']) => format!("xpath={word}"),
        _ if is_own_name(word) => word.into(),
        _ => format!("css={word}"),
    })
}

/// A skill may already have `button[Save]` or `button-提交`, which no selector would spell so.
fn is_own_name(word: &str) -> bool {
    matches!(word.parse(), Ok(Target::Named { name, spelling, .. })
        if spelling == Spelling::Bracketed || name.starts_with(|c: char| c.is_uppercase() || !c.is_ascii()))
}

/// One call such as `getByRole('button', { name: 'Save' })`, and perhaps `.first()` or `.nth(2)`.
fn locator(word: &str, labelled: &str) -> Result<String, String> {
    static CALL: Lazy<Regex> = Lazy::new(|| {
        let string = r#"'(?:[^'\\]|\\['"\\])*'|"(?:[^"\\]|\\['"\\])*""#;
        let option = format!(r"\s*(?:name:\s*(?<name>{string})|exact:\s*(?:true|false)|level:\s*\d)\s*,?");
        let position = r"(?<first>\.first\(\))|\.nth\((?<nth>\d{1,4})\)";
        pattern(&format!(
            r"^(?<call>\w+)\(\s*(?<value>{string})\s*(?:,\s*\{{(?:{option})*\s*\}}\s*)?\)(?:{position})?$"
        ))
    });
    static ESCAPE: Lazy<Regex> = Lazy::new(|| pattern(r"\\(.)"));
    let unknown = || "eref has no target for this locator; use role[name], with --in for its row".to_owned();
    let found = CALL.captures(word).ok_or_else(unknown)?;
    let string = |group| {
        found.name(group).map(|it| ESCAPE.replace_all(&it.as_str()[1..it.len() - 1], "$1").into_owned())
    };
    let value = string("value").unwrap_or_default();
    let target = match &found["call"] {
        "getByRole" => {
            format!("{}[{}]", values::role(&value)?, text::escape(&string("name").ok_or_else(unknown)?))
        }
        "getByLabel" => format!("{labelled}[{}]", text::escape(&value)),
        "getByText" => format!("text={value}"),
        "getByTestId" => by_attribute("data-testid", &value),
        "getByPlaceholder" => by_attribute("placeholder", &value),
        "getByAltText" => by_attribute("alt", &value),
        "getByTitle" => by_attribute("title", &value),
        "locator" => target(&value, labelled)?,
        _ => return Err(unknown()),
    };
    let nth = found.name("nth").and_then(|nth| nth.as_str().parse::<u32>().ok());
    Ok(nth.or(found.name("first").map(|_| 0)).map_or(target.clone(), |nth| format!("{target}#{}", nth + 1)))
}

fn by_attribute(name: &str, value: &str) -> String {
    format!("css=[{name}={}]", css_string(value))
}

pub(super) fn css_string(value: &str) -> String {
    format!("\"{}\"", value.replace('\\', r"\\").replace('"', "\\\""))
}
