//! `config.toml`. Anything in it that is not understood is an error, never a default.

mod confirm;
mod credentials;
mod domain;
mod proxy;

use std::{
    env, fmt, fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Deserializer, de};

pub(crate) use self::confirm::Confirm;
pub(crate) use self::{
    credentials::{Credentials, SiteLogin},
    domain::{Domain, Place, runs_script},
    proxy::Proxy,
};
use crate::{Code, Error, Home, Result, decode};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[serde(deserialize_with = "shared")]
    pub policy: Arc<Policy>,
    #[serde(deserialize_with = "shared")]
    pub(crate) browser: Arc<BrowserSettings>,
}

fn shared<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Arc<T>, D::Error> {
    T::deserialize(deserializer).map(Arc::new)
}

/// For the browser that eref launches. Any other has its owner's settings.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct BrowserSettings {
    pub ignore_https_errors: bool,
    /// Whether Chromium runs in its sandbox, as it does if this is not set.
    pub sandbox: Option<bool>,
    pub proxy: Option<Proxy>,
    pub proxy_bypass: Vec<Domain>,
    pub http_credentials: Vec<SiteLogin>,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub(crate) allow_domains: Vec<Domain>,
    pub(crate) deny_domains: Vec<Domain>,
    pub(crate) confirm: Vec<Confirm>,
    pub evaluate: bool,
    pub allow_remote_evaluate: bool,
    pub(crate) upload_roots: Vec<Folder>,
    /// Whether an agent's tool may use `cookies` and `state`.
    pub(crate) expose_logins: bool,
    /// Whether all sessions work in one profile, so that a sign-in by one reaches the others.
    pub share_logins: bool,
    /// Whether an agent may read the clipboard of a browser that is on somebody's screen.
    pub(crate) expose_clipboard: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            allow_domains: Vec::new(),
            deny_domains: Vec::new(),
            confirm: Vec::new(),
            evaluate: true,
            allow_remote_evaluate: true,
            upload_roots: Vec::new(),
            expose_logins: false,
            share_logins: false,
            expose_clipboard: false,
        }
    }
}

/// An absolute path, which may be written from `~`.
#[derive(Debug)]
pub(crate) struct Folder(pub PathBuf);

impl<'de> Deserialize<'de> for Folder {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_string(deserializer, "a folder's path from / or ~/", |written| {
            Some(expand_tilde(Path::new(written))).filter(|path| path.is_absolute()).map(Self)
        })
    }
}

/// Reads a string with `parse`. Failing inside the visitor gives the error the line of the string
/// itself, where `try_from` would give that of the list around it.
pub(crate) fn parse_string<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    expected: &'static str,
    parse: fn(&str) -> Option<T>,
) -> Result<T, D::Error> {
    struct Parser<T>(&'static str, fn(&str) -> Option<T>);

    impl<T> de::Visitor<'_> for Parser<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(self.0)
        }

        fn visit_str<E: de::Error>(self, written: &str) -> Result<T, E> {
            self.1(written.trim()).ok_or_else(|| E::custom(format!("\"{written}\" is not {}", self.0)))
        }
    }

    deserializer.deserialize_str(Parser(expected, parse))
}

/// Like [`parse_string`], for a string that may hold a password: the error does not repeat it.
fn parse_secret<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    expected: &'static str,
    parse: fn(&str) -> Option<T>,
) -> Result<T, D::Error> {
    let written = String::deserialize(deserializer)?;
    parse(written.trim()).ok_or_else(|| de::Error::custom(format!("expected {expected}")))
}

pub(crate) fn expand_tilde(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.to_owned(),
    }
}

impl Config {
    /// The home's configuration; the defaults if it has no file.
    pub fn load(home: &Home) -> Result<Self> {
        let file = home.config_file();
        Self::from_bytes(&read(&file)?, &file)
    }

    pub(crate) fn from_bytes(bytes: &[u8], file: &Path) -> Result<Self> {
        let text = decode::text(bytes).map_err(|error| invalid(file.display(), &error.message))?.text;
        // TOML does not take a lone carriage return for a line end, and would hide a rule in a comment.
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        toml::from_str(&text).map_err(|error| {
            let at = error.span().map_or(0, |span| span.start);
            let number = text.bytes().take(at).filter(|&byte| byte == b'\n').count();
            let lookalike = text.lines().nth(number).and_then(lookalike_punctuation);
            let cause = match lookalike {
                Some((found, meant)) => format!("{found} stands where TOML needs {meant}"),
                None => without_credentials(error.message().trim_end_matches('.')),
            };
            invalid(format_args!("{} line {}", file.display(), number + 1), &cause)
        })
    }
}

