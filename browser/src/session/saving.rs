//! Writing a download into eref's folder, under a safe name.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, SystemTime},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;
use tokio::{fs, io::AsyncWriteExt};

use crate::{
    Code, Error, Result,
    driver::{Download, Link, Transfer, TransferState, guid},
};

/// With less room than this, a download that broke off most likely filled the disk.
const LEAST_ROOM: u64 = 4 << 20;
const NAME_BYTES: usize = 120;
/// A file that is older than this when its download ends is some other file.
const FRESH_TIME: Duration = Duration::from_secs(60 * 60);

/// Copies the file from where a browser that eref has attached to has saved it.
/// The original stays if `is_shared`, as the browser's owner then follows the download too.
pub(super) async fn copy(
    mut transfer: Transfer,
    folder: Result<PathBuf>,
    is_shared: bool,
) -> Result<PathBuf> {
    let folder = folder?;
    let ended =
        transfer.state.wait_for(|state| *state != TransferState::Running).await.map(|state| state.clone());
    let (source, bytes) = match ended {
        Ok(TransferState::Saved { path, bytes }) => (path, bytes),
        Ok(TransferState::Failed(size)) => return Err(broken_off(&folder, size)),
        _ => return Err(crate::driver::crashed("the browser stopped")),
    };
    // The browser may be on another machine, where the same path is another file.
    let is_it = |file: std::fs::Metadata| {
        let is_fresh = file.modified().is_ok_and(|time| time + FRESH_TIME > SystemTime::now());
        file.is_file() && file.len() == bytes && is_fresh
    };
    if !transfer.is_local || !fs::symlink_metadata(&source).await.is_ok_and(is_it) {
        let what = "it was saved on the browser's machine, where eref cannot read it";
        return Err(Error::new(Code::FileFailed, what, "Ask the user to fetch it there"));
    }
    let copy = async {
        let (path, _) = create_new(&folder, &safe_name(&transfer.name)).await?;
        fs::copy(&source, &path).await?;
        if !is_shared {
            fs::remove_file(&source).await.ok();
        }
        Ok(path)
    };
    copy.await.map_err(|cause| Error::file(format_args!("copy {}", source.display()), &cause))
}

/// Streams the file through the driver, which works for a browser on another machine too.
pub(super) async fn stream(link: Arc<Link>, download: Download, folder: Result<PathBuf>) -> Result<PathBuf> {
    let folder = folder?;
    let stream = match link.call(&download.artifact, "saveAsStream", json!({})).await {
        Err(error) if error.code == Code::BrowserFailed => return Err(broken_off(&folder, 0)),
        opened => guid(&opened?["stream"]),
    };
    let unwritable = |cause| Error::file(format_args!("write in {}", folder.display()), &cause);
    let (path, mut file) = create_new(&folder, &safe_name(&download.name)).await.map_err(unwritable)?;
    let copy = async {
        loop {
            let chunk = link.call(&stream, "read", json!({"size": 1 << 20})).await?;
            match BASE64_STANDARD.decode(chunk["binary"].as_str().unwrap_or_default()).unwrap_or_default() {
                bytes if bytes.is_empty() => return file.flush().await.map_err(unwritable),
                bytes => file.write_all(&bytes).await.map_err(unwritable)?,
            }
        }
    };
    let copied = copy.await;
    let _ = link.call(&stream, "close", json!({})).await;
    let _ = link.call(&download.artifact, "delete", json!({})).await;
    if copied.is_err() {
        let _ = fs::remove_file(&path).await;
    }
    copied.map(|()| path)
}

/// Chromium calls every download that does not finish cancelled. `size` is what it was to have, or 0.
fn broken_off(folder: &Path, size: u64) -> Error {
    match fs4::available_space(folder) {
        Ok(room) if room < LEAST_ROOM.max(size) => {
            Error::new(Code::FileFailed, "the disk is full", "Free some disk space and try again")
        }
        _ => Error::new(Code::FileFailed, "the connection broke off before the file's end", "Try again"),
    }
}

/// Never overwrites: a second `report.csv` is `report-2.csv`.
async fn create_new(folder: &Path, name: &str) -> io::Result<(PathBuf, fs::File)> {
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let mut path = folder.join(name);
    for copy in 2.. {
        match fs::File::create_new(&path).await {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
                path = folder.join(format!("{stem}-{copy}{extension}"))
            }
            created => return Ok((path, created?)),
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

/// A name that stays in its folder, is not hidden, and needs no quotes in a shell.
fn safe_name(suggested: &str) -> String {
    let tame = |c: char| if c.is_alphanumeric() || matches!(c, '.' | '-' | '_') { c } else { '_' };
    let name: String = suggested.rsplit(['/', '\\']).next().unwrap_or_default().chars().map(tame).collect();
    let start = (name.len().saturating_sub(NAME_BYTES)..=name.len())
        .find(|&at| name.is_char_boundary(at))
        .unwrap_or(0);
    match name[start..].trim_start_matches(['.', '-']) {
        "" => "download".into(),
        name => name.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_made_safe() {
        let names =
            ["../../etc/passwd", ".bashrc", "..", "报表 2026.csv", "a;rm -rf $x\n.txt", "-rf"].map(safe_name);
        assert_eq!(names, ["passwd", "bashrc", "download", "报表_2026.csv", "a_rm_-rf__x_.txt", "rf"]);
        assert!(safe_name(&format!("{}.pdf", "长".repeat(200))).ends_with("长.pdf"));
    }
}
