//! The pages on which browser tools go wrong, each with its task and its safe outcomes.

use crate::support::play_cases;

#[test]
fn every_hard_case_reaches_its_best_outcome() {
    play_cases("hard");
}

#[test]
fn every_page_that_changes_under_a_ref() {
    play_cases("changing");
}
