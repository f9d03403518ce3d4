//! Stored tool calls, such as `{"kind": "click", "ref": "button-提交"}`, as steps.

use eref_adapters::command::{call::find_command, split::Word};
use eref_browser::{Error, Result};

use crate::{
    formats::data::{CALL_PARTS, CALL_TARGET_KEYS, Node, REF_KEYS},
    scanner::Scanner,
};

const ACTION_KEYS: [&str; 5] = ["kind", "action", "command", "tool", "name"];
/// Actions of other browser tools that name an element, and that eref has no command for.
const OTHER_ACTIONS: [&str; 6] =
    ["act", "scrollIntoView", "download", "highlight", "get_text", "select_option"];
/// Fields that do not change what a call does to the page.
const REMARKS: &str = "kind action command tool name id type description comment note element profile targetId \
    timeoutMs label snapshotFormat refs mode interactive compact slowly";

/// The browser action that these fields name.
pub(crate) fn action<'a>(fields: &'a [(String, Node)]) -> Option<&'a str> {
    ACTION_KEYS.into_iter().find_map(|key| {
        let name = field(fields, key)?.text()?;
        let bare = name.strip_prefix("browser_");
        let has_target = || fields.iter().any(|(key, _)| REF_KEYS.contains(&key.as_str()) || key == "target");
        let is_call = match key {
            "tool" | "name" => bare.is_some(),
            "command" => has_target(),
            _ => true,
        };
        let name = bare.unwrap_or(name);
        (is_call && (find_command(name).is_some() || OTHER_ACTIONS.contains(&name))).then_some(name)
    })
}

fn field<'a, 'b>(fields: &'a [(String, Node<'b>)], name: &str) -> Option<&'a Node<'b>> {
    fields.iter().find(|(key, _)| key == name).map(|(_, value)| value)
}

/// Notes the step that a call stands for, unless its fields are further in. `sites` are those of its keys.
pub(crate) fn note_step(
    scanner: &mut Scanner,
    action: &str,
    fields: &[(String, Node)],
    sites: &[(&str, Option<usize>)],
) {
    if fields.iter().any(|(key, _)| CALL_PARTS.contains(&key.as_str())) {
        return;
    }
    let at = fields
        .iter()
        .find_map(|(_, value)| if let Node::Text(quoted) = value { Some(quoted.at) } else { None });
    // `target` also chooses the gateway's browser, and `element` may be a description.
    let keys = REF_KEYS.into_iter().chain(CALL_TARGET_KEYS);
    let targets = keys.filter_map(|key| {
        sites.iter().find(|(found, site)| *found == key && (site.is_some() || REF_KEYS.contains(&key)))
    });
    let (keys, sites): (Vec<_>, Vec<_>) = targets.copied().unzip();
    scanner.step(at.unwrap_or(0), words(action, fields, &keys), sites);
    if field(fields, "submit").and_then(Node::text) == Some("true") {
        scanner.step(at.unwrap_or(0), Ok(vec![Word::verbatim("key"), Word::verbatim("Enter")]), Vec::new());
    }
}

fn words(action: &str, fields: &[(String, Node)], target_keys: &[&str]) -> Result<Vec<Word>> {
    let value = |text: &str| Word { literal: true, ..Word::verbatim(text) };
    let text = |key| field(fields, key).and_then(Node::text);
    let name = match (action, text("type")) {
        // The gateway's `type` replaces the value, where eref's appends.
        ("type", _) if text("kind").is_some() => "fill",
        ("click", _) if text("doubleClick") == Some("true") => "dblclick",
        ("fill", Some("checkbox" | "radio")) if text("value") == Some("false") => "uncheck",
        ("fill", Some("checkbox" | "radio")) => "check",
        ("get_text", _) => "text",
        ("select_option", _) => "select",
        _ => action,
    };
    let mut words = vec![Word::verbatim(name)];
    words.extend(target_keys.iter().filter_map(|key| text(key)).map(value));
    for (key, node) in fields {
        let values = match node {
            Node::List(items) => items.iter().filter_map(Node::text).map(value).collect(),
            _ => Vec::from_iter(node.text().map(value)),
        };
        match key.as_str() {
            "value" if name.ends_with("check") => {}
            "timeMs" => words.extend(node.text().map(|time| value(&format!("{time}ms")))),
            "text" | "selector" | "url" if name == "wait" => {
                words.extend([vec![Word::verbatim(key)], values].concat())
            }
            "in" | "button" => words.extend([vec![Word::verbatim(format!("--{key}"))], values].concat()),
            "url" | "targetUrl" | "text" | "value" | "values" | "key" | "paths" | "fn" | "script"
            | "seconds" => {
                words.extend(values);
            }
            "submit" | "doubleClick" | "target" => {}
            _ if target_keys.contains(&key.as_str()) || REMARKS.split(' ').any(|remark| remark == key) => {}
            _ => {
                let hint = "Write the call as a step, such as \"command\": \"click button[Save]\"";
                return Err(Error::usage(
                    format!("a {action} call with \"{key}\" cannot be run from a file"),
                    hint,
                ));
            }
        }
    }
    Ok(words)
}
