//! Recorded workflows, replayed on a page that has changed since.

use serde_json::json;

use super::write;
use crate::support::{Eref, Site, ref_of, without_ports};

/// The query sets the rows, and with them the count in the link.
const PAGE: &str = r##"<title>Tickets</title><nav><a href="#" onclick="log('tickets')">Tickets <b id=count></b></a></nav>
    <div id=tools><button id=radix-1234 class="icon-gear" onclick="log('gear')"><svg width=9 height=9></svg></button></div>
    <select name=owner onchange="log(this.value)"><option>any<option>ada</select><select name=sort><option>new</select>
    <table id=rows></table>
    <script>
      var outcome = [];
      const log = (event) => outcome.push(event), names = location.search.slice(1).split(',');
      count.textContent = names.length;
      rows.innerHTML = names.map((name) => `<tr><td>${name}<td><button onclick="log('${name}')">Close</button>`).join('');
      onkeydown = (event) => log(event.key);
    </script>"##;

#[test]
fn a_recording_replays_among_other_records_and_says_how_to_go_on_when_it_cannot() {
    let (eref, site) = (Eref::shared(), Site::html(PAGE));
    let page = eref.ok(&["open", &site.url("/?Birch")]);
    eref.ok(&["key", "j"]);
    eref.ok(&["click", &ref_of(&page, "link[Tickets 1]")]);
    eref.ok(&["click", "@e2"]);
    eref.ok(&["get", "text"]);
    eref.ok(&["select", "@e3", "ada"]);
    eref.ok(&["click", "button[Close]"]);
    let workflow = eref.ok(&["log", "--as-workflow"]).replace("?Birch", "?${ROWS}");
    insta::assert_snapshot!(without_ports(&workflow));
    write(&eref, "close.eref", workflow + "\nkey x");

    eref.ok(&["run", "--file", "close.eref", "--var", "ROWS=Alder,Birch,Cedar"]);
    assert_eq!(eref.eval("outcome"), json!(["j", "tickets", "gear", "ada", "Birch", "x"]));

    let replay = ["run", "--file", "close.eref", "--var", "ROWS=Alder"];
    let failure = eref.fails(&replay, "TARGET_NOT_FOUND");
    for part in ["stopped at step 6 of 7", "Tickets | http", "--from 6", "--from 7"] {
        assert!(failure.contains(part), "no {part} in:\n{failure}");
    }
    eref.ok(&[&replay[..], &["--from", "7"]].concat());
    assert_eq!(eref.eval("outcome"), json!(["j", "tickets", "gear", "ada", "x"]));
}

const BOARD: &str = r#"<title>Board</title><ul id=rows></ul>
    <canvas id=plan width=300 height=80 onclick="outcome.push(`${event.offsetX},${event.offsetY}`)"></canvas>
    <script>
      var outcome = [], held;
      const names = location.search.slice(1).split(',');
      rows.innerHTML = names.map((name) => `<li style="height: 30px">${name}
        <button onpointerdown="held = '${name}'">Take</button> <button onpointerup="outcome.push(held + '>${name}')">Put</button>
        ${[1, 2].map((n) => `<input oninput="outcome.push('${name}${n}')">`).join('')}`).join('');
    </script>"#;

#[test]
fn points_and_both_ends_of_a_drag_are_recorded_by_their_elements() {
    let (eref, site) = (Eref::shared(), Site::html(BOARD));
    eref.ok(&["open", &site.url("/?Birch,Cedar")]);
    let point = |element: &str, [x, y]: [u32; 2]| {
        let script = format!(
            "(({{x, y}}) => `point=${{Math.ceil(x) + {x}}},${{Math.ceil(y) + {y}}}`)({element}.getBoundingClientRect())"
        );
        eref.eval(&script).as_str().unwrap().to_owned()
    };
    let (take, put) =
        (point("rows.children[0].children[0]", [9, 9]), point("rows.children[1].children[1]", [9, 9]));
    eref.ok(&["drag", &take, &put]);
    eref.ok(&["click", &point("plan", [200, 30])]);
    eref.ok(&["fill", "input[]#2", "tea"]);
    let outcome = eref.eval("outcome");
    assert_eq!(outcome, json!(["Birch>Cedar", "200,30", "Birch2"]));

    let workflow = eref.ok(&["log", "--as-workflow"]).replace("?Birch,Cedar", "?Cedar,Alder,Elm,Birch");
    assert!(workflow.contains("drag button[Take] button[Put] --in Birch --onto-in Cedar"), "{workflow}");
    write(&eref, "move.eref", workflow);
    eref.ok(&["run", "--file", "move.eref"]);
    assert_eq!(eref.eval("outcome"), outcome);
}

/// Each button raises a cover for two seconds.
const COVERS: &str = r#"<title>Covers</title><script>
      var outcome = [];
      function cover(html) {
        const box = document.body.appendChild(document.createElement('div'));
        Object.assign(box, { innerHTML: html, style: 'position: fixed; inset: 0; background: white' });
        if (!html.includes('Accept')) setTimeout(() => box.remove(), 2000);
      }
    </script>
    <button onclick="cover('<p style=cursor:pointer>Saved')">Toast</button>
    <button onclick="cover('<div role=alert>Saved <button>Undo</button></div>')">Alert</button>
    <button onclick="cover('')">Mask</button>
    <button onclick="cover('Cookies? <button>Accept</button>')">Banner</button>
    <button onclick="outcome.push('next')">Next</button>"#;

#[test]
fn a_replay_outwaits_covers_that_were_gone_when_it_was_recorded() {
    let (eref, site) = (Eref::shared(), Site::html(COVERS));
    eref.ok(&["open", &site.url("/")]);
    eref.ok(&["run", "click button[Toast]; click button[Alert]; click button[Mask]; click button[Next]"]);
    let failure = eref.fails(&["run", "click button[Banner]; click button[Next]"], "ELEMENT_COVERED");
    assert!(failure.contains("button[Accept]"), "{failure}");
    assert_eq!(eref.eval("outcome"), json!(["next"]));
}
