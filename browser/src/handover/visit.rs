//! One link: whose it is, what it shows, and where its input goes.

use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use tokio::{sync::watch, time::Instant};

use super::Outcome;
use crate::driver::{Cdp, Context};

pub(super) struct Visit {
    pub reason: String,
    pub lapses: Instant,
    pub outcome: Outcome,
    pub context: Context,
    /// The random name of the first browser that opened the link. No other gets anything.
    pub visitor: watch::Sender<Option<String>>,
    pub view: watch::Sender<View>,
    /// The tab, or the popup in front of it.
    pub front: Mutex<Option<Front>>,
    /// The browser's ids of the tab and of the popups that were shown.
    pub targets: Mutex<Vec<String>>,
}

#[derive(Clone)]
pub(super) struct Front {
    /// The driver's id of the page.
    pub page: String,
    pub cdp: Cdp,
}

/// What the person sees.
#[derive(Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    /// Counts the changes.
    pub serial: u64,
    /// As the browser reports it, which a page cannot forge.
    pub url: String,
    pub is_popup: bool,
    /// The kind and message of an open alert, confirm or prompt, which no picture shows.
    pub dialog: Option<[String; 2]>,
    /// A JPEG in base64.
    pub picture: String,
    /// The width and height that it covers, in CSS pixels.
    pub size: [f64; 2],
}

impl Visit {
    pub fn new(reason: &str, lifetime: Duration, context: &Context, target: &str) -> Self {
        Self {
            reason: reason.into(),
            lapses: Instant::now() + lifetime,
            outcome: Outcome::default(),
            context: context.clone(),
            visitor: Default::default(),
            view: Default::default(),
            front: Mutex::default(),
            targets: Mutex::new(vec![target.into()]),
        }
    }

    pub fn has_visitor(&self) -> bool {
        self.visitor.borrow().is_some()
    }

    /// The link has passed through a model and a chat, so it serves one browser only.
    pub fn admits(&self, visitor: &str) -> bool {
        self.visitor.send_if_modified(|first| first.is_none() && first.replace(visitor.into()).is_none());
        self.visitor.borrow().as_deref() == Some(visitor)
    }

    pub fn change_view(&self, change: impl FnOnce(&mut View)) {
        self.view.send_if_modified(|view| {
            let before = view.clone();
            change(view);
            let has_changed = *view != before;
            view.serial += u64::from(has_changed);
            has_changed
        });
    }
}
