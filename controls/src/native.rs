//! A native select, whose options are set without opening it.

use std::time::Duration;

use eref_snapshots::Key;

use crate::{
    facts::{Kind, NativeOption},
    options,
    outcome::{Failure, Outcome},
    tab::{Caret, Edit, Input},
    worker::{Wait, Worker},
};

/// How long one select's choice may take to load the next one's options.
const LOADING_TIME: Duration = Duration::from_secs(4);

impl Worker<'_> {
    async fn native_options(&mut self, select: Key) -> Outcome<(Vec<NativeOption>, bool)> {
        match self.field(select).await?.kind {
            Kind::Select { options, multiple } => Ok((options, multiple)),
            _ => Err(Failure::Vanished.into()),
        }
    }

    pub async fn choose_natively(&mut self, select: Key, given: &[String], only: bool) -> Outcome {
        let (mut options, multiple) = self.native_options(select).await?;
        // Words that were meant as one label, but not quoted.
        let values = if multiple { given.to_vec() } else { vec![given.join(" ")] };
        let mut wait = Wait::of(LOADING_TIME);
        while options.len() < 2 && named(&options, &values[0]).is_empty() && self.again(&mut wait).await? {
            options = self.native_options(select).await?.0;
        }
        let mut chosen =
            values.iter().map(|value| only_one(&options, value)).collect::<Result<Vec<_>, _>>()?;
        if multiple && !only {
            chosen.extend((0..options.len()).filter(|&index| options[index].chosen));
        }
        chosen.sort_unstable();
        chosen.dedup();
        self.deliver(select, Input::Edit(Caret::Kept, Edit::SetOptions(chosen.clone())), true).await?;
        let (now, _) = self.native_options(select).await?;
        let held: Vec<&str> =
            now.iter().filter(|option| option.chosen).map(|option| &*option.label).collect();
        let is_kept =
            held.len() == chosen.len() && chosen.iter().all(|&it| held.contains(&&*options[it].label));
        if is_kept { Ok(()) } else { Err(Failure::NotKept { holds: held.join(", ") }.into()) }
    }
}

/// A label that a person sees wins over a value.
fn named(options: &[NativeOption], value: &str) -> Vec<usize> {
    let by_label =
        options::closest(0..options.len(), |&index| options::likeness(value, &options[index].label));
    let by_value = || (0..options.len()).filter(|&index| options[index].value == value).collect();
    if by_label.is_empty() { by_value() } else { by_label }
}

fn only_one(options: &[NativeOption], value: &str) -> Result<usize, Failure> {
    let named = named(options, value);
    let values: Vec<String> = named.iter().map(|&index| options[index].value.clone()).collect();
    match named.first() {
        None => {
            let options = options.iter().map(|option| option.label.clone()).collect();
            Err(Failure::NoOption { value: value.into(), options, chosen: Vec::new() })
        }
        Some(_) if values.iter().any(|other| *other != values[0]) => {
            Err(Failure::Twins { value: value.into(), values })
        }
        Some(&index) if options[index].disabled => Err(Failure::OptionDisabled { value: value.into() }),
        Some(&index) => Ok(index),
    }
}
