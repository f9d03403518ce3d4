//! Answering an alert, a confirm or a prompt.

use serde_json::json;

use super::{Output, Run};
use crate::{
    Code, Error, Result,
    action::{Answer, Dialog},
    tab::Verdict,
};

impl Run<'_> {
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
