//! Nobody acts as another: logins and files belong to an owner, and a live session keeps its user.

use std::fs;

use crate::{
    mcp::client::Client,
    support::{Eref, Response, Site},
};

/// Signs anyone in, by a cookie, local storage and IndexedDB, and says whom each of them names.
pub fn bank() -> Site {
    const DATABASE: &str = "const table = (mode) => new Promise((done) => {
        const opening = indexedDB.open('auth');
        opening.onupgradeneeded = () => opening.result.createObjectStore('users');
        opening.onsuccess = () => done(opening.result.transaction('users', mode).objectStore('users'));
    });";
    let form = "<form method=post action=/session><input name=user aria-label=User>
        <input type=password name=pw aria-label=Password><button>Sign in</button></form>";
    Site::new()
        .route("/login", move |request| match request.header("cookie") {
            Some(_) => Response::html(form),
            None => Response::html(form).header("Set-Cookie", "user=nobody"),
        })
        .route("/session", |request| {
            let body = String::from_utf8_lossy(&request.body).into_owned();
            let user = body.split(['=', '&']).nth(1).unwrap();
            let script = format!(
                "{DATABASE} localStorage.user = '{user}';
                table('readwrite').then((users) => users.put({{ name: '{user}' }}, 1).transaction.oncomplete = () => document.body.append('Welcome'))"
            );
            Response::html(format!("<body><script>{script}</script>")).header("Set-Cookie", &format!("user={user}; HttpOnly"))
        })
        .route("/me", |request| {
            let cookie = request.header("cookie").unwrap_or("user=nobody").replace("user=", "");
            Response::html(format!(
                "<body><script>{DATABASE} table('readonly').then((users) => users.get(1).onsuccess = (got) =>
                document.body.append(`I am {cookie}/${{localStorage.user}}/${{got.target.result?.name}}`))</script>"
            ))
        })
}

fn sign_in(site: &Site, user: &str) -> String {
    format!(
        "open {}; fill input[User] {user}; fill input[Password] pw-{user}; key Enter; wait text Welcome",
        site.url("/login")
    )
}

fn ask(site: &Site) -> String {
    format!("open {}; wait text 'I am'; text", site.url("/me"))
}

#[track_caller]
fn assert_is(reply: &str, user: &str) {
    assert!(reply.contains(&format!("I am {user}/{user}/{user}")), "not {user}: {reply}");
}

#[test]
fn live_sessions_keep_their_users_and_the_shell_its_latest_login() {
    let (site, eref) = (bank(), Eref::new());
    let [a, b, c] = ["a", "b", "c"].map(|name| eref.session(name));
    a.ok(&["run", &sign_in(&site, "jonas")]);
    assert_is(&b.ok(&["run", &ask(&site)]), "jonas");
    b.ok(&["run", &sign_in(&site, "priya")]);
    for _ in 0..2 {
        assert_is(&a.ok(&["run", &ask(&site)]), "jonas");
        assert_is(&b.ok(&["run", &ask(&site)]), "priya");
        eref.ok(&["shutdown"]);
    }
    assert_is(&c.ok(&["run", &ask(&site)]), "priya");

    let shared = Eref::new().config("policy.share_logins = true");
    let [a, b] = ["a", "b"].map(|name| shared.session(name));
    a.ok(&["run", &sign_in(&site, "jonas")]);
    b.ok(&["run", &sign_in(&site, "priya")]);
    assert_is(&a.ok(&["run", &ask(&site)]), "priya");
}

#[test]
fn mcp_clients_start_from_the_operators_login_and_keep_their_own() {
    let (site, eref) = (bank(), Eref::new());
    let client = |name: &str| Client::stdio(&eref, &["--session", name]);
    let mut visitor = client("visitor");
    visitor.command(format!("open {}", site.url("/login")));
    let mut clerk = client("clerk");
    clerk.command(sign_in(&site, "priya"));
    assert!(client("other").command(ask(&site)).contains("I am nobody/undefined/undefined"));
    assert!(eref.ok(&["run", &ask(&site)]).contains("I am nobody/undefined/undefined"));

    eref.ok(&["run", &sign_in(&site, "ada")]);
    assert!(visitor.command(ask(&site)).contains("I am nobody"));
    drop((visitor, clerk));
    eref.ok(&["shutdown"]);
    assert_is(&client("visitor").command(ask(&site)), "ada");
    assert_is(&client("clerk").command(ask(&site)), "priya");

    let listed = eref.ok(&["logins"]);
    let (owner, sites) = listed.split_once(": ").unwrap();
    assert_eq!(sites, "127.0.0.1");
    eref.ok(&["logins", "forget", owner]);
    assert_is(&client("clerk").command(ask(&site)), "ada");
}

#[test]
fn clients_never_overwrite_each_others_files() {
    let site =
        Site::html("<a href=/report?1>One</a> <a href=/report?2>Two</a>").route("/report", |request| {
            Response::new("text/csv", request.query.clone()).header("Content-Disposition", "attachment")
        });
    let eref = Eref::shared();
    let mut clients = ["a", "a", "b"].map(|name| Client::stdio(&eref, &["--session", name]));
    let links = ["One", "Two", "Two"];
    let paths = clients.iter_mut().zip(links).map(|(client, link)| {
        let reply = client.command(format!("open {}; download link[{link}] report.csv", site.url("/")));
        reply.lines().find_map(|line| line.strip_prefix("download saved to ")).expect(&reply).to_owned()
    });
    let paths: Vec<_> = paths.collect();
    assert_eq!(
        paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect::<Vec<_>>(),
        ["1", "2", "2"]
    );
    assert!(paths[1].ends_with("report-2.csv") && paths[2].ends_with("/report.csv"), "{paths:?}");
}

#[test]
fn headers_go_to_one_origin_even_through_a_redirect() {
    let other = Site::new().page("/pixel", "").page("/landing", "There");
    let landing = other.url("/landing");
    let site = Site::html(&format!("<img src={}><a href=/away>Away</a>", other.url("/pixel")))
        .route("/away", move |_| Response::redirect(&landing));
    let eref = Eref::shared();
    eref.ok(&["emulate", "--headers", r#"{"Authorization": "Bearer abc"}"#]);
    eref.ok(&["run", &format!("open {}; click link[Away]", site.url("/"))]);
    let sent = |site: &Site, path: &str| {
        let request = site.requests().into_iter().find(|request| request.path == path).unwrap();
        request.header("authorization").is_some()
    };
    assert_eq!(
        [sent(&site, "/"), sent(&site, "/away"), sent(&other, "/pixel"), sent(&other, "/landing")],
        [true, true, false, false]
    );
}
