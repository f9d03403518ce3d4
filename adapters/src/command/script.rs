//! Where unquoted JavaScript ends.

use super::{call, split::starts_comment};

/// The length of the script that starts `text`: up to a `;`, line break or flag that is outside its
/// brackets, strings and patterns. Fails with the bracket or quote that is never closed.
pub(super) fn length(text: &str) -> Result<usize, char> {
    let mut open = Vec::new();
    let mut previous = ' ';
    let mut chars = text.chars();
    loop {
        let rest = chars.as_str();
        let so_far = &text[..text.len() - rest.len()];
        let Some(c) = chars.next() else {
            return open.last().map_or(Ok(text.trim_end().len()), |&opener| Err(opener));
        };
        let after = chars.as_str();
        match (open.last().copied(), c) {
            (Some('"' | '\'' | '`'), '\\') => drop(chars.next()),
            (Some(quote @ ('"' | '\'' | '`')), _) if c == quote => drop(open.pop()),
            (Some(quote @ ('"' | '\'')), '\n' | '\r') => return Err(quote),
            (Some('`'), '$') if after.starts_with('{') => open.extend(chars.next()),
            (Some('"' | '\'' | '`'), _) => {}
            (None, ';' | '\n' | '\r') => return Ok(so_far.trim_end().len()),
            (None, ' ' | '\t') if starts_comment(after) || starts_flag(after) => {
                return Ok(so_far.trim_end().len());
            }
            (_, '/') if after.starts_with('/') => {
                chars = after[after.find(['\n', '\r']).unwrap_or(after.len())..].chars();
            }
            (_, '/') if after.starts_with('*') => {
                chars = after.split_once("*/").map_or("", |(_, rest)| rest).chars()
            }
            (_, '/') if " (,=:[!&|?{;>".contains(previous) || so_far.trim_end().ends_with("return") => {
                chars = after_pattern(after).chars();
            }
            (_, '"' | '\'' | '`' | '(' | '[' | '{') => open.push(c),
            (_, ')' | ']' | '}') => drop(open.pop()),
            _ => {}
        }
        if !c.is_whitespace() {
            previous = c;
        }
    }
}

fn starts_flag(text: &str) -> bool {
    text.starts_with("--")
        && text.split([' ', '\t', ';', '\n', '\r']).next().is_some_and(call::is_script_flag)
}

/// What follows the regular expression whose opening slash has just been read.
fn after_pattern(text: &str) -> &str {
    let mut in_class = false;
    let mut chars = text.chars();
    while !chars.as_str().starts_with(['\n', '\r']) {
        match chars.next() {
            Some('\\') => drop(chars.next()),
            Some(bracket @ ('[' | ']')) => in_class = bracket == '[',
            Some('/') if !in_class => break,
            None => break,
            _ => {}
        }
    }
    chars.as_str()
}
