//! Keeping sessions' logins apart, and keeping them for their owners.
//!
//! A browser's profile holds the operator's logins. One session of the profile's owner at a time works in the
//! profile itself. Every other session has a context of its own, and takes each site's login from the first of
//! these that has one: what the session stored, what its owner stored, what the operator stored, the profile.
//! Once a session has been to a site, nothing changes that site's login but the session itself.

mod cookie;
pub(crate) mod storage;
mod store;

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fs,
    sync::Arc,
};

use serde_json::Value;
use sha2::{Digest, Sha256};
use tokio::sync::Mutex;
use url::Url;

pub(crate) use self::cookie::Cookie;
use self::store::Login;
pub use self::store::Store;
use crate::{
    Endpoint, Home, Owner, Result,
    driver::{Context, Instance},
};

/// The registrable domain of a host, such as `example.co.uk`. A login's cookies stay within one.
pub fn site_of(host: &str) -> String {
    let host = host.trim_start_matches('.');
    let is_name = matches!(url::Host::parse(host), Ok(url::Host::Domain(_)));
    psl::domain_str(host).filter(|_| is_name).unwrap_or(host).to_owned()
}

/// The site and origin of a web address.
fn place_of(url: &str) -> Option<(String, String)> {
    let url = Url::parse(url).ok().filter(|url| url.scheme().starts_with("http"))?;
    Some((site_of(url.host_str()?), url.origin().ascii_serialization()))
}

/// What a session has done since its logins were last saved.
#[derive(Default)]
pub(crate) struct Visits {
    /// The address of each tab, with its storage if that could be read.
    pub pages: Vec<(String, Option<Value>)>,
    /// The addresses that were sent a form or a query.
    pub sent_to: Vec<String>,
    /// The pages on which a password was entered.
    pub signed_in_at: Vec<String>,
}

/// One session's logins.
pub(crate) struct Logins {
    pub context: Context,
    profile: Context,
    /// Held while the session works in the profile itself.
    lease: Option<Arc<()>>,
    session: Store,
    owner: Store,
    operator: Option<Store>,
    sites: Mutex<BTreeMap<String, Site>>,
}

#[derive(Default)]
struct Site {
    /// As it was last put into the context or saved from it.
    login: Login,
    /// The session has been there.
    is_visited: bool,
    /// The origins whose storage is in the context.
    filled: HashSet<String>,
}

impl Logins {
    pub async fn open(
        instance: &Arc<Instance>,
        home: &Home,
        owner: &Owner,
        session: &str,
        owns_profile: bool,
    ) -> Result<Self> {
        Store::tidy(home, owner);
        let own = Store::of_session(home, owner, session);
        let lease = (owns_profile && own.sites().is_empty()).then(|| instance.lease_profile()).flatten();
        let has_operator = instance.endpoint == Endpoint::Own && !owner.is_user();
        let logins = Self {
            context: instance.context(lease.is_none()).await?,
            profile: instance.context(false).await?,
            lease,
            session: own,
            owner: Store::of_owner(home, owner),
            operator: has_operator.then(|| Store::of_owner(home, &Owner::default())),
            sites: Mutex::default(),
        };
        let holder = owner.folder(home, "profile-session");
        if logins.lease.is_none() {
            logins.fill_all().await?;
        } else if fs::read(&holder).ok().is_none_or(|last| last != session.as_bytes()) {
            // A session that only comes back finds the profile as it left it.
            logins.move_into_profile().await?;
            crate::home::write_private(&holder, session.as_bytes())?;
        }
        Ok(logins)
    }

    /// Call when the session is closed on purpose. Its name then starts afresh, with the owner's latest logins.
    pub fn forget_session(home: &Home, owner: &Owner, session: &str) {
        Store::of_session(home, owner, session).clear();
        let holder = owner.folder(home, "profile-session");
        if fs::read(&holder).is_ok_and(|last| last == session.as_bytes()) {
            let _ = fs::remove_file(holder);
        }
    }

    /// Whether the session works in the profile, and there is nothing to save for it.
    pub fn is_saved_by_browser(&self) -> bool {
        self.lease.is_some() && self.owner.sites().is_empty()
    }

