//! The stages that every step goes through. Each is a type that only the one before it can make:
//!
//! ```text
//! Run -> Admitted -> Resolved -> Approved -> Act -> Output -> Observed
//! ```
//!
//! They know a command only by its facts and operands.

mod act;
mod admit;
mod approve;
mod aria;
mod attach;
mod browse;
mod collect;
mod control;
mod count;
mod drag;
mod drawn;
mod durable;
mod effects;
mod files;
mod focus;
mod input;
mod keyboard;
mod logins;
mod long_lists;
mod look;
mod measure;
mod navigate;
pub(crate) mod notes;
mod observe;
mod output;
mod point;
mod pointer;
mod record;
mod refusals;
mod resolve;
mod script;
mod scroll;
mod secret;
mod settle;
mod shared;
mod step;
mod upload;
mod waiting;
mod window;
mod wording;

use std::{sync::Arc, time::Instant};

use eref_snapshots::{Cause, Key, Page};

pub(crate) use self::{
    act::{Act, CanBrowse, CanInput, CanRead},
    approve::Approved,
    browse::ListedTab,
    collect::Collected,
    effects::Effects,
    observe::Observed,
    output::Output,
    refusals::vanished,
    resolve::{Found, POLL},
    scroll::Scrolled,
    shared::Shared,
    step::{Progress, Record},
};
use self::{
    input::{DRAW_MS, Tries},
    pointer::Down,
};
pub(crate) use crate::{Data, session::saved_line};
use crate::{
    Options,
    caller::{Caller, Questions},
    session::Session,
    tab::{Checked, Checkpoint, FileInput, Measure, Offset, Refusal},
};

/// One step's hold on its session, before any stage.
pub(crate) struct Run<'a> {
    shared: &'a Shared,
    caller: Caller<'a>,
    host: &'a Arc<dyn Questions>,
    pub session: &'a mut Session,
    batch: &'a mut Batch,
    options: &'a Options,
    progress: &'a Progress,
}

/// What the steps of one request hand on to the next, and to the reply.
#[derive(Default)]
pub(crate) struct Batch {
    /// What the steps since the agent was last shown the page have done, if anything.
    unobserved: Option<Cause>,
    /// A step went to another page, so the reply shows that whole and not its changes.
    arrived: bool,
    /// A step made a hand-over's link, which the person cannot have before the reply.
    has_given_link: bool,
    /// A reading that the last step ended with, and when. It spares the next step or the reply another.
    closing_reading: Option<(Arc<Page>, Instant)>,
    /// The tab that last got input or a new address, and its state just before.
    last_input: Option<(u64, Checkpoint)>,
    /// The element that the latest step sends input to, and the page as that step found it.
    acted_on: Option<(Arc<Page>, Key)>,
    /// A person has approved the job that the steps belong to.
    pub is_approved: bool,
    /// The record of a list that the steps are for.
    record: Option<record::Chosen>,
    /// What the step looks for, which may be in any row of a very long list.
    sought: Vec<String>,
    /// The fields that the steps have edited, with what each then held.
    edits: Vec<(Key, String)>,
}

impl<'a> Run<'a> {
    pub fn new(
        shared: &'a Shared,
        caller: Caller<'a>,
        host: &'a Arc<dyn Questions>,
        session: &'a mut Session,
        batch: &'a mut Batch,
        options: &'a Options,
        progress: &'a Progress,
    ) -> Self {
        Self { shared, caller, host, session, batch, options, progress }
    }

    /// A `Run` for the stages to consume, so that this one is left to conclude the step.
    pub fn lend(&mut self) -> Run<'_> {
        self.lend_for(self.progress)
    }

    /// The same for another step, which has a progress of its own.
    pub fn lend_for<'b>(&'b mut self, progress: &'b Progress) -> Run<'b> {
        Run { session: self.session, batch: self.batch, progress, ..*self }
    }
}
