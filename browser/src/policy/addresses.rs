//! What an address means, and who may open it.

use std::path::Path;

use eref_snapshots::text;
use url::{Host, Url};

use super::{domains::Place, machine};
use crate::{
    Code, Error, Origin, Result,
    config::{Policy, expand_tilde, runs_script},
};

/// The URL that a person means by `written`. Only the shell can mean a local page.
pub(super) fn resolve(written: &str, origin: &Origin) -> Result<Url> {
    let written = written.trim();
    let not_an_address = || {
        Error::usage(
            format!("{} is not an address", text::quote(written, 80)),
            "Give a URL, such as https://example.com",
        )
    };
    // On Windows, `C:\page.html` parses as a URL whose scheme is `c`.
    let is_absolute = Path::new(written).is_absolute();
    match Url::parse(written) {
        Ok(url) if !is_host_and_port(&url) && !is_absolute => return Ok(url),
        Err(_) if written.contains("://") && !written.contains('?') => return Err(not_an_address()),
        _ => {}
    }
    let first_segment = written.split(['/', '?', '#']).next().unwrap_or_default();
    let is_path = is_absolute
        || written.starts_with(['/', '.', '~'])
        || first_segment.ends_with(".html")
        || first_segment.ends_with(".htm");
    match origin {
        Origin::Shell { cwd } => match local_page(written, cwd) {
            Ok(url) => return Ok(url),
            Err(error) if is_path => return Err(error),
            Err(_) => {}
        },
        _ if is_path => return Err(not_for_agents("local files")),
        _ => {}
    }
    with_scheme(written, first_segment).ok_or_else(not_an_address)
}

/// `/orders?page=2` as an address of the site that `page` is on. In the shell, a file of that name comes first.
pub(crate) fn on_site_of(page: &str, written: &str, origin: &Origin) -> Option<Url> {
    let page = Url::parse(page).ok().filter(|page| matches!(page.scheme(), "http" | "https"))?;
    let is_file = matches!(origin, Origin::Shell { .. })
        && [Some(written), written.split(['?', '#']).next()]
            .iter()
            .flatten()
            .any(|it| Path::new(it).is_file());
    page.join(written)
        .ok()
        .filter(|url| written.starts_with('/') && !is_file && url.origin() == page.origin())
}

/// `localhost:3000/x` parses as a URL whose scheme is `localhost`.
fn is_host_and_port(url: &Url) -> bool {
    let port = url.path().split('/').next().unwrap_or_default();
    url.cannot_be_a_base() && !runs_script(url) && port.parse::<u16>().is_ok()
}

fn local_page(written: &str, cwd: &Path) -> Result<Url> {
    let file = |path: &str| {
        let path = cwd.join(expand_tilde(Path::new(path)));
        let real = dunce::canonicalize(&path).and_then(|real| {
            // A folder called `example.com` must not capture the site of that name.
            let is_meant =
                real.is_file() || Path::new(written).is_absolute() || written.starts_with(['/', '.', '~']);
            is_meant.then_some(real).ok_or(std::io::ErrorKind::IsADirectory.into())
        });
        let real = real.map_err(|cause| Error::file(format_args!("open {}", path.display()), &cause))?;
        Url::from_file_path(real).map_err(|()| Error::usage("the path is not absolute", "Give a full path"))
    };
    file(written).or_else(|error| {
        let (path, suffix) = written.split_at(written.find(['?', '#']).ok_or(error.clone())?);
        file(path)?.join(suffix).map_err(|_| error)
    })
}

/// HTTPS for a site's name; HTTP for what is usually a server under development.
fn with_scheme(written: &str, authority: &str) -> Option<Url> {
    let plain = Url::parse(&format!("http://{written}")).ok()?;
    let place = Place::of(&plain)?;
    let has_port = authority.ends_with(&format!(":{}", place.port));
    let secure = match &place.host {
        _ if has_port => place.port == 443,
        Host::Domain(name) if !place.is_loopback() => name.contains('.').then_some(true)?,
        // A lone number is an IPv4 address to the URL parser, and to nobody else.
        Host::Ipv4(_) if authority.matches('.').count() < 3 => return None,
        _ => false,
    };
    if secure { Url::parse(&format!("https://{written}")).ok() } else { Some(plain) }
}

fn not_for_agents(what: &str) -> Error {
    Error::new(Code::PolicyBlocked, format!("{what} are closed to agents"), "Open an http or https address")
}

impl Policy {
    pub(super) fn admit_script(&self, origin: &Origin) -> Result<()> {
        let hint = "Use snapshot, text, click and fill instead";
        if *origin == Origin::Remote && !self.allow_remote_evaluate {
            let message = "the user's machine does not let remote agents run script";
            Err(Error::new(Code::BrowserRemoteEvaluateBlocked, message, hint))
        } else if !self.evaluate {
            Err(Error::new(Code::PolicyBlocked, "running script is turned off (evaluate = false)", hint))
        } else {
            Ok(())
        }
    }

