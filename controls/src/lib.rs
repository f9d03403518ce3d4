//! From a control, a value and the page, the next input to send. No I/O.
//!
//! [`work`] does one [`Task`] through a [`Tab`], which reads the page and delivers each input. The page only
//! reports. Which option is meant, what to press next and whether the control took its value are decided here.

mod boxes;
mod calendar;
mod cells;
mod choose;
mod colour;
mod dates;
mod enter;
mod facts;
mod judge;
mod moments;
mod native;
mod options;
mod outcome;
mod popup;
pub mod recording;
mod sliders;
mod tab;
#[cfg(test)]
mod tests;
mod text;
mod wheels;
mod worker;

pub use enter::{Task, work};
pub use facts::{CodeText, Field, Kind, NativeOption, Part, Scale, Tick};
pub use outcome::{Failure, Note, Stop};
pub use tab::{Caret, Edit, Input, Keys, Scroll, Sent, Spot, Tab};

fn pattern(source: &str) -> regex::Regex {
    regex::Regex::new(source).expect("the pattern is valid")
}
