//! Targets in shell scripts.

use std::{collections::HashMap, ops::Range};

use eref_adapters::command::{call::Call, split::Word};
use once_cell::sync::Lazy;
use regex::Regex;

use crate::{
    formats::commands,
    formats::data,
    formats::json,
    formats::shell_words::{self, Command},
    scanner::quoting::{Quoted, Sharing, Style},
    scanner::{Broken, Scanner, Standing},
};

/// `browser` is what remains of `openclaw browser`.
const OTHER_TOOLS: [&str; 3] = ["browser", "agent-browser", "playwright-cli"];
/// Words that can come before a program: keywords, prompts, and programs that run another.
const PREFIXES: &str =
    "if then else elif do while until ! { $ % time sudo exec command env nice timeout npx openclaw";
const SURPLUS: Standing = Standing::Locked(commands::SURPLUS);

pub(crate) fn scan(scanner: &mut Scanner, text: &str) -> Result<(), Broken> {
    scan_commands(scanner, text, &shell_words::split(text)?, false);
    Ok(())
}

/// Scans a snippet that runs a browser program, where a step may also stand without one. Returns where
/// its commands are, or `None` if it is not such a snippet.
pub(crate) fn scan_loosely(scanner: &mut Scanner, text: &str) -> Option<Vec<Range<usize>>> {
    let commands = shell_words::split(text).ok()?;
    let is_ours = |command: &Command| {
        own_arguments(&command.words).is_some_and(|words| {
            let call = Call::sort_loosely(words);
            !call.path.is_empty() || call.values.first().is_some_and(|first| first.text == "run")
        })
    };
    commands.iter().any(is_ours).then(|| scan_commands(scanner, text, &commands, true))
}

fn scan_commands(
    scanner: &mut Scanner,
    text: &str,
    commands: &[Command],
    allows_bare: bool,
) -> Vec<Range<usize>> {
    let mut script = Script { scanner, text, assigned: HashMap::new() };
    let scanned = commands.iter().filter(|command| script.command(command, allows_bare));
    scanned
        .filter_map(|command| Some(command.words.first()?.span.start..command.words.last()?.span.end))
        .collect()
}

struct Script<'a> {
    scanner: &'a mut Scanner,
    text: &'a str,
    /// The latest `NAME=value` word of each variable.
    assigned: HashMap<&'a str, Quoted<'a>>,
}

impl<'a> Script<'a> {
    fn command(&mut self, command: &'a Command, allows_bare: bool) -> bool {
        let text = self.text;
        let quoted = |word: &Word| Quoted {
            sharing: if command.expanded.binary_search(&word.span.start).is_ok() {
                Sharing::Expanded
            } else {
                Sharing::None
            },
            ..Quoted::new(word.text.clone(), text, word.span.clone(), Style::ShellWord)
        };
        for word in &command.words {
            self.assigned.extend(assigned_name(word).map(|name| (name, quoted(word))));
        }
        let (scanner, words) = (&mut *self.scanner, without_prefixes(&command.words));
        let Some(arguments) = own_arguments(&command.words) else {
            return match words.first().map(|program| program.text.as_str()) {
                None | Some("echo" | "printf") => false,
                Some("curl") => words.iter().filter(|word| scan_json(scanner, &quoted(word))).count() > 0,
                Some(_) => {
                    let wrapped = Standing::Doubtful("the program that it is given to may not be eref");
                    (allows_bare && commands::scan_words(scanner, words, &quoted, Standing::Certain, SURPLUS))
                        || commands::scan_words(scanner, &words[1..], &quoted, wrapped, wrapped)
                }
            };
        };
        let (first_step, first_site) = (scanner.steps.len(), scanner.sites.len());
        let after = |flag: &'static str| {
            arguments.windows(2).filter(move |pair| pair[0].text == flag).map(|pair| &pair[1])
        };
        let call = Call::sort_loosely(arguments);
        if let Some(fields) = after("--fields").next() {
            scan_json(scanner, &quoted(fields));
        } else if call.path.is_empty() && call.values.first().is_some_and(|first| first.text == "run") {
            let not_steps: Vec<_> = after("--var").chain(after("--file")).collect();
            let batches =
                call.values[1..].iter().filter(|word| !not_steps.contains(word)).map(|word| quoted(word));
            let input = command.input.iter().map(|input| Quoted {
                sharing: if input.is_expanded { Sharing::Expanded } else { Sharing::None },
                ..Quoted::slice(text, &text[input.body.clone()])
            });
            for batch in batches.chain(input) {
                scanner.enter(&batch, commands::scan_loosely);
            }
        } else {
            commands::scan_words(scanner, arguments, &quoted, Standing::Certain, SURPLUS);
            for (word, _) in call.targets() {
                let name = word.text.strip_prefix('$').map(|name| name.trim_matches(['{', '}']));
                if let Some((name, assignment)) = name.and_then(|name| self.assigned.remove_entry(name)) {
                    let locked =
                        Standing::Locked("it is kept in a shell variable, which may have other uses");
                    scanner.target(&assignment, name.len() + 1, locked);
                }
            }
        }
        if words.first().is_some_and(|program| is_other_tool(&program.text)) {
            scanner.disown(first_site);
            scanner.steps[first_step..].iter_mut().for_each(|step| count_in_milliseconds(&mut step.words));
        }
        if !command.expanded.is_empty() || command.input.as_ref().is_some_and(|input| input.is_expanded) {
            scanner.steps[first_step..].iter_mut().for_each(|step| defer_expansions(&mut step.words));
        }
        true
    }
}

