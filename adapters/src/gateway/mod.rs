//! eref inside an OpenClaw gateway.
//!
//! The plugin in `plugin/` only relays. It starts one [`bridge`], tells it of each tool call, and does
//! what the bridge asks of the gateway meanwhile. Every decision is made here.

mod access;
pub mod acts;
mod adapt;
pub mod bridge;
mod browser;
mod call;
mod context;
mod envelope;
mod forward;
mod host;
mod intercept;
pub mod ledger;
mod link;
mod mode;
mod navigation;
pub mod offer;
pub mod package;
mod params;
mod privacy;
mod results;
mod script;
mod session;
pub mod standing;
pub mod stats;
mod tabs;
mod takeover;
mod tool;
mod uploads;
mod vet;
