//! Cells of a grid, which have no field until they are opened.

use std::time::Duration;

use eref_snapshots::{Flags, Key, Rect, names};

use crate::{
    facts::{Field, Kind},
    outcome::{Failure, Note, Outcome},
    tab::{Caret, Edit, Input, Keys, Spot},
    worker::{ANSWER_TIME, Wait, Worker},
};

const EDITOR_TIME: Duration = Duration::from_millis(200);

pub(crate) struct OpenCell {
    pub editor: Key,
    cell: Key,
    place: Rect,
    before: String,
}

impl Worker<'_> {
    pub async fn open_cell(&mut self, control: Key, field: &Field) -> Outcome<OpenCell> {
        let Kind::Cell { cell, grid, button } = field.kind else { return Err(Failure::NoEditor.into()) };
        if field.is_readonly {
            return Err(Failure::Readonly.into());
        }
        let (cell, page) = (Key { element: cell, ..control }, self.page.clone());
        let before = page.text_of(page.subtree(self.at(cell)?));
        let click = Input::Click(Spot::Anywhere);
        let ways = match (button, grid) {
            (true, _) => vec![(control, click)],
            (_, true) => {
                vec![(cell, Input::DoubleClick), (cell, Input::Keys(Caret::Kept, Keys::Press("F2", 1)))]
            }
            _ => vec![(cell, click), (cell, Input::DoubleClick)],
        };
        let mut place = page.node(self.at(cell)?).rect();
        for (tried, (element, way)) in ways.into_iter().enumerate() {
            match tried {
                0 => self.send(element, way).await.map(drop)?,
                _ => self.try_to(element, way).await.map(drop)?,
            }
            let mut wait = Wait::of(EDITOR_TIME);
            loop {
                let now = &self.page;
                place = now.index_of(cell).map_or(place, |at| now.node(at).rect());
                // A grid may float one editor over whichever cell is open.
                let is_editor = |&at: &usize| {
                    let node = now.node(at);
                    (node.is(Flags::TAKES_TEXT) || matches!(&*node.role, "select" | "combobox"))
                        && now.key(at).document == cell.document
                        && node.rect().overlaps(place)
                        && (page.index_of(now.key(at)).is_none() || node.rect().has(place.centre()))
                };
                if let Some(editor) = now.all().find(is_editor) {
                    return Ok(OpenCell { editor: now.key(editor), cell, place, before });
                }
                if !self.again(&mut wait).await? {
                    break;
                }
            }
        }
        Err(Failure::NoEditor.into())
    }

    pub async fn commit_cell(&mut self, open: &OpenCell, value: &str) -> Outcome {
        if let Some(field) = self.tab.field(open.editor).await? {
            // Enter would submit a form, break a line, or open a list.
            let key = if field.is_in_form || field.opens_list { "Tab" } else { "Enter" };
            let mut ways =
                [Input::Keys(Caret::Kept, Keys::Press(key, 1)), Input::Edit(Caret::Kept, Edit::Leave)];
            if field.is_in_form || matches!(field.kind, Kind::Area) {
                ways.reverse();
            }
            self.is_finished = true;
            for way in ways {
                self.try_to(open.editor, way).await?;
                let mut wait = Wait::of(EDITOR_TIME);
                while self.has(open.editor) && self.again(&mut wait).await? {}
            }
        }
        let mut wait = Wait::of(ANSWER_TIME);
        loop {
            let Some(now) = self.text_in(open).filter(|_| !self.has(open.editor)) else { return Ok(()) };
            if names::compare(value, &now).is_some() {
                return Ok(());
            }
            if !self.again(&mut wait).await? {
                if now == open.before {
                    return Err(Failure::Rejected { holds: Some(now) }.into());
                }
                self.note = Some(Note::Changed { holds: Some(now) });
                return Ok(());
            }
        }
    }

    /// What the cell shows, or the one that has been drawn in its place.
    fn text_in(&self, open: &OpenCell) -> Option<String> {
        let page = &self.page;
        let is_heir = |&at: &usize| {
            page.key(at).document == open.cell.document
                && page.node(at).is_cell()
                && page.node(at).rect().has(open.place.centre())
        };
        page.index_of(open.cell)
            .or_else(|| page.all().rfind(is_heir))
            .map(|at| page.text_of(page.subtree(at)))
    }
}
