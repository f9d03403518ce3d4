//! Each way into eref, turned into an [`Action`](eref_browser::Action); and the migration of stored refs.

pub mod command;
mod cursor;
pub mod gateway;
pub mod mcp;
pub mod migrate;
