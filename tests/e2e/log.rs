//! The action log, and workflows made from it.

use std::{fs, io::Write};

use serde_json::json;

use crate::support::{Eref, Site, ref_of, without_ports};

const PAGE: &str = "<title>Backups</title>
    <input aria-label=用户名 id=user> <input aria-label=密码 type=password id=pass>
    <table><tr><td>Alder<td><button onclick='outcome = 0'>Restore</button>
    <tr><td>Birch<td><button onclick='outcome = [user.value, pass.value]'>Restore</button></table>";

#[test]
fn a_session_is_logged_without_secrets_and_replays_as_a_workflow() {
    let site = Site::html(PAGE);
    let eref = Eref::shared();
    eref.ok(&["run", "open about:blank; close"]);
    let page = eref.ok(&["open", &site.url("/")]);
    let birch = page.lines().find(|line| line.contains("Birch")).unwrap();
    eref.ok(&["fill", &ref_of(&page, "input[用户名]"), "ada ${HOME}"]);
    eref.fails(&["fill", "@e99", "correct horse"], "REF_UNKNOWN");
    eref.ok(&["fill", &ref_of(&page, "input[密码]"), "correct horse"]);
    eref.ok(&["snapshot"]);
    eref.ok(&["click", &ref_of(birch, "button[Restore]")]);
    eref.fails(&["navigate", "javascript:void 0"], "POLICY_BLOCKED");
    eref.ok(&["close"]);

    assert!(!fs::read_to_string(eref.home().join("logs/actions.jsonl")).unwrap().contains("correct horse"));
    let failed = eref.ok(&["log", "--failed"]);
    let failed: Vec<_> = failed.lines().map(|line| line.split_once("  ").unwrap().1).collect();
    assert!(failed[0].starts_with("fill @e99 ***  -> REF_UNKNOWN"), "{failed:?}");
    assert!(failed[1].contains("-> POLICY_BLOCKED") && failed.len() == 2, "{failed:?}");

    let workflow = eref.ok(&["log", "--as-workflow"]);
    insta::assert_snapshot!(without_ports(&workflow), @r#"
    # eref run --file FILE --var PASSWORD=…
    open http://127.0.0.1:PORT/
    fill input[用户名] "ada $${HOME}"
    fill input[密码] ${PASSWORD}
    click button[Restore] --in Birch
    "#);
    fs::write(eref.cwd().join("restore.eref"), workflow).unwrap();
    eref.ok(&["run", "--file", "restore.eref", "--var", "PASSWORD=it's \"new\"; 新"]);
    assert_eq!(eref.eval("outcome"), json!(["ada ${HOME}", "it's \"new\"; 新"]));
}

#[test]
fn the_log_is_read_and_written_after_a_torn_line() {
    let eref = Eref::new();
    assert_eq!(eref.ok(&["log"]), "The log has no such entries.");
    eref.fails(&["log", "--as-workflow"], "NO_PAGE");
    eref.fails(&["open", "javascript:1"], "POLICY_BLOCKED");
    let mut file = fs::File::options().append(true).open(eref.home().join("logs/actions.jsonl")).unwrap();
    file.write_all(br#"{"version":1,"time":"20"#).unwrap();
    let output = eref.run(&["log"]);
    assert!(output.stdout.contains("open javascript:1") && output.stderr.contains("1 torn"), "{output}");

    eref.fails(&["open", "javascript:2"], "POLICY_BLOCKED");
    let entries = eref.json(&["log"]);
    assert_eq!(entries["data"][1]["step"]["action"]["open"]["url"], "javascript:2");
    assert_eq!(eref.ok(&["log", "1"]).lines().count(), 1);
}
