//! Entering text, and making sure that it arrived.

use eref_snapshots::{Flags, text};

use super::prelude::*;
use crate::{
    stage::{Checked, Refusal, Tries},
    tab::Verdict,
};

/// Longer text is entered at once, as key by key would take many seconds.
const MOST_KEYS: usize = 300;

#[derive(Deserialize)]
struct Begun {
    /// The field is ready for text; otherwise its value has been set, or refused.
    typed: bool,
    before: String,
    /// The type of an input that cannot take the text.
    form: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Held {
    /// Masked if it is secret.
    pub value: String,
    secret: bool,
    r#match: Match,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Match {
    Same,
    /// The same letters and digits, in another case or with other punctuation.
    Reformatted,
    Cut,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Typing {
    Replace,
    ReplaceByKeys,
    Append,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct Entry {
    #[command(flatten)]
    pub on: On,
    /// The text to enter
    #[arg(allow_hyphen_values = true)]
    pub text: String,
}

impl Arguments for Entry {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        vec![Operand::Element(&mut self.on), Operand::Entered(&mut self.text)]
    }
}

pub(super) struct Fill;

impl Command<Entry> for Fill {
    type Reach = Hands;
    const ABOUT: &str = "Replace a field's value";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Quick, released: Refused, like: &[] };

    async fn run(entry: &Entry, mut act: Act<'_, Hands>) -> Result<Output> {
        enter(&mut act, entry, false).await
    }
}

pub(super) struct Type;

impl Command<Entry> for Type {
    type Reach = Hands;
    const ABOUT: &str = "Append to a field's value, key by key";
    const FACTS: Facts =
        Facts { effect: SendsInput, needs: LivePage, time: Quick, released: Refused, like: &["fill"] };

    async fn run(entry: &Entry, mut act: Act<'_, Hands>) -> Result<Output> {
        enter(&mut act, entry, true).await
    }
}

async fn enter(act: &mut Act<'_, Hands>, entry: &Entry, append: bool) -> Result<Output> {
    let found = act.element()?;
    let (mut found, before) =
        type_into(act, found, &entry.text, if append { Typing::Append } else { Typing::Replace }).await?;
    let mut held = read_back(act, &found, &entry.text, append).await?;
    let is_refused = |held: &Held| match held.r#match {
        Match::Same | Match::Reformatted => false,
        Match::Cut => true,
        Match::Other => held.value == before && !held.secret,
    };
    // A masked input may take its text only key by key. A line break would be Enter, and submit.
    if !append
        && held.as_ref().is_some_and(is_refused)
        && !entry.text.contains('\n')
        && entry.text.chars().count() <= 40
        && let Ok(again) = act.find_again(&found).await
    {
        found = type_into(act, again, &entry.text, Typing::ReplaceByKeys).await?.0;
        held = read_back(act, &found, &entry.text, append).await?;
    }
    act.follow_refs(&found, true).await?;
    let Some(held) = held.filter(|held| held.r#match != Match::Same) else {
        return Ok(Output::DONE);
    };
    let holds = if held.secret && !held.value.is_empty() {
        "something else".into()
    } else {
        text::quote(&held.value, 120)
    };
    if is_refused(&held) && !(append && entry.text.ends_with('\n')) {
        let what = format!("{} did not take the text as given, and now holds {holds}", found.label());
        return Err(Error::new(Code::ValueRejected, what, "Check the form and length that it expects"));
    }
    act.note_changed_text(&found.label(), &holds);
    Ok(Output::DONE)
}

/// Returns the field as last read, and what it held before.
pub(super) async fn type_into(
    act: &mut Act<'_, Hands>,
    mut found: Found,
    text: &str,
    typing: Typing,
) -> Result<(Found, String)> {
    act.bring_to_front().await?;
    let mut tries = Tries::new();
    loop {
        let mark = act.start_input()?;
        let begin = found.frame.call("beginEntry", (found.claim(), text, typing == Typing::Append));
        let begun: Begun = match tokio::join!(biased; found.frame.watch_timers(false), begin).1? {
            Checked::Passed(begun) => begun,
            Checked::Refused(refusal) => {
                act.did_not_act();
                found = act.retry(&found, (refusal, found.key().document), &mut tries).await?;
                continue;
            }
        };
        if let Some(form) = &begun.form {
            let what = format!(
                "{} takes a {form}, and still holds {}",
                found.label(),
                text::quote(&begun.before, 40)
            );
            return Err(Error::new(Code::ValueRejected, what, format!("Write it like {}", example(form))));
        }
        if begun.typed {
            act.guard_outer_frames(&found, "text").await?;
            send_text(act, text, typing).await?;
        }
        if act.verdict(&found, &mark).await? != Verdict::Blocked {
            return act.finish_input(&mark).map(|()| (found, begun.before));
        }
        found = act.retry(&found, (Refusal::Changed, 0), &mut tries).await?;
    }
}

async fn send_text(act: &Act<'_, Hands>, text: &str, typing: Typing) -> Result<()> {
    let tab = act.tab()?;
    if typing != Typing::Append && (text.is_empty() || typing == Typing::ReplaceByKeys) {
        tab.call("keyboardPress", json!({"key": "Backspace"})).await?;
    }
    let by_keys = typing != Typing::Replace && text.chars().count() <= MOST_KEYS;
    if !text.is_empty() {
        tab.call(if by_keys { "keyboardType" } else { "keyboardInsertText" }, json!({"text": text})).await?;
    }
    Ok(())
}

/// What the field holds now. `None` if entering the text took it off the page.
async fn read_back(
    act: &mut Act<'_, Hands>,
    found: &Found,
    wanted: &str,
    append: bool,
) -> Result<Option<Held>> {
    let read = async |found: &Found| {
        found.frame.call::<Option<Held>>("readValue", (found.key().element, wanted, append)).await
    };
    match read(found).await {
        Ok(None) => match act.find_again(found).await {
            Ok(rendered_anew) if rendered_anew.is(Flags::TAKES_TEXT) => read(&rendered_anew).await,
            _ => Ok(None),
        },
        Err(error) if error.code == Code::BrowserFailed => Ok(None),
        held => held,
    }
}

fn example(form: &str) -> &'static str {
    match form {
        "date" => "2026-03-14",
        "time" => "09:30",
        "datetime-local" => "2026-03-14T09:30",
        "month" => "2026-03",
        "week" => "2026-W11",
        "color" => "#336699",
        _ => "42",
    }
}
