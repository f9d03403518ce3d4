//! Which part of a text says what a thing is, and which part ticks while it stays the same thing.

use once_cell::sync::Lazy;
use regex::Regex;

use crate::{Flags, Page};

pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static NUMBER: Lazy<Regex> = Lazy::new(|| pattern("[0-9]+(?:[.,:][0-9]+)*"));

/// What follows a number that measures or counts something.
static UNIT: Lazy<Regex> = Lazy::new(|| {
    pattern(concat!(
        r"^\+? ?(?:%|°|€|秒钟?|分钟|小时|天|周|个月|条|个|件|次|人|元|项|",
        r"[smhd](?-u:\b)|(?i-u:(?:[ap]m|ms|[kmgt]i?b|usd|eur|cny|new|unread|online|left|remaining|",
        r"(?:sec|second|min|minute|hr|hour|day|week|month|year|byte|item|view|time|result|comment|like|",
        r"message|user|vote|point|character|word)s?)\b))",
    ))
});

/// What follows a number that counts down or up while one waits.
static PROGRESS_UNIT: Lazy<Regex> = Lazy::new(|| {
    pattern(
        r"^ ?(?:%|秒|分钟|小时|[smh](?-u:\b)|(?i-u:(?:ms|[kmgt]i?b|(?:sec|second|min|minute|hr|hour)s?)\b))",
    )
});

const RELATIVE_TIMES: [&str; 8] =
    ["just now", "a few seconds ago", "a minute ago", "an hour ago", "a day ago", " ago", "刚刚", "几秒前"];

/// Texts that are a record's state, and never its name.
const STATES: &str = "active inactive online offline away busy idle running stopped starting stopping paused \
    pending queued waiting ready done completed complete failed success error ok open closed new read unread hot \
    live enabled disabled approved rejected draft published synced syncing saving saved loading processing paid \
    unpaid shipped delivered cancelled canceled healthy unhealthy degraded up down on off yes no now \
    在线 离线 忙碌 运行中 已停止 待处理 处理中 进行中 已完成 成功 失败 正常 异常 启用 禁用 已启用 已禁用 \
    未读 已读 新 待审核 已通过 已拒绝 草稿 已发布 加载中 已保存 已支付 待支付 已发货 已取消 是 否";

impl Page {
    /// What stays of a node's text when its clocks, prices and counts are taken out, if that names anything.
    pub(crate) fn steady(&self, at: usize) -> Option<&str> {
        let node = &self.nodes[at];
        let work_out =
            || (!node.is(Flags::LIVE)).then(|| naming_part(self.said(at))).flatten().map(Into::into);
        self.derived.steady[at].get_or_init(work_out).as_deref()
    }

    /// The text that a node adds to its row: its own, or a field's value.
    pub(crate) fn said(&self, at: usize) -> &str {
        let node = &self.nodes[at];
        if node.is_control() { node.value() } else { &node.name }
    }
}

fn naming_part(text: &str) -> Option<String> {
    let kept = without_quantities(text);
    let has_digits = kept.contains(|c: char| c.is_ascii_digit());
    let names_something = kept.contains(char::is_alphabetic) || (has_digits && !is_whole_number(&kept));
    (names_something && !is_state(&kept)).then_some(kept)
}

fn is_state(text: &str) -> bool {
    let word = text.trim_matches(|c: char| !c.is_alphanumeric());
    word.len() <= 12 && STATES.split(' ').any(|state| state.eq_ignore_ascii_case(word))
}

pub(crate) fn is_whole_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// "Inbox (3)" is "Inbox", and "Alder 2 GB" is "Alder", but "Record 2" is itself.
pub(crate) fn without_quantities(text: &str) -> String {
    without(text, |before, number, after| {
        is_clock(number)
            || is_amount(before, number)
            || is_count(before, number, after)
            || UNIT.is_match(after)
    })
}

/// The text without its clocks, which change with no news in it.
pub(crate) fn without_clocks(text: &str) -> String {
    without(text, |_, number, after| {
        (is_clock(number) && number.matches(':').count() > 1)
            || after.ends_with("ago")
            || after.ends_with('前')
    })
}

/// The text with its amounts and counts, but without what runs while one waits.
pub(crate) fn without_progress(text: &str) -> String {
    without(text, |_, number, after| is_clock(number) || is_progress_unit(after))
}

/// Whether `text` starts with one.
pub(crate) fn is_progress_unit(text: &str) -> bool {
    PROGRESS_UNIT.is_match(text)
}

