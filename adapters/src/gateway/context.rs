//! What the plugin knows about the run that a call belongs to.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::mode::{Mode, Settings};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Context {
    pub settings: Settings,
    pub agent: String,
    /// The ids of all the gateway's agents.
    pub agents: Vec<String>,
    pub session_key: String,
    /// The tools that were denied to the session that spawned this one. `None` if that is not known.
    pub inherited_deny: Option<Vec<Value>>,
    /// Only an agent's turn has one; a call over HTTP does not.
    pub session_id: Option<String>,
    /// False when the gateway has not described the run, so that its sandbox and binding are unknown.
    pub complete: bool,
    pub channel: Option<String>,
    pub sender: Option<String>,
    pub provider: Option<String>,
    pub model: Option<String>,
    pub sandboxed: bool,
    pub allow_host_control: Option<bool>,
    pub has_sandbox_browser: bool,
    /// The tab that the run is pinned to, as the gateway gave it.
    pub binding: Option<Value>,
    pub tool_rules: Vec<ToolRule>,
    pub browser: BrowserConfig,
}

/// One place in the gateway's configuration that grants or denies tools.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ToolRule {
    /// The keys that lead to it, such as `agents`, `entries`, `main`, `tools`.
    pub path: Vec<String>,
    /// A named set of tools, such as `coding`.
    pub profile: Option<String>,
    pub allow: Vec<Value>,
    pub also_allow: Option<Vec<Value>>,
    pub deny: Vec<Value>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BrowserConfig {
    pub enabled: Option<bool>,
    /// Changes whenever any of the browser's settings does.
    pub revision: String,
    pub default_profile: Option<String>,
    pub profiles: HashMap<String, Profile>,
    pub snapshot_defaults: Value,
    pub evaluate_enabled: Option<bool>,
    pub ssrf_policy: Map<String, Value>,
    /// The names of Chromium's extra switches.
    pub switches: Vec<String>,
    /// The node that the gateway sends its own browser calls to.
    pub node: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Profile {
    driver: Option<String>,
}

impl BrowserConfig {
    pub fn default_profile(&self) -> &str {
        self.default_profile.as_deref().unwrap_or("openclaw")
    }

    /// Whether the gateway drives this profile through Chrome's MCP server. It has one such built in.
    pub fn is_existing_session(&self, name: &str) -> bool {
        match self.profiles.get(name) {
            Some(profile) => profile.driver.as_deref() == Some("existing-session"),
            None => name == "user",
        }
    }
}

impl Context {
    pub fn mode(&self) -> Mode {
        match self.settings.mode_for(&self.agent, &self.session_key) {
            // The built-in tool drives another browser, so there is nothing to upgrade.
            Mode::Upgrade if self.is_remote() => Mode::Beside,
            mode => mode,
        }
    }

    pub fn is_subagent(&self) -> bool {
        self.session_key.split(':').any(|part| part == "subagent")
    }

    /// The gateway's browser profile for this agent.
    pub fn profile(&self) -> &str {
        self.profile_of(&self.agent)
    }

    fn profile_of(&self, agent: &str) -> &str {
        self.settings.profile(agent).unwrap_or(self.browser.default_profile())
    }

    /// Whether no other agent uses its profile, which can so hold its logins.
    pub fn owns_profile(&self) -> bool {
        let mut others = self.agents.iter().filter(|other| !other.eq_ignore_ascii_case(&self.agent));
        others.all(|other| self.profile_of(other) != self.profile())
    }

    pub fn is_remote(&self) -> bool {
        self.settings.is_remote(&self.agent)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_profile_is_an_agents_own_if_no_other_uses_it() {
        let owns = |agents: Value, settings: Value| {
            let context = json!({"agent": "ops", "agents": agents, "settings": {"agents": settings}});
            Context::deserialize(context).unwrap().owns_profile()
        };
        assert!(owns(json!([]), json!({})) && owns(json!(["Ops"]), json!({})));
        assert!(!owns(json!(["ops", "sales"]), json!({})));
        assert!(owns(json!(["ops", "sales"]), json!({"sales": {"profile": "shop"}})));
    }
}
