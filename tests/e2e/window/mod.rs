//! Windows, and the profile behind them.

#[cfg(target_os = "linux")]
mod screen;
#[cfg(target_os = "linux")]
mod visible;

use crate::support::{Eref, Response, Site};

/// `/in` sets a session cookie, which `/` shows.
fn site_with_login() -> Site {
    Site::new()
        .route("/in", |_| Response::redirect("/").header("Set-Cookie", "user=ada; HttpOnly"))
        .route("/", |request| {
            Response::html(format!("<h1>{}</h1>", request.header("cookie").unwrap_or("nobody")))
        })
}

#[test]
fn logins_outlive_close_and_the_daemon() {
    let (eref, site) = (Eref::new(), site_with_login());
    eref.ok(&["open", &site.url("/in")]);
    eref.ok(&["run", "close; wait 1"]);
    assert!(eref.ok(&["open", &site.url("/")]).contains("# user=ada"));
    eref.ok(&["shutdown"]);
    assert_eq!(eref.ok(&["windows"]), "no windows");
    assert!(eref.ok(&["open", &site.url("/")]).contains("# user=ada"));
    assert_eq!(site.hits("/"), 3, "a tab from before was loaded again");
    assert!(eref.session("private").ok(&["--isolated", "open", &site.url("/")]).contains("# nobody"));
}

#[cfg(target_os = "linux")]
#[test]
fn an_agent_cannot_read_the_desktops_clipboard() {
    let (screen, site) = (screen::Screen::bare(), Site::html("<input aria-label=Note autofocus>"));
    let eref = Eref::new().env("DISPLAY", &screen.display);
    let mut agent = crate::mcp::client::Client::stdio(&eref, &["--headed"]);
    agent.command(format!("open {}; permit geolocation", site.url("/")));
    for command in ["permit clipboard", "key Control+v", "key Insert shift"] {
        agent.refused(command, "POLICY_BLOCKED");
    }
    std::fs::write(eref.home().join("config.toml"), "policy.expose_clipboard = true").unwrap();
    agent.command("permit clipboard");
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_display_the_page_stays_and_the_error_says_what_to_do() {
    let (eref, site) = (Eref::shared(), Site::html("<input aria-label=Note>"));
    eref.fails(&["focus"], "NO_PAGE");
    eref.ok(&["run", &format!("open {}; fill input[Note] kept", site.url("/"))]);
    for command in [&["focus"][..], &["release"], &["open", "--foreground"]] {
        assert!(eref.fails(command, "NO_DISPLAY").contains("--remote"));
    }
    eref.ok(&["hide"]);
    assert_eq!(eref.ok(&["get", "value", "@e1"]), "kept");
}
