//! Text in fields and editors: entering it once, and selecting or changing a part of it.

use std::{ops::Range, time::Duration};

use eref_snapshots::Key;
use once_cell::sync::Lazy;
use regex::Regex;
use unicode_segmentation::UnicodeSegmentation;

use crate::{
    colour,
    facts::{CodeText, Field, Kind},
    judge::Entry,
    outcome::{Failure, Outcome},
    tab::{Caret, Edit, Input, Keys, Sent},
    worker::{Wait, Worker},
};

/// Longer text is entered at once, as key by key would take many seconds.
const MOST_KEYS: usize = 300;
/// A field that takes only keys holds no more than this.
const LONGEST_KEYED_VALUE: usize = 40;
/// The browser lays a field out again for each line that is inserted.
const MOST_INSERTED_LINES: usize = 50;
/// An editor may ask its language services before it pastes.
const PASTE_TIME: Duration = Duration::from_millis(300);
/// How many characters on each side tell the places of a text apart.
const CONTEXT: usize = 20;

fn demand_writable(field: &Field) -> Outcome {
    match () {
        _ if !field.takes_text() => Err(Failure::TakesNoText.into()),
        _ if field.is_readonly => Err(Failure::Readonly.into()),
        _ => Ok(()),
    }
}

impl Worker<'_> {
    /// The field's whole text, and whether it is that of an editor which draws only some of it.
    async fn whole_text(&mut self, control: Key, field: &Field) -> Outcome<(String, bool)> {
        if !matches!(field.kind, Kind::Code) {
            return Ok((field.text.clone(), false));
        }
        match self.tab.code(control).await? {
            CodeText::Whole(text) => Ok((text, true)),
            CodeText::InDom => Ok((field.text.clone(), false)),
            CodeText::Withheld => Err(Failure::Unreadable.into()),
        }
    }

    async fn entry(&mut self, control: Key, field: &Field) -> Outcome<Entry> {
        let (before, is_code) = self.whole_text(control, field).await?;
        Ok(Entry { before, is_code, page: self.page.clone() })
    }

    /// Fails, or leaves a note, unless the field now holds what is wanted.
    async fn check(&mut self, control: Key, entry: &Entry, wanted: &str) -> Outcome {
        let field = self.field(control).await?;
        let (now, _) = self.whole_text(control, &field).await?;
        self.note = entry.judge(&field, &now, wanted, &self.page)?;
        Ok(())
    }

    pub async fn set_text(&mut self, control: Key, field: &Field, text: &str) -> Outcome {
        demand_writable(field)?;
        let entry = self.entry(control, field).await?;
        let is_there = entry.before == text && (entry.is_code || text.is_empty());
        match is_there {
            true => self.deliver(control, Input::Edit(Caret::End, Edit::Select), true).await.map(drop)?,
            false => self.replace_all(control, field, text).await?,
        }
        if field.is_stepper && self.leave(control).await? {
            self.try_to(control, Input::Edit(Caret::Kept, Edit::Select)).await?;
        }
        let is_line = matches!(field.kind, Kind::Line);
        self.check(control, &entry, &if is_line { text.replace('\n', " ") } else { text.into() }).await
    }

    /// The text is sent again, key by key, only if the field kept it from arriving at all.
    pub async fn replace_all(&mut self, control: Key, field: &Field, text: &str) -> Outcome {
        let page = self.page.clone();
        self.insert(control, field, Caret::All, text).await?;
        let may_take_only_keys = matches!(field.kind, Kind::Line | Kind::Formatted { .. })
            && (1..=LONGEST_KEYED_VALUE).contains(&text.len())
            && !text.contains('\n')
            && text != field.text;
        let is_held = self.at(control).is_ok_and(|at| self.page.node(at).value() == text);
        if !may_take_only_keys || is_held {
            return Ok(());
        }
        let now = self.field(control).await?;
        let says_the_same = page.text_of(page.all()) == self.page.text_of(self.page.all());
        if now.has_focus && (now.inputs, &now.text) == (field.inputs, &field.text) && says_the_same {
            if !now.text.is_empty() {
                self.send(control, Input::Keys(Caret::All, Keys::Press("Backspace", 1))).await?;
            }
            self.type_keys(control, field, Caret::Kept, text).await?;
        }
        Ok(())
    }

    /// Puts `text` in place of the selection, all at once. No line break is an Enter, which could send a message.
    async fn insert(&mut self, control: Key, field: &Field, mut caret: Caret, text: &str) -> Outcome {
        let lines = text.split('\n').count();
        let is_pasted = match field.kind {
            // Typed brackets would be closed, and typed lines indented.
            Kind::Code => !text.is_empty(),
            Kind::Rich => lines > 1,
            Kind::Area => lines > MOST_INSERTED_LINES,
            _ => false,
        };
        if is_pasted {
            if self.deliver(control, Input::Edit(caret, Edit::Paste(text.into())), true).await? == Sent::Whole
            {
                let mut wait = Wait::of(PASTE_TIME);
                while self.field(control).await?.text == field.text && self.again(&mut wait).await? {}
                return Ok(());
            }
            caret = Caret::Kept;
        }
        let keys = if text.is_empty() { Keys::Press("Backspace", 1) } else { Keys::Insert(text.into()) };
        self.deliver(control, Input::Keys(caret, keys), true).await.map(drop)
    }

    async fn type_keys(&mut self, control: Key, field: &Field, caret: Caret, text: &str) -> Outcome {
        let of = text.graphemes(true).count();
        let has_lines = matches!(field.kind, Kind::Area | Kind::Rich | Kind::Code);
        if !has_lines && text.strip_suffix('\n').unwrap_or(text).contains('\n') {
            return Err(Failure::LineBreak.into());
        }
        if text.is_empty() {
            return self.deliver(control, Input::Edit(caret, Edit::Select), true).await.map(drop);
        }
        if of > MOST_KEYS || matches!(field.kind, Kind::Code) || (has_lines && text.contains('\n')) {
            return self.insert(control, field, caret, text).await;
        }
        match self.deliver(control, Input::Keys(caret, Keys::Type(text.into())), true).await? {
            Sent::Cut(sent) => Err(Failure::LostFocus { sent, of }.into()),
            _ => Ok(()),
        }
    }

    pub async fn append(&mut self, control: Key, field: &Field, text: &str) -> Outcome {
        demand_writable(field)?;
        match &field.kind {
            Kind::Formatted { form, .. } if form != "number" => {
                return self.fill_formatted(control, field, text).await;
            }
            Kind::Boxes { boxes } if text.chars().count() > 1 => {
                return self.enter_code(control, boxes, text).await;
            }
            _ => {}
        }
        let entry = self.entry(control, field).await?;
        self.type_keys(control, field, Caret::End, text).await?;
        let now = self.field(control).await?.text;
        // Enter may have sent the text, and emptied the field.
        let is_sent = text.ends_with('\n') && !matches!(field.kind, Kind::Area | Kind::Rich | Kind::Code);
        if is_sent || (!entry.is_code && now != entry.before && now.ends_with(text)) {
            return Ok(());
        }
        self.check(control, &entry, &format!("{}{text}", entry.before)).await
    }

    pub async fn type_at_caret(&mut self, control: Key, field: &Field, text: &str) -> Outcome {
        if !field.takes_text() {
            return self.type_keys(control, field, Caret::Untouched, text).await;
        }
        demand_writable(field)?;
        if let (Kind::Boxes { boxes }, 2..) = (&field.kind, text.chars().count()) {
            return self.enter_code(control, boxes, text).await;
        }
        let page = self.page.clone();
        self.type_keys(control, field, Caret::Kept, text).await?;
        let now = self.field(control).await?;
        // The text may have taken the place of the same words, or have been sent.
        let is_ignored = now.text == field.text
            && !now.text.contains(text.trim())
            && !text.ends_with('\n')
            && page.text_of(page.all()) == self.page.text_of(self.page.all());
        if is_ignored {
            Err(Failure::Rejected { holds: now.unless_secret(&now.text) }.into())
        } else {
            Ok(())
        }
    }

    /// An input that takes its value in one fixed form.
    pub async fn fill_formatted(&mut self, control: Key, field: &Field, text: &str) -> Outcome {
        demand_writable(field)?;
        let Kind::Formatted { form, least, most } = &field.kind else {
            return Err(Failure::TakesNoText.into());
        };
        let text = text.trim();
        if !has_form(form, text) {
            return Err(Failure::Form { form: form.clone(), holds: field.unless_secret(&field.text) }.into());
        }
        if form == "number" {
            return self.set_text(control, field, text).await;
        }
        let is_outside =
            |figure: f64| least.is_some_and(|it| figure < it) || most.is_some_and(|it| figure > it);
        if text.parse().is_ok_and(is_outside) {
            return Err(Failure::OutOfRange { least: *least, most: *most, holds: field.text.clone() }.into());
        }
        let entry = self.entry(control, field).await?;
        let value = if form == "color" { text.to_lowercase() } else { text.replace(' ', "T") };
        // The browser would empty the field for a day that no month has.
        if self.deliver(control, Input::Edit(Caret::Kept, Edit::SetValue(value.clone())), true).await?
            != Sent::Whole
        {
            return Err(Failure::Form { form: form.clone(), holds: field.unless_secret(&field.text) }.into());
        }
        self.check(control, &entry, &value).await
    }

    /// Text that cannot be edited can be selected too.
    pub async fn highlight(&mut self, control: Key, field: &Field, part: &str) -> Outcome {
        let (whole, _) = self.whole_text(control, field).await?;
        let caret = caret_over(&whole, &only_place(field, &whole, part)?);
        match self.deliver(control, Input::Edit(caret, Edit::Select), true).await? {
            Sent::NoEffect => Err(Failure::Unreadable.into()),
            _ => Ok(()),
        }
    }

    pub async fn replace(&mut self, control: Key, field: &Field, old: &str, new: &str) -> Outcome {
        demand_writable(field)?;
        let entry = self.entry(control, field).await?;
        let place = only_place(field, &entry.before, old)?;
        let wanted = [&entry.before[..place.start], new, &entry.before[place.end..]].concat();
        match entry.is_code {
            true => self.insert(control, field, Caret::All, &wanted).await?,
            false => self.insert(control, field, caret_over(&entry.before, &place), new).await?,
        }
        self.check(control, &entry, &wanted).await
    }
}

