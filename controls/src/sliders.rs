//! Sliders, spin buttons and ratings that are not native inputs.

use eref_snapshots::{Key, Rect};
use once_cell::sync::Lazy;
use regex::Regex;

use crate::{
    facts::{Field, Kind, Scale},
    outcome::{Failure, Outcome},
    tab::{Caret, Input, Keys, Spot},
    worker::{ANSWER_TIME, Wait, Worker},
};

/// More presses than this take longer than finding the place with the pointer.
const MOST_PRESSES: f64 = 300.0;
/// Each halves the stretch of track that is left.
const MOST_PROBES: usize = 12;

/// "100-900" is two figures, and "-5" one.
fn figures_in(text: &str) -> Vec<f64> {
    static FIGURE: Lazy<Regex> =
        Lazy::new(|| crate::pattern(r"(?:(?:^|[^0-9])-)?[0-9]*(?:,[0-9]{3}\b)*\.?[0-9]+|[0-9]"));
    static THOUSANDS: Lazy<Regex> = Lazy::new(|| crate::pattern(r"([0-9]),([0-9]{3})\b"));
    let text = THOUSANDS.replace_all(text, "$1$2");
    let figure = |found: regex::Match| found.as_str()[found.as_str().rfind('-').unwrap_or(0)..].parse().ok();
    FIGURE.find_iter(&text).filter_map(figure).collect()
}

/// One handle of a control.
#[derive(Clone, Copy)]
struct Handle {
    control: Key,
    index: usize,
}

