//! Text into steps and words, each with its place in the text.
//!
//! Quotes work as in a shell, but only where someone would mean them as quotes: `don't` and
//! `button[Sign in]` are one word each.

use std::ops::Range;

use eref_snapshots::roles;

use super::{call, cursor::Cursor, script};

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub text: String,
    /// The bytes that spell it, quotes included.
    pub span: Range<usize>,
    /// Marked as a value, so that text such as `--force` can be entered.
    pub literal: bool,
}

impl Word {
    pub fn verbatim(text: impl Into<String>) -> Self {
        Self { text: text.into(), span: 0..0, literal: false }
    }
}

#[derive(Debug, Default)]
pub struct Statement {
    pub start: usize,
    pub words: Vec<Word>,
    /// A quote or bracket that is still open at the end of the text.
    pub unclosed: Option<char>,
    pub has_bare_script: bool,
    /// It ends in a `#` that may be a comment's or the text's, or that has further steps behind it.
    pub has_doubtful_comment: bool,
}

pub fn split(text: &str) -> Vec<Statement> {
    let mut splitter = Splitter { input: Cursor::new(text), ..Splitter::default() };
    let mut statements = Vec::new();
    while splitter.input.at < text.len() {
        let statement = splitter.statement();
        if !statement.words.is_empty() || statement.unclosed.is_some() {
            statements.push(statement);
        }
    }
    statements
}

pub fn first_word(text: &str) -> Option<Word> {
    Splitter { input: Cursor::new(text), ..Splitter::default() }.word(false).ok()
}

/// The line that byte `at` is on, whichever line ends the text has.
pub fn line_number(text: &str, at: usize) -> usize {
    let before = &text[..at];
    1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count()
}

/// The quotes that close a curly or full-width one.
pub fn closers(opener: char) -> Option<&'static [char]> {
    match opener {
        '“' | '”' | '„' | '＂' => Some(&['”', '“', '＂', '"']),
        '‘' | '’' | '＇' => Some(&['’', '‘', '＇', '\'']),
        _ => None,
    }
}

fn is_blank(c: char) -> bool {
    (c.is_whitespace() && !matches!(c, '\n' | '\r')) || c == '\u{FEFF}'
}

fn ends_word(rest: &str) -> bool {
    rest.chars().next().is_none_or(|c| c.is_whitespace() || c == ';' || c == '\u{FEFF}')
}

/// After a step's first word a `#` must stand alone to start a comment, since `#chart` is a selector.
pub(super) fn starts_comment(rest: &str) -> bool {
    rest.starts_with("# ") || rest.starts_with("#\t")
}

fn line_length(rest: &str) -> usize {
    rest.find(['\n', '\r']).unwrap_or(rest.len())
}

#[derive(Clone, Default)]
struct Splitter<'a> {
    input: Cursor<'a>,
    /// No name closes before this byte. Remembering that keeps a long line's splitting linear.
    unclosed_until: usize,
    /// Curly quotes before this byte are inside a pair that is punctuation.
    punctuation_until: usize,
    /// In this word, `\n` between double quotes is a line break.
    reads_line_breaks: bool,
}

impl<'a> Splitter<'a> {
    fn eat_continuation(&mut self) -> bool {
        self.input.eat("\\\r\n") || self.input.eat("\\\n") || self.input.eat("\\\r")
    }

    fn skip_blanks(&mut self) {
        loop {
            self.input.skip_while(is_blank);
            if !self.eat_continuation() {
                return;
            }
        }
    }

    fn at_end_of_step(&self) -> bool {
        ends_word(self.input.rest())
            || starts_comment(self.input.rest())
            || self.input.rest().starts_with("&& ")
    }

