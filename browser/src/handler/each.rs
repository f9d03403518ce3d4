//! Running steps for each row, so that none is sent twice and none is lost in silence.

use eref_snapshots::text;
use serde_json::json;

use super::{Done, Turn};
use crate::{
    Action, Code, Error, Options, Result, Step, Variables,
    action::Navigate,
    facts::{Arguments, Declared, Effect, Operand},
    host::JobProgress,
    jobs::{Journal, Outcome, Plan, RowSource, Table},
    log::Attempt,
    stage::{Output, Progress},
};

/// After so many failures in a row, the fault is hardly that of the rows.
const FAILURES_IN_A_ROW: usize = 10;
/// How many rows the reply tells of in full, and how much of what the rows read.
const TOLD_ROWS: usize = 20;
const TOLD_BYTES: usize = 4000;
/// These end even a job that is to go on after failures.
const FATAL: [Code; 7] = [
    Code::ApprovalRequired,
    Code::ApprovalDenied,
    Code::BrowserCrashed,
    Code::ConfigInvalid,
    Code::DialogOpen,
    Code::SetupIncomplete,
    Code::WindowReleased,
];

impl Plan {
    fn variables_of(&self, row: usize) -> Variables {
        let own = self.table.columns.iter().cloned().zip(self.table.rows[row].iter().cloned());
        self.variables.clone().into_iter().chain(own).collect()
    }

    /// `row 5 (id 28)`
    fn name_of(&self, row: usize) -> String {
        let first = self.table.columns.iter().zip(&self.table.rows[row]).find(|(_, value)| !value.is_empty());
        let first = first.map(|(column, value)| {
            format!(" ({})", text::escape(&text::clip(&text::clean(&format!("{column} {value}")), 60)))
        });
        format!("row {}{}", row + 1, first.unwrap_or_default())
    }
}

