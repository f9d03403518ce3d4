//! The rows of an open list, menu, tree or wheel, and which of them a value names.

use eref_snapshots::{
    Flags, Key, Node, Page, Rect,
    names::{self, Match},
    text,
};

/// Columns are apart by more than this, in pixels.
const SLACK: i32 = 4;

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub key: Key,
    /// The words that a person reads on it, without the names of its icons.
    pub label: String,
    /// A control shows this alone, where an option has a second line.
    pub first_line: String,
    /// ARIA's name for it, and those of its pictures.
    other_names: Vec<String>,
    pub rect: Rect,
    /// Where its words begin, which tells its depth in a tree.
    indent: i32,
    pub is_in_tree: bool,
    pub is_in_menu: bool,
    pub is_in_table: bool,
    pub is_in_tab: bool,
}

/// How closely a label answers to a value, the closest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    Name(Match),
    /// As a reply clipped it.
    Clipped,
    /// `9` for `09` or `9月`.
    Figure,
    FirstLine,
    OtherName,
}

pub(crate) fn likeness(value: &str, label: &str) -> Option<Likeness> {
    let (value, label) = (text::clean(value), text::clean(label));
    let is_clipped = value.strip_suffix('…').is_some_and(|start| label.starts_with(start));
    names::compare(&value, &label).map(Likeness::Name).or(is_clipped.then_some(Likeness::Clipped))
}

/// The candidates that are most like what was asked for.
pub(crate) fn closest<T>(
    candidates: impl Iterator<Item = T>,
    like: impl Fn(&T) -> Option<Likeness>,
) -> Vec<T> {
    let ranked: Vec<_> = candidates.filter_map(|candidate| Some((like(&candidate)?, candidate))).collect();
    let best = ranked.iter().map(|(rank, _)| *rank).min();
    ranked.into_iter().filter(|(rank, _)| Some(*rank) == best).map(|(_, candidate)| candidate).collect()
}

/// A part of a date or a time. A longer run of digits may be a code, whose zeros count.
fn figure(text: &str) -> Option<u32> {
    let digits = text.trim_end_matches(|c| " 年月日号时時分秒点".contains(c));
    digits
        .parse()
        .ok()
        .filter(|_| !digits.starts_with('+') && (digits.len() <= 2 || !digits.starts_with('0')))
}

/// The rows that `value` names, never by a part of a word.
pub(crate) fn named(rows: &[Row], value: &str) -> Vec<Row> {
    let is_name = |name: &String| names::compare(value, name).is_some();
    closest(rows.iter().cloned(), |row| {
        likeness(value, &row.label)
            .or(figure(value).filter(|&it| figure(&row.label) == Some(it)).map(|_| Likeness::Figure))
            .or(is_name(&row.first_line).then_some(Likeness::FirstLine))
            .or(row.other_names.iter().any(is_name).then_some(Likeness::OtherName))
    })
}

/// How surely a node is a row, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    OptionRole,
    ItemRole,
    Clickable,
    None,
}

fn evidence(node: &Node) -> Evidence {
    let has = |test: fn(&str) -> bool| test(&node.role) || test(node.aria_role());
    match () {
        _ if has(|role| matches!(role, "option" | "treeitem" | "radio") || role.starts_with("menuitem")) => {
            Evidence::OptionRole
        }
        _ if has(|role| {
            matches!(role, "listitem" | "definition" | "cell" | "gridcell" | "button" | "link" | "tab")
        }) =>
        {
            Evidence::ItemRole
        }
        _ if node.role == "clickable" || node.is_tick_box() => Evidence::Clickable,
        _ => Evidence::None,
    }
}

/// The row that a text or a bare control belongs to. One clickable around several like boxes is their list.
fn row_around(page: &Page, part: usize, layer: usize) -> Option<(Evidence, usize)> {
    let around = || page.lineage(part).take_while(|&up| up >= layer).filter(|&up| !page.node(up).is_text());
    // An option in a tree's item, or a radio button in an option, is a part of that row.
    let is_inner = |up: usize| {
        matches!(&*page.node(up).role, "radio" | "option") && page.ancestors(up).any(|it| is_option(page, it))
    };
    let (best, row) =
        around().filter(|&up| !is_inner(up)).map(|up| (evidence(page.node(up)), up)).min_by_key(|it| it.0)?;
    let is_list = best == Evidence::Clickable && !page.node(row).is(Flags::REPEATED);
    let item =
        around().take_while(|&up| is_list && up > row).filter(|&up| page.node(up).is(Flags::REPEATED)).last();
    Some((best, item.unwrap_or(row)))
}

