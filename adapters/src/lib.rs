//! Each way into eref, turned into an [`Action`](eref_browser::Action).

pub mod command;
pub mod dialect;
pub mod gateway;
pub mod mcp;
