//! The most that eref takes on. Past a limit it refuses at once; `docs/security.md` lists them.

use std::time::Duration;

/// The text of one request, all its steps together.
pub const COMMAND_BYTES: usize = 4 << 20;
/// The rows of a very long list that one step has the page read.
pub const READ_ROWS: usize = 20_000;
pub const BATCH_STEPS: usize = 1000;
/// The text of one reply.
pub const REPLY_BYTES: usize = 8 << 20;
pub const TABS_PER_SESSION: usize = 50;
pub const SESSIONS: usize = 100;
pub const SESSION_NAME_BYTES: usize = 256;
/// A session that gets no request for this long is closed.
pub const SESSION_IDLE: Duration = Duration::from_secs(2 * 60 * 60);
/// An approval that is not given and used within this time lapses.
pub const APPROVAL_LIFETIME: Duration = Duration::from_secs(10 * 60);
/// Approvals that may wait at once, so that an agent cannot bury a person or the disk in them.
pub const PENDING_APPROVALS: usize = 200;
pub const LOG_FILE_BYTES: u64 = 10 << 20;
/// The current log file and the rotated ones.
pub const LOG_FILES: usize = 5;
/// The rows that `each` takes, and that `collect` gathers.
pub const JOB_ROWS: usize = 100_000;
/// A file of rows, and the text of all the rows that `collect` gathers.
pub const JOB_BYTES: usize = 64 << 20;
/// How deep `each`, `when` and workflows may stand in one another.
pub const NESTED_STEPS: usize = 8;
pub const WORKFLOWS: usize = 200;
