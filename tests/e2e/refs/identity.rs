//! Each kind of identity, each spelling of a target, and what is said when one is refused.

use crate::{
    pages::{visit, visit_site},
    support::{Eref, Site, repository},
};

const BACKUPS: &str = r#"<h1>Backups</h1><ul id=list></ul><output id=out></output><script>
    const draw = (...names) => list.innerHTML = names.map(name => `<li><span>${name}</span> <time>${Math.random()}</time> <button onclick="out.value='deleted ${name}'">Delete</button>`).join('').replace(/0\.\d+/g, '12:00:01');
    draw('Alder', 'Alder copy', 'Birch')</script>"#;

#[test]
fn every_spelling_reaches_the_same_element() {
    let page = visit(
        "<label>用户名 <input></label><button id=go onclick=\"hits++\">Sign in</button><script>hits = 0</script>",
    );
    let spellings = [
        "@e2",
        "e2",
        "button[Sign in]",
        "e2=button[Sign in]",
        "e1=button[Sign in]",
        "button-sign-in",
        "[button \"Sign in\"]",
        "button[ＳＩＧＮ IN]",
        "css=#go",
        "xpath=//button",
        "text=Sign in",
    ];
    for spelling in spellings {
        assert_eq!(page.eref.ok(&["click", spelling]).trim(), "ok", "{spelling}");
    }
    assert_eq!(page.eref.eval("hits"), spellings.len());
    insta::assert_snapshot!(page.transcript(
        "fill textbox-用户名 ada\nclick button[Sign] --timeout 0\nclick @e9\nclick f1e2\nclick css=[[ "
    ));
}

#[test]
fn twins_are_refused_until_one_is_chosen() {
    insta::assert_snapshot!(visit(BACKUPS).transcript(
        "click button-Delete
         click button[Delete] --in Alder
         click button[Delete]#3
         click button[Delete] --in Cedar --timeout 0
         evaluate void draw('Birch')
         click e1=button[Delete]
         click button[Delete] --in Alder --timeout 0
         click @e3"
    ));
}

#[test]
fn refs_outlive_a_reload_and_going_back_but_not_another_page() {
    let page = visit_site(Site::html(BACKUPS).page("/other", BACKUPS));
    let other = page.site.url("/other");
    insta::assert_snapshot!(page.transcript(&format!(
        "refresh\nclick @e2\nnavigate {other}\nclick @e3\nback\nclick @e3\nevaluate history.pushState(0, '', '?team=2')\nclick @e1\nsnapshot --renumber"
    )));
}

#[test]
fn a_pane_that_shows_another_record_is_another_thing() {
    let page = visit(
        r#"<section><h2 id=a>Ann</h2><button>Remove</button></section>
        <div><p>Invoice <b id=b>1001</b></p><p><time id=clock datetime=2026-03-14T09:30>Updated 3s ago</time></p><button>Void</button></div>
        <form><label>Name <input id=c value=Ann></label><button type=button>Erase</button></form>"#,
    );
    insta::assert_snapshot!(page.transcript(
        r#"evaluate "clock.textContent = 'Updated just now'"
           click @e2
           evaluate "a.textContent = 'Bo'; b.textContent = '1002'; c.value = 'Bo'"
           click @e1
           click @e2
           click @e4
           click @e1 --force"#
    ));
}

#[test]
fn a_dialogs_button_outlives_its_countdown_but_not_its_amount() {
    let page = visit(
        "<dialog open><p>Send <b id=sum>$10.00</b>? This closes in <b id=left>30</b> seconds.<p><button>Send</button></dialog>",
    );
    page.eref.eval("new Promise(ticked => setInterval(() => --left.textContent == 26 && ticked(), 500))");
    page.eref.ok(&["click", "@e1"]);
    page.eref.eval("sum.textContent = '$900.00'");
    page.eref.fails(&["click", "@e1"], "REF_STALE");
}

#[test]
fn what_an_action_changes_beside_its_element_does_not_end_the_ref() {
    let page = visit(
        r#"<div><h2>Pump</h2><p id=state>idle here</p><button onclick="state.textContent='first pressed'">A</button><button onclick="state.textContent='second pressed'">B</button></div>
        <form><h2 id=title>Untitled</h2><input aria-label=Title oninput="document.querySelector('#title').textContent=value"><button type=button>Save</button></form>"#,
    );
    insta::assert_snapshot!(page.transcript("click @e1; click @e2; fill @e3 Plan; click @e4"));
}

