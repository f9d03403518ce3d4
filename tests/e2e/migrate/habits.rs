//! Other tools' forms typed at eref, and the commands that they need.

use serde_json::json;

use crate::support::{Eref, Site};

const PAGE: &str = r#"<script>var outcome = []</script>
    <form onsubmit="outcome.push(this.q.value); return false"><input name=q aria-label=Search></form>
    <input type=password id=pin value=hunter2 aria-label=PIN>
    <button id=pay onclick="outcome.push('pay')">Pay</button> <button disabled>Refund</button>
    <p class=tip>One<p class=tip hidden>Two"#;

#[test]
fn a_habit_with_one_meaning_works_in_the_shell() {
    let (eref, site) = (Eref::shared(), Site::html(PAGE));
    eref.ok(&["open", &site.url("/")]);
    eref.ok(&["click", "#pay"]);
    eref.ok(&["find", "text", "Pay", "click"]);
    eref.ok(&["find", "role", "button", "click", "--name", "Pay", "--quiet"]);
    eref.ok(&["fill", "input[name=q]", "green tea", "--submit"]);
    eref.ok(&["wait", "--load", "networkidle"]);
    assert_eq!(eref.eval("outcome"), json!(["pay", "pay", "pay", "green tea"]));

    // Without an action it is still a search.
    eref.ok(&["find", "text", "Pay"]);
    assert_eq!(eref.eval("outcome.length"), 4);
    eref.ok(&["screenshot", "e1"]);
    assert!(!eref.cwd().join("e1").exists());
    assert!(eref.fails(&["tab-select", "0"], "USAGE").contains("`tab 1`"));
    assert!(eref.fails(&["-s=habit-other", "get", "url"], "NO_PAGE").contains("open"));
}

#[test]
fn elements_are_counted_and_asked_about() {
    let (eref, site) = (Eref::shared(), Site::html(PAGE));
    eref.ok(&["open", &site.url("/")]);
    let answers = [
        ("get count .tip", "2"),
        ("get count button[Pay]", "1"),
        ("get count #none", "0"),
        ("get attr input[Search] name", "q"),
        ("get attr #pay title", ""),
        ("get attr #pin value", "***"),
        ("is visible .tip", "true"),
        ("is visible css=.tip#2", "false"),
        ("is visible button[Gone]", "false"),
        ("is enabled button[Refund]", "false"),
        ("is enabled button[Pay]", "true"),
        ("evaluate 'el => el.id' --on button[Pay]", "pay"),
        ("evaluate 'const id = el.id; return id + 1' --on button[Pay]", "pay1"),
    ];
    for (command, answer) in answers {
        assert_eq!(eref.ok(&["run", command]), answer, "{command}");
    }
    eref.fails(&["is", "visible", "@e99"], "REF_UNKNOWN");
    eref.fails(&["evaluate", "window.never", "--until", "--timeout", "0.3"], "TIMEOUT");
}

#[test]
fn a_bare_wait_from_100_up_is_milliseconds() {
    // In seconds, it would outlast the tests' patience.
    assert_eq!(Eref::shared().ok(&["wait", "500"]), "ok");
}

#[test]
fn help_for_a_command_has_only_its_own_flags() {
    let eref = Eref::shared();
    let help = eref.ok(&["help", "click"]);
    assert_eq!(help, eref.ok(&["click", "--help"]));
    assert!(help.contains("--in TEXT") && !help.contains("--session"), "{help}");
    assert!(eref.ok(&["help", "migrate"]).contains("--tool"));
}
