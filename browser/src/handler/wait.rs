//! Waiting for time to pass, or for the page to reach a state.

use std::time::{Duration, Instant};

use eref_snapshots::{Flags, text};

use super::{Output, Run, resolve::POLL};
use crate::{
    Code, Error, Result, Selector,
    action::{Until, Wait},
};

const WAIT_TIME: Duration = Duration::from_secs(10);
const IDLE_TIME: Duration = Duration::from_millis(500);

impl Run<'_> {
    pub(super) async fn wait(&mut self, wait: &Wait) -> Result<Output> {
        self.unobserved.get_or_insert_default();
        let Some(until) = &wait.until else {
            tokio::time::sleep(wait.seconds.unwrap_or_default()).await;
            return Ok(Output::default());
        };
        let (start, patience) = (Instant::now(), self.options.timeout.unwrap_or(WAIT_TIME));
        while !self.has_come(until).await? {
            if start.elapsed() >= patience {
                let what = format!(
                    "{} after {} s",
                    unmet(until, &self.session.tab()?.url()),
                    patience.as_secs_f32()
                );
                return Err(Error::new(
                    Code::Timeout,
                    what,
                    "Check the page with `snapshot`, or give a longer --timeout",
                ));
            }
            tokio::time::sleep(POLL).await;
        }
        Ok(Output::default())
    }

    async fn has_come(&mut self, until: &Until) -> Result<bool> {
        Ok(match until {
            Until::Text { words, gone } => self.page().await?.shows(&words.join(" ")) != *gone,
            Until::Selector { selector } => {
                let keys = self
                    .query(&Selector::Css(selector.strip_prefix("css=").unwrap_or(selector).to_owned()))
                    .await?;
                let page = self.page().await?;
                keys.into_iter()
                    .filter_map(|key| page.index_of(key))
                    .any(|at| !page.node(at).is(Flags::UNSEEN))
            }
            Until::Url { glob } => {
                let activity = self.session.tab()?.activity();
                url_matches(glob, &activity.url) && !activity.is_parsing()
            }
            Until::NetworkIdle => {
                let traffic = &self.session.tab()?.activity().traffic;
                !traffic.exchanges.iter().any(|exchange| exchange.is_awaited())
                    && traffic.last_event.is_none_or(|at| at.elapsed() >= IDLE_TIME)
            }
        })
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
        Until::Selector { selector } => format!("nothing visible matches {}", text::quote(selector, 80)),
        Until::Url { .. } => format!("the address is still {}", text::escape(&text::clip(url, 120))),
        Until::NetworkIdle => "requests are still open".into(),
    }
}

/// With a `*`, the pattern must cover the address, or the address less its query. Without, any part will do.
fn url_matches(glob: &str, url: &str) -> bool {
    // The browser encodes what is not ASCII.
    let encode =
        |byte: u8| if byte.is_ascii() { char::from(byte).to_string() } else { format!("%{byte:02X}") };
    let glob: String = glob.bytes().map(encode).collect();
    if !glob.contains('*') {
        return url.contains(&glob);
    }
    let start = if glob.starts_with('/') { "^[^/]*//[^/]*" } else { "^" };
    let pattern =
        format!("{start}{}(?:[?#].*)?$", glob.split('*').map(regex::escape).collect::<Vec<_>>().join(".*"));
    regex::Regex::new(&pattern).is_ok_and(|pattern| pattern.is_match(url))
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
        assert!(!["**/orders", "/done/*", "cart"].iter().any(|glob| url_matches(glob, url)));
    }
}
