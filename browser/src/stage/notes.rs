//! What a reply says about a page that the agent meets for the first time, beyond what is on it.

use eref_snapshots::Page;

use crate::handover::wants_person;

/// `before` is the page that the agent was shown last.
pub(crate) fn on_page(page: &Page, before: Option<&Page>) -> Vec<String> {
    let before = before.filter(|before| before.document() == page.document());
    let is_new_check = wants_person(page) && !before.is_some_and(wants_person);
    let note = "note: this page has a captcha or bot check, which is for a person: `handover REASON`";
    is_new_check.then(|| note.to_owned()).into_iter().collect()
}
