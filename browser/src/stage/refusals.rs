//! Why an element cannot be acted on, in words that give the next step.

use eref_snapshots::{Flags, Identity, Key, Page, Refs, address, describe, label, text};

use super::resolve::Found;
use crate::{Code, Error, Target, facts::On, tab::Refusal};

const OFFERED: usize = 8;
const NEAR_MISSES: usize = 4;

fn offer(page: &Page, refs: &mut Refs, elements: &[usize], most: usize) -> String {
    let listed = describe(page, refs, &elements[..elements.len().min(most)]);
    if elements.len() > most { format!("{listed}\nand {} more", elements.len() - most) } else { listed }
}

pub(crate) fn vanished(what: &str) -> Error {
    Error::new(Code::RefStale, format!("{what} is no longer on the page"), "Take a `snapshot`")
}

pub(super) fn in_other_tab(number: u32, tab: Option<usize>) -> Error {
    match tab {
        Some(tab) => Error::new(
            Code::RefStale,
            format!("e{number} is in tab {tab}, not the current one"),
            format!("Run `tab {tab}` first"),
        ),
        None => {
            Error::new(Code::RefStale, format!("e{number} was in a tab that has closed"), "Take a `snapshot`")
        }
    }
}

/// `node` is the element that showed the thing, if it is still there as something else.
pub(super) fn stale(
    page: &Page,
    refs: &mut Refs,
    number: Option<u32>,
    was: &Identity,
    node: Option<usize>,
) -> Error {
    let name = number.map_or(was.to_string(), |number| format!("e{number} ({was})"));
    let mut offered = was.namesakes(page);
    offered.retain(|&namesake| node.is_none_or(|node| node == namesake));
    offered.extend(node.filter(|_| offered.is_empty()));
    offered.truncate(NEAR_MISSES);
    offered.sort_unstable();
    let what = match node {
        _ if !was.is_on(page) => {
            format!(
                "was on another page; the tab is now at {}",
                text::escape(&text::clip(&address::masked(&page.url), 100))
            )
        }
        Some(_) => "has changed".into(),
        None if offered.is_empty() => return vanished(&name),
        None => "is gone, or no longer one of a kind".into(),
    };
    let hint = match offered.len() {
        0 => "Take a `snapshot`",
        1 => "Use what stands there now if you mean that, or take a `snapshot`",
        _ => "Use one of these if you mean it, or take a `snapshot`",
    };
    Error::new(Code::RefStale, format!("{name} {what}"), hint).with_detail(describe(page, refs, &offered))
}

pub(super) fn ambiguous(page: &Page, refs: &mut Refs, target: &Target, matches: &[usize]) -> Error {
    let what = format!("{} matches {} elements", text::clip(&target.to_string(), 80), matches.len());
    Error::new(Code::TargetAmbiguous, what, "Use one's ref, or add --in TEXT or #N")
        .with_detail(offer(page, refs, matches, OFFERED))
}

pub(super) fn not_found(page: &Page, refs: &mut Refs, on: &On) -> Error {
    let within =
        on.within.as_ref().map(|within| format!(" in {}", text::quote(within, 60))).unwrap_or_default();
    let what = format!("nothing visible matches {}{within}", text::clip(&on.target.to_string(), 80));
    let near = match &on.target {
        Target::Named { name, .. } => page.near_misses(name),
        _ => Vec::new(),
    };
    let hint = if near.is_empty() {
        "Try `find WORDS` or `snapshot`"
    } else {
        "Use one of these if you mean it, or try `find WORDS`"
    };
    Error::new(Code::TargetNotFound, what, hint).with_detail(offer(page, refs, &near, NEAR_MISSES))
}

impl Refusal {
    /// Whether it often ends by itself within moments, as when something is still sliding away.
    pub fn may_pass(&self) -> bool {
        matches!(self, Refusal::Changed | Refusal::Hidden | Refusal::Covered { .. } | Refusal::Disabled)
    }

