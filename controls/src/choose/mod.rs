//! `select` on anything but a native select: lists, menus, cascaders, trees and wheels.

mod search;

use eref_snapshots::{Flags, Key, Page, names, text};

use crate::{
    facts::{Field, Part},
    options::{self, Row},
    outcome::{Failure, Note, Outcome},
    popup::Popup,
    tab::{Caret, Input, Keys, Spot},
    wheels,
    worker::{ANSWER_TIME, Wait, Worker},
};

const PATH_SEPARATORS: [char; 4] = ['/', '>', '›', '»'];

/// Which of the rows on show the next value is among.
#[derive(Clone)]
enum Level {
    Top,
    /// In a tree.
    Under(Key),
    /// In a cascader.
    RightOf(Key),
    /// What a row has opened: the column to its right, or else any rows but these.
    OpenedBy(Key, Vec<Row>),
    /// Any but these.
    NewSince(Vec<Row>),
}

struct Chooser<'w, 'a> {
    worker: &'w mut Worker<'a>,
    popup: Popup,
    is_in_place: bool,
    /// The labels of the rows that were chosen, without those that only led to them.
    labels: Vec<String>,
    /// Whether the list marked each of them as chosen.
    all_marked: bool,
    /// Whether the choice was put together from several columns, and so waits for an OK.
    used_columns: bool,
}

impl Worker<'_> {
    /// Adds the values to what is chosen. With `only`, takes the rest away.
    pub async fn choose(&mut self, control: Key, field: &Field, values: &[String], only: bool) -> Outcome {
        let (page, at) = (self.page.clone(), self.at(control)?);
        let role = if page.node(at).role == "scrollable" { "" } else { &*page.node(at).role };
        let is_list = matches!(role, "listbox" | "radiogroup" | "tree" | "menu" | "menubar")
            && field.expanded.is_none();
        let has_options =
            || page.subtree(at).skip(1).any(|it| matches!(&*page.node(it).role, "radio" | "treeitem"));
        let is_in_place = is_list || (role != "combobox" && has_options());
        let may_open = matches!(role, "combobox" | "input" | "button" | "clickable" | "menuitem")
            || !page.node(at).is_control();
        if !is_in_place && !may_open {
            return Err(Failure::NoOptions.into());
        }
        let popup =
            if is_in_place { Popup::in_place(self, control, field) } else { Popup::of(self, control, field) };
        let labels = Vec::new();
        let mut chooser =
            Chooser { worker: self, popup, is_in_place, labels, all_marked: true, used_columns: false };
        if !is_in_place {
            chooser.popup.open(chooser.worker).await?;
        }
        let chosen = chooser.choose_all(values, only).await;
        chooser.popup.shut_on_failure(chooser.worker, chosen).await?;
        chooser.conclude(&field.shown(), &page).await
    }
}

impl Chooser<'_, '_> {
    fn rows(&self, level: &Level) -> Vec<Row> {
        let rows = self.popup.rows(&self.worker.page);
        match level {
            Level::Top => rows,
            Level::Under(parent) => options::rows_under(&rows, *parent),
            Level::RightOf(parent) => {
                let edge = rows.iter().find(|row| row.key == *parent).map(|row| row.rect.right());
                options::column_after(&rows, edge.unwrap_or(i32::MAX))
            }
            Level::OpenedBy(parent, old) => {
                let (beside, new) =
                    (self.rows(&Level::RightOf(*parent)), self.rows(&Level::NewSince(old.clone())));
                let is_new = |row: &Row| new.iter().any(|it| it.key == row.key);
                if new.is_empty() || beside.iter().any(is_new) { beside } else { new }
            }
            Level::NewSince(old) => {
                let is_old = |row: &Row| old.iter().any(|was| was.key == row.key && was.label == row.label);
                rows.into_iter().filter(|row| !is_old(row)).collect()
            }
        }
    }

