use std::path::Path;

use crate::*;

pub(crate) const FIXTURES: [(&str, &str); 5] = [
    ("skill.md", include_str!("fixtures/skill.md")),
    ("calls.json5", include_str!("fixtures/calls.json5")),
    ("flow.yaml", include_str!("fixtures/flow.yaml")),
    ("script.sh", include_str!("fixtures/script.sh")),
    ("steps.eref", include_str!("fixtures/steps.eref")),
];

fn read(name: &str, text: &str) -> Result<Document> {
    Document::read(Kind::of_file(Path::new(name), text), text)
}

fn migrate(name: &str, text: &str, to: &To) -> Migration {
    read(name, text).unwrap().migrate(to)
}

fn steps(name: &str, text: &str) -> String {
    let variables = Variables::from_assignments(&["URL=a.html".into()]).unwrap();
    match read(name, text).and_then(|document| document.steps(&variables)) {
        Ok(steps) => steps.iter().map(|it| format!("{}: {}\n", it.line, command::print(&it.step))).collect(),
        Err(error) => error.to_string(),
    }
}

#[test]
fn each_kind_of_file_goes_to_named_and_back() {
    for (name, text) in FIXTURES {
        let named = migrate(name, text, &To::Named);
        let notes = named.findings.iter().filter(|finding| !matches!(finding.verdict, Verdict::Converted(_)));
        let notes: String = notes.map(|it| format!("{} {} {:?}\n", it.line, it.target, it.verdict)).collect();
        let back = migrate(name, &named.text, &To::Legacy).text;
        let way_back = diff("after the way back", text, &back);
        insta::assert_snapshot!(name, format!("{}\n{notes}\n{way_back}", named.text));
        assert_eq!(migrate(name, &named.text, &To::Named).text, named.text);
    }
}

#[test]
fn line_ends_stay_and_change_nothing() {
    for (name, text) in FIXTURES {
        let expected = migrate(name, text, &To::Named);
        for end in ["\r\n", "\r"] {
            let migrated = migrate(name, &text.replace('\n', end), &To::Named);
            assert_eq!(migrated.text, expected.text.replace('\n', end), "{name}");
            assert_eq!(migrated.findings, expected.findings, "{name}");
        }
    }
}

#[test]
fn stored_calls_and_scripts_are_read_as_steps() {
    let own_calls = FIXTURES[1].1.replace("e12", "@e12");
    let files = [
        (FIXTURES[1].0, &*own_calls),
        FIXTURES[2],
        ("inline.md", "1. `open a.html`\n2. `click button-提交`"),
        ("block.md", "Never `click button-删除`.\n```sh\neref --session a open $URL\neref doctor\n```"),
        ("warning.md", "Never `click button-删除`."),
        ("lines.json", "\"back\"\n\"forward\""),
        ("calls.jsonl", "{\"command\": \"back\"}\n\n{\"kind\": \"wait\", \"text\": \"Done\"}"),
        ("unknown.json", r#"[{"kind": "click", "ref": "button-a", "modifiers": ["Shift"]}]"#),
        ("computed.sh", "eref open \"$1\""),
        ("unset.sh", "\neref fill input-a $SECRET"),
        ("foreign.sh", "eref click @e1\nagent-browser wait 2000\nopenclaw browser click button-a"),
        ("foreign-ref.sh", "eref click @e1\nagent-browser click @e2"),
        ("foreign-ref.json", r#"[{"kind": "click", "ref": "e2"}]"#),
        ("typo.eref", "back\nclik button-a"),
    ];
    insta::assert_snapshot!(files.map(|(name, text)| format!("{name}\n{}", steps(name, text))).join("\n"));
}

#[test]
fn a_run_turns_targets_into_checked_refs() {
    let text = "drag @e1 list-Done-list#2\nclick css=a\nclick button-${URL}\nclick link-a --in ${URL}\nclick link-unseen\n";
    let document = read("a.eref", text).unwrap();
    let steps = document.steps(&Variables::from_assignments(&["URL=x".into()]).unwrap()).unwrap();
    let mut observed = Observed::default();
    observed.insert(&steps[0], 0, 1, Target::named("listitem", "甲"));
    observed.insert(&steps[0], 1, 7, Target::named("list", "Done list"));
    observed.insert(&steps[1], 0, 8, Target::named("link", "a"));
    observed.insert(&steps[2], 0, 9, Target::named("button", "x"));
    observed.insert(&steps[3], 0, 10, Target::named("link", "a"));
    assert_eq!(
        document.migrate(&To::Numeric(observed)).text,
        "drag e1=listitem[甲] e7=list[Done list]#2\nclick css=a\nclick button[${URL}]\nclick link[a] --in ${URL}\nclick link[unseen]\n"
    );
}

#[test]
fn a_selector_is_not_taken_for_a_name() {
    let text = "agent-browser upload 'input[type=\"file\"]' a\neref click 'button[type=submit]'\neref click 'button[data-go]'\n";
    for to in [To::Named, To::Legacy] {
        assert_eq!(migrate("a.sh", text, &to).text, text);
    }
}

#[test]
fn a_broken_file_is_refused_with_its_line_and_cause() {
    let deep = "[".repeat(100_000);
    let files = [
        ("a.json", "{\n“ref”: “button-提交”}"),
        ("a.json", "[{\"ref\": \"button-提交\"}"),
        ("a.json", "```json\n{}\n```"),
        ("a.yaml", "a:\u{A0}1\nb: 2"),
        ("a.json", &deep),
        ("a.jsonl", "{}\n{\"ref\": \"butt"),
        ("a.yaml", "steps:\n  - a: [\n b: c"),
        ("a.yaml", &"- ".repeat(100_000)),
        ("a.sh", "eref back\neref click 'button-提交"),
        ("a.sh", &"$( ".repeat(100_000)),
        ("a.eref", "back\nclick “button-提交"),
    ];
    insta::assert_snapshot!(files.map(|(name, text)| read(name, text).err().unwrap().to_string()).join("\n"));
}
