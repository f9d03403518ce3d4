//! Addresses: which page and site they name, and their secrets. A login form with no method puts its password
//! there, and many a site its keys.

use std::borrow::Cow;

use once_cell::sync::Lazy;
use percent_encoding::percent_decode_str;
use regex::{Captures, Regex};

use crate::{figures::pattern, secrets::is_secret_name};

/// An address without a fragment that only scrolls. One like `#/users/7` or `#id=7` chooses what is shown.
pub(crate) fn route(url: &str) -> &str {
    match url.split_once('#') {
        Some((base, fragment)) if !fragment.contains(['/', '=', '!', '?']) => base,
        _ => url,
    }
}

/// An address as a browser's bar shows it. Escaped letters cost several tokens each; escaped ASCII has a meaning.
pub(crate) fn readable(url: &str) -> Cow<'_, str> {
    static ESCAPED: Lazy<Regex> = Lazy::new(|| pattern("(?:%[89A-Fa-f][0-9A-Fa-f])+"));
    if !url.contains('%') {
        return url.into();
    }
    ESCAPED.replace_all(url, |found: &Captures| {
        let letters = percent_decode_str(&found[0])
            .decode_utf8()
            .ok()
            .filter(|text| text.chars().all(char::is_alphanumeric));
        letters.map_or_else(|| found[0].to_owned(), Cow::into_owned)
    })
}

/// An address from its path on.
pub(crate) fn after_origin(url: &str) -> &str {
    &url[origin(url).len()..]
}

/// An address up to its path.
pub(crate) fn origin(url: &str) -> &str {
    &url[..url.match_indices('/').nth(2).map_or(url.len(), |(at, _)| at)]
}

/// `text` with `***` for each secret of an address in it.
pub fn masked(text: &str) -> Cow<'_, str> {
    replace_values(text, |_, _, is_secret| is_secret.then(|| "***".into()))
}

/// Offers `replace` a password before the host, and then each parameter: its name, its value, and whether
/// that is named like a secret. It works on any text, since refused addresses and errors are logged too.
pub fn replace_values(
    text: &str,
    mut replace: impl FnMut(&str, &str, bool) -> Option<String>,
) -> Cow<'_, str> {
    static USER_INFO: Lazy<Regex> = Lazy::new(|| pattern(r"((?:^|//)[^/:@ ]*:)([^/?# ]+)@"));
    static PARAMETER: Lazy<Regex> = Lazy::new(|| pattern(r#"([?&#;])([^?&#;= "]+)=([^?&#; "]+)"#));
    // A parameter's name is short, so these say more there than on a label.
    static SHORT_NAME: Lazy<Regex> = Lazy::new(|| {
        let alone = "(?:^|[_.-])(?:key|code|auth|sig|signature|pass|pw|jwt|sid|session|ticket)$";
        pattern(&format!(
            "(?i-u)sess(?:ion)?_?id|{alone}|passw|pwd|token|(?:^|[_.-])(?:t?otp|hotp[_.-])|otp$"
        ))
    });
    if !text.contains(['@', '=']) {
        return text.into();
    }
    let text = USER_INFO.replace_all(text, |found: &Captures| {
        let (whole, [user, password]) = found.extract();
        replace("password", password, true).map_or(whole.into(), |password| format!("{user}{password}@"))
    });
    let text = PARAMETER.replace_all(&text, |found: &Captures| {
        let (whole, [start, name, value]) = found.extract();
        replace(name, value, is_secret_name(name) || SHORT_NAME.is_match(name))
            .map_or(whole.into(), |value| format!("{start}{name}={value}"))
    });
    text.into_owned().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_named_like_a_secret_is_masked() {
        assert_eq!(
            masked(
                "http://ada:pw@127.0.0.1/a?keyword=tea&accessToken=x&userPassword=y&otp_code=1&page=2#code=z"
            ),
            "http://ada:***@127.0.0.1/a?keyword=tea&accessToken=***&userPassword=***&otp_code=***&page=2#code=***"
        );
        assert_eq!(
            masked("/?smsOtpCode=1&totp_value=2&passw=3"),
            "/?smsOtpCode=***&totp_value=***&passw=***"
        );
        let plain = "http://127.0.0.1/a?zipcode=200000&q=hotpot&hotpot=1&to=ada@example.com";
        assert_eq!(masked(plain), plain);
    }
}
