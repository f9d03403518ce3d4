//! Calls of the gateway's built-in `browser` tool, as eref's commands.

use std::time::Duration;

use eref_browser::{Code, Error, Result, Step, Target};
use serde_json::{Value, json};

use super::params::{self, count, flag, list, plain, text, word};
use crate::command::{self, Parsed};

/// The gateway, too, caps the time that a call may ask for.
const LONGEST_MS: u64 = 120_000;

/// Whose ref a plain `e9` or `@e9` is.
#[derive(Clone, Copy, PartialEq)]
pub enum Numbering {
    Eref,
    Gateway,
}

/// The steps that do what a call does, unless it is an `act`.
pub fn call(params: &Value, numbering: Numbering) -> Result<Vec<Step>> {
    let on = |ref_keys, selector_key| target(params, ref_keys, selector_key, numbering);
    let url = || word(params, "targetUrl").or(word(params, "url")).ok_or_else(|| missing("url"));
    let step = match params::action(params) {
        "open" => step("tab", [], ["new".into(), url()?]),
        "navigate" => step("navigate", [], [url()?]),
        "upload" => {
            // Without an element the files go to the next chooser that opens.
            let field = on(&["ref", "inputRef"], "element").unwrap_or_else(|_| "css=input[type=file]".into());
            step("upload", [], [field].into_iter().chain(list(params, "paths").map(plain)))
        }
        "download" => {
            let name = text(params, "path").and_then(|path| path.rsplit(['/', '\\']).next());
            step("download", [], [on(&["ref"], "")?].into_iter().chain(name.map(str::to_owned)))
        }
        "dialog" => {
            // The tool takes every truthy value for yes.
            let declines = [Value::Null, json!(false), json!(0), json!("")].contains(&params["accept"]);
            let answer = if declines { "dismiss" } else { "accept" }.to_owned();
            step("dialog", [], [answer].into_iter().chain(params["promptText"].as_str().map(str::to_owned)))
        }
        "screenshot" => match on(&["ref"], "element") {
            Ok(target) => step("screenshot-region", [format!("--ref={target}")], []),
            Err(_) => step("screenshot", (params["fullPage"] == true).then(|| "--full-page".into()), []),
        },
        other => Err(unsupported(&format!("action \"{other}\""))),
    };
    Ok(timed(vec![step?], params))
}

/// The steps that do what one `act` does, unless it is a batch.
pub fn act(request: &Value, numbering: Numbering) -> Result<Vec<Step>> {
    let on = || target(request, &["ref"], "selector", numbering);
    let needed = |key| word(request, key).ok_or_else(|| missing(key));
    let steps = match text(request, "kind").unwrap_or_default() {
        "click" => match count(request, "delayMs") {
            Some(delay) => vec![step("hover", [], [on()?])?, pause(delay)?, click(request, on()?)?],
            None => vec![click(request, on()?)?],
        },
        "clickCoords" => vec![click(request, format!("point={},{}", needed("x")?, needed("y")?))?],
        "type" => {
            let entry = [on()?, request["text"].as_str().ok_or_else(|| missing("text"))?.to_owned()];
            let mut steps = match flag(request, "slowly") {
                Some(true) => vec![step("click", [], [on()?])?, step("type", [], entry)?],
                _ => vec![step("fill", [], entry)?],
            };
            if flag(request, "submit") == Some(true) {
                steps.push(step("key", [], ["Enter".into()])?);
            }
            steps
        }
        "press" => vec![step("key", [], [needed("key")?])?],
        "hover" => vec![step("hover", [], [on()?])?],
        "scrollIntoView" => vec![step("scroll", [format!("--on={}", on()?)], ["into-view".into()])?],
        "drag" => {
            let start = target(request, &["startRef"], "startSelector", numbering)?;
            vec![step("drag", [], [start, target(request, &["endRef"], "endSelector", numbering)?])?]
        }
        "select" => vec![step("select", [], [on()?].into_iter().chain(list(request, "values").map(plain)))?],
        "fill" => list(request, "fields").map(|field| fill(field, numbering)).collect::<Result<_>>()?,
        "wait" => waits(request)?,
        "resize" => vec![step("resize", [], [needed("width")?, needed("height")?])?],
        "evaluate" => {
            let element = target(request, &["ref"], "", numbering).ok();
            vec![step("evaluate", element.map(|element| format!("--on={element}")), [needed("fn")?])?]
        }
        other => return Err(unsupported(&format!("kind \"{other}\""))),
    };
    Ok(timed(steps, request))
}

