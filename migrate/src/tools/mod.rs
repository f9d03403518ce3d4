//! Rewriting the command lines of other browser tools as eref's, and nothing around them.
//!
//! [`eref_adapters::dialect`] knows what one line means. This module finds the lines, tells it what the rest
//! of the file implies, and spells the result for the shell.

mod calls;
mod code;
mod surroundings;
#[cfg(test)]
pub(crate) mod tests;
mod writing;

use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};

use calls::Call;
use code::Form;
use eref_adapters::dialect::{Gap, Hole, Setting, Translation, Word};
use writing::Draft;

use crate::{Kind, Lines, scanner};

const FOREIGN_REF: &str = "it is the other tool's ref, and eref numbers a page differently. Unless it only illustrates, write role[name]";

pub struct Translated {
    pub text: String,
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub line: usize,
    /// The command line or the word that it is about, as the file had it.
    pub subject: String,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Translated,
    /// The command line stays, for this reason.
    Left(String),
    /// The command line stays, since eref has no part in this field.
    Outside(&'static str),
    /// Something to check. It is no command line of its own.
    Warning(String),
}

pub fn translate(kind: Kind, original: &str) -> Translated {
    let text = &*scanner::without_lone_returns(original);
    let code = code::find(kind, text);
    let calls = calls::find(text, &code);
    let mut draft = Draft { text, edits: Vec::new() };
    let (has_session_variable, mut doubts) = surroundings::variables(&mut draft, &code);
    if kind == Kind::Markdown {
        doubts.extend(surroundings::front_matter(&mut draft));
    }
    doubts.extend(surroundings::unreached(text, &code, &calls));
    let mut file = File::survey(draft, &calls, has_session_variable);
    for (span, reason) in doubts {
        file.note(span, Outcome::Warning(reason.into()));
    }
    calls.iter().for_each(|call| file.translate(call));
    file.notes.sort_by_key(|note| note.line);
    // In a file whose lines end in lone returns, the line ends that edits carry over are those too.
    if !original.contains('\n') {
        file.draft.edits.iter_mut().for_each(|edit| edit.text = edit.text.replace('\n', "\r"));
    }
    Translated {
        text: scanner::apply(original, file.draft.edits).unwrap_or_else(|| original.into()),
        notes: file.notes,
    }
}

struct File<'a> {
    draft: Draft<'a>,
    lines: Lines,
    setting: Setting,
    /// A variable chooses the session of the lines that name none.
    has_session_variable: bool,
    /// The sessions that some line gives stored logins or a browser of the user's. The unnamed one is "".
    lasting: HashSet<String>,
    /// The session of each variable or function that stands for a tool, by where it is defined.
    alias_sessions: HashMap<usize, String>,
    /// Those among them that could not be translated, and so still run the other tool.
    left_aliases: HashSet<usize>,
    notes: Vec<Note>,
}

impl<'a> File<'a> {
    /// Learns what each line's meaning depends on in the others.
    fn survey(draft: Draft<'a>, calls: &[Call], has_session_variable: bool) -> Self {
        // In a file that was translated in part, eref's own lines may close the tab.
        let has_closed_tab =
            draft.text.lines().any(|line| line.contains("eref ") && line.contains(" tab close"));
        let (lines, setting) = (Lines::of(draft.text), Setting { has_closed_tab, ..Setting::default() });
        let mut file = File {
            draft,
            lines,
            setting,
            has_session_variable,
            lasting: HashSet::new(),
            alias_sessions: HashMap::new(),
            left_aliases: HashSet::new(),
            notes: Vec::new(),
        };
        let mut profiles = HashSet::new();
        for call in calls {
            let Ok(translation) = file.meaning(call) else { continue };
            let changes_tab =
                |step: &Vec<Word>| has_command(step, &["tab"]) && !has_command(step, &["tab", "new"]);
            file.setting.switches_tabs |=
                call.form != Form::Inline && translation.steps.iter().any(changes_tab);
            if call.is_naming {
                file.alias_sessions.insert(call.program.start, file.session(call, &translation));
            }
            profiles.extend(translation.profile.as_ref().map(|name| file.as_spelled(call, name)));
            if translation.keeps_logins {
                file.lasting.insert(file.session(call, &translation));
            }
        }
        file.setting.has_several_profiles = profiles.len() > 1;
        file
    }

    fn meaning(&self, call: &Call) -> Result<Translation, Gap> {
        call.dialect
            .translate(&call.arguments, &Setting { examples: call.examples.clone(), ..self.setting.clone() })
    }

    /// The session's name as the file spells it.
    fn session(&self, call: &Call, translation: &Translation) -> String {
        let mut pairs = translation.steps.iter().flat_map(|step| step.windows(2));
        let name = pairs.find(|pair| pair[0].is_own("--session")).map_or("", |pair| &pair[1].text);
        let inherited = call.stands_for.as_ref().and_then(|alias| self.alias_sessions.get(&alias.start));
        inherited.filter(|_| name.is_empty()).cloned().unwrap_or_else(|| self.as_spelled(call, name))
    }

