//! The loopback relay between the engine, which speaks DevTools, and the Chrome extension.

mod hub;
pub mod package;
mod router;
mod target;
mod wire;

use std::{net::Ipv4Addr, ops::Range, sync::Arc, time::Duration};

use eref_browser::{Code, Error, Result};
use hub::{Arrival, Hub};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::{mpsc, watch},
    time::timeout,
};
pub use wire::{Question, Status};

use super::{
    pairing::{self, Kind, Pairing},
    random, random_hex,
    socket::{Socket, next_connection},
};

/// Below the ports that systems hand out by themselves, so that a home's port is free again next time.
const PORTS: Range<u16> = 20_000..30_000;

/// The actions that wait for a person, which the popup lists and answers.
pub trait Approvals: Send + Sync {
    fn pending(&self) -> Vec<Question>;
    fn answer(&self, id: &str, allow: bool);
}

#[derive(Clone, Debug, Default)]
pub struct State {
    /// Present while an extension is connected.
    pub status: Option<Status>,
    /// How many connections to an extension have ended.
    pub losses: u64,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    port: u16,
}

/// Listens until it is dropped.
pub struct Relay {
    port: u16,
    engine_path: String,
    arrivals: mpsc::UnboundedSender<Arrival>,
    state: watch::Receiver<State>,
    listening: tokio::task::AbortHandle,
}

impl Relay {
    /// Listens on the port that this home's extensions know. If that is taken and it `may_move`, on another.
    pub async fn start(pairing: Pairing, approvals: Arc<dyn Approvals>, may_move: bool) -> Result<Self> {
        let (listener, port) = listen(&pairing, may_move).await?;
        let engine_path = format!("/devtools/browser/{}", random_hex(16));
        let (arrivals, queue) = mpsc::unbounded_channel();
        let (publish, state) = watch::channel(State::default());
        tokio::spawn(Hub::new(approvals, publish).run(queue));
        let door = Arc::new(Door { pairing, engine_path: engine_path.clone(), arrivals: arrivals.clone() });
        let listening = tokio::spawn(async move {
            loop {
                tokio::spawn(Arc::clone(&door).open(next_connection(&listener).await));
            }
        });
        Ok(Self { port, engine_path, arrivals, state, listening: listening.abort_handle() })
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// The DevTools address for the engine. It is a secret, and never leaves the daemon but for its driver.
    pub fn endpoint(&self) -> String {
        format!("ws://{}:{}{}", Ipv4Addr::LOCALHOST, self.port, self.engine_path)
    }

    pub fn state(&self) -> State {
        self.state.borrow().clone()
    }

    /// The state once an extension is connected, or after `patience`.
    pub async fn state_when_connected(&self, patience: Duration) -> State {
        let _ = timeout(patience, self.state.clone().wait_for(|state| state.status.is_some())).await;
        self.state()
    }

    /// Adds to the popup's recent actions.
    pub fn record(&self, text: String, ok: bool) {
        let time = jiff::Timestamp::now().as_millisecond();
        let _ = self.arrivals.send(Arrival::Action(wire::Done { time, text, ok }));
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.listening.abort();
    }
}

async fn listen(pairing: &Pairing, may_move: bool) -> Result<(TcpListener, u16)> {
    let file = pairing.file("relay.json")?;
    let unavailable = |port: u16, cause: std::io::Error| {
        let message = format!("the extension's relay cannot listen on port {port}: {cause}");
        Error::new(Code::ConnectionFailed, message, "Free the port, or run `eref pair` to pair on another")
    };
    if let Some(Stored { port }) = pairing::read(&file)? {
        match TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await {
            Ok(listener) => return Ok((listener, port)),
            Err(cause) if !may_move => return Err(unavailable(port, cause)),
            Err(_) => {}
        }
    }
    let mut tries = 0;
    loop {
        let bytes = random(2);
        let port = PORTS.start + u16::from_le_bytes([bytes[0], bytes[1]]) % (PORTS.end - PORTS.start);
        match TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await {
            Ok(listener) => return pairing::write(&file, &Stored { port }).map(|()| (listener, port)),
            Err(cause) if tries == 20 => return Err(unavailable(port, cause)),
            Err(_) => tries += 1,
        }
    }
}

struct Door {
    pairing: Pairing,
    engine_path: String,
    arrivals: mpsc::UnboundedSender<Arrival>,
}

#[derive(Debug, PartialEq)]
enum Visitor {
    Extension { origin: String },
    Engine,
}

impl Door {
    async fn open(self: Arc<Self>, stream: TcpStream) -> Option<()> {
        let admit = |path: &str, origin: Option<&str>| visitor(path, origin, &self.engine_path);
        let arrival = match Socket::accept(stream, admit).await? {
            (socket, Visitor::Engine) => Arrival::Engine(socket),
            (socket, Visitor::Extension { origin }) => {
                let channel = pairing::admit(socket, &self.pairing, Kind::Extension, Some(&origin)).await?;
                Arrival::Extension(Box::new(channel))
            }
        };
        self.arrivals.send(arrival).ok()
    }
}

/// A browser sends a page's true origin with every WebSocket, so no page passes for either visitor.
fn visitor(path: &str, origin: Option<&str>, engine_path: &str) -> Option<Visitor> {
    match origin {
        Some(origin) if path == "/extension" && origin.starts_with("chrome-extension://") => {
            Some(Visitor::Extension { origin: origin.into() })
        }
        // Comparing digests keeps the time taken from telling how much of the path was right.
        None if Sha256::digest(path) == Sha256::digest(engine_path) => Some(Visitor::Engine),
        _ => None,
    }
}

#[cfg(test)]
mod tests;
