//! All that working a control needs of a browser.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use eref_snapshots::{Key, Page};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{
    facts::{CodeText, Field, Part},
    outcome::Outcome,
};

#[async_trait]
pub trait Tab: Send {
    async fn read(&mut self) -> Outcome<Arc<Page>>;

    /// The field that an element is or stands for. Nothing if it has gone.
    async fn field(&mut self, element: Key) -> Outcome<Option<Field>>;

    async fn part(&mut self, element: Key) -> Outcome<Part>;

    /// Asks a code editor for its text, which moves its caret.
    async fn code(&mut self, editor: Key) -> Outcome<CodeText>;

    /// Delivers an input to that node of that reading and to nothing else, and waits for the page.
    async fn send(&mut self, page: &Arc<Page>, at: usize, input: &Input) -> Outcome<Sent>;

    /// Lets the page draw once, and tells how long the work has taken so far.
    async fn pause(&mut self) -> Duration;
}

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Click(Spot),
    DoubleClick,
    Hover,
    /// From a place in the element, by so many pixels.
    Drag {
        from: [f64; 2],
        by: [f64; 2],
    },
    Keys(Caret, Keys),
    Edit(Caret, Edit),
    Scroll(Scroll),
}

/// Where on an element the pointer goes. A place is in pixels from its top left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spot {
    Anywhere,
    At([f64; 2]),
    /// A place that is not worth waiting for if something covers it.
    IfFree([f64; 2]),
}

/// What is selected in a field before it gets input. All but `Untouched` give it the focus.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Caret {
    /// The input goes to whatever has the focus.
    Untouched,
    Kept,
    /// On an element within it that no reading has, such as a slider's handle.
    OnPart(u32),
    All,
    End,
    /// In UTF-16 units.
    Between(usize, usize),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Keys {
    /// A key by its name, so many times.
    Press(&'static str, usize),
    /// All at once, as from an input method.
    Insert(String),
    /// Key by key, for as long as the field has the focus.
    Type(String),
}

/// What a person does through the browser's own menus and pickers, which take no input from outside.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Edit {
    /// Only place the caret.
    Select,
    Paste(String),
    /// Of an input that has a fixed form, such as a date or a colour.
    SetValue(String),
    /// The indexes of a native select's chosen options.
    SetOptions(Vec<usize>),
    /// Take the focus away.
    Leave,
    /// Click a row of a wheel that is outside its window, as many wheels turn only for a finger.
    Tap,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Scroll {
    /// The list around the element.
    Top,
    Down,
    /// So that the element is at its top.
    ToElement,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Sent {
    Whole,
    /// The focus left after so many characters.
    Cut(usize),
    /// The page left a paste to the browser, or a list is at its end.
    NoEffect,
}
