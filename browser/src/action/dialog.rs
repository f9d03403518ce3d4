//! Answering an alert, a confirm or a prompt.

use clap::ValueEnum;

use super::prelude::*;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Dialog {
    /// Which button to press
    pub answer: Answer,
    /// What to enter in a prompt
    #[arg(allow_hyphen_values = true)]
    pub text: Option<String>,
    /// If none is open, keep the answer for the tab's next dialog, for two minutes
    #[arg(long)]
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub next: bool,
}

impl Arguments for Dialog {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        // Nothing says what a prompt asks for, so its answer counts as a secret.
        let text = self.text.as_mut().map(|text| Operand::Secret("prompt", text));
        let when = if self.next { " the next dialog" } else { "" };
        [Operand::Shown(format!("{:?}{when}", self.answer))].into_iter().chain(text).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Accept,
    Dismiss,
}

impl Command for Dialog {
    type Reach = CanInput;
    const ABOUT: &str = "Answer the open alert, confirm or prompt";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: AnyPage, time: Quick, released: Refused, like: &[] };

    async fn run(answer: &Self, mut act: Act<'_, CanInput>) -> Result<Output> {
        if answer.next {
            // The handler gives it in a step of its own, which the policy and the log see.
            act.keep_answer(answer.answer == Answer::Accept, answer.text.clone());
            return Ok(Output::DONE);
        }
        act.answer_dialog(answer.answer == Answer::Accept, answer.text.as_deref())
            .await
            .map(|()| Output::DONE)
    }
}
