//! The one handler: it takes each step of a request through the stages, and prints one reply for all.

use std::sync::Arc;

use eref_snapshots::text;
use serde_json::{Value, json};

use crate::{
    Action, Code, Error, Host, Options, Reply, Request, Result,
    action::{Navigate, Needs, Open},
    caller::Arbiter,
    facts::{Arguments, Operand},
    limits, policy,
    session::Session,
    stage::{Batch, Observed, Output, Progress, Run, Shared},
};

/// Why the steps stopped.
struct Failure {
    error: Error,
    /// The step that failed had sent input by then.
    has_acted: bool,
}

pub(crate) async fn run(
    shared: &Shared,
    request: &Request,
    host: &Arc<dyn Host>,
    session: &mut Session,
) -> Reply {
    let arbiter: Arc<dyn Arbiter> = Arc::new(host.clone());
    let (mut batch, mut options) = (Batch::default(), &Options::default());
    let (mut outputs, mut news, mut failure) = (Vec::new(), Vec::new(), None);
    for step in &request.steps {
        options = &step.options;
        let progress = Progress::default();
        let run = Run::new(shared, request.caller(), &arbiter, session, &mut batch, options, &progress);
        match take_step(run, &step.action, &**host, &progress).await {
            Ok(output) => {
                outputs.push(output);
                news.push(std::mem::take(&mut session.news));
            }
            Err(error) => {
                failure = Some(Failure {
                    error: policy::tell(&request.origin, error),
                    has_acted: progress.has_acted(),
                });
                break;
            }
        }
    }
    let progress = Progress::default();
    let run = Run::new(shared, request.caller(), &arbiter, session, &mut batch, options, &progress);
    reply(run, request, options, outputs, news, failure).await
}

/// Runs one step within its deadline, and logs it however it ends.
async fn take_step<'a>(
    mut run: Run<'a>,
    action: &'a Action,
    host: &dyn Host,
    progress: &Progress,
) -> Result<Output> {
    let mut record = run.record(action);
    let attempts = async {
        match pass_stages(run.lend(), action.clone(), host).await {
            Err(error) if run.may_recover(action.facts(), &error).await => {
                pass_stages(run.lend(), action.clone(), host).await
            }
            result => result,
        }
    };
    let result = tokio::select! {
        result = Box::pin(attempts) => result,
        () = progress.overdue() => {
            let hint = "Try a longer --timeout; if the page hangs, `open URL` replaces it";
            Err(Error::new(Code::Timeout, "the page did not answer in time", hint))
        }
    };
    let result = run.conclude(action.facts(), result).await;
    record.outcome = result.as_ref().map(drop).map_err(Error::clone);
    result
}

/// The road that every action takes.
async fn pass_stages(run: Run<'_>, mut action: Action, host: &dyn Host) -> Result<Output> {
    let admitted = run.admit(&mut action).await?;
    host.admit(&action, admitted.tab())?;
    let mut approved = admitted.resolve().await?.approve().await?;
    let (tab, mark) = approved.prepare_for_host().await?.unzip();
    match host.perform(&action, tab.as_deref()).await? {
        None => action.run(approved).await,
        Some(performed) => {
            let renumber = matches!(
                action,
                Action::Open(Open { renumber: true, .. }) | Action::Navigate(Navigate { renumber: true, .. })
            );
            approved.follow_host(performed.tab.as_deref(), mark, renumber).await
        }
    }
}

