//! What eref needs on a machine: a browser, Node, and the Playwright driver. Everything here blocks.

mod browser;
mod driver;
mod extract;
mod node;

use std::{path::PathBuf, process::Command};

pub use browser::find_browser;
pub use driver::{DRIVER_VERSION, ensure_driver, find_driver};
pub use extract::check_driver;
pub(crate) use extract::{Device, Extract, Size};
pub use node::find_node;

use crate::{Code, Error, Result, platform};

/// Runs a program for the first line that it prints, or fails with the first line of its complaint.
pub fn first_line(program: &mut Command) -> Result<String, String> {
    let output = program.output().map_err(|cause| cause.to_string())?;
    let first = |stream: &[u8]| {
        String::from_utf8_lossy(stream).lines().map(str::trim).find(|line| !line.is_empty()).map(String::from)
    };
    if output.status.success() {
        Ok(first(&output.stdout).unwrap_or_default())
    } else {
        Err(first(&output.stderr).unwrap_or_else(|| output.status.to_string()))
    }
}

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
