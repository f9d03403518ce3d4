//! What every step goes through: policy, its tab, a deadline, and the log.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use eref_snapshots::Cause;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{Output, Run, window};
use crate::{
    Action, Code, Error, Request, Result, Step, Target,
    action::{Group, ScreenshotRegion},
    driver::crashed,
    policy::{Attempt, Subject, Warden},
    tab::Tab,
};

const STEP_TIME: Duration = Duration::from_secs(15);
const LOADING_STEP_TIME: Duration = Duration::from_secs(30);
/// Past a `--timeout`, so that a step which was waiting for something can say for what.
const GRACE: Duration = Duration::from_millis(1500);

/// How far a step has come. It is shared, so that it outlives a step that is cut short.
#[derive(Default)]
pub(super) struct Progress(Mutex<Stage>);

#[derive(Default)]
struct Stage {
    /// As the policy admitted it.
    step: Option<Step>,
    url: Option<String>,
    subjects: Vec<Subject>,
    /// The page may have got the input.
    has_acted: bool,
    /// That and `Run::unobserved` as they were before the latest input, in case it is stopped.
    before_input: (bool, Option<Cause>),
    /// `None` while a browser starts or a person is asked.
    deadline: Option<Instant>,
}

/// Logs a step when it ends, however it ends.
struct Entry<'a> {
    warden: &'a Warden,
    request: &'a Request,
    written: &'a Step,
    progress: Arc<Progress>,
    start: Instant,
    outcome: Result<()>,
}

impl Drop for Entry<'_> {
    fn drop(&mut self) {
        let stage = self.progress.0.lock();
        let step = stage.step.as_ref().unwrap_or(self.written);
        let attempt =
            Attempt { request: self.request, step, url: stage.url.as_deref(), subjects: &stage.subjects };
        self.warden.record(&attempt, self.outcome.as_ref().copied(), self.start.elapsed());
    }
}

impl Progress {
    async fn overdue(&self) {
        loop {
            let deadline = self.0.lock().deadline;
            match deadline {
                Some(deadline) if deadline <= Instant::now() => return,
                _ => tokio::time::sleep(Duration::from_millis(200)).await,
            }
        }
    }
}