/// The step that shows what a `snapshot` call asks for, unless that depends on the gateway's numbers.
/// `has_prose` says whether the gateway's own would hold the page's prose, where workflows read it.
pub fn snapshot(params: &Value, has_prose: bool, budget: Option<usize>) -> Option<Step> {
    if params["labels"] == true || params["snapshotFormat"] == "aria" || text(params, "frame").is_some() {
        return None;
    }
    if let Some(query) = text(params, "query") {
        return step("find", [], query.split_whitespace().map(str::to_owned)).ok();
    }
    let flags = [
        has_prose.then(|| "--text".into()),
        (params["urls"] == true).then(|| "--urls".into()),
        budget.map(|budget| format!("--budget={budget}")),
    ];
    step("snapshot", flags.into_iter().flatten(), text(params, "selector").map(selector)).ok()
}

fn click(request: &Value, target: String) -> Result<Step> {
    let held = list(request, "modifiers").map(|key| match plain(key).as_str() {
        "ControlOrMeta" if cfg!(target_os = "macos") => "meta".into(),
        "ControlOrMeta" => "control".into(),
        key => key.to_lowercase(),
    });
    let held = Some(held.collect::<Vec<_>>().join(",")).filter(|held| !held.is_empty());
    let button = text(request, "button").filter(|&button| button != "left");
    let flags =
        [held.map(|held| format!("--with={held}")), button.map(|button| format!("--button={button}"))];
    let name = if flag(request, "doubleClick") == Some(true) { "dblclick" } else { "click" };
    step(name, flags.into_iter().flatten(), [target])
}

fn fill(field: &Value, numbering: Numbering) -> Result<Step> {
    let on = target(field, &["ref"], "", numbering)?;
    let is_on = [json!(true), json!(1), json!("1"), json!("true")].contains(&field["value"]);
    match text(field, "type") {
        Some("checkbox" | "radio") => step(if is_on { "check" } else { "uncheck" }, [], [on]),
        _ => step("fill", [], [on, plain(&field["value"])]),
    }
}

fn waits(request: &Value) -> Result<Vec<Step>> {
    let until = |kind, key| word(request, key).map(|value| step(kind, [], [value]));
    let steps = [
        count(request, "timeMs").map(pause),
        until("wait text", "text"),
        until("wait text --gone", "textGone"),
        until("wait selector", "selector"),
        until("wait url", "url"),
        (request["loadState"] == "networkidle").then(|| step("wait network-idle", [], [])),
        until("evaluate --until", "fn"),
    ];
    steps.into_iter().flatten().collect()
}

fn pause(milliseconds: u64) -> Result<Step> {
    step("wait", [], [(milliseconds.min(LONGEST_MS) as f64 / 1000.0).to_string()])
}

/// A target in eref's spelling.
fn target(request: &Value, ref_keys: &[&str], selector_key: &str, numbering: Numbering) -> Result<String> {
    let Some(written) = ref_keys.iter().find_map(|key| word(request, key)) else {
        return text(request, selector_key).map(selector).ok_or_else(|| missing(ref_keys[0]));
    };
    Ok(match written.parse()? {
        Target::Ref { number, .. } if numbering == Numbering::Gateway => format!("ref=e{number}"),
        _ => written,
    })
}

/// Playwright's selectors are CSS unless they say otherwise.
fn selector(text: &str) -> String {
    if matches!(text.parse(), Ok(Target::Dom { .. })) { text.to_owned() } else { format!("css={text}") }
}

