//! The `legacy` format: whole, unfolded, and with no numbers.

use std::ops::Range;

use crate::{Page, header, state, text};

/// One `[button "提交"]` line for each control, heading and alert in `range`; with `prose`, for all text.
pub fn legacy(page: &Page, range: Range<usize>, prose: bool) -> String {
    let mut out = vec![header(&page.title, &page.url)];
    for at in range {
        let node = page.node(at);
        let name = match &*node.role {
            _ if node.is_control() => node.name.to_string(),
            "heading" | "alert" => page.text_of(page.subtree(at)),
            "text" if prose && page.owner(at).is_none() && !page.is_in_heading(at) => node.name.to_string(),
            _ => continue,
        };
        out.push(format!("[{} \"{}\"]{}", node.role, text::escape(&name), state(page, at)));
    }
    out.join("\n")
}
