//! What the person does, passed on to the page. None of it is kept.

use serde::Deserialize;
use serde_json::json;

use super::{
    Ending,
    visit::{Front, Visit},
};
use crate::Result;

/// Up to this length text is typed key by key, which a row of code boxes needs.
const TYPED_CHARS: usize = 64;

/// A place is a pair of fractions of the picture's width and height.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum Input {
    Press {
        at: [f64; 2],
        clicks: u8,
    },
    Move {
        at: [f64; 2],
        pressed: bool,
    },
    Release {
        at: [f64; 2],
        clicks: u8,
    },
    Wheel {
        at: [f64; 2],
        by: [f64; 2],
    },
    /// Such as `Enter` or `Shift+Tab`.
    Key {
        key: String,
    },
    Text {
        text: String,
    },
    Answer {
        accept: bool,
        text: String,
    },
    Done,
    Cancel,
}

pub(super) async fn send(visit: &Visit, input: Input) -> Result<()> {
    let front = visit.front.lock().clone();
    match (input, front) {
        (Input::Done, _) => visit.outcome.set(Ending::Done),
        (Input::Cancel, _) => visit.outcome.set(Ending::Cancelled),
        (input, Some(front)) => send_to_page(visit, &front, input).await?,
        (_, None) => {}
    }
    Ok(())
}

async fn send_to_page(visit: &Visit, Front { page, cdp }: &Front, input: Input) -> Result<()> {
    let (link, [width, height]) = (&visit.context.instance.link, visit.view.borrow().size);
    let mouse = |kind: &str, [x, y]: [f64; 2], mut event: serde_json::Value| {
        (event["type"], event["x"], event["y"]) = (json!(kind), json!(x * width), json!(y * height));
        cdp.send("Input.dispatchMouseEvent", event)
    };
    let keyboard = |method, params| link.call_page(page, page, method, params);
    match input {
        Input::Press { at, clicks } => {
            mouse("mousePressed", at, json!({"button": "left", "buttons": 1, "clickCount": clicks})).await
        }
        Input::Move { at, pressed: true } => {
            mouse("mouseMoved", at, json!({"button": "left", "buttons": 1})).await
        }
        Input::Move { at, pressed: false } => mouse("mouseMoved", at, json!({})).await,
        Input::Release { at, clicks } => {
            mouse("mouseReleased", at, json!({"button": "left", "clickCount": clicks})).await
        }
        Input::Wheel { at, by: [x, y] } => mouse("mouseWheel", at, json!({"deltaX": x, "deltaY": y})).await,
        Input::Key { key } => keyboard("keyboardPress", json!({"key": key})).await,
        Input::Text { text } if text.chars().count() <= TYPED_CHARS && !text.contains(char::is_control) => {
            keyboard("keyboardType", json!({"text": text})).await
        }
        Input::Text { text } => keyboard("keyboardInsertText", json!({"text": text})).await,
        Input::Answer { accept, text } => {
            let Some(dialog) = link.objects().dialog(page).cloned() else { return Ok(()) };
            let (method, params) =
                if accept { ("accept", json!({"promptText": text})) } else { ("dismiss", json!({})) };
            link.call(&dialog.guid, method, params).await
        }
        Input::Done | Input::Cancel => return Ok(()),
    }
    .map(drop)
}
