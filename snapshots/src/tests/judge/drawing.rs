//! A world as the in-page reader would report it.

use std::collections::HashMap;

use super::world::{Ids, Layout, Record, Status, Teller, World};
use crate::{Flags, Node, Page, document::SentDocument, node::Details, tests::page_of};

struct Words {
    syllables: [&'static str; 8],
    noun: &'static str,
    labels: [&'static str; 2],
    statuses: [&'static str; 4],
    counted: &'static str,
}

#[rustfmt::skip]
const LANGUAGES: [Words; 5] = [
    Words { syllables: ["al", "der", "bir", "ch", "ce", "dar", "el", "mo"], noun: "Order", labels: ["Delete", "Publish"], statuses: ["Queued", "Running", "Done", "On hold"], counted: "Likes" },
    Words { syllables: ["王", "李", "张", "芳", "伟", "静", "杰", "丽"], noun: "订单", labels: ["删除", "发布"], statuses: ["待付款", "已发货", "已完成", "已取消"], counted: "点赞" },
    Words { syllables: ["Mü", "ller", "Schö", "ne", "Bär", "wald", "Groß", "au"], noun: "Auftrag", labels: ["Löschen", "Senden"], statuses: ["Wartet", "Läuft", "Fertig", "Angehalten"], counted: "Stimmen" },
    Words { syllables: ["さ", "く", "ら", "も", "み", "じ", "た", "け"], noun: "注文", labels: ["削除", "公開"], statuses: ["準備中", "発送済み", "配達中", "保留"], counted: "いいね" },
    Words { syllables: ["نو", "ر", "سل", "مى", "عل", "ي", "هد", "ل"], noun: "طلب", labels: ["حذف", "نشر"], statuses: ["منتظر", "جار", "منجز", "معلق"], counted: "إعجاب" },
];

const LINE: i32 = 30;
const COLUMN: i32 = 150;

/// The title, record and label that a control stands for.
pub type Meaning = (u32, u32, usize);

/// One text or control of a record.
#[derive(Clone)]
struct Part {
    role: &'static str,
    words: String,
    flags: u32,
    id: u32,
    /// What the page gives it in an attribute.
    own_id: Option<u32>,
}

#[derive(Default)]
struct Drawing {
    nodes: Vec<Node>,
    boxes: Vec<i32>,
    last_id: u32,
}

pub fn draw(world: &World) -> (Page, HashMap<u32, Meaning>) {
    let mut drawing = Drawing { last_id: 1_000_000, ..Drawing::default() };
    drawing.add(0, "document", "", 0, 0, [0; 4]);
    let title = Part {
        role: "heading",
        words: name(&LANGUAGES[world.style.language], world.title + 400),
        flags: 0,
        id: 1,
        own_id: None,
    };
    drawing.part(1, &title, [0, -2 * LINE, 900, LINE]);
    let records: Vec<Vec<Part>> =
        world.records.iter().enumerate().map(|(index, record)| parts(world, record, index)).collect();
    drawing.records(world, records);
    let meanings = world
        .records
        .iter()
        .map(|record| (record.nodes + 50, (world.title, record.id, record.label)))
        .collect();
    let Drawing { nodes, boxes, .. } = drawing;
    (
        page_of(SentDocument {
            token: 1,
            url: "http://127.0.0.1/".into(),
            nodes,
            boxes,
            ..SentDocument::default()
        }),
        meanings,
    )
}

fn name(words: &Words, id: u32) -> String {
    [id % 8, id / 8 % 8, id / 64 % 8].map(|digit| words.syllables[digit as usize]).concat()
}

/// A record's texts, and last its control.
fn parts(world: &World, record: &Record, index: usize) -> Vec<Part> {
    let (style, [id, subject, sum, time]) = (world.style, record.cells);
    let words = &LANGUAGES[style.language];
    let mut parts: Vec<(&'static str, String, u32)> = Vec::new();
    let status = words.statuses[record.status % 4].to_owned();
    if style.is_numbered && !world.shows_one() && style.layout != Layout::Columns {
        parts.push(("text", (index + 1).to_string(), 0));
    }
    if style.status == Status::LeadingBadge {
        parts.push(("text", status.clone(), Flags::LIVE.0));
    }
    // Two names serve all records, where something else tells them apart.
    let namesake = ("text", name(words, id % 2), 0);
    parts.extend(match style.teller {
        Teller::Name => vec![("text", name(words, id), 0)],
        Teller::Figure => vec![("text", format!("{} {id}", words.noun), 0)],
        Teller::Amount => vec![("text", words.noun.into(), 0), ("text", format!("${}.00", id * 3), 0)],
        Teller::Date => vec![namesake, ("text", format!("2026-{:02}-{:02}", id / 28 + 1, id % 28 + 1), 0)],
        Teller::Code => vec![namesake, ("text", format!("R-{id}"), 0)],
        Teller::FieldValue => vec![("select", name(words, id), 0)],
        Teller::Picture => vec![("img", name(words, id), 0)],
        Teller::Heading => vec![("heading", name(words, id), 0), ("text", words.noun.into(), 0)],
    });
    let others = [
        name(words, subject + 200),
        format!("${}.00", 100 + sum),
        format!("{}:{:02}", 9 + time / 60, time % 60),
    ];
    parts.extend(others.map(|text| ("text", text, 0)));
    parts.extend(match style.status {
        Status::Plain => Some(("text", status, 0)),
        Status::Badge => Some(("text", status, Flags::LIVE.0)),
        Status::Counter => {
            Some(("text", format!("{} {}", words.counted, 7 * record.status + 100), Flags::TICKS.0))
        }
        Status::None | Status::LeadingBadge => None,
    });
    let texts = (record.nodes..).zip(parts).map(|(id, (role, words, flags))| Part {
        role,
        words,
        flags,
        id,
        own_id: None,
    });
    let own_id = match style.ids {
        Ids::Own if world.has_row_ids() => Some(1000 + record.id * record.id * 7919 % 9973),
        Ids::Places(first) => Some(first + index as u32),
        _ => None,
    };
    let control = Part {
        role: style.role,
        words: words.labels[record.label].into(),
        flags: Flags::CONTROL.0,
        id: record.nodes + 50,
        own_id,
    };
    texts.chain([control]).collect()
}

fn cell(column: usize, line: usize) -> [i32; 4] {
    [column as i32 * COLUMN, line as i32 * LINE, COLUMN, LINE]
}

fn span(columns: std::ops::Range<usize>, line: usize, lines: usize) -> [i32; 4] {
    [columns.start as i32 * COLUMN, line as i32 * LINE, columns.len() as i32 * COLUMN, lines as i32 * LINE]
}

impl Drawing {
    fn records(&mut self, world: &World, mut records: Vec<Vec<Part>>) {
        let (count, width) = (records.len(), records[0].len());
        let whole = span(0..width, 0, count);
        let repeated = if count > 1 { Flags::REPEATED.0 } else { 0 };
        match world.style.layout {
            Layout::Table => {
                self.container(1, "generic", 0, whole);
                self.table(&records, 0..width);
            }
            Layout::Pinned => {
                self.container(1, "generic", 0, whole);
                self.table(&records, 0..width - 1);
                self.table(&records, width - 1..width);
            }
            Layout::Columns => {
                let rows: Vec<Vec<Part>> = (0..width)
                    .map(|part| records.iter().map(|record| record[part].clone()).collect())
                    .collect();
                self.container(1, "generic", 0, span(0..count, 0, width));
                self.table(&rows, 0..count);
            }
            Layout::Items | Layout::Cards | Layout::Placed => {
                let is_placed = world.style.layout == Layout::Placed;
                let (list, item) = if world.style.layout == Layout::Items {
                    ("list", "listitem")
                } else {
                    ("generic", "generic")
                };
                self.container(1, list, 0, whole);
                let mut lines: Vec<_> = records.iter().enumerate().collect();
                lines.sort_by_key(|(_, parts)| if is_placed { parts[0].id } else { 0 });
                for (line, parts) in lines {
                    self.container(
                        2,
                        item,
                        repeated | if is_placed { Flags::PLACED.0 } else { 0 },
                        span(0..width, line, 1),
                    );
                    parts
                        .iter()
                        .enumerate()
                        .for_each(|(column, part)| self.part(3, part, cell(column, line)));
                }
            }
            Layout::Loose | Layout::Leading | Layout::Stacked | Layout::Pane | Layout::Dialog => {
                let role = match world.style.layout {
                    Layout::Dialog => "dialog",
                    Layout::Pane => "region",
                    _ => "generic",
                };
                self.container(1, role, 0, whole);
                for (line, parts) in records.iter_mut().enumerate() {
                    parts.rotate_right(usize::from(world.style.layout == Layout::Leading));
                    for (column, part) in parts.iter().enumerate() {
                        let is_stacked = world.style.layout == Layout::Stacked;
                        self.part(
                            2,
                            part,
                            if is_stacked { cell(0, line * width + column) } else { cell(column, line) },
                        );
                    }
                }
            }
        }
    }

    fn table(&mut self, rows: &[Vec<Part>], columns: std::ops::Range<usize>) {
        self.container(2, "table", 0, span(columns.clone(), 0, rows.len()));
        for (line, parts) in rows.iter().enumerate() {
            self.container(3, "row", Flags::REPEATED.0, span(columns.clone(), line, 1));
            for column in columns.clone() {
                self.container(4, "cell", Flags::REPEATED.0, cell(column, line));
                self.part(5, &parts[column], cell(column, line));
            }
        }
    }

    fn part(&mut self, depth: u32, part: &Part, rect: [i32; 4]) {
        let Part { role, words, flags, id, own_id } = part;
        match *role {
            "heading" => {
                self.add(depth, role, "", id + 70, 0, rect).level = if *id == 1 { 1 } else { 3 };
                self.add(depth + 1, "text", words, id + 70, Flags::STRONG.0, rect);
            }
            "select" => self.add(depth, role, "Owner", *id, Flags::CONTROL.0, rect).value = words.clone(),
            _ => {
                let takes_text = if *role == "input" { Flags::TAKES_TEXT.0 } else { 0 };
                self.add(depth, role, words, *id, flags | takes_text, rect).ids =
                    own_id.map(|id| format!("data-id={id}")).into_iter().collect();
            }
        }
    }

    fn container(&mut self, depth: u32, role: &str, flags: u32, rect: [i32; 4]) {
        self.last_id += 1;
        self.add(depth, role, "", self.last_id, flags, rect);
    }

    fn add(
        &mut self,
        depth: u32,
        role: &str,
        name: &str,
        id: u32,
        flags: u32,
        rect: [i32; 4],
    ) -> &mut Details {
        self.boxes.extend(rect);
        let flags = Flags(flags | Flags::BREAK.0);
        self.nodes.push(Node { depth, role: role.into(), id, flags, name: name.into(), ..Node::default() });
        std::sync::Arc::make_mut(self.nodes.last_mut().unwrap().details.get_or_insert_default())
    }
}
