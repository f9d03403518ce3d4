//! What the DOM tells of a control beyond what a reading has. `page/src/reading/facts.ts` reports it.

use eref_snapshots::Rect;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Field {
    pub kind: Kind,
    /// Its text that can be edited. Of a code editor, only the lines in view.
    pub text: String,
    /// What it draws as chosen, such as the tags of a multiple select.
    pub choices: Vec<String>,
    /// The whole control, as a person sees it.
    pub widget: Rect,
    /// The elements that it names as its popup.
    pub owns: Vec<u32>,
    pub expanded: Option<bool>,
    /// Its placeholder, label and description, where a form such as mm/dd/yyyy may stand.
    pub hints: String,
    /// How many `input` events its document has had.
    pub inputs: u32,
    pub is_disabled: bool,
    pub is_readonly: bool,
    pub is_secret: bool,
    pub is_invalid: bool,
    pub is_in_form: bool,
    /// It limits a typed figure only when it is left.
    pub is_stepper: bool,
    pub has_focus: bool,
    /// It, or a field in its widget, takes typing.
    pub can_search: bool,
    /// It shows some sign that a click opens a list or a picker.
    pub opens_picker: bool,
    /// It shows a sign of opening a list, and not a calendar.
    pub opens_list: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(tag = "is", rename_all = "camelCase")]
pub enum Kind {
    /// An `<input>` for text.
    Line,
    Area,
    Rich,
    Code,
    /// An `<input>` whose type demands a fixed form.
    Formatted {
        form: String,
        least: Option<f64>,
        most: Option<f64>,
    },
    /// One of a row of boxes that each take a character.
    Boxes {
        boxes: Vec<u32>,
    },
    Select {
        options: Vec<NativeOption>,
        multiple: bool,
    },
    /// A slider, or a spin button that takes no text.
    Scale(Scale),
    Rating {
        stars: Vec<Rect>,
        value: f64,
    },
    /// A cell that has no field until it, or the button that fills it, is clicked.
    Cell {
        cell: u32,
        grid: bool,
        button: bool,
    },
    /// The face of a colour picker, with the colours in it as `#rrggbb`.
    Swatch {
        colours: Vec<String>,
    },
    #[default]
    Other,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct NativeOption {
    pub label: String,
    pub value: String,
    pub chosen: bool,
    pub disabled: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Scale {
    /// A spin button has none.
    pub track: Option<Rect>,
    pub upright: bool,
    /// Each handle's element, place and value.
    pub handles: Vec<(u32, Rect, Option<f64>)>,
    pub least: Option<f64>,
    pub most: Option<f64>,
}

/// An option, a day or a button in a popup. Places are in pixels from its top left corner.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Part {
    /// On its first words.
    pub caption: Option<[f64; 2]>,
    pub tick: Option<Tick>,
    /// The arrow that opens its branch of a tree.
    pub expander: Option<[f64; 2]>,
    pub expanded: Option<bool>,
    /// Which way it turns a calendar: 1 on, or -1 back.
    pub turns: i8,
    /// It is marked as chosen. Some lists mark the row under the pointer so.
    pub is_marked: bool,
    /// Its list marks only what is chosen, as one that takes several does.
    pub has_sure_marks: bool,
    pub is_disabled: bool,
    /// It opens another column or menu.
    pub leads_on: bool,
    /// Its class says that it confirms its popup.
    pub confirms: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, TS)]
pub struct Tick {
    pub at: [f64; 2],
    pub on: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum CodeText {
    Whole(String),
    /// It keeps all of its text in the DOM, and is worked like rich text.
    InDom,
    #[default]
    Withheld,
}

impl Field {
    pub(crate) fn takes_text(&self) -> bool {
        use Kind::*;
        matches!(self.kind, Line | Area | Rich | Code | Formatted { .. } | Boxes { .. })
    }

    pub(crate) fn is_typable(&self) -> bool {
        self.takes_text() && !self.is_readonly
    }

    /// What it shows as its value.
    pub(crate) fn shown(&self) -> String {
        if self.text.is_empty() { self.choices.join(", ") } else { self.text.clone() }
    }

    /// `text`, unless this field holds secrets.
    pub(crate) fn unless_secret(&self, text: &str) -> Option<String> {
        (!self.is_secret || text.is_empty()).then(|| text.to_owned())
    }
}

impl Part {
    pub(crate) fn is_chosen(&self) -> bool {
        self.tick.map_or(self.is_marked, |tick| tick.on)
    }
}
