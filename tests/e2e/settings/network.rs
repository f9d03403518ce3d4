//! Self-signed sites, HTTP authentication and proxies.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::{Eref, Received, Response, Running, Site, repository};

const FETCH: &str = "fetch('/api').then(response => response.status)";

fn basic(credentials: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(credentials))
}

fn for_ada(request: &Received) -> Response {
    if request.header("authorization") == Some(&basic("ada:苔moss@1")) {
        return Response::html("<title>Inside</title>");
    }
    Response::html("Who are you?").status(401).header("WWW-Authenticate", "Basic realm=wiki, charset=UTF-8")
}

fn wiki() -> Site {
    Site::new().route("/wiki/", for_ada).route("/api", for_ada)
}

#[test]
fn a_password_in_an_address_logs_in_and_is_shown_nowhere() {
    let (eref, site, stranger) = (Eref::shared(), wiki(), wiki());
    let away = stranger.url("/wiki/");
    let site = site.route("/away", move |_| Response::redirect(&away));
    let with = |credentials: &str, path| site.url(path).replace("://", &format!("://{credentials}@"));
    let mut said = eref.fails(&["open", &site.url("/wiki/")], "NAVIGATION_FAILED");
    assert!(said.contains("http_credentials"), "{said}");
    said += &eref.fails(&["open", &with("ada:wrong-moss", "/wiki/")], "NAVIGATION_FAILED");
    said += &eref.fails(&["open", &with("ada:苔moss%401", "/away")], "NAVIGATION_FAILED");
    assert!(stranger.requests().iter().all(|request| request.header("authorization").is_none()));

    assert!(eref.ok(&["open", &with("ada:苔moss%401", "/wiki/")]).starts_with("Inside"));
    assert_eq!(eref.eval(FETCH), 200);
    for command in ["refresh", "tabs", "network", "log"] {
        said += &eref.ok(&["--json", command]);
    }
    assert!(!said.contains("moss"), "{said}");
    Eref::shared().fails(&["--isolated", "open", &site.url("/wiki/")], "NAVIGATION_FAILED");
}

#[test]
fn settings_open_a_self_signed_site_and_log_in_to_sites_and_proxies() {
    let (eref, site) = (Eref::new(), wiki());
    let mut openssl = eref.program("openssl");
    openssl.args("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=router".split(' '));
    assert!(openssl.args(["-keyout", "key.pem", "-out", "cert.pem"]).output().unwrap().status.success());
    let mut node = eref.program(eref_browser::setup::find_node().unwrap());
    let servers = Running::start(node.arg(repository("tests/e2e/settings/servers.mjs")));
    let (router, socks) = (format!("https://127.0.0.1:{}/", servers.line()), servers.line());

    let mut said = eref.fails(&["open", &router], "NAVIGATION_FAILED");
    assert!(said.contains("ERR_CERT_") && said.contains("ignore_https_errors = true"), "{said}");
    let login = site.url("").replace("://", "://ada:苔moss@1@");
    let settings = format!("[browser]\nignore_https_errors = true\nhttp_credentials = ['{login}']");
    let eref = eref.config(&settings);
    assert!(eref.ok(&["open", &router]).contains("Router"));
    assert!(eref.ok(&["open", &site.url("/wiki/")]).starts_with("Inside"));

    let for_bob = |request: &Received| match request.header("proxy-authorization") {
        Some(given) if given == basic("bob:p#1@") => Response::html("<title>Proxied</title>"),
        _ => Response::html("").status(407).header("Proxy-Authenticate", "Basic realm=office"),
    };
    let (page, api) = ("http://shop.localhost/", "http://shop.localhost/api");
    let proxy = Site::new().route(page, for_bob).route(api, for_bob);
    let through = |proxy: String| {
        format!("{settings}\nproxy = '{proxy}'\nproxy_bypass = ['127.0.0.1:{}']", site.port())
    };
    let eref = eref.config(&through(format!("http://bob:wrong-moss@127.0.0.1:{}", proxy.port())));
    said += &eref.fails(&["open", page], "NAVIGATION_FAILED");
    let eref = eref.config(&through(format!("http://bob:p#1@@127.0.0.1:{}", proxy.port())));
    assert!(eref.ok(&["open", page]).contains("Proxied"));
    assert_eq!(eref.eval(FETCH), 200);
    assert!(eref.ok(&["open", &site.url("/wiki/")]).starts_with("Inside"));
    assert!(
        site.requests().iter().all(|request| request.header("authorization") != Some(&basic("bob:p#1@")))
    );

    let rules = "[policy]\ndeny_domains = ['ads.localhost']";
    let eref = eref.config(&format!("{}\n{rules}", through(format!("socks5://bob:p#1@@127.0.0.1:{socks}"))));
    assert!(eref.ok(&["open", &router]).contains("Router"));
    assert_eq!(servers.line(), "carried");
    assert!(eref.ok(&["open", &site.url("/wiki/")]).starts_with("Inside"));
    said += &(eref.ok(&["log", "--json"]) + &eref.ok(&["doctor"]));
    assert!(!said.contains("moss") && !said.contains("p#1"), "{said}");
}
