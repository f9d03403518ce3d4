//! Showing a page's controls.

use eref_snapshots::{DEFAULT_BUDGET, View};

use super::prelude::*;
use crate::facts::parse_budget;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Snapshot {
    #[command(flatten)]
    pub part: Part,
    /// Add prose and table rows
    #[arg(long)]
    pub text: bool,
    /// Add link targets
    #[arg(long)]
    pub urls: bool,
    /// Fold nothing
    #[arg(long, conflicts_with = "budget")]
    pub all: bool,
    /// Fold to this many tokens instead of 2000
    #[arg(long, value_name = "N", value_parser = parse_budget)]
    pub budget: Option<usize>,
    /// Print only what changed since the last reply
    #[arg(long, conflicts_with_all = ["target", "renumber"])]
    pub diff: bool,
    /// Number refs from e1 again
    #[arg(long)]
    pub renumber: bool,
    /// Controls only, which is the default
    #[arg(short, long)]
    pub interactive: bool,
}

impl Arguments for Snapshot {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        vec![Operand::Part(&mut self.part)]
    }
}

impl Command for Snapshot {
    type Reach = CanRead;
    const ABOUT: &str = "Show the page's controls, or those of one fold or element";
    const FACTS: Facts =
        Facts { effect: Explores, needs: LivePage, time: Quick, released: TakesBack, like: &[] };

    async fn run(asked: &Self, mut act: Act<'_, CanRead>) -> Result<Output> {
        let budget = (!asked.all).then_some(asked.budget.unwrap_or(DEFAULT_BUDGET));
        let mut view = View { part: None, text: asked.text, urls: asked.urls, budget, before: None };
        if asked.diff {
            let output = act.changes(&view).await?;
            return Ok(Output {
                text: output.text.filter(|text| !text.is_empty()).or(Some("no change".into())),
                ..output
            });
        }
        let (page, part, held_prose) = if budget.is_some_and(|budget| budget <= DEFAULT_BUDGET) {
            act.part_in_brief().await?
        } else {
            act.part().await?
        };
        (view.part, view.text) = (part, view.text || held_prose);
        if asked.renumber {
            act.renumber();
        }
        act.show(&page, &view).await
    }
}
