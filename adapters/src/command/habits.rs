//! What models type at eref because they learnt another browser tool.
//!
//! A form with one meaning is respelled as eref's. Any other gets an error that gives eref's spelling.

use eref_browser::{Action, Error, Target};
use eref_snapshots::text;

use super::{call::Call, print::quote, split::Word};
use crate::dialect::{self, Dialect, Gap, Setting};

/// Whether words that eref reads as `action` may be another tool's, and mean something else.
pub fn may_be_misread(action: &Action) -> bool {
    match action {
        Action::Find(_) | Action::Screenshot(_) => true,
        Action::Evaluate(evaluate) => evaluate.script.starts_with("--"),
        _ => false,
    }
}

/// The ways to spell `words` as eref's steps, the likeliest first. Fails for a form that eref would misread.
pub fn respellings(words: &[Word]) -> Result<Vec<Vec<Vec<Word>>>, Error> {
    let respelled = with_session_flag(words);
    let call = Call::sort_loosely(&respelled);
    let own_flags = call.flags.iter().filter(|flag| flag.declared.is_some() || flag.is_for_shell());
    let is_own = |word: &Word| {
        own_flags
            .clone()
            .flat_map(|flag| [Some(flag.word), flag.value])
            .flatten()
            .any(|own| std::ptr::eq(own, word))
    };
    let foreign = dialect_words(respelled.iter().filter(|word| !is_own(word)));
    let mut found = Vec::new();
    for dialect in Dialect::ALL {
        let steps = match dialect.translate(&foreign, &Setting { is_habit: true, ..Setting::default() }) {
            Ok(translation) => translation.steps,
            Err(Gap::Lacking(reason)) => {
                return Err(Error::usage("that is another tool's command", sentence(&reason)));
            }
            Err(_) => continue,
        };
        let mut steps: Vec<Vec<Word>> =
            steps.iter().map(|step| step.iter().map(own_word).collect()).collect();
        for flag in own_flags.clone() {
            let reach = if flag.declared.is_none_or(clap::Arg::is_global_set) { steps.len() } else { 1 };
            for step in &mut steps[..reach] {
                step.extend([Some(flag.word), flag.value].into_iter().flatten().cloned());
            }
        }
        found.push(steps);
    }
    found.push(vec![with_selectors(&call, &respelled)]);
    Ok(found)
}

/// `error`, with eref's spelling for its next step if `words` are a command of another tool.
pub fn teach(words: &[Word], error: Error) -> Error {
    let call = Call::sort_loosely(words);
    let is_foreign =
        call.path.is_empty() || call.flags.iter().any(|flag| flag.declared.is_none() && !flag.is_for_shell());
    let words = dialect_words(words.iter());
    let meanings = Dialect::ALL.map(|dialect| (dialect, dialect.translate(&words, &Setting::default())));
    let spelled = |step: &Vec<dialect::Word>| {
        let words = step.iter().map(|word| {
            if word.source.is_some() || word.text.contains(' ') {
                quote(&word.text)
            } else {
                word.text.clone()
            }
        });
        words.collect::<Vec<_>>().join(" ")
    };
    let spellings = meanings.iter().filter_map(|(dialect, meaning)| {
        let steps: Vec<_> = meaning.as_ref().ok()?.steps.iter().map(spelled).collect();
        let is_other =
            |step: &String| step.split(' ').next() != call.path.first().map(|command| command.get_name());
        (is_foreign || steps.iter().any(is_other) && call.command().has_subcommands()).then(|| {
            format!("{}'s command is `{}` in eref", dialect.program(), text::clip(&steps.join("; "), 200))
        })
    });
    let gaps = meanings.iter().filter_map(|(_, meaning)| match meaning {
        Err(Gap::Lacking(reason)) => Some(sentence(reason)),
        Err(Gap::Outside(field)) if is_foreign => {
            Some(format!("That is another tool's; eref leaves out {field}"))
        }
        _ => None,
    });
    match spellings.chain(gaps).next() {
        Some(hint) => Error { hint, ..error },
        None => error,
    }
}

/// playwright-cli's `-s=NAME`, whose sessions have cookies of their own.
fn with_session_flag(words: &[Word]) -> Vec<Word> {
    let mut words = words.to_vec();
    if let Some(at) = words.iter().position(|word| word.text.starts_with("-s=") && !word.literal) {
        let session = format!("--session={}", &words[at].text["-s=".len()..]);
        words.splice(at..=at, [Word::verbatim(session), Word::verbatim("--isolated")]);
    }
    words
}

/// `words` with `css=` before each selector that stands in a target's place.
fn with_selectors(call: &Call, words: &[Word]) -> Vec<Word> {
    let targets = call.targets();
    let respell = |word: &Word| {
        let (_, from) = targets.iter().find(|(target, _)| std::ptr::eq(*target, word))?;
        let (flag, value) = word.text.split_at(*from);
        let target = dialect::bare_selector(value).filter(|_| value.parse::<Target>().is_err())?;
        Some(Word { text: format!("{flag}{target}"), ..word.clone() })
    };
    words.iter().map(|word| respell(word).unwrap_or_else(|| word.clone())).collect()
}

fn dialect_words<'a>(words: impl Iterator<Item = &'a Word>) -> Vec<dialect::Word> {
    let mut has_only_values = false;
    let read = |(at, word): (usize, &Word)| {
        let ends_flags = word.text == "--" && !word.literal && !has_only_values;
        has_only_values |= ends_flags;
        let is_value = word.literal || has_only_values;
        (!ends_flags).then(|| dialect::Word { text: word.text.clone(), source: Some(at), is_value })
    };
    words.skip_while(|word| word.text == "eref").enumerate().filter_map(read).collect()
}

fn own_word(word: &dialect::Word) -> Word {
    Word { literal: word.is_value, ..Word::verbatim(&word.text) }
}

/// A table's reason as a hint, which starts a sentence.
fn sentence(reason: &str) -> String {
    if reason.starts_with("eref") { reason.into() } else { reason[..1].to_uppercase() + &reason[1..] }
}
