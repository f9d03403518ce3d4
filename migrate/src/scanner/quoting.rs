//! Text inside other text, and how to spell a change to it.

use std::{borrow::Cow, fmt::Write, ops::Range};

use eref_adapters::command::{self, split};

use crate::scanner::{self, Edit};

/// `text`, as the outer text spells it from byte `at` on.
#[derive(Clone)]
pub(crate) struct Quoted<'a> {
    pub text: Cow<'a, str>,
    /// The spelling, quotes included.
    pub raw: &'a str,
    pub at: usize,
    pub style: Style,
    pub sharing: Sharing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Style {
    /// Code blocks and block scalars: only indentation differs.
    Verbatim,
    /// A string of JSON, JavaScript or YAML, with backslash escapes.
    String,
    YamlSingle,
    YamlPlain {
        in_flow: bool,
    },
    StepWord,
    ShellWord,
}

/// Whether the text is all that its spelling decides.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sharing {
    None,
    /// A YAML anchor or alias.
    Anchored,
    /// The shell replaces parts of it.
    Expanded,
}

/// For each byte of the inner text, the outer bytes that spell its character.
pub(crate) struct Places {
    at: usize,
    spans: Option<Vec<Range<usize>>>,
}

impl Places {
    pub fn start_of(&self, inner: usize) -> usize {
        self.at + self.spans.as_ref().and_then(|spans| spans.get(inner)).map_or(0, |span| span.start)
    }

    /// The part of the spelling that `inner` stands for.
    fn raw_span(&self, inner: &Range<usize>) -> Option<Range<usize>> {
        let spans = self.spans.as_ref()?.get(inner.clone())?;
        Some(spans.first()?.start..spans.last()?.end)
    }
}

