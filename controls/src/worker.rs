//! The tab with its latest reading, and the moves that every kind of control needs.

use std::{sync::Arc, time::Duration};

use eref_snapshots::{Key, Page};

use crate::{
    facts::Field,
    outcome::{Failure, Note, Outcome, Stop},
    tab::{Caret, Edit, Input, Keys, Sent, Spot, Tab},
};

/// How long a popup may take to open or shut, or a control to show what it has taken.
pub(crate) const ANSWER_TIME: Duration = Duration::from_millis(700);
/// However busy the machine is, the page gets a turn for each such stretch of a wait.
const TIME_PER_TURN: Duration = Duration::from_millis(100);

pub(crate) struct Worker<'a> {
    pub tab: &'a mut dyn Tab,
    pub page: Arc<Page>,
    pub note: Option<Note>,
    /// The page has had all that the task asks for. A dialog or a new page is then its answer, and no failure.
    pub is_finished: bool,
}

pub(crate) struct Wait {
    patience: Duration,
    start: Option<Duration>,
    turns: u32,
    is_over: bool,
}

impl Wait {
    pub fn of(patience: Duration) -> Self {
        Self { patience, start: None, turns: 0, is_over: patience.is_zero() }
    }
}

impl Worker<'_> {
    pub async fn read(&mut self) -> Outcome {
        self.page = self.tab.read().await?;
        Ok(())
    }

    /// Reads the page after its next frame. False if the wait is over.
    pub async fn again(&mut self, wait: &mut Wait) -> Outcome<bool> {
        if wait.is_over {
            return Ok(false);
        }
        let now = self.tab.pause().await;
        wait.turns += 1;
        wait.is_over =
            (now - *wait.start.get_or_insert(now)).min(TIME_PER_TURN * wait.turns) >= wait.patience;
        self.read().await.map(|()| true)
    }

    pub fn at(&self, element: Key) -> Outcome<usize> {
        Ok(self.page.index_of(element).ok_or(Failure::Vanished)?)
    }

    pub fn has(&self, element: Key) -> bool {
        self.page.index_of(element).is_some()
    }

    pub async fn field(&mut self, element: Key) -> Outcome<Field> {
        Ok(self.tab.field(element).await?.ok_or(Failure::Vanished)?)
    }

    /// Sends an input that more must follow.
    pub async fn send(&mut self, element: Key, input: Input) -> Outcome<Sent> {
        self.deliver(element, input, false).await
    }

    /// `is_last` if the task may be done with this input.
    pub async fn deliver(&mut self, element: Key, input: Input, is_last: bool) -> Outcome<Sent> {
        let at = self.at(element)?;
        let was_finished = std::mem::replace(&mut self.is_finished, is_last);
        let sent = self.tab.send(&self.page, at, &input).await;
        match sent {
            Err(Stop::Refused) => self.is_finished = was_finished,
            Ok(Sent::Cut(_)) => self.is_finished = false,
            _ => {}
        }
        let sent = sent?;
        match self.read().await {
            Err(Stop::Interrupted) if matches!(sent, Sent::Cut(_)) => Ok(sent),
            read => read.map(|()| sent),
        }
    }

    /// Sends an input that the task can do without, and tells whether it went.
    pub async fn try_to(&mut self, element: Key, input: Input) -> Outcome<bool> {
        match self.deliver(element, input, self.is_finished).await {
            Err(Stop::Refused | Stop::Failed(Failure::Vanished)) => self.read().await.map(|()| false),
            sent => sent.map(|_| true),
        }
    }

    pub async fn click(&mut self, element: Key, is_last: bool) -> Outcome {
        self.deliver(element, Input::Click(Spot::Anywhere), is_last).await.map(drop)
    }

    /// A key for whatever has the focus, if `near` is still there.
    pub async fn press_at_focus(&mut self, near: Key, key: &'static str) -> Outcome<bool> {
        self.try_to(near, Input::Keys(Caret::Untouched, Keys::Press(key, 1))).await
    }

    pub async fn leave(&mut self, near: Key) -> Outcome<bool> {
        self.try_to(near, Input::Edit(Caret::Untouched, Edit::Leave)).await
    }

    /// The innermost of `near` and the nodes around it that has a point of the viewport, and the place in that.
    pub fn place_of(&self, near: Key, point: [f64; 2]) -> Outcome<(Key, [f64; 2])> {
        let (page, at) = (&self.page, self.at(near)?);
        let holder = page.lineage(at).find(|&up| page.node(up).rect().has(point)).ok_or(Failure::Vanished)?;
        Ok((page.key(holder), page.node(holder).rect().offset_of(point)))
    }
}
