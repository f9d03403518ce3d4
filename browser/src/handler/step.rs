//! One step's road through the stages.

use super::{Done, Turn};
use crate::{
    Action, Code, Error, Host, Options, Result, Step,
    action::{Answer, Dialog, Navigate, Open, Tab, TabChoice},
    log::Attempt,
    stage::{Effects, Output, Progress, Record, Run},
};

impl Turn<'_> {
    /// A dialog that `dialog --next` has an answer for may have opened since the last step, or in this one.
    pub(super) async fn take_with_answer(
        &mut self,
        step: &Step,
        progress: &Progress,
        inner: &mut Vec<Done>,
    ) -> Result<(Output, Effects)> {
        if !matches!(step.action, Action::Dialog(_)) {
            self.give_kept_answer().await?;
        }
        let taken = self.take_logged(step, progress, inner).await?;
        self.give_kept_answer().await.map(|()| taken)
    }

    async fn give_kept_answer(&mut self) -> Result<()> {
        let Some(kept) = self.session.take_due_answer() else { return Ok(()) };
        let answer = if kept.accepts { Answer::Accept } else { Answer::Dismiss };
        let step = Action::Dialog(Dialog { answer, text: kept.text, next: false }).into();
        Box::pin(self.take_logged(&step, &Progress::default(), &mut Vec::new())).await.map(drop)
    }

    /// Runs a step with the job that it hands over, and logs it however it ends.
    async fn take_logged(
        &mut self,
        step: &Step,
        progress: &Progress,
        inner: &mut Vec<Done>,
    ) -> Result<(Output, Effects)> {
        let attempt =
            Attempt { depth: self.depth, ..Attempt::new(self.request.caller(), &step.action, &step.options) };
        let mut record = Record::new(&self.shared.enforcer, attempt, progress);
        let mut result = self.pass(&step.action, &step.options, progress).await;
        if let Some(job) = result.as_mut().ok().and_then(|output| output.job.take()) {
            result = Box::pin(self.work(*job, step, inner)).await;
        }
        let is_alone = self.request.steps.len() == 1 && self.depth == 0;
        let effects = match result.is_ok() && !(is_alone && step.options.quiet) {
            true => self.run(&step.options, progress).effects().await,
            false => Effects::default(),
        };
        record.written.opens_session = std::mem::take(&mut self.session.is_new);
        (record.written.dismissed, record.outcome) =
            (effects.dismissed, result.as_ref().map(drop).map_err(Error::clone));
        result.map(|output| (output, effects))
    }

    /// Takes an action through the stages, within its deadline.
    pub(super) async fn pass(
        &mut self,
        action: &Action,
        options: &Options,
        progress: &Progress,
    ) -> Result<Output> {
        let host = &**self.host;
        let mut run = self.run(options, progress);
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
        run.conclude(action.facts(), result).await
    }
}

/// The road that every action takes.
async fn pass_stages(mut run: Run<'_>, mut action: Action, host: &dyn Host) -> Result<Output> {
    host.prepare(&mut action).await?;
    let admitted = run.lend().admit(&mut action).await?;
    host.admit(&action, admitted.tab())?;
    let mut approved = admitted.resolve().await?.approve().await?;
    let in_new_tab = matches!(action, Action::Tab(Tab { choice: TabChoice::New, of: None, .. }));
    let (tab, before) = approved.prepare_for_host(&mut action, in_new_tab).await?.unzip();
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
            approved.follow_host(performed.tab.as_deref(), before, renumber).await
        }
    }
}
