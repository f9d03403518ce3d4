//! What the gateway's own `browser` tool would send for the same pages, by the rules of OpenClaw 2026.9.6.

use std::collections::HashMap;

use eref_browser::{OutlineNode, Reply};
use eref_snapshots::tokens;
use serde::Serialize;
use serde_json::json;

use super::{
    measure::{Arm, Controls},
    table::grouped,
};

/// The tool's markers and security notice, which stand around every snapshot.
const WRAPPER_TOKENS: usize = 175;
/// What its cap of 16,000 characters leaves beside those.
const DEFAULT_CHARS: usize = 15_200;
const EFFICIENT_CHARS: usize = 8000;
pub const EFFICIENT_DEPTH: usize = 6;
/// The roles that the gateway takes for controls.
const INTERACTIVE: [&str; 17] = [
    "button",
    "checkbox",
    "combobox",
    "link",
    "listbox",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
    "option",
    "radio",
    "searchbox",
    "slider",
    "spinbutton",
    "switch",
    "tab",
    "textbox",
    "treeitem",
];

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Playwright's tree, cut off at the cap.
    Default,
    /// The controls in the top levels of Chromium's tree, and no text.
    Efficient,
}

#[derive(Serialize)]
pub struct Baseline {
    pub snapshot: Kind,
    pub o200k_base: usize,
    pub controls: Controls,
    /// The characters that the cap cuts off, and those that there were.
    pub cut: usize,
    pub characters: usize,
}

impl Kind {
    pub const ALL: [Self; 2] = [Self::Default, Self::Efficient];

    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Efficient => "efficient",
        }
    }
}

impl Baseline {
    pub fn empty(snapshot: Kind) -> Self {
        Self { snapshot, o200k_base: 0, controls: Controls::default(), cut: 0, characters: 0 }
    }

    /// The run in the `aria` format, with each page that it showed replaced by the gateway's snapshot.
    pub fn of(snapshot: Kind, aria: &Arm) -> Self {
        let mut sum = Self::empty(snapshot);
        aria.replies.iter().for_each(|reply| sum.add(&Self::of_reply(snapshot, reply)));
        sum
    }

    fn of_reply(snapshot: Kind, reply: &Reply) -> Self {
        let Some(page) = reply.data.page() else {
            return Self { o200k_base: tokens::count(&reply.text), ..Self::empty(snapshot) };
        };
        let (whole, room) = match snapshot {
            Kind::Default => (reply.text.clone(), DEFAULT_CHARS),
            Kind::Efficient => (efficient(&reply.outline), EFFICIENT_CHARS),
        };
        let sent: String = whole.chars().take(room).collect();
        let characters = whole.chars().count();
        let shown = match snapshot {
            Kind::Default if characters <= room => page.controls.shown,
            _ => sent.lines().filter(|line| is_control(line)).count().min(page.controls.total),
        };
        Self {
            snapshot,
            o200k_base: WRAPPER_TOKENS + tokens::count(&sent),
            controls: Controls { shown: shown as u64, total: page.controls.total as u64 },
            cut: characters.saturating_sub(room),
            characters,
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.o200k_base += other.o200k_base;
        self.controls.shown += other.controls.shown;
        self.controls.total += other.controls.total;
        self.cut += other.cut;
        self.characters += other.characters;
    }

    pub fn leaves_out(&self) -> String {
        let text = match self.snapshot {
            Kind::Efficient => Some("all text".to_owned()),
            Kind::Default => (self.cut > 0)
                .then(|| format!("the last {}% of the tree", (100 * self.cut / self.characters).max(1))),
        };
        let controls = match self.controls.total - self.controls.shown {
            0 => None,
            1 => Some("1 control".to_owned()),
            missing => Some(format!("{} controls", grouped(missing as usize))),
        };
        let parts: Vec<_> = text.into_iter().chain(controls).collect();
        if parts.is_empty() { "nothing".into() } else { parts.join(", and ") }
    }
}

fn efficient(outline: &[OutlineNode]) -> String {
    let mut seen = HashMap::new();
    let controls = outline.iter().filter(|node| INTERACTIVE.contains(&node.role.as_str()));
    let line = |(number, OutlineNode { depth, role, name }): (usize, &OutlineNode)| {
        let twins = seen.entry((role.clone(), name.clone())).and_modify(|count| *count += 1).or_insert(0);
        let nth = if *twins > 0 { format!(" [nth={twins}]") } else { String::new() };
        format!("{}- {role} {} [ref=e{number}]{nth}\n", "  ".repeat(*depth), json!(name))
    };
    (1..).zip(controls).map(line).collect()
}

/// Both kinds of snapshot start a node's line with its role.
fn is_control(line: &str) -> bool {
    let role = line.trim_start_matches([' ', '-', '\'']).split([' ', ':']).next();
    role.is_some_and(|role| INTERACTIVE.contains(&role)) && line.contains("[ref=")
}
