//! What passes over the daemon's socket: one line of JSON for each message, one call for each connection.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, BufRead, Read},
    sync::OnceLock,
};

use eref_browser::{Reply, Request, platform};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

use crate::desktop::Route;

/// Room for the longest command or reply however JSON escapes it, and for screenshots.
pub const MESSAGE_BYTES: usize = 128 << 20;

/// The daemon's first line. It and [`Call::Shutdown`] are the same in every version, so that any eref
/// can replace any other.
#[derive(Debug, Serialize, Deserialize)]
pub struct Greeting {
    pub build: String,
    /// Whether no session would lose a page if the daemon stopped.
    #[serde(default)]
    pub is_idle: bool,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    Request { request: Request, route: Route, variables: BTreeMap<String, String> },
    Control(Value),
    Shutdown,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A question for a person. The client answers with an `Option<bool>`.
    Ask(String),
    Progress(eref_browser::host::JobProgress),
    Reply(Box<Reply>),
}

/// Identifies this process's code, and is the same for every copy of its executable.
pub fn own_build() -> &'static str {
    static BUILD: OnceLock<String> = OnceLock::new();
    BUILD.get_or_init(installed_build)
}

/// The same for the executable as it is now, which an upgrade may have replaced.
pub fn installed_build() -> String {
    let stamp = || {
        // Each platform's linker puts an id of the build in the first page.
        let (file, mut head) = (fs::File::open(platform::own_executable()?)?, Vec::new());
        (&file).take(4096).read_to_end(&mut head)?;
        io::Result::Ok(format!("{} {:.16x}", file.metadata()?.len(), Sha256::digest(head)))
    };
    format!("{} {}", env!("CARGO_PKG_VERSION"), stamp().unwrap_or_default())
}

pub fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    if line.len() > MESSAGE_BYTES {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    Ok(line)
}

pub fn read<T: DeserializeOwned>(reader: &mut impl BufRead) -> io::Result<T> {
    let mut line = Vec::new();
    reader.take(MESSAGE_BYTES as u64).read_until(b'\n', &mut line)?;
    decode(&line)
}

pub async fn read_async<T: DeserializeOwned>(reader: &mut (impl AsyncBufRead + Unpin)) -> io::Result<T> {
    let mut line = Vec::new();
    reader.take(MESSAGE_BYTES as u64).read_until(b'\n', &mut line).await?;
    decode(&line)
}

fn decode<T: DeserializeOwned>(line: &[u8]) -> io::Result<T> {
    if !line.ends_with(b"\n") {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    serde_json::from_slice(line).map_err(|cause| io::Error::new(io::ErrorKind::InvalidData, cause))
}
