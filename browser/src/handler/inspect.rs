//! What a tab has requested, logged and downloaded.

use eref_snapshots::{DEFAULT_BUDGET, address, text, tokens};
use serde_json::{Value, json};

use super::{Output, Run};
use crate::{
    Result,
    action::{Network, NetworkFilter},
    tab::Exchange,
};

const LISTED_REQUESTS: usize = 20;

impl Run<'_> {
    pub(super) fn network(&self, asked: &Network) -> Result<Output> {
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
        let activity = self.session.tab()?.activity();
        let latest =
            activity.traffic.exchanges.iter().rev().filter(is_listed).take(count.unwrap_or(LISTED_REQUESTS));
        let entries = latest.map(|exchange| {
            let Exchange { method, kind, status, failure, .. } = exchange;
            let url = address::masked(&exchange.url);
            let outcome = match (status, failure) {
                (_, Some(failure)) => format!("failed {failure}"),
                (Some(status), None) => format!("{status} {}", if exchange.succeeded() { "ok" } else { "failed" }),
                (None, None) => (if exchange.is_open { "pending" } else { "cancelled" }).into(),
            };
            let line = format!("{} {outcome} {kind} {}", text::escape(method), text::escape(&text::clip(&url, 200)));
            (line, json!({"url": url, "method": method, "status": status, "type": kind, "ok": exchange.succeeded(), "failure": failure}))
        });
        Ok(listing("requests", entries))
    }

    pub(super) fn console(&self) -> Result<Output> {
        let activity = self.session.tab()?.activity();
        let entries = activity.console.iter().rev().map(|(level, message)| {
            (
                format!("{level}: {}", text::escape_with(message, |_| false)),
                json!({"level": level, "text": message}),
            )
        });
        Ok(listing("messages", entries))
    }

    pub(super) fn downloads(&self) -> Output {
        let downloads = &self.session.downloads;
        let ended = downloads
            .ended
            .iter()
            .rev()
            .map(|(line, path)| (line.clone(), json!({"path": path, "done": true})));
        listing(
            "downloads",
            downloads.in_progress().map(|line| (line, json!({"path": null, "done": false}))).chain(ended),
        )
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
