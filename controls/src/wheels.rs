//! Wheel pickers: columns that slide behind a window, where the row in the middle is the one chosen.

use eref_snapshots::{Key, Page};

use crate::{
    options::{self, Row},
    outcome::{Failure, Outcome},
    popup::Popup,
    tab::{Caret, Edit, Input, Spot},
    worker::{ANSWER_TIME, Wait, Worker},
};

/// The window of each wheel, from left to right.
pub(crate) fn all_in(popup: &Popup, page: &Page) -> Vec<Key> {
    let mut wheels: Vec<usize> =
        popup.nodes(page).into_iter().filter(|&at| page.node(at).is_wheel()).collect();
    wheels.sort_by_key(|&at| page.node(at).rect().left);
    wheels.into_iter().map(|at| page.key(at)).collect()
}

impl Worker<'_> {
    /// One value for each wheel. Gives the labels of their rows.
    pub async fn turn_wheels(&mut self, popup: &Popup, given: &[String]) -> Outcome<Vec<String>> {
        let values = match (all_in(popup, &self.page).len(), given) {
            (1, _) => vec![given.join(" ")],
            (_, [all]) => {
                all.split([' ', '/', '>', ':']).filter(|it| !it.is_empty()).map(String::from).collect()
            }
            _ => given.to_vec(),
        };
        let mut labels = Vec::new();
        for (index, value) in values.iter().enumerate() {
            labels.push(self.turn_wheel(popup, index, value, &|_| false).await?);
        }
        Ok(labels)
    }

    /// Brings the row that `value` names, or else the one that `is_meant`, to the middle of a wheel.
    pub async fn turn_wheel(
        &mut self,
        popup: &Popup,
        index: usize,
        value: &str,
        is_meant: &(dyn Fn(&Row) -> bool + Sync),
    ) -> Outcome<String> {
        let (mut distance, mut has_tapped) = (i32::MAX, false);
        loop {
            let (rows, window) = self.wheel(popup, index);
            let mut named = options::named(&rows, value);
            if named.is_empty() {
                named.extend(rows.iter().filter(|row| is_meant(row)).cloned());
            }
            let row = match &named[..] {
                [row] => row,
                [] => {
                    let options = rows.into_iter().map(|row| row.label).collect();
                    return Err(Failure::NoOption { value: value.into(), options, chosen: Vec::new() }.into());
                }
                _ => return Err(Failure::Twins { value: value.into(), values: Vec::new() }.into()),
            };
            let off = |row: &Row| (row.rect.middle() - window.middle()).abs();
            if off(row) < row.rect.height / 2 {
                return Ok(row.label.clone());
            }
            if self.tab.part(row.key).await?.is_disabled {
                return Err(Failure::OptionDisabled { value: value.into() }.into());
            }
            let in_window =
                rows.iter().filter(|other| off(other) <= (window.height - other.rect.height) / 2 + 2);
            let nearest = in_window.min_by_key(|other| (other.rect.middle() - row.rect.middle()).abs());
            match nearest {
                Some(nearest) if nearest.key != row.key && !has_tapped => {
                    has_tapped = true;
                    self.send(row.key, Input::Edit(Caret::Untouched, Edit::Tap)).await?;
                }
                Some(nearest) if off(row) < distance => {
                    distance = off(row);
                    self.send(nearest.key, Input::Click(Spot::Anywhere)).await?;
                }
                _ => return Err(Failure::WheelStuck.into()),
            }
            self.let_wheel_rest(popup, index).await?;
        }
    }

    fn wheel(&self, popup: &Popup, index: usize) -> (Vec<Row>, eref_snapshots::Rect) {
        let wheel = all_in(popup, &self.page).get(index).and_then(|&wheel| self.page.index_of(wheel));
        wheel.map(|at| (options::rows_in(&self.page, &[at]), self.page.node(at).rect())).unwrap_or_default()
    }

    async fn let_wheel_rest(&mut self, popup: &Popup, index: usize) -> Outcome {
        let (mut wait, mut last) = (Wait::of(ANSWER_TIME * 2), None);
        loop {
            let now = self.wheel(popup, index).0.first().map(|row| row.rect);
            if std::mem::replace(&mut last, now) == now || !self.again(&mut wait).await? {
                return Ok(());
            }
        }
    }
}
