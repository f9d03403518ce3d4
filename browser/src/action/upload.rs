//! Giving files to a page.

use std::path::PathBuf;

use super::prelude::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Upload {
    #[command(flatten)]
    pub on: On,
    /// The files to give
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

impl Arguments for Upload {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        [Operand::FileField(&mut self.on)]
            .into_iter()
            .chain(self.files.iter_mut().map(Operand::ReadFile))
            .collect()
    }
}

impl Command for Upload {
    type Reach = CanInput;
    const ABOUT: &str = "Give files to a file input, a button that opens a chooser, or a drop zone";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Quick, released: Refused, like: &[] };

    async fn run(upload: &Self, mut act: Act<'_, CanInput>) -> Result<Output> {
        act.give_files(&upload.files).await.map(|()| Output::DONE)
    }
}
