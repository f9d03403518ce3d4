//! What is worked out from a reading on first use, since most of a long page is never shown.
//!
//! Each module keeps its own type here, so that a page need not know the modules above it.

use std::any::Any;

use once_cell::sync::OnceCell;

#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Twins,
    Zones,
    RowOf,
    Rows,
    Grids,
    Outline,
    ClippedNames,
    Choices,
    Header,
    Wording,
    TextsByElement,
    Descriptions,
    TwinsByText,
    Lines,
}

#[derive(Default)]
pub(crate) struct Cache([OnceCell<Box<dyn Any + Send + Sync>>; Slot::Lines as usize + 1]);

impl Cache {
    pub fn get<T: Any + Send + Sync>(&self, slot: Slot, make: impl FnOnce() -> T) -> &T {
        self.0[slot as usize].get_or_init(|| Box::new(make())).downcast_ref().expect("a slot has one type")
    }
}
