//! Work in shared tabs.

use std::{
    fs,
    sync::{Arc, Mutex},
};

use super::chrome::Chrome;
use crate::support::{Eref, Response, Site, ref_of, repository, wait_until};

#[test]
fn an_agent_logs_in_and_works_in_shared_tabs_only() {
    let login = fs::read_to_string(repository("examples/login.html")).unwrap();
    let site = Site::new().page("/login", &login).page("/bank", "<title>Bank</title>");
    let site = site.page("/frame", "<button onclick=\"this.textContent = 'Paid'\">Pay</button>");
    let shop =
        format!("<a href=/login target=_blank>Account</a><iframe src={}></iframe>", site.localhost("/frame"));
    let site = site.page("/shop", &shop);
    let eref = Eref::new();
    let mut chrome = Chrome::paired(&eref);
    let tab = chrome.share(&site.url("/login"));
    chrome.hands.open(&site.url("/bank"));

    let page = eref.ok(&["--extension", "snapshot"]);
    eref.ok(&["fill", &ref_of(&page, "input[用户名]"), "ada"]);
    eref.ok(&["fill", "input-密码", "secret"]);
    eref.ok(&["check", "[checkbox \"记住我\"]"]);
    assert!(eref.ok(&["click", &ref_of(&page, "button[提交]")]).contains("欢迎，ada"));
    assert_eq!(chrome.hands.eval(&tab, "outcome.user + outcome.remember"), "adatrue");
    assert_eq!(eref.ok(&["tabs"]).lines().count(), 1);
    eref.ok(&["screenshot", "login.png"]);
    assert!(fs::read(eref.cwd().join("login.png")).unwrap().starts_with(b"\x89PNG"));
    chrome.wait_until_shown("#actions", "fill input");
    assert_eq!(chrome.in_popup("document.body.textContent.includes('secret')"), false);

    eref.ok(&["navigate", &site.url("/shop")]);
    assert!(eref.ok(&["click", "button[Pay]"]).contains("Paid"));
    eref.ok(&["click", "link[Account]"]);
    chrome.wait_until_shown("#shared", "/login");
    wait_until("the popup is a tab of the session", || eref.ok(&["tabs"]).contains("/login"));
    assert!(eref.ok(&["tab", "new", &site.url("/frame")]).contains("button[Pay]"));

    eref.ok(&["close"]);
    let urls = chrome.hands.urls();
    assert!(urls.contains(&site.url("/shop")) && !urls.contains(&site.url("/frame")), "{urls:?}");
    assert!(eref.ok(&["--extension", "tabs"]).contains("/shop"));
    assert!(
        eref.session("late").fails(&["--extension", "snapshot"], "NO_PAGE").contains("other sessions hold")
    );
    chrome.in_popup("document.querySelector('#stop').click()");
    chrome.wait_until_shown("#others", "/shop");
    eref.fails(&["--extension", "snapshot"], "BROWSER_NO_CAPABLE_CLIENT");
}

#[test]
fn the_popup_approves_and_a_dropped_connection_repeats_nothing() {
    // The click lasts until the server answers, which it does once the connection is gone.
    let page = "<input type=checkbox aria-label=Gift><button onclick=\"const call = new XMLHttpRequest();
                call.open('GET', '/order', false); call.send()\">Order</button>";
    let gate = Arc::new(Mutex::new(()));
    let (held, waited_for) = (gate.lock().unwrap(), gate.clone());
    let site = Site::html(page).route("/order", move |_| {
        drop(waited_for.lock());
        Response::html("")
    });
    let eref = Eref::new().config("[policy]\nconfirm = ['check']");
    let mut chrome = Chrome::paired(&eref);
    let tab = chrome.share(&site.url("/"));

    eref.fails(&["--extension", "check", "checkbox[Gift]"], "APPROVAL_REQUIRED");
    chrome.press("#approvals", "checkbox[Gift]", "allow");
    chrome.hands.wait_for(&chrome.popup, "approvals.hidden");
    eref.ok(&["--extension", "check", "checkbox[Gift]"]);
    assert_eq!(chrome.hands.eval(&tab, "document.querySelector('input').checked"), true);

    let order = ref_of(&eref.ok(&["snapshot"]), "button[Order]");
    let click = eref.spawn(&["click", &order, "--timeout", "100s"]);
    wait_until("the order is placed", || site.hits("/order") == 1);
    chrome.stop_worker();
    let told = click.finish().stderr;
    drop(held);
    assert!(
        told.contains("CONNECTION_FAILED: the extension disconnected") && told.contains("may have happened"),
        "{told}"
    );

    chrome.wait_until_shown("#state", "Connected");
    assert!(eref.ok(&["--extension", "snapshot"]).contains("button[Order]"));
    assert_eq!(site.hits("/order"), 1);
}

#[test]
fn a_tab_that_chrome_takes_away_is_explained_and_comes_back() {
    let site = Site::html("<button>Order</button>");
    let eref = Eref::new();
    let mut chrome = Chrome::paired(&eref);
    let tab = chrome.share(&site.url("/"));
    let order = ref_of(&eref.ok(&["--extension", "snapshot"]), "button[Order]");

    chrome.hands.go(&tab, "chrome://version");
    wait_until("the cause is named", || eref.run(&["snapshot"]).stderr.contains("Chrome refuses access"));
    chrome.hands.go(&tab, &site.url("/"));
    wait_until("the tab is back", || eref.ok(&["tabs"]).contains(&site.url("/")));
    eref.fails(&["click", &order], "REF_STALE");
    eref.ok(&["click", "button[Order]"]);
}
