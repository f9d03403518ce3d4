//! Playing a routine of `page/routines/`. The page decides each move, and it is sent from here as real input.

mod outcome;

pub(super) use self::outcome::no_focus;
use self::outcome::{Failure, Note};
use super::prelude::*;
use crate::{
    stage::{Checked, DRAW_MS, Point, Refusal, Tries},
    tab::Verdict,
};

/// The routines of `page/routines/enter.js`.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Routine {
    Fill,
    Type,
    TypeAtFocus,
    Select,
    Highlight,
    Replace,
}

/// See `Turn` in `page/routines/types.d.ts`.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Turn {
    Move(Move),
    Done(Option<Note>),
    Failure(Failure),
    Refusal(Refusal),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Move {
    #[serde(flatten)]
    input: Input,
    /// The job is done if this takes the page away.
    is_last: bool,
    /// What the reply should then say.
    note: Option<Note>,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Input {
    Script,
    Click { at: Point, count: u8 },
    Drag { from: Point, to: Point },
    Keyboard { input: Keys, settles: bool },
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Keys {
    Key(String),
    /// Arrives at once, as from an input method.
    Text(String),
    Typed(String),
}

/// Works the control to the routine's end, and tells the reply what came of it.
pub(super) async fn play(
    act: &mut Act<'_, CanInput>,
    mut found: Found,
    routine: Routine,
    texts: &[&str],
) -> Result<Output> {
    act.bring_to_front().await?;
    let mut tries = Tries::new();
    let end = loop {
        match play_once(act, &found, routine, texts).await? {
            (Turn::Refusal(refusal), false) => {
                found = act.retry(&found, (refusal, found.key().document), &mut tries).await?;
            }
            (end, _) => break end,
        }
    };
    act.follow_refs(&found, true).await?;
    match end {
        Turn::Done(Some(note)) => act.note(note.line(&found)),
        Turn::Failure(failure) => return Err(failure.to_error(&found)),
        Turn::Refusal(refusal) => return Err(outcome::broken_off(&found, &refusal)),
        Turn::Done(None) | Turn::Move(_) => {}
    }
    Ok(Output::DONE)
}

/// How the routine ended, and whether any of its input reached the page.
async fn play_once(
    act: &mut Act<'_, CanInput>,
    found: &Found,
    routine: Routine,
    texts: &[&str],
) -> Result<(Turn, bool)> {
    let mut turn = found.frame.call("beginRoutine", (found.claim(), routine, texts)).await?;
    let mut has_acted = false;
    while let Turn::Move(Move { input, is_last, note }) = turn {
        let verdict = deliver(act, found, input).await?;
        has_acted |= verdict != Verdict::Blocked;
        turn = match found.frame.call("resumeRoutine", (verdict,)).await {
            Err(error) if error.code == Code::BrowserFailed && is_last => Turn::Done(note),
            Err(error) if error.code == Code::BrowserFailed => Turn::Refusal(Refusal::Changed),
            turn => turn?,
        };
    }
    Ok((turn, has_acted))
}

async fn deliver(act: &mut Act<'_, CanInput>, found: &Found, input: Input) -> Result<Verdict> {
    found.frame.watch_timers(false).await;
    let input = match input {
        Input::Click { at, count } => in_viewport(act, found, at).await?.map(|at| Input::Click { at, count }),
        Input::Drag { from, to } => {
            let (from, to) = (in_viewport(act, found, from).await?, in_viewport(act, found, to).await?);
            from.zip(to).map(|(from, to)| Input::Drag { from, to })
        }
        other => Some(other),
    };
    let Some(input) = input else {
        return found.frame.call::<Verdict>("disarm", ()).await.map(|_| Verdict::Blocked);
    };
    match input {
        Input::Script => {}
        Input::Keyboard { .. } => act.guard_outer_frames(found, "text").await?,
        Input::Click { .. } | Input::Drag { .. } => act.guard_outer_frames(found, "pointer").await?,
    }
    let before = act.start_input()?;
    let tab = act.tab()?;
    match &input {
        Input::Script => {
            if found.frame.call("runRoutineScript", ()).await == Ok(false) {
                act.did_not_act();
                return Ok(Verdict::Blocked);
            }
        }
        Input::Click { at, count } => {
            tab.call("mouseClick", json!({"x": at.x, "y": at.y, "clickCount": count})).await?;
        }
        Input::Drag { from, to } => {
            tab.call("mouseMove", json!({"x": from.x, "y": from.y})).await?;
            let mut down = act.hold(None).await?;
            down.press(["mouseDown", "mouseUp"], json!({})).await?;
            if found.frame.call("endPress", ()).await? {
                tab.call("mouseMove", json!({"x": to.x, "y": to.y, "steps": 3})).await?;
            }
            down.release().await?;
        }
        Input::Keyboard { input, .. } => {
            let (method, params) = match input {
                Keys::Key(key) => ("keyboardPress", json!({"key": key})),
                Keys::Text(text) => ("keyboardInsertText", json!({"text": text})),
                Keys::Typed(text) => ("keyboardType", json!({"text": text})),
            };
            tab.call(method, params).await?;
        }
    }
    let settles = !matches!(input, Input::Keyboard { settles: false, .. });
    let verdict = match act.verdict_after(found, settles.then_some(&before)).await {
        // A key may be meant to move the focus, which only the routine knows.
        Err(error) if error.code == Code::RefStale => Verdict::Cut,
        verdict => verdict?,
    };
    if verdict != Verdict::Blocked {
        act.finish_input(&before)?;
    }
    Ok(verdict)
}

/// Carries a point out of the element's frames. Nothing if one of them is covered there, or had to scroll.
async fn in_viewport(act: &Act<'_, CanInput>, found: &Found, mut point: Point) -> Result<Option<Point>> {
    for (frame, iframe, _) in act.outer_frames(found)? {
        let Checked::Passed(outer) =
            frame.call::<Checked<Point>>("aimThrough", (iframe, point.x, point.y)).await?
        else {
            return Ok(None);
        };
        if outer.scrolled {
            // The browser routes input to a frame by what was last drawn.
            frame.call::<Value>("nextFrame", (DRAW_MS,)).await?;
            return Ok(None);
        }
        point = outer;
    }
    Ok(Some(point))
}
