//! Waiting for time to pass, or for the page to reach a state.

use std::{
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use clap::Subcommand;
use eref_snapshots::{address, shows, text};
use percent_encoding::{CONTROLS, utf8_percent_encode};
use wildmatch::WildMatchPattern;

use super::{download::DOWNLOAD_TIME, prelude::*};
use crate::{
    facts::parse_duration,
    stage::saved_line,
    stage::{Data, POLL},
};

const WAIT_TIME: Duration = Duration::from_secs(10);
const NO_DOWNLOAD: &str = "no download has begun";
/// How long `wait load` gives a text that is being written.
const LOAD_TIME: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
#[command(subcommand_negates_reqs = true)]
pub struct Wait {
    /// How long, such as 2, 500ms or 120s. A bare number from 100 up is milliseconds
    #[arg(required = true, value_parser = parse_duration)]
    pub seconds: Option<Duration>,
    #[command(subcommand)]
    pub until: Option<Until>,
}

impl Arguments for Wait {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        match &mut self.until {
            Some(Until::Text { words, .. }) => words.iter_mut().map(Operand::Sought).collect(),
            Some(Until::Url { glob }) => vec![Operand::Sought(glob)],
            Some(Until::Download { file }) => file.iter_mut().map(Operand::WrittenFile).collect(),
            Some(Until::Selector { .. } | Until::NetworkIdle | Until::Load | Until::Handover) | None => {
                Vec::new()
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Subcommand)]
#[serde(rename_all = "kebab-case")]
pub enum Until {
    /// Until these whole words appear; after an action, older ones do not count
    Text {
        /// The text to wait for
        #[arg(required = true, value_name = "TEXT")]
        words: Vec<String>,
        /// Wait until it is gone instead
        #[arg(long)]
        gone: bool,
    },
    /// Until a visible element matches
    Selector {
        /// A CSS selector, or any target
        selector: String,
        /// Wait until none does instead
        #[arg(long)]
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        gone: bool,
    },
    /// Until the address matches
    Url {
        /// The address, or a part of it; * stands for anything. Its query counts only if this has a ? or =
        glob: String,
    },
    /// Until no request has been open for half a second, but for streams and polls
    NetworkIdle,
    /// Until the page has loaded and drawn itself, and a text that is being written has ended
    Load,
    /// Until the download that the last action started is saved
    Download {
        /// Where to move it
        file: Option<PathBuf>,
    },
    /// Until the person has finished, after `handover` or `release`
    Handover,
}

impl Command for Wait {
    type Reach = CanRead;
    const ABOUT: &str = "Wait some seconds, or for text, a selector, a URL or an idle network";
    const FACTS: Facts =
        Facts { effect: Reads, needs: LivePage, time: Waits(None), released: Allowed, like: &[] };

    fn facts(wait: &Self) -> Facts {
        if wait.until == Some(Until::Handover) {
            return Facts { needs: Nothing, released: Always, ..Self::FACTS };
        }
        let needs = if wait.until.is_some() { LivePage } else { Nothing };
        let time = wait.seconds.or((wait.until == Some(Until::Load)).then_some(LOAD_TIME));
        Facts { needs, time: Waits(time), ..Self::FACTS }
    }

    async fn run(wait: &Self, mut act: Act<'_, CanRead>) -> Result<Output> {
        if wait.until == Some(Until::Handover) {
            return act.await_person().await;
        }
        act.expect_change();
        let Some(until) = &wait.until else {
            let time = wait.seconds.unwrap_or_default();
            tokio::time::sleep(time).await;
            return Ok(Output::DONE);
        };
        if let Until::Download { file } = until {
            return wait_for_download(&mut act, file.as_deref()).await;
        }
        let usual = if *until == Until::Load { LOAD_TIME } else { WAIT_TIME };
        let (start, patience) = (Instant::now(), act.timeout().unwrap_or(usual));
        while !has_come(&mut act, until).await? {
            if start.elapsed() >= patience {
                let what = match until {
                    Until::Text { words, gone: false }
                        if shows(&*act.page().await?, &words.join(" "), None) =>
                    {
                        format!(
                            "the page showed {} before the last action too, and no new one has come",
                            text::quote(&words.join(" "), 80)
                        )
                    }
                    _ => unmet(until, &act.address()?),
                };
                let what = format!("{what} after {} s", patience.as_secs_f32());
                return Err(Error::new(
                    Code::Timeout,
                    what,
                    "Check the page with `snapshot`, or give a longer --timeout",
                ));
            }
            tokio::time::sleep(POLL).await;
        }
        Ok(Output::DONE)
    }
}

async fn wait_for_download(act: &mut Act<'_, CanRead>, file: Option<&Path>) -> Result<Output> {
    super::download::admit(act.origin())?;
    let patience = act.timeout().unwrap_or(DOWNLOAD_TIME);
    let Some(path) = act.await_download(file, patience).await? else {
        let what = format!("{NO_DOWNLOAD} after {} s", patience.as_secs_f32());
        return Err(Error::new(
            Code::Timeout,
            what,
            "Wait after the step that starts it, or use `download T`",
        ));
    };
    Ok(Output::text(saved_line(&path), Data::File { path }))
}

async fn has_come(act: &mut Act<'_, CanRead>, until: &Until) -> Result<bool> {
    Ok(match until {
        Until::Text { words, gone: false } => act.has_text_come(&words.join(" ")).await?,
        Until::Text { words, gone: true } => !shows(&*act.page().await?, &words.join(" "), None),
        Until::Selector { selector, gone } => shows_match(act, selector).await? != *gone,
        // These have waits of their own.
        Until::Download { .. } | Until::Handover => false,
        Until::Load => act.has_loaded().await?,
        Until::Url { glob } => act.parsed_address()?.is_some_and(|url| url_matches(glob, &url)),
        Until::NetworkIdle => act.is_network_idle()?,
    })
}

async fn shows_match(act: &mut Act<'_, CanRead>, selector: &str) -> Result<bool> {
    let css = Target::css(selector);
    match selector.parse() {
        // `button[disabled]` is CSS and `button[Save]` a name, and nothing in their form tells which.
        Ok(named @ Target::Named { .. }) => Ok(act.count_shown(&named.into()).await? > 0
            || act.count_shown(&css.into()).await.is_ok_and(|count| count > 0)),
        target => Ok(act.count_shown(&target.unwrap_or(css).into()).await? > 0),
    }
}

fn unmet(until: &Until, url: &str) -> String {
    match until {
        Until::Text { words, gone: false } => {
            format!("the page does not show {}", text::quote(&words.join(" "), 80))
        }
        Until::Text { words, gone: true } => {
            format!("the page still shows {}", text::quote(&words.join(" "), 80))
        }
        Until::Selector { selector, gone: false } => {
            format!("nothing visible matches {}", text::quote(selector, 80))
        }
        Until::Selector { selector, gone: true } => {
            format!("the page still shows {}", text::quote(selector, 80))
        }
        Until::Download { .. } => NO_DOWNLOAD.into(),
        Until::Load | Until::Handover => "the page is still loading".into(),
        Until::Url { .. } => {
            format!("the address is still {}", text::escape(&text::clip(&address::masked(url), 120)))
        }
        Until::NetworkIdle => "requests are still open".into(),
    }
}

/// With a `*`, the pattern must cover the address. Without, any part will do. A query counts only if the pattern
/// has one, since a sign-in page names there the page that it will lead to.
fn url_matches(glob: &str, url: &str) -> bool {
    // The browser encodes what is not ASCII.
    let glob = utf8_percent_encode(glob, CONTROLS).to_string();
    let without_queries = url.split('#').map(|part| part.split('?').next().unwrap_or(part));
    let url = if glob.contains(['?', '=']) { url } else { &without_queries.collect::<Vec<_>>().join("#") };
    if !glob.contains('*') {
        return url.contains(&glob);
    }
    let after_scheme = url.split_once("//").map_or(url, |(_, rest)| rest);
    let covered =
        if glob.starts_with('/') { &after_scheme[after_scheme.find('/').unwrap_or(0)..] } else { url };
    // `?` starts a query here, so it is no wildcard.
    let pattern = WildMatchPattern::<'*', '\0'>::new(&glob);
    let mut ends = covered.match_indices(['?', '#']).map(|(at, _)| at).chain([covered.len()]);
    ends.any(|end| pattern.matches(&covered[..end]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_cover_the_address_and_plain_text_a_part_of_it() {
        let url = "http://127.0.0.1/orders/%E8%8C%B6/done?x=1";
        assert!(
            ["**/done", "*/orders/*", "/orders/*/done", "/done", "*/茶/*"]
                .iter()
                .all(|glob| url_matches(glob, url))
        );
        let sign_in = "http://127.0.0.1/login?next=/account#/app?to=/cart";
        assert!(!["*/account", "account", "*/cart"].iter().any(|glob| url_matches(glob, sign_in)));
        assert!(
            ["*/login", "*?next=*", "next=/account", "*#/app"].iter().all(|glob| url_matches(glob, sign_in))
        );
        assert!(!["**/orders", "/done/*", "cart"].iter().any(|glob| url_matches(glob, url)));
    }
}
