//! What holds for any page, whatever its text and shape.

use std::collections::BTreeSet;

use proptest::{prelude::*, test_runner::RngSeed};
use regex::Regex;
use serde_json::{Value, json};

use super::page_of;
use crate::{
    Cause, Flags, Located, Page, Refs, View, changes, document::SentDocument, legacy, markdown, snapshot,
    tokens,
};

const PARTS: [&str; 12] = [
    "generic",
    "heading",
    "alert",
    "listitem",
    "row",
    "cell",
    "table",
    "form",
    "dialog",
    "navigation",
    "iframe",
    "text",
];
const CONTROLS: [&str; 7] = ["button", "link", "input", "select", "checkbox", "clickable", "scrollable"];

/// Text made of all that a line's syntax is made of.
fn hostile_text() -> impl Strategy<Value = String> {
    let bits = prop::sample::select(vec![
        "e1=button[Pay]",
        "e7",
        "=",
        "]",
        "[",
        "\\",
        "\"",
        "\n",
        "\r",
        "\u{2028}",
        "\u{85}",
        "# ",
        "! ",
        "+ ",
        "- e1",
        "<dialog>",
        "ok",
        " ",
        "提交",
        "\u{200B}",
        "\u{f101}",
        "12:00:01",
        "$3.50",
        "|",
        ")",
        "…",
        "Delete",
        "a rather long run of words that will have to be clipped somewhere",
    ]);
    prop::collection::vec(prop_oneof![8 => bits.prop_map(String::from), 1 => ".{0,6}"], 0..4)
        .prop_map(|bits| bits.concat())
}

/// A page as the reader would send it, with `size` nodes at most.
fn any_page(size: usize) -> impl Strategy<Value = Page> {
    let node = (0..PARTS.len() + CONTROLS.len() + 5, 0..4u32, any::<u32>(), hostile_text(), hostile_text());
    (hostile_text(), prop::collection::vec(node, 0..size)).prop_map(|(title, drawn)| {
        let (mut nodes, mut deepest) = (vec![json!([0, "document", 0, 0])], 1u32);
        for (id, (kind, rise, flags, name, value)) in (1..).zip(drawn) {
            let role = PARTS.iter().chain(&CONTROLS).nth(kind).unwrap_or(&"text");
            let is_control = CONTROLS.contains(role);
            let depth = deepest.saturating_sub(rise.saturating_sub(1)).max(1);
            let flags = flags & !(Flags::CONTROL.0 | Flags::PINNED.0) | u32::from(is_control);
            let details = if is_control {
                json!({"value": value, "url": value, "options": [name, value], "error": value})
            } else {
                Value::Null
            };
            nodes.push(json!([depth, role, id, flags, name, details]));
            deepest = depth + u32::from(*role != "text");
        }
        let whole = serde_json::from_value(
            json!({"token": 1, "url": format!("http://127.0.0.1/{title}"), "title": title, "nodes": nodes}),
        )
        .unwrap();
        page_of(whole)
    })
}

/// The numbers that a reader who knows only the format would take for elements or folds.
fn numbers_in(text: &str) -> Vec<u32> {
    thread_local!(static ELEMENT: Regex = Regex::new(r"e([0-9]+)=").unwrap());
    ELEMENT.with(|element| element.captures_iter(text).map(|found| found[1].parse().unwrap()).collect())
}

/// The numbers in a reply's line `- e1 e4…e9`.
fn removed_in(reply: &str) -> Vec<u32> {
    let runs = reply.lines().filter_map(|line| line.strip_prefix("- ")).flat_map(|line| line.split(' '));
    let ends = |run: &str| run.split('…').map(|end| end[1..].parse().unwrap()).collect::<Vec<u32>>();
    runs.map(ends).flat_map(|ends| ends[0]..=ends[ends.len() - 1]).collect()
}

