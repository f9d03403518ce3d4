//! The Playwright driver, and the browsers behind it.
//!
//! eref speaks to the driver through playwright-rs's transports and connection, but keeps its own small
//! model of the driver's objects. It needs three things that the crate's typed objects do not give:
//! events in order, calls that fail when the driver dies, and memory that stays flat.

mod browsers;
mod cdp;
mod downloads;
mod launch;
mod link;
mod objects;
mod requests;
mod scripts;

pub(crate) use self::{
    browsers::{Browsers, Context, Instance},
    cdp::Cdp,
    downloads::{State as TransferState, Transfer, Transfers},
    link::{Link, crashed},
    objects::{Dialog, Download},
    scripts::{MainWorld, Scripts},
};

/// The id of the driver's object that `value` refers to.
pub(crate) fn guid(value: &serde_json::Value) -> String {
    string(&value["guid"])
}

pub(crate) fn string(value: &serde_json::Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
