//! Reading a page as Markdown, and printing any text of a page safely.

use eref_snapshots::{self as snapshots, DEFAULT_BUDGET, text, tokens};

use super::prelude::*;
use crate::facts::parse_budget;

/// Room for the line that says how to get the next page.
const FOOTER_TOKENS: usize = 30;
const PDF_WITHOUT_TEXT: &str = "note: this PDF is scanned or forbids copying; take a `screenshot`";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Text {
    #[command(flatten)]
    pub part: Part,
    /// Which page of a long text to print
    #[arg(long, value_name = "N")]
    pub page: Option<usize>,
    /// Print it whole
    #[arg(long, conflicts_with_all = ["budget", "page"])]
    pub all: bool,
    /// Tokens to a page instead of 2000
    #[arg(long, value_name = "N", value_parser = parse_budget)]
    pub budget: Option<usize>,
    /// Save it whole in this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["budget", "page"])]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<std::path::PathBuf>,
}

impl Arguments for Text {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        [Operand::Part(&mut self.part)]
            .into_iter()
            .chain(self.to.as_mut().map(Operand::WrittenFile))
            .collect()
    }
}

impl Command for Text {
    type Reach = CanRead;
    const ABOUT: &str = "Read the page or a part of it as Markdown, or the text of a PDF";
    const FACTS: Facts = Facts { effect: Reads, needs: LivePage, time: Quick, released: Refused, like: &[] };

    async fn run(asked: &Self, mut act: Act<'_, CanRead>) -> Result<Output> {
        let pdf = if asked.part.target.is_none() { act.pdf_text(act.timeout()).await? } else { None };
        let whole = match pdf {
            Some(text) if text.trim().is_empty() => PDF_WITHOUT_TEXT.into(),
            Some(text) => plain_lines(&text.replace("\r\n", "\n")),
            None => {
                let (page, part, _) = act.part().await?;
                snapshots::markdown(&page, part.unwrap_or(page.all()))
            }
        };
        if let Some(file) = &asked.to {
            let (lines, saved) =
                (whole.lines().count(), act.save(file, format!("{whole}\n").into_bytes()).await?);
            return Ok(Output::text(
                format!("{lines} lines saved to {}", saved.display()),
                crate::Data::File { path: saved },
            ));
        }
        let pages = if asked.all {
            vec![whole]
        } else {
            snapshots::paginate(&whole, asked.budget.unwrap_or(DEFAULT_BUDGET) - FOOTER_TOKENS)
        };
        let (number, count) = (asked.page.unwrap_or(1), pages.len());
        let missing = || {
            Error::usage(
                format!("there is no page {number}; the text has {count}"),
                format!("Use --page 1 to {count}"),
            )
        };
        let content = number.checked_sub(1).and_then(|index| pages.get(index)).ok_or_else(missing)?;
        let text = match content.as_str() {
            "" => "note: there is no visible text".into(),
            _ if number < count => {
                format!("{content}\nnote: page {number} of {count}; add --page {} for more", number + 1)
            }
            _ => content.clone(),
        };
        Ok(Output::text(text, json!({"markdown": content, "page": number, "pages": count})))
    }
}

/// Text with its lines kept, but none able to pass for one of eref's.
pub(super) fn plain_lines(content: &str) -> String {
    // A line `ok` is escaped since it looks like eref's own, but a value that is only that misleads nobody.
    if content == "ok" {
        return content.into();
    }
    let lines =
        content.split(['\n', '\r']).map(|line| text::escape_line_start(text::escape_with(line, |_| false)));
    lines.collect::<Vec<_>>().join("\n")
}

/// `content`, cut to the budget with a note if it must be.
pub(super) fn bounded(content: &str, advice: &str) -> String {
    if tokens::fits(content, DEFAULT_BUDGET) {
        return content.to_owned();
    }
    let head = tokens::head(content, DEFAULT_BUDGET - 2 * FOOTER_TOKENS);
    format!(
        "{head}…\nnote: cut at {} of {} characters; {advice}",
        head.chars().count(),
        content.chars().count()
    )
}
