//! Stored secrets: entered only at their origin, and shown nowhere.

use std::{fs, io::Write};

use crate::support::{Eref, Response, Site};

const PASSWORD: &str = "moss & lichen 雀 77";

fn store(eref: &Eref, value: &str, args: &[&str]) {
    let mut setting = eref.spawn(&[&["secret", "set"], args].concat());
    writeln!(setting.stdin(), "{value}").unwrap();
    let output = setting.finish();
    assert!(output.status == 0 && !output.stdout.contains(value), "{output}");
}

#[test]
fn a_secret_is_entered_at_its_origin_and_reaches_no_reply_picture_or_log() {
    let form = "<form action=/in><input aria-label=Phrase name=q oninput='console.log(value); echo.textContent = `is ${value}`'>
        <button>Go</button></form><p id=echo></p>";
    let site = Site::html(form).route("/in", |request| {
        let sent = url::form_urlencoded::parse(request.query.as_bytes()).next().unwrap().1;
        Response::html(format!("<title>{sent}</title><h1>Hello {sent}</h1>"))
    });
    let (eref, other) = (Eref::new(), format!("<iframe src={}></iframe>", site.localhost("/")));
    let site = site.page("/framed", &other);
    store(&eref, PASSWORD, &["shop", "--origin", &site.url("/login")]);
    let fill = ["fill", "input[Phrase]", "--secret", "shop"];

    for foreign in [site.localhost("/"), site.url("/framed")] {
        assert!(!eref.ok(&["open", &foreign]).contains("--secret"));
        assert!(eref.fails(&fill, "SECRET_REFUSED").contains("is in a page of http://localhost"));
    }
    assert!(
        eref.ok(&["open", &site.url("/")]).ends_with("note: `fill T --secret NAME` has shop for this site")
    );
    eref.fails(&["fill", "input[Phrase]", "--secret", "bank"], "SECRET_REFUSED");
    eref.eval("1");
    assert!(eref.fails(&fill, "SECRET_REFUSED").contains("a script has been run"));
    eref.ok(&["refresh"]);

    let mut said = eref.ok(&fill);
    let reads = [
        "snapshot --text",
        "snapshot --format aria",
        "text",
        "get value css=input",
        "console",
        "network",
        "tabs",
        "get url",
        "find lichen",
    ];
    for then in ["click button[Go]", "workflow save entry"] {
        for read in reads {
            said += &eref.json(&["run", "--timeout=1s", read]).to_string();
        }
        for leak in ["evaluate 1", "screenshot", "pdf a.pdf"] {
            eref.fails(&["run", leak], "SECRET_REFUSED");
        }
        said += &eref.ok(&["run", then]);
    }
    assert!(said.contains("Hello ***") && said.contains("fill input[Phrase] --secret shop"), "{said}");
    let log = fs::read_to_string(eref.home().join("logs/actions.jsonl")).unwrap();
    assert!(!said.contains("moss") && !log.contains("moss"), "{said}\n{log}");
    let sent = site.requests().into_iter().find(|request| request.path == "/in").unwrap().query;
    assert_eq!(url::form_urlencoded::parse(sent.as_bytes()).next().unwrap().1, PASSWORD);
}

#[test]
fn a_code_fills_a_row_of_boxes_and_a_command_or_variable_may_hold_the_value() {
    let boxes = "<input maxlength=1 size=1 name=d oninput='nextElementSibling?.focus()'>".repeat(6);
    let site = Site::html(&format!("<form action=/in><span>{boxes}</span><p><input aria-label=A name=a type=password><input aria-label=B name=b type=password><button>Go</button></form>"))
        .page("/in", "In");
    let (eref, origin) = (Eref::new().env("SHOP_KEY", "from-variable"), site.url("/"));
    store(&eref, "gezd gnbv gy3t qojq gezd gnbv gy3t qojq", &["code", "--origin", &origin, "--totp"]);
    eref.ok(&["secret", "set", "a", "--origin", &origin, "--command", "echo from-command; echo more"]);
    eref.ok(&["secret", "set", "b", "--origin", &origin, "--env", "SHOP_KEY"]);
    eref.ok(&["run", &format!("open {origin}; fill @e1 --secret code; fill input[A] --secret a; fill input[B] --secret b; click button[Go]")]);
    let sent = site.requests().into_iter().find(|request| request.path == "/in").unwrap().query;
    assert!(
        regex::Regex::new(r"^(d=\d&){6}a=from-command&b=from-variable$").unwrap().is_match(&sent),
        "{sent}"
    );

    assert_eq!(eref.ok(&["secret", "list"]).lines().count(), 3);
    eref.ok(&["secret", "remove", "code"]);
    assert!(!fs::read_to_string(eref.home().join("secrets.json")).unwrap().contains("gezd"));
    eref.fails(&["secret", "set", "c", "--origin", "shop.example"], "USAGE");
}
