//! Which row a ref means after its table has changed. Nodes stay in place, as in a recycled list.

use super::{page, page_at, show, table};
use crate::{Located, Page, Refs};

/// The position among the controls of `new` that e`number` of `old` comes to mean.
fn follow(old: &Page, number: u32, new: &Page) -> Option<usize> {
    let mut refs = Refs::default();
    show(old, &mut refs);
    match refs.locate(new, number) {
        Located::Element(found) => new.controls(new.all()).position(|at| at == found),
        _ => None,
    }
}

/// Checks where the ref to the first row's button goes.
#[track_caller]
fn check(old: &[&str], new: &[&str], expected: Option<usize>) {
    assert_eq!(follow(&table(old), 1, &table(new)), expected);
}

#[test]
fn it_follows_its_record() {
    check(&["Ann", "Bo"], &["Bo", "Ann"], Some(1));
    check(&["Ann"], &["Cy", "Bo", "Ann"], Some(2));
    check(&["1|Ann", "2|Bo"], &["1|Bo", "2|Ann"], Some(1));
    check(&["Ann|Paris", "Ann|Rome"], &["Ann|Rome", "Ann|Paris"], Some(1));
    check(&["Backup 10:00", "Backup 11:00"], &["Backup 11:00", "Backup 10:00"], Some(1));
    check(&["1001", "1002"], &["1002", "1001"], Some(1));
}

#[test]
fn what_ticks_beside_it_does_not_count() {
    check(&["Ann|12:00:01|$1.50|3 unread|77"], &["Ann|12:00:02|$9.99|4 unread|78"], Some(0));
    check(&["Ann|Online", "Bo|Away"], &["Ann|Busy", "Bo|Away"], Some(0));
    check(&["Ann|~gold", "Bo|~silver"], &["Ann|~bronze", "Bo|~silver"], Some(0));
    check(&["Ann|red", "Bo|blue", "Cy|blue"], &["Ann|blue", "Bo|blue", "Cy|blue"], Some(0));
    check(&["Ann|2026-01-02T10:15:07.250Z"], &["Ann|2026-01-02T10:15:08.251Z"], Some(0));
    check(&["张三 3分钟前"], &["张三 刚刚"], Some(0));
}

#[test]
fn a_look_alike_is_refused() {
    check(&["Record 2", "Record 3"], &["Record 52", "Record 25"], None);
    check(&["Ann", "Bo"], &["Bo"], None);
    check(&["Ann|Paris", "Bo|Rome"], &["Ann|Oslo", "Bo|Rome"], None);
    check(&["Ann|Bo", "Cy|Di"], &["Bo|Ann", "Cy|Di"], None);
    check(&["7|Ann", "9|Bo"], &["57|Ann", "9|Bo"], None);
    check(&["Acme|INV-1"], &["Acme|INV-2"], None);
    check(&["Ann|$5.00", "Ann|$7.00"], &["Ann|$7.00"], None);
    check(&["Ann", "Bo"], &["Bo", "Ann", "Ann"], None);
}

#[test]
fn a_figure_ticks_only_in_a_row_that_is_evidently_the_same() {
    check(&["AAPL $1.50", "Bo"], &["AAPL $1.75", "Bo"], Some(0));
    check(&["AAPL $1.50", "Bo"], &["Cy", "AAPL $1.75", "Bo"], Some(1));
    check(&["Ann 3s ago", "Bo"], &["Bo", "Ann 4s ago"], Some(1));
    check(&["AAPL|$1.50", "Bo|$2.00"], &["Bo|$2.10", "AAPL|$1.75"], Some(1));
    check(&["AAPL|$1.50", "Bo|$2.00"], &["AAPL|$1.75"], Some(0));
    check(&["Refund|$10.00"], &["Refund|$10.00", "Refund|$900.00"], Some(0));

    // The record has moved on, and one of the same name has its node.
    check(&["Meeting 09:00", "Lunch 12:00"], &["Meeting 15:00", "Meeting 09:00"], Some(1));
    check(&["Refund|$10.00", "Fee|$5.00"], &["Refund|$900.00", "Refund|$10.00"], Some(1));
    check(&["Refund|$10.00", "Fee|$5.00"], &["Refund|$900.00", "Fee|$5.00", "Refund|$10.00"], None);
    check(&["Backup|10:00:01", "Bo"], &["Backup|11:00:01", "Bo", "Backup|10:00:01"], None);
    // The next page has one of the same name.
    check(&["Python 3.11", "Node 20.1"], &["Python 3.12", "Ruby 3.4"], None);
    check(&["Refund|$10.00", "Fee|$5.00"], &["Refund|$900.00", "Charge|$1.00"], None);
    for name in ["服务器-$", "第$天 行程", "report ($).pdf", "Release 1.$", "房间：10$"] {
        check(&[&name.replace('$', "2"), "Bo"], &[&name.replace('$', "3"), "Bo"], None);
    }
}

