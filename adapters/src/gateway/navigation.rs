//! The gateway's navigation policy, for what eref does over its own connection.
//!
//! The gateway exports its check of a host, but not the rules around it. Those are restated here.

use eref_browser::{Code, Error, Result};
use serde_json::{Map, Value};
use url::{Host, Url};

use super::context::BrowserConfig;

const PROXY_SWITCHES: [&str; 3] = ["--proxy-server", "--proxy-pac-url", "--proxy-auto-detect"];

/// Refuses `url`, or names the host that the gateway must still check.
pub fn host_to_check(url: &str, config: &BrowserConfig) -> Result<Option<String>> {
    let url = Url::parse(url).map_err(|_| blocked("the address cannot be read"))?;
    match url.scheme() {
        "http" | "https" => {}
        // These fetch nothing: they hold an error, or what an admitted page put there.
        "about" | "data" | "chrome-error" => return Ok(None),
        "blob" if url.path().starts_with("null/") => return Ok(None),
        "blob" => return host_to_check(url.path(), config),
        scheme => return Err(blocked(&format!("{scheme}: pages are not allowed"))),
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(blocked("the address holds credentials"));
    }
    let private = private_networks(&config.ssrf_policy);
    let proxied =
        config.switches.iter().any(|name| PROXY_SWITCHES.contains(&name.trim().to_lowercase().as_str()));
    if proxied && private != Some(true) {
        return Err(blocked("the policy cannot be enforced through the browser's proxy"));
    }
    if let Some(Host::Domain(name)) = url.host()
        && private == Some(false)
        && !is_listed(name, &config.ssrf_policy)
    {
        return Err(blocked("the strict policy allows only IP addresses and listed hosts"));
    }
    Ok(url.host_str().map(str::to_owned))
}

pub fn blocked(why: &str) -> Error {
    Error::new(
        Code::PolicyBlocked,
        format!("the gateway's navigation policy blocks this page: {}", why.trim_end_matches('.')),
        "Open another page, or ask the gateway's operator about browser.ssrfPolicy",
    )
}

/// Whether private networks are allowed; `None` if the policy does not say.
fn private_networks(policy: &Map<String, Value>) -> Option<bool> {
    let keys = ["dangerouslyAllowPrivateNetwork", "allowPrivateNetwork"];
    keys.into_iter().filter_map(|key| policy.get(key)?.as_bool()).max()
}

fn is_listed(name: &str, policy: &Map<String, Value>) -> bool {
    let name = name.trim_end_matches('.');
    let listed = policy.get("allowedHostnames").and_then(Value::as_array).into_iter().flatten();
    listed.filter_map(Value::as_str).any(|pattern| {
        let pattern = pattern.trim().trim_end_matches('.').to_lowercase();
        match pattern.strip_prefix('*') {
            Some(suffix) if suffix.starts_with('.') => name.ends_with(suffix),
            _ => name == pattern,
        }
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn verdict(url: &str, config: Value) -> String {
        match host_to_check(url, &serde_json::from_value(config).unwrap()) {
            Ok(host) => host.unwrap_or("allowed".into()),
            Err(_) => "blocked".into(),
        }
    }

    #[test]
    fn only_web_pages_and_what_they_make_pass() {
        for (url, expected) in [
            ("https://Example.com:8443/a", "example.com"),
            ("http://0x7f.1/", "127.0.0.1"),
            ("blob:https://example.com/1", "example.com"),
            ("about:srcdoc", "allowed"),
            ("chrome-error://chromewebdata/", "allowed"),
            ("file:///notes.txt", "blocked"),
            ("chrome://settings", "blocked"),
            ("view-source:https://example.com", "blocked"),
            ("https://ada:pw@example.com", "blocked"),
            ("nonsense", "blocked"),
        ] {
            assert_eq!(verdict(url, json!({})), expected, "{url}");
        }
    }

    #[test]
    fn the_strict_policy_needs_an_address_or_a_listed_host() {
        let strict = json!({"ssrfPolicy": {"dangerouslyAllowPrivateNetwork": false, "allowedHostnames": ["*.Example.com"]}});
        assert_eq!(verdict("https://a.example.com.", strict.clone()), "a.example.com.");
        assert_eq!(verdict("https://192.0.2.1", strict.clone()), "192.0.2.1");
        assert_eq!(verdict("https://example.com", strict.clone()), "blocked");
        assert_eq!(verdict("https://badexample.com", strict), "blocked");
    }

    #[test]
    fn a_proxy_needs_private_networks_allowed() {
        let proxied = |policy| json!({"switches": ["--proxy-server"], "ssrfPolicy": policy});
        assert_eq!(verdict("https://example.com", proxied(json!({}))), "blocked");
        assert_eq!(
            verdict("https://example.com", proxied(json!({"allowPrivateNetwork": true}))),
            "example.com"
        );
    }
}