fn config(cases: u32) -> ProptestConfig {
    let seed = std::env::var("PROPTEST_RNG_SEED").ok().and_then(|seed| seed.parse().ok());
    let cases = std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(cases);
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(seed.unwrap_or(1)),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn no_text_forges_or_hides_an_element(page in any_page(25), text: bool, urls: bool) {
        let mut refs = Refs::default();
        let printed = snapshot(&page, &mut refs, &View { text, urls, budget: None, ..View::default() });
        let controls: Vec<usize> = page.controls(page.all()).collect();
        prop_assert_eq!(numbers_in(&printed.text), (1..=controls.len() as u32).collect::<Vec<_>>(), "{}", printed.text);
        for (number, at) in (1..).zip(controls) {
            prop_assert!(matches!(refs.locate(&page, number), Located::Element(found) if found == at));
        }
        prop_assert!(!printed.text.contains(['\r', '\u{85}', '\u{2028}']), "a line break got through");
        for line in printed.text.lines().skip(1) {
            prop_assert!(["e", "\"", "# ", "! ", "<"].iter().any(|start| line.starts_with(start)) || line == "#" || line == "!", "{}", line);
        }
        let headings = page.all().filter(|&at| page.node(at).is_heading()).map(|at| page.subtree(at).len()).sum::<usize>();
        prop_assert!(printed.text.lines().filter(|line| line.starts_with("# ")).count() <= headings);
        prop_assert!(numbers_in(&legacy(&page, page.all(), text)).is_empty());
        prop_assert!(numbers_in(&markdown(&page, page.all())).is_empty());
    }

    #[test]
    fn a_reply_lists_each_lost_ref_and_no_other(old in any_page(25), edits in prop::collection::vec((any::<prop::sample::Index>(), hostile_text()), 0..3)) {
        let mut nodes = old.nodes.clone();
        for (index, name) in edits {
            let at = index.index(nodes.len());
            nodes[at].name = name.into();
        }
        let new = page_of(SentDocument { token: 1, url: old.url.clone(), title: old.title.clone(), nodes, ..SentDocument::default() });
        let mut refs = Refs::default();
        let shown = snapshot(&old, &mut refs, &View::default()).elements;
        let changed = changes(&old, &new, &mut refs, &View::default(), Cause::default()).text;
        let removed = removed_in(&changed);
        for (was, number) in shown {
            let now = match refs.locate(&new, number) {
                Located::Element(now) => Some((&new.node(now).role, new.lasting_name(now))),
                _ => None,
            };
            prop_assert_eq!(now.is_none(), removed.contains(&number), "e{} in {}", number, changed);
            prop_assert!(now.is_none_or(|now| now == (&old.node(was).role, old.lasting_name(was))));
        }
    }

    #[test]
    fn a_popup_that_opens_makes_no_other_control_gone_and_new(old in any_page(40), place: prop::sample::Index, pressed: prop::sample::Index, is_redrawn: bool) {
        let mut nodes = old.nodes.clone();
        // A framework may draw every control anew, on other nodes.
        nodes.iter_mut().skip(1).for_each(|node| node.id += if is_redrawn { 500 } else { 0 });
        let tops: Vec<usize> = old.children(0).chain([old.nodes.len()]).collect();
        let at = if is_redrawn { old.nodes.len() } else { *place.get(&tops) };
        let popup = ["dialog:Options", "h3", "\"Options\"", "button:Apply"].into_iter().zip([1, 2, 3, 2]);
        nodes.splice(at..at, (1000..).zip(popup).map(|(id, (line, depth))| super::node(depth, line, id)));
        let new = page_of(SentDocument { token: 1, url: old.url.clone(), title: old.title.clone(), nodes, ..SentDocument::default() });
        let mut refs = Refs::default();
        let shown = snapshot(&old, &mut refs, &View::default()).elements;
        prop_assume!(!shown.is_empty());
        let cause = Cause { element: Some(old.key(pressed.get(&shown).0)), ..Cause::default() };
        refs.follow(&old, &new, cause);
        let changed = changes(&old, &new, &mut refs, &View::default(), cause).text;
        prop_assert_eq!(removed_in(&changed), [0; 0], "{}", changed);
    }

    #[test]
    fn a_page_that_did_not_change_keeps_every_ref_and_has_no_news(page in any_page(40)) {
        let again = page_of(SentDocument { token: 1, url: page.url.clone(), title: page.title.clone(), nodes: page.nodes.clone(), ..SentDocument::default() });
        let mut refs = Refs::default();
        let first = snapshot(&page, &mut refs, &View::default()).text;
        prop_assert_eq!(changes(&page, &again, &mut refs, &View::default(), Cause::default()).text, "");
        prop_assert_eq!(snapshot(&again, &mut refs, &View::default()).text, first);
    }
}

proptest! {
    #![proptest_config(config(30))]

    #[test]
    fn folds_keep_the_budget_and_reach_every_control(page in any_page(400), text: bool, budget in 700..2000usize) {
        let (mut refs, mut reached, mut opened) = (Refs::default(), BTreeSet::new(), BTreeSet::new());
        let mut views = vec![View { text, budget: Some(budget), ..View::default() }];
        while let Some(view) = views.pop() {
            let printed = snapshot(&page, &mut refs, &view);
            prop_assert!(tokens::count(&printed.text) <= budget, "{}", printed.text);
            reached.extend(printed.elements.iter().map(|(at, _)| *at));
            for number in numbers_in(&printed.text).into_iter().filter(|&number| opened.insert(number)) {
                if let Located::Fold { range, text } = refs.locate(&page, number) {
                    views.push(View { part: Some(range), text, ..view.clone() });
                }
            }
        }
        for at in page.controls(page.all()).filter(|at| !reached.contains(at)) {
            // A link that is a value of its row is printed as text, and is reached by its name.
            let node = page.node(at);
            prop_assert!(page.address(at).is_some() && page.with_name(&node.role, &node.name, None).contains(&at), "{at}");
        }
    }
}
