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
    Action, Browser, Code, Endpoint, Error, Origin, Request, Result, Step, Target,
    action::{Group, Navigate, Open, ScreenshotRegion},
    driver::{Context, crashed},
    host::Performed,
    policy::{Attempt, Subject, Warden},
    tab::{Mark, Tab},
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
        if needs_page(&action) {
            self.check_page(&action, &targets).await?;
        }
        // These find their own element, and are confirmed with it.
        let finds_element = matches!(
            &action,
            Action::Key(_) | Action::ScreenshotRegion(ScreenshotRegion { selector: Some(_), .. })
        );
        if (targets.is_empty() && !finds_element) || is_foreign {
            self.confirm(Vec::new(), None).await?;
        }
        self.start_clock();
        if self.request.origin == Origin::Gateway
            && !action.only_reads()
            && self.shared.warden.has_domain_rules()
        {
            // The rules must hold for the redirects of what the host does too, which takes a tab to watch.
            if self.session.tab().is_err() && matches!(action, Action::Open(_) | Action::Navigate(_)) {
                self.add_tab().await?;
            }
            self.check_tab_requests().await;
        }
        let tab = self.session.tab().ok().map(|tab| (tab.target.clone(), tab.mark()));
        if let Some(performed) =
            self.host.perform(&action, tab.as_ref().map(|(target, _)| target.as_str())).await?
        {
            return self.follow_host(&action, performed, tab.map(|(_, mark)| mark)).await;
        }
        if !action.only_reads() {
            self.guard_tab().await;
        }
        self.dispatch(&action).await
    }

    /// Gives the session its browser, and the tab that the request names.
    async fn take_up_browser(&mut self, action: &Action) -> Result<()> {
        let asked = &self.request.browser;
        let has = &self.session.choice;
        if *asked != Browser::default()
            && (asked.endpoint != has.endpoint || asked.isolated > has.isolated || asked.headed > has.headed)
        {
            // A host's browser gets a new address when it restarts.
            if !self.session.tabs.is_empty() && self.request.origin != Origin::Gateway {
                return Err(Error::usage(
                    "this session already has a browser, chosen with other flags",
                    "Run `close` first, or use another --session",
                ));
            }
            (self.session.tabs, self.session.context, self.session.choice) =
                (Vec::new(), None, asked.clone());
        }
        if let Some(context) = self.session.context.clone() {
            if !self.shared.browsers.suits(&context.instance, &Browser::default())? {
                self.session.lost = self.session.tab().ok().map(Tab::url);
                (self.session.tabs, self.session.context) = (Vec::new(), None);
                self.session.news.push("note: the browser restarts for the new domain rules".into());
            }
        }
        let has_shared_tabs = matches!(self.session.choice.endpoint, Endpoint::Extension(_))
            && !matches!(action, Action::Close);
        if has_shared_tabs || self.session.context.is_some() {
            self.context().await?;
            self.session.update_tabs().await;
        }
        match &self.request.tab {
            Some(target) if self.unobserved.is_none() => self.adopt(target, Duration::from_secs(5)).await,
            _ => Ok(()),
        }
    }

    /// Where the session's tabs go. Starts the browser if it must.
    pub async fn context(&mut self) -> Result<Context> {
        let is_new = self.session.context.is_none();
        let context = match self.session.context.clone() {
            Some(context) => context,
            None => {
                let deadline = self.progress.0.lock().deadline.take();
                let instance = self
                    .shared
                    .browsers
                    .instance(&self.session.choice, self.request.origin == Origin::Gateway)
                    .await?;
                let context = instance.context(self.session.choice.isolated).await?;
                // The first long page will need the vocabulary. Loading it earlier would slow the launch.
                tokio::task::spawn_blocking(eref_snapshots::tokens::preload);
                deadline.inspect(|_| self.start_clock());
                self.session.context.insert(context).clone()
            }
        };
        if self.shared.warden.has_domain_rules() {
            let unchecked = if context.instance.check_requests().await {
                "WebSockets"
            } else {
                "WebSockets, workers or a popup's first request"
            };
            if is_new && context.instance.endpoint != Endpoint::Own {
                self.session.news.push(format!(
                    "note: in a browser that eref did not launch, the domain rules do not cover {unchecked}"
                ));
            }
        }
        Ok(context)
    }

    /// Makes the tab that the browser knows as `target` current.
    async fn adopt(&mut self, target: &str, patience: Duration) -> Result<()> {
        if let Some(id) = self.session.tabs.iter().find(|tab| tab.target == target).map(|tab| tab.id) {
            self.session.make_current(id);
            return Ok(());
        }
        self.session.check_room_for_tab()?;
        let tab = Tab::find(&self.context().await?, target, patience).await?;
        self.session.add_tab(tab.ok_or(Error::new(
            Code::NoPage,
            "the browser has no such tab",
            "Run `open URL`",
        ))?);
        Ok(())
    }

    async fn check_page(&mut self, action: &Action, targets: &[Target]) -> Result<()> {
        let tab = self.session.tab().map_err(|error| match targets.first() {
            Some(Target::Ref { number, .. }) if *number <= self.session.refs.issued() => Error {
                code: Code::RefStale,
                message: format!("e{number} is gone: {}", error.message),
                ..error
            },
            _ => error,
        })?;
        if !matches!(action, Action::Dialog(_) | Action::Network(_) | Action::Console) {
            tab.link().obstacle(&tab.page).map_or(Ok(()), Err)?;
        }
        let is_leaving = action.group() == Group::Go;
        if is_leaving { Ok(()) } else { self.admit_page(&tab.url()).await }
    }

    pub async fn admit_page(&self, url: &str) -> Result<()> {
        self.shared.warden.admit_page(&self.request.origin, url)?;
        self.host.admit_url(url).await
    }

    /// Has the policy and the host see the current tab's requests, where nothing else does.
    pub async fn guard_tab(&self) {
        self.check_tab_requests().await;
        if let Some(tab) = self.session.tab().ok().filter(|_| self.host.guards_urls()) {
            tab.show_documents_to(Some(self.host.clone())).await;
        }
    }

    async fn check_tab_requests(&self) {
        let Ok(tab) = self.session.tab() else { return };
        if self.shared.warden.has_domain_rules() && !tab.context.instance.check_requests().await {
            tab.check_requests().await;
        }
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

    fn start_clock(&self) {
        let mut stage = self.progress.0.lock();
        let limit = match (stage.step.as_ref().map(|step| &step.action), self.options.timeout) {
            (Some(Action::Wait(wait)), asked) => {
                wait.seconds.or(asked).unwrap_or_default() + LOADING_STEP_TIME
            }
            (_, Some(asked)) => asked + GRACE,
            (Some(action), None) if action.group() == Group::Go || action.group() == Group::Look => {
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
        self.unobserved.get_or_insert_default();
    }

    /// Call when it is certain that the input was stopped.
    pub(super) fn did_not_act(&mut self) {
        let mut stage = self.progress.0.lock();
        (stage.has_acted, self.unobserved) = stage.before_input;
    }

    async fn follow_host(
        &mut self,
        action: &Action,
        performed: Performed,
        mut mark: Option<Mark>,
    ) -> Result<Output> {
        if let Some(target) = &performed.tab {
            let before = self.session.current;
            self.adopt(target, Duration::from_secs(10)).await?;
            mark.take_if(|_| self.session.current != before);
        }
        if let Action::Evaluate(_) = action {
            return Ok(super::evaluate::answer(performed.value, false));
        }
        self.begin_acting();
        self.arrived |= action.group() == Group::Go;
        if let Action::Open(Open { renumber: true, .. }) | Action::Navigate(Navigate { renumber: true, .. }) =
            action
        {
            self.session.refs.renumber();
        }
        self.session.update_tabs().await;
        if let Ok(tab) = self.session.tab() {
            tab.ready().await?;
            tab.settle(&mark.unwrap_or_else(|| tab.mark()), None).await?;
        }
        Ok(Output::default())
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

fn needs_page(action: &Action) -> bool {
    !matches!(
        action,
        Action::Open(_)
            | Action::Navigate(_)
            | Action::Tabs
            | Action::Downloads
            | Action::Windows
            | Action::Close
            | Action::Focus
            | Action::Release
            | Action::Hide
            | Action::Tab(_)
    ) && !matches!(action, Action::Wait(wait) if wait.until.is_none())
}

fn target_data(subject: &Subject) -> Value {
    let mut target = Target::named(&subject.role, &subject.name);
    if let Target::Named { nth, .. } = &mut target {
        *nth = subject.nth;
    }
    let number = (subject.number > 0).then(|| format!("e{}", subject.number));
    json!({"ref": number, "role": subject.role, "name": subject.name, "target": target.to_string(), "within": subject.within})
}
