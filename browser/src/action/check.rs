//! Turning checkboxes, radio buttons and switches on and off.

use eref_snapshots::Flags;

use super::prelude::*;

pub(super) struct Check;

impl Command<On> for Check {
    type Reach = CanInput;
    const ABOUT: &str = "Turn a checkbox, radio button or switch on";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Quick, released: Refused, like: &["click"] };

    async fn run(_: &On, mut act: Act<'_, CanInput>) -> Result<Output> {
        set_checked(&mut act, true).await
    }
}

pub(super) struct Uncheck;

impl Command<On> for Uncheck {
    type Reach = CanInput;
    const ABOUT: &str = "Turn a checkbox or switch off";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Quick, released: Refused, like: &["click"] };

    async fn run(_: &On, mut act: Act<'_, CanInput>) -> Result<Output> {
        set_checked(&mut act, false).await
    }
}

async fn set_checked(act: &mut Act<'_, CanInput>, wanted: bool) -> Result<Output> {
    let found = act.element()?;
    let mut found = tick_box_of(act, found).await?;
    let is_set = |found: &Found| {
        !found.is(Flags::MIXED) && (found.is(Flags::CHECKED) || found.is(Flags::PRESSED)) == wanted
    };
    if !wanted && !is_set(&found) && found.page.node(found.at).role == "radio" {
        return Err(Error::new(
            Code::ElementUnsuitable,
            format!("{} cannot be turned off", found.label()),
            "Check another of its group",
        ));
    }
    // A mixed box may need two clicks.
    for _ in 0..=usize::from(found.is(Flags::MIXED)) {
        if is_set(&found) {
            return Ok(Output::DONE);
        }
        let clicked = act.click_on(found, None, 1).await?;
        act.follow_refs(&clicked, true).await?;
        // Ticking a thing off often takes it away, or rewords it; the reply shows that.
        let Ok(now) = act.find_again(&clicked).await else { return Ok(Output::DONE) };
        found = now;
    }
    let what = format!("{} was clicked, but is still {}", found.label(), if wanted { "off" } else { "on" });
    if is_set(&found) {
        Ok(Output::DONE)
    } else {
        Err(Error::new(Code::ValueRejected, what, "See what the page says about it"))
    }
}

/// The element if it can be ticked, or else the box that it is the label of.
async fn tick_box_of(act: &mut Act<'_, CanInput>, found: Found) -> Result<Found> {
    let id = found.tick_box().await?;
    match id.and_then(|element| found.page.index_of(eref_snapshots::Key { element, ..found.key() })) {
        Some(at) if at == found.at => Ok(found),
        Some(at) => act.related(&found, &found.page, at),
        None => Err(Error::new(
            Code::ElementUnsuitable,
            format!("{} is not a checkbox, radio button or switch", found.label()),
            "Use `click`",
        )),
    }
}
