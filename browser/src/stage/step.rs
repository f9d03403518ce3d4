//! What surrounds the stages of a step: its deadline, its entry in the log, and the tidying up after it.

use std::time::{Duration, Instant};

use eref_snapshots::Cause;
use parking_lot::{Mutex, MutexGuard};

use super::{Data, Output, Run, settle::Unsettled, window};
use crate::{
    Code, Error, Ref, Result, Target, TargetData,
    driver::crashed,
    facts::{Declared, Facts, Needs, Time},
    log::{Attempt, Subject},
    policy::Enforcer,
};

const STEP_TIME: Duration = Duration::from_secs(15);
const SLOW_STEP_TIME: Duration = Duration::from_secs(30);
/// Added to a `--timeout`, so that a wait inside the step ends first, with an error that says what was missing.
const GRACE: Duration = Duration::from_millis(1500);

/// How far a step has come. It is shared, so that it outlives a step that is cut short.
#[derive(Default)]
pub(crate) struct Progress(Mutex<State>);

#[derive(Default)]
pub(super) struct State {
    /// As the policy admitted it.
    pub action: Option<Box<dyn Declared>>,
    pub url: Option<String>,
    pub subjects: Vec<Subject>,
    /// The page may have got the input.
    has_acted: bool,
    /// `has_acted` and `Batch::unobserved` before the latest input. They are put back if none of it arrives.
    before_input: (bool, Option<Cause>),
    /// A dialog or a closed tab kept the rest of its input from the page.
    pub is_cut_short: bool,
    pub unsettled: Option<Unsettled>,
    /// `None` while a browser starts or a person is asked.
    pub deadline: Option<Instant>,
}

/// Logs a step when it ends, however it ends.
pub(crate) struct Record<'a> {
    enforcer: &'a Enforcer,
    pub written: Attempt<'a>,
    progress: &'a Progress,
    start: Instant,
    /// A step that is dropped before this is set was cancelled.
    pub outcome: Result<()>,
}

impl Drop for Record<'_> {
    fn drop(&mut self) {
        let state = self.progress.lock();
        let action = state.action.as_deref().unwrap_or(self.written.action);
        let has_acted =
            state.has_acted && !matches!(self.outcome, Err(Error { code: Code::WouldResend, .. }));
        let attempt = Attempt {
            action,
            url: state.url.as_deref(),
            subjects: &state.subjects,
            has_acted,
            ..self.written
        };
        self.enforcer.record(&attempt, self.outcome.as_ref().copied(), self.start.elapsed());
    }
}

impl Progress {
    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock()
    }

    pub fn has_acted(&self) -> bool {
        self.lock().has_acted
    }

    /// Resolves when the step has run out of time.
    pub async fn overdue(&self) {
        loop {
            let deadline = self.0.lock().deadline;
            match deadline {
                Some(deadline) if deadline <= Instant::now() => return,
                _ => tokio::time::sleep(Duration::from_millis(200)).await,
            }
        }
    }
}

impl<'a> Record<'a> {
    pub fn new(enforcer: &'a Enforcer, written: Attempt<'a>, progress: &'a Progress) -> Self {
        let outcome = Err(Error::new(Code::Cancelled, "the request was cancelled", "Take a `snapshot`"));
        Self { enforcer, written, progress, start: Instant::now(), outcome }
    }
}

