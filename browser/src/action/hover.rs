//! Moving the pointer over an element.

use super::{Pointer, prelude::*};
use crate::tab::Aim;

pub(super) struct Hover;

impl Command<Pointer> for Hover {
    type Reach = CanInput;
    const ABOUT: &str = "Move the pointer over an element";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Quick, released: Refused, like: &[] };

    async fn run(asked: &Pointer, mut act: Act<'_, CanInput>) -> Result<Output> {
        let (found, aim) = (act.element()?, Aim::new(&asked.on.target, asked.pointing.at)?);
        let keys = act.hold(asked.pointing.with.as_ref()).await?;
        let (found, point) = act.hover(found, aim).await?;
        keys.release().await?;
        if aim != Aim::Anywhere {
            act.note(format!("hit {}", point.describe(&found)));
        }
        act.follow_refs(&found, false).await?;
        Ok(Output::DONE)
    }
}
