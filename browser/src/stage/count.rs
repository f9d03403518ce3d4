//! How many elements a target means just now, for commands to which none or several is an answer.

use eref_snapshots::{Flags, Located};

use super::{Act, Eyes};
use crate::{Code, Error, Result, Target, facts::On};

impl Act<'_, Eyes> {
    /// Those that a person can see.
    pub async fn count_shown(&mut self, on: &On) -> Result<usize> {
        let unknown = |what: String| Error::new(Code::RefUnknown, what, "Take a `snapshot` and use its refs");
        let keys = match &on.target {
            Target::Dom { selector, .. } => self.query(selector).await?,
            _ => Vec::new(),
        };
        let page = self.page().await?;
        let within = on.within.as_deref();
        let (matches, nth) = match &on.target {
            Target::Named { role, name, nth, .. } => (page.with_name(role, name, within), *nth),
            Target::Dom { nth, .. } => {
                (page.narrow(keys.into_iter().filter_map(|key| page.index_of(key)).collect(), within), *nth)
            }
            Target::Ref { number, .. } => match self.run.session.refs.locate(&page, *number) {
                Located::Element(at) => (page.narrow(vec![at], within), None),
                Located::Unknown => {
                    return Err(unknown(format!("no reply in this session has shown e{number}")));
                }
                _ => (Vec::new(), None),
            },
            other => return Err(unknown(format!("{other} is no element that eref knows"))),
        };
        let count = matches.into_iter().filter(|&at| !page.node(at).is(Flags::UNSEEN)).count();
        Ok(nth.map_or(count, |nth| usize::from(count >= nth)))
    }
}
