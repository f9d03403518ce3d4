//! The sizes past which eref refuses.
