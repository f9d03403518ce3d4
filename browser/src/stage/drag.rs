//! Pressing on an element, and carrying it somewhere.

use std::time::Duration;

use serde_json::json;

use super::{Act, CanInput, Down, Found, Tries};
use crate::{
    Code, Error, Result,
    facts::Chord,
    tab::{Aim, Checkpoint, Delivery, Point, Refusal},
};

/// Drag libraries start only after a few pixels, and track a few moves before they accept a drop.
const START_PIXELS: f64 = 6.0;
const MOVES: u8 = 8;
/// A finger that is lifted in mid-move flings the page on, and the next tap then only stops that.
const FINGER_REST: Duration = Duration::from_millis(120);

impl Act<'_, CanInput> {
    /// Tells what was hit at each end.
    pub async fn drag(
        &mut self,
        (source, grip): (Found, Aim),
        (onto, drop): (Found, Aim),
        keys: Option<&Chord>,
    ) -> Result<[String; 2]> {
        // Nothing is picked up unless there is a free place to drop it.
        let (onto, _) = self.aim_at(onto, drop, None, &mut Tries::new()).await?;
        let mut down = self.hold(keys).await?;
        let (source, from, before) = self.pick_up(source, grip, &mut down).await?;
        // The place is found before the first move, since from then on the dragged thing may cover it.
        let end = self.aim_at(onto, drop, None, &mut Tries::new()).await;
        if let Ok((_, to)) = &end {
            self.carry(&from, [to.x - from.x, to.y - from.y], true).await?;
        }
        self.let_go(&from, &mut down).await?;
        down.release().await?;
        let (onto, to) = end?;
        self.delivery(&source, &before).await?;
        self.finish_input(&before).map(|()| [from.describe(&source), to.describe(&onto)])
    }

    /// Drags a slider's handle by so many pixels, with no detour.
    pub(super) async fn drag_by(&mut self, handle: Found, grip: Aim, by: [f64; 2]) -> Result<()> {
        let mut down = self.hold(None).await?;
        let (handle, from, before) = self.pick_up(handle, grip, &mut down).await?;
        if by != [0.0; 2] {
            self.carry(&from, by, false).await?;
        }
        self.let_go(&from, &mut down).await?;
        self.delivery(&handle, &before).await?;
        self.finish_input(&before)
    }

    /// Only the press is guarded, as what never hears of the release would go on following the pointer.
    async fn pick_up(
        &mut self,
        mut source: Found,
        grip: Aim,
        down: &mut Down,
    ) -> Result<(Found, Point, Checkpoint)> {
        let mut tries = Tries::new();
        loop {
            let from;
            (source, from) = self.aim_at(source, grip, Some(0), &mut tries).await?;
            let before = self.start_input()?;
            if from.is_touch {
                self.touch("touchStart", Some([from.x, from.y])).await?;
            } else {
                self.tab()?.call("mouseMove", json!({"x": from.x, "y": from.y})).await?;
                down.press(["mouseDown", "mouseUp"], json!({})).await?;
            }
            if source.frame.end_press().await? {
                return Ok((source, from, before));
            }
            self.let_go(&from, down).await?;
            if !matches!(source.frame.disarm().await?, Delivery::Blocked | Delivery::Waiting) {
                let what = format!("{} changed as it was pressed, so it was not dragged", source.label());
                return Err(Error::new(Code::RefStale, what, "Check what has changed before you try again"));
            }
            self.did_not_act();
            source = self.retry(&source, (Refusal::Changed, 0), &mut tries).await?;
        }
    }

    async fn let_go(&self, from: &Point, down: &mut Down) -> Result<()> {
        if from.is_touch { self.touch("touchEnd", None).await } else { down.release_last().await }
    }

    async fn carry(&self, from: &Point, by: [f64; 2], starts_slowly: bool) -> Result<()> {
        let along = |share: f64| [from.x + by[0] * share, from.y + by[1] * share];
        if from.is_touch {
            for step in 1..=MOVES {
                self.touch("touchMove", Some(along(f64::from(step) / f64::from(MOVES)))).await?;
            }
            tokio::time::sleep(FINGER_REST).await;
            return Ok(());
        }
        let start = [from.x + START_PIXELS.copysign(by[0]), from.y + START_PIXELS.copysign(by[1])];
        let path = [(start, 2), (along(1.0), MOVES), (along(1.0), 1)];
        for ([x, y], steps) in if starts_slowly { path.to_vec() } else { vec![(along(1.0), 3)] } {
            self.tab()?.call("mouseMove", json!({"x": x, "y": y, "steps": steps})).await?;
        }
        Ok(())
    }
}
