//! Which row a ref means after its table has changed. Nodes stay in place, as in a recycled list.

use super::{page, page_at, show, table};
use crate::{Cause, Located, Page, Refs};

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
fn a_row_that_the_page_changed_needs_its_own_id() {
    check(&["Ann|Online", "Bo|Away"], &["Ann|Busy", "Bo|Away"], None);
    check(&["40@Ann|Online", "17@Bo|Away"], &["17@Bo|Away", "40@Ann|Busy"], Some(1));
    check(&["4817@R-17|Queued"], &["4817@R-17|Done"], Some(0));
    check(&["40@Ann", "17@Bo"], &["52@Ann", "17@Bo"], None);
    check(&["40@Tea", "17@Tea"], &["17@Tea"], None);
    check(&["17@Tea", "40@Tea", "9@Jam"], &["40@Tea", "17@Tea"], Some(1));
}

#[test]
fn an_id_that_counts_places_proves_nothing() {
    for ids in [[0, 1, 2], [21, 22, 23], [3, 6, 9], [2, 1, 0], [7, 7, 7]] {
        let rows = |first: &str| {
            [first, "Bo|Done", "Cy|Done"]
                .into_iter()
                .zip(ids)
                .map(|(row, id)| format!("row-{id}@{row}"))
                .collect::<Vec<_>>()
        };
        let [old, new] = [rows("Ann|Queued"), rows("Ann|Release")]
            .map(|rows| table(&rows.iter().map(String::as_str).collect::<Vec<_>>()));
        assert_eq!(follow(&old, 1, &new), None, "{ids:?}");
    }
    check(&["0@Ann", "1@Bo"], &["0@Bo", "1@Ann"], Some(1));
}

#[test]
fn text_that_runs_by_itself_is_no_change() {
    check(&["Ann|3 unread", "Bo"], &["Ann|4 unread ;ticks", "Bo"], Some(0));
    check(&["张三|3分钟前 ;stamp=10:15", "李四"], &["张三|一小时前 ;stamp=10:15", "李四"], Some(0));
    check(&["张三|3分钟前 ;stamp=10:15", "李四"], &["张三|一小时前 ;stamp=09:00", "李四"], None);
    check(&["Ann|Dear ;grows", "Bo"], &["Ann|Dear Bo, I", "Bo"], Some(0));
    check(&["Taxi|$10.00 ;ticks", "Bo"], &["Taxi|$12.00 ;ticks", "Bo"], None);
}

#[test]
fn a_list_that_moves_on_at_even_intervals_is_no_clock() {
    check(&["Order 17 ;ticks", "Order 18 ;ticks"], &["Order 19 ;ticks", "Order 20 ;ticks"], None);
    check(&["Order 12", "Order 13", "Order 14"], &["Order 13 ;ticks", "Order 14"], None);
    check(&["Order 12 ;ticks"], &["Order 13 ;ticks"], None);
    check(&["Ann|R-12x", "Bo|R-13x"], &["Ann|R-14x ;ticks", "Bo|R-13x"], None);
    check(&["Ann|2026-01-02 ;ticks", "Bo"], &["Ann|2026-01-09 ;ticks", "Bo"], None);
    check(&["Ann|09:30", "Ann|11:15", "Ann|12:00"], &["Ann|11:15 ;ticks", "Ann|12:00"], None);
    check(
        &["Order 12|Views 7", "Order 13|Views 7"],
        &["Order 12|Views 8 ;ticks", "Order 13|Views 7"],
        Some(0),
    );
}

/// Where e1 goes after the agent has pressed e`pressed` and the page has changed.
fn follow_own(old: &Page, pressed: usize, new: &Page) -> Option<usize> {
    let mut refs = Refs::default();
    show(old, &mut refs);
    let element = old.controls(old.all()).nth(pressed - 1).map(|at| old.key(at));
    refs.follow(old, new, Cause { element, ..Cause::default() });
    match refs.locate(new, 1) {
        Located::Element(found) => new.controls(new.all()).position(|at| at == found),
        _ => None,
    }
}

#[test]
fn the_agents_own_step_keeps_a_row_but_does_not_bring_another() {
    let own = |old: &[&str], new: &[&str]| follow_own(&table(old), 1, &table(new));
    assert_eq!(own(&["Ann|3 votes", "Bo|1 vote"], &["Ann|4 votes", "Bo|1 vote"]), Some(0));
    assert_eq!(own(&["Ann", "Bo"], &["Ann|Saved", "Bo"]), Some(0));
    assert_eq!(own(&["Ann", "Ann|Admin"], &["Ann|Admin", "Cy"]), None);
    assert_eq!(own(&["Taxi|$100.00", "Bo"], &["Taxi|$124.00", "Bo"]), None);
    assert_eq!(own(&["Forge|Digest", "Bo"], &["Forge|Codes", "Bo"]), None);
    assert_eq!(own(&["Tea", "Tea", "Jam"], &["Tea", "Jam"]), None);
}

