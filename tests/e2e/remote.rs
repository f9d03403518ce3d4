//! An agent's machine and a desktop: two homes, joined by `serve` and `connect`.

use std::{fs, io::Write};

use serde_json::{Value, json};

use crate::support::{Eref, Response, Running, Site, ref_of, repository, wait_until};

/// Starts `eref serve`, and gives its URL.
pub fn serve(agent: &Eref, args: &[&str]) -> (Running, String) {
    let server = agent.spawn(&[&["serve"], args].concat());
    let line = server.error_line();
    let url = line.split([' ', ';']).find(|word| word.contains("://")).unwrap_or_else(|| panic!("{line}"));
    (server, url.to_owned())
}

pub fn code(agent: &Eref) -> String {
    agent.json(&["pair"])["data"]["code"].as_str().unwrap().to_owned()
}

#[track_caller]
pub fn connect(desktop: &Eref, server: &Running, args: &[&str]) -> Running {
    let link = desktop.spawn(&[&["connect"], args].concat());
    let line = link.error_line();
    assert!(line.contains("connected to"), "{line}");
    while !server.error_line().ends_with(") connected") {}
    link
}

const ANY_PORT: [&str; 2] = ["--listen", "127.0.0.1:0"];

#[test]
fn an_agent_works_in_the_desktops_browser_under_its_policy() {
    let login = fs::read_to_string(repository("examples/login.html")).unwrap();
    let site = Site::html(&login).page("/upload", "<input type=file aria-label=File>");
    let agent = Eref::new().env("EREF_BROWSER", "/no/browser/here");
    let desktop = Eref::new().config("[policy]\nallow_remote_evaluate = false\ndeny_domains = ['localhost']");
    agent.fails(&["--remote", "open", &site.url("/")], "BROWSER_NO_CAPABLE_CLIENT");
    let (server, url) = serve(&agent, &ANY_PORT);
    agent.fails(&["--remote", "open", &site.url("/")], "BROWSER_NO_CAPABLE_CLIENT");
    let _link = connect(&desktop, &server, &[&url, "--code", &code(&agent)]);

    let page = agent.ok(&["--remote", "open", &site.url("/")]);
    agent.ok(&["fill", &ref_of(&page, "input[用户名]"), "ada"]);
    agent.ok(&["fill", "input-密码", "secret"]);
    assert!(agent.ok(&["click", "button[提交]"]).contains("欢迎，ada"));
    assert!(agent.ok(&["screenshot", "shot.png"]).ends_with("shot.png"));
    assert!(fs::read(agent.cwd().join("shot.png")).unwrap().starts_with(b"\x89PNG"));

    agent.fails(&["evaluate", "1"], "BROWSER_REMOTE_EVALUATE_BLOCKED");
    agent.fails(&["navigate", "javascript:alert(1)"], "BROWSER_REMOTE_EVALUATE_BLOCKED");
    agent.fails(&["navigate", &site.localhost("/")], "POLICY_BLOCKED");
    let config = desktop.home().join("config.toml");
    agent.fails(&["navigate", &format!("file://{}", config.display())], "POLICY_BLOCKED");
    assert_ne!(agent.run(&["pdf", &desktop.cwd().join("page.pdf").to_string_lossy()]).status, 0);
    agent.ok(&["navigate", &site.url("/upload")]);
    agent.fails(&["upload", "css=input", &config.to_string_lossy()], "BROWSER_REMOTE_UPLOAD_NOT_SUPPORTED");
    let written = |folder| fs::read_dir(folder).into_iter().flatten().count();
    assert_eq!(written(desktop.home().join("output")) + written(desktop.cwd().into()), 0);

    // The desktop's own session of the same name is another one.
    desktop.ok(&["open", &site.url("/")]);
    assert!(agent.ok(&["get", "url"]).ends_with("/upload"));
    assert_eq!((agent.ok(&["windows"]).lines().count(), desktop.ok(&["windows"]).lines().count()), (1, 2));
    desktop.fails(&["--remote", "snapshot"], "USAGE");

    let mut mcp = agent.spawn(&["mcp", "--remote"]);
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let command = format!("open {}; screenshot", site.url("/"));
    let call = json!({"name": "browser_tool", "arguments": {"command": command}});
    for mut message in [
        json!({"id": 1, "method": "initialize", "params": hello}),
        json!({"method": "notifications/initialized"}),
        json!({"id": 2, "method": "tools/call", "params": call}),
    ] {
        message["jsonrpc"] = "2.0".into();
        writeln!(mcp.stdin(), "{message}").unwrap();
    }
    let [_, answer] = [mcp.line(), mcp.line()].map(|line| serde_json::from_str::<Value>(&line).unwrap());
    assert!(answer["result"]["content"].as_array().unwrap().iter().any(|part| part["type"] == "image"));
}

