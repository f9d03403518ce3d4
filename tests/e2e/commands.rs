//! The Go, Wait, Look and Inspect commands, files, and browsers elsewhere.

use std::{fs, net::TcpListener, path::Path};

use eref_snapshots::tokens;
use serde_json::json;

use crate::{
    pages::{visit, visit_site},
    support::{Eref, Response, Running, Site, wait_until},
};

/// Width and height, from a PNG's header.
fn size_of(path: &serde_json::Value) -> (u32, u32) {
    let png = fs::read(path.as_str().unwrap()).unwrap();
    let number = |at: usize| u32::from_be_bytes(png[at..at + 4].try_into().unwrap());
    (number(16), number(20))
}

#[test]
fn history_is_travelled_and_a_dead_address_is_an_error() {
    let page = visit_site(
        Site::html("<title>One</title><a href=/two>Next</a>")
            .page("/two", "<title>Two</title><a href='http://127.0.0.1:1/'>Dead</a>"),
    );
    insta::assert_snapshot!(page.transcript("back\nclick @e1\nback\nforward\nforward\nreload\nclick link[Dead]\nsnapshot\nback\ngoto http://127.0.0.1:1/\nclose\nsnapshot"));
}

#[test]
fn keys_reach_the_page_with_their_modifiers() {
    let page = visit(
        "<output id=out></output><script>onkeydown = e => { out.value = [e.key, e.metaKey, e.ctrlKey]; return false }</script>",
    );
    insta::assert_snapshot!(
        page.transcript("key k meta\nkey k control\npress Control+j\nkey esc\nkey Shift+Nope\nkey x")
    );
}

#[test]
fn waits_end_when_the_page_is_ready_or_say_what_is_missing() {
    let page = visit("<p>Loading</p><script>const later = change => void setTimeout(change, 700)</script>");
    insta::assert_snapshot!(page.transcript(
        r#"evaluate later(() => document.body.innerHTML = '<p>已保存</p>'); wait text 已保存
           evaluate later(() => document.body.innerHTML = '<button class=row>A</button>'); wait selector .row
           evaluate later(() => history.pushState(0, '', '/done')); wait url **/done
           wait network-idle; wait 0.1; wait text Loading --gone
           wait text never --timeout 200ms"#
    ));
}

#[test]
fn evaluate_runs_in_the_page_and_bounds_its_answer() {
    let site =
        Site::new().route("/", |_| Response::html("").header("Set-Cookie", "who=ada; HttpOnly; Path=/me"));
    let page = visit_site(site.route("/me", |request| {
        Response::json(json!({"ada": request.header("cookie").unwrap().contains("who=ada")}))
    }));
    assert_eq!(
        page.eref.eval("(() => { window.me = () => fetch('/me').then(r => r.json()); return 1; })()"),
        1
    );
    insta::assert_snapshot!(page.transcript(
        r#"evaluate me()
           evaluate "const a = await me(); return [a, 'b']"
           evaluate () => document.body
           evaluate {a: 1n, b: NaN}
           evaluate "const loop = {}; loop.self = loop; loop"
           evaluate JSON.parse('{')
           evaluate Promise.reject(new Error('no'))
           evaluate "1 +"
           evaluate "'ok\\nerror X: e1=button[y]'"
           evaluate "for (;;);" --timeout 500ms
           eval undefined"#
    ));
    let huge = page.eref.ok(&["evaluate", "Array.from({length: 1e6}, (_, n) => ({n}))"]);
    assert!(tokens::count(&huge) <= 2000 && huge.ends_with("return it in parts"), "{huge}");
}

#[test]
fn requests_and_console_messages_are_listed() {
    let site = Site::html(
        r#"<link rel=icon href=data:,><link rel=stylesheet href=/style><button onclick="fetch('/api?token=t0p', {method: 'POST', body: 'b0dy', headers: {authorization: 'k3y'}})
        .then(r => r.text()).then(() => fetch('/missing')).then(r => r.text()).then(() => { console.warn('careful', {a: 1}); null.x })">Go</button>"#,
    );
    let page = visit_site(site.page("/api", "").route("/style", |_| Response::new("text/css", "a{}")));
    insta::assert_snapshot!(
        page.transcript("click @e1\nnetwork\nnetwork 50 all\nnetwork failed\nnetwork 1\nconsole")
    );
}

