//! `eref logins`

use eref_browser::{
    Error, Home, Owner, Reply, Result,
    logins::{Store, site_of},
};
use serde_json::json;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Have an owner's new sessions begin with the operator's logins again
    Forget {
        /// An owner, as `eref logins` lists it
        owner: String,
        /// Only this site
        site: Option<String>,
    },
}

pub fn run(args: Args) -> Result<Reply> {
    let home = Home::from_env()?;
    let owners = Owner::all(&home);
    let Some(Command::Forget { owner, site }) = args.command else { return Ok(list(&home, &owners)) };
    let unknown = || Error::usage(format!("no owner is called {owner}"), "`eref logins` lists them");
    let owner = owners.iter().find(|known| known.to_string() == owner).ok_or_else(unknown)?;
    let (own, site) = (Store::of_owner(&home, owner), site.as_deref().map(site_of));
    let mut sites = own.sites();
    sites.retain(|stored| site.as_ref().is_none_or(|site| site == stored));
    for store in Store::of_sessions(&home, owner).iter().chain([&own]) {
        sites.iter().for_each(|site| _ = store.remove(site));
    }
    Ok(Reply::text(format!(
        "ok: forgot {} site(s); a session that is open keeps its logins until `close`",
        sites.len()
    )))
}

fn list(home: &Home, owners: &[Owner]) -> Reply {
    let (mut lines, mut data) = (Vec::new(), serde_json::Map::new());
    for owner in owners {
        let store = Store::of_owner(home, owner);
        let mut sites = store.sites();
        sites.retain(|site| store.has_sign_in(site));
        sites.sort();
        lines.extend((!sites.is_empty()).then(|| format!("{owner}: {}", sites.join(", "))));
        data.insert(owner.to_string(), json!(sites));
    }
    let text = if lines.is_empty() { "No agent has a login of its own.".into() } else { lines.join("\n") };
    Reply::text(text).with_data(json!(data))
}
