//! Reaching a daemon of this build: starting one, or replacing another, if need be.

use std::{
    fs,
    io::{BufReader, Write},
    os::unix::net::UnixStream,
    process::{Child, Command, ExitStatus, Stdio},
    thread,
    time::{Duration, Instant},
};

use eref_browser::{Code, Error, Home, Result, platform};

use super::{
    files::{Files, running_pid},
    wire::{self, Call, Greeting},
};

/// Longer than a daemon may take to close its browsers.
const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(2);

/// A connection that the daemon has greeted, and so will serve.
pub fn connect(home: &Home) -> Result<UnixStream> {
    let files = Files::of(home)?;
    let deadline = Instant::now() + PATIENCE;
    let mut started = Started(None);
    while Instant::now() < deadline {
        match greeted(&files) {
            Some((stream, greeting)) if suits(&greeting) => return Ok(stream),
            Some((stream, _)) => ask_to_stop(stream),
            None if started.is_running(&files)? || files.is_claimed() => {}
            None => started.0 = Some(spawn(home, &files)?),
        }
        thread::sleep(PAUSE);
    }
    Err(unresponsive(home, &files))
}

/// Ends the daemon and waits until it has gone. Tells whether there was one.
pub fn stop(home: &Home) -> Result<bool> {
    let Some(pid) = running_pid(home) else { return Ok(false) };
    let files = Files::of(home)?;
    let deadline = Instant::now() + PATIENCE;
    while running_pid(home) == Some(pid) {
        if Instant::now() > deadline {
            return Err(unresponsive(home, &files));
        }
        if let Some((stream, _)) = greeted(&files) {
            ask_to_stop(stream);
        }
        thread::sleep(PAUSE);
    }
    Ok(true)
}

fn greeted(files: &Files) -> Option<(UnixStream, Greeting)> {
    let stream = UnixStream::connect(&files.socket).ok()?;
    stream.set_read_timeout(Some(PATIENCE)).ok()?;
    // The daemon says nothing more until it is called, so the buffer swallows nothing.
    let greeting = wire::read(&mut BufReader::new(&stream)).ok()?;
    stream.set_read_timeout(None).ok()?;
    Some((stream, greeting))
}

/// A long-running client that an upgrade has left behind takes any daemon: it could not start its own.
fn suits(greeting: &Greeting) -> bool {
    greeting.build == wire::own_build() || wire::installed_build() != wire::own_build()
}

/// The caller finds out by itself whether this worked.
fn ask_to_stop(mut stream: UnixStream) {
    let _ = wire::encode(&Call::Shutdown).and_then(|line| stream.write_all(&line));
}

fn spawn(home: &Home, files: &Files) -> Result<Child> {
    let log = files.open_log()?;
    let spawned = platform::own_executable().and_then(|eref| {
        Command::new(eref)
            .arg("daemon")
            .envs(home.variable().map(|folder| ("EREF_HOME", folder)))
            .envs(platform::launch_variables())
            .current_dir("/")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(log)
            .spawn()
    });
    spawned.map_err(|cause| {
        Error::new(Code::ConnectionFailed, format!("cannot start the daemon: {cause}"), "Run `eref doctor`")
    })
}

/// The daemon that this client has started, if any.
struct Started(Option<Child>);

impl Started {
    /// One that found another daemon in its place has ended without an error.
    fn is_running(&mut self, files: &Files) -> Result<bool> {
        match self.0.as_mut().map(Child::try_wait) {
            Some(Ok(None)) => Ok(true),
            Some(Ok(Some(status))) if status.code().is_some_and(|code| code != 0) => {
                Err(failed(files, status))
            }
            _ => Ok(false),
        }
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        // A long-running client would otherwise collect zombies.
        if let Some(mut child) = self.0.take() {
            thread::spawn(move || child.wait());
        }
    }
}

fn failed(files: &Files, status: ExitStatus) -> Error {
    let log = fs::read_to_string(&files.log).unwrap_or_default();
    let reported = log.lines().next_back().and_then(|line| serde_json::from_str(line).ok());
    reported.unwrap_or_else(|| {
        Error::new(
            Code::ConnectionFailed,
            format!("the daemon did not start ({status})"),
            format!("Check that the disk has room, and see {}", files.log.display()),
        )
    })
}

fn unresponsive(home: &Home, files: &Files) -> Error {
    let hint = match running_pid(home) {
        Some(pid) => format!("End it with `kill -9 {pid}`, and try again"),
        None => format!("See {}", files.log.display()),
    };
    Error::new(Code::ConnectionFailed, "the daemon does not answer", hint)
}
