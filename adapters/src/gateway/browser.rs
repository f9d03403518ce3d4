//! The gateway's browser, through its `browser.request` method. What goes this way meets its guards.

use std::{collections::HashSet, time::Duration};

use eref_browser::{Code, Error, Result};
use serde_json::{Value, json};
use tokio::{net::TcpStream, time::timeout};
use url::Url;

use super::{link::Link, navigation, params};

/// Starting Chromium on a new profile is the slowest thing that the gateway does.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);
const PROBE_TIME: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct GatewayBrowser {
    pub link: Link,
    /// The default profile if `None`.
    pub profile: Option<String>,
    /// The run is a subagent's that may use the browser, but lacks the scope of `browser.request`.
    pub borrows_scope: bool,
}

/// Where a profile's browser speaks DevTools. It may hold credentials.
#[derive(Clone)]
pub struct Address {
    pub url: String,
    /// It is a person's own Chrome, which has one profile for everyone.
    pub is_extension: bool,
}

impl Address {
    /// Far cheaper than asking the gateway.
    pub async fn is_listening(&self) -> bool {
        let socket = |url: Url| Some(format!("{}:{}", url.host_str()?, url.port_or_known_default()?));
        let Some(socket) = Url::parse(&self.url).ok().and_then(socket) else { return false };
        matches!(timeout(PROBE_TIME, TcpStream::connect(socket)).await, Ok(Ok(_)))
    }
}

impl GatewayBrowser {
    /// Finds the browser, and starts it if need be.
    pub async fn start(&self) -> Result<Address> {
        let status = self.request("GET", "/", Value::Null).await?;
        let has_devtools = status["transport"] == "cdp" || status["transport"] == "extension";
        if !has_devtools || !status["cdpUrl"].is_string() {
            let message =
                format!("the gateway's profile {} offers no DevTools connection", status["profile"]);
            return Err(Error::new(Code::Unsupported, message, "Use the browser tool"));
        }
        if status["running"] != true {
            self.post("/start", json!({})).await?;
        }
        // The status leaves credentials out.
        let url = self.link.ask("devToolsUrl", status.clone()).await.map_err(|message| failure(&message))?;
        Ok(Address { url, is_extension: status["transport"] == "extension" })
    }

    pub async fn tabs(&self) -> Result<HashSet<String>> {
        Ok(params::list(&self.request("GET", "/tabs", Value::Null).await?, "tabs")
            .filter_map(tab_of)
            .collect())
    }

    /// The browser's id of the tab that the built-in tool means by `alias`, or by default.
    pub async fn resolve_tab(&self, alias: Option<&str>) -> Result<String> {
        if let Some(id) = alias.filter(|id| id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
        {
            return Ok(id.to_ascii_uppercase());
        }
        self.find_tab(alias).await
    }

    /// Like [`Self::resolve_tab`], and makes sure that the tab is there and may be used.
    pub async fn find_tab(&self, alias: Option<&str>) -> Result<String> {
        tab_of(&self.look_at(alias).await?).ok_or_else(|| failure("it named no tab"))
    }

    /// A tab's id, address and dialogs. Even the idlest `/act` would make the gateway forget an open dialog.
    pub async fn look_at(&self, alias: Option<&str>) -> Result<Value> {
        self.request("GET", "/dialogs", json!({"targetId": alias})).await
    }

    pub async fn close_tab(&self, tab: &str) -> Result<Value> {
        self.request("DELETE", &format!("/tabs/{tab}"), Value::Null).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Result<Value> {
        self.request("POST", path, body).await
    }

    /// The fields of a `GET` go in its query.
    async fn request(&self, method: &str, path: &str, mut body: Value) -> Result<Value> {
        if let Some(fields) = body.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        let mut query = if method == "GET" && body.is_object() { body.take() } else { json!({}) };
        if let Some(profile) = &self.profile {
            query["profile"] = json!(profile);
        }
        let timeout = REQUEST_TIMEOUT.as_millis() as u64 + body["timeoutMs"].as_u64().unwrap_or(0);
        let request = json!({"method": method, "path": path, "query": query, "body": body, "timeoutMs": timeout, "borrowsScope": self.borrows_scope});
        self.link.ask("browser", request).await.map_err(|message| failure(&message))
    }
}

pub fn tab_of(result: &Value) -> Option<String> {
    result["targetId"].as_str().map(str::to_owned)
}

/// The gateway's errors arrive as text alone. This is the one place that reads their wording.
pub fn failure(message: &str) -> Error {
    let message = message.lines().next().unwrap_or_default().trim_end_matches('.');
    let lower = message.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    let (code, hint) = if says(&["invalid evaluate function", "page.evaluate", "locator.evaluate:"]) {
        (Code::ScriptFailed, "Mend the script")
    } else if says(&["navigation blocked", "blocked by policy", "blocked hostname"]) {
        return navigation::blocked(message);
    } else if says(&["evaluateenabled", "invalid path"]) {
        (Code::PolicyBlocked, "Ask the gateway's operator")
    } else if says(&["tab not found"]) {
        (Code::NoPage, "Use `open URL`")
    } else if says(&["unknown ref", "not found or not visible"]) {
        (Code::RefUnknown, "Take a snapshot, and use a ref from it")
    } else if says(&["net::err_", "enotfound", "eai_again", "invalid url"]) {
        (Code::NavigationFailed, "Check the address")
    } else if says(&["timeout", "timed out"]) {
        (Code::Timeout, "Take a snapshot to see what happened")
    } else {
        (Code::BrowserFailed, "Try again, or ask the operator to run `openclaw browser doctor`")
    };
    Error::new(code, format!("the gateway says: {message}"), hint)
}
