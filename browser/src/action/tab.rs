//! Listing, opening, closing and changing tabs.

use std::str::FromStr;

use eref_snapshots::header;

use super::prelude::*;
use crate::stage::ListedTab;

const LONGEST_LABEL: usize = 64;

pub(super) struct Tabs;

impl Command<()> for Tabs {
    type Reach = CanBrowse;
    const ABOUT: &str = "List the session's tabs";
    const FACTS: Facts = Facts { effect: Explores, needs: Nothing, time: Slow, released: Allowed, like: &[] };

    async fn run(_: &(), act: Act<'_, CanBrowse>) -> Result<Output> {
        let (mut lines, mut data) = (Vec::new(), Vec::new());
        for (number, ListedTab { title, url, is_current, label, id }) in (1..).zip(act.tabs().await) {
            let marks = label.as_deref().into_iter().chain(is_current.then_some("current"));
            let marks: String = marks.map(|mark| format!(" ({mark})")).collect();
            lines.push(format!("tab {number}{marks} {}", header(&title, &url)));
            data.push(json!({
                "number": number, "title": title, "url": url, "current": is_current, "label": label, "id": id,
            }));
        }
        Ok(Output::text(
            if lines.is_empty() { "no tabs".into() } else { lines.join("\n") },
            json!({"tabs": data}),
        ))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Tab {
    /// new, close, label, or a tab: its number from `tabs`, its label or its id
    #[arg(value_name = "new|close|N")]
    pub choice: TabChoice,
    /// The address for `new`, the tab to `close`, or the name for `label`
    #[arg(value_name = "URL|N")]
    pub argument: Option<String>,
    /// The tab to `label`, if not the current one
    #[arg(long, value_name = "N")]
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub of: Option<String>,
}

impl Arguments for Tab {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        let is_new = self.choice == TabChoice::New;
        self.argument.iter_mut().filter(|_| is_new).map(Operand::Address).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TabChoice {
    New,
    Close,
    Label,
    Number(usize),
    /// By its label or its id.
    Named(String),
}

impl FromStr for TabChoice {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        // Other tools have `tab list`, `tab select` and ids such as t2, which are not eref's positions.
        let is_foreign = matches!(word, "list" | "select")
            || word.strip_prefix(['t', 'T']).is_some_and(|it| it.parse::<u32>().is_ok());
        let is_name = word.starts_with(char::is_alphanumeric)
            && word.len() <= LONGEST_LABEL
            && word.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
        match (word, word.parse()) {
            ("new", _) => Ok(Self::New),
            ("close", _) => Ok(Self::Close),
            ("label", _) => Ok(Self::Label),
            (_, Ok(number)) => Ok(Self::Number(number)),
            _ if is_name && !is_foreign => Ok(Self::Named(word.into())),
            _ => Err("expected new, close or a tab's number"),
        }
    }
}

/// The index of the tab that a word chose, or of the current one if there was no word.
fn index_of(act: &Act<'_, CanBrowse>, choice: Option<Result<TabChoice, &str>>) -> Result<usize> {
    let count = act.tab_count();
    let number = match choice {
        None => act.tab_number(None)?,
        Some(Ok(TabChoice::Number(number))) => Some(number),
        Some(Ok(TabChoice::Named(name))) => act.tab_number(Some(&name))?,
        Some(_) => None,
    };
    let index = number.filter(|number| (1..=count).contains(number)).map(|number| number - 1);
    index.ok_or_else(|| {
        Error::new(Code::NoPage, format!("there is no such tab; the session has {count}"), "See `tabs`")
    })
}

fn label(act: &mut Act<'_, CanBrowse>, name: Option<&str>, of: Option<&str>) -> Result<Output> {
    let Some(Ok(TabChoice::Named(name))) = name.map(str::parse) else {
        return Err(Error::usage(
            "a label is one word, and no number or command",
            "Use one such as `tab label docs`",
        ));
    };
    let index = index_of(act, of.map(str::parse))?;
    act.label_tab(index, &name).map(|()| Output::DONE)
}

impl Command for Tab {
    type Reach = CanBrowse;
    const ABOUT: &str = "Open, close, label or switch to a tab";
    const FACTS: Facts = Facts { effect: Goes, needs: Nothing, time: Slow, released: Refused, like: &[] };

    async fn run(change: &Self, mut act: Act<'_, CanBrowse>) -> Result<Output> {
        let usage = "Use `tab N`, `tab new URL`, `tab close N` or `tab label NAME --of N`";
        let index = match (&change.choice, change.argument.as_deref(), change.of.as_deref()) {
            (TabChoice::Label, name, of) => return label(&mut act, name, of),
            (_, _, Some(_)) => return Err(Error::usage("only `tab label` takes --of", usage)),
            (TabChoice::New, url, _) => return act.go_in_new_tab(url).await,
            (TabChoice::Close, which, _) => index_of(&act, which.map(str::parse))?,
            (which, None, _) => index_of(&act, Some(Ok(which.clone())))?,
            (_, Some(_), _) => return Err(Error::usage("`tab N` takes nothing more", usage)),
        };
        match change.choice {
            TabChoice::Close => act.close_tab(index).await?,
            _ => act.switch_to_tab(index).await?,
        }
        Ok(Output::DONE)
    }
}