    /// The login that a session should begin with, given the profile's cookies for the site.
    fn choose(&self, site: &str, in_profile: Vec<Cookie>) -> Login {
        let over = |below: Login, stored: Option<Login>| {
            let replaces = fingerprint(&below.cookies);
            match stored {
                Some(mut stored) if stored.is_sign_in => {
                    let is_operators =
                        |it: &Cookie| it.domain == it.host() && !stored.own_hosts.contains(it.host());
                    let own = stored.cookies.iter().filter(|it| !is_operators(it)).cloned();
                    stored.cookies =
                        sorted(own.chain(below.cookies.into_iter().filter(is_operators)).collect());
                    stored
                }
                Some(stored) if stored.replaces == replaces => stored,
                _ => Login { is_sign_in: false, own_hosts: BTreeSet::new(), replaces, ..below },
            }
        };
        let in_profile = Login { cookies: in_profile, ..Login::default() };
        let operators = over(in_profile, self.operator.as_ref().and_then(|operator| operator.read(site)));
        self.session.read(site).unwrap_or_else(|| over(operators, self.owner.read(site)))
    }

    async fn fill_all(&self) -> Result<()> {
        let mut in_profile = by_site(&self.profile).await?;
        let stores = [&self.session, &self.owner].into_iter().chain(&self.operator);
        let names: BTreeSet<_> = stores.flat_map(Store::sites).chain(in_profile.keys().cloned()).collect();
        let (mut sites, mut cookies, mut origins) = (self.sites.lock().await, Vec::new(), Vec::new());
        for name in names {
            let login = self.choose(&name, in_profile.remove(&name).unwrap_or_default());
            cookies.extend(login.cookies.iter().cloned());
            // A link or a redirect can lead to a site unannounced. Only sign-ins are worth a visit up front.
            let storage = if login.is_sign_in { login.storage.clone() } else { BTreeMap::new() };
            let filled = storage.keys().cloned().collect();
            origins.extend(storage);
            sites.insert(name, Site { is_visited: false, login, filled });
        }
        Cookie::store_each(&self.context, &cookies).await?;
        storage::write(&self.context, origins).await
    }

    /// What the owner's other sessions have stored becomes the profile's.
    async fn move_into_profile(&self) -> Result<()> {
        let names = self.owner.sites();
        let mut in_profile = if names.is_empty() { BTreeMap::new() } else { by_site(&self.profile).await? };
        for name in names {
            let before = in_profile.remove(&name).unwrap_or_default();
            let login = self.choose(&name, before.clone());
            self.replace_cookies(before, &login.cookies).await?;
            storage::write(&self.profile, login.storage.into_iter().collect()).await?;
            self.owner.remove(&name);
        }
        Ok(())
    }

    async fn replace_cookies(&self, old: Vec<Cookie>, new: &[Cookie]) -> Result<()> {
        if fingerprint(&old) != fingerprint(new) {
            Cookie::remove(&self.context, old).await?;
            Cookie::store_each(&self.context, new).await?;
        }
        Ok(())
    }

    /// Call before going to `url`. A site that is new to the session gets its login as that is now.
    pub async fn prepare(&self, url: &str) -> Result<()> {
        let Some((name, origin)) = place_of(url).filter(|_| self.lease.is_none()) else { return Ok(()) };
        let mut sites = self.sites.lock().await;
        let site = sites.entry(name.clone()).or_default();
        if !std::mem::replace(&mut site.is_visited, true) {
            let login = self.choose(&name, by_site(&self.profile).await?.remove(&name).unwrap_or_default());
            self.replace_cookies(site.login.cookies.clone(), &login.cookies).await?;
            site.filled.retain(|origin| login.storage.get(origin) == site.login.storage.get(origin));
            site.login = login;
        }
        if !site.filled.contains(&origin)
            && !site.login.storage.contains_key(&origin)
            && !site.login.own_hosts.contains(&host_of(url))
        {
            let inherited = storage::read(&self.profile, &origin).await?;
            site.login.storage.extend((!inherited.is_null()).then(|| (origin.clone(), inherited)));
        }
        let mut due = site.login.storage.clone();
        due.retain(|origin, _| site.filled.insert(origin.clone()));
        site.filled.insert(origin);
        storage::write(&self.context, due.into_iter().collect()).await
    }

