//! The target that is likeliest to find an element again, on another day and among other records.

use eref_snapshots::{Flags, Page, address};

use super::Found;
use crate::{Selector, Target, log::Durable, tab::SelectorWanted};

/// A longer text is content, which gets edited.
const LONGEST_NAME: usize = 120;
/// Controls that do the same wherever they are pressed.
const SAME_ALL_OVER: [&str; 9] =
    ["button", "link", "checkbox", "radio", "switch", "tab", "menuitem", "option", "select"];

impl Found {
    /// `takes_row` says whether the command lets this target have an `--in`.
    pub(super) async fn durable(&self, takes_row: bool) -> Option<Durable> {
        let is_whole = SAME_ALL_OVER.contains(&&*self.page.node(self.at).role);
        let at = self.offset.filter(|_| !is_whole).map(|[x, y]| format!("{},{}", x.round(), y.round()));
        Some(Durable { at, ..self.lasting_target(takes_row).await? })
    }

    async fn lasting_target(&self, takes_row: bool) -> Option<Durable> {
        let (page, at) = (&*self.page, self.at);
        let node = page.node(at);
        let mut rows = page.row_labels(at);
        // Where there can be no `--in`, the selector itself must name the row.
        let unsaid_row = if takes_row { None } else { std::mem::take(&mut rows).into_iter().next() };
        let is_nameable = node.is(Flags::CONTROL) && node.name.len() <= LONGEST_NAME;
        let by_name = is_nameable.then(|| by_name(page, at, &rows, takes_row)).flatten();
        let is_named = by_name.is_some() && !node.is(Flags::GUESSED) && !node.name.is_empty();
        // A figure in a link's name is often a count, where its address stays.
        let has_figure = matches!(&*node.role, "link" | "tab")
            && by_name.as_ref().is_some_and(|it| {
                it.target.split(['[', ']', ' ', '(', ')']).any(|word| word.parse::<u16>().is_ok())
            });
        let is_by_row = !rows.is_empty() && by_name.as_ref().is_some_and(|it| it.within.is_some());
        if (is_named && !has_figure) || is_by_row {
            return by_name;
        }
        // What a field holds is the user's, and changes.
        let holds_own_text =
            !node.is(Flags::TAKES_TEXT) && !node.is(Flags::SECRET) && node.value().is_empty();
        let wanted = SelectorWanted { holds_own_text, only_own: is_named, row: unsaid_row };
        let selector =
            self.frame.selector_of(self.key().element, wanted).await.unwrap_or_default().map(|found| found.0);
        // A link's address may hold a secret.
        let has_no_secret = |selector: &Selector| !matches!(selector, Selector::Css(css) if address::masked(css) != css.as_str());
        let by_selector = selector.filter(has_no_secret).map(|selector| {
            // In a row, an id may go by the position, and so come to mean another record.
            let row = rows.iter().find(|row| page.narrow(vec![at], Some(row)) == [at]).cloned();
            let within = row.filter(|_| matches!(selector, Selector::Css(_)));
            Durable { target: Target::Dom { selector, nth: None }.to_string(), within, at: None }
        });
        by_selector.or(by_name).or_else(|| by_place_in_row(page, at, &rows))
    }
}

/// `role[name]`, without a count that ends the name, and with the row or section that tells it from others.
fn by_name(page: &Page, at: usize, rows: &[String], takes_row: bool) -> Option<Durable> {
    let node = page.node(at);
    let section = page.qualifiers(at).0.filter(|_| takes_row);
    let places = rows.iter().chain(&section).map(|text| Some(text.as_str()));
    // A link names its record itself. A lone Delete is tomorrow one of many, or another record's.
    let is_record = rows.is_empty() || node.role == "link";
    let places: Vec<_> = is_record.then_some(None).into_iter().chain(places).chain([None]).collect();
    let bare = Some(without_count(&node.name)).filter(|bare| !bare.is_empty());
    bare.into_iter().chain([&*node.name]).find_map(|name| {
        let within = places.iter().find(|within| page.with_name(&node.role, name, **within) == [at])?;
        Some(Durable {
            target: Target::named(&*node.role, name).to_string(),
            within: within.map(String::from),
            at: None,
        })
    })
}

/// `input[]#2 --in Birch`: other rows may come and go, but a row keeps its shape.
fn by_place_in_row(page: &Page, at: usize, rows: &[String]) -> Option<Durable> {
    let node = page.node(at);
    rows.iter().find_map(|row| {
        let twins = page.with_name(&node.role, &node.name, Some(row));
        let mut target = Target::named(&*node.role, &*node.name);
        if let Target::Named { nth, .. } = &mut target {
            *nth = Some(twins.iter().position(|&twin| twin == at)? + 1);
        }
        page.are_in_one_row(&twins).then(|| Durable {
            target: target.to_string(),
            within: Some(row.clone()),
            at: None,
        })
    })
}

/// `Issues` for "Issues 16" and "Issues (16)". It is used only if it finds the same element.
fn without_count(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit() || " ()（）,.+".contains(c))
}