impl Run<'_> {
    /// Whether to try an `open` again, since it met a browser that had died and was not yet known to be dead.
    pub async fn may_recover(&mut self, facts: Facts, error: &Error) -> bool {
        let has_died = matches!(error.code, Code::BrowserCrashed | Code::NoPage | Code::BrowserFailed);
        let may = has_died
            && facts.needs == Needs::NewPage
            && !self.progress.lock().has_acted
            && self.session.context.is_some();
        if may {
            self.browser_has_died().await;
        }
        may
    }

    pub(super) fn start_clock(&self) {
        let mut state = self.progress.lock();
        let limit = match (state.action.as_ref().map(|action| action.facts().time), self.options.timeout) {
            (Some(Time::Waits(time)), asked) => time.or(asked).unwrap_or_default() + SLOW_STEP_TIME,
            (_, Some(asked)) => asked + GRACE,
            (Some(Time::Slow), None) => SLOW_STEP_TIME,
            (Some(Time::Quick) | None, None) => STEP_TIME,
        };
        state.deadline = Some(Instant::now() + limit);
    }

    /// Tells whether the clock was running.
    pub(super) fn stop_clock(&self) -> bool {
        self.progress.lock().deadline.take().is_some()
    }

    /// Call just before the page gets input.
    pub(super) fn begin_acting(&mut self) {
        let mut state = self.progress.lock();
        if let (false, Ok(tab)) = (state.has_acted, self.session.tab_mut()) {
            tab.begin_action();
        }
        state.before_input = (state.has_acted, self.batch.unobserved);
        state.has_acted = true;
        self.session.downloads.start_afresh();
        self.batch.closing_reading = None;
        self.batch.unobserved.get_or_insert_default();
    }

    /// Call when it is certain that the input was stopped.
    pub(super) fn did_not_act(&mut self) {
        let mut state = self.progress.lock();
        (state.has_acted, self.batch.unobserved) = state.before_input;
    }

    /// Tidies up after a step, and says what its failure means for the action.
    pub async fn conclude(&mut self, facts: Facts, result: Result<Output>) -> Result<Output> {
        let (has_acted, is_cut_short, subjects) = {
            let state = self.progress.lock();
            (state.has_acted, state.is_cut_short, state.subjects.clone())
        };
        if !matches!(result, Err(Error { code: Code::ApprovalRequired, .. })) {
            self.session.approved_clicks.clear();
        }
        for tab in &self.session.tabs {
            let _ = tokio::time::timeout(
                GRACE,
                tab.filter_requests(|it| (it.host, it.stops_form) = (None, false)),
            )
            .await;
        }
        let result = match result {
            Err(error)
                if matches!(error.code, Code::NoPage | Code::BrowserFailed)
                    && self.browser_has_died().await =>
            {
                Err(crashed("the browser stopped"))
            }
            // The action opened a dialog or closed its tab, which the reply announces.
            Err(error)
                if has_acted && !is_cut_short && matches!(error.code, Code::DialogOpen | Code::NoPage) =>
            {
                Ok(Output::DONE)
            }
            other => other,
        };
        if let (Err(Error { code: Code::Timeout, .. }), Ok(tab), false) =
            (&result, self.session.tab_mut(), matches!(facts.time, Time::Waits(_)))
        {
            tab.is_stuck = true;
        }
        self.session.update_downloads(&self.shared.home, &**self.host).await;
        self.session.update_tabs().await;
        window::after(self).await;
        match result {
            Ok(output @ Output { text: None, data: Data::None, .. })
                if subjects.iter().any(Subject::is_element) =>
            {
                Ok(output
                    .with_data(Data::Targets { targets: subjects.into_iter().map(target_data).collect() }))
            }
            Err(error)
                if matches!(error.code, Code::BrowserCrashed | Code::Timeout | Code::BrowserFailed)
                    && !facts.only_reads() =>
            {
                let effect =
                    if has_acted { "the action may have happened" } else { "the action did not happen" };
                Err(Error { message: format!("{}; {effect}", error.message), ..error })
            }
            other => other,
        }
    }

    /// Waits a moment to find out, since a dying browser's tabs are reported closed before the browser is.
    async fn browser_has_died(&self) -> bool {
        let Some(context) = &self.session.context else {
            return false;
        };
        let died = context.instance.link.until(|_| (!context.is_alive()).then_some(()));
        tokio::time::timeout(Duration::from_millis(150), died).await.is_ok()
    }
}

fn target_data(subject: Subject) -> TargetData {
    let mut target = Target::named(&subject.role, &subject.name);
    if let Target::Named { nth, .. } = &mut target {
        *nth = subject.nth;
    }
    let Subject { role, name, within, number, .. } = subject;
    TargetData { r#ref: (number > 0).then_some(Ref(number)), role, name, target, within }
}
