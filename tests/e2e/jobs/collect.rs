use std::fs;

use serde_json::{Value, json};

use crate::{
    pages::{visit, visit_site},
    support::{Eref, Response, Site, npm_package},
};

fn column(eref: &Eref, args: &[&str], name: &str) -> (Vec<String>, Value) {
    let mut reply = eref.json(&[&["collect"], args].concat());
    let rows = reply["data"]["rows"].as_array().unwrap_or_else(|| panic!("{reply}"));
    (
        rows.iter().map(|row| row[name].as_str().unwrap_or_else(|| panic!("{row}")).to_owned()).collect(),
        reply["data"]["complete"].take(),
    )
}

fn numbered(name: &str, count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("{name} {number}")).collect()
}

/// 23 orders, ten to a page.
fn orders() -> Site {
    Site::new().route("/", |request| {
        let page: usize = request.query.strip_prefix("page=").map_or(1, |page| page.parse().unwrap());
        let state = |number: usize| if number.is_multiple_of(5) { "unpaid" } else { "paid" };
        let row = |n| format!("<tr><td><a href=/order/{n}>Order {n}</a><td>{}<td><td>00{n}<td><button>Edit</button>", state(n));
        let rows: String = (page * 10 - 9..=23.min(page * 10)).map(row).collect();
        let link = |to| if to == page { format!("<b>{to}</b> ") } else { format!("<a href=?page={to}>{to}</a> ") };
        Response::html(format!(
            "<nav><ul><li><a href=/a>Home</a><li><a href=/b>Orders</a></ul></nav>
            <table><thead><tr><th>订单<th>State<th>Note<th>Code<th></thead>{rows}<tfoot><tr><td>Sum<td>9<td><td><td></table><p>{}</p>",
            (1..=3).map(link).collect::<String>()
        ))
    })
}

#[test]
fn a_paged_table_is_saved_whole_and_says_when_it_is_not() {
    let page = visit_site(orders());
    let (eref, start) = (&page.eref, format!("navigate {} --quiet", page.site.url("/")));
    let transcript = page.transcript(&format!(
        "collect --to orders.csv\ncollect --limit 2\n{start}\ncollect --where unpaid --urls\ncollect --where 'Order 21'"
    ));
    insta::assert_snapshot!(
        transcript.split_once("> ").unwrap().1.replace(eref.cwd().to_str().unwrap(), ".")
    );
    let file = fs::read_to_string(eref.cwd().join("orders.csv")).unwrap();
    assert!(file.starts_with("\u{feff}订单,State,Code\r\nOrder 1,paid,\"=\"\"001\"\"\"\r\n"), "{file}");
    assert_eq!(file.lines().count(), 24);
}

#[test]
fn a_formula_stays_text_and_a_long_value_whole() {
    let long = "word ".repeat(300);
    let page = visit(&format!(
        "<table><tr><th>A<th>B<tr><td>=cmd|' /C calc'!A0<td>{long}<tr><td>-5<td>@x, \"y\"</table>"
    ));
    page.eref.ok(&["collect", "--to", "a.csv"]);
    let file = fs::read_to_string(page.eref.cwd().join("a.csv")).unwrap();
    assert_eq!(
        file,
        format!("\u{feff}A,B\r\n'=cmd|' /C calc'!A0,{}\r\n-5,\"'@x, \"\"y\"\"\"\r\n", long.trim())
    );
}

const CARDS: &str = "<div id=list></div><script>let count = 0;
    const add = () => { for (let n = 0; n < 12 && count < 40; n++) list.insertAdjacentHTML('beforeend',
        `<div class=card style='height: 90px'><h3>Post ${++count}</h3><p>by Ada</p><button>Like</button></div>`) }; add()</script>";

#[test]
fn a_more_button_and_a_feed_are_followed_to_their_end() {
    let more = "<button onclick='setTimeout(() => { add(); hidden = count == 40 }, 300)'>Load more</button>";
    let feed = "<p id=end>.</p><script>new IntersectionObserver(([it]) => it.isIntersecting && setTimeout(add, 300)).observe(end)</script>";
    for way in [more, feed] {
        assert_eq!(
            column(&visit(&format!("{CARDS}{way}")).eref, &[], "column1"),
            (numbered("Post", 40), json!(true))
        );
    }
}

#[test]
fn a_forms_next_button_is_not_pressed() {
    let page = visit(&format!(
        "{CARDS}<form><button type=button onclick='add(); disabled = count == 40'>Next</button></form>"
    ));
    assert_eq!(column(&page.eref, &[], "column1"), (numbered("Post", 12), json!(false)));
    assert_eq!(
        column(&page.eref, &["--next", "button[Next]"], "column1"),
        (numbered("Post", 40), json!(true))
    );
}

#[test]
fn a_grid_that_draws_only_some_rows_and_pins_a_column_loses_none() {
    for paging in ["false", "true"] {
        let page = visit_site(Site::new().folder("/grid", npm_package("ag-grid-community")).page(
            "/",
            &format!(
                "<script src=/grid/dist/ag-grid-community.min.js></script><div id=grid style='height: 400px'></div><script>
                agGrid.createGrid(grid, {{pagination: {paging}, columnDefs: [{{field: 'name', pinned: 'left'}}, {{field: 'kind'}}],
                rowData: Array.from({{length: 230}}, (_, n) => ({{name: `Part ${{n + 1}}`, kind: 'bolt'}}))}})</script>"
            ),
        ));
        page.eref.ok(&["wait", "text", "bolt"]);
        assert_eq!(column(&page.eref, &[], "Name"), (numbered("Part", 230), json!(true)));
    }
}

#[test]
fn text_and_a_scripts_value_are_saved() {
    let page = visit("<h1>李娜</h1>");
    page.eref.ok(&["run", "text --to a.md; evaluate '[{a: 1, b: \"x,y\"}, {c: null}]' --to b.csv"]);
    let read = |name| fs::read_to_string(page.eref.cwd().join(name)).unwrap();
    assert_eq!([read("a.md"), read("b.csv")], ["# 李娜\n", "\u{feff}a,b,c\r\n1,\"x,y\",\r\n,,\r\n"]);
}

#[test]
fn rows_that_come_late_are_awaited_and_the_filters_are_not_taken_for_them() {
    let site = Site::new()
        .page("/", "<ul><li>Status <b>any</b><li>Owner <b>any</b></ul><div id=list></div>
            <script>fetch('/rows').then(answer => answer.text()).then(rows => list.innerHTML = rows)</script>")
        .route("/rows", |_| {
            std::thread::sleep(std::time::Duration::from_secs(4));
            Response::html("<table><tr><th>Name<th>City<tr><td>Ann<td>Oslo<tr><td>Bo<td>Lima</table>")
        });
    let reply = Eref::shared().ok(&["run", &format!("open {}; collect", site.url("/"))]);
    assert!(reply.contains("2 rows, which is all of them\nName | City\nAnn | Oslo"), "{reply}");
}
