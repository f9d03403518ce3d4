//! Choosing from a custom select, by opening it as a person would.

use std::{collections::HashSet, sync::Arc, time::Instant};

use eref_snapshots::{Flags, Key, Page, text};

use super::{
    fill::{Typing, type_into},
    prelude::*,
    select::{OPTIONS_TIME, best_matches, no_option},
};
use crate::stage::{DRAW_MS, POLL};

/// How many screens of a virtual list are looked through.
const MOST_SCREENS: usize = 60;

/// Tells a combobox's options from the page's other controls.
struct Popup {
    /// The controls that were there while it was shut.
    before: HashSet<Key>,
    combobox: Found,
}

pub(super) async fn select_custom(
    act: &mut Act<'_, Hands>,
    mut found: Found,
    values: &[String],
) -> Result<()> {
    let node = found.page.node(found.at);
    if !matches!(
        &*node.role,
        "combobox" | "listbox" | "radiogroup" | "button" | "clickable" | "input" | "generic"
    ) {
        return Err(Error::new(
            Code::ElementUnsuitable,
            format!("{} has no options", found.label()),
            "Use `click`, or name a select or combobox",
        ));
    }
    let is_always_open = matches!(&*node.role, "listbox" | "radiogroup");
    let was_open = is_always_open || found.is(Flags::EXPANDED);
    let before =
        found.page.controls(found.page.all()).filter(|_| !was_open).map(|at| found.page.key(at)).collect();
    let mut popup = Popup { before, combobox: found.clone() };
    for (index, value) in values.iter().enumerate() {
        if !(is_always_open
            || found.is(Flags::EXPANDED)
            || (index > 0 && !options_in(act, &popup).await?.1.is_empty()))
        {
            found = act.click_on(found, None, 1).await?;
        }
        popup.combobox = same_combobox(act, &found).await?.unwrap_or(found);
        let option = match find_option(act, &popup, value).await {
            Ok(option) => option,
            Err(error) => return shut(act, &popup).await.and(Err(error)),
        };
        // In a multiple select, a second click would take the choice back.
        if !(option.is(Flags::SELECTED) && shows(&popup.combobox, value)
            || option.is(Flags::CHECKED)
            || (is_always_open && option.is(Flags::SELECTED))
            || has_tag(&popup.combobox, value))
        {
            act.click_on(option, None, 1).await?;
        }
        match same_combobox(act, &popup.combobox).await? {
            Some(now) => found = now,
            None => return Ok(()),
        }
    }
    popup.combobox = found.clone();
    shut(act, &popup).await?;
    let held = found.page.node(found.at).value();
    if found.page.node(found.at).role == "combobox" && !values.iter().all(|value| shows(&found, value)) {
        act.note(format!(
            "note: the option was clicked; {} now shows {}",
            found.label(),
            text::quote(held, 80)
        ));
    }
    Ok(())
}

/// The combobox in a new reading. Its name may follow its value, so its node is what counts.
async fn same_combobox(act: &mut Act<'_, Hands>, combobox: &Found) -> Result<Option<Found>> {
    let page = act.page().await?;
    match page.index_of(combobox.key()) {
        Some(at) => act.related(combobox, &page, at).map(Some),
        None => Ok(act.find_again(combobox).await.ok()),
    }
}

/// Leaving it shuts most popups. Escape would too, but can shut the dialog around it as well.
async fn shut(act: &mut Act<'_, Hands>, popup: &Popup) -> Result<()> {
    for by_blur in [true, false] {
        let Some(open) = same_combobox(act, &popup.combobox).await?.filter(|now| now.is(Flags::EXPANDED))
        else {
            break;
        };
        if by_blur {
            open.frame.watch_timers(false).await;
            let mark = act.start_input()?;
            open.frame.call::<()>("blur", ()).await?;
            act.verdict(&open, &mark).await?;
        } else {
            // The choice is made either way, and the reply shows what is still open.
            let _ = act.click_on(open, None, 1).await;
        }
    }
    Ok(())
}

