//! Windows on a real display.

use std::fs;

use super::{
    screen::{OVERLAY, Screen},
    site_with_login,
};
use crate::support::{Eref, Response, Site, ref_of, wait_until};

const GREEN: u32 = 0x22aa44;
const ORANGE: u32 = 0xee8811;
const BANNER: u32 = 0x1f2430;

fn painted(colour: u32, body: &str) -> String {
    format!("<title>Shop</title><body bgcolor=#{colour:06x}>{body}")
}

#[test]
fn a_person_enters_the_second_factor() {
    let ask = painted(
        GREEN,
        "<form action=/verify><input name=code aria-label=Code autofocus><button>Verify</button></form>",
    );
    let site =
        Site::html("<form action=/login><input name=user aria-label=User><button>Log in</button></form>")
            .route("/login", |_| Response::redirect("/code").header("Set-Cookie", "half=ada; HttpOnly"))
            .route("/code", move |_| {
                Response::html(&ask).header("Content-Security-Policy", "default-src 'none'")
            })
            .route("/verify", |request| match (request.header("cookie"), request.query.as_str()) {
                (Some("half=ada"), "code=481516") => {
                    Response::html(painted(ORANGE, "<h1>Welcome</h1><button>Orders</button>"))
                }
                _ => Response::html("<h1>Refused</h1>"),
            });
    let screen = Screen::managed();
    let eref = Eref::new().env("DISPLAY", &screen.display);

    // The agent begins without a window, and meets the question.
    eref.ok(&["run", &format!("open {}; fill input[User] ada; click 'button[Log in]'", site.url("/"))]);
    let page = eref.ok(&["focus"]);
    assert!(page.contains("restarted") && !page.contains("agent"), "{page}");
    wait_until("the page is on the screen, marked", || screen.shows(GREEN) && screen.shows(OVERLAY));
    for read in [&["snapshot", "--text"][..], &["snapshot", "--format", "aria"], &["text"]] {
        assert!(!eref.ok(read).contains("agent"));
    }
    let picture = |name| {
        eref.ok(&["screenshot-region", "0", "300", "1200", "400", "--file", name]);
        fs::read(eref.cwd().join(name)).unwrap()
    };
    let marked = picture("marked.png");
    eref.eval("document.querySelector('eref-overlay').style.visibility = 'hidden'");
    assert!(marked == picture("plain.png"), "the overlay is in the screenshot");
    let verify = ref_of(&eref.ok(&["refresh"]), "button[Verify]");
    wait_until("the overlay is back", || screen.shows(OVERLAY));

    eref.ok(&["release"]);
    wait_until("the overlay is gone", || !screen.shows(OVERLAY));
    eref.fails(&["click", &verify], "WINDOW_RELEASED");
    let waiting = eref.spawn(&["wait", "text", "Welcome", "--timeout", "100s"]);
    assert!(screen.xdotool(&["type", "481516\n"]));
    assert_eq!(waiting.finish().status, 0);
    wait_until("the next page is on the screen", || screen.shows(ORANGE));
    assert!(!screen.shows(OVERLAY));

    eref.fails(&["click", "button[Orders]"], "WINDOW_RELEASED");
    let page = eref.ok(&["snapshot"]);
    eref.fails(&["click", &verify], "REF_STALE");
    eref.ok(&["click", &ref_of(&page, "button[Orders]")]);
    wait_until("the overlay is back", || screen.shows(OVERLAY));

    eref.ok(&["release", "Check the orders"]);
    wait_until("the Done button is there", || screen.shows(BANNER));
    eref.fails(&["wait", "text", "Check the orders", "--timeout", "300ms"], "TIMEOUT");
    let waiting = eref.spawn(&["wait", "handover"]);
    // The button is the last thing in the page that takes the focus.
    assert!(screen.xdotool(&["key", "Tab", "Return"]));
    assert!(waiting.finish().stdout.contains("button[Orders]"));
    wait_until("the overlay is back", || screen.shows(OVERLAY) && !screen.shows(BANNER));

    eref.ok(&["hide"]);
    wait_until("the window is gone", || !screen.shows(ORANGE));
    eref.ok(&["focus"]);
    wait_until("the window is back", || screen.shows(ORANGE));
}

#[test]
fn each_session_has_a_window_and_a_released_one_is_reused_in_its_workspace() {
    let site = site_with_login()
        .page("/green", &painted(GREEN, "<input aria-label=Note>"))
        .page("/orange", &painted(ORANGE, ""));
    let screen = Screen::bare();
    let eref = Eref::new().env("DISPLAY", &screen.display);
    let (first, second, third) = (eref.session("first"), eref.session("second"), eref.session("third"));
    let sees = |green, orange| {
        wait_until("the screen is so", || (screen.shows(GREEN), screen.shows(ORANGE)) == (green, orange))
    };

    first.ok(&["open", "--foreground", &site.url("/in")]);
    second.ok(&["open", &site.url("/orange")]);
    first.ok(&["run", &format!("tab new {}; fill input[Note] kept", site.url("/green"))]);
    first.ok(&["hide"]);
    sees(false, true);
    assert!(first.ok(&["type", "input[Note]", "!"]).contains("kept!"));
    let listed = eref.ok(&["windows"]).replace(&*eref.cwd().to_string_lossy(), "CWD");
    insta::assert_snapshot!(crate::support::without_ports(&listed), @r"
    first in CWD: hidden, 2 tabs | http://127.0.0.1:PORT/green
    second in CWD: visible, 1 tab | http://127.0.0.1:PORT/orange
    ");
    second.ok(&["close"]);
    sees(false, false);
    first.ok(&["release"]);
    sees(true, false);

    let elsewhere = second.command(&["open"]).current_dir(eref.home()).output().unwrap();
    assert!(String::from_utf8_lossy(&elsewhere.stdout).contains("about:blank"));
    second.ok(&["close"]);
    assert!(third.ok(&["open"]).contains("input[Note]=\"kept!\""));
    assert!(first.fails(&["snapshot"], "NO_PAGE").contains("third has taken up"));

    // The browser quits with its last window.
    assert!(
        third.ok(&["run", &format!("close; open --foreground {}", site.url("/"))]).contains("# user=ada")
    );
}