impl Turn<'_> {
    pub(super) async fn each(
        &mut self,
        rows: RowSource,
        steps: String,
        keeps_going: bool,
        outer: &Step,
    ) -> Result<Output> {
        let mut wanted = self.grammar.variables(&steps);
        wanted.retain(|name| !outer.variables.contains_key(name));
        let (table, list) = match rows {
            RowSource::Text(..) if wanted.is_empty() => {
                let hint = "Write ${COLUMN} in them, and in a shell put them in single quotes";
                return Err(Error::usage("the steps use no column, so every row would do the same", hint));
            }
            RowSource::Text(text, name) => {
                let named = |error: Error| Error { message: format!("{name}: {}", error.message), ..error };
                (Table::read(&text, &wanted).map_err(named)?, None)
            }
            RowSource::Page(table, _) if table.rows.is_empty() => {
                return Ok(Output::text("no row of the list has those words", json!({"done": 0, "rows": 0})));
            }
            RowSource::Page(table, place) => (table, Some(place)),
        };
        let plan = Plan { steps, variables: outer.variables.clone(), table, list, keeps_going };
        let is_approved =
            self.approve_job(&plan, &(0..plan.table.rows.len()).collect::<Vec<_>>(), outer).await?;
        let journal = Journal::begin(&self.shared.home, &self.session.owner, &self.session.name, &plan)?;
        self.take_rows(&plan, journal, is_approved, outer).await
    }

    pub(super) async fn resume(&mut self, keeps_going: bool, outer: &Step) -> Result<Output> {
        let (journal, mut plan) =
            Journal::resume(&self.shared.home, &self.session.owner, &self.session.name)?;
        plan.keeps_going |= keeps_going;
        let due: Vec<_> = (0..plan.table.rows.len()).filter(|&row| journal.is_due(row)).collect();
        let is_approved = self.approve_job(&plan, &due, outer).await?;
        self.take_rows(&plan, journal, is_approved, outer).await
    }

    /// Reads the steps with the first of `rows`, and asks a person once for all of them if the policy wants that.
    async fn approve_job(&mut self, plan: &Plan, rows: &[usize], outer: &Step) -> Result<bool> {
        let Some(&first) = rows.first() else { return Ok(false) };
        let steps = self.parse(&plan.steps, &plan.variables_of(first), outer)?;
        // The question would not show what those hold.
        if steps.iter().any(|step| matches!(step.action, Action::Workflow(_) | Action::Each(_))) {
            return Ok(false);
        }
        let values = |row: &usize| json!(plan.table.rows[*row]).to_string();
        let page = self.session.tab().ok().map(|tab| tab.url());
        let description = [
            json!(plan.steps).to_string(),
            format!("for {} rows of {}:", rows.len(), json!(plan.table.columns)),
            rows.iter().map(values).collect::<Vec<_>>().join(" "),
            if plan.variables.is_empty() { String::new() } else { format!("with {}", json!(plan.variables)) },
            page.iter()
                .map(|url| format!("from {}", text::clip(&eref_snapshots::header("", url), 90)))
                .collect(),
        ];
        let actions: Vec<&dyn Declared> = steps.iter().map(|step| &step.action as _).collect();
        let attempt = Attempt {
            url: page.as_deref(),
            ..Attempt::new(self.request.caller(), &outer.action, &outer.options)
        };
        self.shared.enforcer.confirm_job(&attempt, &actions, &description, &*self.questions).await
    }

    async fn take_rows(
        &mut self,
        plan: &Plan,
        mut journal: Journal,
        is_approved: bool,
        outer: &Step,
    ) -> Result<Output> {
        let total = plan.table.rows.len();
        let (mut said, mut failures, mut stop) = (Vec::new(), 0, None);
        // What was noted so far is about the job, and not about its first row.
        let notes = std::mem::take(&mut self.session.news);
        let was_approved = self.batch.is_approved;
        for row in 0..total {
            if !journal.is_due(row) || self.host.is_out_of_time() {
                continue;
            }
            self.host.progress(JobProgress { rows: row, of: Some(total) });
            self.batch.is_approved = was_approved || is_approved;
            let mut done = Vec::new();
            let outcome = self.take_row(plan, row, &mut journal, outer, &mut done).await;
            self.batch.is_approved = was_approved;
            self.run(&Options::default(), &Progress::default()).leave_record();
            let lines =
                done.iter().flat_map(Done::flat).flat_map(|done| done.output.text.iter().chain(&done.news));
            let lines: Vec<_> = lines.filter(|line| !line.starts_with("skipped: ")).cloned().collect();
            said.extend((!lines.is_empty()).then(|| (row, lines.join("\n"))));
            let Err(error) = outcome else {
                failures = 0;
                journal.note(row, Outcome::Done)?;
                continue;
            };
            let has_acted = !journal.is_due(row);
            journal.note(row, Outcome::Failed { why: error.message.clone(), has_acted })?;
            failures += 1;
            if !plan.keeps_going || FATAL.contains(&error.code) || failures == FAILURES_IN_A_ROW {
                stop = Some(error);
                break;
            }
        }
        self.host.progress(JobProgress { rows: total, of: Some(total) });
        self.session.news.extend(notes);
        let (options, progress) = (Options::default(), Progress::default());
        let mut run = self.run(&options, &progress);
        // The last row's page is of use only if the job stopped at it.
        if stop.is_some() {
            run.arrive()
        } else {
            run.leave_unobserved()
        }
        report(plan, &journal, &said, stop)
    }

    async fn take_row(
        &mut self,
        plan: &Plan,
        row: usize,
        journal: &mut Journal,
        outer: &Step,
        done: &mut Vec<Done>,
    ) -> Result<()> {
        let steps = self.parse(&plan.steps, &plan.variables_of(row), outer)?;
        if let Some(list) = &plan.list {
            if self.session.tab().ok().is_none_or(|tab| tab.url() != list.url) {
                let back = Action::Navigate(Navigate { url: list.url.clone(), renumber: false });
                self.take(back.into())
                    .await
                    .map_err(|failure| failure.into_error("on the way back to the list"))?;
            }
            self.run(&outer.options, &Progress::default()).choose_record(list, row).await?;
        }
        let sends = |step: &Step| {
            let holds_steps = matches!(step.action, Action::When(_) | Action::Each(_) | Action::Workflow(_));
            holds_steps || matches!(step.action.facts().effect, Effect::SendsInput | Effect::RunsScript)
        };
        // Where no step sends input, going to an address is what the row does.
        let first_to_send = steps.iter().position(sends).unwrap_or(0);
        let count = steps.len();
        for (index, step) in steps.into_iter().enumerate() {
            if index == first_to_send {
                journal.note(row, Outcome::Begun)?;
            }
            let at = format!("at step {}", index + 1);
            let step = match self.take(step).await {
                Ok(step) => step,
                Err(failure) => {
                    if index == first_to_send && !failure.has_acted && failure.step.variables.is_empty() {
                        journal.note(row, Outcome::Failed { why: String::new(), has_acted: false })?;
                    }
                    let error = failure.into_error(&at);
                    return Err(Error { detail: String::new(), ..error });
                }
            };
            // A field may object while it is half filled, and be content once the next is.
            let enters = |done: &&Done| {
                done.step.action.clone().operands().iter().any(|it| matches!(it, Operand::Entered(_)))
            };
            let refusal = step
                .flat()
                .into_iter()
                .filter(|it| index + 1 == count || !enters(it))
                .find_map(|it| it.effects.refusal.clone());
            done.push(step);
            if let Some(refusal) = refusal {
                return Err(Error::new(Code::ValueRejected, format!("{at}: {refusal}"), "Correct that row"));
            }
        }
        match self.session.tab().ok().and_then(|tab| tab.link().obstacle(&tab.page)) {
            Some(obstacle) => {
                Err(Error { hint: format!("{}, and add that to the steps", obstacle.hint), ..obstacle })
            }
            None => Ok(()),
        }
    }
}

