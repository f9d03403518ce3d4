//! Telling a page that wants a person: a captcha or a bot check.

use eref_snapshots::{Flags, Page};
use once_cell::sync::Lazy;
use regex::Regex;

/// A demand is a line of its own. A longer text only speaks of such things.
const DEMAND_CHARS: usize = 80;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

pub(crate) fn wants_person(page: &Page) -> bool {
    page.all().any(|at| {
        let node = page.node(at);
        // A link or a table's cell leads to a page about the check, as in a list of search results.
        let is_line =
            matches!(&*node.role, "text" | "heading" | "checkbox" | "button" | "clickable" | "slider");
        let is_framed = node.role == "iframe"
            && page.subtree(at).nth(1).is_some_and(|inside| is_check_frame(page.frame_url(inside)));
        let asks_for_picture = node.is(Flags::TAKES_TEXT) && is_picture_field(&node.name);
        !node.is(Flags::UNSEEN) && (is_framed || asks_for_picture || is_line && is_demand(&node.name))
    })
}

/// The badge of a check that runs unseen asks nothing of anybody.
fn is_check_frame(url: &str) -> bool {
    static CHECK: Lazy<Regex> = Lazy::new(|| pattern("^[^?#]*(?i-u:captcha|turnstile|challenge-platform)"));
    CHECK.is_match(url) && !url.contains("invisible")
}

fn is_picture_field(name: &str) -> bool {
    static FIELD: Lazy<Regex> = Lazy::new(|| pattern("^(?i-u:captcha)[ *:]*$|图[形片]验证码"));
    FIELD.is_match(name)
}

fn is_demand(text: &str) -> bool {
    static DEMAND: Lazy<Regex> = Lazy::new(|| {
        pattern(concat!(
            "(?i-u:^(?:please |press (?:&|and) hold to |let's )?(?:verify(?:ing)?|confirm|prove) (?:that )?you(?: are|'re) (?:a )?(?:human|not a (?:ro)?bot))",
            "|^I(?:['’]m| am) (?:not a robot|human)|(?i-u:^are you a (?:robot|human)|^checking your browser)",
            "|(?i-u:^(?:please )?(?:slide|drag)[ a-z]* to (?:verify|(?:complete|fit|solve) the puzzle))",
            "|(?i-u:^(?:please )?(?:type|enter) the characters (?:you see|in the (?:image|picture)))",
            "|^请?(?:向右|按住)*(?:拖动|滑动|按住).{0,12}(?:拼图|验证|最右)|^请?(?:完成|进行)(?:下列|以下)?(?:安全|人机|真人)(?:身份)?验证",
            "|^(?:请?确认|正在验证)[您你]是否?是?真人|^我不是机器人|^请?(?:在下图)?依次点击",
        ))
    });
    text.chars().nth(DEMAND_CHARS).is_none() && DEMAND.is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_demand_is_told_from_talk_about_one() {
        for demand in [
            "Verify you are human",
            "I’m not a robot",
            "Slide to complete the puzzle",
            "Press & Hold to confirm you are a human (and not a bot).",
            "向右拖动滑块完成拼图",
            "请按住滑块，拖动到最右边",
            "请完成安全验证",
        ] {
            assert!(is_demand(demand), "{demand}");
        }
        for talk in [
            "Why sites ask to verify you are human",
            "Drag to reorder",
            "Verify your email",
            "拖动滑块调整音量",
        ] {
            assert!(!is_demand(talk), "{talk}");
        }
    }

    #[test]
    fn a_check_that_runs_unseen_wants_nobody() {
        assert!(is_check_frame("https://checks.example/recaptcha/api2/anchor?size=normal"));
        assert!(!is_check_frame("https://checks.example/recaptcha/api2/anchor?size=invisible"));
        assert!(!is_check_frame("https://video.example/embed?q=captcha"));
    }
}
