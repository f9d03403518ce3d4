//! Domain, script and file rules, with one loopback host allowed and one denied.

use std::{
    fs,
    io::Write,
    net::{TcpListener, TcpStream, UdpSocket},
    os::unix::fs::symlink,
};

use serde_json::{Value, json};

use crate::support::{Eref, Response, Running, Site, ref_of, wait_until};

/// The denied name lies under an allowed wildcard, which is the harder case.
const RULES: &str = "[policy]
allow_domains = ['127.0.0.1', '*.localhost']
deny_domains = ['denied.localhost']
";

/// A server that notices a mere connection, and a mere datagram.
struct Tripwire {
    tcp: TcpListener,
    udp: UdpSocket,
}

impl Tripwire {
    fn new() -> Self {
        let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        tcp.set_nonblocking(true).unwrap();
        udp.set_nonblocking(true).unwrap();
        Self { tcp, udp }
    }

    fn host(&self) -> String {
        format!("denied.localhost:{}", self.tcp.local_addr().unwrap().port())
    }

    #[track_caller]
    fn assert_untouched(&self, by: &str) {
        assert!(self.tcp.accept().is_err() && self.udp.recv(&mut [0; 64]).is_err(), "reached by {by}");
    }
}

/// A script that asks `host` for something in every way that a page can, and waits for the answers.
fn page_requests(host: &str) -> String {
    format!(
        r#"async () => {{
        const url = path => 'http://{host}/' + path;
        const add = (tag, fields) => new Promise(done =>
            document.body.append(Object.assign(document.createElement(tag), fields, {{onload: done, onerror: done}})));
        const socket = path => `new Promise(done => new WebSocket('ws://{host}/${{path}}').onclose = () => done(0))`;
        const inWorker = code => new Promise(done =>
            new Worker(URL.createObjectURL(new Blob([`${{code}}.then(() => postMessage(0))`]))).onmessage = done);
        const ask = (port, path) => new Promise(done => {{
            const channel = new MessageChannel();
            channel.port1.onmessage = done;
            port.postMessage(url(path), [channel.port2]);
        }});
        navigator.sendBeacon(url('beacon'));
        add('link', {{rel: 'preconnect', href: url('')}});
        // A refused frame fires no event.
        add('iframe', {{src: url('frame')}});
        await navigator.serviceWorker.register('/worker.js');
        await Promise.allSettled([
            fetch(url('fetch'), {{mode: 'no-cors'}}),
            fetch('/to?' + url('hop'), {{mode: 'no-cors'}}),
            add('img', {{src: url('image')}}),
            add('script', {{src: url('script')}}),
            add('link', {{rel: 'prefetch', href: url('prefetch')}}),
            eval(socket('socket')),
            inWorker(`fetch('${{url('worker')}}').catch(() => {{}})`),
            inWorker(socket('worker-socket')),
            ask(new SharedWorker('/worker.js').port, 'shared-worker'),
            ask((await navigator.serviceWorker.ready).active, 'service-worker'),
        ]);
    }}"#
    )
}

fn allowed_site(denied_url: &str) -> Site {
    let worker = "onmessage = e => fetch(e.data).catch(() => {}).then(() => e.ports[0].postMessage(0));
                  onconnect = e => e.ports[0].onmessage = onmessage";
    Site::html(&format!(
        "<title>Allowed</title><a href='{denied_url}'>Link</a> <a href='/to?/to?{denied_url}'>Hops</a>
         <a href='{denied_url}' target=_blank>Blank</a> <a href='/to?{denied_url}' download>Download</a>
         <button onclick=\"window.open('{denied_url}')\">Popup</button>
         <form method=post action='{denied_url}'><button>Send</button></form>"
    ))
    .route("/to", |request| Response::redirect(&request.query))
    .route("/worker.js", move |_| Response::new("text/javascript", worker))
}

#[test]
fn a_denied_host_gets_no_connection() {
    let denied = Tripwire::new();
    let (host, url) = (denied.host(), format!("http://{}/", denied.host()));
    let site = allowed_site(&url);
    let eref = Eref::new().config(RULES);
    eref.ok(&["open", &site.url("/")]);

    let spellings = [
        host.clone(),
        url.to_uppercase(),
        url.replace(".localhost", ".localhost."),
        url.replace("denied", "ｄｅｎｉｅｄ"),
        format!("http://127.0.0.1@{host}/"),
        url.replace("denied.", ""),
        site.url(&format!("/to?/to?{url}")),
    ];
    for spelling in &spellings {
        eref.fails(&["navigate", spelling], "POLICY_BLOCKED");
        denied.assert_untouched(spelling);
    }
    eref.fails(&["tab", "new", &url], "POLICY_BLOCKED");

    for target in
        ["link[Link]", "link[Hops]", "button[Send]", "link[Blank]", "button[Popup]", "link[Download]"]
    {
        eref.ok(&["open", &site.url("/")]);
        let output = eref.run(&["click", target]).to_string();
        denied.assert_untouched(target);
        assert!(
            target == "link[Download]" || output.contains("deny_domains"),
            "{target} is silent:\n{output}"
        );
    }

    // Each of these requests does arrive where it is allowed.
    let control = Site::new();
    let paths = "beacon fetch hop image script prefetch frame socket worker worker-socket shared-worker service-worker";
    eref.ok(&["open", &site.url("/")]);
    eref.ok(&["--timeout", "2m", "evaluate", &page_requests(&format!("other.localhost:{}", control.port()))]);
    for path in paths.split(' ') {
        wait_until(path, || control.hits(&format!("/{path}")) > 0);
    }
    let stun = format!(
        "const call = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{}'}}]}});
         call.createDataChannel(''); call.setLocalDescription(); 0",
        denied.udp.local_addr().unwrap()
    );
    for (session, flags) in [("stored", &[][..]), ("isolated", &["--isolated"])] {
        let eref = eref.session(session);
        eref.ok(&[flags, &["open", &site.url("/")]].concat());
        eref.eval(&stun);
        eref.ok(&["--timeout", "2m", "evaluate", &page_requests(&host)]);
        denied.assert_untouched(session);
    }
}