    fn statement(&mut self) -> Statement {
        self.skip_blanks();
        let mut statement = Statement { start: self.input.at, ..Statement::default() };
        loop {
            self.skip_blanks();
            if starts_comment(self.input.rest())
                || (statement.words.is_empty() && self.input.rest().starts_with('#'))
            {
                let comment = &self.input.rest()[..line_length(self.input.rest())];
                let starts_step =
                    |part: &str| part.split_whitespace().next().and_then(call::find_command).is_some();
                statement.has_doubtful_comment = call::Call::sort(&statement.words).is_some_and(|call| {
                    let ends_in_text =
                        call.values.last().zip(statement.words.last()).is_some_and(|(a, b)| a.span == b.span);
                    (call.has_bare_text() && ends_in_text) || comment.split(';').skip(1).any(starts_step)
                });
                self.input.at += comment.len();
            }
            if ends_word(self.input.rest()) {
                self.input.take();
                return statement;
            }
            // A batch stops at the first failure, so `&&` means what `;` does.
            if self.input.rest().strip_prefix("&&").is_some_and(ends_word) {
                self.input.at += 2;
                return statement;
            }
            // A path or a script has its own use for a backslash.
            self.reads_line_breaks = self.input.rest().starts_with('"')
                && statement.words.len() < 10
                && call::Call::sort(&statement.words).is_some_and(|call| call.enters_text());
            let word = if call::awaits_script(&statement.words) && self.at_bare_script() {
                statement.has_bare_script = true;
                self.bare_script()
            } else {
                self.word(statement.words.last().is_some_and(|flag| flag.text == "--selector"))
            };
            match word {
                Ok(word) => statement.words.push(word),
                Err(opener) => {
                    self.input.at = self.input.text.len();
                    return Statement { unclosed: Some(opener), ..statement };
                }
            }
        }
    }

    /// Whether JavaScript starts here, and not a flag or a quoted word that holds it all.
    fn at_bare_script(&self) -> bool {
        let mut ahead = self.clone();
        let Ok(word) = ahead.word(false) else { return false };
        ahead.skip_blanks();
        if word.literal {
            !(ahead.at_end_of_step() || ahead.input.rest().starts_with("--")) || self.continues_after_quote()
        } else {
            !call::is_script_flag(&word.text)
        }
    }

    /// `'a,b'.split(',')` is JavaScript, where `'it'\''s'` is one quoted word.
    fn continues_after_quote(&self) -> bool {
        let mut ahead = self.clone();
        ahead.quoted(&mut String::new()) == Ok(true) && ahead.input.rest().starts_with(['.', '+', '[', '='])
    }

    fn bare_script(&mut self) -> Result<Word, char> {
        let text = &self.input.rest()[..script::length(self.input.rest())?];
        let span = self.input.at..self.input.at + text.len();
        self.input.at = span.end;
        Ok(Word { text: text.into(), span, literal: true })
    }

    fn word(&mut self, is_selector: bool) -> Result<Word, char> {
        let start = self.input.at;
        if let Some(length) =
            self.bracketed_target().or_else(|| selector_length(self.input.rest(), is_selector))
        {
            self.input.at += length;
            return Ok(Word {
                text: self.input.text[start..self.input.at].into(),
                span: start..self.input.at,
                literal: false,
            });
        }
        let (mut text, mut has_quotes, mut literal) = (String::new(), false, false);
        while !ends_word(self.input.rest()) {
            let at_start = self.input.at == start;
            if (at_start || has_quotes || introduces_value(&text)) && self.quoted(&mut text)? {
                has_quotes = true;
                literal |= at_start;
            } else if !self.eat_continuation() {
                text.extend(self.escaped(|c| c.is_whitespace() || "\\\"';#&".contains(c)));
            }
        }
        Ok(Word { text, span: start..self.input.at, literal })
    }

    /// The next character. A backslash is itself unless a `special` one follows, so `C:\Users` survives.
    fn escaped(&mut self, special: impl Fn(char) -> bool) -> Option<char> {
        let c = self.input.take()?;
        if c == '\\' && self.input.rest().starts_with(special) { self.input.take() } else { Some(c) }
    }

    /// Reads a quoted part into `text`, if one starts here.
    fn quoted(&mut self, text: &mut String) -> Result<bool, char> {
        if self.input.eat("'") {
            let length = self.input.rest().find('\'').ok_or('\'')?;
            text.push_str(&self.input.rest()[..length]);
            self.input.at += length + 1;
        } else if self.input.eat("\"") {
            while !self.input.eat("\"") {
                let is_break = self.reads_line_breaks && self.input.eat("\\n");
                text.push(if is_break { '\n' } else { self.escaped(|c| "\\\"$`".contains(c)).ok_or('"')? });
            }
        } else {
            return self.curly_quoted(text);
        }
        Ok(true)
    }

