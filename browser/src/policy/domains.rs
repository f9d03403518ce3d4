//! Which hosts the browser may reach.

use std::fmt;

use serde::{Deserialize, Deserializer};
use url::{Host, Url};

use crate::{
    Code, Error, Result,
    config::{Policy, parse_string},
};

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

impl Policy {
    pub fn has_domain_rules(&self) -> bool {
        !self.allow_domains.is_empty() || !self.deny_domains.is_empty()
    }

    pub(super) fn admit_place(&self, place: &Place) -> Result<()> {
        let listed = |domains: &[Domain]| domains.iter().any(|domain| domain.covers(place));
        let verdict = if listed(&self.deny_domains) {
            "is in deny_domains"
        } else if !self.allow_domains.is_empty() && !listed(&self.allow_domains) {
            "is not in allow_domains"
        } else {
            return Ok(());
        };
        let port = if matches!(place.port, 80 | 443) { String::new() } else { format!(":{}", place.port) };
        Err(Error::new(
            Code::PolicyBlocked,
            format!("{}{port} {verdict}", place.host),
            "Use another site, or ask the user to change [policy] in config.toml",
        ))
    }

    pub(super) fn admit_url(&self, url: &str) -> Result<()> {
        if !self.has_domain_rules() {
            return Ok(());
        }
        let url = Url::parse(url).map_err(|cause| {
            let message = format!("an address cannot be checked against the domain rules: {cause}");
            Error::new(Code::PolicyBlocked, message, "Use another address")
        })?;
        Place::of(&url).map_or(Ok(()), |place| self.admit_place(&place))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::config::policy;

    fn check(rules: &str, admitted: &[&str], refused: &[&str]) {
        let policy = policy(rules);
        for url in admitted {
            assert_eq!(policy.admit_url(url), Ok(()), "{url}");
        }
        for url in refused {
            assert_eq!(policy.admit_url(url).map_err(|error| error.code), Err(Code::PolicyBlocked), "{url}");
        }
    }

    #[test]
    fn a_denied_host_is_refused_in_every_spelling() {
        check(
            r#"deny_domains = ["Bad.Example.", "例子.example", "192.0.2.1"]"#,
            &["http://notbad.example", "http://bad.example@good.example", "http://good.example/bad.example"],
            &[
                "http://BAD.example:8080/",
                "https://bad.example./",
                "http://good.example:x@bad.example/",
                "http://bad.example\\@good.example/",
                "http://ｂａｄ。example/",
                "http://b%61d.example/",
                "wss://bad.example/socket",
                "blob:https://bad.example/0f3c",
                "view-source:http://bad.example/",
                "http://xn--fsqu00a.example/",
                "http://例子.example/",
                "http://0xC0000201/",
                "http://192.0.513./",
                "http://[::ffff:192.0.2.1]/",
                "http://[not an address",
            ],
        );
    }

    #[test]
    fn a_star_covers_subdomains_only_and_denial_wins() {
        check(
            "allow_domains = ['*.shop.example']\ndeny_domains = ['ads.shop.example']",
            &["http://a.shop.example", "http://a.b.shop.example.", "about:blank", "data:text/plain,x"],
            &[
                "http://shop.example",
                "http://myshop.example",
                "http://a.shop.example.net",
                "http://ads.shop.example",
            ],
        );
    }

    #[test]
    fn a_port_narrows_a_rule() {
        check(
            "allow_domains = ['localhost:3000', '[::1]', 'shop.example:443']",
            &["http://localhost:3000", "ws://[::1]:9", "https://shop.example"],
            &["http://localhost:3001", "http://localhost", "http://shop.example"],
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_rule_covers_the_url_that_it_was_copied_from(host in r"[a-cA-C例ß.:\[\]*0-9-]{1,12}") {
            if let (Some(domain), Ok(url)) = (Domain::parse(&host), Url::parse(&format!("http://{host}/"))) {
                prop_assert!(domain.covers(&Place::of(&url).unwrap()));
            }
        }
    }
}
