//! Which elements each line of a reply stands for.

use std::collections::{HashMap, VecDeque};

use eref_browser::{ElementData, Reply, Target};
use eref_snapshots::Format;

pub struct Line<'a> {
    pub text: &'a str,
    /// `[x, y, width, height]` on the page, for each of its elements.
    pub boxes: Vec<[i64; 4]>,
}

/// A reply that tells only of changes lists no elements. `whole`, another format's reply to the same
/// call, then places those that have no twin.
pub fn of<'a>(reply: &'a Reply, format: Format, whole: Option<&'a Reply>) -> Vec<Line<'a>> {
    let own = reply.data.page();
    let is_whole = own.is_some();
    let listed = own.or_else(|| whole?.data.page()).map_or(&[][..], |page| &page.elements);
    let by_ref: HashMap<_, _> =
        listed.iter().filter_map(|element| Some((element.r#ref.as_deref()?, element))).collect();
    let mut by_name = HashMap::<_, VecDeque<_>>::new();
    for element in listed {
        by_name.entry((element.role.clone(), element.name.clone())).or_default().push_back(element);
    }
    let line = |text| {
        let elements: Vec<&ElementData> = match format {
            // These lines have no numbers, but twins come in the same order in both lists.
            Format::Legacy => {
                Vec::from_iter(named(text).and_then(|name| by_name.get_mut(&name)?.pop_front()))
            }
            Format::Aria => Vec::from_iter(aria_ref(text).and_then(|name| by_ref.get(name).copied())),
            Format::Compact if is_whole => {
                refs(text).filter_map(|(name, _)| by_ref.get(name).copied()).collect()
            }
            Format::Compact => {
                let twins = refs(text).filter_map(|(_, element)| by_name.get(&named(element)?));
                twins.filter(|twins| twins.len() == 1).map(|only| only[0]).collect()
            }
        };
        Line { text, boxes: elements.iter().map(|element| element.r#box).collect() }
    };
    reply.text.lines().map(line).collect()
}

fn aria_ref(line: &str) -> Option<&str> {
    line.split("[ref=").nth(1)?.split(']').next()
}

/// Each `e5` of a compact line, with what follows its `=`. Page text has that sign escaped.
fn refs(line: &str) -> impl Iterator<Item = (&str, &str)> {
    let found =
        line.match_indices('=').filter_map(|(at, _)| Some((line[..at].rsplit(' ').next()?, &line[at + 1..])));
    found.filter(|(name, _)| name.strip_prefix('e').is_some_and(|number| number.parse::<u32>().is_ok()))
}

/// The role and name at the start of `[button "提交"] disabled` or `button[提交] disabled`.
fn named(text: &str) -> Option<(String, String)> {
    text.match_indices(']').find_map(|(end, _)| match text[..=end].parse() {
        Ok(Target::Named { role, name, .. }) if !text[..end].ends_with('\\') => Some((role, name)),
        _ => None,
    })
}