impl Worker<'_> {
    pub async fn rate(
        &mut self,
        control: Key,
        field: &Field,
        stars: &[Rect],
        held: f64,
        text: &str,
    ) -> Outcome {
        if field.is_readonly {
            return Err(Failure::Readonly.into());
        }
        let most = stars.len() as f64;
        let out_of_range =
            Failure::OutOfRange { least: Some(0.0), most: Some(most), holds: held.to_string() };
        let wanted = text.trim().parse().ok().filter(|it| (0.0..=most).contains(it)).ok_or(out_of_range)?;
        if wanted == held {
            return Ok(());
        }
        // A click on the star that is chosen clears a rating, if anything does.
        let star =
            stars[(if wanted > 0.0 { wanted } else { held }.ceil() as usize).clamp(1, stars.len()) - 1];
        let across = if f64::fract(wanted) > 0.0 { 0.2 } else { 0.65 };
        let point = [f64::from(star.left) + f64::from(star.width) * across, star.centre()[1]];
        let (element, at) = self.place_of(control, point)?;
        self.deliver(element, Input::Click(Spot::At(at)), true).await?;
        match self.field(control).await?.kind {
            Kind::Rating { value, .. } if value.ceil() != wanted.ceil() && value != wanted.floor() => {
                Err(Failure::Rejected { holds: Some(value.to_string()) }.into())
            }
            _ => Ok(()),
        }
    }

    /// One figure, or two for the ends of a range.
    pub async fn slide(&mut self, control: Key, field: &Field, scale: &Scale, text: &str) -> Outcome {
        if field.is_readonly {
            return Err(Failure::Readonly.into());
        }
        let wanted = figures_in(text);
        let own =
            scale.handles.iter().position(|handle| handle.0 == control.element).filter(|_| wanted.len() == 1);
        let indexes: Vec<usize> = own.map_or((0..scale.handles.len()).collect(), |own| vec![own]);
        let values =
            |scale: &Scale| indexes.iter().filter_map(|&it| scale.handles.get(it)?.2).collect::<Vec<_>>();
        let shown = |scale: &Scale| values(scale).iter().map(f64::to_string).collect::<Vec<_>>().join("-");
        if wanted.len() != indexes.len() {
            let form = if indexes.len() > 1 { "span" } else { "number" };
            return Err(Failure::Form { form: form.into(), holds: Some(shown(scale)) }.into());
        }
        let Scale { least, most, .. } = *scale;
        if wanted
            .iter()
            .any(|&it| least.is_some_and(|least| it < least) || most.is_some_and(|most| it > most))
        {
            return Err(Failure::OutOfRange { least, most, holds: shown(scale) }.into());
        }
        let mut moves: Vec<(usize, f64)> = indexes.iter().copied().zip(wanted.clone()).collect();
        // A handle cannot pass its neighbour.
        if values(scale).get(1).is_some_and(|&end| wanted[0] > end) {
            moves.reverse();
        }
        for (index, wanted) in moves {
            self.move_handle(Handle { control, index }, wanted).await?;
        }
        self.is_finished = true;
        let now = self.scale(control).await?;
        if values(&now) == wanted {
            Ok(())
        } else {
            Err(Failure::Rejected { holds: Some(shown(&now)) }.into())
        }
    }

    async fn scale(&mut self, control: Key) -> Outcome<Scale> {
        match self.field(control).await?.kind {
            Kind::Scale(scale) => Ok(scale),
            _ => Err(Failure::Vanished.into()),
        }
    }

    async fn value_of(&mut self, handle: Handle) -> Outcome<f64> {
        Ok(self
            .scale(handle.control)
            .await?
            .handles
            .get(handle.index)
            .and_then(|it| it.2)
            .unwrap_or(f64::NAN))
    }

    /// The pointer first, so that the page hears of few values on the way. Then the keys, which are exact.
    async fn move_handle(&mut self, handle: Handle, wanted: f64) -> Outcome {
        let Scale { least, most, track, .. } = self.scale(handle.control).await?;
        let (mut low, mut high) = (0.0, 1.0);
        let mut share = least.zip(most).map_or(0.5, |(least, most)| (wanted - least) / (most - least));
        for probe in 0..MOST_PROBES {
            if self.value_of(handle).await? == wanted {
                break;
            }
            self.put(handle, share).await?;
            if (probe == 0 && self.nudge(handle, wanted).await?) || track.is_none() {
                break;
            }
            let now = self.value_of(handle).await?;
            *(if now < wanted { &mut low } else { &mut high }) = share;
            let guess = if probe == 0 && most.is_none() { share * wanted / now } else { f64::NAN };
            share = if low < guess && guess < high { guess } else { (low + high) / 2.0 };
        }
        Ok(())
    }

    /// Brings a handle to a share of its track's length.
    async fn put(&mut self, handle: Handle, share: f64) -> Outcome {
        let before = self.value_of(handle).await?;
        for presses_track in [true, false] {
            let scale = self.scale(handle.control).await?;
            let (Some(track), Some(&(_, own, _))) = (scale.track, scale.handles.get(handle.index)) else {
                break;
            };
            let along = |length: i32| (f64::from(length) * share).round().min(f64::from(length - 1)).max(0.0);
            let [x, y] = track.centre();
            let to = match scale.upright {
                true => [x, f64::from(track.bottom() - 1) - along(track.height)],
                false => [f64::from(track.left) + along(track.width), y],
            };
            let gap = |rect: Rect| (rect.centre()[0] - to[0]).hypot(rect.centre()[1] - to[1]);
            // A press on the track moves the nearest handle. One on a handle does nothing.
            let is_free = own == track
                || scale.handles.iter().all(|other| !other.1.has(to) && gap(other.1) >= gap(own));
            let from = if presses_track { to } else { own.centre() };
            let near = self.handle_element(handle, &scale);
            let Some((element, at)) = self.place_of(near, from).ok().filter(|_| is_free || !presses_track)
            else {
                continue;
            };
            self.try_to(element, Input::Drag { from: at, by: [to[0] - from[0], to[1] - from[1]] }).await?;
            if self.value_of(handle).await?.to_bits() != before.to_bits() {
                break;
            }
        }
        Ok(())
    }

    /// The handle, if a reading has it, and else its control.
    fn handle_element(&self, Handle { control, index }: Handle, scale: &Scale) -> Key {
        scale
            .handles
            .get(index)
            .map(|it| Key { element: it.0, ..control })
            .filter(|&it| self.has(it))
            .unwrap_or(control)
    }

    /// False if the arrow keys do nothing. The first press shows how far one goes.
    async fn nudge(&mut self, handle: Handle, wanted: f64) -> Outcome<bool> {
        let scale = self.scale(handle.control).await?;
        let element = self.handle_element(handle, &scale);
        let [up, down] = if scale.upright { ["ArrowUp", "ArrowDown"] } else { ["ArrowRight", "ArrowLeft"] };
        let own = scale.handles.get(handle.index).map(|it| it.0).filter(|&own| own != element.element);
        let (caret, mut step) = (own.map_or(Caret::Kept, Caret::OnPart), None);
        for _ in 0..MOST_PROBES {
            let before = self.value_of(handle).await?;
            let presses =
                step.map_or(1.0, |step: f64| ((wanted - before).abs() / step).round().min(MOST_PRESSES));
            if before == wanted || presses < 1.0 {
                return Ok(true);
            }
            let keys = Keys::Press(if wanted > before { up } else { down }, presses as usize);
            if !self.try_to(element, Input::Keys(caret, keys)).await? {
                break;
            }
            let mut wait = Wait::of(ANSWER_TIME / 4);
            while self.value_of(handle).await? == before && self.again(&mut wait).await? {}
            match (self.value_of(handle).await? - before).abs() {
                moved if moved > 0.0 => step = step.or(Some(moved)),
                _ => break,
            }
        }
        Ok(step.is_some())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_hyphen_between_figures_is_no_sign() {
        assert_eq!(super::figures_in("100-900"), [100.0, 900.0]);
        assert_eq!(super::figures_in("-5 to -1.5"), [-5.0, -1.5]);
        assert_eq!(super::figures_in("$1,200"), [1200.0]);
    }
}
