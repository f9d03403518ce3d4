//! Searching the whole page, folded parts and prose included.

use crate::{
    Flags, Page, Printed, Refs,
    lines::{self, Detail, Kind, Line},
    names,
    print::{Printer, label},
    text, tokens,
};

/// Room for the line that counts what was left out.
const FOOTNOTE_TOKENS: usize = 20;
const LINES_UNDER_HEADING: usize = 5;

/// The lines that hold all of `words`, each under its heading. Controls named so come before prose.
/// `openers` are the controls that open a shut part of the page which has them.
pub fn find(page: &Page, refs: &mut Refs, words: &[String], openers: &[usize], budget: usize) -> Printed {
    let lines = lines::whole(page, Detail { text: true, links: false });
    let has_all = matcher(page, words, &lines);
    let mut hits: Vec<(bool, Line)> = Vec::new();
    for mut line in lines.iter().filter(|line| has_all(&line.nodes)).cloned() {
        let named: Vec<usize> =
            line.nodes.iter().copied().filter(|&at| page.node(at).is_control() && has_all(&[at])).collect();
        // A link that was asked for by name gets its ref.
        line.values.retain(|link| !named.contains(link));
        let keeps_line = named.is_empty() || line.kind != Kind::Content || line.record.is_some();
        hits.push((named.is_empty(), if keeps_line { line } else { Line::of(named) }));
    }

    // What a heading announces is what was looked for.
    if let [(_, heading @ Line { kind: Kind::Heading, .. })] = &hits[..] {
        let under = lines.iter().filter(|line| line.first() > heading.last());
        let under: Vec<Line> =
            under.take_while(|line| line.kind != Kind::Heading).take(LINES_UNDER_HEADING).cloned().collect();
        hits.extend(under.into_iter().map(|line| (true, line)));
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
        if line.kind == Kind::Heading {
            under = page.ancestors(line.first()).find(|&up| page.node(up).is_heading());
        } else if heading != std::mem::replace(&mut under, heading) {
            out.extend(heading_line(page, line));
        }
        out.push(printer.line(line, &mut |at| {
            elements.push((at, refs.number(page, at)));
            elements[elements.len() - 1].1
        }));
    }
    // Beside several visible matches, one more that is hidden is seldom the one that was meant. Nor is a control that
    // has the words itself the way to more of them.
    for &opener in openers.iter().filter(|&&opener| total < 2 && !has_all(&[opener])) {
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
    out.extend(page.notes_on_undrawn_rows(page.all()).filter(|_| total == 0));
    Printed { text: out.join("\n"), elements }
}

/// Whether the page's text or a control's name has these whole words, whatever their case and spacing. With `since`,
/// only where it did not have them in that reading. What a field holds never counts.
pub fn shows(page: &Page, words: &str, since: Option<&Page>) -> bool {
    let fold = |words: &str| text::clean(words).to_lowercase();
    let words = fold(words);
    let is_new = |at: usize| {
        let node = page.node(at);
        let is_same = |old: &Page, was: usize| {
            (&old.node(was).name, old.node(was).details().writes) == (&node.name, node.details().writes)
        };
        since.is_none_or(|old| !old.sayers_of(page.key(at)).iter().any(|&was| is_same(old, was)))
    };
    let is_in_field = |at: usize| page.owner(at).is_some_and(|owner| page.node(owner).is(Flags::TAKES_TEXT));
    let texts: Vec<usize> = page.all().filter(|&at| page.node(at).is_text() && !is_in_field(at)).collect();
    // The words may run over several texts. They are new if they cannot be had from the old ones alone.
    let count = |texts: &mut dyn Iterator<Item = usize>| names::count_words(&fold(&page.join(texts)), &words);
    count(&mut texts.iter().copied()) > count(&mut texts.iter().copied().filter(|&at| !is_new(at)))
        || page.controls(page.all()).any(|at| {
            is_new(at) && page.subtree(at).len() == 1 && names::has_words(&fold(&page.node(at).name), &words)
        })
}

pub fn has_match(page: &Page, words: &[String]) -> bool {
    let lines = lines::whole(page, Detail { text: true, links: false });
    let has_all = matcher(page, words, &lines);
    lines.iter().any(|line| has_all(&line.nodes))
}

/// A test of whether some nodes have all of `words` between them. If no line has, a word may also be a control's
/// role, as a snapshot prints it.
fn matcher<'a>(page: &'a Page, words: &[String], lines: &[Line]) -> impl Fn(&[usize]) -> bool + use<'a> {
    let words: Vec<String> =
        words.iter().flat_map(|word| word.split_whitespace()).map(text::fold_case).collect();
    let is_role = |nodes: &[usize], word: &str| {
        nodes.iter().any(|&at| page.node(at).is_control() && page.node(at).role == word)
    };
    let has_all = move |nodes: &[usize], with_roles: bool| {
        let content: String = nodes.iter().map(|&at| searchable(page, at)).collect();
        words.iter().all(|word| content.contains(word) || (with_roles && is_role(nodes, word)))
    };
    let with_roles = !lines.iter().any(|line| has_all(&line.nodes, false));
    move |nodes| has_all(nodes, with_roles)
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
