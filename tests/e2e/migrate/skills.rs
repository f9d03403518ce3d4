//! Skills on the live page: before and after migration, and recorded.

use serde_json::json;

use super::{commands_in, copy, read, shell, write};
use crate::support::{Eref, Site, repository};

/// Follows the skill's own instructions as written, converted, and converted back.
fn works_in_every_spelling(skill: &str, outcome: &str) {
    let eref = Eref::shared();
    copy(&repository("examples/skills").join(skill), &eref.cwd().join(skill));
    let follow = |stage: &str| {
        let commands = commands_in(&read(&eref, &format!("{skill}/SKILL.md")));
        let output = shell(eref.program("sh"), &format!("cd {skill}\n{commands}"));
        assert_eq!(output.status, 0, "{stage}:\n{output}");
        assert_eq!(eref.eval("window.outcome"), outcome, "{stage}");
        eref.ok(&["close"]);
    };
    follow("as written");
    for to in ["named", "legacy"] {
        eref.fails(&["migrate", "--check", "--to", to, skill], "CHECK_FAILED");
        eref.ok(&["migrate", "--write", "--to", to, skill]);
        eref.ok(&["migrate", "--check", "--to", to, skill]);
        follow(to);
    }
}

#[test]
fn the_expense_claim_skill() {
    works_in_every_spelling("expense-claim", "上海客户拜访，交通 1280.50 元");
}

#[test]
fn the_restock_skill() {
    works_in_every_spelling("restock", "12 × Birch shelf");
}

#[test]
fn the_meeting_room_skill() {
    works_in_every_spelling("meeting-room", "黄山厅 14:00-15:00 季度复盘");
}

#[test]
fn numeric_asks_first_and_writes_checked_refs() {
    let (eref, site) = (Eref::shared(), Site::new().folder("/", repository("examples/skills/restock")));
    let steps = "open ${URL}\nclick button-Reorder --in Cedar\nfill input-quantity 3\nclick button-Place-order\nhover @e1\n";
    write(&eref, "a.eref", steps);
    let url = format!("URL={}", site.url("/stock.html"));
    let numeric = ["migrate", "--to", "numeric", "--write", "a.eref", "--var", &url];
    assert!(eref.fails(&numeric, "APPROVAL_REQUIRED").contains("a.eref:2: click button-Reorder"));
    assert_eq!((site.hits("/stock.html"), read(&eref, "a.eref").as_str()), (0, steps));

    eref.ok(&[&numeric[..], &["--yes"]].concat());
    let checked = read(&eref, "a.eref");
    insta::assert_snapshot!(checked, @r"
    open ${URL}
    click e3=button[Reorder] --in Cedar
    fill e4=input[Quantity] 3
    click e5=button[Place order]
    hover e1=button[Reorder]
    ");
    eref.ok(&["run", "--file", "a.eref", "--var", &url]);
    assert_eq!(eref.eval("window.outcome"), "3 × Cedar chest");
    eref.ok(&[&numeric[..], &["--yes"]].concat());
    assert_eq!(read(&eref, "a.eref"), checked);
}

#[test]
fn numeric_leaves_a_workflow_that_fails() {
    let (eref, site) = (Eref::shared(), Site::html("<button>Save</button>"));
    let steps =
        format!("open {}\nclick button-Save\n\nclick button-Gone --timeout 0.2\nback\n", site.url("/"));
    write(&eref, "a.eref", &steps);
    let output = eref.run(&["migrate", "--to", "numeric", "--write", "--yes", "a.eref"]);
    assert!(output.status == 1 && output.stdout.contains("a.eref: skipped: line 4: "), "{output}");
    assert_eq!(read(&eref, "a.eref"), steps);
}

#[test]
fn a_recording_replays_without_its_secret() {
    let (eref, site) = (Eref::shared(), Site::new().folder("/", repository("examples")));
    eref.ok(&["open", &site.url("/login.html")]);
    let user = r#"O'Brien "${HOME}"; ada"#;
    eref.ok(&["fill", "@e1", user]);
    eref.ok(&["run", "fill @e2 secret; check @e3; select @e4 华南; click @e5"]);
    let workflow = eref.ok(&["log", "--as-workflow"]);
    assert!(!workflow.contains("secret") && !workflow.contains("@e"), "{workflow}");
    write(&eref, "login.eref", &workflow);
    assert_eq!(eref.ok(&["migrate", "--check", "login.eref"]), "Nothing to convert in 1 file.");

    eref.ok(&["close"]);
    eref.fails(&["run", "--file", "login.eref"], "USAGE");
    eref.ok(&["run", "--file", "login.eref", "--var", "PASSWORD=secret"]);
    assert_eq!(eref.eval("window.outcome"), json!({"user": user, "remember": true, "region": "华南"}));
}
