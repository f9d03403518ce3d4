//! What a page announces, and what it has against its fields.

use crate::{Flags, Key, Page, text};

const WIDTH: usize = 200;

pub struct Alert {
    pub key: Key,
    /// Fit to print.
    pub text: String,
    pub is_error: bool,
}

impl Page {
    pub fn alerts(&self) -> Vec<Alert> {
        let alert = |at: usize| {
            let node = self.node(at);
            let said = match () {
                _ if node.is(Flags::UNSEEN) => return None,
                _ if node.role == "alert" => self.text_of(self.subtree(at)),
                _ if !node.is(Flags::INVALID) || !node.is_control() => return None,
                _ if node.details().error.is_empty() => format!("{} is invalid", node.name),
                _ => format!("{}: {}", node.name, node.details().error),
            };
            let text = text::escape(&text::clip(&said, WIDTH));
            (!said.is_empty()).then(|| Alert { key: self.key(at), text, is_error: node.is(Flags::INVALID) })
        };
        self.all().filter_map(alert).collect()
    }
}
