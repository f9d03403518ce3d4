//! Choosing the texts that identify a control: enough to tell records apart, and none that tick.

use std::{collections::HashSet, iter};

use super::anchor::{self, Anchor, Mark, Test};
use crate::{Flags, Page, rows::Reach, steady};

pub(super) const MARKS_PER_ANCHOR: usize = 4;
/// How many rows are compared to see whether a column's values repeat.
const SAMPLE_ROWS: usize = 12;
/// How many texts are tried to tell a control from its twins.
const TELLING_TRIES: usize = 200;

/// The control's row, then each item around that row: a comment's post, an order line's order.
pub(super) fn rows(page: &Page, at: usize) -> Vec<Anchor> {
    let Some(reach) = page.row(at) else { return Vec::new() };
    let outer = (1..).zip(page.ancestors(at)).skip(reach.levels()).filter(|&(_, up)| page.node(up).is_item());
    let outer = outer.filter_map(|(levels, item)| {
        // An item that starts with the inner list has no text of its own to go by.
        let lead = anchor::lead(page, at, item..at)?;
        let is_own = page.ancestors(lead).find(|&up| page.node(up).is_item()) == Some(item);
        is_own.then(|| Anchor {
            reach: Reach::Around(levels),
            marks: vec![Mark::new(page, item, lead, Test::Lead)],
        })
    });
    row_anchor(page, at, reach).into_iter().chain(outer).collect()
}

fn row_anchor(page: &Page, at: usize, reach: Reach) -> Option<Anchor> {
    let (row, range) = page.within_reach(at, reach)?;
    let pieces: Vec<usize> = page.pieces(at, range.clone()).collect();
    let mark = |piece, test| Mark::new(page, row, piece, test);
    let Some(lead) = anchor::lead(page, at, range) else {
        // With no words to go by, a number or a time is all the name that the row has.
        return Some(Anchor { reach, marks: vec![mark(*pieces.first()?, Test::Exact)] });
    };
    let mut marks = vec![mark(lead, Test::Lead)];
    if pieces[0] != lead && is_plain_number(page, pieces[0]) {
        marks.push(mark(pieces[0], Test::Serial { counts_rows: anchor::counts_rows(page, row, pieces[0]) }));
    }
    let is_alone = page.twins(at).len() == 1;
    for &piece in pieces.iter().filter(|&&piece| piece > lead) {
        match page.steady(piece) {
            Some(text) if looks_like_id(text) || heads_distinct_column(page, at, row, piece) => {
                marks.push(mark(piece, Test::Steady));
            }
            None if is_alone && piece == lead + 1 && completes_label(page, piece) => {
                marks.push(mark(piece, Test::Exact));
            }
            _ => {}
        }
    }
    marks.truncate(MARKS_PER_ANCHOR);
    Some(Anchor { reach, marks })
}

fn is_plain_number(page: &Page, piece: usize) -> bool {
    !page.node(piece).is(Flags::LIVE) && steady::is_whole_number(page.said(piece).trim_end_matches('.'))
}

/// Quantities are gone by now, so a digit that is left is part of a code, a date or a serial number.
fn looks_like_id(steady: &str) -> bool {
    steady.len() < 80 && steady.contains(|c: char| c.is_ascii_digit() || c == '@')
}

/// The number in `Order <b>1001</b>`, but not the one in `Count: <b>3</b>`.
pub(super) fn completes_label(page: &Page, piece: usize) -> bool {
    let label = page.node(piece - 1);
    is_plain_number(page, piece)
        && label.is_text()
        && !page.node(piece).is(Flags::BREAK)
        && !counts_down(page, piece)
        && (page.said(piece).len() > 3 || !steady::labels_a_count(&label.name))
}

/// The number in `Closing in <b>30</b> seconds`.
pub(super) fn counts_down(page: &Page, piece: usize) -> bool {
    let next = page.nodes.get(piece + 1);
    next.is_some_and(|next| next.is_text() && !next.is(Flags::BREAK) && steady::is_progress_unit(&next.name))
}

/// A column whose values repeat holds states or categories. One whose values all differ names its rows.
fn heads_distinct_column(page: &Page, at: usize, row: usize, piece: usize) -> bool {
    let columns = |row: usize| {
        let only_child = |&node: &usize| {
            page.children(node).next().filter(|&c| page.subtree(c).end == page.subtree(node).end)
        };
        page.children(iter::successors(Some(row), only_child).last().unwrap_or(row))
    };
    let Some(column) = columns(row).position(|cell| page.subtree(cell).contains(&piece)) else {
        return false;
    };
    let head =
        |row: usize| columns(row).nth(column).and_then(|cell| anchor::lead(page, at, page.subtree(cell)));
    let peers = page.parent(row).into_iter().flat_map(|list| page.children(list));
    let peers = peers.filter(|&peer| page.node(peer).role == page.node(row).role).take(SAMPLE_ROWS);
    let mut seen = HashSet::new();
    let values: Vec<_> = peers.map(|peer| head(peer).and_then(|piece| page.steady(piece))).collect();
    head(row) == Some(piece) && values.into_iter().all(|value| value.is_some() && seen.insert(value))
}

/// Adds marks, from ever wider surroundings, until none of `rivals` has them all.
pub(super) fn tell_apart(page: &Page, at: usize, rivals: &mut Vec<usize>, anchors: &mut Vec<Anchor>) {
    let own_row = page.row(at).filter(|_| !rivals.is_empty());
    let wider = (0..=page.ancestors(at).count()).map(Reach::Around);
    let mut tries = 0..TELLING_TRIES;
    let whole_row =
        own_row.filter(|row| matches!(row, Reach::JustBefore(_))).map(|row| Reach::Before(row.levels()));
    for reach in own_row.into_iter().chain(whole_row).chain(wider) {
        let Some((holder, range)) = page.within_reach(at, reach) else { continue };
        // Text around a control and all its rivals cannot tell them apart.
        if rivals.iter().all(|rival| range.contains(rival)) {
            return;
        }
        let steady = page.pieces(at, range.clone()).filter(|&piece| page.steady(piece).is_some());
        let exact = page.pieces(at, range.clone()).filter(|&piece| !anchor::counts_rows(page, holder, piece));
        let serial = page.pieces(at, range.clone()).take(1);
        let exact = exact.chain(serial).map(|piece| (piece, Test::Exact));
        for (piece, test) in steady.map(|piece| (piece, Test::Steady)).chain(exact) {
            if rivals.is_empty() || tries.next().is_none() {
                return;
            }
            let mark = Mark { telling: true, ..Mark::new(page, holder, piece, test) };
            let before = rivals.len();
            rivals.retain(|&rival| {
                page.within_reach(rival, reach)
                    .is_some_and(|(row, range)| mark.find(page, rival, row, range).is_some())
            });
            if rivals.len() < before {
                match anchors.iter_mut().find(|anchor| anchor.reach == reach) {
                    Some(anchor) => anchor.marks.push(mark),
                    None => anchors.push(Anchor { reach, marks: vec![mark] }),
                }
            }
        }
    }
}
