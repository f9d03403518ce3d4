//! The addresses at which a cloud gives its machines their credentials, and other neighbours on the link.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::Host;

const NAMES: [&str; 4] = ["metadata", "metadata.google.internal", "metadata.goog", "metadata.tencentyun.com"];
/// Those of Alibaba, Azure and Oracle, which are not link-local.
const ADDRESSES: [Ipv4Addr; 3] =
    [Ipv4Addr::new(100, 100, 100, 200), Ipv4Addr::new(168, 63, 129, 16), Ipv4Addr::new(192, 0, 0, 192)];
/// Those of Amazon and Google.
const ADDRESSES_V6: [Ipv6Addr; 2] =
    [Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254), Ipv6Addr::new(0xfd20, 0xce, 0, 0, 0, 0, 0, 0x254)];

/// Patterns for `Fetch.enable` that between them cover every such address as Chromium spells it, and few others.
pub(crate) const METADATA_PATTERNS: [&str; 6] =
    ["*169.254.*", "*100.100.100.200*", "*168.63.129.16*", "*192.0.0.192*", "*metadata*", "*[*]*"];

pub(super) fn is_metadata(host: &Host) -> bool {
    match host {
        Host::Domain(name) => NAMES.contains(&name.as_str()),
        Host::Ipv4(address) => is_metadata_address((*address).into()),
        Host::Ipv6(address) => is_metadata_address((*address).into()),
    }
}

fn is_metadata_address(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => address.is_link_local() || ADDRESSES.contains(&address),
        IpAddr::V6(address) => address.is_unicast_link_local() || ADDRESSES_V6.contains(&address),
    }
}

#[cfg(test)]
mod tests {
    use url::Url;
    use wildmatch::WildMatch;

    use super::*;
    use crate::{Code, Origin, config::policy};

    const CLOSED: [&str; 8] = [
        "http://169.254.169.254/latest/",
        "http://0xa9fea9fe/",
        "http://user@169.254.0.1:8080/",
        "http://[::ffff:169.254.169.254]/",
        "http://[fe80::1]/",
        "http://[fd00:ec2::254]/",
        "http://100.100.100.200/",
        "http://Metadata.Google.Internal./",
    ];

    fn verdict(rules: &str, origin: &Origin, url: &str) -> Result<(), Code> {
        policy(rules).admit_page(origin, url).map_err(|error| error.code)
    }

    #[test]
    fn agents_are_kept_from_them_and_from_nothing_else() {
        for url in CLOSED {
            assert_eq!(verdict("", &Origin::Mcp, url), Err(Code::PolicyBlocked), "{url}");
            assert_eq!(
                verdict("allow_domains = ['*']", &Origin::Remote, url),
                Err(Code::PolicyBlocked),
                "{url}"
            );
            assert_eq!(verdict("", &Origin::Shell { cwd: "/".into() }, url), Ok(()), "{url}");
            let spelled = Url::parse(url).unwrap();
            assert!(
                METADATA_PATTERNS.iter().any(|glob| WildMatch::new(glob).matches(spelled.as_str())),
                "{url}"
            );
        }
        for url in ["http://192.168.1.1/", "http://localhost/", "https://example.com/metadata?169.254.1.1"] {
            assert_eq!(verdict("", &Origin::Mcp, url), Ok(()), "{url}");
        }
        assert_eq!(verdict("allow_domains = ['169.254.1.1']", &Origin::Mcp, "http://169.254.1.1/"), Ok(()));
    }
}
