//! What a front end can do for the engine while a request runs.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use async_trait::async_trait;

pub use crate::caller::JobProgress;
use crate::{Action, Result, caller::Questions};

/// The front end's side of a request. The defaults suit one that has no browser or person of its own.
#[async_trait]
pub trait Host: Send + Sync {
    /// Puts `question` to a person. `None` means that this front end cannot ask.
    async fn approve(&self, _question: &str) -> Option<bool> {
        None
    }

    /// Asked about every action that the policy admits, with the current tab's id, before the page is read.
    fn admit(&self, _action: &Action, _tab: Option<&str>) -> Result<()> {
        Ok(())
    }

    /// Offered every approved action, with the current tab's id. A host that owns the browser
    /// performs here what must pass its own guards; the engine then only observes the result.
    async fn perform(&self, _action: &Action, _tab: Option<&str>) -> Result<Option<Performed>> {
        Ok(None)
    }

    /// Checks a step before the policy does, and may rewrite its files. Steps within a job come here too.
    async fn prepare(&self, _action: &mut Action) -> Result<()> {
        Ok(())
    }

    /// Told how far a long job has come. It must not wait.
    fn progress(&self, _progress: JobProgress) {}

    /// Asked between the rows of a job. True if the call must end now, and leave the rest to `each --resume`.
    fn is_out_of_time(&self) -> bool {
        false
    }

    /// Told of each tab that the engine opens, by the browser's id.
    fn note_new_tab(&self, _tab: &str) {}

    /// Whether [`Host::admit_url`] can refuse, so that the engine must ask it.
    fn guards_urls(&self) -> bool {
        false
    }

    /// Whether [`Host::perform`] fails while the engine pauses the tab's requests.
    fn needs_requests(&self) -> bool {
        false
    }

    /// Asked before a tab or frame at `url` is read or acted on, and before a document is requested
    /// from `url` while the engine acts.
    async fn admit_url(&self, _url: &str) -> Result<()> {
        Ok(())
    }

    /// Offered the answer to the dialog in `tab`. True if the host has given it.
    async fn answer_dialog(&self, _tab: &str, _accept: bool, _text: &str) -> Result<bool> {
        Ok(false)
    }

    /// Offered each file that a step has saved. Gives the path of a copy that the agent can send to its user.
    async fn share(&self, _file: &Path) -> Option<PathBuf> {
        None
    }

    /// The value of a secret that the host keeps.
    async fn secret(&self, _name: &str) -> Option<String> {
        None
    }

    /// Told the loopback port of hand-over links. A host that passes them on gives the origin at which it does.
    async fn publish(&self, _port: u16) -> Result<Option<String>> {
        Ok(None)
    }
}

/// An action that the host carried out.
#[derive(Clone, Debug, Default)]
pub struct Performed {
    /// The id of the tab that the action opened or chose, which becomes the current one.
    pub tab: Option<String>,
}

/// A front end with nothing to add.
pub struct Unhosted;

impl Host for Unhosted {}

#[async_trait]
impl Questions for Arc<dyn Host> {
    async fn approve(&self, question: &str) -> Option<bool> {
        (**self).approve(question).await
    }

    fn progress(&self, progress: JobProgress) {
        (**self).progress(progress)
    }

    fn note_new_tab(&self, tab: &str) {
        (**self).note_new_tab(tab)
    }

    fn guards_urls(&self) -> bool {
        (**self).guards_urls()
    }

    fn needs_requests(&self) -> bool {
        (**self).needs_requests()
    }

    async fn admit_url(&self, url: &str) -> Result<()> {
        (**self).admit_url(url).await
    }

    async fn answer_dialog(&self, tab: &str, accept: bool, text: &str) -> Result<bool> {
        (**self).answer_dialog(tab, accept, text).await
    }

    async fn share(&self, file: &Path) -> Option<PathBuf> {
        (**self).share(file).await
    }

    async fn secret(&self, name: &str) -> Option<String> {
        (**self).secret(name).await
    }

    async fn publish(&self, port: u16) -> Result<Option<String>> {
        (**self).publish(port).await
    }
}
