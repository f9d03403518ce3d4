//! Working a control. The `controls` crate says what to send next, and each input takes the road of a click:
//! the identity check, the policy, the guard, and the wait for the page.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use eref_controls::{self as controls, Caret, CodeText, Field, Input, Keys, Part, Sent, Spot, Stop, Task};
use eref_snapshots::{Flags, Key, Page};

use super::{Act, CanInput, Found, Output, Tries, wording};
use crate::{
    Code, Error, Result,
    facts::Length,
    tab::{Aim, Frame},
};

/// How long a frame is waited for between two looks at the page.
const FRAME_MS: u32 = 40;

/// A stored secret's value, and the origins that may get it.
type Secret<'s> = (&'s str, &'s [String]);

struct Sender<'s, 'a> {
    act: &'s mut Act<'a, CanInput>,
    /// As the step's target was found.
    control: Found,
    secret: Option<Secret<'s>>,
    start: Instant,
    has_sent: bool,
    /// Why the last input was refused, or the work halted.
    error: Option<Error>,
    /// The control was drawn anew before it got any input, so the work starts over.
    starts_over: bool,
}

impl Act<'_, CanInput> {
    /// Does a task to a control, and tells the reply what came of it.
    pub async fn work(&mut self, control: Found, task: &Task) -> Result<Output> {
        self.work_with(control, task, None).await
    }

    pub(super) async fn work_with(
        &mut self,
        mut control: Found,
        task: &Task,
        secret: Option<Secret<'_>>,
    ) -> Result<Output> {
        self.bring_to_front().await?;
        let mut tries = Tries::new();
        let (note, outcome, error) = loop {
            let (page, at, start) = (control.page.clone(), control.at, Instant::now());
            let mut sender = Sender {
                act: self,
                control,
                secret,
                start,
                has_sent: false,
                error: None,
                starts_over: false,
            };
            let (note, outcome) = sender.work(page, at, task).await;
            let is_gone =
                matches!(outcome, Err(Stop::Failed(controls::Failure::Vanished))) && !sender.has_sent;
            let Sender { error, starts_over, control: last, .. } = sender;
            control = last;
            if !starts_over && !is_gone {
                break (note, outcome, error);
            }
            control = self.retry(&control, (crate::tab::Refusal::Changed, 0), &mut tries).await?;
        };
        if let Some(note) = note.filter(|_| outcome.is_ok()) {
            self.note(wording::note(&note, &control));
        }
        self.follow_refs(&control, true).await?;
        let has_dialog = self.tab().is_ok_and(|tab| tab.dialog().is_some());
        match (outcome, error) {
            (Ok(()), _) => Ok(Output::DONE),
            (Err(Stop::Failed(failure)), _) if !has_dialog => {
                Err(wording::failure(&failure, &control, &mut self.run.session.refs))
            }
            (Err(Stop::Failed(_) | Stop::Interrupted), error) if self.run.progress.has_acted() => {
                self.run.progress.lock().is_cut_short = true;
                Err(wording::interrupted(&control, error.filter(|_| !has_dialog)))
            }
            (_, error) => Err(error.unwrap_or_else(|| super::vanished(&control.label()))),
        }
    }
}

impl Sender<'_, '_> {
    /// A build for development keeps a recording for the tests of `controls/`, in the folder that a variable names.
    async fn work(
        &mut self,
        page: Arc<Page>,
        at: usize,
        task: &Task,
    ) -> (Option<controls::Note>, Result<(), Stop>) {
        let folder = std::env::var_os("EREF_RECORD_CONTROLS").filter(|_| cfg!(debug_assertions));
        let Some(folder) = folder.filter(|_| self.secret.is_none()) else {
            return controls::work(self, page, at, task).await;
        };
        let mut recorder = controls::recording::Recorder::new(self, &page, at, task);
        let ended = controls::work(&mut recorder, page, at, task).await;
        let file = std::path::Path::new(&folder).join("latest.json");
        let _ = std::fs::write(file, serde_json::json!(recorder.recording).to_string());
        ended
    }

    fn stop(&mut self, error: Error) -> Stop {
        let stop = match error.code {
            Code::DialogOpen | Code::NoPage => Stop::Interrupted,
            Code::ElementCovered | Code::ElementDisabled | Code::ElementUnsuitable | Code::RefStale => {
                Stop::Refused
            }
            _ => Stop::Halted,
        };
        self.error = Some(error);
        stop
    }

    /// What a frame answers, or the default if its document has gone.
    async fn ask<T: Default>(
        &mut self,
        element: Key,
        question: impl AsyncFnOnce(Frame) -> Result<Option<T>>,
    ) -> Result<T, Stop> {
        let frame =
            self.act.tab().map(|tab| tab.frame_of(element.document)).map_err(|error| self.stop(error))?;
        let Ok(frame) = frame else { return Ok(T::default()) };
        match question(frame).await {
            Err(error) if error.code == Code::BrowserFailed => Ok(T::default()),
            answer => answer.map(Option::unwrap_or_default).map_err(|error| self.stop(error)),
        }
    }

