//! A tab's latest requests. Bodies and headers are never kept.

use std::{
    borrow::Cow,
    collections::{HashSet, VecDeque},
    time::{Duration, Instant},
};

use eref_snapshots::text;
use once_cell::sync::Lazy;
use regex::Regex;
use serde_json::Value;

use crate::driver::string;

const KEPT: usize = 500;
/// A response whose body takes longer than this is a stream, or is not being read.
const BODY_TIME: Duration = Duration::from_millis(400);

/// A request that is made this often within this time is the page polling.
const POLLS: usize = 5;
const POLLING_TIME: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(crate) struct Traffic {
    pub exchanges: VecDeque<Exchange>,
    /// How many have started, and how many of those that can change the page have ended.
    pub started: u64,
    pub(super) ended: u64,
    /// The origins that were sent a form or a query, which may have signed the session in.
    pub sent_to: HashSet<String>,
}

#[derive(Clone)]
pub(crate) struct Exchange {
    pub(super) serial: u64,
    id: String,
    loader: String,
    pub url: String,
    pub method: String,
    /// `document`, `fetch`, `image` and so on.
    pub kind: String,
    pub status: Option<u64>,
    pub failure: Option<String>,
    pub is_open: bool,
    /// It loads the tab's own document.
    pub(super) is_page: bool,
    /// The IP address that answered it.
    pub(super) server: Option<String>,
    began: Instant,
    answered: Option<Instant>,
    ended: Option<Instant>,
}

impl Exchange {
    pub fn succeeded(&self) -> bool {
        self.failure.is_none() && self.status.is_some_and(|status| status < 400)
    }

    /// Whether it may change something at the site.
    pub fn is_sending(&self) -> bool {
        !matches!(&*self.method, "GET" | "HEAD" | "OPTIONS") && self.is_content()
    }

    /// Whether it may have reached the site, and got no answer.
    pub fn is_unanswered(&self) -> bool {
        const NEVER_LEFT: [&str; 9] = [
            "REFUSED",
            "NAME_",
            "ADDRESS_",
            "CERT_",
            "BLOCKED",
            "DISCONNECTED",
            "PROXY",
            "CACHE_MISS",
            "UNSAFE_PORT",
        ];
        let may_have_left = |failure: &String| !NEVER_LEFT.iter().any(|cause| failure.contains(cause));
        self.status.is_none() && self.failure.as_ref().is_some_and(may_have_left)
    }

    pub fn is_in_redirects_of(&self, other: &Exchange) -> bool {
        self.id == other.id
    }

    /// Whether the page is likely to change when it ends.
    pub fn is_content(&self) -> bool {
        matches!(&*self.kind, "document" | "fetch" | "xhr" | "script" | "stylesheet")
    }

    /// Whether its end is still to be expected. That of a worker's script, which has no loader, is told
    /// only to the worker.
    pub fn is_awaited(&self) -> bool {
        self.is_open && !self.is_stream() && !self.loader.is_empty()
    }

    fn is_stream(&self) -> bool {
        self.kind == "eventsource"
            || (self.is_open && self.answered.is_some_and(|at| at.elapsed() >= BODY_TIME))
    }

    /// Without the times and random numbers that keep a poll's answer out of caches.
    fn timeless_url(&self) -> Cow<'_, str> {
        static STAMP: Lazy<Regex> =
            Lazy::new(|| Regex::new(r"[?&](\w+=)?(0\.)?[0-9]{10,}").expect("the pattern is valid"));
        STAMP.replace_all(&self.url, "")
    }

    pub(super) fn path(&self) -> &str {
        self.url.split('?').next().unwrap_or_default()
    }
}

impl Traffic {
    pub(super) fn apply(&mut self, event: &str, params: &Value, in_main_frame: bool) {
        let open = self
            .exchanges
            .iter_mut()
            .rfind(|exchange| exchange.is_open && params["requestId"] == *exchange.id);
        match (event, open) {
            ("requestWillBeSent", redirected) => {
                if let Some(hop) = redirected {
                    (hop.status, hop.is_open) = (params["redirectResponse"]["status"].as_u64(), false);
                }
                self.start(params, in_main_frame);
            }
            ("responseReceived", Some(exchange)) => {
                (exchange.status, exchange.answered) =
                    (params["response"]["status"].as_u64(), Some(Instant::now()));
                exchange.server = params["response"]["remoteIPAddress"].as_str().map(String::from);
            }
            ("loadingFinished" | "loadingFailed", Some(exchange)) => {
                exchange.failure =
                    params["errorText"].as_str().map(|cause| cause.trim_start_matches("net::").into());
                (exchange.is_open, exchange.ended) = (false, Some(Instant::now()));
                self.ended += u64::from(exchange.is_content());
            }
            _ => {}
        }
    }

