//! What Rust may ask of the page. This is the one declaration: `page/src/protocol.d.ts` is made from it.

use eref_controls::{Caret, CodeText, Edit, Field, Part, Scroll};
use eref_snapshots::{Document, Witness};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::Frame;
use crate::{
    Result, Selector,
    facts::{Direction, Length},
};

macro_rules! protocol {
    ($($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) -> $answer:ty;)*) => {
        impl Frame {$(
            $(#[$doc])*
            pub async fn $name(&self, $($argument: $type),*) -> Result<$answer> {
                self.call(&camel_case(stringify!($name)), &[$(serde_json::json!($argument)),*]).await
            }
        )*}

        #[cfg(test)]
        fn signatures(config: &ts_rs::Config) -> Vec<String> {
            vec![$({
                let arguments: &[String] = &[$(format!("{}: {}", stringify!($argument), <$type>::name(config))),*];
                let (name, answer) = (camel_case(stringify!($name)), <$answer>::name(config));
                format!("  {name}: ({}) => Answer<{answer}>;", arguments.join(", "))
            }),*]
        }
    };
}

protocol! {
    /// Whether the page may differ from that reading.
    fn poll(reading: u64) -> bool;
    fn read() -> Read;
    fn may_have_grown() -> bool;
    /// Has later readings take in rows of very long lists: those with all the words of a phrase. True if any are new.
    fn want_rows(phrases: &[String], most: usize) -> bool;
    fn aria_tree(from: u32) -> String;
    /// Nothing if the selector is not valid.
    fn query(kind: &str, source: &str) -> Option<Vec<u32>>;
    fn count_matches(kind: &str, source: &str) -> usize;
    fn selector_of(element: u32, wanted: SelectorWanted) -> Option<FoundSelector>;
    fn openers_of(words: &[String]) -> Vec<u32>;
    fn elements_at(point: [f64; 2]) -> Option<AtPoint>;
    /// The focused element and those around it.
    fn focus() -> Vec<u32>;
    fn has_focus_in_input() -> bool;
    fn origin() -> String;
    fn secret_held() -> SecretHeld;

    fn attribute_of(element: u32, name: &str) -> Option<String>;
    fn read_value(element: u32) -> Option<Held>;
    fn tick_box_of(element: u32) -> Option<u32>;
    fn describe_field(element: u32) -> Option<Field>;
    fn describe_part(element: u32) -> Option<Part>;
    fn code_text(editor: u32) -> Option<CodeText>;

    /// With `clicks`, also guards what arrives there.
    fn aim(expected: Expected, clicks: Option<u8>, place: Aim) -> Checked<Point>;
    fn aim_through(iframe: u32, x: f64, y: f64) -> Checked<FramePoint>;
    fn guard_keys(expected: Expected) -> Checked<()>;
    fn guard_field(expected: Expected, caret: Caret) -> Checked<()>;
    fn guard_against_strays(input: InputKind) -> ();
    /// Lifts the guard for the rest of a drag, if the press got through.
    fn end_press() -> bool;
    fn disarm() -> Delivery;
    /// Like `disarm`, once the click that follows a tap has come.
    fn delivery() -> Delivery;
    fn characters_entered() -> usize;
    fn edit(expected: Expected, caret: Caret, change: &Edit) -> Checked<bool>;
    fn enter_secret(expected: Expected, caret: Caret, text: &str, origins: &[String]) -> Checked<bool>;

    fn file_input(expected: Expected) -> Checked<FileInput>;
    /// Each file has a name, a type and its content in base64.
    fn give_files(input: u32, files: &[(String, String, String)]) -> ();
    fn takes_files(element: u32) -> bool;
    fn drop_files(element: u32, files: &[(String, String, String)]) -> ();

    /// Tells whether a download was asked for.
    fn settle() -> bool;
    fn next_frame(patience: u32) -> f64;
    fn at_rest(element: u32) -> ();
    fn parsed() -> ();

    fn scroll(from: Option<u32>, direction: Direction, pixels: Option<u32>) -> ();
    fn scroll_nears_end(from: Option<u32>, direction: Direction, pixels: Option<u32>) -> bool;
    fn scroll_position() -> Option<ScrollPosition>;
    fn scroll_list(option: u32, way: Scroll) -> Option<bool>;
    /// Tells by how many pixels the row moved up.
    fn scroll_past(row: u32) -> Option<f64>;
    fn wheel_box(from: Option<u32>, direction: Direction) -> Option<[f64; 4]>;
    fn has_scroller() -> bool;
    fn reveal(element: u32) -> ();
    fn lay_pane_open(open: bool) -> ();

