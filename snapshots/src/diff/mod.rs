//! What changed between the page that the agent was last told of and the page now.

mod pairing;

use foldhash::{HashMap, HashSet};

use self::pairing::{pair, reordered, survivors};
use crate::{
    Cause, Flags, Key, Page, Printed, Refs, View,
    fold::Order,
    lines::{self, Kind, Line},
    print::{Printer, header, state},
    tokens,
    view::Sheet,
};

const ADDED: &str = "+ ";
const CHANGED: &str = "* ";
/// Runs of removed numbers beyond this many are only counted.
const REMOVED_RUNS: usize = 30;

/// Lines for what was added (`+`), changed (`*`) and removed (`-`). Empty if nothing was.
pub fn changes(old: &Page, new: &Page, refs: &mut Refs, view: &View, cause: Cause) -> Printed {
    let mut before: HashMap<usize, usize> = HashMap::default();
    let mut removed = Vec::new();
    let mut lost_names = HashSet::default();
    let mut lost_nodes = HashSet::default();
    for (at, number) in refs.shown(old, new) {
        match refs.element(new, number) {
            Some(now) => drop(before.insert(now, at)),
            None => {
                removed.push(number);
                refs.mark_lost(number);
                lost_names.insert((&old.node(at).role, &old.node(at).name));
                lost_nodes.insert(old.key(at));
            }
        }
    }
    let numbered: HashSet<usize> =
        new.controls(new.all()).filter(|&at| refs.own_number(new, at).is_some()).collect();
    let noise: HashSet<Key> = new.all().filter(|&at| is_noise(new, at)).map(|at| new.key(at)).collect();
    let was_there = |at: usize| !old.named(&new.node(at).role, &new.lasting_name(at)).is_empty();
    let is_numbered = |at: usize| before.contains_key(&at) || (numbered.contains(&at) && was_there(at));
    let old_texts: HashSet<(Key, &str)> =
        old.all().filter(|&at| old.node(at).is_text()).map(|at| (old.key(at), &*old.node(at).name)).collect();
    let is_old_text = |&at: &usize| {
        !new.node(at).is_text()
            || is_noise(new, at)
            || old_texts.contains(&(new.key(at), &*new.node(at).name))
    };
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

    let [old_lines, new_lines] = [old, new].map(|page| lines::whole(page, view.detail(true)));
    let pairs = pair(old, &old_lines, new, &new_lines, &noise);
    let mut reordered = reordered(old, &old_lines, new, &new_lines, &pairs);
    reordered.extend(survivors(old, &old_lines, new, &new_lines, &pairs));
    let mut lines = Vec::new();
    for (index, line) in new_lines.iter().enumerate() {
        if line.nodes.iter().all(|&at| is_noise(new, at)) || is_only_read_late(old, new, line, cause) {
            continue;
        }
        let controls: Vec<usize> = line.controls(new).collect();
        let all_known = !controls.is_empty() && controls.iter().all(|&at| is_numbered(at));
        let came_into_view = cause.scrolled
            && line.is_in_view(new)
            && pairs[index].is_some_and(|was| !old_lines[was].is_in_view(old))
            && (line.kind == Kind::Heading || !(controls.is_empty() || all_known));
        // A line that only gained or lost a control, or text beside known ones, need not be repeated.
        let is_in_row = line.record.is_some();
        let is_beside_known = all_known && line.kind == Kind::Content && !is_in_row;
        let is_partly_old = pairs[index].is_none()
            && !controls.is_empty()
            && (is_beside_known
                || (line.nodes.iter().all(is_old_text)
                    && !(is_in_row && controls.iter().all(|&at| is_new(at)))));
        let reads_anew = pairs[index].is_none() && !is_partly_old;
        if reads_anew || reordered.contains(&index) || controls.iter().any(|&at| replaces_lost(at)) {
            let is_known = all_known || (controls.is_empty() && pairs[index].is_some());
            lines.extend(one_control_each(
                new,
                Line { sign: if is_known { CHANGED } else { ADDED }, ..line.clone() },
            ));
        } else if came_into_view {
            let is_whole = line.kind != Kind::Content || is_in_row;
            lines.extend(one_control_each(
                new,
                Line { sign: ADDED, ..if is_whole { line.clone() } else { Line::of(controls) } },
            ));
        } else {
            let texts: Vec<usize> =
                line.nodes.iter().copied().filter(|at| is_partly_old && !is_old_text(at)).collect();
            let mut paired = pairs[index].into_iter().flat_map(|was| old_lines[was].controls(old));
            for at in controls {
                let was = paired.next().map(|paired| earlier(at).unwrap_or(paired)).or(earlier(at));
                let is_added = is_partly_old && is_new(at);
                // A badge is no part of what a control is, but its count is news.
                let is_renamed =
                    |was: usize| pairs[index].is_none() && old.node(was).name != new.node(at).name;
                if is_added || was.is_some_and(|was| looks(old, was) != looks(new, at) || is_renamed(was)) {
                    // The agent knows the row of a control that has a number.
                    let is_told = is_numbered(at);
                    lines.push(Line {
                        sign: if is_added { ADDED } else { CHANGED },
                        is_told,
                        record: line.record.filter(|_| is_told),
                        ..Line::of(vec![at])
                    });
                }
            }
            if !texts.is_empty() {
                lines.push(Line { sign: ADDED, ..Line::of(texts) });
            }
        }
    }

    // An icon that only needs a new ref is not worth a line. If its old ref is used, the refusal gives the new one.
    let is_renumbered_icon = |&at: &usize| {
        new.node(at).is(Flags::GUESSED)
            && !new.node(at).is_field()
            && replaces_lost(at)
            && new.row_of(at).is_none()
    };
    let is_busy = new.is_busy();
    lines.retain(|line| !(is_busy && line.nodes.iter().all(is_renumbered_icon)));
    if view.budget.is_some() && !view.text {
        lines = crate::fold::fold_runs(new, lines, None);
    }

    let removed = spell_removed(removed);
    let heading = if old.url == new.url { String::new() } else { header(&new.title, &new.url) };
    let budget = view.budget.map(|budget| {
        budget.saturating_sub(if removed.len() < 40 { removed.len() } else { tokens::count(&removed) + 1 })
    });
    let sheet = Sheet { printer: Printer { page: new, urls: view.urls, text: true }, lines: &lines, heading };
    let mut printed = sheet.print(refs, budget, Order::ByUse);
    if !printed.text.is_empty() && !removed.is_empty() {
        printed.text.push('\n');
    }
    printed.text.push_str(&removed);
    printed
}

