//! The parts of a file that are code, and the shell commands in them.

use std::ops::Range;

use once_cell::sync::Lazy;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use regex::Regex;

use super::calls::PROGRAM;
use crate::{
    Kind,
    formats::markdown,
    formats::shell_words::{self, Command},
    scanner::offset_in,
};

/// The most lines that one command may span, in code that is not all shell.
const LONGEST_COMMAND: usize = 60;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Script,
    /// A code block or notes, which someone reads and may run.
    Example,
    /// Inline code, which may only mention a command.
    Inline,
    /// Another language.
    Other,
}

pub(super) struct Code {
    pub span: Range<usize>,
    pub form: Form,
}

pub(super) fn find(kind: Kind, text: &str) -> Vec<Code> {
    let form = match kind {
        Kind::Markdown => return in_markdown(text),
        Kind::Shell => Form::Script,
        Kind::Notes => Form::Example,
        Kind::Json | Kind::JsonLines | Kind::Yaml | Kind::Commands => Form::Other,
    };
    vec![Code { span: 0..text.len(), form }]
}

fn in_markdown(text: &str) -> Vec<Code> {
    let (_, body) = markdown::split_front_matter(text);
    let start = offset_in(text, body);
    let mut events =
        Parser::new(body).into_offset_iter().map(|(event, at)| (event, start + at.start..start + at.end));
    let mut found = Vec::new();
    while let Some((event, span)) = events.next() {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let is_shell = markdown::is_snippet(&markdown::language(&kind));
                let lines = events.by_ref().take_while(|(event, _)| *event != Event::End(TagEnd::CodeBlock));
                let span = lines.map(|(_, span)| span).reduce(|first, last| first.start..last.end);
                found.extend(
                    span.map(|span| Code { span, form: if is_shell { Form::Example } else { Form::Other } }),
                );
            }
            Event::Code(_) => {
                let fence = text[span.clone()].bytes().take_while(|&byte| byte == b'`').count();
                found.push(Code { span: span.start + fence..span.end - fence, form: Form::Inline });
            }
            _ => {}
        }
    }
    found
}

impl Code {
    /// Its commands, with their places in the whole `text`.
    pub fn commands(&self, text: &str) -> Vec<Command> {
        // The `>` of a block quote or a prompt is no redirection.
        static MARKS: Lazy<Regex> =
            Lazy::new(|| Regex::new(r"(?m)^[ \t]*(?:> ?)+").expect("the pattern is valid"));
        let code = &text[self.span.clone()];
        let code = match self.form {
            Form::Other => return Vec::new(),
            Form::Example => MARKS.replace_all(code, |marks: &regex::Captures| " ".repeat(marks[0].len())),
            Form::Script | Form::Inline => code.into(),
        };
        split_at(&code, self.span.start).unwrap_or_else(|| split_by_lines(&code, self.span.start))
    }
}

/// The commands of `code`, which starts at byte `start` of its file.
pub(super) fn split_at(code: &str, start: usize) -> Option<Vec<Command>> {
    let mut commands = shell_words::split(code).ok()?;
    for command in &mut commands {
        let words = command.words.iter_mut().map(|word| &mut word.span);
        for span in words.chain(command.expansions.iter_mut().map(|expansion| &mut expansion.span)) {
            *span = start + span.start..start + span.end;
        }
    }
    Some(commands)
}

/// An example may mix commands with output or prose, whose quotes need not close.
fn split_by_lines(code: &str, start: usize) -> Vec<Command> {
    let (mut commands, mut done) = (Vec::new(), 0);
    for line in code.split_inclusive('\n') {
        let from = offset_in(code, line);
        if from < done {
            continue;
        }
        let may_go_on = PROGRAM.is_match(line) || line.contains("eref") || line.trim_end().ends_with('\\');
        let lines = code[from..].split_inclusive('\n').take(if may_go_on { LONGEST_COMMAND } else { 1 });
        let mut ends = lines
            .filter(|line| !line.trim_end().ends_with('\\'))
            .map(|line| offset_in(code, line) + line.len());
        if let Some((end, found)) =
            ends.find_map(|end| Some((end, split_at(&code[from..end], start + from)?)))
        {
            commands.extend(found);
            done = end;
        }
    }
    commands
}

/// Whether byte `at` is in a comment, as far as its own line shows.
pub(super) fn is_in_comment(text: &str, at: usize) -> bool {
    let before = text[..at].rsplit('\n').next().unwrap_or_default().trim_start();
    before.starts_with('#') || before.starts_with("//") || before.contains(" # ")
}
