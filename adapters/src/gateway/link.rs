//! The bridge's way to ask things of the plugin.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

/// What the plugin answered, or the message of what it threw.
pub type Answer<T = Value> = Result<T, String>;

/// The outgoing lines, and the questions that await an answer.
pub struct Wire {
    lines: mpsc::UnboundedSender<Value>,
    questions: Mutex<HashMap<u64, oneshot::Sender<Answer>>>,
    last_question: AtomicU64,
}

impl Wire {
    pub fn new(lines: mpsc::UnboundedSender<Value>) -> Arc<Self> {
        Arc::new(Self { lines, questions: Mutex::default(), last_question: AtomicU64::new(0) })
    }

    /// A message that cannot be sent has nobody left to read it.
    pub fn send(&self, message: Value) {
        self.lines.send(message).ok();
    }

    pub fn deliver(&self, question: u64, answer: Answer) {
        if let Some(asker) = self.questions.lock().remove(&question) {
            asker.send(answer).ok();
        }
    }
}

/// The wire as one call uses it. The plugin answers with that call's authority.
#[derive(Clone)]
pub struct Link {
    pub wire: Arc<Wire>,
    pub call: u64,
}

impl Link {
    pub async fn ask<T: DeserializeOwned>(&self, service: &str, params: Value) -> Answer<T> {
        let question = self.wire.last_question.fetch_add(1, Ordering::Relaxed);
        let (asker, answer) = oneshot::channel();
        self.wire.questions.lock().insert(question, asker);
        self.wire.send(json!({"id": self.call, "ask": question, "service": service, "params": params}));
        let value = answer.await.map_err(|_| "the gateway has gone")??;
        serde_json::from_value(value).map_err(|cause| format!("the gateway's answer is unexpected: {cause}"))
    }
}
