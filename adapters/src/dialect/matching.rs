//! Whether a command line fits a rule, and which of its words the rule's names stand for.

use super::{
    Word,
    table::{Flag, Pattern, Rule, Text},
};

pub(super) type Bindings = Vec<(Text, Word)>;

pub(super) struct Fit<'a> {
    pub bindings: Bindings,
    /// The optional flags that were given, each with its value.
    pub flags: Vec<(&'a Flag, Bindings)>,
}

/// How far a command line is from a rule.
pub(super) enum Misfit {
    Form,
    /// It fits but for this flag.
    Flag(String),
}

pub(super) fn fit<'a>(rule: &'a Rule, common: &'a [Flag], words: &[Word]) -> Result<Fit<'a>, Misfit> {
    let Sorted { values, flags, unknown } = sort(rule.flags.iter().chain(common), words);
    let (required, optional): (Vec<_>, Vec<_>) =
        flags.into_iter().partition(|(flag, _)| flag.meaning.is_none());
    let is_given = |flag: &Flag| required.iter().any(|(given, _)| std::ptr::eq(*given, flag));
    if !rule.flags.iter().all(|flag| flag.meaning.is_some() || is_given(flag)) {
        return Err(Misfit::Form);
    }
    let mut bindings: Bindings = required.into_iter().flat_map(|(_, value)| value).collect();
    let mut values = values.into_iter().peekable();
    for pattern in &rule.words {
        match values.next_if(|word| pattern.admits(&word.text)) {
            Some(word) => bindings.extend(bind(pattern, word.clone())),
            None if pattern.is_optional => {}
            None => return Err(Misfit::Form),
        }
        if pattern.repeats {
            bindings.extend(values.by_ref().flat_map(|word| bind(pattern, word.clone())));
        }
    }
    match unknown {
        _ if rule.takes_anything => {}
        Some(flag) => return Err(Misfit::Flag(flag.into())),
        None if values.peek().is_some() => return Err(Misfit::Form),
        None => {}
    }
    Ok(Fit { bindings, flags: optional })
}

pub(super) struct Sorted<'a, 'b> {
    pub values: Vec<&'b Word>,
    pub flags: Vec<(&'a Flag, Bindings)>,
    /// The first flag that is not among those known.
    pub unknown: Option<&'b str>,
}

pub(super) fn sort<'a, 'b>(
    known: impl Iterator<Item = &'a Flag> + Clone,
    words: &'b [Word],
) -> Sorted<'a, 'b> {
    let mut sorted = Sorted { values: Vec::new(), flags: Vec::new(), unknown: None };
    let mut words = words.iter().peekable();
    while let Some(word) = words.next() {
        let Some((name, attached)) = as_flag(word) else {
            sorted.values.push(word);
            continue;
        };
        let attached = attached.map(|text| Word { text: text.into(), ..word.clone() });
        let value = attached.as_ref().or(words.peek().copied().filter(|next| as_flag(next).is_none()));
        let suits = |flag: &&Flag| match &flag.value {
            Some(pattern) => value.is_some_and(|value| pattern.admits(&value.text)),
            None => attached.is_none(),
        };
        let Some(flag) = known.clone().filter(|flag| flag.names.contains(&name)).find(suits) else {
            sorted.unknown.get_or_insert(name);
            continue;
        };
        let binding =
            flag.value.as_ref().zip(value).and_then(|(pattern, value)| bind(pattern, value.clone()));
        sorted.flags.push((flag, binding.into_iter().collect()));
        words.next_if(|_| flag.value.is_some() && attached.is_none());
    }
    sorted
}

fn bind(pattern: &Pattern, word: Word) -> Option<(Text, Word)> {
    Some((pattern.name?, word))
}

/// The flag's name, and its value if that is attached with `=`.
fn as_flag(word: &Word) -> Option<(&str, Option<&str>)> {
    let (name, value) =
        word.text.split_once('=').map_or((&*word.text, None), |(name, value)| (name, Some(value)));
    let letters = name.strip_prefix("--").or(name.strip_prefix('-')).filter(|_| !word.is_value)?;
    let is_name = letters.starts_with(|c: char| c.is_ascii_alphabetic())
        && letters.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    is_name.then_some((name, value))
}
