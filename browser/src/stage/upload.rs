//! Giving files to a page: through a file input, the chooser that something opens, or a drop.

use std::{path::PathBuf, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use eref_snapshots::Flags;
use serde_json::json;

use super::{Act, CanInput, Checked, FileInput, Found, Refusal, Tries};
use crate::{Code, Endpoint, Error, Result, tab::Frame};

const CHOOSER_TIME: Duration = Duration::from_secs(3);
/// The most that is sent to the page as one message: for a drop, or to a browser on another machine.
const SENT_BYTES: u64 = 40 << 20;
const NAME_THE_INPUT: &str = "Name the file input, as with css=input[type=file]";

impl Act<'_, CanInput> {
    /// Gives `files` to the element that the command names.
    pub async fn give_files(&mut self, files: &[PathBuf]) -> Result<()> {
        if let Some((frame, input)) = self.hidden_input() {
            return self.set_files(frame, input, files).await;
        }
        let (mut found, mut tries) = (self.element()?, Tries::new());
        loop {
            match found.frame.file_input(found.expected()).await? {
                Checked::Passed(input) => return self.set_files(found.frame, input, files).await,
                Checked::Refused(Refusal::Unsuitable) => break,
                Checked::Refused(refusal) => {
                    found = self.retry(&found, (refusal, found.key().document), &mut tries).await?
                }
            }
        }
        // Many a page takes every drop only to keep the browser from opening the file, so a click is the surer way.
        let is_zone = !found.is(Flags::CONTROL);
        if is_zone && self.drop_files(&found, files).await? {
            return Ok(());
        }
        if let Some(input) = self.open_chooser(&found).await? {
            return self.set_files(found.frame, input, files).await;
        }
        let may_be_zone = !is_zone && found.page.node(found.at).role != "link";
        if may_be_zone && self.drop_files(&found, files).await? {
            return Ok(());
        }
        let what = format!(
            "{} was clicked, but opened no file chooser and shows no sign of taking a drop",
            found.label()
        );
        Err(Error::new(Code::ElementUnsuitable, what, NAME_THE_INPUT))
    }

    async fn set_files(&mut self, frame: Frame, input: FileInput, files: &[PathBuf]) -> Result<()> {
        if files.len() > 1 && !input.multiple {
            return Err(Error::new(
                Code::ElementUnsuitable,
                "this input takes one file at a time",
                "Give it one",
            ));
        }
        frame.watch_timers(false).await;
        self.begin_change(Some(frame.clone()))?;
        if self.tab()?.context.instance.endpoint == Endpoint::Own {
            let input = frame.handle("element", (input.id,)).await?;
            frame.cdp.send("DOM.setFileInputFiles", json!({"objectId": input, "files": files})).await?;
        } else {
            frame.give_files(input.id, &contents(files).await?).await?;
        }
        Ok(())
    }

    /// Whether the page took them: it let them be dropped, and then showed or sent something.
    async fn drop_files(&mut self, found: &Found, files: &[PathBuf]) -> Result<bool> {
        if !found.frame.takes_files(found.key().element).await? {
            return Ok(false);
        }
        let (files, before) = (contents(files).await?, self.page().await?);
        let requests = self.tab()?.activity().traffic.started;
        found.frame.watch_timers(false).await;
        self.begin_change(Some(found.frame.clone()))?;
        found.frame.drop_files(found.key().element, &files).await?;
        self.settle().await?;
        let has_sent = self.tab()?.activity().traffic.started != requests;
        let now = self.page().await?;
        Ok(has_sent || now.wording() != before.wording() || now.all() != before.all())
    }

    async fn open_chooser(&mut self, found: &Found) -> Result<Option<FileInput>> {
        let intercept = async |enabled: bool| {
            found.frame.cdp.send("Page.setInterceptFileChooserDialog", json!({"enabled": enabled})).await
        };
        self.tab()?.activity().chooser = None;
        intercept(true).await?;
        let opened = async {
            self.click_on(found.clone(), None, 1).await?;
            self.tab()?.until(CHOOSER_TIME, |activity| activity.chooser.is_some()).await
        };
        let opened = opened.await;
        intercept(false).await?;
        opened?;
        let Some(node) = self.tab()?.activity().chooser.take() else { return Ok(None) };
        Ok(serde_json::from_value(found.frame.call_with_node("holdInput", &node).await?).ok())
    }
}

/// Each file's name, type and content.
async fn contents(files: &[PathBuf]) -> Result<Vec<(String, String, String)>> {
    let (mut total, mut contents) = (0, Vec::new());
    for file in files {
        let unreadable = |cause| Error::file(format_args!("read {}", file.display()), &cause);
        total += tokio::fs::metadata(file).await.map_err(unreadable)?.len();
        if total > SENT_BYTES {
            let what = format!("a drop or an attached browser takes {} MB at a time", SENT_BYTES >> 20);
            return Err(Error::new(
                Code::InputTooLarge,
                what,
                "Give larger files to a file input, in eref's own browser",
            ));
        }
        let kind = mime_guess::from_path(file).first_raw().unwrap_or("application/octet-stream");
        let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
        contents.push((
            name,
            kind.into(),
            BASE64_STANDARD.encode(tokio::fs::read(file).await.map_err(unreadable)?),
        ));
    }
    Ok(contents)
}
