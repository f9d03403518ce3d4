//! What `each` has done, on disk, so that it can go on after a stop or a crash and send no row twice.
//!
//! The first line is the plan. Each further line is a row's state, and is on disk before that row sends anything.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, BufRead, BufReader, Write},
    path::PathBuf,
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::Table;
use crate::{Code, Error, Home, Owner, Result, home, platform};

const FORMAT: u32 = 1;
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

#[derive(Serialize, Deserialize)]
pub(crate) struct Plan {
    pub steps: String,
    pub variables: BTreeMap<String, String>,
    pub table: Table,
    /// If the rows are the records of a page's list.
    pub list: Option<ListPlace>,
    pub keeps_going: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ListPlace {
    pub url: String,
    pub shape: String,
    /// Each row's record: the page's id for it, and all its text.
    pub records: Vec<(Option<String>, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    /// Its input began to go out, and nothing more is known.
    Begun,
    Done,
    /// It is tried again only if no input went out.
    Failed {
        why: String,
        has_acted: bool,
    },
}

#[derive(Serialize, Deserialize)]
struct Head<P> {
    version: u32,
    plan: P,
}

pub(crate) struct Journal {
    /// Locked, so that no other session takes up a job that is running.
    file: File,
    path: PathBuf,
    pub outcomes: BTreeMap<usize, Outcome>,
}

fn path_of(home: &Home, owner: &Owner, session: &str) -> PathBuf {
    owner.folder(home, "jobs").join(format!("{:.32x}.jsonl", Sha256::digest(session)))
}

/// The owner's journals, newest first.
fn journals(home: &Home, owner: &Owner) -> Vec<(SystemTime, PathBuf)> {
    let files = fs::read_dir(owner.folder(home, "jobs")).into_iter().flatten().flatten();
    let mut dated: Vec<_> =
        files.filter_map(|file| Some((file.metadata().ok()?.modified().ok()?, file.path()))).collect();
    dated.sort_by(|a, b| b.cmp(a));
    dated
}

impl Journal {
    pub fn begin(home: &Home, owner: &Owner, session: &str, plan: &Plan) -> Result<Self> {
        for (_, old) in journals(home, owner).iter().filter(|(time, _)| *time + KEPT_FOR < SystemTime::now())
        {
            let _ = fs::remove_file(old);
        }
        let path = path_of(home, owner, session);
        let head = serde_json::to_vec(&Head { version: FORMAT, plan }).unwrap_or_default();
        home::write_private(&path, &[&head[..], b"\n"].concat())?;
        Self::open(path).map(|(journal, _)| journal)
    }

    /// The session's last job. A session that has had none, as after a client's restart, gets its owner's.
    pub fn resume(home: &Home, owner: &Owner, session: &str) -> Result<(Self, Plan)> {
        let own = Some(path_of(home, owner, session)).filter(|path| path.exists());
        let path = own.or_else(|| journals(home, owner).into_iter().next().map(|(_, path)| path));
        Self::open(path.ok_or_else(|| {
            Error::usage("there is no job to go on with", "Start one with `each ROWS STEPS`")
        })?)
    }

    fn open(path: PathBuf) -> Result<(Self, Plan)> {
        let unreadable = |cause: io::Error| Error::file("read the job's journal", &cause);
        let file = platform::private_file().read(true).append(true).open(&path).map_err(unreadable)?;
        if file.try_lock().is_err() {
            return Err(Error::new(
                Code::LimitReached,
                "that job is still running",
                "Wait until it has ended",
            ));
        }
        let mut lines = BufReader::new(&file).split(b'\n');
        let head = lines.next().transpose().map_err(unreadable)?.unwrap_or_default();
        let head = serde_json::from_slice::<Head<Plan>>(&head).ok().filter(|head| head.version == FORMAT);
        let head = head.ok_or_else(|| unreadable(io::ErrorKind::InvalidData.into()))?;
        let lines = lines.collect::<io::Result<Vec<_>>>().map_err(unreadable)?;
        // A line that a crash tore was never acted on.
        let outcomes =
            lines.iter().filter_map(|line| serde_json::from_slice::<(usize, Outcome)>(line).ok()).collect();
        Ok((Self { file, path, outcomes }, head.plan))
    }

    /// Whether the row has yet to send anything.
    pub fn is_due(&self, row: usize) -> bool {
        matches!(self.outcomes.get(&row), None | Some(Outcome::Failed { has_acted: false, .. }))
    }

    pub fn note(&mut self, row: usize, outcome: Outcome) -> Result<()> {
        // The line break comes first, so that a torn line cannot spoil this one.
        let line = format!("\n{}", serde_json::json!((row, &outcome)));
        let must_last = outcome == Outcome::Begun;
        let written = self
            .file
            .write_all(line.as_bytes())
            .and_then(|()| if must_last { self.file.sync_data() } else { Ok(()) });
        written.map_err(|cause| Home::unwritable(&self.path, &cause))?;
        self.outcomes.insert(row, outcome);
        Ok(())
    }
}
