//! Folds: parts of a page that a reply names instead of printing.

mod name;
mod plan;
mod runs;
mod same;
mod split;

use std::ops::Range;

pub(crate) use self::{
    name::{describe, frame_name, list_names, list_rows},
    plan::{Order, plan},
    runs::fold_runs,
    same::mark_same,
    split::outermost_aside,
};
pub(crate) use crate::folded::Fold;

/// A part of a reply: one line, or a run of lines behind a fold.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Piece {
    Line(usize),
    Fold(Range<usize>),
}
