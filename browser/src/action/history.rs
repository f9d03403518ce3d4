//! Moving in a tab's history.

use super::prelude::*;
use crate::driver::string;

pub(super) struct Back;

impl Command<()> for Back {
    type Reach = CanBrowse;
    const ABOUT: &str = "Go back in the tab's history";
    const FACTS: Facts = Facts { effect: Goes, needs: History, time: Slow, released: Refused, like: &[] };

    async fn run(_: &(), mut act: Act<'_, CanBrowse>) -> Result<Output> {
        travel(&mut act, -1).await
    }
}

pub(super) struct Forward;

impl Command<()> for Forward {
    type Reach = CanBrowse;
    const ABOUT: &str = "Go forward in the tab's history";
    const FACTS: Facts = Facts { effect: Goes, needs: History, time: Slow, released: Refused, like: &[] };

    async fn run(_: &(), mut act: Act<'_, CanBrowse>) -> Result<Output> {
        travel(&mut act, 1).await
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Refresh {
    /// If the page is the answer to a form, send that form again
    #[arg(long)]
    pub resend: bool,
}

impl Arguments for Refresh {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        self.resend.then(|| Operand::Shown("and send its form again".into())).into_iter().collect()
    }
}

impl Command for Refresh {
    type Reach = CanBrowse;
    const ABOUT: &str = "Load the page again";
    const FACTS: Facts = Facts { effect: Goes, needs: History, time: Slow, released: Refused, like: &[] };

    /// Sending the form again is pressing its button again.
    fn facts(asked: &Self) -> Facts {
        if asked.resend { Facts { effect: SendsInput, like: &["click"], ..Self::FACTS } } else { Self::FACTS }
    }

    async fn run(asked: &Self, mut act: Act<'_, CanBrowse>) -> Result<Output> {
        if !asked.resend && act.tab()?.shows_answer_to_form() {
            return Err(crate::tab::would_resend());
        }
        // The page may have come before eref was watching, so the request itself is looked at too.
        act.tab()?.filter_requests(|filter| filter.stops_form = !asked.resend).await;
        act.load("Page.reload", json!({})).await
    }
}

async fn travel(act: &mut Act<'_, CanBrowse>, steps: i64) -> Result<Output> {
    let history = act.tab()?.cdp.send("Page.getNavigationHistory", json!({})).await?;
    let index = history["currentIndex"].as_i64().and_then(|index| usize::try_from(index + steps).ok());
    // The blank page that a tab starts with is no place to go back to.
    let entry = index.and_then(|index| {
        history["entries"].get(index).filter(|entry| index > 0 || entry["url"] != "about:blank")
    });
    let Some(entry) = entry else {
        let what = format!("this tab has no {} page", if steps < 0 { "earlier" } else { "later" });
        return Err(Error::new(Code::NavigationFailed, what, "Use `navigate URL`"));
    };
    act.admit_page(&string(&entry["url"])).await?;
    act.load("Page.navigateToHistoryEntry", json!({"entryId": entry["id"]})).await
}
