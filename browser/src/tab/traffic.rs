//! A tab's latest requests. Bodies and headers are never kept.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use eref_snapshots::text;
use serde_json::Value;

use crate::driver::string;

const KEPT: usize = 500;
/// A response whose body takes longer than this is a stream, or is not being read.
const BODY_TIME: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(crate) struct Traffic {
    pub exchanges: VecDeque<Exchange>,
    /// How many have started, and how many of those that can change the page have ended.
    pub(super) started: u64,
    pub(super) ended: u64,
    pub last_event: Option<Instant>,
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
    answered: Option<Instant>,
}

impl Exchange {
    pub fn succeeded(&self) -> bool {
        self.failure.is_none() && self.status.is_some_and(|status| status < 400)
    }

    /// Whether the page is likely to change when it ends.
    pub fn is_content(&self) -> bool {
        matches!(&*self.kind, "document" | "fetch" | "xhr" | "script" | "stylesheet")
    }

    pub fn is_awaited(&self) -> bool {
        self.is_open && self.kind != "eventsource" && self.answered.is_none_or(|at| at.elapsed() < BODY_TIME)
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
                exchange.is_open = false;
                self.ended += u64::from(exchange.is_content());
            }
            _ => return,
        }
        self.last_event = Some(Instant::now());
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
            answered: None,
        });
    }

    /// The requests of a document that is gone get no further events.
    pub(super) fn leave_document(&mut self, new_loader: &Value) {
        for exchange in self.exchanges.iter_mut().filter(|exchange| *new_loader != *exchange.loader) {
            exchange.is_open = false;
        }
    }
}
