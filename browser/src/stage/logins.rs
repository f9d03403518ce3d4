//! What a command can do with the browser's cookies and storage, within the domain rules.

use serde_json::{Value, json};

use super::{Act, CanBrowse};
use crate::{
    Result,
    logins::{Cookie, storage},
};

impl Act<'_, CanBrowse> {
    /// Whether the domain rules let the browser reach the cookie's site.
    pub fn may_touch(&self, cookie: &Cookie) -> bool {
        self.run.shared.enforcer.admits_cookies_of(&cookie.domain)
    }

    pub fn may_touch_site(&self, origin: &str) -> bool {
        origin.starts_with("http") && self.run.shared.enforcer.admit_url(origin).is_ok()
    }

    pub async fn cookies(&mut self) -> Result<Vec<Cookie>> {
        let mut cookies = Cookie::all(&self.run.context().await?).await?;
        cookies.retain(|cookie| self.may_touch(cookie));
        Ok(cookies)
    }

    pub async fn remove_cookies(&mut self, cookies: Vec<Cookie>) -> Result<()> {
        Cookie::remove(&self.run.context().await?, cookies).await
    }

    /// Adds cookies, and each origin's local storage, to what the browser has.
    pub async fn add_logins(&mut self, cookies: &[Cookie], sites: Vec<(String, Value)>) -> Result<()> {
        let context = self.run.context().await?;
        let hosts: Vec<String> = cookies.iter().map(|cookie| format!("https://{}", cookie.host())).collect();
        for address in sites.iter().map(|(origin, _)| origin.clone()).chain(hosts.clone()).collect::<Vec<_>>()
        {
            self.run.session.prepare_logins(&address).await?;
        }
        Cookie::store(&context, cookies).await?;
        self.run.session.signed_in_at.extend(hosts);
        if sites.is_empty() { Ok(()) } else { storage::write(&context, sites.into_iter().collect()).await }
    }

    /// In Playwright's format.
    pub async fn storage_state(&mut self) -> Result<Value> {
        // Reading a page's storage would wait for ever behind its dialog.
        if let Some(obstacle) = self.run.session.tabs.iter().find_map(|tab| tab.link().obstacle(&tab.page)) {
            return Err(obstacle);
        }
        self.run.context().await?.call("storageState", json!({})).await
    }
}
