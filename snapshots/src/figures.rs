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

pub(crate) fn numbers(text: &str) -> impl Iterator<Item = u64> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok())
}

/// Whether a text is a word and a number, as a name is: `Order 17`. `Likes: 17` is a label and its value.
pub(crate) fn is_numbered(text: &str) -> bool {
    text.ends_with(|c: char| c.is_ascii_digit())
        && numbers(text).count() == 1
        && can_name(text)
        && !text.contains([':', '：'])
        && !has_amount(text)
}

/// Whether the one number of a text has gone up or down by one.
pub(crate) fn is_one_apart(then: &str, now: &str) -> bool {
    let only = |text: &str| numbers(text).next().filter(|_| numbers(text).count() == 1 && !has_amount(text));
    only(then).zip(only(now)).is_some_and(|(then, now)| then.abs_diff(now) == 1)
}

pub(crate) fn has_time(text: &str) -> bool {
    text.as_bytes().windows(3).any(|it| it[0].is_ascii_digit() && it[1] == b':' && it[2].is_ascii_digit())
}

/// Whether the figures of a text can be a clock's or a counter's. A new price, code or date is another record's.
pub(crate) fn can_run(text: &str) -> bool {
    !has_amount(text) && (has_time(text) || codes(text).next().is_none())
}

/// `Inbox (3)` is `Inbox`.
pub(crate) fn without_count(text: &str) -> &str {
    static COUNT: Lazy<Regex> = Lazy::new(|| pattern(r" ?[(（][0-9]{1,3}\+?[)）]$"));
    COUNT.find(text).map_or(text, |count| &text[..count.start()])
}

/// Whether a text has a sum of money in it: `$18`, `18.00 元`.
pub(crate) fn has_amount(text: &str) -> bool {
    static AMOUNT: Lazy<Regex> = Lazy::new(|| {
        pattern(r"\p{Sc} ?[0-9]|[0-9] ?\p{Sc}|(?:^|[^0-9:.])[0-9][0-9,]*\.[0-9]{2}(?:$|[^0-9%.])")
    });
    AMOUNT.is_match(text)
}

static CLOCK: Lazy<Regex> = Lazy::new(|| pattern(r"[0-9]{1,2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?"));

pub(crate) fn without_clocks(text: &str) -> std::borrow::Cow<'_, str> {
    if text.contains(':') { CLOCK.replace_all(text, "") } else { text.into() }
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
}
