//! The pages on which browser tools go wrong, each with its task and its safe outcomes.

use crate::support::{play_cases, play_cases_named};

#[test]
fn every_hard_case_reaches_its_best_outcome() {
    play_cases("hard");
}

#[test]
fn every_page_that_changes_under_a_ref() {
    play_cases("changing");
}

#[test]
fn every_page_rebuilt_from_a_report() {
    play_cases("reports");
}

/// One test for each kind of page in `faults`, so that a failure hides no other.
macro_rules! fault_pages {
    ($($test:ident: $pages:literal,)*) => {$(
        #[test]
        fn $test() {
            play_cases_named("faults", $pages);
        }
    )*};
}

fault_pages! {
    fault_pages_other: "^other-",
    fault_pages_same: "^same-",
    fault_pages_act: "^act-",
    fault_pages_select: "^select-",
    fault_pages_dialog: "^dialog-",
    fault_pages_selector: "^selector-",
    fault_pages_secret: "^(secret|order)-",
    fault_pages_unseen: "^unseen-",
    fault_pages_wait: "^wait-",
    fault_pages_hash: "^hash-",
    fault_pages_miss: "^miss-",
}
