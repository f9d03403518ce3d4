//! The page's own ids for a record: in a link, a checkbox's value or an attribute.

use std::ops::Range;

use foldhash::HashMap;

use crate::{Page, address, figures};

/// With no other row to compare, a smaller number may be a place in the list, or a version in a path.
const LEAST_LONE_ID: u64 = 100;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Id {
    /// What it has in common with the ids of the other rows: an attribute's name, or the shape of an address.
    kind: String,
    pub value: String,
    /// It tells its record from all others, and does not count places.
    is_own: bool,
}

/// All that may be an id of one record.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Ids(Vec<Id>);

impl Ids {
    pub fn all(&self) -> impl Iterator<Item = &Id> {
        self.0.iter()
    }

    pub fn own(&self) -> impl Iterator<Item = &Id> {
        self.all().filter(|id| id.is_own)
    }

    /// Whether the page says that `now` is the same record. One link may be its author's, so none may differ.
    pub fn vouch_for(&self, now: &Ids) -> bool {
        self.own().any(|id| now.has(id)) && !self.all().any(|id| now.has_replaced(id))
    }

    /// Whether it says that `now` is another. An element's `id` may be made up anew with the element.
    pub fn rule_out(&self, now: &Ids) -> bool {
        self.own().any(|id| id.kind != "id" && now.has_replaced(id))
    }

    fn has(&self, id: &Id) -> bool {
        self.all().any(|other| (&other.kind, &other.value) == (&id.kind, &id.value))
    }

    fn has_replaced(&self, id: &Id) -> bool {
        self.all().any(|other| other.kind == id.kind) && !self.has(id)
    }

    /// Finds out which ids of the rows of one list are their records' own.
    pub(super) fn sort_out(rows: &mut [&mut Ids]) {
        let mut kinds: HashMap<&str, Vec<(usize, &str)>> = HashMap::default();
        for (row, ids) in rows.iter().enumerate() {
            ids.all().for_each(|id| kinds.entry(&id.kind).or_default().push((row, &id.value)));
        }
        let is_lone = rows.len() == 1;
        let own: HashMap<String, bool> =
            kinds.into_iter().map(|(kind, values)| (kind.into(), are_ids(kind, values, is_lone))).collect();
        rows.iter_mut().flat_map(|ids| &mut ids.0).for_each(|id| id.is_own = own[&id.kind]);
    }
}

/// `values` are those of one kind, each with the index of its row.
fn are_ids(kind: &str, mut values: Vec<(usize, &str)>, is_lone: bool) -> bool {
    let mut owners = HashMap::default();
    let is_shared = values.iter().any(|&(row, value)| *owners.entry(value).or_insert(row) != row);
    values.dedup_by_key(|(row, _)| *row);
    let numbers: Vec<Vec<u64>> = values.iter().map(|(_, value)| figures::numbers(value).collect()).collect();
    if is_lone {
        return kind != "id" && numbers[0].iter().any(|&number| number >= LEAST_LONE_ID);
    }
    // An address or an `id` without a figure only spells out a name that the row shows anyway.
    let is_spelled = (kind == "id" || kind.contains('/')) && numbers.iter().all(Vec::is_empty);
    let counts = |nth: usize| {
        let places = values.iter().zip(&numbers).map(|((row, _), numbers)| Some((*row, *numbers.get(nth)?)));
        places.collect::<Option<Vec<_>>>().is_some_and(counts_places)
    };
    values.len() > 1 && !is_shared && !is_spelled && !(0..numbers[0].len()).any(counts)
}

/// Whether numbers go up evenly from row to row, or are the first ones in any order.
fn counts_places(mut places: Vec<(usize, u64)>) -> bool {
    let step = places[1].1.saturating_sub(places[0].1);
    let rises = |pair: &[(usize, u64)]| {
        let rise = pair[1].1.checked_sub(pair[0].1);
        rise == Some((pair[1].0 - pair[0].0) as u64)
            || rise == Some(1)
            || (places.len() > 2 && step > 0 && rise == Some(step))
    };
    let is_even = places.windows(2).all(rises);
    places.sort_unstable_by_key(|(_, number)| *number);
    is_even || (places[0].1 <= 1 && places.windows(2).all(|pair| pair[1].1 - pair[0].1 == 1))
}

impl Page {
    /// What may be ids in the given nodes, before they are compared with those of other rows.
    pub(super) fn ids_in(&self, nodes: impl Iterator<Item = usize>) -> Ids {
        let id = |kind: String, value: &str| Id { kind, value: value.into(), is_own: false };
        let of_node = |(index, at): (usize, usize)| {
            let attributes = self.node(at).details().ids.iter().filter_map(|it| it.split_once('='));
            // The `id` of a part of a row is mostly made up to tie a label or a popup to it.
            let attributes = attributes.filter(move |(name, _)| index == 0 || *name != "id");
            let link = self.address(at).map(address::after_origin).map(|address| {
                let shape = &address[..address.rfind(['/', '=']).map_or(0, |end| end + 1)];
                id(shape.replace(|c: char| c.is_ascii_digit(), ""), address)
            });
            attributes.map(move |(name, value)| id(name.into(), value)).chain(link)
        };
        Ids(nodes.enumerate().flat_map(of_node).collect())
    }

    /// The ids that the boxes around a control carry, up to the edge of `pane`.
    pub(crate) fn ids_around(&self, at: usize, pane: &Range<usize>) -> Ids {
        let mut ids = self.ids_in(self.ancestors(at).take_while(|up| pane.contains(up)));
        Ids::sort_out(&mut [&mut ids]);
        ids
    }
}