#[test]
fn a_row_that_changes_as_the_pointer_arrives_is_not_clicked() {
    let page = visit(&format!(
        "{BACKUPS}<script>list.onmouseover = () => {{ list.onmouseover = null; list.querySelector('span').textContent = 'Oak' }}</script>"
    ));
    insta::assert_snapshot!(page.transcript("click @e1\nevaluate out.value"));
}

#[test]
fn a_ref_does_not_pass_to_another_tab() {
    let page = visit(BACKUPS);
    insta::assert_snapshot!(page.transcript(&format!(
        "tab new {}\nclick @e1\ntabs\ntab 1\nclick @e1\ntab close\nclick @e1",
        page.site.url("/")
    )));
}

#[test]
fn a_cover_is_named_with_the_way_to_dismiss_it() {
    let page = visit(
        r#"<input aria-label=Note><button>Pay</button><div id=veil hidden style="position:fixed;inset:0;background:#0008"></div>
        <div id=box hidden role=dialog aria-label=Cookies style="position:fixed;top:200px;background:#fff">We use them. <button onclick="veil.hidden=box.hidden=true">Accept</button></div>"#,
    );
    insta::assert_snapshot!(page.transcript(
        "evaluate veil.hidden = box.hidden = false\nclick @e2\nfill @e1 x\nsnapshot\nclick @e3; click @e2"
    ));
}

#[test]
fn a_field_that_is_set_as_the_pointer_arrives_stops_the_click() {
    let page = visit(
        r#"<form><label>Name <input id=who value=Ann></label><button id=erase type=button onclick="erased = who.value">Erase</button></form>
        <script>erased = ''; erase.onmouseover = () => who.value = 'Bo'</script>"#,
    );
    page.eref.fails(&["click", "@e2"], "REF_STALE");
    assert_eq!(page.eref.eval("erased"), "");
}

#[test]
fn a_row_that_is_recycled_while_a_drag_waits_for_its_place_is_not_picked_up() {
    let page = visit(
        r#"<ul style="position:fixed;z-index:2"><li><span id=first>Alder</span> <button onmousedown="held = first.textContent">Move</button>
        <li><span>Birch</span> <button>Move</button></ul>
        <button style="margin:2000px 300px">Bin</button><div id=veil style="position:fixed;inset:0"></div>
        <script>held = ''; onscroll = () => { veil.remove(); first.textContent = 'Oak' }</script>"#,
    );
    page.eref.fails(&["drag", "@e1", "button[Bin]"], "REF_STALE");
    assert_eq!(page.eref.eval("held"), "");
}

#[test]
fn text_in_a_slot_identifies_a_button_while_the_page_keeps_changing() {
    let page = visit(
        r#"<div id=card>Alder<template shadowrootmode=open><h2><slot></slot></h2><button onclick="hits++">Delete</button></template></div>
        <script>hits = 0</script>"#,
    );
    page.eref.ok(&["click", "@e1"]);
    page.eref.eval("onpointerdown = onpointermove = () => document.body.dataset.at = Math.random()");
    page.eref.ok(&["click", "@e1"]);
    page.eref.eval("card.firstChild.data = 'Birch'");
    page.eref.fails(&["click", "@e1"], "REF_STALE");
    assert_eq!(page.eref.eval("hits"), 2);
}

#[test]
fn each_way_of_showing_a_record_is_told_from_a_harmless_change() {
    let cases = std::fs::read_to_string(repository("tests/pages/records.tsv")).unwrap();
    let cases: Vec<Vec<&str>> = cases.lines().skip(2).map(|line| line.split('\t').collect()).collect();
    let site =
        cases.iter().enumerate().fold(Site::new(), |site, (at, case)| site.page(&format!("/{at}"), case[2]));
    let eref = Eref::shared();
    let mut wrong = Vec::new();
    for (at, case) in cases.iter().enumerate() {
        let [kind, what, _, change, name] = case[..] else { panic!("{case:?}") };
        let shown = eref.ok(&["open", &site.url(&format!("/{at}"))]);
        let control = regex::Regex::new(&format!(r"(e\d+)=\w+\[{name}")).unwrap();
        let target = control.captures(&shown).unwrap_or_else(|| panic!("{what}: {shown}"))[1].to_owned();
        eref.eval(&format!("void (() => {{ {change} }})()"));
        let reply = eref.run(&["hover", &target]).to_string();
        if reply.contains("REF_STALE") != (kind == "other") {
            wrong.push(format!("{kind}, {what}:\n{shown}{reply}"));
        }
    }
    assert!(cases.len() > 40 && wrong.is_empty(), "{}", wrong.join("\n"));
}
