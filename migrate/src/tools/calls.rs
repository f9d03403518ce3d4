//! The commands that run another browser tool, also through a variable or a function that stands for it.

use std::{collections::HashMap, ops::Range};

use eref_adapters::{
    command::split::Word,
    dialect::{self, Dialect, Hole},
};
use once_cell::sync::Lazy;
use regex::Regex;

use super::code::{self, Code, Form};
use crate::{formats::shell::assigned_name, formats::shell_words::Command, scanner::offset_in};

pub(super) const PROGRAMS: &str =
    r"agent-browser|playwright-cli|@playwright/cli|playwright cli|(?:openclaw|clawdbot|moltbot) +browser";
pub(super) static PROGRAM: Lazy<Regex> = Lazy::new(|| pattern(PROGRAMS));

/// Words that can come before a program, besides assignments, flags and numbers.
const KEYWORDS: &str = "if then else elif do while until ! { $ % time which type";
const RUNNERS: &str = "sudo exec command env nice nohup timeout xvfb-run";
const LAUNCHERS: &str = "npx bunx pnpx pnpm yarn npm dlx";
/// Words that stand for whatever arguments follow.
const THE_REST: [&str; 5] = ["$@", "$*", "${@}", "...", "…"];

pub(super) struct Call {
    pub dialect: Dialect,
    pub form: Form,
    /// What runs the program, such as `timeout 5`. It is empty if nothing does.
    pub runner: Range<usize>,
    /// The program with its launcher, such as `npx playwright-cli`.
    pub program: Range<usize>,
    /// If `program` is a variable or a function, what that stood for.
    pub stands_for: Option<Range<usize>>,
    /// It only names the program, as a definition or a check for it does.
    pub is_naming: bool,
    /// With a [`Hole`] for each of `holes`.
    pub arguments: Vec<dialect::Word>,
    pub spans: Vec<Range<usize>>,
    pub holes: Vec<Range<usize>>,
    pub examples: Vec<Option<String>>,
}

impl Call {
    pub fn span(&self) -> Range<usize> {
        self.program.start..self.spans.last().unwrap_or(&self.program).end
    }
}

/// The calls in the order that they run, so one in a substitution before the one that holds it.
pub(super) fn find(text: &str, code: &[Code]) -> Vec<Call> {
    let mut finder = Finder { text, aliases: HashMap::new(), values: HashMap::new(), calls: Vec::new() };
    for code in code {
        code.commands(text).iter().for_each(|command| finder.command(command, code.form));
    }
    finder.calls
}

struct Finder<'a> {
    text: &'a str,
    aliases: HashMap<String, (Dialect, Range<usize>)>,
    /// A value that each variable has been given.
    values: HashMap<String, String>,
    calls: Vec<Call>,
}

