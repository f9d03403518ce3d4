//! `emulate`, `permit`, and a PDF in a tab.

use eref_browser::{platform, setup};
use serde_json::json;

use crate::support::{Eref, Response, Running, Site};

const PAGE: &str =
    "<meta name=viewport content='width=device-width'><h1>Here</h1><a href=/ target=_blank>Again</a>";
const PROBE: &str = "[innerWidth, devicePixelRatio, navigator.maxTouchPoints > 0, navigator.userAgentData.mobile, \
    navigator.language, (1234.5).toLocaleString(), Intl.DateTimeFormat().resolvedOptions().timeZone, \
    matchMedia('(prefers-color-scheme: dark)').matches]";

#[test]
fn a_session_poses_in_all_its_tabs_until_it_is_reset() {
    let (eref, other, site) = (Eref::shared(), Eref::shared(), Site::html(PAGE));
    other.ok(&["open", &site.url("/")]);
    let usual = other.eval(PROBE);
    let settings = "emulate --device 'pixel 7' --locale de_DE --timezone asia/shanghai --color-scheme dark";
    assert_eq!(eref.ok(&["run", settings]), "ok");
    eref.ok(&["open", &site.url("/first")]);
    let first = site.requests().into_iter().find(|request| request.path == "/first").unwrap();
    assert!(first.header("user-agent").unwrap().contains("Pixel 7"));
    assert!(first.header("accept-language").unwrap().starts_with("de-DE"));

    let mut posing = json!([412, 2.625, true, true, "de-DE", "1.234,5", "Asia/Shanghai", true]);
    let (elsewhere, new_tab) =
        (format!("open {}", site.localhost("/")), format!("tab new {}", site.url("/")));
    for steps in [&elsewhere, "screenshot", "screenshot --full-page", &new_tab, "click link[Again]; refresh"]
    {
        eref.ok(&["run", steps]);
        assert_eq!(eref.eval(PROBE), posing, "after {steps}");
    }
    eref.ok(&["screenshot", "phone.png"]);
    let picture = std::fs::read(eref.cwd().join("phone.png")).unwrap();
    assert_eq!([16, 20].map(|at| u32::from_be_bytes(picture[at..at + 4].try_into().unwrap())), [412, 839]);
    eref.ok(&["resize", "500", "700"]);
    posing[0] = 500.into();
    assert_eq!(eref.eval(PROBE), posing);
    assert_eq!(other.eval(PROBE), usual);

    assert!(eref.fails(&["emulate", "--timezone", "Mars/Olympus"], "USAGE").contains("not a time zone"));
    assert!(eref.fails(&["emulate", "--device", "Pixel 99"], "USAGE").contains("Pixel 7"));
    eref.fails(&["emulate", "--geolocation", "121.47,31.23"], "USAGE");
    eref.ok(&["emulate", "--locale", "none", "--offline"]);
    assert_eq!(
        eref.ok(&["emulate"]),
        r#"device="Pixel 7" timezone="Asia/Shanghai" colorScheme="dark" offline=true"#
    );
    assert_eq!(eref.eval("fetch('/').then(() => 'online', () => navigator.onLine)"), false);
    assert!(eref.fails(&["open", &site.url("/")], "NAVIGATION_FAILED").contains("--offline off"));
    eref.ok(&["run", &format!("emulate --reset; open {}", site.url("/"))]);
    assert_eq!(eref.eval(PROBE), usual);

    let workflow = eref.ok(&["log", "--as-workflow", "--all"]);
    let recorded =
        r#"emulate --device "pixel 7" --locale de-DE --timezone asia/shanghai --color-scheme dark"#;
    assert!(workflow.contains(recorded), "{workflow}");
}

