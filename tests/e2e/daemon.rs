//! The daemon's life, and what eref sets up on first use.

use crate::support::{Eref, is_alive, wait_until};

#[test]
fn first_commands_at_once_start_one_daemon() {
    let eref = Eref::new();
    let clients: Vec<_> = (0..8).map(|_| eref.spawn(&["windows"])).collect();
    for client in clients {
        let output = client.finish();
        assert!(!output.stderr.contains("CONNECTION_FAILED"), "{output}");
    }
    let pid = eref.daemon_pid();
    assert_eq!(eref.ok(&["shutdown"]), "ok");
    wait_until("the daemon has gone", || !is_alive(pid));
    assert_eq!(eref.ok(&["shutdown"]), "ok: no daemon was running");
}
