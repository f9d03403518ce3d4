//! Choosing options by their label or value, and doing so in a native select.

use std::time::{Duration, Instant};

use eref_snapshots::text;

use super::{combobox::select_custom, prelude::*};
use crate::stage::{Checked, POLL, Tries, vanished};

/// How long options may take to arrive, after typing or from a server.
pub(super) const OPTIONS_TIME: Duration = Duration::from_secs(4);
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Select {
    #[command(flatten)]
    pub on: On,
    /// The label or value of each option
    #[arg(required = true, value_name = "VALUE", allow_negative_numbers = true)]
    pub values: Vec<String>,
}

impl Arguments for Select {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        [Operand::Element(&mut self.on)]
            .into_iter()
            .chain(self.values.iter_mut().map(Operand::Chosen))
            .collect()
    }
}

impl Command for Select {
    type Reach = Hands;
    const ABOUT: &str = "Choose options of a select or combobox, by label or value";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Slow, released: Refused, like: &[] };

    async fn run(select: &Self, mut act: Act<'_, Hands>) -> Result<Output> {
        let found = act.element()?;
        match list_options(&found).await? {
            Some(_) => select_native(&mut act, found.clone(), &select.values).await?,
            None => select_custom(&mut act, found.clone(), &select.values).await?,
        }
        act.follow_refs(&found, true).await?;
        Ok(Output::DONE)
    }
}

async fn select_native(act: &mut Act<'_, Hands>, mut found: Found, values: &[String]) -> Result<()> {
    let (mut tries, start) = (Tries::new(), Instant::now());
    let chosen = loop {
        let native = list_options(&found).await?.ok_or_else(|| vanished(&found.label()))?;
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
        let mark = act.start_input()?;
        let choose = found.frame.call::<Checked<Value>>("chooseOptions", (found.claim(), &chosen));
        match tokio::join!(biased; found.frame.watch_timers(false), choose).1? {
            Checked::Passed(_) => {
                act.verdict(&found, &mark).await?;
                act.finish_input(&mark)?;
                break chosen;
            }
            Checked::Refused(refusal) => {
                act.did_not_act();
                found = act.retry(&found, (refusal, found.key().document), &mut tries).await?;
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

async fn list_options(found: &Found) -> Result<Option<Native>> {
    found.frame.call("listOptions", (found.key().element,)).await
}

/// The indexes of the names that are `value` exactly, or else loosely.
pub(super) fn best_matches(names: &[&str], value: &str) -> Vec<usize> {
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
pub(super) fn no_option(found: &Found, value: &str, options: &[impl AsRef<str>]) -> Error {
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
