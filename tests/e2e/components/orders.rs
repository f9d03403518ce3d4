//! A short task in two kits: a form, then a table whose rows move.

use serde_json::json;

use super::open;
use crate::support::ref_of;

/// The ref of the button in the row of `name`.
fn button_beside(snapshot: &str, name: &str, button: &str) -> String {
    ref_of(snapshot.lines().find(|line| line.contains(name)).expect(snapshot), button)
}

#[test]
fn element_plus() {
    let (eref, _site, snapshot) = open("element-plus.html");
    let reply = eref.ok(&["run", "--timeout=1m",
        "fill input[名称] 绿茶🍵; select combobox[地区] 华南; select combobox[标签] 红 蓝; fill input[日期] 2026-03-14; key Enter
        check switch[加急]; check checkbox[同意]; click button[保存]"]);
    assert!(reply.contains("combobox[地区]=\"华南\"") && reply.contains("! 已保存"), "{reply}");
    assert_eq!(
        eref.eval("saved"),
        json!({"name": "绿茶🍵", "region": "华南", "tags": ["红", "蓝"], "day": "2026-03-14", "rush": true, "agreed": true})
    );
    assert!(eref.fails(&["select", "combobox[地区]", "西北"], "OPTION_NOT_FOUND").contains("\"华北\""));

    eref.ok(&["run", "click input[日期]; click text=20; click button[保存]"]);
    assert_eq!(eref.eval("saved.day"), "2026-03-20");

    let delete = button_beside(&snapshot, "李四", "button[删除]");
    eref.eval("app.rows.unshift({name: '赵六'})");
    assert!(eref.ok(&["click", &delete]).contains("删除 李四？"));
    assert!(eref.fails(&["click", "button[保存]"], "ELEMENT_COVERED").contains("dialog[确认]"));
    eref.ok(&["click", "button[确定]"]);
    assert_eq!(eref.eval("removed"), "李四");
    eref.fails(&["click", &delete], "REF_STALE");
}

#[test]
fn ant_design() {
    let (eref, _site, snapshot) = open("ant-design.html");
    assert!(eref.ok(&["run", "click button[Save]; wait text missing"]).contains("! Name is missing"));
    let reply = eref.ok(&["run", "--timeout=1m", "fill input[Name] Tea; select combobox[City] 'City 42'; select combobox[Tags] Red Blue; fill input[Day] 2026-03-14; key Enter
        check checkbox[Agreed]; click button[Save]; wait text Saved"]);
    assert!(reply.contains("=\"City 42\"") && reply.contains("! Saved"), "{reply}");
    assert_eq!(
        eref.eval("saved"),
        json!({"name": "Tea", "city": 42, "tags": [0, 2], "day": "2026-03-14", "agreed": true})
    );

    eref.ok(&["run", "click input[Day]; click text=20; click button[Save]"]);
    assert_eq!(eref.eval("saved.day"), "2026-03-20");

    // Its rows are keyed by position, so a sort gives each node another record.
    let delete = button_beside(&snapshot, "Ann", "button[Delete]");
    eref.ok(&["click", "text=Customer"]);
    assert!(eref.ok(&["click", &delete]).contains("Delete Ann?"));
    eref.ok(&["click", "button[OK]"]);
    assert_eq!(eref.eval("removed"), "Ann");
    eref.fails(&["click", &delete], "REF_STALE");
}
