//! The desktop's end: dials the server, and runs its requests on this machine's terms.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use eref_browser::{Browser, Code, Error, Origin, Owner, Reply, Request, Result};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};
use sha2::{Digest, Sha256};
use tokio::{
    task::{AbortHandle, JoinSet},
    time::{Instant, sleep, sleep_until, timeout},
};
use tokio_rustls::rustls::ClientConfig;
use tokio_tungstenite::{Connector, connect_async_tls_with_config};
use url::{Host, Url};

use super::{FromDesktop, ToDesktop, tls};
use crate::{
    pairing::{self, Credential, Failure, Pairing, PairingCode, Refusal, SILENCE, Upkeep},
    socket::{self, PATIENCE, Socket},
};

const FIRST_RETRY: Duration = Duration::from_millis(250);
const SLOWEST_RETRY: Duration = Duration::from_secs(10);

pub enum Event {
    Connected,
    Lost,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    token: String,
}

pub struct Desktop {
    url: Url,
    trust: Option<Arc<ClientConfig>>,
    token_file: PathBuf,
    name: String,
    browser: Browser,
}

impl Desktop {
    /// Offers `browser` to the server at `url`, which lists this machine as `name`.
    pub fn new(
        url: &str,
        authority: Option<&Path>,
        pairing: &Pairing,
        name: String,
        browser: Browser,
    ) -> Result<Self> {
        let url = server_url(url)?;
        let trust = (url.scheme() == "wss").then(|| tls::trust(authority)).transpose()?;
        let token_file = pairing.folder("servers")?.join(format!("{:x}.json", Sha256::digest(url.as_str())));
        Ok(Self { url, trust, token_file, name, browser })
    }

    /// Serves until it is refused. Only the first connection must succeed; later ones are tried again.
    pub async fn serve<F>(
        &self,
        code: Option<PairingCode>,
        run: impl Fn(Request) -> F,
        report: impl Fn(Event),
    ) -> Error
    where
        F: Future<Output = Reply> + Send + 'static,
    {
        let mut socket = match self.dial(code).await {
            Ok(socket) => socket,
            Err(error) => return error,
        };
        loop {
            report(Event::Connected);
            if let Err(error) = self.listen(socket, &run).await {
                return error;
            }
            report(Event::Lost);
            let mut pause = FIRST_RETRY;
            socket = loop {
                sleep(pause).await;
                match self.dial(None).await {
                    Ok(socket) => break socket,
                    Err(error) if error.code == Code::ConnectionFailed => {
                        pause = SLOWEST_RETRY.min(pause * 2)
                    }
                    Err(error) => return error,
                }
            };
        }
    }

    async fn dial(&self, code: Option<PairingCode>) -> Result<Socket> {
        let credential = match code {
            Some(code) => Credential::Code(code),
            None => Credential::Token(self.stored_token()?),
        };
        let connector = self.trust.clone().map(Connector::Rustls);
        let dialing =
            connect_async_tls_with_config(self.url.as_str(), Some(socket::config()), true, connector);
        let mut socket = match timeout(PATIENCE, dialing).await {
            Ok(Ok((stream, _))) => Socket::new(stream),
            Ok(Err(cause)) => return Err(self.unreachable(&cause.to_string())),
            Err(_) => return Err(self.unreachable("no answer")),
        };
        pairing::join(&mut socket, &credential, &self.name).await?;
        Ok(socket)
    }

    fn stored_token(&self) -> Result<String> {
        pairing::read(&self.token_file)?.map(|Stored { token }| token).ok_or_else(|| {
            let message = format!("this machine is not paired with {}", self.url);
            Error::new(
                Code::Unauthorized,
                message,
                "Run `eref pair` on the server, and give its code with --code",
            )
        })
    }

    fn unreachable(&self, cause: &str) -> Error {
        let hint = if cause.contains("certificate") {
            "Use the name on the server's certificate, and give --ca if this system does not trust its issuer"
        } else {
            "Check that `eref serve` runs there, and that the URL begins with wss:// just if it has TLS"
        };
        Error::new(Code::ConnectionFailed, format!("cannot reach {}: {cause}", self.url), hint)
    }

    /// Returns when the connection ends, which cancels what still runs.
    async fn listen<F>(&self, mut socket: Socket, run: impl Fn(Request) -> F) -> Result<()>
    where
        F: Future<Output = Reply> + Send + 'static,
    {
        let mut running = JoinSet::new();
        let mut cancels: HashMap<u64, AbortHandle> = HashMap::new();
        let mut heard = Instant::now();
        loop {
            let text = tokio::select! {
                text = socket.receive_text() => text,
                () = sleep_until(heard + SILENCE) => None,
                Some(ended) = running.join_next() => {
                    if let Ok((id, reply)) = ended {
                        cancels.remove(&id);
                        answer(&socket, id, &reply);
                    }
                    continue;
                }
            };
            let Some(text) = text else { return Ok(()) };
            heard = Instant::now();
            match serde_json::from_str(&text) {
                Ok(ToDesktop::Run { id, request }) => match self.read_request(&request) {
                    Ok(request) => {
                        let reply = run(request);
                        cancels.insert(id, running.spawn(async move { (id, reply.await) }));
                    }
                    Err(error) => answer(&socket, id, &error.into()),
                },
                Ok(ToDesktop::Cancel { id }) => cancels.remove(&id).iter().for_each(AbortHandle::abort),
                Err(_) => {
                    self.keep_up(&socket, serde_json::from_str(&text).map_err(|_| Failure::OtherVersion)?)?
                }
            }
        }
    }

