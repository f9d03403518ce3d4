//! Reading rows from CSV or JSON, as people and spreadsheets save them.

use std::collections::BTreeMap;

use eref_snapshots::text;
use once_cell::sync::Lazy;
use regex::Regex;
use serde_json::value::RawValue;

use super::{Table, sheet};
use crate::{Code, Error, Result, limits};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// How far down a file its header is looked for, under titles and notes.
const HEADER_WITHIN: usize = 30;

/// A spreadsheet writes a long number so, and its last digits are then lost.
static ROUNDED: Lazy<Regex> = Lazy::new(|| Regex::new(r"^\d[.,]\d+E\+\d\d$").expect("the pattern is valid"));

impl Table {
    /// The `wanted` columns of `text`. They also tell which row is the header, and which separator is meant.
    pub fn read(text: &str, wanted: &[String]) -> Result<Self> {
        let rows = match json_rows(text.trim_start(), wanted) {
            Some(rows) => rows?,
            None => csv_rows(text, wanted)?,
        };
        match rows.len() {
            0 => Err(unreadable("it has no rows", "Add some under the header")),
            1..=limits::JOB_ROWS => Ok(Self { columns: wanted.to_vec(), rows }),
            _ => Err(Error::new(
                Code::InputTooLarge,
                format!("it has over {} rows", limits::JOB_ROWS),
                "Split it",
            )),
        }
    }
}

fn unreadable(what: impl Into<String>, hint: impl Into<String>) -> Error {
    Error::new(Code::FileFailed, what, hint)
}

/// The place of `name` among `names`: spelled as it is, or else whatever its case and spacing.
pub(crate) fn places_of(name: &str, names: &[impl AsRef<str>]) -> Vec<usize> {
    let matching =
        |is_it: &dyn Fn(&str) -> bool| (0..names.len()).filter(|&at| is_it(names[at].as_ref())).collect();
    let plain = |name: &str| text::fold_case(name).replace([' ', '_', '-'], "");
    let exact: Vec<_> = matching(&|other| other == name);
    if exact.is_empty() { matching(&|other| plain(other) == plain(name)) } else { exact }
}

fn csv_rows(text: &str, wanted: &[String]) -> Result<Vec<Vec<String>>> {
    let records = |separator| {
        let reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(separator)
            .from_reader(text.as_bytes());
        let cells = |record: csv::StringRecord| {
            let line = record.position().map_or(0, csv::Position::line);
            (line, record.iter().map(|cell| cell.trim().to_owned()).collect::<Vec<_>>())
        };
        reader
            .into_records()
            .flatten()
            .map(cells)
            .filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()))
    };
    // The row with the most of the columns, and then the widest.
    let candidates = SEPARATORS.into_iter().flat_map(|separator| {
        records(separator).take(HEADER_WITHIN).enumerate().map(move |(at, (_, cells))| (separator, at, cells))
    });
    let found = |cells: &[String]| wanted.iter().filter(|name| !places_of(name, cells).is_empty()).count();
    let best = candidates
        .min_by_key(|(_, at, cells)| std::cmp::Reverse((found(cells), cells.len(), HEADER_WITHIN - at)));
    let (separator, at, header) = best.ok_or_else(|| unreadable("it is empty", "Give a header and rows"))?;
    let place = |name: &String| match places_of(name, &header)[..] {
        [place] => Ok(place),
        [] => {
            let has = text::clip(&header.join(", "), 200);
            Err(unreadable(format!("it has no column {name}, only {has}"), "Use one of those in the steps"))
        }
        _ => Err(unreadable(format!("it has several columns called {name}"), "Rename all but one")),
    };
    let places = wanted.iter().map(place).collect::<Result<Vec<_>>>()?;
    let row = |(line, cells): (u64, Vec<String>)| {
        let on_line = |what: String, hint| unreadable(format!("line {line} {what}"), hint);
        if cells.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
            return Err(on_line(
                "has more values than the header has columns".into(),
                "Put a value that holds the separator in quotes",
            ));
        }
        let value = |(&place, name): (&usize, &String)| match cells.get(place) {
            None => Err(on_line(format!("has no {name}"), "Complete the row, or remove it if it is a note")),
            Some(cell) if ROUNDED.is_match(cell) => Err(on_line(
                format!("has {cell} for {name}, a number that a spreadsheet has rounded"),
                "Format that column as text, enter it again, and save",
            )),
            Some(cell) => Ok(sheet::unguarded(cell).to_owned()),
        };
        places.iter().zip(wanted).map(value).collect()
    };
    records(separator).skip(at + 1).filter(|(_, cells)| *cells != header).map(row).collect()
}

