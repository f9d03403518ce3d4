//! Giving files to a page, through a file input or the chooser that something opens.

use std::{path::PathBuf, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Output, Run,
    input::Tries,
    refusals::{Checked, Refusal},
    resolve::Found,
};
use crate::{Code, Endpoint, Error, Result, Target, action::Upload, tab::Frame};

const CHOOSER_TIME: Duration = Duration::from_secs(3);
/// The most that is sent to a browser on another machine, where it travels as one message.
const SENT_BYTES: u64 = 40 << 20;

#[derive(Deserialize)]
struct FileInput {
    id: u32,
    multiple: bool,
}

impl Run<'_> {
    pub(super) async fn upload(&mut self, upload: &Upload) -> Result<Output> {
        let (frame, input) = match self.hidden_input(&upload.on.target).await? {
            Some(hidden) => hidden,
            None => {
                let found = self.element(&upload.on).await?;
                self.input_behind(found).await?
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
        let mark = self.start_input()?;
        let tab = self.session.tab()?;
        if tab.context.instance.endpoint == Endpoint::Own {
            let input = frame.handle("element", (input.id,)).await?;
            frame
                .cdp
                .send("DOM.setFileInputFiles", json!({"objectId": input, "files": upload.files}))
                .await?;
        } else {
            frame.call::<Value>("giveFiles", (input.id, contents(&upload.files).await?)).await?;
        }
        tab.settle(&mark, Some(frame)).await?;
        self.finish_input(&mark).map(|()| Output::default())
    }

    /// Pages hide their file inputs, so a selector may name one that no snapshot shows.
    async fn hidden_input(&mut self, target: &Target) -> Result<Option<(Frame, FileInput)>> {
        let Target::Dom { selector, nth: None } = target else { return Ok(None) };
        let [key] = self.query(selector).await?[..] else { return Ok(None) };
        let frame = self.session.tab()?.frame_of(key.document)?;
        let claim = json!({"id": key.element, "reading": frame.reading, "witnesses": [], "force": true});
        let is_hidden = self.page().await?.index_of(key).is_none();
        match frame.call("fileInput", (claim,)).await? {
            Checked::Passed(input) if is_hidden => {
                self.confirm(Vec::new(), None).await.map(|_| Some((frame, input)))
            }
            _ => Ok(None),
        }
    }

    async fn input_behind(&mut self, mut found: Found) -> Result<(Frame, FileInput)> {
        let mut tries = Tries::new();
        loop {
            match found.frame.call("fileInput", (found.claim(),)).await? {
                Checked::Passed(input) => return Ok((found.frame, input)),
                Checked::Refused(Refusal::Unsuitable) => return self.open_chooser(found).await,
                Checked::Refused(refusal) => {
                    found = self.retry(&found, (refusal, found.key().document), &mut tries).await?
                }
            }
        }
    }

    async fn open_chooser(&mut self, found: Found) -> Result<(Frame, FileInput)> {
        let intercept = async |enabled: bool| {
            found.frame.cdp.send("Page.setInterceptFileChooserDialog", json!({"enabled": enabled})).await
        };
        self.session.tab()?.activity().chooser = None;
        intercept(true).await?;
        let opened = async {
            self.click_on(found.clone(), None, 1).await?;
            self.session.tab()?.until(CHOOSER_TIME, |activity| activity.chooser.is_some()).await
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
        let node = self.session.tab()?.activity().chooser.take().ok_or_else(no_chooser)?;
        let input = serde_json::from_value(found.frame.call_with_node("holdInput", &node).await?)
            .map_err(|_| no_chooser())?;
        Ok((found.frame, input))
    }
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
