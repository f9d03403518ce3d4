//! Downloads and pictures: where they land, and how large they may be.

use std::{fs, net::TcpListener, path::Path, process::Command};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

use crate::{
    mcp::client::{Client, text},
    support::{Eref, Response, Running, Site, wait_until},
};

const INVOICES: &str = r#"<title>Invoices</title><a href=/may>May</a> <a href=/june target=_blank>June</a>
    <a href=/scan>Scan</a> <button onclick="setTimeout(() => location = '/may', 1500)">Prepare</button> <button>Idle</button>"#;
const SCAN: &str = r#"<svg xmlns="http://www.w3.org/2000/svg"/>"#;

fn invoices() -> Site {
    let attachment = |name: &'static str| {
        move |_: &_| {
            Response::new("text/csv", name)
                .header("Content-Disposition", &format!("attachment; filename={name}.csv"))
        }
    };
    let site = Site::html(INVOICES).route("/may", attachment("may")).route("/june", attachment("june"));
    site.route("/scan", |_| Response::new("image/svg+xml", SCAN))
}

fn downloads_every_kind(eref: &Eref) {
    let download = |args: &[&str]| {
        let reply = eref.json(&[&["download"], args].concat());
        let path = reply["data"]["path"].as_str().unwrap_or_else(|| panic!("{reply}")).to_owned();
        assert!(reply["text"].as_str().unwrap().contains(&format!("download saved to {path}")), "{reply}");
        (fs::read_to_string(&path).unwrap(), path)
    };
    let (content, path) = download(&["link[May]"]);
    assert_eq!(
        (&*content, Path::new(&path).parent().unwrap()),
        ("may", &*eref.home().join("output/downloads"))
    );
    assert_eq!(download(&["link[June]", "bills/6.csv"]).0, "june");
    assert_eq!(fs::read_to_string(eref.cwd().join("bills/6.csv")).unwrap(), "june");
    assert_eq!(download(&["button[Prepare]"]).0, "may");
    assert!(
        eref.fails(&["download", "button[Idle]", "--timeout", "1s"], "TIMEOUT").contains("no download began")
    );
    assert_eq!(download(&["link[Scan]"]).0, SCAN);
    assert_eq!(eref.json(&["downloads"])["data"]["downloads"].as_array().unwrap().len(), 4);
}

#[test]
fn download_waits_for_the_file_however_the_page_gives_it() {
    let (eref, site) = (Eref::shared(), invoices());
    eref.ok(&["open", &site.url("/")]);
    downloads_every_kind(&eref);
}

#[test]
fn over_cdp_the_owners_downloads_stay_the_owners() {
    let (eref, site) = (Eref::shared(), invoices());
    let (profile, folder) = (eref.cwd().join("profile"), eref.cwd().join("Downloads"));
    fs::create_dir_all(profile.join("Default")).unwrap();
    fs::write(
        profile.join("Default/Preferences"),
        json!({"download": {"default_directory": folder}}).to_string(),
    )
    .unwrap();
    // The owner's tab downloads once the site says so.
    let owners = "<script>const timer = setInterval(async () => {
        if (localStorage.go) { clearInterval(timer); location = '/june' } }, 100)</script>";
    let site = site.page("/owner", owners);
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut chromium = Command::new(eref_browser::setup::find_browser().unwrap());
    chromium.args(["--headless", "--no-sandbox", "--no-first-run", "--disable-background-networking"]);
    chromium.args([
        "--disable-background-timer-throttling",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]);
    chromium
        .args([format!("--remote-debugging-port={port}"), format!("--user-data-dir={}", profile.display())]);
    let _owner = Running::start(chromium.arg(site.url("/owner")));
    wait_until("the browser answers", || {
        eref.run(&["open", "--cdp", &format!("http://127.0.0.1:{port}"), &site.url("/")]).status == 0
    });

    eref.eval("localStorage.go = 1");
    wait_until("the owner has the file", || {
        fs::read_to_string(folder.join("june.csv")).is_ok_and(|it| it == "june")
    });
    assert_eq!(eref.ok(&["downloads"]), "no downloads");
    downloads_every_kind(&eref);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_picture_fits_a_model_and_an_empty_one_is_never_saved() {
    let page = |height: u32| {
        format!("<body style='margin:0;height:{height}px'><button style='width:90px;height:30px'>A</button>")
    };
    let (eref, site) = (Eref::shared(), Site::html(&page(8000)).page("/endless", &page(100_000)));
    let mut client = Client::connect(&eref, json!({}));
    let mut size = |command: String| {
        let result = client.call("browser_tool", json!({"command": command}));
        let picture = result["content"][1]["data"].as_str().unwrap_or_else(|| panic!("{result}"));
        let size = imagesize::blob_size(&BASE64_STANDARD.decode(picture).unwrap()).unwrap();
        (size.width, size.height, text(&result).to_owned())
    };
    let (width, height, said) = size(format!("open {} --quiet; screenshot --full-page", site.url("/")));
    assert_eq!((width, height), (320, 2000));
    assert!(said.contains("1280x8000 px, shown at 25%"), "{said}");
    assert!(matches!(size("screenshot".into()), (1280, 720, _)));
    assert!(matches!(size("screenshot-region button[A]".into()), (90, 30, _)));
    client.close();

    eref.ok(&["open", &site.url("/endless")]);
    eref.ok(&["resize", "200", "400"]);
    assert!(eref.fails(&["screenshot", "--full-page", "tall.jpg"], "LIMIT_REACHED").contains(".png"));
    assert!(!eref.cwd().join("tall.jpg").exists());
    eref.fails(&["screenshot-region", "1", "2"], "USAGE");
}

#[test]
fn a_huge_result_is_cut_in_the_page_and_its_script_runs_once() {
    let (eref, site) = (Eref::shared(), Site::html("<script>var runs = 0</script>"));
    eref.ok(&["open", &site.url("/")]);
    // Copied whole, a string of this length takes the driver longer than the step has.
    for script in [
        "'x'.repeat(2e8)",
        "const kept = 'a;b'; runs++; 'x'.repeat(2e8); ",
        "runs++; await Promise.resolve().then(() => { 0; return 'x'.repeat(2e8) }) // long; very",
        "Promise.resolve('x'.repeat(2e8))",
        "() => 'x'.repeat(2e8)",
    ] {
        let reply = eref.json(&["evaluate", script]);
        assert!(reply["text"].as_str().unwrap().ends_with("return it in parts"), "{script}");
        assert!((999_000..1_001_000).contains(&reply["data"].as_str().unwrap().len()), "{script}");
    }
    eref.fails(&["evaluate", "runs++; await new Response('{').json()"], "SCRIPT_FAILED");
    assert_eq!(eref.eval("if (!runs) runs = 9; function twice(n) { return 2 * n }"), json!(null));
    assert_eq!(eref.eval("[kept, twice(runs)]"), json!(["a;b", 6]));
    assert_eq!(eref.eval("'字'.repeat(400000)").as_str().unwrap().chars().count(), 400_000);
}
