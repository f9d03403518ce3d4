//! The fourth stage: what a command's own code is given, and all that it can reach.

use std::{collections::VecDeque, marker::PhantomData, ops::Range, sync::Arc, time::Duration};

use eref_snapshots::{Key, Page};
use serde_json::json;

use super::{Approved, FileInput, Found, Measure, Offset, Run, input::Guarded, resolve::Place};
use crate::{
    Code, Endpoint, Error, Home, Origin, Result, Selector,
    facts::Facts,
    tab::{Frame, Tab, Traffic},
};

/// An approved step in the hands of its command. What it can do besides reading depends on `Reach`.
pub(crate) struct Act<'a, Reach> {
    pub(super) run: Run<'a>,
    pub(super) facts: Facts,
    places: VecDeque<Place>,
    pub(super) guarded: Guarded,
    reach: PhantomData<Reach>,
}

/// Reads the page, and prints it with refs. See `observe.rs`.
pub(crate) enum CanRead {}
/// Reads the page and sends input. See `input.rs` and `pointer.rs`.
pub(crate) enum CanInput {}
/// Has the session, with its tabs and window. See `browse.rs` and `logins.rs`.
pub(crate) enum CanBrowse {}

impl<'a> Approved<'a> {
    pub async fn act<Reach>(self) -> Act<'a, Reach> {
        if !self.facts.only_reads() {
            self.run.guard_tab().await;
        }
        let Self { run, facts, places } = self;
        Act { run, facts, places: places.into(), guarded: Guarded::default(), reach: PhantomData }
    }
}

impl<Reach> Act<'_, Reach> {
    /// The next of the elements that the command's operands name.
    pub fn element(&mut self) -> Result<Found> {
        let none = || Error::new(Code::Internal, "the command has no such operand", "Report this");
        self.optional_element()?.ok_or_else(none)
    }

    pub fn optional_element(&mut self) -> Result<Option<Found>> {
        match self.places.pop_front() {
            Some(Place::Element(found) | Place::Focus(Some(found))) => Ok(Some(*found)),
            Some(Place::Foreign(id)) => {
                let what = format!("{id} is a ref of the gateway's own tool, which works only in the plugin");
                Err(Error::new(Code::RefUnknown, what, "Take a `snapshot` and use its refs"))
            }
            Some(Place::Focus(None) | Place::Fold(..) | Place::HiddenInput(..)) | None => Ok(None),
        }
    }

    /// The page, the part of it that is meant if any, and whether that is a fold which held prose.
    pub async fn part(&mut self) -> Result<(Arc<Page>, Option<Range<usize>>, bool)> {
        match self.part_in_brief().await? {
            (page, None, _) if page.unread_rows(page.all()) > 0 => {
                Ok((self.run.page_with_all_rows().await?, None, false))
            }
            part => Ok(part),
        }
    }

    /// As `part`, but of a whole page's very long lists only what a default snapshot has room for.
    pub async fn part_in_brief(&mut self) -> Result<(Arc<Page>, Option<Range<usize>>, bool)> {
        if let Some(Place::Fold(page, range, held_prose)) = self.places.front() {
            return Ok((page.clone(), Some(range.clone()), *held_prose));
        }
        Ok(match self.optional_element()? {
            Some(found) => (found.page.clone(), Some(found.page.extent(found.at)), false),
            None => (self.run.drawn_page().await?, None, false),
        })
    }

    /// The input that an `Operand::FileField` names, if no snapshot shows it.
    pub(super) fn hidden_input(&self) -> Option<(Frame, FileInput)> {
        let Some(Place::HiddenInput(frame, input)) = self.places.front() else { return None };
        Some(((**frame).clone(), *input))
    }

    /// An element that working `_approved` takes, such as one of its options. The approval covers it.
    pub fn related(&self, _approved: &Found, page: &Arc<Page>, at: usize) -> Result<Found> {
        self.run.found(page, at, false)
    }

    /// The same thing in a new reading, or `REF_STALE`. A target by name is looked for anew, until the step acts.
    pub async fn find_again(&mut self, found: &Found) -> Result<Found> {
        match (self.run.find_again(found).await, &found.sought) {
            (Ok(again), sought) => Ok(Found { sought: sought.clone(), ..again }),
            (Err(error), Some(on)) if error.code == Code::RefStale && !self.run.progress.has_acted() => {
                match self.run.resolve(on).await? {
                    Place::Element(found) => Ok(*found),
                    _ => Err(error),
                }
            }
            (Err(error), _) => Err(error),
        }
    }

    /// Private to the stages, since a tab leads to DevTools and to the policy.
    pub(super) fn tab(&self) -> Result<&Tab> {
        self.run.session.tab()
    }

    pub fn address(&self) -> Result<String> {
        Ok(self.tab()?.url())
    }

    /// Looks at the tab's latest requests and console messages, and may clear them.
    pub fn inspect<T>(
        &self,
        look: impl FnOnce(&mut Traffic, &mut VecDeque<(String, String)>) -> T,
    ) -> Result<T> {
        let activity = &mut *self.tab()?.activity();
        Ok(look(&mut activity.traffic, &mut activity.console))
    }

    pub async fn page(&mut self) -> Result<Arc<Page>> {
        self.run.page().await
    }

    pub async fn query(&mut self, selector: &Selector) -> Result<Vec<Key>> {
        self.run.query(selector).await
    }

    pub async fn measure(&self, page: &Page, elements: &[usize]) -> Result<Vec<Option<Measure>>> {
        self.run.measure(page, elements).await
    }

    pub async fn scroll_offset(&self) -> Result<Offset> {
        self.run.scroll_offset().await
    }

    /// In a browser that others use, a tab behind another answers input only after seconds.
    pub async fn bring_to_front(&self) -> Result<()> {
        let tab = self.run.session.tab()?;
        // The extension's tabs answer from the background, and its user may be typing in another.
        if tab.context.instance.is_guest && !matches!(tab.context.instance.endpoint, Endpoint::Extension(_)) {
            tab.cdp.send("Page.bringToFront", json!({})).await?;
        }
        Ok(())
    }

    /// A browser on somebody's screen has that person's clipboard, which is not an agent's to read.
    pub async fn admit_clipboard(&self) -> Result<()> {
        let is_open =
            matches!(self.origin(), Origin::Shell { .. }) || self.run.shared.enforcer.exposes_clipboard();
        if is_open || !self.tab()?.context.instance.has_desktop().await? {
            return Ok(());
        }
        let hint = "Use `fill`, or ask the user to set expose_clipboard = true under [policy] in config.toml";
        Err(Error::new(Code::PolicyBlocked, "this browser has the user's own clipboard", hint))
    }

    /// The step's `--timeout`.
    pub fn timeout(&self) -> Option<Duration> {
        self.run.options.timeout
    }

    pub fn origin(&self) -> &Origin {
        self.run.caller.origin
    }

    pub fn home(&self) -> &Home {
        &self.run.shared.home
    }

    pub fn workflows(&self) -> crate::jobs::Workflows {
        crate::jobs::Workflows::of(&self.run.shared.home, &self.run.session.owner)
    }

    /// Adds a line to the reply.
    pub fn note(&mut self, line: String) {
        self.run.session.news.push(line);
    }

    /// Has the reply show what has changed, although the step sent no input.
    pub fn expect_change(&mut self) {
        self.run.batch.unobserved.get_or_insert_default();
    }
}
