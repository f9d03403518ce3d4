//! User names and passwords for sites and proxies. Nothing here prints one.

use std::fmt;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Deserializer};
use url::Url;

use super::parse_secret;

#[derive(Clone, PartialEq)]
pub(crate) struct Credentials {
    pub user: String,
    pub password: String,
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("***")
    }
}

impl Credentials {
    fn decode(user: &str, password: &str) -> Self {
        let [user, password] =
            [user, password].map(|part| percent_decode_str(part).decode_utf8_lossy().into());
        Self { user, password }
    }
}

/// Splits `scheme://user:password@host:port` into the server and its credentials. The password may hold
/// `#`, `/` or `@` as typed, which a URL's may not.
pub(super) fn split_server(written: &str) -> Option<(Url, Option<Credentials>)> {
    let (scheme, rest) = written.split_once("://")?;
    let (credentials, server) = rest.rsplit_once('@').map_or((None, rest), |(own, rest)| (Some(own), rest));
    let credentials = credentials.map(|both| both.split_once(':').unwrap_or((both, "")));
    let server = Url::parse(&format!("{scheme}://{server}")).ok()?;
    Some((server, credentials.map(|(user, password)| Credentials::decode(user, password))))
}

/// What to answer when one site asks for HTTP authentication.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SiteLogin {
    /// Such as `https://example.com:8443`.
    pub origin: String,
    pub credentials: Credentials,
}

impl SiteLogin {
    pub fn new(site: &Url, credentials: Credentials) -> Option<Self> {
        let origin = site.origin().ascii_serialization();
        matches!(site.scheme(), "http" | "https").then_some(Self { origin, credentials })
    }

    /// If `address` holds credentials: them, and the address without them.
    pub fn take_from(address: &str) -> Option<(Self, String)> {
        let mut url = Url::parse(address).ok()?;
        if url.username().is_empty() && url.password().is_none() {
            return None;
        }
        let login = Self::new(&url, Credentials::decode(url.username(), url.password().unwrap_or_default()))?;
        url.set_username("").and(url.set_password(None)).ok()?;
        Some((login, url.into()))
    }
}

impl<'de> Deserialize<'de> for SiteLogin {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_secret(deserializer, "a site such as https://USER:PASSWORD@example.com", |written| {
            let (site, credentials) = split_server(written)?;
            Self::new(&site, credentials?)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_leave_the_address() {
        let (login, address) = SiteLogin::take_from("https://%E9%98%BF:p%40+s@a.example:443/x?y#z").unwrap();
        assert_eq!((&*login.origin, &*address), ("https://a.example", "https://a.example/x?y#z"));
        assert_eq!((&*login.credentials.user, &*login.credentials.password), ("阿", "p@+s"));
        assert!(SiteLogin::take_from("https://a.example/@ada").is_none());
    }

    #[test]
    fn a_password_in_a_setting_needs_no_escapes() {
        let (server, credentials) = split_server("http://ada:a#b/c@d:e?@a.example:8080").unwrap();
        assert_eq!(
            (server.as_str(), &*credentials.unwrap().password),
            ("http://a.example:8080/", "a#b/c@d:e?")
        );
    }
}