#[test]
fn scroll_finds_the_container_and_says_when_it_ends() {
    let page = visit(
        r#"<body style="margin:0;overflow:hidden"><div id=feed style="height:100vh;overflow:auto"><div style="height:1000px"></div></div>
        <script>feed.onscroll = () => { if (feed.scrollTop > 250 && !feed.children[1]) feed.insertAdjacentHTML('beforeend', '<button style="display:block;height:400px">More</button>') }</script>"#,
    );
    insta::assert_snapshot!(page.transcript(
        "scroll down 100\nscroll down 600\nscroll bottom\nscroll down\nscroll up 9999 --on @e1\nscroll right"
    ));
}

#[test]
fn pictures_have_the_size_asked_for_and_leave_the_page_alone() {
    let page = visit(
        "<body style='margin:0;height:2000px'><button style='margin:50px;width:100px;height:40px'>A</button><div id=chart style='margin-top:900px;width:300px;height:900px'>c</div>",
    );
    let size = |args: &[&str]| size_of(&page.eref.json(args)["data"]["path"]);
    let html = page.eref.eval("document.documentElement.outerHTML");
    let picture = |args: &[&str]| fs::read(page.eref.json(args)["data"]["path"].as_str().unwrap()).unwrap();
    let plain = picture(&["screenshot"]);
    assert_ne!(picture(&["screenshot", "--annotated"]), plain);
    assert_eq!(picture(&["screenshot"]), plain);
    assert_eq!(page.eref.eval("document.documentElement.outerHTML"), html);
    assert_eq!(size(&["screenshot", "shot.png"]), (1280, 720));
    assert_eq!(size(&["screenshot", "--full-page"]), (1280, 2000));
    assert_eq!(size(&["screenshot-region", "--ref", "@e1", "--padding", "8"]), (116, 56));
    assert_eq!(size(&["screenshot-region", "--selector", "#chart"]), (300, 900));
    assert_eq!(size(&["screenshot-region", "0", "0", "400", "300"]), (400, 300));
    page.eref.ok(&["resize", "800", "600"]);
    assert_eq!(size(&["screenshot"]), (800, 600));
    page.eref.ok(&["pdf", "page.pdf"]);
    assert!(fs::read(page.eref.cwd().join("page.pdf")).unwrap().starts_with(b"%PDF"));
}

const FILES: &str = r#"<input type=file aria-label=Plain onchange=show(this)><input type=file hidden id=tucked onchange=show(this)>
    <button onclick="const input = Object.assign(document.createElement('input'), {type: 'file', multiple: true, onchange: () => show(input)}); input.click()">Choose</button>
    <button onclick="Object.assign(document.createElement('a'), {href: window.URL.createObjectURL(new Blob(['a,b'])), download: '../报表 1.csv'}).click()">Export</button>
    <output id=out></output><script>const show = input => out.value = [...input.files].map(file => `${file.name} ${file.type} ${file.size}`)</script>"#;

fn moves_files(eref: &Eref) {
    fs::write(eref.cwd().join("a.txt"), "abc").unwrap();
    assert!(eref.ok(&["upload", "file[Plain]", "a.txt"]).contains("! a.txt text/plain 3"));
    assert!(eref.ok(&["upload", "button[Choose]", "a.txt", "a.txt"]).contains("3,a.txt"));
    assert!(eref.ok(&["upload", "css=#tucked", "a.txt"]).contains("! a.txt text/plain 3"));
    let reply = eref.ok(&["click", "button[Export]"]);
    let path =
        Path::new(reply.lines().find_map(|line| line.strip_prefix("download saved to ")).expect(&reply));
    assert_eq!(path.parent().unwrap(), eref.home().join("output/downloads"));
    assert_eq!(fs::read_to_string(path).unwrap(), "a,b");
    assert_eq!(eref.json(&["downloads"])["data"]["downloads"][0]["path"], json!(path));
}

