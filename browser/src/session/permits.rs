//! The permissions that a session has given to sites. They end with it.

use serde_json::{Value, json};

use super::Session;
use crate::Result;

/// One permission of one site, as `Browser.setPermission` takes it but for the setting.
pub(super) type Permit = Value;

impl Session {
    /// Gives the site at `origin` the permission that the web knows as `name`, or takes it back.
    pub async fn permit(&mut self, origin: &str, name: &str, is_given: bool) -> Result<()> {
        let tab = self.tab()?;
        let mut permit = json!({"origin": origin, "permission": {"name": name}});
        if tab.context.is_isolated() {
            let mut info = tab.cdp.send_past_dialogs("Target.getTargetInfo", json!({})).await?;
            permit["browserContextId"] = info["targetInfo"]["browserContextId"].take();
        }
        self.set_permission(permit.clone(), if is_given { "granted" } else { "prompt" }).await?;
        self.permits.retain(|known| *known != permit);
        self.permits.extend(is_given.then_some(permit));
        Ok(())
    }

    pub(super) async fn revoke_permits(&mut self) {
        for permit in std::mem::take(&mut self.permits) {
            // A browser that has gone has forgotten them.
            let _ = self.set_permission(permit, "prompt").await;
        }
    }

    async fn set_permission(&self, mut permit: Permit, setting: &str) -> Result<()> {
        let Some(context) = &self.context else { return Ok(()) };
        permit["setting"] = json!(setting);
        context.instance.cdp().await?.send("Browser.setPermission", permit).await.map(drop)
    }
}
