//! The second stage: from a target in any spelling to the one element that it means.

use std::{
    ops::Range,
    sync::Arc,
    time::{Duration, Instant},
};

use eref_snapshots::{Flags, Identity, Key, Located, Page, View};

use super::{Checked, Run, admit::Admitted, refusals};
use crate::{
    Code, Error, Result, Selector, Target,
    facts::{Declared, On, Operand},
    tab::{Expected, FileInput, Frame, Held},
};

const APPEAR_TIME: Duration = Duration::from_secs(5);
/// A list may be empty for a moment while it is rebuilt.
const RECOVER_TIME: Duration = Duration::from_millis(400);
/// How long figures that keep changing are watched, to see whether they run by themselves.
const RUNNING_TIME: Duration = Duration::from_millis(3500);
pub(crate) const POLL: Duration = Duration::from_millis(50);

/// An element, as one reading showed it.
#[derive(Clone)]
pub(crate) struct Found {
    pub page: Arc<Page>,
    pub at: usize,
    pub(super) frame: Frame,
    pub(super) identity: Identity,
    pub(super) force: bool,
    /// The target that found it, if that is a name or a selector. Such a target has no past, and is never stale.
    pub(super) sought: Option<On>,
    /// If a point chose it, how far that is from its top left corner.
    pub(super) offset: Option<[f64; 2]>,
}

/// What an operand was found to mean.
pub(super) enum Place {
    Element(Box<Found>),
    /// The control that has the focus, if any.
    Focus(Option<Box<Found>>),
    /// A fold's part of the page, and whether it held prose.
    Fold(Arc<Page>, Range<usize>, bool),
    HiddenInput(Box<Frame>, FileInput),
    /// A ref of the gateway's own tool, which only the host can act on.
    Foreign(String),
}

/// A step whose targets each mean one place in the page.
pub(crate) struct Resolved<'a> {
    pub(super) run: Run<'a>,
    pub(super) action: Box<dyn Declared>,
    pub(super) places: Vec<Place>,
}

impl<'a> Admitted<'a> {
    pub async fn resolve(self) -> Result<Resolved<'a>> {
        let Self { mut run, mut action } = self;
        run.start_clock();
        let (mut words, mut choices) = (Vec::new(), Vec::new());
        for operand in action.operands() {
            match operand {
                Operand::Sought(word) => words.push(word.clone()),
                Operand::Chosen(choice) => choices.push(choice.clone()),
                _ => {}
            }
        }
        choices.extend((!words.is_empty()).then(|| words.join(" ")));
        run.batch.sought = choices;
        let foreign = action.operands().into_iter().find_map(|operand| match operand.into_target()? {
            (Target::Gateway(id), _) => Some(Place::Foreign(id.clone())),
            _ => None,
        });
        if let Some(foreign) = foreign {
            return Ok(Resolved { run, action, places: vec![foreign] });
        }
        let mut places = Vec::new();
        for operand in action.operands() {
            places.extend(run.place_of(operand).await?);
        }
        Ok(Resolved { run, action, places })
    }
}

impl Found {
    pub fn key(&self) -> Key {
        self.page.key(self.at)
    }

    pub fn is(&self, flag: Flags) -> bool {
        self.page.node(self.at).is(flag)
    }

    /// `button[提交]`
    pub fn label(&self) -> String {
        eref_snapshots::label(&self.page, self.at)
    }

    /// What the page checks again at the last moment.
    pub(super) fn expected(&self) -> Expected {
        let witnesses = self.identity.witnesses(&self.page, self.at);
        Expected { id: self.key().element, reading: self.frame.reading, witnesses, force: self.force }
    }

    pub async fn attribute(&self, name: &str) -> Result<Option<String>> {
        self.frame.attribute_of(self.key().element, name).await
    }

    /// Nothing if it has gone.
    pub async fn value(&self) -> Result<Option<Held>> {
        self.frame.read_value(self.key().element).await
    }

    /// Its own number if it can be ticked, or that of the box which it stands for.
    pub async fn tick_box(&self) -> Result<Option<u32>> {
        self.frame.tick_box_of(self.key().element).await
    }
}

