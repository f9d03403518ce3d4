//! The command lines of other browser tools, as eref's.
//!
//! Each tool has a table in `tables/`. `eref migrate --tool` rewrites skills by them, and the command
//! grammar uses them to accept or correct what a model types from habit.

mod matching;
mod selectors;
mod steps;
mod table;
#[cfg(test)]
pub(crate) mod tests;
mod values;

use matching::Misfit;
use once_cell::sync::Lazy;
pub(crate) use selectors::bare_selector;
use table::{Meaning, Table};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    AgentBrowser,
    PlaywrightCli,
    Openclaw,
}

/// A word of a command line, without its quotes.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub text: String,
    /// The position of the given word that it comes from. The table's own words have none.
    pub source: Option<usize>,
    /// It is no flag, whatever it looks like.
    pub is_value: bool,
}

/// A part of a word that the shell fills in. In a word's text it is one character of private use.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hole {
    /// The command line's nth expansion.
    Value(u8),
    /// That number, plus one.
    Successor(u8),
}

/// What a command line's meaning depends on, besides its words.
#[derive(Clone, Default)]
pub struct Setting {
    /// It was typed at eref: only forms with one meaning count, and targets may be eref's own.
    pub is_habit: bool,
    /// Its script goes from one tab to another.
    pub switches_tabs: bool,
    /// A tab was closed before it, so that ids and positions differ.
    pub has_closed_tab: bool,
    /// A step before it has chosen a frame for those that follow.
    pub is_in_frame: bool,
    /// Its file uses several browser profiles, whose logins must stay apart.
    pub has_several_profiles: bool,
    /// For each hole, a value that the script gives it, if one is known.
    pub examples: Vec<Option<String>>,
}

#[derive(Debug, Default)]
pub struct Translation {
    /// eref's command lines, without the program's name. A `>` of the table's is the shell's.
    pub steps: Vec<Vec<Word>>,
    pub warnings: Vec<&'static str>,
    /// The other tool's refs, which are kept as they are.
    pub refs: Vec<String>,
    /// Its session is to have logins that outlive it, and so cannot be `--isolated`.
    pub keeps_logins: bool,
    /// The other tool's browser profile that it names.
    pub profile: Option<String>,
    /// Whether the lines after it mean a frame, if it changes that.
    pub is_in_frame: Option<bool>,
}

/// Why a command line has no translation.
#[derive(Clone, Debug, PartialEq)]
pub enum Gap {
    /// No rule fits it.
    Unknown(String),
    /// eref has no counterpart.
    Lacking(String),
    /// It belongs to this field, in which eref has no part.
    Outside(&'static str),
}

impl Dialect {
    pub const ALL: [Dialect; 3] = [Dialect::AgentBrowser, Dialect::PlaywrightCli, Dialect::Openclaw];

    pub fn program(self) -> &'static str {
        ["agent-browser", "playwright-cli", "openclaw browser"][self as usize]
    }

    fn table(self) -> &'static Table {
        static TABLES: [Lazy<Table>; 3] = [
            Lazy::new(|| Table::read(include_str!("tables/agent-browser.txt"))),
            Lazy::new(|| Table::read(include_str!("tables/playwright-cli.txt"))),
            Lazy::new(|| Table::read(include_str!("tables/openclaw.txt"))),
        ];
        &TABLES[self as usize]
    }

    /// Whether the table has a rule for the command `name`.
    pub fn has_command(self, name: &str) -> bool {
        self.table().rules.iter().any(|rule| rule.words[0].choices.contains(&name))
    }

    /// What `words`, the arguments of the tool's program, are in eref. With no command, it is their flags alone.
    pub fn translate(self, words: &[Word], setting: &Setting) -> Result<Translation, Gap> {
        let table = self.table();
        let common = if setting.is_habit { &[] } else { &table.common_flags[..] };
        let (mut refusal, mut unknown_flag) = (None, None);
        for rule in table.rules.iter().filter(|rule| rule.is_habit || !setting.is_habit) {
            match matching::fit(rule, common, words) {
                Ok(fit) => match steps::build(&rule.meaning, &fit, setting) {
                    Err(Gap::Unknown(reason)) => refusal = Some(reason),
                    built => return built,
                },
                Err(Misfit::Flag(flag)) => drop(unknown_flag.get_or_insert(flag)),
                Err(Misfit::Form) => {}
            }
        }
        let sorted = matching::sort(common.iter(), words);
        let fit = matching::Fit { bindings: Vec::new(), flags: sorted.flags };
        let flags_alone = steps::build(&Meaning::Steps { words: vec![""], warning: None }, &fit, setting)?;
        let reason = match (sorted.values.first(), unknown_flag.as_deref().or(sorted.unknown)) {
            (None, None) if !setting.is_habit && flags_alone.steps.len() == 1 => return Ok(flags_alone),
            (Some(command), None) if self.has_command(&command.text) => {
                format!("this form of `{}` is not known", command.text)
            }
            (_, Some(flag)) => format!("eref has nothing for {flag} here"),
            _ => format!("it is not a known command of {}", self.program()),
        };
        Err(Gap::Unknown(refusal.unwrap_or(reason)))
    }
}

impl Word {
    /// Whether it is this word of the table, and no value that reads the same.
    pub fn is_own(&self, text: &str) -> bool {
        self.source.is_none() && self.text == text
    }

    pub fn own(text: impl Into<String>) -> Self {
        Self { text: text.into(), source: None, is_value: false }
    }
}

impl Hole {
    const FIRST: u32 = 0x10_F000;

    pub fn to_char(self) -> char {
        let offset = match self {
            Hole::Value(index) => u32::from(index),
            Hole::Successor(index) => 256 + u32::from(index),
        };
        char::from_u32(Self::FIRST + offset).expect("the range holds only characters")
    }

    pub fn from_char(c: char) -> Option<Self> {
        match u32::from(c).checked_sub(Self::FIRST)?.to_be_bytes() {
            [0, 0, 0, index] => Some(Hole::Value(index)),
            [0, 0, 1, index] => Some(Hole::Successor(index)),
            _ => None,
        }
    }

    fn is(c: char) -> bool {
        Self::from_char(c).is_some()
    }
}