    fn measure(elements: &[u32]) -> Vec<Option<Measure>>;
    fn frame_origin(iframe: u32) -> Option<Offset>;
    fn scroll_offset() -> Offset;
    fn viewport_size() -> [f64; 2];
    fn draw_refs(labels: &[DrawnRef]) -> ();
    fn erase_refs() -> ();
    fn shrink_picture(picture: &str, side: usize) -> String;
}

/// A text, and the left, top, width and height of its element.
pub(crate) type DrawnRef = (String, f64, f64, f64, f64);

fn camel_case(name: &str) -> String {
    let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
    name.split('_')
        .enumerate()
        .map(|(index, word)| if index == 0 { word.into() } else { capitalised(word) })
        .collect()
}

#[derive(Deserialize, TS)]
pub(crate) struct Read {
    #[ts(type = "object")]
    pub document: Document,
    /// Counts the readings of this document.
    pub reading: u64,
    /// How many elements may have a closed shadow root.
    pub hosts: usize,
}

/// An element, and the texts that make it the one that was meant.
#[derive(Serialize, TS)]
pub(crate) struct Expected {
    pub id: u32,
    /// The reading in which it was found.
    pub reading: u64,
    pub witnesses: Vec<Witness>,
    /// Act on it whatever it says now.
    pub force: bool,
}

#[derive(Deserialize, TS)]
#[serde(untagged)]
pub(crate) enum Checked<T> {
    Refused(Refusal),
    Passed(T),
}

/// Why an element cannot be acted on.
#[derive(Debug, Deserialize, TS)]
#[serde(tag = "problem", rename_all = "lowercase")]
pub(crate) enum Refusal {
    Changed,
    Hidden,
    Disabled,
    Readonly,
    Unsuitable,
    Unfocusable,
    /// The place that was asked for is not on the element, which has this size.
    Missed {
        size: [u32; 2],
    },
    /// By these, from the inside out.
    Covered {
        by: Vec<u32>,
        tag: String,
    },
}

#[derive(Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub(crate) enum InputKind {
    Pointer,
    Text,
}

/// Whether a document has been given a stored secret, and whether a picture would show it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub(crate) enum SecretHeld {
    None,
    Hidden,
    Shown,
}

/// How much of an input the guard let through.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Delivery {
    /// None came.
    Waiting,
    /// None, as its element had changed.
    Blocked,
    /// A press, but not its click.
    Pressed,
    /// The first of two clicks.
    Halved,
    /// The first of several keys.
    Cut,
    Done,
}

/// Where on an element the pointer is to go.
#[derive(Clone, Copy, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Aim {
    Inside([Length; 2]),
    /// Of the viewport.
    Point([f64; 2]),
    /// Any place where it is free.
    #[default]
    Anywhere,
}

/// A point of the viewport at which the pointer is on an element.
#[derive(Clone, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Point {
    pub x: f64,
    pub y: f64,
    /// The page is shown as on a phone.
    pub is_touch: bool,
    pub scrolled: bool,
    /// The innermost element there and those around it, and that element's tag.
    pub hit: Vec<u32>,
    pub tag: String,
}

#[derive(Deserialize, TS)]
pub(crate) struct FramePoint {
    pub x: f64,
    pub y: f64,
    pub scrolled: bool,
}

#[derive(Deserialize, TS)]
pub(crate) struct AtPoint {
    /// The element and those around it.
    pub around: Vec<u32>,
    /// How far the point is from the top left corner of each.
    pub offsets: Vec<[f64; 2]>,
    /// If it is an iframe, the same point in its document.
    pub inner: Option<[f64; 2]>,
}

