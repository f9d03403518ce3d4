//! Whole jobs in one call.

mod collect;
mod each;
mod workflows;
