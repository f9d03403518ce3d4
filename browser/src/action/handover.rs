//! Asking a person to work the tab, from wherever they are.

use std::time::Duration;

use super::prelude::*;
use crate::facts::parse_duration;

const LIFETIME: Duration = Duration::from_secs(15 * 60);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Handover {
    /// What the person should do, in their language
    #[arg(required = true, value_name = "REASON")]
    pub reason: Vec<String>,
    /// How long the link works: 15 minutes, or up to an hour
    #[arg(long = "for", value_name = "TIME", value_parser = parse_duration)]
    pub lifetime: Option<Duration>,
}

impl Arguments for Handover {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        self.reason.iter_mut().map(Operand::Sought).collect()
    }
}

impl Command for Handover {
    type Reach = CanBrowse;
    const ABOUT: &str = "Get a link at which a person works this tab, as for a captcha";
    const FACTS: Facts = Facts { effect: SetsUp, needs: AnyPage, time: Quick, released: Always, like: &[] };

    async fn run(asked: &Self, mut act: Act<'_, CanBrowse>) -> Result<Output> {
        act.hand_over(&asked.reason.join(" "), asked.lifetime.unwrap_or(LIFETIME)).await
    }
}
