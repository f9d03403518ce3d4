//! The gateway's upload roots.

use std::path::{Path, PathBuf};

use eref_browser::{Action, Code, Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::link::Link;

#[derive(Deserialize)]
struct Roots {
    uploads: PathBuf,
    /// Files that people have sent to the agent.
    inbound: PathBuf,
}

/// Replaces each file to upload with its real path, or refuses one that the gateway would.
pub async fn vet(link: &Link, action: &mut Action) -> Result<()> {
    if !matches!(action, Action::Upload(_)) && action.rows_file_mut().is_none() {
        return Ok(());
    }
    let roots: Roots = link.ask("uploadRoots", Value::Null).await.map_err(|cause| {
        Error::new(Code::Internal, format!("cannot find the upload roots: {cause}"), "Use the browser tool")
    })?;
    if let Action::Upload(upload) = action {
        for file in &mut upload.files {
            *file = real_path(link, &roots, file).await?;
        }
    }
    if let Some(file) = action.rows_file_mut() {
        // Any other file of rows is one that eref has saved, which it finds by name in the agent's own folder.
        *file = real_path(link, &roots, file)
            .await
            .unwrap_or_else(|_| file.file_name().unwrap_or_default().into());
    }
    Ok(())
}

async fn real_path(link: &Link, roots: &Roots, file: &Path) -> Result<PathBuf> {
    let (root, path) = match inbound_name(file, &roots.inbound) {
        Some(name) => (&roots.inbound, name),
        None => (&roots.uploads, file),
    };
    link.ask("checkUpload", json!({"root": root, "path": path})).await.map_err(|_| {
        Error::new(
            Code::PolicyBlocked,
            format!("{} is not a plain file within the gateway's upload roots", file.display()),
            format!(
                "Upload a file from {}, or one that was sent as media://inbound/ID",
                roots.uploads.display()
            ),
        )
    })
}

/// The name of a file that lies directly in the folder of inbound media.
fn inbound_name<'a>(file: &'a Path, inbound: &Path) -> Option<&'a Path> {
    let folders =
        [Path::new("media://inbound"), Path::new("media/inbound"), Path::new("./media/inbound"), inbound];
    folders.contains(&file.parent()?).then_some(Path::new(file.file_name()?))
}
