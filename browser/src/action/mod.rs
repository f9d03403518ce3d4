//! Every action, declared once. The grammar, help, tool descriptions and reference derive from here.

mod args;
mod values;

pub use args::*;
use serde::{Deserialize, Serialize};
pub use values::*;

use crate::Target;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, clap::Subcommand)]
#[serde(rename_all = "kebab-case")]
#[command(defer = true)]
pub enum Action {
    /// Open the session's window, go to URL, and show the page
    Open(Open),
    /// Go to URL and show the page
    #[command(visible_alias = "goto")]
    Navigate(Navigate),
    /// Go back in the tab's history
    Back,
    /// Go forward in the tab's history
    Forward,
    /// Load the page again
    #[command(visible_alias = "reload")]
    Refresh,
    /// List the session's tabs
    Tabs,
    /// Open, close or switch to a tab
    Tab(Tab),

    /// Show the page's controls, or those of one fold or element
    Snapshot(Snapshot),
    /// Search the whole page, folds and prose included
    Find(Find),
    /// Read the page, or a part of it, as Markdown
    Text(Text),
    /// Print an element's text or value, or the page's URL or title
    Get(Get),

    /// Click an element
    Click(Click),
    /// Double-click an element
    Dblclick(On),
    /// Replace a field's value
    Fill(Entry),
    /// Append to a field's value, key by key
    Type(Entry),
    /// Choose options of a select or combobox, by label or value
    Select(Select),
    /// Turn a checkbox, radio button or switch on
    Check(On),
    /// Turn a checkbox or switch off
    Uncheck(On),
    /// Move the pointer over an element
    Hover(On),
    /// Drag one element onto another
    Drag(Drag),
    /// Press a key, such as Enter or Control+k
    #[command(visible_alias = "press")]
    Key(Key),
    /// Scroll the page, or the container that scrolls
    Scroll(Scroll),
    /// Give files to a file input, or to the chooser that an element opens
    Upload(Upload),
    /// Answer the open alert, confirm or prompt
    Dialog(Dialog),

    /// Wait some seconds, or for text, a selector, a URL or an idle network
    Wait(Wait),

    /// Take a picture of the page
    Screenshot(Screenshot),
    /// Take a picture of an element or a rectangle
    ScreenshotRegion(ScreenshotRegion),
    /// Print the page to a PDF file
    Pdf(Pdf),

    /// Run JavaScript in the page and print its value, awaiting a promise
    #[command(visible_alias = "eval")]
    Evaluate(Evaluate),
    /// List the tab's latest requests
    Network(Network),
    /// List the tab's latest console messages and uncaught errors
    Console,
    /// List the files that the session has downloaded
    Downloads,

    /// List windows and their owners
    Windows,
    /// Bring the session's window to the front
    Focus,
    /// Leave the window to the person at the screen
    Release,
    /// Take the window off the screen, keeping its page
    Hide,
    /// Close the session's window and forget its refs
    Close,
    /// Set the size of the page's viewport
    Resize(Resize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Go,
    Read,
    Act,
    Wait,
    Look,
    Inspect,
    Window,
}

/// Each group's commands, in the order that help lists them.
pub const GROUPS: [(Group, &[&str]); 7] = [
    (Group::Go, &["open", "navigate", "back", "forward", "refresh", "tabs", "tab"]),
    (Group::Read, &["snapshot", "find", "text", "get"]),
    (
        Group::Act,
        &[
            "click", "dblclick", "fill", "type", "select", "check", "uncheck", "hover", "drag", "key",
            "scroll", "upload", "dialog",
        ],
    ),
    (Group::Wait, &["wait"]),
    (Group::Look, &["screenshot", "screenshot-region", "pdf"]),
    (Group::Inspect, &["evaluate", "network", "console", "downloads"]),
    (Group::Window, &["windows", "focus", "release", "hide", "close", "resize"]),
];

impl Action {
    /// The command's name, such as `screenshot-region`.
    pub fn name(&self) -> String {
        match serde_json::to_value(self) {
            Ok(serde_json::Value::String(name)) => name,
            Ok(serde_json::Value::Object(variant)) => variant.keys().next().cloned().unwrap_or_default(),
            _ => String::new(),
        }
    }

    pub fn group(&self) -> Group {
        let name = self.name();
        GROUPS
            .iter()
            .find(|(_, names)| names.contains(&name.as_str()))
            .map_or(Group::Act, |(group, _)| *group)
    }

    /// Whether the action leaves the page as it is.
    pub fn only_reads(&self) -> bool {
        match self {
            Action::Tabs | Action::Windows => true,
            Action::Evaluate(_) => false,
            _ => matches!(self.group(), Group::Read | Group::Wait | Group::Look | Group::Inspect),
        }
    }

    /// The elements that the action names, in the order written.
    pub fn targets_mut(&mut self) -> Vec<&mut Target> {
        match self {
            Action::Click(Click { on, .. })
            | Action::Dblclick(on)
            | Action::Check(on)
            | Action::Uncheck(on)
            | Action::Hover(on)
            | Action::Fill(Entry { on, .. })
            | Action::Type(Entry { on, .. })
            | Action::Select(Select { on, .. })
            | Action::Upload(Upload { on, .. })
            | Action::Get(Get { what: Property::Value(on) }) => vec![&mut on.target],
            Action::Drag(Drag { on, onto }) => vec![&mut on.target, onto],
            Action::Snapshot(Snapshot { part, .. })
            | Action::Text(Text { part, .. })
            | Action::Get(Get { what: Property::Text(part) }) => part.target.iter_mut().collect(),
            Action::Scroll(Scroll { on: target, .. })
            | Action::ScreenshotRegion(ScreenshotRegion { target, .. }) => target.iter_mut().collect(),
            _ => Vec::new(),
        }
    }

    pub fn targets(&self) -> Vec<Target> {
        self.clone().targets_mut().into_iter().map(|target| target.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use clap::Subcommand;

    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let grammar = Action::augment_subcommands(clap::Command::new("eref"));
        let declared: Vec<_> = grammar.get_subcommands().map(|command| command.get_name()).collect();
        let grouped: Vec<_> = GROUPS.iter().flat_map(|(_, names)| names.iter().copied()).collect();
        assert_eq!(declared, grouped);
        grammar.debug_assert();
    }
}
