//! A batch answers once: its reads are labelled and in order, and a failure says how far it came.

use crate::pages::visit;

#[test]
fn reads_are_labelled_and_a_last_read_is_the_whole_answer() {
    let page = visit(
        r#"<title>Till</title><input aria-label=Code maxlength=4><button onclick="out.value = 'step 9 get url:'">Add</button><output id=out></output>"#,
    );
    insta::assert_snapshot!(page.transcript(
        "fill @e1 ab; get value @e1; click @e2; get text css=#out
         get title; scroll down; get value @e1; fill @e1 cd
         fill @e1 ef; snapshot
         get title; fill @e1 toolong; click @e2
         fill @e1 toolong; click @e2"
    ));
}
