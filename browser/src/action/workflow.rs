//! Steps that are kept under a name.

use std::num::NonZeroUsize;

use clap::Subcommand;

use super::{prelude::*, text::plain_lines};
use crate::jobs::Job;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Workflow {
    #[command(subcommand)]
    pub choice: WorkflowChoice,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Subcommand)]
#[serde(rename_all = "kebab-case")]
pub enum WorkflowChoice {
    /// Keep steps, or else what the session has done with its last read
    Save {
        /// One word
        name: String,
        /// The steps, in quotes, with ${NAME} for what changes
        steps: Option<String>,
    },
    /// Repeat it
    Run {
        /// One word
        name: String,
        /// Replace ${NAME} in the steps
        #[arg(long, value_name = "NAME=VALUE")]
        var: Vec<String>,
        /// Start at this step, on the page as it is
        #[arg(long, value_name = "N")]
        from: Option<NonZeroUsize>,
    },
    /// Name them all
    List,
    /// Print its steps
    Show {
        /// One word
        name: String,
    },
    /// Delete it
    Remove {
        /// One word
        name: String,
    },
}

impl Arguments for Workflow {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        match &mut self.choice {
            WorkflowChoice::Save { steps, .. } => {
                [Operand::Variant("save")].into_iter().chain(steps.as_mut().map(Operand::Steps)).collect()
            }
            WorkflowChoice::Run { name, var, .. } => [Operand::Variant("run"), Operand::Shown(name.clone())]
                .into_iter()
                .chain(var.iter_mut().map(Operand::Steps))
                .collect(),
            _ => Vec::new(),
        }
    }
}

impl Command for Workflow {
    type Reach = CanRead;
    const ABOUT: &str = "Save steps under a name, and run them again";
    const FACTS: Facts =
        Facts { effect: Explores, needs: Nothing, time: Quick, released: Allowed, like: &[] };

    fn facts(asked: &Self) -> Facts {
        let effect = if matches!(asked.choice, WorkflowChoice::Run { .. }) { Goes } else { Explores };
        Facts { effect, ..Self::FACTS }
    }

    async fn run(asked: &Self, act: Act<'_, CanRead>) -> Result<Output> {
        let workflows = act.workflows();
        Ok(match asked.choice.clone() {
            WorkflowChoice::Save { name, steps } => Job::SaveWorkflow { name, text: steps }.into(),
            WorkflowChoice::Run { name, var, from } => Job::Workflow {
                text: workflows.read(&name)?,
                name,
                values: var,
                from: from.map_or(1, NonZeroUsize::get),
            }
            .into(),
            WorkflowChoice::List => {
                let names = workflows.names();
                Output::text(
                    if names.is_empty() { "no workflows".into() } else { names.join("\n") },
                    json!({"workflows": names}),
                )
            }
            WorkflowChoice::Show { name } => {
                let text = workflows.read(&name)?;
                Output::text(plain_lines(text.trim_end()), json!({"steps": text}))
            }
            WorkflowChoice::Remove { name } => workflows.remove(&name).map(|()| Output::DONE)?,
        })
    }
}
