//! A turn in a window: a bar in each tab gives the reason, and has a Done button.

use serde_json::json;

use super::{Ending, Outcome, Turn};
use crate::{Result, driver::Cdp, tab::Tab};

const WORLD: &str = "eref-banner";
/// The function by which the button reports. The page's own scripts do not have it.
const BINDING: &str = "erefDone";

impl Turn {
    pub fn in_window(tabs: &[Tab], reason: &str) -> Self {
        let outcome = Outcome::default();
        for tab in tabs {
            let (context, page, outcome) = (tab.context.clone(), tab.page.clone(), outcome.clone());
            let farewell = format!("{}-banner", context.instance.scripts.channel);
            let source =
                format!("({})({}, {}, {BINDING})", include_str!("banner.js"), json!(reason), json!(farewell));
            tokio::spawn(async move {
                let cdp = Cdp::for_page(&context.instance.link, &context.guid, &page, None).await?;
                // A tab that takes no bar, such as one that is closing, is still the person's.
                let _ = show(&cdp, source, outcome.clone()).await;
                outcome.wait().await;
                let dismiss = json!({"expression": format!("dispatchEvent(new Event('{farewell}'))")});
                let dismissed = cdp.send_past_dialogs("Runtime.evaluate", dismiss).await;
                cdp.detach();
                dismissed
            });
        }
        Self { outcome, visit: None }
    }
}

async fn show(cdp: &Cdp, source: String, outcome: Outcome) -> Result<()> {
    cdp.listen(move |event, _| {
        if event == "Runtime.bindingCalled" {
            outcome.set(Ending::Done);
        }
    });
    for (method, params) in [
        ("Page.enable", json!({})),
        ("Runtime.enable", json!({})),
        ("Runtime.addBinding", json!({"name": BINDING, "executionContextName": WORLD})),
        (
            "Page.addScriptToEvaluateOnNewDocument",
            json!({"source": source, "worldName": WORLD, "runImmediately": true}),
        ),
    ] {
        cdp.send_past_dialogs(method, params).await?;
    }
    Ok(())
}
