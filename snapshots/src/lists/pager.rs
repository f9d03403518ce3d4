//! The way to a list's next rows, and what the page says of how many there are.

use once_cell::sync::Lazy;
use regex::Regex;

use super::List;
use crate::{Flags, Page, figures::pattern};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WayOn {
    /// It shows other rows in place of these.
    Next(usize),
    /// It adds rows.
    More(usize),
    /// It says "Next", but may as well be a form's.
    Unsure(usize),
}

#[derive(Debug, Default, PartialEq)]
pub struct Pager {
    pub way_on: Option<WayOn>,
    /// It shows that this is the last page.
    pub is_at_end: bool,
    pub has_earlier_pages: bool,
    /// The control that leads to the first page, or else to an earlier one.
    pub way_back: Option<usize>,
    pub total: Option<usize>,
}

/// A line of page numbers, with the controls for two of them.
#[derive(Clone, Copy)]
struct Numbers {
    current: usize,
    first: Option<usize>,
    following: Option<usize>,
}

static NEXT: Lazy<Regex> = Lazy::new(|| {
    let words = "(go to )?next( ?page)?|older( \\w+)?|下一?[页頁]|后一?页|次(へ|のページ)|다음|weiter|nächste( seite)?|suivante?|siguiente";
    pattern(&format!("^(({words})[ ›»>→]*|[›>→❯]|(chevron|arrow|angle|caret)? ?right)$"))
});
static PREVIOUS: Lazy<Regex> = Lazy::new(|| {
    let words = "(go to )?prev(ious)?( ?page)?|newer( \\w+)?|上一?[页頁]|前一?页|前へ|이전|zurück|précédente?|anterior";
    pattern(&format!("^([ ‹«<←]*({words})|[‹<←❮]|(chevron|arrow|angle|caret)? ?left)$"))
});
static MORE: Lazy<Regex> = Lazy::new(|| {
    pattern(
        "^((load|show|view|see) (\\d+ )?(more|older)\\b.{0,20}|more( \\w+)?|(点击)?(加载|查看|显示|展开)?更多.{0,4})[.… ]*$",
    )
});
static TOTAL: Lazy<Regex> = Lazy::new(|| {
    pattern(
        r"(?i)共计?\s*([\d,]+)\s*[条项个封笔]|\d\s*(?:-|–|to)\s*[\d,]+\s+of\s+([\d,]+)|total:?\s*([\d,]+)\s*(?:items|rows|records|entries)",
    )
});

impl Page {
    /// Looks in ever larger boxes around the list, as a page may have several lists with a pager each.
    pub fn pager_of(&self, list: &List) -> Pager {
        let rows = list.rows[0]..self.subtree(list.rows[list.rows.len() - 1]).end;
        let mut total = self.ancestors(rows.start).find_map(|up| self.row_count(up));
        for around in self.lineage(list.holder) {
            let is_others = |at: usize| {
                let mut outer = self.ancestors(at).take_while(|&up| up > around);
                outer.any(|up| {
                    self.node(up).is_item()
                        && self.node(up).role == "row"
                        && self.table_of(up) != Some(list.holder)
                })
            };
            let near: Vec<usize> =
                self.subtree(around).filter(|at| !rows.contains(at) && !is_others(*at)).collect();
            let said = self.join(near.iter().copied().filter(|&at| self.node(at).is_text()));
            let stated = TOTAL.captures(&said).and_then(|found| {
                found.iter().skip(1).flatten().next()?.as_str().replace(',', "").parse().ok()
            });
            let pager = self.pager_among(&near, rows.end);
            // Further off, a total may be another list's.
            total = total.or(stated.filter(|_| pager.is_some() || around + 3 > list.holder));
            if let Some(pager) = pager {
                return Pager { total, ..pager };
            }
            if self.node(around).is_dialog() || self.node(around).role == "iframe" {
                break;
            }
        }
        Pager { total, ..Pager::default() }
    }

