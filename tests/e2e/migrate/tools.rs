//! Scripts for other browser tools, translated and then run.

use serde_json::json;

use super::{read, shell, write};
use crate::support::{Eref, Output, Site};

const DESK: &str = r#"<title>Desk</title>
    <form onsubmit="document.cookie = location.port + '=' + this.clerk.value; log('in'); return false">
      <label>Clerk <input name=clerk value=nobody></label></form>
    <label><input type=radio name=post onchange="log('express')"> Express</label>
    <ul><li class=parcel onclick="log('oak')">Oak<li class=parcel onclick="log('elm')">Elm</ul>
    <a id=help href=/help>Help</a> <p id=busy>Busy</p>
    <button data-testid=note onclick="log(prompt('Note?'))">Note</button>
    <script>
      var outcome = [];
      const log = (event) => outcome.push(`${document.cookie.match(location.port + '=([a-z]+)')?.[1]}:${event}`);
      setTimeout(() => { busy.remove(); window.ready = true }, 300);
    </script>"#;

fn translate_and_run(eref: &Eref, script: &str) -> Output {
    let site = Site::html(DESK);
    write(eref, "task.sh", script);
    let report = eref.ok(&["migrate", "--tool", "--write", "task.sh"]);
    assert!(report.contains("(100%)"), "{report}");
    eref.ok(&["migrate", "--tool", "--check", "task.sh"]);
    let output = shell(eref.program("bash"), &format!("SITE={}\n{}", site.url("/"), read(eref, "task.sh")));
    assert_eq!(output.status, 0, "{output}");
    output
}

#[test]
fn a_script_for_agent_browser_does_the_same_in_eref() {
    let eref = Eref::shared();
    let output = translate_and_run(
        &eref,
        r##"AB="npx agent-browser"
        $AB set viewport 700 500
        $AB open "$SITE"
        $AB wait "#busy" --state hidden && $AB wait --fn window.ready && $AB wait 120
        $AB find label Clerk fill ada && $AB press Enter
        $AB focus 'input[name="clerk"]' && $AB press End && $AB keyboard type ", clerk"
        $AB find label Express check
        for i in 1 0; do $AB find nth $i .parcel click; done
        $AB set media light reduced-motion
        echo "$($AB get count .parcel) $($AB get attr '#help' href) $($AB is visible '#busy') $($AB is checked '[type=radio]')."
        $AB eval --stdin <<< 'outcome.push(innerWidth, matchMedia("(prefers-reduced-motion)").matches, document.forms[0].clerk.value)'
        "##,
    );
    assert!(output.stdout.contains("2 /help false true."), "{output}");
    assert_eq!(
        eref.eval("outcome"),
        json!(["ada:in", "ada:express", "ada:elm", "ada:oak", 700, true, "ada, clerk"])
    );
}

#[test]
fn sessions_of_playwright_cli_keep_their_own_cookies_and_tabs() {
    let output = translate_and_run(
        &Eref::shared(),
        r##"for clerk in mei tom; do
          playwright-cli -s=desk-$clerk open "$SITE"
          playwright-cli -s=desk-$clerk fill "getByLabel('Clerk')" $clerk --submit
        done
        pw() { playwright-cli -s=desk-mei "$@"; }
        pw tab-new "$SITE" && pw tab-select 0
        pw click "getByTestId('note')" && pw dialog-accept "it's here"
        echo "$(pw eval 'outcome.join()') $(pw eval 'el => el.textContent' '#help')."
        pw close && playwright-cli -s=desk-tom close
        "##,
    );
    assert!(output.stdout.contains("mei:in,mei:it's here Help."), "{output}");
}

#[test]
fn a_script_that_reads_its_refs_from_a_snapshot_gets_the_right_one() {
    let eref = Eref::shared();
    translate_and_run(
        &eref,
        r#"openclaw browser open "$SITE"
        clerk=$(openclaw browser snapshot --interactive | grep 'textbox "Clerk"' | grep -oE '\be[0-9]+\b')
        openclaw browser type "$clerk" lin --submit
        openclaw browser wait --text-gone Busy --load load --timeout-ms 20000
        "#,
    );
    assert_eq!(eref.eval("outcome"), json!(["lin:in"]));
}

#[test]
fn the_report_gives_what_is_left_and_the_share() {
    let eref = Eref::shared();
    let script = "agent-browser click @e2\nagent-browser keydown Shift\nagent-browser trace start\nagent-browser wait 900\n";
    write(&eref, "a.sh", script);
    let commands: [&[&str]; 3] =
        [&["--tool"], &["--tool", "--check"], &["--to", "numeric", "--yes", "--write"]];
    let outputs = commands.map(|flags| eref.run(&[&["migrate", "a.sh"], flags].concat()).to_string());
    insta::assert_snapshot!(outputs.join("----\n"));
    assert_eq!(read(&eref, "a.sh"), script);
}

#[test]
fn answers_labels_and_downloads_come_in_the_gateways_order() {
    let eref = Eref::shared();
    let output = translate_and_run(
        &eref,
        r##"openclaw browser open "$SITE" --label desk
        openclaw browser open "$SITE?other" --label spare
        openclaw browser focus desk && openclaw browser close spare
        openclaw browser dialog --accept --prompt fragile
        openclaw browser batch --actions '[{"kind": "click", "selector": "[data-testid=note]"}, {"kind": "wait", "timeMs": 10}]'
        openclaw browser evaluate --fn '() => Object.assign(help, {href: "data:,list", download: "a.txt"}).click()'
        openclaw browser waitfordownload kept.txt
        openclaw browser tabs
        "##,
    );
    assert_eq!(eref.eval("outcome"), json!(["undefined:fragile"]));
    assert_eq!(read(&eref, "kept.txt"), "list");
    assert!(
        output.stdout.contains("tab 1 (desk) (current)") && !output.stdout.contains("tab 2 (spare)"),
        "{output}"
    );
    assert!(eref.ok(&["click", "button[Note]"]).contains("dialog prompt"), "the answer was for one dialog");
}

#[test]
fn headers_are_sent_until_they_end_and_stay_out_of_the_log() {
    let (eref, site) =
        (Eref::shared(), Site::html("<script>console.warn('low'); console.error('empty')</script>"));
    let sent = || {
        eref.ok(&["tab", "new", &site.url("/")]);
        site.requests().iter().rfind(|request| request.path == "/").unwrap().header("x-key").map(String::from)
    };
    eref.ok(&["emulate", "--headers", r#"{"X-Key": "plum-42"}"#]);
    assert_eq!(sent().as_deref(), Some("plum-42"));
    assert!(!(eref.ok(&["log"]) + &eref.ok(&["emulate"])).contains("plum-42"));
    eref.fails(&["emulate", "--headers", r#"{"X-Key": "a\r\nb: c"}"#], "USAGE");
    eref.ok(&["emulate", "--headers", "none"]);
    assert_eq!(sent(), None);

    assert_eq!(eref.ok(&["console", "--level", "error", "--clear"]).trim(), "error: empty");
    assert_eq!(eref.ok(&["console"]).trim(), "warning: low");
}