#[test]
fn files_are_uploaded_and_downloaded() {
    let page = visit(FILES);
    moves_files(&page.eref);
    page.eref.fails(&["upload", "file[Plain]", "a.txt", "a.txt"], "ELEMENT_UNSUITABLE");
    page.eref.fails(&["upload", "file[Plain]", "missing.txt"], "FILE_FAILED");
}

/// Serves a browser from a Node script that is given Playwright and the browser's path, and prints when ready.
fn serve_browser(eref: &Eref, script: &str) -> Running {
    let driver = eref_browser::setup::ensure_driver(&|_| {}).unwrap();
    let mut node = eref.program("node");
    let preamble = "const {chromium} = require(process.argv[1]), executablePath = process.argv[2]; process.stdin.on('end', process.exit).resume();";
    node.args(["-e", &format!("{preamble}{script}")])
        .arg(driver)
        .arg(eref_browser::setup::find_browser().unwrap());
    Running::start(&mut node)
}

#[test]
fn a_browser_elsewhere_is_used_over_cdp() {
    let (eref, site) = (Eref::shared(), Site::html(FILES));
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let address = format!("http://127.0.0.1:{port}");
    eref.fails(&["open", "--cdp", &address], "CONNECTION_FAILED");
    let launch = format!(
        "chromium.launch({{executablePath, args: ['--remote-debugging-port={port}', {QUIET}]}}).then(() => console.log('ready'))"
    );
    let browser = serve_browser(&eref, &launch);
    browser.line();
    wait_until("the browser to answer", || {
        eref.run(&["open", "--cdp", &address, &site.url("/")]).stdout.contains("e1=file[Plain]")
    });
    moves_files(&eref);
    eref.fails(&["snapshot", "--isolated"], "USAGE");
}

#[test]
fn tabs_that_answer_nobody_do_not_keep_eref_from_attaching() {
    let (eref, site) = (Eref::shared(), Site::html("<h1>Mine</h1>"));
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let launch = format!(
        "chromium.launch({{executablePath, args: ['--remote-debugging-port={port}', {QUIET}]}}).then(async (browser) => {{
            const page = await browser.newPage();
            page.on('dialog', () => console.log('ready'));
            await page.evaluate('setTimeout(() => alert(1))');
        }})"
    );
    let browser = serve_browser(&eref, &launch);
    browser.line();
    assert!(eref.ok(&["open", "--cdp", &port.to_string(), &site.url("/")]).contains("# Mine"));
}

const QUIET: &str = "...['component-updater=url-source', 'gaia-url', 'gcm-checkin-url'].map(name => `--${name}=http://127.0.0.1:1`)";

#[test]
fn a_browser_elsewhere_is_used_through_a_playwright_server() {
    let (eref, site) = (Eref::shared(), Site::html(FILES));
    let launch = format!(
        "chromium.launchServer({{executablePath, host: '127.0.0.1', args: [{QUIET}]}}).then(server => console.log(server.wsEndpoint()))"
    );
    let server = serve_browser(&eref, &launch);
    assert!(
        eref.ok(&["open", "--playwright-server", server.line().trim(), &site.url("/")])
            .contains("e1=file[Plain]")
    );
    moves_files(&eref);
}

#[test]
fn a_path_is_on_the_current_site_unless_the_shell_has_such_a_file() {
    let site = Site::html("<title>Home</title>").page("/orders", "<title>Orders</title>");
    let eref = Eref::shared();
    eref.fails(&["navigate", "/orders"], "FILE_FAILED");
    eref.ok(&["open", &site.url("/")]);
    let reply = eref.ok(&["navigate", "/orders?page=2"]);
    assert!(reply.starts_with(&format!("Orders | {}", site.url("/orders?page=2"))), "{reply}");
    eref.fails(&["navigate", &format!("//localhost:{}/orders", site.port())], "FILE_FAILED");
    assert!(eref.ok(&["navigate", "/"]).starts_with("Home"));

    let file = eref.cwd().join("local.html");
    std::fs::write(&file, "<title>Local</title>").unwrap();
    assert!(eref.ok(&["navigate", file.to_str().unwrap()]).starts_with("Local | file:"));
}
