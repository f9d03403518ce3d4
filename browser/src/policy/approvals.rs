//! Approvals that wait for a person, kept as files so that any of the user's programs can answer them.
//!
//! A file's extension is its state. Every change is one rename or removal, so only one party can make it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Code, Error, Home, Result, limits};

const FORMAT: u32 = 1;
const FOLDER: &str = "approvals";
const PENDING: &str = "pending";
const APPROVED: &str = "approved";
const DENIED: &str = "denied";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub version: u32,
    pub id: String,
    pub session: String,
    /// The action, its element and its page, on one line and with secrets masked. It quotes the page.
    pub question: String,
    pub expires: Timestamp,
}

/// The approvals that nobody has answered yet, oldest first.
pub fn pending(home: &Home) -> Vec<Approval> {
    let mut waiting: Vec<_> =
        files(home).filter(|file| is_pending(file)).filter_map(|file| read(&file)).collect();
    waiting.sort_by_key(|approval| approval.expires);
    waiting
}

/// Approves or denies. An approved action runs when it is next asked for.
pub fn answer(home: &Home, id: &str, approved: bool) -> Result<Approval> {
    let approval = pending(home).into_iter().find(|approval| approval.id.eq_ignore_ascii_case(id.trim()));
    let approval = approval.ok_or_else(|| {
        Error::new(
            Code::ApprovalDenied,
            format!("no approval \"{id}\" is waiting; it may have expired or been answered"),
            "Run `eref approve` to list those that are",
        )
    })?;
    let from = file(home, &approval.id, PENDING);
    fs::rename(&from, from.with_extension(if approved { APPROVED } else { DENIED }))
        .map_err(|cause| Error::file(format_args!("answer {}", from.display()), &cause))?;
    Ok(approval)
}

#[derive(Debug, PartialEq)]
pub(super) enum State {
    Pending,
    Approved,
    Denied,
    Gone,
}

/// Where approval `id` stands. An answer is used up by being read.
pub(super) fn take(home: &Home, id: &str) -> State {
    let is_live = |state| read(&file(home, id, state)).is_some();
    let used = |state| is_live(state) && fs::remove_file(file(home, id, state)).is_ok();
    if is_live(PENDING) {
        State::Pending
    } else if used(APPROVED) {
        State::Approved
    } else if used(DENIED) {
        State::Denied
    } else {
        State::Gone
    }
}

pub(super) fn ask(home: &Home, session: &str, question: String) -> Result<Approval> {
    home.folder(FOLDER)?;
    let (live, lapsed): (Vec<_>, Vec<_>) = files(home).partition(|file| read(file).is_some());
    for file in lapsed {
        // A lapsed approval that cannot be removed is ignored when read.
        let _ = fs::remove_file(file);
    }
    let waiting = live.iter().filter(|file| is_pending(file)).count();
    if waiting >= limits::PENDING_APPROVALS {
        let message = format!("{waiting} approvals are waiting already");
        return Err(Error::new(
            Code::LimitReached,
            message,
            "Have the user answer them: `eref approve` lists them",
        ));
    }
    let approval = Approval {
        version: FORMAT,
        id: format!("{:08x}", getrandom::u32().map_err(internal)?),
        session: session.to_owned(),
        question,
        expires: Timestamp::now() + limits::APPROVAL_LIFETIME,
    };
    let path = file(home, &approval.id, PENDING);
    fs::write(&path, serde_json::to_vec(&approval).map_err(internal)?)
        .map_err(|cause| Error::file(format_args!("write {}", path.display()), &cause))?;
    Ok(approval)
}

fn internal(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::Internal, format!("cannot record an approval: {cause}"), "Try again")
}

fn file(home: &Home, id: &str, state: &str) -> PathBuf {
    home.data().join(FOLDER).join(id).with_extension(state)
}

fn is_pending(file: &Path) -> bool {
    file.extension().is_some_and(|state| state == PENDING)
}

fn files(home: &Home) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(home.data().join(FOLDER)).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The approval in `file`, unless it has expired or cannot be understood.
fn read(file: &Path) -> Option<Approval> {
    let approval: Approval = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
    (approval.version == FORMAT && approval.expires > Timestamp::now()).then_some(approval)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_expired_approval_is_neither_listed_nor_honoured() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let [waiting, granted] = ["a", "b"].map(|question| ask(&home, "s", question.into()).unwrap());
        answer(&home, &granted.id, true).unwrap();
        for (approval, state) in [(&waiting, PENDING), (&granted, APPROVED)] {
            let expired = Approval { expires: Timestamp::now(), ..approval.clone() };
            fs::write(file(&home, &approval.id, state), serde_json::to_vec(&expired).unwrap()).unwrap();
        }
        assert_eq!(pending(&home), []);
        assert!(answer(&home, &waiting.id, true).is_err());
        assert_eq!(take(&home, &granted.id), State::Gone);
    }

    #[test]
    fn only_unanswered_approvals_count_toward_the_limit() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let refused = (0..=limits::PENDING_APPROVALS).position(|_| ask(&home, "s", "q".into()).is_err());
        assert_eq!(refused, Some(limits::PENDING_APPROVALS));
        for (approval, approved) in pending(&home).iter().zip([true, false]) {
            answer(&home, &approval.id, approved).unwrap();
        }
        assert_eq!([(); 3].map(|()| ask(&home, "s", "q".into()).is_ok()), [true, true, false]);
    }
}