impl Run<'_> {
    async fn place_of(&mut self, operand: Operand<'_>) -> Result<Option<Place>> {
        let on = match operand {
            Operand::Element(on) => on.clone(),
            Operand::Target(target) => target.clone().into(),
            Operand::Destination(target, within) => On { within: within.clone(), ..target.clone().into() },
            Operand::Selector(css) => Target::css(css).into(),
            Operand::FileField(on) => match self.hidden_input(&on.target).await? {
                Some(hidden) => return Ok(Some(hidden)),
                None => on.clone(),
            },
            Operand::Part(part) => {
                let Some(target) = part.target.clone() else { return Ok(None) };
                let on = On { target, within: part.within.clone(), force: false };
                let place = self.resolve(&on).await?;
                let unread = match &place {
                    Place::Fold(page, range, _) => page.unread_rows(range.clone()),
                    Place::Element(found) => found.page.unread_rows(found.page.extent(found.at)),
                    _ => 0,
                };
                if unread == 0 {
                    return Ok(Some(place));
                }
                self.page_with_all_rows().await?;
                return self.resolve(&on).await.map(Some);
            }
            Operand::Focus => return Ok(Some(Place::Focus(self.expected_focus().await?.map(Box::new)))),
            _ => return Ok(None),
        };
        match self.resolve(&on).await? {
            Place::Fold(..) => {
                let hint = format!("Open it with `snapshot {}`", on.target);
                Err(Error::new(
                    Code::ElementUnsuitable,
                    format!("{} is a fold, not an element", on.target),
                    hint,
                ))
            }
            place => Ok(Some(place)),
        }
    }

    /// Pages hide their file inputs, so a selector may name one that no snapshot shows.
    async fn hidden_input(&mut self, target: &Target) -> Result<Option<Place>> {
        let Target::Dom { selector, nth: None } = target else { return Ok(None) };
        let [key] = self.query(selector).await?[..] else { return Ok(None) };
        let frame = self.session.tab()?.frame_of(key.document)?;
        let expected =
            Expected { id: key.element, reading: frame.reading, witnesses: Vec::new(), force: true };
        let is_hidden = self.page().await?.index_of(key).is_none();
        match frame.file_input(expected).await? {
            Checked::Passed(input) if is_hidden => Ok(Some(Place::HiddenInput(Box::new(frame), input))),
            _ => Ok(None),
        }
    }

    /// The same thing in a new reading, whichever node shows it now. From here on, no other will do.
    pub(super) async fn find_again(&mut self, found: &Found) -> Result<Found> {
        let (start, mut page) = (Instant::now(), self.page().await?);
        while found.identity.find(&page, found.key()).is_none()
            && found.identity.may_be_running(&page, page.index_of(found.key()))
            && start.elapsed() < RUNNING_TIME
        {
            tokio::time::sleep(POLL).await;
            page = self.page().await?;
        }
        let node = page.index_of(found.key());
        match found.identity.find(&page, found.key()).or(node.filter(|_| found.force)) {
            Some(at) => Ok(Found {
                frame: self.session.tab()?.frame_of(page.key(at).document)?,
                page,
                at,
                sought: None,
                ..found.clone()
            }),
            None => Err(refusals::stale(&page, &mut self.session.refs, None, &found.identity, node)),
        }
    }

    pub(super) fn found(&self, page: &Arc<Page>, at: usize, force: bool) -> Result<Found> {
        let frame = self.session.tab()?.frame_of(page.key(at).document)?;
        Ok(Found {
            page: page.clone(),
            at,
            frame,
            identity: Identity::of(page, at),
            force,
            sought: None,
            offset: None,
        })
    }

    fn place(&self, page: &Arc<Page>, at: usize, force: bool) -> Result<Option<Place>> {
        Ok(Some(Place::Element(Box::new(self.found(page, at, force)?))))
    }

    pub(super) async fn resolve(&mut self, on: &On) -> Result<Place> {
        let start = Instant::now();
        loop {
            match self.look_for(on, start).await? {
                Some(resolved) => return Ok(resolved),
                None => tokio::time::sleep(POLL).await,
            }
        }
    }

    /// `None` while the element may yet appear.
    async fn look_for(&mut self, on: &On, start: Instant) -> Result<Option<Place>> {
        let patience = self.options.timeout.unwrap_or(APPEAR_TIME);
        let is_last = |patience: Duration| start.elapsed() >= patience;
        let (page, mut matches, nth) = match &on.target {
            Target::Ref { number, .. } => return self.look_for_ref(on, *number, start).await,
            Target::Named { role, name, nth, number, .. } => {
                let page = self.page_with_named(name, on).await?;
                if let Some(number) = *number {
                    self.number_unseen_page(&page, number);
                    // `e5=button[Delete]` is e5 if that was given to such a button. Another Delete is another record's.
                    if self.session.refs.identity(number).is_some_and(|was| was.answers_to(role, name)) {
                        return self.look_for_ref(on, number, start).await;
                    }
                }
                let mut matches = page.with_name(role, name, on.within.as_deref());
                let front = self.front_of(&page);
                if nth.is_none() && matches.iter().any(|at| front.contains(at)) {
                    matches.retain(|at| front.contains(at));
                }
                if matches.is_empty()
                    && is_last(RECOVER_TIME.min(patience))
                    && let Some(at) = page.as_a_person_says((role, name), on.within.as_deref(), front)
                {
                    self.session.news.push(format!("note: that is {}", eref_snapshots::label(&page, at)));
                    matches.push(at);
                }
                // `input[type=file]` is spelled like a role and a name.
                match on.target.as_css().filter(|_| matches.is_empty()) {
                    Some(selector) => {
                        self.selected(&selector, on).await.map(|(page, matches)| (page, matches, nth))?
                    }
                    None => (page, matches, nth),
                }
            }
            Target::Dom { selector, nth } => {
                let (page, matches) = self.selected(selector, on).await?;
                (page, matches, nth)
            }
            &Target::Point { x, y } => {
                return self.at_point(x, y).await.map(|found| Some(Place::Element(Box::new(found))));
            }
            Target::Gateway(id) => return Ok(Some(Place::Foreign(id.clone()))),
        };
        matches = self.in_chosen_record(&page, matches);
        if let Some(nth) = nth {
            matches = matches.get(nth - 1).copied().into_iter().collect();
        }
        match matches[..] {
            [at] => {
                let found = Found { sought: Some(on.clone()), ..self.found(&page, at, false)? };
                Ok(Some(Place::Element(Box::new(found))))
            }
            [] if is_last(patience) => Err(refusals::not_found(&page, &mut self.session.refs, on)),
            [] => Ok(None),
            _ => Err(refusals::ambiguous(&page, &mut self.session.refs, &on.target, &matches)),
        }
    }

    /// The page with every row that could hold what has this name.
    pub(super) async fn page_with_named(&mut self, name: &str, on: &On) -> Result<Arc<Page>> {
        self.page_with_rows(&[on.within.clone().unwrap_or_else(|| name.to_owned())]).await
    }

    /// The dialog or menu that the agent last opened, or else the whole page.
    pub(super) fn front_of(&self, page: &Page) -> Range<usize> {
        let opened = self.session.tab().map_or(&[][..], |tab| &tab.opened);
        let mut layers = opened.iter().rev().filter_map(|&layer| Some(page.subtree(page.index_of(layer)?)));
        layers.find(|layer| page.controls(layer.clone()).next().is_some()).unwrap_or(page.all())
    }

    /// The visible elements that a selector matches.
    async fn selected(&mut self, selector: &Selector, on: &On) -> Result<(Arc<Page>, Vec<usize>)> {
        let keys = self.query(selector).await?;
        let page = self.page().await?;
        let found = keys.iter().filter_map(|&key| page.index_of(key));
        let mut shown: Vec<usize> = found.filter(|&at| !page.node(at).is(Flags::UNSEEN)).collect();
        shown.sort_unstable();
        let matches = page.narrow(shown, on.within.as_deref());
        Ok((page, matches))
    }

    /// A batch shows its pages only at the end, but its later steps may use the numbers that they would get.
    fn number_unseen_page(&mut self, page: &Page, number: u32) {
        if number > self.session.refs.issued() && self.batch.arrived {
            let view = View { before: self.page_before(), ..View::default() };
            eref_snapshots::snapshot(page, &mut self.session.refs, &view);
        }
    }

    async fn look_for_ref(&mut self, on: &On, number: u32, start: Instant) -> Result<Option<Place>> {
        let page = self.page().await?;
        self.number_unseen_page(&page, number);
        let (was, node) = match self.session.refs.locate(&page, number) {
            Located::Element(at) if page.narrow(vec![at], on.within.as_deref()).is_empty() => {
                return Err(refusals::not_found(&page, &mut self.session.refs, on));
            }
            Located::Element(at) => return self.place(&page, at, on.force),
            Located::Fold { range, text } => return Ok(Some(Place::Fold(page.clone(), range, text))),
            Located::Stale { node: Some(at), .. } if on.force => return self.place(&page, at, true),
            Located::Stale { other_tab: Some(tab), .. } => {
                return Err(refusals::in_other_tab(number, self.session.position(tab)));
            }
            Located::Stale { was: Some(was), node, .. } => (was.clone(), node),
            Located::Stale { was: None, .. } => return Err(refusals::vanished(&format!("e{number}"))),
            Located::Unknown => {
                let what = format!("no reply in this session has shown e{number}");
                return Err(Error::new(Code::RefUnknown, what, "Take a `snapshot` and use its refs"));
            }
        };
        // A very long list that was drawn anew has its row on nodes that nobody has asked for.
        if let Some(label) = was.row_label().filter(|_| page.unread_rows(page.all()) > 0)
            && !Arc::ptr_eq(&page, &self.page_with_rows(&[label.to_owned()]).await?)
            && start.elapsed() < APPEAR_TIME
        {
            return Ok(None);
        }
        let patience = if was.may_be_running(&page, node) { RUNNING_TIME } else { RECOVER_TIME };
        if start.elapsed() >= patience || !was.is_on(&page) {
            return Err(refusals::stale(&page, &mut self.session.refs, Some(number), &was, node));
        }
        Ok(None)
    }

    /// The elements that a selector matches in any frame, shown or not.
    pub(super) async fn query(&mut self, selector: &Selector) -> Result<Vec<Key>> {
        let (kind, source) = selector.parts();
        self.page().await?;
        let mut keys = Vec::new();
        for (document, frame) in self.session.tab()?.frames() {
            let ids: Option<Vec<u32>> = match frame.query(kind, source).await {
                Err(error) if error.code == Code::BrowserFailed => continue,
                ids => ids?,
            };
            let invalid = || {
                Error::usage(
                    format!("{} is not a valid {kind} selector", eref_snapshots::text::quote(source, 80)),
                    "Check its syntax",
                )
            };
            keys.extend(ids.ok_or_else(invalid)?.into_iter().map(|element| Key { document, element }));
        }
        Ok(keys)
    }
}
