//! Where a secret's value comes from, and the code that a TOTP key gives.

use std::{
    process::Stdio,
    time::{Duration, SystemTime},
};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::process::Command;
use totp_rs::{Algorithm, TOTP};

use super::{Secret, keychain};
use crate::{Code, Error, Result, caller::Questions, hiding};

const LONGEST_VALUE: usize = 4096;
/// A password manager may ask a person first.
const COMMAND_TIME: Duration = Duration::from_secs(60);
/// A code with less time left might lapse on its way.
const LEAST_CODE_SECONDS: u64 = 5;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The value itself, in a file that only the user can read.
    File(String),
    /// By its account.
    Keychain(String),
    /// The first line that this prints, run by the system's shell.
    Command(String),
    /// A variable of the daemon or the gateway.
    Environment(String),
    /// The gateway resolves it, from the setting of the same name in the plugin's `secrets`.
    Gateway,
}

impl Source {
    pub(super) fn forget(&self) {
        if let Source::Keychain(account) = self {
            keychain::remove(account);
        }
    }

    /// A failure tells no more than its kind, as what a command prints may be the value.
    async fn read(&self, name: &str, host: &dyn Questions) -> Result<String, String> {
        match self.clone() {
            Source::File(value) => Ok(value),
            Source::Keychain(account) => {
                let read = tokio::task::spawn_blocking(move || keychain::read(&account).ok()).await;
                read.ok().flatten().ok_or("the keychain is locked, or no longer has it".into())
            }
            Source::Environment(name) => std::env::var(&name)
                .map_err(|_| format!("{name} was not set when eref's daemon or the gateway started")),
            Source::Gateway => host.secret(name).await.ok_or_else(|| {
                format!("no gateway has given a value for plugins.entries.eref.config.secrets.{name}")
            }),
            Source::Command(line) => {
                let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("sh", "-c") };
                let mut command = Command::new(shell);
                let output = command.args([flag, &line]).stdin(Stdio::null()).kill_on_drop(true).output();
                match tokio::time::timeout(COMMAND_TIME, output).await {
                    Ok(Ok(output)) if output.status.success() => {
                        Ok(String::from_utf8_lossy(&output.stdout).lines().next().unwrap_or_default().into())
                    }
                    Ok(Ok(output)) => Err(format!("its command ended with {}", output.status)),
                    _ => Err("its command gave no answer".into()),
                }
            }
        }
    }
}

pub(super) fn check(value: &str, is_key: bool) -> Result<()> {
    let (what, hint) = match () {
        _ if value.is_empty() => ("the value is empty", "Give it on standard input"),
        _ if value.len() > LONGEST_VALUE || value.contains('\n') => {
            ("the value is over 4096 bytes, or has several lines", "Give the secret alone")
        }
        _ if is_key && generator(value).is_none() => {
            ("the value is no TOTP key", "Give the key in base32, or its otpauth:// address")
        }
        _ => return Ok(()),
    };
    Err(Error::usage(what, hint))
}

/// Sites write a key in groups, in either case, and shorter than the standard asks.
fn generator(key: &str) -> Option<TOTP> {
    if key.starts_with("otpauth:") {
        return TOTP::from_url_unchecked(key)
            .ok()
            .filter(|totp| totp.step > LEAST_CODE_SECONDS && (6..=9).contains(&totp.digits));
    }
    let bytes = totp_rs::Secret::Encoded(key.replace([' ', '-', '='], "").to_uppercase()).to_bytes().ok();
    bytes
        .filter(|bytes| bytes.len() >= 10)
        .map(|bytes| TOTP::new_unchecked(Algorithm::SHA1, 6, 1, 30, bytes, None, String::new()))
}

impl Secret {
    /// What to enter now. From here on, it is hidden wherever a page shows it.
    pub(crate) async fn value(&self, name: &str, host: &dyn Questions) -> Result<String> {
        let unusable = |why: String| {
            Error::new(
                Code::SecretRefused,
                format!("the secret {name} cannot be read: {why}"),
                "Ask the user to set it again",
            )
        };
        let value = self.source.read(name, host).await.map_err(unusable)?;
        check(&value, self.totp).map_err(|error| unusable(error.message))?;
        let value = match generator(&value).filter(|_| self.totp) {
            Some(totp) => fresh_code(&totp).await,
            None => value,
        };
        hiding::begin(&value, self.totp);
        Ok(value)
    }
}

/// Waits for the next code if this one is about to lapse, or has been entered already: a site takes each once.
async fn fresh_code(totp: &TOTP) -> String {
    static USED: Mutex<Vec<String>> = Mutex::new(Vec::new());
    loop {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let (code, left) = (totp.generate(now), totp.step - now % totp.step);
        if left >= LEAST_CODE_SECONDS && !USED.lock().contains(&code) {
            let mut used = USED.lock();
            used.insert(0, code.clone());
            used.truncate(64);
            return code;
        }
        tokio::time::sleep(Duration::from_secs(left)).await;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_key_is_read_as_sites_write_it() {
        // The test vector of RFC 6238, cut to six digits.
        let key = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";
        for written in
            [key, "gezd gnbv gy3t qojq gezd gnbv gy3t qojq", &format!("otpauth://totp/shop:ada?secret={key}")]
        {
            assert_eq!(super::generator(written).unwrap().generate(59), "287082", "{written}");
        }
        assert!(super::generator("hunter2!").is_none());
    }
}
