//! A proxy's address, as a setting or a variable gives it.

use serde::{Deserialize, Deserializer};

use super::{Credentials, Place, credentials::split_server, parse_secret};

#[derive(Clone, Debug)]
pub(crate) struct Proxy {
    pub place: Place,
    pub is_socks: bool,
    pub credentials: Option<Credentials>,
}

impl Proxy {
    pub fn parse(address: &str) -> Option<Self> {
        let scheme = if address.contains("://") { "" } else { "http://" };
        let (url, credentials) = split_server(&format!("{scheme}{address}"))?;
        let is_socks = match url.scheme() {
            "socks5" | "socks5h" | "socks" => true,
            "http" => false,
            _ => return None,
        };
        let place = Place::new(url.host_str()?, url.port_or_known_default().unwrap_or(1080))?;
        Some(Self { place, is_socks, credentials })
    }
}

impl<'de> Deserialize<'de> for Proxy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let expected = "a proxy such as http://USER:PASSWORD@HOST:PORT or socks5://HOST:PORT";
        parse_secret(deserializer, expected, Self::parse)
    }
}