    /// Writes each site that has changed.
    pub async fn save(&self, visits: Visits) -> Result<()> {
        let sites_of = |urls: &[String]| -> HashSet<_> {
            urls.iter().filter_map(|url| Some(place_of(url)?.0)).collect()
        };
        let (sent_to, signed_in_at) = (sites_of(&visits.sent_to), sites_of(&visits.signed_in_at));
        if self.lease.is_some() {
            // The profile now has the owner's latest sign-in.
            signed_in_at.iter().for_each(|name| _ = self.owner.remove(name));
            return Ok(());
        }
        let mut sites = self.sites.lock().await;
        let mut cookies = by_site(&self.context).await?;
        let pages: Vec<_> =
            visits.pages.iter().filter_map(|(url, storage)| Some((place_of(url)?, storage))).collect();
        for name in cookies.keys().chain(pages.iter().map(|((name, _), _)| name)) {
            sites.entry(name.clone()).or_default();
        }
        for (name, site) in sites.iter_mut() {
            let mut now = Login { cookies: cookies.remove(name).unwrap_or_default(), ..site.login.clone() };
            for ((_, origin), storage) in pages.iter().filter(|((of, _), _)| of == name) {
                site.is_visited = true;
                match storage {
                    Some(Value::Null) if site.filled.contains(origin) => drop(now.storage.remove(origin)),
                    Some(Value::Null) | None => continue,
                    Some(storage) => drop(now.storage.insert(origin.clone(), storage.clone())),
                }
                site.filled.insert(origin.clone());
            }
            let has_changed = fingerprint(&now.cookies) != fingerprint(&site.login.cookies)
                || now.storage != site.login.storage;
            let signs_in = signed_in_at.contains(name) || (has_changed && sent_to.contains(name));
            let is_renewed = now.cookies.iter().zip(&site.login.cookies).any(|(now, was)| now.outlasts(was));
            if !(has_changed || signs_in || is_renewed) {
                continue;
            }
            now.is_sign_in |= signs_in;
            if now.is_sign_in {
                let (is, was) = (&now.cookies, &site.login.cookies);
                let changed =
                    is.iter().filter(|it| !was.contains(it)).chain(was.iter().filter(|it| !is.contains(it)));
                let addresses = visits.signed_in_at.iter().chain(&visits.sent_to).map(|url| host_of(url));
                let hosts = changed
                    .map(|cookie| cookie.host().to_owned())
                    .chain(addresses.filter(|host| site_of(host) == *name));
                now.own_hosts.extend(hosts.collect::<Vec<_>>());
            }
            if now.replaces.is_empty() {
                now.replaces = fingerprint(&[]);
            }
            self.session.write(name, &now)?;
            // Another session of the owner may have signed in since, which a mere visit must not undo.
            if signs_in
                || self
                    .owner
                    .read(name)
                    .is_none_or(|stored| stored.is_same_sign_in(&site.login) || !stored.is_sign_in)
            {
                self.owner.write(name, &now)?;
            }
            (site.login, site.is_visited) = (now, true);
        }
        Ok(())
    }
}

async fn by_site(context: &Context) -> Result<BTreeMap<String, Vec<Cookie>>> {
    let mut sites = BTreeMap::<_, Vec<_>>::new();
    for cookie in sorted(Cookie::all(context).await?) {
        sites.entry(site_of(&cookie.domain)).or_default().push(cookie);
    }
    Ok(sites)
}

fn sorted(mut cookies: Vec<Cookie>) -> Vec<Cookie> {
    cookies.sort_by(|a, b| (&a.domain, &a.path, &a.name).cmp(&(&b.domain, &b.path, &b.name)));
    cookies
}

fn host_of(url: &str) -> String {
    Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or_default()
}

impl Login {
    fn is_same_sign_in(&self, other: &Self) -> bool {
        let own = |login: &Self| {
            login.cookies.iter().filter(|it| login.own_hosts.contains(it.host())).cloned().collect::<Vec<_>>()
        };
        fingerprint(&own(self)) == fingerprint(&own(other))
            && self.own_hosts.iter().all(|host| other.own_hosts.contains(host))
    }
}

/// Equal for cookies that make a site take the browser for the same person.
fn fingerprint(cookies: &[Cookie]) -> String {
    let said: Vec<_> = cookies.iter().map(|it| (&it.domain, &it.path, &it.name, &it.value)).collect();
    format!("{:.32x}", Sha256::digest(format!("{said:?}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_is_as_far_as_a_cookie_can_reach() {
        let sites = [".shop.example.co.uk", "ada.github.io", "127.0.0.1", "[::1]", "localhost"].map(site_of);
        assert_eq!(sites, ["example.co.uk", "ada.github.io", "127.0.0.1", "[::1]", "localhost"]);
    }
}