/// The parser quotes a string that stands in the wrong place, and that may be an address with a password.
fn without_credentials(message: &str) -> String {
    match (message.find('"'), message.rfind('"').and_then(|end| message[..end].rfind('@'))) {
        (Some(quote), Some(at)) if quote < at => format!("{}***{}", &message[..=quote], &message[at..]),
        _ => message.to_owned(),
    }
}

/// The file's bytes; none if there is no such file. A link that leads nowhere was meant to be one.
pub(crate) fn read(file: &Path) -> Result<Vec<u8>> {
    match fs::read(file) {
        Ok(bytes) => Ok(bytes),
        Err(cause) if is_absent(&cause) && !file.is_symlink() => Ok(Vec::new()),
        Err(cause) => Err(invalid(file.display(), &format!("cannot read it: {cause}"))),
    }
}

fn is_absent(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

fn invalid(place: impl fmt::Display, cause: &str) -> Error {
    Error::new(Code::ConfigInvalid, format!("{place}: {cause}"), "Correct the file; nothing runs until then")
}

/// The first mark outside strings and comments that an input method or editor put in place of TOML's own.
fn lookalike_punctuation(line: &str) -> Option<(char, char)> {
    let outside_strings = line.split('"').step_by(2).flat_map(str::chars);
    outside_strings.take_while(|&c| c != '#').find_map(|found| {
        let meant = match found {
            '“' | '”' | '＂' | '‘' | '’' | '「' | '」' => '"',
            '，' | '、' => ',',
            '＝' => '=',
            '【' | '［' => '[',
            '】' | '］' => ']',
            _ => return None,
        };
        Some((found, meant))
    })
}

#[cfg(test)]
pub(crate) fn policy(rules: &str) -> Arc<Policy> {
    Config::from_bytes(format!("[policy]\n{rules}").as_bytes(), Path::new("config.toml")).unwrap().policy
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(bytes: &[u8]) -> Result<Config> {
        Config::from_bytes(bytes, Path::new("config.toml"))
    }

    #[test]
    fn a_mistake_is_an_error_with_its_line() {
        let mistakes = [
            "[polcy]\nevaluate = false",
            "deny_domains = []",
            "[policy]\n\ndeny_domain = []",
            "[policy]\nevaluate = \"no\"",
            "[policy]\nallow_domains = \"example.com\"",
            "[policy]\ndeny_domains = [\"https://example.com/\"]",
            "[policy]\ndeny_domains = [\"a.com, b.com\"]",
            "[policy]\ndeny_domains = [\"a.com，b.com\"]",
            "[policy]\ndeny_domains = [\"*example.com\"]",
            "[policy]\ndeny_domains = [\n  \"a.com\",\n  \"b.com:http\",\n]",
            "[policy]\ndeny_domains = [“example.com”]",
            "[policy]\nconfirm = [\"uplaod\"]",
            "[policy]\nconfirm = [{ action = \"click\", domain = \"a.com\" }]",
            "[policy]\nupload_roots = [\"files\"]",
            "[browser]\nproxy = \"proxy.example:3128:ada:moss\"",
            "[browser]\nhttp_credentials = \"https://ada:moss@a.example\"",
            "[browser]\nhttp_credentials = [\"https://a.example\"]",
        ];
        let messages = mistakes.map(|text| load(text.as_bytes()).unwrap_err().message);
        insta::assert_snapshot!(messages.join("\n"));
    }

    #[test]
    fn files_are_read_as_editors_save_them() {
        let text = "# 不允许运行脚本，请勿修改这个文件\r\n[policy]\r\nevaluate = false\r\n";
        let utf16: Vec<u8> = format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let gbk = encoding_rs::GBK.encode(text).0.into_owned();
        for bytes in [utf16, gbk, format!("\u{FEFF}{text}").into(), text.replace('\n', "").into()] {
            assert!(!load(&bytes).unwrap().policy.evaluate);
        }
    }

    #[test]
    #[cfg(unix)]
    fn only_a_missing_file_means_the_defaults() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        assert!(Config::load(&home).unwrap().policy.evaluate);
        std::os::unix::fs::symlink("moved.toml", home.config_file()).unwrap();
        assert_eq!(Config::load(&home).unwrap_err().code, Code::ConfigInvalid);
    }
}
