//! Hand-over links, with a second browser as the person.

use std::{
    io::{Read, Write},
    net::TcpStream,
    process::Command,
};

use crate::support::{Eref, Response, Site, node24, npm_package, repository};

fn site() -> Site {
    let page = |name: &str| std::fs::read_to_string(repository("tests/pages/handover").join(name)).unwrap();
    Site::html(&page("check.html")).page("/popup", &page("popup.html"))
}

fn link_in(reply: &str) -> String {
    reply.lines().find(|line| line.contains("/eref/handover/")).unwrap().to_owned()
}

/// The status of the answer to a `GET`, or to a `POST` if there is a body.
fn status(url: &str, visitor: &str, body: &str) -> u16 {
    let (host, path) = url.trim_start_matches("http://").split_once('/').unwrap();
    let (method, length) = (if body.is_empty() { "GET" } else { "POST" }, body.len());
    let (mut stream, mut answer) = (TcpStream::connect(host).unwrap(), String::new());
    let headers =
        format!("Host: {host}\r\nConnection: close\r\nX-Visitor: {visitor}\r\nContent-Length: {length}");
    write!(stream, "{method} /{path} HTTP/1.1\r\n{headers}\r\n\r\n{body}").unwrap();
    stream.read_to_string(&mut answer).unwrap();
    answer.split(' ').nth(1).unwrap().parse().unwrap()
}

fn live(link: &str) -> String {
    link.replace("/handover/", "/live/")
}

/// With `EREF_TEST_PICTURES`, that folder gets pictures of what the person sees.
fn a_person_solves_it_on(device: &str) {
    npm_package("playwright-core");
    let (eref, site) = (Eref::shared(), site());
    assert!(eref.ok(&["open", &site.url("/")]).ends_with("which is for a person: `handover REASON`"));
    let link = link_in(&eref.ok(&["handover", "Solve the puzzle, and enter the code from your phone"]));
    let waiting = eref.spawn(&["wait", "handover", "--timeout", "110s"]);
    let person = Command::new(node24())
        .arg(repository("tests/e2e/handover/person.mjs"))
        .arg(eref_browser::setup::find_browser().unwrap())
        .args([&link, device])
        .args(std::env::var_os("EREF_TEST_PICTURES"))
        .output()
        .unwrap();
    assert!(person.status.success(), "{}", String::from_utf8_lossy(&person.stderr));
    let reply = waiting.finish().stdout;
    assert!(reply.contains("# Welcome, 李娜"), "{reply}");
    assert_eq!(status(&link, "", ""), 404);
    let log = std::fs::read_to_string(eref.home().join("logs/actions.jsonl")).unwrap();
    assert!(log.lines().filter(|line| line.contains(&site.url("/"))).all(|line| !line.contains("李娜")));
    assert!(!log.contains(&link));
}

#[test]
fn a_person_solves_a_puzzle_at_a_desk() {
    a_person_solves_it_on("desktop");
}

#[test]
fn a_person_solves_a_puzzle_on_a_phone() {
    a_person_solves_it_on("phone");
}

#[test]
fn the_agent_is_shut_out_and_a_link_serves_one_browser_once() {
    let (eref, site) = (Eref::shared(), site());
    eref.ok(&["open", &site.url("/")]);
    eref.fails(&["wait", "handover"], "USAGE");
    let reply = eref.fails(&["run", "fill input[Name] Ada; handover Solve it; wait handover"], "USAGE");
    assert!(!reply.contains("input[Name]="), "{reply}");
    let link = link_in(&reply);
    for command in [
        "snapshot",
        "screenshot",
        "click button[Verify]",
        "evaluate 1",
        "wait text Harbour",
        "network",
        "back",
    ] {
        eref.fails(&["run", command], "WINDOW_RELEASED");
    }
    let (other, target) = (eref.session("handover-other"), link.clone());
    let site = site.route("/hop", move |_| Response::redirect(&target));
    other.fails(&["open", &link], "POLICY_BLOCKED");

    // A chat's preview fetches the page, which does not use the link up.
    assert_eq!(status(&link, "preview", ""), 200);
    assert!(eref.fails(&["wait", "handover", "--timeout", "200ms"], "TIMEOUT").contains("nobody has opened"));
    let wrong = format!("{}0", live(&link));
    assert_eq!([status(&format!("{wrong}/0"), "ada", ""), status(&wrong, "ada", "[]")], [404, 404]);
    assert_eq!(status(&format!("{}/0", live(&link)), "ada", ""), 200);
    assert_eq!(status(&format!("{}/0", live(&link)), "bob", ""), 409);
    assert_eq!(status(&live(&link), "bob", r#"[{"kind": "done"}]"#), 409);
    assert!(!other.run(&["open", &site.url("/hop")]).stdout.contains("another browser"));
    other.fails(&["snapshot"], "POLICY_BLOCKED");

    assert_eq!(status(&live(&link), "ada", r#"[{"kind": "cancel"}]"#), 200);
    assert_eq!(status(&format!("{}/0", live(&link)), "ada", ""), 404);
    let reply = eref.fails(&["wait", "handover"], "CANCELLED");
    assert!(reply.contains("pressed Cancel") && reply.contains("input[Name]=\"Ada\""), "{reply}");

    let link = link_in(&eref.ok(&["handover", "Solve it", "--for", "1s"]));
    assert!(eref.fails(&["wait", "handover"], "CANCELLED").contains("ran out"));
    assert_eq!(status(&link, "", ""), 404);
    let link = link_in(&eref.ok(&["handover", "Solve it"]));
    eref.ok(&["close"]);
    assert_eq!(status(&link, "", ""), 404);
}
