//! Waiting for what an action set off: a navigation, requests, short timers, a popup, the DOM.

use std::time::{Duration, Instant};

use futures_util::future::OptionFuture;
use tokio::time::timeout;

use super::{Activity, Delivery, Exchange, Frame, Tab, activity::Load};
use crate::{Code, Error, Result, driver::MainWorld};

const REQUEST_TO_START: Duration = Duration::from_millis(500);
/// A script that blocks parsing for longer than this does not keep the agent from what is there.
const PARSE_TIME: Duration = Duration::from_secs(8);
/// Images and fonts still move things about, but are not worth a long wait.
const LOAD_TIME: Duration = Duration::from_secs(1);
const REQUESTS_TIME: Duration = Duration::from_millis(2500);
const POPUP_TIME: Duration = Duration::from_secs(5);
/// A frame that may run no script has no timers, and so never reports quiet.
const QUIET_TIME: Duration = Duration::from_millis(2500);
/// Each round is one request that another's answer started.
const ROUNDS: usize = 5;

/// A tab's state just before an action.
#[derive(Clone, Default)]
pub(crate) struct Checkpoint {
    pub documents: u64,
    pub(super) requests: u64,
    popups_asked: u64,
    /// What was already open then is the page's own polling, whenever it asks again.
    polled: Vec<String>,
}

impl Checkpoint {
    fn awaited<'a>(&'a self, activity: &'a Activity) -> impl Iterator<Item = &'a Exchange> {
        let started =
            activity.traffic.exchanges.iter().rev().take_while(|exchange| exchange.serial > self.requests);
        started.filter(|exchange| {
            exchange.is_content()
                && exchange.is_awaited()
                && !self.polled.iter().any(|path| path == exchange.path())
        })
    }
}

impl Frame {
    /// Call before the input. `hovering` counts timers that the pointer's movement starts too.
    pub async fn watch_timers(&self, hovering: bool) {
        self.run_main(MainWorld::Timers, if hovering { "'hover'" } else { "'input'" }).await;
    }

    /// Call before a scroll that may make a feed load more.
    pub async fn watch_feed(&self) {
        self.run_main(MainWorld::Timers, "'feed'").await;
    }

    /// There is no time limit but the step's: however busy the page is, only the guard knows what arrived.
    async fn last_delivery(&self) -> Result<Delivery> {
        match self.delivery().await {
            // The document went away, which only input that arrived can have caused.
            Err(error) if error.code == Code::BrowserFailed => Ok(Delivery::Done),
            delivery => delivery,
        }
    }

    /// Waits for those timers, and tells whether there were any.
    pub async fn await_timers(&self) -> bool {
        self.evaluate_main(format!("window[Symbol.for('{}')]?.()", self.channel()), false).await == true
    }
}

impl Tab {
    pub fn checkpoint(&self) -> Checkpoint {
        let mut activity = self.activity();
        activity.refusal = None;
        let open = activity.traffic.exchanges.iter().filter(|exchange| exchange.is_open && !exchange.is_page);
        Checkpoint {
            documents: activity.documents,
            requests: activity.traffic.started,
            popups_asked: activity.popups_asked,
            polled: open.map(|exchange| exchange.path().to_owned()).collect(),
        }
    }

    /// Waits until the page has done what it was going to. Returns the delivery of the guard in `frame`.
    pub async fn settle(&self, before: &Checkpoint, mut frame: Option<Frame>) -> Result<Delivery> {
        let (mut delivery, mut was_busy) = (None, false);
        let mut requests_until = Instant::now() + REQUESTS_TIME;
        for _ in 0..ROUNDS {
            if frame.is_none() && self.activity().load != Load::Done {
                self.await_load().await?;
                requests_until = Instant::now() + REQUESTS_TIME;
            }
            let (documents, ended) = {
                let activity = self.activity();
                (activity.documents, activity.traffic.ended)
            };
            let guarded = frame.take();
            let ask = OptionFuture::from(guarded.as_ref().map(Frame::last_delivery));
            let (answer, had_timers) = tokio::join!(biased; ask, self.quiet(guarded.clone()));
            delivery = delivery.or(answer.transpose()?);
            let had_timers = had_timers?;
            if delivery == Some(Delivery::Blocked) {
                break;
            }
            let is_busy = {
                let activity = self.activity();
                let answered = activity.traffic.ended != ended && activity.traffic.started != before.requests;
                activity.load < Load::Parsed || activity.documents != documents || answered
            };
            if !(self.await_requests(before, requests_until).await? || is_busy || had_timers)
                || (was_busy && self.activity().is_busy)
            {
                break;
            }
            was_busy = self.activity().is_busy;
        }
        self.await_popup(before).await?;
        Ok(delivery.unwrap_or(Delivery::Done))
    }

