//! A page's accessibility tree as compact lines: elements, refs, folds and diffs. No I/O.

mod format;
pub mod roles;
pub mod text;
pub mod tokens;

pub use format::Format;
