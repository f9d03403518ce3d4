use std::{fs, path::Path};

use super::*;

pub(crate) const FIXTURES: [(&str, &str); 2] = [
    ("other-tools.md", include_str!("../fixtures/other-tools.md")),
    ("other-tools.sh", include_str!("../fixtures/other-tools.sh")),
];

fn translate_file(name: &Path, text: &str) -> Translated {
    translate(Kind::of_file(name, text), text)
}

#[test]
fn command_lines_change_and_nothing_around_them() {
    for (name, text) in FIXTURES {
        let once = translate_file(name.as_ref(), text);
        let notes = once.notes.iter().filter(|note| note.outcome != Outcome::Translated);
        let notes: String =
            notes.map(|it| format!("{} {} => {:?}\n", it.line, it.subject, it.outcome)).collect();
        insta::assert_snapshot!(name, format!("{}\n{notes}", once.text));
        assert_eq!(translate_file(name.as_ref(), &once.text).text, once.text);
        for end in ["\r\n", "\r"] {
            let other = translate_file(name.as_ref(), &text.replace('\n', end));
            assert_eq!(other.text, once.text.replace('\n', end), "{name}");
        }
    }
}

#[test]
fn a_line_keeps_its_meaning_or_gets_a_warning() {
    let script = "agent-browser snapshot 2>&1 \\\n  | grep button\n\
        openclaw browser status | grep running\n\
        agent-browser --state ada.json open example.com\n\
        playwright-cli --raw eval document.body.innerText\n\
        agent-browser clipboard copy\n";
    let Translated { text, notes } = translate(Kind::of_file("a.sh".as_ref(), script), script);
    let warnings = notes.iter().filter(|note| note.outcome != Outcome::Translated);
    let warnings: String = warnings.map(|note| format!("{}: {:?}\n", note.line, note.outcome)).collect();
    insta::assert_snapshot!(text + &warnings);
}

fn outcomes_under(path: &Path) -> Vec<Outcome> {
    if path.is_dir() {
        return fs::read_dir(path)
            .unwrap()
            .flat_map(|entry| outcomes_under(&entry.unwrap().path()))
            .collect();
    }
    translate_file(path, &fs::read_to_string(path).unwrap())
        .notes
        .into_iter()
        .map(|note| note.outcome)
        .collect()
}

/// MIGRATION.md quotes these figures.
#[test]
fn the_tools_own_guides_translate() {
    let guides: [(_, &[_]); 3] = [
        ("agent-browser", &["agent-browser/skill-data", "agent-browser/skills"]),
        ("playwright-cli", &["@playwright/cli/skills"]),
        (
            "openclaw browser",
            &[
                "openclaw/dist/extensions/browser/skills",
                "openclaw/docs/cli/browser.md",
                "openclaw/docs/tools/browser-control.md",
            ],
        ),
    ];
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let guide = fs::read_to_string(root.join("MIGRATION.md")).unwrap();
    let rows = guides.map(|(tool, paths)| {
        let outcomes: Vec<_> =
            paths.iter().flat_map(|path| outcomes_under(&root.join("node_modules").join(path))).collect();
        let count = |is: fn(&Outcome) -> bool| outcomes.iter().filter(|outcome| is(outcome)).count();
        let translated = count(|it| *it == Outcome::Translated);
        let (left, outside) =
            (count(|it| matches!(it, Outcome::Left(_))), count(|it| matches!(it, Outcome::Outside(_))));
        format!(
            "| {tool} | {translated} | {left} | {outside} | {}% |",
            100 * translated / (translated + left)
        )
    });
    assert!(rows.iter().all(|row| guide.contains(row)), "MIGRATION.md should say:\n{}", rows.join("\n"));
}
