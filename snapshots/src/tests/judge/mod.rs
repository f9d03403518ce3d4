//! The judge of identity: pages that change at random, and know which record each control belongs to.
//!
//! `JUDGE_STEPS=100000 cargo test judge -- --nocapture` is the long run.

mod drawing;
mod world;

use std::collections::BTreeMap;

use fastrand::Rng;

use self::{
    drawing::draw,
    world::{Status, World},
};
use crate::{Cause, Located, Refs, View, snapshot};

const STEPS_IN_A_WORLD: usize = 10;

#[derive(Default)]
struct Tally {
    wrong: Vec<String>,
    /// Steps whose record was still there, with its label and under its title, and the page showed that it was.
    possible: usize,
    /// Those of them that were refused, by layout and change.
    refused: BTreeMap<String, usize>,
}

fn play(seed: u64, tally: &mut Tally) {
    let mut random = Rng::with_seed(seed);
    let (mut world, mut refs) = (World::new(&mut random), Refs::default());
    for _ in 0..STEPS_IN_A_WORLD {
        let (page, meanings) = draw(&world);
        let shown = snapshot(&page, &mut refs, &View { budget: None, ..View::default() });
        let choices: Vec<_> = shown
            .elements
            .iter()
            .filter_map(|&(at, number)| Some((number, *meanings.get(&page.key(at).element)?)))
            .collect();
        let (number, meant) = choices[random.usize(..choices.len())];

        let status = |world: &World| world.records.iter().find(|it| it.id == meant.1).map(|it| it.status % 4);
        let (old, old_status) = (page, status(&world));
        let change = world.change(&mut random);
        let (page, meanings) = draw(&world);
        let is_own_step = random.bool();
        if is_own_step {
            let pressed = shown.elements[random.usize(..shown.elements.len())].0;
            refs.follow(&old, &page, Cause { element: Some(old.key(pressed)), ..Cause::default() });
        }
        let is_evident = status(&world) == old_status
            || world.has_row_ids()
            || matches!(world.style.status, Status::None | Status::Counter);
        let hit = match refs.locate(&page, number) {
            Located::Element(at) => Some(meanings.get(&page.key(at).element).copied()),
            _ => None,
        };
        let story = || {
            let now = snapshot(&page, &mut Refs::default(), &View::default()).text;
            format!(
                "seed {seed}, {:?}, {change:?}, own step {is_own_step}: e{number} of\n{}\nis now\n{now}\n",
                world.style, shown.text
            )
        };
        if hit.is_some_and(|hit| hit != Some(meant)) {
            tally.wrong.push(story());
        }
        if is_evident && meanings.values().any(|meaning| *meaning == meant) {
            tally.possible += 1;
            if hit.is_none() {
                *tally.refused.entry(format!("{:?} {change:?}", world.style.layout)).or_default() += 1;
                if std::env::var_os("JUDGE_REFUSALS").is_some() {
                    println!("refused: {}", story());
                }
            }
        }
    }
}

#[test]
fn no_ref_reaches_another_record_and_few_are_refused_needlessly() {
    let number = |name: &str, default| std::env::var(name).map_or(default, |value| value.parse().unwrap());
    let (steps, seed) = (number("JUDGE_STEPS", 6000), number("JUDGE_SEED", 0));
    let mut tally = Tally::default();
    (0..steps / STEPS_IN_A_WORLD).for_each(|world| play((seed * 1_000_000 + world) as u64, &mut tally));
    let refused: usize = tally.refused.values().sum();
    println!(
        "{steps} steps: {} wrong; {refused} of {} possible were refused: {:?}",
        tally.wrong.len(),
        tally.possible,
        tally.refused
    );
    assert!(tally.wrong.is_empty(), "{}", tally.wrong[..tally.wrong.len().min(6)].join("\n"));
    assert!(tally.possible > steps / 3 && refused * 100 <= tally.possible * 2);
}

/// In these worlds a step in one item must not explain another time in an item whose control has no twin.
#[test]
fn a_step_in_one_item_explains_no_figure_of_another() {
    let mut tally = Tally::default();
    [6687, 8269].into_iter().for_each(|seed| play(seed, &mut tally));
    assert!(tally.wrong.is_empty(), "{}", tally.wrong.join("\n"));
}
