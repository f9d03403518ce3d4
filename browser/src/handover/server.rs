//! The loopback server behind the links. It speaks plain HTTP, so that a gateway can pass it on under its own login.

use std::{collections::HashMap, net::Ipv4Addr, sync::Arc, time::Duration};

use axum::{
    Router,
    body::Bytes,
    extract::{Path, State},
    http::{HeaderMap, HeaderValue, StatusCode, header},
    middleware::map_response,
    response::{Html, IntoResponse, Response},
    routing::{get, post},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use once_cell::sync::Lazy;
use parking_lot::Mutex;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::{
    net::TcpListener,
    sync::OnceCell,
    time::{Instant, timeout},
};

use super::{
    Turn,
    input::{self, Input},
    mirror,
    visit::Visit,
};
use crate::{Code, Error, Result, tab::Tab};

/// A request for the next view is answered after this long at the latest, before any proxy gives it up.
const POLL_TIME: Duration = Duration::from_secs(10);
/// A page that hangs must not keep the person from pressing Cancel.
const INPUT_TIME: Duration = Duration::from_secs(5);

const STYLE: &str = include_str!("viewer/style.css");
const SCRIPT: &str = concat!(
    include_str!("viewer/words.js"),
    include_str!("viewer/link.js"),
    include_str!("viewer/screen.js")
);
const GONE: &str = "This link no longer works. Ask for a new one.\n此链接已失效，请重新获取。\n";

/// The links that work, by their tokens.
type Visits = Arc<Mutex<HashMap<String, Arc<Visit>>>>;

/// It listens from the first link on.
#[derive(Default)]
pub(crate) struct Server {
    visits: Visits,
    port: OnceCell<u16>,
}

impl Server {
    pub async fn port(&self) -> Result<u16> {
        let listen = async || {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
            let port = listener.local_addr()?.port();
            let routes = Router::new()
                .route("/eref/handover/{token}", get(page))
                .route("/eref/live/{token}", post(act))
                .route("/eref/live/{token}/{seen}", get(next_view))
                .layer(map_response(keep_private))
                .with_state(self.visits.clone());
            tokio::spawn(axum::serve(listener, routes).into_future());
            Ok(port)
        };
        self.port.get_or_try_init(listen).await.copied().map_err(|cause: std::io::Error| {
            Error::new(Code::ConnectionFailed, format!("cannot listen on loopback: {cause}"), "Try again")
        })
    }

    /// A turn in `tab`, and the path of its link.
    pub fn offer(&self, tab: &Tab, reason: &str, lifetime: Duration) -> Result<(Turn, String)> {
        let random =
            || getrandom::u64().map_err(|cause| Error::new(Code::Internal, cause.to_string(), "Try again"));
        let token = format!("{:016x}{:016x}", random()?, random()?);
        let visit = Arc::new(Visit::new(reason, lifetime, &tab.context, &tab.target));
        self.visits.lock().insert(token.clone(), visit.clone());
        let (path, visits) = (format!("/eref/handover/{token}"), self.visits.clone());
        let mirroring = mirror::run(visit.clone(), tab.page.clone());
        tokio::spawn(async move {
            mirroring.await;
            visits.lock().remove(&token);
        });
        Ok((Turn { outcome: visit.outcome.clone(), visit: Some(visit) }, path))
    }

    /// Whether `url` is a link that works, under whichever host.
    pub fn is_link(&self, url: &str) -> bool {
        self.visits.lock().keys().any(|token| url.contains(token))
    }

    /// The browser's ids of the tabs that people have.
    pub fn tabs(&self) -> Vec<String> {
        let visits = self.visits.lock();
        let open = visits.values().filter(|visit| visit.outcome.get().is_none());
        open.flat_map(|visit| visit.targets.lock().clone()).collect()
    }
}

fn find(visits: &Visits, token: &str) -> Result<Arc<Visit>, StatusCode> {
    visits
        .lock()
        .get(token)
        .filter(|visit| visit.outcome.get().is_none())
        .cloned()
        .ok_or(StatusCode::NOT_FOUND)
}

fn find_own(visits: &Visits, token: &str, headers: &HeaderMap) -> Result<Arc<Visit>, StatusCode> {
    let visit = find(visits, token)?;
    let visitor =
        headers.get("x-visitor").and_then(|name| name.to_str().ok()).ok_or(StatusCode::BAD_REQUEST)?;
    if visit.admits(visitor) { Ok(visit) } else { Err(StatusCode::CONFLICT) }
}

/// The same for every link. Fetching it tells nothing and takes nothing, since a chat's preview does that too.
async fn page(State(visits): State<Visits>, Path(token): Path<String>) -> Response {
    let html = include_str!("viewer/index.html").replace("/*style*/", STYLE).replace("/*script*/", SCRIPT);
    find(&visits, &token).map(|_| Html(html)).map_err(|status| (status, GONE)).into_response()
}

/// Answers once the view is newer than `seen`.
async fn next_view(
    State(visits): State<Visits>,
    Path((token, seen)): Path<(String, u64)>,
    headers: HeaderMap,
) -> Result<Response, StatusCode> {
    let visit = find_own(&visits, &token, &headers)?;
    let mut changes = visit.view.subscribe();
    let changed = async { changes.wait_for(|view| view.serial > seen).await.is_ok() };
    let view = tokio::select! {
        biased;
        ending = visit.outcome.wait() => return Ok(as_json(json!({"ending": ending}))),
        changed = timeout(POLL_TIME, changed) => changed.is_ok().then(|| visit.view.borrow().clone()),
    };
    let seconds = visit.lapses.saturating_duration_since(Instant::now()).as_secs();
    Ok(as_json(json!({"reason": visit.reason, "seconds": seconds, "view": view})))
}

async fn act(
    State(visits): State<Visits>,
    Path(token): Path<String>,
    headers: HeaderMap,
    body: Bytes,
) -> Result<Response, StatusCode> {
    let visit = find_own(&visits, &token, &headers)?;
    for input in serde_json::from_slice::<Vec<Input>>(&body).map_err(|_| StatusCode::BAD_REQUEST)? {
        if visit.outcome.get().is_none() {
            // Input fails when a dialog opens or a popup closes, which the person sees for themselves.
            let _ = timeout(INPUT_TIME, input::send(&visit, input)).await;
        }
    }
    Ok(as_json(json!({"ending": visit.outcome.get()})))
}

fn as_json(value: Value) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], value.to_string()).into_response()
}

async fn keep_private(mut response: Response) -> Response {
    static POLICY: Lazy<String> = Lazy::new(|| {
        // A browser hashes what it has parsed, where every line ends alike.
        let [script, style] =
            [SCRIPT, STYLE].map(|text| BASE64_STANDARD.encode(Sha256::digest(text.replace("\r\n", "\n"))));
        format!(
            "default-src 'none'; script-src 'sha256-{script}'; style-src 'sha256-{style}'; img-src data:; \
             connect-src 'self'; form-action 'none'; frame-ancestors 'none'"
        )
    });
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY.as_str()),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
