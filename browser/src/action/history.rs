//! Moving in a tab's history.

use super::prelude::*;

pub(super) struct Back;

impl Command<()> for Back {
    type Reach = CanBrowse;
    const ABOUT: &str = "Go back in the tab's history";
    const FACTS: Facts = Facts { effect: Goes, needs: History, time: Slow, released: Refused, like: &[] };

    async fn run(_: &(), mut act: Act<'_, CanBrowse>) -> Result<Output> {
        act.travel(-1).await
    }
}

pub(super) struct Forward;

impl Command<()> for Forward {
    type Reach = CanBrowse;
    const ABOUT: &str = "Go forward in the tab's history";
    const FACTS: Facts = Facts { effect: Goes, needs: History, time: Slow, released: Refused, like: &[] };

    async fn run(_: &(), mut act: Act<'_, CanBrowse>) -> Result<Output> {
        act.travel(1).await
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Refresh {
    /// If the page is the answer to a form, send that form again
    #[arg(long)]
    pub resend: bool,
}

impl Arguments for Refresh {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        self.resend.then(|| Operand::Shown("and send its form again".into())).into_iter().collect()
    }
}

impl Command for Refresh {
    type Reach = CanBrowse;
    const ABOUT: &str = "Load the page again";
    const FACTS: Facts = Facts { effect: Goes, needs: History, time: Slow, released: Refused, like: &[] };

    /// Sending the form again is pressing its button again.
    fn facts(asked: &Self) -> Facts {
        if asked.resend { Facts { effect: SendsInput, like: &["click"], ..Self::FACTS } } else { Self::FACTS }
    }

    async fn run(asked: &Self, mut act: Act<'_, CanBrowse>) -> Result<Output> {
        act.reload(asked.resend).await
    }
}
