//! Pressing keys.

use eref_snapshots::Flags;
use serde_json::json;

use super::{Output, Run, resolve::Found};
use crate::{
    Code, Error, Result,
    action::{Key, Modifier},
};

/// Names that people write for keys, and Playwright's for them.
const KEY_NAMES: [(&str, &[&str]); 19] = [
    ("Control", &["ctrl"]),
    ("Meta", &["cmd", "command"]),
    ("Alt", &["option"]),
    ("Shift", &[]),
    ("Enter", &["return"]),
    ("Escape", &["esc"]),
    ("Tab", &[]),
    ("Space", &[" "]),
    ("Backspace", &[]),
    ("Delete", &["del"]),
    ("Insert", &[]),
    ("Home", &[]),
    ("End", &[]),
    ("PageUp", &[]),
    ("PageDown", &[]),
    ("ArrowUp", &["up"]),
    ("ArrowDown", &["down"]),
    ("ArrowLeft", &["left"]),
    ("ArrowRight", &["right"]),
];

impl Run<'_> {
    pub(super) async fn press(&mut self, key: &Key) -> Result<Output> {
        let mut focused = self.focused().await?;
        if self.confirm_elements(focused.as_slice()).await? {
            focused = self.focused_still(focused).await?;
        }
        let frame = match &focused {
            Some(found) => found.frame.clone(),
            None => self.session.tab()?.top_frame().await?,
        };
        self.bring_to_front().await?;
        frame.watch_timers(false).await;
        let keys = chord(&key.key, &key.modifiers);
        let mark = self.start_input()?;
        let tab = self.session.tab()?;
        let pressed = match &keys[..] {
            // The driver's keyboard has no such key, but can enter the character.
            [character] if !character.is_ascii() && character.chars().count() == 1 => {
                tab.call("keyboardType", json!({"text": character})).await
            }
            _ => tab.call("keyboardPress", json!({"key": keys.join("+")})).await,
        };
        if let Err(Error { code: Code::Usage, .. }) = &pressed {
            for held in &keys[..keys.len() - 1] {
                let _ = tab.call("keyboardUp", json!({"key": held})).await;
            }
        }
        pressed?;
        tab.settle(&mark, Some(frame)).await?;
        self.finish_input(&mark)?;
        if let Some(found) = focused {
            self.follow_refs(&found, false).await?;
        }
        Ok(Output::default())
    }

    /// An approval is for the element that had the focus when it was asked for.
    async fn focused_still(&mut self, approved: Option<Found>) -> Result<Option<Found>> {
        let approved = match approved {
            Some(found) => Some(self.find_again(&found).await?),
            None => None,
        };
        if approved.as_ref().map(Found::key) == self.focused().await?.as_ref().map(Found::key) {
            return Ok(approved);
        }
        Err(Error::new(
            Code::RefStale,
            "the focus has just moved, so no key was pressed",
            "Take a `snapshot`",
        ))
    }

    /// The control that a key would reach, in whichever frame it is.
    async fn focused(&mut self) -> Result<Option<Found>> {
        let page = self.page().await?;
        let (mut document, mut focused) = (Some(page.document()), None);
        while let Some(token) = document.take() {
            let around: Vec<u32> = self.session.tab()?.frame_of(token)?.call("focus", ()).await?;
            let mut nodes = around
                .into_iter()
                .filter_map(|element| page.index_of(eref_snapshots::Key { document: token, element }));
            if let Some(at) =
                nodes.find(|&at| page.node(at).is(Flags::CONTROL) || page.node(at).role == "iframe")
            {
                (document, focused) = (self.session.tab()?.document_in(page.key(at)), Some(at));
            }
        }
        focused.map(|at| self.found(&page, at, false)).transpose()
    }
}

/// The keys of `Control+k`, or of `k` with modifiers, by Playwright's names.
fn chord(key: &str, modifiers: &[Modifier]) -> Vec<String> {
    let (held, last) = match key.strip_suffix('+') {
        Some(held) => (held, "+"),
        None => key.rsplit_once('+').unwrap_or(("", key)),
    };
    let name = |word: &str| {
        let is_it = |(name, aliases): &&(&str, &[&str])| {
            aliases.iter().chain([name]).any(|known| known.eq_ignore_ascii_case(word))
        };
        match KEY_NAMES.iter().find(is_it) {
            Some((name, _)) => (*name).to_owned(),
            None if word.len() > 1 && word.len() <= 3 && word.starts_with('f') => word.to_uppercase(),
            None => word.to_owned(),
        }
    };
    let written = held.split('+').filter(|word| !word.is_empty()).chain([last]).map(name);
    modifiers.iter().map(|modifier| format!("{modifier:?}")).chain(written).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_read_as_people_write_them() {
        assert_eq!(chord("k", &[Modifier::Meta]), ["Meta", "k"]);
        assert_eq!(chord("ctrl+shift+down", &[]), ["Control", "Shift", "ArrowDown"]);
        assert_eq!(chord("Control++", &[]), ["Control", "+"]);
        assert_eq!(chord("f5", &[]), ["F5"]);
    }
}
