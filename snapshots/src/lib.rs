//! A page's accessibility tree as compact lines: elements, refs, folds and diffs. No I/O.
//!
//! A [`Page`] is one reading of a tab. [`Refs`] outlives readings, and knows each element that it has
//! numbered by an [`Identity`]. The printing functions take both, and number elements as they show them.

pub mod address;
mod alerts;
mod arrange;
mod cache;
mod diff;
mod document;
mod figures;
mod find;
mod fold;
mod folded;
mod format;
mod identity;
mod legacy;
mod lines;
pub mod lists;
mod lookup;
mod markdown;
pub mod names;
mod node;
mod page;
mod print;
mod records;
mod rect;
mod refs;
pub mod roles;
pub mod secrets;
mod sections;
#[cfg(test)]
mod tests;
pub mod text;
pub mod tokens;
mod view;

pub use alerts::Alert;
pub use diff::changes;
pub use document::Document;
pub use find::{find, has_match, shows};
pub use format::Format;
pub use identity::{Cause, Identity, Witness};
pub use legacy::legacy;
pub use markdown::{markdown, paginate};
pub use node::{Details, Flags, Node};
pub use page::{Key, Page};
pub use print::{describe, header, label, state};
pub use rect::Rect;
pub use refs::{Located, Refs};
pub use view::{DEFAULT_BUDGET, Printed, View, snapshot};
