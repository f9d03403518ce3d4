//! The way from the gate to a site: direct, or through the proxy that the environment names.

use std::{
    env, io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};
use url::{Host, Url};

use super::{
    domains::{Domain, Place},
    socks,
};
use crate::{Code, Error, Result};

const LONGEST_RESPONSE_HEAD: usize = 16 << 10;

#[derive(Default)]
pub(super) struct Upstream {
    proxy: Option<Proxy>,
    exempt: Vec<Domain>,
}

struct Proxy {
    place: Place,
    protocol: Protocol,
}

enum Protocol {
    Socks,
    /// With the header that carries its credentials, or an empty string.
    Http(String),
}

impl Upstream {
    pub fn from_env() -> Result<Self> {
        let variable = |name: &str| {
            [name.to_owned(), name.to_uppercase()].iter().flat_map(env::var).find(|value| !value.is_empty())
        };
        let proxy = ["all_proxy", "https_proxy", "http_proxy"].into_iter().find_map(variable);
        Self::new(proxy.as_deref(), &variable("no_proxy").unwrap_or_default())
    }

    fn new(proxy: Option<&str>, no_proxy: &str) -> Result<Self> {
        // Going direct instead would send traffic where its owner meant it not to go.
        let unusable = || {
            let message = "domain rules cannot be combined with the proxy named in the environment";
            Error::new(Code::ConfigInvalid, message, "Use an http:// proxy, or socks5:// without a password")
        };
        let proxy = proxy.map(|address| Proxy::parse(address).ok_or_else(unusable)).transpose()?;
        let names =
            no_proxy.split(',').map(|name| name.trim().trim_start_matches("*.").trim_start_matches('.'));
        let patterns = names.flat_map(|name| [name.to_owned(), format!("*.{name}")]);
        Ok(Self { proxy, exempt: patterns.filter_map(|pattern| Domain::parse(&pattern)).collect() })
    }

    fn proxy_for(&self, place: &Place) -> Option<&Proxy> {
        let is_exempt = place.is_loopback() || self.exempt.iter().any(|domain| domain.covers(place));
        self.proxy.as_ref().filter(|_| !is_exempt)
    }

    pub async fn connect(&self, place: &Place) -> io::Result<TcpStream> {
        match self.proxy_for(place) {
            Some(proxy) => proxy.connect(place).await,
            None => dial(place).await,
        }
    }
}

impl Proxy {
    fn parse(address: &str) -> Option<Self> {
        let scheme = if address.contains("://") { "" } else { "http://" };
        let url = Url::parse(&format!("{scheme}{address}")).ok()?;
        let protocol = match (url.scheme(), url.username()) {
            ("socks5" | "socks5h" | "socks", "") => Protocol::Socks,
            ("http", "") => Protocol::Http(String::new()),
            ("http", user) => {
                let escaped = format!("{user}:{}", url.password().unwrap_or_default());
                let escaped = escaped.replace('+', "%2B").replace('&', "%26");
                let (credentials, _) = url::form_urlencoded::parse(escaped.as_bytes()).next()?;
                Protocol::Http(format!(
                    "Proxy-Authorization: Basic {}\r\n",
                    BASE64_STANDARD.encode(&*credentials)
                ))
            }
            _ => return None,
        };
        Some(Self {
            place: Place::new(url.host_str()?, url.port_or_known_default().unwrap_or(1080))?,
            protocol,
        })
    }

    async fn connect(&self, place: &Place) -> io::Result<TcpStream> {
        let mut stream = dial(&self.place).await?;
        match &self.protocol {
            Protocol::Socks => socks::request(&mut stream, place).await?,
            Protocol::Http(credentials) => request_tunnel(&mut stream, place, credentials).await?,
        }
        Ok(stream)
    }
}

async fn request_tunnel(proxy: &mut TcpStream, place: &Place, credentials: &str) -> io::Result<()> {
    let site = format!("{}:{}", place.host, place.port);
    proxy
        .write_all(format!("CONNECT {site} HTTP/1.1\r\nHost: {site}\r\n{credentials}\r\n").as_bytes())
        .await?;
    // Byte by byte, since what follows the head belongs to the tunnel.
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") && head.len() < LONGEST_RESPONSE_HEAD {
        head.push(proxy.read_u8().await?);
    }
    match head.split(u8::is_ascii_whitespace).nth(1) {
        Some(b"200") => Ok(()),
        _ => Err(io::ErrorKind::ConnectionRefused.into()),
    }
}

async fn dial(place: &Place) -> io::Result<TcpStream> {
    match &place.host {
        // Chromium keeps `*.localhost` on this machine; not every resolver does.
        Host::Domain(_) if place.is_loopback() => {
            let loopback: [SocketAddr; 2] =
                [(Ipv4Addr::LOCALHOST, place.port).into(), (Ipv6Addr::LOCALHOST, place.port).into()];
            TcpStream::connect(loopback.as_slice()).await
        }
        Host::Domain(name) => TcpStream::connect((name.as_str(), place.port)).await,
        Host::Ipv4(address) => TcpStream::connect((*address, place.port)).await,
        Host::Ipv6(address) => TcpStream::connect((*address, place.port)).await,
    }
}

#[cfg(test)]
mod tests {
    use tokio::net::TcpListener;

    use super::*;

    #[test]
    fn loopback_and_exempt_hosts_go_direct() {
        let upstream = Upstream::new(Some("localhost:7890"), ".corp.example, 10.0.0.0/8").unwrap();
        let is_proxied = |host| upstream.proxy_for(&Place::new(host, 443).unwrap()).is_some();
        assert!(is_proxied("shop.example"));
        assert!(!["corp.example", "wiki.corp.example", "app.localhost", "[::1]"].into_iter().any(is_proxied));
        assert!(Upstream::new(Some("socks5://ada:secret@localhost"), "").is_err());
    }

    #[tokio::test]
    async fn an_http_proxy_is_asked_for_a_tunnel() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let proxy = Proxy::parse(&format!("http://ada:p%40+s@{}", listener.local_addr().unwrap())).unwrap();
        let expected = "CONNECT a.localhost:443 HTTP/1.1\r\nHost: a.localhost:443\r\n\
                        Proxy-Authorization: Basic YWRhOnBAK3M=\r\n\r\n";
        let serve = async {
            let (mut client, _) = listener.accept().await.unwrap();
            let mut request = vec![0; expected.len()];
            client.read_exact(&mut request).await.unwrap();
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n!").await.unwrap();
            String::from_utf8(request).unwrap()
        };
        let place = Place::new("a.localhost", 443).unwrap();
        let (request, tunnel) = tokio::join!(serve, proxy.connect(&place));
        assert_eq!(request, expected);
        assert_eq!(tunnel.unwrap().read_u8().await.unwrap(), b'!');
    }
}
