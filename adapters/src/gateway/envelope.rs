//! A reply as the model gets it: within the gateway's size cap, and marked as untrusted.

use eref_browser::{Code, Error, Image, Result};
use serde::Serialize;
use serde_json::json;

use super::link::Link;

/// The gateway's cap for the smallest models. Past it, it would cut off the closing marker.
const CAP: usize = 16_000;
/// Room for the markers, the notice and [`CUT`].
const MARGIN: usize = 1200;
const CUT: &str =
    "… cut to fit the gateway's limit. Ask for a part: `snapshot @eN`, `find WORDS` or `text --page N`";

#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "lowercase", rename_all_fields = "camelCase")]
pub enum Block {
    Text { text: String },
    Image { mime_type: String, data: String },
}

impl From<Image> for Block {
    fn from(image: Image) -> Self {
        Block::Image { mime_type: image.mime_type, data: image.base64 }
    }
}

/// Wraps page content. `notice` adds the gateway's warning to the model.
pub async fn seal(link: &Link, text: &str, notice: bool) -> Result<String> {
    let text = disarm_media_lines(text);
    let mut room = CAP - MARGIN;
    loop {
        let wrapped: String =
            link.ask("wrap", json!({"text": fit(&text, room), "notice": notice})).await.map_err(|cause| {
                let message = format!("the action ran, but the gateway cannot wrap its reply: {cause}");
                Error::new(Code::Internal, message, "Use the browser tool")
            })?;
        // Wrapping replaces forged markers with longer text.
        if weight(&wrapped) <= CAP || room == 0 {
            return Ok(wrapped);
        }
        room = room * 3 / 4;
    }
}

/// The gateway sends the file that a line starting with `MEDIA:` names.
fn disarm_media_lines(text: &str) -> String {
    let disarm = |line: &str| {
        let start = line.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}').get(..6);
        let is_directive = start.is_some_and(|start| start.eq_ignore_ascii_case("media:"));
        if is_directive { format!("\\{line}") } else { line.to_owned() }
    };
    text.split_inclusive(['\n', '\r', '\u{2028}', '\u{2029}']).map(disarm).collect()
}

fn fit(text: &str, room: usize) -> String {
    let mut used = 0;
    let overflow = text.char_indices().find(|&(_, c)| {
        used += weight_of(c);
        used > room
    });
    let Some((end, _)) = overflow else { return text.to_owned() };
    let end = text[..end].rfind('\n').filter(|&line_end| line_end > end / 2).unwrap_or(end);
    // A batch reports its failure last, and that must not be what is lost.
    let error = text[end..].lines().find(|line| line.starts_with("error "));
    let error = error.map(|line| format!("\n{}", eref_snapshots::text::clip(line, 120))).unwrap_or_default();
    format!("{}\n{CUT}{error}", &text[..end])
}

fn weight(text: &str) -> usize {
    text.chars().map(weight_of).sum()
}

/// At least what the gateway counts, which weighs a character by the tokens that it may take.
fn weight_of(c: char) -> usize {
    match u32::from(c) {
        ..0x2c7 | 0x370..0x1100 | 0x2000..0x2e80 if c != '·' => 1,
        0x3000..=0x30ff | 0x4e00..=0x9fa5 | 0xac00..=0xd7af | 0xff01..=0xff9f => 4,
        _ => 16,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_text_is_cut_at_a_line_and_keeps_its_error() {
        assert_eq!(fit("e1=button[提交]", 100), "e1=button[提交]");
        let text = format!("{}error TIMEOUT: too slow. Wait.", "e1=button[提交]\n".repeat(50));
        assert_eq!(
            fit(&text, 50),
            format!("e1=button[提交]\ne1=button[提交]\n{CUT}\nerror TIMEOUT: too slow. Wait.")
        );
        assert_eq!(fit(&"字".repeat(50), 8), format!("字字\n{CUT}"));
    }

    #[test]
    fn no_line_can_ask_for_a_file() {
        assert_eq!(disarm_media_lines("a\n  Media: /x\nsee MEDIA:/y"), "a\n\\  Media: /x\nsee MEDIA:/y");
    }
}
