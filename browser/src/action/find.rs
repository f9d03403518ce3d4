//! Searching a whole page.

use super::prelude::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Find {
    /// Words that a line must all contain
    #[arg(required = true)]
    pub words: Vec<String>,
}

impl Arguments for Find {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        self.words.iter_mut().map(Operand::Sought).collect()
    }
}

impl Command for Find {
    type Reach = CanRead;
    const ABOUT: &str = "Search the whole page, folds and prose included";
    const FACTS: Facts =
        Facts { effect: Explores, needs: LivePage, time: Quick, released: Refused, like: &[] };

    async fn run(find: &Self, mut act: Act<'_, CanRead>) -> Result<Output> {
        act.search(&find.words).await
    }
}
