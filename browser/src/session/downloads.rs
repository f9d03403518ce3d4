//! Saving a session's downloads under safe names, and telling of them.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use eref_snapshots::text;
use serde_json::json;
use tokio::{fs, io::AsyncWriteExt, task::JoinHandle, time::timeout};

use super::Session;
use crate::{
    Error, Home, Origin, Result,
    driver::{Download, Link, guid},
};

/// A download that takes longer is announced again when it ends.
const SAVE_TIME: Duration = Duration::from_secs(5);
const NAME_BYTES: usize = 120;
const LISTED: usize = 200;

#[derive(Default)]
pub(crate) struct Downloads {
    saving: Vec<(String, JoinHandle<Result<PathBuf>>)>,
    /// The line that told of each download that has ended, and its path if it was saved.
    pub ended: Vec<(String, Option<PathBuf>)>,
}

impl Downloads {
    pub fn in_progress(&self) -> impl Iterator<Item = String> {
        self.saving.iter().map(|(name, _)| format!("download {} in progress", text::quote(name, 80)))
    }
}

impl Session {
    /// Starts saving what the tabs have begun to download, and adds news of it and of what has ended.
    pub async fn update_downloads(&mut self, home: &Home) {
        let already_saving = self.downloads.saving.len();
        for tab in &self.tabs {
            let begun = std::mem::take(&mut tab.activity().downloads_begun);
            if tab.context.instance.is_guest {
                let lines = begun.iter().map(|name| {
                    format!("download {} went to the browser's own folder", text::quote(name, 80))
                });
                self.news.extend(lines);
                continue;
            }
            let take = |link: &Link| {
                let downloads =
                    link.objects().page_mut(&tab.page).map(|page| std::mem::take(&mut page.downloads));
                downloads.filter(|downloads| !downloads.is_empty() || begun.is_empty())
            };
            // The driver hears of a download a moment after the tab does.
            let patience = if begun.is_empty() { Duration::ZERO } else { Duration::from_secs(1) };
            for download in timeout(patience, tab.link().until(take)).await.unwrap_or_default() {
                if self.origin == Origin::Remote {
                    let _ = tab.link().call(&download.artifact, "cancel", json!({})).await;
                    self.news.push(format!(
                        "download {} refused: a remote agent writes no files here",
                        text::quote(&download.name, 80)
                    ));
                } else {
                    let name = download.name.clone();
                    self.downloads
                        .saving
                        .push((name, tokio::spawn(save(tab.link().clone(), download, home.clone()))));
                }
            }
        }
        for (index, (name, mut task)) in std::mem::take(&mut self.downloads.saving).into_iter().enumerate() {
            let is_new = index >= already_saving;
            let quoted = text::quote(&name, 80);
            let ended = match timeout(if is_new { SAVE_TIME } else { Duration::ZERO }, &mut task).await {
                Ok(Ok(Ok(path))) => (format!("download saved to {}", path.display()), Some(path)),
                Ok(Ok(Err(error))) => (format!("download {quoted} failed: {}", error.message), None),
                Ok(Err(_)) => (format!("download {quoted} failed"), None),
                Err(_) => {
                    self.news
                        .extend(is_new.then(|| format!("download {quoted} in progress; see `downloads`")));
                    self.downloads.saving.push((name, task));
                    continue;
                }
            };
            self.news.push(ended.0.clone());
            self.downloads.ended.push(ended);
        }
        let surplus = self.downloads.ended.len().saturating_sub(LISTED);
        self.downloads.ended.drain(..surplus);
    }
}

/// Streams the file through the driver, which works for a browser on another machine too.
async fn save(link: Arc<Link>, download: Download, home: Home) -> Result<PathBuf> {
    let stream = guid(&link.call(&download.artifact, "saveAsStream", json!({})).await?["stream"]);
    let folder = home.folder("output/downloads")?;
    let unwritable = |cause| Error::file(format_args!("write in {}", folder.display()), &cause);
    let (path, mut file) = create_new(&folder, &safe_name(&download.name)).await.map_err(unwritable)?;
    let copy = async {
        loop {
            let chunk = link.call(&stream, "read", json!({"size": 1 << 20})).await?;
            match BASE64_STANDARD.decode(chunk["binary"].as_str().unwrap_or_default()).unwrap_or_default() {
                bytes if bytes.is_empty() => return file.flush().await.map_err(unwritable),
                bytes => file.write_all(&bytes).await.map_err(unwritable)?,
            }
        }
    };
    let copied = copy.await;
    let _ = link.call(&stream, "close", json!({})).await;
    let _ = link.call(&download.artifact, "delete", json!({})).await;
    if copied.is_err() {
        let _ = fs::remove_file(&path).await;
    }
    copied.map(|()| path)
}

/// Never overwrites: a second `report.csv` is `report-2.csv`.
async fn create_new(folder: &Path, name: &str) -> io::Result<(PathBuf, fs::File)> {
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let mut path = folder.join(name);
    for copy in 2.. {
        match fs::File::create_new(&path).await {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
                path = folder.join(format!("{stem}-{copy}{extension}"))
            }
            created => return Ok((path, created?)),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

/// A name that stays in its folder, is not hidden, and needs no quotes in a shell.
fn safe_name(suggested: &str) -> String {
    let tame = |c: char| if c.is_alphanumeric() || matches!(c, '.' | '-' | '_') { c } else { '_' };
    let name: String = suggested.rsplit(['/', '\\']).next().unwrap_or_default().chars().map(tame).collect();
    let start = (name.len().saturating_sub(NAME_BYTES)..=name.len())
        .find(|&at| name.is_char_boundary(at))
        .unwrap_or(0);
    match name[start..].trim_start_matches(['.', '-']) {
        "" => "download".into(),
        name => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_made_safe() {
        let names =
            ["../../etc/passwd", ".bashrc", "..", "报表 2026.csv", "a;rm -rf $x\n.txt", "-rf"].map(safe_name);
        assert_eq!(names, ["passwd", "bashrc", "download", "报表_2026.csv", "a_rm_-rf__x_.txt", "rf"]);
        assert!(safe_name(&format!("{}.pdf", "长".repeat(200))).ends_with("长.pdf"));
    }
}
