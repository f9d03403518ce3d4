//! Pages of every size and kind give a useful snapshot.

use eref_snapshots::tokens;

use crate::support::{Eref, Response, Site, ref_of, without_ports};

/// A session on a page with this HTML.
pub struct Visit {
    pub eref: Eref,
    pub site: Site,
    /// What `open` answered.
    pub snapshot: String,
}

pub fn visit(html: &str) -> Visit {
    visit_site(Site::html(html))
}

pub fn visit_site(site: Site) -> Visit {
    let eref = Eref::shared();
    let snapshot = eref.ok(&["open", &site.url("/")]);
    Visit { eref, site, snapshot }
}

impl Visit {
    /// The snapshot without its first line.
    pub fn lines(&self) -> &str {
        self.snapshot.split_once('\n').map_or("", |(_, lines)| lines)
    }

    /// Runs each line as a request of its own, and gives what an agent would read.
    pub fn transcript(&self, commands: &str) -> String {
        let exchange = |command: &str| {
            let output = self.eref.run(&["run", command]);
            format!("> {command}\n{}{}", output.stdout, output.stderr)
        };
        let commands = commands.lines().map(str::trim).filter(|command| !command.is_empty());
        without_ports(&format!(
            "{}\n{}",
            self.snapshot.trim_end(),
            commands.map(exchange).collect::<String>()
        ))
    }
}

#[test]
fn names_are_guessed_where_aria_has_none() {
    let page = visit(
        r##"<button><i class="fa fa-fw fa-trash" style="display:inline-block;width:9px;height:9px"></i></button>
        <button><svg width=9 height=9><use href="#icon-share"/></svg></button>
        <button><span title="Print">&#xf02f;</span></button>
        <a href="/help/contact.html"><img src="data:," width=9 height=9></a>
        <button id="closePanel" style="width:9px;height:9px"></button>
        <div><span>* 收货地址：</span><div><input></div></div>
        <div><input type=checkbox> Subscribe</div>
        <p><input name="zip_code"></p>
        <style>.fa-bell::before { content: "\f0f3" }</style><button><i class="fa fa-bell"></i> <b>3+</b></button>"##,
    );
    insta::assert_snapshot!(page.lines());
}

#[test]
fn controls_are_found_where_aria_is_silent() {
    let page = visit(
        r#"<span style="cursor:pointer">Pointer</span> <div id=heard>Listener</div>
        <ul id=menu><li>One</li><li>Two</li></ul>
        <div contenteditable aria-label=Notes>draft</div>
        <input type=checkbox id=c hidden><label for=c>Styled</label>
        <div id=feed style="height:40px;overflow:auto"><p style="height:400px">Long</p></div>
        <details><summary>More</summary><button>Inside</button></details>
        <div id=wrapper><button>Real</button></div><x-closed></x-closed>
        <script>for (const id of ['heard', 'menu', 'wrapper']) document.getElementById(id).addEventListener('click', () => {});
        document.querySelector('x-closed').attachShadow({mode: 'closed'}).innerHTML = '<input aria-label=Deep>'</script>"#,
    );
    insta::assert_snapshot!(
        page.transcript("check checkbox[Styled]\nfill input[Deep] 茶\nclick button[More]")
    );
}

#[test]
fn what_a_person_cannot_see_is_left_out() {
    let page = visit(
        r#"<p>Seen</p><p style="color:transparent">1</p><p style="color:#fff">2</p><p style="text-indent:-9999px">3</p>
        <p style="position:absolute;clip:rect(0 0 0 0)">4</p><div style="height:0;overflow:hidden"><a href=/x>5</a></div>
        <p style="visibility:hidden">6 <b style="visibility:visible">Shown again</b></p><p style="transform:scale(0)">7</p>
        <div style="width:50px;overflow:hidden;white-space:nowrap">First<span style="margin-left:90px">8</span></div>
        <div style="height:20px;overflow:auto"><p style="margin-top:300px">Scrolled to</p></div>
        <p style="background:#000;color:#fff">White on black</p>
        <button><span style="position:absolute;left:-999px">Names it</span>&nbsp;</button>"#,
    );
    insta::assert_snapshot!(without_ports(&page.eref.ok(&["snapshot", "--text"])));
}

