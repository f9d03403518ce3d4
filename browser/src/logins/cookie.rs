//! A cookie, as Playwright and its storage state spell it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{Code, Error, Result, driver::Context};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Cookie {
    pub name: String,
    pub value: String,
    /// With a leading dot if it also goes to subdomains.
    pub domain: String,
    #[serde(default = "root")]
    pub path: String,
    /// `expires`, `httpOnly`, `secure`, `sameSite` and whatever else the driver knows.
    #[serde(flatten)]
    pub attributes: Map<String, Value>,
}

fn root() -> String {
    "/".into()
}

impl Cookie {
    pub fn host(&self) -> &str {
        self.domain.trim_start_matches('.')
    }

    /// Whether the browser may send it to `host`.
    pub fn goes_to(&self, host: &str) -> bool {
        self.host() == host || (self.domain.starts_with('.') && host.ends_with(&self.domain))
    }

    /// Whether it belongs to `domain` or to one under it.
    pub fn is_under(&self, domain: &str) -> bool {
        format!(".{}", self.host()).ends_with(&format!(".{}", domain.trim_start_matches('.')))
    }

    /// Whether a site has put its end off by a day or more.
    pub fn outlasts(&self, earlier: &Self) -> bool {
        let end =
            |cookie: &Self| cookie.attributes.get("expires").and_then(Value::as_f64).unwrap_or_default();
        end(self) > end(earlier) + 24.0 * 60.0 * 60.0
    }

    pub async fn all(context: &Context) -> Result<Vec<Self>> {
        let mut answer = context.call("cookies", json!({"urls": []})).await?;
        serde_json::from_value(answer["cookies"].take()).map_err(|cause| {
            Error::new(Code::Internal, format!("a cookie is unreadable: {cause}"), "Report this")
        })
    }

    /// Each replaces the one of the same name, domain and path.
    pub async fn store(context: &Context, cookies: &[Self]) -> Result<()> {
        context.call("addCookies", json!({"cookies": cookies})).await.map(drop).map_err(|error| {
            match error.code {
                Code::BrowserFailed => Error::new(
                    Code::ValueRejected,
                    format!("the browser refuses a cookie: {}", error.message),
                    "Check its name, value and domain; __Secure- and __Host- names need secure",
                ),
                _ => error,
            }
        })
    }

    /// Like [`Cookie::store`], but one that the browser refuses does not take the others with it.
    pub async fn store_each(context: &Context, cookies: &[Self]) -> Result<()> {
        match Self::store(context, cookies).await {
            Err(error) if error.code == Code::ValueRejected => {
                let each = cookies.chunks(1).map(|one| Self::store(context, one));
                futures_util::future::join_all(each).await;
                Ok(())
            }
            stored => stored,
        }
    }

    pub async fn remove(context: &Context, mut cookies: Vec<Self>) -> Result<()> {
        // The driver's own way to clear some cookies clears them all, and puts the others back.
        for cookie in &mut cookies {
            cookie.attributes.insert("expires".into(), json!(1));
        }
        Self::store(context, &cookies).await
    }
}
