//! The link between an agent's machine, which listens, and the user's desktop, which dials out.

mod client;
mod numbering;
mod server;
mod tls;

pub use client::{Desktop, Event};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
pub use server::{Server, no_desktop};
pub use tls::Identity;

/// A request or reply is read apart from its envelope, so that one that is unreadable fails alone.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ToDesktop {
    Run { id: u64, request: Box<RawValue> },
    Cancel { id: u64 },
}

#[derive(Serialize, Deserialize)]
struct FromDesktop {
    id: u64,
    reply: Box<RawValue>,
}
