//! How each kind of line is spelled, and what a change prints.

use insta::assert_snapshot;

use super::{page, page_at, show, table};
use crate::{Cause, Page, Refs, View, changes};

fn lines(outline: &str) -> String {
    show(&page(outline), &mut Refs::default())
}

fn diff(old: &Page, new: &Page) -> String {
    let mut refs = Refs::default();
    show(old, &mut refs);
    changes(old, new, &mut refs, &View::default(), Cause::default()).text
}

#[test]
fn values_states_headings_and_alerts() {
    assert_snapshot!(lines(
        r#"
        h1
         "登录"
        "Short prose is shown"
        input:用户名 ;value=ada
        input:密码 ;value=*** secret invalid
        alert
         "密码不正确"
        checkbox:记住我 ;checked
        select:地区 ;value=华东 options=华东/华南/a/b/c/d/e/f
        select:Size ;options=S|M/L)
        button:trash ;guessed disabled"#
    ));
}

#[test]
fn twins_share_a_line_with_their_row() {
    assert_snapshot!(show(&table(&["Alder|2 GB", "Birch|9 GB"]), &mut Refs::default()));
}

#[test]
fn a_long_row_keeps_the_part_that_tells_it_apart() {
    let long = "Quarterly report of the northern region, revised edition";
    let rows = [format!("{long} A"), format!("{long} B"), format!("{long} C|Ann"), format!("{long} C|Bo")];
    assert_snapshot!(show(&table(&rows.each_ref().map(String::as_str)), &mut Refs::default()));
}

#[test]
fn rows_with_no_element_take_the_text_that_leads_or_trails() {
    assert_snapshot!(lines(
        "generic\n \"Ann\"\n button:Call\n \"Bo\"\n button:Call\ngeneric\n checkbox\n \"Tea\"\n checkbox\n \"Milk\""
    ));
}

#[test]
fn no_row_text_where_a_heading_a_title_or_the_address_tells() {
    assert_snapshot!(lines(
        r#"
        article
         h2
          "Tea"
         "Green"
         button:Buy
        article
         h2
          "Coffee"
         button:Buy
        listitem
         link:Ann ;url=/ann
          "Ann"
         "Paris"
         button:Call
        listitem
         link:Bo ;url=/bo
          "Bo"
         button:Call
        listitem
         "One"
         link:Help ;url=/help
        listitem
         "Two"
         link:Help ;url=/help"#
    ));
}

#[test]
fn a_dialog_is_marked_and_shows_its_question() {
    assert_snapshot!(lines("button:Delete\ndialog:Confirm ;modal\n \"Delete Alder?\"\n button:OK"));
}

#[test]
fn a_page_with_nothing_to_work_shows_its_text() {
    assert_snapshot!(lines("h1\n \"Done\"\n\"Thank you\"\n\"|\""));
}

#[test]
fn changes_are_added_changed_and_removed_lines() {
    let old = page("checkbox:Keep ;id=a\nbutton:Save ;id=b\nlink:Old ;id=c\n\"12:00:01\" ;id=d");
    let new = page(
        "checkbox:Keep ;id=a checked\nbutton:Saved ;id=b\nalert\n \"Done\"\n\"12:00:02\" ;id=d ticks\n\"New text\"",
    );
    assert_snapshot!(diff(&old, &new));
    assert_eq!(diff(&old, &old), "");
}

#[test]
fn a_sort_shows_the_new_order_under_the_old_numbers() {
    assert_snapshot!(diff(&table(&["Ann", "Cy", "Bo", "Di"]), &table(&["Ann", "Bo", "Cy", "Di"])));
}

#[test]
fn a_recycled_row_is_a_new_thing() {
    assert_snapshot!(diff(&table(&["Record 1", "Record 2"]), &table(&["Record 2", "Record 3"])));
}

#[test]
fn a_filtered_table_shows_the_rows_that_stayed() {
    assert_snapshot!(diff(&table(&["Ann", "Bo", "Cy"]), &table(&["Bo", "Di", "Ed"])));
}

#[test]
fn a_row_that_comes_to_read_like_its_neighbour_is_news() {
    let rows = |kind: &str| {
        page(&format!("list\n row\n  input ;value=a\n  button:{kind}\n row\n  input ;value=b\n  button:text"))
    };
    let reply = diff(&rows("number"), &rows("text"));
    assert!(reply.contains("input[]=\"a\" e6=button[text]"), "{reply}");
}

