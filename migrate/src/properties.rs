//! Files are built from a template with a hole for each target, so the bytes to expect are known.

use std::path::Path;

use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use crate::{tests::FIXTURES, *};

const KINDS: [Kind; 7] =
    [Kind::Markdown, Kind::Json, Kind::JsonLines, Kind::Yaml, Kind::Shell, Kind::Commands, Kind::Notes];

/// A file's first line, the lines that can follow, and its last. `§` is a target, and `¤` a look-alike.
fn templates(kind: Kind) -> (&'static str, &'static [&'static str], &'static str) {
    match kind {
        Kind::Markdown => (
            "---\nname: ¤\nsteps:\n  - click §\n---",
            &[
                "\nProse about ¤, it's \"¤.\n",
                "\nRun `click §` now.\n",
                "```sh\neref fill '§' ¤ # ¤\n```",
                "\n> ```\n> hover §\n> ```\n",
            ],
            "<!-- click ¤ -->",
        ),
        Kind::Json => (
            "[ // click ¤",
            &[
                r#"{"z": 1.50, "kind": "type", "ref":  "§", "text": "¤"},"#,
                "{command: 'drag § §', note: 'click ¤'},",
                r#"["fill", "§", "click ¤"],"#,
            ],
            "]",
        ),
        Kind::JsonLines => {
            ("{}", &[r#"{"command":"fill § ¤"}"#, "", r#"{"kind":"click","ref":"§","id":"¤"}"#], "{}")
        }
        Kind::Yaml => (
            "# click ¤\nsteps:",
            &[
                "  - click §  # ¤",
                "  - {kind: type, ref: '§', text: ¤}",
                "  - run: |\n      eref click \"§\"",
                "  - note: click ¤",
            ],
            "title: ¤",
        ),
        Kind::Shell => (
            "#!/bin/sh",
            &[
                "eref fill '§' ¤",
                "echo 'eref click ¤'",
                "x=$(eref run \"click §; find ¤\")",
                "cat <<E\neref click ¤\nE",
                "# eref click ¤",
            ],
            "exit 0",
        ),
        Kind::Commands | Kind::Notes => (
            "open ¤",
            &["fill  §\t¤", "# click ¤", "click “§”; drag § '§'", "evaluate f('click ¤')", "wait text ¤"],
            "back",
        ),
    }
}

/// A file in the legacy spelling and in the named one.
fn files() -> impl Strategy<Value = (Kind, String, String)> {
    let target = (select(&["button", "link", "input"][..]), "[a-zA-Z提交用户é😀][a-z0-9名_.-]{0,6}");
    let line = (any::<prop::sample::Index>(), target, select(&["\n", "\r\n"][..]));
    (select(&KINDS[..]), prop::collection::vec(line, 2..10)).prop_map(|(kind, lines)| {
        let (first, middle, last) = templates(kind);
        let (mut legacy, mut named) = (String::new(), String::new());
        for (index, (choice, (role, name), end)) in lines.iter().enumerate() {
            let template = [(0, first), (lines.len() - 1, last)].into_iter().find(|(at, _)| *at == index);
            let template = template.map_or(*choice.get(middle), |(_, template)| template);
            let line = format!("{template}\n").replace('\n', end).replace('¤', &format!("{role}-{name}"));
            legacy += &line.replace('§', &format!("{role}-{name}"));
            named += &line.replace('§', &format!("{role}[{name}]"));
        }
        (kind, legacy, named)
    })
}

/// A fixture with a few pieces of syntax put in or taken out.
fn damaged(fixtures: &'static [(&str, &str)]) -> impl Strategy<Value = (Kind, String)> {
    let piece =
        r##"["'`\\\n\r\t $#;:,(){}\[\]<>|&*“”‘ 提😀-]{0,3}|button-|\[link "|eref click |<<E\n|\\u|\$\("##;
    let damage = prop::collection::vec((any::<prop::sample::Index>(), 0..4usize, piece), 0..6);
    (select(fixtures), damage).prop_map(|((name, text), damage)| {
        let mut chars: Vec<_> = text.chars().collect();
        for (at, removed, piece) in damage {
            let at = at.index(chars.len() - removed);
            chars.splice(at..at + removed, piece.chars());
        }
        (Kind::of_file(Path::new(name), text), chars.into_iter().collect())
    })
}

fn migrate(kind: Kind, text: &str, to: &To) -> String {
    Document::read(kind, text).unwrap().migrate(to).text
}

/// Fixed, unless `PROPTEST_RNG_SEED` gives one.
fn seed() -> RngSeed {
    Some(ProptestConfig::default().rng_seed)
        .filter(|&seed| seed != RngSeed::Random)
        .unwrap_or(RngSeed::Fixed(1))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: seed(), failure_persistence: None, ..Default::default() })]

    #[test]
    fn only_targets_change_there_and_back((kind, legacy, named) in files()) {
        prop_assert_eq!(&migrate(kind, &legacy, &To::Named), &named);
        prop_assert_eq!(&migrate(kind, &named, &To::Named), &named);
        prop_assert_eq!(&migrate(kind, &named, &To::Legacy), &legacy);
    }

    #[test]
    fn any_name_survives_nested_quoting(name in r#"[a-z提][a-z提 '"\\\]\[$`#;:,!{}]{0,8}[a-z]"#) {
        let json = |text: &str| serde_json::Value::from(text).to_string();
        let step = format!("click {}", command::quote(&format!("link-{name}")));
        let script = format!("eref run '{}'", step.replace('\'', r"'\''"));
        let files = [
            (Kind::Json, format!("{{command: {}}}", json(&script))),
            (Kind::Yaml, format!("- '{}'", step.replace('\'', "''"))),
            (Kind::Markdown, format!("~~~yaml\nrun: |\n  {script}\n~~~")),
            (Kind::Shell, script),
        ];
        for (kind, text) in files {
            let migrated = Document::read(kind, &migrate(kind, &text, &To::Named)).unwrap();
            let targets: Vec<_> = migrated.scan.sites.into_iter().map(|site| site.target).collect();
            prop_assert_eq!(targets, [Target::named("link", &name)], "{}", text);
        }
    }

    #[test]
    fn a_second_run_changes_nothing((kind, text) in damaged(&FIXTURES)) {
        if let Ok(document) = Document::read(kind, &text) {
            let _ = document.steps(&Variables::default());
            for to in [To::Named, To::Legacy] {
                let once = document.migrate(&to);
                let is_converted = |finding: &Finding| matches!(finding.verdict, Verdict::Converted(_));
                prop_assert_eq!(once.text != text, once.findings.iter().any(is_converted));
                prop_assert_eq!(&migrate(kind, &once.text, &to), &once.text);
            }
        }
    }

    #[test]
    fn a_second_translation_changes_nothing((kind, text) in damaged(&tools::tests::FIXTURES)) {
        let once = tools::translate(kind, &text);
        let is_translated = |note: &tools::Note| note.outcome == tools::Outcome::Translated;
        prop_assert!(once.text != text || !once.notes.iter().any(is_translated));
        // Where quotes do not close, which lines make one command is a guess.
        if kind == Kind::Shell && formats::shell_words::split(&scanner::without_lone_returns(&text)).is_ok() {
            prop_assert_eq!(&tools::translate(kind, &once.text).text, &once.text);
        }
    }

    #[test]
    fn a_value_reaches_eref_as_it_reached_the_other_tool(value in r#"[a-z提][a-z提 '"\\$`#;&|<>()*!{}\]-]{0,8}"#) {
        let line = format!("playwright-cli fill '#a' {0} --submit; agent-browser find text {0} click", scanner::quoting::shell_quote(&value));
        let commands = formats::shell_words::split(&tools::translate(Kind::Shell, &line).text).ok().unwrap();
        let words: Vec<Vec<_>> = commands.into_iter().map(|it| it.words.into_iter().map(|word| word.text).collect()).collect();
        let text = format!("text={value}");
        prop_assert_eq!(words, [&["eref", "fill", "css=#a", &value][..], &["eref", "key", "Enter"], &["eref", "click", &text]]);
    }

    #[test]
    fn no_text_panics_a_scanner(kind in select(&KINDS[..]), text in r#"(\PC|[\n\r"'`\\$(){}\[\]<>:;#|&*-]|eref |agent-browser |click |ref: |link-a){0,30}"#) {
        tools::translate(kind, &text);
        if let Ok(document) = Document::read(kind, &text) {
            prop_assert!(Document::read(kind, &document.migrate(&To::Named).text).is_ok());
        }
    }
}
