//! A part of the page as Markdown, for reading.

use std::ops::Range;

use crate::{Flags, Page, text, tokens};

const FENCE: &str = "```";

/// The visible text of `range`: headings, paragraphs, lists, code, and tables as tables.
/// Of a whole page it leaves out the captions in menus and toolbars, which a snapshot shows.
pub fn markdown(page: &Page, range: Range<usize>) -> String {
    let mut out: Vec<String> = Vec::new();
    let mut block: Vec<usize> = Vec::new();
    let has_menus = range == page.all() && !page.is_shell();
    let is_furniture = |at: usize| {
        has_menus && page.owner(at).is_some() && page.is_in_menu(at) && !page.node(at).is(Flags::CRUMB)
    };
    let mut at = range.start;
    while at < range.end {
        let node = page.node(at);
        let table = table(page, at, range.end);
        if node.is(Flags::BREAK) || table.is_some() {
            write_block(page, &std::mem::take(&mut block), &mut out);
        }
        if let Some(table) = table {
            out.extend([String::new(), table, String::new()]);
            at = page.subtree(at).end;
            continue;
        }
        let is_in_value = page
            .owner(at)
            .is_some_and(|field| field >= range.start && page.node(field).is(Flags::TAKES_TEXT));
        if (node.is_text() && !is_in_value && !is_furniture(at))
            || (!node.value().is_empty() && node.is_field())
        {
            block.push(at);
        }
        at += 1;
    }
    write_block(page, &block, &mut out);
    let unread = page.unread_rows(range.clone());
    out.extend(
        (unread > 0).then(|| format!("note: {unread} rows of a long list are left out; `find` reaches them")),
    );
    out.extend(page.notes_on_undrawn_rows(range));
    out.dedup_by(|a, b| a.is_empty() && b.is_empty());
    out.join("\n").trim().to_owned()
}

/// Cuts Markdown into pages of at most `budget` tokens, at line ends. A table that goes on repeats its head.
pub fn paginate(markdown: &str, budget: usize) -> Vec<String> {
    if tokens::fits(markdown, budget) {
        return vec![markdown.to_owned()];
    }
    let mut pages = vec![String::new()];
    let (mut spent, mut table_head, mut previous) = (0, String::new(), "");
    for line in markdown.split_inclusive('\n') {
        if !line.starts_with('|') {
            table_head.clear();
        }
        let mut rest = line;
        while !rest.is_empty() {
            let part = tokens::head(rest, budget / 2);
            let cost = tokens::count(part);
            if spent + cost > budget {
                let head =
                    if tokens::fits(&table_head, budget / 2) { table_head.clone() } else { String::new() };
                spent = tokens::count(&head);
                pages.push(head);
            }
            pages.last_mut().into_iter().for_each(|page| page.push_str(part));
            (spent, rest) = (spent + cost, &rest[part.len()..]);
        }
        if line.starts_with("| - |") && table_head.is_empty() {
            table_head = format!("{previous}{line}");
        }
        previous = line;
    }
    pages.iter().map(|page| page.trim_matches('\n').to_owned()).collect()
}

fn write_block(page: &Page, block: &[usize], out: &mut Vec<String>) {
    let Some(&first) = block.first() else { return };
    if page.node(first).is(Flags::CODE) {
        if out.pop_if(|last| last == FENCE).is_none() {
            out.push(FENCE.into());
        }
        let name = &page.node(first).name;
        let code = inline(page, block, |_| false).replace(FENCE, "`\\``");
        let line = format!("{}{code}", &name[..name.len() - name.trim_start().len()]);
        out.extend([text::escape_line_start(line), FENCE.into()]);
        return;
    }
    if let [field] = *block
        && page.node(field).value().contains('\n')
    {
        let lines = page.node(field).value().lines();
        out.extend(lines.map(|line| text::escape_line_start(text::escape_with(line, |c| c == '\\'))));
        return;
    }
    let words = inline(page, block, |c| c == '\\');
    let around = |role: &'static str| page.ancestors(first).filter(move |&up| page.node(up).role == role);
    let starts = |item: usize| (item..first).all(|before| !page.node(before).is_text());
    if let Some(heading) = around("heading").next() {
        out.push(format!("{} {words}", "#".repeat(page.node(heading).details().level.clamp(1, 6).into())));
    } else if around("listitem").next().is_some() {
        let indent = "  ".repeat(around("listitem").count().min(6) - 1);
        out.push(format!(
            "{indent}{} {words}",
            if around("listitem").next().is_some_and(starts) { "-" } else { " " }
        ));
    } else if around("blockquote").next().is_some() {
        out.push(format!("> {words}"));
    } else {
        out.push(text::escape_line_start(words));
    }
}

/// Texts and the values of fields, on one line.
fn inline(page: &Page, nodes: &[usize], special: impl Fn(char) -> bool) -> String {
    let runs = nodes.chunk_by(|&a, &b| page.node(a).is_text() && page.node(b).is_text());
    let spell = |run: &[usize]| match page.node(run[0]).is_text() {
        true => page.join(run.iter().copied()),
        false => page.node(run[0]).value().to_owned(),
    };
    text::escape_with(&runs.map(spell).collect::<Vec<_>>().join(" "), special)
}

/// A table of data. One that only lays a page out has other tables or headings in it, or a single column.
fn table(page: &Page, at: usize, end: usize) -> Option<String> {
    let is_table = |node: usize| page.node(node).is_table();
    let inside = at + 1..page.subtree(at).end.min(end);
    if !is_table(at) || inside.clone().any(|node| is_table(node) || page.node(node).is_heading()) {
        return None;
    }
    let says = |&node: &usize| {
        page.node(node).is_text() || (page.node(node).is_field() && !page.node(node).value().is_empty())
    };
    let cell = |cell: usize| {
        let words =
            inline(page, &page.subtree(cell).filter(says).collect::<Vec<_>>(), |c| matches!(c, '\\' | '|'));
        page.sort_at(cell).map_or(words.clone(), |sort| format!("{words} ({sort})"))
    };
    let cells = |row: usize| page.cells(row).into_iter().map(|at| at.map(cell).unwrap_or_default()).collect();
    let mut rows: Vec<Vec<String>> = page.rows_of(at).filter(|row| inside.contains(row)).map(cells).collect();
    rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
    let columns = rows.iter().map(Vec::len).max().filter(|&columns| columns > 1)?;
    rows.insert(1, vec!["-".into(); columns]);
    let spell = |mut row: Vec<String>| {
        row.resize(columns, String::new());
        format!("| {} |", row.join(" | "))
    };
    let caption = inside.into_iter().find(|&node| page.node(node).role == "caption");
    let caption = caption.map(|caption| text::escape_line_start(cell(caption)));
    Some(caption.into_iter().chain(rows.into_iter().map(spell)).collect::<Vec<_>>().join("\n"))
}
