//! Opening what a control drops down or slides up, and shutting it again.
//!
//! A popup is the difference between the readings before and after its control was clicked. What comes after a
//! choice, such as a question, is never a part of it, so nothing in that is ever pressed.

use std::sync::Arc;

use eref_snapshots::{Flags, Key, Page, Rect, text};

use crate::{
    facts::Field,
    options::{self, Row},
    outcome::{Failure, Outcome, Stop},
    tab::{Input, Spot},
    worker::{ANSWER_TIME, Wait, Worker},
};

const CONFIRMING: [&str; 12] =
    ["ok", "confirm", "done", "apply", "set", "确定", "确认", "完成", "確定", "確認", "決定", "확인"];
const CANCELLING: [&str; 6] = ["cancel", "close", "cross", "取消", "关闭", "關閉"];
/// A popup that was open already is no further than this from its control, in pixels.
const LARGEST_GAP: i32 = 20;

pub(crate) struct Popup {
    pub control: Key,
    pub field: Field,
    before: Arc<Page>,
    layers: Vec<Key>,
    /// The buttons that it had before anything was chosen.
    buttons: Vec<Key>,
    /// Some controls never set `aria-expanded`, though they have it.
    was_expanded: bool,
}

impl Popup {
    /// Call before the input that may open it.
    pub fn of(worker: &Worker, control: Key, field: &Field) -> Self {
        let (field, before) = (field.clone(), worker.page.clone());
        Self { control, field, before, layers: Vec::new(), buttons: Vec::new(), was_expanded: false }
    }

    /// A list that is always on show.
    pub fn in_place(worker: &Worker, list: Key, field: &Field) -> Self {
        Self { layers: vec![list], ..Self::of(worker, list, field) }
    }

    /// Its parts that are on show.
    pub fn layers(&self, page: &Page) -> Vec<usize> {
        let shown: Vec<usize> = self
            .layers
            .iter()
            .filter_map(|&key| page.index_of(key))
            .filter(|&at| has_content(page, at))
            .collect();
        let is_outermost =
            |&at: &usize| !shown.iter().any(|&outer| outer < at && page.subtree(outer).contains(&at));
        shown.iter().copied().filter(is_outermost).collect()
    }

    pub fn nodes(&self, page: &Page) -> Vec<usize> {
        self.layers(page).into_iter().flat_map(|layer| page.subtree(layer)).collect()
    }

    pub fn rows(&self, page: &Page) -> Vec<Row> {
        options::rows_in(page, &self.layers(page))
    }

    pub fn is_shown(&self, page: &Page) -> bool {
        !self.layers(page).is_empty()
    }

    /// Has `notice` take only what comes from now on.
    pub fn catch_up(&mut self, page: &Arc<Page>) {
        self.before = page.clone();
    }

    /// Takes in what has appeared. Call it only while no choice has been made that could have brought that.
    pub async fn notice(&mut self, worker: &mut Worker<'_>) -> Outcome {
        self.field = worker.field(self.control).await?;
        self.was_expanded |= self.field.expanded == Some(true);
        let (page, control) = (&*worker.page, worker.page.index_of(self.control));
        let is_apart = |at: usize| control.is_none_or(|control| !page.subtree(at).contains(&control));
        let floats = |&at: &usize| page.node(at).is(Flags::PLACED) && is_apart(at);
        let owned =
            self.field.owns.iter().filter_map(|&element| page.index_of(Key { element, ..self.control }));
        let owned: Vec<usize> = owned
            .filter(|&at| is_apart(at))
            .map(|list| page.lineage(list).find(floats).unwrap_or(list))
            .collect();
        let is_new = |at: usize| {
            let was_shown =
                self.before.index_of(page.key(at)).is_some_and(|was| has_content(&self.before, was));
            !page.node(at).is_text() && !was_shown && has_content(page, at)
        };
        let is_first = self.layers.is_empty();
        let has_arrived = |&at: &usize| {
            page.key(at).document == self.control.document
                && is_new(at)
                && !page.parent(at).is_some_and(is_new)
                && is_apart(at)
                && !is_notice(page, at)
                && (is_first || !page.subtree(at).any(|inner| page.node(inner).is_dialog()))
                && !first_content(page, at)
                    .is_some_and(|it| self.field.widget.has(page.node(it).rect().centre()))
        };
        let is_afloat =
            |&at: &usize| first_content(page, at).is_some_and(|it| page.lineage(it).any(|up| floats(&up)));
        let (afloat, in_flow): (Vec<usize>, Vec<usize>) = page.all().filter(has_arrived).partition(is_afloat);
        // What else appears in the page's flow may be any part of it that was drawn anew.
        let is_in_flow = is_first && afloat.is_empty() && !owned.iter().any(|&at| has_content(page, at));
        for at in owned.into_iter().chain(afloat).chain(in_flow.into_iter().filter(|_| is_in_flow)) {
            if !self.layers.contains(&page.key(at)) {
                self.layers.push(page.key(at));
            }
        }
        Ok(())
    }

