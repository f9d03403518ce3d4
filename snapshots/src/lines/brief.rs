//! The default snapshot's share of the prose: the short texts that save a second call.

use foldhash::HashSet;

use super::{Kind, Line};
use crate::{Flags, Page, text};

/// An instruction, a count or a message is at most this wide.
const SHORT_PROSE: usize = 200;
/// All the prose of one snapshot together.
const ALLOWANCE: usize = 600;

/// Drops long prose, and gives each control that is in no kept sentence a line of its own.
pub(super) fn keep_short_prose(page: &Page, lines: Vec<Line>, is_part: bool) -> Vec<Line> {
    let (mut kept, mut left, mut said) = (Vec::<Line>::new(), ALLOWANCE, HashSet::default());
    let names: HashSet<String> = page
        .controls(page.all())
        .filter(|&at| page.node(at).is_field())
        .flat_map(|at| [bare(&page.node(at).name), bare(page.node(at).value())])
        .chain(page.title.split([':', '|', '-']).map(bare))
        .collect();
    // A long paragraph is cut into several lines, of which only the first starts a block.
    let runs_on = |line: Option<&Line>| {
        line.is_some_and(|line| page.node(line.first()).is_text() && page.continues_line(line.first()))
    };
    for (index, line) in lines.iter().enumerate() {
        if line.kind != Kind::Content || line.record.is_some() {
            kept.push(line.clone());
            continue;
        }
        let words = page.join(line.nodes.iter().copied().filter(|&at| !page.node(at).is_control()));
        let width = text::width(&words);
        let around = || page.ancestors(line.first());
        // A dialog's text is the question that its buttons answer.
        let is_needed = around().any(|up| page.node(up).is_dialog());
        let is_furniture = (!is_part
            && around().any(|up| matches!(&*page.node(up).role, "contentinfo" | "navigation" | "banner"))
            && !page.node(line.first()).is(Flags::CRUMB))
            || line.nodes.iter().map(|&at| page.node(at)).any(|node| {
                node.is_text()
                    && !node.is(Flags::LIVE)
                    && (node.is(Flags::ROTATES) || node.is(Flags::IN_DRAWING))
            });
        let is_short =
            width <= SHORT_PROSE.min(left) && !runs_on(Some(line)) && !runs_on(lines.get(index + 1));
        let is_news = words.contains(char::is_alphanumeric) && !names.contains(&bare(&words));
        let has_controls = line.controls(page).next().is_some();
        if is_news
            && (is_needed
                || (is_short && !is_furniture && (has_controls || width < 20 || said.insert(words))))
        {
            left = left.saturating_sub(width);
            // Words side by side, such as a label and its value, are one line to a person.
            let is_beside = |last: &&mut Line| {
                !has_controls
                    && last.is_prose(page)
                    && last.record.is_none()
                    && page.node(last.last()).rect.shares_line(page.node(line.first()).rect)
            };
            match kept.last_mut().filter(is_beside) {
                Some(last) => last.nodes.extend(&line.nodes),
                None => kept.push(line.clone()),
            }
        } else {
            kept.extend(line.controls(page).map(|control| Line::of(vec![control])));
        }
    }
    kept
}

/// A label without the marks around it.
fn bare(label: &str) -> String {
    text::fold_case(label.trim_matches(|c: char| !c.is_alphanumeric()))
}
