//! Printing lines within a budget: the snapshot, and the body of every other reply.

use std::{cell::OnceCell, ops::Range, sync::Arc};

use crate::{
    Page, Refs, address,
    fold::{self, Fold, Order, Piece},
    lines::{self, Detail, Kind, Line},
    print::{Printer, header},
    text, tokens,
};

pub const DEFAULT_BUDGET: usize = 2000;
/// No note of eref's own has fewer.
const BYTES_IN_A_TOKEN: usize = 3;

#[derive(Clone, Debug)]
pub struct View {
    /// A part of the page that was asked for.
    pub part: Option<Range<usize>>,
    pub text: bool,
    pub urls: bool,
    /// In `o200k_base` tokens. `None` folds nothing.
    pub budget: Option<usize>,
    /// The page that the agent saw last. What this one has in common with it is only named.
    pub before: Option<Arc<Page>>,
}

impl Default for View {
    fn default() -> Self {
        View { part: None, text: false, urls: false, budget: Some(DEFAULT_BUDGET), before: None }
    }
}

impl View {
    pub(crate) fn detail(&self, text: bool) -> Detail {
        Detail { text, links: self.urls || self.budget.is_none() }
    }
}

#[derive(Debug, Default)]
pub struct Printed {
    pub text: String,
    /// Each element shown, with its number.
    pub elements: Vec<(usize, u32)>,
}

pub fn snapshot(page: &Page, refs: &mut Refs, view: &View) -> Printed {
    let range = view.part.clone().unwrap_or(page.all());
    // With nothing to work, reading is all that is left to do.
    let text = view.text || page.controls(range.clone()).next().is_none();
    let mut lines = lines::cut(page, range.clone(), view.detail(text));
    if view.part.is_none() && view.budget.is_some() && !text {
        let before = view
            .before
            .as_deref()
            .filter(|before| address::origin(&before.url) == address::origin(&page.url));
        if let Some(before) = before {
            lines = crate::fold::mark_same(page, &lines, before, refs);
        }
        lines = crate::fold::fold_runs(
            page,
            lines,
            before.filter(|before| address::route(&before.url) != address::route(&page.url)),
        );
    }
    let (heading, order) = match view.part {
        Some(_) => (String::new(), Order::AsWritten),
        None => (header(&page.title, &page.url), Order::ByUse),
    };
    let sheet = Sheet { printer: Printer { page, urls: view.urls, text }, lines: &lines, heading };
    let notes: String = page.notes_on_undrawn_rows(range).map(|note| format!("\n{note}")).collect();
    let budget = view.budget.map(|budget| budget.saturating_sub(notes.len() / BYTES_IN_A_TOKEN));
    let printed = sheet.print(refs, budget, order);
    Printed { text: printed.text + &notes, ..printed }
}

/// Lines on their way to being printed.
pub(crate) struct Sheet<'a> {
    pub printer: Printer<'a>,
    pub lines: &'a [Line],
    /// What goes before all of them.
    pub heading: String,
}

