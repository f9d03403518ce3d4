//! Replies and the log say truly what reached the site, and nothing is sent again unasked.

use std::{fs, thread, time::Duration};

use crate::support::{Eref, Response, Site, is_alive, signal, wait_until};

fn shop() -> Site {
    let form = |to: &str| format!("<form method=post action={to}><button>{}</button></form>", &to[1..]);
    let fetch = "<button onclick=\"fetch('/drop', { method: 'POST' })\">Quietly</button>";
    Site::html(&[form("/pay"), form("/drop"), form("/onward"), fetch.into()].concat())
        .route("/pay", |_| Response::html("Paid <a href=/>Home</a>").header("Cache-Control", "no-store"))
        .route("/drop", |_| Response::hang_up())
        .route("/onward", |_| Response::redirect("/drop"))
}

#[test]
fn a_form_is_sent_again_only_when_that_is_asked_for() {
    let (site, eref) = (shop(), Eref::shared());
    eref.ok(&["run", &format!("open {}; click button[pay]", site.url("/"))]);
    assert!(eref.fails(&["refresh"], "WOULD_RESEND").contains("nothing was sent"));
    eref.ok(&["click", "link[Home]"]);
    let back = eref.run(&["back"]);
    assert!(!back.stderr.contains("Check the address"), "{back}");
    eref.fails(&["refresh"], "WOULD_RESEND");
    assert_eq!(site.hits("/pay"), 1);
    eref.ok(&["refresh", "--resend"]);
    assert_eq!(site.hits("/pay"), 2);
    eref.ok(&["navigate", &site.url("/pay")]);
    eref.ok(&["refresh"]);
    assert_eq!(site.requests().iter().filter(|request| request.method == "POST").count(), 2);
}

#[test]
fn a_request_without_an_answer_may_have_happened() {
    let (site, eref) = (shop(), Eref::shared());
    eref.ok(&["open", &site.url("/")]);
    assert!(
        eref.ok(&["click", "button[Quietly]"])
            .contains("POST \"/drop\" got no answer, and may have reached the site")
    );
    let dropped = eref.fails(&["click", "button[drop]"], "NAVIGATION_FAILED");
    assert!(dropped.contains("may have been sent") && !dropped.contains("Check the address"), "{dropped}");
    assert!(!eref.fails(&["snapshot"], "NAVIGATION_FAILED").contains("refresh"));
    eref.fails(&["refresh"], "WOULD_RESEND");
    eref.ok(&["open", &site.url("/")]);
    let redirected = eref.fails(&["click", "button[onward]"], "NAVIGATION_FAILED");
    assert!(redirected.contains("the form was sent"), "{redirected}");
}

#[test]
fn the_log_says_that_a_cancelled_click_may_have_reached_the_site() {
    let site =
        Site::html("<form method=post action=/save><button>保存</button></form>").route("/save", |_| {
            thread::sleep(Duration::from_secs(5));
            Response::html("")
        });
    let eref = Eref::shared();
    let running = eref.spawn(&["run", &format!("open {}; click button[保存]; get title", site.url("/"))]);
    wait_until("the form has arrived", || site.hits("/save") == 1);
    signal(running.pid(), "KILL");
    wait_until("the log has the click", || {
        eref.ok(&["log"]).contains("may have reached the site; CANCELLED")
    });
}

