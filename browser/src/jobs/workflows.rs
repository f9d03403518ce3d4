//! An owner's workflows: `.eref` files that a person can edit.

use std::{fs, path::PathBuf};

use crate::{Code, Error, Home, Owner, Result, decode, home, limits};

const LONGEST_NAME: usize = 60;

pub(crate) struct Workflows(PathBuf);

impl Workflows {
    pub fn of(home: &Home, owner: &Owner) -> Self {
        Self(owner.folder(home, "workflows"))
    }

    fn file(&self, name: &str) -> Result<PathBuf> {
        let name = name.strip_suffix(".eref").unwrap_or(name);
        let is_word = name.starts_with(char::is_alphanumeric)
            && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        match is_word && name.chars().count() <= LONGEST_NAME {
            true => Ok(self.0.join(format!("{name}.eref"))),
            false => Err(Error::usage(
                "a workflow's name is one word of letters, digits, - and _",
                "Use one such as daily-orders",
            )),
        }
    }

    pub fn names(&self) -> Vec<String> {
        let files = fs::read_dir(&self.0).into_iter().flatten().flatten().map(|file| file.file_name());
        let mut names: Vec<_> =
            files.filter_map(|file| Some(file.to_str()?.strip_suffix(".eref")?.to_owned())).collect();
        names.sort();
        names
    }

    /// The file of one that exists.
    pub fn find(&self, name: &str) -> Result<PathBuf> {
        Some(self.file(name)?).filter(|file| file.is_file()).ok_or_else(|| {
            let hint = match self.names().join(", ") {
                none if none.is_empty() => "Save one with `workflow save NAME`".to_owned(),
                names => format!("Use one of {}", eref_snapshots::text::clip(&names, 300)),
            };
            Error::usage(format!("there is no workflow {name}"), hint)
        })
    }

    pub fn read(&self, name: &str) -> Result<String> {
        Ok(decode::file(&self.find(name)?)?.text)
    }

    pub fn write(&self, name: &str, text: &str) -> Result<PathBuf> {
        let file = self.file(name)?;
        if !file.exists() && self.names().len() >= limits::WORKFLOWS {
            let what = format!("there are {} workflows, which is the most", limits::WORKFLOWS);
            return Err(Error::new(Code::LimitReached, what, "Remove one with `workflow remove NAME`"));
        }
        home::write_private(&file, format!("{}\n", text.trim_end()).as_bytes()).map(|()| file)
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        fs::remove_file(self.find(name)?).map_err(|cause| Error::file(format_args!("remove {name}"), &cause))
    }

    /// Those that go to `host`, which has its port if that is not the usual one.
    pub fn for_site(&self, host: &str) -> Vec<String> {
        let names_it = |word: &str| {
            let address = word.split_once("://").map_or(word, |(_, rest)| rest);
            address.split(['/', '?', '#']).next() == Some(host)
        };
        let goes_there =
            |text: String| text.split(|c: char| c.is_whitespace() || "\"';".contains(c)).any(names_it);
        self.names().into_iter().filter(|name| self.read(name).is_ok_and(goes_there)).collect()
    }
}
