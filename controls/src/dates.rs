//! Giving a date, a time or a range to a picker: by typing if it takes that, and otherwise by its calendar or wheels.

use std::time::Duration;

use eref_snapshots::{Flags, Key, Page};

use crate::{
    calendar::{day_in, months_in},
    facts::Field,
    judge::Entry,
    moments::{self, Moment, month_named_in},
    options::{self, Row},
    outcome::{Failure, Outcome},
    popup::Popup,
    wheels,
    worker::{ANSWER_TIME, Wait, Worker},
};

/// A panel with fewer rows is a list of suggestions, and no picker.
const FEWEST_CELLS: usize = 12;

impl Worker<'_> {
    pub async fn enter_moments(
        &mut self,
        control: Key,
        field: &Field,
        text: &str,
        moments: &[Moment],
    ) -> Outcome {
        let pair = self.pair_of(control, field);
        let fields = if moments.len() == 2 { pair.clone() } else { vec![control] };
        let mut popup = Popup::of(self, control, field);
        if field.is_typable() {
            let entry = Entry { before: field.text.clone(), is_code: false, page: self.page.clone() };
            let typed = self.type_moments(&mut popup, &fields, text, moments).await?;
            let mut is_half = false;
            for &other in pair.iter().filter(|other| !fields.contains(other)) {
                is_half |= self.field(other).await?.shown().is_empty();
            }
            let cells =
                popup.nodes(&self.page).into_iter().filter(|&at| self.page.node(at).is_text()).count();
            if is_half || cells < FEWEST_CELLS {
                let now = self.field(control).await?;
                self.note = entry.judge(&now, &now.text, &typed, &self.page)?;
                return Ok(());
            }
            self.commit_typed(&mut popup, moments).await?;
            if self.shows_moments(&fields, moments).await? {
                return Ok(());
            }
            popup = Popup::of(self, control, field);
        }
        self.is_finished = false;
        if !popup.open(self).await? {
            let holds = Some(self.field(control).await?.shown());
            return Err(
                if field.is_typable() { Failure::Rejected { holds } } else { Failure::Readonly }.into()
            );
        }
        let picked = self.pick_moments(&mut popup, moments).await;
        popup.shut_on_failure(self, picked).await?;
        popup.confirm(self, true).await?;
        popup.shut(self).await?;
        let mut wait = Wait::of(ANSWER_TIME);
        while !self.shows_moments(&fields, moments).await? {
            if !self.again(&mut wait).await? {
                return Err(Failure::NotKept { holds: self.shown_by(&fields).await? }.into());
            }
        }
        Ok(())
    }

    /// The start and end of a range, or the one field.
    fn pair_of(&self, control: Key, field: &Field) -> Vec<Key> {
        let page = &self.page;
        let is_inside = |&at: &usize| {
            page.node(at).is(Flags::TAKES_TEXT)
                && page.key(at).document == control.document
                && field.widget.has(page.node(at).rect().centre())
        };
        let fields: Vec<Key> = page.all().filter(is_inside).map(|at| page.key(at)).collect();
        if fields.len() == 2 && fields.contains(&control) { fields } else { vec![control] }
    }

    async fn shown_by(&mut self, fields: &[Key]) -> Outcome<String> {
        let mut shown = Vec::new();
        for &field in fields {
            shown.push(self.field(field).await?.shown());
        }
        Ok(shown.join(" - "))
    }

    async fn shows_moments(&mut self, fields: &[Key], moments: &[Moment]) -> Outcome<bool> {
        Ok(moments::are_shown(&self.shown_by(fields).await?, moments))
    }

    /// Gives the text that the first field got.
    async fn type_moments(
        &mut self,
        popup: &mut Popup,
        fields: &[Key],
        text: &str,
        moments: &[Moment],
    ) -> Outcome<String> {
        let mut typed = Vec::new();
        for (index, &control) in fields.iter().enumerate() {
            let field = self.field(control).await?;
            let own = Some(&moments[index]).filter(|_| fields.len() == moments.len());
            typed.push(own.map_or(text.into(), |own| own.as_asked(&field.hints).unwrap_or(own.text.clone())));
            self.replace_all(control, &field, &typed[index]).await?;
            let mut wait = Wait::of(if field.opens_picker { ANSWER_TIME } else { Duration::ZERO });
            popup.notice(self).await?;
            while !popup.is_shown(&self.page) && self.again(&mut wait).await? {
                popup.notice(self).await?;
            }
            popup.note_buttons(&self.page);
            if index + 1 < fields.len() {
                popup.confirm(self, false).await?;
            }
        }
        Ok(typed.swap_remove(0))
    }

    /// Enter would do it too, but may also submit the form.
    async fn commit_typed(&mut self, popup: &mut Popup, moments: &[Moment]) -> Outcome {
        let months = months_in(popup, &self.page);
        let day = <[u32; 3]>::try_from(&moments[moments.len() - 1].date[..]).ok();
        let has_followed = match day.and_then(|day| day_in(&months, day)) {
            Some(cell) => self.tab.part(cell).await?.is_marked,
            None => {
                months.is_empty()
                    && popup.nodes(&self.page).iter().any(|&at| self.page.node(at).is(Flags::CURRENT))
            }
        };
        // The OK of a panel that has not followed the typing would put its own date in the field.
        if has_followed {
            popup.confirm(self, true).await?;
        }
        if popup.is_open(self).await? {
            self.leave(popup.control).await?;
        }
        popup.shut(self).await
    }

    async fn pick_moments(&mut self, popup: &mut Popup, moments: &[Moment]) -> Outcome {
        for (index, moment) in moments.iter().enumerate() {
            if !wheels::all_in(popup, &self.page).is_empty() {
                self.turn_to_moment(popup, moment).await?;
                continue;
            }
            match moment.date[..] {
                [year, month, day] => {
                    let mut wait = Wait::of(ANSWER_TIME);
                    while months_in(popup, &self.page).is_empty() && self.again(&mut wait).await? {}
                    self.click_day(popup, [year, month, day], &moment.text, index > 0).await?;
                }
                [year, month] => self.click_month(popup, year, month, &moment.text).await?,
                _ => {}
            }
            if !moment.time.is_empty() {
                self.click_time(popup, moment).await?;
            }
            if index + 1 < moments.len() {
                self.is_finished = false;
                if !moment.time.is_empty() {
                    popup.confirm(self, false).await?;
                }
            }
        }
        Ok(())
    }

    async fn turn_to_moment(&mut self, popup: &Popup, moment: &Moment) -> Outcome {
        let count = wheels::all_in(popup, &self.page).len();
        let parts = moment.date.iter().chain(&moment.time).map(u32::to_string);
        let parts: Vec<String> = if count == 1 { vec![moment.text.clone()] } else { parts.collect() };
        if parts.len() < count {
            return Err(no_day(&moment.text));
        }
        for (index, part) in parts.iter().take(count).enumerate() {
            let month = moment.date.get(1).copied().filter(|_| index == 1);
            self.turn_wheel(popup, index, part, &|row| {
                month.is_some() && month_named_in(&row.label) == month
            })
            .await?;
        }
        Ok(())
    }

    /// A panel of months has its year over it, between two arrows.
    async fn click_month(&mut self, popup: &Popup, year: u32, month: u32, value: &str) -> Outcome {
        let years_to_go = |page: &Page| {
            let mut figures = popup
                .layers(page)
                .into_iter()
                .flat_map(|at| moments::figures(&page.text_of(page.subtree(at))));
            figures.find(|figure| (1000..10_000).contains(figure)).map(|shown| year as i32 - shown as i32)
        };
        while let Some(years) = years_to_go(&self.page).filter(|years| *years != 0) {
            let arrow =
                self.arrows(popup, years.signum() as i8).await?.first().ok_or_else(|| no_day(value))?.0;
            self.click(arrow, false).await?;
            let mut wait = Wait::of(ANSWER_TIME);
            while years_to_go(&self.page).is_none_or(|now| now.abs() >= years.abs()) {
                if !self.again(&mut wait).await? {
                    return Err(no_day(value));
                }
            }
        }
        let is_month =
            |row: &Row| month_named_in(&row.label) == Some(month) || row.label == format!("{month}月");
        let cell = popup.rows(&self.page).into_iter().find(is_month).ok_or_else(|| no_day(value))?;
        self.click(cell.key, true).await
    }

    /// In one list of times, or in columns of hours, minutes and seconds.
    async fn click_time(&mut self, popup: &Popup, moment: &Moment) -> Outcome {
        let rows = |page: &Page| {
            let is_time =
                |row: &Row| !row.is_in_table && row.label.chars().all(|c| c.is_ascii_digit() || c == ':');
            popup.rows(page).into_iter().filter(is_time).collect::<Vec<_>>()
        };
        let whole = moment.text.rsplit([' ', 'T']).next().unwrap_or_default();
        if let Some(row) = options::named(&rows(&self.page), whole).pop() {
            return self.click(row.key, true).await;
        }
        let mut edge = i32::MIN;
        for part in &moment.time {
            let column = options::column_after(&rows(&self.page), edge);
            let row = options::named(&column, &part.to_string()).pop().ok_or_else(|| no_day(&moment.text))?;
            edge = row.rect.right();
            self.click(row.key, false).await?;
        }
        Ok(())
    }
}

fn no_day(value: &str) -> crate::Stop {
    Failure::NoDay { value: value.into() }.into()
}
