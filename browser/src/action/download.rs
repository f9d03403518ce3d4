//! Clicking for a file.

use std::{path::PathBuf, time::Duration};

use super::prelude::*;
use crate::{
    Origin,
    stage::{Data, saved_line},
};

/// Within the time that a step which waits is given.
pub(super) const DOWNLOAD_TIME: Duration = Duration::from_secs(25);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Download {
    #[command(flatten)]
    pub on: On,
    /// Where to save it; by default in eref's downloads, under the name that the site gives
    pub file: Option<PathBuf>,
}

impl Arguments for Download {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        [Operand::Element(&mut self.on)]
            .into_iter()
            .chain(self.file.as_mut().map(Operand::WrittenFile))
            .collect()
    }
}

pub(super) fn admit(origin: &Origin) -> Result<()> {
    let what = "a remote agent cannot write files on the user's machine";
    let hint = "Ask the user to download it; `release` hands the window over";
    if *origin == Origin::Remote { Err(Error::new(Code::PolicyBlocked, what, hint)) } else { Ok(()) }
}

impl Command for Download {
    type Reach = CanInput;
    const ABOUT: &str = "Click an element, wait for the file that it gives, and print where that is saved";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Waits(None), released: Refused, like: &["click"] };

    async fn run(asked: &Self, mut act: Act<'_, CanInput>) -> Result<Output> {
        admit(act.origin())?;
        let found = act.element()?;
        let label = found.label();
        let expected = act.expect_download().await?;
        match act.click_on(found, None, 1).await {
            // A popup that only starts a download closes at once.
            Err(error) if error.code != Code::NoPage => return Err(error),
            _ => {}
        }
        let patience = act.timeout().unwrap_or(DOWNLOAD_TIME);
        let Some(path) = act.receive_download(expected, asked.file.as_deref(), patience).await? else {
            let what = format!("{label} was clicked, but no download began in {} s", patience.as_secs_f32());
            return Err(Error::new(
                Code::Timeout,
                what,
                "See what the page shows; `downloads` lists a file that comes later",
            ));
        };
        Ok(Output::text(saved_line(&path), Data::File { path }))
    }
}
