//! Finding the row that a value names. The site gets no search but for that value.

use std::time::Duration;

use eref_snapshots::{Flags, Key, text};

use super::{Chooser, Level};
use crate::{
    options::{self, Row},
    outcome::{Failure, Note, Outcome},
    tab::{Caret, Input, Keys, Scroll, Sent},
    worker::{ANSWER_TIME, Wait},
};

/// How long options may take to arrive from a server.
const OPTIONS_TIME: Duration = Duration::from_millis(2500);
/// How many screens of a virtual list, or branches of a tree, are looked through.
const MOST_LOOKS: usize = 80;

struct Sought<'a> {
    value: &'a str,
    level: &'a Level,
    /// Every label that was on show, for the error.
    seen: Vec<String>,
    is_searching: bool,
}

impl Chooser<'_, '_> {
    /// Looks among the rows on show, then those that typing brings up, then down the list and in shut branches.
    pub(super) async fn find(&mut self, value: &str, level: &Level) -> Outcome<Row> {
        let sought = &mut Sought { value, level, seen: Vec::new(), is_searching: false };
        self.popup.catch_up(&self.worker.page);
        let search = if matches!(level, Level::Top) { self.search_field().await? } else { None };
        let mut found = self.look(sought)?;
        match search {
            _ if found.is_some() => {}
            Some(field) => found = self.search(field, sought).await?,
            None if matches!(level, Level::Top) => {
                let mut wait = Wait::of(OPTIONS_TIME);
                while self.rows(level).is_empty() && self.worker.again(&mut wait).await? {
                    self.popup.notice(self.worker).await?;
                }
                found = self.look(sought)?;
            }
            None => found = self.await_row(sought, ANSWER_TIME * 2).await?,
        }
        if found.is_none() {
            found = self.scroll_for(sought).await?;
        }
        if found.is_none() {
            found = self.expand_for(sought).await?;
        }
        let options = std::mem::take(&mut sought.seen);
        Ok(found.ok_or(Failure::NoOption { value: value.into(), options, chosen: self.labels.clone() })?)
    }

    fn look(&self, sought: &mut Sought) -> Outcome<Option<Row>> {
        let rows = self.rows(sought.level);
        for row in &rows {
            // What a search shows may be only a notice that it found nothing.
            let is_option =
                !sought.is_searching || text::fold_case(&row.label).contains(&text::fold_case(sought.value));
            if is_option && !sought.seen.contains(&row.label) {
                sought.seen.push(row.label.clone());
            }
        }
        let mut named = options::named(&rows, sought.value);
        if named.len() > 1 && matches!(sought.level, Level::Top) && !named[0].is_in_tree {
            named = options::column_after(&named, i32::MIN);
        }
        match named.len() {
            0 | 1 => Ok(named.pop()),
            _ => Err(Failure::Twins { value: sought.value.into(), values: Vec::new() }.into()),
        }
    }

    async fn await_row(&mut self, sought: &mut Sought<'_>, patience: Duration) -> Outcome<Option<Row>> {
        let mut wait = Wait::of(patience);
        loop {
            self.popup.notice(self.worker).await?;
            let found = self.look(sought)?;
            if found.is_some() || !self.worker.again(&mut wait).await? {
                return Ok(found);
            }
        }
    }

    /// The field in which typing narrows the list.
    async fn search_field(&mut self) -> Outcome<Option<Key>> {
        let page = self.worker.page.clone();
        let is_field =
            |&at: &usize| page.node(at).is(Flags::TAKES_TEXT) && !page.node(at).is(Flags::READONLY);
        let in_popup = self.popup.nodes(&page).into_iter().find(is_field).map(|at| page.key(at));
        let own = self.worker.field(self.popup.control).await?;
        Ok((own.can_search && !self.is_in_place && (own.has_focus || in_popup.is_none()))
            .then_some(self.popup.control)
            .or(in_popup))
    }

    /// A search that finds nothing is taken back, as it may go by what a person does not see.
    async fn search(&mut self, field: Key, sought: &mut Sought<'_>) -> Outcome<Option<Row>> {
        let (shown, held) = (sought.seen.clone(), self.worker.field(field).await?.text);
        let was_partial =
            self.popup.nodes(&self.worker.page).iter().any(|&at| self.worker.page.node(at).is_partial());
        self.worker.send(field, Input::Keys(Caret::All, Keys::Insert(sought.value.into()))).await?;
        sought.is_searching = true;
        let patience = if shown.len() > 1 { ANSWER_TIME * 2 } else { OPTIONS_TIME };
        let found = self.await_row(sought, patience).await?;
        sought.is_searching = false;
        if let Some(row) = &found {
            let may_be_new = row.label == sought.value && (2..=10).contains(&shown.len()) && !was_partial;
            if may_be_new && self.rows(&Level::Top).len() == 1 {
                self.worker.note = Some(Note::AnyText { value: sought.value.into(), options: shown });
            }
            return Ok(found);
        }
        let keys = if held.is_empty() { Keys::Press("Backspace", 1) } else { Keys::Insert(held) };
        self.worker.try_to(field, Input::Keys(Caret::All, keys)).await?;
        self.popup.notice(self.worker).await?;
        self.look(sought)
    }

    /// A virtual list has only the rows in view.
    async fn scroll_for(&mut self, sought: &mut Sought<'_>) -> Outcome<Option<Row>> {
        for way in [Scroll::Top].into_iter().chain([Scroll::Down; MOST_LOOKS]) {
            let Some(row) = self.rows(sought.level).pop() else { break };
            let has_moved = self.worker.send(row.key, Input::Scroll(way)).await? == Sent::Whole;
            let found = self.look(sought)?;
            if found.is_some() || (!has_moved && way == Scroll::Down) {
                return Ok(found);
            }
        }
        Ok(None)
    }

    async fn expand_for(&mut self, sought: &mut Sought<'_>) -> Outcome<Option<Row>> {
        let mut tried: Vec<Key> = Vec::new();
        while let Some(row) =
            self.rows(sought.level).into_iter().find(|it| it.is_in_tree && !tried.contains(&it.key))
        {
            tried.push(row.key);
            let part = self.worker.tab.part(row.key).await?;
            self.expand(&row, &part).await?;
            let found = self.look(sought)?;
            if found.is_some() || tried.len() > MOST_LOOKS * 10 {
                return Ok(found);
            }
        }
        Ok(None)
    }
}