#[test]
fn an_edit_of_the_config_applies_at_once_and_a_typo_stops_everything() {
    let site = Site::html("<button>Go</button>");
    let url = format!("http://denied.localhost:{}/", site.port());
    let eref = Eref::new().config("[policy]\nallow_domains = ['*.localhost']");
    let button = ref_of(&eref.ok(&["open", &url]), "button[Go]");

    let eref = eref.config(RULES);
    for command in [&["click", &button][..], &["snapshot"], &["text"], &["screenshot"], &["evaluate", "1"]] {
        eref.fails(command, "POLICY_BLOCKED");
    }
    eref.run(&["refresh"]);
    assert_eq!(site.hits("/"), 1);

    let eref = eref.config("[policy]\n\ndeny_domain = ['denied.localhost']");
    assert!(eref.fails(&["navigate", &url], "CONFIG_INVALID").contains("config.toml line 3"));

    let eref = eref.config("[policy]\nevaluate = false");
    eref.ok(&["navigate", &url]);
    eref.fails(&["evaluate", "1"], "POLICY_BLOCKED");
    eref.fails(&["navigate", "javascript:alert(1)"], "POLICY_BLOCKED");
    eref.fails(&["navigate", "data:text/html,<script>alert(1)</script>"], "POLICY_BLOCKED");
    eref.ok(&["click", "button[Go]"]);
}

#[test]
fn rules_hold_in_an_attached_browser_and_their_gaps_are_announced() {
    let (site, denied) = (Site::html("<title>Allowed</title>"), Site::new());
    let url = format!("http://denied.localhost:{}/", denied.port());
    let site = site.route("/to", |request| Response::redirect(&request.query));
    let eref = Eref::new().config(RULES);
    let profile = eref.cwd().join("profile");
    let _browser = Running::start(
        eref.program(eref_browser::setup::find_browser().unwrap())
            .args([
                "--headless",
                "--no-sandbox",
                "--remote-debugging-port=0",
                "--disable-background-networking",
                "--no-first-run",
                "about:blank",
            ])
            .arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE *.localhost")
            .arg(format!("--user-data-dir={}", profile.display())),
    );
    let port =
        || fs::read_to_string(profile.join("DevToolsActivePort")).ok()?.lines().next()?.parse::<u16>().ok();
    wait_until("the browser listens", || {
        port().is_some_and(|port| TcpStream::connect(("127.0.0.1", port)).is_ok())
    });

    // Attaching can time out while the browser is still starting its first tab.
    let address = format!("http://127.0.0.1:{}", port().unwrap());
    let mut tries = (0..3).map(|_| eref.run(&["--cdp", &address, "open", &site.url("/")]));
    let opened = tries.find(|output| !output.stderr.contains("CONNECTION_FAILED")).unwrap().to_string();
    assert!(opened.contains("WebSocket"), "{opened}");
    assert_eq!(
        eref.eval(&format!("fetch('/to?{url}', {{mode: 'no-cors'}}).catch(() => 'refused')")),
        "refused"
    );
    eref.fails(&["navigate", &site.url(&format!("/to?{url}"))], "POLICY_BLOCKED");
    assert!(denied.requests().is_empty());
}

/// An agent's tool, over MCP.
struct Agent(Running);