    /// Whether `origin` may send a tab to `url`.
    pub(super) fn admit_destination(&self, origin: &Origin, url: &Url) -> Result<()> {
        if runs_script(url) {
            self.admit_script(origin)?;
        }
        if url.scheme() == "javascript" {
            return Err(Error::new(Code::PolicyBlocked, "a javascript: URL is not a page", "Use evaluate"));
        }
        self.admit_page(origin, url.as_str())
    }

    /// Whether `origin` may read or work a tab or frame that is at `url`.
    pub(super) fn admit_page(&self, origin: &Origin, url: &str) -> Result<()> {
        // A frame has no address until its first document commits.
        if matches!(url, "" | ":") {
            return Ok(());
        }
        if !matches!(origin, Origin::Shell { .. }) {
            match Url::parse(url) {
                Ok(url) if is_web_content(&url) => {}
                Ok(url) if url.scheme() == "file" => return Err(not_for_agents("local files")),
                _ => return Err(not_for_agents("the browser's own pages and other programs' links")),
            }
            let is_listed = |place: &Place| self.allow_domains.iter().any(|rule| rule.names(place));
            let place = Url::parse(url).ok().and_then(|url| Place::of(&url));
            if let Some(place) = place.filter(|place| machine::is_metadata(&place.host) && !is_listed(place))
            {
                let what = format!(
                    "{} is a link-local or cloud metadata address, which is closed to agents",
                    place.host
                );
                return Err(Error::new(Code::PolicyBlocked, what, "The user can name it in allow_domains"));
            }
        }
        self.admit_url(url)
    }
}

fn is_web_content(url: &Url) -> bool {
    match url.scheme() {
        "http" | "https" | "data" | "javascript" => true,
        "about" => matches!(url.path(), "blank" | "srcdoc"),
        "blob" => ["http:", "https:", "null/"].iter().any(|creator| url.path().starts_with(creator)),
        // What a tab shows after a failed load.
        "chrome-error" => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::config::policy;

    fn verdict(rules: &str, origin: &Origin, written: &str) -> String {
        let admitted = resolve(written, origin)
            .and_then(|url| policy(rules).admit_destination(origin, &url).map(|()| url.to_string()));
        admitted.unwrap_or_else(|error| error.code.to_string())
    }

    #[test]
    fn a_bare_host_gets_a_scheme() {
        for (written, expected) in [
            ("example.com/a?next=http://b", "https://example.com/a?next=http://b"),
            ("example.com:443", "https://example.com/"),
            ("example.com:8080/a", "http://example.com:8080/a"),
            (" localhost:3000 ", "http://localhost:3000/"),
            ("app.localhost", "http://app.localhost/"),
            ("127.0.0.1:8000/login", "http://127.0.0.1:8000/login"),
            ("[::1]", "http://[::1]/"),
            ("例子.example", "https://xn--fsqu00a.example/"),
            ("about:blank", "about:blank"),
            ("login", "USAGE"),
            ("42", "USAGE"),
            ("two words", "USAGE"),
            ("http://", "USAGE"),
            ("", "USAGE"),
        ] {
            assert_eq!(verdict("", &Origin::Mcp, written), expected, "{written}");
        }
    }

    #[test]
    fn the_shell_opens_local_pages() {
        let folder = tempfile::tempdir().unwrap();
        let cwd = folder.path().canonicalize().unwrap();
        fs::write(cwd.join("a b.html"), "").unwrap();
        fs::create_dir(cwd.join("example.com")).unwrap();
        let page = format!("file://{}/a%20b.html", cwd.display());
        let shell = Origin::Shell { cwd };
        assert_eq!(verdict("", &shell, "a b.html"), page);
        assert_eq!(verdict("", &shell, "./a b.html?x=1#top"), format!("{page}?x=1#top"));
        assert_eq!(verdict("", &shell, "missing.html"), "FILE_FAILED");
        assert_eq!(verdict("", &shell, "example.com"), "https://example.com/");
    }

    #[test]
    fn agents_get_neither_files_nor_the_browsers_own_pages() {
        for origin in [Origin::Mcp, Origin::Gateway, Origin::Remote] {
            for written in [
                "file:///tmp/a.html",
                " FI\tLE:/tmp/a.html",
                "/tmp/a.html",
                "a.html",
                "chrome://settings",
                "about:version",
                "view-source:http://localhost/",
                "blob:file:///0f3c",
                "filesystem:file:///a",
                "chrome-extension://abc/popup.html",
                "devtools://devtools/",
                "mailto:a@example.com",
            ] {
                assert_eq!(verdict("", &origin, written), "POLICY_BLOCKED", "{written}");
            }
        }
    }

    #[test]
    fn script_in_an_address_counts_as_script() {
        let no_remote_script = "allow_remote_evaluate = false";
        for written in ["javascript:1", "Java\nScript:go()", "data:text/html,<script>go()</script>"] {
            assert_eq!(verdict("evaluate = false", &Origin::Mcp, written), "POLICY_BLOCKED");
            assert_eq!(
                verdict(no_remote_script, &Origin::Remote, written),
                "BROWSER_REMOTE_EVALUATE_BLOCKED"
            );
        }
        assert_eq!(verdict(no_remote_script, &Origin::Mcp, "data:text/html,hi"), "data:text/html,hi");
    }
}
