//! The arguments of each action. Doc comments here are the help text.

use std::{path::PathBuf, time::Duration};

use clap::{ArgGroup, Args, Subcommand};
use serde::{Deserialize, Serialize};

use super::values::*;
use crate::Target;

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

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Open {
    /// An address; in the shell, also the path of a local page
    pub url: Option<String>,
    /// Show the window and bring it to the front
    #[arg(long)]
    pub foreground: bool,
    /// Number refs from e1 again
    #[arg(long)]
    pub renumber: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Navigate {
    /// An address; in the shell, also the path of a local page
    pub url: String,
    /// Number refs from e1 again
    #[arg(long)]
    pub renumber: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Tab {
    /// new, close, or a number from `tabs`
    #[arg(value_name = "new|close|N")]
    pub choice: TabChoice,
    /// The address for `new`, or the number of the tab to `close`
    #[arg(value_name = "URL|N")]
    pub argument: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Snapshot {
    #[command(flatten)]
    pub part: Part,
    /// Add prose and table rows
    #[arg(long)]
    pub text: bool,
    /// Add link targets
    #[arg(long)]
    pub urls: bool,
    /// Fold nothing
    #[arg(long, conflicts_with = "budget")]
    pub all: bool,
    /// Fold to this many tokens instead of 2000
    #[arg(long, value_name = "N", value_parser = parse_budget)]
    pub budget: Option<usize>,
    /// Print only what changed since the last reply
    #[arg(long, conflicts_with_all = ["target", "renumber"])]
    pub diff: bool,
    /// Number refs from e1 again
    #[arg(long)]
    pub renumber: bool,
    /// Controls only, which is the default
    #[arg(short, long)]
    pub interactive: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Find {
    /// Words that a line must all contain
    #[arg(required = true)]
    pub words: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Text {
    #[command(flatten)]
    pub part: Part,
    /// Which page of a long text to print
    #[arg(long, value_name = "N")]
    pub page: Option<usize>,
    /// Print it whole
    #[arg(long, conflicts_with_all = ["budget", "page"])]
    pub all: bool,
    /// Tokens to a page instead of 2000
    #[arg(long, value_name = "N", value_parser = parse_budget)]
    pub budget: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Get {
    #[command(subcommand)]
    pub what: Property,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Subcommand)]
#[serde(rename_all = "kebab-case")]
pub enum Property {
    /// The visible text of an element or the page
    Text(Part),
    /// A field's value
    Value(On),
    /// The page's address
    Url,
    /// The page's title
    Title,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Click {
    #[command(flatten)]
    pub on: On,
    /// The mouse button, if not the left one
    #[arg(long)]
    pub button: Option<Button>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Entry {
    #[command(flatten)]
    pub on: On,
    /// The text to enter
    #[arg(allow_hyphen_values = true)]
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Select {
    #[command(flatten)]
    pub on: On,
    /// The label or value of each option
    #[arg(required = true, value_name = "VALUE", allow_negative_numbers = true)]
    pub values: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Drag {
    #[command(flatten)]
    pub on: On,
    /// The element to drop it on
    pub onto: Target,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Key {
    /// A character, a key's name, or a chord such as Control+k
    pub key: String,
    /// Keys to hold meanwhile
    #[arg(value_name = "MODIFIER", ignore_case = true)]
    pub modifiers: Vec<Modifier>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Scroll {
    /// Which way
    pub direction: Direction,
    /// How far; most of a screen if left out
    #[arg(value_name = "PX")]
    pub pixels: Option<u32>,
    /// Scroll this element, or the container that it is in
    #[arg(long, value_name = "TARGET")]
    pub on: Option<Target>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Upload {
    #[command(flatten)]
    pub on: On,
    /// The files to give
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Dialog {
    /// Which button to press
    pub answer: Answer,
    /// What to enter in a prompt
    #[arg(allow_hyphen_values = true)]
    pub text: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
#[command(subcommand_negates_reqs = true)]
pub struct Wait {
    /// How long, such as 2 or 500ms
    #[arg(required = true, value_parser = parse_duration)]
    pub seconds: Option<Duration>,
    #[command(subcommand)]
    pub until: Option<Until>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Subcommand)]
#[serde(rename_all = "kebab-case")]
pub enum Until {
    /// Until the page shows this text
    Text {
        /// The text to wait for
        #[arg(required = true, value_name = "TEXT")]
        words: Vec<String>,
        /// Wait until it is gone instead
        #[arg(long)]
        gone: bool,
    },
    /// Until a visible element matches
    Selector {
        /// A CSS selector
        selector: String,
    },
    /// Until the address matches
    Url {
        /// The address, or a part of it; * stands for anything
        glob: String,
    },
    /// Until no request has been open for half a second
    NetworkIdle,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Screenshot {
    /// Where to save it, as PNG or JPEG
    pub file: Option<PathBuf>,
    /// Draw the refs on it
    #[arg(long)]
    pub annotated: bool,
    /// The whole page, not just the viewport
    #[arg(long)]
    pub full_page: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
#[command(group = ArgGroup::new("region").args(["target", "selector", "rectangle"]).required(true))]
pub struct ScreenshotRegion {
    /// The element, in any target spelling
    #[arg(long = "ref", value_name = "TARGET")]
    pub target: Option<Target>,
    /// The element, by CSS selector
    #[arg(long, value_name = "CSS")]
    pub selector: Option<String>,
    /// A rectangle of the viewport, in CSS pixels
    #[arg(num_args = 4, value_names = ["X", "Y", "W", "H"], action = clap::ArgAction::Set)]
    pub rectangle: Vec<u32>,
    /// Pixels to add on every side
    #[arg(long, value_name = "N")]
    pub padding: Option<u32>,
    /// Where to save it, as PNG or JPEG
    #[arg(long)]
    pub file: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Pdf {
    /// Where to save it
    pub file: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Evaluate {
    /// An expression, statements, or a function to call
    #[arg(value_name = "JS", allow_hyphen_values = true)]
    pub script: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Network {
    /// How many (20), and which: pages, API calls and failures, or `all`, or only the `failed`
    #[arg(value_name = "N|all|failed", num_args = 0..=2)]
    pub filters: Vec<NetworkFilter>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Resize {
    /// The width in CSS pixels
    #[arg(value_name = "W", value_parser = clap::value_parser!(u32).range(100..=10_000))]
    pub width: u32,
    /// The height in CSS pixels
    #[arg(value_name = "H", value_parser = clap::value_parser!(u32).range(100..=10_000))]
    pub height: u32,
}
