//! The spelling of lines. All page text passes through `text::escape` here.

use std::fmt::Write;

use crate::{
    Flags, Page, Refs, address,
    lines::{Columns, Kind, Line, RECORD_WIDTH, WHOLE_NAME_BYTES},
    names, records, text,
};

const TITLE_WIDTH: usize = 70;
const URL_WIDTH: usize = 100;
const VALUE_WIDTH: usize = 80;
const ROW_WIDTH: usize = 44;
const FEW_COLUMNS: usize = 4;
const HEADING_WIDTH: usize = 100;
const OPTION_WIDTH: usize = 24;
const OPTIONS_WIDTH: usize = 60;
/// A select with more options than this shows only its first few.
const ALL_OPTIONS: usize = 6;

/// The first line of a snapshot.
pub fn header(title: &str, url: &str) -> String {
    let url = text::escape(&text::clip(&address::readable(&address::masked(url)), URL_WIDTH));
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
        // Editors keep an empty line open with a character of no width.
        value if value.trim_matches(['\u{FEFF}', '\u{200B}']).is_empty() => String::new(),
        value if node.role == "button" && node.name.ends_with(value) => String::new(),
        value if value == node.name && node.is(Flags::GUESSED) && !node.is(Flags::TAKES_TEXT) => {
            String::new()
        }
        _ if node.is(Flags::SECRET) => "=***".to_owned(),
        value => format!("={}", text::quote(value, VALUE_WIDTH)),
    };
    // A link to the page that is shown says nothing new by being the current one.
    let is_chosen = node.is(Flags::CURRENT)
        && node.is_control()
        && !node.is_field()
        && page.address(at).is_none()
        && page.owner(at).is_none()
        && page.stands_out(at);
    let holds = |flag: Flags| {
        (node.is(flag) && node.role != "alert")
            || (flag == Flags::SELECTED
                && is_chosen
                && !node.is(Flags::PRESSED)
                && !node.is(Flags::EXPANDED)
                && node.role != "option"
                && page.row_of(at).is_none_or(|row| row == at))
    };
    let states = Flags::STATES.iter().filter(|(flag, _)| holds(*flag)).map(|(_, word)| *word);
    for word in [node.details().kind.as_str()].into_iter().filter(|kind| !kind.is_empty()).chain(states) {
        state.push(' ');
        state.push_str(word);
    }
    for (style, passages) in [("bold", &node.details().bold), ("italic", &node.details().italic)] {
        match passages.as_str() {
            "" => {}
            all if all == node.value() => state += &format!(" {style}"),
            some => state += &format!(" {style}={}", text::quote(some, VALUE_WIDTH)),
        }
    }
    if let Some(sort) = page.sort_at(at) {
        let _ = write!(state, " {sort}");
    }
    if node.role == "row" && node.details().level > 0 {
        let _ = write!(state, " level {}", node.details().level);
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
    /// A control that is a whole row has that row's values in its name.
    fn name(&self, at: usize) -> &str {
        let name = &self.page.node(at).name;
        let is_record = || text::width(name) <= RECORD_WIDTH && self.page.is_whole_row(at);
        if (self.text && name.len() <= WHOLE_NAME_BYTES) || is_record() {
            name
        } else {
            self.page.short_name(at)
        }
    }

    fn element(&self, at: usize, number: u32, is_name_on_line: bool) -> String {
        let (page, details) = (self.page, self.page.node(at).details());
        let mut name = if is_name_on_line { "…" } else { self.name(at) }.to_owned();
        for struck in page.subtree(at).map(|inner| page.node(inner)).filter(|node| node.details().struck) {
            if !name.contains(&*struck.name) {
                name = name.replacen(struck.words(), &struck.name, 1);
            }
        }
        let mut element = format!("e{number}={}{}", label_with(page, at, &name), state(page, at));
        if !details.options.is_empty() {
            element.push_str(&options(&details.options));
        }
        if self.urls && !details.url.is_empty() {
            let _ = write!(
                element,
                " {}",
                text::escape(&text::clip(&address::masked(self.short_url(&details.url)), 300))
            );
        }
        element
    }

    /// An address on the page's own site needs only its path.
    fn short_url<'u>(&self, url: &'u str) -> &'u str {
        url.strip_prefix(address::origin(&self.page.url)).filter(|path| path.starts_with('/')).unwrap_or(url)
    }

    pub fn line(&self, line: &Line, number: &mut dyn FnMut(usize) -> u32) -> String {
        let page = self.page;
        let mut parts: Vec<String> = match line.kind {
            Kind::Heading => vec!["#".into()],
            Kind::Alert => vec!["!".into()],
            _ => self.lead(line).into_iter().collect(),
        };
        let is_words = |at: usize| !page.node(at).is_control() || line.values.contains(&at);
        let mut room = if self.text || line.record.is_none() { usize::MAX } else { RECORD_WIDTH };
        let mut columns = Columns::new(page, line);
        for run in line.nodes.chunk_by(|&a, &b| is_words(a) && is_words(b)) {
            if let [at] = *run
                && !is_words(at)
            {
                let skipped = columns.skipped_before(at);
                parts.extend(
                    (!skipped.is_empty()).then(|| text::quote(format!("| {skipped}").trim_end(), usize::MAX)),
                );
                let labels =
                    if !line.is_told && page.needs_its_row(at) { page.place_labels(at) } else { Vec::new() };
                parts.extend(
                    labels
                        .into_iter()
                        .filter(|label| line.record.is_some() || !line.nodes.contains(label))
                        .map(|label| text::quote(page.said(label), ROW_WIDTH)),
                );
                parts.push(self.element(at, number(at), self.echoes_title(line, at)));
                continue;
            }
            let words = self.words(line, run, &mut room, &mut columns);
            if line.kind != Kind::Content && parts.len() == 1 {
                let width = if line.kind == Kind::Heading { HEADING_WIDTH } else { usize::MAX };
                parts.push(text::escape(&text::clip(&words, width)));
            } else if words.contains(char::is_alphanumeric)
                || line.nodes.len() == run.len()
                || (words.contains('|') && line.record.is_some_and(|row| page.node(row).role == "row"))
            {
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

    /// Joins texts, with a bar between the cells of a table row. A record's key is whole, and the rest shares `room`.
    fn words(&self, line: &Line, run: &[usize], room: &mut usize, columns: &mut Columns) -> String {
        let page = self.page;
        let row = line.record.map(|row| page.row(row));
        let cell = |at: usize| {
            page.ancestors(at).take_while(|&up| Some(up) != line.record).find(|&up| page.node(up).is_cell())
        };
        // A control in another cell does not say this one's value, whatever words they share.
        let is_said = |at: usize, words: &str| {
            let says = |control: usize| {
                (cell(control) == cell(at) || page.subtree(control).contains(&at))
                    && !self.echoes_title(line, control)
                    && names::has_words(self.name(control), words)
            };
            row.is_some() && text::width(words) > 2 && line.controls(page).any(says)
        };
        // A few values are told apart by sense, but many need their columns marked.
        let has_columns =
            line.record.is_some_and(|row| self.text || page.children(row).count() > FEW_COLUMNS)
                || columns.has_gap;
        let (mut words, mut previous) = (String::new(), None);
        for &at in run {
            let is_key = row.iter().flat_map(|row| &row.texts).any(|text| text.at == at && text.is_key);
            // A link's own name may have words that are only for screen readers.
            let shown =
                if page.node(at).is_control() { page.text_of(page.subtree(at)) } else { String::new() };
            let own = if shown.is_empty() { &*page.node(at).name } else { &shown };
            if (is_said(at, page.node(at).words()) && !columns.has_gap) || (*room == 0 && !is_key) {
                continue;
            }
            let skipped = columns.skipped_before(at);
            match previous {
                _ if !skipped.is_empty() => {
                    let bar = if previous.is_some() {
                        " | "
                    } else if at == line.first() {
                        ""
                    } else {
                        "| "
                    };
                    words.extend([bar, &skipped]);
                }
                Some(before) if cell(before) != cell(at) && has_columns => words.push_str(" | "),
                Some(before) if page.stand_apart(before, at) => words.push(' '),
                _ => {}
            }
            let clipped = text::clip(own.trim_start(), if is_key { usize::MAX } else { *room });
            *room = if is_key { *room } else { room.saturating_sub(text::width(own)) };
            words.push_str(&clipped);
            if let Some(sort) = page.sort_at(at).filter(|_| page.is_last_text_of_cell(at)) {
                let _ = write!(words, " ({sort})");
            }
            previous = Some(at);
        }
        words
    }

    /// Whether a tick box is named after the link beside it, as in "Select Alder".
    fn echoes_title(&self, line: &Line, at: usize) -> bool {
        let page = self.page;
        let Some(row) = line.record.filter(|_| page.node(at).is_tick_box()) else { return false };
        let is_echoed = |other: usize| {
            let title = page.node(other);
            !title.is_tick_box() && text::width(&title.name) > 3 && page.node(at).name.contains(&*title.name)
        };
        page.controls(page.subtree(row)).filter(|other| !line.values.contains(other)).any(is_echoed)
    }

    /// For twins on a line that does not show their row: the words that name it, unless a heading in it does.
    fn lead(&self, line: &Line) -> Option<String> {
        let page = self.page;
        let (at, row) = line
            .controls(page)
            .filter(|&at| page.needs_its_row(at))
            .find_map(|at| Some((at, page.row_of(at)?)))?;
        let is_headed =
            page.headings_over(at).next().is_some_and(|heading| page.subtree(row).contains(&heading));
        let record = page.row(row);
        let mut key = record.texts.iter().filter(|text| text.is_key && text.is_content());
        let is_on_line = key.all(|text| line.nodes.contains(&page.owner(text.at).unwrap_or(text.at)));
        let is_told = line.is_told || is_on_line || (is_headed && line.sign.is_empty());
        page.describe(at).context().filter(|_| !is_told).map(|context| text::quote(&context, ROW_WIDTH * 2))
    }
}

/// Each element on a line of its own, with the text of its row, pane or section, for an error to offer.
pub fn describe(page: &Page, refs: &mut Refs, elements: &[usize]) -> String {
    let printer = Printer { page, urls: false, text: false };
    let context_of = |&at: &usize| {
        let whole_row = |row: usize| {
            let texts = page.row(row).texts.clone().into_iter().filter(|text| {
                (text.is_key && !page.node(text.at).is_tick_box()) || text.kind != records::Kind::Caption
            });
            let labels = page.place_labels(at).into_iter().map(|label| page.said(label).to_owned());
            labels
                .chain(texts.filter(|text| text.at != at).map(|text| text.words.into()))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let context = page.row_of(at).map(whole_row).or_else(|| page.describe(at).context());
        context.filter(|words| !words.is_empty() && !page.is_whole_row(at))
    };
    let contexts: Vec<Option<String>> = elements.iter().map(context_of).collect();
    // Words that stand near all of them, in no row, tell none apart.
    let is_shared = contexts.len() > 1
        && contexts.iter().all(|context| *context == contexts[0])
        && elements.iter().all(|&at| page.row_of(at).is_none());
    let describe_one = |(&at, context): (&usize, &Option<String>)| {
        let element = printer.element(at, refs.number(page, at), false);
        match context.as_ref().filter(|_| !is_shared) {
            Some(context) => format!("{} {element}", text::quote(context, ROW_WIDTH * 2)),
            None => element,
        }
    };
    elements.iter().zip(&contexts).map(describe_one).collect::<Vec<_>>().join("\n")
}