impl Run<'_> {
    pub(super) async fn step(&mut self, step: &Step) -> Result<Output> {
        (self.options, self.progress) = (step.options.clone(), Arc::default());
        let progress = self.progress.clone();
        let outcome = Err(Error::new(Code::Cancelled, "the request was cancelled", "Take a `snapshot`"));
        let mut entry = Entry {
            warden: &self.shared.warden,
            request: self.request,
            written: step,
            progress: progress.clone(),
            start: Instant::now(),
            outcome,
        };
        let result = tokio::select! {
            result = Box::pin(self.attempt_past_crash(step)) => result,
            () = progress.overdue() => Err(Error::new(Code::Timeout, "the page did not answer in time", "Try a longer --timeout; if the page hangs, `open URL` replaces it")),
        };
        let result = self.conclude(&step.action, result).await;
        entry.outcome = result.as_ref().map(drop).map_err(Error::clone);
        result
    }

    /// A browser's death is noticed a moment after it happens, which must not fail the `open` that recovers.
    async fn attempt_past_crash(&mut self, step: &Step) -> Result<Output> {
        let result = self.attempt(step).await;
        let goes_to_page = matches!(step.action, Action::Open(_) | Action::Navigate(_));
        let has_died = matches!(
            &result,
            Err(Error { code: Code::BrowserCrashed | Code::NoPage | Code::BrowserFailed, .. })
        );
        if !(goes_to_page && has_died) || self.progress.0.lock().has_acted || self.session.context.is_none() {
            return result;
        }
        self.browser_has_died().await;
        self.attempt(step).await
    }

    async fn attempt(&mut self, written: &Step) -> Result<Output> {
        self.session.update_tabs().await;
        let url = self.session.tab().ok().map(Tab::url);
        self.progress.0.lock().url = url.clone();
        let action = self.shared.warden.admit(&Attempt {
            request: self.request,
            step: written,
            url: url.as_deref(),
            subjects: &[],
        })?;
        self.progress.0.lock().step = Some(Step { action: action.clone(), options: written.options.clone() });
        window::before(self, &action).await?;
        self.take_up_browser(&action).await?;
        let targets = action.targets();
        let is_foreign = targets.iter().any(|target| matches!(target, Target::Gateway(_)));
        self.check_page(&action, &targets).await?;
        // These find their own element, and are confirmed with it.
        let finds_element = matches!(
            &action,
            Action::Key(_) | Action::ScreenshotRegion(ScreenshotRegion { selector: Some(_), .. })
        );
        if (targets.is_empty() && !finds_element) || is_foreign {
            self.confirm(Vec::new(), None).await?;
        }
        self.start_clock();
        if let Some(output) = self.offer_to_host(&action).await? {
            return Ok(output);
        }
        if !action.only_reads() {
            self.guard_tab().await;
        }
        self.dispatch(&action).await
    }

    /// Asks a person if the policy wants that. True if it did, and the page may have changed meanwhile.
    pub(super) async fn confirm(&mut self, subjects: Vec<Subject>, url: Option<&str>) -> Result<bool> {
        let (step, url) = {
            let mut stage = self.progress.0.lock();
            (stage.subjects, stage.deadline) = (subjects.clone(), None);
            stage.url = url.map(Into::into).or(stage.url.take());
            (stage.step.clone(), stage.url.clone())
        };
        let Some(step) = step else { return Ok(false) };
        let attempt =
            Attempt { request: self.request, step: &step, url: url.as_deref(), subjects: &subjects };
        let waited = self.shared.warden.confirm(&attempt, &**self.host).await;
        self.start_clock();
        waited
    }

    /// Whether it was running.
    pub(super) fn stop_clock(&self) -> bool {
        self.progress.0.lock().deadline.take().is_some()
    }

    pub(super) fn start_clock(&self) {
        let mut stage = self.progress.0.lock();
        let limit = match (stage.step.as_ref().map(|step| &step.action), self.options.timeout) {
            (Some(Action::Wait(wait)), asked) => {
                wait.seconds.or(asked).unwrap_or_default() + LOADING_STEP_TIME
            }
            (_, Some(asked)) => asked + GRACE,
            (Some(action), None)
                if matches!(action.group(), Group::Go | Group::Look)
                    || matches!(action, Action::Select(_)) =>
            {
                LOADING_STEP_TIME
            }
            _ => STEP_TIME,
        };
        stage.deadline = Some(Instant::now() + limit);
    }

    /// Call just before the page gets input.
    pub fn begin_acting(&mut self) {
        let mut stage = self.progress.0.lock();
        stage.before_input = (stage.has_acted, self.unobserved);
        stage.has_acted = true;
        self.closing_reading = None;
        self.unobserved.get_or_insert_default();
    }

    /// Call when it is certain that the input was stopped.
    pub(super) fn did_not_act(&mut self) {
        let mut stage = self.progress.0.lock();
        (stage.has_acted, self.unobserved) = stage.before_input;
    }

    /// Tidies up after a step, and says what its failure means for the action.
    async fn conclude(&mut self, action: &Action, result: Result<Output>) -> Result<Output> {
        let (has_acted, subjects) = {
            let stage = self.progress.0.lock();
            (stage.has_acted, stage.subjects.clone())
        };
        for tab in &self.session.tabs {
            let _ = tokio::time::timeout(GRACE, tab.show_documents_to(None)).await;
        }
        let result = match result {
            Err(error)
                if matches!(error.code, Code::NoPage | Code::BrowserFailed)
                    && self.browser_has_died().await =>
            {
                Err(crashed("the browser stopped"))
            }
            // The action opened a dialog or closed its tab, which the reply announces.
            Err(error) if has_acted && matches!(error.code, Code::DialogOpen | Code::NoPage) => {
                Ok(Output::default())
            }
            other => other,
        };
        if let (Err(Error { code: Code::Timeout, .. }), Ok(tab), false) =
            (&result, self.session.tab_mut(), matches!(action, Action::Wait(_)))
        {
            tab.is_stuck = true;
        }
        self.session.update_downloads(&self.shared.home).await;
        self.session.update_tabs().await;
        window::after(self).await;
        match result {
            Ok(output) if output.data.is_null() && !subjects.is_empty() && output.text.is_none() => {
                Ok(Output {
                    data: json!({"targets": subjects.iter().map(target_data).collect::<Vec<_>>()}),
                    ..output
                })
            }
            Err(error)
                if matches!(error.code, Code::BrowserCrashed | Code::Timeout | Code::BrowserFailed)
                    && !action.only_reads() =>
            {
                let effect =
                    if has_acted { "the action may have happened" } else { "the action did not happen" };
                Err(Error { message: format!("{}; {effect}", error.message), ..error })
            }
            other => other,
        }
    }

    /// A dying browser's tabs are reported closed a moment before it is.
    async fn browser_has_died(&self) -> bool {
        let Some(context) = &self.session.context else {
            return false;
        };
        let died = context.instance.link.until(|_| (!context.is_alive()).then_some(()));
        tokio::time::timeout(Duration::from_millis(150), died).await.is_ok()
    }
}

fn target_data(subject: &Subject) -> Value {
    let mut target = Target::named(&subject.role, &subject.name);
    if let Target::Named { nth, .. } = &mut target {
        *nth = subject.nth;
    }
    let number = (subject.number > 0).then(|| format!("e{}", subject.number));
    json!({"ref": number, "role": subject.role, "name": subject.name, "target": target.to_string(), "within": subject.within})
}
