//! What was written against earlier releases, and what was stored with them. See `tests/promises/README.md`.

use std::{fs, io::Write};

use serde_json::{Value, json};

use crate::support::{Eref, Running, Site, repository};

/// Where the site and `eref serve` listened during the recording.
const RECORDED_SITE: &str = "http://127.0.0.1:17431/";
const SERVER: &str = "127.0.0.1:17432";

/// Tokens last 30 days at most, so the recorded one gets a later end, signed with the recorded key.
const RENEW_TOKEN: &str = r#"
    const pairing = `${process.env.EREF_HOME}/pairing`;
    const file = `${pairing}/servers/${fs.readdirSync(`${pairing}/servers`)[0]}`;
    const [{ key }, stored] = [`${pairing}/key.json`, file].map((name) => JSON.parse(fs.readFileSync(name)));
    const [header, claims] = stored.token.split(".");
    const later = { ...JSON.parse(Buffer.from(claims, "base64url")), exp: Math.floor(Date.now() / 1000) + 3600 };
    const unsigned = `${header}.${Buffer.from(JSON.stringify(later)).toString("base64url")}`;
    const signature = require("node:crypto").createHmac("sha256", key).update(unsigned).digest("base64url");
    fs.writeFileSync(file, JSON.stringify({ ...stored, token: `${unsigned}.${signature}` }));
"#;

fn recorded(name: &str) -> String {
    fs::read_to_string(repository("tests/promises").join(name)).unwrap()
}

fn answers(part: &str) -> Vec<(String, Value)> {
    let mut all: Value = serde_json::from_str(&recorded("answers.json")).unwrap();
    serde_json::from_value(all[part].take()).unwrap()
}

fn with_recorded_home() -> Eref {
    let eref = Eref::new();
    let mut copy = eref.program("cp");
    copy.arg("-R").arg(repository("tests/promises/home/.")).arg(eref.home());
    assert!(copy.status().unwrap().success());
    eref
}

/// What `--json` prints, with the exit status added.
fn call(eref: &Eref, words: &str) -> Value {
    let script = format!("set -f; \"$EREF\" --json {words}");
    let output = Running::start(eref.program("sh").args(["-c", &script])).finish();
    let mut answer = serde_json::from_str(&output.stdout).unwrap_or(json!({"text": output.stderr}));
    answer["status"] = output.status.into();
    answer
}

/// Where `now` lacks what `then` had. It may have more.
fn losses(path: &str, then: &Value, now: &Value) -> Vec<String> {
    let is_kept = match then {
        Value::Object(fields) if now.is_object() => {
            return fields
                .iter()
                .flat_map(|(key, then)| losses(&format!("{path}.{key}"), then, &now[key]))
                .collect();
        }
        Value::Array(list) if now.is_array() => {
            return (0..list.len())
                .flat_map(|at| losses(&format!("{path}[{at}]"), &list[at], &now[at]))
                .collect();
        }
        Value::Null => true,
        Value::Number(number) => number.as_f64() == now.as_f64(),
        _ if then == "<string>" => now.is_string(),
        _ if then == "<number>" => now.is_number(),
        _ if then == "<boolean>" => now.is_boolean(),
        _ => then == now,
    };
    if is_kept { Vec::new() } else { vec![format!("{path} was {then}, and is {now}")] }
}

/// The steps of a printed workflow that do something. Which reads it keeps, and how they answer, may change.
fn actions_of(workflow: &Value) -> Vec<&str> {
    let is_action =
        |line: &&str| !["#", "get ", "text ", "screenshot"].iter().any(|start| line.starts_with(start));
    let lines = workflow["text"].as_str().unwrap().lines();
    lines.filter(is_action).map(|line| line.trim_end_matches(" --quiet")).collect()
}

#[test]
fn a_script_for_the_first_release_gets_the_same_answers() {
    let (eref, site) = (with_recorded_home(), Site::html(&recorded("page.html")));
    fs::write(eref.cwd().join("page.html"), recorded("page.html")).unwrap();
    fs::write(eref.cwd().join("skill.md"), "Run `eref click button-提交`.\n").unwrap();
    let (script, answers) = (recorded("script.txt"), answers("script"));
    let lines: Vec<_> = script.lines().filter(|line| !line.starts_with('#')).collect();
    assert_eq!(lines.len(), answers.len());

    let mut broken = Vec::new();
    for (line, (words, then)) in lines.into_iter().zip(answers) {
        let now = call(&eref, &words.replace("SITE", &site.url("/")));
        let mut lost = losses("", &then, &now);
        let wanted = line.split_once(" => ").map(|(_, text)| text).filter(|text| *text != "exactly");
        let text = now["text"].as_str().unwrap();
        lost.extend(wanted.filter(|wanted| !text.contains(wanted)).map(|wanted| format!("no {wanted}")));
        if !lost.is_empty() {
            broken.push(format!("eref {words}\n  {}\n{text}", lost.join("\n  ")));
        }
    }
    assert!(broken.is_empty(), "{}", broken.join("\n\n"));
}

