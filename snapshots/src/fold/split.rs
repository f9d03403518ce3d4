//! Cutting the hidden runs of lines into folds, along the page's own seams.

use std::ops::Range;

use crate::{
    Page,
    lines::{Kind, Line},
};

/// About what one opened fold can show.
const OPENING_LINES: usize = 120;
const SMALLEST_FOLD: usize = 4;
const MOST_CUTS: usize = 14;

/// How clearly the page parts before a line; lower is clearer.
type Seam = u32;
const LANDMARK: Seam = 0;
const TOP_HEADINGS: Seam = 2;
/// Below every heading level. The depth in the tree is added to it.
const STRUCTURE: Seam = 10;

/// Makes up to `spare` cuts in `gaps`, always in the longest fold that has a reason to be cut.
pub(super) fn into_folds(
    page: &Page,
    lines: &[Line],
    gaps: Vec<Range<usize>>,
    spare: usize,
) -> Vec<Range<usize>> {
    let with_cut = |fold: Range<usize>| (best_cut(page, lines, &fold), fold);
    let mut folds: Vec<_> = gaps.into_iter().map(with_cut).collect();
    for _ in 0..spare.min(MOST_CUTS) {
        let cuttable =
            folds.iter().enumerate().filter_map(|(index, (cut, fold))| Some((index, (*cut)?, fold.clone())));
        let Some((index, (_, cut), fold)) =
            cuttable.max_by_key(|(_, (seam, _), fold)| (*seam == LANDMARK, fold.len()))
        else {
            break;
        };
        folds.splice(index..=index, [fold.start..cut, cut..fold.end].map(with_cut));
    }
    folds.into_iter().map(|(_, fold)| fold).collect()
}

fn best_cut(page: &Page, lines: &[Line], fold: &Range<usize>) -> Option<(Seam, usize)> {
    let middle = fold.start + fold.len() / 2;
    let cuts = (fold.start + SMALLEST_FOLD..=fold.end.checked_sub(SMALLEST_FOLD)?)
        .map(|at| (seam(page, lines, at), at));
    // Away from headings, a cut near an end would leave the bulk as it was.
    let useful = cuts.filter(|&(seam, at)| seam < STRUCTURE || at.abs_diff(middle) <= fold.len() / 4);
    let (seam, at) = useful.min_by_key(|&(seam, at)| (seam, at.abs_diff(middle)))?;
    let worth_it =
        seam == LANDMARK || fold.len() > if seam <= TOP_HEADINGS { OPENING_LINES / 3 } else { OPENING_LINES };
    worth_it.then_some((seam, at))
}

fn seam(page: &Page, lines: &[Line], at: usize) -> Seam {
    let (before, here) = (lines[at - 1].first(), lines[at].first());
    if outermost_aside(page, before) != outermost_aside(page, here) {
        return LANDMARK;
    }
    let heading =
        page.ancestors(here).find(|&up| lines[at].kind == Kind::Heading && page.node(up).is_heading());
    match heading {
        Some(heading) => Seam::from(page.node(heading).details().level.clamp(1, 9)),
        None => {
            STRUCTURE
                + page.ancestors(here).find(|&up| up <= before).map_or(0, |shared| page.node(shared).depth)
        }
    }
}

pub(crate) fn outermost_aside(page: &Page, at: usize) -> Option<usize> {
    page.ancestors(at).filter(|&up| page.node(up).is_aside()).last()
}
