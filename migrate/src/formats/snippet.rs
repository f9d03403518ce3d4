//! Targets in text of no declared kind: a code block, inline code, a `command` string.

use once_cell::sync::Lazy;
use regex::Regex;

use crate::{
    formats::commands,
    formats::data,
    formats::json,
    formats::shell,
    scanner::quoting::{Quoted, Style},
    scanner::{Scanner, Standing},
};

/// `ref="…"`, `"ref": "…"`, `command: "…"` or `browser_click("…"`, in any language.
static KEYED: Lazy<Regex> = Lazy::new(|| {
    let key = r#"(?-u:\b)(?:(?:ref|startRef|endRef|inputRef|(?<command>command))["'“”]?[ \t]*[:=：]|browser[._][a-z_]+\()"#;
    let value =
        r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|“[^”\n]*”|[a-z]+\[[^\]\n]*\](?:#[0-9]+)?|[^\s"',;)}\]]+"#;
    Regex::new(&format!(r"{key}[ \t]*(?<value>{value})")).expect("the pattern is valid")
});

pub(crate) fn scan(scanner: &mut Scanner, text: &str) {
    if text.trim_start().starts_with(['{', '['])
        && let Ok(root) = json::parse(text).or_else(|_| json::parse_lines(text))
    {
        return data::scan(scanner, &root);
    }
    let steps = shell::scan_loosely(scanner, text).unwrap_or_else(|| commands::scan_loosely(scanner, text));
    let mut in_step = vec![false; text.len()];
    steps.into_iter().for_each(|step| in_step[step].fill(true));
    scan_keys(scanner, text, |at| !in_step[at]);
}

/// Scans code that has no parser here, or a fragment that its parser refuses.
pub(crate) fn scan_code(scanner: &mut Scanner, text: &str) {
    scan_keys(scanner, text, |_| true);
}

fn scan_keys(scanner: &mut Scanner, text: &str, is_free: impl Fn(usize) -> bool) {
    for found in KEYED.captures_iter(text) {
        let Some(value) = found.name("value").filter(|value| is_free(value.start())) else { continue };
        let line = text[..value.start()].rsplit('\n').next().unwrap_or_default().trim_start();
        if line.starts_with('#') || line.starts_with("//") {
            continue;
        }
        let quoted = match json::parse(value.as_str()) {
            Ok(data::Node::Text(string)) => Quoted::new(string.text, text, value.range(), Style::String),
            _ => Quoted::slice(text, value.as_str()),
        };
        if found.name("command").is_none() {
            scanner.target(&quoted, 0, Standing::Keyed);
        } else if quoted.style == Style::String {
            scanner.enter(&quoted, scan);
        }
    }
}
