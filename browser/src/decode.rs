//! Text files as people save them.

use std::{fs, path::Path};

use chardetng::EncodingDetector;
use encoding_rs::{Encoding, GB18030, UTF_16BE, UTF_16LE};

use crate::{Code, Error, Result};

/// A file's text, without its byte order mark. Line ends are as they were.
#[derive(Clone, Debug, PartialEq)]
pub struct Decoded {
    pub text: String,
    encoding: &'static Encoding,
}

/// Reads the file at `path` with [`text`]. An error names the file.
pub fn file(path: &Path) -> Result<Decoded> {
    let bytes = fs::read(path).map_err(|cause| Error::file(format!("read {}", path.display()), &cause))?;
    text(&bytes)
        .map_err(|error| Error::new(error.code, format!("{}: {}", path.display(), error.message), error.hint))
}

/// Reads `bytes` as a browser reads a page from a Chinese site that declares no encoding.
pub fn text(bytes: &[u8]) -> Result<Decoded> {
    let mut detector = EncodingDetector::new();
    detector.feed(bytes, true);
    let (text, encoding, is_damaged) = detector.guess(Some(b"cn"), true).decode(bytes);
    let cause = match () {
        _ if text.contains('\0') => {
            "the file holds NUL bytes: it is not text, or lacks a byte order mark".into()
        }
        _ if is_damaged => format!("the text is damaged or cut short, if it is {}", encoding.name()),
        _ => return Ok(Decoded { text: text.into_owned(), encoding }),
    };
    Err(Error::new(Code::FileFailed, cause, "Save it as UTF-8 text"))
}

impl Decoded {
    /// `new` as the file stores text, given the `bytes` that it holds now. Fails if any other byte would change.
    pub fn encode(&self, new: &str, bytes: &[u8]) -> Result<Vec<u8>> {
        let (mark, body) = bytes.split_at(Encoding::for_bom(bytes).map_or(0, |(_, length)| length));
        // What is read as GBK may hold the characters that only GB 18030 can write.
        let exact =
            [self.encoding, GB18030].into_iter().find(|it| spell(it, &self.text).as_deref() == Some(body));
        exact.and_then(|encoding| Some([mark, &spell(encoding, new)?].concat())).ok_or_else(|| {
            let message = format!("it cannot be written back exactly in {}", self.encoding.name());
            Error::new(Code::FileFailed, message, "Save it as UTF-8 text")
        })
    }
}

/// `encoding_rs` reads UTF-16, but does not write it.
fn spell(encoding: &'static Encoding, text: &str) -> Option<Vec<u8>> {
    if encoding == UTF_16LE {
        Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect())
    } else if encoding == UTF_16BE {
        Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect())
    } else {
        let (bytes, _, is_lossy) = encoding.encode(text);
        (!is_lossy).then(|| bytes.into_owned())
    }
}

#[cfg(test)]
mod tests {
    use encoding_rs::{GBK, UTF_8, WINDOWS_1252};

    use super::*;

    #[test]
    fn every_encoding_is_read_and_written_back() {
        let samples =
            ["click button-提交\r\n", "fill input-用户名 张三\nclick link-退出", "# 是\nback", "back\n"];
        let encodings =
            [(UTF_8, ""), (UTF_8, "\u{FEFF}"), (UTF_16LE, "\u{FEFF}"), (UTF_16BE, "\u{FEFF}"), (GBK, "")];
        let files = samples.into_iter().flat_map(|sample| encodings.map(|encoding| (sample, encoding)));
        let others = [
            ("fill input-姓名 王𠮷", (GB18030, "")),
            ("click button-Télécharger le résumé", (WINDOWS_1252, "")),
        ];
        for (sample, (encoding, mark)) in files.chain(others) {
            let saved = |text: &str| spell(encoding, &format!("{mark}{text}")).unwrap();
            let decoded = text(&saved(sample)).unwrap();
            assert_eq!(decoded.text, sample, "{}", encoding.name());
            let edited = sample.replace('-', "[");
            assert_eq!(decoded.encode(&edited, &saved(sample)).unwrap(), saved(&edited));
        }
    }

    #[test]
    fn anything_else_is_refused_with_its_cause() {
        let files: [&[u8]; 4] = [
            b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
            b"\xFF\xFEa\0b",
            b"\xFF\xFE\0\0a\0\0\0",
            b"\xEF\xBB\xBFback \xE6",
        ];
        insta::assert_snapshot!(files.map(|bytes| text(bytes).unwrap_err().message).join("\n"));
    }
}
