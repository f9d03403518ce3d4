//! Actions that verify themselves, and replies that say what changed.

use std::{thread, time::Duration};

use crate::{
    pages::{visit, visit_site},
    support::{Response, Site},
};

#[test]
fn fill_replaces_and_reads_back() {
    let page = visit(
        r#"<input aria-label=Plain value=old><textarea aria-label=Lines></textarea><input aria-label=Short maxlength=3>
        <input aria-label=Phone oninput="value=value.replace(/\D/g,'').replace(/(\d{3})(\d)/,'$1-$2')">
        <input aria-label=Frozen value=same oninput="value='same'"><input aria-label=Day type=date><input aria-label=Level type=range max=10>
        <input aria-label=Count type=number><input aria-label=Fixed readonly value=a><input aria-label=Off disabled>
        <input aria-label=Keys onbeforeinput="return event.data?.length == 1"><div contenteditable aria-label=Rich><b>old</b></div><button>Go</button>"#,
    );
    insta::assert_snapshot!(page.transcript(
        r#"fill @e1 "绿茶 🍵"
           type @e1 !
           fill @e1 ""
           fill @e2 "one e9=link[x]"
           fill @e3 toolong
           fill @e4 5550199
           fill @e5 other
           fill @e6 2026-03-14
           fill @e6 tomorrow
           fill @e7 7
           fill @e8 many
           fill @e8 -1.5
           fill @e9 b
           fill @e10 b
           fill @e11 abc
           fill @e12 新的 text
           type @e12 " more"
           fill @e13 x"#
    ));
}

#[test]
fn select_prefers_the_label_and_check_is_idempotent() {
    let page = visit(
        r#"<select aria-label=Size><option value=2>1</option><option value=1>2</option><option value=l>Extra large</option><option disabled>None</option></select>
        <select aria-label=Tags multiple><option>a</option><option selected>b</option><option>c</option></select>
        <label><input type=checkbox style="opacity:0;position:absolute;width:0"><span>Agree</span></label>
        <label><input type=radio checked>Only</label><label><input type=checkbox onclick="return false">Stuck</label>
        <div role=switch aria-checked=false onclick="ariaChecked = ariaChecked != 'true'">Dark</div><button disabled>Wait</button>"#,
    );
    insta::assert_snapshot!(page.transcript(
        "select @e1 2\nevaluate document.querySelector('select').value\nselect @e1 l\nselect @e1 huge\nselect @e1 None\nselect @e2 a c
         check @e3\ncheck @e3\nuncheck text=Agree\nuncheck @e4\ncheck @e5\ncheck @e6\ncheck @e7\nclick @e7"
    ));
}

#[test]
fn a_reply_waits_for_what_the_action_started() {
    let site = Site::html(
        r#"<button onclick="fetch('/slow').then(r => r.text()).then(t => fetch('/slow').then(() => out.innerHTML = `<li>${t} <button>Undo</button>`))">Load</button>
        <button onclick="setTimeout(() => note.textContent = 'Saved', 250)">Debounce</button><button onclick="out.innerHTML = ''">Clear</button>
        <button onclick="fetch('/never'); setInterval(() => document.body.dataset.n = Math.random(), 5)">Churn</button><ul id=out></ul><p id=note role=status></p>"#,
    );
    let answer_after = |milliseconds| {
        move |_: &_| {
            thread::sleep(Duration::from_millis(milliseconds));
            Response::new("text/plain", "Cedar")
        }
    };
    let page = visit_site(site.route("/slow", answer_after(200)).route("/never", answer_after(20_000)));
    insta::assert_snapshot!(
        page.transcript(
            "click @e1\nclick @e2\nclick @e3 --quiet\nsnapshot --diff\nsnapshot --diff\nclick @e4"
        )
    );
}

#[test]
fn a_batch_answers_once_and_says_where_it_stopped() {
    let page = visit(
        "<form onsubmit='return false'><input aria-label=A><input aria-label=B required><button>Send</button></form>",
    );
    let again = format!("open {} --renumber; fill @e1 z; get value @e1", page.site.url("/"));
    insta::assert_snapshot!(
        page.transcript(&format!("fill @e1 x; click @e3; click @e7; fill @e2 y\n{again}"))
    );
}

#[test]
fn dialogs_are_shown_and_answered_even_during_a_load() {
    let site = Site::html(
        r#"<button onclick="out.value = confirm('Sure?') && prompt('Name?', 'Ann')">Ask</button><a href=/loud>Next</a><output id=out></output>"#,
    );
    let page = visit_site(site.page("/loud", "<script>alert('Hello')</script><button>After</button>"));
    insta::assert_snapshot!(page.transcript(
        "dialog accept\nclick @e1\nsnapshot\ndialog accept\ndialog accept 李雷\nclick @e1; dialog dismiss\nclick @e2\ndialog accept"
    ));
}

#[test]
fn a_popup_is_current_until_it_closes() {
    let site = Site::html(r#"<title>Home</title><button onclick="window.open('/popup')">Sign in</button><a href=/loud target=_blank>Loud</a>"#)
        .page("/popup", "<title>Popup</title><button onclick=\"opener.document.body.append('Welcome'); window.close()\">Allow</button>")
        .page("/loud", "<script>alert('Hello')</script><button>After</button>");
    insta::assert_snapshot!(
        visit_site(site).transcript("click @e1\ntabs\nclick button[Allow]\nclick @e2\ndialog accept\ntabs")
    );
}

#[test]
fn the_pointer_hovers_double_clicks_and_drags() {
    let page = visit(
        r#"<style>#menu a { display: none } #menu:hover a { display: inline }</style><div id=menu><button>Menu</button><a href=/x>Item</a></div>
        <button ondblclick="out.value='twice'" oncontextmenu="out.value='right'; return false">Press</button>
        <div draggable=true>Card</div><div id=bin ondragover="return false" ondrop="out.value='dropped'" style="margin-top:50px">Bin</div><output id=out></output>"#,
    );
    insta::assert_snapshot!(
        page.transcript("hover @e1\ndblclick @e2\nclick @e2 --button right\ndrag @e3 css=#bin")
    );
}

#[test]
fn a_click_on_a_row_does_not_land_on_the_button_in_it() {
    let row = |name| {
        format!(
            "<div class=row style='cursor:pointer;width:300px' onclick=\"out.value ||= 'opened {name}'\">{name} <button style='width:200px' onclick=\"out.value='deleted'\">Delete</button></div>"
        )
    };
    let page = visit(&format!("{}{}<output id=out></output>", row("Ann"), row("Bo")));
    insta::assert_snapshot!(page.transcript("click clickable[Bo]"));
}

#[test]
fn a_batch_says_when_a_field_has_dropped_its_text_on_losing_the_focus() {
    let page = visit(
        r#"<input aria-label=City onblur="value = ''"><input aria-label=Name><button style="pointer-events:none">Send</button>"#,
    );
    insta::assert_snapshot!(page.transcript("fill @e1 Rome; fill @e2 Ann\nclick @e3"));
}
