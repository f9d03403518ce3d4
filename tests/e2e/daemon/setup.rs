//! Finding, fetching and mending what the browser needs.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use eref_browser::setup::DRIVER_VERSION;

use super::PING;
use crate::support::{Eref, Response, Running, Site, repository};

/// An eref that has fetched nothing yet.
fn without_driver() -> Eref {
    let eref = Eref::new();
    let cache = eref.home().join("cache");
    eref.env("XDG_CACHE_HOME", cache).env("EREF_NODE", eref_browser::setup::find_node().unwrap())
}

fn driver_in(eref: &Eref, version: &str) -> PathBuf {
    eref.home().join(format!("cache/eref/playwright-core-{version}"))
}

fn extracts(driver: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(driver).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|file| file.file_name().unwrap().to_string_lossy().starts_with("eref-")).collect()
}

#[test]
fn a_driver_in_the_cache_serves_without_a_network_and_one_that_does_not_fit_is_named() {
    let (registry, site) = (Site::new(), Site::html("<button>Save</button>"));
    let eref = without_driver().env("npm_config_registry", registry.url("/"));
    let own = eref_browser::setup::ensure_driver(&|_| {}).unwrap();
    let version = own.to_str().unwrap().rsplit('-').next().unwrap();
    let driver = driver_in(&eref, version);
    fs::create_dir_all(driver.parent().unwrap()).unwrap();
    let fetch = &format!(
        "npm pack --prefer-offline playwright-core@{version} && tar -xzf *.tgz && mv package \"$0\""
    );
    let mut sh = Command::new("sh");
    let fetched = sh.args(["-c", fetch]).arg(&driver).current_dir(eref.cwd()).output().unwrap();
    assert!(fetched.status.success(), "{fetched:?}");
    assert!(eref.ok(&["open", &site.url("/")]).contains("e1=button[Save]"));
    assert!(registry.requests().is_empty());

    let [extract] = &extracts(&driver)[..] else { panic!("one extract should be kept") };
    fs::remove_file(extract).unwrap();
    let bundle = driver.join("lib/coreBundle.js");
    fs::write(&bundle, fs::read_to_string(&bundle).unwrap().replace("roleUtils.ts", "roles.ts")).unwrap();
    let report = eref.fails(&["doctor"], "SETUP_INCOMPLETE");
    assert!(report.contains("does not fit this eref: it has no injected/src/roleUtils.ts"), "{report}");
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
    assert_eq!(extracts(&driver_in(&eref, DRIVER_VERSION)).len(), 1);

    fs::write(driver_in(&eref, DRIVER_VERSION).join("cli.js"), "damaged(").unwrap();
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
        "name": "playwright-core", "version": DRIVER_VERSION, "dist": {"tarball": registry.url("/other.tgz")},
    });
    fs::create_dir(eref.cwd().join("package")).unwrap();
    fs::write(eref.cwd().join("package/package.json"), manifest.to_string()).unwrap();
    Command::new("tar").args(["-czf", "other.tgz", "package"]).current_dir(eref.cwd()).status().unwrap();
    let listing = serde_json::json!({"name": "playwright-core", "versions": {DRIVER_VERSION: manifest}});
    let _registry =
        registry.folder("/", eref.cwd()).route("/playwright-core", move |_| Response::json(listing.clone()));
    assert!(eref.fails(PING, "SETUP_INCOMPLETE").contains("is not the published one"));
    assert!(!driver_in(&eref, DRIVER_VERSION).exists());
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

#[test]
fn the_npm_package_does_the_main_job_outside_the_checkout() {
    let (eref, node) = (Eref::shared(), eref_browser::setup::find_node().unwrap());
    let script = |name, arguments: &[&str]| {
        let output = Running::start(eref.program(&node).arg(repository(name)).args(arguments)).finish();
        assert_eq!(output.status, 0, "{output}");
        output.stdout.trim().to_owned()
    };
    let tarball = script("scripts/npm-package.mjs", &[env!("CARGO_BIN_EXE_eref"), "dist"]);
    assert_eq!(script("scripts/try-package.mjs", &[&tarball]), "The package works.");
}
