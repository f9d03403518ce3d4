//! The daemon that keeps the browser between commands, and its clients.
//!
//! A request is sent at most once. Everything that can be retried happens before the daemon's greeting.

mod client;
mod connection;
mod files;
mod launch;
mod server;
pub mod wire;

pub use client::{control, request_async, request_via, shutdown};
pub use files::running_pid;
pub use server::run;
pub use wire::own_build;
