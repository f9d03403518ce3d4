//! The spelling of lines. All page text passes through `text::escape` here.

use std::fmt::Write;

use crate::{
    Flags, Identity, Page, Refs, address,
    lines::{self, Kind, Line},
    text,
};

const TITLE_WIDTH: usize = 70;
const URL_WIDTH: usize = 100;
const VALUE_WIDTH: usize = 80;
const ROW_WIDTH: usize = 44;
const HEADING_WIDTH: usize = 100;
pub(crate) const WHOLE_NAME_BYTES: usize = 300;
const OPTION_WIDTH: usize = 24;
const OPTIONS_WIDTH: usize = 60;
/// A select with more options than this shows only its first few.
const ALL_OPTIONS: usize = 6;

/// The first line of a snapshot.
pub fn header(title: &str, url: &str) -> String {
    let url = text::escape(&text::clip(&address::masked(url), URL_WIDTH));
    let title = text::escape(&text::clip(title, TITLE_WIDTH));
    if title.is_empty() { url } else { text::escape_line_start(format!("{title} | {url}")) }
}

/// `button[提交]`
pub fn label(page: &Page, at: usize) -> String {
    label_with(page, at, page.short_name(at))
}

fn label_with(page: &Page, at: usize, name: &str) -> String {
    let node = page.node(at);
    let guessed = if node.is(Flags::GUESSED) { "?" } else { "" };
    let name = match name {
        "" if !node.is_control() => text::clip(&page.text_of(page.subtree(at)), ROW_WIDTH),
        name => name.to_owned(),
    };
    format!("{}[{guessed}{}]", node.role, text::escape(&name))
}

/// What follows an element's label: its value and states.
pub fn state(page: &Page, at: usize) -> String {
    let node = page.node(at);
    let mut state = match node.value() {
        "" => String::new(),
        _ if node.is(Flags::SECRET) => "=***".to_owned(),
        value => format!("={}", text::quote(value, VALUE_WIDTH)),
    };
    let states = Flags::STATES.iter().filter(|(flag, _)| node.is(*flag)).map(|(_, word)| *word);
    for word in [node.details().kind.as_str()].into_iter().filter(|kind| !kind.is_empty()).chain(states) {
        state.push(' ');
        state.push_str(word);
    }
    state
}

fn options(all: &[String]) -> String {
    let escape = |option: &String| {
        text::escape_with(&text::clip(option, OPTION_WIDTH), |c| matches!(c, ']' | '\\' | '"' | '|' | ')'))
    };
    let mut width = 0;
    let fit = all.iter().take_while(|option| {
        width += text::width(option).min(OPTION_WIDTH) + 1;
        width <= OPTIONS_WIDTH
    });
    let most = if all.len() <= ALL_OPTIONS { all.len() } else { 2 };
    let mut shown: Vec<String> = fit.take(most).map(escape).collect();
    if shown.len() < all.len() {
        shown.push(format!("+{}", all.len() - shown.len()));
    }
    format!(" ({})", shown.join("|"))
}

/// How to spell the lines of one reply.
#[derive(Clone, Copy)]
pub(crate) struct Printer<'a> {
    pub page: &'a Page,
    pub urls: bool,
    /// The page's text is being read, and a link that is a whole message holds some of it.
    pub text: bool,
}

