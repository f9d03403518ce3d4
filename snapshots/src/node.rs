//! One node of the tree, as the in-page reader sends it.

use std::sync::Arc;

use once_cell::sync::Lazy;
use serde::Deserialize;
use smol_str::SmolStr;

use crate::{rect::Rect, text};

/// What the reader found out about a node. `page/src/dom/flags.ts` is made from these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub struct Flags(pub(crate) u32);

impl Flags {
    pub const CONTROL: Flags = Flags(1);
    pub const IN_VIEW: Flags = Flags(1 << 1);
    /// The name comes from the DOM, as ARIA gave none.
    pub const GUESSED: Flags = Flags(1 << 2);
    pub const TAKES_TEXT: Flags = Flags(1 << 3);
    pub const SECRET: Flags = Flags(1 << 4);
    pub const MODAL: Flags = Flags(1 << 5);
    /// A neighbour has the same tag and class.
    pub const REPEATED: Flags = Flags(1 << 6);
    /// Text that is marked as a badge, a time or a status.
    pub const LIVE: Flags = Flags(1 << 7);
    /// Text that names a control.
    pub const LABEL: Flags = Flags(1 << 8);
    /// White space comes before it.
    pub const SPACED: Flags = Flags(1 << 9);
    /// It starts a block.
    pub const BREAK: Flags = Flags(1 << 10);
    pub const CODE: Flags = Flags(1 << 11);
    pub const CHECKED: Flags = Flags(1 << 12);
    pub const MIXED: Flags = Flags(1 << 13);
    pub const SELECTED: Flags = Flags(1 << 14);
    pub const PRESSED: Flags = Flags(1 << 15);
    pub const EXPANDED: Flags = Flags(1 << 16);
    pub const DISABLED: Flags = Flags(1 << 17);
    pub const READONLY: Flags = Flags(1 << 18);
    pub const INVALID: Flags = Flags(1 << 19);
    /// Neither it nor anything in it can be seen.
    pub const UNSEEN: Flags = Flags(1 << 20);
    /// A selector or the `aria` format picked it, so it can have a ref without being a control.
    pub const PINNED: Flags = Flags(1 << 21);
    /// It is the chosen one of a set of tabs, pages or rows.
    pub const CURRENT: Flags = Flags(1 << 22);
    /// Bold text.
    pub const STRONG: Flags = Flags(1 << 23);
    /// Text whose figures change by themselves at even intervals.
    pub const TICKS: Flags = Flags(1 << 24);
    /// Text whose words do.
    pub const ROTATES: Flags = Flags(1 << 25);
    /// A control that opens a menu.
    pub const OPENS: Flags = Flags(1 << 26);
    /// A style puts it where it is drawn, not its place in the DOM.
    pub const PLACED: Flags = Flags(1 << 27);
    /// A part of an SVG drawing.
    pub const IN_DRAWING: Flags = Flags(1 << 28);
    /// A step of a breadcrumb trail.
    pub const CRUMB: Flags = Flags(1 << 29);
    /// Text that is being written piece by piece.
    pub const GROWS: Flags = Flags(1 << 30);

    pub(crate) const STATES: [(Flags, &str); 8] = [
        (Flags::CHECKED, "checked"),
        (Flags::MIXED, "mixed"),
        (Flags::SELECTED, "selected"),
        (Flags::PRESSED, "pressed"),
        (Flags::EXPANDED, "expanded"),
        (Flags::DISABLED, "disabled"),
        (Flags::READONLY, "readonly"),
        (Flags::INVALID, "invalid"),
    ];
}

/// Sent as an array, in this order, since a page can have 100,000 of them. A copy allocates nothing.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Node {
    pub(crate) depth: u32,
    /// The role that eref prints. Text has the role `text`.
    pub role: SmolStr,
    /// The element's number within its document; for text, that of the element around it.
    pub id: u32,
    pub(crate) flags: Flags,
    #[serde(default)]
    pub name: SmolStr,
    #[serde(default)]
    pub(crate) details: Option<Arc<Details>>,
    #[serde(skip)]
    pub(crate) rect: Rect,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, Deserialize, ts_rs::TS)]
#[serde(default)]
#[ts(rename = "AllDetails")]
pub struct Details {
    /// ARIA's role, where eref prints another.
    pub aria: String,
    /// Another name that it answers to, such as the placeholder of a select that goes by its label.
    pub alias: String,
    pub value: String,
    /// Where a link leads, unless that is nowhere.
    pub url: String,
    pub options: Vec<String>,
    /// The type of an input that wants its value in a fixed form, such as `date`; or `wheel`, or a table's `foot`.
    pub kind: String,
    /// The browser's own validation message.
    pub error: String,
    /// The rank of a heading, the depth of an item in a tree, or the columns that a cell spans.
    pub level: u8,
    /// The rows that a cell spans, or how many a list has if it draws only some.
    pub rows: u32,
    /// It draws only the rows that are in view.
    pub partial: bool,
    /// How many rows right before this one were only counted, as its list is very long.
    pub unread: u32,
    /// It was there before, as one of those.
    pub late: bool,
    /// How often the text of its element was seen to change.
    pub writes: u32,
    /// The direction in which a column is sorted.
    pub sort: String,
    /// Attributes that may hold the page's own id for a record, each as `name=value`.
    pub ids: Vec<String>,
    /// The moment that a text such as "3 minutes ago" stands for.
    pub stamp: String,
    /// A line is drawn through the text.
    pub struck: bool,
    /// The passages of an editor's text that are set in bold, and those in italics.
    pub bold: String,
    pub italic: String,
}