    fn keep_up(&self, socket: &Socket, upkeep: Upkeep) -> Result<()> {
        match upkeep {
            Upkeep::Token(token) => pairing::write(&self.token_file, &Stored { token }),
            Upkeep::Ping => {
                socket.send(&"pong");
                Ok(())
            }
            Upkeep::Revoked => Err(Failure::Refused(Refusal::Revoked).into()),
            Upkeep::Replaced => Err(Error::new(
                Code::ConnectionFailed,
                "another desktop has connected to the server in this one's place",
                "Connect again to take it back",
            )),
        }
    }

    /// The server chooses the steps. Who asks, in which browser and among which windows is settled here.
    fn read_request(&self, request: &RawValue) -> Result<Request> {
        let asked: Request = serde_json::from_str(request.get()).map_err(|cause| {
            let message = format!("the desktop cannot read the command: {cause}");
            Error::new(Code::Unsupported, message, "Use the same version of eref on both machines")
        })?;
        let server = self.url[url::Position::BeforeHost..url::Position::AfterPath].trim_end_matches('/');
        let workspace = format!("remote/{}", server.replace('/', "%2F"));
        Ok(Request {
            browser: self.browser.clone(),
            owner: Owner::remote(server, &asked.owner),
            wants_data: asked.wants_data,
            workspace: workspace.clone(),
            ..Request::new(format!("{workspace}/{}", asked.session), Origin::Remote, asked.steps)
        })
    }
}

fn answer(socket: &Socket, id: u64, reply: &Reply) {
    if let Ok(reply) = to_raw_value(reply) {
        socket.send(&FromDesktop { id, reply });
    }
}

/// Takes `http` and `https` for their WebSocket twins, and a bare host for `wss`.
fn server_url(text: &str) -> Result<Url> {
    let spelled = match text.split_once("://") {
        Some(("http", rest)) => format!("ws://{rest}"),
        Some(("https", rest)) => format!("wss://{rest}"),
        Some(_) => text.into(),
        None => format!("wss://{text}"),
    };
    let url = Url::parse(&spelled).ok().filter(|url| matches!(url.scheme(), "ws" | "wss"));
    let url = url.ok_or_else(|| {
        Error::usage(
            format!("{text} is not a server's address"),
            "Give one such as wss://agent.example.com:8443",
        )
    })?;
    let is_loopback = match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    if url.scheme() == "ws" && !is_loopback {
        return Err(Error::usage(
            format!("{url} is not a loopback address, so TLS is required"),
            "Use wss://, or reach the server through a tunnel on 127.0.0.1",
        ));
    }
    Ok(url)
}

#[cfg(test)]
mod tests {
    use eref_browser::{Action, Endpoint, Home};

    use super::*;

    #[test]
    fn only_loopback_goes_without_tls() {
        for (text, expected) in [
            ("ws://127.0.0.1:9000", "ws://127.0.0.1:9000/"),
            ("http://localhost:9000", "ws://localhost:9000/"),
            ("ws://[::1]:9000", "ws://[::1]:9000/"),
            ("https://example.com/eref", "wss://example.com/eref"),
            ("example.com:8443", "wss://example.com:8443/"),
        ] {
            assert_eq!(server_url(text).unwrap().as_str(), expected);
        }
        for text in
            ["ws://example.com", "http://192.0.2.1", "ws://127.0.0.1@example.com", "ftp://localhost", ""]
        {
            assert_eq!(server_url(text).unwrap_err().code, Code::Usage, "{text}");
        }
    }

    #[test]
    fn the_server_chooses_nothing_but_the_steps() {
        let folder = tempfile::tempdir().unwrap();
        let pairing = Pairing::new(Home::at(folder.path()));
        let desktop =
            Desktop::new("ws://localhost:9000", None, &pairing, "PC".into(), Browser::default()).unwrap();
        let asked = Request {
            browser: Browser { endpoint: Endpoint::Cdp("ws://localhost:1".into()), ..Browser::default() },
            workspace: "/home/ada/shop".into(),
            tab: Some("T".into()),
            ..Request::new("default", Origin::Shell { cwd: "/".into() }, vec![Action::Tabs.into()])
        };
        let run = desktop.read_request(&to_raw_value(&asked).unwrap()).unwrap();
        assert_eq!((run.origin, run.browser, run.tab), (Origin::Remote, Browser::default(), None));
        assert_eq!(
            (&*run.session, &*run.workspace),
            ("remote/localhost:9000/default", "remote/localhost:9000")
        );
        assert_eq!(run.steps, asked.steps);
    }
}
