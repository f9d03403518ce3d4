//! Lists so long that only a part of them is read until more is asked for.

use crate::{
    pages::{Visit, visit},
    support::ref_of,
};

fn orders() -> Visit {
    visit(
        "<button onclick='draw()'>Redraw</button><button onclick=\"list.rows[2200].cells[1].textContent = 'late'\">Flag</button>
        <button onclick='for (const row of list.rows) row.hidden = !/777/.test(row.cells[0].textContent)'>Filter</button>
        <table><tbody id=list onclick=\"if (event.target.localName == 'button')
            event.target.closest('tr').cells[1].textContent = 'edited'\"></table>
        <script>function draw() { list.innerHTML = Array.from({ length: 3000 }, (_, n) =>
            `<tr><td><a href=/order/${n}>Order ${n}</a><td>open<td><button>Edit</button>`).join('') } draw()</script>",
    )
}

#[test]
fn every_row_is_counted_and_can_be_found_named_and_collected() {
    let page = orders();
    let shown = page.eref.ok(&["snapshot"]);
    let count = |line: &str| line.strip_suffix(" rows")?.rsplit(' ').next()?.parse::<usize>().ok();
    let folded: usize = shown.lines().filter_map(count).sum();
    assert_eq!(folded + shown.matches("=link[Order").count(), 3000, "{shown}");

    assert!(page.eref.ok(&["find", "Order 1500"]).contains("link[Order 1500]"));
    let reply = page.eref.ok(&["click", "button[Edit]", "--in", "Order 1800"]);
    assert_eq!(page.eref.eval("list.rows[1800].cells[1].textContent"), "edited");
    assert_eq!(reply.matches("link[Order").count(), 1, "only the row that changed is news: {reply}");

    let all = page.eref.json(&["collect"]);
    assert_eq!(all["data"]["rows"].as_array().unwrap().len(), 3000);
    assert_eq!(all["data"]["complete"], true);
}

#[test]
fn a_change_to_an_unread_row_is_told_and_a_ref_outlives_a_redraw() {
    let page = orders();
    let reply = page.eref.ok(&["click", "button[Flag]"]);
    assert!(reply.contains("link[Order 2200]") && reply.contains("late"), "{reply}");

    let edit = ref_of(&page.eref.ok(&["find", "Order 1500"]), "button[Edit]");
    page.eref.ok(&["click", "button[Redraw]"]);
    page.eref.ok(&["click", &edit]);
    assert_eq!(
        page.eref.eval("[...list.rows].findIndex((row) => row.cells[1].textContent == 'edited')"),
        1500
    );

    page.eref.ok(&["click", "button[Filter]"]);
    let shown = page.eref.ok(&["snapshot"]);
    assert!(["777", "1777", "2777"].iter().all(|n| shown.contains(&format!("link[Order {n}]"))), "{shown}");
}