    /// Notes its buttons, the only ones that `confirm` and `shut` will press.
    pub fn note_buttons(&mut self, page: &Page) {
        let is_answer = |&at: &usize| {
            let is_row = |up: usize| {
                let role = &*page.node(up).role;
                matches!(role, "option" | "treeitem" | "cell" | "gridcell") || role.starts_with("menuitem")
            };
            let is_listed = || {
                page.lineage(at).take(2).any(|up| {
                    page.node(up).is_item() && page.node(up).role != "clickable"
                        || page.node(up).aria_role() == "listitem"
                })
            };
            let node = page.node(at);
            node.is_control()
                && !page.lineage(at).take(3).any(is_row)
                && (node.role == "button" || !is_listed())
        };
        self.buttons = self.nodes(page).into_iter().filter(is_answer).map(|at| page.key(at)).collect();
    }

    /// Tells whether anything came.
    pub async fn open(&mut self, worker: &mut Worker<'_>) -> Outcome<bool> {
        self.notice(worker).await?;
        self.layers.extend(self.adjoining(&worker.page));
        if !self.is_shown(&worker.page) || self.field.expanded == Some(false) {
            self.click_control(worker).await?;
            if !self.is_shown(&worker.page) && self.has_shut_something(&worker.page) {
                self.click_control(worker).await?;
            }
        }
        self.note_buttons(&worker.page);
        Ok(self.is_shown(&worker.page))
    }

    async fn click_control(&mut self, worker: &mut Worker<'_>) -> Outcome {
        (self.before, self.layers) = (worker.page.clone(), Vec::new());
        worker.click(self.control, false).await?;
        let mut wait = Wait::of(ANSWER_TIME);
        self.notice(worker).await?;
        while !self.is_shown(&worker.page) && worker.again(&mut wait).await? {
            self.notice(worker).await?;
        }
        Ok(())
    }

    /// Whether the click took a list away, which had then been open.
    fn has_shut_something(&self, page: &Page) -> bool {
        let before = &self.before;
        let is_gone =
            |&at: &usize| before.node(at).is(Flags::PLACED) && page.index_of(before.key(at)).is_none();
        let holds_list =
            |at: usize| before.subtree(at).filter(|&inner| before.node(inner).is_text()).count() > 1;
        before.all().filter(is_gone).any(holds_list) && page.index_of(self.control).is_some()
    }

    /// What floats right under or over the control, if that is in use or holds it.
    fn adjoining(&self, page: &Page) -> Vec<Key> {
        let (own, control) = (self.field.widget, page.index_of(self.control).unwrap_or(0));
        let touches = |rect: Rect| {
            let gap = (rect.top - own.bottom()).abs().min((own.top - rect.bottom()).abs());
            gap < LARGEST_GAP && rect.gap_across(own) < 0 && rect.height > LARGEST_GAP
        };
        let is_popup = |&at: &usize| {
            page.node(at).is(Flags::PLACED)
                && (self.field.expanded == Some(true)
                    || self.field.has_focus
                    || page.subtree(control).contains(&at))
                && touches(page.node(at).rect())
                && page.key(at).document == self.control.document
                && !page.subtree(at).contains(&control)
                && !is_notice(page, at)
        };
        page.all().filter(is_popup).map(|at| page.key(at)).collect()
    }

    pub async fn is_open(&mut self, worker: &mut Worker<'_>) -> Outcome<bool> {
        if !self.is_shown(&worker.page) {
            return Ok(false);
        }
        let expanded = worker.tab.field(self.control).await?.and_then(|field| field.expanded);
        Ok(!(self.was_expanded && expanded == Some(false)))
    }

    /// Its own buttons that can be pressed, with their names in lower case.
    fn usable_buttons(&self, page: &Page) -> Vec<(Key, String)> {
        let shown = self.buttons.iter().filter_map(|&key| Some((key, page.node(page.index_of(key)?))));
        shown
            .filter(|(_, node)| !node.is(Flags::DISABLED))
            .map(|(key, node)| (key, text::fold_case(&node.name)))
            .collect()
    }

    /// Presses its OK, if it has had one from the start.
    pub async fn confirm(&mut self, worker: &mut Worker<'_>, is_last: bool) -> Outcome {
        if !self.is_open(worker).await? {
            return Ok(());
        }
        let buttons = self.usable_buttons(&worker.page);
        let mut button = buttons.iter().find(|(_, name)| CONFIRMING.contains(&&**name)).map(|(key, _)| *key);
        for (key, _) in buttons.iter().rev().take(4).chain(buttons.iter().take(4)) {
            if button.is_none() && worker.tab.part(*key).await?.confirms {
                button = Some(*key);
            }
        }
        match button {
            Some(button) => worker.click(button, is_last).await,
            None => Ok(()),
        }
    }

