//! Pressing keys.

use super::prelude::*;
use crate::facts::Modifier;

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Key {
    /// A character, a key's name, or a chord such as Control+k
    pub key: String,
    /// Keys to hold meanwhile
    #[arg(value_name = "MODIFIER", ignore_case = true)]
    pub modifiers: Vec<Modifier>,
}

impl Arguments for Key {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        let held: String = self.modifiers.iter().map(|modifier| format!("{modifier:?}+")).collect();
        let mut operands = vec![Operand::Focus, Operand::Shown(held + &self.key)];
        if self.key.chars().count() == 1 && self.modifiers.iter().all(|held| *held == Modifier::Shift) {
            operands.push(Operand::Keystroke(&mut self.key));
        }
        operands
    }
}

impl Command for Key {
    type Reach = Hands;
    const ABOUT: &str = "Press a key, such as Enter or Control+k";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Quick, released: Refused, like: &[] };

    async fn run(key: &Self, mut act: Act<'_, Hands>) -> Result<Output> {
        let focused = act.optional_element()?;
        let frame = match &focused {
            Some(found) => found.frame.clone(),
            None => act.tab()?.top_frame().await?,
        };
        act.bring_to_front().await?;
        frame.watch_timers(false).await;
        let keys = chord(&key.key, &key.modifiers);
        let mark = act.start_input()?;
        let tab = act.tab()?;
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
        act.finish_input(&mark)?;
        if let Some(found) = focused {
            act.follow_refs(&found, false).await?;
        }
        Ok(Output::DONE)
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
