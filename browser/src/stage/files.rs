//! Files that a step produces: waiting for a download, and handing a file to the host.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use serde_json::json;
use tokio::time::{Instant, sleep};

use super::{Act, POLL};
use crate::{Code, Error, Result, caller::Questions, tab::Tab};

/// Saves the document if it is a file that the browser shows, such as a PDF or a picture.
const SAVE_SHOWN_FILE: &str = "/html$/.test(document.contentType.replace('+xml', '')) || \
    Object.assign(document.createElementNS('http://www.w3.org/1999/xhtml', 'a'), { href: location.href, download: '' }).click()";

/// How things stood before the input that is to start a download.
pub(crate) struct Expected {
    saving: usize,
    unreachable: usize,
    shown: (u64, u64),
}

impl<Reach> Act<'_, Reach> {
    pub fn host(&self) -> &dyn Questions {
        &**self.run.host
    }

    /// Writes a file, and gives the path by which the agent can send it to its user.
    pub async fn save(&self, file: &Path, bytes: Vec<u8>) -> Result<PathBuf> {
        let write = async {
            tokio::fs::create_dir_all(file.parent().unwrap_or(file)).await?;
            tokio::fs::write(file, bytes).await
        };
        write.await.map_err(|cause| Error::file(format_args!("write {}", file.display()), &cause))?;
        Ok(self.host().share(file).await.unwrap_or(file.into()))
    }

    /// The download that the latest input started, whether it has ended or is yet to begin.
    pub async fn await_download(
        &mut self,
        file: Option<&Path>,
        patience: Duration,
    ) -> Result<Option<PathBuf>> {
        let expected = self.expect_download().await?;
        let downloads = &mut self.run.session.downloads;
        if let Some(path) = downloads.take_latest(file, &**self.run.host).await? {
            return Ok(Some(path));
        }
        let expected = Expected { saving: downloads.count_earlier(), ..expected };
        self.receive_download(expected, file, patience).await
    }

    pub async fn expect_download(&mut self) -> Result<Expected> {
        self.run.session.begin_downloads(&self.run.shared.home).await;
        let downloads = &self.run.session.downloads;
        Ok(Expected {
            saving: downloads.count_saving(),
            unreachable: downloads.unreachable,
            shown: shown(self.tab()?),
        })
    }

    /// The path of the next download once it is whole, or `None` if none begins in time.
    pub async fn receive_download(
        &mut self,
        Expected { saving, unreachable, shown: mut seen }: Expected,
        file: Option<&Path>,
        patience: Duration,
    ) -> Result<Option<PathBuf>> {
        let deadline = Instant::now() + patience;
        let session = &mut *self.run.session;
        while Instant::now() < deadline {
            session.begin_downloads(&self.run.shared.home).await;
            if session.downloads.count_saving() > saving {
                return session.downloads.finish(saving, file, deadline, &**self.run.host).await.map(Some);
            }
            if session.downloads.unreachable > unreachable {
                let what = "the download began, but this browser does not tell eref where it saves files";
                return Err(Error::new(
                    Code::Unsupported,
                    what,
                    "The user finds it in the browser's download folder",
                ));
            }
            session.update_tabs().await;
            let tab = session.tab()?;
            if let Some(obstacle) = tab.link().obstacle(&tab.page) {
                return Err(obstacle);
            }
            let url = tab.url();
            if shown(tab) != seen
                && !tab.activity().is_parsing()
                && !url.is_empty()
                && !url.starts_with("about:")
            {
                seen = shown(tab);
                self.run.shared.enforcer.admit_page(self.run.caller.origin, &url)?;
                self.run.host.admit_url(&url).await?;
                // A popup may close meanwhile, and the next round sees that.
                let save = json!({"expression": SAVE_SHOWN_FILE, "userGesture": true});
                tab.cdp.send("Runtime.evaluate", save).await.ok();
            }
            sleep(POLL).await;
        }
        Ok(None)
    }
}

/// Tells one document in one tab from every other.
fn shown(tab: &Tab) -> (u64, u64) {
    (tab.id, tab.activity().documents)
}
