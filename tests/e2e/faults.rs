//! Every process dies, idle and in mid-action; pages hang; disks fail.

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    process::Command,
    sync::{Arc, RwLock},
    thread,
    time::Duration,
};

use crate::support::{Eref, Response, Site, is_alive, ref_of, signal, wait_until};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Part {
    Daemon,
    Driver,
    Browser,
    Renderer,
    Helper,
}

/// The daemon that this test started, and its descendants.
fn family(eref: &Eref) -> Vec<(u32, Part)> {
    let table = Command::new("ps").args(["-Aww", "-o", "pid=,ppid=,args="]).output().unwrap().stdout;
    let table = String::from_utf8_lossy(&table);
    let mut family = vec![(eref.daemon_pid(), Part::Daemon)];
    let mut next = 0;
    while let Some(&(parent, _)) = family.get(next) {
        for line in table.lines().filter(|line| line.split_whitespace().nth(1) == Some(&parent.to_string())) {
            let part = match line {
                _ if line.contains("--type=renderer") => Part::Renderer,
                _ if line.contains("run-driver") => Part::Driver,
                _ if line.contains("--user-data-dir") && !line.contains("--type=") => Part::Browser,
                _ => Part::Helper,
            };
            family.push((line.split_whitespace().next().unwrap().parse().unwrap(), part));
        }
        next += 1;
    }
    family
}

/// Kills `part`, and gives the processes that must end with it.
fn kill(eref: &Eref, part: Part) -> Vec<u32> {
    let family = family(eref);
    let victims: Vec<_> = family.iter().filter(|member| member.1 == part).map(|member| member.0).collect();
    assert!(!victims.is_empty(), "no {part:?} in {family:?}");
    victims.iter().for_each(|&pid| signal(pid, "KILL"));
    let ends_too = |other: Part| match part {
        Part::Daemon => true,
        Part::Driver => other != Part::Daemon,
        Part::Browser => !matches!(other, Part::Daemon | Part::Driver),
        _ => other == part,
    };
    family.into_iter().filter(|member| ends_too(member.1)).map(|member| member.0).collect()
}

fn recovers_from_losing(part: Part) {
    // A payment keeps its click in flight for as long as the till is locked.
    let till = Arc::new(RwLock::new(()));
    let queue = till.clone();
    let pay = "const request = new XMLHttpRequest(); request.open('POST', '/pay', false); request.send()";
    let site = Site::html(&format!("<button onclick=\"{pay}\">Pay</button>")).route("/pay", move |_| {
        drop(queue.read());
        Response::html("")
    });
    let eref = Eref::new();
    let open = || ref_of(&eref.ok(&["open", &site.url("/")]), "button[Pay]");
    let is_refused = |button: &str| {
        let reply = eref.json(&["click", button]);
        assert!(reply["error"]["code"].as_str().is_some_and(|code| code.starts_with("REF_")), "{reply}");
    };
    let all_end = |pids: &[u32]| wait_until("no process is left", || !pids.iter().any(|&pid| is_alive(pid)));

    let first = open();
    all_end(&kill(&eref, part));
    let second = open();
    is_refused(&first);
    assert_eq!(site.hits("/pay"), 0);

    let locked = till.write().unwrap();
    let click = eref.spawn(&["--timeout", "10m", "click", &second]);
    wait_until("the payment is under way", || site.hits("/pay") == 1);
    let doomed = kill(&eref, part);
    let output = click.finish();
    assert!(output.status == 1 && output.stderr.contains("may have"), "{output}");
    drop(locked);
    all_end(&doomed);
    assert_eq!(eref.run(&["click", &second]).status, 1);
    let third = open();
    is_refused(&second);
    assert_eq!(site.hits("/pay"), 1, "the click is not replayed");
    eref.ok(&["click", &third]);
    assert_eq!(site.hits("/pay"), 2);

    let everyone: Vec<_> = family(&eref).into_iter().map(|member| member.0).collect();
    eref.ok(&["shutdown"]);
    all_end(&everyone);
    for leftover in ["run/daemon.sock", "profile/SingletonLock"] {
        assert!(eref.home().join(leftover).symlink_metadata().is_err(), "{leftover} is left");
    }
}

#[test]
fn the_renderer_dies() {
    recovers_from_losing(Part::Renderer);
}

#[test]
fn the_browser_dies() {
    recovers_from_losing(Part::Browser);
}

#[test]
fn the_driver_dies() {
    recovers_from_losing(Part::Driver);
}

#[test]
fn the_daemon_dies() {
    recovers_from_losing(Part::Daemon);
}

#[test]
fn an_endless_loop_times_out_and_blocks_no_other_session() {
    let site = Site::html("<button onclick='for (;;);'>Spin</button> <button>Rest</button>")
        .page("/loading", "<script>for (;;);</script>");
    let stuck = Eref::new();
    let other = stuck.session("other");
    stuck.ok(&["open", &site.url("/")]);
    other.ok(&["open", &site.url("/")]);

    for hang in [["click", "button[Spin]"], ["navigate", &site.url("/loading")]] {
        stuck.fails(&[&hang[..], &["--timeout", "2s"]].concat(), "TIMEOUT");
        other.ok(&["click", "button[Rest]"]);
        assert!(stuck.ok(&["open", &site.url("/")]).contains("button[Rest]"));
        stuck.ok(&["click", "button[Rest]"]);
    }
}

#[test]
fn an_idle_session_is_closed_and_its_refs_stay_dead() {
    let site = Site::html("<button>Keep</button>").page("/next", "<button>Delete</button>");
    let eref = Eref::new().env("EREF_SESSION_IDLE", "1s");
    let keep = ref_of(&eref.ok(&["open", &site.url("/")]), "button[Keep]");
    wait_until("the session is reaped", || {
        thread::sleep(Duration::from_secs(2));
        eref.run(&["get", "url"]).stderr.contains("NO_PAGE")
    });
    let output = eref.run(&["run", &format!("open {}; click {keep}", site.url("/next"))]);
    assert!(output.stderr.contains("error REF_"), "{output}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_named_and_nothing_runs_off_the_record() {
    let site = Site::html("<title>Page</title>");
    let eref = Eref::new();
    eref.ok(&["open", &site.url("/")]);
    let log = eref.home().join("logs/actions.jsonl");
    fs::remove_file(&log).unwrap();
    std::os::unix::fs::symlink("/dev/full", &log).unwrap();
    eref.ok(&["get", "title"]);
    assert!(eref.fails(&["refresh"], "FILE_FAILED").contains("Free some disk space"));
    assert_eq!(site.hits("/"), 1);

    fs::remove_file(&log).unwrap();
    eref.ok(&["refresh"]);
    assert!(eref.ok(&["log"]).contains("get title"));
}

#[test]
fn a_home_that_cannot_be_written_is_named() {
    let eref = Eref::new();
    let home = eref.cwd().join("home");
    // Permissions do not stop root, but a file in a folder's place does.
    if eref_browser::platform::is_root() {
        fs::write(&home, "").unwrap();
    } else {
        fs::create_dir(&home).unwrap();
        fs::set_permissions(&home, fs::Permissions::from_mode(0o500)).unwrap();
    }
    let error = eref.env("EREF_HOME", &home).fails(&["open"], "FILE_FAILED");
    assert!(error.contains(home.to_str().unwrap()) && error.contains("EREF_HOME"), "{error}");
}
