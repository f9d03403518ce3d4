//! The records that `collect` has read so far, each once.

use std::collections::HashMap;

use eref_snapshots::{lists::Record, text};

use super::Table;

#[derive(Default)]
pub(crate) struct Gathered {
    records: Vec<Record>,
    by_id: HashMap<String, usize>,
    /// The rows of the last reading, which end `records` unless they had come before.
    last: Vec<Record>,
    pub bytes: usize,
}

/// How the list came to show the rows that it does now.
#[derive(Clone, Copy)]
pub(crate) enum Move {
    Turned,
    /// By so many pixels; or rows were added in place.
    Scrolled(f64),
}

impl Gathered {
    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn has_news(&self, drawn: &[Record], how: Move) -> bool {
        self.new_among(drawn, how).next().is_some()
    }

    /// Tells whether any was new.
    pub fn add(&mut self, drawn: Vec<Record>, how: Move) -> bool {
        let new: Vec<Record> = self.new_among(&drawn, how).cloned().collect();
        for record in &new {
            self.by_id.extend(record.id.clone().map(|id| (id, self.records.len())));
            self.bytes += record.values.iter().map(|value| value.text.len()).sum::<usize>();
            self.records.push(record.clone());
        }
        self.last = drawn;
        !new.is_empty()
    }

    /// Rows that read alike are still two records, unless an id or their place shows them to be one.
    fn new_among<'a>(&'a self, drawn: &'a [Record], how: Move) -> impl Iterator<Item = &'a Record> {
        let is_same = |(a, b): (&Record, &Record)| a.values == b.values || a.has_id_of(b);
        let overlaps = |&count: &usize| self.last[self.last.len() - count..].iter().zip(drawn).all(is_same);
        let seen = match how {
            Move::Turned if drawn.len() == self.last.len() && overlaps(&drawn.len()) => drawn.len(),
            Move::Turned => 0,
            Move::Scrolled(by) => {
                let miss = |&count: &usize| {
                    (self.last[self.last.len() - count].rect.top - drawn[0].rect.top - by as i32).abs()
                };
                // A feed keeps its rows, though their ages and counts move on.
                let kept = self
                    .last
                    .iter()
                    .zip(drawn)
                    .take_while(|(a, b)| a.key == b.key && a.values.first() == b.values.first())
                    .count();
                let overlap = (1..=self.last.len().min(drawn.len())).filter(overlaps).min_by_key(miss);
                overlap.unwrap_or(if kept == self.last.len() { kept } else { 0 })
            }
        };
        let is_known = |record: &Record| {
            record
                .id
                .as_ref()
                .and_then(|id| self.by_id.get(id))
                .is_some_and(|&at| self.records[at].has_id_of(record))
        };
        drawn[seen..].iter().filter(move |record| !is_known(record))
    }

    pub fn with_words(&self, words: Option<&str>) -> Vec<&Record> {
        self.records.iter().filter(|record| words.is_none_or(|words| has_words(record, words))).collect()
    }
}

/// Each word must stand whole, so that `paid` does not take the unpaid.
pub(crate) fn has_words(record: &Record, words: &str) -> bool {
    let text = record.text().to_lowercase();
    text::clean(words)
        .to_lowercase()
        .split(' ')
        .all(|word| word.is_empty() || eref_snapshots::names::has_words(&text, word))
}

impl Table {
    /// Without the columns that are empty, or hold the same buttons in each row.
    pub fn of_records(records: &[&Record], has_urls: bool) -> Self {
        let mut columns: Vec<(&str, &str)> = Vec::new();
        for record in records {
            let mut place = 0;
            for value in &record.values {
                place =
                    1 + columns.iter().position(|(column, _)| *column == value.column).unwrap_or_else(|| {
                        columns.insert(place, (&value.column, &value.label));
                        place
                    });
            }
        }
        let value = |record: &Record, column: &str| {
            record.values.iter().find(|value| value.column == column).cloned()
        };
        columns.retain(|(column, _)| {
            let values: Vec<_> = records.iter().map(|record| value(record, column)).collect();
            let is_furniture = records.len() > 1
                && values.iter().all(|it| *it == values[0] && it.as_ref().is_some_and(|it| it.is_caption));
            !is_furniture && values.iter().flatten().any(|value| !value.text.is_empty())
        });
        let mut names: Vec<String> = Vec::new();
        for (number, (_, label)) in (1..).zip(&columns) {
            let is_free = !label.is_empty() && !names.iter().any(|name| name == label);
            names.push(if is_free {
                (*label).into()
            } else {
                format!("{}{number}", if label.is_empty() { "column" } else { label })
            });
        }
        names.extend(has_urls.then(|| "url".into()));
        let row = |record: &&Record| {
            let texts =
                columns.iter().map(|(column, _)| value(record, column).map(|it| it.text).unwrap_or_default());
            texts.chain(has_urls.then(|| record.url.clone().unwrap_or_default())).collect()
        };
        Self { columns: names, rows: records.iter().map(row).collect() }
    }
}

#[cfg(test)]
mod tests {
    use eref_snapshots::{Key, Rect, lists::Value};
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn a_virtual_list_of_look_alike_rows_is_gathered_whole(texts in prop::collection::vec(0..3u8, 1..80), drawn in 2..9usize) {
            let window = |first: usize| -> Vec<Record> {
                let record = |(slot, text): (usize, &u8)| Record {
                    key: Key { document: 0, element: slot as u32 },
                    rect: Rect { left: 0, top: slot as i32 * 30, width: 100, height: 30 },
                    id: None,
                    values: vec![Value { column: "0".into(), label: String::new(), text: text.to_string(), is_caption: false }],
                    url: None,
                };
                texts[first..].iter().take(drawn).enumerate().map(record).collect()
            };
            let (mut gathered, mut first) = (Gathered::default(), 0);
            gathered.add(window(0), Move::Turned);
            loop {
                let next = (first + drawn - 1).min(texts.len().saturating_sub(drawn));
                if !gathered.add(window(next), Move::Scrolled((next - first) as f64 * 30.0)) {
                    break;
                }
                first = next;
            }
            let all: Vec<String> = gathered.with_words(None).iter().map(|record| record.text()).collect();
            prop_assert_eq!(all, texts.iter().map(u8::to_string).collect::<Vec<_>>());
        }
    }
}
