//! How many elements a target means just now, for commands to which none or several is an answer.

use eref_snapshots::{Flags, Located};

use super::Act;
use crate::{Code, Error, Result, Target, facts::On};

impl<Reach> Act<'_, Reach> {
    /// With a plain selector, those in every frame, shown or not. Other targets mean only what is shown.
    pub async fn count_all(&mut self, on: &On) -> Result<usize> {
        let On { target: Target::Dom { selector, nth: None }, within: None, .. } = on else {
            return self.count_shown(on).await;
        };
        // This refuses a selector that is not valid.
        self.query(selector).await?;
        let (kind, source) = selector.parts();
        let mut count = 0;
        for (_, frame) in self.tab()?.frames() {
            count += frame.count_matches(kind, source).await?;
        }
        Ok(count)
    }

    /// Those that a person can see.
    pub async fn count_shown(&mut self, on: &On) -> Result<usize> {
        let unknown = |what: String| Error::new(Code::RefUnknown, what, "Take a `snapshot` and use its refs");
        let keys = match &on.target {
            Target::Dom { selector, .. } => self.query(selector).await?,
            _ => Vec::new(),
        };
        let page = match &on.target {
            Target::Named { name, .. } => self.run.page_with_named(name, on).await?,
            _ => self.page().await?,
        };
        let within = on.within.as_deref();
        let (matches, nth) = match &on.target {
            Target::Named { role, name, nth, .. } => match page.with_name(role, name, within) {
                none if none.is_empty() => (
                    page.as_a_person_says((role, name), within, self.run.front_of(&page))
                        .into_iter()
                        .collect(),
                    *nth,
                ),
                matches => (matches, *nth),
            },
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
        if let Some(selector) = on.target.as_css().filter(|_| matches.is_empty()) {
            return Box::pin(self.count_shown(&On { target: Target::Dom { selector, nth }, ..on.clone() }))
                .await;
        }
        let count = matches.into_iter().filter(|&at| !page.node(at).is(Flags::UNSEEN)).count();
        Ok(nth.map_or(count, |nth| usize::from(count >= nth)))
    }
}
