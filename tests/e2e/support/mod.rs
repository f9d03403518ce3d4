//! What every end-to-end test stands on: the real binary, and a web site on loopback.

mod cases;
mod eref;
mod process;
mod site;

use std::{
    env,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

pub use cases::{play_cases, play_cases_named};
pub use eref::Eref;
pub use process::{Output, Running, is_alive, signal};
pub use site::{Received, Response, Site};

/// How long anything may take on a loaded machine before a test calls it a hang.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// A file or folder of the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A package from the repository's `package.json`.
pub fn npm_package(name: &str) -> PathBuf {
    let package = repository("node_modules").join(name);
    assert!(package.exists(), "{name} is not installed: run scripts/test");
    package
}

/// A Node that is new enough for the gateway.
pub fn node24() -> PathBuf {
    env::var_os("EREF_TEST_NODE24").map(PathBuf::from).unwrap_or_else(|| {
        let driver = eref_browser::setup::ensure_driver(&|_| {}).unwrap();
        let cached = driver.with_file_name("node24/bin/node");
        assert!(cached.exists(), "Node 24 is not set up: run scripts/test");
        cached
    })
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

/// The ref, as `@e5`, of the first `element` (such as `button[Save]`) in a reply.
#[track_caller]
pub fn ref_of(reply: &str, element: &str) -> String {
    let before = reply.split_once(&format!("={element}")).map(|(before, _)| before);
    let name = before.and_then(|before| before.split_whitespace().next_back());
    format!("@{}", name.unwrap_or_else(|| panic!("no {element} in:\n{reply}")))
}

/// `text` without the loopback ports, which differ from run to run.
pub fn without_ports(text: &str) -> String {
    let port = regex::Regex::new(r"(127\.0\.0\.1|localhost):\d+").unwrap();
    port.replace_all(text, "$1:PORT").into_owned()
}