fn has_form(form: &str, text: &str) -> bool {
    static NUMBER: Lazy<Regex> = Lazy::new(|| crate::pattern(r"^-?([0-9]*\.)?[0-9]+([eE][-+]?[0-9]+)?$"));
    match form {
        "color" => colour::is_code(text),
        "range" => NUMBER.is_match(text),
        "number" => text.is_empty() || NUMBER.is_match(text),
        _ => true,
    }
}

fn caret_over(whole: &str, place: &Range<usize>) -> Caret {
    let units = |end: usize| whole[..end].encode_utf16().count();
    Caret::Between(units(place.start), units(place.end))
}

/// Where the one `part` of a text is.
fn only_place(field: &Field, whole: &str, part: &str) -> Outcome<Range<usize>> {
    // Rich text may have any run of white space where a person sees one space.
    let spaced = matches!(field.kind, Kind::Rich).then(|| {
        Regex::new(&part.split(char::is_whitespace).map(regex::escape).collect::<Vec<_>>().join(r"\s+")).ok()
    });
    let exact = || whole.match_indices(part).map(|(at, _)| at..at + part.len()).collect::<Vec<_>>();
    let places = match spaced.flatten() {
        _ if part.is_empty() => Vec::new(),
        Some(spaced) if spaced.is_match(whole) => {
            spaced.find_iter(whole).map(|found| found.range()).collect()
        }
        _ => exact(),
    };
    if let [only] = &places[..] {
        return Ok(only.clone());
    }
    let around = |place: &Range<usize>| {
        let start = whole[..place.start].char_indices().rev().take(CONTEXT).last().map_or(0, |(at, _)| at);
        let after: String = whole[place.end..].chars().take(CONTEXT).collect();
        field.unless_secret(&format!("{}{after}", &whole[start..place.end]))
    };
    Err(Failure::Places { count: places.len(), around: places.iter().take(5).filter_map(around).collect() }
        .into())
}
