//! The `aria` format.

use std::{collections::HashMap, sync::Arc};

use eref_snapshots::{self as snapshots, Key, Page, Printed};
use regex::{Captures, Regex};

use super::Run;
use crate::{Code, Error, Result};

impl Run<'_> {
    /// Playwright's own tree for each frame, put together and given eref's numbers.
    pub(super) async fn aria(&mut self, page: &Page, root: Option<usize>) -> Result<(Arc<Page>, Printed)> {
        let root = root.map_or(Key { document: page.document(), element: 0 }, |at| page.key(at));
        let mut trees = HashMap::new();
        for (document, frame) in self.session.tab()?.frames() {
            let from = if document == root.document { root.element } else { 0 };
            trees.insert(document, frame.aria_tree(from).await?);
        }
        // That made the reader keep each element which Playwright gives a ref.
        let page = self.page().await?;
        let channel = self.session.tab()?.context.instance.scripts.channel.clone();
        let marker = Regex::new(&format!(r" \[ref={channel}:(\d+)\]"))
            .map_err(|cause| Error::new(Code::Internal, cause.to_string(), "Report this"))?;
        let mut printed = Printed { text: snapshots::header(&page.title, &page.url), elements: Vec::new() };
        let lines_of = |document: u64, indent: usize| {
            let tree = trees.get(&document).map_or("", String::as_str);
            tree.lines().rev().map(move |line| (document, indent, line))
        };
        let mut pending: Vec<_> = lines_of(root.document, 0).collect();
        while let Some((document, indent, line)) = pending.pop() {
            let mut inner = None;
            let numbered = marker.replace(line, |found: &Captures| {
                let key = Key { document, element: found[1].parse().unwrap_or_default() };
                inner = self.session.tab().ok().and_then(|tab| tab.document_in(key));
                let Some(at) = page.index_of(key) else { return String::new() };
                let number = self.session.refs.number(&page, at);
                printed.elements.push((at, number));
                format!(" [ref=e{number}]")
            });
            let opens = if inner.is_some() && !numbered.ends_with(':') { ":" } else { "" };
            printed.text.push_str(&format!("\n{}{numbered}{opens}", " ".repeat(indent)));
            let depth = indent + line.len() - line.trim_start().len() + 2;
            pending.extend(inner.into_iter().flat_map(|inner| lines_of(inner, depth)));
        }
        Ok((page, printed))
    }
}
