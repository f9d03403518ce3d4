//! Actions that wait for `eref approve`.

use serde_json::json;

use crate::support::{Eref, Site, ref_of};

const BACKUPS: &str = "<script>deleted = []</script><table>
    <tr><td>Alder<td><button onclick='deleted.push(this.closest(`tr`).cells[0].innerText)'>Delete</button>
    <tr><td>Birch<td><button onclick='deleted.push(this.closest(`tr`).cells[0].innerText)'>Delete</button>
    </table>";

/// Runs a command that must wait for approval, and gives its id.
#[track_caller]
fn held(eref: &Eref, command: &[&str]) -> String {
    let error = eref.fails(command, "APPROVAL_REQUIRED");
    error.split_once("eref approve ").unwrap().1.split('`').next().unwrap().to_owned()
}

#[test]
fn an_approval_is_for_one_action_on_one_element() {
    let site = Site::html(BACKUPS);
    let eref = Eref::new().config("[policy]\nconfirm = [{ action = 'click', domains = ['127.0.0.1'] }]");
    let alder = ["click", &ref_of(&eref.ok(&["open", &site.url("/")]), "button[Delete]")];
    let birch = ["click", "button[Delete]", "--in", "Birch"];

    let id = held(&eref, &alder);
    assert_eq!(held(&eref, &alder), id, "no answer is not a yes");
    let listed = eref.ok(&["approve"]);
    assert!(listed.starts_with(&id) && listed.contains("click button[Delete] in \"Alder\""), "{listed}");
    eref.ok(&["approve", &id]);
    eref.fails(&["approve", &id], "APPROVAL_DENIED");

    eref.ok(&["deny", &held(&eref, &birch)]);
    eref.fails(&birch, "APPROVAL_DENIED");
    let other = eref.session("other");
    other.ok(&["open", &site.url("/")]);
    held(&other, &["click", "button[Delete]", "--in", "Alder"]);
    assert_eq!(eref.eval("deleted"), json!([]));

    eref.ok(&alder);
    let id = held(&eref, &alder);
    assert_eq!(eref.eval("deleted"), json!(["Alder"]));

    // The approved button now stands for another backup.
    eref.ok(&["approve", &id]);
    eref.eval("document.querySelector('td').innerText = 'Cedar'");
    eref.fails(&alder, "REF_STALE");
    held(&eref, &[&alder[..], &["--force"]].concat());
    held(&eref, &["click", "button[Delete]#1"]);
    assert_eq!(eref.eval("deleted"), json!(["Alder"]));

    eref.ok(&["navigate", &site.localhost("/")]);
    eref.ok(&birch);

    // A key goes to the element that has the focus.
    let eref = eref.config("[policy]\nconfirm = ['key', 'screenshot']");
    eref.eval("document.querySelectorAll('button')[1].focus()");
    eref.ok(&["approve", &held(&eref, &["key", "Enter"])]);
    eref.eval("document.querySelectorAll('button')[0].focus()");
    held(&eref, &["key", "Enter"]);

    let picture = ["screenshot-region", "--selector", "table"];
    eref.ok(&["approve", &held(&eref, &picture)]);
    eref.ok(&picture);
}