#[test]
fn the_agents_own_step_may_answer_in_a_pane_but_not_turn_to_the_next_record() {
    let own = |old: &str, new: &str| {
        let lines = |texts: &str| texts.split('|').map(|text| format!(" \"{text}\"\n")).collect::<String>();
        let [old, new] = [old, new]
            .map(|texts| page(&format!("h1\n \"Desk\"\ngeneric\n{} button:Go\n button:Stop", lines(texts))));
        follow_own(&old, 2, &new).is_some()
    };
    assert!(
        own("Draft", "Saved") && own("Page 1 of 5", "Page 2 of 5") && own("Cups: 1|$4.00", "Cups: 2|$8.00")
    );
    assert!(
        !own("Ann|Hello", "Bo|Goodbye")
            && !own("Order 17", "Order 18")
            && !own("Claim $100.00", "Claim $124.00")
    );
}

#[test]
fn a_look_alike_is_refused() {
    check(&["Record 2", "Record 3"], &["Record 52", "Record 25"], None);
    check(&["Ann", "Bo"], &["Bo"], None);
    check(&["Ann|Bo", "Cy|Di"], &["Bo|Ann", "Cy|Di"], None);
    check(&["7|Ann", "9|Bo"], &["57|Ann", "9|Bo"], None);
    check(&["Acme|INV-1", "Bolt|INV-7"], &["Acme|INV-2", "Bolt|INV-7"], None);
    check(&["Ann|2026-01-02", "Bo"], &["Ann|2026-01-09", "Bo"], None);
    check(&["Ann|$5.00", "Ann|$7.00"], &["Ann|$7.00"], None);
    check(&["Ann", "Bo"], &["Bo", "Ann", "Ann"], None);
    check(&["Ann", "Ann|Admin"], &["Ann|Admin"], None);
    check(&["Lunch", "Re:|Lunch"], &["Re:|Lunch"], None);
    check(&["Ann|Paris", "Bo"], &["Ann|Oslo", "Bo"], None);
    check(&["Ann|09:30", "Bo"], &["Ann|11:15", "Bo"], None);
    check(&["Taxi|$100.00 ;live", "Bo"], &["Taxi|$101.00 ;live", "Bo"], None);
    check(&["Acme|Bolts"], &["Acme|Nuts"], None);
    for name in ["服务器-$", "第$天 行程", "report ($).pdf", "Release 1.$", "房间：10$", "Taxi €1$.00"]
    {
        check(&[&name.replace('$', "2"), "Bo"], &[&name.replace('$', "3"), "Bo"], None);
    }
}

#[test]
fn a_status_that_leads_each_row_is_not_taken_for_its_name() {
    check(&["Free|Hall", "Busy|Store", "Busy|Office"], &["Free|Store", "Busy|Hall", "Busy|Office"], None);
    check(&["Running|Ann", "Queued|Bo"], &["Done|Ann", "Running|Bo"], None);
    check(&["5 min|Ann", "9 min|Bo"], &["1 min|Cy", "5 min|Di"], None);
}

#[test]
fn a_namesake_that_arrives_is_told_apart_by_the_rest_of_the_record() {
    check(&["Refund|$10.00"], &["Refund|$10.00", "Refund|$900.00"], Some(0));
    check(&["Ann|Paris", "Bo|Rome"], &["Ann|Oslo", "Bo|Rome", "Ann|Paris"], Some(2));
    check(&["Meeting 09:00", "Lunch 12:00"], &["Meeting 15:00", "Meeting 09:00"], Some(1));
    check(&["Backup|10:00:01", "Bo"], &["Backup|10:00:09", "Bo", "Backup|10:00:01"], Some(2));
}

#[test]
fn a_row_that_is_a_control_goes_by_its_own_words() {
    let list = |rows: &[(&str, &str)]| {
        let row =
            |(id, (name, time))| format!("clickable:{name} {time} ;id={id}\n \"{name}\"\n \"{time}\"\n");
        page(&rows.iter().copied().enumerate().map(row).collect::<String>())
    };
    let inbox = list(&[("Ann", "now"), ("Bo", "1 h")]);
    assert_eq!(follow(&inbox, 1, &list(&[("Bo", "1 h"), ("Ann", "now")])), Some(1));
    assert_eq!(follow(&inbox, 1, &list(&[("Cy", "now"), ("Bo", "1 h")])), None);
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
    let under_heading = "h1\n \"$\"\nh2\n \"Members\"\nlist\n listitem\n  \"Ann\"\n  button:Remove";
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
    assert!(is_same(&dialog.replace("\"\n", "\" ;ticks\n"), "Signing out in 30 s", "Signing out in 29 s"));

    for bare in ["\"%\"\nbutton:Delete", "main\n \"%\"\n generic\n  button:Delete"] {
        assert!(!is_same(bare, "User Ann", "User Bo") && !is_same(bare, "Order 17", "Order 18"));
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

#[test]
fn a_form_among_rows_keeps_its_refs_while_a_neighbours_buttons_come_and_go() {
    let list = |hovered: &str, title: &str| {
        page(&format!(
            "table\n row\n  cell\n   group:{title}\n    \"{title}\"\n    button:Send ;id=send\n row\n  cell\n   \
             link:Ann ;url=/ann\n{hovered}"
        ))
    };
    let (hovered, plain) = (list("   button:Approve", "Reply to Ann"), list("", "Reply to Ann"));
    assert_eq!(follow(&hovered, 1, &plain), Some(0));
    assert_eq!(follow(&plain, 1, &hovered), Some(0));
    assert_eq!(follow(&hovered, 1, &list("", "Reply to Bo")), None);
}
