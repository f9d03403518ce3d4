//! The daemon's life, and what eref sets up on first use.

mod setup;

use std::{
    fs,
    io::{Read, Write},
    os::unix::{fs::PermissionsExt, net::UnixStream},
};

use crate::support::{Eref, Running, Site, is_alive, signal, wait_until};

/// Needs the daemon, but no browser.
const PING: &[&str] = &["close"];

#[test]
fn first_commands_at_once_start_one_daemon() {
    let eref = Eref::new();
    let site = Site::html("<title>Here</title>");
    let sessions = ["a", "b", "c"];
    let clients = sessions.map(|name| eref.spawn(&["--session", name, "open", &site.url("/")]));
    for client in clients {
        let output = client.finish();
        assert_eq!(output.status, 0, "{output}");
    }
    // Had there been a second daemon, the first would not know its sessions.
    for name in sessions {
        assert_eq!(eref.ok(&["--session", name, "get", "title"]), "Here");
    }

    let pid = eref.daemon_pid();
    assert_eq!(eref.ok(&["shutdown"]), "ok");
    wait_until("the daemon has gone", || !is_alive(pid));
    assert!(!eref.home().join("run/daemon.sock").exists());
    assert_eq!(eref.ok(&["shutdown"]), "ok: no daemon was running");
}

#[test]
fn an_idle_daemon_exits() {
    let eref = Eref::new().env("EREF_IDLE_TIMEOUT", "100ms");
    eref.ok(PING);
    let first = eref.daemon_pid();
    wait_until("the daemon has gone", || !is_alive(first));
    eref.ok(PING);
    assert_ne!(eref.daemon_pid(), first);
}

#[test]
fn the_daemon_keeps_none_of_its_first_clients_pipes_open() {
    let eref = Eref::new();
    let output = Running::start(eref.program("sh").args(["-c", r#""$EREF" close 7>&1 | cat"#])).finish();
    assert!(output.stdout.starts_with("ok"), "{output}");
}

#[test]
fn a_daemon_that_cannot_start_says_why() {
    let error = Eref::new().env("EREF_IDLE_TIMEOUT", "soon").fails(PING, "CONFIG_INVALID");
    assert!(error.contains("EREF_IDLE_TIMEOUT"), "{error}");
}

#[test]
fn a_copy_shares_the_daemon_and_another_build_replaces_only_an_idle_one() {
    let eref = Eref::new();
    let sh = |line: &str| Running::start(eref.program("sh").args(["-c", line])).finish();
    eref.ok(&["open", "data:text/html,<h1>Draft</h1>"]);
    // `cp` writes the copy because a file that this process had open for writing could not be run.
    assert!(
        sh(r#"cp "$EREF" other && touch -t 202001010000 other && ./other snapshot"#).stdout.contains("Draft")
    );
    assert!(sh("echo >> other && ./other snapshot").stderr.contains("another build of eref runs the daemon"));
    assert!(eref.ok(&["snapshot"]).contains("Draft"));
    eref.ok(&["close"]);
    assert_eq!(sh("./other close").status, 0);
    let old = eref.daemon_pid();

    eref.ok(PING);
    let new = eref.daemon_pid();
    assert_ne!(new, old);
    wait_until("the old daemon has gone", || !is_alive(old));
    eref.ok(PING);
    assert_eq!(eref.daemon_pid(), new);
}

#[test]
fn the_next_command_recovers_from_either_signal() {
    let eref = Eref::new();
    for (name, leaves_socket) in [("KILL", true), ("TERM", false)] {
        eref.ok(PING);
        let pid = eref.daemon_pid();
        signal(pid, name);
        wait_until("the daemon has gone", || !is_alive(pid));
        assert_eq!(eref.home().join("run/daemon.sock").exists(), leaves_socket);
    }
    eref.ok(PING);
}

#[test]
fn a_long_home_works_under_any_spelling_and_its_daemon_ends_with_it() {
    let eref = Eref::new();
    let home = eref.home().join("很长的路径".repeat(12));
    let link = eref.cwd().join("link");
    let long = eref.session("a").env("EREF_HOME", &home);
    long.ok(PING);
    let pid = || fs::read_to_string(home.join("run/daemon.pid")).unwrap().trim().parse().unwrap();
    let first = pid();

    std::os::unix::fs::symlink(&home, link).unwrap();
    eref.session("a").env("EREF_HOME", "link").ok(PING);
    assert_eq!(pid(), first);

    fs::remove_dir_all(&home).unwrap();
    wait_until("the daemon has gone", || !is_alive(first));
}

#[test]
fn the_socket_is_private_and_survives_nonsense() {
    let eref = Eref::new();
    let run = eref.home().join("run");
    fs::create_dir(&run).unwrap();
    fs::set_permissions(&run, fs::Permissions::from_mode(0o777)).unwrap();
    eref.ok(PING);
    let pid = eref.daemon_pid();
    assert_eq!(fs::metadata(&run).unwrap().permissions().mode() & 0o777, 0o700);

    let _silent = UnixStream::connect(run.join("daemon.sock")).unwrap();
    let mut stream = UnixStream::connect(run.join("daemon.sock")).unwrap();
    stream.write_all(b"\xff{nonsense\n").unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    assert!(answer.contains("cannot read the request"), "{answer}");
    eref.ok(PING);
    assert_eq!(eref.daemon_pid(), pid);
}

#[test]
fn a_home_that_cannot_be_written_is_named() {
    let eref = Eref::new();
    // Permissions would not stop root, but a file in the folder's place does.
    fs::write(eref.cwd().join("file"), "").unwrap();
    let error = eref.env("EREF_HOME", "file").fails(PING, "FILE_FAILED");
    assert!(error.ends_with("Make it writable, or set EREF_HOME to a folder that is."), "{error}");
}

const LONG_BATCH: &str = "evaluate 'fetch(`/began`)'; wait 1000; evaluate 'window.finished = true'";

#[test]
fn a_client_that_hangs_up_cancels_its_steps() {
    let (eref, site) = (Eref::shared(), Site::html("<p>Hello"));
    eref.ok(&["open", &site.url("/")]);
    let client = eref.spawn(&["run", LONG_BATCH]);
    wait_until("the batch has begun", || site.hits("/began") == 1);
    drop(client);
    assert_eq!(eref.eval("'finished' in window"), false);
}

#[test]
fn a_shutdown_in_mid_request_says_that_the_action_may_have_happened() {
    let (eref, site) = (Eref::new(), Site::html("<p>Hello"));
    eref.ok(&["open", &site.url("/")]);
    let client = eref.spawn(&["run", LONG_BATCH]);
    wait_until("the batch has begun", || site.hits("/began") == 1);
    eref.ok(&["shutdown"]);
    insta::assert_snapshot!(client.finish(), @"
    [stderr]
    error CANCELLED: the daemon was shut down, and the action may have happened. Check the page before you repeat it.
    [exit 1]
    ");
    assert_eq!(site.hits("/began"), 1);
}
