//! Searching the whole page, folded parts and prose included.

use crate::{
    Page, Printed, Refs,
    lines::{self, Detail, Kind, Line},
    print::{Printer, label},
    text, tokens,
};

/// Room for the line that counts what was left out.
const FOOTNOTE_TOKENS: usize = 20;

/// The lines that hold all of `words`, each under its heading. Controls named so come before prose.
/// `openers` are the controls that open a shut part of the page which has them.
pub fn find(page: &Page, refs: &mut Refs, words: &[String], openers: &[usize], budget: usize) -> Printed {
    let words: Vec<String> =
        words.iter().flat_map(|word| word.split_whitespace()).map(text::fold_case).collect();
    let has_all = |nodes: &[usize]| {
        let content: String = nodes.iter().map(|&at| searchable(page, at)).collect();
        words.iter().all(|word| content.contains(word))
    };
    let lines = lines::whole(page, Detail { text: true, links: false });
    let mut hits: Vec<(bool, Line)> = Vec::new();
    for mut line in lines.iter().filter(|line| has_all(&line.nodes)).cloned() {
        let named: Vec<usize> =
            line.nodes.iter().copied().filter(|&at| page.node(at).is_control() && has_all(&[at])).collect();
        // A link that was asked for by name gets its ref.
        line.values.retain(|link| !named.contains(link));
        let keeps_line = named.is_empty() || line.kind != Kind::Content || line.record.is_some();
        hits.push((named.is_empty(), if keeps_line { line } else { Line::of(named) }));
    }

    let printer = Printer { page, urls: false, text: true };
    let total = hits.len();
    let widest = refs.issued() + (budget / 4) as u32;
    let mut left = budget.saturating_sub(FOOTNOTE_TOKENS * (1 + 2 * openers.len()));
    hits.sort_by_key(|(is_prose, _)| *is_prose);
    let fit = hits.iter().take_while(|(_, line)| {
        let draft =
            heading_line(page, line).unwrap_or_default() + "\n" + &printer.line(line, &mut |_| widest) + "\n";
        let cost = if total <= 3 && draft.len() < 400 { draft.len() } else { tokens::count(&draft) };
        left.checked_sub(cost).map(|rest| left = rest).is_some()
    });
    hits.truncate(fit.count());
    hits.sort_by_key(|(_, line)| line.first());

    let (mut out, mut elements, mut under) = (Vec::new(), Vec::new(), None);
    for (_, line) in &hits {
        let heading = page.headings_over(line.first()).next();
        if heading != std::mem::replace(&mut under, heading) && line.kind != Kind::Heading {
            out.extend(heading_line(page, line));
        }
        out.push(printer.line(line, &mut |at| {
            elements.push((at, refs.number(page, at)));
            elements[elements.len() - 1].1
        }));
    }
    // Beside several visible matches, one more that is hidden is seldom the one that was meant.
    for &opener in openers.iter().filter(|_| total < 2) {
        elements.push((opener, refs.number(page, opener)));
        out.push(format!(
            "note: {}hidden until you open e{}={}",
            if total == 0 { "" } else { "another match is " },
            elements[elements.len() - 1].1,
            label(page, opener)
        ));
    }
    match total - hits.len() {
        _ if out.is_empty() && total == 0 => out.push("no match".into()),
        0 => {}
        more => out.push(format!("note: {more} more matches; add a word to narrow them")),
    }
    Printed { text: out.join("\n"), elements }
}

fn heading_line(page: &Page, line: &Line) -> Option<String> {
    let heading = page.headings_over(line.first()).next()?;
    Some(format!("# {}", text::escape(&text::clip(&page.text_of(page.subtree(heading)), 50))))
}

/// A node's words. A search field answers to "search" in any language, by its role.
fn searchable(page: &Page, at: usize) -> String {
    let node = page.node(at);
    if node.is_text() {
        return text::fold_case(&node.name);
    }
    let in_search = node.is_field() && page.ancestors(at).any(|up| page.node(up).role == "search");
    let role = if in_search || node.details().aria == "searchbox" { "search" } else { "" };
    let held = if node.is_frame_for_content() { String::new() } else { page.text_of(page.subtree(at)) };
    text::fold_case(
        &[&node.name, node.value(), &node.details().options.join("\0"), &held, role, ""].join("\0"),
    )
}
