//! Saying once what every page of a site has: its header, navigation, sidebar and footer.

use super::runs::replace_runs;
use crate::lines::{Kind, Line};
use crate::{Page, Refs, address, fold, identity::Scope, print::state, text};

/// A line for fewer would cost as much as they do.
const FEWEST: usize = 3;
/// How many numbers a range may skip: those of buttons that stood between, which each page numbers anew.
const WIDEST_GAP: u32 = 4;

/// Replaces the lines that read as they did on `before`, and have kept their refs, with `e3…e21=same[Header]`.
pub(crate) fn mark_same(page: &Page, lines: &[Line], before: &Page, refs: &mut Refs) -> Vec<Line> {
    let is_other_page = address::route(&page.url) != address::route(&before.url);
    let old_texts = before.texts();
    let reads_as_before = |&at: &usize| {
        let node = page.node(at);
        let is_same =
            |&was: &usize| before.node(was).name == node.name && state(before, was) == state(page, at);
        match node.is_control() {
            true => before.named(&node.role, &page.lasting_name(at)).iter().any(is_same),
            false => old_texts.contains(&*node.name) && fold::outermost_aside(page, at).is_some(),
        }
    };
    // Outside the landmarks only bare controls count, and never on a reload.
    let part = |line: &Line| {
        let is_frame = fold::outermost_aside(page, line.first()).is_some()
            || (is_other_page && line.record.is_none() && line.kind == Kind::Content);
        (is_frame && line.kind != Kind::Alert && line.nodes.iter().all(reads_as_before)).then_some(())
    };
    replace_runs(lines, part, |run| {
        let (mut out, mut range) = (Vec::new(), Range::default());
        for line in run {
            let kept =
                |at: usize| (page.scope(at) != Scope::View).then(|| refs.known_number(page, at)).flatten();
            let numbers: Option<Vec<u32>> = line.controls(page).map(kept).collect();
            // One that an earlier page numbered first is printed, so that the range can go on.
            let numbers = numbers.filter(|own| {
                own.first()
                    .zip(range.numbers.first())
                    .is_none_or(|(own, first)| own > first || range.numbers.len() == 1)
            });
            let skipped = |own: &Vec<u32>| Some(own.first()?.wrapping_sub(*range.numbers.last()?));
            if numbers.as_ref().and_then(skipped).is_some_and(|gap| gap > WIDEST_GAP + 1) {
                out.extend(std::mem::take(&mut range).into_lines(page));
            }
            range.lines.push((line.clone(), numbers.is_some()));
            range.numbers.extend(numbers.into_iter().flatten());
        }
        out.extend(range.into_lines(page));
        out
    })
}

/// Lines whose old numbers follow one another, and among them those that need new numbers.
#[derive(Default)]
struct Range {
    /// Each with whether it has kept its numbers.
    lines: Vec<(Line, bool)>,
    numbers: Vec<u32>,
}

impl Range {
    fn into_lines(self, page: &Page) -> Vec<Line> {
        let start = self.lines.iter().position(|(_, is_kept)| *is_kept).unwrap_or(0);
        let only = |wanted: bool| {
            self.lines[start..]
                .iter()
                .filter(move |(_, is_kept)| *is_kept == wanted)
                .map(|(line, _)| line.clone())
        };
        let mut lines: Vec<Line> = self.lines.iter().map(|(line, _)| line.clone()).collect();
        if let [first, .., last] = self.numbers[..]
            && self.numbers.len() >= FEWEST
        {
            let kept: Vec<Line> = only(true).collect();
            let name = text::escape(&fold::frame_name(page, &kept));
            let same = Line::merged(Kind::Same(format!("e{first}…e{last}=same[{name}]")), &kept);
            lines.splice(start.., [same].into_iter().chain(only(false)));
        }
        lines
    }
}
