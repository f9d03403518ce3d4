//! Listing, setting and clearing cookies.

use clap::Subcommand;
use eref_snapshots::text;
use url::{Host, Url};

use super::{prelude::*, text::bounded};
use crate::logins::Cookie;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Cookies {
    #[command(flatten)]
    pub which: WhichCookies,
    #[command(subcommand)]
    pub change: Option<CookieChange>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct WhichCookies {
    /// Only the cookies of this name
    pub name: Option<String>,
    /// Those of this domain and its subdomains, instead of the current site's
    #[arg(long)]
    pub domain: Option<String>,
    /// Those of every site
    #[arg(long, conflicts_with = "domain")]
    pub all: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Subcommand)]
#[serde(rename_all = "kebab-case")]
pub enum CookieChange {
    /// Set a cookie, for the current site unless another is named
    Set(NewCookie),
    /// Delete the current site's cookies, or those that are named
    Clear(WhichCookies),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Args)]
pub struct NewCookie {
    /// Its name
    pub name: String,
    /// Its value
    #[arg(allow_hyphen_values = true)]
    pub value: String,
    /// For this address's host
    #[arg(long, conflicts_with = "domain")]
    pub url: Option<String>,
    /// For this host; with a leading dot, also for its subdomains
    #[arg(long)]
    pub domain: Option<String>,
    /// For the pages under this path, instead of /
    #[arg(long)]
    pub path: Option<String>,
    /// When it ends, in seconds since 1970
    #[arg(long, value_name = "SECONDS")]
    pub expires: Option<u64>,
    /// Hide it from the page's scripts
    #[arg(long)]
    pub http_only: bool,
    /// Send it only over HTTPS
    #[arg(long)]
    pub secure: bool,
    /// Whether it goes with requests from other sites
    #[arg(long, value_parser = ["strict", "lax", "none"], ignore_case = true)]
    pub same_site: Option<String>,
}

impl Arguments for Cookies {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        let shown = |verb: &str, which: &WhichCookies| {
            let place = which.all.then(|| "of every site".to_owned()).or(which.domain.clone());
            [verb.to_owned()].into_iter().chain(which.name.clone()).chain(place).map(Operand::Shown).collect()
        };
        match &mut self.change {
            None => shown("list", &self.which),
            Some(CookieChange::Clear(which)) => shown("clear", which),
            Some(CookieChange::Set(new)) => {
                let which =
                    WhichCookies { name: Some(new.name.clone()), domain: new.domain.clone(), all: false };
                let mut operands: Vec<_> = shown("set", &which);
                operands.push(Operand::Secret("cookie", &mut new.value));
                operands.extend(new.url.as_mut().map(Operand::Address));
                operands
            }
        }
    }
}

impl Command for Cookies {
    type Reach = CanBrowse;
    const ABOUT: &str = "List the current site's cookies, or set or clear some";
    const FACTS: Facts =
        Facts { effect: TouchesLogins, needs: Nothing, time: Quick, released: Refused, like: &[] };

    async fn run(asked: &Self, mut act: Act<'_, CanBrowse>) -> Result<Output> {
        let page = act.address().ok().and_then(|address| Url::parse(&address).ok());
        let site = page.as_ref().and_then(Url::host_str);
        let mut cookies = act.cookies().await?;
        match &asked.change {
            None => {
                cookies.retain(|cookie| asked.which.covers(cookie, site));
                let lines: Vec<_> = cookies.iter().map(line).collect();
                let text = if lines.is_empty() { "no cookies".into() } else { lines.join("\n") };
                Ok(Output::text(bounded(&text, "name one, or add --json"), json!({"cookies": cookies})))
            }
            Some(CookieChange::Clear(which)) => {
                if site.is_none() && which.domain.is_none() && !which.all {
                    return Err(no_site("Give --domain, or --all to log out of every site"));
                }
                cookies.retain(|cookie| which.covers(cookie, site));
                let count = cookies.len();
                act.remove_cookies(cookies).await?;
                Ok(Output::text(format!("cleared {}", counted(count, "cookie")), json!({"cleared": count})))
            }
            Some(CookieChange::Set(new)) => {
                let cookie = new.to_cookie(site)?;
                if !act.may_touch(&cookie) {
                    let what = format!("the domain rules forbid {}", text::quote(cookie.host(), 80));
                    return Err(Error::new(Code::PolicyBlocked, what, "Use another site"));
                }
                act.add_logins(&[cookie], Vec::new()).await.map(|()| Output::DONE)
            }
        }
    }
}

impl WhichCookies {
    fn covers(&self, cookie: &Cookie, site: Option<&str>) -> bool {
        let is_there = match &self.domain {
            Some(domain) => cookie.is_under(&in_ascii(domain)),
            None => self.all || site.is_none_or(|site| cookie.goes_to(site)),
        };
        is_there && self.name.as_ref().is_none_or(|name| *name == cookie.name)
    }
}

impl NewCookie {
    fn to_cookie(&self, site: Option<&str>) -> Result<Cookie> {
        let url = self.url.as_deref().and_then(|url| Url::parse(url).ok());
        let domain = url.as_ref().and_then(Url::host_str).or(self.domain.as_deref()).or(site);
        let same_site = self.same_site.as_ref().and_then(|written| {
            ["Strict", "Lax", "None"].into_iter().find(|known| known.eq_ignore_ascii_case(written))
        });
        // The browser would silently drop such a cookie.
        if same_site == Some("None") && !self.secure {
            return Err(Error::usage("a cookie with --same-site none must be secure", "Add --secure"));
        }
        let attributes = [
            ("expires", json!(self.expires)),
            ("httpOnly", json!(self.http_only)),
            ("secure", json!(self.secure)),
            ("sameSite", json!(same_site)),
        ];
        let attributes = attributes.into_iter().filter(|(_, value)| !value.is_null());
        Ok(Cookie {
            name: self.name.clone(),
            value: self.value.clone(),
            domain: in_ascii(domain.ok_or_else(|| no_site("Give --url or --domain"))?),
            path: self.path.clone().unwrap_or("/".into()),
            attributes: attributes.map(|(name, value)| (name.into(), value)).collect(),
        })
    }
}

/// As the browser spells it: in lower case and Punycode.
fn in_ascii(domain: &str) -> String {
    Host::parse(domain).map_or_else(|_| domain.to_owned(), |host| host.to_string())
}

fn no_site(hint: &str) -> Error {
    Error::usage("no site is open", hint)
}

/// `"sid"="f3a9" "shop.example/" httpOnly`. A page chose the first three, so they are quoted.
fn line(cookie: &Cookie) -> String {
    let place = format!("{}{}", cookie.domain, cookie.path);
    let [name, value, place] =
        [&cookie.name, &cookie.value, &place].map(|part| text::quote(part, usize::MAX));
    let flags =
        ["httpOnly", "secure"].into_iter().filter(|flag| cookie.attributes.get(*flag) == Some(&json!(true)));
    flags.fold(format!("{name}={value} {place}"), |line, flag| format!("{line} {flag}"))
}

pub(super) fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}