/// How the whole job stands, earlier runs included. It is an error unless every row is done.
fn report(plan: &Plan, journal: &Journal, said: &[(usize, String)], stop: Option<Error>) -> Result<Output> {
    let total = plan.table.rows.len();
    let trouble = |(&row, outcome): (&usize, &Outcome)| match outcome {
        Outcome::Done => None,
        Outcome::Begun => Some((row, "was cut off, and may have been sent".to_owned())),
        Outcome::Failed { why, .. } => Some((row, format!("failed {why}"))),
    };
    let troubles: Vec<_> = journal.outcomes.iter().filter_map(trouble).collect();
    let (done, untried) = (journal.outcomes.len() - troubles.len(), total - journal.outcomes.len());
    let mut lines: Vec<_> = troubles
        .iter()
        .take(TOLD_ROWS)
        .map(|(row, why)| format!("{} {}", plan.name_of(*row), text::clip(why, 300)))
        .collect();
    for (what, is_cut_off) in [("failed too", false), ("may have been sent too", true)] {
        let rest = troubles
            .iter()
            .skip(TOLD_ROWS)
            .filter(|(row, _)| (journal.outcomes[row] == Outcome::Begun) == is_cut_off);
        let numbers: Vec<_> = rest.map(|(row, _)| (row + 1).to_string()).collect();
        lines.extend((!numbers.is_empty()).then(|| format!("rows {} {what}", numbers.join(", "))));
    }
    let mut room = TOLD_BYTES;
    let fitting =
        said.iter().take_while(|(_, text)| room.checked_sub(text.len()).map(|left| room = left).is_some());
    let told: Vec<_> = fitting.map(|(row, text)| format!("{}: {text}", plan.name_of(*row))).collect();
    let untold = said.len() - told.len();
    lines.extend(told);
    lines.extend(
        (untold > 0).then(|| format!("note: what {untold} more rows said is left out; --json has it")),
    );
    let count = format!("{done} of {total} rows done");
    if done == total {
        let said: Vec<_> = said.iter().map(|(row, text)| json!({"row": row + 1, "text": text})).collect();
        return Ok(Output::text(
            [vec![count], lines].concat().join("\n"),
            json!({"done": done, "rows": total, "said": said}),
        ));
    }
    let go_on = format!(
        "`each --resume` goes on with the {untried} not tried, and repeats none that may have been sent"
    );
    let (code, hint) = match stop {
        Some(error) if FATAL.contains(&error.code) => (error.code, format!("{}. Then {go_on}", error.hint)),
        _ if untried > 0 => (Code::RowsFailed, go_on),
        _ => (Code::RowsFailed, "See to the others one by one".to_owned()),
    };
    Err(Error::new(code, count, hint).with_detail(lines.join("\n")))
}
