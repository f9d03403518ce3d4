//! Following a session's downloads, and telling of them.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use eref_snapshots::text;
use serde_json::json;
use tokio::{
    fs,
    task::JoinHandle,
    time::{Instant, sleep, timeout, timeout_at},
};

use super::{Session, saving};
use crate::{
    Code, Error, Home, Origin, Result,
    caller::Questions,
    driver::{Link, Transfer, Transfers},
    tab::Tab,
};

/// A download that takes longer is announced again when it ends.
const SAVE_TIME: Duration = Duration::from_secs(5);
/// The tab hears of a download a moment before the driver and the browser's own session do.
const REPORT_TIME: Duration = Duration::from_secs(1);
const LISTED: usize = 200;

#[derive(Default)]
pub(crate) struct Downloads {
    saving: Vec<Saving>,
    /// The line that told of each download that has ended, and its path if it was saved.
    pub ended: Vec<(String, Option<PathBuf>)>,
    /// How many have gone where eref cannot follow them.
    pub unreachable: usize,
    /// How many of `saving` began before the latest input.
    earlier: usize,
    /// Where the last download since then was saved, unless a step has asked for it.
    latest: Option<PathBuf>,
}

struct Saving {
    /// In quotes.
    name: String,
    /// Where it comes from.
    url: String,
    task: JoinHandle<Result<PathBuf>>,
    is_announced: bool,
}

impl Downloads {
    pub fn in_progress(&self) -> impl Iterator<Item = String> {
        self.saving.iter().map(|saving| format!("download {} in progress", saving.name))
    }

    pub fn count_saving(&self) -> usize {
        self.saving.len()
    }

    /// Call before the page gets input. `wait download` then means only those that begin from now on.
    pub fn start_afresh(&mut self) {
        (self.earlier, self.latest) = (self.saving.len(), None);
    }

    pub fn count_earlier(&self) -> usize {
        self.earlier
    }

    /// The download that has ended since the latest input, moved to `file` if that is given.
    pub async fn take_latest(
        &mut self,
        file: Option<&Path>,
        host: &dyn Questions,
    ) -> Result<Option<PathBuf>> {
        let (Some(saved), Some(file)) = (&self.latest, file) else { return Ok(self.latest.take()) };
        let moved = move_to(saved, file).await?;
        let path = host.share(&moved).await.unwrap_or(moved);
        let saved = self.latest.take();
        if let Some(listed) = self.ended.iter_mut().rfind(|(_, listed)| *listed == saved) {
            *listed = (saved_line(&path), Some(path.clone()));
        }
        Ok(Some(path))
    }

    fn remove(&mut self, index: usize) -> Saving {
        self.earlier -= usize::from(index < self.earlier);
        self.saving.remove(index)
    }

    /// Waits for one of those in progress, and moves it to `file` if that is given.
    pub async fn finish(
        &mut self,
        index: usize,
        file: Option<&Path>,
        deadline: Instant,
        host: &dyn Questions,
    ) -> Result<PathBuf> {
        let Ok(saved) = timeout_at(deadline, &mut self.saving[index].task).await else {
            self.saving[index].is_announced = true;
            let what = format!("the download {} is still in progress", self.saving[index].name);
            return Err(Error::new(Code::Timeout, what, "`downloads` gives its path once it has ended"));
        };
        let saving = self.remove(index);
        let outcome = async { saving.deliver(saved.map_err(lost)??, file, host).await }.await;
        let line = self.note_end(&saving, &outcome);
        outcome.map_err(|error| Error { message: line, ..error })
    }

    fn start(
        &mut self,
        name: &str,
        url: String,
        save: impl Future<Output = Result<PathBuf>> + Send + 'static,
    ) {
        self.saving.push(Saving {
            name: text::quote(name, 80),
            url,
            task: tokio::spawn(save),
            is_announced: false,
        });
    }

    fn note_end(&mut self, saving: &Saving, outcome: &Result<PathBuf>) -> String {
        let line = match outcome {
            Ok(path) => saved_line(path),
            Err(error) => format!("download {} failed: {}", saving.name, error.message),
        };
        if self.ended.len() == LISTED {
            self.ended.remove(0);
        }
        self.ended.push((line.clone(), outcome.as_ref().ok().cloned()));
        line
    }
}

impl Saving {
    /// The path to tell the agent of: where it can send the file from, or else `file`, or else `saved`.
    async fn deliver(&self, saved: PathBuf, file: Option<&Path>, host: &dyn Questions) -> Result<PathBuf> {
        if let Err(refusal) = host.admit_url(&self.url).await {
            fs::remove_file(&saved).await.ok();
            return Err(refusal);
        }
        let (path, is_wanted) = match file {
            Some(file) => (move_to(&saved, file).await?, true),
            None => (saved, false),
        };
        let Some(shared) = host.share(&path).await else { return Ok(path) };
        if !is_wanted {
            fs::remove_file(&path).await.ok();
        }
        Ok(shared)
    }
}

