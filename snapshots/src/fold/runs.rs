//! Folding what is long and much alike, whatever the budget: runs of small controls, and the tail of a long list.

use crate::lines::{Kind, Line};
use crate::{Flags, Page, fold, text};

/// Icons whose names are only guessed are folded from this many on.
const ICON_RUN: usize = 4;
/// A run has this many like controls, and shows the first few.
const RUN: usize = 12;
const CHOICE_RUN: usize = 24;
const SHOWN_OF_RUN: usize = 3;
/// Controls that the page before had too are folded from this many on.
const FAMILIAR_RUN: usize = 6;
/// The names that the fold of a run lists, together; and those of familiar controls.
const NAMES_WIDTH: usize = 120;
const FAMILIAR_WIDTH: usize = 70;
/// A list of this many rows is shown whole. A longer one is mostly filtered or searched before it is read.
const SHORT_LIST: usize = 12;
/// Such a list shows this many rows, and more while they stay within `LIST_WIDTH`.
const SHOWN_ROWS: usize = 5;
const LIST_WIDTH: usize = 360;
/// A fold of fewer rows saves less than the call that opens it.
const FEWEST_FOLDED_ROWS: usize = 5;

/// `before` is the page that the agent saw last, if it comes from another.
pub(crate) fn fold_runs(page: &Page, lines: Vec<Line>, before: Option<&Page>) -> Vec<Line> {
    if !page.is_busy() {
        return lines;
    }
    let list = |line: &Line| line.record.map(|row| (page.parent(row), line.sign));
    let lines = replace_runs(&lines, list, |rows| fold_tail(page, rows));
    let small = |line: &Line| {
        small_control(page, line)
            .map(|at| (&page.node(at).role, page.node(at).is(Flags::IN_DRAWING), line.sign))
    };
    let lines = match before {
        Some(before) => fold_familiar(page, &lines, before),
        None => lines,
    };
    let lines = replace_runs(&lines, small, |run| fold_like_controls(page, run));
    let is_icon =
        |line: &Line| small_control(page, line).filter(|&at| page.node(at).is(Flags::GUESSED)).map(drop);
    replace_runs(&lines, is_icon, |run| {
        if run.len() < ICON_RUN { run.to_vec() } else { vec![named_fold(page, run, NAMES_WIDTH)] }
    })
}

/// Toolbars and palettes get new refs on each page, since they may act on its record. The agent knows their names.
fn fold_familiar(page: &Page, lines: &[Line], before: &Page) -> Vec<Line> {
    let old_texts = before.texts();
    let is_row = |line: &Line| line.record.is_some();
    let list = lines.windows(3).find(|rows| rows.iter().all(is_row)).map_or(0, |rows| rows[0].first());
    let is_familiar = |line: &Line| {
        let is_furniture = |&at: &usize| {
            let node = page.node(at);
            if !node.is_control() {
                return old_texts.contains(&*node.name);
            }
            let is_icon = node.name.is_empty() || node.is(Flags::GUESSED);
            // An empty field above a list is its filter. Elsewhere it is what the page is there for.
            let is_filter = at < list
                && (node.value().is_empty() || node.value() == node.name)
                && !node.is(Flags::CHECKED);
            (!node.is_field() || is_filter)
                && !node.is(Flags::IN_DRAWING)
                && (is_icon || line.record.is_none())
                && !before.named(&node.role, &page.lasting_name(at)).is_empty()
        };
        let is_data = line.record.is_some() && line.is_prose(page);
        (line.kind == Kind::Content && !is_data && line.nodes.iter().all(is_furniture)).then_some(())
    };
    // These say where the page is, or hold its content.
    let stays = |line: &&Line| {
        let holds_drawing = |at: usize| page.subtree(at).any(|inner| page.node(inner).is(Flags::IN_DRAWING));
        let is_place = |at: usize| {
            is_chosen(page, at) && page.address(at).is_none() && !page.node(at).is(Flags::GUESSED)
        };
        line.controls(page)
            .any(|at| is_place(at) || (page.node(at).role == "scrollable" && holds_drawing(at)))
    };
    replace_runs(lines, is_familiar, |run| {
        let folded: Vec<Line> = run.iter().filter(|line| !stays(line)).cloned().collect();
        if folded.iter().flat_map(|line| line.controls(page)).count() < FAMILIAR_RUN {
            return run.to_vec();
        }
        [named_fold(page, &folded, FAMILIAR_WIDTH)]
            .into_iter()
            .chain(run.iter().filter(stays).cloned())
            .collect()
    })
}

