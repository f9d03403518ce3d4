//! What the shape of a text gives away, in any language: codes, amounts of money and clocks.

use once_cell::sync::Lazy;
use regex::Regex;

pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// `INV-17`, `#42`, `主机-2`, `2026-01-02`, `2026年1月2日`, `10.0.0.7`, `ann@example.com`.
static CODE: Lazy<Regex> = Lazy::new(|| {
    pattern(concat!(
        r"[0-9]{4}[^0-9\s:,][0-9]{1,2}[^0-9\s:,][0-9]{1,2}|[0-9]+(?:[-/.][0-9]+){2,}|",
        r"(?:(?-u:\b)[A-Za-z][A-Za-z_-]*|[^\x00-\x7F]+[-_]|#)[0-9][0-9A-Za-z_.-]*|[0-9A-Za-z_.+-]+@[0-9A-Za-z.-]+",
    ))
});

pub(crate) fn codes(text: &str) -> impl Iterator<Item = &str> {
    let may_have_one = text.contains(|c: char| c.is_ascii_digit() || c == '@');
    CODE.find_iter(if may_have_one { text } else { "" }).map(|code| code.as_str())
}

/// The letters of a text, which stay while its figures change.
pub(crate) fn wording(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphabetic())
}

pub(crate) fn differs_only_in_figures(a: &str, b: &str) -> bool {
    wording(a).eq(wording(b))
}

pub(crate) fn whole_number(text: &str) -> Option<u64> {
    text.trim_end_matches('.').parse().ok().filter(|_| !text.starts_with('+'))
}

/// Whether a text can be what a record is called. One that starts with a figure is a count, a time or a date.
pub(crate) fn can_name(text: &str) -> bool {
    match text.chars().find(|c| c.is_alphanumeric()) {
        Some(first) if first.is_alphabetic() => true,
        _ => text.starts_with('#') || (text.len() >= 4 && whole_number(text).is_some()),
    }
}

/// The number that a text ends with, if it has no other: `Order 17`.
pub(crate) fn last_and_only_number(text: &str) -> Option<u64> {
    let words = text.trim_end_matches(|c: char| c.is_ascii_digit());
    whole_number(&text[words.len()..]).filter(|_| !words.contains(|c: char| c.is_ascii_digit()))
}

/// `Inbox (3)` is `Inbox`.
pub(crate) fn without_count(text: &str) -> &str {
    static COUNT: Lazy<Regex> = Lazy::new(|| pattern(r" ?[(（][0-9]{1,3}\+?[)）]$"));
    COUNT.find(text).map_or(text, |count| &text[..count.start()])
}

/// The digits of a sum of money, in its smallest printed unit: `$18`, `18.00 元`.
pub(crate) fn amount(text: &str) -> Option<f64> {
    static AMOUNT: Lazy<Regex> = Lazy::new(|| {
        pattern(r"\p{Sc} ?[0-9][0-9.,]*|[0-9][0-9.,]* ?\p{Sc}|^[0-9][0-9,]*\.[0-9]{2}(?:$|[^0-9%.])")
    });
    AMOUNT.find(text)?.as_str().chars().filter(char::is_ascii_digit).collect::<String>().parse().ok()
}

static CLOCK: Lazy<Regex> = Lazy::new(|| pattern(r"([0-9]{1,2}):([0-9]{2}):([0-9]{2})(?:\.[0-9]+)?"));

pub(crate) fn without_clocks(text: &str) -> std::borrow::Cow<'_, str> {
    if text.contains(':') { CLOCK.replace_all(text, "") } else { text.into() }
}

/// Whether two texts differ only by a clock that has run on for a moment.
pub(crate) fn is_clock_running(then: &str, now: &str) -> bool {
    const MOST_SECONDS: u32 = 120;
    let seconds = |text: &str| {
        let (_, parts) = CLOCK.captures(text)?.extract::<3>();
        parts.iter().try_fold(0, |sum: u32, part| Some(sum * 60 + part.parse::<u32>().ok()?))
    };
    then.contains(':')
        && seconds(then).zip(seconds(now)).is_some_and(|(then, now)| then.abs_diff(now) <= MOST_SECONDS)
        && without_clocks(then) == without_clocks(now)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_are_told_from_measures() {
        let text = "INV-17 #42 主机-2 2026-01-02T10:15 2026年1月2日 10.0.0.7 ann@example.com QH2025 v1.2";
        let found: Vec<&str> = codes(text).collect();
        let expected = "INV-17 #42 主机-2 2026-01-02 2026年1月2 10.0.0.7 ann@example.com QH2025 v1.2";
        assert_eq!(found.join(" "), expected);
        assert_eq!(codes("5s ago, 2GB, $1,204.50, 12:00:01, 点赞120, part 2 of 9, 3/9, 1h30m").count(), 0);
    }

    #[test]
    fn a_clock_runs_on_but_does_not_jump() {
        assert!(is_clock_running("Now 09:59:59", "Now 10:00:04"));
        assert!(!is_clock_running("Backup 10:00:01", "Backup 11:00:01"));
        assert!(!is_clock_running("A 10:00:01", "B 10:00:02") && !is_clock_running("09:00", "09:01"));
    }
}
