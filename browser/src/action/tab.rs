//! Listing, opening, closing and changing tabs.

use std::str::FromStr;

use eref_snapshots::header;

use super::prelude::*;
use crate::{driver::string, tab};

pub(super) struct Tabs;

impl Command<()> for Tabs {
    type Reach = Desk;
    const ABOUT: &str = "List the session's tabs";
    const FACTS: Facts = Facts { effect: Explores, needs: Nothing, time: Slow, released: Allowed, like: &[] };

    async fn run(_: &(), act: Act<'_, Desk>) -> Result<Output> {
        let (mut lines, mut data) = (Vec::new(), Vec::new());
        for (number, tab) in (1..).zip(&act.session.tabs) {
            let (title, url) = describe_tab(&act, tab).await;
            let is_current = tab.id == act.session.current;
            lines.push(format!(
                "tab {number}{} {}",
                if is_current { " (current)" } else { "" },
                header(&title, &url)
            ));
            data.push(json!({"number": number, "title": title, "url": url, "current": is_current}));
        }
        Ok(Output::text(
            if lines.is_empty() { "no tabs".into() } else { lines.join("\n") },
            json!({"tabs": data}),
        ))
    }
}

/// A tab's title and address, from the browser, which knows them even while the page hangs.
async fn describe_tab(act: &Act<'_, Desk>, tab: &tab::Tab) -> (String, String) {
    if act.admit_page(&tab.url()).await.is_err() {
        return (String::new(), "(blocked)".into());
    }
    let history = tab.cdp.send_past_dialogs("Page.getNavigationHistory", json!({})).await.unwrap_or_default();
    let current = history["currentIndex"].as_u64().unwrap_or_default() as usize;
    (eref_snapshots::text::clean(&string(&history["entries"][current]["title"])), tab.url())
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Tab {
    /// new, close, or a number from `tabs`
    #[arg(value_name = "new|close|N")]
    pub choice: TabChoice,
    /// The address for `new`, or the number of the tab to `close`
    #[arg(value_name = "URL|N")]
    pub argument: Option<String>,
}

impl Arguments for Tab {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        let is_new = self.choice == TabChoice::New;
        self.argument.iter_mut().filter(|_| is_new).map(Operand::Address).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TabChoice {
    New,
    Close,
    Number(usize),
}

impl FromStr for TabChoice {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        match word {
            "new" => Ok(Self::New),
            "close" => Ok(Self::Close),
            _ => word.parse().map(Self::Number).map_err(|_| "expected new, close or a tab's number"),
        }
    }
}

impl Command for Tab {
    type Reach = Desk;
    const ABOUT: &str = "Open, close or switch to a tab";
    const FACTS: Facts = Facts { effect: Goes, needs: Nothing, time: Slow, released: Refused, like: &[] };

    async fn run(change: &Self, mut act: Act<'_, Desk>) -> Result<Output> {
        let number = match (change.choice, change.argument.as_deref()) {
            (TabChoice::New, url) => {
                return act.go_in_new_tab(url).await;
            }
            (TabChoice::Number(number), None) => Some(number),
            (TabChoice::Close, None) => act.session.position(act.tab()?.id),
            (TabChoice::Close, Some(number)) => number.parse().ok(),
            (TabChoice::Number(_), Some(_)) => {
                return Err(Error::usage(
                    "`tab N` takes nothing more",
                    "Use `tab N`, `tab new URL` or `tab close N`",
                ));
            }
        };
        let count = act.session.tabs.len();
        let index = number.filter(|number| (1..=count).contains(number)).map(|number| number - 1);
        let index = index.ok_or_else(|| {
            Error::new(Code::NoPage, format!("there is no such tab; the session has {count}"), "See `tabs`")
        })?;
        let before = act.session.current;
        match change.choice {
            TabChoice::Close => act.session.remove_tab(index).close().await,
            _ => {
                let id = act.session.tabs[index].id;
                act.session.make_current(id)
            }
        }
        if let Some(tab) = act.tab().ok().filter(|tab| tab.id != before || change.choice != TabChoice::Close)
        {
            if !tab.context.instance.is_guest {
                tab.cdp.send_past_dialogs("Page.bringToFront", json!({})).await?;
            }
            act.arrive();
        }
        Ok(Output::DONE)
    }
}
