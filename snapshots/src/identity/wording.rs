//! All that a row said, figures included. Those may tick, but they also tell one "Refund" from the next, so
//! they settle the cases that its marks leave in doubt.

use super::anchor;
use crate::{Page, rows::Reach, steady};

const MOST_TEXTS: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Wording {
    reach: Reach,
    texts: Vec<String>,
    /// The first that names anything, if it holds a figure.
    figured_lead: Option<String>,
    /// Where those words lead, if they are a link: to the record, as a rule.
    link: String,
    /// How the rows on either side began.
    neighbours: [Option<String>; 2],
}

impl Wording {
    pub fn of(page: &Page, at: usize, reach: Reach) -> Self {
        let figured_lead = lead(page, at, reach).and_then(|piece| {
            Some(steady::without_clocks(page.said(piece))).filter(|words| page.steady(piece) != Some(words))
        });
        let neighbours = neighbours(page, at, reach).map(|name| name.map(Into::into));
        Self {
            reach,
            texts: texts(page, at, reach).into_iter().map(Into::into).collect(),
            figured_lead,
            link: link(page, at, reach).into(),
            neighbours,
        }
    }

    /// Whether the differences in the row of `at` may be ticks. A figure among its first words is one only if
    /// the row has kept its place; if the row goes `by_name_alone`, another is one unless the list is another.
    pub fn allows(&self, page: &Page, at: usize, by_name_alone: bool) -> bool {
        if link(page, at, self.reach) != self.link {
            return false;
        }
        if self.figured_lead.is_none() && !by_name_alone {
            return true;
        }
        let (then, now) =
            (self.neighbours.each_ref().map(Option::as_deref), neighbours(page, at, self.reach));
        if now == then || now.iter().zip(then).any(|(now, then)| now.is_some() && *now == then) {
            return true;
        }
        let keeps_lead = self.figured_lead.as_ref().is_none_or(|words| {
            lead(page, at, self.reach).is_some_and(|piece| steady::without_clocks(page.said(piece)) == *words)
        });
        let is_other_list = || {
            let mut names = page.twins(at).iter().filter_map(|&twin| name(page, twin, self.reach));
            then != [None; 2] && now != [None; 2] && !names.any(|name| then.contains(&Some(name)))
        };
        keeps_lead && !(by_name_alone && self.distance(page, at) > 0 && is_other_list())
    }

    /// How many of these texts the row of `at` lacks.
    pub fn distance(&self, page: &Page, at: usize) -> usize {
        let now = texts(page, at, self.reach);
        self.texts.iter().filter(|text| !now.contains(&text.as_str())).count()
    }
}

fn texts(page: &Page, at: usize, reach: Reach) -> Vec<&str> {
    let row = page.within_reach(at, reach).map_or(0..0, |(_, row)| row);
    page.pieces(at, row).take(MOST_TEXTS).map(|piece| page.said(piece)).collect()
}

fn lead(page: &Page, at: usize, reach: Reach) -> Option<usize> {
    anchor::lead(page, at, page.within_reach(at, reach)?.1)
}

fn link(page: &Page, at: usize, reach: Reach) -> &str {
    lead(page, at, reach)
        .and_then(|piece| page.owner(piece))
        .map_or("", |link| &page.node(link).details().url)
}

fn name(page: &Page, at: usize, reach: Reach) -> Option<&str> {
    page.steady(lead(page, at, reach)?)
}

fn neighbours(page: &Page, at: usize, reach: Reach) -> [Option<&str>; 2] {
    let (before, after) = page.neighbouring_twins(at);
    [before, after].map(|twin| name(page, twin?, reach))
}
