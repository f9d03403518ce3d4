//! The agent's end: takes one desktop at a time, and passes requests to it.

use std::{
    collections::HashMap,
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use eref_browser::{Code, Error, Reply, Request, Result};
use parking_lot::Mutex;
use serde_json::value::{RawValue, to_raw_value};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::{mpsc, oneshot},
    time::timeout,
};
use tokio_rustls::TlsAcceptor;

use super::{FromDesktop, Identity, ToDesktop, numbering::Numbering};
use crate::{
    if_any,
    pairing::{self, Channel, Device, Kind, Pairing, Upkeep},
    socket::{PATIENCE, Socket, next_connection},
};

enum Work {
    Desktop(Box<Channel>),
    Run { id: u64, request: Box<RawValue>, reply: oneshot::Sender<Reply> },
    Cancel { id: u64 },
}

pub struct Server {
    address: SocketAddr,
    work: mpsc::UnboundedSender<Work>,
    serial: AtomicU64,
    numbering: Arc<Mutex<Numbering>>,
}

impl Server {
    /// Listens from now on. `report` hears of each desktop that comes (true) or goes.
    pub async fn start(
        address: SocketAddr,
        identity: Option<Identity>,
        pairing: Pairing,
        report: impl Fn(&Device, bool) + Send + 'static,
    ) -> Result<Self> {
        require_privacy(address, identity.is_some())?;
        let tls = identity.as_ref().map(Identity::acceptor).transpose()?;
        let bound =
            TcpListener::bind(address).await.and_then(|listener| Ok((listener.local_addr()?, listener)));
        let (address, listener) = bound.map_err(|cause| {
            let message = format!("cannot listen on {address}: {cause}");
            Error::new(Code::ConnectionFailed, message, "Give --listen another address or port")
        })?;
        let (work, queue) = mpsc::unbounded_channel();
        let numbering = Arc::new(Mutex::new(Numbering::default()));
        let told = numbering.clone();
        tokio::spawn(dispatch(queue, move |device, came| {
            told.lock().connect(&device.id);
            report(device, came);
        }));
        let arrivals = work.clone();
        tokio::spawn(async move {
            loop {
                tokio::spawn(greet(
                    next_connection(&listener).await,
                    tls.clone(),
                    pairing.clone(),
                    arrivals.clone(),
                ));
            }
        });
        Ok(Self { address, work, serial: AtomicU64::new(0), numbering })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Runs `request` on the desktop, once at most. Dropping the future cancels it there.
    pub async fn run(&self, request: &Request) -> Reply {
        if let Err(error) = self.numbering.lock().admit(request) {
            return error.into();
        }
        let reply = self.send(request).await;
        self.numbering.lock().note(request, &reply);
        reply
    }

    async fn send(&self, request: &Request) -> Reply {
        struct CancelOnDrop<'a>(&'a mpsc::UnboundedSender<Work>, u64);
        impl Drop for CancelOnDrop<'_> {
            fn drop(&mut self) {
                let _ = self.0.send(Work::Cancel { id: self.1 });
            }
        }

        let request = match to_raw_value(request) {
            Ok(request) => request,
            Err(cause) => {
                return Error::usage(format!("cannot send the command: {cause}"), "Use UTF-8").into();
            }
        };
        let id = self.serial.fetch_add(1, Ordering::Relaxed);
        let (reply, replied) = oneshot::channel();
        let _ = self.work.send(Work::Run { id, request, reply });
        let _cancel = CancelOnDrop(&self.work, id);
        replied.await.unwrap_or_else(|_| {
            Reply::from(Error::new(
                Code::ConnectionFailed,
                "the desktop disconnected during the command, which may have happened and was not repeated",
                "When it is back, take a snapshot to see",
            ))
        })
    }
}

pub fn no_desktop(why: &str) -> Error {
    Error::new(
        Code::BrowserNoCapableClient,
        why,
        "Run `eref serve --listen ADDR` here, and `eref connect URL` on the user's machine",
    )
}

fn require_privacy(address: SocketAddr, has_tls: bool) -> Result<()> {
    if has_tls || address.ip().is_loopback() {
        return Ok(());
    }
    Err(Error::usage(
        format!("{address} is not a loopback address, so TLS is required"),
        "Give --cert and --key, or listen on 127.0.0.1 behind a tunnel or a TLS proxy",
    ))
}

async fn greet(
    stream: TcpStream,
    tls: Option<TlsAcceptor>,
    pairing: Pairing,
    work: mpsc::UnboundedSender<Work>,
) -> Option<()> {
    // Only web pages send an origin. The path is left to a proxy in front.
    let admit = |_: &str, origin: Option<&str>| origin.is_none().then_some(());
    let (socket, ()) = match tls {
        Some(tls) => Socket::accept(timeout(PATIENCE, tls.accept(stream)).await.ok()?.ok()?, admit).await?,
        None => Socket::accept(stream, admit).await?,
    };
    let channel = pairing::admit(socket, &pairing, Kind::Desktop, None).await?;
    work.send(Work::Desktop(Box::new(channel))).ok()
}

/// Dropping this fails the requests that wait.
struct Connected {
    channel: Box<Channel>,
    waiting: HashMap<u64, oneshot::Sender<Reply>>,
}

async fn dispatch(mut queue: mpsc::UnboundedReceiver<Work>, report: impl Fn(&Device, bool)) {
    let mut desktop: Option<Connected> = None;
    loop {
        let answer = if_any(desktop.as_mut().map(|desktop| desktop.channel.receive::<FromDesktop>()));
        tokio::select! {
            answer = answer => match (answer, &mut desktop) {
                (Some(FromDesktop { id, reply }), Some(desktop)) => {
                    if let Some(waiting) = desktop.waiting.remove(&id) {
                        let _ = waiting.send(read_reply(&reply));
                    }
                }
                _ => desktop.take().iter().for_each(|gone| report(&gone.channel.device, false)),
            },
            work = queue.recv() => match (work, &mut desktop) {
                (None, _) => return,
                (Some(Work::Desktop(channel)), _) => {
                    if let Some(earlier) = desktop.take() {
                        earlier.channel.send(&Upkeep::Replaced);
                        report(&earlier.channel.device, false);
                    }
                    report(&channel.device, true);
                    desktop = Some(Connected { channel, waiting: HashMap::new() });
                }
                (Some(Work::Run { id, request, reply }), Some(desktop)) => {
                    desktop.waiting.insert(id, reply);
                    desktop.channel.send(&ToDesktop::Run { id, request });
                }
                (Some(Work::Run { reply, .. }), None) => _ = reply.send(no_desktop("no desktop is connected").into()),
                (Some(Work::Cancel { id }), Some(desktop)) => {
                    if desktop.waiting.remove(&id).is_some() {
                        desktop.channel.send(&ToDesktop::Cancel { id });
                    }
                }
                (Some(Work::Cancel { .. }), None) => {}
            },
        }
    }
}

fn read_reply(reply: &RawValue) -> Reply {
    serde_json::from_str(reply.get()).unwrap_or_else(|cause| {
        let message = format!("the desktop ran the command, but its reply is unreadable: {cause}");
        Error::new(Code::Unsupported, message, "Use the same version of eref on both machines").into()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_goes_without_tls() {
        let admits = |address: &str, tls| require_privacy(address.parse().unwrap(), tls).is_ok();
        assert!(admits("127.0.0.1:1", false) && admits("[::1]:1", false) && admits("0.0.0.0:1", true));
        assert!(!admits("0.0.0.0:1", false) && !admits("[::]:1", false) && !admits("192.0.2.1:1", false));
    }
}
