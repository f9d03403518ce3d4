//! Giving a control its value, and typing.

use super::{
    prelude::*,
    routine::{self, Routine},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Entry {
    #[command(flatten)]
    pub on: On,
    /// The text to enter
    #[arg(allow_hyphen_values = true)]
    pub text: String,
}

impl Arguments for Entry {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        vec![Operand::Element(&mut self.on), Operand::Entered(&mut self.text)]
    }
}

pub(super) struct Fill;

impl Command<Entry> for Fill {
    type Reach = Hands;
    const ABOUT: &str = "Set the value of a field, editor, slider, date picker, cell or row of code boxes";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Slow, released: Refused, like: &[] };

    async fn run(entry: &Entry, mut act: Act<'_, Hands>) -> Result<Output> {
        let found = act.element()?;
        routine::play(&mut act, found, Routine::Fill, &[&entry.text]).await
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
#[command(allow_missing_positional = true, mut_args(|arg| if arg.get_id() == "target" { arg.required(false) } else { arg }))]
pub struct Type {
    #[command(flatten)]
    pub on: Option<On>,
    /// The text to type
    #[arg(allow_hyphen_values = true)]
    pub text: String,
}

impl Arguments for Type {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        vec![self.on.as_mut().map_or(Operand::Focus, Operand::Element), Operand::Entered(&mut self.text)]
    }
}

impl Command for Type {
    type Reach = Hands;
    const ABOUT: &str = "Append to a field key by key; with no target, type at the caret";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Slow, released: Refused, like: &["fill"] };

    async fn run(typing: &Self, mut act: Act<'_, Hands>) -> Result<Output> {
        if typing.on.is_none() && is_target(&typing.text) {
            let hint = "Add the text; to type this very word, name the field too";
            return Err(Error::new(Code::Usage, "`type` was given a target but no text", hint));
        }
        let found = act.optional_element()?.ok_or_else(routine::no_focus)?;
        let routine = if typing.on.is_some() { Routine::Type } else { Routine::TypeAtFocus };
        routine::play(&mut act, found, routine, &[&typing.text]).await
    }
}

/// Only spellings that are unlikely as text: `items[0]` and `e5` may well be meant for an editor.
fn is_target(word: &str) -> bool {
    match word.parse() {
        Ok(Target::Ref { bare, .. }) => !bare,
        Ok(Target::Named { role, .. }) => {
            word.ends_with(']') && matches!(&*role, "input" | "textbox" | "combobox")
        }
        Ok(Target::Dom { .. }) => !word.starts_with("text="),
        _ => false,
    }
}
