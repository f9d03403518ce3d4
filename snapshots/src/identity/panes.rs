//! Choosing the texts that name the record which a control's pane shows, for a control that is in no row.

use std::ops::Range;

use super::{
    anchor::{self, Anchor, Mark, Test},
    choose::{MARKS_PER_ANCHOR, completes_label, counts_down},
};
use crate::{Flags, Page, rows::Reach, steady};

/// A part of the page larger than this shows more than one record.
const PANE_NODES: usize = 150;

/// The text that leads up to a control in the two nearest boxes that have any.
pub(super) fn of(page: &Page, at: usize) -> Vec<Anchor> {
    let (mut anchors, mut boxes) = (Vec::new(), 0);
    let mut searched = page.subtree(at);
    for (levels, pane) in (1..).zip(page.ancestors(at)) {
        let (node, all) = (page.node(pane), page.subtree(pane));
        if all.len() > PANE_NODES || boxes == 2 {
            break;
        }
        if page.is_top(pane) {
            if anchors.is_empty() && page.node(at).role == "button" {
                anchors.extend(just_before(page, at, levels, searched.start).and_then(without_counters));
            }
            break;
        }
        let mut marks = leading_marks(page, at, pane, pane..searched.start);
        if marks.is_empty() && anchors.is_empty() && page.node(at).role == "button" {
            marks.extend(heading_below_toolbar(page, at, pane, searched.end));
        }
        if marks.is_empty() && at == pane + 1 && page.node(at).role == "button" {
            anchors.extend(record_after(page, at));
        }
        if !marks.is_empty() {
            // Should the box grow into a list, its text must still be that which leads up to this control.
            anchors.extend((boxes == 0).then(|| just_before(page, at, levels, searched.start)).flatten());
            boxes += 1;
            anchors.push(Anchor { reach: Reach::Around(levels), marks });
        }
        if node.is_dialog() || node.is_aside() || matches!(&*node.role, "region" | "tabpanel") {
            break;
        }
        searched = all;
    }
    anchors
}

/// The text since the last heading or button, in the box `levels` up and as far as the node `end`.
fn just_before(page: &Page, at: usize, levels: usize, end: usize) -> Option<Anchor> {
    let reach = Reach::JustBefore(levels);
    let (pane, range) = page.within_reach(at, reach)?;
    let marks = leading_marks(page, at, pane, range.start..end);
    (!marks.is_empty()).then_some(Anchor { reach, marks })
}

/// A list of one, whose button comes first. A single text there is more often the outcome of pressing it.
fn record_after(page: &Page, at: usize) -> Option<Anchor> {
    let reach = Reach::JustAfter(1);
    let (pane, range) = page.within_reach(at, reach)?;
    let marks = leading_marks(page, at, pane, range);
    (marks.len() > 1).then_some(Anchor { reach, marks })
}

/// Where no box ties a text to the button, "Round 7" is as likely a counter as the name of a record.
fn without_counters(mut anchor: Anchor) -> Option<Anchor> {
    let is_small_number = |word: &str| word.len() <= 3 && steady::is_whole_number(word);
    anchor.marks.retain(|mark| !mark.text.split(' ').any(is_small_number));
    (!anchor.marks.is_empty()).then_some(anchor)
}

fn leading_marks(page: &Page, at: usize, pane: usize, range: Range<usize>) -> Vec<Mark> {
    let describes_pane = |&piece: &usize| {
        let is_passing =
            |up: usize| (page.node(up).is_item() && !is_property(page, up)) || page.node(up).role == "alert";
        // A field's own neighbours are filled in one after another; a button acts on what they hold.
        let is_value_beside_field = page.node(piece).is_control() && page.node(at).is_field();
        !page.node(piece).is(Flags::LABEL)
            && !is_value_beside_field
            && page.owner(piece).is_none()
            && !page.ancestors(piece).take_while(|&up| up != pane).any(is_passing)
    };
    // A dialog's button answers its question, and the amount is a part of that.
    let is_answer = page.node(at).role == "button" && page.ancestors(at).any(|up| page.node(up).is_dialog());
    let has_figure = |piece: usize| {
        let is_plain_text = page.node(piece).is_text() && !page.node(piece).is(Flags::LIVE);
        let kept = steady::without_progress(page.said(piece));
        is_plain_text
            && kept.contains(|c: char| c.is_ascii_digit())
            && !steady::is_whole_number(&kept)
            && !counts_down(page, piece)
    };
    let mark = |piece| match page.steady(piece) {
        _ if is_answer && has_figure(piece) => Some(Mark::new(page, pane, piece, Test::Figured)),
        Some(_) => Some(Mark::new(page, pane, piece, Test::Steady)),
        None => completes_label(page, piece).then(|| Mark::new(page, pane, piece, Test::Exact)),
    };
    page.pieces(at, range).filter(describes_pane).filter_map(mark).take(MARKS_PER_ANCHOR).collect()
}

/// A row such as "Name | Ann", in a table that describes one record and so has no row of column names.
fn is_property(page: &Page, row: usize) -> bool {
    let has_heading_and_value = |row: usize| {
        let mut cells = page.children(row).map(|cell| &*page.node(cell).role);
        cells.next().is_some_and(|first| first.ends_with("header")) && cells.any(|role| role == "cell")
    };
    let table = page.ancestors(row).take(2).find(|&up| page.node(up).role == "table");
    let first = table.and_then(|table| page.subtree(table).find(|&node| page.node(node).role == "row"));
    has_heading_and_value(row) && first.is_some_and(has_heading_and_value)
}

/// A toolbar often stands above the title of the record that it acts on.
fn heading_below_toolbar(page: &Page, at: usize, pane: usize, start: usize) -> Option<Mark> {
    let first = anchor::lead(page, at, start..page.subtree(pane).end)?;
    let in_item = page.ancestors(first).take_while(|&up| up != pane).any(|up| page.node(up).is_item());
    (page.is_in_heading(first) && !in_item).then(|| Mark::new(page, pane, first, Test::Steady))
}