#[test]
fn refs_that_ended_with_an_earlier_page_are_not_lost_again() {
    let view = |route: &str, note: &str| {
        page_at(&format!("http://127.0.0.1/#/{route}"), &format!("button:Undo\n{note}"))
    };
    let mut refs = Refs::default();
    show(&view("first", ""), &mut refs);
    let changed = changes(
        &view("second", ""),
        &view("second", "alert\n \"Saved\""),
        &mut refs,
        &View::default(),
        Cause::default(),
    );
    assert_eq!(changed.text, "+ ! Saved");
}

#[test]
fn a_dropdown_answers_to_its_caption_if_none_has_that_name() {
    let filters = page("combobox:Shows 30 users ;value=Author\ncombobox:Sort ;value=Label\ncombobox:Label");
    assert_eq!(filters.with_name("combobox", "Author", None), [1]);
    assert_eq!(filters.with_name("combobox", "Label", None), [3]);
}

#[test]
fn the_address_loses_its_password() {
    assert_eq!(
        crate::header("", "http://127.0.0.1/password?user=ada&password=x&n=1"),
        "http://127.0.0.1/password?user=ada&password=***&n=1"
    );
}

#[test]
fn a_long_name_is_whole_where_text_is_read() {
    let message = "Could you look at the figures for March before we meet on Friday? Lin Wei, 5 min";
    let (before, after) = (page("button:Messages"), page(&format!("button:Messages\nlink:{message}")));
    let (mut refs, with_text) = (Refs::default(), View { text: true, ..View::default() });
    show(&before, &mut refs);
    let changed = crate::changes(&before, &after, &mut refs, &View::default(), Default::default());
    let [found, read] = [
        crate::find(&after, &mut refs, &["Lin".into()], &[], 2000),
        crate::snapshot(&after, &mut refs, &with_text),
    ];
    for printed in [changed, found, read] {
        assert!(printed.text.ends_with(&format!("e2=link[{message}]")), "{}", printed.text);
    }
    assert!(show(&after, &mut refs).ends_with("…]"));
}

#[test]
fn a_name_is_found_without_its_badge_or_symbol_but_never_by_a_part() {
    let page = page(
        "link:Issues 16\n \"Issues\"\n \"16\"\nlink:Order 16\n \"Order 16\"\nbutton:Delete 3\n \"Delete\"\n \"3\"\n\
         clickable:Poll ↻\nclickable:Poll (spare) ↻\nbutton:Zoom +\nselect:Label",
    );
    let found = |role: &str, name: &str| page.with_name(role, name, None).len();
    assert_eq!([found("link", "Issues"), found("clickable", "Poll"), found("clickable", "Label")], [1; 3]);
    assert_eq!([found("link", "\"Order 16\""), found("link", "\"Order\"")], [1, 0]);
    assert_eq!(
        [found("link", "Order"), found("button", "Delete"), found("button", "Zoom"), found("button", "")],
        [0; 4]
    );
}

#[test]
fn a_link_past_the_cut_of_a_long_row_keeps_its_ref() {
    let row = |name: &str| {
        let prose = "and so on ".repeat(20);
        format!(
            " row\n  link:The story of {name} ;url=/{name}\n  link:By {name} ;url=/by/{name}\n  \"{prose}\"\n  \
             link:On {name} ;url=/on/{name}\n"
        )
    };
    let shown = lines(&format!("table\n{}{}", row("Ash"), row("Elm")));
    assert!(shown.contains("=link[On Ash]") && shown.contains("\"By Ash and so on"), "{shown}");
}

#[test]
fn find_takes_a_role_for_a_word_only_where_no_line_has_that_word() {
    let find = |outline: &str, words: &str, openers: &[usize]| {
        crate::find(&page(outline), &mut Refs::default(), &[words.into()], openers, 2000).text
    };
    assert_eq!(find("button:Owner\nselect:Owner", "select owner", &[]), "e1=select[Owner]");
    assert_eq!(find("select:Owner\n\"Select an owner\"", "select owner", &[]), "\"Select an owner\"");
    // Its row may keep a hidden copy of the words.
    assert_eq!(find("link:Rye week", "rye", &[1]), "e1=link[Rye week]");
}

#[test]
fn the_link_that_names_a_row_keeps_its_ref_beside_a_longer_one() {
    let row = |links: [&str; 3]| {
        let cell =
            |name: &str| format!("  cell\n   link:{name} ;url=/{}\n    \"{name}\"\n", name.replace(' ', "-"));
        format!(" row\n{}", links.map(cell).concat())
    };
    let rows = row(["Sales", "orders", "Weekly channel report"]) + &row(["Refunds", "orders", "Returns"]);
    let shown = show(&page(&format!("table\n{rows}")), &mut Refs::default());
    assert!(shown.starts_with("e1=link[Sales] \"orders\" e2=link[Weekly"), "{shown}");
}