#[test]
fn a_dropped_connection_fails_the_command_and_repeats_nothing() {
    let site = Site::html("<button onclick=\"fetch('/order')\">Order</button>")
        .route("/order", |_| Response::html(""));
    let (agent, desktop) = (Eref::new(), Eref::shared());
    let (server, url) = serve(&agent, &ANY_PORT);
    let link = connect(&desktop, &server, &[&url, "--code", &code(&agent)]);
    agent.ok(&["--remote", "open", &site.url("/")]);

    let batch = agent.spawn(&["run", "click button[Order]; wait 100; click button[Order]"]);
    wait_until("the order is placed", || site.hits("/order") == 1);
    drop(link);
    let told = batch.finish().stderr;
    assert!(told.contains("error CONNECTION_FAILED") && told.contains("may have happened"), "{told}");
    agent.fails(&["snapshot"], "BROWSER_NO_CAPABLE_CLIENT");

    let link = connect(&desktop, &server, &[&url]);
    let order = ref_of(&agent.ok(&["snapshot"]), "button[Order]");
    assert_eq!(site.hits("/order"), 1);

    let _other = connect(&desktop, &server, &[&url, "--code", &code(&agent)]);
    assert!(link.finish().stderr.contains("another desktop has connected"));
    agent.fails(&["click", &order], "REF_STALE");
    agent.ok(&["hover", &ref_of(&agent.ok(&["snapshot"]), "button[Order]")]);
    agent.ok(&["close"]);
}

#[test]
fn a_desktop_pairs_over_tls_reconnects_and_is_revoked() {
    let (agent, desktop) = (Eref::new(), Eref::new());
    let made = agent
        .program("openssl")
        .args(["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=eref", "-days", "1"])
        .args(["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=critical,CA:FALSE"])
        .args(["-keyout", "key.pem", "-out", "cert.pem"])
        .output();
    assert!(made.unwrap().status.success());
    let certificate = agent.cwd().join("cert.pem").to_string_lossy().into_owned();
    let tls = ["--cert", "cert.pem", "--key", "key.pem"];
    let (server, url) = serve(&agent, &[&ANY_PORT[..], &tls].concat());
    agent.fails(&[&["serve"], &ANY_PORT[..]].concat(), "USAGE");

    let code = code(&agent);
    assert!(desktop.fails(&["connect", &url, "--code", &code], "CONNECTION_FAILED").contains("--ca"));
    assert!(desktop.fails(&["connect", &url, "--ca", &certificate], "UNAUTHORIZED").contains("not paired"));
    let link = connect(&desktop, &server, &[&url, "--ca", &certificate, "--code", &code, "--name", "书房"]);
    desktop.fails(&["connect", &url, "--ca", &certificate, "--code", &code], "UNAUTHORIZED");

    drop(server);
    assert!(link.error_line().contains("lost"));
    let _server = serve(&agent, &[&["--listen", url.trim_start_matches("wss://")][..], &tls].concat());
    assert!(link.error_line().contains("connected to"));
    let listed = agent.ok(&["devices"]);
    assert!(listed.ends_with("desktop    书房  (connected)"), "{listed}");

    agent.ok(&["--remote", "open", "about:blank"]);
    agent.fails(&["wait", "download"], "POLICY_BLOCKED");
    agent.ok(&["devices", "revoke", &listed[..8]]);
    assert!(agent.fails(&["open"], "BROWSER_NO_CAPABLE_CLIENT").contains("`close` this session"));
    assert!(link.finish().stderr.contains("error UNAUTHORIZED: this device was revoked"));
    assert!(desktop.fails(&["connect", &url, "--ca", &certificate], "UNAUTHORIZED").contains("revoked"));
}