#[test]
fn a_workflow_holds_one_run_with_its_long_text_and_its_answer() {
    let site = Site::html(
        "<textarea aria-label=Body></textarea><input type=password aria-label=Password><button>Pay</button>",
    );
    let (eref, open) = (Eref::new(), format!("open {}", site.url("/")));
    eref.ok(&["run", &format!("{open}; click button[Pay]")]);
    eref.ok(&["shutdown"]);
    eref.ok(&["run", &format!("{open}; click button[Pay]")]);
    signal(eref.daemon_pid(), "KILL");
    wait_until("the daemon has gone", || !is_alive(eref.daemon_pid()));
    assert!(eref.fails(&["snapshot"], "NO_PAGE").contains("eref restarted"));
    let (long, longer) = ("a".repeat(20_000), "b".repeat(70_000));
    eref.ok(&["run", &format!("{open}; fill input[Password] hunter2; fill input[Body] {long}")]);
    eref.ok(&["fill", "input[Body]", &longer]);
    eref.ok(&["get", "title"]);
    let workflow = eref.ok(&["log", "--as-workflow"]);
    assert!(!workflow.contains("Pay") && workflow.contains(&long) && workflow.ends_with("get title"));
    fs::write(eref.cwd().join("w.eref"), workflow).unwrap();
    assert!(eref.fails(&["run", "--file", "w.eref", "--var", "PASSWORD=x"], "USAGE").contains("${TEXT_"));
}

#[test]
fn a_refusal_is_told_although_a_later_step_left_its_page() {
    let site = Site::html("<form method=post action=/save><button>Save</button></form>")
        .page("/save", "<p role=alert>The date is wrong</p>")
        .page("/list", "<h1>List</h1>");
    let steps = format!("open {}; click button[Save]; navigate {}", site.url("/"), site.url("/list"));
    assert!(Eref::shared().ok(&["run", &steps]).contains("after step 2: ! The date is wrong"));
}

#[test]
fn text_loses_no_words() {
    let (site, eref) = (Site::html("<textarea aria-label=Body></textarea>"), Eref::shared());
    eref.ok(&["open", &site.url("/")]);
    for (written, entered) in [
        ("use --force now", "use --force now"),
        (r#""a\nb""#, "a\nb"),
        (r"'C:\new'", r"C:\new"),
        ("ada --quiet", "ada"),
    ] {
        eref.ok(&["run", &format!("fill input[Body] {written}")]);
        assert_eq!(eref.eval("document.querySelector('textarea').value"), entered);
    }
    for doubtful in ["fill input[Body] item # 5", "get title # then; get url"] {
        assert!(eref.fails(&["run", doubtful], "USAGE").contains("starts a comment"));
    }
    eref.ok(&["run", "fill input[Body] \"a\" # a comment"]);
    let unset = eref_adapters::command::parse("fill input[Body] ${T}").unwrap_err();
    assert!(unset.message.contains("${T} is not set"));
}

#[test]
fn a_bare_wait_from_100_up_is_milliseconds() {
    let eref = Eref::shared();
    eref.ok(&["wait", "150"]);
    assert!(eref.ok(&["log"]).contains("wait 0.15s"));
}

#[test]
fn all_of_a_long_value_is_printed_as_far_as_it_leaves_the_page() {
    let eref = Eref::shared();
    eref.ok(&["open", &Site::html("").url("/")]);
    let whole = eref.ok(&["evaluate", "'x'.repeat(5e6)", "--all"]);
    assert!(whole.matches('x').count() >= 999_999 && whole.contains("longer than the 1000000"));
    assert!(!eref.ok(&["evaluate", "'x'.repeat(5e6)"]).contains("1000001"));
}

#[test]
fn a_download_that_breaks_off_names_its_cause() {
    let site = Site::html("<a href=/file>File</a>").route("/file", |_| {
        Response::new("text/csv", "a".repeat(9000)).header("Content-Disposition", "attachment").cut_short()
    });
    let eref = Eref::shared();
    eref.ok(&["open", &site.url("/")]);
    assert!(eref.fails(&["download", "link[File]"], "FILE_FAILED").contains("the connection broke off"));
}

#[test]
fn a_profile_that_another_host_left_locked_opens() {
    let eref = Eref::new();
    fs::create_dir(eref.home().join("profile")).unwrap();
    std::os::unix::fs::symlink("old-container-77", eref.home().join("profile/SingletonLock")).unwrap();
    assert!(eref.ok(&["open", &Site::html("<h1>Here</h1>").url("/")]).contains("# Here"));
}
