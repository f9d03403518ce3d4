//! The standard ARIA widgets, and the approvals that working a control needs.

use serde_json::json;

use super::open;
use crate::support::{Eref, Site, repository};

#[test]
fn standard_widgets_take_their_values() {
    let (eref, _site, _) = open("aria.html");
    eref.ok(&[
        "run",
        "select menubar[Format] Font Size Large; fill spinbutton[Guests] 12; fill slider[Heat] 23.5
         select tree[Files] Letters plan.md; fill button[March] April; fill input[Due] 2026-03-04; select select[Days] Wed",
    ]);
    let wanted = json!({"menu": "Large", "file": "Letters/plan.md", "due": "03/04/2026", "memo": "April",
        "days": ["Mon", "Wed"], "Guests": 12, "Heat": 23.5});
    assert_eq!(eref.eval("model()"), wanted);
    eref.ok(&["select", "select[Days]", "Tue", "--only"]);
    assert_eq!(eref.eval("model().days"), json!(["Tue"]));
    eref.fails(&["fill", "spinbutton[Guests]", "41"], "VALUE_REJECTED");
}

#[test]
fn no_command_presses_a_button_that_was_not_approved() {
    let site = Site::new().folder("/", repository("tests/pages/faults"));
    let eref = Eref::new().config("[policy]\nconfirm = ['click']");
    eref.ok(&["open", &site.url("/select-opens-question.html")]);
    for click in ["click button[Actions]", "click menuitem[Delete]"] {
        let error = eref.fails(&["select", "button[Actions]", "Delete"], "APPROVAL_REQUIRED");
        assert!(eref.ok(&["approve"]).contains(click));
        assert_eq!(eref.eval("outcome"), "none");
        eref.ok(&["approve", error.split_once("eref approve ").unwrap().1.split('`').next().unwrap()]);
    }
    eref.ok(&["select", "button[Actions]", "Delete"]);
    eref.eval("yes.focus()");
    for command in ["key Enter", "key Space", "type ' '", "drag button[OK] button[OK]", "select button[OK] x"]
    {
        eref.fails(&["run", command], "APPROVAL_REQUIRED");
    }
    assert_eq!(eref.eval("outcome"), "asked");
}
