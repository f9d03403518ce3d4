//! Each way into eref, turned into an [`Action`](eref_browser::Action).

mod act_refs;
pub mod command;
pub mod dialect;
pub mod gateway;
pub mod mcp;
