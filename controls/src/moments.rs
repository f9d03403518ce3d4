//! Dates and times as they are written.

use once_cell::sync::Lazy;
use regex::Regex;

use crate::pattern;

/// Each month's names in English, Chinese, German, French, Spanish, Portuguese and Russian, by how they begin.
const MONTHS: [&str; 12] = [
    "jan ene янв 一月",
    "feb fév fev фев 二月",
    "mar mär мар 三月",
    "apr avr abr апр 四月",
    "may mai май мая 五月",
    "jun juin июн 六月",
    "jul juil июл 七月",
    "aug aoû ago авг 八月",
    "sep set сен 九月",
    "oct okt out окт 十月",
    "nov ноя 十一月",
    "dec dez déc dic дек 十二月",
];

static MOMENT: Lazy<Regex> = Lazy::new(|| {
    let date = r"(?<y>[0-9]{4})\s?[-/.年]\s?(?<m>[0-9]{1,2})(?:\s?[-/.月]\s?(?<d>[0-9]{1,2})日?|月)?";
    let time = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?";
    pattern(&format!("{date}(?:[ T](?<time>{time}))?|(?<alone>{time})"))
});

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Moment {
    pub text: String,
    /// The year, the month and perhaps the day; or none.
    pub date: Vec<u32>,
    pub time: Vec<u32>,
}

impl Moment {
    fn each_in(text: &str) -> Vec<Self> {
        let moment = |found: regex::Captures| {
            let date =
                ["y", "m", "d"].iter().filter_map(|part| found.name(part)?.as_str().parse().ok()).collect();
            let time = found.name("time").or(found.name("alone")).map(|time| figures(time.as_str()));
            Moment { text: found[0].to_owned(), date, time: time.unwrap_or_default() }
        };
        MOMENT.captures_iter(text).map(moment).collect()
    }

    /// The one or two dates or times that a text consists of, with the year first; or none.
    pub fn all_in(text: &str) -> Vec<Self> {
        if !text.trim_start().starts_with(|c: char| c.is_ascii_digit()) {
            return Vec::new();
        }
        let (moments, rest) = (Self::each_in(text), MOMENT.replace_all(text, ""));
        let rest = rest.trim_matches(|c: char| c.is_whitespace() || ",~～–—至到→-".contains(c));
        let is_real = |moment: &Self| {
            moment.date.iter().skip(1).zip([12, 31]).all(|(part, most)| (1..=most).contains(part))
        };
        if moments.len() <= 2 && matches!(rest, "" | "to") && moments.iter().all(is_real) {
            moments
        } else {
            Vec::new()
        }
    }

    /// As a field asks for it, if `hints` have a form such as mm/dd/yyyy that does not start with the year.
    pub fn as_asked(&self, hints: &str) -> Option<String> {
        static FORM: Lazy<Regex> =
            Lazy::new(|| pattern(r"(?i)\b(mm?|dd?|tt|jj)([-/.])(mm?|dd?)[-/.](yyyy|jjjj|aaaa|yy)\b"));
        let (form, &[year, month, day]) = (FORM.captures(hints)?, &self.date[..]) else { return None };
        let (first, second) = if form[1].starts_with(['m', 'M']) { (month, day) } else { (day, month) };
        let (year, by) = (if form[4].len() == 2 { year % 100 } else { year }, &form[2]);
        let time = self.text.split_once([' ', 'T']).filter(|_| !self.time.is_empty());
        Some(format!(
            "{first:02}{by}{second:02}{by}{year:02}{}",
            time.map_or(String::new(), |it| format!(" {}", it.1))
        ))
    }
}

/// Whether a picker's text has each moment, in whatever order and form it writes their parts.
pub(crate) fn are_shown(text: &str, moments: &[Moment]) -> bool {
    let written = Moment::each_in(text);
    let begins = |whole: &[u32], start: &[u32]| {
        start.iter().enumerate().all(|(at, it)| whole.get(at).unwrap_or(&0) == it)
    };
    if written.iter().filter(|it| !it.date.is_empty()).count() >= moments.len() || moments[0].date.is_empty()
    {
        let is_shown = |(moment, shown): (&Moment, &Moment)| {
            begins(&shown.date, &moment.date) && begins(&shown.time, &moment.time)
        };
        return written.len() >= moments.len() && moments.iter().zip(&written).all(is_shown);
    }
    let shown: Vec<u32> =
        figures(text).into_iter().chain(text.split([' ', ',']).filter_map(month_named_in)).collect();
    let has_year = shown.iter().any(|&figure| figure > 1000);
    moments.iter().all(|Moment { date, time, .. }| {
        date.iter().skip(usize::from(!has_year)).chain(time.iter().take(2)).all(|part| shown.contains(part))
    })
}

pub(crate) fn figures(text: &str) -> Vec<u32> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

/// The month, from 1, that a text names in words.
pub(crate) fn month_named_in(text: &str) -> Option<u32> {
    let text = text.to_lowercase();
    let mut words = text.split(|c: char| !c.is_alphabetic() || c == '年');
    words
        .find_map(|word| {
            (1..).zip(MONTHS).find(|(_, names)| names.split(' ').any(|name| word.starts_with(name)))
        })
        .map(|it| it.0)
}

/// The month that a heading names, counted from the year 0.
pub(crate) fn month_in(heading: &str) -> Option<i32> {
    let figures = figures(heading);
    let year = figures.iter().find(|year| (1900..2200).contains(*year))?;
    let month = month_named_in(heading).or(figures.iter().copied().find(|month| (1..=12).contains(month)))?;
    Some((year * 12 + month - 1) as i32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_written_as_its_field_asks() {
        let asked = |text: &str, hints: &str| Moment::all_in(text)[0].as_asked(hints);
        assert_eq!(asked("2026-03-04", "Date (mm/dd/yyyy)").unwrap(), "03/04/2026");
        assert_eq!(asked("2026年3月4日", "DD.MM.YY").unwrap(), "04.03.26");
        assert_eq!(asked("2026-03-04 09:30", "dd-mm-yyyy").unwrap(), "04-03-2026 09:30");
        assert_eq!(asked("2026-03-04", "yyyy-mm-dd"), None);
    }

    #[test]
    fn only_dates_and_times_are_moments() {
        assert_eq!(Moment::all_in("2031-03-05 ~ 2031-04-09").len(), 2);
        for text in ["2026-0314", "1200.50", "2026-03-14 notes", "order 2026-03"] {
            assert_eq!(Moment::all_in(text), [], "{text}");
        }
    }

    #[test]
    fn headings_name_their_month() {
        for heading in ["November 2031", "2031 年 11 月", "2031年 十一月", "nov. 2031", "Ноябрь 2031"]
        {
            assert_eq!(month_in(heading), Some(2031 * 12 + 10), "{heading}");
        }
    }
}
