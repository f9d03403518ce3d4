//! A step's words sorted into its command, flags and values, by the declarations.

use clap::{Arg, ArgAction, Command, builder::ValueParser};
use eref_browser::Target;

use super::{grammar::GRAMMAR, split::Word};

/// Flags that choose a session, a browser or the output, and whether each takes a value.
const SHELL_FLAGS: [(&str, bool); 9] = [
    ("--session", true),
    ("--cdp", true),
    ("--playwright-server", true),
    ("--workspace", true),
    ("--json", false),
    ("--headed", false),
    ("--isolated", false),
    ("--extension", false),
    ("--remote", false),
];

pub struct Call<'a> {
    /// The command, and its subcommand if it has one.
    pub path: Vec<&'static Command>,
    pub flags: Vec<Flag<'a>>,
    pub values: Vec<&'a Word>,
}

pub struct Flag<'a> {
    pub word: &'a Word,
    pub declared: Option<&'static Arg>,
    /// The word after it, if it takes one.
    pub value: Option<&'a Word>,
}

impl Flag<'_> {
    pub fn name(&self) -> &str {
        flag_name(&self.word.text)
    }

    pub fn is_for_shell(&self) -> bool {
        shell_flag(&self.word.text).is_some()
    }
}

impl<'a> Call<'a> {
    /// `None` if the words name no command.
    pub fn sort(words: &'a [Word]) -> Option<Self> {
        Some(Self::sort_loosely(words)).filter(|call| !call.path.is_empty())
    }

    /// With an unknown command the path is empty, and its name is the first value.
    pub fn sort_loosely(words: &'a [Word]) -> Self {
        let mut call = Call { path: Vec::new(), flags: Vec::new(), values: Vec::new() };
        let mut words = words.iter().peekable();
        words.next_if(|word| word.text == "eref");
        while let Some(word) = words.next() {
            let subcommand = call.command().find_subcommand(&word.text).filter(|_| call.values.is_empty());
            if word.text == "--" && !word.literal {
                call.values.extend(words.by_ref());
            } else if call.is_flag(word) && !call.is_amid_text(word, words.clone()) {
                let declared = find_flag(call.command(), &word.text);
                let takes_value =
                    declared.map(|arg| arg.get_action().takes_values()).or(shell_flag(&word.text));
                let value = words.next_if(|_| takes_value == Some(true) && !word.text.contains('='));
                call.flags.push(Flag { word, declared, value });
            } else if let Some(subcommand) = subcommand {
                call.path.push(subcommand);
            } else {
                call.values.push(word);
            }
        }
        call
    }

