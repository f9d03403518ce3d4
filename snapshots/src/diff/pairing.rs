//! Which line of the old page each line of the new one is, and which of those have moved.

use std::{
    collections::VecDeque,
    hash::{BuildHasher, Hash, Hasher},
};

use foldhash::{HashMap, HashSet};

use crate::{Flags, Key, Page, figures, lines::Line, rect::Rect};

/// For each new line, the old one that read the same.
pub(super) fn pair(
    old: &Page,
    old_lines: &[Line],
    new: &Page,
    new_lines: &[Line],
    noise: &HashSet<Key>,
) -> Vec<Option<usize>> {
    let mut unpaired: HashMap<u64, VecDeque<usize>> = HashMap::default();
    for (index, line) in old_lines.iter().enumerate() {
        unpaired.entry(wording(old, line, noise)).or_default().push_back(index);
    }
    let wordings: Vec<u64> = new_lines.iter().map(|line| wording(new, line, noise)).collect();
    // Lines that stayed on their nodes go first, so that no other which now reads the same takes their place.
    let mut pair_stayed = |(line, wording): (&Line, &u64)| {
        let alike = unpaired.get_mut(wording)?;
        let is_same = |&was: &usize| old.key(old_lines[was].first()) == new.key(line.first());
        alike.remove(alike.iter().take(64).position(is_same)?)
    };
    let stayed: Vec<_> = new_lines.iter().zip(&wordings).map(&mut pair_stayed).collect();
    let mut pair_other = |line: &Line, wording: &u64| {
        let alike = unpaired.get_mut(wording)?;
        let is_newcomer = new.index_of(old.key(old_lines[*alike.front()?].first())).is_some()
            && old.index_of(new.key(line.first())).is_none();
        if is_newcomer { None } else { alike.pop_front() }
    };
    let lines = new_lines.iter().zip(&wordings).zip(stayed);
    lines.map(|((line, wording), stayed)| stayed.or_else(|| pair_other(line, wording))).collect()
}

/// A hash of what a line says, leaving out its clocks and the text of the elements in `noise`.
fn wording(page: &Page, line: &Line, noise: &HashSet<Key>) -> u64 {
    let mut hasher = foldhash::quality::FixedState::default().build_hasher();
    line.kind.hash(&mut hasher);
    for &at in &line.nodes {
        let node = page.node(at);
        let has_noise =
            || page.subtree(at).any(|inner| page.node(inner).is_text() && noise.contains(&page.key(inner)));
        if !has_noise() {
            (&node.role, figures::without_clocks(&node.name)).hash(&mut hasher);
        } else if node.is_control() {
            (&node.role, page.lasting_name(at)).hash(&mut hasher);
        }
    }
    hasher.finish()
}

/// The new lines that have gone to another list, or stand in another order within theirs, as after a sort.
pub(super) fn reordered(
    old: &Page,
    old_lines: &[Line],
    new: &Page,
    new_lines: &[Line],
    pairs: &[Option<usize>],
) -> HashSet<usize> {
    let mut lists: HashMap<usize, Vec<(usize, usize)>> = HashMap::default();
    let mut moved = HashSet::default();
    for (index, was) in pairs.iter().enumerate().filter_map(|(index, was)| Some((index, (*was)?))) {
        let [(item, list), (old_item, old_list)] =
            [item_of(new, &new_lines[index]), item_of(old, &old_lines[was])];
        let has_left = new.key(item) == old.key(old_item)
            && new.key(list) != old.key(old_list)
            && new
                .index_of(old.key(old_list))
                .is_some_and(|left| !new.subtree(left).contains(&list) && !new.subtree(list).contains(&left));
        moved.extend(has_left.then_some(index));
        lists.entry(list).or_default().push((index, was));
    }
    for lines in lists.into_values() {
        let mut in_order: Vec<usize> = lines.iter().map(|(_, was)| *was).collect();
        in_order.sort_unstable();
        let is_displaced = |at: &usize| lines[*at].1 != in_order[*at];
        if let Some((first, last)) =
            (0..lines.len()).find(is_displaced).zip((0..lines.len()).rfind(is_displaced))
        {
            moved.extend(lines[first..=last].iter().map(|(index, _)| *index));
        }
    }
    moved
}

/// The item that a line is a part of, and the list of that item.
fn item_of(page: &Page, line: &Line) -> (usize, usize) {
    let start = line.record.unwrap_or(line.first());
    let is_listed = |&at: &usize| {
        page.node(at).is_item()
            || (page.node(at).is(Flags::REPEATED) && page.node(at).rect.height < Rect::TALL)
    };
    let item = line
        .record
        .or_else(|| [start].into_iter().chain(page.ancestors(start).take(4)).find(is_listed))
        .unwrap_or(start);
    (item, page.parent(item).unwrap_or(0))
}

/// The rows that stayed in a table which mostly changed, as after a filter. Without them the new rows
/// would pass for the whole table.
pub(super) fn survivors(
    old: &Page,
    old_lines: &[Line],
    new: &Page,
    new_lines: &[Line],
    pairs: &[Option<usize>],
) -> Vec<usize> {
    let table = |page: &Page, line: &Line| Some(page.key(page.parent(line.record?)?));
    // For each table: its old lines, its new lines, and the new lines that stayed.
    let mut tables: HashMap<Key, (usize, usize, Vec<usize>)> = HashMap::default();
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
