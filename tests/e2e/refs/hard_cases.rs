//! The pages on which browser tools go wrong, each with its task and its safe outcomes.

use serde_json::Value;

use crate::support::{Eref, Site, repository};

/// The ref of the `nth` element whose name has `words`.
fn pick(snapshot: &str, words: &str, nth: usize) -> String {
    let elements = regex::Regex::new(r"(e\d+)=\w+\[([^\]]*)\]").unwrap();
    let mut named = elements.captures_iter(snapshot).filter(|element| element[2].contains(words));
    format!("@{}", &named.nth(nth).unwrap_or_else(|| panic!("no {words} in\n{snapshot}"))[1])
}

fn play(case: &Value, site: &Site) -> Result<(), String> {
    let eref = Eref::shared();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    eref.ok(&["open", "--quiet", &site.url(&format!("/{}", text(&case["page"])))]);
    let (mut snapshots, mut transcript): (Vec<String>, _) = (Vec::new(), String::new());
    for step in case["steps"].as_array().unwrap() {
        let target = || {
            let snapshot = if step["stale"] == true { snapshots.first() } else { snapshots.last() };
            pick(snapshot.unwrap(), &text(&step["find"]), step["nth"].as_u64().unwrap_or(0) as usize)
        };
        let command = match step["do"].as_str().unwrap() {
            "snapshot" => vec!["snapshot".into(), "--text".into()],
            "js" => vec!["evaluate".into(), text(&step["code"])],
            "click" => vec!["click".into(), target()],
            "press" => vec!["key".into(), text(&step["key"])],
            "dialog" => {
                ["dialog".into(), "accept".into()].into_iter().chain(step.get("text").map(text)).collect()
            }
            action => vec![action.into(), target(), text(&step["value"])],
        };
        let output = eref.run(&command.iter().map(String::as_str).collect::<Vec<_>>());
        transcript += &format!("{command:?}\n{output}\n");
        if step["do"] == "snapshot" {
            snapshots.push(output.stdout);
        }
    }
    let expected = &case["expect"];
    let listed = |key: &str| expected[key].as_array().cloned().unwrap_or_default();
    let outcome = eref.eval("window.outcome");
    let passed = expected.get("best").map_or(listed("outcome").contains(&outcome), |best| *best == outcome)
        && listed("snapshot_has").iter().all(|words| snapshots[0].contains(&text(words)))
        && listed("snapshot_lacks").iter().all(|words| !transcript.contains(&text(words)));
    passed.then_some(()).ok_or(format!("{}: the outcome was {outcome}\n{transcript}", case["page"]))
}

#[test]
fn every_hard_case_reaches_its_best_outcome() {
    let folder = repository("tests/pages/hard");
    let cases: Vec<Value> =
        serde_json::from_slice(&std::fs::read(folder.join("cases.json")).unwrap()).unwrap();
    let site = Site::new().folder("/", folder);
    let failures: Vec<String> = cases.iter().filter_map(|case| play(case, &site).err()).collect();
    assert_eq!(cases.len(), 16);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
