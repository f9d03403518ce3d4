//! Choosing the lines that a reply shows when not all of them fit.

use std::ops::Range;

use super::{Piece, split};
use crate::{
    Flags, Page,
    lines::{Kind, Line},
};

/// About what a fold's line costs.
pub(super) const FOLD_TOKENS: usize = 18;
/// A form with more lines than this is taken field by field.
const WHOLE_FORM_LINES: usize = 80;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    /// A modal, what is in view, forms, then the start of the main content.
    ByUse,
    /// From the top, as for a part that was asked for.
    AsWritten,
}

struct Planner<'a> {
    page: &'a Page,
    lines: &'a [Line],
    cost: &'a dyn Fn(usize) -> usize,
    shown: Vec<bool>,
    /// The tokens of the shown lines, and of one fold for each gap between them.
    spent: usize,
}

/// Lines and folds that cover all of `lines` in about `budget` tokens. `cost` prices a line.
pub(crate) fn plan(
    page: &Page,
    lines: &[Line],
    cost: &dyn Fn(usize) -> usize,
    budget: usize,
    order: Order,
) -> Vec<Piece> {
    let mut planner = Planner { page, lines, cost, shown: vec![false; lines.len()], spent: FOLD_TOKENS };
    // The rest is kept for cutting the gaps into folds that are worth naming.
    let needed = budget * 85 / 100;
    match order {
        Order::AsWritten => planner.show_while(needed, |_| true),
        Order::ByUse => planner.show_by_use(needed, budget * 32 / 100),
    }
    planner.show_gaps_cheaper_than_a_fold();
    if order == Order::AsWritten {
        // Opening a fold must bring something to light, whatever the budget.
        planner.shown[0] = true;
    }
    let spare = budget.saturating_sub(planner.spent) / FOLD_TOKENS;
    let mut folds = split::into_folds(page, lines, planner.gaps(), spare).into_iter().peekable();
    let mut pieces = Vec::new();
    for at in 0..lines.len() {
        let fold = folds.next_if(|fold| fold.start == at).map(Piece::Fold);
        pieces.extend(fold.or(planner.shown[at].then_some(Piece::Line(at))));
    }
    pieces
}

impl Planner<'_> {
    /// `needed` bounds what the agent is likely to need, and `ample` what is only nice to have:
    /// filling the whole budget with links that nobody asked for would waste it.
    fn show_by_use(&mut self, needed: usize, ample: usize) {
        let page = self.page;
        let in_modal = |line: &Line| page.ancestors(line.first()).any(|up| page.node(up).is(Flags::MODAL));
        let is_main = |line: &Line| !page.ancestors(line.first()).any(|up| page.node(up).is_aside());
        self.show_while(needed, |line| in_modal(line) && !line.is_prose(page));
        self.show_while(needed, in_modal);
        // What lies behind a modal cannot be worked until that closes.
        let needed = if self.shown.contains(&true) { ample } else { needed };
        self.show_while(needed, |line| line.kind == Kind::Alert);
        self.show_while(needed, |line| line.is_in_view(page) && is_main(line) && !line.is_prose(page));
        self.show_while(needed, |line| matches!(line.kind, Kind::Same(_)));
        self.show_while(needed, |line| line.is_in_view(page));
        self.show_forms(needed);
        let first_in_view = self.lines.iter().find(|line| line.is_in_view(page) && is_main(line));
        let from = first_in_view.map_or(0, Line::first);
        self.show_while(ample, |line| line.first() >= from && is_main(line));
    }

    /// Shows the wanted lines in order, up to the first that does not fit.
    fn show_while(&mut self, limit: usize, wanted: impl Fn(&Line) -> bool) {
        for at in 0..self.lines.len() {
            if !self.shown[at] && wanted(&self.lines[at]) && !self.show(at..at + 1, limit) {
                return;
            }
        }
    }

    /// Shows each form whole, or not at all.
    fn show_forms(&mut self, limit: usize) {
        let mut at = 0;
        while at < self.lines.len() && self.spent + FOLD_TOKENS < limit {
            let line = &self.lines[at];
            if line.record.is_none()
                && line.controls(self.page).any(|control| self.page.node(control).is_field())
            {
                let form = self.form_around(at);
                at = form.end - 1;
                self.show(form, limit);
            }
            at += 1;
        }
    }

    /// The lines of a field's form; without one, the field with the heading before and the button after it.
    fn form_around(&self, at: usize) -> Range<usize> {
        let (page, lines) = (self.page, self.lines);
        let form = page.ancestors(lines[at].first()).find(|&up| page.node(up).role == "form");
        let line_at = |node: usize| lines.partition_point(|line| line.first() < node);
        let whole = form.map(|form| line_at(form)..line_at(page.subtree(form).end));
        let mut range = whole.filter(|whole| whole.len() <= WHOLE_FORM_LINES).unwrap_or_else(|| {
            let has_button = lines.get(at + 1).is_some_and(|next| page.node(next.first()).role == "button");
            at..at + 1 + usize::from(has_button)
        });
        if range.start > 0 && lines[range.start - 1].kind == Kind::Heading {
            range.start -= 1;
        }
        range
    }

    fn show(&mut self, range: Range<usize>, limit: usize) -> bool {
        let around = range.start.saturating_sub(1)..(range.end + 1).min(self.lines.len());
        let gaps_now = self.shown[around.clone()].chunk_by(|a, b| a == b).filter(|run| !run[0]).count();
        let gaps_then = around.filter(|at| !range.contains(at) && !self.shown[*at]).count();
        let lines: usize = range.clone().filter(|&at| !self.shown[at]).map(self.cost).sum();
        let spent = (self.spent + lines + gaps_then * FOLD_TOKENS).saturating_sub(gaps_now * FOLD_TOKENS);
        if spent <= limit {
            self.spent = spent;
            self.shown[range].fill(true);
        }
        spent <= limit
    }

    fn show_gaps_cheaper_than_a_fold(&mut self) {
        for gap in self.gaps().into_iter().filter(|gap| gap.len() <= 3) {
            self.show(gap, self.spent);
        }
    }

    fn gaps(&self) -> Vec<Range<usize>> {
        let mut start = 0;
        let runs = self.shown.chunk_by(|a, b| a == b).map(|run| {
            start += run.len();
            (run[0], start - run.len()..start)
        });
        runs.filter(|(shown, _)| !shown).map(|(_, gap)| gap).collect()
    }
}
