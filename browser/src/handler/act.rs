//! The pointer, the keyboard, scrolling and dialogs.

use eref_snapshots::{Cause, Flags};
use serde::Deserialize;
use serde_json::json;

use super::{Output, Run, input::Tries, refusals::Refusal, resolve::Found};
use crate::{
    Code, Error, Result,
    action::{Answer, Button, Dialog, Direction, Drag, Key, Modifier, On, Scroll},
    tab::Verdict,
};

/// Names that people write for keys, and Playwright's for them.
const KEY_NAMES: [(&str, &[&str]); 19] = [
    ("Control", &["ctrl"]),
    ("Meta", &["cmd", "command"]),
    ("Alt", &["option"]),
    ("Shift", &[]),
    ("Enter", &["return"]),
    ("Escape", &["esc"]),
    ("Tab", &[]),
    ("Space", &[" "]),
    ("Backspace", &[]),
    ("Delete", &["del"]),
    ("Insert", &[]),
    ("Home", &[]),
    ("End", &[]),
    ("PageUp", &[]),
    ("PageDown", &[]),
    ("ArrowUp", &["up"]),
    ("ArrowDown", &["down"]),
    ("ArrowLeft", &["left"]),
    ("ArrowRight", &["right"]),
];

#[derive(Deserialize)]
struct ScrollPosition {
    at: u64,
    end: u64,
    moved: bool,
}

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

    pub(super) async fn press(&mut self, key: &Key) -> Result<Output> {
        let focused = self.focused().await?;
        let focused = self.approve(focused.into_iter().collect()).await?.pop();
        let frame = match &focused {
            Some(found) => found.frame.clone(),
            None => self.session.tab()?.top_frame().await?,
        };
        // An approval is for the element that had the focus when it was asked for.
        if focused.as_ref().map(Found::key) != self.focused().await?.as_ref().map(Found::key) {
            return Err(Error::new(
                Code::RefStale,
                "the focus has just moved, so no key was pressed",
                "Take a `snapshot`",
            ));
        }
        self.bring_to_front().await?;
        frame.watch_timers(false).await;
        let keys = chord(&key.key, &key.modifiers);
        let mark = self.start_input()?;
        let tab = self.session.tab()?;
        let pressed = match &keys[..] {
            // The driver's keyboard has no such key, but can enter the character.
            [character] if !character.is_ascii() && character.chars().count() == 1 => {
                tab.call("keyboardType", json!({"text": character})).await
            }
            _ => tab.call("keyboardPress", json!({"key": keys.join("+")})).await,
        };
        if let Err(Error { code: Code::Usage, .. }) = &pressed {
            for held in &keys[..keys.len() - 1] {
                let _ = tab.call("keyboardUp", json!({"key": held})).await;
            }
        }
        pressed?;
        tab.settle(&mark, Some(frame)).await?;
        self.finish_input(&mark)?;
        if let Some(found) = focused {
            self.follow_refs(&found, false).await?;
        }
        Ok(Output::default())
    }

    /// The control that a key would reach, in whichever frame it is.
    async fn focused(&mut self) -> Result<Option<Found>> {
        let page = self.page().await?;
        let (mut document, mut focused) = (Some(page.document()), None);
        while let Some(token) = document.take() {
            let around: Vec<u32> = self.session.tab()?.frame_of(token)?.call("focus", ()).await?;
            let mut nodes = around
                .into_iter()
                .filter_map(|element| page.index_of(eref_snapshots::Key { document: token, element }));
            if let Some(at) =
                nodes.find(|&at| page.node(at).is(Flags::CONTROL) || page.node(at).role == "iframe")
            {
                (document, focused) = (self.session.tab()?.document_in(page.key(at)), Some(at));
            }
        }
        focused.map(|at| self.found(&page, at, false)).transpose()
    }

    pub(super) async fn scroll(&mut self, scroll: &Scroll) -> Result<Output> {
        let (frame, element) = match &scroll.on {
            Some(target) => self
                .element(&On::from(target.clone()))
                .await
                .map(|found| (found.frame.clone(), Some(found.key().element)))?,
            None => (self.frame_to_scroll().await?, None),
        };
        frame.watch_timers(false).await;
        let mark = self.start_input()?;
        self.unobserved = Some(Cause { scrolled: true, ..Cause::default() });
        frame.call::<()>("scroll", (element, scroll.direction, scroll.pixels)).await?;
        self.session.tab()?.settle(&mark, Some(frame.clone())).await?;
        self.finish_input(&mark)?;
        let Ok(ScrollPosition { at, end, moved }) = frame.call("scrollPosition", ()).await else {
            return Ok(Output::default());
        };
        let goes_back = matches!(scroll.direction, Direction::Up | Direction::Top | Direction::Left);
        let at_end = if goes_back { at == 0 } else { at + 1 >= end };
        self.session.news.push(match (at_end, moved) {
            _ if end == 0 => "nothing here scrolls that way: this is the end".into(),
            (false, _) => format!("scrolled to {at} of {end} px"),
            (true, true) => format!("reached the {}", if goes_back { "start" } else { "end" }),
            (true, false) => format!("already at the {}", if goes_back { "start" } else { "end" }),
        });
        Ok(Output { data: json!({"position": at, "limit": end, "atEnd": at_end}), ..Output::default() })
    }

    /// The top frame, unless nothing scrolls there and something does in a frame inside it.
    async fn frame_to_scroll(&mut self) -> Result<crate::tab::Frame> {
        let page = self.page().await?;
        let tab = self.session.tab()?;
        let inner =
            page.all().filter(|&at| page.node(at).role == "iframe" && page.node(at).is(Flags::IN_VIEW));
        let documents: Vec<u64> = [page.document()]
            .into_iter()
            .chain(inner.filter_map(|at| tab.document_in(page.key(at))))
            .collect();
        for &document in documents.iter().filter(|_| documents.len() > 1) {
            if tab.frame_of(document)?.call("hasScroller", ()).await? {
                return tab.frame_of(document);
            }
        }
        tab.frame_of(page.document())
    }

    pub(super) async fn answer_dialog(&mut self, answer: &Dialog) -> Result<Output> {
        let dialog = self.session.tab()?.dialog().ok_or(Error::new(
            Code::NoDialog,
            "no alert, confirm or prompt is open",
            "For a dialog in the page, `click` its button",
        ))?;
        let mark = self.start_input()?;
        let tab = self.session.tab()?;
        // The next dialog can open before this one's end is reported.
        tab.link().objects().forget_dialog(&dialog.guid);
        match answer.answer {
            Answer::Accept => {
                tab.link()
                    .call(
                        &dialog.guid,
                        "accept",
                        json!({"promptText": answer.text.as_ref().unwrap_or(&dialog.default_value)}),
                    )
                    .await?
            }
            Answer::Dismiss => tab.link().call(&dialog.guid, "dismiss", json!({})).await?,
        };
        // The action that opened the dialog was cut short, and left its guards in place.
        for (_, frame) in tab.frames() {
            let _ = frame.call::<Verdict>("disarm", ()).await;
        }
        tab.settle(&mark, None).await?;
        self.finish_input(&mark).map(|()| Output::default())
    }
}

