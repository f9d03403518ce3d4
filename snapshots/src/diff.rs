//! What changed between the page that the agent was last told of and the page now.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    hash::{DefaultHasher, Hash, Hasher},
};

use crate::{
    Flags, Key, Page, Printed, Refs, View,
    fold::Order,
    identity::{Excuses, route},
    lines::{self, Kind, Line},
    print::{Printer, header, state},
    steady, tokens,
    view::Sheet,
};

const ADDED: &str = "+ ";
const CHANGED: &str = "* ";
/// Runs of removed numbers beyond this many are only counted.
const REMOVED_RUNS: usize = 30;

/// What the agent did in between. A change that it caused, and is told of, need not end a ref.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cause {
    /// The element that it acted on.
    pub element: Option<Key>,
    /// It changed that element's value.
    pub edited: bool,
    /// It scrolled, so what has come into view is news too.
    pub scrolled: bool,
}

impl Refs {
    /// Keeps the numbers of controls whose context changed only as a direct result of the agent's action.
    pub fn follow(&mut self, old: &Page, new: &Page, cause: Cause) {
        let Some(acted) = cause.element.and_then(|key| old.index_of(key)) else { return };
        let form = |at: usize| old.ancestors(at).find(|&up| old.node(up).role == "form");
        let moved = route(&old.url) != route(&new.url);
        for (at, number) in self.shown(old) {
            let Some((in_row, in_pane)) =
                self.identity(number).map(|identity| identity.surrounds(old, at, acted))
            else {
                continue;
            };
            let being_edited =
                cause.edited && (at == acted || (form(at).is_some() && form(at) == form(acted)));
            // A link leads where it did, and the site's frame belongs to no one route.
            let is_site_wide = !old.node(at).details().url.is_empty()
                || old.landmark(at).is_some_and(|up| matches!(&*old.node(up).role, "navigation" | "banner"));
            let excused = Excuses {
                place: being_edited || is_site_wide,
                sections: being_edited,
                rows: cause.edited && in_row && is_same_row(old, new, at),
                panes: being_edited || (in_pane && !moved),
            };
            self.carry(new, number, excused);
        }
    }
}

/// Whether a control's row kept its text, apart from its fields and what ticks. An edit can make a
/// list drop a record and give its nodes to the next.
fn is_same_row(old: &Page, new: &Page, at: usize) -> bool {
    let words = |page: &Page, at: usize| -> Option<Vec<String>> {
        let (_, row) = page.within_reach(at, page.row(at)?)?;
        let texts = page.pieces(at, row).filter(|&piece| page.node(piece).is_text());
        Some(texts.filter_map(|piece| page.steady(piece)).take(1).map(Into::into).collect())
    };
    new.index_of(old.key(at))
        .is_some_and(|now| new.twins(now).len() == old.twins(at).len() && words(old, at) == words(new, now))
}

