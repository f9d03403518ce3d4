//! `eref migrate --tool`, and what it says.

use std::path::PathBuf;

use eref_browser::{Code, Error, Reply, Result};
use eref_migrate::tools::{self, Note, Outcome};
use eref_snapshots::text;
use serde_json::{Value, json};

use super::{
    Args,
    files::{Found, Source},
    report::{self, count},
};

const SUBJECT_WIDTH: usize = 80;

struct File {
    path: PathBuf,
    /// The notes and the diff. An error means that the file is as it was.
    result: Result<(Vec<Note>, String)>,
}

pub(super) fn run(found: Found, args: &Args, as_json: bool) -> Reply {
    let translate = |source: Source| {
        let translated = tools::translate(source.kind, source.text());
        Ok((translated.notes, source.change_to(&translated.text, args.write)?))
    };
    let files =
        found.files.into_iter().map(|path| File { result: Source::read(&path).and_then(translate), path });
    let unreadable = found.unreadable.into_iter().map(|(path, error)| File { path, result: Err(error) });
    let files: Vec<_> = files.chain(unreadable).collect();

    let diffs = files.iter().flat_map(|file| &file.result).map(|(_, diff)| diff.clone());
    let mut lines: Vec<_> = diffs.filter(|diff| !diff.is_empty() && !args.check && !args.write).collect();
    lines.extend(files.iter().flat_map(|file| file.lines(args)));
    lines.extend(found.links.iter().map(|link| report::link_note(link)));
    let tally = Tally::of(&files);
    lines.push(tally.sentence(args));
    let data = json!({
        "files": files.iter().map(File::data).collect::<Vec<_>>(),
        "links": found.links.iter().map(|link| link.to_string_lossy()).collect::<Vec<_>>(),
        "written": args.write,
        "translated": tally.translated,
        "left": tally.left,
        "outside": tally.outside,
    });
    let reply = Reply::text(lines.join("\n")).with_data(data);
    match tally.failure(args) {
        Some(error) => report::failing(reply, error, as_json),
        None => reply,
    }
}

impl File {
    fn lines(&self, args: &Args) -> Vec<String> {
        let path = self.path.display();
        let (notes, diff) = match &self.result {
            Ok(result) => result,
            Err(error) => return vec![report::skip_note(&self.path, error)],
        };
        let line = |note: &Note| {
            let subject = text::clip(&text::clean(&note.subject), SUBJECT_WIDTH);
            let said = match &note.outcome {
                Outcome::Translated if args.check => format!("`{subject}` can be translated"),
                Outcome::Translated => return None,
                Outcome::Left(reason) => format!("`{subject}` is left: {reason}"),
                Outcome::Outside(field) => format!("`{subject}` is left: eref has no part in {field}"),
                Outcome::Warning(reason) => format!("warning: `{subject}`: {reason}"),
            };
            Some(format!("{path}:{}: {said}", note.line))
        };
        let written = (args.write && !diff.is_empty()).then(|| format!("{path}: written"));
        written.into_iter().chain(notes.iter().filter_map(line)).collect()
    }

    fn data(&self) -> Value {
        let finding = |note: &Note| {
            let (verdict, reason) = match &note.outcome {
                Outcome::Translated => ("translated", None),
                Outcome::Left(reason) => ("left", Some(reason.as_str())),
                Outcome::Outside(field) => ("outside", Some(*field)),
                Outcome::Warning(reason) => ("warning", Some(reason.as_str())),
            };
            json!({"line": note.line, "text": note.subject, "verdict": verdict, "reason": reason})
        };
        let findings: Vec<_> = self.result.iter().flat_map(|(notes, _)| notes).map(finding).collect();
        json!({"path": self.path.to_string_lossy(), "findings": findings, "error": self.result.as_ref().err()})
    }
}

#[derive(Default)]
struct Tally {
    files: usize,
    changed_files: usize,
    skipped_files: usize,
    translated: usize,
    left: usize,
    outside: usize,
    warnings: usize,
}

impl Tally {
    fn of(files: &[File]) -> Self {
        let skipped_files = files.iter().filter(|file| file.result.is_err()).count();
        let mut tally = Tally { files: files.len(), skipped_files, ..Tally::default() };
        for (notes, diff) in files.iter().flat_map(|file| &file.result) {
            tally.changed_files += usize::from(!diff.is_empty());
            for note in notes {
                *match note.outcome {
                    Outcome::Translated => &mut tally.translated,
                    Outcome::Left(_) => &mut tally.left,
                    Outcome::Outside(_) => &mut tally.outside,
                    Outcome::Warning(_) => &mut tally.warnings,
                } += 1;
            }
        }
        tally
    }

    fn lines(&self) -> usize {
        self.translated + self.left + self.outside
    }

    fn sentence(&self, args: &Args) -> String {
        let (lines, files) = (count(self.lines(), "command line"), count(self.files, "file"));
        // Rounded down, so that 100% means every line.
        let share = |of: usize| (100 * self.translated).checked_div(of);
        let mut sentence = match share(self.lines()) {
            None => format!("No command line of another tool in {files}"),
            Some(share) => {
                let verb = if args.write { "Translated" } else { "Can translate" };
                format!(
                    "{verb} {} of {lines} ({share}%) in {} of {files}",
                    self.translated, self.changed_files
                )
            }
        };
        if let Some(share) = share(self.translated + self.left).filter(|_| self.outside > 0) {
            sentence += &format!("; {share}% without the {} that eref has no part in", self.outside);
        }
        if self.warnings > 0 {
            sentence += &format!("; {}", count(self.warnings, "warning"));
        }
        if self.skipped_files > 0 {
            sentence += &format!("; {} skipped", self.skipped_files);
        }
        let is_preview = self.changed_files > 0 && !args.write && !args.check;
        sentence + if is_preview { ". Add --write to apply this." } else { "." }
    }

    fn failure(&self, args: &Args) -> Option<Error> {
        if args.check && self.lines() > 0 {
            let hint =
                if self.translated > 0 { "Run it with --write instead" } else { "Translate them by hand" };
            let message = format!("found {} of another tool", count(self.lines(), "command line"));
            return Some(Error::new(Code::CheckFailed, message, hint));
        }
        report::skipping_failure(self.skipped_files)
    }
}
