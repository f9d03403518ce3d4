//! Windows as the operating system sees them: opening, raising and hiding.

use std::time::Duration;

use eref_snapshots::text;
use serde_json::{Value, json};
use tokio::{sync::Mutex, time::sleep};

use super::Run;
use crate::{
    Code, Endpoint, Error, Result,
    driver::{Context, string},
    tab::Tab,
};

const OPENING_TIME: Duration = Duration::from_secs(15);
/// How often, and how far apart, to look whether the window manager has done as asked.
const LOOKS: u32 = 20;
const LOOK_EVERY: Duration = Duration::from_millis(50);
/// Where a window goes if nothing can minimise it.
const OFF_SCREEN: i64 = -20_000;

/// Makes sure that the session's browser can show a window. A headless one cannot gain a screen, so
/// eref's own starts again, and with `reload` returns to the pages that were open.
pub(super) async fn provide(run: &mut Run<'_>, reload: bool) -> Result<()> {
    if run.session.choice.endpoint != Endpoint::Own {
        let hint = "`handover REASON` gives a link at which a person can work the tab";
        let headless = Error::new(Code::NoDisplay, "this session's browser is headless", hint);
        return run.context().await?.instance.has_desktop().await?.then_some(()).ok_or(headless);
    }
    let session = &mut *run.session;
    if session.tabs.iter().any(|tab| tab.context.instance.headed) {
        return Ok(());
    }
    if let Some(context) = &session.context {
        let pages: Vec<_> = session.tabs.iter().map(|tab| tab.page.as_str()).collect();
        context.instance.check_may_show(&pages)?;
    }
    session.save_logins(true).await?;
    // Nothing keeps an isolated session's cookies.
    let cookies = match session.context.as_ref().filter(|_| session.choice.isolated) {
        Some(context) => Some(context.call("cookies", json!({"urls": []})).await?),
        None => None,
    };
    let current = session.position(session.current);
    let urls: Vec<_> = session.tabs.iter().map(Tab::url).collect();
    session.lost = session.tab().ok().map(Tab::url);
    for tab in std::mem::take(&mut session.tabs) {
        tab.close().await;
    }
    session.context = None;
    session.refs.forget();

    let before = std::mem::replace(&mut session.choice.headed, true);
    let context = run.context().await.inspect_err(|_| run.session.choice.headed = before)?;
    if let Some(cookies) = cookies {
        context.call("addCookies", cookies).await?;
    }
    if !urls.is_empty() {
        let note = "note: the browser restarted to show a window; logins are kept, but not what was typed";
        run.session.news.push(note.into());
    }
    reopen(run, &urls, current, reload).await
}

/// Without `reload` the current tab is left blank, as it is about to go elsewhere.
async fn reopen(run: &mut Run<'_>, urls: &[String], current: Option<usize>, reload: bool) -> Result<()> {
    for (number, url) in (1..).zip(urls) {
        let is_wanted = (reload || Some(number) != current) && run.admit_page(url).await.is_ok();
        if let Err(error) = run.go_in_new_tab(is_wanted.then_some(url)).await {
            if run.session.tabs.len() < number {
                return Err(error);
            }
            run.session.news.push(format!("note: {} did not load again", text::clip(url, 100)));
        }
    }
    if let Some(id) = current.and_then(|number| run.session.tabs.get(number - 1)).map(|tab| tab.id) {
        run.session.make_current(id);
    }
    Ok(())
}

