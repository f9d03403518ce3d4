//! What a skill says of its tool outside its command lines: front matter, variables and mentions.

use std::ops::Range;

use eref_adapters::dialect::Dialect;
use once_cell::sync::Lazy;
use regex::Regex;

use super::{
    calls::{Call, PROGRAMS},
    code::{self, Code, Form},
    writing::Draft,
};
use crate::{formats::markdown, scanner::offset_in};

/// A place that needs a person's eye, and why.
pub(super) type Doubt = (Range<usize>, &'static str);

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Lets the skill run eref where it could run the tool, and need eref where it needed the tool.
pub(super) fn front_matter(draft: &mut Draft) -> Vec<Doubt> {
    static ALLOWED: Lazy<Regex> = Lazy::new(|| {
        pattern(&format!(
            r"(?i:bash|shell|exec)\((?<program>(?:(?:npx|bunx) +)?(?:{PROGRAMS})(?:@[\w.]+)?)(?<rest>[ :)][^)\n]*)"
        ))
    });
    static REQUIRED: Lazy<Regex> = Lazy::new(|| {
        pattern(
            r#"(?:\bbins|anyBins)"?\s*:\s*(?:\[[^\]]*?|(?:-[^\n]*\n\s*)*?-\s*"?)\b(?<program>agent-browser|playwright-cli)\b"#,
        )
    });
    let (front, _) = markdown::split_front_matter(draft.text);
    let start = offset_in(draft.text, front);
    let mut doubts = Vec::new();
    for found in ALLOWED.captures_iter(front).chain(REQUIRED.captures_iter(front)) {
        let Some(program) = found.name("program") else { continue };
        let span = start + program.start()..start + program.end();
        if let Some(rest) =
            found.name("rest").filter(|rest| rest.as_str().trim_start().starts_with(char::is_alphabetic))
        {
            doubts.push((
                span.start..start + rest.end(),
                "it allows one command, whose name in eref may differ",
            ));
        }
        draft.replace(span, "eref".into());
    }
    doubts
}

/// Renames the variable that chooses a session. Returns whether there is one, and the variables that stay.
pub(super) fn variables(draft: &mut Draft, code: &[Code]) -> (bool, Vec<Doubt>) {
    static VARIABLE: Lazy<Regex> = Lazy::new(|| pattern(r"\b(?:AGENT_BROWSER|PLAYWRIGHT_CLI)_([A-Z_]+)\b"));
    let (text, mut has_session, mut doubts) = (draft.text, false, Vec::new());
    for code in code.iter().filter(|code| code.form != Form::Other) {
        for found in VARIABLE.captures_iter(&text[code.span.clone()]) {
            let span = code.span.start + found.get_match().start()..code.span.start + found.get_match().end();
            let is_set = text[span.end..].starts_with('=') && code.form != Form::Inline;
            if code::is_in_comment(text, span.start) && code.form != Form::Inline {
                continue;
            } else if &found[1] == "SESSION" {
                draft.replace(span, "EREF_SESSION".into());
                has_session |= is_set;
            } else if is_set {
                doubts.push((span, "eref does not read this variable"));
            }
        }
    }
    (has_session, doubts)
}

/// Command lines that are not among `calls`: in a string, a here-document or another language.
pub(super) fn unreached(text: &str, code: &[Code], calls: &[Call]) -> Vec<Doubt> {
    static MENTION: Lazy<Regex> =
        Lazy::new(|| pattern(&format!(r#"(?:{PROGRAMS})["', \[]+(?<next>[a-z-]+)"#)));
    let mut programs: Vec<_> = calls.iter().map(|call| call.program.clone()).collect();
    programs.sort_by_key(|span| span.start);
    let is_call = |at: usize| {
        programs.get(programs.partition_point(|span| span.end <= at)).is_some_and(|span| span.contains(&at))
    };
    let mut doubts = Vec::new();
    for code in code {
        for found in MENTION.captures_iter(&text[code.span.clone()]) {
            let span = code.span.start + found.get_match().start()..code.span.start + found.get_match().end();
            let next = &found["next"];
            let is_command =
                next.starts_with('-') || Dialect::ALL.iter().any(|dialect| dialect.has_command(next));
            if is_command && !is_call(span.start) && !code::is_in_comment(text, span.start) {
                doubts.push((
                    span,
                    "it stands in a string or in another language; if it is run, translate it by hand",
                ));
            }
        }
    }
    doubts
}
