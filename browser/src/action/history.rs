//! Moving in a tab's history.

use super::prelude::*;
use crate::driver::string;

pub(super) struct Back;

impl Command<()> for Back {
    type Reach = Desk;
    const ABOUT: &str = "Go back in the tab's history";
    const FACTS: Facts = Facts { effect: Goes, needs: History, time: Slow, released: Refused, like: &[] };

    async fn run(_: &(), mut act: Act<'_, Desk>) -> Result<Output> {
        travel(&mut act, -1).await
    }
}

pub(super) struct Forward;

impl Command<()> for Forward {
    type Reach = Desk;
    const ABOUT: &str = "Go forward in the tab's history";
    const FACTS: Facts = Facts { effect: Goes, needs: History, time: Slow, released: Refused, like: &[] };

    async fn run(_: &(), mut act: Act<'_, Desk>) -> Result<Output> {
        travel(&mut act, 1).await
    }
}

pub(super) struct Refresh;

impl Command<()> for Refresh {
    type Reach = Desk;
    const ABOUT: &str = "Load the page again";
    const FACTS: Facts = Facts { effect: Goes, needs: History, time: Slow, released: Refused, like: &[] };

    async fn run(_: &(), mut act: Act<'_, Desk>) -> Result<Output> {
        act.load("Page.reload", json!({})).await
    }
}

async fn travel(act: &mut Act<'_, Desk>, steps: i64) -> Result<Output> {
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
