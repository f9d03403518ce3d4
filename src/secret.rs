//! `eref secret`

use std::io::{self, IsTerminal, Read};

use eref_browser::{
    Error, Home, Reply, Result,
    secrets::{Secret, Secrets, Source, origin_of},
};
use serde_json::json;

/// More than any value may have, so that an endless input is refused too.
const MOST_READ: u64 = 1 << 16;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Store one. Its value comes from standard input
    Set {
        /// One word, by which agents name it
        name: String,
        /// A site whose pages may get it, such as https://shop.example
        #[arg(long, value_name = "URL", required = true)]
        origin: Vec<String>,
        /// The value is the key of one-time codes, in base32 or as an otpauth:// address
        #[arg(long)]
        totp: bool,
        /// Store no value, and run this for it each time, such as 'pass show shop'
        #[arg(long, value_name = "LINE", conflicts_with = "env")]
        command: Option<String>,
        /// Store no value, and read this variable of the daemon or the gateway
        #[arg(long, value_name = "VARIABLE")]
        env: Option<String>,
        /// Store no value, and have the gateway resolve the one of this name in the plugin's `secrets` setting
        #[arg(long, conflicts_with_all = ["command", "env"])]
        openclaw: bool,
        /// Who may use it besides the shell: gateway-AGENT, mcp-CLIENT, or gateway or mcp for all of them
        #[arg(long = "for", value_name = "OWNER")]
        owners: Vec<String>,
    },
    /// Say who may use one besides the shell, in place of those who may now
    Give {
        /// The secret
        name: String,
        /// As for `set --for`
        #[arg(value_name = "OWNER")]
        owners: Vec<String>,
    },
    /// Name them all, without their values
    List,
    /// Delete one
    Remove {
        /// The secret
        name: String,
    },
}

pub fn run(args: Args) -> Result<Reply> {
    let mut secrets = Secrets::open(&Home::from_env()?)?;
    match args.command {
        Command::Set { name, origin, totp, command, env, openclaw, owners } => {
            let origins = origin.iter().map(|origin| origin_of(origin)).collect::<Result<_>>()?;
            let mut owners = checked(owners)?;
            // A new password is for those who had the old one.
            if let (Some(old), true) = (secrets.all.get(&name), owners.is_empty()) {
                owners.clone_from(&old.owners);
            }
            let source = command
                .map(Source::Command)
                .or(env.map(Source::Environment))
                .or(openclaw.then_some(Source::Gateway));
            let source = source.map_or_else(|| read_value().map(Source::File), Ok)?;
            secrets.set(&name, Secret { origins, totp, source, owners })?;
            Ok(Reply::text(line(&name, secrets.get(&name)?)))
        }
        Command::Give { name, owners } => {
            secrets.get(&name)?.owners = checked(owners)?;
            secrets.save()?;
            Ok(Reply::text(line(&name, secrets.get(&name)?)))
        }
        Command::Remove { name } => secrets.remove(&name).map(|()| Reply::text("ok")),
        Command::List => {
            let lines: Vec<_> = secrets.all.iter().map(|(name, secret)| line(name, secret)).collect();
            let data = secrets.all.iter().map(|(name, it)| json!({"name": name, "origins": it.origins, "totp": it.totp, "owners": it.owners}));
            let text = if lines.is_empty() { "no secrets".into() } else { lines.join("\n") };
            Ok(Reply::text(text).with_data(json!({"secrets": data.collect::<Vec<_>>()})))
        }
    }
}

fn checked(owners: Vec<String>) -> Result<Vec<String>> {
    let owners: Vec<String> = owners.iter().map(|owner| owner.to_lowercase()).collect();
    match owners.iter().find(|owner| !matches!(owner.split('-').next(), Some("gateway" | "mcp" | "remote"))) {
        Some(odd) => Err(Error::usage(
            format!("{odd} names no owner"),
            format!("For a gateway's agent, write gateway-{odd}"),
        )),
        None => Ok(owners),
    }
}

fn read_value() -> Result<String> {
    let mut value = String::new();
    let read = match io::stdin().is_terminal() {
        true => rpassword::prompt_password("Value: ").map(|typed| value = typed),
        false => io::stdin().take(MOST_READ).read_to_string(&mut value).map(drop),
    };
    read.map_err(|cause| Error::file("read the value", &cause))?;
    Ok(value.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).to_owned())
}

fn line(name: &str, secret: &Secret) -> String {
    let place = match &secret.source {
        Source::File(_) => "in a private file".into(),
        Source::Keychain(_) => "in the keychain".into(),
        Source::Command(_) => "from a command".into(),
        Source::Gateway => "from the gateway".into(),
        Source::Environment(variable) => format!("from ${variable}"),
    };
    let kind = if secret.totp { "one-time codes" } else { "a value" };
    let users = if secret.owners.is_empty() {
        "only the shell".into()
    } else {
        format!("the shell and {}", secret.owners.join(", "))
    };
    format!("{name}: {kind} for {}, {place}; {users} may use it", secret.origins.join(", "))
}
