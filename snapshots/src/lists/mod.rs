//! A page's main list as a table of values, for jobs.

mod pager;

use std::ops::Range;

use foldhash::HashMap;

pub use self::pager::{Pager, WayOn};
use crate::{Flags, Key, Page, Rect, address};

/// A row with more texts than this counts for no more, so that a few large panels do not pass for a list.
const WEIGHED_TEXTS: usize = 8;

pub struct List {
    /// The table, or the parent of the rows.
    pub holder: usize,
    pub rows: Vec<usize>,
    /// Rows that span all columns, such as the heads of groups. They hold no record.
    pub spanning: usize,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub key: Key,
    pub rect: Rect,
    /// The page's own id for it.
    pub id: Option<String>,
    pub values: Vec<Value>,
    /// Where its first link leads.
    pub url: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    /// The same in each row of one list.
    pub column: String,
    pub label: String,
    pub text: String,
    /// It is only the captions of controls.
    pub is_caption: bool,
}

impl Record {
    pub fn text(&self) -> String {
        let texts = self.values.iter().map(|value| &*value.text).filter(|text| !text.is_empty());
        texts.collect::<Vec<_>>().join(" ")
    }

    /// Whether the page's id says so, though an age or a status may have moved on.
    pub fn has_id_of(&self, other: &Record) -> bool {
        let same = self.values.iter().filter(|value| other.values.contains(value)).count();
        self.id.is_some() && self.id == other.id && same * 2 >= self.values.len()
    }
}

impl Page {
    /// The list in or around `part` that says the most. In a whole page, an open modal comes first.
    pub fn main_list(&self, part: Range<usize>) -> Option<List> {
        let modal = part.clone().rfind(|&at| self.node(at).is(Flags::MODAL)).filter(|_| part.start == 0);
        // Where the list that was meant is empty, a menu or a lone panel must not pass for it.
        let is_plain = |list: &List| {
            let is_panel = |&row: &usize| {
                self.subtree(row).any(|at| matches!(&*self.node(at).role, "tree" | "main" | "banner"))
            };
            let has_rows = list.rows.len() > 1 || self.node(list.rows[0]).is_item();
            part.start > 0
                || (has_rows && !self.is_furniture(list) && !list.rows.iter().take(8).any(is_panel))
        };
        let inside = |part: Range<usize>| {
            self.lists_in(part).filter(is_plain).max_by_key(|list| (self.weight(list), !list.holder))
        };
        let around = || {
            self.ancestors(part.start)
                .filter_map(|up| self.list_at(up))
                .find(|it| it.rows.iter().any(|&row| self.subtree(row).contains(&part.start)))
        };
        modal.and_then(|modal| inside(self.subtree(modal))).or_else(|| inside(part.clone())).or_else(around)
    }

    /// What tells a list from the page's others, on each of its pages.
    pub fn shape_of(&self, list: &List) -> String {
        let roles: Vec<&str> = self.lineage(list.rows[0]).map(|up| &*self.node(up).role).collect();
        format!("{} {:?}", roles.join(" "), self.column_labels(list.rows[0]).len())
    }

    /// The list that `holder` was, or else the weightiest of that shape.
    pub fn list_again(&self, holder: Key, shape: &str) -> Option<List> {
        let same = self.index_of(holder).and_then(|at| self.list_at(at));
        let like = || {
            self.lists_in(self.all())
                .filter(|it| self.shape_of(it) == shape)
                .max_by_key(|it| (self.weight(it), !it.holder))
        };
        same.or_else(like)
    }

    /// Whether only the rows in view are drawn.
    pub fn draws_part_of(&self, list: &List) -> bool {
        self.ancestors(list.rows[0]).any(|up| self.node(up).is_partial())
    }

    fn lists_in(&self, part: Range<usize>) -> impl Iterator<Item = List> {
        part.filter(|&at| self.subtree(at).len() > 2).filter_map(|at| self.list_at(at))
    }

    fn list_at(&self, holder: usize) -> Option<List> {
        let node = self.node(holder);
        let has_words = |&row: &usize| {
            self.subtree(row).any(|at| self.node(at).is_text() || !self.node(at).value().is_empty())
        };
        if node.is_table() {
            let is_foot =
                |row: usize| self.parent(row).is_some_and(|group| self.node(group).details().kind == "foot");
            let all: Vec<usize> = self
                .rows_of(holder)
                .filter(|&row| !self.is_head_row(row) && !is_foot(row))
                .filter(has_words)
                .collect();
            let spans_all =
                |&row: &usize| self.cells(row).len() > 1 && self.cells(row).iter().flatten().count() == 1;
            let (spanning, rows): (Vec<usize>, Vec<usize>) = all.into_iter().partition(spans_all);
            return (!rows.is_empty()).then_some(List { holder, rows, spanning: spanning.len() });
        }
        let is_row = |&child: &usize| {
            let row = self.node(child);
            let is_listed = (row.is_item() && row.role != "clickable") || row.is(Flags::REPEATED);
            is_listed
                && !row.is_text()
                && !row.is_cell()
                && !row.is_heading()
                && self.table_of(child).is_none()
        };
        let mut by_role: HashMap<&str, Vec<usize>> = HashMap::default();
        for row in self
            .children(holder)
            .filter(is_row)
            .filter(has_words)
            .filter(|&row| self.node(row).role != "rowgroup")
        {
            by_role.entry(&self.node(row).role).or_default().push(row);
        }
        let mut rows = by_role.into_values().max_by_key(|rows| (rows.len(), !rows[0]))?;
        // A list that ends in one row on its last page has no neighbour to show that it is one.
        rows.retain(|&row| !self.is_head_row(row));
        (!rows.is_empty() && !node.is_cell() && node.role != "row").then_some(List {
            holder,
            rows,
            spanning: 0,
        })
    }

