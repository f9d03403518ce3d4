//! End to end: the real binary, real Chromium and the real gateway.

mod actions;
mod approvals;
mod batches;
mod cli;
mod commands;
mod compare;
mod components;
mod daemon;
mod extension;
mod faults;
mod gateway;
mod log;
mod mcp;
mod migrate;
mod once;
mod pages;
mod pointer;
mod policy;
mod promises;
mod reading;
mod refs;
mod remote;
mod settings;
mod settling;
mod support;
mod window;
