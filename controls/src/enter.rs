//! Where each task begins: telling what kind of control has been named.

use std::sync::Arc;

use eref_snapshots::{Key, Page};
use serde::{Deserialize, Serialize};

use crate::{
    colour,
    facts::{Field, Kind},
    moments::Moment,
    outcome::{Failure, Note, Outcome, Stop},
    tab::Tab,
    worker::Worker,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Task {
    Fill(String),
    /// At the end of the field's text.
    Append(String),
    /// At the caret, or in place of the selection.
    Type(String),
    /// With `only`, the values become the whole choice.
    Select {
        values: Vec<String>,
        only: bool,
    },
    Highlight(String),
    Replace {
        old: String,
        new: String,
    },
}

/// Does a task to the node `at` of `page`. The note, if any, holds even when the task failed.
pub async fn work(tab: &mut dyn Tab, page: Arc<Page>, at: usize, task: &Task) -> (Option<Note>, Outcome) {
    let control = page.key(at);
    let mut worker = Worker { tab, page, note: None, is_finished: false };
    let outcome = match worker.begin(control, task).await {
        Err(Stop::Interrupted | Stop::Failed(Failure::Vanished)) if worker.is_finished => Ok(()),
        outcome => outcome,
    };
    (worker.note, outcome)
}

impl Worker<'_> {
    async fn begin(&mut self, control: Key, task: &Task) -> Outcome {
        let field = self.field(control).await?;
        if field.is_disabled {
            return Err(Failure::Disabled.into());
        }
        let plain = |text: &str| text.replace("\r\n", "\n").replace('\r', "\n");
        match task {
            Task::Fill(text) => self.fill(control, &field, &plain(text)).await,
            Task::Append(text) => self.append(control, &field, &plain(text)).await,
            Task::Type(text) => self.type_at_caret(control, &field, &plain(text)).await,
            Task::Select { values, only } => self.select(control, &field, values, *only).await,
            Task::Highlight(part) => self.highlight(control, &field, &plain(part)).await,
            Task::Replace { old, new } => self.replace(control, &field, &plain(old), &plain(new)).await,
        }
    }

    async fn fill(&mut self, control: Key, field: &Field, text: &str) -> Outcome {
        let values = [text.to_owned()];
        let may_be_picker = matches!(field.kind, Kind::Line) || (!field.is_typable() && field.opens_picker);
        let moments = if may_be_picker && !field.is_secret { Moment::all_in(text) } else { Vec::new() };
        match &field.kind {
            Kind::Select { .. } => self.choose_natively(control, &values, true).await,
            Kind::Rating { stars, value } => self.rate(control, field, stars, *value, text).await,
            Kind::Scale(scale) => self.slide(control, field, scale, text).await,
            Kind::Formatted { .. } => self.fill_formatted(control, field, text).await,
            Kind::Cell { .. } => self.in_cell(control, field, text, &Task::Fill(text.into())).await,
            Kind::Swatch { .. } if colour::is_code(text) => self.pick_colour(control, field, text).await,
            Kind::Boxes { boxes } if text.chars().count() != 1 => self.enter_code(control, boxes, text).await,
            _ if !moments.is_empty() => self.enter_moments(control, field, text, &moments).await,
            _ if !field.is_typable() && field.opens_picker && !text.is_empty() => {
                self.choose(control, field, &values, true).await
            }
            _ => self.set_text(control, field, text).await,
        }
    }

    async fn select(&mut self, control: Key, field: &Field, values: &[String], only: bool) -> Outcome {
        let text = values.join(" ");
        let is_dated = |moment: &Moment| !moment.date.is_empty() || moment.time.len() > 2;
        match field.kind {
            Kind::Select { .. } => self.choose_natively(control, values, only).await,
            Kind::Cell { .. } => {
                self.in_cell(control, field, &text, &Task::Select { values: values.into(), only }).await
            }
            Kind::Line | Kind::Formatted { .. }
                if !field.opens_list && Moment::all_in(&text).iter().any(is_dated) =>
            {
                self.fill(control, field, &text).await
            }
            _ => self.choose(control, field, values, only).await,
        }
    }

    /// Opens a cell, does the task to its editor, and commits that. The cell should then show `value`.
    async fn in_cell(&mut self, control: Key, field: &Field, value: &str, task: &Task) -> Outcome {
        let cell = self.open_cell(control, field).await?;
        match Box::pin(self.begin(cell.editor, task)).await {
            Ok(()) | Err(Stop::Failed(Failure::Vanished)) => self.commit_cell(&cell, value).await,
            Err(stop @ Stop::Failed(_)) => self.press_at_focus(cell.editor, "Escape").await.and(Err(stop)),
            Err(stop) => Err(stop),
        }
    }
}
