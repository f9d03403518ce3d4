//! Matching a name that was asked for, and clipping long ones, never so that two different ones become equal.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::{Page, cache::Slot, text};

const NAME_WIDTH: usize = 56;
/// Symbols that change what a name means, unlike those that stand for an icon.
const SIGNS: &str = "−–±＋－＜＞≤≥≠％€£¥￥₩₹";

/// How closely a name answers to what was asked for, the closest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    Exact,
    /// But for case, spacing, Unicode width, and hyphens written for spaces.
    Loose,
    /// But for symbols at its ends that nobody says: `Poll` for `Poll ↻`, and `Save as` for `Save as...`.
    Undecorated,
}

/// The one rule for the names of elements and the labels of options. A sign counts, so `A-` is never `A`.
pub fn compare(asked: &str, name: &str) -> Option<Match> {
    let is_icon = |c: char| c == ' ' || !(c.is_ascii() || c.is_alphanumeric() || SIGNS.contains(c));
    let bare = name.trim_end_matches("...").trim_matches(is_icon);
    if asked == name {
        Some(Match::Exact)
    } else if text::loosely_equal(asked, name) {
        Some(Match::Loose)
    } else {
        (bare != name && !bare.is_empty() && text::loosely_equal(asked, bare)).then_some(Match::Undecorated)
    }
}

/// Whether `words` stands in `text` without cutting a word or number: "Record 2" is not in "Record 25".
pub fn has_words(text: &str, words: &str) -> bool {
    count_words(text, words) > 0
}

pub(crate) fn count_words(text: &str, words: &str) -> usize {
    // From Thai on, scripts mostly put no space between words.
    let is_in_word = |c: char| c.is_alphanumeric() && c < '\u{E00}';
    let joins = |a: Option<char>, b: Option<char>| [a, b].iter().all(|c| c.is_some_and(is_in_word));
    let is_whole = |&(start, _): &(usize, &str)| {
        !joins(text[..start].chars().next_back(), words.chars().next())
            && !joins(words.chars().next_back(), text[start + words.len()..].chars().next())
    };
    if words.is_empty() { 0 } else { text.match_indices(words).filter(is_whole).count() }
}

impl Page {
    pub(crate) fn short_name(&self, at: usize) -> &str {
        let name = &*self.nodes[at].name;
        if name.len() <= NAME_WIDTH {
            return name;
        }
        let names = || self.nodes.iter().filter(|node| !node.is_text()).map(|node| node.name.as_str());
        self.cache.get(Slot::ClippedNames, || clip_apart(names())).get(name).map_or(name, String::as_str)
    }
}

/// The short form of each name that has one.
fn clip_apart<'a>(names: impl Iterator<Item = &'a str>) -> HashMap<String, String> {
    let names: Vec<&str> = names.collect::<BTreeSet<_>>().into_iter().collect();
    let mut short: Vec<String> = names.iter().map(|name| text::clip(name, NAME_WIDTH)).collect();
    for at in colliding(&short) {
        // In sorted order, the name that shares the most with this one is next to it.
        let neighbours = [at.checked_sub(1), Some(at + 1)].into_iter().flatten().filter_map(|n| names.get(n));
        let shared = neighbours.map(|other| shared_start(names[at], other)).max().unwrap_or(0);
        short[at] = around_difference(names[at], shared);
    }
    for at in colliding(&short) {
        short[at] = names[at].to_owned();
    }
    names
        .into_iter()
        .zip(short)
        .filter(|(name, short)| name != short)
        .map(|(name, short)| (name.into(), short))
        .collect()
}

fn colliding(short: &[String]) -> Vec<usize> {
    let mut uses: HashMap<&str, usize> = HashMap::default();
    short.iter().for_each(|name| *uses.entry(name).or_default() += 1);
    (0..short.len()).filter(|&at| uses[short[at].as_str()] > 1).collect()
}

fn shared_start(a: &str, b: &str) -> usize {
    a.chars().zip(b.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
}

fn around_difference(name: &str, shared: usize) -> String {
    if text::width(name) <= NAME_WIDTH {
        return name.to_owned();
    }
    let word =
        name[..shared].rfind(' ').filter(|space| shared - space < 16).map_or(shared, |space| space + 1);
    text::clip(name, NAME_WIDTH / 2) + &text::clip(&name[word..], NAME_WIDTH / 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sign_is_part_of_a_name_and_an_icon_is_not() {
        for (asked, name) in [("A-", "A"), ("A", "A-"), ("5", "-5"), ("-5", "5"), ("5", "−5"), ("C", "C++")]
        {
            assert_eq!(compare(asked, name), None, "{asked} for {name}");
        }
        assert_eq!(compare("sign-in", "Sign In"), Some(Match::Loose));
        assert_eq!(compare("Poll", "Poll ↻"), Some(Match::Undecorated));
        assert_eq!(compare("另存为", "另存为 ..."), Some(Match::Undecorated));
    }

    #[test]
    fn names_that_differ_late_keep_the_difference() {
        let long = "Download the quarterly report of the northern region for the year";
        let names = [format!("{long} 2024"), format!("{long} 2025"), "x".repeat(70), "Save".into()];
        let short = clip_apart(names.iter().map(String::as_str));
        insta::assert_snapshot!(
            names.each_ref().map(|name| short.get(name).unwrap_or(name).clone()).join("\n")
        );
    }
}
