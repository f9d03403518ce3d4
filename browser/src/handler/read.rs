//! The commands that read the page.

use eref_snapshots::{self as snapshots, Cause, DEFAULT_BUDGET, View, text, tokens};
use serde_json::json;

use super::{Output, Run, fields::Held};
use crate::{
    Code, Error, Result,
    action::{Find, Property, Snapshot, Text},
};

/// Room for the line that says how to get the next page.
const FOOTER_TOKENS: usize = 30;

impl Run<'_> {
    pub(super) async fn snapshot(&mut self, asked: &Snapshot) -> Result<Output> {
        let budget = (!asked.all).then_some(asked.budget.unwrap_or(DEFAULT_BUDGET));
        let mut view = View { part: None, text: asked.text, urls: asked.urls, budget };
        if asked.diff {
            let output = self.report(&view, Cause::default()).await?;
            return Ok(Output {
                text: output.text.filter(|text| !text.is_empty()).or(Some("no change".into())),
                ..output
            });
        }
        let (page, part, held_prose) = self.part(&asked.part).await?;
        (view.part, view.text) = (part, view.text || held_prose);
        if asked.renumber {
            self.session.refs.renumber();
        }
        self.show(&page, &view).await
    }

    pub(super) async fn find(&mut self, find: &Find) -> Result<Output> {
        let page = self.page().await?;
        let printed = snapshots::find(&page, &mut self.session.refs, &find.words, DEFAULT_BUDGET);
        let data = self.page_data(&page, &printed).await?;
        Ok(Output::text(printed.text, data))
    }

    pub(super) async fn text(&mut self, asked: &Text) -> Result<Output> {
        let (page, part, _) = self.part(&asked.part).await?;
        let whole = snapshots::markdown(&page, part.unwrap_or(page.all()));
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

    pub(super) async fn get(&mut self, what: &Property) -> Result<Output> {
        let value = match what {
            Property::Url => self.page().await?.url.clone(),
            Property::Title => self.page().await?.title.clone(),
            Property::Text(part) => {
                let (page, range, _) = self.part(part).await?;
                let range = range.unwrap_or(page.all());
                Some(page.text_of(range.clone()))
                    .filter(|text| !text.is_empty())
                    .unwrap_or_else(|| page.node(range.start).value().to_owned())
            }
            Property::Value(on) => {
                let found = self.element(on).await?;
                let held: Option<Held> =
                    found.frame.call("readValue", (found.key().element, "", false)).await?;
                held.ok_or_else(|| {
                    Error::new(
                        Code::RefStale,
                        format!("{} has just gone", found.label()),
                        "Take a `snapshot`",
                    )
                })?
                .value
            }
        };
        Ok(Output::text(bounded(&plain_lines(&value), "`text` reads it in pages"), json!(value)))
    }
}

/// Text with its lines kept, but none able to pass for one of eref's.
pub(super) fn plain_lines(content: &str) -> String {
    // As a whole answer it is a value like any other, and a common one.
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
