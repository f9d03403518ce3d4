//! A step as the policy judges it and the log records it.

use super::Durable;
use crate::{Options, caller::Caller, facts::Declared};

#[derive(Clone, Copy)]
pub(crate) struct Attempt<'a> {
    pub caller: Caller<'a>,
    pub action: &'a dyn Declared,
    pub options: &'a Options,
    /// The current page, or the frame that the element is in.
    pub url: Option<&'a str>,
    /// In the order of the action's operands; empty until they are resolved.
    pub subjects: &'a [Subject],
    /// It is its session's first.
    pub opens_session: bool,
    /// The page may have got its input.
    pub has_acted: bool,
    pub depth: usize,
    pub dismissed: bool,
}

impl<'a> Attempt<'a> {
    pub fn new(caller: Caller<'a>, action: &'a dyn Declared, options: &'a Options) -> Self {
        Self {
            caller,
            action,
            options,
            url: None,
            subjects: &[],
            opens_session: false,
            has_acted: false,
            depth: 0,
            dismissed: false,
        }
    }
}

/// A resolved element. The default stands for the page itself, which gets the keys that no field does.
#[derive(Clone, Debug, Default)]
pub(crate) struct Subject {
    pub role: String,
    pub name: String,
    /// With `nth`, what a named target needs besides the role and name to find the element again.
    pub within: Option<String>,
    pub nth: Option<usize>,
    pub durable: Option<Durable>,
    pub number: u32,
    pub secret: bool,
    /// The element's identity, to which an approval is tied.
    pub fingerprint: u64,
}

impl Subject {
    pub fn is_element(&self) -> bool {
        !self.role.is_empty()
    }
}