#[derive(Clone, Copy, Deserialize, TS)]
pub(crate) struct FileInput {
    pub id: u32,
    pub multiple: bool,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Held {
    /// Masked if it is secret.
    pub value: String,
    /// An editor may give only its lines in view.
    pub is_whole: bool,
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SelectorWanted {
    pub holds_own_text: bool,
    pub only_own: bool,
    pub row: Option<String>,
}

#[derive(Deserialize, TS)]
#[ts(type = "object")]
pub(crate) struct FoundSelector(pub Selector);

/// In pixels.
#[derive(Deserialize, TS)]
pub(crate) struct ScrollPosition {
    pub at: u64,
    pub end: u64,
    pub moved: bool,
}

#[derive(Clone, Default, Deserialize, TS)]
pub(crate) struct Measure {
    pub tag: String,
    pub text: String,
    /// Left, top, width and height.
    pub r#box: [f64; 4],
    /// A modal lies over it.
    pub covered: bool,
}

#[derive(Clone, Copy, Deserialize, TS)]
pub(crate) struct Offset {
    pub x: f64,
    pub y: f64,
    pub scale: f64,
}

impl Frame {
    async fn call<T: serde::de::DeserializeOwned>(&self, function: &str, arguments: &[Value]) -> Result<T> {
        // One string crosses the driver much faster than a structure does.
        let call = super::frame::invocation(function, arguments);
        let expression = format!("(async () => JSON.stringify(await {call} ?? null))()");
        let result = self.run(serde_json::json!({"expression": expression, "awaitPromise": true})).await?;
        serde_json::from_str(&crate::hiding::hide_in_json(result["value"].as_str().unwrap_or("null")))
            .map_err(|cause| {
                super::frame::internal(&format!("{function} gave an unreadable answer: {cause}"))
            })
    }
}

#[cfg(test)]
mod tests {
    use std::{env, fs, path::Path};

    use eref_controls::{Kind, NativeOption, Scale, Tick};
    use eref_snapshots::{Details, Rect};

    use super::*;

    fn assert_current(file: &str, lines: Vec<String>) {
        let text = format!(
            "// Made by the tests of `browser/src/tab/protocol.rs`. Do not edit.\n\n{}\n",
            lines.join("\n")
        );
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../page/src").join(file);
        if env::var_os("EREF_UPDATE_DOCS").is_some() {
            fs::write(&path, &text).unwrap();
        }
        let is_current = fs::read_to_string(path).is_ok_and(|stored| stored.replace("\r\n", "\n") == text);
        assert!(
            is_current,
            "{file} is out of date. Run: EREF_UPDATE_DOCS=1 cargo test -p eref-browser protocol"
        );
    }

    #[test]
    fn the_pages_declarations_are_current() {
        let config = &ts_rs::Config::new().with_large_int("number");
        macro_rules! declare { ($($type:ty),*) => { vec![$(<$type>::decl(config)),*] } }
        let types = declare![
            Read,
            Expected,
            Witness,
            Checked<()>,
            Refusal,
            InputKind,
            SecretHeld,
            Delivery,
            Aim,
            Length,
            Point,
            FramePoint,
            AtPoint,
            FileInput,
            Held,
            SelectorWanted,
            FoundSelector,
            ScrollPosition,
            Direction,
            Measure,
            Offset,
            Details,
            Rect,
            Caret,
            Edit,
            Scroll,
            Field,
            Kind,
            NativeOption,
            Scale,
            Part,
            Tick,
            CodeText
        ];
        let comments = regex::Regex::new(r"(?s)\s*/\*\*.*?\*/\s*").unwrap();
        let mut lines: Vec<_> = types.iter().map(|it| comments.replace_all(it, " ").into_owned()).collect();
        lines.push("type Given<T> = T extends null ? null | undefined | void : T;".into());
        lines.push("type Answer<T> = Given<T> | Promise<Given<T>>;".into());
        lines.extend(
            ["interface Protocol {".into()].into_iter().chain(signatures(config)).chain(["}".into()]),
        );
        assert_current("protocol.d.ts", lines);
    }

    #[test]
    fn the_pages_flags_and_secret_words_are_current() {
        let flag = regex::Regex::new(r"pub const (\w+): Flags = Flags\((.+)\);").unwrap();
        let flags = flag.captures_iter(include_str!("../../../snapshots/src/node.rs"));
        assert_current(
            "dom/flags.ts",
            flags.map(|it| format!("export const {} = {};", &it[1], &it[2])).collect(),
        );
        let words = format!("export const SECRET_NAME = /{}/i;", eref_snapshots::secrets::SECRET_NAME);
        assert_current("dom/secret-name.ts", vec![words]);
    }
}
