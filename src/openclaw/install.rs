//! `eref openclaw install`

use std::{
    env,
    ffi::OsStr,
    fs,
    io::ErrorKind,
    path::PathBuf,
    process::{Command, Stdio},
};

use eref_adapters::gateway::{offer, package};
use eref_browser::{Code, Error, Home, Reply, Result, platform, setup};
use serde_json::json;

use crate::cli;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The gateway's executable
    #[arg(long, value_name = "PATH", default_value = "openclaw")]
    openclaw: PathBuf,
}

pub fn run(args: &Args) -> Result<Reply> {
    let version = args.openclaw(&["--version".as_ref()])?;
    let version = version.split_whitespace().find(|word| word.starts_with(|c: char| c.is_ascii_digit()));
    // Fetched now, while a person can see the progress, rather than in an agent's first call.
    setup::ensure_driver(&cli::progress)?;

    let home = Home::from_env()?;
    let binary =
        platform::own_executable().map_err(|cause| Error::file("find eref's own executable", &cause))?;
    // The gateway records this folder as the plugin's source, so it stays.
    let folder = home.folder("gateway")?.join("plugin");
    let own_home = env::var_os("EREF_HOME").filter(|value| !value.is_empty()).map(|_| home.data());
    fs::remove_dir_all(&folder).ok();
    package::write(&folder, &binary, own_home)
        .map_err(|cause| Error::file(format_args!("write {}", folder.display()), &cause))?;

    let [plugins, install, force, accept] =
        ["plugins", "install", "--force", "--accept-capabilities"].map(OsStr::new);
    args.openclaw(&[plugins, install, folder.as_os_str(), force, accept])?;

    let mut text = format!(
        "Installed the eref plugin, which runs {}.\nRestart the gateway to load it: openclaw gateway restart",
        binary.display()
    );
    if let Some(warning) = offer::untested(version.unwrap_or("of an unknown version")) {
        text += &format!("\nNote: {warning}");
    }
    Ok(Reply::text(text).with_data(json!({"binary": binary.to_string_lossy(), "gateway": version})))
}

impl Args {
    /// Runs the gateway's command line, and returns what it printed.
    fn openclaw(&self, arguments: &[&OsStr]) -> Result<String> {
        let program = self.openclaw.display();
        // On Windows it is `openclaw.cmd`, which the system does not find by its bare name.
        let found = platform::find_programs(&self.openclaw).next();
        let output = Command::new(found.as_ref().unwrap_or(&self.openclaw))
            .args(arguments)
            .stdin(Stdio::null())
            .output();
        let output = output.map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => Error::new(
                Code::SetupIncomplete,
                format!("cannot find {program}"),
                "Install it with `npm install -g openclaw`, or name it with --openclaw PATH",
            ),
            _ => Error::file(format_args!("run {program}"), &cause),
        })?;
        let [printed, complaints] =
            [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        if output.status.success() {
            return Ok(printed.into_owned());
        }
        let command =
            arguments.iter().take(2).map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
        let error = Error::new(
            Code::SetupIncomplete,
            format!("`{program} {command}` failed"),
            "Mend what it reports below, and install again",
        );
        Err(error.with_detail(format!("{printed}{complaints}").trim()))
    }
}
