//! The one handler: it takes each step of a request through the stages, and prints one reply for all.

mod each;
mod reply;
mod step;
mod workflow;

use std::sync::Arc;

use self::reply::Account;
use crate::{
    Code, Draft, Error, Grammar, Host, Options, Request, Result, Step,
    action::When,
    caller::Questions,
    facts::{Arguments, Operand},
    jobs::Job,
    limits, policy,
    session::Session,
    stage::{Batch, Effects, Output, Progress, Run, Shared},
};

/// One request's hold on its session.
struct Turn<'a> {
    shared: &'a Shared,
    grammar: &'a dyn Grammar,
    request: &'a Request,
    host: &'a Arc<dyn Host>,
    questions: Arc<dyn Questions>,
    session: &'a mut Session,
    batch: Batch,
    /// How many steps such as `each` the current one is within.
    depth: usize,
}

/// A step that has run.
struct Done {
    step: Step,
    output: Output,
    news: Vec<String>,
    effects: Effects,
    /// The steps that it held, as a workflow does.
    inner: Vec<Done>,
}

struct Failure {
    step: Step,
    error: Error,
    /// The step had sent input by then.
    has_acted: bool,
    /// The steps within it that ran.
    inner: Vec<Done>,
}

pub(crate) async fn run(
    shared: &Shared,
    grammar: &dyn Grammar,
    request: &Request,
    host: &Arc<dyn Host>,
    session: &mut Session,
) -> Draft {
    let questions = Arc::new(host.clone());
    let mut turn =
        Turn { shared, grammar, request, host, questions, session, batch: Batch::default(), depth: 0 };
    if let Err(error) = turn.check_held(&request.steps) {
        return error.into();
    }
    let (done, failure) = turn.take_all(request.steps.clone()).await;
    if let Err(error @ Error { code: Code::FileFailed, .. }) = turn.session.save_logins(false).await {
        turn.session.news.push(format!(
            "note: the logins were not saved: {}",
            policy::tell(&request.origin, error).message
        ));
    }
    turn.name_workflows();
    let last = failure.as_ref().map(|failure| &failure.step).or(done.last().map(|done| &done.step));
    let options = last.map(|step| step.options.clone()).unwrap_or_default();
    let Draft(mut reply) =
        Account { request, done, failure }.reply(turn.run(&options, &Progress::default())).await;
    // Only the reply has read the page that the steps ended on.
    turn.name_secrets();
    turn.session.news.drain(..).for_each(|note| reply.text += &format!("\n{note}"));
    Draft(reply)
}

impl Turn<'_> {
    fn run<'b>(&'b mut self, options: &'b Options, progress: &'b Progress) -> Run<'b> {
        Run::new(
            self.shared,
            self.request.caller(),
            &self.questions,
            self.session,
            &mut self.batch,
            options,
            progress,
        )
    }

    /// Runs steps in order, up to the first that fails.
    async fn take_all(&mut self, steps: Vec<Step>) -> (Vec<Done>, Option<Box<Failure>>) {
        let mut done = Vec::new();
        for step in steps {
            match self.take(step).await {
                Ok(step) => done.push(step),
                Err(failure) => return (done, Some(failure)),
            }
        }
        (done, None)
    }

    async fn take(&mut self, mut step: Step) -> Result<Done, Box<Failure>> {
        let (progress, mut inner) = (Progress::default(), Vec::new());
        let result = match (step.help.take(), self.is_skipped(&step).await) {
            (Some(help), _) => Ok((Output::text(help, serde_json::Value::Null), Effects::default())),
            (_, Ok(true)) => Ok((Output::DONE, Effects::default())),
            (_, Ok(false)) => self.take_with_answer(&step, &progress, &mut inner).await,
            (_, Err(error)) => Err(error),
        };
        match result {
            Ok((output, effects)) => {
                Ok(Done { step, output, news: std::mem::take(&mut self.session.news), effects, inner })
            }
            Err(error) => {
                let error = policy::tell(&self.request.origin, error);
                Err(Box::new(Failure { step, error, has_acted: progress.has_acted(), inner }))
            }
        }
    }

    /// Whether the step has `--if-there`, and its target is not.
    async fn is_skipped(&mut self, step: &Step) -> Result<bool> {
        let Some(mut action) = step.options.if_there.then(|| step.action.clone()) else { return Ok(false) };
        let no_target = || Error::usage("--if-there is for a step with a target", "Use `when T 'STEPS'`");
        let (target, within) =
            action.operands().into_iter().find_map(Operand::into_target).ok_or_else(no_target)?;
        let when =
            When { target: target.clone(), within: within.and_then(|it| it.clone()), steps: String::new() };
        let options = Options { timeout: step.options.timeout, ..Options::default() };
        Ok(self.pass(&crate::Action::When(when), &options, &Progress::default()).await?.job.is_none())
    }

    /// Does the work that `step` has handed over. The steps that the reply should tell of go into `inner`.
    async fn work(&mut self, job: Job, step: &Step, inner: &mut Vec<Done>) -> Result<Output> {
        if self.depth >= limits::NESTED_STEPS {
            let what = format!("steps stand in one another more than {} deep", limits::NESTED_STEPS);
            return Err(Error::new(Code::LimitReached, what, "See whether a workflow runs itself"));
        }
        self.depth += 1;
        let output = match job {
            Job::Steps(text) => self.take_text(&text, step, inner).await,
            Job::Workflow { name, text, values, from } => {
                self.run_workflow(&name, &text, &values, from, step, inner).await
            }
            Job::SaveWorkflow { name, text } => self.save_workflow(&name, text),
            Job::Each { rows, steps, keeps_going } => self.each(rows, steps, keeps_going, step).await,
            Job::Resume { keeps_going } => self.resume(keeps_going, step).await,
        };
        self.depth -= 1;
        output
    }

    /// The steps that `outer` holds.
    fn parse(&self, text: &str, variables: &crate::Variables, outer: &Step) -> Result<Vec<Step>> {
        let shared = Options { timeout: None, if_there: false, ..outer.options.clone() };
        let mut steps = self.grammar.parse(text, variables)?;
        steps.iter_mut().for_each(|step| step.options = step.options.or(&shared));
        self.check_held(&steps).map(|()| steps)
    }

    /// Reads the steps within each `when`, so that a mistake in them stops the batch before it has acted.
    fn check_held(&self, steps: &[Step]) -> Result<()> {
        for step in steps {
            if let crate::Action::When(When { target, steps: held, .. }) = &step.action {
                let placed = |error: Error| Error {
                    message: format!("in `when {target}`: {}", error.message),
                    ..error
                };
                self.parse(held, &step.variables, step).map_err(placed)?;
            }
        }
        Ok(())
    }

    async fn take_text(&mut self, text: &str, outer: &Step, inner: &mut Vec<Done>) -> Result<Output> {
        let failure;
        (*inner, failure) = self.take_all(self.parse(text, &outer.variables, outer)?).await;
        failure.map_or(Ok(Output::DONE), |failure| {
            let place =
                format!("at its step {} ({})", inner.len() + 1, reply::in_short(&failure.step.action));
            Err(failure.into_error(&place))
        })
    }
}

impl Failure {
    /// The error, for the step that held this one.
    fn into_error(self, place: &str) -> Error {
        let acted = if self.has_acted { ", which had begun to act" } else { "" };
        Error { message: format!("{place}{acted}: {}", self.error.message), ..self.error }
    }
}
