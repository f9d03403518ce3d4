//! The tables against each tool's own help.

use std::{collections::BTreeSet, path::Path, process::Command};

use super::*;

/// What a tool from the project's npm packages prints for `--help`.
fn help(script: &str, arguments: &[&str]) -> String {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../node_modules").join(script);
    let home = tempfile::tempdir().unwrap();
    let mut node = Command::new(std::env::var_os("EREF_TEST_NODE24").unwrap_or("node".into()));
    node.arg(&script).args(arguments).arg("--help");
    node.envs([("NO_UPDATE_NOTIFIER", "1"), ("NO_COLOR", "1")]).env("OPENCLAW_HOME", home.path());
    let output = node.output().unwrap();
    assert!(output.status.success(), "{} needs `npm ci` and Node 24: {output:?}", script.display());
    String::from_utf8(output.stdout).unwrap()
}

/// The first word of each line that lists a command, between two headings.
fn listed<'a>(help: &'a str, from: &str, to: &str) -> BTreeSet<&'a str> {
    let part = help.split_once(from).unwrap().1.split_once(to).unwrap().0;
    // A heading such as "Get Info:  agent-browser get <what>" is followed by the command's own choices.
    let sections = part.split("\n\n").map(|section| {
        match section.lines().next().and_then(|it| it.split_once(":  agent-browser ")) {
            Some((_, usage)) => vec![usage],
            None => section.lines().filter_map(|line| line.strip_prefix("  ")).collect(),
        }
    });
    sections
        .flatten()
        .filter(|line| line.starts_with(|c: char| c.is_ascii_lowercase()))
        .filter_map(|line| line.split(' ').next())
        .collect()
}

#[test]
fn every_command_in_a_tools_help_is_in_its_table() {
    let helps = [
        (help("agent-browser/bin/agent-browser.js", &[]), "Core Commands:", "Snapshot Options:"),
        (help("@playwright/cli/playwright-cli.js", &[]), "Core:", "Global options:"),
        (help("openclaw/openclaw.mjs", &["browser"]), "Commands:", "Examples:"),
    ];
    for (dialect, (help, from, to)) in Dialect::ALL.into_iter().zip(&helps) {
        let commands = listed(help, from, to);
        assert!(commands.len() > 40 && commands.contains("click"), "{commands:?}");
        let missing: Vec<_> = commands.iter().filter(|name| !dialect.has_command(name)).collect();
        assert!(missing.is_empty(), "the table of {} lacks {missing:?}", dialect.program());
    }
}

/// Values of every kind that a rule may ask for.
const SAMPLES: [&str; 19] = [
    r#"{"X-A":"1"}"#,
    "print",
    "reduce",
    "active",
    "more",
    "300",
    "#a",
    "t2",
    "e5",
    "dark",
    "button",
    "9222",
    "Shift",
    "right",
    "zh-CN",
    "Lax",
    "MSsx",
    "1",
    r#"[{"ref":"e1","value":"x"}]"#,
];

/// Fails unless each rule, alone and with each of its flags, can give steps that `is_read` accepts.
pub(crate) fn check_every_rule(is_read: impl Fn(&[Word]) -> bool) {
    let is_translated = |meaning: &Meaning| matches!(meaning, Meaning::Steps { .. });
    let mut unread = Vec::new();
    for dialect in Dialect::ALL {
        for rule in dialect.table().rules.iter().filter(|rule| is_translated(&rule.meaning)) {
            let optional = rule.flags.iter().filter(|flag| flag.meaning.as_ref().is_some_and(is_translated));
            let needs_a_flag = matches!(&rule.meaning, Meaning::Steps { words, .. } if words.is_empty());
            for extra in optional.map(Some).chain((!needs_a_flag).then_some(None)) {
                let flags: Vec<_> =
                    rule.flags.iter().filter(|flag| flag.meaning.is_none()).chain(extra).collect();
                let pairs = SAMPLES.iter().flat_map(|element| SAMPLES.map(|other| (*element, other)));
                let mut translations = pairs.filter_map(|pair| sample(rule, &flags, pair));
                if !translations.any(|translation| translation.steps.iter().all(|step| is_read(step))) {
                    let form: Vec<_> =
                        rule.words.iter().map(|word| word.name.unwrap_or_else(|| word.choices[0])).collect();
                    unread.push(format!(
                        "{}: {form:?} {:?}",
                        dialect.program(),
                        extra.map(|flag| flag.names[0])
                    ));
                }
            }
        }
    }
    assert!(unread.is_empty(), "{unread:#?}");
}

fn sample(
    rule: &table::Rule,
    flags: &[&table::Flag],
    (element, other): (&'static str, &'static str),
) -> Option<Translation> {
    let value = |pattern: &table::Pattern| {
        let is_element = matches!(pattern.name, Some("T" | "ROLE"));
        let other = if matches!(pattern.name, Some("X" | "Y")) { "300" } else { other };
        pattern.choices.first().copied().unwrap_or(if is_element { element } else { other })
    };
    let flags = flags.iter().flat_map(|flag| [Some(flag.names[0]), flag.value.as_ref().map(value)]).flatten();
    let texts = rule.words.iter().filter(|word| !word.is_optional).map(value).chain(flags);
    let words: Vec<_> =
        texts.enumerate().map(|(at, text)| Word { source: Some(at), ..Word::own(text) }).collect();
    let setting = Setting { switches_tabs: true, ..Setting::default() };
    steps::build(&rule.meaning, &matching::fit(rule, &[], &words).ok()?, &setting).ok()
}
