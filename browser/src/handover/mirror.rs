//! Keeping a link's view up to date with its tab, and with any popup that the tab opens.

use std::{sync::Arc, time::Duration};

use serde_json::{Value, json};
use tokio::time::{sleep_until, timeout};

use super::{
    Ending,
    visit::{Front, Visit},
};
use crate::{
    Result,
    driver::{Cdp, Link, string},
};

const JPEG_QUALITY: u8 = 75;
/// The longest side of a picture, which bounds what a phone must download for each.
const PICTURE_SIDE: u32 = 1920;
/// A page that has not changed for this long has come to rest.
const REST_TIME: Duration = Duration::from_millis(400);

/// Runs for as long as the link works.
pub(super) async fn run(visit: Arc<Visit>, page: String) {
    tokio::select! {
        _ = visit.outcome.wait() => {}
        () = sleep_until(visit.lapses) => visit.outcome.set(Ending::Lapsed),
        () = follow(&visit, page) => visit.outcome.set(Ending::Closed),
    }
    leave_front(&visit);
}

/// Ends when the tab and all its popups have closed.
async fn follow(visit: &Arc<Visit>, page: String) {
    let (link, mut family) = (&visit.context.instance.link, vec![page]);
    while let Some(now) = newest(link, &mut family) {
        let (page, dialog) = now.clone();
        let is_popup = page != family[0];
        let showing = async {
            let _ = visit.visitor.subscribe().wait_for(Option::is_some).await;
            visit.change_view(|view| (view.is_popup, view.dialog) = (is_popup, dialog));
            // A page that cannot be shown is closing, and the next one takes its place.
            let _ = show(visit, page).await;
            std::future::pending::<()>().await
        };
        tokio::select! {
            () = link.until(|link| (newest(link, &mut family).as_ref() != Some(&now)).then_some(())) => {}
            () = showing => {}
        }
    }
}

/// The youngest living page of `family`, with its dialog. The popups of the family join it.
fn newest(link: &Link, family: &mut Vec<String>) -> Option<(String, Option<[String; 2]>)> {
    let objects = link.objects();
    for page in &objects.pages {
        if page.opener.as_ref().is_some_and(|opener| family.contains(opener)) && !family.contains(&page.guid)
        {
            family.push(page.guid.clone());
        }
    }
    let is_alive = |page: &&String| !link.is_closed() && objects.page(page).is_some_and(|page| !page.crashed);
    let page = family.iter().rfind(is_alive)?;
    Some((page.clone(), objects.dialog(page).map(|dialog| [dialog.kind.clone(), dialog.message.clone()])))
}

async fn show(visit: &Arc<Visit>, page: String) -> Result<()> {
    let known = visit.front.lock().clone().filter(|front| front.page == page);
    let cdp = match known {
        Some(front) => front.cdp,
        None => attach(visit, page).await?,
    };
    let wish = json!({"format": "jpeg", "quality": JPEG_QUALITY, "maxWidth": PICTURE_SIDE, "maxHeight": PICTURE_SIDE});
    let mut changes = visit.view.subscribe();
    loop {
        // The browser drops pictures that it cannot send in time, the last one too. A new start sends one.
        let _ = cdp.send_past_dialogs("Page.stopScreencast", json!({})).await;
        let has_started = cdp.send_past_dialogs("Page.startScreencast", wish.clone()).await.is_ok();
        if has_started {
            let _ = changes.changed().await;
        }
        while timeout(REST_TIME, changes.changed()).await.is_ok() {}
    }
}

async fn attach(visit: &Arc<Visit>, page: String) -> Result<Cdp> {
    leave_front(visit);
    let cdp = Cdp::for_page(&visit.context.instance.link, &visit.context.guid, &page, None).await?;
    *visit.front.lock() = Some(Front { page, cdp: cdp.clone() });
    let info = cdp.send_past_dialogs("Target.getTargetInfo", json!({})).await?["targetInfo"].take();
    let target = string(&info["targetId"]);
    visit.targets.lock().push(target.clone());
    // The picture of one site must never stand under the address of another.
    visit.change_view(|view| (view.url, view.picture) = (string(&info["url"]), String::new()));
    let (watched, session) = (visit.clone(), cdp.clone());
    cdp.listen(move |event, params| on_event(&watched, &session, &target, event, params));
    cdp.post("Page.enable", json!({}));
    cdp.post("Page.bringToFront", json!({}));
    // A page may have loaded before its events were turned on.
    let (watched, session) = (visit.clone(), cdp.clone());
    tokio::spawn(async move {
        if let Ok(tree) = session.send_past_dialogs("Page.getFrameTree", json!({})).await {
            watched.change_view(|view| view.url = string(&tree["frameTree"]["frame"]["url"]));
        }
    });
    Ok(cdp)
}

fn on_event(visit: &Visit, cdp: &Cdp, main_frame: &str, event: &str, params: &Value) {
    match event {
        "Page.screencastFrame" => {
            cdp.post("Page.screencastFrameAck", json!({"sessionId": params["sessionId"]}));
            let number = |name: &str| params["metadata"][name].as_f64().unwrap_or(1.0);
            let size = ["deviceWidth", "deviceHeight"].map(|side| number(side) / number("pageScaleFactor"));
            visit.change_view(|view| (view.picture, view.size) = (string(&params["data"]), size));
        }
        "Page.frameNavigated" if params["frame"]["id"] == main_frame => {
            visit.change_view(|view| view.url = string(&params["frame"]["url"]));
        }
        "Page.navigatedWithinDocument" if params["frameId"] == main_frame => {
            visit.change_view(|view| view.url = string(&params["url"]));
        }
        _ => {}
    }
}

fn leave_front(visit: &Visit) {
    if let Some(front) = visit.front.lock().take() {
        front.cdp.detach();
    }
}
