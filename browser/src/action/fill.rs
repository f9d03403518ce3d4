//! Giving a control its value, and typing.

use std::str::FromStr;

use clap::{ArgMatches, FromArgMatches, builder::TypedValueParser, error::ErrorKind};

use eref_controls::Task;

use super::prelude::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Entry {
    #[command(flatten)]
    pub on: On,
    /// The text to enter
    #[arg(
        allow_hyphen_values = true,
        required_unless_present = "secret",
        default_value = "",
        hide_default_value = true
    )]
    #[serde(default)]
    pub text: String,
    /// Enter the stored password or one-time code of this name instead
    #[arg(long, value_name = "NAME", conflicts_with = "text")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

impl Arguments for Entry {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        let secret = self.secret.as_ref().map(|name| Operand::Shown(format!("the secret {name}")));
        [Operand::Element(&mut self.on), Operand::Entered(&mut self.text)].into_iter().chain(secret).collect()
    }
}

pub(super) struct Fill;

impl Command<Entry> for Fill {
    type Reach = CanInput;
    const ABOUT: &str = "Set the value of a field, editor, slider, date picker, cell or row of code boxes";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Slow, released: Refused, like: &[] };

    async fn run(entry: &Entry, mut act: Act<'_, CanInput>) -> Result<Output> {
        let found = act.element()?;
        match &entry.secret {
            Some(name) => act.fill_secret(found, name).await,
            None => act.work(found, &Task::Fill(entry.text.clone())).await,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Type {
    /// With none, the text goes to the control that has the focus.
    pub on: Option<On>,
    pub text: String,
}

/// The arguments of `fill`, but either may be left out. Clap's own way to skip the first goes wrong when a
/// flag comes between the two.
impl Args for Type {
    fn augment_args(command: clap::Command) -> clap::Command {
        let text =
            clap::Arg::new("text").value_name("TEXT").allow_hyphen_values(true).help("The text to enter");
        On::augment_args(command).arg(text).mut_args(|arg| match arg.get_id().as_str() {
            "target" => arg.required(false).value_parser(clap::value_parser!(String)),
            _ => arg.required(false),
        })
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Type {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let word = |id| matches.get_one::<String>(id).cloned();
        match (word("target"), word("text")) {
            (Some(target), Some(text)) => {
                let target =
                    Target::from_str.parse_ref(&clap::Command::new("type"), None, target.as_ref())?;
                Ok(Self {
                    on: Some(On { target, within: word("within"), force: matches.get_flag("force") }),
                    text,
                })
            }
            (Some(text), None) if !is_target(&text) && word("within").is_none() => {
                Ok(Self { on: None, text })
            }
            _ => Err(clap::Error::raw(ErrorKind::TooFewValues, "missing TEXT")),
        }
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|read| *self = read)
    }
}

impl Arguments for Type {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        vec![self.on.as_mut().map_or(Operand::Focus, Operand::Element), Operand::Entered(&mut self.text)]
    }
}

impl Command for Type {
    type Reach = CanInput;
    const ABOUT: &str = "Append to a field key by key; with no target, type at the caret";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Slow, released: Refused, like: &["fill"] };

    async fn run(typing: &Self, mut act: Act<'_, CanInput>) -> Result<Output> {
        let hint = "`click` one first, or name it: `type TARGET TEXT`";
        let found = act.optional_element()?.ok_or(Error::new(
            Code::TargetNotFound,
            "no control has the focus",
            hint,
        ))?;
        let task = if typing.on.is_some() { Task::Append } else { Task::Type };
        act.work(found, &task(typing.text.clone())).await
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
