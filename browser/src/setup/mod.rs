//! What eref needs on a machine: a browser, Node, and the Playwright driver. Everything here blocks.

mod browser;
mod driver;
mod node;

use std::path::PathBuf;

pub use browser::find_browser;
pub use driver::{DRIVER_VERSION, ensure_driver, find_driver};
pub use node::find_node;

use crate::{Code, Error, Result, platform};

/// The program that the environment variable `variable` names, if it is set.
fn named_by(variable: &str) -> Result<Option<PathBuf>> {
    let Some(name) = platform::variable(variable) else { return Ok(None) };
    platform::find_programs(&name).next().map(Some).ok_or_else(|| {
        incomplete(format!("{variable} is {name}, which is not a program"), "Correct it, or unset it")
    })
}

fn incomplete(message: impl Into<String>, hint: impl Into<String>) -> Error {
    Error::new(Code::SetupIncomplete, message, hint)
}
