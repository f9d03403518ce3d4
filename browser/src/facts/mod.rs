//! What a command says of itself. The policy, the log and the stages know a command by this alone.

pub(crate) mod list;
mod operand;
mod pointing;
mod values;

use std::{fmt::Debug, time::Duration};

pub(crate) use self::{
    operand::{Arguments, Operand},
    pointing::Length,
    values::parse_budget,
};
pub use self::{
    operand::{On, Part},
    pointing::{At, Chord, Pointing},
    values::{Button, Direction, Modifier, parse_duration, parse_setting},
};

/// There is no default, so a command that leaves a fact out does not compile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Facts {
    pub effect: Effect,
    pub needs: Needs,
    pub time: Time,
    pub released: WhileReleased,
    /// The commands whose `confirm` rules cover this one too.
    pub like: &'static [&'static str],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    /// Changes nothing, and serves to find the way. A recorded workflow leaves it out.
    Explores,
    /// Changes nothing in the page, and has a result that a workflow wants.
    Reads,
    /// Takes the session to another page or tab.
    Goes,
    SendsInput,
    RunsScript,
    /// Changes the window or the browser around the page.
    SetsUp,
    /// Reads or writes stored logins, which an agent's tool reaches only with `expose_logins`.
    TouchesLogins,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Needs {
    Nothing,
    /// It opens a tab if there is none, also after a crash.
    NewPage,
    /// A tab with no dialog open. The policy may forbid its page, since the command leaves that.
    History,
    /// A page that the policy allows, with or without a dialog.
    AnyPage,
    /// A page that the policy allows, with no dialog open.
    LivePage,
}

/// How long it may take when no `--timeout` is given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Time {
    Quick,
    Slow,
    /// It waits on purpose, for this long if that is known. Running out of time is then no sign of a hang.
    Waits(Option<Duration>),
}

/// What happens to it while a person has the window.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WhileReleased {
    Refused,
    Allowed,
    TakesBack,
    /// Allowed even while a hand-over's link is out, when all others are refused.
    Always,
}

/// What is waited for once the command has changed the page.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Settling {
    Never,
    /// The page's reaction to a new setting. No page is expected, so none can fail to load.
    Redraw,
    /// A page that has begun to load. A script awaits anything else itself.
    OnlyLoad,
    /// A new page, requests, short timers and the DOM.
    Everything,
}

impl Facts {
    pub(crate) fn settling(&self) -> Settling {
        match self.effect {
            Effect::Explores | Effect::Reads | Effect::TouchesLogins => Settling::Never,
            Effect::SetsUp => Settling::Redraw,
            Effect::RunsScript => Settling::OnlyLoad,
            Effect::Goes | Effect::SendsInput => Settling::Everything,
        }
    }

    pub(crate) fn may_load_page(&self) -> bool {
        matches!(self.settling(), Settling::OnlyLoad | Settling::Everything)
    }

    /// Whether the command leaves the page as it is.
    pub fn only_reads(&self) -> bool {
        matches!(self.effect, Effect::Explores | Effect::Reads)
    }
}

/// Any command with its arguments. Only [`Action`](crate::Action) is one.
pub(crate) trait Declared: Arguments + Debug + Send + Sync {
    fn name(&self) -> &'static str;
    fn facts(&self) -> Facts;
    fn boxed(&self) -> Box<dyn Declared>;
    fn to_json(&self) -> serde_json::Value;
}
