//! What `eref migrate` says.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use eref_browser::{Code, Error, Reply};
use eref_migrate::{Finding, Verdict};
use eref_snapshots::text;
use serde_json::{Value, json};

use super::{Args, Outcome};

pub(super) fn reply(outcomes: &[Outcome], links: &[PathBuf], args: &Args, as_json: bool) -> Reply {
    let mut lines = Vec::new();
    if !args.check && !args.write {
        let diffs = outcomes.iter().flat_map(|outcome| &outcome.result).map(|migrated| &migrated.diff);
        lines.extend(diffs.filter(|diff| !diff.is_empty()).cloned());
    }
    for outcome in outcomes {
        lines.extend(notes(outcome, args));
    }
    lines.extend(links.iter().map(|link| link_note(link)));
    let foreign: usize =
        outcomes.iter().flat_map(|outcome| &outcome.result).map(|migrated| migrated.foreign_lines).sum();
    if foreign > 0 {
        lines.push(format!("--tool would translate {} of other tools.", count(foreign, "command line")));
    }
    let tally = Tally::of(outcomes);
    lines.push(tally.sentence(args));
    let data = json!({
        "files": outcomes.iter().map(file_data).collect::<Vec<_>>(),
        "links": links.iter().map(|link| link.to_string_lossy()).collect::<Vec<_>>(),
        "written": args.write,
    });
    let reply = Reply::text(lines.join("\n")).with_data(data);
    match tally.failure(args) {
        Some(error) => failing(reply, error, as_json),
        None => reply,
    }
}

/// `report` with a failure. The report still goes to standard output, where a pipe expects it.
pub fn failing(report: Reply, error: Error, as_json: bool) -> Reply {
    if as_json {
        return Reply { text: format!("{}\n{error}", report.text), error: Some(error), ..report };
    }
    // The failure is what matters, even to a reader who has gone.
    let _ = writeln!(io::stdout(), "{}", report.text);
    error.into()
}

pub(super) fn link_note(link: &Path) -> String {
    format!("{}: a link, not followed. Name it to migrate it.", link.display())
}

pub(super) fn skip_note(path: &Path, error: &Error) -> String {
    format!("{}: skipped: {}. {}.", path.display(), error.message, error.hint)
}

pub(super) fn skipping_failure(skipped_files: usize) -> Option<Error> {
    (skipped_files > 0).then(|| {
        let message = format!("{} skipped and left unchanged", count(skipped_files, "file"));
        Error::new(Code::FileFailed, message, "The report gives the cause for each")
    })
}

fn notes(outcome: &Outcome, args: &Args) -> Vec<String> {
    let path = outcome.path.display();
    let migrated = match &outcome.result {
        Ok(migrated) => migrated,
        Err(error) => return vec![skip_note(&outcome.path, error)],
    };
    let note = |finding: &Finding| {
        let target = text::clean(&finding.target);
        let note = match &finding.verdict {
            Verdict::Converted(new) if args.check => format!("{target} should be {new}"),
            Verdict::Converted(_) => return None,
            Verdict::Left(reason) | Verdict::Unsure(reason) => format!("{target} is left alone: {reason}"),
            Verdict::Fragile => {
                format!("{target} is fragile: a bare number changes with the page; store role[name]")
            }
        };
        Some(format!("{path}:{}: {note}", finding.line))
    };
    let written = (args.write && !migrated.diff.is_empty()).then(|| format!("{path}: written"));
    written.into_iter().chain(migrated.findings.iter().filter_map(note)).collect()
}

fn file_data(outcome: &Outcome) -> Value {
    let finding = |finding: &Finding| {
        let (verdict, new, reason) = match &finding.verdict {
            Verdict::Converted(new) => ("converted", Some(new.to_string()), None),
            Verdict::Left(reason) => ("left", None, Some(reason)),
            Verdict::Unsure(reason) => ("unsure", None, Some(reason)),
            Verdict::Fragile => ("fragile", None, None),
        };
        json!({"line": finding.line, "target": finding.target, "verdict": verdict, "new": new, "reason": reason})
    };
    let findings: Vec<_> =
        outcome.result.iter().flat_map(|migrated| &migrated.findings).map(finding).collect();
    json!({"path": outcome.path.to_string_lossy(), "findings": findings, "error": outcome.result.as_ref().err()})
}

#[derive(Default)]
struct Tally {
    files: usize,
    changed_files: usize,
    skipped_files: usize,
    converted: usize,
    left: usize,
    unsure: usize,
    fragile: usize,
}

impl Tally {
    fn of(outcomes: &[Outcome]) -> Self {
        let mut tally = Tally { files: outcomes.len(), ..Tally::default() };
        tally.skipped_files = outcomes.iter().filter(|outcome| outcome.result.is_err()).count();
        for migrated in outcomes.iter().flat_map(|outcome| &outcome.result) {
            tally.changed_files += usize::from(!migrated.diff.is_empty());
            for finding in &migrated.findings {
                *match finding.verdict {
                    Verdict::Converted(_) => &mut tally.converted,
                    Verdict::Left(_) => &mut tally.left,
                    Verdict::Unsure(_) => &mut tally.unsure,
                    Verdict::Fragile => &mut tally.fragile,
                } += 1;
            }
        }
        tally
    }

    fn sentence(&self, args: &Args) -> String {
        let (targets, files) = (count(self.converted, "target"), count(self.files, "file"));
        let mut sentence = match (self.converted, args.write) {
            (0, _) => format!("Nothing to convert in {files}"),
            (_, true) => format!("Converted {targets} in {} of {files}", self.changed_files),
            (_, false) => format!("{targets} to convert in {} of {files}", self.changed_files),
        };
        let others = [
            (self.left + self.unsure, "left alone"),
            (self.fragile, "fragile"),
            (self.skipped_files, "skipped"),
        ];
        for (number, what) in others.into_iter().filter(|(number, _)| *number > 0) {
            sentence += &format!("; {number} {what}");
        }
        let is_preview = self.converted > 0 && !args.write && !args.check;
        sentence + if is_preview { ". Add --write to apply this." } else { "." }
    }

    fn failure(&self, args: &Args) -> Option<Error> {
        let remaining = self.converted + self.left;
        if args.check && remaining > 0 {
            let hint =
                if self.converted > 0 { "Run it with --write instead" } else { "Convert them by hand" };
            let message = format!("found {} in the old spelling", count(remaining, "target"));
            return Some(Error::new(Code::CheckFailed, message, hint));
        }
        skipping_failure(self.skipped_files)
    }
}

pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