    /// Each value is a level below the one before, if that one leads on, and otherwise one more choice.
    async fn choose_all(&mut self, given: &[String], only: bool) -> Outcome {
        if !wheels::all_in(&self.popup, &self.worker.page).is_empty() {
            self.labels = self.worker.turn_wheels(&self.popup, given).await?;
            (self.used_columns, self.all_marked) = (true, false);
            return Ok(());
        }
        self.rewind(given[0].split(PATH_SEPARATORS).next().unwrap_or_default().trim()).await?;
        let values = levels_of(given, &self.rows(&Level::Top));
        let mut level = Level::Top;
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                self.reopen().await?;
            }
            let row = self.find(value, &level).await?;
            let part = self.worker.tab.part(row.key).await?;
            if part.is_disabled {
                return Err(Failure::OptionDisabled { value: value.clone() }.into());
            }
            let next = values.get(index + 1).map(String::as_str);
            level = match next {
                Some(next) if may_lead_on(&row, &part) => self.descend(&row, &part, next).await?,
                _ => Level::Top,
            };
            if matches!(level, Level::Top) {
                let row = self.rows(&level).into_iter().find(|it| it.key == row.key).unwrap_or(row);
                level = self.pick(&row, index > 0 && self.labels.is_empty(), next).await?;
            }
        }
        if only { self.drop_others().await } else { Ok(()) }
    }

    /// Many a multiple select shuts after each choice.
    async fn reopen(&mut self) -> Outcome {
        if !self.is_in_place && !self.popup.is_open(self.worker).await? {
            let field = self.worker.field(self.popup.control).await?;
            self.popup = Popup::of(self.worker, self.popup.control, &field);
            self.popup.open(self.worker).await?;
        }
        Ok(())
    }

    /// A cascader with a tab for each level opens on its last.
    async fn rewind(&mut self, first: &str) -> Outcome {
        let page = self.worker.page.clone();
        let tab = self.popup.nodes(&page).into_iter().find(|&at| page.node(at).role == "tab");
        let Some(tab) = tab.filter(|&at| !page.node(at).is(Flags::SELECTED)) else { return Ok(()) };
        let is_a_level =
            text::fold_case(&self.popup.field.shown()).starts_with(&text::fold_case(&page.node(tab).name));
        if is_a_level || options::named(&self.rows(&Level::Top), first).is_empty() {
            self.worker.click(page.key(tab), false).await?;
        }
        Ok(())
    }

    /// Opens a row that may lead on to `next`, and tells where to look for that.
    async fn descend(&mut self, row: &Row, part: &Part, next: &str) -> Outcome<Level> {
        if row.is_in_tree {
            self.expand(row, part).await?;
            let level = Level::Under(row.key);
            return Ok(if options::named(&self.rows(&level), next).is_empty() { Level::Top } else { level });
        }
        let before = self.rows(&Level::Top);
        self.popup.catch_up(&self.worker.page);
        // A submenu that the pointer's arrival has opened would be shut by the click.
        if row.is_in_menu && part.expanded == Some(false) {
            self.worker.send(row.key, Input::Hover).await?;
        }
        if self.worker.tab.part(row.key).await?.expanded != Some(true) {
            self.worker.send(row.key, Input::Click(caption_of(part))).await?;
        }
        self.popup.notice(self.worker).await?;
        Ok(Level::OpenedBy(row.key, before))
    }

    /// Opens a shut branch of a tree, without choosing it.
    async fn expand(&mut self, row: &Row, part: &Part) -> Outcome {
        if part.expanded != Some(false) {
            return Ok(());
        }
        let by_key = Input::Keys(Caret::Kept, Keys::Press("ArrowRight", 1));
        self.worker.is_finished = false;
        self.worker.try_to(row.key, part.expander.map_or(by_key, |at| Input::Click(Spot::At(at)))).await?;
        let mut wait = Wait::of(ANSWER_TIME);
        while self.rows(&Level::Under(row.key)).is_empty() && self.worker.again(&mut wait).await? {}
        Ok(())
    }

    /// Chooses a row. If that turns out to show another level, tells where to look in it.
    async fn pick(&mut self, row: &Row, is_nested: bool, next: Option<&str>) -> Outcome<Level> {
        let (before, part) = (self.rows(&Level::Top), self.worker.tab.part(row.key).await?);
        // In a multiple select, a second click would take the choice back.
        if !self.is_held(row, &part, is_nested).await? {
            self.toggle(row, &part, next.is_none()).await?;
        }
        self.worker.is_finished = next.is_none();
        let now = self.worker.tab.field(self.popup.control).await?;
        let is_shown = now.is_some_and(|now| shows(&now, &row.label));
        let is_marked = self.worker.has(row.key) && self.worker.tab.part(row.key).await?.is_chosen();
        if let Some(next) = next.filter(|_| !is_shown) {
            let (all, new) = (self.rows(&Level::Top), Level::NewSince(before));
            let is_searching = self.popup.field.can_search && !self.popup.field.text.is_empty();
            if !all.is_empty() && self.rows(&new).len() == all.len() && !is_searching {
                return Ok(new);
            }
            if !is_marked && !options::named(&self.rows(&Level::RightOf(row.key)), next).is_empty() {
                self.used_columns = true;
                return Ok(Level::RightOf(row.key));
            }
        }
        self.all_marked &= is_marked;
        self.labels.push(if is_shown { row.label.clone() } else { row.first_line.clone() });
        Ok(Level::Top)
    }

    async fn toggle(&mut self, row: &Row, part: &Part, is_last: bool) -> Outcome {
        let spot = part.tick.map_or(caption_of(part), |tick| Spot::At(tick.at));
        self.worker.deliver(row.key, Input::Click(spot), is_last).await.map(drop)
    }

    /// Whether a row is among the control's choices already. A leaf's label may repeat in other branches.
    async fn is_held(&mut self, row: &Row, part: &Part, is_nested: bool) -> Outcome<bool> {
        let page = &self.worker.page;
        if row.is_in_tab
            && !self.is_in_place
            && self.popup.nodes(page).iter().any(|&at| page.node(at).role == "tab")
        {
            return Ok(false);
        }
        let field = self.worker.field(self.popup.control).await?;
        let is_tag =
            |tag: &String| [&row.label, &row.first_line].iter().any(|it| names::compare(tag, it).is_some());
        let is_tagged = !is_nested && !self.is_in_place && field.choices.iter().any(is_tag);
        let is_sure =
            part.has_sure_marks || self.is_in_place || hides_tags(&field) || shows(&field, &row.label);
        Ok(is_tagged || (part.is_chosen() && is_sure))
    }

    /// Takes back each choice that was not asked for.
    async fn drop_others(&mut self) -> Outcome {
        let mut dropped: Vec<String> = Vec::new();
        while let Some(label) = self.other_choice().await? {
            if dropped.contains(&label) {
                return Err(
                    Failure::NotKept { holds: self.worker.field(self.popup.control).await?.shown() }.into()
                );
            }
            self.worker.is_finished = false;
            self.reopen().await?;
            let row = self.find(&label, &Level::Top).await?;
            let part = self.worker.tab.part(row.key).await?;
            self.toggle(&row, &part, true).await?;
            dropped.push(label);
        }
        Ok(())
    }

    async fn other_choice(&mut self) -> Outcome<Option<String>> {
        let field = self.worker.field(self.popup.control).await?;
        let labels = self.labels.clone();
        let is_other = |choice: &String| !labels.iter().any(|label| names::compare(label, choice).is_some());
        // With one choice, the others are parts of what the control draws for that.
        let takes_several = self.popup.is_open(self.worker).await? || self.all_marked;
        let rows = self.rows(&Level::Top);
        let is_kept = |row: &&Row| !is_other(&row.label) || !is_other(&row.first_line);
        // A tag may draw its option in several lines, such as a name and an address.
        let is_line_of_kept = |tag: &String| {
            rows.iter().filter(is_kept).any(|row| names::has_words(&row.label, tag))
                && !rows.iter().any(|row| row.label == *tag || row.first_line == *tag)
        };
        let tags = field.choices.iter().filter(|tag| {
            takes_several && !self.is_in_place && !tag.starts_with('+') && !is_line_of_kept(tag)
        });
        if let Some(tag) = tags.filter(|_| field.choices.len() > 1).find(|tag| is_other(tag)) {
            return Ok(Some(tag.clone()));
        }
        for row in rows.iter().filter(|row| !is_kept(row)) {
            let part = self.worker.tab.part(row.key).await?;
            if part.is_chosen() && part.has_sure_marks && part.expanded.is_none() && !part.leads_on {
                return Ok(Some(row.label.clone()));
            }
        }
        Ok(None)
    }

    /// Confirms and shuts the popup, and fails unless the control has taken the choice.
    async fn conclude(mut self, before: &str, page_before: &Page) -> Outcome {
        let control = self.popup.control;
        if self.is_in_place {
            let page = &self.worker.page;
            let marked = marked_in(page, self.worker.at(control)?);
            let is_kept =
                self.all_marked || marked.is_empty() || self.labels.iter().all(|it| marked.contains(it));
            let is_menu = page.node(self.worker.at(control)?).role.starts_with("menu");
            return if is_kept || is_menu {
                Ok(())
            } else {
                Err(Failure::NotKept { holds: marked.join(", ") }.into())
            };
        }
        let field = self.worker.field(control).await?;
        if self.used_columns || !self.labels.iter().all(|label| shows(&field, label)) {
            self.popup.confirm(self.worker, true).await?;
        }
        self.popup.shut(self.worker).await?;
        let is_combobox = self.worker.page.node(self.worker.at(control)?).role == "combobox";
        let holds_value = field.takes_text() || (is_combobox && !before.is_empty());
        let mut wait = Wait::of(if self.all_marked { Default::default() } else { ANSWER_TIME });
        let field = loop {
            let field = self.worker.field(control).await?;
            let is_kept = |label: &String| shows(&field, label) || self.has_come_beside(label, page_before);
            if !holds_value || self.labels.iter().all(is_kept) {
                return Ok(());
            }
            if !self.worker.again(&mut wait).await? {
                break field;
            }
        };
        match field.shown() {
            holds if holds == before && !self.all_marked => return Err(Failure::NotKept { holds }.into()),
            holds if holds != before && !hides_tags(&field) => self.worker.note = Some(Note::Shows { holds }),
            _ => {}
        }
        Ok(())
    }

    /// A control may keep its caption, and list its choices next to it.
    fn has_come_beside(&self, label: &str, before: &Page) -> bool {
        let page = &self.worker.page;
        let holder = page.index_of(self.popup.control).and_then(|control| page.lineage(control).nth(1));
        let offered = self.popup.nodes(page);
        holder.map_or(0..0, |holder| page.subtree(holder)).any(|at| {
            names::compare(label, &page.node(at).name).is_some()
                && before.index_of(page.key(at)).is_none()
                && !offered.contains(&at)
        })
    }
}

