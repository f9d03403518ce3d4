//! Giving files to a page, through a file input or the chooser that something opens.

use std::{path::PathBuf, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};

use super::prelude::*;
use crate::{
    Endpoint,
    stage::{Checked, FileInput, Refusal, Tries},
    tab::Frame,
};

const CHOOSER_TIME: Duration = Duration::from_secs(3);
/// The most that is sent to a browser on another machine, where it travels as one message.
const SENT_BYTES: u64 = 40 << 20;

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
    const ABOUT: &str = "Give files to a file input, or to the chooser that an element opens";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Quick, released: Refused, like: &[] };

    async fn run(upload: &Self, mut act: Act<'_, CanInput>) -> Result<Output> {
        let (frame, input) = match act.hidden_input() {
            Some(hidden) => hidden,
            None => {
                let found = act.element()?;
                input_behind(&mut act, found).await?
            }
        };
        if upload.files.len() > 1 && !input.multiple {
            return Err(Error::new(
                Code::ElementUnsuitable,
                "this input takes one file at a time",
                "Give it one",
            ));
        }
        frame.watch_timers(false).await;
        act.begin_change(Some(frame.clone()))?;
        if act.tab()?.context.instance.endpoint == Endpoint::Own {
            let input = frame.handle("element", (input.id,)).await?;
            frame
                .cdp
                .send("DOM.setFileInputFiles", json!({"objectId": input, "files": upload.files}))
                .await?;
        } else {
            frame.call::<Value>("giveFiles", (input.id, contents(&upload.files).await?)).await?;
        }
        Ok(Output::DONE)
    }
}

async fn input_behind(act: &mut Act<'_, CanInput>, mut found: Found) -> Result<(Frame, FileInput)> {
    let mut tries = Tries::new();
    loop {
        match found.frame.call("fileInput", (found.claim(),)).await? {
            Checked::Passed(input) => return Ok((found.frame, input)),
            Checked::Refused(Refusal::Unsuitable) => return open_chooser(act, found).await,
            Checked::Refused(refusal) => {
                found = act.retry(&found, (refusal, found.key().document), &mut tries).await?
            }
        }
    }
}

async fn open_chooser(act: &mut Act<'_, CanInput>, found: Found) -> Result<(Frame, FileInput)> {
    let intercept = async |enabled: bool| {
        found.frame.cdp.send("Page.setInterceptFileChooserDialog", json!({"enabled": enabled})).await
    };
    act.tab()?.activity().chooser = None;
    intercept(true).await?;
    let opened = async {
        act.click_on(found.clone(), None, 1).await?;
        act.tab()?.until(CHOOSER_TIME, |activity| activity.chooser.is_some()).await
    };
    let opened = opened.await;
    intercept(false).await?;
    opened?;
    let no_chooser = || {
        Error::new(
            Code::ElementUnsuitable,
            format!("{} was clicked, but opened no file chooser", found.label()),
            "Name the file input, as with css=input[type=file]",
        )
    };
    let node = act.tab()?.activity().chooser.take().ok_or_else(no_chooser)?;
    let input = serde_json::from_value(found.frame.call_with_node("holdInput", &node).await?)
        .map_err(|_| no_chooser())?;
    Ok((found.frame, input))
}

/// Each file's name, type and content.
async fn contents(files: &[PathBuf]) -> Result<Vec<(String, &'static str, String)>> {
    let (mut total, mut contents) = (0, Vec::new());
    for file in files {
        let unreadable = |cause| Error::file(format_args!("read {}", file.display()), &cause);
        total += tokio::fs::metadata(file).await.map_err(unreadable)?.len();
        if total > SENT_BYTES {
            let what = format!("an attached browser can be given {} MB at a time", SENT_BYTES >> 20);
            return Err(Error::new(Code::InputTooLarge, what, "Use eref's own browser for larger files"));
        }
        let kind = mime_guess::from_path(file).first_raw().unwrap_or("application/octet-stream");
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        contents.push((name, kind, BASE64_STANDARD.encode(tokio::fs::read(file).await.map_err(unreadable)?)));
    }
    Ok(contents)
}
