//! A tab's latest requests. Bodies and headers are never kept.

use std::{
    borrow::Cow,
    collections::VecDeque,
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
    pub(super) started: u64,
    pub(super) ended: u64,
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
    began: Instant,
    answered: Option<Instant>,
    ended: Option<Instant>,
}

impl Exchange {
    pub fn succeeded(&self) -> bool {
        self.failure.is_none() && self.status.is_some_and(|status| status < 400)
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
        self.exchanges.push_back(Exchange {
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
        });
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
