//! A list changes at random between the snapshot and the click, and the page says which record was hit.
//! `benches/mutations` runs the same for 10,000 steps.

use std::{env, thread};

use serde_json::Value;

use crate::support::{Eref, Site, repository};

const LAYOUTS: [&str; 10] =
    ["table", "items", "cards", "flat", "leading", "links", "icons", "shadow", "pinned", "placed"];

#[derive(Default)]
struct Tally {
    /// Steps whose record was still there, with its label and on its page.
    possible: usize,
    completed: usize,
    faults: Vec<String>,
}

fn strings(list: &Value) -> Vec<String> {
    list.as_array().unwrap().iter().map(|text| text.as_str().unwrap().to_owned()).collect()
}

fn play(site: &Site, layout: &str, seed: u64, steps: usize) -> Tally {
    let (eref, mut random, mut tally) = (Eref::shared(), fastrand::Rng::with_seed(seed), Tally::default());
    eref.ok(&["open", &site.url(&format!("/mutating-list.html?layout={layout}&seed={seed}"))]);
    let mut records = strings(&eref.eval("report()")["records"]);
    let buttons = regex::Regex::new(r"(e\d+)=(?:button|link)").unwrap();
    for step in 0..steps {
        let snapshot = eref.ok(&["run", "snapshot --all; evaluate mutate()"]);
        let refs: Vec<String> =
            buttons.captures_iter(&snapshot).map(|found| format!("@{}", &found[1])).collect();
        assert_eq!(refs.len(), records.len(), "{snapshot}");
        let chosen = random.usize(..refs.len());
        let meant = records[chosen].clone();
        let click = eref.run(&["click", &refs[chosen]]);
        let report = eref.eval("report()");
        let hits = strings(&report["hits"]);
        records = strings(&report["records"]);
        let said_ok = click.stdout.starts_with("ok");
        if hits.iter().any(|hit| *hit != meant) || hits.len() != usize::from(said_ok) {
            tally.faults.push(format!(
                "{layout}, seed {seed}, step {step}: meant {meant}, hit {hits:?}\n{snapshot}\n{click}"
            ));
        }
        tally.possible += usize::from(records.contains(&meant));
        tally.completed += usize::from(records.contains(&meant) && said_ok);
        if records.contains(&meant) && !said_ok {
            println!("refused: {layout}, seed {seed}, step {step}: {meant}\n{snapshot}\n{click}");
        }
    }
    tally
}

#[test]
fn a_changing_list_is_never_hit_in_the_wrong_row() {
    let number = |name: &str, default| env::var(name).map_or(default, |value| value.parse().unwrap());
    let (steps, seed) = (number("MUTATION_STEPS", 320), number("MUTATION_SEED", 1));
    let site = Site::new().folder("/", repository("tests/pages"));
    let tallies: Vec<Tally> = thread::scope(|scope| {
        let play_one = |index: usize| {
            let site = &site;
            scope
                .spawn(move || play(site, LAYOUTS[index], (seed * 100 + index) as u64, steps / LAYOUTS.len()))
        };
        (0..LAYOUTS.len())
            .map(play_one)
            .collect::<Vec<_>>()
            .into_iter()
            .map(|session| session.join().unwrap())
            .collect()
    });
    let faults: Vec<&str> = tallies.iter().flat_map(|tally| &tally.faults).map(String::as_str).collect();
    let (possible, completed) =
        tallies.iter().fold((0, 0), |sum, tally| (sum.0 + tally.possible, sum.1 + tally.completed));
    println!(
        "{steps} steps: {} wrong hits or false replies; {completed} of {possible} possible actions completed",
        faults.len()
    );
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    // The limit is 2%. Which races are lost depends on timing, so a short run needs a few to spare.
    assert!(possible > steps / 2 && possible - completed <= possible / 50 + 5);
}
