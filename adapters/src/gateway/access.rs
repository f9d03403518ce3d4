//! Whether a run may use the gateway's browser at all. The gateway checks this in its own tool, not in
//! the browser, so eref must check it too. Where a rule's reach is unclear, it counts.

use std::cmp::Reverse;

use eref_browser::{Code, Error, Result};
use serde::Deserialize;
use serde_json::Value;
use wildmatch::WildMatchPattern;

use super::context::{Context, ToolRule};

const USE_BUILTIN: &str = "Use the browser tool";
const ASK_OPERATOR: &str = "Ask the gateway's operator";

/// The one tab that a run may use.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Binding {
    kind: String,
    target: String,
    pub profile: String,
    pub target_id: String,
}

/// Refuses a run to which the gateway denies its own tool.
pub fn admit(context: &Context) -> Result<()> {
    let blocked = |why: String| Err(Error::new(Code::PolicyBlocked, why, ASK_OPERATOR));
    if context.browser.enabled == Some(false) {
        return blocked("the gateway's browser is turned off".into());
    }
    if context.inherited_deny.as_ref().map_or(context.is_subagent(), |denied| names_browser(denied)) {
        return blocked(
            "the browser is denied to the session that spawned this one, or that cannot be told".into(),
        );
    }
    let rules = || context.tool_rules.iter().filter(|rule| applies(rule, context));
    if let Some(rule) = rules().find(|rule| names_browser(&rule.deny)) {
        return blocked(format!("the gateway denies the browser here ({}.deny)", rule.path.join(".")));
    }
    if let Some(profile) = profile_without_browser(&rules().collect::<Vec<_>>()) {
        let message = format!("the tool profile \"{profile}\" has no browser");
        return Err(Error::new(
            Code::PolicyBlocked,
            message,
            "The operator can add \"browser\" to tools.alsoAllow",
        ));
    }
    // A sandbox denies the browser unless its own list names it.
    let sandbox_allows = || {
        let mut lists = rules()
            .filter(|rule| is_for_sandbox(rule))
            .flat_map(|rule| rule.also_allow.iter().chain([&rule.allow]));
        lists.any(|list| names_browser_itself(list))
    };
    if context.allow_host_control == Some(false)
        || context.sandboxed && !(context.allow_host_control == Some(true) && sandbox_allows())
    {
        return blocked("this session is sandboxed and may not use the host's browser".into());
    }
    Ok(())
}

/// Refuses the scripts' tool to a run that is denied `eref`. The gateway itself does so only in the lists where it
/// takes that for the plugin's id.
pub fn admit_scripts(context: &Context) -> Result<()> {
    let rules = context.tool_rules.iter().filter(|rule| applies(rule, context));
    let mut lists = rules.map(|rule| &rule.deny).chain(&context.inherited_deny);
    match lists.any(|list| entries(list).any(|entry| matches_glob(&entry, "eref"))) {
        true => Err(Error::new(Code::PolicyBlocked, "the gateway denies eref here", ASK_OPERATOR)),
        false => Ok(()),
    }
}

/// Checks that the run's browser is one that eref can reach, and returns the tab that it is pinned to.
pub fn route(context: &Context) -> Result<Option<Binding>> {
    let unsupported = |why: &str, hint: &str| Err(Error::new(Code::Unsupported, why, hint));
    let binding = match &context.binding {
        None if context.is_remote() => return Ok(None),
        Some(_) if context.is_remote() => {
            return unsupported(
                "the run is pinned to a tab of the gateway's, but set to be remote",
                USE_BUILTIN,
            );
        }
        Some(binding) => match Binding::deserialize(binding) {
            Ok(binding) if binding.kind == "tab" && binding.target == "host" => Some(binding),
            _ => return unsupported("the run is pinned to a tab outside the gateway's host", USE_BUILTIN),
        },
        None if context.has_sandbox_browser => {
            return unsupported(
                "the gateway gives plugins no DevTools address for a sandbox's browser",
                USE_BUILTIN,
            );
        }
        None if context.browser.node.is_some() => {
            return unsupported(
                "the browser is on a node (gateway.nodes.browser.node), which offers no DevTools connection",
                "Run `eref connect` on that machine and set the plugin's `remote`, or use a profile with a cdpUrl",
            );
        }
        None => None,
    };
    let profile = binding.as_ref().map_or(context.profile(), |binding| &binding.profile);
    if context.browser.is_existing_session(profile) {
        return unsupported(
            &format!(
                "the profile \"{profile}\" is an existing-session one, which offers no DevTools connection"
            ),
            "Make a managed, remote or extension profile the gateway's browser.defaultProfile",
        );
    }
    Ok(binding)
}