    /// A word of `call` with its variables named, so that it can be compared with a word of another call.
    fn as_spelled(&self, call: &Call, word: &str) -> String {
        let spell = |c: char| match Hole::from_char(c) {
            Some(Hole::Value(index)) => {
                self.draft.text[call.holes[usize::from(index)].clone()].replace(['{', '}'], "")
            }
            _ => c.into(),
        };
        word.chars().map(spell).collect()
    }

    fn translate(&mut self, call: &Call) {
        if call.stands_for.as_ref().is_some_and(|alias| self.left_aliases.contains(&alias.start)) {
            return self.note(call.span(), Outcome::Left("the line that defines its program is left".into()));
        }
        let outcome = match self.meaning(call) {
            Ok(translation) if call.is_naming && translation.steps.len() > 1 => {
                Outcome::Left("eref needs a step of its own for one of these flags".into())
            }
            Ok(translation) => {
                self.write(call, translation);
                Outcome::Translated
            }
            // Prose may name a command without giving it all that it needs.
            Err(Gap::Unknown(reason)) if call.form == Form::Inline => Outcome::Warning(reason),
            Err(Gap::Unknown(reason) | Gap::Lacking(reason)) => Outcome::Left(reason),
            Err(Gap::Outside(field)) => Outcome::Outside(field),
        };
        if call.is_naming && outcome != Outcome::Translated {
            self.left_aliases.insert(call.program.start);
        }
        if let Some(tool) = call.stands_for.clone().filter(|_| outcome != Outcome::Translated) {
            // The variable now runs eref, which must not get this line.
            self.draft.replace(call.program.clone(), self.draft.text[tool].into());
        }
        self.note(call.span(), outcome);
    }

    fn write(&mut self, call: &Call, mut translation: Translation) {
        let session = self.session(call, &translation);
        let is_lasting = self.lasting.contains(&session);
        let is_captured = self.draft.is_captured(call);
        // playwright-cli's way to say that a program reads the output.
        let is_raw = call.arguments.iter().any(|word| word.text == "--raw" && !word.is_value);
        for step in &mut translation.steps {
            if is_lasting {
                step.retain(|word| !word.is_own("--isolated"));
            } else if self.has_session_variable
                && session.is_empty()
                && !call.is_naming
                && call.form != Form::Inline
            {
                step.insert(0, Word::own("--isolated"));
            }
            if is_captured || is_raw || step.iter().any(|word| word.is_own(">")) {
                translation.warnings.extend(print_for_a_program(step));
            }
            self.setting.has_closed_tab |= has_command(step, &["tab", "close"]);
        }
        self.setting.is_in_frame = translation.is_in_frame.unwrap_or(self.setting.is_in_frame);
        self.draft.write(call, &translation.steps);
        let line = self.lines.number(call.program.start);
        let warning =
            |subject: String, reason: &str| Note { line, subject, outcome: Outcome::Warning(reason.into()) };
        self.notes.extend(translation.refs.into_iter().map(|subject| warning(subject, FOREIGN_REF)));
        for reason in translation.warnings {
            self.note(call.span(), Outcome::Warning(reason.into()));
        }
    }

    fn note(&mut self, span: Range<usize>, outcome: Outcome) {
        self.notes.push(Note {
            line: self.lines.number(span.start),
            subject: self.draft.text[span].into(),
            outcome,
        });
    }
}

/// Whether the step's command is `path`. Before it stand only flags, and the values that were given for them.
fn has_command(step: &[Word], path: &[&str]) -> bool {
    let start = step.iter().position(|word| word.source.is_none() && !word.text.starts_with('-'));
    start.is_some_and(|start| {
        step[start..].iter().map(|word| word.text.as_str()).take(path.len()).eq(path.iter().copied())
    })
}

/// What eref prints for a model is folded and cut, and a line may have several refs. A script expects
/// all of it, and Playwright's tree with one ref to a line.
fn print_for_a_program(step: &mut Vec<Word>) -> Option<&'static str> {
    let (flags, warning): (&[&str], _) = if has_command(step, &["snapshot"]) {
        (if step.iter().any(|word| word.is_own("--format")) { &[] } else { &["--format", "aria"] }, None)
    } else if has_command(step, &["eval"]) || has_command(step, &["evaluate"]) {
        (&["--all"], Some("eref prints a string without quotes around it"))
    } else if has_command(step, &["get", "text"]) || has_command(step, &["get", "value"]) {
        (&["--all"], None)
    } else if ["tabs", "console", "network", "cookies", "screenshot", "windows", "downloads"]
        .iter()
        .any(|name| has_command(step, &[name]))
    {
        (&[], Some("eref prints this in another form"))
    } else {
        (&[], None)
    };
    let flags = if step.iter().any(|word| word.is_own("--all")) { &[] } else { flags };
    let end = step.iter().position(|word| word.is_own(">")).unwrap_or(step.len());
    step.splice(end..end, flags.iter().copied().map(Word::own));
    warning
}