fn is_option(page: &Page, at: usize) -> bool {
    evidence(page.node(at)) == Evidence::OptionRole
}

pub(crate) fn rows_in(page: &Page, layers: &[usize]) -> Vec<Row> {
    let mut rows: Vec<(Evidence, usize, Vec<usize>)> = Vec::new();
    for &layer in layers {
        let speaks = |&at: &usize| {
            let node = page.node(at);
            node.is_text() || ((is_option(page, at) || node.is_tick_box()) && !node.name.is_empty())
        };
        for part in page.subtree(layer).filter(speaks) {
            let Some((evidence, row)) = row_around(page, part, layer) else { continue };
            let index = rows.iter().rposition(|known| known.1 == row).unwrap_or_else(|| {
                rows.push((evidence, row, Vec::new()));
                rows.len() - 1
            });
            rows[index].2.extend(page.node(part).is_text().then_some(part));
        }
    }
    // An item that only wraps the row with its words is no row of its own.
    rows.retain(|(_, at, texts)| {
        !texts.is_empty() || !page.subtree(*at).any(|inner| page.node(inner).is_text())
    });
    let least = match rows.iter().map(|row| row.0).min() {
        Some(Evidence::ItemRole) => Evidence::Clickable,
        surest => surest.unwrap_or(Evidence::None),
    };
    rows.into_iter().filter(|row| row.0 <= least).map(|(_, at, texts)| Row::of(page, at, &texts)).collect()
}

impl Row {
    fn of(page: &Page, at: usize, texts: &[usize]) -> Self {
        let node = page.node(at);
        let label = if texts.is_empty() { node.name.to_string() } else { page.join(texts.iter().copied()) };
        let is_apart = |&(_, &text): &(usize, &usize)| page.node(text).is(Flags::BREAK);
        let second_line = texts.iter().enumerate().skip(1).find(is_apart).map(|(index, _)| index);
        let is_named =
            |&inner: &usize| (inner == at && !node.is(Flags::GUESSED)) || page.node(inner).role == "img";
        let is_in = |test: fn(&str) -> bool| {
            page.lineage(at).any(|up| test(&page.node(up).role) || test(page.node(up).aria_role()))
        };
        Self {
            key: page.key(at),
            first_line: second_line.map_or(label.clone(), |end| page.join(texts[..end].iter().copied())),
            label,
            other_names: page
                .subtree(at)
                .filter(is_named)
                .map(|inner| page.node(inner).name.to_string())
                .collect(),
            rect: node.rect(),
            indent: page.node(texts.first().copied().unwrap_or(at)).rect().left,
            is_in_tree: is_in(|role| role == "treeitem"),
            is_in_menu: is_in(|role| role.starts_with("menuitem")),
            is_in_table: page.lineage(at).take(4).any(|up| page.node(up).is_cell()),
            is_in_tab: is_in(|role| role == "tabpanel"),
        }
    }
}

/// The rows of the first column that lies to the right of `edge`.
pub(crate) fn column_after(rows: &[Row], edge: i32) -> Vec<Row> {
    let first = rows.iter().map(|row| row.rect.left).filter(|&left| left >= edge.saturating_sub(SLACK)).min();
    rows.iter()
        .filter(|row| first.is_some_and(|first| (row.rect.left - first).abs() < SLACK))
        .cloned()
        .collect()
}

/// The rows that a tree shows under `parent`.
pub(crate) fn rows_under(rows: &[Row], parent: Key) -> Vec<Row> {
    let mut rest = rows.iter().skip_while(|row| row.key != parent);
    let indent = rest.next().map_or(i32::MAX, |parent| parent.indent + SLACK / 2);
    rest.take_while(|row| row.indent > indent).cloned().collect()
}