    fn is_furniture(&self, list: &List) -> bool {
        let is_command = |at: usize| matches!(&*self.node(at).role, "menuitem" | "tab");
        list.rows.iter().all(|&row| is_command(row))
            || self.lineage(list.holder).any(|up| {
                self.node(up).is_aside()
                    || matches!(&*self.node(up).role, "menu" | "menubar" | "tablist" | "toolbar" | "tree")
            })
    }

    fn weight(&self, list: &List) -> usize {
        let texts = |row: usize| {
            self.subtree(row).filter(|&at| self.node(at).is_text()).take(WEIGHED_TEXTS * 8).count()
        };
        let mut counts: Vec<usize> = list.rows.iter().take(200).map(|&row| texts(row)).collect();
        counts.sort_unstable();
        let usual = counts[(counts.len() - 1) / 2];
        let weight = (list.rows.len() * 2 - 1) * usual.min(WEIGHED_TEXTS).pow(2);
        match self.node(list.rows[0]).role == "row" {
            _ if self.is_furniture(list) || usual >= WEIGHED_TEXTS * 8 => 1 + weight / 100,
            true => weight * 4,
            false => weight,
        }
    }

    pub fn records(&self, list: &List) -> Vec<Record> {
        let labels = self.labels_over(list.rows[0]);
        // A table with no labels may only lay its rows out, with several values to a cell.
        let has_words = |cell: &usize| self.subtree(*cell).any(|at| self.node(at).is_text());
        let has_columns = !labels.is_empty()
            || list.rows.iter().any(|&row| self.own_cells(row).into_iter().filter(has_words).count() > 1);
        let record = |&row: &usize| Record {
            key: self.key(row),
            rect: self.node(row).rect,
            id: self.record_id(row),
            values: if self.node(row).role == "row" && has_columns {
                self.cell_values(row, &labels)
            } else {
                self.part_values(row)
            },
            url: self.title_link(row).map(|url| address::masked(url).into_owned()),
        };
        list.rows.iter().map(record).collect()
    }

    fn title_link(&self, row: usize) -> Option<&str> {
        let is_named = |&at: &usize| self.subtree(at).any(|inner| self.node(inner).is_text());
        self.controls(self.subtree(row)).filter(is_named).find_map(|at| self.address(at))
    }

    /// A table that scrolls under its head often keeps that in a table of its own.
    fn labels_over(&self, row: usize) -> Vec<String> {
        let own = self.column_labels(row);
        let is_head = |&at: &usize| self.node(at).role == "row" && self.is_head_row(at);
        let head = (row.saturating_sub(400)..row).rfind(is_head).filter(|_| own.is_empty());
        let label = |cell: Option<usize>| {
            let over = self.own_cells(head?).into_iter().find(|&label| {
                cell.is_some_and(|cell| self.node(label).rect.shares_column(self.node(cell).rect))
            });
            over.map(|label| self.text_of(self.subtree(label)))
        };
        if head.is_some() {
            self.cells(row).into_iter().map(|cell| label(cell).unwrap_or_default()).collect()
        } else {
            own
        }
    }

    fn cell_values(&self, row: usize, labels: &[String]) -> Vec<Value> {
        let value = |(index, cell): (usize, Option<usize>)| {
            let nodes: Vec<usize> = cell.map_or(0..0, |cell| self.subtree(cell)).collect();
            self.value_of(&nodes, index.to_string(), labels.get(index).cloned().unwrap_or_default())
        };
        self.cells(row).into_iter().enumerate().map(value).collect()
    }

    /// With no cells, each box of a row that has words is a column, known by its way down from the row.
    fn part_values(&self, row: usize) -> Vec<Value> {
        let says = |&at: &usize| self.node(at).is_text() || (self.node(at).holds_value() && at != row);
        let step = |up: usize| {
            let role = &self.node(up).role;
            format!("{role}{}/", self.earlier_siblings(up).filter(|&it| self.node(it).role == *role).count())
        };
        let mut parts: Vec<(String, Vec<usize>)> = Vec::new();
        for at in self.subtree(row).filter(says) {
            let way: String = self.ancestors(at).take_while(|&up| up != row).map(step).collect();
            match parts.iter_mut().find(|(known, _)| *known == way) {
                Some((_, nodes)) => nodes.push(at),
                None => parts.push((way, vec![at])),
            }
        }
        parts.into_iter().map(|(way, nodes)| self.value_of(&nodes, way, String::new())).collect()
    }

    fn value_of(&self, nodes: &[usize], column: String, label: String) -> Value {
        let is_in_field = |at: usize| self.owner(at).is_some_and(|owner| self.node(owner).holds_value());
        let texts = || nodes.iter().copied().filter(|&at| self.node(at).is_text() && !is_in_field(at));
        let held = nodes.iter().map(|&at| self.node(at)).filter_map(|node| match () {
            _ if node.holds_value() => Some(node.value()),
            _ if node.is_tick_box() && node.is(Flags::CHECKED) => Some("checked"),
            _ if node.role == "img" && texts().next().is_none() => Some(&node.name),
            _ => None,
        });
        let said = self.join(texts());
        let text = [&*said].into_iter().chain(held).filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" ");
        let is_pressed = |at: usize| {
            self.owner(at).is_some_and(|owner| !self.is_whole_row(owner) && self.address(owner).is_none())
        };
        Value { column, label, is_caption: text == said && texts().all(is_pressed), text }
    }
}
