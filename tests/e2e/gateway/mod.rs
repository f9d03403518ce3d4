//! The plugin in a real OpenClaw gateway. The tests themselves are Node scripts in this folder.
//!
//! A gateway is slow to start, so each script starts one and runs all that it can there.

use std::process::Command;

use crate::support::{node24, npm_package, repository};

fn run(script: &str) {
    npm_package("openclaw");
    let output = Command::new(node24())
        .args(["--test-reporter=spec", "--test-timeout=300000", "--test-force-exit"])
        .arg(repository("tests/e2e/gateway").join(script))
        .env("EREF", env!("CARGO_BIN_EXE_eref"))
        .env("EREF_BROWSER", eref_browser::setup::find_browser().unwrap())
        .output()
        .unwrap();
    let [report, complaints] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{report}{complaints}");
    println!("{report}");
}

#[test]
fn installed_by_eref_with_tool_search() {
    run("installed.test.mjs");
}

#[test]
fn installed_from_a_tarball_without_tool_search() {
    run("tarball.test.mjs");
}

#[test]
fn install_says_when_there_is_no_gateway() {
    let eref = crate::support::Eref::new();
    let error = eref.fails(&["openclaw", "install", "--openclaw", "./absent"], "SETUP_INCOMPLETE");
    assert!(error.contains("npm install -g openclaw"), "{error}");
    assert!(eref.ok(&["stats"]).starts_with("No calls are recorded"));
}

#[test]
fn the_plugin_and_the_extension_have_what_their_stores_require() {
    let read = |path: &str| std::fs::read_to_string(repository(path)).unwrap();
    let json = |path: &str| serde_json::from_str::<serde_json::Value>(&read(path)).unwrap();
    assert_eq!(
        json("plugin/package.json")["openclaw"]["build"]["openclawVersion"].as_str().unwrap(),
        json("package.json")["devDependencies"]["openclaw"]
    );
    for entry in std::fs::read_dir(repository("plugin/src")).unwrap() {
        let path = entry.unwrap().path();
        let is_deprecated = std::fs::read_to_string(&path).unwrap().contains("plugin-sdk/security-runtime");
        assert!(!is_deprecated, "{} imports a deprecated module", path.display());
    }
    assert!(read("extension/PRIVACY.md").to_lowercase().contains("privacy"));
}