#[test]
fn secrets_are_masked_in_every_format() {
    let page = visit(
        r#"<input type=password aria-label=Key id=p><input aria-label=Code autocomplete=one-time-code value=918273>
        <input aria-label=Number value="4111 1111 1111 1111"><label>短信验证码 <input value=564738></label>
        <button onclick="p.type='text'">Show</button>"#,
    );
    let all = page.transcript(
        "fill input[Key] hunter22 --format aria\nclick button[Show]\nsnapshot --format legacy\nsnapshot --format aria\ntext\nget value input[Key]\nfind Key",
    );
    let all = all.replace("> fill input[Key] hunter22", "") + &page.eref.json(&["snapshot"]).to_string();
    assert!(all.contains("input[Key]=***") && all.contains("[input \"Code\"]=***"), "{all}");
    assert!(!["hunter22", "918273", "4111", "564738"].iter().any(|secret| all.contains(secret)), "{all}");
}

#[test]
fn frames_are_part_of_the_page_in_each_format() {
    let site = Site::new().page(
        "/inner",
        "<h2>Pay</h2><input aria-label=Voucher><iframe srcdoc='<button>Deep</button>'></iframe>",
    );
    let outer = format!(
        "<title>Shop</title><a href=/cart>Cart</a><iframe title=Checkout height=300 src={}></iframe>",
        site.localhost("/inner")
    );
    let page = visit_site(site.page("/", &outer));
    insta::assert_snapshot!(page.transcript("snapshot --format legacy\nsnapshot --format aria\nfill input[Voucher] A1\nclick button[Deep]\nsnapshot --urls"));
}

#[test]
fn a_frameset_an_empty_page_and_gbk_are_read() {
    let site = Site::new()
        .page("/", "<frameset cols='50%,50%'><frame name=menu src=/menu><frame src=/empty></frameset>")
        .page("/menu", "<a href=/empty>Start</a>")
        .page("/empty", "")
        .route("/gbk", |_| {
            Response::new("text/html; charset=gbk", b"<button>\xcc\xe1\xbd\xbb</button>".to_vec())
        });
    let page = visit_site(site);
    insta::assert_snapshot!(page.transcript(&format!(
        "open {}\nopen {}",
        page.site.url("/empty"),
        page.site.url("/gbk")
    )));
}

#[test]
fn a_tree_400_levels_deep_is_read() {
    let page = visit(&format!(
        "{}<button onclick=\"this.textContent='Done'\">Bottom</button>",
        "<div role=group><span>x</span>".repeat(400)
    ));
    assert!(page.eref.ok(&["click", "button[Bottom]"]).contains("=button[Done]"));
    assert!(page.eref.ok(&["snapshot", "--format", "aria"]).contains("button \"Done\" [active] [ref=e"));
}

#[test]
fn a_page_of_50_000_elements_fits_the_budget() {
    let rows: String = (0..10_000)
        .map(|n| format!("<tr><td>Item {n}</td><td><b>x</b></td><td><button>Edit</button></td></tr>"))
        .collect();
    let eref = Eref::shared();
    let site = Site::html(&format!("<table>{rows}</table>"));
    eref.ok(&["open", "--quiet", "--timeout", "2m", &site.url("/")]);
    let snapshot = eref.ok(&["snapshot", "--timeout", "2m"]);
    assert!(
        tokens::count(&snapshot) <= 2000 && snapshot.contains("\"Item 0 x\" e1=button[Edit]"),
        "{snapshot}"
    );
    assert!(eref.ok(&["find", "Item", "9876", "--timeout", "2m"]).contains("\"Item 9876 | x\" e"));
}

#[test]
fn any_of_4000_links_is_a_few_folds_away() {
    let page = visit(&format!(
        "<ul>{}</ul>",
        (0..4000).map(|n| format!("<li><a href=#{n}>Topic {n:04}</a>")).collect::<String>()
    ));
    let folds = regex::Regex::new(r"(e\d+)=fold\[Topic (\d+) … Topic (\d+)\]").unwrap();
    let mut shown = page.snapshot.clone();
    for _ in 0..3 {
        assert!(tokens::count(&shown) <= 2000);
        let Some(fold) = folds.captures_iter(&shown).find(|fold| (&fold[2]..=&fold[3]).contains(&"3777"))
        else {
            break;
        };
        shown = page.eref.ok(&["snapshot", &format!("@{}", &fold[1])]);
    }
    page.eref.ok(&["click", &ref_of(&shown, "link[Topic 3777]")]);
    assert_eq!(page.eref.eval("location.hash"), "#3777");
}