    /// Whether the cause is a cover that asks for no answer, such as a toast or a loading mask.
    pub fn is_passing_cover(&self, found: &Found, document: u64) -> bool {
        let Refusal::Covered { by, .. } = self else { return false };
        let page = &found.page;
        let parts = cover_of(found, by, document).map_or(0..0, |cover| page.subtree(cover));
        let has_role = |is: fn(&str) -> bool| parts.clone().any(|at| is(&page.node(at).role));
        let has_control = page.controls(parts.clone()).any(|at| page.node(at).role != "clickable");
        !has_role(|role| role.ends_with("dialog"))
            && (!has_control || has_role(|role| matches!(role, "alert" | "status")))
    }

    /// `document` is the one in which the refusal arose.
    pub fn to_error(&self, found: &Found, document: u64, refs: &mut Refs) -> Error {
        let (code, what, hint) = match self {
            Refusal::Covered { by, tag } => return covered(found, cover_of(found, by, document), tag, refs),
            Refusal::Missed { size: [width, height] } => {
                let what =
                    format!("{} has nothing at that place; its box is {width} by {height} px", found.label());
                return Error::new(
                    Code::ElementUnsuitable,
                    what,
                    "Give X,Y from its top left corner, in pixels or percent",
                );
            }
            Refusal::Changed => (
                Code::RefStale,
                "keeps changing, so nothing was done",
                "Wait for the page to rest, then try again",
            ),
            Refusal::Hidden => (
                Code::ElementCovered,
                "cannot be brought into view",
                "Open what holds it, then take a `snapshot`",
            ),
            Refusal::Disabled => (Code::ElementDisabled, "is disabled", "Do first what enables it"),
            Refusal::Readonly if found.page.node(found.at).role == "combobox" => {
                (Code::ElementDisabled, "takes no typing", "Use `select`")
            }
            Refusal::Readonly => (Code::ElementDisabled, "is read-only", "If it opens a picker, `click` it"),
            Refusal::Unsuitable => (
                Code::ElementUnsuitable,
                "takes no text",
                "Use `click`, `select`, `check` or `upload` on it, or name a field",
            ),
            Refusal::Unfocusable => (
                Code::ElementCovered,
                "does not take the focus",
                "Close any dialog that holds it, or `click` the field first",
            ),
        };
        Error::new(code, format!("{} {what}", found.label()), hint)
    }
}

/// The dialog among the layers over an element, or else the outermost of them.
fn cover_of(found: &Found, layers: &[u32], document: u64) -> Option<usize> {
    let page = &found.page;
    let layers: Vec<usize> =
        layers.iter().filter_map(|&element| page.index_of(Key { document, element })).collect();
    let is_dialog =
        |at: &usize| page.node(*at).role.ends_with("dialog") && !page.subtree(*at).contains(&found.at);
    let outermost = layers.last().map_or(0..0, |&layer| page.subtree(layer));
    // A backdrop is often an empty box beside its dialog.
    let beside = || page.all().rfind(|at| is_dialog(at) && page.controls(outermost.clone()).next().is_none());
    layers
        .iter()
        .copied()
        .find(is_dialog)
        .or_else(|| outermost.clone().find(is_dialog))
        .or_else(beside)
        .or(layers.last().copied())
}

/// Names the cover, and offers the controls that may dismiss it.
fn covered(found: &Found, cover: Option<usize>, tag: &str, refs: &mut Refs) -> Error {
    let page = &found.page;
    let name = match cover {
        Some(at) if page.node(at).role != "generic" => label(page, at),
        Some(at) if !page.text_of(page.subtree(at)).is_empty() => {
            text::quote(&page.text_of(page.subtree(at)), 60)
        }
        _ => format!("<{}>", text::escape(&text::clip(tag, 40))),
    };
    let mut controls: Vec<usize> = cover.iter().flat_map(|&at| page.controls(page.subtree(at))).collect();
    controls.sort_by_key(|&at| page.node(at).role != "button" || page.node(at).is(Flags::DISABLED));
    controls.truncate(OFFERED);
    controls.sort_unstable();
    let hint = if controls.is_empty() {
        "Wait for it to go, or try `key Escape`"
    } else {
        "Dismiss that first, with one of these or `key Escape`"
    };
    Error::new(Code::ElementCovered, format!("{} is covered by {name}", found.label()), hint)
        .with_detail(describe(page, refs, &controls))
}
