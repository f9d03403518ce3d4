//! Moving the pointer over an element.

use super::prelude::*;
use crate::stage::Tries;

pub(super) struct Hover;

impl Command<On> for Hover {
    type Reach = Hands;
    const ABOUT: &str = "Move the pointer over an element";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Quick, released: Refused, like: &[] };

    async fn run(_: &On, mut act: Act<'_, Hands>) -> Result<Output> {
        let found = act.element()?;
        let (found, point) = act.point_at(found, None, &mut Tries::new()).await?;
        let mark = act.start_input()?;
        act.tab()?.call("mouseMove", json!({"x": point.x, "y": point.y})).await?;
        act.verdict(&found, &mark).await?;
        act.follow_refs(&found, false).await?;
        Ok(Output::DONE)
    }
}
