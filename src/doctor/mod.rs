//! `eref doctor`: what this machine has, what it lacks, and mending it.

mod install;

use std::{fs, path::Path, process::Command};

use eref_adapters::gateway::standing::{self, Standing};
use eref_browser::{Code, Error, Home, Reply, Result, config::Config, platform, setup};
use serde_json::json;

use crate::{cli::progress, daemon};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Fetch or install what is missing
    #[arg(long)]
    fix: bool,
}

pub fn run(args: Args) -> Result<Reply> {
    let home = Home::from_env()?;
    let mended = |check: fn() -> Result<String>, mend: fn() -> Result<()>| match check() {
        Err(_) if args.fix => mend().and_then(|()| check()),
        found => found,
    };
    // The order matters: a check or its repair may need the earlier ones to have passed.
    let findings = [
        ("node", mended(node, install::node)),
        ("driver", mended(driver, refetch_driver)),
        ("browser", mended(browser, install::browser)),
        ("home", writable(&home)),
        ("config", config(&home)),
        ("display", Ok(display())),
        ("fonts", Ok(fonts())),
        (
            "daemon",
            Ok(daemon::running_pid(&home).map_or("not running".into(), |pid| format!("process {pid}"))),
        ),
    ];
    Ok(report(&findings, standing::of_local_gateway()))
}

fn report(findings: &[(&str, Result<String>)], gateway: Option<Standing>) -> Reply {
    let (mut lines, mut checks, mut failed) = (Vec::new(), Vec::new(), Vec::new());
    for (name, finding) in findings {
        let detail = finding.clone().unwrap_or_else(|error| format!("{}. {}.", error.message, error.hint));
        lines.push(format!("{:<4} {name:<8} {detail}", if finding.is_ok() { "ok" } else { "FAIL" }));
        checks.push(json!({"name": name, "ok": finding.is_ok(), "detail": detail}));
        failed.extend(finding.as_ref().err().map(|error| (*name, error)));
    }
    // A gateway that keeps the tool from some agents is no fault of this machine.
    if let Some(Standing { is_whole, text }) = gateway {
        lines.extend(
            text.lines().map(|line| format!("{:<4} gateway  {line}", if is_whole { "ok" } else { "note" })),
        );
        checks.push(json!({"name": "gateway", "ok": true, "detail": text}));
    }
    let error = failed.first().map(|(_, first)| {
        let names: Vec<_> = failed.iter().map(|(name, _)| *name).collect();
        Error::new(Code::SetupIncomplete, format!("not ready: {}", names.join(", ")), &first.hint)
    });
    lines.extend(error.as_ref().map(Error::to_string));
    Reply { error, ..Reply::text(lines.join("\n")).with_data(json!({"checks": checks})) }
}

fn node() -> Result<String> {
    let node = setup::find_node()?;
    describe(Command::new(&node), &node, "Install Node again")
}

fn driver() -> Result<String> {
    const HINT: &str = "Run `eref doctor --fix`";
    let driver = setup::find_driver()
        .ok_or_else(|| Error::new(Code::SetupIncomplete, "the Playwright driver is not fetched yet", HINT))?;
    setup::check_driver(&driver)?;
    describe(install::playwright(&driver)?, &driver, HINT)
}

fn refetch_driver() -> Result<()> {
    // Without Node a sound driver fails its check too, and could not be fetched again.
    setup::find_node()?;
    if let Some(damaged) = setup::find_driver() {
        fs::remove_dir_all(&damaged)
            .map_err(|cause| Error::file(format!("remove {}", damaged.display()), &cause))?;
    }
    setup::ensure_driver(&progress).map(drop)
}

fn browser() -> Result<String> {
    let browser = setup::find_browser()?;
    if !platform::BROWSERS_PRINT_VERSION {
        return Ok(browser.display().to_string());
    }
    let found =
        describe(Command::new(&browser), &browser, "Install it again, or set EREF_BROWSER to another")?;
    Ok(if platform::is_root() { format!("{found}; as root it runs without its sandbox") } else { found })
}

/// Asking for its version shows that a program starts, with all its libraries.
fn describe(mut program: Command, path: &Path, hint: &str) -> Result<String> {
    match setup::first_line(program.arg("--version")) {
        Ok(version) => Ok(format!("{version}, {}", path.display())),
        Err(why) => {
            Err(Error::new(Code::SetupIncomplete, format!("{} does not start: {why}", path.display()), hint))
        }
    }
}

fn writable(home: &Home) -> Result<String> {
    home.socket("daemon")?;
    tempfile::NamedTempFile::new_in(home.data())
        .and_then(|probe| fs::write(probe.path(), "probe"))
        .map_err(|cause| Home::unwritable(home.data(), &cause))?;
    Ok(home.data().display().to_string())
}

fn config(home: &Home) -> Result<String> {
    Config::load(home)?;
    let file = home.config_file();
    Ok(if file.exists() {
        file.display().to_string()
    } else {
        format!("defaults, as there is no {}", file.display())
    })
}

fn display() -> String {
    if platform::has_display() { "windows can be shown" } else { "none, so the browser runs headless only" }
        .into()
}

fn fonts() -> String {
    match setup::first_line(Command::new("fc-list").args([":lang=zh", "family"])) {
        Ok(family) if family.is_empty() => "none for Chinese, which screenshots will show as boxes".into(),
        Ok(family) => format!("{family} has Chinese"),
        Err(_) => "the system's own".into(),
    }
}
