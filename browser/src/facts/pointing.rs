//! Where in an element the pointer goes, and which keys are held meanwhile.

use std::{fmt, str::FromStr};

use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};

use super::{Modifier, Operand};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Pointing {
    /// A place in the element, from its top left corner, in pixels or percent: 12,40 or 90%,50%
    #[arg(long, value_name = "X,Y")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<At>,
    /// Keys to hold meanwhile, such as shift or shift,control
    #[arg(long, value_name = "KEYS")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub with: Option<Chord>,
}

impl Pointing {
    pub(crate) fn operands(&self) -> impl Iterator<Item = Operand<'_>> {
        let at = self.at.map(|at| format!("at {at}"));
        at.into_iter().chain(self.with.as_ref().map(|keys| format!("with {keys}"))).map(Operand::Shown)
    }
}

/// A place in an element's box.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct At(pub(crate) [Length; 2]);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Length {
    Pixels(f32),
    Percent(f32),
}

impl FromStr for At {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number =
            |text: &str, most| text.trim().parse().ok().filter(|number| (0.0..=most).contains(number));
        let length = |text: &str| match text.trim().strip_suffix(['%', '％']) {
            Some(percent) => number(percent, 100.0).map(Length::Percent),
            None => number(text.trim().trim_end_matches("px"), 1e6).map(Length::Pixels),
        };
        let both = text.split_once([',', '，']).and_then(|(x, y)| Some([length(x)?, length(y)?]));
        both.map(Self).ok_or("expected X,Y inside the element, such as 12,40 or 90%,50%")
    }
}

impl fmt::Display for At {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y] = self.0.map(|length| match length {
            Length::Pixels(pixels) => pixels.to_string(),
            Length::Percent(percent) => format!("{percent}%"),
        });
        write!(f, "{x},{y}")
    }
}

/// Modifier keys that are held together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Chord(pub Vec<Modifier>);

impl FromStr for Chord {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let keys = text.split([',', '，', '+']).map(|key| Modifier::from_str(key.trim(), true).ok());
        keys.collect::<Option<_>>()
            .map(Self)
            .ok_or("expected shift, control, alt or meta, with commas between")
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys: Vec<_> = self.0.iter().map(|key| format!("{key:?}").to_lowercase()).collect();
        f.write_str(&keys.join(","))
    }
}

/// Stores each as it is written on the command line.
macro_rules! stored_as_text {
    ($($value:ty),*) => {$(
        impl From<$value> for String {
            fn from(value: $value) -> Self {
                value.to_string()
            }
        }

        impl TryFrom<String> for $value {
            type Error = &'static str;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                text.parse()
            }
        }
    )*};
}
stored_as_text!(At, Chord);
