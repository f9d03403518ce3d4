//! The small values that the arguments of several commands take.

use std::time::Duration;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

/// Below this a folded page has no room for its title and a way in.
const SMALLEST_BUDGET: usize = 200;
const LONGEST_WAIT_SECONDS: f64 = 3600.0;

/// Other browser tools count in milliseconds, and nobody means to wait 100 seconds without saying so.
const BARE_MILLISECONDS_FROM: f64 = 100.0;

/// Reads `5`, `1.5s`, `500ms` or `2m`.
pub fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let scale = match unit {
        "ms" => 0.001,
        "" if number.parse().is_ok_and(|number: f64| number >= BARE_MILLISECONDS_FROM) => 0.001,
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

pub(crate) fn parse_budget(text: &str) -> Result<usize, String> {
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

/// Reads the time in an environment variable, where a bare number is seconds.
pub fn parse_setting(text: &str) -> Result<Duration, &'static str> {
    if text.ends_with(char::is_alphabetic) {
        parse_duration(text)
    } else {
        parse_duration(&format!("{text}s"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
    Top,
    Bottom,
    IntoView,
}

impl Direction {
    pub(crate) fn goes_back(self) -> bool {
        matches!(self, Direction::Up | Direction::Top | Direction::Left)
    }
}
