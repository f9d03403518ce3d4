//! Child processes that cannot hang a test or outlive it.

use std::{
    fmt,
    io::{BufRead, BufReader, Read},
    process::{Child, ChildStdin, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
};

use super::{PATIENCE, without_ports};

#[derive(Debug)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    /// -1 after a signal.
    pub status: i32,
}

/// All three parts without ports, for a snapshot test.
impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&without_ports(&self.stdout))?;
        if !self.stderr.is_empty() {
            write!(f, "[stderr]\n{}", without_ports(&self.stderr))?;
        }
        if self.status != 0 {
            writeln!(f, "[exit {}]", self.status)?;
        }
        Ok(())
    }
}

/// A process with piped streams, which is killed when dropped.
pub struct Running {
    child: Child,
    stdout: Receiver<String>,
    stderr: Receiver<String>,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.unwrap_or_else(|cause| panic!("cannot start {command:?}: {cause}"));
        let (stdout, stderr) = (lines(child.stdout.take().unwrap()), lines(child.stderr.take().unwrap()));
        Self { child, stdout, stderr }
    }

    pub fn has_ended(&mut self) -> bool {
        self.child.try_wait().unwrap().is_some()
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn stdin(&mut self) -> &mut ChildStdin {
        self.child.stdin.as_mut().unwrap()
    }

    /// The next line of standard output.
    #[track_caller]
    pub fn line(&self) -> String {
        match self.stdout.recv_timeout(PATIENCE) {
            Ok(line) => line.trim_end().to_owned(),
            Err(_) => panic!("no line came; stderr:\n{}", self.stderr.try_iter().collect::<String>()),
        }
    }

    /// The next line of standard error.
    #[track_caller]
    pub fn error_line(&self) -> String {
        self.stderr.recv_timeout(PATIENCE).expect("no line came on stderr").trim_end().to_owned()
    }

    /// Closes standard input, waits for the end, and gives what has not been read yet.
    #[track_caller]
    pub fn finish(mut self) -> Output {
        drop(self.child.stdin.take());
        let (mut stdout, mut stderr) = (String::new(), String::new());
        let ended = drain(&self.stdout, &mut stdout) && drain(&self.stderr, &mut stderr);
        stderr.extend(self.stderr.try_iter());
        assert!(ended, "the process hangs after printing:\n{stdout}{stderr}");
        Output { stdout, stderr, status: self.child.wait().unwrap().code().unwrap_or(-1) }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn lines(stream: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let (mut stream, mut line) = (BufReader::new(stream), Vec::new());
        while stream.read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {
            let _ = sender.send(String::from_utf8_lossy(&line).into_owned());
            line.clear();
        }
    });
    receiver
}

/// Tells whether the stream ended.
fn drain(lines: &Receiver<String>, text: &mut String) -> bool {
    loop {
        match lines.recv_timeout(PATIENCE) {
            Ok(line) => text.push_str(&line),
            Err(why) => return why == RecvTimeoutError::Disconnected,
        }
    }
}

/// Sends a signal, such as `KILL`, to a process that the test has started.
#[track_caller]
pub fn signal(pid: u32, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -s {name} {pid}")]).status().unwrap().success());
}

/// A zombie counts as dead, because a container may never collect it.
pub fn is_alive(pid: u32) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output().unwrap().stdout;
    state.trim_ascii().first().is_some_and(|&state| state != b'Z')
}
