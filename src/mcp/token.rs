//! The bearer token of the HTTP server.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use eref_browser::{Code, Error, Home, Result, platform};
use tempfile::NamedTempFile;

const VARIABLE: &str = "EREF_MCP_TOKEN";

/// The token, and where a person can find it.
pub fn find_or_create(home: &Home) -> Result<(String, String)> {
    let (token, source) = match platform::variable(VARIABLE) {
        Some(token) => (token, VARIABLE.to_owned()),
        None => {
            let folder = home.folder("keys")?;
            let file = folder.join("mcp-token");
            if !file.exists() {
                create(&folder, &file).map_err(|cause| Home::unwritable(&file, &cause))?;
            }
            let source = file.display().to_string();
            (
                fs::read_to_string(&file).map_err(|cause| Error::file(format!("read {source}"), &cause))?,
                source,
            )
        }
    };
    let token = token.trim();
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Error::new(
            Code::ConfigInvalid,
            format!("the token in {source} is not one word of ASCII"),
            "Correct it, or remove it to have one made",
        ));
    }
    Ok((token.to_owned(), source))
}

fn create(folder: &Path, file: &Path) -> io::Result<()> {
    let mut secret = [0; 32];
    getrandom::fill(&mut secret).map_err(|cause| io::Error::other(cause.to_string()))?;
    let mut draft = NamedTempFile::new_in(folder)?;
    writeln!(draft, "{}", BASE64_URL_SAFE_NO_PAD.encode(secret))?;
    match draft.persist_noclobber(file) {
        // Another server was first, and its token holds.
        Err(failure) if failure.error.kind() != io::ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}
