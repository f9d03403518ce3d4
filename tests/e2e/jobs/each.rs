use std::{env, fs, thread, time::Duration};

use serde_json::json;

use crate::{
    pages::visit,
    support::{Eref, Response, Site, is_alive, signal, wait_until, without_ports},
};

/// It refuses the code `bad`.
fn shop() -> Site {
    let form =
        "<form method=post action=/save><label>单号 <input name=code></label><button>保存</button></form>";
    Site::html(form).route("/save", move |request| match &*request.body {
        b"code=bad" => Response::html(format!("<p role=alert class=error>No such parcel</p>{form}")),
        _ => Response::html("<p role=status>Saved</p>"),
    })
}

fn steps(site: &Site) -> String {
    format!("navigate {}; fill input[单号] ${{单号}}; click button[保存]", site.url("/"))
}

fn saved(site: &Site) -> Vec<String> {
    let posts = site.requests().into_iter().filter(|request| request.path == "/save");
    posts.map(|post| url::form_urlencoded::parse(&post.body).next().unwrap().1.into_owned()).collect()
}

#[test]
fn a_refused_row_stops_the_job_and_is_not_sent_again() {
    let (eref, site) = (Eref::shared(), shop());
    let odd = "x'; click button[保存] --force ${a}";
    fs::write(
        eref.cwd().join("rows.csv"),
        format!("Parcels\r\n\r\nid;单号\r\n1;007\r\n2;bad\r\n\r\n3;\"{odd}\"\r\n"),
    )
    .unwrap();
    let stopped = eref.fails(&["each", "rows.csv", &steps(&site)], "ROWS_FAILED");
    let resumed = eref.fails(&["each", "--resume"], "ROWS_FAILED");
    insta::assert_snapshot!(without_ports(&format!("{stopped}\n\n{resumed}")));
    assert_eq!(saved(&site), ["007", "bad", odd]);
}

#[test]
fn rows_may_be_written_in_place_and_one_approval_covers_them() {
    let (eref, site) = (Eref::new().config("[policy]\nconfirm = ['click']"), shop());
    let job = ["each", r#"[{"单号": 12345678901234567890123}, {"单号": "b"}]"#, &steps(&site)];
    let error = eref.fails(&job, "APPROVAL_REQUIRED");
    assert!(eref.ok(&["approve"]).contains("12345678901234567890123"));
    eref.ok(&["approve", error.split_once("eref approve ").unwrap().1.split('`').next().unwrap()]);
    assert_eq!(eref.ok(&job), "2 of 2 rows done");
    assert_eq!(saved(&site), ["12345678901234567890123", "b"]);
}

#[test]
fn each_record_of_a_list_gets_the_steps_and_no_other_does() {
    let page = visit(
        "<table><tr><th>Name<th>State<th></tr><tbody id=list></table><script>const gone = [];
        let rows = [['Ann', 'spam'], ['Bo', 'fine'], ['Cy', 'spam', 'locked'], ['Di', 'spam'], ['Ed', 'nospam']];
        const draw = () => list.innerHTML = rows.map(([name, state, locked], at) => `<tr><td>${name}<td>${state}<td>` +
            (locked ? '' : `<button onclick='gone.push(rows.splice(${at}, 1)[0][0]); draw()'>Delete</button>`)).join(''); draw()</script>",
    );
    let reply = page.eref.fails(
        &["each", "--where", "spam", "click button[Delete] --timeout 300ms", "--keep-going"],
        "ROWS_FAILED",
    );
    assert!(reply.contains("2 of 3 rows done") && reply.contains("row 2 (Name Cy) failed"), "{reply}");
    assert_eq!(page.eref.eval("gone"), json!(["Ann", "Di"]));
}

/// `JOB_KILLS=100` makes it the benchmark.
#[test]
fn killed_at_random_and_resumed_it_sends_no_row_twice_and_loses_none_in_silence() {
    let kills = env::var("JOB_KILLS").map_or(5, |kills| kills.parse().unwrap());
    let (eref, site, mut random) = (Eref::new(), shop(), fastrand::Rng::with_seed(27));
    let codes: Vec<String> = (1..=kills * 4).map(|number| format!("c{number}")).collect();
    fs::write(eref.cwd().join("rows.csv"), format!("单号\n{}", codes.join("\n"))).unwrap();
    let mut job = eref.spawn(&["each", "rows.csv", &steps(&site), "--keep-going"]);
    for _ in 0..kills {
        let loaded = site.hits("/");
        wait_until("the job is under way", || site.hits("/") > loaded || job.has_ended());
        thread::sleep(Duration::from_millis(random.u64(..400)));
        let daemon = eref.daemon_pid();
        signal(daemon, "KILL");
        wait_until("the daemon has gone", || !is_alive(daemon));
        job.finish();
        job = eref.spawn(&["each", "--resume"]);
    }
    let (report, sent) = (job.finish().to_string(), saved(&site));
    let listed =
        report.lines().filter(|line| line.starts_with("rows ")).flat_map(|line| line.split([' ', ',']));
    let listed: Vec<usize> = listed.filter_map(|number| number.parse().ok()).collect();
    for (row, code) in (1..).zip(&codes) {
        let times = sent.iter().filter(|it| *it == code).count();
        let is_reported = report.contains(&format!("row {row} (")) || listed.contains(&row);
        assert!(times == 1 || (times == 0 && is_reported), "{code} was sent {times} times:\n{report}");
    }
    println!("{kills} kills: {} of {} rows sent once, and the rest reported", sent.len(), codes.len());
}
