//! Finding a day in a calendar, by the month written over it and the run of its figures.

use eref_snapshots::{Flags, Key, Page, Rect};

use crate::{
    moments::{self, month_in},
    outcome::{Failure, Outcome},
    popup::Popup,
    tab::{Input, Scroll},
    worker::{ANSWER_TIME, Wait, Worker},
};

/// Ten years by the month.
const MOST_TURNS: usize = 120;
const SHORTEST_MONTH: usize = 28;
const LARGEST_ARROW: i32 = 64;

pub(crate) struct Month {
    /// Counted from the year 0.
    number: i32,
    days: Vec<Key>,
    rect: Rect,
}

/// The months on show. The days of each run from a 1 for as long as they count up, seven to a line.
pub(crate) fn months_in(popup: &Popup, page: &Page) -> Vec<Month> {
    let nodes = popup.nodes(page);
    let day = |&at: &usize| {
        let digits = Some(page.node(at)).filter(|node| node.is_text())?.name.trim_end_matches('日');
        Some((digits.parse::<usize>().ok().filter(|day| *day <= 31)?, cell_of(page, at)?))
    };
    let figures: Vec<(usize, usize)> = nodes.iter().filter_map(day).collect();
    let (mut months, mut index, mut start) = (Vec::new(), 0, 0);
    while index < figures.len() {
        let mut days: Vec<usize> = Vec::new();
        // A week's number may stand between two days, and a month's number before the first.
        while let Some(skip) =
            [1, 0].into_iter().find(|skip| figures.get(index + skip).is_some_and(|it| it.0 == days.len() + 1))
        {
            days.push(figures[index + skip].1);
            index += skip + 1;
        }
        index += usize::from(days.is_empty());
        let rect = |day: usize| page.node(days[day]).rect();
        if days.len() >= SHORTEST_MONTH && rect(0).shares_column(rect(7)) && !rect(0).shares_column(rect(1)) {
            let number = heading_of(page, &nodes, start, &days);
            let whole = (0..days.len()).fold(Rect::default(), |all, day| all.union(rect(day)));
            months.extend(number.map(|number| Month {
                number,
                days: days.iter().map(|&at| page.key(at)).collect(),
                rect: whole,
            }));
            start = days[days.len() - 1];
        }
    }
    months
}

fn cell_of(page: &Page, figure: usize) -> Option<usize> {
    let is_cell = |&up: &usize| page.node(up).is_cell() || page.node(up).is_control();
    let is_small = |&up: &usize| page.subtree(up).filter(|&it| page.node(it).is_text()).count() <= 3;
    page.ancestors(figure).take(3).take_while(is_small).find(is_cell).or(page.parent(figure))
}

/// The month in the grid's name, or in the nearest words over it that come after the node `start`.
fn heading_of(page: &Page, nodes: &[usize], start: usize, days: &[usize]) -> Option<i32> {
    let grid = page.ancestors(days[0]).find(|&up| page.subtree(up).contains(&days[days.len() - 1]))?;
    let says = |at: usize| {
        let node = page.node(at);
        if node.is_text() {
            &*node.name
        } else if node.role == "button" {
            ""
        } else {
            node.value()
        }
    };
    page.lineage(grid).take_while(|up| nodes.contains(up)).find_map(|around| {
        let over = (around.max(start)..grid).filter(|&at| {
            !page.ancestors(at).take(3).any(|up| page.node(up).role == "cell" && says(at).len() < 3)
        });
        let own =
            Some(page.node(around)).filter(|node| node.is_table()).and_then(|grid| month_in(&grid.name));
        own.or_else(|| month_in(&over.map(says).collect::<Vec<_>>().join(" ")))
    })
}

/// The cell of a day, if its month is on show.
pub(crate) fn day_in(months: &[Month], [year, month, day]: [u32; 3]) -> Option<Key> {
    let shown = months.iter().find(|shown| shown.number == (year * 12 + month) as i32 - 1)?;
    shown.days.get((day as usize).checked_sub(1)?).copied()
}