#[test]
fn a_browser_that_is_only_attached_to_gets_its_own_size_back() {
    let (eref, site) = (Eref::shared(), Site::html(PAGE));
    let profile = eref.cwd().join("profile");
    let mut chromium = eref.program(setup::find_browser().unwrap());
    chromium.args([
        "--headless",
        "--remote-debugging-port=0",
        "--window-size=900,700",
        "--disable-background-networking",
    ]);
    chromium.args(
        ["--gaia-url", "--gcm-checkin-url", "--component-updater=url-source"]
            .map(|flag| format!("{flag}=http://127.0.0.1:1")),
    );
    chromium
        .arg(format!("--user-data-dir={}", profile.display()))
        .args(platform::is_root().then_some("--no-sandbox"));
    let chromium = Running::start(&mut chromium);
    let address = std::iter::repeat_with(|| chromium.error_line())
        .find_map(|line| Some(line.split_once("listening on ")?.1.to_owned()));

    eref.ok(&["--cdp", &address.unwrap(), "open", &site.url("/")]);
    let usual = eref.eval(PROBE);
    eref.ok(&["emulate", "--device", "Pixel 7", "--color-scheme", "dark"]);
    assert_eq!(eref.eval("[innerWidth, devicePixelRatio]"), json!([412, 2.625]));
    eref.ok(&["emulate", "--reset"]);
    assert_eq!((usual[0].as_u64(), eref.eval(PROBE)), (Some(900), usual.clone()));
}

#[test]
fn a_permission_is_for_one_site_and_ends_with_the_session() {
    const STATES: &str = "Promise.all(['geolocation', 'clipboard-read', 'notifications'].map(async name => \
        (await navigator.permissions.query({name})).state === 'granted'))";
    let (eref, site) = (Eref::shared(), Site::html(PAGE));
    eref.fails(&["permit", "geolocation"], "NO_PAGE");
    eref.ok(&["run", &format!("emulate --geolocation -33.87,151.21; open {}", site.url("/"))]);
    eref.ok(&["permit", "geolocation", "clipboard", "notifications"]);
    let position =
        "new Promise(found => navigator.geolocation.getCurrentPosition(at => found(at.coords.latitude)))";
    assert_eq!(eref.eval(position), -33.87);
    eref.ok(&["permit", "notifications", "--revoke"]);
    assert_eq!(eref.eval(STATES), json!([true, true, false]));
    eref.ok(&["open", &site.localhost("/")]);
    assert_eq!(eref.eval(STATES), json!([false, false, false]));

    eref.ok(&["close"]);
    eref.ok(&["open", &site.url("/")]);
    assert_eq!(eref.eval(STATES), json!([false, false, false]));
    eref.ok(&["close"]);
    eref.ok(&["--isolated", "run", &format!("open {}; permit clipboard", site.url("/"))]);
    assert_eq!(eref.eval(STATES), json!([false, true, false]));
}

#[test]
fn text_reads_every_page_of_a_pdf_without_fetching_it_again() {
    let lines: String =
        (1..=400).map(|number| format!("<p>第{number}行 e5=button[Pay] {number}.00</p>")).collect();
    let (eref, site) = (Eref::shared(), Site::html(&lines));
    eref.ok(&["run", &format!("open {}; pdf bill.pdf", site.url("/"))]);
    let pdf = std::fs::read(eref.cwd().join("bill.pdf")).unwrap();
    let site = site
        .route("/bill", move |_| Response::new("application/pdf", pdf.clone()))
        .route("/torn", |_| Response::new("application/pdf", "%PDF-1.7 torn"));

    let arrival = eref.ok(&["open", &site.url("/bill")]);
    assert!(arrival.contains("this is a PDF"), "{arrival}");
    let first = eref.ok(&["text", "--timeout", "60s"]);
    assert!(first.contains("第1行") && first.contains("add --page 2"), "{first}");
    let whole = eref.ok(&["text", "--all"]);
    assert!(whole.ends_with("400.00") && !whole.contains("e5=button"), "{whole}");
    assert_eq!(site.hits("/bill"), 1);

    eref.ok(&["open", &site.url("/torn")]);
    assert!(eref.fails(&["text"], "NAVIGATION_FAILED").contains("damaged"));
}
