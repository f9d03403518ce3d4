//! Reaching a daemon of this build: starting one, or replacing another, if need be.

use std::{
    fs,
    io::{BufReader, Write},
    process::{Child, Command, ExitStatus, Stdio},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use eref_browser::{
    Code, Error, Home, Result, platform,
    platform::{BlockingStream, Stream},
};
use tokio::{io::BufReader as AsyncReader, task::spawn_blocking, time::timeout};

use super::{
    files::{Files, running_pid},
    wire::{self, Call, Greeting},
};

/// Longer than a daemon may take to close its browsers.
const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(2);

/// A connection that the daemon has greeted, and so will serve.
pub fn connect(home: &Home) -> Result<BlockingStream> {
    let files = Files::of(home)?;
    let deadline = Instant::now() + PATIENCE;
    let mut started = Started(None);
    while Instant::now() < deadline {
        match greeted(&files) {
            Some((stream, greeting)) if suits(&greeting) => return Ok(stream),
            _ if wire::installed_build() != wire::own_build() => {
                let what = "eref has been updated since this process started";
                return Err(Error::new(Code::ConnectionFailed, what, "Start it again"));
            }
            Some((stream, greeting)) if greeting.is_idle => ask_to_stop(stream),
            Some(_) => {
                let what = "another build of eref runs the daemon, and its sessions would lose their pages";
                let hint = "Use that eref; or, when they are done, run `eref shutdown` to change over";
                return Err(Error::new(Code::ConnectionFailed, what, hint));
            }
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

fn greeted(files: &Files) -> Option<(BlockingStream, Greeting)> {
    let stream = platform::connect_blocking(&files.socket).ok()?;
    let (done, greeted) = mpsc::channel();
    // A named pipe has no time limit for reading.
    thread::spawn(move || {
        // The daemon says nothing more until it is called, so the buffer swallows nothing.
        let greeting = wire::read(&mut BufReader::new(&stream));
        let _ = done.send(greeting.map(|greeting| (stream, greeting)));
    });
    greeted.recv_timeout(PATIENCE).ok()?.ok()
}

/// Like [`connect`], for a runtime.
pub async fn connect_async(home: &Home) -> Result<AsyncReader<Stream>> {
    let files = Files::of(home)?;
    let deadline = Instant::now() + PATIENCE;
    while Instant::now() < deadline {
        let greeted = async {
            let mut stream = AsyncReader::new(platform::connect(&files.socket).await.ok()?);
            suits(&wire::read_async(&mut stream).await.ok()?).then_some(stream)
        };
        match timeout(PATIENCE, greeted).await {
            Ok(Some(stream)) => return Ok(stream),
            Ok(None) => {}
            Err(_) => break,
        }
        let home = home.clone();
        spawn_blocking(move || connect(&home).map(drop)).await.unwrap_or(Ok(()))?;
    }
    Err(unresponsive(home, &files))
}

fn suits(greeting: &Greeting) -> bool {
    greeting.build == wire::own_build()
}

/// The caller finds out by itself whether this worked.
fn ask_to_stop(mut stream: BlockingStream) {
    let _ = wire::encode(&Call::Shutdown).and_then(|line| stream.write_all(&line));
}

fn spawn(home: &Home, files: &Files) -> Result<Child> {
    let log = files.open_log()?;
    let spawned = platform::own_executable().and_then(|eref| {
        let mut daemon = Command::new(eref);
        daemon
            .arg("daemon")
            .envs(home.variable().map(|folder| ("EREF_HOME", folder)))
            .envs(platform::launch_variables())
            .current_dir("/")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(log);
        platform::spawn_daemon(&mut daemon)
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
        Some(pid) => format!("End it with `{} {pid}`, and try again", platform::KILL_COMMAND),
        None => format!("See {}", files.log.display()),
    };
    Error::new(Code::ConnectionFailed, "the daemon does not answer", hint)
}
