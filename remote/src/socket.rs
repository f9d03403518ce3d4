//! A WebSocket that carries one JSON value to a message.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt, stream::BoxStream};
use serde::{Serialize, de::DeserializeOwned};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    sync::mpsc,
    time::{sleep, timeout},
};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        self, Message, Utf8Bytes,
        handshake::server::{ErrorResponse, Request, Response},
        http::StatusCode,
        protocol::WebSocketConfig,
    },
};

/// Room for a screenshot of a long page, or an upload.
const LARGEST_MESSAGE: usize = 128 << 20;
/// How long a peer may take over any one step of connecting.
pub const PATIENCE: Duration = Duration::from_secs(20);

pub trait Transport: AsyncRead + AsyncWrite + Unpin + Send + 'static {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send + 'static> Transport for T {}

/// Sending never waits, so two peers that both have much to say cannot block each other.
/// Dropping the socket closes it, once what was sent has left.
pub struct Socket {
    outgoing: mpsc::UnboundedSender<String>,
    incoming: BoxStream<'static, tungstenite::Result<Message>>,
}

pub fn config() -> WebSocketConfig {
    WebSocketConfig::default().max_message_size(Some(LARGEST_MESSAGE)).max_frame_size(Some(LARGEST_MESSAGE))
}

/// The next connection. Failures, such as running out of file descriptors, pass with time.
pub async fn next_connection(listener: &TcpListener) -> TcpStream {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                let _ = stream.set_nodelay(true);
                return stream;
            }
            Err(_) => sleep(Duration::from_millis(100)).await,
        }
    }
}

impl Socket {
    pub fn new(stream: WebSocketStream<impl Transport>) -> Self {
        let (mut sink, incoming) = stream.split();
        let (outgoing, mut queue) = mpsc::unbounded_channel::<String>();
        tokio::spawn(async move {
            while let Some(text) = queue.recv().await {
                if sink.send(Message::text(text)).await.is_err() {
                    return;
                }
            }
            let _ = timeout(PATIENCE, sink.close()).await;
        });
        Self { outgoing, incoming: incoming.boxed() }
    }

    /// Completes a client's upgrade if `admit` makes something of its path and `Origin` header.
    pub async fn accept<T>(
        stream: impl Transport,
        admit: impl FnOnce(&str, Option<&str>) -> Option<T> + Unpin,
    ) -> Option<(Self, T)> {
        let mut admitted = None;
        let check = |request: &Request, response: Response| {
            let origin = request.headers().get("origin").map(|value| value.to_str().unwrap_or_default());
            admitted = admit(request.uri().path(), origin);
            if admitted.is_some() {
                return Ok(response);
            }
            let mut refusal = ErrorResponse::new(None);
            *refusal.status_mut() = StatusCode::FORBIDDEN;
            Err(refusal)
        };
        let upgrade = tokio_tungstenite::accept_hdr_async_with_config(stream, check, Some(config()));
        let stream = timeout(PATIENCE, upgrade).await.ok()?.ok()?;
        Some((Self::new(stream), admitted?))
    }

    /// A closed socket is noticed when receiving.
    pub fn send(&self, message: &impl Serialize) {
        if let Ok(text) = serde_json::to_string(message) {
            let _ = self.outgoing.send(text);
        }
    }

    /// `None` once the socket has closed. Safe to cancel.
    pub async fn receive_text(&mut self) -> Option<Utf8Bytes> {
        loop {
            match self.incoming.next().await?.ok()? {
                Message::Text(text) => return Some(text),
                Message::Close(_) => return None,
                _ => {}
            }
        }
    }

    /// `None` also for a message that is not a `T`.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> Option<T> {
        serde_json::from_str(&self.receive_text().await?).ok()
    }
}