/// `values` are never read as flags.
pub(super) fn step(
    command: &str,
    flags: impl IntoIterator<Item = String>,
    values: impl IntoIterator<Item = String>,
) -> Result<Step> {
    let words: Vec<_> =
        command.split(' ').map(str::to_owned).chain(flags).chain(["--".into()]).chain(values).collect();
    match command::parse_words(&words)? {
        Parsed::Steps(mut steps) => steps.pop(),
        Parsed::Help(_) => None,
    }
    .ok_or_else(|| unsupported(command))
}

fn timed(mut steps: Vec<Step>, request: &Value) -> Vec<Step> {
    let timeout = count(request, "timeoutMs").map(|time| Duration::from_millis(time.min(LONGEST_MS)));
    steps.iter_mut().for_each(|step| step.options.timeout = timeout);
    steps
}

fn missing(field: &str) -> Error {
    Error::usage(format!("the call has no {field}"), "Add it")
}

fn unsupported(what: &str) -> Error {
    Error::new(
        Code::Unsupported,
        format!("{what} cannot be combined with eref's refs"),
        "Use the eref tool, or take a snapshot with snapshotFormat \"aria\" and use its refs",
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::command::print;

    #[test]
    fn calls_become_steps() {
        let calls = [
            json!({"action": "navigate", "target_url": "https://example.com", "url": "https://example.org"}),
            json!({"action": "act", "kind": "click", "ref": "button-提交", "timeoutMs": 1500}),
            json!({"action": "act", "ref": "e2", "request": {"kind": "click", "button": "right"}}),
            json!({"action": "act", "kind": "hover", "ref": "e2", "request": {"kind": "click"}}),
            json!({"action": "act", "kind": "click", "ref": "e2", "modifiers": ["Shift", "Alt"], "delayMs": 50}),
            json!({"action": "act", "kind": "clickCoords", "x": 10, "y": "20.5", "doubleClick": "true"}),
            json!({"action": "act", "kind": "type", "ref": "@e1", "text": "--a b", "submit": true}),
            json!({"action": "act", "kind": "fill", "fields": [
                {"ref": "input[Age]", "value": 7},
                {"ref": "f1e3", "type": "checkbox", "value": "true"},
                {"ref": "e4", "type": "checkbox", "value": false},
            ]}),
            json!({"action": "act", "kind": "select", "selector": "#region", "values": ["华东"]}),
            json!({"action": "act", "kind": "drag", "startRef": "e1", "endRef": "ref=e2"}),
            json!({"action": "act", "kind": "scrollIntoView", "ref": "e1"}),
            json!({"action": "act", "kind": "wait", "timeMs": 200, "textGone": "Saving", "fn": "() => done"}),
            json!({"action": "act", "kind": "evaluate", "ref": "e1", "fn": "el => el.id"}),
            json!({"action": "upload", "inputRef": "e6", "paths": ["a.txt"]}),
            json!({"action": "download", "ref": "e6", "path": "/tmp/a.pdf"}),
            json!({"action": "screenshot", "ref": "e6"}),
            json!({"action": "act", "kind": "click", "ref": "Submit"}),
            json!({"action": "status"}),
        ];
        let show = |written: &Value| {
            let params = params::normalized(written.clone());
            let steps = match params::action(&params) {
                "act" => act(&params::act_request(&params), Numbering::Eref),
                _ => call(&params, Numbering::Eref),
            };
            match steps {
                Ok(steps) => {
                    format!("{written}\n  {}", steps.iter().map(print).collect::<Vec<_>>().join("; "))
                }
                Err(error) => format!("{written}\n  {error}"),
            }
        };
        insta::assert_snapshot!(calls.iter().map(show).collect::<Vec<_>>().join("\n"));
    }

    #[test]
    fn plain_numbers_can_be_the_gateways() {
        let steps = act(&json!({"kind": "click", "ref": "@e9"}), Numbering::Gateway).unwrap();
        assert_eq!(print(&steps[0]), "click ref=e9");
    }
}
