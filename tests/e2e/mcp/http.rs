//! The streamable HTTP transport.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    os::unix::fs::PermissionsExt,
};

use serde_json::json;

use super::{cancel_a_batch, client::Client, shop};
use crate::support::{Eref, Running, Site, signal, wait_until};

/// The server and its `IP:PORT`.
fn serve(eref: &Eref, flags: &[&str]) -> (Running, String) {
    let server = eref.spawn(&[&["mcp", "--http", "0"], flags].concat());
    let announcement = server.error_line();
    let address = announcement.split('/').nth(2).unwrap_or(&announcement).to_owned();
    (server, address)
}

#[test]
fn each_client_has_a_session_of_its_own() {
    let (eref, site) = (Eref::shared().env("EREF_MCP_TOKEN", "open-sesame"), shop());
    let (server, address) = serve(&eref, &["--session", "over-http"]);
    let settings = json!({"url": format!("http://{address}/mcp"), "token": "open-sesame"});
    let [mut first, mut second] = [(); 2].map(|()| Client::connect(&eref, settings.clone()));

    first.command(["open", &site.url("/login.html")]);
    assert!(second.command(["open", &site.url("/orders")]).contains("e1=link[导出]"));
    assert!(first.command("fill @e1 ada; fill @e2 secret; click @e5").contains("欢迎，ada"));
    assert_eq!(second.command("get title"), "订单");
    cancel_a_batch(&mut second, &site);

    let sessions = || eref.ok(&["windows"]).matches("over-http-").count();
    assert_eq!(sessions(), 2);
    first.close();
    wait_until("the first session is closed", || sessions() == 1);
    signal(server.pid(), "TERM");
    assert_eq!(server.finish().status, 0);
    assert_eq!(sessions(), 0);
}

#[test]
fn a_request_needs_the_token_and_an_allowed_origin() {
    let eref = Eref::new();
    let (_server, address) = serve(&eref, &["--allow-origin", "http://localhost:5173"]);
    assert!(address.starts_with("127.0.0.1:"), "{address}");
    let file = eref.home().join("keys/mcp-token");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    let token = format!("Authorization: Bearer {}\r\n", fs::read_to_string(&file).unwrap().trim());

    let status = |host: &str, headers: &str| {
        let body = initialization();
        let request = format!(
            "POST /mcp HTTP/1.1\r\nHost: {host}\r\n{headers}Accept: application/json, text/event-stream\r\n\
             Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let mut stream = TcpStream::connect(&address).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        BufReader::new(stream).lines().next().unwrap().unwrap()[9..12].to_owned()
    };
    assert_eq!(status(&address, &token), "200");
    assert_eq!(status(&address, ""), "401");
    assert_eq!(status(&address, "Authorization: Bearer guess\r\n"), "401");
    assert_eq!(status(&address, &format!("{token}Origin: http://localhost:5173\r\n")), "200");
    assert_eq!(status(&address, &format!("{token}Origin: http://localhost:8000\r\n")), "403");
    assert_eq!(status(&address, &format!("{token}Origin: null\r\n")), "403");
    assert_eq!(status("rebound.example", &token), "403");

    assert!(eref.fails(&["mcp", "--http", &address], "CONNECTION_FAILED").contains("another port"));
}

#[test]
fn only_a_page_of_an_allowed_origin_gets_through_its_preflight() {
    let eref = Eref::shared().env("EREF_MCP_TOKEN", "open-sesame");
    let [allowed, other] = [(); 2].map(|()| Site::html("<title>Client</title>"));
    let (_server, address) = serve(&eref, &["--allow-origin", &allowed.url("/")]);
    let initialize = |site: &Site, token: &str| {
        let request = json!({
            "method": "POST",
            "headers": {
                "Authorization": format!("Bearer {token}"),
                "Content-Type": "application/json",
                "Accept": "application/json, text/event-stream",
            },
            "body": initialization(),
        });
        eref.ok(&["open", &site.url("/"), "--quiet"]);
        eref.eval(&format!(
            "fetch('http://{address}/mcp', {request})
                .then(answer => [answer.status, answer.headers.has('mcp-session-id')], () => 'blocked')"
        ))
    };
    assert_eq!(initialize(&allowed, "open-sesame"), json!([200, true]));
    assert_eq!(initialize(&allowed, "guess"), json!([401, false]));
    assert_eq!(initialize(&other, "open-sesame"), "blocked");
}

fn initialization() -> String {
    let client = json!({"name": "test", "version": "1"});
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}).to_string()
}
