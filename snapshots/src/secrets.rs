//! The one definition of what is secret: whatever is named like one. Fields, addresses and the log all go by it.

use once_cell::sync::Lazy;
use regex::Regex;

use crate::figures::pattern;

pub const MASK: &str = "***";

/// Matches a name whose words are parted, in any case. The page's copy is made from this, so it must suit JavaScript.
pub const SECRET_NAME: &str = concat!(
    "pass(?:word|wd|phrase|code)|secret|token(?:$|[^a-z])|credential|authorization|(?:api|access|private).?key",
    "|(?:^|[^a-z])(?:pwd|t?otp|pin|cv[vc]2?|2fa|mfa)(?:$|[^a-z])",
    "|(?:one.?time|verification|security|sms|auth[a-z]*).?code|(?:card|(?:^|[^a-z])cc).?(?:num|no(?:$|[^a-z]))",
    "|密码|密钥|口令|令牌|验证码|校验码|动态码|安全码|卡号",
);

pub fn is_secret_name(name: &str) -> bool {
    static NAMED: Lazy<Regex> = Lazy::new(|| pattern(SECRET_NAME));
    static HUMP: Lazy<Regex> = Lazy::new(|| pattern("([a-z])([A-Z])"));
    NAMED.is_match(&HUMP.replace_all(name, "$1 $2").to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::is_secret_name;

    #[test]
    fn secrets_go_by_their_names() {
        for name in
            ["Password", "API token", "access_token", "apiKey", "Card number", "短信验证码", "userPin"]
        {
            assert!(is_secret_name(name), "{name}");
        }
        for name in ["Order number", "Max tokens", "Shipping", "Account number", "Keyword"] {
            assert!(!is_secret_name(name), "{name}");
        }
    }
}