/// `None` if it is no JSON. It may be an array, an object around one array, or an object on each line.
fn json_rows(text: &str, wanted: &[String]) -> Option<Result<Vec<Vec<String>>>> {
    type Object<'a> = BTreeMap<String, &'a RawValue>;
    if !text.starts_with(['[', '{']) {
        return None;
    }
    let values =
        serde_json::Deserializer::from_str(text).into_iter::<&RawValue>().collect::<Result<Vec<_>, _>>();
    let values = match values {
        Ok(values) => values,
        Err(cause) => {
            return Some(Err(unreadable(format!("it is not valid JSON: {cause}"), "Correct it there")));
        }
    };
    fn array(value: &RawValue) -> Option<Vec<&RawValue>> {
        serde_json::from_str(value.get()).ok()
    }
    let inner = |value| match serde_json::from_str::<Object>(RawValue::get(value))
        .ok()?
        .into_values()
        .filter_map(array)
        .collect::<Vec<_>>()
    {
        mut arrays if arrays.len() == 1 => arrays.pop(),
        _ => None,
    };
    let items = match values[..] {
        [only] => array(only).or_else(|| inner(only)).unwrap_or(values),
        _ => values,
    };
    // A number keeps its own digits, which reading it as one could round.
    let plain = |value: &RawValue| match value.get() {
        "null" => String::new(),
        written => serde_json::from_str(written).unwrap_or_else(|_| written.to_owned()),
    };
    let row = |(number, item): (usize, &RawValue)| {
        let Ok(object) = serde_json::from_str::<Object>(item.get()) else {
            let is_lone_value = wanted.len() == 1 && array(item).is_none();
            let error =
                unreadable(format!("row {number} is no object"), r#"Write each row as {"column": "value"}"#);
            return if is_lone_value { Ok(vec![plain(item)]) } else { Err(error) };
        };
        let (names, values): (Vec<_>, Vec<_>) = object.into_iter().unzip();
        let value = |name: &String| match places_of(name, &names)[..] {
            [place] => Ok(plain(values[place])),
            _ => Err(unreadable(format!("row {number} has no {name}"), "Give it one, if only \"\"")),
        };
        wanted.iter().map(value).collect()
    };
    Some((1..).zip(items).map(row).collect())
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn read(text: &str) -> Result<Vec<Vec<String>>, String> {
        Table::read(text, &["id".into(), "单号".into()])
            .map(|table| table.rows)
            .map_err(|error| error.message)
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        for text in [
            "id,单号\n007,12345678901234567890\n8,\"a, b\"\n",
            "Shipments, May\r\n\r\n单号;note; ID \r\n12345678901234567890;x;007\r\n;;\r\na, b;;8",
            "sep=\t\rid\t单号\t\r=\"007\"\t12345678901234567890\t\rid\t单号\t\r8\ta, b\t\r",
            r#"[{"id": "007", "单号": 12345678901234567890}, {"ID": 8, "单号": "a, b"}]"#,
            r#"{"count": 2, "rows": [{"id": "007", "单号": 12345678901234567890}, {"id": 8, "单号": "a, b"}]}"#,
            "{\"id\": \"007\", \"单号\": 12345678901234567890}\n{\"id\": 8, \"单号\": \"a, b\"}\n",
        ] {
            assert_eq!(read(text).unwrap(), [["007", "12345678901234567890"], ["8", "a, b"]], "{text}");
        }
    }

    #[test]
    fn what_could_be_misread_is_refused_with_its_place() {
        let texts = [
            "id,number\n1,2",
            "id,单号\n1,2,3",
            "id,单号\n1,2\nTotal",
            "id,单号\n1,1.23457E+13",
            "id,id,单号\n1,2,3",
            "id,单号",
            r#"[{"id": 1}]"#,
            "[{id: 1}]",
        ];
        insta::assert_snapshot!(texts.map(|text| read(text).unwrap_err()).join("\n"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn what_collect_writes_each_reads(rows in prop::collection::vec(["[=+@a0'\"-][a,;\"\n 张=]{0,6}x", "[a-c0-9-]{1,5}"], 1..6)) {
            let table = Table { columns: vec!["id".into(), "单号".into()], rows: rows.into_iter().map(Vec::from).collect() };
            let text = String::from_utf8(table.to_csv()).unwrap();
            prop_assert_eq!(read(text.trim_start_matches('\u{feff}')), Ok(table.rows));
        }
    }
}
