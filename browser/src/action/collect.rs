//! Reading all the records of a list, whatever pages it has.

use std::{num::NonZeroUsize, path::PathBuf};

use eref_snapshots::{DEFAULT_BUDGET, text, tokens};

use super::prelude::*;
use crate::{
    jobs::{Gathered, Table},
    stage::Collected,
};

/// The rows that a reply shows of a list that is saved, and how much of each.
const SAMPLE_ROWS: usize = 2;
const SAMPLE_WIDTH: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Collect {
    #[command(flatten)]
    pub list: Part,
    /// Keep only the rows that have all these words
    #[arg(long = "where", value_name = "WORDS")]
    pub words: Option<String>,
    /// Stop at this many rows
    #[arg(long, value_name = "N")]
    pub limit: Option<NonZeroUsize>,
    /// What leads to the next rows, if eref does not find it
    #[arg(long, value_name = "TARGET")]
    pub next: Option<Target>,
    /// Add where each row links to
    #[arg(long)]
    pub urls: bool,
    /// Save the rows as CSV, or as JSON if the name ends in .json
    #[arg(long, value_name = "FILE")]
    pub to: Option<PathBuf>,
}

impl Arguments for Collect {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        let next = self.next.as_ref().map(|next| Operand::Shown(format!("by {next}")));
        [Operand::Part(&mut self.list)]
            .into_iter()
            .chain(next)
            .chain(self.to.as_mut().map(Operand::WrittenFile))
            .collect()
    }
}

impl Command for Collect {
    type Reach = CanInput;
    const ABOUT: &str = "Read every row of the page's list, through its pager, more button or scrolling";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Slow, released: Refused, like: &["click"] };

    async fn run(asked: &Self, mut act: Act<'_, CanInput>) -> Result<Output> {
        let words = asked.words.as_deref();
        let limit = asked.limit.map_or(usize::MAX, NonZeroUsize::get);
        let is_enough =
            |gathered: &Gathered| gathered.len() >= limit && gathered.with_words(words).len() >= limit;
        let Collected { gathered, pages, doubt, spanning_rows } =
            act.collect(asked.next.as_ref(), &is_enough).await?;
        let mut records = gathered.with_words(words);
        records.truncate(limit);
        let table = Table::of_records(&records, asked.urls);
        let path = match &asked.to {
            Some(file) => Some(act.save(file, table.to_file(file)).await?),
            None => None,
        };

        let counted =
            |count: usize, what: &str| format!("{count} {what}{}", if count == 1 { "" } else { "s" });
        let mut head = counted(table.rows.len(), "row");
        head.extend(words.map(|_| format!(" of {}", gathered.len())));
        head.extend((pages > 1).then(|| format!(" from {pages} pages")));
        head += &doubt
            .as_ref()
            .map_or(", which is all of them".into(), |doubt| format!(", which may not be all: {doubt}"));
        head.extend(path.as_ref().map(|path| format!("; saved to {}", path.display())));
        let mut lines = vec![head];
        let mut shown = table.clone();
        lines.extend(asked.urls.then(|| shorten_urls(&mut shown)).flatten());
        lines.extend(shown_rows(&shown, path.is_some()));
        lines.extend(
            (spanning_rows > 0)
                .then(|| format!("note: left out {} that span all columns", counted(spanning_rows, "row"))),
        );
        let data =
            json!({"rows": table.to_json(), "complete": doubt.is_none(), "pages": pages, "path": path});
        Ok(Output::text(lines.join("\n"), data))
    }
}

/// Takes what all addresses in the last column begin with out of them, and gives the line that says so.
fn shorten_urls(table: &mut Table) -> Option<String> {
    let urls = || table.rows.iter().filter_map(|row| row.last()).filter(|url| !url.is_empty());
    let first = urls().next().filter(|_| urls().count() > 2)?;
    let mut starts = first.rmatch_indices(['/', '=']).map(|(at, _)| &first[..=at]);
    let start = starts.find(|start| urls().all(|url| url.starts_with(start)))?.to_owned();
    for url in table.rows.iter_mut().filter_map(|row| row.last_mut()).filter(|url| !url.is_empty()) {
        url.replace_range(..start.len(), "…");
    }
    Some(format!("in url, … is {}", text::escape(&start)))
}

fn shown_rows(table: &Table, is_saved: bool) -> Vec<String> {
    let line = |cells: &Vec<String>| {
        let cells: Vec<_> =
            cells.iter().map(|cell| text::escape_with(cell, |c| matches!(c, '|' | '\\'))).collect();
        text::escape_line_start(if is_saved {
            text::clip(&cells.join(" | "), SAMPLE_WIDTH)
        } else {
            cells.join(" | ")
        })
    };
    let mut left = DEFAULT_BUDGET - 100;
    let fits = |line: &String| left.checked_sub(tokens::count(line) + 1).map(|rest| left = rest).is_some();
    let has_labels = table.columns.iter().any(|name| !name.starts_with("column") && name != "url");
    let most = if is_saved { SAMPLE_ROWS } else { usize::MAX };
    let rows: Vec<String> = table.rows.iter().take(most).map(line).take_while(fits).collect();
    let rest = match table.rows.len() - rows.len() {
        0 => None,
        _ if is_saved => Some("…".to_owned()),
        more => Some(format!("note: {more} more rows; --to FILE saves all, and --where WORDS picks some")),
    };
    has_labels.then(|| line(&table.columns)).into_iter().chain(rows).chain(rest).collect()
}
