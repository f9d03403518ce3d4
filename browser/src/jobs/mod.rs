//! What long jobs read and keep: rows, spreadsheets, journals and workflows. Nothing here needs a browser.

mod gathered;
mod journal;
mod rows;
mod sheet;
mod workflows;

use serde::{Deserialize, Serialize};

pub(crate) use self::{
    gathered::{Gathered, Move, has_words},
    journal::{Journal, ListPlace, Outcome, Plan},
    workflows::Workflows,
};

/// Rows under named columns. Every value is text, so that `007` and a 20-digit number stay as they are.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

/// Work that a command hands to the handler, since it takes steps of its own.
pub(crate) enum Job {
    Steps(String),
    /// With the number of the step to begin at.
    Workflow {
        name: String,
        text: String,
        values: Vec<String>,
        from: usize,
    },
    /// With no text, of what the session has done.
    SaveWorkflow {
        name: String,
        text: Option<String>,
    },
    Each {
        rows: RowSource,
        steps: String,
        keeps_going: bool,
    },
    Resume {
        keeps_going: bool,
    },
}

pub(crate) enum RowSource {
    /// CSV or JSON, and what to call it in an error.
    Text(String, String),
    /// Records of the page's list.
    Page(Table, ListPlace),
}