/// Lines for what was added (`+`), changed (`*`) and removed (`-`). Empty if nothing was.
pub fn changes(old: &Page, new: &Page, refs: &mut Refs, view: &View, cause: Cause) -> Printed {
    let mut before: HashMap<usize, usize> = HashMap::new();
    let mut removed = Vec::new();
    let mut lost_names = HashSet::new();
    let mut lost_nodes = HashSet::new();
    for (at, number) in refs.shown(old) {
        match refs.element(new, number) {
            Some(now) => drop(before.insert(now, at)),
            None => {
                removed.push(number);
                lost_names.insert((&old.node(at).role, &old.node(at).name));
                lost_nodes.insert(old.key(at));
            }
        }
    }
    let numbered: HashSet<usize> = refs.shown(new).into_iter().map(|(at, _)| at).collect();
    let was_there = |at: usize| !old.named(&new.node(at).role, &new.lasting_name(at)).is_empty();
    let is_numbered = |at: usize| before.contains_key(&at) || (numbered.contains(&at) && was_there(at));
    let old_texts: HashSet<(Key, &str)> =
        old.all().filter(|&at| old.node(at).is_text()).map(|at| (old.key(at), &*old.node(at).name)).collect();
    let is_old_text =
        |&at: &usize| !new.node(at).is_text() || old_texts.contains(&(new.key(at), &*new.node(at).name));
    // It reads as it did, but it is another thing, or on another node that no number could pass to.
    let replaces_lost = |at: usize| {
        let is_new_node = lost_nodes.contains(&new.key(at)) || old.index_of(new.key(at)).is_none();
        !is_numbered(at) && is_new_node && lost_names.contains(&(&new.node(at).role, &new.node(at).name))
    };
    let earlier = |at: usize| before.get(&at).copied().or_else(|| old.index_of(new.key(at)));
    let is_new = |at: usize| {
        let is_renamed = |was: usize| {
            old.node(was).role != new.node(at).role || old.lasting_name(was) != new.lasting_name(at)
        };
        !is_numbered(at) && (replaces_lost(at) || earlier(at).is_none_or(is_renamed))
    };

    let (old_lines, new_lines) = (lines::cut(old, old.all(), true), lines::cut(new, new.all(), true));
    let pairs = pair(old, &old_lines, new, &new_lines);
    let mut reordered = reordered(&pairs);
    reordered.extend(survivors(old, &old_lines, new, &new_lines, &pairs));
    let (mut lines, mut signs) = (Vec::new(), Vec::new());
    for (index, line) in new_lines.into_iter().enumerate() {
        let controls: Vec<usize> = line.controls(new).collect();
        let all_known = !controls.is_empty() && controls.iter().all(|&at| is_numbered(at));
        let came_into_view = cause.scrolled
            && line.is_in_view(new)
            && pairs[index].is_some_and(|was| !old_lines[was].is_in_view(old))
            && (line.kind == Kind::Heading || !(controls.is_empty() || all_known));
        // A line that only gained or lost a control, or text beside known ones, need not be repeated.
        let is_in_row = line.row.is_some() || new.ancestors(line.first()).any(|up| new.node(up).is_item());
        let is_beside_known = all_known && line.kind == Kind::Content && !is_in_row;
        let is_partly_old = pairs[index].is_none()
            && !controls.is_empty()
            && (is_beside_known || line.nodes.iter().all(is_old_text));
        let reads_anew = pairs[index].is_none() && !is_partly_old;
        if reads_anew || reordered.contains(&index) || controls.iter().any(|&at| replaces_lost(at)) {
            let is_known = all_known || (controls.is_empty() && pairs[index].is_some());
            signs.push(if is_known { CHANGED } else { ADDED });
            lines.push(line);
        } else if came_into_view {
            signs.push(ADDED);
            lines.push(if line.kind == Kind::Content { Line { nodes: controls, ..line } } else { line });
        } else {
            let texts: Vec<usize> =
                line.nodes.iter().copied().filter(|at| is_partly_old && !is_old_text(at)).collect();
            let mut paired = pairs[index].into_iter().flat_map(|was| old_lines[was].controls(old));
            for at in controls {
                let was = paired.next().map(|paired| earlier(at).unwrap_or(paired)).or(earlier(at));
                let is_added = is_partly_old && is_new(at);
                if is_added || was.is_some_and(|was| looks(old, was) != looks(new, at)) {
                    signs.push(if is_added { ADDED } else { CHANGED });
                    lines.push(Line {
                        kind: Kind::Content,
                        nodes: vec![at],
                        row: line.row.filter(|_| !is_numbered(at)),
                    });
                }
            }
            if !texts.is_empty() {
                signs.push(ADDED);
                lines.push(Line { kind: Kind::Content, nodes: texts, row: None });
            }
        }
    }

    let removed = spell_removed(removed);
    let heading = if old.url == new.url { String::new() } else { header(&new.title, &new.url) };
    let budget = view.budget.map(|budget| {
        budget.saturating_sub(if removed.len() < 40 { removed.len() } else { tokens::count(&removed) + 1 })
    });
    let sheet = Sheet {
        printer: Printer { page: new, urls: view.urls, text: true },
        lines: &lines,
        signs: &signs,
        heading,
    };
    let mut printed = sheet.print(refs, budget, Order::ByUse);
    if !printed.text.is_empty() && !removed.is_empty() {
        printed.text.push('\n');
    }
    printed.text.push_str(&removed);
    printed
}

fn looks(page: &Page, at: usize) -> (String, &[String], &str) {
    let node = page.node(at);
    // How far a container is scrolled changes with no news in it.
    let state = if node.role == "scrollable" { String::new() } else { state(page, at) + node.value() };
    (state, &node.details().options, &node.details().error)
}