/// What stands at both ends of a text with a line through it, as in Markdown.
pub(crate) const STRUCK: &str = "~~";

static NO_DETAILS: Lazy<Details> = Lazy::new(Details::default);

impl Node {
    pub fn is(&self, flag: Flags) -> bool {
        self.flags.0 & flag.0 != 0
    }

    /// A field's value. A secret's is `***`; the real one never leaves the page.
    pub fn value(&self) -> &str {
        &self.details().value
    }

    pub fn rect(&self) -> Rect {
        self.rect
    }

    /// ARIA's role, where eref prints another.
    pub fn aria_role(&self) -> &str {
        &self.details().aria
    }

    /// The window of a picker's column.
    pub fn is_wheel(&self) -> bool {
        self.details().kind == "wheel"
    }

    /// A list that draws only the rows in view.
    pub fn is_partial(&self) -> bool {
        self.details().partial
    }

    pub(crate) fn details(&self) -> &Details {
        self.details.as_deref().unwrap_or(&NO_DETAILS)
    }

    /// Its name without the marks of a line through it.
    pub(crate) fn words(&self) -> &str {
        let unmarked = || self.name.strip_prefix(STRUCK)?.strip_suffix(STRUCK);
        unmarked().filter(|_| self.details().struck).unwrap_or(&self.name)
    }

    pub fn is_text(&self) -> bool {
        self.role == "text"
    }

    pub fn is_control(&self) -> bool {
        self.is(Flags::CONTROL)
    }

    pub(crate) fn is_heading(&self) -> bool {
        self.role == "heading"
    }

    /// A control that holds a value.
    pub(crate) fn is_field(&self) -> bool {
        self.is(Flags::TAKES_TEXT)
            || matches!(
                &*self.role,
                "input" | "select" | "combobox" | "checkbox" | "radio" | "switch" | "slider" | "file"
            )
    }

    /// A field whose value is text.
    pub(crate) fn holds_value(&self) -> bool {
        self.is(Flags::TAKES_TEXT) || matches!(&*self.role, "input" | "select" | "combobox")
    }

    pub fn is_tick_box(&self) -> bool {
        matches!(&*self.role, "checkbox" | "radio" | "switch")
    }

    /// Text or the name of a picture, unless it labels a field.
    pub(crate) fn is_wording(&self) -> bool {
        (self.is_text() || self.role == "img") && !self.name.is_empty() && !self.is(Flags::LABEL)
    }

    /// Text that is marked as changing, or was seen to.
    pub(crate) fn is_restless(&self) -> bool {
        self.is(Flags::LIVE) || self.is(Flags::TICKS) || self.is(Flags::ROTATES)
    }

    /// A count on a button is a part of what it does, as in "Delete 3".
    pub(crate) fn can_have_badge(&self) -> bool {
        self.is_control() && self.role != "button" && !self.holds_value()
    }

    pub fn is_table(&self) -> bool {
        matches!(&*self.role, "table" | "grid" | "treegrid")
    }

    pub fn is_cell(&self) -> bool {
        matches!(&*self.role, "cell" | "gridcell" | "columnheader" | "rowheader")
    }

    /// A part that shows one record, if any.
    pub(crate) fn is_pane(&self) -> bool {
        self.is_dialog() || matches!(&*self.role, "form" | "region" | "tabpanel")
    }

    /// One of a list of like things, by its role.
    pub fn is_item(&self) -> bool {
        matches!(&*self.role, "row" | "listitem" | "article" | "treeitem" | "option" | "clickable")
    }

    pub fn is_dialog(&self) -> bool {
        matches!(&*self.role, "dialog" | "alertdialog")
    }

    /// A part that stands apart from the page's main content.
    pub(crate) fn is_aside(&self) -> bool {
        matches!(&*self.role, "navigation" | "banner" | "contentinfo" | "complementary")
    }

    /// A control that only surrounds content, which is therefore not its name.
    pub(crate) fn is_frame_for_content(&self) -> bool {
        self.role == "scrollable" || self.role == "row"
    }

    /// With its texts fit to print.
    pub(crate) fn cleaned(mut self, rect: Rect) -> Self {
        if !self.name.is_empty() {
            let indent = self.name.len() - self.name.trim_start_matches(' ').len();
            let indent = " ".repeat(if self.is(Flags::CODE) { indent } else { 0 });
            self.name = (indent + &text::clean(&self.name)).into();
        }
        if self.details().struck && !self.name.is_empty() {
            self.name = format!("{STRUCK}{}{STRUCK}", self.name).into();
        }
        if let Some(details) = self.details.as_mut().map(Arc::make_mut) {
            for text in
                details.options.iter_mut().chain([&mut details.error, &mut details.bold, &mut details.italic])
            {
                *text = text::clean(text);
            }
        }
        Node { rect, ..self }
    }
}