#[test]
fn a_row_that_is_a_control_does_not_pass_its_ref_to_a_namesake() {
    let list = |amounts: &[&str]| {
        let row = |(id, amount)| format!("clickable:Refund {amount} ;id={id}\n \"Refund\"\n \"{amount}\"\n");
        page(&amounts.iter().enumerate().map(row).collect::<String>())
    };
    assert_eq!(follow(&list(&["$10.00"]), 1, &list(&["$11.00"])), Some(0));
    assert_eq!(follow(&list(&["$10.00"]), 1, &list(&["$900.00", "$10.00"])), None);
}

#[test]
fn a_node_that_has_taken_a_namesake_gets_a_new_number() {
    let mut refs = Refs::default();
    show(&table(&["Refund|$10.00", "Fee|$5.00"]), &mut refs);
    let shown = show(&table(&["Refund|$900.00", "Fee|$5.00", "Refund|$10.00"]), &mut refs);
    assert!(shown.starts_with("\"Refund $900.00\" e3=") && shown.ends_with("e4=button[Delete]"), "{shown}");
}

#[test]
fn rows_that_nothing_tells_apart_keep_to_their_own_node() {
    let rows = |ids: &[&str]| {
        page(
            &ids.iter()
                .map(|id| format!("listitem\n \"Untitled\"\n button:Delete ;id={id}\n"))
                .collect::<String>(),
        )
    };
    assert_eq!(follow(&rows(&["a", "b"]), 1, &rows(&["b", "a"])), Some(1));
    assert_eq!(follow(&rows(&["a", "b"]), 1, &rows(&["b"])), None);
}

#[test]
fn rows_with_no_element_go_by_the_text_just_before_the_button() {
    let list = |rows: &[(&str, &str)]| {
        page(&rows.iter().fold("generic".to_owned(), |list, (name, caption)| {
            format!("{list}\n \"{name}\"\n button:{caption}")
        }))
    };
    assert_eq!(
        follow(&list(&[("Ann", "Delete")]), 1, &list(&[("Bo", "Delete"), ("Ann", "Delete")])),
        Some(1)
    );
    let mixed = |second: &'static str| list(&[("Ann", "Publish"), (second, "Delete"), ("Di", "Delete")]);
    assert_eq!(follow(&mixed("Bo"), 2, &mixed("Cy")), None);
    assert_eq!(follow(&mixed("Bo"), 2, &list(&[("Di", "Delete"), ("Bo", "Delete")])), Some(1));
}

#[test]
fn rows_that_start_with_their_button_go_by_the_text_after_it() {
    let list = |rows: &[(&str, &str)]| {
        let row = |(id, (name, caption)): (usize, &(&str, &str))| {
            format!("\n button:{caption} ;id={id}\n \"{name}\"\n \"{name}@example.com\"")
        };
        page(&format!("generic{}", rows.iter().enumerate().map(row).collect::<String>()))
    };
    let [ann, bo, cy, di] = [("Ann", "Publish"), ("Bo", "Delete"), ("Cy", "Delete"), ("Di", "Delete")];
    assert_eq!(follow(&list(&[bo]), 1, &list(&[cy])), None);
    assert_eq!(follow(&list(&[bo]), 1, &list(&[cy, bo])), Some(1));
    assert_eq!(follow(&list(&[ann, bo, cy]), 2, &list(&[ann, di, bo, cy])), Some(2));
    assert_eq!(follow(&list(&[bo, ann]), 2, &list(&[ann])), Some(0));

    let with_toolbar = |first: &str| {
        page(&format!(
            "generic\n button:Add\n \"{first}\"\n \"x\"\n button:Delete\n \"Bo\"\n \"x\"\n button:Delete\n \"All shown\""
        ))
    };
    assert_eq!(follow(&with_toolbar("Ann"), 2, &with_toolbar("Cy")), None);
}

