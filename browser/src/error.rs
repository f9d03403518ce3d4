//! Failures: a stable code, what happened, and what to do next.

use std::fmt;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Programs match on these, so a code keeps its name and meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    Usage,
    RefUnknown,
    RefStale,
    TargetNotFound,
    TargetAmbiguous,
    ElementCovered,
    ElementDisabled,
    ElementUnsuitable,
    OptionNotFound,
    ValueRejected,
    DialogOpen,
    NoDialog,
    NoPage,
    NavigationFailed,
    WouldResend,
    ScriptFailed,
    Timeout,
    Cancelled,
    PolicyBlocked,
    ApprovalRequired,
    ApprovalDenied,
    InputTooLarge,
    LimitReached,
    ConfigInvalid,
    FileFailed,
    CheckFailed,
    RowsFailed,
    SecretRefused,
    SetupIncomplete,
    NoDisplay,
    WindowReleased,
    Unauthorized,
    Unsupported,
    ConnectionFailed,
    BrowserCrashed,
    BrowserFailed,
    BrowserNoCapableClient,
    BrowserRemoteEvaluateBlocked,
    BrowserRemoteUploadNotSupported,
    Internal,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Error {
    pub code: Code,
    /// What happened, as a sentence without its full stop.
    pub message: String,
    /// What to do next, likewise.
    pub hint: String,
    /// Snapshot lines that help with the next step, such as the candidates for an ambiguous target.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { code, message: one_line(message.into()), hint: one_line(hint.into()), detail: String::new() }
    }

    pub fn usage(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(Code::Usage, message, hint)
    }

    /// A failed file operation; `doing` reads like "write /tmp/a.png".
    pub fn file(doing: impl fmt::Display, cause: &std::io::Error) -> Self {
        use std::io::ErrorKind::*;
        let hint = match cause.kind() {
            NotFound => "Check the path",
            StorageFull | QuotaExceeded => "Free some disk space and try again",
            PermissionDenied | ReadOnlyFilesystem => "Check its permissions, or use a writable folder",
            _ => "Check the path and try again",
        };
        Self::new(Code::FileFailed, format!("cannot {doing}: {cause}"), hint)
    }

    pub fn with_detail(self, detail: impl Into<String>) -> Self {
        Self { detail: detail.into(), ..self }
    }

    pub fn exit_status(&self) -> u8 {
        if self.code == Code::Usage { 2 } else { 1 }
    }
}

/// Messages quote pages and files, which must not be able to start a line of their own.
fn one_line(text: String) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ")
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error {}: {}. {}.", self.code, self.message, self.hint)?;
        if !self.detail.is_empty() {
            write!(f, "\n{}", self.detail)?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}
