//! What a step's input did to the page, as far as later steps or a recording need to know.

use std::time::{Duration, Instant};

use eref_snapshots::{Key, Page};

use super::Run;

const READ_TIME: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(crate) struct Effects {
    /// The alerts and validation errors that it raised, which a later step may leave behind.
    pub alerts: Vec<String>,
    /// The page's word, or the site's, that it did not take the input.
    pub refusal: Option<String>,
    /// It only made its own part of the page go away.
    pub dismissed: bool,
}

impl Run<'_> {
    pub async fn effects(&mut self) -> Effects {
        let Some((before, element)) = self.batch.acted_on.take() else { return Effects::default() };
        let Ok(Ok(now)) = tokio::time::timeout(READ_TIME, self.page()).await else {
            return Effects::default();
        };
        self.batch.closing_reading = Some((now.clone(), Instant::now()));
        let known = if before.document() == now.document() { before.alerts() } else { Vec::new() };
        let is_new = |alert: &&eref_snapshots::Alert| {
            // An error that the page has put up anew is news although it reads as the last one did.
            !known.iter().any(|old| old.text == alert.text && (old.key == alert.key || !alert.is_error))
        };
        let raised = now.alerts();
        let raised: Vec<_> = raised.iter().filter(is_new).collect();
        // The reason is often in a plain message beside the field that is marked as wrong.
        let is_refused = raised.iter().any(|alert| alert.is_error);
        let errors: Vec<_> = raised.iter().filter(|_| is_refused).map(|alert| &*alert.text).collect();
        let by_site = self.batch.last_input.as_ref().zip(self.session.tab().ok());
        let by_site = by_site.and_then(|((_, before), tab)| tab.refused_request(before));
        Effects {
            alerts: raised.iter().map(|alert| alert.text.clone()).collect(),
            refusal: (!errors.is_empty()).then(|| format!("! {}", errors.join(" ! "))).or(by_site),
            dismissed: only_dismissed(&before, &now, element),
        }
    }
}

fn only_dismissed(before: &Page, now: &Page, element: Key) -> bool {
    let is_old = |at: usize| before.index_of(now.key(at)).is_some();
    before.document() == now.document()
        && now.controls(now.all()).all(|at| now.key(at) != element && is_old(at))
        && now.alerts().len() <= before.alerts().len()
        && before.index_of(element).is_some_and(|at| before.qualifiers(at) == (None, None))
}
