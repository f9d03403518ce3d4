//! A session's window: listing, showing, handing over, closing and resizing it.

use super::prelude::*;
use crate::setup::Size;

pub(super) struct Windows;

impl Command<()> for Windows {
    type Reach = CanBrowse;
    const ABOUT: &str = "List windows and their owners";
    const FACTS: Facts =
        Facts { effect: Explores, needs: Nothing, time: Quick, released: Allowed, like: &[] };

    async fn run(_: &(), mut act: Act<'_, CanBrowse>) -> Result<Output> {
        act.list_windows().await
    }
}

pub(super) struct Focus;

impl Command<()> for Focus {
    type Reach = CanBrowse;
    const ABOUT: &str = "Bring the session's window to the front";
    const FACTS: Facts = Facts { effect: SetsUp, needs: Nothing, time: Quick, released: Allowed, like: &[] };

    async fn run(_: &(), mut act: Act<'_, CanBrowse>) -> Result<Output> {
        act.focus_window().await
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Release {
    /// What the person should do. The window shows it beside a Done button
    pub reason: Vec<String>,
}

impl Arguments for Release {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        self.reason.iter_mut().map(Operand::Sought).collect()
    }
}

impl Command for Release {
    type Reach = CanBrowse;
    const ABOUT: &str = "Leave the window to the person at the screen";
    const FACTS: Facts = Facts { effect: SetsUp, needs: Nothing, time: Quick, released: Allowed, like: &[] };

    async fn run(asked: &Self, mut act: Act<'_, CanBrowse>) -> Result<Output> {
        act.release_window(&asked.reason.join(" ")).await
    }
}

pub(super) struct Hide;

impl Command<()> for Hide {
    type Reach = CanBrowse;
    const ABOUT: &str = "Take the window off the screen, keeping its page";
    const FACTS: Facts = Facts { effect: SetsUp, needs: Nothing, time: Quick, released: Refused, like: &[] };

    async fn run(_: &(), mut act: Act<'_, CanBrowse>) -> Result<Output> {
        act.hide_window().await
    }
}

pub(super) struct Close;

impl Command<()> for Close {
    type Reach = CanBrowse;
    const ABOUT: &str = "Close the session's window and forget its refs";
    const FACTS: Facts = Facts { effect: SetsUp, needs: Nothing, time: Quick, released: Always, like: &[] };

    async fn run(_: &(), mut act: Act<'_, CanBrowse>) -> Result<Output> {
        act.close_window().await
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Resize {
    /// The width in CSS pixels
    #[arg(value_name = "W", value_parser = clap::value_parser!(u32).range(100..=10_000))]
    pub width: u32,
    /// The height in CSS pixels
    #[arg(value_name = "H", value_parser = clap::value_parser!(u32).range(100..=10_000))]
    pub height: u32,
}

impl Arguments for Resize {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        Vec::new()
    }
}

impl Command for Resize {
    type Reach = CanBrowse;
    const ABOUT: &str = "Set the size of the page's viewport, also before the first `open`";
    const FACTS: Facts = Facts { effect: SetsUp, needs: Nothing, time: Slow, released: Refused, like: &[] };

    async fn run(size: &Self, mut act: Act<'_, CanBrowse>) -> Result<Output> {
        act.resize(Size { width: size.width, height: size.height }).await.map(|()| Output::DONE)
    }
}
