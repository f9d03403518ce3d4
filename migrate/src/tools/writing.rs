//! A call's translation as shell text, spelled like the call wherever it can be.

use std::ops::Range;

use eref_adapters::dialect::{Hole, Word};

use super::{calls::Call, code::Form};
use crate::{
    scanner::quoting::shell_quote,
    scanner::{self, Edit},
};

/// A file's text, and the changes made to it so far. None of them overlap.
pub(super) struct Draft<'a> {
    pub text: &'a str,
    pub edits: Vec<Edit>,
}

impl Draft<'_> {
    pub fn replace(&mut self, span: Range<usize>, text: String) {
        self.edits.retain(|edit| !span.contains(&edit.span.start));
        self.edits.push(Edit { span, text });
    }

    /// A part of the text as it now reads, since a word may hold a call of its own.
    fn part(&self, span: Range<usize>) -> String {
        let inside = self.edits.iter().filter(|edit| span.contains(&edit.span.start));
        let moved = |edit: &Edit| Edit {
            span: edit.span.start - span.start..edit.span.end - span.start,
            text: edit.text.clone(),
        };
        let old = &self.text[span.clone()];
        scanner::apply(old, inside.map(moved).collect()).unwrap_or_else(|| old.into())
    }

    /// Puts `steps` in the place of `call`.
    pub fn write(&mut self, call: &Call, steps: &[Vec<Word>]) {
        let program = if call.stands_for.is_some() { self.part(call.program.clone()) } else { "eref".into() };
        let runner = self.part(call.runner.clone());
        let mut breaks = self.breaks(call).into_iter().peekable();
        let mut new = runner.clone();
        for (index, step) in steps.iter().enumerate() {
            // Several steps break between them, and one step before the word or flag that followed the break.
            if index > 0 {
                new += &format!(
                    " &&{}{runner}",
                    breaks.next_if(|(_, gap)| gap.trim_start().starts_with('\\')).map_or(" ", |(_, gap)| gap)
                );
            }
            new += &program;
            for (at, word) in step.iter().enumerate() {
                let value = step.get(at + 1).filter(|_| word.source.is_none() && word.text.starts_with("--"));
                let source = value.unwrap_or(word).source.filter(|_| steps.len() == 1);
                let is_due = |(before, _): &(usize, &str)| source.is_some_and(|source| source >= *before);
                new += breaks.next_if(is_due).map_or(" ", |(_, gap)| gap);
                new += &self.spell(call, word);
            }
        }
        // What stood between the words and found no place is a redirection, or a line break that can go.
        for (_, gap) in breaks {
            let words = gap.split_whitespace().filter(|word| *word != "\\" && *word != ">");
            new.extend(words.map(|word| format!(" {word}")));
        }
        let span = call.runner.start..call.span().end;
        if steps.len() > 1 && !self.stands_alone(call) {
            // Unlike a bare list, a subshell keeps the meaning of `set -e`, `!`, `||` and a pipe.
            new = format!("{}({new})", if self.text[..span.start].ends_with('(') { " " } else { "" });
        }
        self.replace(span, new);
    }

    /// What stands before each argument, where that is more than blanks.
    fn breaks(&self, call: &Call) -> Vec<(usize, &str)> {
        let ends = [&call.program].into_iter().chain(&call.spans).map(|span| span.end);
        let gaps = ends.zip(&call.spans).map(|(end, next)| &self.text[end..next.start]);
        gaps.enumerate().filter(|(_, gap)| !gap.trim().is_empty()).collect()
    }

    fn stands_alone(&self, call: &Call) -> bool {
        let before = &self.text[..call.runner.start];
        let line = before.rsplit('\n').next().unwrap_or_default().trim_matches([' ', '\t', '>', '$']);
        let after = self.after(call);
        match call.form {
            Form::Inline => true,
            Form::Example => {
                (line.is_empty() || line.ends_with("&&"))
                    && !before.trim_end().ends_with('|')
                    && (after.is_empty() || after.starts_with('#') || after.starts_with("&&"))
            }
            Form::Script | Form::Other => false,
        }
    }

    /// The rest of the call's command line.
    fn after(&self, call: &Call) -> &str {
        let mut rest = &self.text[call.span().end..];
        // Where its errors go makes no difference, nor does a line that is continued.
        let passed_over = [" ", "\t", "2>/dev/null", "2>&1", "\\\n", "\\\r\n"];
        while let Some(after) = passed_over.iter().find_map(|part| rest.strip_prefix(part)) {
            rest = after;
        }
        rest.lines().next().unwrap_or_default().trim_end()
    }

    /// Whether a program or a file gets what the call prints.
    pub fn is_captured(&self, call: &Call) -> bool {
        let after = self.after(call);
        let before = self.text[..call.runner.start].trim_end_matches(' ');
        before.ends_with("$(")
            || (before.ends_with('`') && call.form != Form::Inline)
            || (after.starts_with('|') && !after.starts_with("||"))
            || after.strip_prefix('>').is_some_and(|file| !file.trim_start().starts_with("/dev/null"))
    }

    fn spell(&self, call: &Call, word: &Word) -> String {
        let Some(source) = word.source else {
            return if word.text == ">" { ">".into() } else { shell_quote(&word.text) };
        };
        let (given, spelled) = (&call.arguments[source].text, self.part(call.spans[source].clone()));
        let flag = given.strip_suffix(&word.text).filter(|flag| flag.is_empty() || flag.ends_with('='));
        match flag.and_then(|flag| spelled.strip_prefix(flag)) {
            Some(value) if !value.is_empty() => value.into(),
            _ if word.text.contains(|c| Hole::from_char(c).is_some()) => self.with_holes(call, &word.text),
            // `"#save"` keeps its quotes as `"css=#save"`.
            _ => match word.text.strip_suffix(given.as_str()) {
                Some(prefix @ ("css=" | "xpath=" | "text=")) if spelled.starts_with(['"', '\'']) => {
                    format!("{}{prefix}{}", &spelled[..1], &spelled[1..])
                }
                _ => shell_quote(&word.text),
            },
        }
    }

    /// `text` in double quotes, in which its expansions stay live.
    fn with_holes(&self, call: &Call, text: &str) -> String {
        let expansion = |index: u8| self.part(call.holes[usize::from(index)].clone());
        let mut quoted = String::from('"');
        let mut chars = text.chars().peekable();
        while let Some(c) = chars.next() {
            let could_run_on =
                chars.peek().is_some_and(|next| next.is_alphanumeric() || "_[".contains(*next));
            match Hole::from_char(c) {
                Some(Hole::Successor(index)) => quoted += &format!("$(({} + 1))", expansion(index)),
                Some(Hole::Value(index)) => match expansion(index) {
                    string if string.starts_with("$'") => quoted += &format!("\"{string}\""),
                    name if could_run_on && name.starts_with('$') && !name.ends_with([')', '}']) => {
                        quoted += &format!("${{{}}}", &name[1..]);
                    }
                    other => quoted += &other,
                },
                None if "\\\"$`".contains(c) => quoted.extend(['\\', c]),
                None => quoted.push(c),
            }
        }
        quoted + "\""
    }
}
