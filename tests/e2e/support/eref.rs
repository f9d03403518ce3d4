//! The real binary, with a home, a session and a working folder of the test's own.

use std::{
    ffi::{OsStr, OsString},
    fs,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{
        Arc, Once, OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use serde_json::Value;
use tempfile::TempDir;

use super::{Output, Running};

const BINARY: &str = env!("CARGO_BIN_EXE_eref");
/// What the shell that runs the tests must not pass on.
const CLEARED: [&str; 5] =
    ["EREF_SESSION", "EREF_IDLE_TIMEOUT", "EREF_MCP_TOKEN", "DISPLAY", "WAYLAND_DISPLAY"];

pub struct Eref {
    home: Arc<TestHome>,
    session: Option<String>,
    cwd: Arc<TempDir>,
    variables: Vec<(String, OsString)>,
}

impl Eref {
    /// A new home, whose daemon and browser end with the test. That takes seconds: prefer [`Eref::shared`].
    pub fn new() -> Self {
        Self::in_home(Arc::new(TestHome::new()), None)
    }

    /// A new session in the daemon that all tests share. Leave its configuration and its processes alone,
    /// and mind that cookies are shared across ports.
    pub fn shared() -> Self {
        static HOME: OnceLock<Arc<TestHome>> = OnceLock::new();
        static SESSIONS: AtomicUsize = AtomicUsize::new(1);
        let session = format!("test{}", SESSIONS.fetch_add(1, Ordering::Relaxed));
        Self::in_home(HOME.get_or_init(|| Arc::new(TestHome::new())).clone(), Some(session))
    }

    fn in_home(home: Arc<TestHome>, session: Option<String>) -> Self {
        // Otherwise one test would find the progress of the fetch in its output.
        static DRIVER: Once = Once::new();
        DRIVER.call_once(|| drop(eref_browser::setup::ensure_driver(&|_| {}).unwrap()));
        Self { home, session, cwd: Arc::new(temporary_folder()), variables: Vec::new() }
    }

    /// Another session with the same home, folder and variables. It is closed when dropped.
    pub fn session(&self, name: &str) -> Self {
        let (home, cwd, variables) = (self.home.clone(), self.cwd.clone(), self.variables.clone());
        Self { home, session: Some(name.to_owned()), cwd, variables }
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.variables.push((name.to_owned(), value.as_ref().to_owned()));
        self
    }

    /// Writes `config.toml`.
    pub fn config(self, toml: &str) -> Self {
        fs::write(self.home().join("config.toml"), toml).unwrap();
        self
    }

    pub fn home(&self) -> &Path {
        &self.home.folder
    }

    /// A file of the one agent that has written any.
    pub fn agents_file(&self, name: &str) -> PathBuf {
        fs::read_dir(self.home().join("output/agents")).unwrap().next().unwrap().unwrap().path().join(name)
    }

    /// The folder that commands run in.
    pub fn cwd(&self) -> &Path {
        self.cwd.path()
    }

    /// The process id of the latest daemon.
    #[track_caller]
    pub fn daemon_pid(&self) -> u32 {
        fs::read_to_string(self.home().join("run/daemon.pid")).unwrap().trim().parse().unwrap()
    }

    /// Any program, in this folder and environment. `EREF` holds the binary's path.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for name in CLEARED {
            command.env_remove(name);
        }
        command.current_dir(self.cwd()).env("EREF_HOME", self.home()).env("EREF", BINARY);
        command.envs(self.session.iter().map(|name| ("EREF_SESSION", name))).envs(self.variables.clone());
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(BINARY);
        command.args(args);
        command
    }

    pub fn spawn(&self, args: &[&str]) -> Running {
        Running::start(&mut self.command(args))
    }

    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Output {
        self.spawn(args).finish()
    }

    /// The reply of a command that must succeed, without its last line break.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        let output = self.run(args);
        assert!(output.status == 0, "eref {args:?} failed:\n{output}");
        output.stdout.trim_end_matches('\n').to_owned()
    }

    /// The reply of a command that must fail with the error `code`.
    #[track_caller]
    pub fn fails(&self, args: &[&str], code: &str) -> String {
        let output = self.run(args);
        let status = if code == "USAGE" { 2 } else { 1 };
        let failed = output.status == status && output.stderr.contains(&format!("error {code}: "));
        assert!(failed, "eref {args:?} should fail with {code}:\n{output}");
        output.stderr.trim_end_matches('\n').to_owned()
    }

    /// What the command prints under `--json`, whether it succeeds or not.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        let output = self.run(&[&["--json"], args].concat());
        let Ok(json) = serde_json::from_str(&output.stdout) else { panic!("not JSON:\n{output}") };
        json
    }

    /// The value of a script in the current page.
    #[track_caller]
    pub fn eval(&self, script: &str) -> Value {
        let mut reply = self.json(&["evaluate", script]);
        assert!(reply["ok"] == true, "{script} failed: {}", reply["text"]);
        reply["data"].take()
    }
}

impl Drop for Eref {
    fn drop(&mut self) {
        if self.session.is_some() && self.home().join("run/daemon.sock").exists() {
            let _ = self.command(&["close"]).output();
        }
    }
}

/// A folder that a watcher shuts down and removes once its pipe closes, which happens even if the
/// test process is killed or the value is a static one.
struct TestHome {
    folder: PathBuf,
    watcher: Child,
}

impl TestHome {
    fn new() -> Self {
        use std::os::unix::process::CommandExt;
        let folder = temporary_folder().keep();
        let watcher = Command::new("sh")
            .args(["-c", r#"read _; "$0" shutdown; chmod -R u+w "$EREF_HOME"; rm -rf "$EREF_HOME""#, BINARY])
            .env("EREF_HOME", &folder)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        Self { folder, watcher }
    }
}

impl Drop for TestHome {
    fn drop(&mut self) {
        // `wait` closes the pipe first.
        let _ = self.watcher.wait();
    }
}

/// Without links in its path, so that it equals what eref prints.
fn temporary_folder() -> TempDir {
    tempfile::Builder::new().prefix("eref-").tempdir_in(std::env::temp_dir().canonicalize().unwrap()).unwrap()
}