/// The keys of `Control+k`, or of `k` with modifiers, by Playwright's names.
fn chord(key: &str, modifiers: &[Modifier]) -> Vec<String> {
    let (held, last) = match key.strip_suffix('+') {
        Some(held) => (held, "+"),
        None => key.rsplit_once('+').unwrap_or(("", key)),
    };
    let name = |word: &str| {
        let is_it = |(name, aliases): &&(&str, &[&str])| {
            aliases.iter().chain([name]).any(|known| known.eq_ignore_ascii_case(word))
        };
        match KEY_NAMES.iter().find(is_it) {
            Some((name, _)) => (*name).to_owned(),
            None if word.len() > 1 && word.len() <= 3 && word.starts_with('f') => word.to_uppercase(),
            None => word.to_owned(),
        }
    };
    let written = held.split('+').filter(|word| !word.is_empty()).chain([last]).map(name);
    modifiers.iter().map(|modifier| format!("{modifier:?}")).chain(written).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_read_as_people_write_them() {
        assert_eq!(chord("k", &[Modifier::Meta]), ["Meta", "k"]);
        assert_eq!(chord("ctrl+shift+down", &[]), ["Control", "Shift", "ArrowDown"]);
        assert_eq!(chord("Control++", &[]), ["Control", "+"]);
        assert_eq!(chord("f5", &[]), ["F5"]);
    }
}