    /// Curly quotes are also punctuation, so they quote only when the closing one ends a word.
    fn curly_quoted(&mut self, text: &mut String) -> Result<bool, char> {
        let Some(opener) = self.input.rest().chars().next() else { return Ok(false) };
        let Some(closers) = closers(opener).filter(|_| self.input.at >= self.punctuation_until) else {
            return Ok(false);
        };
        let inner = &self.input.rest()[opener.len_utf8()..];
        let mut depth = 1;
        for (at, c) in inner.char_indices() {
            if c == opener && matches!(c, '“' | '‘') && !ends_word(&inner[at + c.len_utf8()..]) {
                depth += 1;
            } else if closers.contains(&c) {
                let after = &inner[at + c.len_utf8()..];
                let is_apostrophe =
                    matches!(c, '’' | '\'') && after.starts_with(|c: char| c.is_ascii_alphabetic());
                // A straight quote closes a curly one only where no other has been opened.
                let is_inner = c.is_ascii() && (!ends_word(after) || inner[..at].contains(c));
                if is_apostrophe || is_inner {
                    continue;
                }
                depth -= 1;
                if depth == 0 {
                    if ends_word(after) {
                        text.push_str(&inner[..at]);
                        self.input.at = self.input.text.len() - after.len();
                    }
                    self.punctuation_until = self.input.text.len() - after.len();
                    return Ok(ends_word(after));
                }
            }
        }
        Err(opener)
    }

    /// The length of `button[Sign in]`, `e5=link[a\]b]#2` or `[button "提交"]`, if one starts here.
    fn bracketed_target(&mut self) -> Option<usize> {
        let rest = self.input.rest();
        let named = without_checked_ref(rest);
        let (role, after_role) = split_role(named.strip_prefix('[').unwrap_or(named));
        let opens = named.starts_with('[') || after_role.starts_with(['[', '［', '【']);
        if !opens || self.input.at < self.unclosed_until || !roles::is_known(&role.to_ascii_lowercase()) {
            return None;
        }
        // Names often hold 【】 of their own, which close only a name that one of them opened.
        let wide = after_role.starts_with(['［', '【']);
        let mut chars = after_role.chars();
        while let Some(c) = chars.next().filter(|c| !matches!(c, '\n' | '\r')) {
            if c == '\\' && chars.as_str().starts_with([']', '\\']) {
                chars.next();
            } else if c == ']' || (wide && matches!(c, '］' | '】')) {
                let nth = chars.as_str().strip_prefix('#');
                let after =
                    nth.map_or(chars.as_str(), |nth| nth.trim_start_matches(|c: char| c.is_ascii_digit()));
                if ends_word(after) {
                    return Some(rest.len() - after.len());
                }
            }
        }
        self.unclosed_until = self.input.text.len() - chars.as_str().len();
        None
    }
}

fn without_checked_ref(word: &str) -> &str {
    let number = word.trim_start_matches(['@', '＠']).strip_prefix('e');
    let named =
        number.and_then(|number| number.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix('='));
    named.unwrap_or(word)
}

fn split_role(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(text.len()))
}

/// Whether a quote after `start` quotes a value, as in `--in="Row 2"`, `text="Log in"` or `button-"Sign in"`.
fn introduces_value(start: &str) -> bool {
    match start.strip_suffix('=') {
        Some(key) => key.starts_with("--") || matches!(key, "css" | "xpath" | "text"),
        None => start.strip_suffix('-').is_some_and(roles::is_known),
    }
}

/// The length of an unquoted selector, which keeps whatever is in its brackets: `css=a[href="x y"]`.
fn selector_length(rest: &str, needs_no_prefix: bool) -> Option<usize> {
    let body =
        rest.strip_prefix("css=").or(rest.strip_prefix("xpath=")).or(needs_no_prefix.then_some(rest))?;
    if body.starts_with(|c| matches!(c, '"' | '\'') || closers(c).is_some()) {
        return None;
    }
    let (mut depth, mut quote) = (0usize, None);
    let mut chars = body.chars();
    while depth > 0 || !ends_word(chars.as_str()) {
        match (chars.next(), quote) {
            // Unbalanced: the browser will say what is wrong with it.
            (None | Some('\n' | '\r'), _) => return Some(rest.len() - body.len() + line_length(body)),
            (Some('\\'), _) if !chars.as_str().starts_with(['\n', '\r']) => drop(chars.next()),
            (c, Some(_)) if c == quote => quote = None,
            (Some(c @ ('"' | '\'')), None) if depth > 0 => quote = Some(c),
            (Some('[' | '('), None) => depth += 1,
            (Some(']' | ')'), None) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Some(rest.len() - chars.as_str().len())
}
