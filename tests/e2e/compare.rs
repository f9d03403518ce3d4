//! `eref compare`, and its report in a real browser.

use std::fs;

use eref_snapshots::tokens;
use serde_json::{Value, json};

use crate::support::{Eref, Response, Site};

fn arms<'a>(reply: &'a Value, source: usize, field: &str) -> Vec<&'a Value> {
    let arms = reply["data"]["sources"][source]["arms"].as_array().unwrap_or_else(|| panic!("{reply}"));
    arms.iter().map(|arm| arm.pointer(field).unwrap()).collect()
}

#[test]
fn a_page_is_measured_by_what_each_format_prints() {
    let links: String = (0..500).map(|n| format!("<li><a href=/{n}>Chapter number {n}</a>")).collect();
    let (eref, site) = (Eref::shared(), Site::html(&format!("<title>Book</title><ul>{links}</ul>")));
    let reply = eref.json(&["compare", &site.url("/")]);
    assert_eq!(arms(&reply, 0, "/format"), ["aria", "legacy", "compact"]);
    for (arm, format) in ["aria", "legacy", "compact"].into_iter().enumerate() {
        let printed = eref.ok(&["open", &site.url("/"), "--renumber", "--format", format]);
        assert_eq!(arms(&reply, 0, "/tokens/o200k_base")[arm], tokens::count(&printed), "{format}");
        assert_eq!(arms(&reply, 0, "/tokens/cl100k_base")[arm], tokens::count_cl100k(&printed), "{format}");
    }
    assert_eq!(arms(&reply, 0, "/controls/total"), [500; 3]);
    let shown = arms(&reply, 0, "/controls/shown");
    assert!(shown[..2] == [500; 2] && shown[2].as_u64().unwrap() < 500, "{shown:?}");
}

#[test]
fn a_workflow_runs_once_in_each_format_with_no_stored_login() {
    let page = "<form action=/done><input name=q aria-label=Query><button>Go</button></form>";
    let site = Site::new().route("/", move |_| Response::html(page).header("Set-Cookie", "compared=1"));
    let site = site.page("/done", "<h1>Done</h1>");
    let eref = Eref::shared();
    let calls = json!([
        {"action": "open", "targetUrl": site.url("/")},
        {"kind": "type", "ref": "input-Query", "text": "${Q}"},
        {"command": "click button[Go]"},
    ]);
    fs::write(eref.cwd().join("flow.json"), calls.to_string()).unwrap();
    let reply = eref.json(&["compare", "flow.json", "--var", "Q=tea"]);
    assert_eq!(
        (arms(&reply, 0, "/ok"), arms(&reply, 0, "/calls")),
        (vec![&json!(true); 3], vec![&json!(3); 3])
    );
    let requests = site.requests();
    assert_eq!(requests.iter().filter(|request| request.query == "q=tea").count(), 3);
    assert!(requests.iter().all(|request| request.path != "/" || request.header("cookie").is_none()));
}

#[test]
fn a_failure_is_an_outcome_and_never_a_saving() {
    let eref = Eref::shared();
    fs::write(eref.cwd().join("a.html"), "<title>A</title><button>Save</button>").unwrap();
    fs::write(eref.cwd().join("a.eref"), "open a.html\nclick button[Gone] --timeout 0.1\nback").unwrap();
    let output = eref.run(&["compare", "a.html", "a.eref"]);
    // Times vary, and so do token counts, with the name of the folder.
    let filters = vec![
        (r" +\d+\.\d\d s| +time", " TIME"),
        (r" +\d+ +\d+ +([\d.]+%|-) ", " TOKENS $1 "),
        (r" +\d+ +[\d.]+% +(\d+/\d+)  (nothing|all)", " TOKENS N% $1 $2"),
        (r"[\d.]+%", "N%"),
    ];
    insta::with_settings!({filters => filters}, { insta::assert_snapshot!(output) });
}

#[test]
fn a_page_that_is_not_shown_is_not_measured() {
    let (eref, site) = (Eref::shared(), Site::html("<button>Save</button><script>confirm('Sure?')</script>"));
    let reply = eref.json(&["compare", &site.url("/")]);
    assert_eq!(arms(&reply, 0, "/ok"), [false; 3], "{reply}");
    assert_eq!(reply["data"]["totals"][0]["calls"], 0);
}

#[test]
fn mistakes_are_refused_before_anything_runs() {
    let (eref, site) = (Eref::shared(), Site::html(""));
    fs::write(eref.cwd().join("a.html"), "<p>Mine").unwrap();
    fs::write(eref.cwd().join("notes.md"), "No steps here.").unwrap();
    let url = site.url("/");
    eref.fails(&["compare", &url, "missing.eref"], "FILE_FAILED");
    eref.fails(&["compare", &url, "notes.md"], "USAGE");
    eref.fails(&["compare", &url, "--html", "no/folder/report.html"], "FILE_FAILED");
    eref.fails(&["compare", &url, "a.html", "--html", "./a.html"], "USAGE");
    assert_eq!(site.hits("/"), 0);
}

#[test]
fn the_report_marks_elements_and_keeps_page_text_as_text() {
    let markup = "</div><img src=/ran onerror=ran=1><script>ran=1</script>";
    let escaped = markup.replace('<', "&lt;");
    let button = |top: u32| {
        format!(
            "<button style='position:absolute;left:200px;top:{top}px;width:300px;height:80px'>删除</button>"
        )
    };
    let site =
        Site::html(&format!("<title>{escaped}</title><h1>{escaped}</h1>{}{}", button(100), button(3000)));
    let eref = Eref::shared();
    eref.ok(&["compare", &site.url("/"), "--html", "report.html"]);
    let site = site.folder("/out/", eref.cwd());
    eref.ok(&["open", &site.url("/out/report.html"), "--quiet"]);

    let facts =
        "[window.ran ?? null, document.images.length, document.querySelectorAll('.chart rect').length,
        performance.getEntriesByType('resource').filter(it => !/favicon|^data:/.test(it.name)).length]";
    assert_eq!(eref.eval(facts), json!([null, 1, 3, 0]));
    assert!(
        eref.eval("document.querySelector('.view .compact').innerText").as_str().unwrap().contains(markup)
    );

    let marks = "(() => {
        const image = document.images[0], page = image.getBoundingClientRect(), scale = image.naturalWidth / page.width;
        const frame = document.querySelector('.shot').getBoundingClientRect();
        return [...document.querySelectorAll('.mark')].map(mark => mark.getBoundingClientRect()).map(mark => [
            ...[mark.left - page.left, mark.top - page.top, mark.width, mark.height].map(n => Math.round(n * scale / 10) * 10),
            mark.top >= frame.top && mark.top < frame.bottom,
        ]);
    })()";
    for format in ["aria", "legacy", "compact"] {
        let lines = format!("//div[@class='{format}']//div[@data-boxes][contains(., '删除')]");
        eref.ok(&["hover", &format!("xpath=({lines})[last()]"), "--quiet"]);
        let marked = eref.eval(marks);
        assert_eq!(
            marked.as_array().unwrap().last(),
            Some(&json!([200, 3000, 300, 80, true])),
            "{format}: {marked}"
        );
    }
    eref.ok(&["hover", "css=h1", "--quiet"]);
    assert_eq!(eref.eval(marks), json!([]));
}