impl Worker<'_> {
    /// The arrows that turn a calendar one way, from the outermost, which goes furthest, inwards.
    pub async fn arrows(&mut self, popup: &Popup, way: i8) -> Outcome<Vec<(Key, Rect)>> {
        let page = self.page.clone();
        let may_be_arrow = |&at: &usize| {
            let node = page.node(at);
            node.is_control()
                && !node.is(Flags::DISABLED)
                && node.rect().width.max(node.rect().height) < LARGEST_ARROW
                && moments::figures(&page.text_of(page.subtree(at))).is_empty()
        };
        let mut arrows = Vec::new();
        for at in popup.nodes(&page).into_iter().filter(may_be_arrow).collect::<Vec<_>>() {
            if self.tab.part(page.key(at)).await?.turns == way {
                arrows.push((page.key(at), page.node(at).rect()));
            }
        }
        arrows.sort_by_key(|(_, rect)| -rect.left * i32::from(way));
        Ok(arrows)
    }

    /// Turns or scrolls a calendar until it shows the day, and clicks that. `is_end` of a range.
    pub async fn click_day(&mut self, popup: &Popup, day: [u32; 3], value: &str, is_end: bool) -> Outcome {
        let goal = (day[0] * 12 + day[1]) as i32 - 1;
        // Where the two months of a range turn by themselves, the first is for its start and the second for its end.
        let mut is_apart = false;
        if let [first, second] = &months_in(popup, &self.page)[..] {
            let inner = self.arrows(popup, if is_end { -1 } else { 1 }).await?;
            is_apart =
                inner.iter().any(|(_, arrow)| arrow.gap_across(if is_end { second } else { first }.rect) < 0);
        }
        let own = |page: &Page| {
            let mut months = months_in(popup, page);
            if is_apart && months.len() > 1 { vec![months.swap_remove(usize::from(is_end))] } else { months }
        };
        // How many months the outermost arrow turns, once that has been seen.
        let mut stride = 12;
        for _ in 0..MOST_TURNS {
            let months = own(&self.page);
            if let Some(cell) = day_in(&months, day) {
                if self.tab.part(cell).await?.is_disabled {
                    return Err(Failure::OptionDisabled { value: value.into() }.into());
                }
                return self.click(cell, true).await;
            }
            let Some(&Month { number: from, rect, .. }) = months.first().filter(|it| it.number != goal)
            else {
                break;
            };
            let mut arrows = self.arrows(popup, (goal - from).signum() as i8).await?;
            arrows.retain(|(_, arrow)| !is_apart || arrow.gap_across(rect) < 0);
            let is_far = (goal - from).abs() > stride / 2 || arrows.len() < 2;
            let mut wait = Wait::of(ANSWER_TIME);
            let Some(&(arrow, _)) = arrows.get(usize::from(!is_far)) else {
                self.scroll_to_month(popup, goal, months[0].days[0]).await?;
                while day_in(&own(&self.page), day).is_none() && self.again(&mut wait).await? {}
                if day_in(&own(&self.page), day).is_some() { continue } else { break }
            };
            self.click(arrow, false).await?;
            let turned = |page: &Page| own(page).first().map_or(0, |now| (now.number - from).abs());
            while turned(&self.page) == 0 && self.again(&mut wait).await? {}
            match turned(&self.page) {
                0 => break,
                months if is_far => stride = months,
                _ => {}
            }
        }
        Err(Failure::NoDay { value: value.into() }.into())
    }

    /// A calendar with no arrows lists its months one under another. The first one's heading stays at the top.
    async fn scroll_to_month(&mut self, popup: &Popup, goal: i32, any_day: Key) -> Outcome {
        let page = self.page.clone();
        let is_heading = |&at: &usize| page.node(at).is_text() && month_in(&page.node(at).name) == Some(goal);
        let heading = popup.nodes(&page).into_iter().rfind(is_heading).and_then(|at| page.parent(at));
        let (element, way) = heading.map_or((any_day, Scroll::Top), |at| (page.key(at), Scroll::ToElement));
        self.send(element, Input::Scroll(way)).await.map(drop)
    }
}