/// Gives `replace` each stretch of lines for which `kind` is the same and something.
pub(super) fn replace_runs<K: PartialEq>(
    lines: &[Line],
    kind: impl Fn(&Line) -> Option<K>,
    mut replace: impl FnMut(&[Line]) -> Vec<Line>,
) -> Vec<Line> {
    let kinds: Vec<Option<K>> = lines.iter().map(kind).collect();
    let (mut out, mut start) = (Vec::with_capacity(lines.len()), 0);
    for run in kinds.chunk_by(|a, b| a == b) {
        let stretch = &lines[start..start + run.len()];
        out.extend(if run[0].is_some() { replace(stretch) } else { stretch.to_vec() });
        start += run.len();
    }
    out
}

/// The only control of a line, if its name is all that it has to say.
fn small_control(page: &Page, line: &Line) -> Option<usize> {
    let [at] = line.nodes[..] else { return None };
    let node = page.node(at);
    let is_shape = node.is(Flags::IN_DRAWING) && !node.name.is_empty() && !node.is(Flags::GUESSED);
    let is_small = node.is_control()
        && !node.is_field()
        && node.role != "scrollable"
        && node.details().url.is_empty()
        && !is_shape;
    (line.kind == Kind::Content
        && is_small
        && text::width(&node.name) <= if page.is_whole_row(at) { 16 } else { 40 })
    .then_some(at)
}

fn is_chosen(page: &Page, at: usize) -> bool {
    [Flags::SELECTED, Flags::PRESSED, Flags::CHECKED, Flags::CURRENT]
        .into_iter()
        .any(|flag| page.node(at).is(flag))
}

fn fold_like_controls(page: &Page, run: &[Line]) -> Vec<Line> {
    // Options are what a list is opened for.
    let has_just_come = !run[0].sign.is_empty();
    let is_choice = page.ancestors(run[0].first()).map(|up| page.node(up)).any(|around| {
        matches!(&*around.role, "listbox" | "menu") || (has_just_come && around.is(Flags::PLACED))
    });
    if run.len() < if is_choice { CHOICE_RUN } else { RUN } {
        return run.to_vec();
    }
    let chosen = run.iter().filter(|line| is_chosen(page, line.first())).count();
    let stays = |line: &Line| chosen <= SHOWN_OF_RUN && is_chosen(page, line.first());
    let fold = |rest: &[Line]| {
        if rest.len() < SHOWN_OF_RUN { rest.to_vec() } else { vec![named_fold(page, rest, NAMES_WIDTH)] }
    };
    let shown = if page.node(run[0].first()).name.is_empty() { 0 } else { SHOWN_OF_RUN };
    [run[..shown].to_vec(), replace_runs(&run[shown..], |line| (!stays(line)).then_some(()), fold)].concat()
}

fn named_fold(page: &Page, lines: &[Line], width: usize) -> Line {
    Line::merged(Kind::Fold(fold::list_names(page, lines, width)), lines)
}

/// Shows the rows from the first that is in view.
fn fold_tail(page: &Page, rows: &[Line]) -> Vec<Line> {
    let start = rows
        .iter()
        .position(|row| row.is_in_view(page))
        .filter(|&start| start >= FEWEST_FOLDED_ROWS)
        .unwrap_or(0);
    let mut width = 0;
    let fit = rows[start..].iter().take_while(|row| {
        width += row.nodes.iter().map(|&at| text::width(&page.node(at).name).min(60) + 2).sum::<usize>();
        width <= LIST_WIDTH
    });
    let end = rows.len().min(start + fit.count().max(SHOWN_ROWS));
    if rows.len() <= SHORT_LIST || rows.len() - (end - start) < FEWEST_FOLDED_ROWS {
        return rows.to_vec();
    }
    let fold = |part: &[Line]| match part.len() < FEWEST_FOLDED_ROWS {
        true => part.to_vec(),
        false => vec![Line::merged(Kind::Fold(fold::list_rows(page, part)), part)],
    };
    [fold(&rows[..start]), rows[start..end].to_vec(), fold(&rows[end..])].concat()
}
