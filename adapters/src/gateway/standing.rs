//! For `eref doctor`: which of a gateway's agents get the tool, and why the others do not.

use std::{env, fs, path::PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{context::Context, mode::Mode, offer};

pub struct Standing {
    /// Whether every agent that is not in `shadow` gets the tool.
    pub is_whole: bool,
    pub text: String,
}

/// `None` if this user has no gateway with the plugin.
pub fn of_local_gateway() -> Option<Standing> {
    let file = config_file()?;
    let text = fs::read_to_string(&file).ok()?;
    match jsonc_parser::parse_to_serde_value::<Value>(
        text.trim_start_matches('\u{feff}'),
        &Default::default(),
    ) {
        Ok(config) => of_config(&config),
        Err(cause) => {
            Some(Standing { is_whole: false, text: format!("cannot read {}: {cause}", file.display()) })
        }
    }
}

/// Where the gateway itself looks.
fn config_file() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let home = || Some(variable("OPENCLAW_HOME").or_else(env::home_dir)?.join(".openclaw"));
    variable("OPENCLAW_CONFIG_PATH")
        .or_else(|| Some(variable("OPENCLAW_STATE_DIR").or_else(home)?.join("openclaw.json")))
}

fn of_config(config: &Value) -> Option<Standing> {
    if config["plugins"]["entries"].get("eref")?["enabled"] == false {
        return Some(Standing {
            is_whole: false,
            text: "the plugin is turned off (plugins.entries.eref.enabled)".into(),
        });
    }
    let listed = config["agents"]["entries"].as_object().filter(|agents| !agents.is_empty());
    let agents: Vec<&str> = listed.map_or(vec!["main"], |agents| agents.keys().map(String::as_str).collect());
    let (mut is_whole, mut groups) = (true, Vec::<(String, Vec<&str>)>::new());
    for agent in agents {
        let context = context_of(config, agent)?;
        let verdict = match offer::obstacle(&context) {
            _ if context.settings.is_always(Mode::Shadow, agent) => "in shadow mode.".into(),
            None => "offered the eref tool.".into(),
            Some(error) => {
                is_whole = false;
                format!("not offered the eref tool: {}. {}.", error.message, error.hint)
            }
        };
        match groups.iter_mut().find(|(known, _)| *known == verdict) {
            Some((_, agents)) => agents.push(agent),
            None => groups.push((verdict, vec![agent])),
        }
    }
    let lines: Vec<_> =
        groups.iter().map(|(verdict, agents)| format!("{}: {verdict}", agents.join(", "))).collect();
    Some(Standing { is_whole, text: lines.join("\n") })
}

/// What the plugin would tell of a plain turn of this agent.
fn context_of(config: &Value, agent: &str) -> Option<Context> {
    let or_empty = |value: &Value| if value.is_object() { value.clone() } else { json!({}) };
    let rule = |path: &[&str]| {
        let mut rule = or_empty(path.iter().fold(config, |inner, key| &inner[key]));
        rule["path"] = json!(path);
        rule
    };
    let mut browser = or_empty(&config["browser"]);
    let nodes = &config["gateway"]["nodes"]["browser"];
    browser["node"] = json!(nodes["node"].as_str().filter(|_| nodes["mode"] != "off"));
    browser["enabled"] =
        json!(browser["enabled"] != false && config["plugins"]["entries"]["browser"]["enabled"] != false);
    let context = json!({
        "settings": or_empty(&config["plugins"]["entries"]["eref"]["config"]),
        "agent": agent,
        "sessionId": "",
        "toolRules": [rule(&["tools"]), rule(&["agents", "entries", agent, "tools"])],
        "browser": browser,
    });
    Context::deserialize(context).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_agent_is_told_apart() {
        let config = json!({
            "plugins": {"entries": {"eref": {"config": {"agents": {"watched": {"mode": "shadow"}}}}}},
            "agents": {"entries": {"main": {}, "ops": {}, "watched": {}, "coder": {"tools": {"profile": "coding"}}}},
        });
        insta::assert_snapshot!(of_config(&config).unwrap().text, @r#"
        main, ops: offered the eref tool.
        watched: in shadow mode.
        coder: not offered the eref tool: the tool profile "coding" has no browser. The operator can add "browser" to tools.alsoAllow.
        "#);
        assert!(of_config(&json!({"browser": {}})).is_none());
    }
}
