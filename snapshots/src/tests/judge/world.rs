//! Records, and the ways in which a page changes them.

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Table,
    Items,
    Cards,
    /// All texts and controls are children of one box, a record on each line.
    Loose,
    /// The same, with the control first.
    Leading,
    /// The same, with each text on a line of its own.
    Stacked,
    /// The controls are a second table beside the first.
    Pinned,
    /// The rows keep their order in the DOM, and a style moves them.
    Placed,
    /// Each record is a column.
    Columns,
    /// One record at a time.
    Pane,
    Dialog,
}

/// What tells one record from another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Teller {
    Name,
    /// `Order 17`
    Figure,
    /// A bare figure after words that many records have.
    Amount,
    Date,
    Code,
    FieldValue,
    Picture,
    Heading,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    None,
    Plain,
    Badge,
    LeadingBadge,
    Counter,
}

/// What the page gives each row in an attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ids {
    None,
    Own,
    /// Its place, counted from this number.
    Places(u32),
}

#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub ids: Ids,
    pub layout: Layout,
    pub teller: Teller,
    pub status: Status,
    pub role: &'static str,
    pub language: usize,
    pub is_numbered: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Change {
    Nothing,
    Insert,
    Remove,
    Sort,
    Replace,
    /// Another record takes its place, which differs from it in one cell.
    LookAlike,
    /// It goes, and one from the next page comes in at the end.
    RemoveAndRefill,
    TurnPage,
    Relabel,
    Retitle,
    Status,
    AllStatuses,
}

#[derive(Clone)]
pub struct Record {
    pub id: u32,
    /// What it is called, and its subject, sum and time.
    pub cells: [u32; 4],
    pub status: usize,
    pub label: usize,
    /// The first of the numbers of its nodes.
    pub nodes: u32,
}

pub struct World {
    pub style: Style,
    pub records: Vec<Record>,
    /// Whose list it is.
    pub title: u32,
    last_id: u32,
    last_nodes: u32,
}

impl World {
    pub fn new(random: &mut Rng) -> Self {
        use {Layout::*, Teller::*};
        let layouts = [Table, Items, Cards, Loose, Leading, Stacked, Pinned, Placed, Columns, Pane, Dialog];
        let style = Style {
            ids: pick(random, &[Ids::None, Ids::Own, Ids::Own, Ids::Places(0), Ids::Places(21)]),
            layout: pick(random, &layouts),
            teller: pick(random, &[Name, Figure, Amount, Date, Code, FieldValue, Picture, Heading]),
            status: pick(
                random,
                &[Status::None, Status::Plain, Status::Badge, Status::LeadingBadge, Status::Counter],
            ),
            role: pick(random, &["button", "link", "checkbox", "input", "clickable"]),
            language: random.usize(..5),
            is_numbered: random.u8(..5) == 0,
        };
        let mut world =
            World { style, records: Vec::new(), title: 1, last_id: random.u32(..30), last_nodes: 0 };
        let count = if world.shows_one() { 1 } else { random.usize(2..9) };
        world.records = (0..count).map(|_| world.record(random)).collect();
        world
    }

    pub fn shows_one(&self) -> bool {
        matches!(self.style.layout, Layout::Pane | Layout::Dialog)
    }

    /// Whether each record is a row that carries its own id.
    pub fn has_row_ids(&self) -> bool {
        self.style.ids == Ids::Own && !self.shows_one() && self.style.layout != Layout::Columns
    }

    fn record(&mut self, random: &mut Rng) -> Record {
        self.last_id += 1;
        Record {
            id: self.last_id,
            cells: [self.last_id; 4],
            status: random.usize(..4),
            label: 0,
            nodes: self.fresh_nodes(),
        }
    }

    fn fresh_nodes(&mut self) -> u32 {
        self.last_nodes += 100;
        self.last_nodes
    }

    pub fn change(&mut self, random: &mut Rng) -> Change {
        use Change::*;
        let old_nodes: Vec<u32> = self.records.iter().map(|record| record.nodes).collect();
        let (count, at) = (self.records.len(), random.usize(..self.records.len()));
        let change = pick(
            random,
            &[
                Nothing,
                Insert,
                Insert,
                Remove,
                Remove,
                Sort,
                Sort,
                Replace,
                LookAlike,
                LookAlike,
                RemoveAndRefill,
                TurnPage,
                Relabel,
                Retitle,
                Status,
                AllStatuses,
            ],
        );
        match change {
            Insert if !self.shows_one() => {
                let record = self.record(random);
                self.records.insert(random.usize(..=count), record);
            }
            Remove if count > 1 => drop(self.records.remove(at)),
            Sort => random.shuffle(&mut self.records),
            Replace => self.records[at] = self.record(random),
            LookAlike => {
                let (id, cell) = (self.record(random).id, random.usize(..4));
                (self.records[at].id, self.records[at].cells[cell]) = (id, id);
            }
            RemoveAndRefill => {
                let record = self.record(random);
                self.records.remove(at);
                self.records.push(record);
            }
            TurnPage => self.records = (0..count).map(|_| self.record(random)).collect(),
            Relabel => self.records[at].label ^= 1,
            Retitle => self.title += 1,
            Status => self.records[at].status += 1,
            AllStatuses => self.records.iter_mut().for_each(|record| record.status += random.usize(..3)),
            Nothing | Insert | Remove => {}
        }
        // As frameworks do it: nodes follow their record, or stay in place and take another, or are all made anew.
        let renderer = random.u8(..3);
        for index in 0..self.records.len() {
            self.records[index].nodes = match (renderer, old_nodes.get(index)) {
                (0, _) => self.records[index].nodes,
                (1, Some(&nodes)) => nodes,
                _ => self.fresh_nodes(),
            };
        }
        change
    }
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}
