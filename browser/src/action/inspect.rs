//! What a tab has requested, logged and downloaded.

use std::str::FromStr;

use clap::ValueEnum;
use eref_snapshots::{DEFAULT_BUDGET, address, text, tokens};
use url::Url;

use super::prelude::*;
use crate::tab::Exchange;

const LISTED_REQUESTS: usize = 20;
const SECRET_ENDINGS: [&str; 9] = ["pass", "pwd", "token", "secret", "auth", "key", "otp", "code", "sig"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Network {
    /// How many (20), and which: pages, API calls and failures, or `all`, or only the `failed`
    #[arg(value_name = "N|all|failed", num_args = 0..=2)]
    pub filters: Vec<NetworkFilter>,
    /// Only those whose address has this text
    #[arg(long, value_name = "TEXT")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Then forget all the requests that have ended
    #[arg(long)]
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub clear: bool,
}

impl Arguments for Network {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        Vec::new()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NetworkFilter {
    All,
    Failed,
    Latest(usize),
}

impl FromStr for NetworkFilter {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        match word {
            "all" => Ok(Self::All),
            "failed" => Ok(Self::Failed),
            _ => word.parse().map(Self::Latest).map_err(|_| "expected a number, all or failed"),
        }
    }
}

impl Command for Network {
    type Reach = CanRead;
    const ABOUT: &str = "List the tab's latest requests";
    const FACTS: Facts =
        Facts { effect: Explores, needs: AnyPage, time: Quick, released: Refused, like: &[] };

    async fn run(asked: &Self, act: Act<'_, CanRead>) -> Result<Output> {
        let has = |filter| asked.filters.contains(&filter);
        let count = asked
            .filters
            .iter()
            .find_map(|filter| if let NetworkFilter::Latest(count) = filter { Some(*count) } else { None });
        let has_failed =
            |exchange: &Exchange| !exchange.succeeded() && (!exchange.is_open || exchange.status.is_some());
        let is_listed = |exchange: &&Exchange| match has(NetworkFilter::Failed) {
            true => has_failed(exchange),
            false => {
                has(NetworkFilter::All)
                    || has_failed(exchange)
                    || matches!(&*exchange.kind, "document" | "fetch" | "xhr")
            }
        };
        act.inspect(|traffic, _| {
        // The masked address is searched, or a secret in it could be guessed letter by letter.
        let is_asked = |exchange: &&Exchange| {
            asked.url.as_ref().is_none_or(|part| without_secrets(&exchange.url).contains(part))
        };
        let latest = traffic
            .exchanges
            .iter()
            .rev()
            .filter(is_listed)
            .filter(is_asked)
            .take(count.unwrap_or(LISTED_REQUESTS));
        let entries = latest.map(|exchange| {
            let Exchange { method, kind, status, failure, .. } = exchange;
            let url = without_secrets(&exchange.url);
            let outcome = match (status, failure) {
                (_, Some(failure)) => format!("failed {failure}"),
                (Some(status), None) => format!("{status} {}", if exchange.succeeded() { "ok" } else { "failed" }),
                (None, None) => (if exchange.is_open { "pending" } else { "cancelled" }).into(),
            };
            let line = format!("{} {outcome} {kind} {}", text::escape(method), text::escape(&text::clip(&url, 200)));
            (line, json!({"url": url, "method": method, "status": status, "type": kind, "ok": exchange.succeeded(), "failure": failure}))
        });
        let listed = listing("requests", entries);
        if asked.clear {
            traffic.exchanges.retain(|exchange| exchange.is_open);
        }
        listed })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
#[serde(default)]
pub struct Console {
    /// Only those of this level or a graver one
    #[arg(long)]
    pub level: Option<Level>,
    /// Then forget those messages
    #[arg(long)]
    pub clear: bool,
}

impl Arguments for Console {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        Vec::new()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Debug,
    Info,
    #[value(alias = "warn")]
    Warning,
    Error,
}

impl Level {
    /// From DevTools' name for the kind of message.
    fn of(kind: &str) -> Self {
        match kind {
            "error" | "assert" => Self::Error,
            "warning" => Self::Warning,
            "debug" => Self::Debug,
            _ => Self::Info,
        }
    }
}

impl Command for Console {
    type Reach = CanRead;
    const ABOUT: &str = "List the tab's latest console messages and uncaught errors";
    const FACTS: Facts =
        Facts { effect: Explores, needs: AnyPage, time: Quick, released: Refused, like: &[] };

    async fn run(asked: &Self, act: Act<'_, CanRead>) -> Result<Output> {
        act.inspect(|_, console| {
            let is_asked = |kind: &str| asked.level.is_none_or(|least| Level::of(kind) >= least);
            let entries = console.iter().rev().filter(|(kind, _)| is_asked(kind)).map(|(level, message)| {
                (
                    format!("{level}: {}", text::escape_with(message, |_| false)),
                    json!({"level": level, "text": message}),
                )
            });
            let listed = listing("messages", entries);
            if asked.clear {
                console.retain(|(kind, _)| !is_asked(kind));
            }
            listed
        })
    }
}

pub(super) struct Downloads;

impl Command<()> for Downloads {
    type Reach = CanBrowse;
    const ABOUT: &str = "List the files that the session has downloaded";
    const FACTS: Facts =
        Facts { effect: Explores, needs: Nothing, time: Quick, released: Refused, like: &[] };

    async fn run(_: &(), act: Act<'_, CanBrowse>) -> Result<Output> {
        let downloads = act.downloads();
        let ended = downloads
            .ended
            .iter()
            .rev()
            .map(|(line, path)| (line.clone(), json!({"path": path, "done": true})));
        Ok(listing(
            "downloads",
            downloads.in_progress().map(|line| (line, json!({"path": null, "done": false}))).chain(ended),
        ))
    }
}

/// Prints as many of the newest entries as the budget holds, oldest first. The data has them all.
fn listing(name: &str, newest_first: impl Iterator<Item = (String, Value)>) -> Output {
    let (mut lines, mut data): (Vec<_>, Vec<_>) = newest_first.unzip();
    let all = lines.join("\n");
    if !tokens::fits(&all, DEFAULT_BUDGET) {
        lines.truncate(tokens::head(&all, DEFAULT_BUDGET - 20).matches('\n').count());
        lines.push(format!("note: {} earlier {name} left out", data.len() - lines.len()));
    }
    lines.reverse();
    data.reverse();
    Output::text(if lines.is_empty() { format!("no {name}") } else { lines.join("\n") }, json!({name: data}))
}

/// A page's own requests carry more keys than its address does, as in `appKey` or a token given as the user.
fn without_secrets(written: &str) -> String {
    let without_login = Url::parse(written).map_or(written.to_owned(), |mut url| {
        let _ = (url.set_username(""), url.set_password(None));
        url.into()
    });
    let ends_like_secret = |name: &str| {
        name.to_lowercase()
            .split(['_', '-'])
            .any(|part| SECRET_ENDINGS.iter().any(|word| part.ends_with(word)))
    };
    let mask = |name: &str, _: &str, is_secret| (is_secret || ends_like_secret(name)).then(|| "***".into());
    address::replace_values(&without_login, mask).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_lose_their_secrets() {
        let masked =
            without_secrets("http://ada:pw@127.0.0.1/a?keyword=tea&access_token=x&password=y&page=2");
        assert_eq!(masked, "http://127.0.0.1/a?keyword=tea&access_token=***&password=***&page=2");
        assert_eq!(
            without_secrets("http://t0ken@127.0.0.1/?appKey=x&authCode=y&auth_user=z"),
            "http://127.0.0.1/?appKey=***&authCode=***&auth_user=***"
        );
    }
}