fn may_lead_on(row: &Row, part: &Part) -> bool {
    row.is_in_tree || part.leads_on
}

fn caption_of(part: &Part) -> Spot {
    part.caption.map_or(Spot::Anywhere, Spot::At)
}

/// The values, with words that were meant as one label joined, and paths such as `A/B` taken apart.
fn levels_of(given: &[String], rows: &[Row]) -> Vec<String> {
    let is_row = |value: &str| !options::named(rows, value.trim()).is_empty();
    if given.len() > 1 && is_row(&given.join(" ")) {
        return vec![given.join(" ")];
    }
    let levels =
        |value: &String| match !is_row(value) && value.split(PATH_SEPARATORS).next().is_some_and(is_row) {
            true => value.split(PATH_SEPARATORS).map(|level| level.trim().to_owned()).collect(),
            false => vec![value.clone()],
        };
    given.iter().flat_map(levels).collect()
}

fn shows(field: &Field, label: &str) -> bool {
    let (shown, label) = (text::fold_case(&field.shown()), text::fold_case(label));
    let figure = label.trim_end_matches(|c: char| !c.is_ascii()).trim_start_matches('0');
    shown.contains(&label) || (figure.parse::<u32>().is_ok() && shown.contains(figure))
}

/// Tags that do not fit are counted instead: "+ 3".
fn hides_tags(field: &Field) -> bool {
    field
        .choices
        .iter()
        .any(|tag| tag.strip_prefix('+').is_some_and(|it| it.trim().starts_with(char::is_numeric)))
}

fn marked_in(page: &Page, list: usize) -> Vec<String> {
    let marked = page
        .subtree(list)
        .map(|at| page.node(at))
        .filter(|it| it.is(Flags::SELECTED) || it.is(Flags::CHECKED));
    marked.map(|node| node.name.to_string()).collect()
}
