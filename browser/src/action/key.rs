//! Pressing keys.

use eref_snapshots::Flags;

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

const MOST_PRESSES: i64 = 500;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Key {
    /// A character, a key's name, or a chord such as Control+k
    pub key: String,
    /// Keys to hold meanwhile
    #[arg(value_name = "MODIFIER", ignore_case = true)]
    pub modifiers: Vec<Modifier>,
    /// Press it this many times
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MOST_PRESSES))]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub times: Option<u16>,
}

impl Arguments for Key {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        let held: String = self.modifiers.iter().map(|modifier| format!("{modifier:?}+")).collect();
        let mut operands = vec![Operand::Focus, Operand::Shown(held + &self.key)];
        operands.extend(self.times.map(|times| Operand::Shown(format!("{times} times"))));
        if self.key.chars().count() == 1 && self.modifiers.iter().all(|held| *held == Modifier::Shift) {
            operands.push(Operand::Keystroke(&mut self.key));
        }
        operands
    }
}

impl Command for Key {
    type Reach = CanInput;
    const ABOUT: &str = "Press a key, such as Enter or Control+k";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Quick, released: Refused, like: &[] };

    fn facts(key: &Self) -> Facts {
        // These press the button that has the focus, or that of the form.
        let is_click = chord(&key.key, &[])
            .last()
            .is_some_and(|last| last.ends_with("Enter") || matches!(&**last, "Space" | " "));
        let like: &[&str] = if is_click { &["click"] } else { &[] };
        Facts { time: if key.times.is_some() { Slow } else { Quick }, like, ..Self::FACTS }
    }

    async fn run(key: &Self, mut act: Act<'_, CanInput>) -> Result<Output> {
        let (keys, times) = (chord(&key.key, &key.modifiers), key.times.unwrap_or(1));
        let focused = act.optional_element()?;
        let is_chord = |held: &[&str], last: &str| {
            keys.last().is_some_and(|key| key.eq_ignore_ascii_case(last))
                && keys.iter().any(|key| held.contains(&&**key))
        };
        let shortcut = ["Control", "Meta", "ControlOrMeta"];
        if is_chord(&shortcut, "v") || is_chord(&shortcut, "KeyV") || is_chord(&["Shift"], "Insert") {
            act.admit_clipboard().await?;
        }
        act.bring_to_front().await?;
        match focused {
            Some(found) if found.is(Flags::CONTROL) && !moves_on(&keys) => {
                let found = act.press_on(found, &keys, times).await?;
                act.follow_refs(&found, found.is(Flags::TAKES_TEXT) && !keys.contains(&"Enter".into()))
                    .await?;
            }
            _ => {
                act.press_anywhere(focused.as_ref(), &keys, times).await?;
                if let Some(found) = focused {
                    act.settle().await?;
                    act.follow_refs(&found, false).await?;
                }
            }
        }
        Ok(Output::DONE)
    }
}

/// Whether the key is there to move the focus or to leave, so that it need not stay with one element.
fn moves_on(keys: &[String]) -> bool {
    keys.last().is_some_and(|key| {
        ["Tab", "Arrow", "Page", "Home", "End", "Escape"].iter().any(|start| key.starts_with(start))
    })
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
