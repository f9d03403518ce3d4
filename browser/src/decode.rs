//! Text files as people save them.

use std::{fs, path::Path};

use chardetng::EncodingDetector;
use encoding_rs::{GB18030, GBK, UTF_8, UTF_16BE, UTF_16LE};

use crate::{Code, Error, Result};

/// A file's text, without its byte order mark. Line ends are as they were.
#[derive(Clone, Debug, PartialEq)]
pub struct Decoded {
    pub text: String,
    encoding: &'static encoding_rs::Encoding,
    has_mark: bool,
}

impl Decoded {
    /// The encoding's name, such as `UTF-8`.
    pub fn encoding(&self) -> &'static str {
        self.encoding.name()
    }

    /// `text` as this file stores it, or `None` if its encoding cannot.
    pub fn encode(&self, text: &str) -> Option<Vec<u8>> {
        let marked = if self.has_mark { format!("\u{FEFF}{text}") } else { text.to_owned() };
        if self.encoding == UTF_16LE {
            Some(marked.encode_utf16().flat_map(u16::to_le_bytes).collect())
        } else if self.encoding == UTF_16BE {
            Some(marked.encode_utf16().flat_map(u16::to_be_bytes).collect())
        } else {
            let (bytes, _, is_lossy) = self.encoding.encode(&marked);
            (!is_lossy).then(|| bytes.into_owned())
        }
    }
}

/// Reads the file at `path` with [`text`]. An error names the file.
pub fn file(path: &Path) -> Result<Decoded> {
    let bytes = fs::read(path).map_err(|cause| Error::file(format!("read {}", path.display()), &cause))?;
    text(&bytes)
        .map_err(|error| Error::new(error.code, format!("{}: {}", path.display(), error.message), error.hint))
}

/// Reads UTF-8, UTF-16 or GBK, with or without a byte order mark.
pub fn text(bytes: &[u8]) -> Result<Decoded> {
    if bytes.starts_with(b"\xFF\xFE\0\0") || bytes.starts_with(b"\0\0\xFE\xFF") {
        return Err(unreadable("the text is in UTF-32"));
    }
    let (encoding, mark) = match encoding_rs::Encoding::for_bom(bytes) {
        Some(marked) => marked,
        None => (guess(bytes)?, 0),
    };
    let Some(text) = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]) else {
        return Err(if encoding == UTF_8 {
            damaged_utf8(bytes)
        } else {
            unreadable(format!("the text is {}, but damaged or cut short", encoding.name()))
        });
    };
    if text.contains('\0') {
        return Err(unreadable("the file holds NUL bytes, so it is not text"));
    }
    Ok(Decoded { text: text.into_owned(), encoding, has_mark: mark > 0 })
}

fn guess(bytes: &[u8]) -> Result<&'static encoding_rs::Encoding> {
    if bytes.contains(&0) {
        // ASCII in UTF-16 has a zero in every other byte.
        let zeros = |first| bytes.iter().skip(first).step_by(2).filter(|&&byte| byte == 0).count();
        let (even, odd) = (zeros(0), zeros(1));
        return match even.max(odd) >= (bytes.len() / 16).max(2) && even.min(odd) * 4 <= even.max(odd) {
            true if odd > even => Ok(UTF_16LE),
            true => Ok(UTF_16BE),
            false => Ok(UTF_8),
        };
    }
    if str::from_utf8(bytes).is_ok() || is_mostly_utf8(bytes) {
        return Ok(UTF_8);
    }
    let mut detector = EncodingDetector::new();
    detector.feed(bytes, true);
    let likely = detector.guess(None, false);
    // A few Chinese words are valid in many encodings, and are often taken for another.
    if likely == GBK || (detector.guess(Some(b"cn"), false) == GBK && is_everyday_chinese(bytes)) {
        // GB 18030 extends GBK, but spells the euro sign differently.
        let is_plain_gbk = GBK.encode(&GBK.decode_without_bom_handling(bytes).0).0 == bytes;
        return Ok(if is_plain_gbk { GBK } else { GB18030 });
    }
    Err(unreadable(format!("the text is not UTF-8, UTF-16 or GBK (it may be {})", likely.name())))
}

/// Chinese text in UTF-8 with a stray byte is often valid GBK, and would be read as nonsense.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut wide, mut broken) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        wide += chunk.valid().chars().filter(|c| c.len_utf8() > 2).count();
        broken += usize::from(!chunk.invalid().is_empty());
    }
    wide > broken * 2
}

/// Almost any bytes spell rare GBK characters. The everyday ones are pairs of high bytes.
fn is_everyday_chinese(bytes: &[u8]) -> bool {
    let runs = || bytes.split(u8::is_ascii).filter(|run| !run.is_empty());
    let is_everyday = |run: &&[u8]| run.len().is_multiple_of(2) && run.iter().all(|&byte| byte > 0xA0);
    runs().filter(is_everyday).count() * 2 > runs().count()
}

fn damaged_utf8(bytes: &[u8]) -> Error {
    if bytes.contains(&0) {
        return unreadable("the file holds NUL bytes, so it is not text");
    }
    let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    unreadable(format!(
        "line {} has bytes that are not UTF-8, unlike the rest",
        valid.matches('\n').count() + 1
    ))
}

fn unreadable(cause: impl Into<String>) -> Error {
    Error::new(Code::FileFailed, cause, "Save it as UTF-8 text")
}

#[cfg(test)]
mod tests {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1252};

    use super::*;

    #[test]
    fn every_encoding_is_read_and_written_back() {
        for sample in
            ["click button-提交\r\n", "fill input-用户名 张三\nclick link-退出", "# 是\nback", "back\n"]
        {
            for (encoding, has_mark) in [
                (UTF_8, false),
                (UTF_8, true),
                (UTF_16LE, true),
                (UTF_16BE, true),
                (UTF_16LE, false),
                (UTF_16BE, false),
                (GBK, false),
            ] {
                let bytes = Decoded { text: String::new(), encoding, has_mark }.encode(sample).unwrap();
                let decoded = text(&bytes).unwrap();
                assert_eq!(decoded.text, sample, "{}", encoding.name());
                assert_eq!(decoded.encode(&decoded.text).unwrap(), bytes);
            }
        }
    }

    #[test]
    fn anything_else_is_refused_with_its_cause() {
        let files = [
            b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR".to_vec(),
            b"\xFF\xFEa\0b".to_vec(),
            b"\xFF\xFE\0\0a\0\0\0".to_vec(),
            ["提交订单\n确认".as_bytes(), b"\xE6"].concat(),
            WINDOWS_1252.encode("click button-Télécharger").0.into(),
            SHIFT_JIS.encode("click button-ログインしてください").0.into(),
        ];
        insta::assert_snapshot!(files.map(|bytes| text(&bytes).unwrap_err().message).join("\n"));
    }
}