    fn pager_among(&self, near: &[usize], end_of_rows: usize) -> Option<Pager> {
        let called = |at: usize, words: &Regex| {
            let node = self.node(at);
            [node.name.to_lowercase(), self.text_of(self.subtree(at)).to_lowercase()]
                .iter()
                .any(|name| words.is_match(name))
        };
        let is_pressable = |&at: &usize| {
            self.node(at).is_control() && !self.node(at).is_field() && !self.node(at).is(Flags::OPENS)
        };
        let controls = || near.iter().copied().filter(is_pressable);
        let is_on = |at: &usize| !self.lineage(*at).take(2).any(|up| self.node(up).is(Flags::DISABLED));
        let (next, previous) =
            (controls().rfind(|&at| called(at, &NEXT)), controls().rfind(|&at| called(at, &PREVIOUS)));
        let numbered = self.numbered_pages(near);
        let has_earlier_pages = numbered.map_or(previous.filter(is_on).is_some(), |line| line.current > 1);
        let is_sure = |at: usize| {
            let is_link = self.address(at).is_some();
            let is_in_form = self.ancestors(at).take(3).any(|up| self.node(up).role == "form");
            let names_page =
                ["page", "页", "頁"].iter().any(|word| self.node(at).name.to_lowercase().contains(word));
            is_link || names_page || numbered.is_some() || (previous.is_some() && !is_in_form)
        };
        let more = || {
            controls()
                .find(|&at| at >= end_of_rows && at < end_of_rows + 12 && called(at, &MORE))
                .filter(is_on)
        };
        let way_on = match (numbered.and_then(|line| line.following), next) {
            (Some(following), _) => Some(WayOn::Next(following)),
            (None, Some(next)) if is_on(&next) && is_sure(next) => Some(WayOn::Next(next)),
            // Among page numbers, "more" stands for those that are left out.
            (None, next) => more()
                .filter(|_| numbered.is_none())
                .map(WayOn::More)
                .or(next.filter(is_on).map(WayOn::Unsure)),
        };
        let is_pager = way_on.is_some() || numbered.is_some() || next.is_some() || previous.is_some();
        let before = previous
            .filter(|at| is_on(at) && is_sure(*at) && (next.is_some() || self.address(*at).is_some()));
        let way_back = numbered.and_then(|line| line.first).or(before).filter(|_| has_earlier_pages);
        is_pager.then_some(Pager {
            way_on,
            is_at_end: way_on.is_none(),
            has_earlier_pages,
            way_back,
            total: None,
        })
    }

    fn numbered_pages(&self, near: &[usize]) -> Option<Numbers> {
        let number = |&at: &usize| {
            Some((at, Some(self.node(at)).filter(|node| node.is_text())?.name.parse::<usize>().ok()?))
        };
        let numbers: Vec<(usize, usize)> = near.iter().filter_map(number).collect();
        let is_beside = |a: &(usize, usize), b: &(usize, usize)| {
            a.1 < b.1 && b.0 - a.0 < 12 && self.node(a.0).rect.shares_line(self.node(b.0).rect)
        };
        numbers.chunk_by(is_beside).rev().filter(|line| line.len() > 1).find_map(|line| {
            let is_marked = |&&(at, _): &&(usize, usize)| self.node(at).is(Flags::CURRENT);
            let is_off = |&&(at, _): &&(usize, usize)| {
                self.owner(at).is_none_or(|it| self.node(it).is(Flags::DISABLED))
            };
            let has_control = line.iter().any(|&(at, _)| self.owner(at).is_some());
            let counts_up = line.windows(2).any(|pair| pair[1].1 == pair[0].1 + 1);
            let &(_, current) = line
                .iter()
                .find(is_marked)
                .or_else(|| line.iter().find(is_off))
                .filter(|_| has_control && counts_up)?;
            let control_for = |wanted: usize| self.owner(line.iter().find(|(_, page)| *page == wanted)?.0);
            Some(Numbers { current, first: control_for(1), following: control_for(current + 1) })
        })
    }
}
