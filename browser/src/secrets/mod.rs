//! Passwords and one-time codes that an agent enters by name, and never sees.

mod keychain;
mod source;
mod tabs;

use std::{collections::BTreeMap, fs, io, path::PathBuf};

use serde::{Deserialize, Serialize};
use url::Url;

pub(crate) use self::tabs::{documents_reveal, has_run_outside_script, holds_secret, note_entry};
pub use self::{
    source::Source,
    tabs::{is_any_entered, note_outside_script, was_entered_in},
};
use crate::{Code, Error, Home, Owner, Result, home};

const FORMAT: u32 = 1;
const LONGEST_NAME: usize = 64;

#[derive(Clone, Serialize, Deserialize)]
pub struct Secret {
    /// The only ones whose frames may get it.
    pub origins: Vec<String>,
    /// The value is the key of one-time codes.
    pub totp: bool,
    pub source: Source,
    /// Who may use it besides the shell's user: an owner, or the start of a name up to a `-` or `.`.
    pub owners: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    secrets: BTreeMap<String, Secret>,
}

pub struct Secrets {
    file: PathBuf,
    pub all: BTreeMap<String, Secret>,
}

impl Secret {
    pub fn is_given_to(&self, owner: &Owner) -> bool {
        let name = owner.to_string();
        // The ids of gateway agents may hold a `-` themselves, so one agent's must not stand for another's.
        let covers = |given: &String| {
            *given == name
                || name.strip_prefix(given.as_str()).is_some_and(|rest| {
                    rest.starts_with('.') || (!given.contains('-') && rest.starts_with('-'))
                })
        };
        owner.is_user() || self.owners.iter().any(covers)
    }
}

/// `https://shop.example`, for that address or any under it.
pub fn origin_of(written: &str) -> Result<String> {
    let url = Url::parse(written).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let hint = "Write it with its scheme, such as https://shop.example";
    url.map(|url| url.origin().ascii_serialization())
        .ok_or_else(|| Error::usage(format!("{written} is not an origin"), hint))
}

impl Secrets {
    pub fn open(home: &Home) -> Result<Self> {
        let file = home.data().join("secrets.json");
        let unreadable = |cause: &io::Error| Error::file(format_args!("read {}", file.display()), cause);
        let all = match fs::read(&file) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => BTreeMap::new(),
            Err(cause) => return Err(unreadable(&cause)),
            // The parser's own message could quote a value.
            Ok(bytes) => {
                let stored =
                    serde_json::from_slice::<Stored>(&bytes).ok().filter(|stored| stored.version == FORMAT);
                stored.ok_or_else(|| unreadable(&io::ErrorKind::InvalidData.into()))?.secrets
            }
        };
        Ok(Self { file, all })
    }

    pub fn get(&mut self, name: &str) -> Result<&mut Secret> {
        let unknown = || Error::usage(format!("there is no secret {name}"), "`eref secret list` names them");
        self.all.get_mut(name).ok_or_else(unknown)
    }

    /// A value goes to the system's keychain, if one answers.
    pub fn set(&mut self, name: &str, mut secret: Secret) -> Result<()> {
        if name.is_empty()
            || name.len() > LONGEST_NAME
            || !name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
        {
            return Err(Error::usage("a secret's name is one word", "Use letters, digits, - and _"));
        }
        if let Source::File(value) = &secret.source {
            source::check(value, secret.totp)?;
            secret.source = keychain::store(name, value).map_or(secret.source, Source::Keychain);
        }
        let old = self.all.insert(name.into(), secret);
        self.save().map(|()| old.iter().for_each(|old| old.source.forget()))
    }

    pub fn remove(&mut self, name: &str) -> Result<()> {
        let source = self.get(name)?.source.clone();
        self.all.remove(name);
        self.save().map(|()| source.forget())
    }

    pub fn save(&self) -> Result<()> {
        let stored = Stored { version: FORMAT, secrets: self.all.clone() };
        home::write_private(&self.file, &serde_json::to_vec_pretty(&stored).unwrap_or_default())
    }

    /// The names that an owner may use at an origin.
    pub(crate) fn names_for(&self, owner: &Owner, origin: &str) -> Vec<&str> {
        let applies =
            |secret: &Secret| secret.is_given_to(owner) && secret.origins.iter().any(|its| its == origin);
        self.all.iter().filter(|(_, secret)| applies(secret)).map(|(name, _)| &**name).collect()
    }

    /// Whether another owner has a secret of that name is not told.
    pub(crate) fn given(&self, name: &str, owner: &Owner) -> Result<&Secret> {
        self.all.get(name).filter(|secret| secret.is_given_to(owner)).ok_or_else(|| {
            let name = eref_snapshots::text::clip(&eref_snapshots::text::clean(name), LONGEST_NAME);
            let given = if owner.is_user() { String::new() } else { format!(" --for {owner}") };
            let hint = format!("The user stores one with `eref secret set {name} --origin URL{given}`");
            Error::new(Code::SecretRefused, format!("{owner} has no secret {name}"), hint)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_reaches_only_the_owners_that_it_names() {
        let reaches = |given: &str, owner: Owner| {
            let source = Source::Environment("X".into());
            Secret { origins: Vec::new(), totp: false, source, owners: vec![given.into()] }
                .is_given_to(&owner)
        };
        assert!(reaches("gateway-sales", Owner::gateway_agent("sales")));
        assert!(reaches("gateway", Owner::gateway_agent("sales")));
        assert!(reaches("mcp-editor", Owner::mcp_client("editor", "eref", "/work")));
        assert!(!reaches("gateway-sales", Owner::gateway_agent("sales-east")));
        assert!(!reaches("gateway-sales", Owner::mcp_client("sales", "eref", "/work")));
    }
}
