//! Page text made safe to print, and comparable.

use unicode_normalization::UnicodeNormalization;

/// Collapses white space, and drops icon-font glyphs and characters that print as nothing.
pub fn clean(text: &str) -> String {
    let mut cleaned = String::with_capacity(text.len());
    let mut gap = false;
    for c in text.chars().filter(|&c| !is_invisible(c)) {
        if c.is_whitespace() || c.is_control() || is_icon_glyph(c) {
            gap = !cleaned.is_empty();
        } else {
            if std::mem::take(&mut gap) {
                cleaned.push(' ');
            }
            cleaned.push(c);
        }
    }
    cleaned
}

fn is_icon_glyph(c: char) -> bool {
    matches!(c, '\u{E000}'..='\u{F8FF}' | '\u{F0000}'..)
}

/// Zero-width, direction and tag characters can carry text that a person does not see. Joiners stay,
/// since emoji and several scripts need them.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{AD}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}'
        | '\u{FEFF}' | '\u{E0000}'..='\u{E007F}')
}

/// Escapes whatever could end a name or value, start a line, or pass for an element.
pub fn escape(text: &str) -> String {
    escape_with(text, |c| matches!(c, ']' | '\\' | '"'))
}

/// Like [`escape`], and also escapes the characters that `special` picks.
pub fn escape_with(text: &str, special: impl Fn(char) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if special(c) || (c == '=' && ends_like_ref(&escaped)) {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') { ' ' } else { c });
    }
    escaped
}

fn ends_like_ref(text: &str) -> bool {
    let stem = text.trim_end_matches(|c: char| c.is_ascii_digit());
    stem.len() < text.len() && stem.ends_with('e')
}

/// Escapes text that will start a line, so that it cannot pass for a line of eref's own.
pub fn escape_line_start(escaped: String) -> String {
    const STARTS: [&str; 16] = [
        "! ",
        "+ ",
        "- ",
        "* ",
        "<dialog",
        "<iframe",
        "</dialog",
        "</iframe",
        "error ",
        "dialog ",
        "tab ",
        "download ",
        "note:",
        "step ",
        "stopped at ",
        "scrolled to ",
    ];
    let is_heading = escaped.starts_with('#') && escaped.trim_start_matches('#').starts_with(' ');
    let is_legacy = escaped.starts_with('[')
        && escaped[1..].starts_with(|c: char| c.is_ascii_lowercase())
        && escaped.contains(" \"");
    let is_own =
        escaped == "ok" || is_heading || is_legacy || STARTS.iter().any(|start| escaped.starts_with(start));
    if is_own { format!("\\{escaped}") } else { escaped }
}

/// `text` in double quotes, escaped and clipped to `width`.
pub fn quote(text: &str, width: usize) -> String {
    format!("\"{}\"", escape(&clip(text, width)))
}

/// Undoes [`escape`]. A backslash before any other character is itself.
pub fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let escaped =
            if c == '\\' { chars.next_if(|next| matches!(next, ']' | '\\' | '"' | '=')) } else { None };
        plain.push(escaped.unwrap_or(c));
    }
    plain
}

/// Wide characters say more and cost more, so they count double.
pub fn width(text: &str) -> usize {
    text.chars().map(char_width).sum()
}

fn char_width(c: char) -> usize {
    if c >= '\u{2E80}' { 2 } else { 1 }
}

/// At most `width` of `text`, ending in `…` where it is cut.
pub fn clip(text: &str, width: usize) -> String {
    let mut used = 0;
    for (at, c) in text.char_indices() {
        used += char_width(c);
        if used > width {
            // A cut word costs as many tokens as a whole one, and says less.
            let end = text[..at].rfind(' ').filter(|space| at - space < 12 && *space > at / 2).unwrap_or(at);
            return format!("{}…", text[..end].trim_end());
        }
    }
    text.to_owned()
}

/// The form in which texts are equal whatever their case, spacing and Unicode width.
pub fn fold_case(text: &str) -> String {
    if text.is_ascii() {
        return text.chars().filter(|c| !c.is_whitespace()).map(|c| c.to_ascii_lowercase()).collect();
    }
    text.nfkc().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase).collect()
}

/// Whether `asked` is `name` but for case, spacing, Unicode width, and hyphens written for spaces.
pub fn loosely_equal(asked: &str, name: &str) -> bool {
    if asked.is_ascii() && name.is_ascii() {
        let lower = |byte: u8| char::from(byte.to_ascii_lowercase());
        return spells(asked.bytes().map(lower), name.bytes().map(lower));
    }
    spells(asked.nfkc().flat_map(char::to_lowercase), name.nfkc().flat_map(char::to_lowercase))
}

fn spells(asked: impl Iterator<Item = char> + Clone, name: impl Iterator<Item = char>) -> bool {
    let (mut asked, mut name) = (asked.filter(|c| !c.is_whitespace()).peekable(), name.peekable());
    while let Some(c) = name.next() {
        if !c.is_whitespace() {
            if asked.next() != Some(c) {
                return false;
            }
        } else if name.peek() != Some(&'-') || asked.clone().nth(1) == Some('-') {
            asked.next_if_eq(&'-');
        }
    }
    asked.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleaning_drops_glyphs_and_hidden_characters() {
        assert_eq!(clean(" \u{f1f8} Delete\n\tall\u{200B}\u{E0041} "), "Delete all");
        assert_eq!(clean("👩\u{200D}🚀"), "👩\u{200D}🚀");
    }

    #[test]
    fn escaping_covers_brackets_quotes_and_refs() {
        insta::assert_snapshot!(escape("a] e5=button[\"x\\\"]\nb=1"), @r#"a\] e5\=button[\"x\\\"\] b=1"#);
    }

    #[test]
    fn clipping_prefers_word_ends_and_weighs_wide_characters() {
        assert_eq!(clip("the quick brown fox jumps", 18), "the quick brown…");
        assert_eq!(clip("一二三四五六", 8), "一二三四…");
    }

    #[test]
    fn loose_equality_is_never_by_substring() {
        for (asked, name) in
            [("sign-in", "Sign in"), ("ＯＫ", "ok"), ("提交", "提 交"), ("a---b", "A - B"), ("a-b", "A - B")]
        {
            assert!(loosely_equal(asked, name), "{asked} {name}");
        }
        for (asked, name) in [("Save", "Save all"), ("1", "-1"), ("-1", "1"), ("", "-")] {
            assert!(!loosely_equal(asked, name), "{asked} {name}");
        }
    }
}