fn is_other_tool(program: &str) -> bool {
    program.rsplit('/').next().is_some_and(|name| OTHER_TOOLS.contains(&name))
}

/// Other tools mean milliseconds by `wait 2000`.
fn count_in_milliseconds(step: &mut eref_browser::Result<Vec<Word>>) {
    if let Ok([command, time]) = step.as_deref_mut()
        && command.text == "wait"
        && time.text.parse::<u32>().is_ok()
    {
        time.text += "ms";
    }
}

fn scan_json(scanner: &mut Scanner, word: &Quoted) -> bool {
    word.text.starts_with(['{', '['])
        && scanner
            .enter(word, |scanner, text| json::parse(text).map(|root| data::scan(scanner, &root)).is_ok())
}

/// A step cannot run the shell, but it can take the script's variables from `--var`.
fn defer_expansions(step: &mut eref_browser::Result<Vec<Word>>) {
    static NAMED: Lazy<Regex> =
        Lazy::new(|| Regex::new(r"\$([A-Za-z_][A-Za-z0-9_]*)").expect("the pattern is valid"));
    static COMPUTED: Lazy<Regex> =
        Lazy::new(|| Regex::new(r"\$[(0-9@*']|\$\{\w*[^\w}]|\$\{[0-9]|`").expect("the pattern is valid"));
    let Ok(words) = step else { return };
    if words.iter().any(|word| COMPUTED.is_match(&word.text)) {
        let hint = "Put the value in a variable, and give that with --var";
        *step = Err(eref_browser::Error::usage("only the shell can work out this step's values", hint));
        return;
    }
    for word in words {
        word.text = NAMED.replace_all(&word.text, "$${$1}").into();
    }
}

pub(crate) fn assigned_name(word: &Word) -> Option<&str> {
    let (name, _) = word.text.split_once('=')?;
    (!name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')).then_some(name)
}

fn without_prefixes(words: &[Word]) -> &[Word] {
    let is_prefix = |word: &&Word| {
        PREFIXES.split(' ').any(|prefix| prefix == word.text)
            || assigned_name(word).is_some()
            || word.text.starts_with(|c: char| c == '-' || c.is_ascii_digit())
    };
    &words[words.iter().take_while(is_prefix).count()..]
}

/// The arguments, if the command runs eref or a program with commands like its own.
fn own_arguments(words: &[Word]) -> Option<&[Word]> {
    let (program, arguments) = without_prefixes(words).split_first()?;
    let name = program.text.rsplit('/').next()?;
    let is_variable = matches!(name.trim_matches(['$', '{', '}']), "EREF" | "EREF_BIN" | "EREF:-eref");
    (matches!(name, "eref" | "eref.exe") || is_other_tool(name) || is_variable).then(|| match arguments {
        [flag, _, rest @ ..] if flag.text == "--browser-profile" => rest,
        _ => arguments,
    })
}
