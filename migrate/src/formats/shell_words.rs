//! A shell script as its simple commands: enough of the language to tell a word from a comment, a
//! string or a here-document.

use std::ops::Range;

use eref_adapters::command::{
    cursor::Cursor,
    split::{self, Word},
};
use eref_browser::Target;

use crate::scanner::Broken;

const DEEPEST_NESTING: usize = 100;

#[derive(Default)]
pub(crate) struct Command {
    pub words: Vec<Word>,
    /// The starts of the words in which the shell replaces something.
    pub expanded: Vec<usize>,
    /// Each thing that the shell replaces, in the order written.
    pub expansions: Vec<Expansion>,
    pub input: Option<HereDocument>,
}

/// `$NAME`, `$(…)` and the like, or a stand-in such as `<url>` in an example.
pub(crate) struct Expansion {
    pub span: Range<usize>,
    /// Where it starts in its word's text.
    pub offset: usize,
}

#[derive(Clone)]
pub(crate) struct HereDocument {
    pub body: Range<usize>,
    pub is_expanded: bool,
}

/// The commands of `text` in the order that they run, so a substitution before the command that holds it.
pub(crate) fn split(text: &str) -> Result<Vec<Command>, Broken> {
    let mut lexer = Lexer { input: Cursor::new(text), depth: 0, bodies_end: None, commands: Vec::new() };
    lexer.list(None)?;
    Ok(lexer.commands)
}

struct Lexer<'a> {
    input: Cursor<'a>,
    depth: usize,
    /// Where the script goes on after this line, if here-documents follow it.
    bodies_end: Option<usize>,
    commands: Vec<Command>,
}

impl<'a> Lexer<'a> {
    fn skip(&mut self, chars: &[char]) {
        self.input.skip_while(|c| chars.contains(&c));
    }

    fn skip_past(&mut self, closer: &str, opener: &str) -> Result<(), Broken> {
        let length = self.input.rest().find(closer).ok_or_else(|| unclosed(self.input.at, opener))?;
        self.input.at += length + closer.len();
        Ok(())
    }

    fn eat_continuation(&mut self) -> bool {
        self.input.eat("\\\n") || self.input.eat("\\\r\n")
    }