impl Printer<'_> {
    pub fn element(&self, at: usize, number: u32) -> String {
        let (page, node) = (self.page, self.page.node(at));
        let is_whole = self.text && node.name.len() <= WHOLE_NAME_BYTES;
        let (name, details) = (if is_whole { &node.name } else { page.short_name(at) }, node.details());
        let mut element = format!("e{number}={}{}", label_with(page, at, name), state(page, at));
        if !details.options.is_empty() {
            element.push_str(&options(&details.options));
        }
        if self.urls && !details.url.is_empty() {
            let _ = write!(element, " {}", text::escape(&text::clip(self.short_url(&details.url), 300)));
        }
        element
    }

    /// An address on the page's own site needs only its path.
    fn short_url<'u>(&self, url: &'u str) -> &'u str {
        let origin_end = self.page.url.match_indices('/').nth(2).map_or(0, |(at, _)| at);
        url.strip_prefix(&self.page.url[..origin_end]).filter(|path| path.starts_with('/')).unwrap_or(url)
    }

    pub fn line(&self, line: &Line, number: &mut dyn FnMut(usize) -> u32) -> String {
        let page = self.page;
        let mut parts: Vec<String> = match line.kind {
            Kind::Heading => vec!["#".into()],
            Kind::Alert => vec!["!".into()],
            Kind::Content => self.row_text(line).into_iter().collect(),
        };
        for run in line.nodes.chunk_by(|&a, &b| page.node(a).is_text() && page.node(b).is_text()) {
            if !page.node(run[0]).is_text() {
                parts.push(self.element(run[0], number(run[0])));
                continue;
            }
            let words = self.cells(run);
            let bare = line.kind != Kind::Content && parts.len() == 1;
            if bare {
                let width = if line.kind == Kind::Heading { HEADING_WIDTH } else { usize::MAX };
                parts.push(text::escape(&text::clip(&words, width)));
            } else if words.contains(char::is_alphanumeric) || line.nodes.len() == run.len() {
                // Quotes keep text that follows an element from passing for its state.
                parts.push(text::quote(&words, usize::MAX));
            }
        }
        let errors =
            line.controls(page).map(|at| &page.node(at).details().error).filter(|error| !error.is_empty());
        errors.fold(parts.join(" "), |line, error| {
            format!("{line}\n! {}", text::escape(&text::clip(error, 200)))
        })
    }

    /// Joins texts, with a bar between the cells of a table row.
    fn cells(&self, run: &[usize]) -> String {
        let page = self.page;
        let cell = |at: usize| {
            page.ancestors(at).find(|&up| page.parent(up).is_some_and(|p| page.node(p).role == "row"))
        };
        let cells = run.chunk_by(|&a, &b| !page.node(b).is(Flags::BREAK) || cell(a) == cell(b));
        cells.map(|cell| page.join(cell.iter().copied())).collect::<Vec<_>>().join(" | ")
    }

    /// The text that tells which row a line's twins belong to, unless the line or its heading says so already.
    fn row_text(&self, line: &Line) -> Option<String> {
        let page = self.page;
        let (at, reach) = line.row?;
        let (_, row) = page.within_reach(at, reach)?;
        let on_line = |piece: usize| line.nodes.contains(&page.owner(piece).unwrap_or(piece));
        let headed = page.headings_over(at).next().is_some_and(|heading| row.contains(&heading));
        let first = page.pieces(at, row.clone()).find(|&piece| page.steady(piece).is_some());
        let named = first.is_some_and(|first| {
            on_line(first) && page.owner(first).is_none_or(|o| page.twins(o).len() == 1)
        });
        let has_text = page.pieces(at, row.clone()).any(|piece| page.node(piece).is_text());
        let speaks =
            |piece: usize| page.node(piece).is_text() || (!has_text && page.node(piece).role == "img");
        let unseen = page.pieces(at, row).filter(|&piece| !on_line(piece) && speaks(piece));
        let mut words =
            if headed || named { String::new() } else { text::clip(&page.join(unseen.take(12)), ROW_WIDTH) };
        let says = |words: &str, telling: &str| {
            words.contains(telling)
                || line.nodes.iter().any(|&n| page.node(n).name.contains(telling) || page.said(n) == telling)
        };
        let identity = Identity::of(page, at);
        let lead = identity.row_text().filter(|lead| !headed && !named && text::width(lead) > ROW_WIDTH / 2);
        for telling in identity.telling_texts().take(2) {
            if !headed && !says(&words, telling) {
                // The clipped text may end with the start of this one.
                let stem = words.strip_suffix('…').unwrap_or_default();
                let overlap = stem
                    .rmatch_indices(' ')
                    .map(|(at, _)| at)
                    .take(4)
                    .find(|&at| telling.starts_with(&stem[at + 1..]));
                words = format!(
                    "{} {}",
                    overlap.map_or(&*words, |at| &stem[..at]),
                    text::clip(telling, ROW_WIDTH * 2)
                );
            }
        }
        if let Some(lead) = lead.filter(|lead| !says(&words, lead) && self.shares_start(at, lead)) {
            words = format!("{words}{}", text::tail(lead, ROW_WIDTH / 2));
        }
        words.contains(char::is_alphanumeric).then(|| text::quote(words.trim(), usize::MAX))
    }

    /// Whether a neighbouring twin's row starts as this one's does, so that clipping would hide the difference.
    fn shares_start(&self, at: usize, lead: &str) -> bool {
        let twins = self.page.twins(at);
        let position = twins.partition_point(|&twin| twin < at);
        let near = twins[position.saturating_sub(2)..twins.len().min(position + 3)]
            .iter()
            .filter(|&&twin| twin != at);
        let start = text::clip(lead, ROW_WIDTH / 2);
        near.map(|&twin| Identity::of(self.page, twin))
            .any(|twin| twin.row_text().is_some_and(|other| text::clip(other, ROW_WIDTH / 2) == start))
    }
}

/// Each element on a line of its own, with the text of its row, pane or section, for an error to offer.
pub fn describe(page: &Page, refs: &mut Refs, elements: &[usize]) -> String {
    let printer = Printer { page, urls: false, text: false };
    let describe_one = |&at: &usize| {
        let line =
            Line { kind: lines::Kind::Content, nodes: vec![at], row: page.row(at).map(|reach| (at, reach)) };
        let elsewhere = || {
            Identity::of(page, at)
                .context()
                .filter(|_| !page.ancestors(at).any(|up| page.node(up).is_dialog()))
        };
        let context =
            printer.row_text(&line).or_else(|| elsewhere().map(|context| text::quote(&context, ROW_WIDTH)));
        let element = printer.element(at, refs.number(page, at));
        context.map_or(element.clone(), |context| format!("{context} {element}"))
    };
    elements.iter().map(describe_one).collect::<Vec<_>>().join("\n")
}