#[test]
fn headings_outer_rows_dialogs_and_addresses_are_part_of_it() {
    let is_same = |outline: &str, a: &str, b: &str| {
        follow(&page(&outline.replace('$', a)), 1, &page(&outline.replace('$', b))).is_some()
    };
    let under_heading = "h1\n \"$\"\nh2\n \"Members\"\nlistitem\n \"Ann\"\n button:Remove";
    assert!(is_same(under_heading, "Inbox (3)", "Inbox (4)") && !is_same(under_heading, "Team A", "Team B"));
    assert!(!is_same(
        "article\n \"$\"\n list\n  listitem\n   \"Tea\"\n   button:Remove",
        "Order 1",
        "Order 2"
    ));
    assert!(!is_same("dialog:Confirm\n \"Delete $?\"\n generic\n  button:OK", "Ann", "Bo"));
    assert!(!is_same("generic\n generic\n  button:Delete\n h2\n  \"$\"", "Ann's mail", "Bo's mail"));
    assert!(!is_same("link:Open ;url=$", "/1", "/2"));
    let moves = |url: &str| follow(&page("button:Go"), 1, &page_at(url, "button:Go")).is_none();
    assert!(
        moves("http://127.0.0.1/?id=2")
            && moves("http://127.0.0.1/#/users/2")
            && !moves("http://127.0.0.1/#top")
    );
}

#[test]
fn a_button_goes_by_the_record_that_stands_before_it() {
    let is_same = |outline: &str, a: &str, b: &str| {
        let [old, new] = [a, b].map(|text| page(&outline.replace('%', text)));
        follow(&old, old.controls(old.all()).count() as u32, &new).is_some()
    };
    let dialog = "dialog\n \"%\"\n generic\n  button:OK";
    assert!(!is_same(dialog, "Transfer $10.00 to Ann?", "Transfer $900.00 to Ann?"));
    assert!(!is_same(dialog, "删除 3 项？", "删除 300 项？"));
    assert!(is_same(dialog, "Signing out in 30 seconds", "Signing out in 29 seconds"));
    assert!(is_same(dialog, "Sent 1.5 MB of 2 files", "Sent 2.5 MB of 2 files"));

    for bare in ["\"%\"\nbutton:Delete", "main\n \"%\"\n generic\n  button:Delete"] {
        assert!(!is_same(bare, "User Ann", "User Bo") && is_same(bare, "Total $5.00", "Total $6.00"));
        assert!(is_same(bare, "Round 7", "Round 8") && !is_same(bare, "Order 1001", "Order 1002"));
    }
    let table = |rows: &str| {
        format!(
            "generic\n table\n{rows}  row\n   rowheader\n    \"Name\"\n   cell\n    \"%\"\n button:Delete"
        )
    };
    assert!(!is_same(&table(""), "Ann", "Bo"));
    assert!(is_same(
        &table("  row\n   columnheader\n    \"Kind\"\n   columnheader\n    \"Who\"\n"),
        "Ann",
        "Bo"
    ));
    assert!(!is_same("listitem\n link:Ann ;url=%\n  \"Ann\"\n button:Delete", "/users/1", "/users/9"));
}

#[test]
fn no_number_is_given_out_twice() {
    let mut refs = Refs::default();
    let shown = [["Ann", "Bo"], ["Bo", "Cy"], ["Ann", "Cy"]].map(|rows| show(&table(&rows), &mut refs));
    insta::assert_snapshot!(shown.join("\n\n"));
}