#[test]
fn a_home_of_the_first_release_opens_whole() {
    let eref = with_recorded_home();
    for (words, mut then) in answers("readings") {
        let now = call(&eref, &words);
        if words.ends_with("--as-workflow") {
            assert_eq!(actions_of(&now), actions_of(&then));
        }
        // Reports for people may be worded anew.
        then["text"] = "<string>".into();
        // It is counted from a file's time, which a checkout does not keep.
        if let Some(expiry) = then.pointer_mut("/data/0/expires") {
            *expiry = "<string>".into();
        }
        assert_eq!(losses("", &then, &now), [""; 0], "eref {words}");
    }

    let site = Site::html(&recorded("page.html"));
    let workflow = recorded("workflow.eref").replace(RECORDED_SITE, &site.url("/"));
    fs::write(eref.cwd().join("workflow.eref"), workflow).unwrap();
    let replayed = eref.ok(&["run", "--file", "workflow.eref", "--var", "PASSWORD=moss"]);
    assert!(replayed.contains("Saved ada in South"), "{replayed}");

    let node = eref_browser::setup::find_node().unwrap();
    assert!(eref.program(node).args(["-e", RENEW_TOKEN]).status().unwrap().success());
    let (server, url) = crate::remote::serve(&eref, &["--listen", SERVER]);
    let _desktop = crate::remote::connect(&eref, &server, &[&url]);
    assert!(eref.ok(&["devices"]).ends_with("书房  (connected)"));
}

#[test]
fn the_owner_of_a_home_of_release_3ded916_is_still_signed_in() {
    let (eref, folder) = (Eref::new(), repository("tests/promises/signed-in"));
    let mut unpack = eref.program("tar");
    unpack.args(["--no-same-owner", "-xzf"]).arg(folder.join("home.tar.gz")).arg("-C").arg(eref.home());
    assert!(unpack.status().unwrap().success());
    let then: Value = serde_json::from_str(&recorded("signed-in/answers.json")).unwrap();
    assert_eq!(losses("", &then["log"], &call(&eref, "log --all")["data"]), [""; 0]);

    let node = eref_browser::setup::find_node().unwrap();
    let site = Running::start(eref.program(node).arg(folder.join("site.mjs")));
    let url = site.line();
    let mut places = vec!["session", "local", "indexed"];
    // Chromium ends a cookie after 400 days, whoever opens the profile.
    if jiff::Timestamp::now().as_second() < then["cookie_ends"].as_i64().unwrap() {
        places.push("lasting");
    }
    // The second start opens what the first has written.
    for start in 1..=2 {
        eref.ok(&["run", &format!("open {url}; wait text Found")]);
        let found = eref.ok(&["text"]);
        for place in &places {
            assert!(found.contains(&format!("{place}=ada")), "start {start}, {place}: {found}");
        }
        eref.fails(&["open", "http://denied.localhost/"], "POLICY_BLOCKED");
        eref.ok(&["shutdown"]);
    }
}

#[test]
fn the_first_releases_mcp_tools_keep_their_names_and_parameters() {
    let eref = Eref::shared();
    for (set, then) in answers("tools") {
        let mut mcp = eref.spawn(&["mcp", "--tools", &set]);
        let client = json!({"name": "test", "version": "1"});
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        for message in [
            json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
            json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
            json!({"jsonrpc": "2.0", "id": 2, "method": "tools/list"}),
        ] {
            writeln!(mcp.stdin(), "{message}").unwrap();
        }
        let [_, listed] = [mcp.line(), mcp.line()].map(|line| serde_json::from_str::<Value>(&line).unwrap());
        let tools = listed["result"]["tools"].as_array().unwrap();
        for (name, parameters) in then.as_object().unwrap() {
            let tool = tools.iter().find(|tool| tool["name"] == *name).unwrap_or_else(|| panic!("no {name}"));
            for parameter in parameters.as_array().unwrap().iter().flat_map(Value::as_str) {
                assert!(tool["inputSchema"]["properties"].get(parameter).is_some(), "{name}: {parameter}");
            }
        }
    }
}
