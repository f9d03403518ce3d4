//! The ways to print a page.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// `e1=button[提交]` lines, folded to a budget.
    #[default]
    Compact,
    /// `[button "提交"]` lines, whole.
    Legacy,
    /// Playwright's own tree with eref's numbers, whole.
    Aria,
}

impl Format {
    pub const ALL: [Format; 3] = [Format::Aria, Format::Legacy, Format::Compact];

    pub fn name(self) -> &'static str {
        match self {
            Format::Compact => "compact",
            Format::Legacy => "legacy",
            Format::Aria => "aria",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Format {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|format| format.name() == name).ok_or("expected compact, legacy or aria")
    }
}
