//! Who gets a connection, and what the extension refuses whoever has it.

use std::fs;

use serde_json::{Value, json};

use super::chrome::Chrome;
use crate::support::{Eref, Site, wait_until};

fn device(eref: &Eref) -> Value {
    eref.json(&["devices"])["data"][0].take()
}

#[test]
fn a_browser_pairs_reconnects_and_is_revoked() {
    let eref = Eref::new();
    assert!(eref.fails(&["--extension", "snapshot"], "BROWSER_NO_CAPABLE_CLIENT").contains("eref pair"));
    let mut chrome = Chrome::start(&eref);
    let code = eref.ok(&["pair"]).lines().next().unwrap().to_owned();
    let port = code.split('-').next().unwrap();

    chrome.enter_code("1234");
    chrome.wait_until_shown("#problem", "not a whole code");
    chrome.enter_code(&format!("{port}-0000-0000-0000-0000"));
    chrome.wait_until_shown("#problem", "wrong, used or expired");
    chrome.enter_code(&format!(" {} ", code.to_lowercase()));
    chrome.wait_until_shown("#state", "Connected");
    assert!(eref.ok(&["devices"]).contains("extension  Chrome on "));
    assert!(
        eref.fails(&["--extension", "snapshot"], "BROWSER_NO_CAPABLE_CLIENT").contains("no tab is shared")
    );

    let site = Site::html("<title>Any page</title>");
    let page = chrome.hands.open(&site.url("/"));
    let dial = format!(
        "new Promise(tell => Object.assign(new WebSocket('ws://127.0.0.1:{port}/extension'),
           {{ onopen: () => tell('open'), onerror: () => tell('refused') }}))"
    );
    assert_eq!(chrome.hands.eval(&page, &dial), "refused");
    assert_eq!(chrome.in_popup(&dial), "open");

    eref.ok(&["shutdown"]);
    chrome.wait_until_shown("#state", "Not connected");
    assert!(eref.fails(&["--extension", "snapshot"], "BROWSER_NO_CAPABLE_CLIENT").contains("share"));
    chrome.wait_until_shown("#state", "Connected");

    let stored = "chrome.storage.local.get('credential').then(stored => stored.credential)";
    let credential = chrome.in_popup(stored);
    eref.ok(&["devices", "revoke", device(&eref)["id"].as_str().unwrap()]);
    eref.fails(&["--extension", "snapshot"], "BROWSER_NO_CAPABLE_CLIENT");
    chrome.wait_until_shown("#problem", "revoked");
    wait_until("the token is dropped", || chrome.in_popup(stored).is_null());

    let forged =
        json!({"port": credential["port"], "token": format!("{}A", credential["token"].as_str().unwrap())});
    for (credential, refusal) in [(forged, "does not recognise"), (credential, "revoked")] {
        chrome.in_popup(&format!("chrome.storage.local.set({{ credential: {credential} }})"));
        chrome.stop_worker();
        chrome.wait_until_shown("#problem", refusal);
    }

    chrome.enter_code(eref.ok(&["pair", "--lifetime", "2s"]).lines().next().unwrap());
    chrome.wait_until_shown("#state", "Connected");
    eref.ok(&["shutdown"]);
    wait_until("the token expires", || eref.ok(&["devices"]).ends_with("(expired)"));
    std::thread::sleep(std::time::Duration::from_secs(1));
    eref.ok(&["pair"]);
    chrome.wait_until_shown("#problem", "pairing has expired");
}

/// Gives the extension's own code the calls that a relay could send.
#[test]
fn the_extension_refuses_unshared_tabs_cookies_and_passwords() {
    let eref = Eref::new();
    let site = Site::new().page("/private", "<title>Private</title>").route("/shared", |_| {
        crate::support::Response::html("<title>Shared</title>").header("Set-Cookie", "id=s3cret; HttpOnly")
    });
    let mut chrome = Chrome::start(&eref);
    chrome.hands.open(&site.url("/private"));
    chrome.hands.open(&site.url("/shared"));
    let outcome = chrome.in_popup(include_str!("refusals.js"));
    insta::assert_snapshot!(outcome.as_str().unwrap());
}

#[test]
fn one_command_zips_the_extension() {
    let eref = Eref::shared();
    let archive = fs::read(eref.ok(&["extension", "--zip", "store/eref.zip"])).unwrap();
    assert!(
        archive.starts_with(b"PK") && String::from_utf8_lossy(&archive).contains("\"manifest_version\": 3")
    );
}
