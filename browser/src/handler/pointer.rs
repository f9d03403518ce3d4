//! Actions of the pointer.

use eref_snapshots::Flags;
use serde_json::json;

use super::{Output, Run, input::Tries, refusals::Refusal, resolve::Found};
use crate::{
    Code, Error, Result,
    action::{Button, Drag, On},
    tab::Verdict,
};

impl Run<'_> {
    pub(super) async fn click(&mut self, on: &On, button: Option<Button>, clicks: u8) -> Result<Output> {
        let found = self.element(on).await?;
        let found = self.click_on(found, button, clicks).await?;
        self.follow_refs(&found, false).await?;
        Ok(Output::default())
    }

    pub(super) async fn set_checked(&mut self, on: &On, wanted: bool) -> Result<Output> {
        let found = self.element(on).await?;
        let mut found = self.tick_box_of(found).await?;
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
                return Ok(Output::default());
            }
            let clicked = self.click_on(found, None, 1).await?;
            self.follow_refs(&clicked, true).await?;
            // Ticking a thing off often takes it away, or rewords it; the reply shows that.
            let Ok(now) = self.find_again(&clicked).await else { return Ok(Output::default()) };
            found = now;
        }
        let what =
            format!("{} was clicked, but is still {}", found.label(), if wanted { "off" } else { "on" });
        if is_set(&found) {
            Ok(Output::default())
        } else {
            Err(Error::new(Code::ValueRejected, what, "See what the page says about it"))
        }
    }

    /// The element if it can be ticked, or else the box that it is the label of.
    async fn tick_box_of(&mut self, found: Found) -> Result<Found> {
        let id: Option<u32> = found.frame.call("tickBoxOf", (found.key().element,)).await?;
        match id.and_then(|element| found.page.index_of(eref_snapshots::Key { element, ..found.key() })) {
            Some(at) if at == found.at => Ok(found),
            Some(at) => self.found(&found.page, at, false),
            None => Err(Error::new(
                Code::ElementUnsuitable,
                format!("{} is not a checkbox, radio button or switch", found.label()),
                "Use `click`",
            )),
        }
    }

    pub(super) async fn hover(&mut self, on: &On) -> Result<Output> {
        let found = self.element(on).await?;
        let (found, point) = self.point_at(found, None, &mut Tries::new()).await?;
        let mark = self.start_input()?;
        self.session.tab()?.call("mouseMove", json!({"x": point.x, "y": point.y})).await?;
        self.verdict(&found, &mark).await?;
        self.follow_refs(&found, false).await?;
        Ok(Output::default())
    }

    pub(super) async fn drag(&mut self, drag: &Drag) -> Result<Output> {
        let ends = vec![self.locate(&drag.on).await?, self.locate(&On::from(drag.onto.clone())).await?];
        let [mut source, onto] = <[Found; 2]>::try_from(self.approve(ends).await?)
            .map_err(|_| super::refusals::vanished("the element"))?;
        // Nothing is picked up unless there is a free place to drop it.
        let (onto, _) = self.point_at(onto, None, &mut Tries::new()).await?;
        let mut tries = Tries::new();
        let (mark, from) = loop {
            let from;
            (source, from) = self.point_at(source, Some(0), &mut tries).await?;
            let mark = self.start_input()?;
            let tab = self.session.tab()?;
            tab.call("mouseMove", json!({"x": from.x, "y": from.y})).await?;
            tab.call("mouseDown", json!({})).await?;
            if source.frame.call::<bool>("endPress", ()).await? {
                break (mark, from);
            }
            tab.call("mouseUp", json!({})).await?;
            source.frame.call::<Verdict>("disarm", ()).await?;
            source = self.retry(&source, (Refusal::Changed, 0), &mut tries).await?;
        };
        // The place is found before the first move, since from then on the dragged thing may cover it.
        let to = self.point_at(onto, None, &mut Tries::new()).await.map(|(_, point)| point);
        let tab = self.session.tab()?;
        if let Ok(to) = &to {
            // Drag libraries start only after a few pixels, and track a few moves before they accept a drop.
            for (x, y, steps) in [(from.x + 6.0, from.y + 6.0, 2), (to.x, to.y, 8), (to.x, to.y, 1)] {
                tab.call("mouseMove", json!({"x": x, "y": y, "steps": steps})).await?;
            }
        }
        tab.call("mouseUp", json!({})).await?;
        to?;
        self.verdict(&source, &mark).await?;
        self.finish_input(&mark).map(|()| Output::default())
    }
}
