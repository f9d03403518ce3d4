//! Keys, text and edits for one field.

use eref_controls::{Caret, Edit, Keys, Sent};
use eref_snapshots::Flags;
use serde_json::json;
use unicode_segmentation::UnicodeSegmentation;

use super::{Act, CanInput, Found, Tries};
use crate::{
    Code, Error, Result,
    tab::{Checked, Delivery, InputKind, Refusal, Tab},
};

impl Act<'_, CanInput> {
    /// Presses a chord on the control that has the focus. The presses stop when that loses it or becomes another.
    pub async fn press_on(&mut self, mut found: Found, chord: &[String], times: u16) -> Result<Found> {
        let mut tries = Tries::new();
        loop {
            found = self.guard_keys(found, &mut tries).await?;
            found.frame.watch_timers(false).await;
            let before = self.start_input()?;
            let pressed = self.press(chord, times).await;
            let delivery = self.delivery(&found, &before).await;
            if pressed.and(delivery)? != Delivery::Blocked {
                return self.finish_input(&before).map(|()| found);
            }
            found = self.retry(&found, (Refusal::Changed, 0), &mut tries).await?;
        }
    }

    /// Presses a chord that is there to move the focus, or that no control is meant to get.
    pub async fn press_anywhere(&mut self, near: Option<&Found>, chord: &[String], times: u16) -> Result<()> {
        let frame = match near {
            Some(found) => found.frame.clone(),
            None => self.tab()?.top_frame().await?,
        };
        frame.watch_timers(false).await;
        self.begin_change(Some(frame))?;
        self.press(chord, times).await
    }

    async fn press(&self, chord: &[String], times: u16) -> Result<()> {
        let tab = self.tab()?;
        let documents = tab.activity().documents;
        for done in 0..times {
            if done > 0 && has_left(tab, documents) {
                let what = format!("the page was left after {done} of the {times} presses");
                return Err(Error::new(Code::RefStale, what, "Take a `snapshot`"));
            }
            let pressed = match chord {
                // The driver's keyboard has no such key, but can enter the character.
                [character] if !character.is_ascii() && character.chars().count() == 1 => {
                    tab.call("keyboardType", json!({"text": character})).await
                }
                _ => tab.call("keyboardPress", json!({"key": chord.join("+")})).await,
            };
            match pressed {
                Err(error) if error.code == Code::Usage => {
                    for held in &chord[..chord.len() - 1] {
                        let _ = tab.call("keyboardUp", json!({"key": held})).await;
                    }
                    return Err(error);
                }
                Err(error) if error.code == Code::DialogOpen && done + 1 < times => {
                    self.run.progress.lock().is_cut_short = true;
                    return Err(Error {
                        message: format!("after {} of the {times} presses, {}", done + 1, error.message),
                        ..error
                    });
                }
                pressed => pressed.map(drop)?,
            }
        }
        Ok(())
    }

    /// Places the caret, and sends keys that only this field can get.
    pub(super) async fn send_keys(&mut self, mut found: Found, caret: Caret, keys: &Keys) -> Result<Sent> {
        let mut tries = Tries::new();
        loop {
            let guarded = tokio::join!(biased; found.frame.watch_timers(false), found.frame.guard_field(found.expected(), caret)).1;
            if let Checked::Refused(refusal) = or_changed(guarded)? {
                found = self.retry(&found, (refusal, found.key().document), &mut tries).await?;
                continue;
            }
            self.guard_outer_frames(&found, InputKind::Text).await?;
            let before = self.start_input()?;
            let sent = self.send_guarded_keys(keys).await?;
            let sent = match self.delivery(&found, &before).await {
                Ok(Delivery::Blocked) => {
                    found = self.retry(&found, (Refusal::Changed, 0), &mut tries).await?;
                    continue;
                }
                Err(error) if error.code == Code::DialogOpen && sent != Sent::Whole => return Ok(sent),
                Err(error) if error.code == Code::RefStale => {
                    let entered = found.frame.characters_entered().await.unwrap_or_default();
                    // Enter may be meant to move the focus.
                    let is_whole = matches!(keys, Keys::Type(text) if text.strip_suffix('\n').is_some_and(|it| it.graphemes(true).count() <= entered));
                    if is_whole { Sent::Whole } else { Sent::Cut(entered) }
                }
                delivery => delivery.map(|_| sent)?,
            };
            if !found.is(Flags::SECRET) || sent == Sent::Whole {
                self.finish_input(&before)?;
            }
            return Ok(sent);
        }
    }

    async fn send_guarded_keys(&self, keys: &Keys) -> Result<Sent> {
        let tab = self.tab()?;
        let documents = tab.activity().documents;
        match keys {
            Keys::Press(key, times) => self.press(&[(*key).into()], *times as u16).await?,
            Keys::Insert(text) => {
                // Many a filter and counter runs only when a key comes up.
                let last = text.chars().next_back().unwrap_or_default();
                let code = if last.is_ascii_alphanumeric() { last.to_ascii_uppercase() as u32 } else { 0 };
                let release = json!({"type": "keyUp", "key": last, "windowsVirtualKeyCode": code});
                tab.cdp.send("Input.insertText", json!({"text": text})).await?;
                tab.cdp.send("Input.dispatchKeyEvent", release).await?;
            }
            Keys::Type(text) => {
                let count = text.graphemes(true).count();
                for (done, typed) in text.graphemes(true).enumerate() {
                    if done > 0 && has_left(tab, documents) {
                        return Ok(Sent::Cut(done));
                    }
                    match tab.call("keyboardType", json!({"text": typed})).await {
                        Err(error) if error.code == Code::DialogOpen && done + 1 < count => {
                            return Ok(Sent::Cut(done + 1));
                        }
                        typed => typed.map(drop)?,
                    }
                }
            }
        }
        Ok(Sent::Whole)
    }

    pub(super) async fn edit(&mut self, found: Found, caret: Caret, edit: &Edit) -> Result<Sent> {
        self.change_in_page(found, Change::Edit(edit), caret).await
    }

    pub(super) async fn enter_secret(
        &mut self,
        found: Found,
        caret: Caret,
        text: &str,
        origins: &[String],
    ) -> Result<Sent> {
        self.change_in_page(found, Change::Secret(text, origins), caret).await
    }

    /// The page checks the element and changes it in one task, so this needs no guard.
    async fn change_in_page(&mut self, mut found: Found, change: Change<'_>, caret: Caret) -> Result<Sent> {
        let mut tries = Tries::new();
        loop {
            found.frame.watch_timers(false).await;
            let before = self.start_input()?;
            let changed = match change {
                Change::Edit(edit) => found.frame.edit(found.expected(), caret, edit).await,
                Change::Secret(text, origins) => {
                    found.frame.enter_secret(found.expected(), caret, text, origins).await
                }
            };
            match or_changed(changed)? {
                Checked::Passed(has_effect) => {
                    self.delivery(&found, &before).await?;
                    return self
                        .finish_input(&before)
                        .map(|()| if has_effect { Sent::Whole } else { Sent::NoEffect });
                }
                Checked::Refused(refusal) => {
                    self.did_not_act();
                    found = self.retry(&found, (refusal, found.key().document), &mut tries).await?;
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Change<'a> {
    Edit(&'a Edit),
    Secret(&'a str, &'a [String]),
}

fn has_left(tab: &Tab, documents: u64) -> bool {
    let activity = tab.activity();
    activity.is_parsing() || activity.documents != documents
}

/// A document that has gone holds its element no longer.
fn or_changed<T>(answer: Result<Checked<T>>) -> Result<Checked<T>> {
    match answer {
        Err(error) if error.code == Code::BrowserFailed => Ok(Checked::Refused(Refusal::Changed)),
        answer => answer,
    }
}
