//! Entering text, and making sure that it arrived.

use eref_snapshots::{Flags, Key, Page, label, text};
use serde::Deserialize;
use serde_json::json;

use super::{
    Output, Run,
    input::Tries,
    refusals::{Checked, Refusal},
    resolve::Found,
};
use crate::{Code, Error, Result, action::Entry, tab::Verdict};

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

impl Run<'_> {
    pub(super) async fn enter(&mut self, entry: &Entry, append: bool) -> Result<Output> {
        let found = self.element(&entry.on).await?;
        let (mut found, before) =
            self.type_into(found, &entry.text, if append { Typing::Append } else { Typing::Replace }).await?;
        let mut held = self.read_back(&found, &entry.text, append).await?;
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
            && let Ok(again) = self.find_again(&found).await
        {
            found = self.type_into(again, &entry.text, Typing::ReplaceByKeys).await?.0;
            held = self.read_back(&found, &entry.text, append).await?;
        }
        self.follow_refs(&found, true).await?;
        let Some(held) = held.filter(|held| held.r#match != Match::Same) else {
            return Ok(Output::default());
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
        self.note_changed_text(&found.label(), &holds);
        Ok(Output::default())
    }

    /// Many a field drops its text when the focus moves on, which a reply for the whole batch would not show.
    pub(super) fn note_edit(&mut self, page: &Page, edited: Key) {
        let mut earlier = std::mem::take(&mut self.edits);
        earlier.retain(|(key, _)| *key != edited);
        for (key, held) in earlier {
            let Some(at) = page.index_of(key) else { continue };
            match page.node(at).value() {
                now if now == held => self.edits.push((key, held)),
                now => self.note_changed_text(&label(page, at), &text::quote(now, 120)),
            }
        }
        self.edits.extend(page.index_of(edited).map(|at| (edited, page.node(at).value().to_owned())));
    }

    fn note_changed_text(&mut self, field: &str, holds: &str) {
        self.session.news.push(format!("note: the page changed the text; {field} now holds {holds}"));
    }

    /// Returns the field as last read, and what it held before.
    pub(super) async fn type_into(
        &mut self,
        mut found: Found,
        text: &str,
        typing: Typing,
    ) -> Result<(Found, String)> {
        self.bring_to_front().await?;
        let mut tries = Tries::new();
        loop {
            let mark = self.start_input()?;
            let begin = found.frame.call("beginEntry", (found.claim(), text, typing == Typing::Append));
            let begun: Begun = match tokio::join!(biased; found.frame.watch_timers(false), begin).1? {
                Checked::Passed(begun) => begun,
                Checked::Refused(refusal) => {
                    self.did_not_act();
                    found = self.retry(&found, (refusal, found.key().document), &mut tries).await?;
                    continue;
                }
            };
            if let Some(form) = &begun.form {
                let what = format!(
                    "{} takes a {form}, and still holds {}",
                    found.label(),
                    text::quote(&begun.before, 40)
                );
                return Err(Error::new(
                    Code::ValueRejected,
                    what,
                    format!("Write it like {}", example(form)),
                ));
            }
            if begun.typed {
                self.guard_outer_frames(&found, "text").await?;
                self.send_text(text, typing).await?;
            }
            if self.verdict(&found, &mark).await? != Verdict::Blocked {
                return self.finish_input(&mark).map(|()| (found, begun.before));
            }
            found = self.retry(&found, (Refusal::Changed, 0), &mut tries).await?;
        }
    }

    async fn send_text(&self, text: &str, typing: Typing) -> Result<()> {
        let tab = self.session.tab()?;
        if typing != Typing::Append && (text.is_empty() || typing == Typing::ReplaceByKeys) {
            tab.call("keyboardPress", json!({"key": "Backspace"})).await?;
        }
        let by_keys = typing != Typing::Replace && text.chars().count() <= MOST_KEYS;
        if !text.is_empty() {
            tab.call(if by_keys { "keyboardType" } else { "keyboardInsertText" }, json!({"text": text}))
                .await?;
        }
        Ok(())
    }

    /// What the field holds now. `None` if entering the text took it off the page.
    async fn read_back(&mut self, found: &Found, wanted: &str, append: bool) -> Result<Option<Held>> {
        let read = async |found: &Found| {
            found.frame.call::<Option<Held>>("readValue", (found.key().element, wanted, append)).await
        };
        match read(found).await {
            Ok(None) => match self.find_again(found).await {
                Ok(rendered_anew) if rendered_anew.is(Flags::TAKES_TEXT) => read(&rendered_anew).await,
                _ => Ok(None),
            },
            Err(error) if error.code == Code::BrowserFailed => Ok(None),
            held => held,
        }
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
