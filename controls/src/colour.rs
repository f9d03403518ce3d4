//! A colour picker, which has a field for the colour's code in its panel.

use eref_snapshots::{Flags, Key};

use crate::{
    facts::{Field, Kind},
    outcome::{Failure, Outcome},
    popup::Popup,
    worker::{ANSWER_TIME, Wait, Worker},
};

/// `#336699`
pub(crate) fn is_code(text: &str) -> bool {
    text.strip_prefix('#')
        .is_some_and(|digits| digits.len() == 6 && digits.chars().all(|c| c.is_ascii_hexdigit()))
}

impl Worker<'_> {
    pub async fn pick_colour(&mut self, control: Key, field: &Field, colour: &str) -> Outcome {
        let mut popup = Popup::of(self, control, field);
        popup.open(self).await?;
        let entered = self.enter_colour(&popup, colour).await;
        popup.shut_on_failure(self, entered).await?;
        popup.confirm(self, true).await?;
        popup.shut(self).await?;
        let mut wait = Wait::of(ANSWER_TIME);
        loop {
            let Kind::Swatch { colours } = self.field(control).await?.kind else { return Ok(()) };
            if colours.contains(&colour.to_lowercase()) {
                return Ok(());
            }
            if !self.again(&mut wait).await? {
                return Err(Failure::NotKept { holds: colours.last().cloned().unwrap_or_default() }.into());
            }
        }
    }

    async fn enter_colour(&mut self, popup: &Popup, colour: &str) -> Outcome {
        let page = self.page.clone();
        let is_code = |&at: &usize| page.node(at).role == "input" && !page.node(at).is(Flags::READONLY);
        let at = popup.nodes(&page).into_iter().find(is_code).ok_or(Failure::TakesNoText)?;
        let has_own_mark =
            page.parent(at).is_some_and(|around| page.text_of(page.subtree(around)).contains('#'));
        let field = self.field(page.key(at)).await?;
        self.replace_all(page.key(at), &field, &colour[usize::from(has_own_mark)..]).await?;
        self.leave(page.key(at)).await.map(drop)
    }
}
