//! Going to an address.

use super::prelude::*;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Open {
    /// An address, or /PATH on the current site; in the shell, also a local page
    pub url: Option<String>,
    /// Show the window and bring it to the front
    #[arg(long)]
    pub foreground: bool,
    /// Number refs from e1 again
    #[arg(long)]
    pub renumber: bool,
}

impl Arguments for Open {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        self.url.iter_mut().map(Operand::Address).collect()
    }
}

impl Command for Open {
    type Reach = CanBrowse;
    const ABOUT: &str = "Open the session's window, go to URL, and show the page";
    const FACTS: Facts = Facts { effect: Goes, needs: NewPage, time: Slow, released: TakesBack, like: &[] };

    async fn run(open: &Self, mut act: Act<'_, CanBrowse>) -> Result<Output> {
        act.open(open.url.as_deref(), open.foreground, open.renumber).await
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Navigate {
    /// An address, or /PATH on the current site; in the shell, also a local page
    pub url: String,
    /// Number refs from e1 again
    #[arg(long)]
    pub renumber: bool,
}

impl Arguments for Navigate {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        vec![Operand::Address(&mut self.url)]
    }
}

impl Command for Navigate {
    type Reach = CanBrowse;
    const ABOUT: &str = "Go to URL and show the page";
    const FACTS: Facts = Facts { effect: Goes, needs: NewPage, time: Slow, released: Refused, like: &[] };

    async fn run(navigate: &Self, mut act: Act<'_, CanBrowse>) -> Result<Output> {
        act.go(Some(&navigate.url), navigate.renumber).await
    }
}
