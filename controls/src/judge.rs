//! Comparing what a field holds with what it was given.

use std::sync::Arc;

use eref_snapshots::{Page, text};

use crate::{
    facts::{Field, Kind},
    outcome::{Failure, Note},
};

/// A shorter text may be the fixed start of a mask, such as `+86`.
const LONGEST_PREFIX: usize = 4;

/// How things stood before text was entered.
pub(crate) struct Entry {
    pub before: String,
    /// It is in an editor for code, where all white space counts.
    pub is_code: bool,
    pub page: Arc<Page>,
}

impl Entry {
    /// A page may add to a text or rearrange it, which is a note. If any of it is lost, that is a failure.
    pub fn judge(
        &self,
        field: &Field,
        now: &str,
        wanted: &str,
        page: &Page,
    ) -> Result<Option<Note>, Failure> {
        let is_rich = !self.is_code && matches!(field.kind, Kind::Rich | Kind::Code);
        let lines = |text: &str| text.trim_end().lines().map(text::clean).collect::<Vec<_>>();
        if now == wanted || (is_rich && lines(now) == lines(wanted)) {
            return Ok(None);
        }
        if now.is_empty() && !self.is_code && !field.is_invalid && self.was_taken(wanted.trim(), page) {
            return Ok(Some(Note::Taken));
        }
        let holds = field.unless_secret(now);
        let figure: String = now.chars().filter(|c| c.is_ascii_digit() || ".-".contains(*c)).collect();
        let is_same_figure = wanted.trim().parse::<f64>().is_ok_and(|wanted| figure.parse() == Ok(wanted));
        let [before, has, needs] = [&*self.before, now, wanted].map(letters);
        let keeps_old_text =
            before.len() > LONGEST_PREFIX && !needs.contains(&before) && has.contains(&before);
        let is_wrong = match () {
            _ if now == self.before => has != needs || has.is_empty() || self.is_code,
            _ if field.is_stepper && wanted.contains(|c: char| c.is_ascii_digit()) => true,
            _ => keeps_old_text || lacks_any(&has, &needs),
        };
        if is_wrong && !is_same_figure {
            Err(Failure::Rejected { holds })
        } else {
            Ok(Some(Note::Changed { holds }))
        }
    }

    /// Whether the page answered the text, as with a tag or a new row, and did not complain of it.
    fn was_taken(&self, text: &str, page: &Page) -> bool {
        let [before, now] = [&*self.page, page].map(|page| page.text_of(page.all()));
        let alerts = |page: &Page| page.alerts().into_iter().map(|alert| alert.text).collect::<Vec<_>>();
        before != now
            && (now.matches(text).count() > before.matches(text).count()
                || alerts(page) == alerts(&self.page))
    }
}

/// Without case, spacing and punctuation.
fn letters(text: &str) -> String {
    const FIRST_EMOJI: char = '\u{1F000}';
    text::fold_case(text).chars().filter(|&c| c.is_alphanumeric() || c >= FIRST_EMOJI).collect()
}

fn lacks_any(has: &str, needs: &str) -> bool {
    let [has, needs] = [has, needs].map(|text| {
        let mut sorted: Vec<char> = text.chars().collect();
        sorted.sort_unstable();
        sorted
    });
    let mut has = has.into_iter();
    !needs.into_iter().all(|needed| has.any(|held| held == needed))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_may_gain_characters_but_lose_none() {
        let document = serde_json::from_str(r#"{"nodes": [[0, "document", 0, 0]]}"#).unwrap();
        let page = Arc::new(Page::new(&document, &|_| None));
        let passes = |before: &str, wanted: &str, now: &str| {
            let entry = Entry { before: before.into(), is_code: false, page: page.clone() };
            entry.judge(&Field::default(), now, wanted, &page).is_ok()
        };
        assert!(passes("", "13800138000", "138 0013 8000"));
        assert!(passes("+86", "13800138000", "+86 138 0013 8000"));
        assert!(passes("", "1200.5", "$1,200.50"));
        assert!(passes("", "2026-03-04", "03/04/2026"));
        assert!(!passes("", "hello", "hel"));
        assert!(!passes("", "hello", ""));
        assert!(!passes("ann@shop.example", "bo@x.example", "ann@shop.example, o@x.example"));
        assert!(!passes("first note", "second", "first notesecond"));
    }
}
