//! What a command's arguments mean to the policy, the log and the search for elements.

use std::path::PathBuf;

use clap::Args;
use serde::{Deserialize, Serialize};

use crate::Target;

pub(crate) trait Arguments {
    /// Every argument that names an element, a file or an address, or holds free text, in the order written.
    fn operands(&mut self) -> Vec<Operand<'_>>;
}

/// An argument by what it is for. It is lent mutably, so that paths can be made absolute and secrets masked.
pub(crate) enum Operand<'a> {
    /// Elements are found and approved before the command runs, and handed to it in this order.
    Element(&'a mut On),
    /// An element that takes neither `--in` nor `--force`.
    Target(&'a mut Target),
    /// A second element, with a flag of its own in the place of `--in`.
    Destination(&'a mut Target, &'a mut Option<String>),
    /// An element by its CSS selector.
    Selector(&'a str),
    /// An element, a fold, or the whole page.
    Part(&'a mut Part),
    /// An element, which may be a file input that the page hides.
    FileField(&'a mut On),
    /// The control that has the focus, if any.
    Focus,

    /// An address to load.
    Address(&'a mut String),
    Script(&'a mut String),
    ReadFile(&'a mut PathBuf),
    WrittenFile(&'a mut PathBuf),
    /// A file of rows, which may be one that the owner has saved.
    Rows(&'a mut PathBuf),
    /// Rows that are written in a file's place. They are masked, as they may hold secrets.
    WrittenRows(&'a mut PathBuf),
    /// Steps to run, or their values. They are masked, and each step is logged as it runs.
    Steps(&'a mut String),

    /// Text for the first element. It is masked unless that is known to be no secret field.
    Entered(&'a mut String),
    /// An option of the first element, masked if that is a secret field.
    Chosen(&'a mut String),
    /// A key that types a character.
    Keystroke(&'a mut String),
    /// Text that is always masked, with the name of its variable in a workflow.
    Secret(&'static str, &'a mut String),
    /// Text to look for, masked where it holds a secret that was entered earlier.
    Sought(&'a mut String),
    /// The word that says which form of the command this is, such as `value` in `get value`.
    Variant(&'static str),
    /// Anything else that a person must see before approving.
    Shown(String),
}

impl<'a> Operand<'a> {
    /// The target, and its `--in` if it can have one.
    pub fn into_target(self) -> Option<(&'a mut Target, Option<&'a mut Option<String>>)> {
        match self {
            Self::Element(on) | Self::FileField(on) => Some((&mut on.target, Some(&mut on.within))),
            Self::Part(part) => Some((part.target.as_mut()?, Some(&mut part.within))),
            Self::Target(target) => Some((target, None)),
            Self::Destination(target, within) => Some((target, Some(within))),
            _ => None,
        }
    }

    /// The text, of an operand that is free text.
    pub fn into_text(self) -> Option<&'a mut String> {
        match self {
            Self::Address(text)
            | Self::Script(text)
            | Self::Entered(text)
            | Self::Chosen(text)
            | Self::Keystroke(text)
            | Self::Secret(_, text)
            | Self::Sought(text) => Some(text),
            _ => None,
        }
    }

    pub fn into_address(self) -> Option<&'a mut String> {
        if let Self::Address(address) = self { Some(address) } else { None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct On {
    /// The element: @e5, button[Save], button-Save, css=…, xpath=… or text=…
    pub target: Target,
    /// Look only in the row or section that has this text
    #[arg(long = "in", value_name = "TEXT")]
    pub within: Option<String>,
    /// Act on a ref's old element although it has changed
    #[arg(long)]
    pub force: bool,
}

impl From<Target> for On {
    fn from(target: Target) -> Self {
        Self { target, within: None, force: false }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Part {
    /// A fold or element; the whole page if left out
    pub target: Option<Target>,
    /// Look only in the row or section that has this text
    #[arg(long = "in", value_name = "TEXT", requires = "target")]
    pub within: Option<String>,
}

impl Arguments for On {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        vec![Operand::Element(self)]
    }
}

impl Arguments for () {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        Vec::new()
    }
}
