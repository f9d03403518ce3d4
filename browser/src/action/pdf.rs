//! Printing a page to a file.

use std::path::PathBuf;

use super::{
    capture::{decode, save},
    prelude::*,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Pdf {
    /// Where to save it
    pub file: PathBuf,
}

impl Arguments for Pdf {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        vec![Operand::WrittenFile(&mut self.file)]
    }
}

impl Command for Pdf {
    type Reach = CanRead;
    const ABOUT: &str = "Print the page to a PDF file";
    const FACTS: Facts = Facts { effect: Reads, needs: LivePage, time: Slow, released: Refused, like: &[] };

    async fn run(asked: &Self, mut act: Act<'_, CanRead>) -> Result<Output> {
        let bytes = decode("pdf", &act.print().await?)?;
        if bytes.is_empty() {
            return Err(Error::new(
                Code::BrowserFailed,
                "the browser printed nothing, so nothing was saved",
                "Try again",
            ));
        }
        save(&act, "pdf", &asked.file, &bytes).await
    }
}
