//! Choosing options: of a native select, or of a combobox by opening it as a person would.

use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

use eref_snapshots::{Flags, Key, Page, text};
use serde::Deserialize;
use serde_json::Value;

use super::{
    Output, Run,
    fields::Typing,
    input::Tries,
    refusals::{self, Checked},
    resolve::{Found, POLL},
};
use crate::{Code, Error, Result, action::Select};

/// How long options may take to arrive, after typing or from a server.
const OPTIONS_TIME: Duration = Duration::from_millis(1500);
/// How many screens of a virtual list are looked through.
const MOST_SCREENS: usize = 60;
const LISTED: usize = 20;

#[derive(Deserialize)]
struct Native {
    multiple: bool,
    options: Vec<NativeOption>,
}

#[derive(Deserialize)]
struct NativeOption {
    label: String,
    value: String,
    disabled: bool,
    selected: bool,
}

/// Tells a combobox's options from the page's other controls.
struct Popup {
    /// The controls that were there while it was shut.
    before: HashSet<Key>,
    combobox: Found,
}

impl Run<'_> {
    pub(super) async fn select(&mut self, select: &Select) -> Result<Output> {
        let found = self.element(&select.on).await?;
        match list_options(&found).await? {
            Some(_) => self.select_native(found.clone(), &select.values).await?,
            None => self.select_custom(found.clone(), &select.values).await?,
        }
        self.follow_refs(&found, true).await?;
        Ok(Output::default())
    }

    async fn select_native(&mut self, mut found: Found, values: &[String]) -> Result<()> {
        let (mut tries, start) = (Tries::new(), Instant::now());
        let chosen = loop {
            let native = list_options(&found).await?.ok_or_else(|| refusals::vanished(&found.label()))?;
            let chosen = match choose(&found, &native, values) {
                // One select's choice often loads the next one's options.
                Err(error)
                    if error.code == Code::OptionNotFound
                        && native.options.len() < 2
                        && start.elapsed() < OPTIONS_TIME =>
                {
                    tokio::time::sleep(POLL).await;
                    continue;
                }
                chosen => chosen?,
            };
            let mark = self.start_input()?;
            let choose = found.frame.call::<Checked<Value>>("chooseOptions", (found.claim(), &chosen));
            match tokio::join!(biased; found.frame.watch_timers(false), choose).1? {
                Checked::Passed(_) => {
                    self.verdict(&found, &mark).await?;
                    self.finish_input(&mark)?;
                    break chosen;
                }
                Checked::Refused(refusal) => {
                    self.did_not_act();
                    found = self.retry(&found, (refusal, found.key().document), &mut tries).await?;
                }
            }
        };
        // A select that acts as a menu is gone by now, with its page.
        let Ok(Some(now)) = list_options(&found).await else { return Ok(()) };
        let held: Vec<&str> =
            now.options.iter().filter(|option| option.selected).map(|option| &*option.label).collect();
        if held.len() == chosen.len() && chosen.iter().all(|(_, label)| held.contains(&&**label)) {
            return Ok(());
        }
        Err(not_kept(&found, &held.join(", ")))
    }

    async fn select_custom(&mut self, mut found: Found, values: &[String]) -> Result<()> {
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
        let before = found
            .page
            .controls(found.page.all())
            .filter(|_| !was_open)
            .map(|at| found.page.key(at))
            .collect();
        let mut popup = Popup { before, combobox: found.clone() };
        for (index, value) in values.iter().enumerate() {
            if !(is_always_open
                || found.is(Flags::EXPANDED)
                || (index > 0 && !self.options_in(&popup).await?.1.is_empty()))
            {
                found = self.click_on(found, None, 1).await?;
            }
            popup.combobox = self.same_combobox(&found).await?.unwrap_or(found);
            let option = match self.find_option(&popup, value).await {
                Ok(option) => option,
                Err(error) => return self.shut(&popup).await.and(Err(error)),
            };
            // In a multiple select, a second click would take the choice back.
            if !(option.is(Flags::SELECTED) && shows(&popup.combobox, value)
                || option.is(Flags::CHECKED)
                || (is_always_open && option.is(Flags::SELECTED))
                || has_tag(&popup.combobox, value))
            {
                self.click_on(option, None, 1).await?;
            }
            match self.same_combobox(&popup.combobox).await? {
                Some(now) => found = now,
                None => return Ok(()),
            }
        }
        popup.combobox = found.clone();
        self.shut(&popup).await?;
        let held = found.page.node(found.at).value();
        if found.page.node(found.at).role == "combobox" && !values.iter().all(|value| shows(&found, value)) {
            self.session.news.push(format!(
                "note: the option was clicked; {} now shows {}",
                found.label(),
                text::quote(held, 80)
            ));
        }
        Ok(())
    }

    /// The combobox in a new reading. Its name may follow its value, so its node is what counts.
    async fn same_combobox(&mut self, combobox: &Found) -> Result<Option<Found>> {
        let page = self.page().await?;
        match page.index_of(combobox.key()) {
            Some(at) => self.found(&page, at, false).map(Some),
            None => Ok(self.find_again(combobox).await.ok()),
        }
    }

    /// Leaving it shuts most popups. Escape would too, but can shut the dialog around it as well.
    async fn shut(&mut self, popup: &Popup) -> Result<()> {
        for by_blur in [true, false] {
            let Some(open) = self.same_combobox(&popup.combobox).await?.filter(|now| now.is(Flags::EXPANDED))
            else {
                break;
            };
            if by_blur {
                open.frame.watch_timers(false).await;
                let mark = self.start_input()?;
                open.frame.call::<()>("blur", ()).await?;
                self.verdict(&open, &mark).await?;
            } else {
                // The choice is made either way, and the reply shows what is still open.
                let _ = self.click_on(open, None, 1).await;
            }
        }
        Ok(())
    }

    async fn options_in(&mut self, popup: &Popup) -> Result<(std::sync::Arc<Page>, Vec<usize>)> {
        let page = self.page().await?;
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
    async fn find_option(&mut self, popup: &Popup, value: &str) -> Result<Found> {
        let mut can_type = popup.combobox.is(Flags::TAKES_TEXT);
        let mut typed_over = None;
        let mut seen: Vec<String> = Vec::new();
        let (mut start, mut screens) = (Instant::now(), 0);
        loop {
            let (page, options) = self.options_in(popup).await?;
            let names: Vec<&str> = options.iter().map(|&at| &*page.node(at).name).collect();
            match best_matches(&names, value)[..] {
                [] => {}
                [only] => return self.found(&page, options[only], false),
                ref twins => {
                    let twins: Vec<usize> = twins.iter().map(|&index| options[index]).collect();
                    return Err(refusals::ambiguous(
                        &page,
                        &mut self.session.refs,
                        &crate::Target::named("option", value),
                        &twins,
                    ));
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
                match self.type_into(popup.combobox.clone(), value, Typing::ReplaceByKeys).await {
                    Ok((field, _)) => (typed_over, start) = (Some(field), Instant::now()),
                    Err(error) if error.code == Code::ElementDisabled => {}
                    Err(error) => return Err(error),
                }
            } else if screens < MOST_SCREENS
                && !options.is_empty()
                && self.scroll_list(popup, page.key(options[0]), screens == 0).await?
            {
                screens += 1;
            } else if start.elapsed() < OPTIONS_TIME && (options.is_empty() || typed_over.is_some()) {
                tokio::time::sleep(POLL).await;
            } else {
                if let Some(field) =
                    typed_over.filter(|_| popup.combobox.page.node(popup.combobox.at).value().is_empty())
                {
                    let _ = self.type_into(field, "", Typing::Replace).await;
                }
                return Err(no_option(&popup.combobox, value, &seen));
            }
        }
    }

    /// Shows the next screen of the list that holds `option`, or its first. False at its end.
    async fn scroll_list(&mut self, popup: &Popup, option: Key, to_start: bool) -> Result<bool> {
        let frame = &popup.combobox.frame;
        let moved: bool = frame.call("scrollList", (option.element, to_start)).await?;
        frame.call::<Value>("settle", ()).await?;
        Ok(moved)
    }
}

async fn list_options(found: &Found) -> Result<Option<Native>> {
    found.frame.call("listOptions", (found.key().element,)).await
}

fn shows(combobox: &Found, value: &str) -> bool {
    text::fold_case(combobox.page.node(combobox.at).value()).contains(&text::fold_case(value))
}

/// A multiple select lists its choices, which is all that some say of them.
fn has_tag(combobox: &Found, value: &str) -> bool {
    !combobox.page.node(combobox.at).value().is_empty()
        && combobox.page.node(combobox.at).value().split(", ").any(|tag| text::loosely_equal(value, tag))
}

/// The indexes of the names that are `value` exactly, or else loosely.
fn best_matches(names: &[&str], value: &str) -> Vec<usize> {
    let matching = |test: &dyn Fn(&str) -> bool| {
        (0..names.len()).filter(|&index| test(names[index])).collect::<Vec<_>>()
    };
    let clipped = |name: &str| value.strip_suffix('…').is_some_and(|start| name.starts_with(start));
    let tests: [&dyn Fn(&str) -> bool; 3] =
        [&|name| name == value, &|name| text::loosely_equal(value, name), &clipped];
    tests.into_iter().map(matching).find(|matches| !matches.is_empty()).unwrap_or_default()
}

/// Each chosen option's index and label. A label that a person sees wins over a value.
fn choose(found: &Found, native: &Native, values: &[String]) -> Result<Vec<(usize, String)>> {
    let labels: Vec<&str> = native.options.iter().map(|option| &*option.label).collect();
    // Words that were meant as one label, but not quoted.
    let joined = [values.join(" ")];
    let values = if values.len() > 1 && !native.multiple { &joined } else { values };
    let choose_one = |value: &String| {
        let by_value = || (0..labels.len()).filter(|&index| native.options[index].value == *value).collect();
        let matches =
            Some(best_matches(&labels, value)).filter(|matches| !matches.is_empty()).unwrap_or_else(by_value);
        let index = *matches.first().ok_or_else(|| no_option(found, value, &labels))?;
        let option = &native.options[index];
        if matches.iter().any(|&other| native.options[other].value != option.value) {
            let values: Vec<String> =
                matches.iter().map(|&twin| text::quote(&native.options[twin].value, 30)).collect();
            let what =
                format!("{} has {} options called {}", found.label(), matches.len(), text::quote(value, 40));
            return Err(Error::new(
                Code::TargetAmbiguous,
                what,
                format!("Give one's value: {}", values.join(", ")),
            ));
        }
        match option.disabled {
            true => Err(Error::new(
                Code::ElementDisabled,
                format!("the option {} is disabled", text::quote(value, 40)),
                "Choose another",
            )),
            false => Ok((index, option.label.clone())),
        }
    };
    let mut chosen = values.iter().map(choose_one).collect::<Result<Vec<_>>>()?;
    chosen.sort();
    chosen.dedup();
    Ok(chosen)
}

/// Lists the options, those that contain the value first.
fn no_option(found: &Found, value: &str, options: &[impl AsRef<str>]) -> Error {
    let mut options: Vec<&str> = options.iter().map(AsRef::as_ref).collect();
    options.sort_by_key(|option| !text::fold_case(option).contains(&text::fold_case(value)));
    let mut listed: Vec<String> =
        options.iter().take(LISTED).map(|option| text::quote(&text::clean(option), 60)).collect();
    listed.extend((options.len() > LISTED).then(|| format!("and {} more", options.len() - LISTED)));
    let hint = if listed.is_empty() {
        "It showed none; `click` it and take a `snapshot`".into()
    } else {
        format!("It has {}", listed.join(", "))
    };
    Error::new(
        Code::OptionNotFound,
        format!("{} has no option {}", found.label(), text::quote(value, 60)),
        hint,
    )
}

fn not_kept(found: &Found, held: &str) -> Error {
    let what = format!("{} did not keep the choice, and now holds {}", found.label(), text::quote(held, 80));
    Error::new(
        Code::ValueRejected,
        what,
        "See what the page says about it; a menu may have acted and reset itself",
    )
}