    /// Shuts it in the gentlest way that works. Escape comes last, as it can undo the choice.
    pub async fn shut(&mut self, worker: &mut Worker<'_>) -> Outcome {
        if self.layers.contains(&self.control) {
            return Ok(());
        }
        for way in 0..4 {
            if !self.is_open(worker).await? || self.is_under_question(&worker.page) {
                break;
            }
            let page = worker.page.clone();
            let Some(control) = page.index_of(self.control) else { break };
            let has_tried = match (way, self.cancel_button(&page), self.idle_spot(&page, control)) {
                (0, Some(button), _) => worker.try_to(button, Input::Click(Spot::Anywhere)).await?,
                (1, ..) if self.field.expanded.is_some() => worker.leave(self.control).await?,
                (2, _, Some((element, at))) => worker.try_to(element, Input::Click(Spot::IfFree(at))).await?,
                (3, ..) if !page.ancestors(control).any(|up| page.node(up).is_dialog()) => {
                    worker.press_at_focus(self.control, "Escape").await?
                }
                _ => false,
            };
            let mut wait = Wait::of(ANSWER_TIME / 2);
            while has_tried && self.is_open(worker).await? && worker.again(&mut wait).await? {}
        }
        let mut wait = Wait::of(ANSWER_TIME);
        while self.is_shown(&worker.page) && !self.is_open(worker).await? && worker.again(&mut wait).await? {}
        Ok(())
    }

    /// A popup that a failure left open would cover the page.
    pub async fn shut_on_failure<T>(&mut self, worker: &mut Worker<'_>, outcome: Outcome<T>) -> Outcome<T> {
        if matches!(&outcome, Err(Stop::Failed(failure)) if *failure != Failure::Vanished) {
            // The failure is what the agent needs to hear of, whatever comes of this.
            let _ = self.shut(worker).await;
        }
        outcome
    }

    /// Whether a dialog has come that is no part of it. A click beside that, or Escape, would be an answer.
    fn is_under_question(&self, page: &Page) -> bool {
        let own = self.nodes(page);
        let is_new = |at: usize| self.before.index_of(page.key(at)).is_none();
        page.all().any(|at| page.node(at).is_dialog() && is_new(at) && !own.contains(&at))
    }

    /// The Cancel of a sheet that a field has opened over the page. What a button opens may be a question.
    fn cancel_button(&self, page: &Page) -> Option<Key> {
        let is_sheet =
            self.nodes(page).into_iter().any(|at| page.node(at).is_dialog() || page.node(at).is_wheel());
        let is_cancel = |(_, name): &(Key, String)| CANCELLING.contains(&&**name);
        let button = self.usable_buttons(page).into_iter().find(is_cancel);
        button
            .filter(|_| is_sheet && self.field.opens_picker && self.field.expanded.is_none())
            .map(|(key, _)| key)
    }

    /// The nearest blank place around the control, within its dialog if it is in one.
    fn idle_spot(&self, page: &Page, control: usize) -> Option<(Key, [f64; 2])> {
        let is_live = |at: usize| {
            let node = page.node(at);
            (node.is_control() && node.role != "scrollable")
                || matches!(&*node.role, "row" | "iframe" | "img")
        };
        let taken =
            page.all().filter(|&at| is_live(at) || page.node(at).is(Flags::LABEL)).chain(self.nodes(page));
        let own = taken.filter(|&at| page.key(at).document == self.control.document);
        let taken: Vec<Rect> = own.map(|at| page.node(at).rect()).chain([self.field.widget]).collect();
        for around in page.ancestors(control).take_while(|&up| page.node(up).role != "document") {
            let (node, Rect { left, top, width, height }) = (page.node(around), page.node(around).rect());
            let near = self.field.widget.centre()[1] as i32;
            let points = [near, top + 3, top + height - 3]
                .into_iter()
                .flat_map(|y| [left + width - 20, left + 3, left + width / 2].map(|x| [x, y].map(f64::from)));
            let mut free =
                points.filter(|&point| node.rect().has(point) && !taken.iter().any(|it| it.has(point)));
            if let Some(point) = free.next() {
                return Some((page.key(around), node.rect().offset_of(point)));
            }
            if node.is_dialog() || node.is(Flags::PLACED) {
                break;
            }
        }
        None
    }
}

fn first_content(page: &Page, at: usize) -> Option<usize> {
    page.subtree(at).find(|&inner| page.node(inner).is_text() || page.node(inner).is_control())
}

fn has_content(page: &Page, at: usize) -> bool {
    first_content(page, at).is_some()
}

fn is_notice(page: &Page, at: usize) -> bool {
    let is_said = |inner: usize| page.lineage(inner).any(|up| page.node(up).role == "alert");
    page.subtree(at).filter(|&inner| page.node(inner).is_text() || page.node(inner).is_control()).all(is_said)
}
