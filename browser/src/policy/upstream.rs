//! The way to a site: direct, or through the proxy that `config.toml` or the environment names.

use std::{
    env, io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use http::Uri;
use hyper_util::client::legacy::connect::{
    HttpConnector,
    proxy::{SocksV5, Tunnel},
};
use tokio::net::TcpStream;
use tower_service::Service;
use url::Host;

use super::domains::{Domain, Place};
use crate::{
    Code, Error, Result,
    config::{BrowserSettings, Credentials, Proxy},
};

pub(super) struct Upstream {
    pub proxy: Option<Proxy>,
    exempt: Vec<Domain>,
    carries_loopback: bool,
}

impl Upstream {
    pub fn of(settings: &BrowserSettings) -> Result<Self> {
        let variable = |name: &str| {
            [name.to_owned(), name.to_uppercase()].iter().flat_map(env::var).find(|value| !value.is_empty())
        };
        Self::configured(settings).map(Ok).unwrap_or_else(|| {
            let proxy = ["all_proxy", "https_proxy", "http_proxy"].into_iter().find_map(variable);
            Self::from_variables(proxy.as_deref(), &variable("no_proxy").unwrap_or_default())
        })
    }

    pub fn configured(settings: &BrowserSettings) -> Option<Self> {
        let proxy = settings.proxy.clone()?;
        // To a proxy on another machine, `localhost` would mean that machine.
        let carries_loopback = proxy.place.is_loopback();
        Some(Self { proxy: Some(proxy), exempt: settings.proxy_bypass.clone(), carries_loopback })
    }

    fn from_variables(proxy: Option<&str>, no_proxy: &str) -> Result<Self> {
        // Going direct instead would send traffic where its owner meant it not to go.
        let unusable = || {
            let message = "domain rules cannot be combined with the proxy named in the environment";
            Error::new(Code::ConfigInvalid, message, "Use an http:// or socks5:// proxy")
        };
        let proxy = proxy.map(|address| Proxy::parse(address).ok_or_else(unusable)).transpose()?;
        let names =
            no_proxy.split(',').map(|name| name.trim().trim_start_matches("*.").trim_start_matches('.'));
        let patterns = names.flat_map(|name| [name.to_owned(), format!("*.{name}")]);
        let exempt = patterns.filter_map(|pattern| Domain::parse(&pattern)).collect();
        Ok(Self { proxy, exempt, carries_loopback: false })
    }

    /// The switches with which Chromium takes this way by itself. It cannot log in to a SOCKS proxy.
    pub fn launch_args(&self) -> Option<Vec<String>> {
        let proxy = self.proxy.as_ref().filter(|proxy| !proxy.is_socks || proxy.credentials.is_none())?;
        let scheme = if proxy.is_socks { "socks5" } else { "http" };
        let loopback = self.carries_loopback.then(|| "<-loopback>".to_owned());
        let bypass: Vec<_> = loopback.into_iter().chain(self.exempt.iter().map(Domain::to_string)).collect();
        Some(vec![
            format!("--proxy-server={scheme}://{}", proxy.place),
            format!("--proxy-bypass-list={}", bypass.join(";")),
        ])
    }

    fn proxy_for(&self, place: &Place) -> Option<&Proxy> {
        let is_exempt = (place.is_loopback() && !self.carries_loopback)
            || self.exempt.iter().any(|domain| domain.covers(place));
        self.proxy.as_ref().filter(|_| !is_exempt)
    }

    pub async fn connect(&self, place: &Place) -> io::Result<TcpStream> {
        match self.proxy_for(place) {
            Some(proxy) => tunnel(proxy, place).await,
            None => dial(place).await,
        }
    }
}

pub(super) async fn tunnel(through: &Proxy, place: &Place) -> io::Result<TcpStream> {
    let uri = |place: &Place| format!("http://{place}").parse::<Uri>().map_err(io::Error::other);
    let (proxy, site) = (uri(&through.place)?, uri(place)?);
    let stream = if through.is_socks {
        let mut socks = SocksV5::new(proxy, HttpConnector::new());
        if let Some(Credentials { user, password }) = through.credentials.clone() {
            socks = socks.with_auth(user, password);
        }
        socks.call(site).await.map_err(io::Error::other)?
    } else {
        let mut http = Tunnel::new(proxy, HttpConnector::new());
        if let Some(Credentials { user, password }) = &through.credentials {
            let header = format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}")));
            http = http.with_auth(header.try_into().map_err(io::Error::other)?);
        }
        http.call(site).await.map_err(io::Error::other)?
    };
    Ok(stream.into_inner())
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
    use tokio::{
        io::{AsyncReadExt, AsyncWriteExt},
        net::TcpListener,
    };

    use super::*;

    #[test]
    fn loopback_and_exempt_hosts_go_direct() {
        let upstream = Upstream::from_variables(Some("localhost:7890"), ".corp.example, 10.0.0.0/8").unwrap();
        let is_proxied = |host| upstream.proxy_for(&Place::new(host, 443).unwrap()).is_some();
        assert!(is_proxied("shop.example"));
        assert!(!["corp.example", "wiki.corp.example", "app.localhost", "[::1]"].into_iter().any(is_proxied));
        assert!(Upstream::from_variables(Some("https://localhost"), "").is_err());
    }

    #[test]
    fn only_a_proxy_on_this_machine_carries_loopback() {
        let args = |proxy| {
            let proxy_bypass = ["*.corp.example", "[::2]:80"].map(|host| Domain::parse(host).unwrap()).into();
            let settings = BrowserSettings { proxy: Proxy::parse(proxy), proxy_bypass, ..Default::default() };
            Upstream::configured(&settings).unwrap().launch_args().map(|args| args.join(" "))
        };
        assert_eq!(
            args("ada:moss@proxy.example:3128").unwrap(),
            "--proxy-server=http://proxy.example:3128 --proxy-bypass-list=*.corp.example;[::2]:80"
        );
        assert!(args("socks5://127.0.0.1").unwrap().contains("1080 --proxy-bypass-list=<-loopback>;*.corp"));
        assert_eq!(args("socks5://ada:moss@127.0.0.1"), None);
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
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
            String::from_utf8(request).unwrap()
        };
        let place = Place::new("a.localhost", 443).unwrap();
        let (request, tunnel) = tokio::join!(serve, super::tunnel(&proxy, &place));
        assert_eq!(request, expected);
        assert!(tunnel.is_ok());
    }
}
