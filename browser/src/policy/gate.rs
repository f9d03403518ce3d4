//! A SOCKS5 proxy on loopback through which eref's own browser makes every connection.
//!
//! Request interception never sees WebSockets or preconnects, and Chromium's resolver rules know neither
//! ports nor a denied host under an allowed wildcard. A proxy sees them all, by name.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use tokio::{
    io::{AsyncWriteExt, copy_bidirectional},
    net::{TcpListener, TcpStream},
    task::{AbortHandle, JoinSet},
    time::{sleep, timeout},
};

use super::{rules::Rules, socks, upstream::Upstream};
use crate::{Code, Error, Result};

const HANDSHAKE_TIME: Duration = Duration::from_secs(30);

pub(super) struct Gate {
    address: SocketAddr,
    task: AbortHandle,
}

impl Gate {
    /// Must be called on the runtime that is to carry the traffic.
    pub fn open(rules: Arc<Rules>) -> Result<Self> {
        let listen = || {
            let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
            listener.set_nonblocking(true)?;
            io::Result::Ok((listener.local_addr()?, TcpListener::from_std(listener)?))
        };
        let (address, listener) = listen().map_err(|cause| {
            let message = format!("cannot listen on loopback for the domain rules or the proxy: {cause}");
            Error::new(Code::BrowserFailed, message, "Allow eref to open a local port")
        })?;
        Ok(Self { address, task: tokio::spawn(serve(listener, rules)).abort_handle() })
    }

    /// The switches that leave Chromium no way out but this one.
    pub fn launch_args(&self) -> Vec<String> {
        vec![
            format!("--proxy-server=socks5://{}", self.address),
            // Loopback and link-local addresses skip a proxy by default.
            "--proxy-bypass-list=<-loopback>".into(),
            // A name can carry data out in a DNS prefetch.
            format!("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {}", self.address.ip()),
            // Chromium and its headless shell each have their own switch for WebRTC's UDP.
            "--webrtc-ip-handling-policy=disable_non_proxied_udp".into(),
            "--force-webrtc-ip-handling-policy=disable_non_proxied_udp".into(),
        ]
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn serve(listener: TcpListener, rules: Arc<Rules>) {
    let mut tunnels = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok((browser, _)) => _ = tunnels.spawn(tunnel(browser, rules.clone())),
            // Out of descriptors, most likely; closing tunnels will free some.
            Err(_) => sleep(Duration::from_millis(100)).await,
        }
        while tunnels.try_join_next().is_some() {}
    }
}

async fn tunnel(mut browser: TcpStream, rules: Arc<Rules>) -> io::Result<()> {
    let place = timeout(HANDSHAKE_TIME, socks::read_request(&mut browser)).await??;
    let mut changes = rules.changes();
    let is_admitted = || rules.current().and_then(|policy| policy.admit_place(&place)).is_ok();
    if !is_admitted() {
        return browser.write_all(&socks::reply(socks::FORBIDDEN)).await;
    }
    let upstream = rules.browser().and_then(|settings| Upstream::of(&settings)).map_err(io::Error::other)?;
    let Ok(Ok(mut site)) = timeout(HANDSHAKE_TIME, upstream.connect(&place)).await else {
        return browser.write_all(&socks::reply(socks::UNREACHABLE)).await;
    };
    browser.set_nodelay(true)?;
    site.set_nodelay(true)?;
    browser.write_all(&socks::reply(socks::GRANTED)).await?;
    let forbidden_later = async { while changes.changed().await.is_ok() && is_admitted() {} };
    tokio::select! {
        copied = copy_bidirectional(&mut browser, &mut site) => copied.map(drop),
        () = forbidden_later => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tokio::io::AsyncReadExt;

    use super::{
        super::{domains::Place, upstream},
        *,
    };
    use crate::config::Proxy;

    #[tokio::test]
    async fn the_gate_follows_the_rules_as_they_change() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("config.toml");
        fs::write(&file, "policy.deny_domains = ['b.localhost']").unwrap();
        let rules = Arc::new(Rules::new(file.clone()));
        let gate = Gate::open(rules.clone()).unwrap();
        let site = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let connect = async |host| {
            let place = Place::new(host, site.local_addr().unwrap().port()).unwrap();
            upstream::tunnel(&Proxy::parse(&format!("socks5://{}", gate.address)).unwrap(), &place).await
        };

        assert!(connect("B.localhost.").await.is_err());
        let mut browser = connect("a.localhost").await.unwrap();
        browser.write_u8(7).await.unwrap();
        let (mut first_to_arrive, _) = site.accept().await.unwrap();
        assert_eq!(first_to_arrive.read_u8().await.unwrap(), 7);

        fs::write(&file, "policy.deny_domains = ['a.localhost']").unwrap();
        rules.current().unwrap();
        assert!(browser.read_u8().await.is_err(), "the open connection is cut");

        fs::write(&file, "policy.deny_domains = [").unwrap();
        assert!(connect("c.localhost").await.is_err());
    }
}
