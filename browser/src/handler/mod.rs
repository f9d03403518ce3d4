//! The one handler: it takes each step of a request through the stages, and prints one reply for all.

mod reply;

use std::sync::Arc;

use self::reply::{Account, Done, Failure};
use crate::{
    Action, Code, Draft, Error, Host, Options, Request, Result,
    action::{Answer, Dialog, Navigate, Open, Tab, TabChoice},
    caller::Questions,
    policy,
    session::Session,
    stage::{Batch, Output, Progress, Run, Shared},
};

pub(crate) async fn run(
    shared: &Shared,
    request: &Request,
    host: &Arc<dyn Host>,
    session: &mut Session,
) -> Draft {
    let questions: Arc<dyn Questions> = Arc::new(host.clone());
    let (mut batch, mut options) = (Batch::default(), &Options::default());
    let mut account = Account { request, done: Vec::new(), failure: None };
    for step in &request.steps {
        options = &step.options;
        let progress = Progress::default();
        let mut run = Run::new(shared, request.caller(), &questions, session, &mut batch, options, &progress);
        match take_step_with_answer(run.lend(), &step.action, &**host, &progress).await {
            Ok(output) => {
                let alerts = if request.steps.len() > 1 { run.raised_alerts().await } else { Vec::new() };
                account.done.push(Done { step, output, news: std::mem::take(&mut session.news), alerts });
            }
            Err(error) => {
                let error = policy::tell(&request.origin, error);
                account.failure = Some(Failure { step, error, has_acted: progress.has_acted() });
                break;
            }
        }
    }
    if let Err(error @ Error { code: Code::FileFailed, .. }) = session.save_logins(false).await {
        session.news.push(format!(
            "note: the logins were not saved: {}",
            policy::tell(&request.origin, error).message
        ));
    }
    let progress = Progress::default();
    let run = Run::new(shared, request.caller(), &questions, session, &mut batch, options, &progress);
    account.reply(run).await
}

/// A dialog that `dialog --next` has an answer for may have opened since the last step, or in this one.
async fn take_step_with_answer(
    mut run: Run<'_>,
    action: &Action,
    host: &dyn Host,
    progress: &Progress,
) -> Result<Output> {
    if !matches!(action, Action::Dialog(_)) {
        give_kept_answer(&mut run, host).await?;
    }
    let output = take_step(run.lend(), action, host, progress).await?;
    give_kept_answer(&mut run, host).await.map(|()| output)
}

async fn give_kept_answer(run: &mut Run<'_>, host: &dyn Host) -> Result<()> {
    let Some(kept) = run.session.take_due_answer() else { return Ok(()) };
    let answer = if kept.accepts { Answer::Accept } else { Answer::Dismiss };
    let action = Action::Dialog(Dialog { answer, text: kept.text, next: false });
    let progress = Progress::default();
    Box::pin(take_step(run.lend_for(&progress), &action, host, &progress)).await.map(drop)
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
async fn pass_stages(mut run: Run<'_>, mut action: Action, host: &dyn Host) -> Result<Output> {
    let admitted = run.lend().admit(&mut action).await?;
    host.admit(&action, admitted.tab())?;
    let mut approved = admitted.resolve().await?.approve().await?;
    let in_new_tab = matches!(action, Action::Tab(Tab { choice: TabChoice::New, of: None, .. }));
    let (tab, mark) = approved.prepare_for_host(&mut action, in_new_tab).await?.unzip();
    match host.perform(&action, tab.as_deref()).await? {
        None => {
            let output = action.run(approved).await?;
            run.settle(action.facts()).await.map(|()| output)
        }
        Some(performed) => {
            let renumber = matches!(
                action,
                Action::Open(Open { renumber: true, .. }) | Action::Navigate(Navigate { renumber: true, .. })
            );
            approved.follow_host(performed.tab.as_deref(), mark, renumber).await
        }
    }
}