    /// Waits for the DOM and the timers. True if that may have set off more.
    async fn quiet(&self, frame: Option<Frame>) -> Result<bool> {
        let wait = async {
            let frame = match frame {
                Some(frame) => frame,
                None => self.top_frame().await?,
            };
            let (downloads, had_timers) = tokio::join!(biased; frame.settle(), frame.await_timers());
            Ok::<_, Error>((downloads?, had_timers))
        };
        let waited = timeout(QUIET_TIME, wait).await;
        self.activity().is_busy = waited.is_err();
        match waited {
            Ok(Ok((downloads, had_timers))) => {
                if downloads {
                    self.until(REQUESTS_TIME, |activity| !activity.downloads_begun.is_empty()).await?;
                }
                Ok(had_timers)
            }
            Ok(Err(error)) if error.code != Code::BrowserFailed => Err(error),
            // The document went away, or is too busy to answer.
            _ => Ok(true),
        }
    }

    pub(super) async fn await_load(&self) -> Result<()> {
        if !self.until(REQUEST_TO_START, |activity| activity.load != Load::Requested).await? {
            self.activity().load = Load::Done;
        }
        self.until(Duration::from_secs(3600), |activity| activity.load != Load::Started).await?;
        if self.until(PARSE_TIME, |activity| activity.load != Load::Committed).await? {
            self.until(LOAD_TIME, |activity| activity.load != Load::Parsed).await?;
        }
        let mut activity = self.activity();
        // What has not loaded by now must not hold up each later action as well.
        if activity.load >= Load::Committed {
            activity.load = Load::Done;
        }
        Ok(())
    }

    /// For a tab whose loading began before eref was listening to it.
    pub async fn await_parsed(&self) -> Result<()> {
        let parsed = async { self.top_frame().await?.parsed().await };
        // Failing, the document was replaced by one whose loading eref does see.
        let _ = timeout(PARSE_TIME, parsed).await;
        self.settle(
            &Checkpoint { popups_asked: self.checkpoint().popups_asked, ..Checkpoint::default() },
            None,
        )
        .await
        .map(drop)
    }