pub(crate) fn saved_line(path: &Path) -> String {
    format!("download saved to {}", path.display())
}

/// Into `file`, or into the folder that it names.
async fn move_to(saved: &Path, file: &Path) -> Result<PathBuf> {
    let file = if file.is_dir() { file.join(saved.file_name().unwrap_or_default()) } else { file.to_owned() };
    let moved = async {
        fs::create_dir_all(file.parent().unwrap_or(&file)).await?;
        // A rename cannot leave its file system.
        if fs::rename(saved, &file).await.is_err() {
            fs::copy(saved, &file).await?;
            fs::remove_file(saved).await?;
        }
        Ok(())
    };
    let unmoved = |cause| Error::file(format_args!("move {} to {}", saved.display(), file.display()), &cause);
    moved.await.map_err(unmoved).map(|()| file.clone())
}

fn lost(cause: tokio::task::JoinError) -> Error {
    Error::new(Code::Internal, cause.to_string(), "Try again")
}

impl Session {
    /// Starts saving what the tabs have begun to download, and adds news of it and of what has ended.
    pub async fn update_downloads(&mut self, home: &Home, host: &dyn Questions) {
        self.begin_downloads(home).await;
        let mut index = 0;
        while let Some(saving) = self.downloads.saving.get_mut(index) {
            let is_new = !std::mem::replace(&mut saving.is_announced, true);
            let Ok(saved) = timeout(if is_new { SAVE_TIME } else { Duration::ZERO }, &mut saving.task).await
            else {
                self.news
                    .extend(is_new.then(|| format!("download {} in progress; see `downloads`", saving.name)));
                index += 1;
                continue;
            };
            let is_latest = index >= self.downloads.earlier;
            let saving = self.downloads.remove(index);
            let outcome = async { saving.deliver(saved.map_err(lost)??, None, host).await }.await;
            self.news.push(self.downloads.note_end(&saving, &outcome));
            if is_latest {
                self.downloads.latest = outcome.ok();
            }
        }
    }

    pub async fn begin_downloads(&mut self, home: &Home) {
        let may_save = self.origin != Origin::Remote;
        let folder = || self.owner.output(home, "downloads");
        let refused = |name: &str| {
            format!("download {} refused: a remote agent writes no files here", text::quote(name, 80))
        };
        for tab in &self.tabs {
            let begun = std::mem::take(&mut tab.activity().downloads_begun);
            match &tab.context.instance.transfers {
                _ if !tab.context.is_borrowed() => {
                    for download in from_driver(tab, !begun.is_empty()).await {
                        if may_save {
                            let (name, url) = (download.name.clone(), download.url.clone());
                            self.downloads.start(
                                &name,
                                url,
                                saving::stream(tab.link().clone(), download, folder()),
                            );
                        } else {
                            tab.link().call(&download.artifact, "cancel", json!({})).await.ok();
                            self.news.push(refused(&download.name));
                        }
                    }
                }
                Some(transfers) => {
                    for transfer in from_browser(tab, transfers, &begun).await {
                        if may_save {
                            let (name, url) = (transfer.name.clone(), transfer.url.clone());
                            self.downloads.start(
                                &name,
                                url,
                                saving::copy(transfer, folder(), tab.context.instance.is_guest),
                            );
                        } else {
                            transfers.cancel(&transfer);
                            self.news.push(refused(&transfer.name));
                        }
                    }
                }
                None => {
                    for (_, name) in begun {
                        self.downloads.unreachable += 1;
                        self.news.push(format!(
                            "download {} went to the browser's own folder",
                            text::quote(&name, 80)
                        ));
                    }
                }
            }
        }
    }
}

async fn from_driver(tab: &Tab, is_due: bool) -> Vec<crate::driver::Download> {
    let take = |link: &Link| {
        let downloads = link.objects().page_mut(&tab.page).map(|page| std::mem::take(&mut page.downloads));
        downloads.filter(|downloads| !downloads.is_empty() || !is_due)
    };
    timeout(if is_due { REPORT_TIME } else { Duration::ZERO }, tab.link().until(take))
        .await
        .unwrap_or_default()
}

async fn from_browser(tab: &Tab, transfers: &Transfers, begun: &[(String, String)]) -> Vec<Transfer> {
    let ids: Vec<&str> = begun.iter().map(|(id, _)| id.as_str()).collect();
    let (mut claimed, deadline) = (transfers.claim(&tab.target, &ids), Instant::now() + REPORT_TIME);
    while claimed.len() < ids.len() && Instant::now() < deadline {
        sleep(Duration::from_millis(20)).await;
        claimed.extend(transfers.claim(&tab.target, &ids));
    }
    claimed
}
