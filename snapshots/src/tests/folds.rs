//! What a long page shows first, and what its folds are called.

use super::{page, show};
use crate::{Refs, View, snapshot};

fn links(indent: &str, name: &str, count: usize, flags: &str) -> String {
    (0..count).map(|n| format!("{indent}link:{name} {n} ;{flags} url=/{n}\n")).collect()
}

fn long_page(extra: &str) -> String {
    let section = |title: &str| format!(" h2\n  \"{title}\"\n{}", links(" ", title, 60, ""));
    let outline = format!(
        "navigation:Site\n{}main\n{}{}{} form\n  input:Email\n  checkbox:Agree\n  button:Send\n{}contentinfo\n{}{extra}",
        links(" ", "Menu", 30, ""),
        section("History"),
        links(" ", "In view", 2, "view"),
        section("Values"),
        section("Software"),
        links(" ", "Legal", 41, ""),
    );
    snapshot(&page(&outline), &mut Refs::default(), &View { budget: Some(300), ..View::default() }).text
}

#[test]
fn what_is_in_view_and_whole_forms_come_first() {
    insta::assert_snapshot!(long_page(""));
}

#[test]
fn a_modal_comes_before_all_else() {
    insta::assert_snapshot!(long_page(&format!(
        "dialog:Offer ;modal\n \"Pick one\"\n{}",
        links(" ", "Plan", 20, "")
    )));
}

#[test]
fn a_run_of_like_controls_lists_its_names_and_a_long_list_folds_its_tail() {
    let days: String =
        (1..=31).map(|day| format!(" button:{day}{}\n", if day == 17 { " ;selected" } else { "" })).collect();
    let tools = ["bold", "italic", "quote", "code"].map(|icon| format!(" link:{icon} ;guessed\n")).concat();
    let row =
        |n: u32| format!(" row\n  cell\n   \"Order {n} of the northern region\"\n  cell\n   button:Ship\n");
    let outline = format!("generic\n{days}generic\n{tools}table\n{}", (1..=40).map(row).collect::<String>());
    insta::assert_snapshot!(snapshot(&page(&outline), &mut Refs::default(), &View::default()).text);
}

#[test]
fn the_fold_of_a_few_rows_names_each_by_what_only_it_has() {
    let trees =
        "Alder Ash Aspen Beech Birch Cedar Elm Fir Hazel Holly Larch Lime Maple Oak Pine Rowan Spruce Yew";
    let planted = "Planted by the northern nursery in the spring of last year";
    let rows = trees
        .split(' ')
        .map(|tree| format!(" row\n  \"{planted}\"\n  \"{tree}\"\n  button:Fell ;id={tree}\n"));
    let rows: Vec<String> = rows.collect();
    let menu = links("", "Menu", 20, "");
    let shown = show(&page(&format!("{menu}table\n{}", rows.concat())), &mut Refs::default());
    assert!(
        shown
            .ends_with("=fold[Cedar|Elm|Fir|Hazel|Holly|Larch|Lime|Maple|Oak|Pine|Rowan|Spruce|Yew] 13 rows"),
        "{shown}"
    );
}
