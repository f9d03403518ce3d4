//! The commands in MIGRATION.md, in order, with the real gateway's command line.

use std::{env, fs};

use serde_json::{Value, json};

use super::{commands_in, copy, read, shell, write};
use crate::support::{Eref, node24, repository};

#[test]
fn every_command_in_the_guide_works() {
    let eref = Eref::new();
    copy(&repository("examples"), &eref.cwd().join("examples"));
    let offline = json!({
        "discovery": {"mdns": {"mode": "off"}},
        "update": {"checkOnStart": false},
        "telemetry": {"enabled": false},
        "models": {"catalogRefresh": {"enabled": false}},
        // Its commands tell a running gateway of changes, and must find none.
        "gateway": {"mode": "local", "bind": "loopback", "port": unused_port()},
    });
    write(&eref, "gateway/openclaw.json", offline.to_string());
    let mut path = vec![node24().parent().unwrap().to_owned(), repository("node_modules/.bin")];
    path.extend(env::split_paths(&env::var_os("PATH").unwrap()));
    let mut sh = eref.program("sh");
    sh.env("PATH", env::join_paths(path).unwrap());
    sh.envs(["OPENCLAW_HOME", "OPENCLAW_STATE_DIR"].map(|name| (name, eref.cwd().join("gateway"))));

    let output = shell(sh, &commands_in(&fs::read_to_string(repository("MIGRATION.md")).unwrap()));
    assert_eq!(output.status, 0, "{output}");
    for result in ["预订成功：黄山厅 14:00-15:00 季度复盘", "欢迎，grace", "欢迎，ada", "report: report.html"]
    {
        assert!(output.stdout.contains(result), "no {result} in:\n{output}");
    }
    assert!(read(&eref, "skills/meeting-room/book.eref").contains("click button-确认预订"));
    let config: Value = serde_json::from_str(&read(&eref, "gateway/openclaw.json")).unwrap();
    let plugin = &config["plugins"]["entries"]["eref"];
    assert_eq!(
        (&plugin["enabled"], &plugin["config"]["agents"]["main"]["mode"]),
        (&json!(false), &json!("upgrade"))
    );
}

#[test]
fn the_guide_counts_tokens_correctly() {
    let guide = fs::read_to_string(repository("MIGRATION.md")).unwrap();
    for command in ["click @e2", "click \"button-提交\""] {
        assert!(
            guide.contains(&format!("`{command}` is {}", eref_snapshots::tokens::count(command))),
            "{command}"
        );
    }
}

fn unused_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}