impl Finder<'_> {
    fn command(&mut self, command: &Command, form: Form) {
        for word in &command.words {
            if let Some(name) = assigned_name(word) {
                self.assignment(name, word, form);
            }
        }
        if let [keyword, name, _, first, ..] = &command.words[..]
            && keyword.text == "for"
        {
            self.note_value(&name.text, &first.text);
        }
        let Some(mut call) = self.call(command, form) else { return };
        let passes_on =
            command.words.last().is_some_and(|last| last.text.contains(['@', '*']) && is_the_rest(last));
        if let Some(name) =
            defined_name(&self.text[..call.runner.start], passes_on).filter(|_| has_only_flags(&call))
        {
            self.aliases.insert(name.into(), (call.dialect, call.span()));
            call.is_naming = true;
        }
        if call.is_naming || !call.arguments.is_empty() {
            self.calls.push(call);
        }
    }

    /// Notes `DELAY=500`, or `AB="agent-browser --session x"`.
    fn assignment(&mut self, name: &str, word: &Word, form: Form) {
        self.note_value(name, &word.text[name.len() + 1..]);
        let spelled = self.text[word.span.clone()].split_once('=').map_or("", |(_, value)| value);
        let unquoted =
            ['"', '\''].into_iter().find_map(|quote| spelled.strip_prefix(quote)?.strip_suffix(quote));
        let value = without_default(unquoted.unwrap_or(spelled));
        let commands = code::split_at(value, offset_in(self.text, value)).unwrap_or_default();
        if let [command] = &commands[..]
            && let Some(call) = self.call(command, form).filter(has_only_flags)
        {
            self.aliases.insert(name.into(), (call.dialect, call.span()));
            self.calls.push(Call { is_naming: true, ..call });
        }
    }

    fn note_value(&mut self, name: &str, value: &str) {
        match self.example(value) {
            Some(example) => self.values.insert(name.into(), example),
            None => self.values.remove(name),
        };
    }

    /// A value that `text` may have when the script runs.
    fn example(&self, text: &str) -> Option<String> {
        match without_default(text) {
            _ if text.starts_with("$((") || text == "<ms>" => Some("1".into()),
            text if text.starts_with(['$', '`']) => self.values.get(variable_name(text)).cloned(),
            text => Some(text.into()),
        }
    }

    fn call(&self, command: &Command, form: Form) -> Option<Call> {
        let words = &command.words[..];
        let (before, words) = words.split_at(words.iter().take_while(|word| can_precede(word)).count());
        let first = words.first()?;
        let alias = self.aliases.get(variable_name(&first.text));
        let (dialect, length) = program(words).or(alias.map(|(dialect, _)| (*dialect, 1)))?;
        let launcher = before.iter().find(|word| is_in(LAUNCHERS, word)).unwrap_or(first).span.start;
        let runner = before.iter().find(|word| is_in(RUNNERS, word) || assigned_name(word).is_some());
        let mut call = Call {
            dialect,
            form,
            runner: runner.map_or(launcher, |word| word.span.start.min(launcher))..launcher,
            program: launcher..words[length - 1].span.end,
            stands_for: alias.filter(|_| program(words).is_none()).map(|(_, span)| span.clone()),
            is_naming: words.len() == length
                && before.last().is_some_and(|word| is_in("-v which type", word)),
            arguments: Vec::new(),
            spans: Vec::new(),
            holes: Vec::new(),
            examples: Vec::new(),
        };
        let arguments = &words[length..];
        // `fill @e1 "$*"` has a value where `--session x "$@"` has the rest of a command.
        let passes_on = arguments.last().is_some_and(is_the_rest)
            && !arguments.iter().any(|word| dialect.has_command(&word.text));
        for word in &arguments[..arguments.len() - usize::from(passes_on)] {
            self.add_argument(&mut call, command, word)?;
        }
        Some(call)
    }

    fn add_argument(&self, call: &mut Call, command: &Command, word: &Word) -> Option<()> {
        if word.text.contains(|c| Hole::from_char(c).is_some()) {
            return None;
        }
        let (mut text, mut done) = (String::new(), 0);
        for expansion in command.expansions.iter().filter(|it| word.span.contains(&it.span.start)) {
            text += &word.text[done..expansion.offset];
            text.push(Hole::Value(call.holes.len().try_into().ok()?).to_char());
            done = expansion.offset + expansion.span.len();
            call.holes.push(expansion.span.clone());
            call.examples.push(self.example(&self.text[expansion.span.clone()]));
        }
        text += &word.text[done..];
        call.arguments.push(dialect::Word { text, source: Some(call.spans.len()), is_value: false });
        call.spans.push(word.span.clone());
        Some(())
    }
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// The tool that `words` start with, and how many of them name it.
fn program(words: &[Word]) -> Option<(Dialect, usize)> {
    let path = &words.first()?.text;
    let package = path
        .rsplit_once('@')
        .filter(|(name, _)| !name.is_empty() && !name.ends_with('/'))
        .map_or(&**path, |(name, _)| name);
    match (package.rsplit('/').next()?, words.get(1).map(|word| word.text.as_str())) {
        ("agent-browser", _) => Some((Dialect::AgentBrowser, 1)),
        ("playwright-cli", _) => Some((Dialect::PlaywrightCli, 1)),
        ("cli", _) if package == "@playwright/cli" => Some((Dialect::PlaywrightCli, 1)),
        ("playwright", Some("cli")) => Some((Dialect::PlaywrightCli, 2)),
        ("openclaw" | "clawdbot" | "moltbot", Some("browser")) => Some((Dialect::Openclaw, 2)),
        _ => None,
    }
}

fn is_in(list: &str, word: &Word) -> bool {
    list.split(' ').any(|known| known == word.text)
}

fn is_the_rest(word: &Word) -> bool {
    THE_REST.contains(&word.text.as_str())
}

fn can_precede(word: &Word) -> bool {
    [KEYWORDS, RUNNERS, LAUNCHERS].iter().any(|list| is_in(list, word))
        || assigned_name(word).is_some()
        || word.text.starts_with(|c: char| c == '-' || c.is_ascii_digit())
}

fn has_only_flags(call: &Call) -> bool {
    call.stands_for.is_none()
        && call.arguments.first().is_none_or(|first| first.text.starts_with('-'))
        && !call.arguments.iter().any(|word| call.dialect.has_command(&word.text))
}

/// The array that starts just before a command, or the function that passes its arguments on to it.
fn defined_name(before: &str, passes_on: bool) -> Option<&str> {
    static ARRAY: Lazy<Regex> = Lazy::new(|| pattern(r"(\w+)=\(\s*$"));
    static FUNCTION: Lazy<Regex> = Lazy::new(|| pattern(r"([\w-]+)\s*\(\)\s*\{|function\s+([\w-]+)\s*\{"));
    let line = before.rsplit('\n').next().unwrap_or_default();
    let found = if passes_on { FUNCTION.captures_iter(before).last() } else { ARRAY.captures(line) }?;
    Some(found.get(1).or(found.get(2))?.as_str())
}

/// `X` for `$X`, `${X}` and `${X[@]}`.
fn variable_name(word: &str) -> &str {
    word.trim_start_matches(['$', '{']).trim_end_matches('}').trim_end_matches("[@]")
}

/// `500` for `${DELAY:-500}`.
fn without_default(value: &str) -> &str {
    let default = value.strip_prefix("${").and_then(|inner| inner.strip_suffix('}')?.split_once(":-"));
    default.map_or(value, |(_, default)| default)
}
