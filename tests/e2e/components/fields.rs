//! Text goes in once and to one place, and secrets stay in the page.

use crate::pages::visit;

#[test]
fn a_textarea_takes_5000_lines() {
    let page = visit("<textarea aria-label=Log oninput='window.heard = value.length'></textarea>");
    let text = (1..=5000).map(|line| format!("line {line}")).collect::<Vec<_>>().join("\n");
    page.eref.ok(&["fill", "@e1", &text]);
    assert_eq!(page.eref.json(&["get", "value", "@e1"])["data"], text);
    assert_eq!(page.eref.eval("heard"), text.len());
}

#[test]
fn a_part_of_a_field_is_selected_and_replaced() {
    let page = visit(
        "<input aria-label=Note value='one two two'><input aria-label=Mail type=email value=ann@old.example>
        <input aria-label=Password type=password value=aXbXc><p>Plain words here</p>",
    );
    insta::assert_snapshot!(page.transcript(
        "type stray
        replace @e1 one 一
        replace @e1 two 2
        replace @e1 three 3
        highlight @e1 一; type uno
        replace @e2 old new
        replace @e3 X Y
        highlight css=p words; evaluate String(getSelection())
        type @e1"
    ));
}

#[test]
fn a_code_goes_in_whole_and_is_never_shown() {
    let page = visit(
        "<label>Code <span oninput='event.target.nextElementSibling?.focus(); tell()'><input maxlength=1 size=1 value=9><input maxlength=1 size=1 value=9
        ><input maxlength=1 size=1 value=9><input maxlength=1 size=1 value=9></span></label>
        <script>const sent = []; function tell() { const code = [...document.querySelectorAll('input')].map(box => box.value).join(''); if (code.length == 4) sent.push(code) }</script>",
    );
    insta::assert_snapshot!(
        page.transcript(
            "fill @e1 47\nfill @e1 '47 58'\nsnapshot --text\nget value @e2\nevaluate sent.length"
        )
    );
    assert_eq!(page.eref.eval("sent[0]"), "4758");
}

#[test]
fn no_format_spells_out_a_code() {
    let page = visit(
        "<div style='position: relative; display: flex'><div>Q</div><div>Z</div><div>Q</div><div>J</div>
        <input aria-label=Code value=QZQJ style='position: absolute; color: transparent'></div>
        <table><tr><td><input maxlength=1 size=1 name=otp value=X><input maxlength=1 size=1 name=otp value=W
        ><input maxlength=1 size=1 name=otp value=X><input maxlength=1 size=1 name=otp value=W><td>Sent</table>",
    );
    for command in
        ["snapshot --text", "snapshot --format aria", "snapshot --format legacy", "text", "get text"]
    {
        let reply = page.eref.ok(&["run", command]);
        assert!(reply.contains("Sent") || command.contains("legacy"), "{reply}");
        assert!(!reply.contains(['Q', 'Z', 'J', 'X', 'W']), "{reply}");
    }
}

#[test]
fn a_cell_that_invites_a_click_is_not_opened() {
    let page = visit(
        "<table><tr><td>Ann<td><span style='cursor: pointer' onclick='window.deleted = true'>Delete</span></table>",
    );
    page.eref.fails(&["fill", "text=Delete", "x"], "ELEMENT_UNSUITABLE");
    assert_eq!(page.eref.eval("!window.deleted"), true);
}

#[test]
fn a_dropdown_shows_its_choice_and_not_its_options() {
    let page = visit(
        "<style>[role=combobox] { position: relative; width: 200px; border: 1px solid; cursor: pointer }
        .menu { position: absolute; top: 100%; display: none } .active .menu { display: block }</style>
        <div role=combobox aria-label=Size onclick='classList.toggle(`active`)'><div id=shown>Small</div>
        <div class=menu onclick='shown.textContent = event.target.textContent'><div class=item>Small</div><div class=item>Large</div></div></div>",
    );
    insta::assert_snapshot!(page.transcript("click @e1\nget value @e1\nselect @e1 Large\nselect @e1 Huge"));
}

#[test]
fn an_option_that_only_repeats_the_typed_text_gets_a_note_even_if_it_loads_a_page() {
    let page = visit(
        r#"<input role=combobox aria-label=Author onclick="offer([])" oninput="setTimeout(offer, 400, [value])">
        <div id=list role=listbox style="position: absolute; cursor: pointer"></div>
        <script>
          const offer = (typed) => list.innerHTML = [...typed, 'ada', 'bo'].filter((name) => name.includes(typed))
            .map((name) => `<div role=option onclick="location.search = textContent">${name}</div>`).join('');
        </script>"#,
    );
    let reply = page.eref.ok(&["select", "combobox[Author]", "Lovelace"]);
    assert!(reply.contains(r#"may take any text. Its list showed "ada", "bo""#), "{reply}");
    assert_eq!(page.eref.eval("location.search"), "?Lovelace");
    let reply = page.eref.ok(&["select", "combobox[Author]", "ada"]);
    assert!(!reply.contains("note"), "{reply}");
}

#[test]
fn a_choice_that_is_listed_beside_its_control_was_kept() {
    let page = visit(
        "<style>[role=combobox] { position: relative; width: 200px; border: 1px solid; cursor: pointer }
        .menu { position: absolute; top: 100%; display: none } .active .menu { display: block }</style>
        <div><div role=combobox aria-label=Release onclick='classList.toggle(`active`)'><div>Milestone</div>
        <div class=menu onclick='if (event.target.id) chosen.innerHTML = `<p>${event.target.textContent}`'>
        <div class=item>v1.1</div><div class=item id=open>v1.2</div></div></div><div id=chosen></div></div>",
    );
    page.eref.fails(&["select", "@e1", "v1.1"], "VALUE_REJECTED");
    assert_eq!(page.eref.ok(&["select", "@e1", "v1.2"]), "ok\n+ \"v1.2\"");
}
