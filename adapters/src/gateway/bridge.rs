//! The process that the plugin keeps: JSON lines on standard input and output.
//!
//! | In | Out |
//! |---|---|
//! | `{id, call, context, memory}` | `{id, value}` or `{id, error}` |
//! | `{answer, value}` or `{answer, error}` | `{id, ask, service, params}`, while call `id` runs |
//! | `{cancel}` | |

use std::{collections::HashMap, sync::Arc};

use eref_browser::{Code, Engine, Error, Home};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{
    io::{self, AsyncBufReadExt, AsyncWriteExt, BufReader},
    sync::mpsc,
    task::AbortHandle,
};

pub use super::call::SendRemote;
use super::{
    call::{Call, Shared},
    context::Context,
    intercept,
    link::{Link, Wire},
    results, script,
    session::Memory,
    tool,
};

#[derive(Deserialize)]
#[serde(untagged)]
enum Incoming {
    Answer {
        answer: u64,
        value: Option<Value>,
        error: Option<String>,
    },
    Cancel {
        cancel: u64,
    },
    Call {
        id: u64,
        #[serde(flatten)]
        body: Value,
    },
}

#[derive(Deserialize)]
struct Body {
    call: Event,
    context: Context,
    #[serde(default)]
    memory: Memory,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Event {
    /// The model called the `eref` tool.
    Tool(tool::Invocation),
    /// The built-in tool is about to run.
    Before(intercept::Attempt),
    /// The built-in tool's result is on its way to the model.
    After(results::Outcome),
    /// Something that counts in the ledger has happened in a script.
    Heard(script::Heard),
    /// The session is over.
    End,
}

/// Serves the plugin until it closes standard input.
pub async fn serve(home: Home, send_remote: SendRemote) {
    let shared = Arc::new(Shared::new(Engine::new(home, &crate::command::Steps), send_remote));
    let (lines, outgoing) = mpsc::unbounded_channel();
    let wire = Wire::new(lines);
    tokio::spawn(write_lines(outgoing));

    let mut running: HashMap<u64, AbortHandle> = HashMap::new();
    let mut input = BufReader::new(io::stdin()).lines();
    while let Ok(Some(line)) = input.next_line().await {
        running.retain(|_, task| !task.is_finished());
        match serde_json::from_str(&line) {
            Ok(Incoming::Answer { answer, value, error }) => {
                wire.deliver(answer, error.map_or(Ok(value.unwrap_or_default()), Err));
            }
            Ok(Incoming::Cancel { cancel }) => running.remove(&cancel).iter().for_each(AbortHandle::abort),
            Ok(Incoming::Call { id, body }) => {
                running.insert(id, start(shared.clone(), Link { wire: wire.clone(), call: id }, body));
            }
            Err(cause) => {
                // The call that the line belonged to would wait for ever. Exiting fails it, and the plugin
                // starts a new bridge.
                eprintln!("eref: cannot read a line from the plugin: {cause}");
                break;
            }
        }
    }
    running.values().for_each(AbortHandle::abort);
    shared.engine.shutdown().await;
}

/// Runs a call in a task of its own, so that even a panic gets an answer.
fn start(shared: Arc<Shared>, link: Link, body: Value) -> AbortHandle {
    let task = tokio::spawn(handle(shared, link.clone(), body));
    let handle = task.abort_handle();
    tokio::spawn(async move {
        let outcome = task.await.unwrap_or_else(|cause| {
            Err(Error::new(
                Code::Internal,
                format!("eref failed: {cause}"),
                "Take a snapshot to see what happened",
            ))
        });
        link.wire.send(match outcome {
            Ok(value) => json!({"id": link.call, "value": value}),
            Err(error) => json!({"id": link.call, "error": error.to_string()}),
        });
    });
    handle
}

async fn handle(shared: Arc<Shared>, link: Link, body: Value) -> Result<Value, Error> {
    let Body { call: event, context, memory } = serde_json::from_value(body).map_err(|cause| {
        let message = format!("the plugin does not match this eref: {cause}");
        Error::new(Code::SetupIncomplete, message, "Run `eref openclaw install` again")
    })?;
    let mut call = Call::new(shared, link, context, memory);
    let outcome = match event {
        Event::Tool(invocation) => tool::execute(&mut call, invocation).await?,
        Event::Before(attempt) => json!(intercept::judge(&call, attempt).await),
        Event::After(outcome) => json!(results::review(&call, outcome).await?),
        Event::Heard(heard) => {
            script::record(&call, heard);
            Value::Null
        }
        Event::End => json!(call.end_session().await),
    };
    Ok(json!({"outcome": outcome, "memory": call.session().memory()}))
}

async fn write_lines(mut messages: mpsc::UnboundedReceiver<Value>) -> io::Result<()> {
    let mut output = io::stdout();
    while let Some(message) = messages.recv().await {
        output.write_all(format!("{message}\n").as_bytes()).await?;
        output.flush().await?;
    }
    Ok(())
}
