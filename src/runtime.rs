//! The threads that an engine runs on.

use std::io;

use tokio::runtime::{Builder, Runtime};

/// A job within a workflow within a batch nests deeply. Only the pages that are used take memory.
const STACK_BYTES: usize = 32 << 20;

pub fn new() -> io::Result<Runtime> {
    Builder::new_multi_thread().enable_all().thread_stack_size(STACK_BYTES).build()
}
