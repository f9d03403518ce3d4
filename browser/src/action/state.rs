//! Saving logins to a file and loading them, in the format of Playwright's storage state.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use clap::ValueEnum;

use super::{cookies::counted, prelude::*};
use crate::{decode, home, logins::Cookie};

const LARGEST_FILE: u64 = 32 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct State {
    /// Write the browser's logins to the file, or add the file's to the browser's
    pub transfer: Transfer,
    /// A file of Playwright's storage state
    pub file: PathBuf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Transfer {
    Save,
    Load,
}

#[derive(Serialize, Deserialize)]
struct StorageState {
    cookies: Vec<Cookie>,
    #[serde(default)]
    origins: Vec<SiteStorage>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SiteStorage {
    origin: String,
    #[serde(default)]
    local_storage: Vec<Item>,
    #[serde(default, rename = "indexedDB", skip_serializing)]
    indexed_db: Vec<Value>,
}

#[derive(Serialize, Deserialize)]
struct Item {
    name: String,
    value: String,
}

impl Arguments for State {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        match self.transfer {
            Transfer::Save => vec![Operand::Shown("save".into()), Operand::WrittenFile(&mut self.file)],
            Transfer::Load => vec![Operand::Shown("load".into()), Operand::ReadFile(&mut self.file)],
        }
    }
}

impl Command for State {
    type Reach = CanBrowse;
    const ABOUT: &str = "Save cookies and local storage to a file, or load them from one";
    const FACTS: Facts =
        Facts { effect: TouchesLogins, needs: Nothing, time: Slow, released: Refused, like: &["cookies"] };

    async fn run(asked: &Self, mut act: Act<'_, CanBrowse>) -> Result<Output> {
        let (state, verb) = match asked.transfer {
            Transfer::Save => (save(&asked.file, &mut act).await?, "saved to"),
            Transfer::Load => (load(&asked.file, &mut act).await?, "loaded from"),
        };
        let (cookies, sites) = (state.cookies.len(), state.origins.len());
        let what = format!("{} and the storage of {}", counted(cookies, "cookie"), counted(sites, "site"));
        let data = json!({"path": asked.file.to_string_lossy(), "cookies": cookies, "origins": sites});
        Ok(Output::text(format!("{what} {verb} {}", asked.file.display()), data))
    }
}

async fn save(file: &Path, act: &mut Act<'_, CanBrowse>) -> Result<StorageState> {
    let mut state: StorageState = serde_json::from_value(act.storage_state().await?).map_err(|cause| {
        Error::new(Code::Internal, format!("the state is unreadable: {cause}"), "Report this")
    })?;
    state.keep_to_rules(act);
    home::write_private(file, &serde_json::to_vec_pretty(&state).unwrap_or_default()).map(|()| state)
}

/// Adds to what the browser has. The driver's own way would first log every other session out.
async fn load(file: &Path, act: &mut Act<'_, CanBrowse>) -> Result<StorageState> {
    let mut state = read(file)?;
    state.keep_to_rules(act);
    if state.origins.iter().any(|site| !site.indexed_db.is_empty()) {
        act.note("note: the file's IndexedDB data was not loaded".into());
    }
    state.origins.retain(|site| !site.local_storage.is_empty());
    act.ensure_tab().await?;
    let items = |site: &SiteStorage| {
        let local: Value = site.local_storage.iter().map(|item| (&*item.name, &*item.value)).collect();
        (site.origin.clone(), json!({"local": local}))
    };
    act.add_logins(&state.cookies, state.origins.iter().map(items).collect()).await.map(|()| state)
}

fn read(file: &Path) -> Result<StorageState> {
    let mut bytes = Vec::new();
    let read = File::open(file).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| Error::file(format_args!("read {}", file.display()), &cause))? as u64
        > LARGEST_FILE
    {
        let what = format!("{} is larger than {} MiB", file.display(), LARGEST_FILE >> 20);
        return Err(Error::new(Code::InputTooLarge, what, "Give a file that `state save` wrote"));
    }
    // The parser's own words may quote a value, which may be a login.
    serde_json::from_str(&decode::text(&bytes)?.text).map_err(|cause| {
        let what = format!("{} is not a storage state: see its line {}", file.display(), cause.line());
        Error::new(Code::FileFailed, what, "Give a file that `state save` or Playwright wrote")
    })
}

impl StorageState {
    fn keep_to_rules(&mut self, act: &mut Act<'_, CanBrowse>) {
        let before = self.cookies.len() + self.origins.len();
        self.cookies.retain(|cookie| act.may_touch(cookie));
        self.origins.retain(|site| act.may_touch_site(&site.origin));
        if self.cookies.len() + self.origins.len() < before {
            act.note("note: the sites that the domain rules forbid were left out".into());
        }
    }
}
