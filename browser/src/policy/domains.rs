//! Which hosts the browser may reach.

use url::Url;

pub(super) use crate::config::{Domain, Place};
use crate::{Code, Error, Result, config::Policy};

impl Policy {
    /// Whether anything that an agent in the gateway asks for could be refused or held.
    pub fn has_rules(&self) -> bool {
        self.has_domain_rules() || !self.confirm.is_empty() || !self.evaluate || !self.upload_roots.is_empty()
    }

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

    /// A cookie knows no port, and with a leading dot in its `domain` it also goes to the hosts under that.
    pub(super) fn admits_cookies_of(&self, domain: &str) -> bool {
        let Some(place) = Place::new(domain.trim_start_matches('.'), 443) else {
            return !self.has_domain_rules();
        };
        let is_wanted = |rule: &Domain| rule.gets_cookie(&place.host, domain.starts_with('.'));
        !self.deny_domains.iter().any(|rule| rule.covers(&place))
            && (self.allow_domains.is_empty() || self.allow_domains.iter().any(is_wanted))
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
    fn a_cookie_counts_as_allowed_if_an_allowed_host_gets_it() {
        let policy = policy(
            "allow_domains = ['localhost:3000', '*.shop.example']\ndeny_domains = ['ads.shop.example']",
        );
        let admitted = [
            "localhost",
            ".shop.example",
            "a.shop.example",
            "shop.example",
            "ads.shop.example",
            ".op.example",
        ];
        assert_eq!(
            admitted.map(|domain| policy.admits_cookies_of(domain)),
            [true, true, true, false, false, false]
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
        fn a_rule_covers_the_url_that_it_was_copied_from_and_no_longer_name(host in r"[a-cA-C例ß.:\[\]*0-9-]{1,12}") {
            if let (Some(domain), Ok(url)) = (Domain::parse(&host), Url::parse(&format!("http://{host}/"))) {
                let place = Place::of(&url).unwrap();
                prop_assert!(domain.covers(&place));
                for longer in [format!("x{}", place.host), format!("x.{}", place.host), format!("{}.x", place.host)] {
                    let is_covered = Place::new(&longer, place.port).is_some_and(|longer| domain.covers(&longer));
                    prop_assert!(host.starts_with('*') || !is_covered, "{}", longer);
                }
            }
        }
    }
}
