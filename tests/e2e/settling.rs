//! A reply shows what its action set off, however the page brings that about.

use std::{
    sync::atomic::{AtomicU64, Ordering},
    thread,
    time::Duration,
};

use crate::{
    pages::{visit, visit_site},
    support::{Response, Site},
};

#[test]
fn what_appears_some_frames_later_is_in_the_reply() {
    let page = visit(
        r#"<button onclick="after(3, () => out.textContent = `${++round} done`)">Go</button><p id=out></p>
        <script>let round = 0; const after = (frames, then) => frames ? requestAnimationFrame(() => after(frames - 1, then)) : then()</script>"#,
    );
    for round in 1..=5 {
        assert_eq!(page.eref.ok(&["click", "@e1"]).trim(), format!("ok\n+ \"{round} done\""));
    }
}

#[test]
fn what_fades_in_slowly_is_in_the_reply() {
    let page = visit(
        r#"<style>@keyframes fade { from { opacity: 0 } } p { animation: fade 1.5s step-end }</style>
        <button onclick="note.hidden = false">Save</button><p id=note hidden>Saved</p>"#,
    );
    assert_eq!(page.eref.ok(&["click", "@e1"]).trim(), "ok\n+ \"Saved\"");
}

#[test]
fn a_short_animation_is_taken_to_its_end_and_a_long_one_is_left_alone() {
    let page = visit(
        r#"<style>#menu { opacity: 0; transition: opacity .5s step-end } #menu.open { opacity: 1 }</style>
        <button onclick="menu.className = 'open'; long = bar.animate({width: ['0', '99px']}, 600000)">Menu</button>
        <div id=menu ontransitionend="note.textContent = 'Opened'"><button>Rename</button></div><p id=note></p><hr id=bar>"#,
    );
    assert_eq!(page.eref.ok(&["click", "@e1"]).trim(), "ok\n+ e2=button[Rename]\n+ \"Opened\"");
    assert_eq!(page.eref.eval("long.playState"), "running");
}

#[test]
fn the_network_is_idle_beside_streams_polls_and_workers() {
    let site = Site::html(
        r#"<script>new SharedWorker('/worker'); new EventSource('/events'); setInterval(() => fetch(`/poll?at=${Date.now()}`), 150)</script>
        <button onclick="fetch('/slow').then(() => out.value = 'Loaded')">Load</button><output id=out></output>"#,
    );
    let site = site
        .route("/worker", |_| Response::new("text/javascript", "onconnect = () => {}"))
        .route("/events", |_| Response::new("text/event-stream", "retry: 100\n\n"))
        .route("/slow", |_| {
            thread::sleep(Duration::from_secs(4));
            Response::html("")
        });
    let reply = visit_site(site).eref.ok(&["run", "click @e1; wait network-idle --timeout 60s"]);
    assert!(reply.contains("+ ! Loaded") && !reply.contains("no answer"), "{reply}");
}

#[test]
fn a_view_is_waited_for_while_its_answers_keep_coming() {
    let site = Site::html(
        r#"<button onclick="Promise.all([...'abcdef'].map((part) => fetch(`/part?${part}`))).then(() => out.textContent = 'Whole')">Load</button>
        <p id=out></p>"#,
    );
    let turn = AtomicU64::new(1);
    let page = visit_site(site.route("/part", move |_| {
        thread::sleep(Duration::from_millis(600 * turn.fetch_add(1, Ordering::Relaxed)));
        Response::new("text/plain", "")
    }));
    assert_eq!(page.eref.ok(&["click", "@e1"]), "ok\n+ \"Whole\"");
}

#[test]
fn slow_answers_to_clicks_at_even_intervals_are_no_clock() {
    let site = Site::html(
        r#"<button onclick="fetch('/send').then((it) => it.text()).then(() => out.textContent = `Sent ${++sent}`)">Send</button>
        <p id=out></p><script>let sent = 0</script>"#,
    );
    let page = visit_site(site.route("/send", |_| {
        thread::sleep(Duration::from_millis(900));
        Response::new("text/plain", "")
    }));
    for order in 1..=5 {
        let reply = page.eref.ok(&["click", "button[Send]"]);
        assert!(reply.contains(&format!("+ \"Sent {order}\"")), "{reply}");
    }
}
