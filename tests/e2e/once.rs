//! Input reaches only the element that was checked, once, and the reply says what happened.

use crate::{
    pages::{visit, visit_site},
    support::Site,
};

#[test]
fn typing_stops_when_another_frame_takes_the_focus() {
    let site = Site::html(
        r#"<input aria-label=Note oninput="value.length == 4 && frames[0].message.focus()"><iframe src=/chat></iframe>"#,
    );
    let page = visit_site(site.page("/chat", "<input id=message aria-label=Chat>"));
    page.eref.fails(&["type", "input[Note]", "Leave it here"], "REF_STALE");
    assert_eq!(
        page.eref.eval("[document.querySelector('input').value, frames[0].message.value].join()"),
        "Leav,"
    );
}

#[test]
fn typing_goes_on_in_a_field_that_is_drawn_anew_or_echoed() {
    let page = visit(
        r#"<h1 id=title>Draft</h1><form id=form onsubmit="title = 'sent'; return false" oninput="const {value} = event.target;
        document.querySelector('h1').textContent = value; event.target.replaceWith(event.target.cloneNode()); form.firstChild.focus();
        form.firstChild.setSelectionRange(99, 99)"><input aria-label=Name></form>"#,
    );
    page.eref.ok(&["type", "input[Name]", "Quarterly"]);
    assert_eq!(page.eref.eval("form.firstChild.value"), "Quarterly");
}

#[test]
fn a_key_does_not_reach_the_next_record() {
    let rows: String = ["Alder", "Birch", "Cedar", "Elm", "Fir"]
        .map(|name| format!("<li>{name} <button>Remove</button>"))
        .concat();
    let page = visit(&format!(
        r#"<input aria-label=Note value=abcde><ul id=list onclick="const row = event.target.parentNode;
        if (!event.detail) {{ row.nextSibling.lastChild.focus(); row.remove() }}">{rows}</ul>"#
    ));
    insta::assert_snapshot!(page.transcript(
        "click @e1; key End; key Backspace --times 3
         key Tab; key Enter --times 3
         key Enter; key Enter
         evaluate list.children.length
         key x --times 0"
    ));
}

#[test]
fn a_double_click_follows_its_row_when_that_is_drawn_anew() {
    let page = visit(
        r#"<ul id=list onclick="event.detail == 1 && (innerHTML = innerHTML)" ondblclick="out.value = event.target.textContent">
        <li><button>Alder</button><li><button>Birch</button></ul><output id=out></output>
        <p onclick="event.target.remove()"><button>Once</button><button>Twice</button>"#,
    );
    insta::assert_snapshot!(page.transcript("dblclick button[Birch]\ndblclick button[Once]"));
}

#[test]
fn a_press_that_the_page_heard_is_not_sent_again_nor_called_a_click() {
    let page = visit(
        r#"<style></style><script>let [presses, clicks] = [0, 0];
        const dodge = (id) => document.styleSheets[0].insertRule(`#${id} { margin-top: 200px }`);
        const hang = () => { for (const end = Date.now() + 3000; Date.now() < end;); }</script>
        <p><button id=silent onmousedown="presses++; dodge(id)" onclick="clicks++">Silent</button>
        <p><button id=busy onpointerdown="document.body.append('Down')" onmousedown="dodge(id); setTimeout(hang, 300)" onclick="clicks++">Busy</button>"#,
    );
    page.eref.fails(&["click", "button[Silent]"], "REF_STALE");
    page.eref.fails(&["click", "button[Busy]"], "REF_STALE");
    assert_eq!(page.eref.eval("[presses, clicks].join()"), "1,0");
}

#[test]
fn each_of_the_pages_timer_functions_is_left_as_the_page_set_it() {
    let page = visit(
        r#"<script>const before = { clearTimeout, requestAnimationFrame, setTimeout }</script>
        <button onclick="const inner = setTimeout; window.own = window.setTimeout = (...args) => inner(...args)">Wrap</button>
        <button onclick="window.frame = window.requestAnimationFrame = () => 0">Replace</button>"#,
    );
    page.eref.ok(&["click", "button[Wrap]"]);
    let kept = "[setTimeout == own, clearTimeout == before.clearTimeout, requestAnimationFrame == (window.frame ?? before.requestAnimationFrame)].join()";
    assert_eq!(page.eref.eval(kept), "true,true,true");
    page.eref.ok(&["click", "button[Replace]"]);
    assert_eq!(page.eref.eval(kept), "true,true,true");
}

#[test]
fn a_key_may_move_the_focus_on() {
    let page = visit(
        r#"<input aria-label=First onkeydown="event.key == 'Enter' && next.focus()"><input aria-label=Second id=next>"#,
    );
    page.eref.ok(&["run", "type @e1 a; key Enter; key b"]);
    assert_eq!(page.eref.eval("next.value"), "b");
}

#[test]
fn a_click_does_not_follow_a_press_that_put_another_record_under_it() {
    let page = visit(
        r#"<ul onmousedown="for (const name of querySelectorAll('b')) name.textContent = name.textContent == 'Alder' ? 'Birch' : 'Alder'"
        onclick="deleted = event.target.parentNode.firstChild.textContent"><li><b>Alder</b> <button>Delete</button><li><b>Birch</b> <button>Delete</button></ul>
        <p><input id=count aria-label=Count value=1><button onmousedown="count.value++; className = 'down'" onmouseup="className = ''">More</button>
        <script>let deleted = 'nothing'</script>"#,
    );
    page.eref.fails(&["click", "@e1"], "REF_STALE");
    page.eref.ok(&["click", "button[More]"]);
    assert_eq!(page.eref.eval("[deleted, count.value, count.nextSibling.className].join()"), "nothing,2,");
}

#[test]
fn typing_stops_when_enter_has_brought_the_next_record() {
    let page = visit(
        r#"<ul id=list><li><b>Alder</b> <input aria-label=Amount><li><b>Birch</b> <input aria-label=Amount></ul><script>const paid = [];
        list.onkeydown = ({ key, target }) => {
          if (key != 'Enter') return;
          paid.push(`${target.parentNode.firstChild.textContent} ${target.value}`);
          [target.parentNode.firstChild.textContent, target.value] = ['Birch', ''];
          list.lastChild.hidden = true;
        }</script>"#,
    );
    page.eref.fails(&["type", "@e1", "40\n50\n"], "VALUE_REJECTED");
    page.eref.fails(&["run", "type @e1 40; key Enter; type 50; key Enter"], "REF_STALE");
    assert_eq!(page.eref.eval("paid.join()"), "Alder 40");
}

#[test]
fn a_press_gets_its_release_but_the_next_record_does_not() {
    let page = visit(
        r#"<ul onmousedown="for (const name of querySelectorAll('b')) name.textContent = name.textContent == 'Alder' ? 'Birch' : 'Alder'">
        <li><b>Alder</b> <button>Delete</button><li><b>Birch</b> <button>Delete</button></ul>
        <script>const heard = []; onpointerup = onmouseup = onclick = ({ type, target }) => heard.push(`${type} ${target.localName}`)</script>"#,
    );
    page.eref.fails(&["click", "@e1"], "REF_STALE");
    assert_eq!(page.eref.eval("heard.join()"), "pointerup ul,mouseup ul");
}

#[test]
fn a_click_that_only_asks_for_a_frame_is_waited_for() {
    let page = visit(
        r#"<script>const early = requestAnimationFrame.bind(window)</script><output id=out></output>
        <button onclick="early(() => out.value = 'Drawn')">Draw</button>"#,
    );
    assert!(page.eref.ok(&["click", "button[Draw]"]).contains("Drawn"));
}