    /// Reads commands up to `closer`, or to the end.
    fn list(&mut self, closer: Option<char>) -> Result<(), Broken> {
        let start = self.input.at;
        if self.depth == DEEPEST_NESTING {
            return Err(Broken { at: start, cause: "it is nested too deeply".into() });
        }
        self.depth += 1;
        let mut command = Command::default();
        loop {
            self.skip(&BLANKS);
            match self.input.rest().chars().next() {
                _ if self.eat_continuation() => {}
                Some('#') => self.input.at += self.input.rest().find('\n').unwrap_or(self.input.rest().len()),
                Some('<') if self.stand_in().is_some() => self.word(&mut command, closer)?,
                Some('<' | '>') => self.redirection(&mut command, closer)?,
                Some(c) if Some(c) != closer && !"\n;&|()".contains(c) => self.word(&mut command, closer)?,
                end => {
                    self.commands
                        .extend(Some(std::mem::take(&mut command)).filter(|it| !it.words.is_empty()));
                    self.input.take();
                    match end {
                        _ if end == closer => break,
                        None => return Err(unclosed(start, if closer == Some(')') { "(" } else { "`" })),
                        Some('(') => self.parenthesis()?,
                        Some('\n') => self.input.at = self.bodies_end.take().unwrap_or(0).max(self.input.at),
                        _ => {}
                    }
                }
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Reads what follows a `(`. In arithmetic, `<<` starts no here-document.
    fn parenthesis(&mut self) -> Result<(), Broken> {
        let line = self.input.rest().lines().next().unwrap_or_default();
        if line.starts_with('(') && line.contains("))") {
            self.skip_past("))", "((")
        } else {
            self.list(Some(')'))
        }
    }

    fn redirection(&mut self, command: &mut Command, closer: Option<char>) -> Result<(), Broken> {
        command.words.pop_if(|word| word.span.end == self.input.at && word.text.parse::<u8>().is_ok());
        let is_here_document =
            !self.input.rest().starts_with("<<<") && (self.input.eat("<<-") || self.input.eat("<<"));
        self.skip(&['<', '>', '&']);
        self.skip(&BLANKS);
        let mut operand = Command::default();
        self.word(&mut operand, closer)?;
        if let Some(delimiter) = operand.words.pop().filter(|_| is_here_document) {
            let line_end = self
                .input
                .rest()
                .find('\n')
                .map_or(self.input.text.len(), |length| self.input.at + length + 1);
            let start = self.bodies_end.unwrap_or(line_end);
            let mut lines = self.input.text[start..].split_inclusive('\n');
            let length: usize =
                lines.by_ref().take_while(|line| line.trim() != delimiter.text).map(str::len).sum();
            self.bodies_end = Some(self.input.text.len() - lines.map(str::len).sum::<usize>());
            let is_expanded = self.input.text[delimiter.span] == delimiter.text;
            command.input = Some(HereDocument { body: start..start + length, is_expanded });
        }
        Ok(())
    }

    fn word(&mut self, command: &mut Command, closer: Option<char>) -> Result<(), Broken> {
        let (start, mut text, mut is_expanded) = (self.input.at, String::new(), false);
        if let Some(target) = self.target_as_typed() {
            self.input.at += target.span.end;
            command.words.push(Word { span: start..self.input.at, ..target });
            return Ok(());
        }
        let mut open_quote = None;
        while let Some(c) = self.input.rest().chars().next() {
            let from = self.input.at;
            if let Some(stand_in) = self.stand_in().filter(|_| open_quote.is_none()) {
                self.input.at += stand_in.len();
                command.expansions.push(Expansion { span: from..self.input.at, offset: text.len() });
                text.push_str(stand_in);
                continue;
            } else if open_quote.is_none()
                && (Some(c) == closer || BLANKS.contains(&c) || "\n;&|()<>".contains(c))
            {
                break;
            } else if self.eat_continuation() {
                continue;
            }
            self.input.take();
            match c {
                '"' => open_quote = open_quote.xor(Some(from)),
                '\'' if open_quote.is_none() => {
                    self.skip_past("'", "'")?;
                    text.push_str(&self.input.text[from + 1..self.input.at - 1]);
                }
                '\\' if open_quote.is_none() || self.input.rest().starts_with(['\\', '"', '$', '`']) => {
                    text.extend(self.input.take())
                }
                '$' | '`' => {
                    self.expansion(c, open_quote.is_some())?;
                    let expansion = Expansion { span: from..self.input.at, offset: text.len() };
                    command.expansions.extend(Some(expansion).filter(|it| it.span.len() > 1));
                    text.push_str(&self.input.text[from..self.input.at]);
                    is_expanded = true;
                }
                _ => text.push(c),
            }
        }
        if let Some(at) = open_quote {
            return Err(unclosed(at, "\""));
        }
        command.expanded.extend(is_expanded.then_some(start));
        command.words.push(Word { text, span: start..self.input.at, literal: false });
        Ok(())
    }

    fn expansion(&mut self, mark: char, in_quotes: bool) -> Result<(), Broken> {
        if mark == '`' {
            self.list(Some('`'))?;
        } else if self.input.eat("(") {
            self.parenthesis()?;
        } else if self.input.eat("{") {
            self.parameter()?;
        } else if !in_quotes && self.input.eat("'") {
            while let Some(c) = self.input.take().filter(|&c| c != '\'') {
                if c == '\\' {
                    self.input.take();
                }
            }
        } else if self.input.rest().starts_with(|c: char| c.is_ascii_digit() || "@*#?$!".contains(c)) {
            self.input.take();
        } else {
            self.input.skip_while(|c| c.is_ascii_alphanumeric() || c == '_');
        }
        Ok(())
    }

    /// The `<url>` that comes next, which its author did not mean as two redirections.
    fn stand_in(&self) -> Option<&'a str> {
        let rest = self.input.rest();
        let inner = rest.strip_prefix('<').filter(|inner| inner.starts_with(char::is_alphabetic))?;
        let length = inner.find(|c: char| !c.is_alphanumeric() && !"-_|. ".contains(c))?;
        (inner[length..].starts_with('>') && !inner[..length].ends_with(' ')).then(|| &rest[..length + 2])
    }

    /// Reads what follows a `${`, which may hold others.
    fn parameter(&mut self) -> Result<(), Broken> {
        let (start, mut depth) = (self.input.at, 1);
        while depth > 0 {
            match self.input.take().ok_or_else(|| unclosed(start, "${"))? {
                '\\' => drop(self.input.take()),
                '$' if self.input.eat("{") => depth += 1,
                '}' => depth -= 1,
                _ => {}
            }
        }
        Ok(())
    }

    /// `[button "提交"]` and `“button-提交”` are one target to their author, though not to a shell.
    fn target_as_typed(&self) -> Option<Word> {
        if !self.input.rest().starts_with(|c| c == '[' || split::closers(c).is_some()) {
            return None;
        }
        let word = split::first_word(self.input.rest().lines().next()?)?;
        (!word.text.contains(['$', '`']) && word.text.parse::<Target>().is_ok()).then_some(word)
    }
}

const BLANKS: [char; 5] = [' ', '\t', '\r', '\u{A0}', '\u{3000}'];

fn unclosed(at: usize, opener: &str) -> Broken {
    Broken { at, cause: format!("a {opener} is never closed") }
}
