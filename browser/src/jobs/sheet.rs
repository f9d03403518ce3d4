//! Writing rows for a spreadsheet or a program.

use std::{borrow::Cow, path::Path};

use serde_json::Value;

use super::Table;

/// Without it, Excel reads the file in the system's own encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Whether a spreadsheet would run it. A negative number is only a number.
fn is_formula(cell: &str) -> bool {
    let is_number =
        |digits: &str| !digits.is_empty() && digits.chars().all(|c| c.is_ascii_digit() || ",.%".contains(c));
    let cell = cell.trim_start_matches('\'');
    cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && !cell.strip_prefix('-').is_some_and(is_number)
}

/// Digits that a spreadsheet would spoil as a number: it drops leading zeros, and keeps only 15 digits.
fn is_code(cell: &str) -> bool {
    cell.bytes().all(|byte| byte.is_ascii_digit())
        && (cell.len() > 15 || (cell.len() > 1 && cell.starts_with('0')))
}

/// A cell without what keeps a spreadsheet from changing it: the `'` before a formula, or `="…"` around digits.
pub(super) fn unguarded(cell: &str) -> &str {
    let digits = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    digits.or(cell.strip_prefix('\'').filter(|rest| is_formula(rest))).unwrap_or(cell)
}

impl Table {
    /// An array of objects, under all the names that they have. Anything else in it is a row of its items.
    pub fn of_objects(rows: &Value) -> Self {
        let rows = rows.as_array().map_or(&[][..], Vec::as_slice);
        let mut columns: Vec<String> = Vec::new();
        for name in rows.iter().filter_map(Value::as_object).flat_map(|row| row.keys()) {
            columns.extend((!columns.contains(name)).then(|| name.clone()));
        }
        let text = |value: &Value| match value {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        let cells = |row: &Value| match row {
            Value::Object(_) => columns.iter().map(|name| text(&row[name])).collect(),
            Value::Array(items) => items.iter().map(text).collect(),
            other => vec![text(other)],
        };
        Self { rows: rows.iter().map(cells).collect(), columns }
    }

    /// JSON if the file is named so, and otherwise CSV.
    pub fn to_file(&self, file: &Path) -> Vec<u8> {
        match file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
            true => format!("{:#}\n", self.to_json()).into_bytes(),
            false => self.to_csv(),
        }
    }

    pub fn to_json(&self) -> Value {
        let object =
            |row: &Vec<String>| self.columns.iter().cloned().zip(row.iter().cloned()).collect::<Value>();
        self.rows.iter().map(object).collect()
    }

    pub fn to_csv(&self) -> Vec<u8> {
        fn guarded(cell: &str) -> Cow<'_, [u8]> {
            match () {
                _ if is_formula(cell) => format!("'{cell}").into_bytes().into(),
                _ if is_code(cell) => format!("=\"{cell}\"").into_bytes().into(),
                _ => cell.as_bytes().into(),
            }
        }
        let mut writer = csv::WriterBuilder::new()
            .terminator(csv::Terminator::CRLF)
            .flexible(true)
            .from_writer(Vec::from(BYTE_ORDER_MARK));
        for row in [&self.columns].into_iter().filter(|head| !head.is_empty()).chain(&self.rows) {
            // Writing to memory cannot fail.
            let _ = writer.write_record(row.iter().map(|cell| guarded(cell)));
        }
        writer.into_inner().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_stays_text_and_a_number_a_number() {
        let row = ["=SUM(A1)", "@ada", "+86 138", "-12.50", "李娜"].map(String::from).to_vec();
        let csv = Table { columns: vec!["-a".into()], rows: vec![row] }.to_csv();
        assert_eq!(
            String::from_utf8(csv).unwrap(),
            "\u{feff}'-a\r\n'=SUM(A1),'@ada,'+86 138,-12.50,李娜\r\n"
        );
    }
}
