//! The same steps for every row of a file or of the page's list, and steps that depend on the page.

use std::path::PathBuf;

use super::prelude::*;
use crate::{
    decode,
    jobs::{Job, RowSource},
    limits,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
#[command(allow_missing_positional = true)]
pub struct Each {
    /// A CSV or JSON file, or a JSON array
    #[arg(required_unless_present_any = ["words", "resume"], conflicts_with = "words")]
    pub rows: Option<PathBuf>,
    /// The steps, in quotes, with ${COLUMN} for a row's values
    #[arg(required_unless_present = "resume")]
    pub steps: Option<String>,
    /// Take the records of the page's list that have these words, and look for targets in the record first
    #[arg(long = "where", value_name = "WORDS")]
    pub words: Option<String>,
    /// Go on to the next row after one fails
    #[arg(long)]
    pub keep_going: bool,
    /// Go on with the last job. A row that may have been sent is not repeated
    #[arg(long, conflicts_with_all = ["rows", "steps", "words"])]
    pub resume: bool,
}

impl Each {
    fn written_rows(&self) -> Option<&str> {
        self.rows.as_ref()?.to_str().filter(|rows| rows.trim_start().starts_with(['[', '{']))
    }
}

impl Arguments for Each {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        let is_written = self.written_rows().is_some();
        let rows = self
            .rows
            .as_mut()
            .map(|rows| if is_written { Operand::WrittenRows(rows) } else { Operand::Rows(rows) });
        rows.into_iter().chain(self.steps.as_mut().map(Operand::Steps)).collect()
    }
}

impl Command for Each {
    type Reach = CanRead;
    const ABOUT: &str = "Run steps once for each row of a file, or for each record of the page's list";
    const FACTS: Facts = Facts { effect: Goes, needs: Nothing, time: Quick, released: Refused, like: &[] };

    fn facts(each: &Self) -> Facts {
        Facts { needs: if each.words.is_some() { LivePage } else { Nothing }, ..Self::FACTS }
    }

    async fn run(each: &Self, mut act: Act<'_, CanRead>) -> Result<Output> {
        let keeps_going = each.keep_going;
        let Some(steps) = each.steps.clone() else { return Ok(Job::Resume { keeps_going }.into()) };
        let rows = match (each.written_rows(), &each.rows) {
            (Some(rows), _) => RowSource::Text(rows.into(), "the array".into()),
            (_, Some(file)) if file.metadata().is_ok_and(|file| file.len() > limits::JOB_BYTES as u64) => {
                let what = format!("{} is larger than {} MiB", file.display(), limits::JOB_BYTES >> 20);
                return Err(Error::new(Code::InputTooLarge, what, "Split it"));
            }
            (_, Some(file)) => {
                let as_csv = |error| Error { hint: "Save it as CSV in UTF-8".into(), ..error };
                RowSource::Text(decode::file(file).map_err(as_csv)?.text, file.display().to_string())
            }
            (_, None) => {
                let (table, place) = act.records_with(each.words.as_deref().unwrap_or_default()).await?;
                RowSource::Page(table, place)
            }
        };
        Ok(Job::Each { rows, steps, keeps_going }.into())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct When {
    /// The element that must be there
    pub target: Target,
    /// The steps, in quotes
    pub steps: String,
    /// Look only in the row or section that has this text
    #[arg(long = "in", value_name = "TEXT")]
    pub within: Option<String>,
}

impl Arguments for When {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        vec![Operand::Shown(self.target.to_string()), Operand::Steps(&mut self.steps)]
    }
}

impl Command for When {
    type Reach = CanRead;
    const ABOUT: &str = "Run steps only if an element is there";
    const FACTS: Facts =
        Facts { effect: Explores, needs: LivePage, time: Waits(None), released: Refused, like: &[] };

    async fn run(when: &Self, mut act: Act<'_, CanRead>) -> Result<Output> {
        // A banner or a dialog often comes a moment after its page.
        const LATE_TIME: std::time::Duration = std::time::Duration::from_millis(500);
        let on = On { within: when.within.clone(), ..when.target.clone().into() };
        let deadline = std::time::Instant::now() + act.timeout().unwrap_or(LATE_TIME);
        while act.count_shown(&on).await? == 0 {
            if std::time::Instant::now() >= deadline {
                act.note(format!("skipped: no {}", eref_snapshots::text::clip(&when.target.to_string(), 80)));
                return Ok(Output::DONE);
            }
            tokio::time::sleep(crate::stage::POLL).await;
        }
        Ok(Job::Steps(when.steps.clone()).into())
    }
}
