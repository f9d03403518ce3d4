//! Finding, fetching and mending what the browser needs.

use std::{fs, process::Command};

use super::PING;
use crate::support::{Eref, Response, Site};

/// An eref that has fetched nothing yet.
fn without_driver() -> Eref {
    let eref = Eref::new();
    let cache = eref.home().join("cache");
    eref.env("XDG_CACHE_HOME", cache).env("EREF_NODE", eref_browser::setup::find_node().unwrap())
}

#[test]
fn the_driver_is_fetched_once_with_progress_and_mended_when_damaged() {
    // npm's own cache has the package by now.
    let eref = without_driver().env("npm_config_prefer_offline", "true");
    let report = eref.fails(&["doctor"], "SETUP_INCOMPLETE");
    assert!(report.ends_with("not ready: driver. Run `eref doctor --fix`."), "{report}");

    let outputs = [eref.spawn(PING), eref.spawn(PING)].map(|client| client.finish());
    assert!(outputs.iter().all(|output| output.status == 0), "{outputs:?}");
    assert_eq!(outputs.iter().filter(|output| output.stderr.contains("Fetching")).count(), 1);
    assert_eq!(eref.run(PING).stderr, "");

    fs::write(eref.home().join("cache/eref/playwright-core-1.64.0/cli.js"), "damaged(").unwrap();
    assert!(eref.fails(&["doctor"], "SETUP_INCOMPLETE").contains("FAIL driver"));
    assert!(eref.ok(&["doctor", "--fix"]).contains("ok   driver"));
}

#[test]
fn a_registry_that_lacks_the_driver_or_has_another_is_reported() {
    let registry = Site::new();
    let eref = without_driver().env("npm_config_registry", registry.url("/"));
    let npm_cache = eref.home().join("npm");
    let eref = eref.env("npm_config_cache", npm_cache);
    assert!(eref.fails(PING, "SETUP_INCOMPLETE").contains("npm cannot fetch the Playwright driver"));

    let manifest = serde_json::json!({
        "name": "playwright-core", "version": "1.64.0", "dist": {"tarball": registry.url("/other.tgz")},
    });
    fs::create_dir(eref.cwd().join("package")).unwrap();
    fs::write(eref.cwd().join("package/package.json"), manifest.to_string()).unwrap();
    Command::new("tar").args(["-czf", "other.tgz", "package"]).current_dir(eref.cwd()).status().unwrap();
    let listing = serde_json::json!({"name": "playwright-core", "versions": {"1.64.0": manifest}});
    let _registry =
        registry.folder("/", eref.cwd()).route("/playwright-core", move |_| Response::json(listing.clone()));
    assert!(eref.fails(PING, "SETUP_INCOMPLETE").contains("is not the published one"));
    assert!(!eref.home().join("cache/eref/playwright-core-1.64.0").exists());
}

#[test]
fn a_missing_program_is_one_line_and_needs_no_restart_once_put_right() {
    let (eref, site) = (Eref::new(), Site::html("<title>Here</title>"));
    let open = ["open", &site.url("/")];
    for variable in ["EREF_NODE", "EREF_BROWSER"] {
        let misled = eref.session(variable).env(variable, "/no/such/program");
        let complaint =
            format!("{variable} is /no/such/program, which is not a program. Correct it, or unset it.");
        assert_eq!(misled.fails(&open, "SETUP_INCOMPLETE"), format!("error SETUP_INCOMPLETE: {complaint}"));
        assert!(misled.fails(&["doctor", "--fix"], "SETUP_INCOMPLETE").contains(&complaint));
    }
    let pid = eref.daemon_pid();
    assert!(eref.ok(&open).starts_with("Here"));
    assert_eq!(eref.daemon_pid(), pid);
}

#[test]
fn doctor_finds_a_typo_in_the_configuration() {
    let report = Eref::new().config("[policy]\nalow_domains = []\n").json(&["doctor"]);
    let checks = report["data"]["checks"].as_array().unwrap();
    let failed: Vec<_> = checks.iter().filter(|check| check["ok"] == false).collect();
    assert_eq!(failed.len(), 1, "{report}");
    assert!(failed[0]["detail"].as_str().unwrap().contains("alow_domains"), "{report}");
}
