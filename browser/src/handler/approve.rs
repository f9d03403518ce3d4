//! Naming resolved elements to the policy, and to the person whom it may ask.

use eref_snapshots::Flags;

use super::{Run, resolve::Found};
use crate::{Result, policy::Subject};

impl Run<'_> {
    /// An approval is for these very elements, so after a wait for one they are checked again.
    pub(super) async fn approve(&mut self, mut elements: Vec<Found>) -> Result<Vec<Found>> {
        if self.confirm_elements(&elements).await? {
            for found in &mut elements {
                *found = self.find_again(found).await?;
            }
        }
        Ok(elements)
    }

    /// True if a person was asked, and the page may have changed meanwhile.
    pub(super) async fn confirm_elements(&mut self, elements: &[Found]) -> Result<bool> {
        let subjects = elements.iter().map(|found| self.subject(found)).collect();
        let url = elements
            .first()
            .map(|found| found.page.frame_url(found.at))
            .filter(|url| !url.starts_with("about:"));
        self.confirm(subjects, url).await
    }

    fn subject(&mut self, found: &Found) -> Subject {
        let node = found.page.node(found.at);
        let (within, nth) = found.page.qualifiers(found.at);
        Subject {
            role: node.role.clone(),
            name: if node.is(Flags::CONTROL) {
                node.name.clone()
            } else {
                found.page.text_of(found.page.subtree(found.at))
            },
            within,
            nth,
            number: self.session.refs.known_number(&found.page, found.at).unwrap_or(0),
            secret: node.is(Flags::SECRET),
            fingerprint: found.identity.fingerprint() ^ nth.unwrap_or(0) as u64,
        }
    }
}
