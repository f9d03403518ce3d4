//! Installing a missing program the way that this machine installs things.

use std::{
    io,
    path::Path,
    process::{Command, Stdio},
};

use eref_browser::{Code, Error, Result, platform, setup};

use crate::cli::progress;

pub fn node() -> Result<()> {
    if platform::variable("EREF_NODE").is_none() && has("brew") {
        return run(Command::new("brew").args(["install", "node"]));
    }
    // A distribution's own Node is often too old, so the check's advice is the best there is.
    Ok(())
}

pub fn browser() -> Result<()> {
    if platform::variable("EREF_BROWSER").is_some() {
        // The variable wins over any browser that could be installed here.
        return Ok(());
    }
    // Ubuntu's package is only a snap, so there the download serves better.
    if platform::is_root() && has("apt-get") && !is_ubuntu() {
        run(Command::new("apt-get").args(["update", "-qq"]))?;
        return run(Command::new("apt-get")
            .args(["install", "-qqy", "--no-install-recommends", "chromium"])
            .env("DEBIAN_FRONTEND", "noninteractive"));
    }
    let driver = setup::ensure_driver(&progress)?;
    run(playwright(&driver)?.args(["install", "chromium", "--no-shell"]))
}

/// Playwright's own command line.
pub fn playwright(driver: &Path) -> Result<Command> {
    let mut command = Command::new(setup::find_node()?);
    command.arg(driver.join("cli.js"));
    Ok(command)
}

fn has(program: &str) -> bool {
    platform::find_programs(program).next().is_some()
}

fn is_ubuntu() -> bool {
    std::fs::read_to_string("/etc/os-release").is_ok_and(|release| release.contains("ubuntu"))
}

/// The installer's output is progress, so it goes to standard error.
fn run(installer: &mut Command) -> Result<()> {
    let words = [installer.get_program()].into_iter().chain(installer.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    progress(&format!("Running {line}"));
    let why = match installer.stdin(Stdio::null()).stdout(io::stderr()).status() {
        Ok(status) if status.success() => return Ok(()),
        Ok(status) => status.to_string(),
        Err(cause) => cause.to_string(),
    };
    Err(Error::new(
        Code::SetupIncomplete,
        format!("`{line}` failed ({why})"),
        "Install it with this machine's package manager",
    ))
}
