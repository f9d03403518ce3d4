//! A dialect's table, read from its text.
//!
//! ```text
//! + fill T TEXT => fill {T:target} {TEXT}
//!   --submit => * && key Enter
//! ```
//!
//! A line is `FORM => MEANING`, and the first rule that fits a command line gives its meaning. Indented
//! lines are the optional flags of the rules in their paragraph, or of every rule if it has none. A `+`
//! marks a form that has one meaning whoever types it, so that eref itself accepts it.
//!
//! | In a form | Stands for |
//! |---|---|
//! | `a\|b` | One of these words or flags |
//! | `NAME`, `[NAME]`, `NAME...` | One word, at most one, at least one |
//! | `NAME=a\|b` | One of these words, under that name |
//! | `...` | Any other words and flags |
//!
//! | In a meaning | Stands for |
//! |---|---|
//! | `{NAME}`, `{NAME:filter}` | That word, through a filter of `values.rs`. If it refuses, the rule does not fit |
//! | `` `a b` `` | One word |
//! | `&&` | The start of another step |
//! | `*`, `*each` | In a flag's meaning: the rule's step, or each step. Words before it go to each step |
//! | `~ TEXT` | A warning for the person who migrates |
//! | `lacks: TEXT` | eref has no counterpart, for this reason |
//! | `outside: TEXT` | It belongs to this field, in which eref has no part |

pub(super) type Text = &'static str;

#[derive(Default)]
pub(super) struct Table {
    pub rules: Vec<Rule>,
    pub common_flags: Vec<Flag>,
}

pub(super) struct Rule {
    pub is_habit: bool,
    pub words: Vec<Pattern>,
    /// The required flags first.
    pub flags: Vec<Flag>,
    pub takes_anything: bool,
    pub meaning: Meaning,
}

#[derive(Clone)]
pub(super) struct Flag {
    pub names: Vec<Text>,
    pub value: Option<Pattern>,
    /// `None` for a flag that is part of a rule's form.
    pub meaning: Option<Meaning>,
}

#[derive(Clone)]
pub(super) struct Pattern {
    pub name: Option<Text>,
    /// Empty if any word will do.
    pub choices: Vec<Text>,
    pub is_optional: bool,
    pub repeats: bool,
}

#[derive(Clone)]
pub(super) enum Meaning {
    Steps { words: Vec<Text>, warning: Option<Text> },
    Lacks(Text),
    Outside(Text),
}

impl Table {
    pub fn read(text: Text) -> Self {
        let mut table = Table::default();
        let mut paragraph = 0;
        for line in text.lines().filter(|line| !line.starts_with('#')) {
            let Some((form, meaning)) = line.split_once(" =>") else {
                assert!(line.is_empty(), "a line of a table has no `=>`: {line}");
                paragraph = table.rules.len();
                continue;
            };
            let (mut words, meaning) = (form.split_whitespace().peekable(), Meaning::read(meaning.trim()));
            if line.starts_with(' ') {
                let names = words.next().unwrap_or_default().split('|').collect();
                let flag = Flag { names, value: words.next().map(Pattern::read), meaning: Some(meaning) };
                match &mut table.rules[paragraph..] {
                    [] => table.common_flags.push(flag),
                    rules => rules.iter_mut().for_each(|rule| rule.flags.push(flag.clone())),
                }
                continue;
            }
            let is_habit = words.next_if_eq(&"+").is_some();
            let mut rule =
                Rule { is_habit, words: Vec::new(), flags: Vec::new(), takes_anything: false, meaning };
            while let Some(word) = words.next() {
                if word == "..." {
                    rule.takes_anything = true;
                } else if word.starts_with('-') {
                    let value = words.next_if(|next| !next.starts_with(['-', '.'])).map(Pattern::read);
                    rule.flags.push(Flag { names: word.split('|').collect(), value, meaning: None });
                } else {
                    rule.words.push(Pattern::read(word));
                }
            }
            table.rules.push(rule);
        }
        table
    }
}

impl Pattern {
    fn read(word: Text) -> Self {
        let (is_optional, repeats) = (word.starts_with('['), word.ends_with("..."));
        let word = word.trim_matches(['[', ']', '.']);
        let (name, choices) = match word.split_once('=') {
            Some((name, choices)) => (Some(name), choices.split('|').collect()),
            None if word.starts_with(char::is_uppercase) => (Some(word), Vec::new()),
            None => (None, word.split('|').collect()),
        };
        Self { name, choices, is_optional, repeats }
    }

    pub fn admits(&self, word: &str) -> bool {
        self.choices.is_empty() || self.choices.contains(&word)
    }
}

impl Meaning {
    fn read(text: Text) -> Self {
        if let Some(reason) = text.strip_prefix("lacks: ") {
            return Meaning::Lacks(reason);
        } else if let Some(field) = text.strip_prefix("outside: ") {
            return Meaning::Outside(field);
        }
        let (text, warning) =
            text.split_once(" ~ ").map_or((text, None), |(text, warning)| (text, Some(warning)));
        let mut words = Vec::new();
        for (index, part) in text.split('`').enumerate() {
            if index % 2 == 1 { words.push(part) } else { words.extend(part.split_whitespace()) }
        }
        Meaning::Steps { words, warning }
    }
}