    /// Whether there were any to wait for, and they ended in time.
    async fn await_requests(&self, before: &Checkpoint, until: Instant) -> Result<bool> {
        let is_idle = |activity: &Activity| before.awaited(activity).next().is_none();
        if is_idle(&self.activity()) {
            return Ok(false);
        }
        while Instant::now() < until {
            // A stream stops counting by time alone, with no event to tell of it.
            if self.until(Duration::from_millis(100), is_idle).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn await_popup(&self, before: &Checkpoint) -> Result<()> {
        let is_due =
            |activity: &Activity| activity.popups_asked != before.popups_asked && activity.refusal.is_none();
        if !is_due(&self.activity()) {
            return Ok(());
        }
        let has_popup = || {
            self.link()
                .objects()
                .pages
                .iter()
                .any(|page| !page.claimed && page.opener.as_ref() == Some(&self.page))
        };
        let has_download =
            || self.link().objects().page(&self.page).is_some_and(|page| !page.downloads.is_empty());
        let arrived = self.link().until(|link| {
            link.obstacle(&self.page).map(Err).or((has_popup() || has_download()).then_some(Ok(())))
        });
        timeout(POPUP_TIME, arrived).await.unwrap_or(Ok(()))
    }

    /// How many requests that began after `before` are still open, not counting polls.
    pub fn pending_requests(&self, before: &Checkpoint) -> usize {
        let activity = self.activity();
        before.awaited(&activity).filter(|exchange| !activity.traffic.is_poll(exchange)).count()
    }

    /// Fails if a page that the tab was sent to after `before` was refused or could not be loaded.
    pub fn check_navigation(&self, before: &Checkpoint) -> Result<()> {
        let mut activity = self.activity();
        activity.refusal.take().map_or(Ok(()), Err)?;
        let mut pages =
            activity.traffic.exchanges.iter().filter(|it| it.is_page && it.serial > before.requests);
        let Some(last @ Exchange { url, failure: Some(failure), .. }) = pages.next_back() else {
            return Ok(());
        };
        self.context.instance.enforcer.admit_url(url)?;
        let failed = cannot_load(url, failure);
        let (what, hint) = match failure.as_str() {
            // A download or an empty answer aborts its navigation, and leaves the page as it was.
            "ERR_ABORTED" => return Ok(()),
            "ERR_CACHE_MISS" => return Err(super::would_resend()),
            _ if pages.any(|hop| hop.is_sending() && hop.is_in_redirects_of(last)) => {
                ("the form was sent, but the page after it did not come", "Do not send it again")
            }
            _ if last.is_sending() && (last.is_unanswered() || last.status.is_some()) => (
                "the form may have been sent, but no page came back",
                "Look at the site before you send it again",
            ),
            _ => return Err(failed),
        };
        Err(Error::new(Code::NavigationFailed, format!("{what}: {}", failed.message), hint))
    }

    /// A line for each of the page's own requests since `before` that sent something and got no answer.
    pub fn unanswered_requests(&self, before: &Checkpoint) -> Vec<String> {
        let activity = self.activity();
        let site = activity.url.split('/').take(3).collect::<Vec<_>>().join("/");
        let lost = activity.traffic.exchanges.iter().filter(|it| {
            let is_cancelled = it.failure.as_deref() == Some("ERR_ABORTED");
            it.serial > before.requests
                && !it.is_page
                && it.is_sending()
                && it.is_unanswered()
                && !is_cancelled
        });
        let paths = lost.filter_map(|it| Some((&it.method, it.path().strip_prefix(&site)?)));
        let line = |(method, path)| {
            let path = eref_snapshots::text::quote(path, 60);
            format!("note: {method} {path} got no answer, and may have reached the site")
        };
        paths.map(line).take(3).collect()
    }

    /// Whether the tab was last sent to its page with a form.
    pub fn shows_answer_to_form(&self) -> bool {
        let activity = self.activity();
        let shown = |it: &&Exchange| it.is_page && it.failure.as_deref() != Some("ERR_ABORTED");
        activity
            .traffic
            .exchanges
            .iter()
            .rfind(shown)
            .is_some_and(|it| it.is_sending() && activity.url.starts_with(&it.url))
    }
}

pub(crate) fn cannot_load(url: &str, failure: &str) -> Error {
    let code = failure.trim_start_matches("net::");
    let (cause, hint) = match code {
        "ERR_SOCKS_CONNECTION_FAILED" => (
            "the host cannot be reached",
            "Check the address, that the site is up, and any proxy in config.toml",
        ),
        "ERR_INVALID_AUTH_CREDENTIALS" => (
            "the site or the proxy wants a password, and has not had the right one",
            "Write it as USER:PASSWORD@ before the host: in the address, or in http_credentials or proxy under \
             [browser] in config.toml",
        ),
        "ERR_INTERNET_DISCONNECTED" => (code, "Check the network, or run `emulate --offline off`"),
        _ if code.starts_with("ERR_CERT_") => (
            code,
            "If the user trusts this site, set ignore_https_errors = true under [browser] in config.toml",
        ),
        _ if code.contains("PROXY") || code.contains("TUNNEL") => {
            (code, "Check the address, and proxy under [browser] in config.toml")
        }
        _ => (code, "Check the address, and that the site is up"),
    };
    let what = format!("cannot load {}: {cause}", eref_snapshots::text::clip(url, 200));
    Error::new(Code::NavigationFailed, what, hint)
}
