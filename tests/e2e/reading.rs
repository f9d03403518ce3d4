//! `find`, `text`, `get`, and the kept reading that must never be stale.

use eref_snapshots::tokens;

use crate::{
    pages::{visit, visit_site},
    support::Site,
};

const ARTICLE: &str = r#"<title>Tea</title><input type=search aria-label=搜索><h1>Green tea</h1><p>Steep for <b>two</b> minutes, see <a href=/faq>the FAQ</a>.</p>
    <ul><li>Light<ul><li>Longjing</li></ul></li><li>Dark</li></ul><pre>if hot:
    wait()</pre><p># not a heading, e1=button[x]</p><h2>Prices</h2>
    <table><tr><th>Kind</th><th>Price</th><th></th></tr><tr><td>龙井 | A</td><td>12</td><td><button>Buy</button></td></tr><tr><td>Sencha</td><td></td><td><button>Buy</button></td></tr></table>"#;

#[test]
fn a_page_is_searched_and_read() {
    insta::assert_snapshot!(visit(ARTICLE).transcript(
        "snapshot --text\nfind search\nfind two MINUTES\nfind sencha\nfind coffee\ntext\ntext heading[Prices]\nget text css=p#1\nget title\nget url\nget value @e1"
    ));
}

#[test]
fn long_text_comes_in_pages_and_loses_nothing() {
    let page = visit(&format!(
        "<table><tr><th>Name<th>Note{}</table>",
        (0..600).map(|n| format!("<tr><td>Row {n}<td>备注 {n}")).collect::<String>()
    ));
    let count = page.eref.json(&["text"])["data"]["pages"].as_u64().unwrap();
    let pages: Vec<String> =
        (1..=count).map(|number| page.eref.ok(&["text", "--page", &number.to_string()])).collect();
    assert!(
        count > 2
            && pages
                .iter()
                .all(|text| tokens::count(text) <= 2000 && text.starts_with("| Name | Note |\n| - | - |\n"))
    );
    assert!((0..600).all(|n| pages.concat().matches(&format!("| Row {n} | 备注 {n} |")).count() == 1));
    page.eref.fails(&["text", "--page", "99"], "USAGE");
}

#[test]
fn a_kept_reading_is_never_stale() {
    let site = Site::new()
        .page("/inner", "<input id=field aria-label=Inner><style>a{}</style><a href=/x>Framed</a>");
    let page = visit_site(site.page(
        "/",
        r#"<style id=sheet>#styled{} #tip{display:none} #menu:hover #tip, #menu:focus-within #tip{display:inline} @media (max-width:700px){#wide{display:none}}</style>
        <input id=field aria-label=Field><input id=box type=checkbox aria-label=Box><select id=list aria-label=List><option>a<option>b</select>
        <button id=styled>Styled</button><button id=wide>Wide</button><div id=menu><button id=opener>Menu</button><a id=tip href=/x>Tip</a></div>
        <div id=open></div><div id=shut></div><div id=late></div><div id=plain></div><div id=pop popover><button>Popped</button></div><iframe id=frame src=/inner></iframe>
        <div id=strip style="width:60px;overflow:hidden;white-space:nowrap"><button>Near</button><button style="margin-left:200px">Far</button></div>
        <script>const roots = ['open', 'shut'].map((id, closed) => document.getElementById(id).attachShadow({mode: closed ? 'closed' : 'open'}));
        roots.forEach(root => root.innerHTML = '<button>0</button>'); let n = 0;
        const flip = rule => rule.style.display = rule.style.display ? '' : 'none'</script>"#,
    ));
    let changes = [
        "evaluate field.value = ++n",
        "evaluate box.checked = !box.checked",
        "evaluate list.selectedIndex = 1 - list.selectedIndex",
        "evaluate flip(sheet.sheet.cssRules[0])",
        "evaluate roots[0].firstChild.textContent = ++n",
        "evaluate roots[1].firstChild.textContent = ++n",
        "evaluate frame.contentWindow.field.value = ++n",
        "evaluate flip(frame.contentDocument.styleSheets[0].cssRules[0])",
        "evaluate pop.togglePopover()",
        "evaluate strip.scrollLeft = strip.scrollLeft ? 0 : 999",
        "evaluate document.title = ++n",
        r#"evaluate "(late.shadowRoot ?? late.attachShadow({mode: 'open'})).innerHTML = `<button>Late ${++n}</button>`""#,
    ];
    let mut random = fastrand::Rng::with_seed(7);
    let mut order: Vec<&str> = changes.iter().chain(&changes).copied().collect();
    random.shuffle(&mut order);
    order.extend(["hover css=#opener --quiet", "hover input[Field] --quiet", "resize 600 600 --quiet"]);
    let mut before = page.snapshot.clone();
    for change in order {
        page.eref.ok(&["run", change]);
        let kept = page.eref.ok(&["snapshot"]);
        // A mutation ends the kept reading.
        page.eref.eval(
            "for (const d of [document, frame.contentDocument]) d.documentElement.dataset.n = Math.random()",
        );
        assert_eq!(kept, page.eref.ok(&["snapshot"]), "after {change}");
        assert_ne!(kept, before, "{change} should have shown");
        before = page.eref.ok(&["snapshot"]);
    }
    page.eref.eval("plain.textContent = 'Plain'");
    assert!(!page.eref.ok(&["snapshot"]).contains("clickable[Plain]"));
    page.eref.eval("plain.addEventListener('click', () => {})");
    assert!(page.eref.ok(&["snapshot"]).contains("clickable[Plain]"));
}

#[test]
fn a_new_listener_is_noticed_in_a_large_page() {
    let page = visit(&format!("<div id=card>Card</div>{}", "<p>Line</p>".repeat(1500)));
    page.eref.eval("card.textContent = 'Plain'");
    assert!(!page.eref.ok(&["find", "Plain"]).contains("clickable["));
    page.eref.eval("card.textContent = 'Heard'; card.addEventListener('click', () => {})");
    assert!(page.eref.ok(&["find", "Heard"]).contains("clickable[Heard]"));
}

#[test]
fn an_unchanged_page_is_not_read_again() {
    // Each reading asks for the page's listeners, which the page can count. So does a garbage collection.
    let page = visit(
        "<div id=heard>Card</div><script>heard.onclick = () => {}; let reads = 0; heard.dispatchEvent = () => ++reads</script>",
    );
    let before = page.eref.eval("reads").as_u64().unwrap();
    page.eref.ok(&["run", &"snapshot;".repeat(10)]);
    assert!(before > 0 && page.eref.eval("reads").as_u64().unwrap() <= before + 3);
}