impl Agent {
    fn start(eref: &Eref) -> Self {
        let mut agent = Self(eref.spawn(&["mcp"]));
        let client = json!({"name": "test", "version": "1"});
        agent.call(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        );
        writeln!(agent.0.stdin(), "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))
            .unwrap();
        agent
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let request = json!({"jsonrpc": "2.0", "id": fastrand::u32(..), "method": method, "params": params});
        writeln!(self.0.stdin(), "{request}").unwrap();
        serde_json::from_str(&self.0.line()).unwrap()
    }

    #[track_caller]
    fn gets(&mut self, command: &[&str], expected: &str) -> String {
        let answer =
            self.call("tools/call", json!({"name": "browser_tool", "arguments": {"command": command}}));
        let text = answer["result"]["content"].to_string();
        assert!(text.contains(expected), "{command:?} should give {expected}: {answer}");
        text
    }
}

#[test]
fn an_agent_is_kept_from_local_files_and_cannot_approve() {
    let eref = Eref::new();
    let (root, private) = (eref.cwd().join("root"), eref.cwd().join("private.html"));
    fs::create_dir(&root).unwrap();
    fs::write(root.join("report.txt"), "report").unwrap();
    fs::write(&private, "<h1>Confidential</h1>").unwrap();
    symlink(&private, root.join("link.html")).unwrap();
    let eref =
        eref.config(&format!("[policy]\nupload_roots = ['{}']\nconfirm = ['refresh']", root.display()));
    let (private, private_url) = (private.to_str().unwrap(), format!("file://{}", private.display()));
    let site = Site::html(
        "<title>Form</title><input type=file aria-label=File onchange='document.title = this.value'>",
    )
    .route("/to", |request| Response::redirect(&request.query));
    let mut agent = Agent::start(&eref);

    agent.gets(&["open", private], "POLICY_BLOCKED");
    agent.gets(&["open", &site.url("/")], "Form");
    // With a page open, a path is one of its site, whether or not the machine has such a file.
    agent.gets(&["navigate", private], "Not found");
    agent.gets(&["navigate", "/"], "Form");
    for address in ["./private.html", &private_url, &format!("view-source:{private_url}"), "chrome://version"]
    {
        agent.gets(&["navigate", address], "POLICY_BLOCKED");
        agent.gets(&["tab", "new", address], "POLICY_BLOCKED");
    }
    for file in [private, "link.html", "../private.html"] {
        agent.gets(&["upload", "css=input", file], "POLICY_BLOCKED");
    }
    agent.gets(&["upload", "css=input", "report.txt"], "ok");
    agent.gets(&["get", "title"], "report.txt");

    for file in [private, "../config.toml"] {
        agent.gets(&["pdf", file], "POLICY_BLOCKED");
        agent.gets(&["screenshot", file], "POLICY_BLOCKED");
    }
    agent.gets(&["pdf", "forms/page.pdf"], "page.pdf");
    assert!(fs::read(eref.agents_file("forms/page.pdf")).unwrap().starts_with(b"%PDF"));

    agent.gets(&["refresh"], "APPROVAL_REQUIRED");
    let waiting = eref.json(&["approve"]);
    agent.gets(&["approve", waiting["data"][0]["id"].as_str().unwrap()], "error");
    agent.gets(&["refresh"], "APPROVAL_REQUIRED");

    let redirected = agent.gets(&["navigate", &site.url(&format!("/to?{private_url}"))], "error");
    assert!(!redirected.contains("Confidential"));
    assert!(
        eref.ok(&["open", "private.html"]).contains("Confidential"),
        "the shell has the run of the machine"
    );
}

#[test]
fn requests_past_a_limit_are_refused() {
    use eref_browser::limits::{BATCH_STEPS, COMMAND_BYTES, REPLY_BYTES};
    let eref = Eref::shared();
    let site = Site::html("<input aria-label=Note>");
    eref.ok(&["open", &site.url("/")]);
    for steps in
        ["refresh\n".repeat(BATCH_STEPS + 1), format!("fill input[Note] {}", "x".repeat(COMMAND_BYTES + 1))]
    {
        fs::write(eref.cwd().join("steps"), steps).unwrap();
        eref.fails(&["run", "--file", "steps"], "INPUT_TOO_LARGE");
    }
    let output = eref.run(&["--timeout", "2m", "evaluate", &format!("'x'.repeat({REPLY_BYTES} + 1)")]);
    assert!(output.stdout.len() <= REPLY_BYTES, "{}", output.stderr);
    assert_eq!((site.hits("/"), eref.eval("document.querySelector('input').value")), (1, json!("")));
}

#[test]
fn tabs_and_sessions_are_limited() {
    use eref_browser::limits::{SESSIONS, TABS_PER_SESSION};
    let eref = Eref::new();
    // Pages that one script opens share a process, which keeps this cheap.
    eref.ok(&["open", &Site::html("").url("/")]);
    eref.ok(&[
        "--timeout",
        "2m",
        "evaluate",
        &format!("for (let n = 0; n < {TABS_PER_SESSION}; n++) open()"),
    ]);
    wait_until("the tabs are full", || eref.ok(&["tabs"]).contains(&format!("tab {TABS_PER_SESSION} ")));
    eref.fails(&["tab", "new"], "LIMIT_REACHED");

    let _busy: Vec<_> =
        (0..SESSIONS).map(|n| eref.spawn(&["--session", &n.to_string(), "wait", "10m"])).collect();
    wait_until("the sessions are full", || {
        eref.run(&["--session", "late", "tabs"]).stderr.contains("LIMIT_REACHED")
    });
}