/// A tab in the window of `beside`, or else in a window of its own.
pub(super) async fn open_tab(context: &Context, beside: Option<&Tab>, opening: &Mutex<()>) -> Result<Tab> {
    let instance = &context.instance;
    // A context of the session's own begins with a window to itself.
    if instance.endpoint != Endpoint::Own || (context.is_isolated() && beside.is_none()) {
        return Tab::open(context).await;
    }
    let _opening = opening.lock().await;
    // Only the tab that the browser starts with is free to take. Any later one that no session holds is a person's.
    if !context.is_isolated() && instance.take_first_window() {
        return Tab::open(context).await;
    }
    // Without a screen each tab gets a window, since one behind another is drawn only once a second.
    if let Some(beside) = beside.filter(|_| instance.headed) {
        // Chromium puts a new tab in the window that was last in front, which a person can change.
        beside.cdp.send_past_dialogs("Page.bringToFront", json!({})).await?;
        let tab = create(context, Some(beside), false).await?;
        if window_of(&tab).await?["windowId"] == window_of(beside).await?["windowId"] {
            return Ok(tab);
        }
        tab.close().await;
    }
    create(context, beside, true).await
}

async fn create(context: &Context, beside: Option<&Tab>, new_window: bool) -> Result<Tab> {
    let mut wish = json!({"url": "about:blank", "newWindow": new_window});
    if let Some(beside) = beside.filter(|_| context.is_isolated()) {
        let mut info = beside.cdp.send_past_dialogs("Target.getTargetInfo", json!({})).await?;
        wish["browserContextId"] = info["targetInfo"]["browserContextId"].take();
    }
    let created = context.instance.cdp().await?.send("Target.createTarget", wish).await?;
    let found = Tab::find(context, &string(&created["targetId"]), OPENING_TIME).await?;
    let mut tab =
        found.ok_or(Error::new(Code::BrowserFailed, "the new window did not appear", "Try again"))?;
    tab.is_own = true;
    Ok(tab)
}

pub(super) async fn raise(tabs: &[Tab], current: &Tab) -> Result<()> {
    for tab in tabs.iter().filter(|tab| tab.context.instance.endpoint == Endpoint::Own) {
        let window = window_of(tab).await?;
        if is_minimised(&window) {
            set_bounds(tab, &window, json!({"windowState": "normal"})).await?;
        }
        if is_off_screen(&window) {
            set_bounds(tab, &window, json!({"left": 0, "top": 0})).await?;
        }
    }
    current.cdp.send_past_dialogs("Page.bringToFront", json!({})).await.map(drop)
}

pub(super) async fn hide(tabs: &[Tab]) -> Result<()> {
    if tabs.iter().any(|tab| tab.context.instance.endpoint != Endpoint::Own) {
        let what = "this window is not eref's, and may hold other people's tabs";
        return Err(Error::new(Code::Unsupported, what, "Leave it as it is, or `close` the session"));
    }
    'tabs: for tab in tabs.iter().filter(|tab| tab.context.instance.headed) {
        let window = window_of(tab).await?;
        if is_minimised(&window) || is_off_screen(&window) {
            continue;
        }
        if window["bounds"]["windowState"] == "fullscreen" {
            set_bounds(tab, &window, json!({"windowState": "normal"})).await?;
        }
        set_bounds(tab, &window, json!({"windowState": "minimized"})).await?;
        for _ in 0..LOOKS {
            if is_minimised(&window_of(tab).await?) {
                continue 'tabs;
            }
            sleep(LOOK_EVERY).await;
        }
        set_bounds(tab, &window, json!({"left": OFF_SCREEN, "top": OFF_SCREEN})).await?;
    }
    Ok(())
}

async fn window_of(tab: &Tab) -> Result<Value> {
    tab.cdp.send_past_dialogs("Browser.getWindowForTarget", json!({})).await
}

async fn set_bounds(tab: &Tab, window: &Value, bounds: Value) -> Result<()> {
    let change = json!({"windowId": window["windowId"], "bounds": bounds});
    tab.cdp.send_past_dialogs("Browser.setWindowBounds", change).await.map(drop)
}

fn is_minimised(window: &Value) -> bool {
    window["bounds"]["windowState"] == "minimized"
}

fn is_off_screen(window: &Value) -> bool {
    window["bounds"]["left"].as_i64().is_some_and(|left| left <= OFF_SCREEN / 2)
}
