//! Scrolling, and saying where it ended.

use super::prelude::*;
pub use crate::facts::Direction;
use crate::stage::Scrolled;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Scroll {
    /// Which way
    pub direction: Direction,
    /// How far; most of a screen if left out
    #[arg(value_name = "PX")]
    pub pixels: Option<u32>,
    /// Scroll this element, or the container that it is in; with into-view, just show it
    #[arg(long, value_name = "TARGET", required_if_eq("direction", "into-view"))]
    pub on: Option<Target>,
}

impl Arguments for Scroll {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        self.on.iter_mut().map(Operand::Target).collect()
    }
}

impl Command for Scroll {
    type Reach = CanInput;
    const ABOUT: &str = "Scroll the page, or the container that scrolls";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Quick, released: Refused, like: &[] };

    async fn run(scroll: &Self, mut act: Act<'_, CanInput>) -> Result<Output> {
        let on = act.optional_element()?;
        let Some(scrolled) = act.scroll(on.as_ref(), scroll.direction, scroll.pixels).await? else {
            return Ok(Output::DONE);
        };
        let Scrolled { at, end, moved, is_at_end } = scrolled;
        let edge = if scroll.direction.goes_back() { "start" } else { "end" };
        act.note(match (is_at_end, moved) {
            (true, true) => format!("reached the {edge}"),
            (true, false) if end == 0 => "nothing here scrolls that way: this is the end".into(),
            (true, false) => format!("already at the {edge}"),
            (false, _) if end == 0 => "scrolled by the wheel; there may be more".into(),
            (false, _) => format!("scrolled to {at} of {end} px"),
        });
        Ok(Output::DONE.with_data(json!({"position": at, "limit": end, "atEnd": is_at_end})))
    }
}