/// The tool profile that keeps the browser from a run, unless the operator has added either tool to it.
///
/// The plugin's manifest puts eref into these profiles, so that granting `browser` is enough for both.
fn profile_without_browser<'a>(rules: &[&'a ToolRule]) -> Option<&'a str> {
    // The run must pass the general profile, and that of its model's provider.
    [false, true].into_iter().find_map(|for_provider| {
        let is_in_layer = |rule: &&ToolRule| match rule.path.iter().rev().nth(1).map(String::as_str) {
            Some("byProvider") => for_provider,
            Some("sandbox" | "subagents" | "toolsBySender") => false,
            _ => !for_provider && ["tools", "agents"].contains(&rule.path[0].as_str()),
        };
        let mut layer: Vec<_> = rules.iter().copied().filter(is_in_layer).collect();
        // An agent's setting replaces the global one, and a model's that of its provider.
        layer.sort_by_key(|rule| Reverse((rule.path.len(), rule.path.last().map(String::len))));
        let profile = layer.iter().find_map(|rule| rule.profile.as_deref())?;
        let added = layer.iter().find_map(|rule| rule.also_allow.as_deref()).unwrap_or_default();
        let is_added = names_browser(added) || entries(added).any(|entry| matches_glob(&entry, "eref"));
        (profile != "full" && !is_added).then_some(profile)
    })
}

fn applies(rule: &ToolRule, context: &Context) -> bool {
    let path: Vec<&str> = rule.path.iter().map(String::as_str).collect();
    let session_is = |kinds: &[&str]| context.session_key.split(':').any(|part| kinds.contains(&part));
    let scope = match path.as_slice() {
        ["gateway", "tools"] => return context.session_id.is_none(),
        ["agents", "entries", id, scope @ ..] if id.eq_ignore_ascii_case(&context.agent) => scope,
        ["agents", "defaults", scope @ ..] => scope,
        ["channels", channel, scope @ ..] if context.channel.as_deref() == Some(channel) => {
            // The plugin is not told which group a run is in, so a rule for any of them counts.
            let for_groups =
                scope.iter().any(|key| ["groups", "guilds", "channels", "teams", "rooms"].contains(key));
            if for_groups && !session_is(&["group", "channel"]) {
                return false;
            }
            scope
        }
        ["tools", ..] => &path,
        _ => return false,
    };
    match scope {
        [.., "sandbox", "tools"] => context.sandboxed,
        [.., "subagents", "tools"] => context.is_subagent(),
        [.., "byProvider", key] => is_model(key, context),
        [.., "toolsBySender", key] => may_be_sender(key, context),
        [.., "tools"] => true,
        _ => false,
    }
}

fn is_for_sandbox(rule: &ToolRule) -> bool {
    rule.path.iter().any(|key| key == "sandbox")
}

/// `key` is `provider` or `provider/model`.
fn is_model(key: &str, context: &Context) -> bool {
    let is =
        |asked: &str, actual: &Option<String>| actual.as_ref().is_some_and(|a| a.eq_ignore_ascii_case(asked));
    match key.split_once('/') {
        Some((provider, model)) => is(provider, &context.provider) && is(model, &context.model),
        None => is(key, &context.provider),
    }
}

/// Only a key that holds an id can be told not to be the sender's; names and numbers are not passed on.
fn may_be_sender(key: &str, context: &Context) -> bool {
    let id = key.strip_prefix("id:").or_else(|| Some(key.strip_prefix("channel:")?.split_once(':')?.1));
    match (id, &context.sender) {
        (Some(id), Some(sender)) => id.eq_ignore_ascii_case(sender),
        (None, Some(_)) => true,
        (_, None) => key == "*",
    }
}

fn names_browser(list: &[Value]) -> bool {
    const GROUPS: [&str; 3] = ["group:ui", "group:openclaw", "group:plugins"];
    entries(list).any(|entry| GROUPS.contains(&entry.as_str()) || matches_glob(&entry, "browser"))
}

fn names_browser_itself(list: &[Value]) -> bool {
    entries(list).any(|entry| entry == "browser" || entry == "group:ui")
}

fn entries(list: &[Value]) -> impl Iterator<Item = String> {
    list.iter().filter_map(Value::as_str).map(|entry| entry.trim().to_lowercase())
}

