//! Entering a stored secret, and keeping scripts and pictures away from it.

use eref_controls::Task;
use eref_snapshots::{Flags, secrets::MASK, text};

use super::{Act, CanInput, Found, Output, Run};
use crate::{
    Code, Error, Result, hiding,
    secrets::{self, Secrets},
    tab::SecretHeld,
};

impl Act<'_, CanInput> {
    pub async fn fill_secret(&mut self, field: Found, name: &str) -> Result<Output> {
        let secrets = Secrets::open(self.home())?;
        let secret = secrets.given(name, &self.run.session.owner)?;
        let refused = |what: String, hint: &str| Err(Error::new(Code::SecretRefused, what, hint));
        let origin = field.frame.origin().await?;
        if !secret.origins.contains(&origin) {
            let (own, here) = (secret.origins.join(" and "), text::escape(&text::clip(&origin, 100)));
            let what =
                format!("the secret {name} is for {own}, but {} is in a page of {here}", field.label());
            return refused(what, "Do not enter it there by other means; tell the user");
        }
        if !field.is(Flags::TAKES_TEXT) {
            return refused(format!("{} is no text field", field.label()), "Name the field itself");
        }
        let tab = self.tab()?;
        let has_run_script = tab.scripted == Some(tab.activity().documents);
        if has_run_script || secrets::has_run_outside_script(tab).await? {
            return refused(
                "a script has been run in this page, and could read the secret".into(),
                "`refresh` it first",
            );
        }
        // A password manager may ask a person, and a code may have to be waited for.
        self.run.stop_clock();
        let value = secret.value(name, self.host()).await;
        self.run.start_clock();
        let value = value?;
        secrets::note_entry(self.tab()?);
        self.work_with(field, &Task::Fill(value.clone()), Some((&value, &secret.origins))).await
    }
}

impl Run<'_> {
    async fn secret_held(&mut self) -> Result<SecretHeld> {
        if !hiding::is_hiding() {
            return Ok(SecretHeld::None);
        }
        let page = self.page().await?;
        let says = |at: usize| {
            page.node(at).name.contains(MASK)
                || (!page.node(at).is(Flags::SECRET) && page.node(at).value().contains(MASK))
        };
        // A page may have asterisks of its own, as in a card's number.
        let is_shown = page.all().any(says) && secrets::documents_reveal(self.session.tab()?).await?;
        let mut held = if is_shown { SecretHeld::Shown } else { SecretHeld::None };
        for (_, frame) in self.session.tab()?.frames() {
            held = held.max(frame.secret_held().await.unwrap_or(SecretHeld::None));
        }
        Ok(held)
    }

    /// Call before the agent's script runs.
    pub(super) async fn refuse_script_near_secret(&mut self) -> Result<()> {
        if self.secret_held().await? != SecretHeld::None {
            let hint = "Go on without script, or load another page first";
            return Err(Error::new(
                Code::SecretRefused,
                "this page holds a secret, so it runs no script",
                hint,
            ));
        }
        let tab = self.session.tab_mut()?;
        let documents = tab.activity().documents;
        tab.scripted = Some(documents);
        Ok(())
    }

    pub(super) async fn refuse_picture_of_secret(&mut self) -> Result<()> {
        match self.secret_held().await? {
            SecretHeld::Shown => Err(Error::new(
                Code::SecretRefused,
                "a picture would show a secret",
                "Use `snapshot`, or go on first",
            )),
            _ => Ok(()),
        }
    }
}
