//! The small values that arguments take.

use std::{str::FromStr, time::Duration};

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

/// Below this a folded page has no room for its title and a way in.
const SMALLEST_BUDGET: usize = 200;
const LONGEST_WAIT_SECONDS: f64 = 3600.0;

/// Reads `5`, `1.5s`, `500ms` or `2m`. A bare number is in seconds.
pub fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let scale = match unit {
        "ms" => 0.001,
        "" | "s" => 1.0,
        "m" => 60.0,
        _ => f64::NAN,
    };
    match number.parse::<f64>().map(|number| number * scale) {
        Ok(seconds) if (0.0..=LONGEST_WAIT_SECONDS).contains(&seconds) => {
            Ok(Duration::from_secs_f64(seconds))
        }
        _ => Err("expected a time of up to an hour, such as 5s or 500ms"),
    }
}

pub(super) fn parse_budget(text: &str) -> Result<usize, String> {
    let budget = text.parse().ok().filter(|&budget| budget >= SMALLEST_BUDGET);
    budget.ok_or_else(|| format!("expected a number of tokens, at least {SMALLEST_BUDGET}"))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    Left,
    Right,
    Middle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Modifier {
    #[value(alias = "ctrl")]
    Control,
    #[value(alias = "cmd", alias = "command")]
    Meta,
    #[value(alias = "option")]
    Alt,
    Shift,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
    Top,
    Bottom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Accept,
    Dismiss,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TabChoice {
    New,
    Close,
    Number(usize),
}

impl FromStr for TabChoice {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        match word {
            "new" => Ok(Self::New),
            "close" => Ok(Self::Close),
            _ => word.parse().map(Self::Number).map_err(|_| "expected new, close or a tab's number"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NetworkFilter {
    All,
    Failed,
    Latest(usize),
}

impl FromStr for NetworkFilter {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        match word {
            "all" => Ok(Self::All),
            "failed" => Ok(Self::Failed),
            _ => word.parse().map(Self::Latest).map_err(|_| "expected a number, all or failed"),
        }
    }
}
