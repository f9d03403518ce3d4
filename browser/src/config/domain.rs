//! The entries of a domain list, and the places that they cover.

use std::fmt;

use serde::{Deserialize, Deserializer};
use url::{Host, Url};

use super::parse_string;

/// A host and port, in the one spelling that rules compare.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Place {
    pub host: Host,
    pub port: u16,
}

impl Place {
    /// Where `url` leads, if it leads over the network. A wrapped URL counts as the one inside.
    pub fn of(url: &Url) -> Option<Self> {
        let mut url = url.clone();
        while matches!(url.scheme(), "blob" | "filesystem" | "view-source") {
            url = Url::parse(url.path()).ok()?;
        }
        Self::new(url.host_str()?, url.port_or_known_default()?)
    }

    pub fn new(host: &str, port: u16) -> Option<Self> {
        Some(Self { host: canonical_host(host)?, port })
    }

    pub fn is_loopback(&self) -> bool {
        match &self.host {
            Host::Domain(name) => name == "localhost" || name.ends_with(".localhost"),
            Host::Ipv4(address) => address.is_loopback(),
            Host::Ipv6(address) => address.is_loopback(),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

/// Lower case, Punycode, no trailing dot, and one form for each IP address.
fn canonical_host(host: &str) -> Option<Host> {
    Some(match Host::parse(host).ok()? {
        Host::Domain(name) => Host::Domain(name.trim_end_matches('.').to_owned()),
        Host::Ipv6(address) => address.to_ipv4_mapped().map_or(Host::Ipv6(address), Host::Ipv4),
        address => address,
    })
}

/// An entry of a domain list: `example.com`, `*.example.com` or `*`, each with an optional port.
#[derive(Clone, Debug)]
pub(crate) struct Domain {
    hosts: Hosts,
    port: Option<u16>,
}

#[derive(Clone, Debug)]
enum Hosts {
    Any,
    One(Host),
    /// Names with this ending, which starts with a dot.
    Under(String),
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hosts {
            Hosts::Any => f.write_str("*"),
            Hosts::One(host) => write!(f, "{host}"),
            Hosts::Under(ending) => write!(f, "*{ending}"),
        }?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

impl<'de> Deserialize<'de> for Domain {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_string(
            deserializer,
            "a domain such as example.com, *.example.com or localhost:3000",
            Self::parse,
        )
    }
}

impl Domain {
    /// Whether it covers `place` by name, and not by a wildcard.
    pub fn names(&self, place: &Place) -> bool {
        matches!(self.hosts, Hosts::One(_)) && self.covers(place)
    }
    pub fn parse(written: &str) -> Option<Self> {
        let (host, port) = match written.rsplit_once(':').filter(|_| !written.ends_with(']')) {
            Some((host, port)) => (host, Some(port.parse().ok()?)),
            None => (written, None),
        };
        let hosts = match host.strip_prefix("*.") {
            _ if host == "*" => Hosts::Any,
            Some(parent) => match plausible_host(parent)? {
                Host::Domain(name) => Hosts::Under(format!(".{name}")),
                _ => return None,
            },
            None => Hosts::One(plausible_host(host)?),
        };
        Some(Self { hosts, port })
    }

    /// Whether some host of this entry, on any port, is sent a cookie of `owner`.
    pub fn gets_cookie(&self, owner: &Host, with_subdomains: bool) -> bool {
        let is_under_owner = match &self.hosts {
            Hosts::Any => true,
            Hosts::One(host) => host.to_string().ends_with(&format!(".{owner}")),
            Hosts::Under(ending) => ending.ends_with(&format!(".{owner}")),
        };
        let place = Place { host: owner.clone(), port: self.port.unwrap_or_default() };
        self.covers(&place) || (with_subdomains && is_under_owner)
    }

    pub fn covers(&self, place: &Place) -> bool {
        let host_matches = match (&self.hosts, &place.host) {
            (Hosts::Any, _) => true,
            (Hosts::One(host), other) => host == other,
            (Hosts::Under(ending), Host::Domain(name)) => name.ends_with(ending),
            (Hosts::Under(_), _) => false,
        };
        host_matches && self.port.is_none_or(|port| port == place.port)
    }
}

/// URLs allow hosts such as `a.com,b.com`. In a rule that is a slip, which would match nothing.
fn plausible_host(written: &str) -> Option<Host> {
    let is_label = |label: &str| {
        !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    canonical_host(written).filter(|host| match host {
        Host::Domain(name) => name.split('.').all(is_label),
        _ => true,
    })
}

/// Whether the address itself carries code for the browser to run.
pub(crate) fn runs_script(url: &Url) -> bool {
    matches!(url.scheme(), "javascript" | "data")
}