    async fn deliver(&mut self, found: Found, input: &Input) -> Result<Sent> {
        let act = &mut *self.act;
        let pixels = |at: [f64; 2]| Aim::Inside(at.map(|length| Length::Pixels(length as f32)));
        let presses_buttons = match input {
            Input::Keys(_, Keys::Press(key, _)) => *key == "Enter",
            Input::Keys(_, Keys::Type(text)) => {
                text.contains('\n') || (text.contains(' ') && !found.is(Flags::TAKES_TEXT))
            }
            Input::Keys(..) | Input::Hover | Input::Scroll(_) => false,
            Input::Edit(_, edit) => *edit == controls::Edit::Tap,
            Input::Click(_) | Input::DoubleClick | Input::Drag { .. } => true,
        };
        let found = if presses_buttons { act.confirm_click(found).await? } else { found };
        if matches!(input, Input::Click(_) | Input::Drag { .. }) {
            // If the document has gone, the aim that follows says so.
            let _ = found.frame.at_rest(found.key().element).await;
        }
        match (input, self.secret) {
            (Input::Click(Spot::Anywhere), _) => act.click_on(found, None, 1).await.map(drop)?,
            (Input::Click(Spot::At(at)), _) => act.click_at(found, pixels(*at), None, 1).await.map(drop)?,
            (Input::Click(Spot::IfFree(at)), _) => {
                let found = act
                    .free_again(&found, pixels(*at))
                    .await
                    .ok_or_else(|| super::vanished("a blank place"))?;
                act.click_at(found, pixels(*at), None, 1).await.map(drop)?
            }
            (Input::DoubleClick, _) => act.click_on(found, None, 2).await.map(drop)?,
            (Input::Hover, _) => act.hover(found, Aim::Anywhere).await.map(drop)?,
            (Input::Drag { from, by }, _) => act.drag_by(found, pixels(*from), *by).await?,
            (Input::Keys(caret, Keys::Insert(text) | Keys::Type(text)), Some((_, origins))) => {
                return act.enter_secret(found, *caret, text, origins).await;
            }
            (Input::Keys(caret, keys), _) => return act.send_keys(found, *caret, keys).await,
            (Input::Edit(caret, edit), _) => return act.edit(found, *caret, edit).await,
            (Input::Scroll(way), _) => {
                let before = act.tab()?.checkpoint();
                if found.frame.scroll_list(found.key().element, *way).await? != Some(true) {
                    return Ok(Sent::NoEffect);
                }
                act.tab()?.settle(&before, None).await?;
            }
        }
        Ok(Sent::Whole)
    }
}

#[async_trait]
impl controls::Tab for Sender<'_, '_> {
    /// Until the first input, only the control that the step named will do.
    async fn read(&mut self) -> Result<Arc<Page>, Stop> {
        if self.has_sent {
            return self.act.page().await.map_err(|error| self.stop(error));
        }
        let now = self
            .act
            .find_again(&self.control)
            .await
            .map_err(|error| self.stop(error))
            .or(Err(Stop::Halted))?;
        self.starts_over = now.key() != self.control.key();
        self.control = now;
        if self.starts_over { Err(Stop::Halted) } else { Ok(self.control.page.clone()) }
    }

    async fn field(&mut self, element: Key) -> Result<Option<Field>, Stop> {
        let mut field = self
            .ask(element, async move |frame| frame.describe_field(element.element).await.map(Some))
            .await?;
        // All that comes from the page has the value hidden, but it is what the field must be found to hold.
        if let Some((field, (value, _))) = field.as_mut().zip(self.secret) {
            (field.text, field.is_secret) = (field.text.replace(eref_snapshots::secrets::MASK, value), true);
            field.kind = match std::mem::take(&mut field.kind) {
                boxes @ controls::Kind::Boxes { .. } => boxes,
                _ => controls::Kind::Line,
            };
        }
        Ok(field)
    }

    async fn part(&mut self, element: Key) -> Result<Part, Stop> {
        self.ask(element, async move |frame| frame.describe_part(element.element).await).await
    }

    async fn code(&mut self, editor: Key) -> Result<CodeText, Stop> {
        self.ask(editor, async move |frame| frame.code_text(editor.element).await).await
    }

    async fn send(&mut self, page: &Arc<Page>, at: usize, input: &Input) -> Result<Sent, Stop> {
        let is_first_to_control = !self.has_sent && page.key(at) == self.control.key();
        let found = match is_first_to_control {
            true => self.control.clone(),
            // What goes to whatever has the focus needs no element of its own.
            false => {
                let is_anywhere = matches!(
                    input,
                    Input::Keys(Caret::Untouched, _) | Input::Edit(Caret::Untouched, controls::Edit::Leave)
                );
                self.act
                    .run
                    .found(page, at, is_anywhere && self.has_sent)
                    .map_err(|error| self.stop(error))?
            }
        };
        if !self.has_sent && !is_first_to_control {
            self.read().await?;
        }
        let sent = self.deliver(found, input).await.map_err(|error| self.stop(error));
        self.has_sent |= self.act.run.progress.has_acted();
        sent
    }

    async fn pause(&mut self) -> Duration {
        if self.control.frame.next_frame(FRAME_MS).await.is_err() {
            tokio::time::sleep(super::POLL).await;
        }
        self.start.elapsed()
    }
}
