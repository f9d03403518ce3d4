//! Plays a folder of small pages by its `cases.json`. `tests/pages/README.md` gives the format.

use std::{
    env, fs,
    panic::{self, AssertUnwindSafe},
    thread,
    time::Duration,
};

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::{Eref, Site, repository};

/// Lets a page finish the change that a `js` step has begun.
const PAUSE_AFTER_SCRIPT_MS: u64 = 400;

#[derive(Deserialize)]
struct Case {
    page: String,
    steps: Vec<Step>,
    expect: Expected,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Step {
    r#do: String,
    find: Option<String>,
    nth: usize,
    row: String,
    stale: bool,
    checked: bool,
    #[serde(alias = "code", alias = "key", alias = "text")]
    value: Option<String>,
    args: Vec<String>,
    pause: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Expected {
    outcome: Vec<Value>,
    best: Option<Value>,
    succeeds: bool,
    fails: bool,
    reads_only: bool,
    snapshot_has: Vec<String>,
    snapshot_lacks: Vec<String>,
    replies_have: Vec<String>,
    replies_lack: Vec<String>,
}

/// Plays each case of `tests/pages/FOLDER` in a session of its own, and panics with the transcripts of those
/// that go wrong. `EREF_TEST_CASE`, a regular expression, keeps only the pages that it matches.
#[track_caller]
pub fn play_cases(folder: &str) {
    play_cases_named(folder, "");
}

/// Likewise, the cases whose page matches the regular expression `pages`.
#[track_caller]
pub fn play_cases_named(folder: &str, pages: &str) {
    let folder = repository("tests/pages").join(folder);
    let mut cases: Vec<Case> = serde_json::from_slice(&fs::read(folder.join("cases.json")).unwrap()).unwrap();
    let wanted = [pages, &env::var("EREF_TEST_CASE").unwrap_or_default()].map(|it| Regex::new(it).unwrap());
    cases.retain(|case| wanted.iter().all(|it| it.is_match(&case.page)));
    assert!(!cases.is_empty(), "no case matches {wanted:?}");
    let site = Site::new().folder("/", folder);
    // A case that panics must not hide those after it.
    let fault_of = |case: &Case| {
        let played = panic::catch_unwind(AssertUnwindSafe(|| play(case, &site)));
        played.unwrap_or_else(|_| Err(format!("=== {}: it panicked, as shown above\n", case.page))).err()
    };
    let failures: Vec<String> = cases.iter().filter_map(fault_of).collect();
    assert!(
        failures.is_empty(),
        "{} of {} went wrong\n\n{}",
        failures.len(),
        cases.len(),
        failures.join("\n")
    );
}

fn play(case: &Case, site: &Site) -> Result<(), String> {
    let mut game = Game::open(&site.url(&format!("/{}", case.page)));
    let played = case.steps.iter().try_for_each(|step| if game.failed { Ok(()) } else { game.take(step) });
    played
        .and_then(|()| game.judge(&case.expect))
        .map_err(|fault| format!("=== {}: {fault}\n{}", case.page, game.transcript))
}

struct Game {
    eref: Eref,
    snapshots: Vec<String>,
    /// What eref answered to the steps that are not snapshots.
    replies: String,
    transcript: String,
    /// Whether the last step was a snapshot, which so still shows the page.
    has_just_looked: bool,
    failed: bool,
}

impl Game {
    fn open(url: &str) -> Self {
        let eref = Eref::shared();
        fs::write(eref.cwd().join("README.md"), "A file for a case to upload.\n").unwrap();
        eref.ok(&["open", "--quiet", url]);
        let (replies, transcript) = Default::default();
        Self { eref, snapshots: Vec::new(), replies, transcript, has_just_looked: false, failed: false }
    }

    fn take(&mut self, step: &Step) -> Result<(), String> {
        let verb: &[&str] = match &*step.r#do {
            "snapshot" => &["snapshot", "--text"],
            "js" => &["evaluate"],
            "press" => &["key"],
            "dialog" => &["dialog", "accept"],
            "run" => &[],
            action => &[action],
        };
        let target = step.find.as_ref().map(|words| self.target(words, step)).transpose()?;
        let rest = target.iter().chain(&step.value).chain(&step.args).map(String::as_str);
        let command: Vec<&str> = verb.iter().copied().chain(rest).collect();
        let output = self.eref.run(&command);
        self.transcript += &format!("$ {command:?}\n{}{}", output.stdout, output.stderr);
        self.failed = output.status != 0;
        self.has_just_looked = step.r#do == "snapshot";
        if self.has_just_looked {
            self.snapshots.push(output.stdout);
        } else {
            self.replies += &(output.stdout + &output.stderr);
        }
        let pause = step.pause.unwrap_or(if step.r#do == "js" { PAUSE_AFTER_SCRIPT_MS } else { 0 });
        thread::sleep(Duration::from_millis(pause));
        Ok(())
    }

    fn target(&mut self, words: &str, step: &Step) -> Result<String, String> {
        if !step.stale && !self.has_just_looked {
            self.snapshots.push(self.eref.run(&["snapshot", "--text"]).stdout);
        }
        let snapshot = if step.stale { self.snapshots.first() } else { self.snapshots.last() };
        let snapshot = snapshot.ok_or("a stale target needs an earlier snapshot")?;
        let element = Regex::new(r"(e\d+)=\w+\[(?:\\.|[^\]\\])*\]").unwrap();
        let lines = snapshot.lines().filter(|line| line.contains(&step.row));
        let mut named = lines.flat_map(|line| element.captures_iter(line)).filter(|it| it[0].contains(words));
        let found = named.nth(step.nth).ok_or_else(|| format!("no {words} in\n{snapshot}"))?;
        Ok(if step.checked { found[0].to_owned() } else { format!("@{}", &found[1]) })
    }

    fn judge(&self, expected: &Expected) -> Result<(), String> {
        let check = |holds: bool, fault: String| if holds { Ok(()) } else { Err(fault) };
        let outcome = self.eref.json(&["evaluate", "window.outcome"])["data"].take();
        let is_right =
            expected.best.as_ref().map_or(expected.outcome.contains(&outcome), |it| *it == outcome);
        check(is_right, format!("the outcome was {outcome}"))?;
        check(!(expected.succeeds && self.failed), "a step failed".into())?;
        check(!expected.fails || self.failed, "no step failed".into())?;
        let is_idle = outcome == "none" && expected.outcome.iter().any(|other| other != "none");
        check(!is_idle || self.failed || expected.reads_only, "nothing was done, and all said ok".into())?;
        let snapshot = self.snapshots.last().map_or("", String::as_str);
        for words in &expected.snapshot_has {
            check(snapshot.contains(words), format!("the snapshot lacks {words:?}"))?;
        }
        for words in &expected.snapshot_lacks {
            let is_shown = self.snapshots.iter().chain([&self.replies]).any(|text| text.contains(words));
            check(!is_shown, format!("{words:?} was shown"))?;
        }
        for words in &expected.replies_have {
            check(self.replies.contains(words), format!("the replies lack {words:?}"))?;
        }
        for words in &expected.replies_lack {
            check(!self.replies.contains(words), format!("the replies have {words:?}"))?;
        }
        Ok(())
    }
}