impl<'a> Quoted<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>, outer: &'a str, span: Range<usize>, style: Style) -> Self {
        Self { text: text.into(), at: span.start, raw: &outer[span], style, sharing: Sharing::None }
    }

    /// `part`, a slice of `outer`, as it is.
    pub fn slice(outer: &'a str, part: &'a str) -> Self {
        let at = scanner::offset_in(outer, part);
        Self::new(part, outer, at..at + part.len(), Style::Verbatim)
    }

    /// Why `target`, found in here, must stay as it is.
    pub fn lock(&self, target: &str) -> Option<&'static str> {
        match self.sharing {
            Sharing::Anchored => Some("a YAML anchor shares it with other places"),
            Sharing::Expanded if target.contains(['$', '`']) => Some("the shell builds it from a variable"),
            _ => None,
        }
    }

    /// The quote that encloses the whole spelling.
    fn quote(&self) -> Option<char> {
        let mut chars = self.raw.chars();
        let (first, last) = (chars.next()?, chars.next_back()?);
        let inner = chars.as_str();
        let encloses = match (self.style, first) {
            (Style::String | Style::YamlSingle, _) => true,
            (Style::Verbatim | Style::YamlPlain { .. }, _) => false,
            (_, '\'') => last == first && !inner.contains('\''),
            (_, '"') => {
                let has_inner = inner.replace("\\\\", "").replace("\\\"", "").contains('"');
                last == first && (!has_inner || self.sharing == Sharing::Expanded)
            }
            (Style::StepWord, _) => split::closers(first).is_some() && inner == self.text,
            (Style::ShellWord, _) => false,
        };
        encloses.then_some(first)
    }

    pub fn places(&self) -> Places {
        Places { at: self.at, spans: self.align() }
    }

    /// Walks the text and its spelling together, stepping over quotes, escapes and indentation.
    fn align(&self) -> Option<Vec<Range<usize>>> {
        let quote = self.quote();
        let mut spans = Vec::with_capacity(self.text.len());
        let mut at = quote.map_or(0, char::len_utf8);
        for wanted in self.text.chars() {
            let length = loop {
                let rest = self.raw.get(at..)?;
                let next = rest.chars().next();
                let has_escapes = self.style == Style::String || quote == Some('"');
                match next {
                    Some('\\') if has_escapes && rest[1..].starts_with(['\n', '\r']) => {
                        at += if rest[1..].starts_with("\r\n") { 3 } else { 2 };
                    }
                    Some('\\') if self.style == Style::String => break escape_length(rest),
                    Some('\\') if has_escapes && rest[1..].starts_with(['\\', '"', '$', '`']) => break 2,
                    Some('\'') if self.style == Style::YamlSingle && wanted == '\'' => break 2,
                    Some(c) if c == wanted || (c.is_whitespace() && wanted.is_whitespace()) => {
                        break c.len_utf8();
                    }
                    Some(c) if c.is_whitespace() || c == '>' => at += c.len_utf8(),
                    _ if wanted.is_whitespace() => break 0,
                    _ => return None,
                }
            };
            spans.extend(std::iter::repeat_n(at..at + length, wanted.len_utf8()));
            at += length;
        }
        Some(spans)
    }

    /// `edits` of the inner text as edits of the outer one: in place if possible, else by quoting it anew.
    pub fn spell(&self, edits: Vec<Edit>, places: &Places) -> Vec<Edit> {
        if edits.is_empty() {
            return edits;
        }
        let quote = self.quote();
        let in_place = edits.iter().map(|edit| {
            let span = places.raw_span(&edit.span)?;
            let text = self.escape(&edit.text, quote, self.raw.get(span.clone())?);
            Some(Edit { span: self.at + span.start..self.at + span.end, text })
        });
        let in_place: Option<Vec<_>> = in_place.collect();
        let Some(text) = scanner::apply(&self.text, edits) else { return Vec::new() };
        let whole = match self.style {
            Style::YamlPlain { in_flow } if !is_plain_yaml(&text, in_flow) => {
                serde_json::Value::from(text).to_string()
            }
            Style::StepWord if quote.is_none() && text.starts_with("--") => match text.split_once('=') {
                Some((flag, value)) => format!("{flag}={}", shell_quote(value)),
                None => return Vec::new(),
            },
            Style::StepWord if quote.is_none() => command::quote(&text),
            Style::ShellWord if quote.is_none() && self.sharing == Sharing::Expanded => return Vec::new(),
            Style::ShellWord if quote.is_none() => shell_quote(&text),
            _ => return in_place.unwrap_or_default(),
        };
        vec![Edit { span: self.at..self.at + self.raw.len(), text: whole }]
    }

    /// `text` as it must be written between these quotes, in place of `old`.
    fn escape(&self, text: &str, quote: Option<char>, old: &str) -> String {
        let keeps_to_ascii = old.is_ascii() && old.contains("\\u");
        let mut escaped = String::new();
        for c in text.chars() {
            match (self.style, quote, c) {
                (Style::YamlSingle, _, '\'') => escaped.push_str("''"),
                (Style::String, ..) if c.is_control() || (keeps_to_ascii && !c.is_ascii()) => {
                    for unit in c.encode_utf16(&mut [0; 2]) {
                        let _ = write!(escaped, "\\u{unit:04x}");
                    }
                }
                (Style::String, ..) if c == '\\' || Some(c) == quote => escaped.extend(['\\', c]),
                (Style::StepWord | Style::ShellWord, Some('\''), '\'') => escaped.push_str(r"'\''"),
                (Style::StepWord | Style::ShellWord, Some('"'), '\\' | '"')
                | (Style::ShellWord, Some('"'), '$' | '`') => escaped.extend(['\\', c]),
                _ => escaped.push(c),
            }
        }
        escaped
    }
}

fn escape_length(rest: &str) -> usize {
    let is_pair = || {
        rest.get(2..6)
            .and_then(|hex| u16::from_str_radix(hex, 16).ok())
            .is_some_and(|unit| unit >> 10 == 0x36)
    };
    match rest[1..].chars().next() {
        Some('u') if is_pair() => 12,
        Some('u') => 6,
        Some('U') => 10,
        Some('x') => 4,
        other => 1 + other.map_or(0, char::len_utf8),
    }
}

fn is_plain_yaml(text: &str, in_flow: bool) -> bool {
    let ends_early = text.contains(": ") || text.contains(" #") || text.ends_with(':');
    !(ends_early || text.starts_with('[') || (in_flow && text.contains(['[', ']', '{', '}', ','])))
}

/// To a shell `button[提交]` is a file pattern, which zsh refuses and bash may replace.
pub(crate) fn shell_quote(text: &str) -> String {
    if text.chars().all(|c| c.is_alphanumeric() || "-_=@./:,+%".contains(c)) {
        text.into()
    } else if text.contains('\'') && !text.contains(['"', '$', '`', '\\', '!']) {
        format!("\"{text}\"")
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