    pub fn command(&self) -> &'static Command {
        self.path.last().copied().unwrap_or(&GRAMMAR)
    }

    /// The position of the value that takes in all the words after it, as `fill`'s text does.
    pub fn text_position(&self) -> Option<usize> {
        let (position, last) = self.command().get_positionals().enumerate().last()?;
        (last.is_allow_hyphen_values_set() || last.get_id() == "selector").then_some(position)
    }

    fn is_flag(&self, word: &Word) -> bool {
        let name = word.text.strip_prefix("--").or(word.text.strip_prefix('-'));
        if word.literal || !name.is_some_and(|name| name.starts_with(|c: char| c.is_ascii_alphabetic())) {
            return false;
        }
        let is_long = word.text.starts_with("--");
        let is_known = find_flag(self.command(), &word.text).is_some() || shell_flag(&word.text).is_some();
        match self.text_position() {
            Some(position) if self.values.len() == position => is_long && is_known,
            Some(position) if self.values.len() > position => is_long,
            _ => true,
        }
    }

    /// Whether `word` stands between words of unquoted text, as in `fill T use --force now`.
    fn is_amid_text<'w>(&self, word: &'w Word, after: impl Iterator<Item = &'w Word>) -> bool {
        if !self.has_bare_text() {
            return false;
        }
        let mut rest = std::iter::once(word).chain(after);
        while let Some(word) = rest.next() {
            if !self.is_flag(word) {
                return true;
            }
            let takes_value =
                find_flag(self.command(), &word.text).map(|arg| arg.get_action().takes_values());
            if takes_value.or(shell_flag(&word.text)) == Some(true) && !word.text.contains('=') {
                rest.next();
            }
        }
        false
    }

    /// The word that holds steps, as the last of `each` does.
    pub fn held_steps(&self) -> Option<&'a Word> {
        let (position, _) =
            self.command().get_positionals().enumerate().find(|(_, arg)| arg.get_id() == "steps")?;
        let is_first = self.flags.iter().any(|flag| flag.name() == "--where");
        self.values.get(if is_first { 0 } else { position }).copied()
    }

    /// Whether the step enters text in the page.
    pub fn enters_text(&self) -> bool {
        matches!(self.command().get_name(), "fill" | "type" | "replace" | "dialog")
    }

    /// Whether the values so far end in text to enter that is not in quotes.
    pub fn has_bare_text(&self) -> bool {
        let start = match self.values.first().filter(|_| self.command().get_name() == "type") {
            Some(first) if first.text.parse::<Target>().is_err() => Some(0),
            _ => self.text_position(),
        };
        self.enters_text()
            && start.is_some_and(|start| self.values.len() > start)
            && self.values.last().is_some_and(|last| !last.literal)
    }

    pub fn is_script(&self) -> bool {
        self.command().get_name() == "evaluate"
    }

    /// The words that name elements, each with the length of its `--flag=` if it has one.
    pub fn targets(&self) -> Vec<(&'a Word, usize)> {
        let values = self.command().get_positionals().zip(&self.values);
        // The one value of `type TEXT` is its text.
        let is_text = self.values.len() == 1 && self.command().get_name() == "type";
        let values = values.filter(|(arg, _)| takes_target(arg) && !is_text).map(|(_, &word)| (word, 0));
        let flags = self.flags.iter().filter(|flag| flag.declared.is_some_and(takes_target));
        let flags = flags.filter_map(|flag| match flag.value {
            Some(value) => Some((value, 0)),
            None => flag.word.text.find('=').map(|equals| (flag.word, equals + 1)),
        });
        values.chain(flags).collect()
    }

    /// Whether there are more values than the command has places for.
    pub fn has_surplus(&self) -> bool {
        let takes_many = |arg: &Arg| matches!(arg.get_action(), ArgAction::Append);
        self.text_position().is_none()
            && !self.command().get_positionals().any(takes_many)
            && self.values.len() > self.command().get_positionals().count()
    }
}

pub fn find_command(name: &str) -> Option<&'static Command> {
    GRAMMAR.find_subcommand(name)
}

pub fn takes_target(arg: &Arg) -> bool {
    // `type` reads its first word as text, since that may be all that it has.
    arg.get_id() == "target"
        || arg.get_value_parser().type_id() == ValueParser::from(clap::value_parser!(Target)).type_id()
}

fn flag_name(word: &str) -> &str {
    word.split_once('=').map_or(word, |(name, _)| name)
}

fn shell_flag(word: &str) -> Option<bool> {
    SHELL_FLAGS.iter().find(|(name, _)| *name == flag_name(word)).map(|(_, takes_value)| *takes_value)
}

fn find_flag(command: &'static Command, word: &str) -> Option<&'static Arg> {
    let name = flag_name(word);
    command.get_arguments().find(|arg| match name.strip_prefix("--") {
        Some(long) => arg.get_long() == Some(long),
        None => arg.get_short().is_some_and(|short| name.chars().eq(['-', short])),
    })
}

/// Whether `word` is a flag of `evaluate`, and so no part of its script.
pub(super) fn is_script_flag(word: &str) -> bool {
    let is_declared = || find_command("evaluate").and_then(|command| find_flag(command, word)).is_some();
    // `--fn` and `--ref` are habits from `openclaw browser`.
    word.starts_with("--")
        && (is_declared() || matches!(word, "--fn" | "--ref") || shell_flag(word).is_some())
}

/// Whether the word after these is `evaluate`'s script.
pub(super) fn awaits_script(words: &[Word]) -> bool {
    // Only a few flags can come first, and a long step need not be sorted again for each word.
    words.len() < 10
        && Call::sort(words).is_some_and(|call| {
            let awaits_value = |flag: &Flag| {
                flag.value.is_none()
                    && !flag.word.text.contains('=')
                    && flag.declared.is_some_and(|arg| arg.get_action().takes_values())
            };
            call.is_script() && call.values.is_empty() && !call.flags.iter().any(awaits_value)
        })
}

/// An array has no quotes to mark text with, so a last word in the text's place is that text.
pub(super) fn protect_last_text(words: &mut [Word]) {
    if let Some((last, before)) = words.split_last_mut() {
        last.literal = Call::sort(before).is_some_and(|call| {
            !call.is_script()
                && call.command().get_name() != "dialog"
                && call.text_position() == Some(call.values.len())
        });
    }
}
