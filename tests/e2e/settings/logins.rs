//! `cookies` and `state`.

use std::{fs, io::Write, os::unix::fs::PermissionsExt};

use serde_json::{Value, json};

use crate::support::{Eref, Response, Site};

fn shop() -> Site {
    Site::html("<h1>Shop</h1>").route("/login", |_| {
        Response::html("<script>localStorage.token = '令牌\"-42'</script>")
            .header("Set-Cookie", "sid=f3a9c1; HttpOnly")
    })
}

#[test]
fn cookies_are_listed_set_and_cleared_by_site() {
    let (eref, site) = (Eref::shared(), shop());
    eref.fails(&["--isolated", "cookies", "clear"], "USAGE");
    eref.ok(&["cookies", "set", "lang", "zh-hans", "--url", &site.localhost("/")]);
    eref.ok(&["open", &site.url("/login")]);
    eref.ok(&["cookies", "set", "theme", "dark-moss", "--same-site", "strict", "--expires", "4000000000"]);
    assert_eq!(eref.ok(&["cookies", "sid"]), r#""sid"="f3a9c1" "127.0.0.1/" httpOnly"#);
    assert_eq!(eref.json(&["cookies", "theme"])["data"]["cookies"][0]["sameSite"], "Strict");
    assert_eq!(eref.eval("document.cookie"), "theme=dark-moss");
    eref.fails(&["cookies", "set", "__Host-id", "1"], "VALUE_REJECTED");

    assert_eq!(eref.ok(&["cookies", "clear"]), "cleared 2 cookies");
    assert_eq!(eref.ok(&["cookies"]), "no cookies");
    assert_eq!(eref.ok(&["cookies", "--all"]), r#""lang"="zh-hans" "localhost/""#);
    eref.ok(&["cookies", "set", "lang", "zh", "--domain", ".例子.localhost"]);
    assert_eq!(eref.ok(&["cookies", "clear", "lang", "--domain", "例子.LocalHost"]), "cleared 1 cookie");
    let log = eref.ok(&["log", "--all", "--json"]);
    assert!(!log.contains("dark-moss") && !log.contains("f3a9c1"));
    assert!(
        eref.ok(&["log", "--as-workflow", "--all"])
            .contains("cookies set theme ${COOKIE_2} --expires 4000000000")
    );
}

#[test]
fn a_saved_state_logs_another_browser_in_and_takes_nothing_away() {
    let (eref, site) = (Eref::shared(), shop());
    eref.ok(&["--isolated", "run", &format!("open {}; open about:blank", site.url("/login"))]);
    assert!(
        eref.ok(&["state", "save", "auth.json"]).starts_with("1 cookie and the storage of 1 site saved to")
    );
    let file = eref.cwd().join("auth.json");
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    let saved = fs::read_to_string(&file).unwrap();
    let origins =
        json!([{"origin": site.url(""), "localStorage": [{"name": "token", "value": "令牌\"-42"}]}]);
    assert_eq!(serde_json::from_str::<Value>(&saved).unwrap()["origins"], origins);

    eref.ok(&["close"]);
    fs::write(&file, format!("\u{FEFF}{}", saved.replace('\n', "\r\n"))).unwrap();
    eref.ok(&["--isolated", "cookies", "set", "cart", "3", "--domain", "127.0.0.1"]);
    // The browser asks for an icon in its own time.
    let requests = || site.requests().into_iter().filter(|request| request.path != "/favicon.ico");
    let before = requests().count();
    eref.ok(&["state", "load", "auth.json"]);
    assert_eq!(requests().count(), before);
    eref.ok(&["open", &site.url("/")]);
    assert_eq!(requests().nth(before).unwrap().header("cookie"), Some("cart=3; sid=f3a9c1"));
    assert_eq!(eref.eval("localStorage.token"), "令牌\"-42");
    assert_eq!(eref.ok(&["tabs"]).lines().count(), 1);

    fs::write(&file, r#"{"cookies": "sid=f3a9c1"}"#).unwrap();
    assert!(!eref.fails(&["state", "load", "auth.json"], "FILE_FAILED").contains("f3a9c1"));
}

#[test]
fn an_agent_reaches_logins_only_where_the_policy_says_so() {
    let (eref, site) = (Eref::new(), shop());
    let mut mcp = eref.spawn(&["mcp"]);
    let mut send = |method: &str, params: Value| {
        writeln!(mcp.stdin(), "{}", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
            .unwrap();
        mcp.line()
    };
    let client = json!({"name": "test", "version": "1"});
    send("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
    let mut tool = |command: &str| {
        send("tools/call", json!({"name": "browser_tool", "arguments": {"command": command}}))
    };
    for command in ["cookies", "cookies clear --all", "state save a.json", "state load a.json"] {
        let refusal = tool(command);
        assert!(refusal.contains("POLICY_BLOCKED") && refusal.contains("expose_logins = true"), "{refusal}");
    }

    let policy = "[policy]\nexpose_logins = true\ndeny_domains = ['localhost']";
    let eref = eref.config(policy);
    assert!(tool(&format!("open {}; cookies", site.url("/login"))).contains("f3a9c1"));
    assert!(tool("cookies set a b --domain localhost").contains("POLICY_BLOCKED"));
    assert!(tool("state save ../a.json").contains("POLICY_BLOCKED"));
    assert!(tool("state save a.json; cookies clear; state load a.json; cookies").contains("f3a9c1"));
    assert!(eref.agents_file("a.json").exists());

    let _eref = eref.config(&format!("{policy}\nconfirm = ['cookies', 'permit']"));
    for command in ["cookies set sid moss-secret", "state load a.json", "permit clipboard"] {
        let held = tool(command);
        assert!(held.contains("APPROVAL_REQUIRED") && !held.contains("moss-secret"), "{held}");
    }
}