/// Whether a line is of a row that was there all along, in a list too long to be read whole, and is of no interest.
fn is_only_read_late(old: &Page, new: &Page, line: &Line, cause: Cause) -> bool {
    let row = new.lineage(line.first()).find(|&up| new.node(up).details().late);
    let acted = cause.element.and_then(|key| new.index_of(key));
    row.is_some_and(|row| {
        old.index_of(new.key(row)).is_none()
            && !(cause.scrolled && line.is_in_view(new))
            && acted.is_none_or(|acted| !new.subtree(row).contains(&acted))
    })
}

/// Text that changes by itself over and over. An alert is news however often it changes.
fn is_noise(page: &Page, at: usize) -> bool {
    let node = page.node(at);
    node.is_text()
        && (node.is(Flags::TICKS)
            || (node.is(Flags::ROTATES) && !page.ancestors(at).any(|up| page.node(up).role == "alert")))
}

/// Controls with no text between them are listed as in a snapshot, where a run of them can fold.
fn one_control_each(page: &Page, line: Line) -> Vec<Line> {
    let is_bare = line.kind == Kind::Content
        && line.record.is_none()
        && line.nodes.iter().all(|&at| page.node(at).is_control());
    if is_bare {
        line.nodes.iter().map(|&at| Line { sign: line.sign, ..Line::of(vec![at]) }).collect()
    } else {
        vec![line]
    }
}

fn looks(page: &Page, at: usize) -> (String, &[String], &str) {
    let node = page.node(at);
    // How far a container is scrolled changes with no news in it.
    let state = if node.role == "scrollable" { String::new() } else { state(page, at) + node.value() };
    (state, &node.details().options, &node.details().error)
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
