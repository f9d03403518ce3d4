//! Which files an action may read and write.

use std::path::{Component, Path, PathBuf};

use crate::{
    Code, Error, Home, Origin, Owner, Result,
    config::{Policy, expand_tilde},
};

/// The absolute path at which `origin` may write `file`.
pub(super) fn admit_output(file: &Path, origin: &Origin, home: &Home, owner: &Owner) -> Result<PathBuf> {
    match origin {
        Origin::Shell { cwd } => Ok(cwd.join(expand_tilde(file))),
        Origin::Remote => Err(Error::new(
            Code::PolicyBlocked,
            "a remote agent cannot write files on the user's machine",
            "Take a screenshot without a file name; the picture comes back in the reply",
        )),
        Origin::Mcp | Origin::Gateway => {
            let output = owner.output(home, "")?;
            let path = output.join(expand_tilde(file));
            if lies_under(&path, &output) {
                return Ok(path);
            }
            Err(Error::new(
                Code::PolicyBlocked,
                format!("agents write files only under {}", output.display()),
                "Give a bare file name",
            ))
        }
    }
}

/// A file in the owner's output folder, or one that lies directly in the user's.
pub(super) fn find_saved(file: &Path, origin: &Origin, home: &Home, owner: &Owner) -> Option<PathBuf> {
    let saved_by = |owner| admit_output(file, origin, home, owner).ok().filter(|file| file.is_file());
    let user = Owner::default();
    saved_by(owner).or_else(|| saved_by(&user).filter(|file| file.parent() == home.output().ok().as_deref()))
}

/// Whether writing `path`, which need not exist, changes only what is inside `folder`.
fn lies_under(path: &Path, folder: &Path) -> bool {
    let existing = path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok());
    let (Some(Ok(real)), Ok(folder)) = (existing.map(dunce::canonicalize), dunce::canonicalize(folder))
    else {
        return false;
    };
    real.starts_with(folder) && !path.components().any(|part| part == Component::ParentDir)
}

impl Policy {
    /// The absolute path of a file that `origin` may give to a page.
    pub(super) fn admit_upload(
        &self,
        file: &Path,
        origin: &Origin,
        home: &Home,
        owner: &Owner,
    ) -> Result<PathBuf> {
        let file = expand_tilde(file);
        match origin {
            Origin::Shell { cwd } => {
                let path = cwd.join(file);
                match path.metadata() {
                    Ok(_) => Ok(path),
                    Err(cause) => Err(Error::file(format_args!("read {}", path.display()), &cause)),
                }
            }
            Origin::Remote => Err(Error::new(
                Code::BrowserRemoteUploadNotSupported,
                "a remote agent cannot upload files",
                "Ask the user to attach the file; release hands the window over",
            )),
            // The gateway has upload folders of its own, to which its adapter has held the path.
            Origin::Gateway if self.upload_roots.is_empty() && is_plain_file(&file, home, owner) => Ok(file),
            Origin::Mcp | Origin::Gateway => self.find_in_roots(&file, home, owner),
        }
    }

    /// A missing file and a forbidden one get the same answer, so that an agent cannot explore the disk.
    fn find_in_roots(&self, file: &Path, home: &Home, owner: &Owner) -> Result<PathBuf> {
        let roots: Vec<_> =
            self.upload_roots.iter().filter_map(|root| dunce::canonicalize(&root.0).ok()).collect();
        let is_offered = |real: &PathBuf| {
            roots.iter().any(|root| real.starts_with(root)) && is_plain_file(real, home, owner)
        };
        let found =
            roots.iter().filter_map(|root| dunce::canonicalize(root.join(file)).ok()).find(is_offered);
        found.ok_or_else(|| {
            let listed: Vec<_> = roots.iter().map(|root| root.display().to_string()).collect();
            let hint = match listed.as_slice() {
                [] => "Ask the user to add its folder to upload_roots in config.toml".to_owned(),
                _ => format!("Use a file under {}", listed.join(" or ")),
            };
            Error::new(Code::PolicyBlocked, format!("{} is not a file in upload_roots", file.display()), hint)
        })
    }
}

/// A folder is refused since the links in it would not be checked.
fn is_plain_file(path: &Path, home: &Home, owner: &Owner) -> bool {
    path.is_absolute()
        && dunce::canonicalize(path).is_ok_and(|real| real.is_file() && !is_private(&real, home, owner))
}

/// The profile, keys, logs, settings and other agents' files stay in, even when an upload root contains them.
fn is_private(real: &Path, home: &Home, owner: &Owner) -> bool {
    let is_in = |folder: Result<PathBuf>| folder.is_ok_and(|folder| lies_under(real, &folder));
    let is_offered = if is_in(home.folder("output/agents")) {
        is_in(owner.output(home, ""))
    } else {
        is_in(home.output())
    };
    [home.data(), &home.config_file()].iter().flat_map(dunce::canonicalize).any(|own| real.starts_with(own))
        && !is_offered
}

#[cfg(all(test, unix))]
mod tests {
    use std::{fs, os::unix::fs::symlink};

    use super::*;
    use crate::config::policy;

    #[test]
    fn agents_upload_only_real_files_under_a_root() {
        let folder = tempfile::tempdir().unwrap();
        let base = folder.path().canonicalize().unwrap();
        for file in [
            "root/a.txt",
            "root/home/key",
            "root/home/output/b.pdf",
            "root/home/output/agents/other/d.pdf",
            "root2/c.txt",
        ] {
            fs::create_dir_all(base.join(file).parent().unwrap()).unwrap();
            fs::write(base.join(file), "x").unwrap();
        }
        symlink(base.join("root2/c.txt"), base.join("root/out")).unwrap();
        symlink(base.join("root"), base.join("alias")).unwrap();
        let policy = policy(&format!("upload_roots = ['{}/alias']", base.display()));
        let home = Home::at(base.join("root/home"));
        let admit = |file: &Path| {
            policy
                .admit_upload(file, &Origin::Mcp, &home, &Owner::gateway_agent("ops"))
                .map_err(|error| error.code)
        };

        assert_eq!(admit(Path::new("a.txt")), Ok(base.join("root/a.txt")));
        assert_eq!(admit(&base.join("alias/home/output/b.pdf")), Ok(base.join("root/home/output/b.pdf")));
        for file in [
            "root/out",
            "root/../root2/c.txt",
            "root2/c.txt",
            "root/none",
            "root",
            "root/home/key",
            "root/home/output/agents/other/d.pdf",
        ] {
            assert_eq!(admit(&base.join(file)), Err(Code::PolicyBlocked), "{file}");
        }
    }

    #[test]
    fn agents_write_only_under_the_output_folder() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let owner = Owner::gateway_agent("ops");
        let output = owner.output(&home, "").unwrap();
        symlink(folder.path(), output.join("up")).unwrap();
        symlink(folder.path().join("new.png"), output.join("dangling.png")).unwrap();
        let admit =
            |file: &Path| admit_output(file, &Origin::Gateway, &home, &owner).map_err(|error| error.code);

        assert_eq!(admit(Path::new("shots/a.png")), Ok(output.join("shots/a.png")));
        assert_eq!(admit(&output.join("a.png")), Ok(output.join("a.png")));
        for file in ["../config.toml", "new/../../a.png", "up/a.png", "dangling.png", "/a.png", "~/a.png"] {
            assert_eq!(admit(Path::new(file)), Err(Code::PolicyBlocked), "{file}");
        }
    }
}