impl Sheet<'_> {
    pub fn print(&self, refs: &mut Refs, budget: Option<usize>, order: Order) -> Printed {
        let whole = || (0..self.lines.len()).map(Piece::Line).collect();
        let pieces =
            budget.and_then(|budget| self.fold_to(refs.issued(), budget, order)).unwrap_or_else(whole);
        let page = self.printer.page;
        let mut elements = Vec::new();
        let text = self.spell(&pieces, &mut |shown| match shown {
            Shown::Element(at) => {
                let number = refs.number(page, at);
                elements.push((at, number));
                number
            }
            Shown::Fold(first, last) => refs.number_fold(Fold::new(page, first, last, self.printer.text)),
        });
        Printed { text, elements }
    }

    /// The pieces that fit `budget`, or `None` if the lines fit as they are.
    fn fold_to(&self, issued: u32, budget: usize, order: Order) -> Option<Vec<Piece>> {
        // Numbers are given out only to what is shown, so lines are priced with the widest that they can get.
        let controls = self.lines.iter().map(|line| line.nodes.len()).sum::<usize>();
        // A token holds up to three digits.
        let widest = if issued as usize + controls.min(budget / 4) < 1000 {
            999
        } else {
            issued.saturating_add(controls as u32).max(999_999)
        };
        let drafts = vec![OnceCell::new(); self.lines.len()];
        let draft =
            |at: usize| -> &String { drafts[at].get_or_init(|| self.line(at, &mut |_| widest) + "\n") };
        let costs = vec![OnceCell::new(); self.lines.len()];
        let cost = |at: usize| *costs[at].get_or_init(|| tokens::count_line(draft(at)));
        let stays_within = |price: &dyn Fn(usize) -> usize| {
            (0..self.lines.len())
                .try_fold(0, |sum, at| Some(sum + price(at)).filter(|&sum| sum <= budget))
                .is_some()
        };
        let fits = |pieces: &[Piece]| {
            let text = self.spell(pieces, &mut |_| widest);
            text.len() <= budget
                || text.split_inclusive('\n').map(tokens::count_line).sum::<usize>() <= budget
        };

        let whole: Vec<Piece> = (0..self.lines.len()).map(Piece::Line).collect();
        if whole.is_empty() || ((stays_within(&|at| draft(at).len()) || stays_within(&cost)) && fits(&whole))
        {
            return None;
        }
        let mut allowed = budget.saturating_sub(tokens::count_line(&self.heading));
        loop {
            let pieces = fold::plan(self.printer.page, self.lines, &cost, allowed, order);
            if allowed == 0 || fits(&pieces) {
                return Some(pieces);
            }
            allowed = allowed * 9 / 10;
        }
    }

    fn line(&self, at: usize, number: &mut dyn FnMut(Shown) -> u32) -> String {
        let line = &self.lines[at];
        let spelled = match &line.kind {
            Kind::Fold(description) => {
                format!("e{}={description}", number(Shown::Fold(line.first(), line.last())))
            }
            Kind::Same(range) => range.clone(),
            _ => self.printer.line(line, &mut |element| number(Shown::Element(element))),
        };
        if line.sign.is_empty() { spelled } else { format!("{}{}", line.sign, spelled.replace('\n', "\n+ ")) }
    }

    fn spell(&self, pieces: &[Piece], number: &mut dyn FnMut(Shown) -> u32) -> String {
        let page = self.printer.page;
        let mut out: Vec<String> =
            [self.heading.clone()].into_iter().filter(|line| !line.is_empty()).collect();
        let mut open = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Line(at) => {
                    mark_zones(page, &mut open, zones(page, self.lines[*at].first()), &mut out);
                    out.push(self.line(*at, number));
                }
                Piece::Fold(range) => {
                    let lines = &self.lines[range.clone()];
                    let (first, last) = (lines[0].first(), lines.iter().map(Line::last).max().unwrap_or(0));
                    let mut around = zones(page, first);
                    around.retain(|&zone| page.subtree(zone).contains(&last));
                    mark_zones(page, &mut open, around, &mut out);
                    let sign = lines[0].sign;
                    out.push(format!(
                        "{sign}e{}={}",
                        number(Shown::Fold(first, last)),
                        fold::describe(page, lines)
                    ));
                }
            }
        }
        mark_zones(page, &mut open, Vec::new(), &mut out);
        out.join("\n")
    }
}

enum Shown {
    Element(usize),
    /// A fold, by its first and last node.
    Fold(usize, usize),
}

/// The dialogs and iframes around a node, outermost first.
fn zones(page: &Page, at: usize) -> Vec<usize> {
    let mut zones: Vec<_> = page
        .ancestors(at)
        .filter(|&up| page.node(up).is_dialog() || page.node(up).role == "iframe")
        .collect();
    zones.reverse();
    zones
}

/// Closes and opens `<dialog>` and `<iframe>` marks until just `wanted` are open.
fn mark_zones(page: &Page, open: &mut Vec<usize>, wanted: Vec<usize>, out: &mut Vec<String>) {
    let kind = |zone: usize| if page.node(zone).is_dialog() { "dialog" } else { "iframe" };
    let kept = open.iter().zip(&wanted).take_while(|(a, b)| a == b).count();
    out.extend(open[kept..].iter().rev().map(|&zone| format!("</{}>", kind(zone))));
    out.extend(wanted[kept..].iter().map(|&zone| match &*page.node(zone).name {
        "" => format!("<{}>", kind(zone)),
        name => format!("<{} {}>", kind(zone), text::quote(name, 40)),
    }));
    *open = wanted;
}
