//! Logins on disk: a file for each site.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::PathBuf,
    time::{Duration, SystemTime},
};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::Cookie;
use crate::{Home, Owner, Result, home};

const FORMAT: u32 = 1;
/// How long the leavings of a mere visit are kept, and the logins of a session that nobody comes back to.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// All that one site keeps in the browser.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Login {
    pub cookies: Vec<Cookie>,
    /// By origin, as the page's `storage` script gives it.
    pub storage: BTreeMap<String, Value>,
    /// The owner sent the site something to get it. Otherwise it comes from a mere visit.
    pub is_sign_in: bool,
    /// The hosts of a sign-in, and those whose cookies have changed since. The site's others are still the operator's.
    pub own_hosts: BTreeSet<String>,
    /// A hash of the operator's cookies for the site at the time. A mere visit gives way when those change.
    pub replaces: String,
}

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    #[serde(flatten)]
    login: Login,
}

#[derive(Clone)]
pub struct Store(PathBuf);

impl Store {
    /// The owner's latest login for each site.
    pub fn of_owner(home: &Home, owner: &Owner) -> Self {
        Self(owner.folder(home, "logins"))
    }

    /// What one session has made of its logins, for when it comes back after a restart or a long rest.
    pub(crate) fn of_session(home: &Home, owner: &Owner, session: &str) -> Self {
        Self(owner.folder(home, "sessions").join(format!("{:.32x}", Sha256::digest(session))))
    }

    /// Those of all the owner's sessions.
    pub fn of_sessions(home: &Home, owner: &Owner) -> Vec<Self> {
        let folders = fs::read_dir(owner.folder(home, "sessions")).into_iter().flatten().flatten();
        folders.map(|folder| Self(folder.path())).collect()
    }

    fn file(&self, site: &str) -> PathBuf {
        self.0.join(format!("{}.json", site.replace([':', '/', '\\'], "_")))
    }

    pub fn sites(&self) -> Vec<String> {
        let names = fs::read_dir(&self.0).into_iter().flatten().flatten().map(|file| file.file_name());
        names.filter_map(|name| Some(name.to_str()?.strip_suffix(".json")?.replace('_', ":"))).collect()
    }

    pub fn has_sign_in(&self, site: &str) -> bool {
        self.read(site).is_some_and(|login| login.is_sign_in)
    }

    pub(super) fn read(&self, site: &str) -> Option<Login> {
        let record: Record = serde_json::from_slice(&fs::read(self.file(site)).ok()?).ok()?;
        (record.version == FORMAT).then_some(record.login)
    }

    pub(super) fn write(&self, site: &str, login: &Login) -> Result<()> {
        let record = Record { version: FORMAT, login: login.clone() };
        home::write_private(&self.file(site), &serde_json::to_vec(&record).unwrap_or_default())
    }

    /// Tells whether there was one.
    pub fn remove(&self, site: &str) -> bool {
        fs::remove_file(self.file(site)).is_ok()
    }

    pub(crate) fn clear(&self) {
        let _ = fs::remove_dir_all(&self.0);
    }

    /// Removes what an owner has long left behind. Its sign-ins stay.
    pub(super) fn tidy(home: &Home, owner: &Owner) {
        let is_old = |path: &PathBuf| {
            let changed = fs::metadata(path).and_then(|file| file.modified());
            changed.is_ok_and(|time| time + KEPT_FOR < SystemTime::now())
        };
        Self::of_sessions(home, owner).iter().filter(|session| is_old(&session.0)).for_each(Self::clear);
        let own = Self::of_owner(home, owner);
        for site in own.sites().iter().filter(|site| is_old(&own.file(site)) && !own.has_sign_in(site)) {
            own.remove(site);
        }
    }
}