    fn start(&mut self, params: &Value, in_main_frame: bool) {
        let url = params["request"]["url"].as_str().unwrap_or_default();
        if url.starts_with("data:") || url.starts_with("blob:") {
            return;
        }
        if self.exchanges.len() == KEPT {
            self.exchanges.pop_front();
        }
        self.started += 1;
        let exchange = Exchange {
            serial: self.started,
            id: string(&params["requestId"]),
            loader: string(&params["loaderId"]),
            url: text::clip(url, 2000),
            method: string(&params["request"]["method"]),
            kind: params["type"].as_str().unwrap_or("other").to_lowercase(),
            status: None,
            failure: None,
            is_open: true,
            is_page: in_main_frame && params["type"] == "Document",
            began: Instant::now(),
            answered: None,
            ended: None,
            server: None,
        };
        if exchange.is_sending() || (exchange.is_page && url.contains('?')) {
            self.sent_to.extend(url::Url::parse(url).map(|url| url.origin().ascii_serialization()));
        }
        self.exchanges.push_back(exchange);
    }

    /// The IP addresses that the tab's page and its frames came from.
    pub fn document_servers(&self) -> Vec<String> {
        let since = self.exchanges.iter().rposition(|it| it.is_page && it.server.is_some()).unwrap_or(0);
        let documents = self.exchanges.range(since..).filter(|exchange| exchange.kind == "document");
        documents.filter_map(|exchange| exchange.server.clone()).filter(|server| !server.is_empty()).collect()
    }

    /// A request that keeps the network from being idle: one that is open or ended within `quiet`. Streams
    /// and polls never end, so they do not count, nor does what has had no answer for `patience`.
    pub fn busy_with(&self, quiet: Duration, patience: Duration) -> Option<&Exchange> {
        let is_live = |exchange: &&Exchange| match exchange.ended {
            Some(at) => at.elapsed() < quiet && !exchange.is_stream(),
            None => exchange.is_awaited() && exchange.began.elapsed() < patience,
        };
        self.exchanges.iter().rev().filter(is_live).find(|exchange| !self.is_poll(exchange))
    }

    /// The oldest request that has had no answer for `patience`.
    pub fn unanswered(&self, patience: Duration) -> Option<&Exchange> {
        self.exchanges.iter().find(|exchange| exchange.is_awaited() && exchange.began.elapsed() >= patience)
    }

    pub(super) fn is_poll(&self, exchange: &Exchange) -> bool {
        let url = exchange.timeless_url();
        let recent = self.exchanges.iter().filter(|other| other.began.elapsed() < POLLING_TIME);
        recent.filter(|other| other.method == exchange.method && other.timeless_url() == url).count() >= POLLS
    }

    /// The requests of a document that is gone get no further events.
    pub(super) fn leave_document(&mut self, new_loader: &Value) {
        for exchange in self.exchanges.iter_mut().filter(|exchange| *new_loader != *exchange.loader) {
            exchange.is_open = false;
        }
    }
}

impl super::Tab {
    /// Whether a request that can change the page was answered within `time`. A poll does not count.
    pub fn was_answered_within(&self, time: Duration) -> bool {
        let traffic = &self.activity().traffic;
        let is_recent = |it: &&Exchange| it.is_content() && it.answered.is_some_and(|at| at.elapsed() < time);
        traffic.exchanges.iter().rev().filter(is_recent).any(|exchange| !traffic.is_poll(exchange))
    }

    /// What the site said against the last thing that the page sent it since `before`, if it did not take that.
    pub fn refused_request(&self, before: &super::Checkpoint) -> Option<String> {
        let activity = self.activity();
        let site = |url: &str| Some(url::Url::parse(url).ok()?.host_str()?.to_owned());
        let mut since = activity.traffic.exchanges.iter().rev().take_while(|it| it.serial > before.requests);
        let sent = since.find(|it| it.is_sending() && site(&it.url) == site(&activity.url))?;
        match sent.status {
            Some(status @ 400..) => Some(format!("the site answered {} with {status}", sent.method)),
            _ => sent
                .is_unanswered()
                .then(|| format!("{} got no answer, and may have reached the site", sent.method)),
        }
    }
}
