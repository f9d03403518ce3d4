//! Dragging.

use super::prelude::*;
use crate::{
    stage::{Refusal, Tries},
    tab::Verdict,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Drag {
    #[command(flatten)]
    pub on: On,
    /// The element to drop it on
    pub onto: Target,
}

impl Arguments for Drag {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        vec![Operand::Element(&mut self.on), Operand::Target(&mut self.onto)]
    }
}

impl Command for Drag {
    type Reach = Hands;
    const ABOUT: &str = "Drag one element onto another";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Quick, released: Refused, like: &[] };

    async fn run(_: &Self, mut act: Act<'_, Hands>) -> Result<Output> {
        let (mut source, onto) = (act.element()?, act.element()?);
        // Nothing is picked up unless there is a free place to drop it.
        let (onto, _) = act.point_at(onto, None, &mut Tries::new()).await?;
        let mut tries = Tries::new();
        let (mark, from) = loop {
            let from;
            (source, from) = act.point_at(source, Some(0), &mut tries).await?;
            let mark = act.start_input()?;
            let tab = act.tab()?;
            tab.call("mouseMove", json!({"x": from.x, "y": from.y})).await?;
            tab.call("mouseDown", json!({})).await?;
            if source.frame.call::<bool>("endPress", ()).await? {
                break (mark, from);
            }
            tab.call("mouseUp", json!({})).await?;
            source.frame.call::<Verdict>("disarm", ()).await?;
            source = act.retry(&source, (Refusal::Changed, 0), &mut tries).await?;
        };
        // The place is found before the first move, since from then on the dragged thing may cover it.
        let to = act.point_at(onto, None, &mut Tries::new()).await.map(|(_, point)| point);
        let tab = act.tab()?;
        if let Ok(to) = &to {
            // Drag libraries start only after a few pixels, and track a few moves before they accept a drop.
            for (x, y, steps) in [(from.x + 6.0, from.y + 6.0, 2), (to.x, to.y, 8), (to.x, to.y, 1)] {
                tab.call("mouseMove", json!({"x": x, "y": y, "steps": steps})).await?;
            }
        }
        tab.call("mouseUp", json!({})).await?;
        to?;
        act.verdict(&source, &mark).await?;
        act.finish_input(&mark).map(|()| Output::DONE)
    }
}