async fn options_in(act: &mut Act<'_, Hands>, popup: &Popup) -> Result<(Arc<Page>, Vec<usize>)> {
    let page = act.page().await?;
    let combobox = popup.combobox.key();
    let owned: Option<Vec<u32>> = popup.combobox.frame.call("popupsOf", (combobox.element,)).await?;
    let boxes = owned
        .into_iter()
        .flatten()
        .chain([combobox.element])
        .filter_map(|element| page.index_of(Key { element, ..combobox }));
    let is_option = |&at: &usize| {
        matches!(
            &*page.node(at).role,
            "option" | "menuitem" | "menuitemradio" | "menuitemcheckbox" | "treeitem" | "radio"
        )
    };
    let mut options: Vec<usize> =
        boxes.flat_map(|at| page.controls(page.subtree(at))).filter(is_option).collect();
    let is_new = |&at: &usize| !popup.before.contains(&page.key(at)) && page.key(at) != combobox;
    if options.is_empty() {
        options = page.controls(page.all()).filter(is_new).filter(is_option).collect();
    }
    if options.is_empty() {
        // Some libraries keep their ARIA options out of sight, and draw plain boxes.
        options = page
            .controls(page.all())
            .filter(is_new)
            .filter(|&at| matches!(&*page.node(at).role, "clickable" | "link" | "button"))
            .collect();
    }
    Ok((page, options))
}

/// Looks among the options on show, then those that typing brings up, then further down the list.
async fn find_option(act: &mut Act<'_, Hands>, popup: &Popup, value: &str) -> Result<Found> {
    let mut can_type = popup.combobox.is(Flags::TAKES_TEXT);
    let mut typed_over = None;
    let mut seen: Vec<String> = Vec::new();
    let (mut start, mut screens) = (Instant::now(), 0);
    loop {
        let (page, options) = options_in(act, popup).await?;
        let names: Vec<&str> = options.iter().map(|&at| &*page.node(at).name).collect();
        match best_matches(&names, value)[..] {
            [] => {}
            [only] => return act.related(&popup.combobox, &page, options[only]),
            ref twins => {
                let twins: Vec<usize> = twins.iter().map(|&index| options[index]).collect();
                return Err(act.ambiguous(&page, &Target::named("option", value), &twins));
            }
        }
        let known = seen.len();
        seen.extend(
            names
                .iter()
                .map(|&name| name.to_owned())
                .filter(|name| !seen[..known].contains(name))
                .collect::<Vec<_>>(),
        );
        if std::mem::take(&mut can_type) {
            match type_into(act, popup.combobox.clone(), value, Typing::ReplaceByKeys).await {
                Ok((field, _)) => (typed_over, start) = (Some(field), Instant::now()),
                Err(error) if error.code == Code::ElementDisabled => {}
                Err(error) => return Err(error),
            }
        } else if screens < MOST_SCREENS
            && !options.is_empty()
            && scroll_list(popup, page.key(options[0]), screens == 0).await?
        {
            screens += 1;
        } else if start.elapsed() < act.timeout().filter(|_| seen.is_empty()).unwrap_or(OPTIONS_TIME)
            && (options.is_empty() || typed_over.is_some())
        {
            tokio::time::sleep(POLL).await;
        } else {
            if let Some(field) =
                typed_over.filter(|_| popup.combobox.page.node(popup.combobox.at).value().is_empty())
            {
                let _ = type_into(act, field, "", Typing::Replace).await;
            }
            return Err(no_option(&popup.combobox, value, &seen));
        }
    }
}

/// Shows the next screen of the list that holds `option`, or its first. False at its end.
async fn scroll_list(popup: &Popup, option: Key, to_start: bool) -> Result<bool> {
    let frame = &popup.combobox.frame;
    let moved: bool = frame.call("scrollList", (option.element, to_start)).await?;
    // A virtual list learns of the scroll with the next frame.
    frame.call::<Value>("nextFrame", (DRAW_MS,)).await?;
    frame.call::<Value>("settle", ()).await?;
    Ok(moved)
}

fn shows(combobox: &Found, value: &str) -> bool {
    text::fold_case(combobox.page.node(combobox.at).value()).contains(&text::fold_case(value))
}

/// A multiple select lists its choices, which is all that some say of them.
fn has_tag(combobox: &Found, value: &str) -> bool {
    !combobox.page.node(combobox.at).value().is_empty()
        && combobox.page.node(combobox.at).value().split(", ").any(|tag| text::loosely_equal(value, tag))
}
