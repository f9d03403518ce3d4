//! What all shell commands share: the global flags, and the terminal.

mod output;

use std::{convert::Infallible, env};

use eref_browser::{Browser, Endpoint, Error, Options, Origin, Request, Result, Step};

pub use self::output::{Bar, print, progress};
use crate::desktop::Route;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Global flags")]
pub struct Globals {
    /// The session to work in; each has its own tabs and refs
    #[arg(long, global = true, env = "EREF_SESSION", hide_env_values = true, value_name = "NAME")]
    pub session: Option<String>,
    /// Print the reply as JSON
    #[arg(long, global = true)]
    pub json: bool,
    #[command(flatten)]
    pub options: Options,
    /// Show the browser's window
    #[arg(long, global = true)]
    pub headed: bool,
    /// Use no stored logins, and store none
    #[arg(long, global = true)]
    pub isolated: bool,
    /// Use the Chromium at this DevTools address, or on this local port
    #[arg(long, global = true, value_name = "URL", value_parser = devtools_address)]
    pub cdp: Option<String>,
    /// Use the browser at this Playwright server
    #[arg(long, global = true, value_name = "URL")]
    pub playwright_server: Option<String>,
    /// Use your own Chrome, through the extension
    #[arg(long, global = true)]
    pub extension: bool,
    /// Use the browser of a connected desktop
    #[arg(long, global = true)]
    pub remote: bool,
}

fn devtools_address(given: &str) -> Result<String, Infallible> {
    Ok(given.parse::<u16>().map_or_else(|_| given.into(), |port| format!("http://127.0.0.1:{port}")))
}

impl Globals {
    /// Clap sees no conflict between global flags on either side of a command's name.
    pub fn check(&self) -> Result<()> {
        let browsers = [
            ("--cdp", self.cdp.is_some()),
            ("--playwright-server", self.playwright_server.is_some()),
            ("--extension", self.extension),
            ("--remote", self.remote),
        ];
        let chosen: Vec<_> = browsers.iter().filter(|(_, given)| *given).map(|(flag, _)| *flag).collect();
        if chosen.len() > 1 {
            return Err(Error::usage(
                format!("{} each choose a browser", chosen.join(" and ")),
                "Give one of them",
            ));
        }
        Ok(())
    }

    pub fn session(&self) -> &str {
        self.session.as_deref().filter(|name| !name.is_empty()).unwrap_or("default")
    }

    pub fn route(&self) -> Route {
        match (self.remote, self.extension) {
            (true, _) => Route::Remote,
            (_, true) => Route::Extension,
            _ => Route::Direct,
        }
    }

    pub fn browser(&self) -> Browser {
        let endpoint = match (&self.cdp, &self.playwright_server) {
            (Some(url), _) => Endpoint::Cdp(url.clone()),
            (_, Some(url)) => Endpoint::PlaywrightServer(url.clone()),
            _ => Endpoint::Own,
        };
        Browser { endpoint, headed: self.headed, isolated: self.isolated }
    }

    /// The shell's request for `steps`, under these flags.
    pub fn request(&self, mut steps: Vec<Step>) -> Result<Request> {
        let cwd = env::current_dir().map_err(|cause| Error::file("find the current folder", &cause))?;
        for step in &mut steps {
            step.options = step.options.or(&self.options);
        }
        Ok(Request {
            browser: self.browser(),
            workspace: cwd.to_string_lossy().into_owned(),
            wants_data: self.json,
            ..Request::new(self.session(), Origin::Shell { cwd }, steps)
        })
    }
}
