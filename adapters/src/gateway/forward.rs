//! Actions on the gateway's own refs, as requests to the gateway. Only it can resolve them.

use std::{
    process,
    sync::atomic::{AtomicU64, Ordering},
};

use eref_browser::{Action, Code, Error, Result, Step, Target, action::Pointing};
use serde_json::{Value, json};

use super::browser::GatewayBrowser;

/// The gateway would wait far longer for an element that a dead ref will never match.
const TIMEOUT_MS: u64 = 8000;
const USE_OWN_REF: &str = "Take a snapshot with eref, and use its ref";

/// The path and body that carry out `action`, if it names one of the gateway's refs.
pub fn request_for(action: &Action) -> Result<Option<(&'static str, Value)>> {
    let targets = action.targets();
    let refs: Vec<_> = targets.iter().filter_map(gateway_ref).collect();
    let Some(id) = refs.first() else { return Ok(None) };
    let checkbox =
        |on: bool| json!({"kind": "fill", "fields": [{"ref": id, "type": "checkbox", "value": on}]});
    let is_plain = |pointing: &Pointing| *pointing == Pointing::default();
    let mut body = match action {
        Action::Click(click) if is_plain(&click.pointing) => {
            json!({"kind": "click", "ref": id, "button": click.button})
        }
        Action::Dblclick(it) if is_plain(&it.pointing) => {
            json!({"kind": "click", "ref": id, "doubleClick": true})
        }
        Action::Hover(it) if is_plain(&it.pointing) => json!({"kind": "hover", "ref": id}),
        Action::Download(download) if download.file.is_none() => json!({"kind": "click", "ref": id}),
        Action::Fill(entry) if entry.secret.is_none() => {
            json!({"kind": "type", "ref": id, "text": entry.text})
        }
        Action::Type(entry) => json!({"kind": "type", "ref": id, "text": entry.text, "slowly": true}),
        Action::Select(select) => json!({"kind": "select", "ref": id, "values": select.values}),
        Action::Check(_) => checkbox(true),
        Action::Uncheck(_) => checkbox(false),
        Action::Drag(drag) if refs.len() == 2 && is_plain(&drag.pointing) && drag.to.is_none() => {
            json!({"kind": "drag", "startRef": id, "endRef": refs[1]})
        }
        Action::Upload(upload) => json!({"ref": id, "paths": upload.files}),
        _ => {
            let message = format!("`{}` cannot take the browser tool's ref {id} here", action.name());
            return Err(Error::new(Code::Unsupported, message, USE_OWN_REF));
        }
    };
    body["timeoutMs"] = json!(TIMEOUT_MS);
    Ok(Some((if matches!(action, Action::Upload(_)) { "/hooks/file-chooser" } else { "/act" }, body)))
}

fn gateway_ref(target: &Target) -> Option<&str> {
    match target {
        Target::Gateway(id) => Some(id),
        _ => None,
    }
}

/// Reading has no counterpart in the gateway. So the gateway marks the element, and eref reads the mark.
pub async fn mark_for_reading(browser: &GatewayBrowser, steps: &mut [Step], tab: Option<&str>) -> Result<()> {
    static LAST_MARK: AtomicU64 = AtomicU64::new(0);
    let reads = |step: &&mut Step| {
        step.action.only_reads() || matches!(step.action, Action::Scroll(_) | Action::Evaluate(_))
    };
    for target in steps.iter_mut().filter(reads).flat_map(|step| step.action.targets_mut()) {
        let (Some(id), Some(tab)) = (gateway_ref(target), tab) else { continue };
        let mark = format!("{}-{}", process::id(), LAST_MARK.fetch_add(1, Ordering::Relaxed));
        // Marks add up, as several steps may name one element.
        let script = format!("el => {{ el.dataset.eref = `${{el.dataset.eref ?? ''}} {mark}` }}");
        let request =
            json!({"kind": "evaluate", "ref": id, "fn": script, "targetId": tab, "timeoutMs": TIMEOUT_MS});
        browser.post("/act", request).await.map_err(|error| Error { hint: USE_OWN_REF.into(), ..error })?;
        *target = Target::css(format!("[data-eref~='{mark}']"));
    }
    Ok(())
}
