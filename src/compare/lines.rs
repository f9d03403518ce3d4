//! Which elements each line of a snapshot stands for.

use std::collections::{HashMap, VecDeque};

use eref_browser::{Reply, Target};
use eref_snapshots::Format;
use serde_json::Value;

pub struct Line<'a> {
    pub text: &'a str,
    /// `[x, y, width, height]` on the page, for each of its elements.
    pub boxes: Vec<&'a Value>,
}

pub fn of(reply: &Reply, format: Format) -> Vec<Line<'_>> {
    let elements = || reply.data["elements"].as_array().into_iter().flatten();
    let field = |element: &'_ Value, name| element[name].as_str().unwrap_or_default().to_owned();
    let by_ref: HashMap<_, _> = elements().map(|element| (field(element, "ref"), element)).collect();
    // Legacy lines have no numbers, but twins come in the same order in both lists.
    let mut by_name = HashMap::<_, VecDeque<_>>::new();
    for element in elements() {
        by_name.entry((field(element, "role"), field(element, "name"))).or_default().push_back(element);
    }
    let line = |text| {
        let elements: Vec<_> = match format {
            Format::Legacy => {
                named(text).and_then(|name| by_name.get_mut(&name)?.pop_front()).into_iter().collect()
            }
            _ => refs(text, format).into_iter().filter_map(|name| by_ref.get(name).copied()).collect(),
        };
        Line {
            text,
            boxes: elements.iter().map(|element| &element["box"]).filter(|it| it.is_array()).collect(),
        }
    };
    reply.text.lines().map(line).collect()
}

fn refs(line: &str, format: Format) -> Vec<&str> {
    match format {
        Format::Aria => {
            line.split("[ref=").nth(1).and_then(|rest| rest.split(']').next()).into_iter().collect()
        }
        _ => line.split(' ').filter_map(|word| Some(word.split_once('=')?.0)).collect(),
    }
}

/// The role and name in a line such as `[button "提交"] disabled`.
fn named(line: &str) -> Option<(String, String)> {
    line.match_indices(']').find_map(|(end, _)| match line[..=end].parse() {
        Ok(Target::Named { role, name, .. }) if !line[..end].ends_with('\\') => Some((role, name)),
        _ => None,
    })
}