fn without(text: &str, ticks: impl Fn(&str, &str, &str) -> bool) -> String {
    let mut kept = String::new();
    let mut done = 0;
    if text.contains(|c: char| c.is_ascii_digit()) {
        for number in NUMBER.find_iter(text) {
            let (before, after) = (&text[..number.start()], &text[number.end()..]);
            let stands_alone = !is_in_code(before) || (ends_with_date(before) && is_clock(number.as_str()));
            if number.start() >= done && stands_alone && ticks(before, number.as_str(), after) {
                kept.push_str(text[done..number.start()].trim_end_matches(is_ornament));
                let rest = &after[UNIT.find(after).map_or(0, |unit| unit.end())..];
                done = text.len() - rest.trim_start_matches(|c| c == '前' || is_ornament(c)).len();
                kept.push(' ');
            }
        }
    }
    kept.push_str(&text[done..]);
    for phrase in RELATIVE_TIMES {
        if kept.trim_end().ends_with(phrase) {
            kept.truncate(kept.trim_end().len() - phrase.len());
        }
    }
    kept.trim().to_owned()
}

fn is_ornament(c: char) -> bool {
    is_currency(c) || " +-−▲▼↑↓()（）[]".contains(c)
}

fn is_currency(c: char) -> bool {
    "$€£¥￥₹₩".contains(c)
}

/// Digits joined to a word belong to it, as do ordinals and versions: v1.2, INV-1001, 主机-2, #42, 第2天.
fn is_in_code(before: &str) -> bool {
    const VERSIONS: [&str; 3] = ["version", "release", "版本"];
    let label = before.trim_end_matches([' ', ':', '：']);
    let is_version = |word: &&str| {
        label.get(label.len().saturating_sub(word.len())..).is_some_and(|end| end.eq_ignore_ascii_case(word))
    };
    match before.strip_suffix(['-', '_']) {
        Some(stem) => stem.ends_with(char::is_alphanumeric),
        None => {
            before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '#')
                || label.ends_with('第')
                || VERSIONS.iter().any(is_version)
        }
    }
}

/// `2026-01-02T`, which a time follows.
fn ends_with_date(text: &str) -> bool {
    text.strip_suffix('T').is_some_and(|date| date.ends_with(|c: char| c.is_ascii_digit()))
}

fn is_clock(number: &str) -> bool {
    number.contains(':') && number.matches('.').count() < 2
}

/// Money, a change with its sign, or a figure with decimals or thousands.
fn is_amount(before: &str, number: &str) -> bool {
    before.trim_end().ends_with(is_currency)
        || before.ends_with(['+', '-', '−'])
        || number.contains(',')
        || number.matches('.').count() == 1
}

/// "(3)", "Stock: 12" or "12 replies", but not "report (3).pdf".
fn is_count(before: &str, number: &str, after: &str) -> bool {
    let ends_bracket = after.strip_prefix([')', '）']).is_some_and(|rest| !rest.starts_with('.'));
    let bracketed = before.ends_with(['(', '（']) && ends_bracket;
    let leads =
        before.is_empty() && after.strip_prefix(' ').is_some_and(|w| w.starts_with(char::is_lowercase));
    number.len() <= 3 && (bracketed || leads || labels_a_count(before))
}

pub(crate) fn labels_a_count(before: &str) -> bool {
    const IDENTIFIERS: &str = "id no no. number order invoice ticket room seat 号 码 订单 房间 座位";
    let label = before.trim_end().strip_suffix([':', '：']).map(str::to_lowercase);
    label.is_some_and(|label| !IDENTIFIERS.split(' ').any(|word| label.ends_with(word)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_names_a_thing() {
        let texts = [
            "Record 2",
            "Alder 2 GB",
            "Inbox (3)",
            "12:03:59",
            "AAPL $123.45 +0.4%",
            "3 unread",
            "Updated 5s ago",
            "Updated just now",
            "张三 3分钟前",
            "¥12.00",
            "Running",
            "已完成",
            "INV-1001",
            "#42",
            "v1.2",
            "10.0.0.7:8080",
            "2026-01-02",
            "2026-01-02 10:15",
            "2026-01-02T10:15:07.250Z",
            "1001",
            "Stock: 12",
            "Order: 12",
            "订单 17",
            "1,204",
            "10 Downing St",
            "服务器-2",
            "第2天 行程",
            "report (1).pdf",
            "Release 1.2",
            "房间：101",
        ];
        insta::assert_snapshot!(texts.map(|text| format!("{text}  =>  {:?}", naming_part(text))).join("\n"));
    }
}
