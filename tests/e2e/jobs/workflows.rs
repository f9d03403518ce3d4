use crate::support::{Eref, Response, Site, without_ports};

/// A visitor gets a banner and a form. Each day has other rows.
fn shop() -> Site {
    let signed_in = Response::redirect("/").header("Set-Cookie", "who=ada; Max-Age=9999");
    Site::new().route("/enter", move |_| signed_in.clone()).route("/", |request| {
        Response::html(match request.header("cookie").is_some_and(|cookies| cookies.contains("who=ada")) {
            true => "<h1>Orders</h1><a href=/report>Report</a>",
            false => {
                "<div role=dialog style='position: fixed; bottom: 0'>Cookies? <button onclick='parentElement.remove()'>Accept</button></div>
                <form action=/enter method=post><input aria-label=User><input aria-label=Password type=password><button>Sign in</button></form>"
            }
        })
    })
}

#[test]
fn a_recorded_workflow_survives_a_second_day_and_says_where_it_fails() {
    let (eref, site) = (Eref::new(), shop().page("/report", "<h1>7 orders</h1>"));
    let first_day =
        "click button[Accept]; fill input[User] ada; fill input[Password] moss-99; click button[Sign in]";
    eref.ok(&["run", &format!("open {}; {first_day}; click link[Report]; get text", site.url("/"))]);
    let mut said =
        vec![eref.ok(&["workflow", "save", "report"]).replace(eref.home().to_str().unwrap(), "HOME")];
    eref.ok(&["close"]);
    said.push(eref.ok(&["open", &site.url("/")]));
    let eref = eref.env("PASSWORD", "moss-99");
    said.push(eref.ok(&["workflow", "run", "report", "--var", "PASSWORD"]));
    eref.ok(&[
        "workflow",
        "save",
        "broken",
        &format!("open {}; click link[Sales] --timeout 0; get text", site.url("/")),
    ]);
    said.push(eref.fails(&["workflow", "run", "broken"], "TARGET_NOT_FOUND"));
    said.push(eref.ok(&[
        "run",
        "click button[Gone] --if-there; when link[Report] 'click link[Report]'; workflow list",
    ]));
    insta::assert_snapshot!(without_ports(&said.join("\n\n")));
}

#[test]
fn a_missing_value_within_when_stops_a_workflow_before_it_acts() {
    let (eref, site) = (Eref::new(), Site::html("<input aria-label=Code>"));
    let steps = format!("open {}; when input[Code] 'fill input[Code] ${{CODE}}'", site.url("/"));
    eref.ok(&["workflow", "save", "enter", &steps]);
    assert!(eref.fails(&["workflow", "run", "enter"], "USAGE").contains("${CODE} is not set"));
    assert_eq!(site.hits("/"), 0);
}

#[test]
fn a_recording_drops_a_sign_in_that_was_refused() {
    let form = "<form onsubmit='return false'><input aria-label=User><input type=password aria-label=Password><button>Go</button></form>";
    let (eref, site) = (Eref::new(), Site::html(form));
    let sign_in =
        |user: &str| format!("fill input[User] {user}; fill input[Password] moss-99; click button[Go]");
    eref.ok(&["run", &format!("open {}; {}; {}", site.url("/"), sign_in("nobody"), sign_in("ada"))]);
    let saved = eref.ok(&["workflow", "save", "enter"]);
    assert!(saved.contains("ada") && !saved.contains("nobody"), "{saved}");
}
