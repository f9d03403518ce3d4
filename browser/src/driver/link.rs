//! One connection to a driver: calls out, events in.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use eref_snapshots::text;
use parking_lot::{Mutex, MutexGuard};
use playwright_rs::server::{
    connection::{Connection, ConnectionLike},
    transport::{TransportReceiver, TransportSender},
};
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};

use super::objects::{Dialog, Objects};
use crate::{Code, Error, Result};

/// Gets each event of one DevTools session, and at last the event `closed`.
pub(super) type Listener = Arc<dyn Fn(&str, &Value) + Send + Sync>;

pub(crate) struct Link {
    connection: Arc<Connection>,
    objects: Mutex<Objects>,
    pub(super) listeners: Mutex<HashMap<String, Listener>>,
    closed: AtomicBool,
    /// Ticks when `objects` or `closed` has changed.
    changed: watch::Sender<()>,
}

impl Link {
    pub(super) async fn open(
        sender: impl TransportSender + 'static,
        receiver: impl TransportReceiver + 'static,
        mut messages: mpsc::Receiver<Value>,
    ) -> Result<Arc<Self>> {
        let (answers, for_connection) = mpsc::channel(64);
        let connection = Arc::new(Connection::new(sender, receiver, for_connection));
        let link = Arc::new(Link {
            connection: connection.clone(),
            objects: Mutex::default(),
            listeners: Mutex::default(),
            closed: AtomicBool::new(false),
            changed: watch::Sender::new(()),
        });
        tokio::spawn(async move { connection.run().await });
        let reader = link.clone();
        tokio::spawn(async move {
            while let Some(message) = messages.recv().await {
                if message.get("id").is_none() {
                    reader.dispatch(&message);
                } else if answers.send(message).await.is_err() {
                    break;
                }
            }
            reader.closed.store(true, Ordering::SeqCst);
            reader.listeners.lock().clear();
            reader.changed.send_replace(());
        });
        link.call("", "initialize", json!({"sdkLanguage": "python"})).await?;
        Ok(link)
    }

    fn dispatch(&self, message: &Value) {
        let [source, event] = ["guid", "method"].map(|field| message[field].as_str().unwrap_or_default());
        let params = &message["params"];
        let listener = self.listeners.lock().get(source).cloned();
        match (listener, event) {
            (Some(listener), "event") => {
                listener(params["method"].as_str().unwrap_or_default(), &params["params"])
            }
            (Some(listener), _) => {
                self.listeners.lock().remove(source);
                listener("closed", &Value::Null);
            }
            (None, "event") => {}
            (None, _) => {
                self.objects.lock().apply(source, event, params);
                self.changed.send_replace(());
            }
        }
    }

    pub fn objects(&self) -> MutexGuard<'_, Objects> {
        self.objects.lock()
    }

    pub fn is_closed(&self) -> bool {
        self.closed.load(Ordering::SeqCst)
    }

    /// Ends the connection. A driver of eref's own then closes its browsers and exits.
    pub(super) fn close(&self) {
        self.connection.close_writer();
    }

    /// Resolves with the first `Some` that `look` gives, asking again after each change.
    pub async fn until<T>(&self, mut look: impl FnMut(&Self) -> Option<T>) -> T {
        let mut changes = self.changed.subscribe();
        loop {
            if let Some(found) = look(self) {
                return found;
            }
            let _ = changes.changed().await;
        }
    }

    pub async fn call(&self, object: &str, method: &str, params: Value) -> Result<Value> {
        tokio::select! {
            biased;
            answer = self.connection.send_message(object.into(), method.into(), params) => answer.map_err(classify),
            () = self.until(|link| link.is_closed().then_some(())) => Err(crashed("the browser's driver stopped")),
        }
    }

    /// A call that needs `page` to answer. It fails at once, rather than hangs, when the page cannot.
    pub async fn call_page(&self, page: &str, object: &str, method: &str, params: Value) -> Result<Value> {
        tokio::select! {
            biased;
            obstacle = self.until(|link| link.obstacle(page)) => Err(obstacle),
            answer = self.call(object, method, params) => answer.map_err(|error| self.obstacle(page).unwrap_or(error)),
        }
    }

    /// Why `page` cannot answer just now, if it cannot.
    pub fn obstacle(&self, page: &str) -> Option<Error> {
        let objects = self.objects.lock();
        match objects.page(page) {
            _ if self.is_closed() => Some(crashed("the browser's driver stopped")),
            None => Some(Error::new(Code::NoPage, "the tab has closed", "See `tabs`, or `open` a page")),
            Some(page) if page.crashed => Some(crashed("the tab crashed")),
            Some(_) => objects.dialog(page).map(Dialog::to_error),
        }
    }
}

impl Dialog {
    /// `confirm "Delete it?"`
    pub fn describe(&self) -> String {
        let mut words = format!("{} {}", self.kind, text::quote(&text::clean(&self.message), 400));
        if !self.default_value.is_empty() {
            words.push_str(&format!(" default {}", text::quote(&self.default_value, 80)));
        }
        words
    }

    pub fn how_to_answer(&self) -> &'static str {
        match &*self.kind {
            "alert" => "`dialog accept`",
            "prompt" => "`dialog accept TEXT` or `dialog dismiss`",
            _ => "`dialog accept` or `dialog dismiss`",
        }
    }

    fn to_error(&self) -> Error {
        let hint = format!("Answer it with {}", self.how_to_answer());
        Error::new(Code::DialogOpen, format!("a dialog blocks the page: {}", self.describe()), hint)
    }
}

pub(crate) fn crashed(what: &str) -> Error {
    Error::new(Code::BrowserCrashed, what, "Run `open URL` to start again")
}

/// How the driver and Chromium say that a launch failed for want of a sandbox.
const SANDBOX_FAILURES: [&str; 5] = [
    "Chromium sandboxing failed",
    "No usable sandbox",
    "The SUID sandbox helper binary",
    "Failed to move to new namespace",
    "sandbox/linux/services/credentials.cc",
];

/// The one place that tells a driver's failure by its wording.
fn classify(error: playwright_rs::Error) -> Error {
    use playwright_rs::Error::*;
    let message = match error {
        ChannelClosed | TransportError(_) => return crashed("the browser's driver stopped"),
        ProtocolError(message) | Timeout(message) => message,
        other => other.to_string(),
    };
    let first_line = text::clip(message.lines().next().unwrap_or_default().trim_end_matches(['.', ' ']), 300);
    let has = |words: &[&str]| words.iter().any(|word| first_line.contains(word));
    if has(&["Target crashed", "Page crashed"]) {
        crashed("the tab crashed")
    } else if SANDBOX_FAILURES.iter().any(|words| message.contains(words)) {
        let hint = "Allow user namespaces; or, for trusted sites only, set sandbox = false under [browser] in config.toml";
        Error::new(Code::SetupIncomplete, "this machine allows Chromium no sandbox", hint)
    } else if has(&["Unknown key"]) {
        Error::usage(
            first_line.trim().replace("Unknown key:", "there is no key"),
            "Use a character, or a name such as Enter, Tab, Escape or ArrowDown",
        )
    } else {
        // A failed launch has its cause in the browser's own output, further down.
        let cause = message.lines().filter_map(|line| line.split_once("[err] ")).next_back();
        let what = cause.map_or(first_line, |(_, cause)| text::clip(cause.trim_end_matches('.'), 300));
        Error::new(Code::BrowserFailed, what, "Take a `snapshot` to see the page's state, then try again")
    }
}
