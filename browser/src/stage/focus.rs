//! Finding the control that has the focus, and making sure that it is the one that the agent left there.

use std::sync::Arc;

use eref_snapshots::{Flags, Identity, Key, Page, describe};

use super::{Found, Run};
use crate::{Code, Error, Result, tab::Worked};

impl Run<'_> {
    /// The control that a key would reach, in whichever frame it is.
    pub(super) async fn focused(&mut self) -> Result<Option<Found>> {
        let page = self.page().await?;
        let (mut document, mut focused) = (Some(page.document()), None);
        while let Some(token) = document.take() {
            let around: Vec<u32> = self.session.tab()?.frame_of(token)?.focus().await?;
            let mut nodes =
                around.into_iter().filter_map(|element| page.index_of(Key { document: token, element }));
            if let Some(at) =
                nodes.find(|&at| page.node(at).is(Flags::CONTROL) || page.node(at).role == "iframe")
            {
                (document, focused) = (self.session.tab()?.document_in(page.key(at)), Some(at));
            }
        }
        focused.map(|at| self.found(&page, at, false)).transpose()
    }

    /// A key is meant for the element that was last worked. If that has gone unknown to the agent, and one
    /// that reads alike has the focus, the key would reach another record. That is refused once.
    pub(super) async fn expected_focus(&mut self) -> Result<Option<Found>> {
        let Some(focused) = self.focused().await? else { return Ok(None) };
        let tab = self.session.tab_mut()?;
        let Some(Worked { page, at, told: told_then }) = &tab.worked else { return Ok(Some(focused)) };
        let (page, at) = (page.clone(), *at);
        let told_since =
            tab.told.clone().filter(|told| !told_then.as_ref().is_some_and(|then| Arc::ptr_eq(then, told)));
        let Some(worked) =
            self.found(&page, at, false).ok().filter(|worked| worked.label() == focused.label())
        else {
            return Ok(Some(focused));
        };
        let is_in = |page: &Page| worked.identity.find(page, worked.key()).is_some();
        if is_in(&focused.page) || told_since.is_some_and(|told| !is_in(&told)) {
            return Ok(Some(focused));
        }
        self.session.tab_mut()?.worked = None;
        let what =
            format!("{} is gone, and another like it has the focus, so no key was pressed", worked.identity);
        let error = Error::new(Code::RefStale, what, "Repeat the command if you mean this one");
        Err(error.with_detail(describe(&focused.page, &mut self.session.refs, &[focused.at])))
    }

    /// What a step does to a field is no change of record, and nor is moving on from it, as by Enter.
    pub(super) fn note_worked(&mut self, found: &Found, edited: bool, now: &Arc<Page>) {
        let after = now.index_of(found.key()).map(|at| (now.clone(), at));
        let before = Some((found.page.clone(), found.at));
        // But Enter may have put the next record into the field's own row.
        let keeps_row = |(page, at): &(Arc<Page>, usize)| {
            found
                .identity
                .row_label()
                .is_none_or(|label| edited || Identity::of(page, *at).row_label() == Some(label))
        };
        let worked = match found.is(Flags::TAKES_TEXT) && after.as_ref().is_none_or(keeps_row) {
            true => after,
            false => after.filter(|_| edited).or(before),
        };
        if let Ok(tab) = self.session.tab_mut() {
            tab.worked = worked.map(|(page, at)| Worked { page, at, told: tab.told.clone() });
        }
    }
}
