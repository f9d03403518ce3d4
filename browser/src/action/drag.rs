//! Dragging.

use std::time::Duration;

use super::prelude::*;
use crate::{
    facts::{At, Pointing},
    stage::{Aim, Down, Point, Refusal, Tries},
    tab::Verdict,
};

/// Drag libraries start only after a few pixels, and track a few moves before they accept a drop.
const START_PIXELS: f64 = 6.0;
const MOVES: u8 = 8;
/// A finger that is lifted in mid-move flings the page on, and the next tap then only stops that.
const FINGER_REST: Duration = Duration::from_millis(120);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Drag {
    #[command(flatten)]
    pub on: On,
    /// The element to drop it on
    pub onto: Target,
    /// Look for ONTO only in the row or section that has this text
    #[arg(long, value_name = "TEXT")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub onto_in: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub pointing: Pointing,
    /// The place in ONTO to drop it at, written like --at
    #[arg(long, value_name = "X,Y")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<At>,
}

impl Arguments for Drag {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        let places = self.pointing.operands().chain(self.to.map(|to| Operand::Shown(format!("to {to}"))));
        [Operand::Element(&mut self.on), Operand::Destination(&mut self.onto, &mut self.onto_in)]
            .into_iter()
            .chain(places)
            .collect()
    }
}

impl Command for Drag {
    type Reach = CanInput;
    const ABOUT: &str = "Drag one element onto another";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Quick, released: Refused, like: &[] };

    async fn run(drag: &Self, mut act: Act<'_, CanInput>) -> Result<Output> {
        let (mut source, onto) = (act.element()?, act.element()?);
        let (grip, drop) = (Aim::new(&drag.on.target, drag.pointing.at)?, Aim::new(&drag.onto, drag.to)?);
        // Nothing is picked up unless there is a free place to drop it.
        let (onto, _) = act.aim_at(onto, drop, None, &mut Tries::new()).await?;
        let mut down = act.hold(drag.pointing.with.as_ref()).await?;
        let mut tries = Tries::new();
        let (before, from) = loop {
            let from;
            (source, from) = act.aim_at(source, grip, Some(0), &mut tries).await?;
            let before = act.start_input()?;
            press(&act, &from, &mut down).await?;
            if source.frame.call::<bool>("endPress", ()).await? {
                break (before, from);
            }
            let_go(&act, &from, &mut down).await?;
            let verdict: Verdict = source.frame.call("disarm", ()).await?;
            if !matches!(verdict, Verdict::Blocked | Verdict::Waiting) {
                let what = format!("{} changed as it was pressed, so it was not dragged", source.label());
                return Err(Error::new(Code::RefStale, what, "Check what has changed before you try again"));
            }
            act.did_not_act();
            source = act.retry(&source, (Refusal::Changed, 0), &mut tries).await?;
        };
        // The place is found before the first move, since from then on the dragged thing may cover it.
        let end = act.aim_at(onto, drop, None, &mut Tries::new()).await;
        if let Ok((_, to)) = &end {
            carry(&act, &from, to).await?;
        }
        let_go(&act, &from, &mut down).await?;
        down.release().await?;
        let (onto, to) = end?;
        act.verdict(&source, &before).await?;
        if (grip, drop) != (Aim::Anywhere, Aim::Anywhere) {
            act.note(format!("hit {}, dropped on {}", from.describe(&source), to.describe(&onto)));
        }
        act.finish_input(&before).map(|()| Output::DONE)
    }
}

async fn press(act: &Act<'_, CanInput>, at: &Point, down: &mut Down) -> Result<()> {
    if at.is_touch {
        return act.touch("touchStart", Some([at.x, at.y])).await;
    }
    act.tab()?.call("mouseMove", json!({"x": at.x, "y": at.y})).await?;
    down.press(["mouseDown", "mouseUp"], json!({})).await
}

async fn let_go(act: &Act<'_, CanInput>, from: &Point, down: &mut Down) -> Result<()> {
    if from.is_touch { act.touch("touchEnd", None).await } else { down.release_last().await }
}

async fn carry(act: &Act<'_, CanInput>, from: &Point, to: &Point) -> Result<()> {
    let along = |share: f64| [from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share];
    if from.is_touch {
        for step in 1..=MOVES {
            act.touch("touchMove", Some(along(f64::from(step) / f64::from(MOVES)))).await?;
        }
        tokio::time::sleep(FINGER_REST).await;
        return Ok(());
    }
    let start =
        [from.x + START_PIXELS.copysign(to.x - from.x), from.y + START_PIXELS.copysign(to.y - from.y)];
    for ([x, y], steps) in [(start, 2), (along(1.0), MOVES), (along(1.0), 1)] {
        act.tab()?.call("mouseMove", json!({"x": x, "y": y, "steps": steps})).await?;
    }
    Ok(())
}