/// For each new line, the old one that read the same.
fn pair(old: &Page, old_lines: &[Line], new: &Page, new_lines: &[Line]) -> Vec<Option<usize>> {
    let mut unpaired: HashMap<u64, VecDeque<usize>> = HashMap::new();
    for (index, line) in old_lines.iter().enumerate() {
        unpaired.entry(reading(old, line)).or_default().push_back(index);
    }
    let mut pair_one = |line: &Line| {
        let alike = unpaired.get_mut(&reading(new, line))?;
        // Of lines that read the same, one on a new node must not take the place of one that stayed.
        let stayed =
            alike.iter().take(64).position(|&was| old.key(old_lines[was].first()) == new.key(line.first()));
        let front_stayed =
            alike.front().is_some_and(|&was| new.index_of(old.key(old_lines[was].first())).is_some());
        let is_newcomer = front_stayed && old.index_of(new.key(line.first())).is_none();
        alike.remove(stayed.or((!is_newcomer).then_some(0))?)
    };
    new_lines.iter().map(&mut pair_one).collect()
}

fn reading(page: &Page, line: &Line) -> u64 {
    let mut hasher = DefaultHasher::new();
    line.kind.hash(&mut hasher);
    for &at in &line.nodes {
        let node = page.node(at);
        node.role.hash(&mut hasher);
        if !node.is_text() {
            page.lasting_name(at).hash(&mut hasher);
        } else if node.is(Flags::LIVE) || node.name.contains(':') || node.name.ends_with(['o', '前']) {
            steady::without_clocks(&node.name).hash(&mut hasher);
        } else {
            node.name.hash(&mut hasher);
        }
    }
    hasher.finish()
}

/// The new lines that stand in another order than they did, as after a sort.
fn reordered(pairs: &[Option<usize>]) -> HashSet<usize> {
    let mut in_order: Vec<usize> = pairs.iter().flatten().copied().collect();
    in_order.sort_unstable();
    let paired = pairs.iter().enumerate().filter_map(|(index, was)| Some((index, (*was)?)));
    let displaced: Vec<usize> =
        paired.zip(in_order).filter(|((_, was), due)| was != due).map(|((index, _), _)| index).collect();
    displaced
        .first()
        .zip(displaced.last())
        .map(|(&first, &last)| (first..=last).collect())
        .unwrap_or_default()
}

/// The rows that stayed in a table which mostly changed, as after a filter. Without them the new rows
/// would pass for the whole table.
fn survivors(
    old: &Page,
    old_lines: &[Line],
    new: &Page,
    new_lines: &[Line],
    pairs: &[Option<usize>],
) -> Vec<usize> {
    let table = |page: &Page, line: &Line| {
        let row = page.ancestors(line.first()).take(4).find(|&up| page.node(up).role == "row")?;
        Some(page.key(page.parent(row)?))
    };
    // For each table: its old lines, its new lines, and the new lines that stayed.
    let mut tables: HashMap<Key, (usize, usize, Vec<usize>)> = HashMap::new();
    for key in old_lines.iter().filter_map(|line| table(old, line)) {
        tables.entry(key).or_default().0 += 1;
    }
    for (index, key) in
        new_lines.iter().enumerate().filter_map(|(index, line)| Some((index, table(new, line)?)))
    {
        let (_, now, stayed) = tables.entry(key).or_default();
        *now += 1;
        stayed.extend(pairs[index].map(|_| index));
    }
    let mostly_changed = tables
        .into_values()
        .filter(|(then, now, stayed)| stayed.len() * 2 < *then.max(now) && stayed.len() < *then);
    mostly_changed.flat_map(|(_, _, stayed)| stayed).collect()
}

/// `- e6 e7 e12…e40`
fn spell_removed(mut numbers: Vec<u32>) -> String {
    numbers.sort_unstable();
    let runs: Vec<&[u32]> = numbers.chunk_by(|a, b| a + 1 == *b).collect();
    let spell = |run: &&[u32]| match run {
        [first, _, _, .., last] => format!(" e{first}…e{last}"),
        _ => run.iter().map(|number| format!(" e{number}")).collect(),
    };
    let listed: String = runs.iter().take(REMOVED_RUNS).map(spell).collect();
    match runs.iter().skip(REMOVED_RUNS).map(|run| run.len()).sum() {
        _ if numbers.is_empty() => String::new(),
        0 => format!("-{listed}"),
        more => format!("-{listed} and {more} more"),
    }
}