/// One answer for all the steps: how they went, what each printed with its news, and what changed.
/// A batch that ends in a read has asked for what it wants, and gets only the page's first line besides.
async fn reply(
    mut run: Run<'_>,
    request: &Request,
    options: &Options,
    mut outputs: Vec<Output>,
    news: Vec<Vec<String>>,
    failure: Option<Failure>,
) -> Reply {
    let steps = &request.steps;
    let is_batch = steps.len() > 1;
    let only_went = steps.iter().all(|step| step.action.facts().needs == Needs::NewPage);
    let ends_in_read =
        is_batch && failure.is_none() && outputs.last().is_some_and(|last| last.text.is_some());
    let first_line = if ends_in_read && !options.quiet { run.first_line().await } else { None };
    let mut lines: Vec<String> = Vec::new();
    match (&failure, &first_line) {
        (Some(failure), _) => lines.extend([failure.error.to_string()].into_iter().chain(steps_run(
            request,
            outputs.len(),
            failure,
        ))),
        (None, Some(first)) => {
            let is_in_a_read =
                outputs.iter().flat_map(|output| &output.text).any(|read| read.starts_with(first));
            lines.extend((!is_in_a_read).then(|| first.clone()));
        }
        (None, None)
            if outputs.iter().any(|output| output.text.is_none()) && (!only_went || options.quiet) =>
        {
            lines.push("ok".into())
        }
        (None, None) => {}
    }
    // A snapshot that is the only read opens with the page's first line, which is label enough.
    let reads = outputs.iter().filter(|output| output.text.is_some()).count();
    let needs_labels = is_batch && (reads > 1 || !lines.is_empty() || first_line.is_none());
    for (number, ((step, output), news)) in (1..).zip(steps.iter().zip(&mut outputs).zip(news)) {
        if let Some(read) = output.text.take() {
            lines.extend(needs_labels.then(|| format!("step {number} {}:", in_short(&step.action))));
            lines.push(read);
        }
        lines.extend(news);
    }
    lines.append(&mut run.session.news);
    lines.extend(
        run.is_still_loading()
            .then(|| "note: the page is still loading; `wait network-idle` shows the rest".into()),
    );
    let failure = failure.map(|failure| failure.error);
    let mut data: Vec<Value> = outputs.iter().map(|output| json!(output.data)).collect();
    let observed = match first_line {
        Some(_) if !request.wants_data => None,
        _ => run.observe(&lines, failure.as_ref()).await,
    };
    let lacks_result = matches!(observed, Some(Observed::NotShown(_)));
    match observed {
        Some(Observed::Page(seen)) => {
            lines.extend(seen.text.filter(|_| first_line.is_none()));
            match (data.last_mut(), json!(seen.data)) {
                (Some(Value::Object(last)), Value::Object(page)) => last.extend(page),
                (Some(last @ Value::Null), page) => *last = page,
                _ => {}
            }
        }
        Some(Observed::Dialog(line)) => lines.push(line),
        Some(Observed::NotShown(error)) => {
            lines.push(format!("note: the result cannot be shown: {}. {}.", error.message, error.hint))
        }
        None => {}
    }
    lines.retain(|line| !line.is_empty());
    let text = lines.join("\n");
    if text.len() > limits::REPLY_BYTES {
        let what = format!("the steps ran, but their reply is over {} MB", limits::REPLY_BYTES >> 20);
        return Error::new(Code::LimitReached, what, "Ask for a part of the page, or leave out --all").into();
    }
    let tab = run.session.tab().ok();
    Reply {
        text,
        data: if steps.len() == 1 { data.pop().unwrap_or_default() } else { json!({"steps": data}) },
        error: failure,
        images: outputs.into_iter().filter_map(|output| output.image).collect(),
        tab: tab.map(|tab| tab.target.clone()),
        url: tab.map(|tab| tab.url()),
        lacks_result,
        ..Reply::default()
    }
}

/// In a batch, which step failed and which ran.
fn steps_run(request: &Request, done: usize, failure: &Failure) -> Option<String> {
    let total = request.steps.len();
    let action = &request.steps.get(done).filter(|_| total > 1)?.action;
    let ran = match (done, failure.has_acted) {
        (0, false) => "no step ran".to_owned(),
        (0, true) => "it had begun to act".to_owned(),
        (1, _) => "step 1 ran".to_owned(),
        _ => format!("steps 1-{done} ran"),
    };
    let begun = if done > 0 && failure.has_acted { ", and this one had begun to act" } else { "" };
    Some(format!("stopped at step {} of {total} ({}); {ran}{begun}", done + 1, in_short(action)))
}

/// Enough of a step to tell it from the others, such as `get value @e1`, and none of what it enters.
fn in_short(action: &Action) -> String {
    let mut words = vec![action.name()];
    for operand in action.clone().operands() {
        words.extend(match operand {
            Operand::Variant(word) => Some(word.to_owned()),
            other => other.into_target().map(|(target, _)| text::clip(&target.to_string(), 60)),
        });
    }
    words.join(" ").replace(char::is_control, " ")
}
