//! A reply on the terminal, and its exit status.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use eref_browser::{Error, Reply, host::JobProgress};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A failure's text goes to standard error. JSON always goes to standard output.
pub fn print(reply: &Reply, json: bool) -> ExitCode {
    let written = match (json, reply.is_ok()) {
        (true, _) => write_line(io::stdout(), &reply.to_json().to_string()),
        (false, true) => write_line(io::stdout(), &reply.text),
        (false, false) => write_line(io::stderr(), &reply.text),
    };
    match written {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            let _ = write_line(io::stderr(), &Error::file("print the reply", &cause).to_string());
            ExitCode::FAILURE
        }
        _ => ExitCode::from(reply.error.as_ref().map_or(0, Error::exit_status)),
    }
}

fn write_line(mut stream: impl Write, text: &str) -> io::Result<()> {
    stream.write_all(text.as_bytes())?;
    if !text.is_empty() && !text.ends_with('\n') {
        stream.write_all(b"\n")?;
    }
    stream.flush()
}

/// Tells a person what is taking time, away from the reply.
pub fn progress(line: &str) {
    let _ = write_line(io::stderr(), line);
}

/// How far a job has come. It is drawn only in a terminal, and goes when it is dropped.
pub struct Bar(ProgressBar);

impl Default for Bar {
    fn default() -> Self {
        Self(ProgressBar::no_length().with_finish(ProgressFinish::AndClear))
    }
}

impl Bar {
    pub fn show(&self, progress: &JobProgress) {
        let template = if progress.of.is_some() { "{wide_bar} {msg}, {eta} left" } else { "{spinner} {msg}" };
        self.0.set_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        progress.of.inspect(|&total| self.0.set_length(total as u64));
        self.0.set_position(progress.rows as u64);
        self.0.set_message(progress.to_string());
    }
}