/// The gateway has no wildcard but `*`.
fn matches_glob(pattern: &str, name: &str) -> bool {
    WildMatchPattern::<'*', '\0'>::new(pattern).matches(name)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn context(facts: Value) -> Context {
        let mut base =
            json!({"agent": "main", "sessionKey": "agent:main:main", "sessionId": "1", "inheritedDeny": []});
        base.as_object_mut().unwrap().extend(facts.as_object().unwrap().clone());
        serde_json::from_value(base).unwrap()
    }

    fn denied(path: &str, entry: &str, mut facts: Value) -> bool {
        facts["toolRules"] = json!([{"path": path.split('.').collect::<Vec<_>>(), "deny": [entry]}]);
        admit(&context(facts)).is_err()
    }

    #[test]
    fn every_way_to_name_the_browser_denies_eref() {
        for entry in ["browser", " Browser", "*", "brow*", "*ow*r", "group:ui", "group:openclaw"] {
            assert!(denied("tools", entry, json!({})), "{entry}");
        }
        for entry in ["exec", "browsers", "group:web", "web_*"] {
            assert!(!denied("tools", entry, json!({})), "{entry}");
        }
    }

    #[test]
    fn a_rule_reaches_only_its_own_runs() {
        let group = json!({"channel": "slack", "sessionKey": "agent:main:slack:group:7"});
        let cases = [
            ("agents.entries.ops.tools", json!({"agent": "ops"}), json!({})),
            ("gateway.tools", json!({"sessionId": null}), json!({})),
            ("tools.byProvider.acme", json!({"provider": "acme"}), json!({"provider": "other"})),
            (
                "tools.byProvider.acme/big",
                json!({"provider": "acme", "model": "big"}),
                json!({"provider": "acme"}),
            ),
            ("tools.subagents.tools", json!({"sessionKey": "agent:main:subagent:1"}), json!({})),
            ("tools.toolsBySender.id:7", json!({"sender": "7"}), json!({"sender": "8"})),
            ("tools.toolsBySender.name:Ada", json!({"sender": "7"}), json!({})),
            ("channels.slack.groups.7.tools", group, json!({"channel": "slack"})),
        ];
        for (path, inside, outside) in cases {
            assert!(denied(path, "browser", inside), "{path}");
            assert!(!denied(path, "browser", outside), "{path}");
        }
        assert!(!denied("tools.sandbox.tools", "browser", json!({})));
        assert!(!denied("gateway.nodes.commands", "*", json!({"sessionId": null})));
    }

    #[test]
    fn a_subagent_inherits_a_denial() {
        let admitted = |denied| {
            admit(&context(json!({"sessionKey": "agent:a:subagent:1", "inheritedDeny": denied}))).is_ok()
        };
        assert_eq!([json!(["exec"]), json!(["group:ui"]), json!(null)].map(admitted), [true, false, false]);
    }

    #[test]
    fn a_denial_of_eref_covers_scripts() {
        let admitted = |facts| admit_scripts(&context(facts)).is_ok();
        let rule = |entry| json!({"toolRules": [{"path": ["tools"], "deny": [entry]}]});
        assert_eq!([rule("Eref"), rule("*ref"), rule("exec")].map(admitted), [false, false, true]);
        assert!(!admitted(json!({"inheritedDeny": ["eref"]})));
    }

    #[test]
    fn a_profile_without_the_browser_needs_a_grant() {
        let admitted = |rules: &[(&str, Value)]| {
            let with_path = |(path, rule): &(&str, Value)| {
                let mut rule = rule.clone();
                rule["path"] = path.split('.').collect();
                rule
            };
            let rules: Vec<_> = rules.iter().map(with_path).collect();
            admit(&context(json!({"provider": "acme", "toolRules": rules}))).is_ok()
        };
        let (agent, coding) = ("agents.entries.main.tools", ("tools", json!({"profile": "coding"})));
        let granted = ("tools", json!({"profile": "coding", "alsoAllow": ["browser"]}));
        assert!(!admitted(std::slice::from_ref(&coding)));
        assert!(admitted(std::slice::from_ref(&granted)));
        assert!(admitted(&[coding.clone(), (agent, json!({"alsoAllow": ["eref"]}))]));
        assert!(admitted(&[coding.clone(), (agent, json!({"profile": "full"}))]));
        assert!(!admitted(&[coding, ("agents.entries.other.tools", json!({"profile": "full"}))]));
        assert!(!admitted(&[granted.clone(), (agent, json!({"alsoAllow": ["tts"]}))]));
        assert!(!admitted(&[granted, ("tools.byProvider.acme", json!({"profile": "messaging"}))]));
    }

    #[test]
    fn a_sandbox_needs_both_the_tool_and_the_host() {
        let rules = json!([{"path": ["tools", "sandbox", "tools"], "allow": ["browser"]}]);
        let admitted = |rules: &Value, host: Value| {
            admit(&context(json!({"sandboxed": true, "toolRules": rules, "allowHostControl": host}))).is_ok()
        };
        assert!(admitted(&rules, json!(true)));
        assert!(!admitted(&rules, json!(false)) && !admitted(&rules, json!(null)));
        assert!(!admitted(&json!([]), json!(true)));
    }

    #[test]
    fn only_the_hosts_tabs_can_be_reached() {
        let bound =
            |target| json!({"binding": {"kind": "tab", "target": target, "profile": "p", "targetId": "T"}});
        assert_eq!(route(&context(bound("host"))).unwrap().unwrap().target_id, "T");
        let browsers = [
            json!({"node": "laptop"}),
            json!({"defaultProfile": "user"}),
            json!({"defaultProfile": "mine", "profiles": {"mine": {"driver": "existing-session"}}}),
        ];
        let others = [bound("node"), json!({"binding": {}}), json!({"hasSandboxBrowser": true})];
        for facts in browsers.map(|browser| json!({"browser": browser})).into_iter().chain(others) {
            assert_eq!(route(&context(facts)).unwrap_err().code, Code::Unsupported);
        }
    }
}
