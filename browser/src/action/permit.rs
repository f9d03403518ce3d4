//! Answering the browser's question whether a site may know the position, use the clipboard or notify.

use clap::ValueEnum;
use url::Url;

use super::prelude::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Permit {
    /// What the site may use
    #[arg(required = true)]
    pub permissions: Vec<Permission>,
    /// Take it back instead
    #[arg(long)]
    pub revoke: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Permission {
    Geolocation,
    Clipboard,
    Notifications,
}

impl Permission {
    fn web_names(self) -> &'static [&'static str] {
        match self {
            Self::Geolocation => &["geolocation"],
            Self::Clipboard => &["clipboard-read", "clipboard-write"],
            Self::Notifications => &["notifications"],
        }
    }
}

impl Arguments for Permit {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        let names = self.permissions.iter().map(|permission| format!("{permission:?}").to_lowercase());
        names.chain(self.revoke.then(|| "(revoke)".into())).map(Operand::Shown).collect()
    }
}

impl Command for Permit {
    type Reach = CanBrowse;
    const ABOUT: &str = "Give the current site a permission, until the session closes";
    const FACTS: Facts = Facts { effect: SetsUp, needs: LivePage, time: Quick, released: Refused, like: &[] };

    async fn run(asked: &Self, mut act: Act<'_, CanBrowse>) -> Result<Output> {
        if act.is_in_users_browser()? {
            let what = "in a user's own browser, only the user gives permissions";
            return Err(Error::new(Code::PolicyBlocked, what, "Ask them to answer the browser's question"));
        }
        let origin = match Url::parse(&act.address()?) {
            Ok(url) if url.origin().is_tuple() => url.origin().ascii_serialization(),
            Ok(url) if url.scheme() == "file" => "file:///".to_owned(),
            _ => {
                return Err(Error::usage(
                    "a permission is for a site, and none is open",
                    "Run `open URL` first",
                ));
            }
        };
        if asked.permissions.contains(&Permission::Clipboard) && !asked.revoke {
            act.admit_clipboard().await?;
        }
        act.begin_change(None)?;
        for name in asked.permissions.iter().flat_map(|permission| permission.web_names()) {
            act.permit(&origin, name, !asked.revoke).await?;
        }
        act.expect_change();
        Ok(Output::DONE)
    }
}
