//! Streamable HTTP, behind a token and an Origin check.

use std::{io, sync::Arc};

use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderMap, HeaderName, Method, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
};
use eref_browser::{Code, Error, limits};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
};
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::{
    Settings,
    client::{Client, Transport},
    sessions::Sessions,
};

/// Who may call.
pub struct Access {
    pub token: String,
    /// The values that an `Origin` header may have. Only browsers send one.
    pub origins: Vec<String>,
}

/// Serves `/mcp` until `stop` completes.
pub async fn serve_http(
    settings: Settings,
    listener: TcpListener,
    access: Access,
    stop: impl Future<Output = ()>,
) -> io::Result<()> {
    let sessions = Arc::new(Sessions::new(settings));
    // JSON's escapes make a command longer than it is.
    let mut config =
        StreamableHttpServerConfig::default().with_max_request_body_bytes(4 * limits::COMMAND_BYTES);
    let address = listener.local_addr()?.ip();
    if address.is_loopback() {
        config.allowed_hosts.push(address.to_string());
    } else {
        config = config.disable_allowed_hosts();
    }
    let mut manager = LocalSessionManager::default();
    manager.session_config.keep_alive = Some(limits::SESSION_IDLE);
    let shared = sessions.clone();
    let service = StreamableHttpService::new(
        move || Ok(Client::new(shared.clone(), Transport::Http)),
        manager.into(),
        config,
    );
    // The last layer sees a request first. A browser's preflight carries no token, so it is answered before that check.
    let access = Arc::new(access);
    let router = Router::new()
        .nest_service("/mcp", service)
        .layer(middleware::from_fn_with_state(access.clone(), check_token))
        .layer(cors())
        .layer(middleware::from_fn_with_state(access, check_origin));
    let served = tokio::select! {
        served = axum::serve(listener, router) => served,
        () = stop => Ok(()),
    };
    sessions.close_all().await;
    served
}

/// Lets a page call and read the answer. Only an origin that [`check_origin`] has admitted gets this far.
fn cors() -> CorsLayer {
    CorsLayer::new()
        .allow_origin(AllowOrigin::mirror_request())
        .allow_methods([Method::GET, Method::POST, Method::DELETE])
        .allow_headers(AllowHeaders::mirror_request())
        .allow_private_network(true)
        .expose_headers([HeaderName::from_static("mcp-session-id"), header::WWW_AUTHENTICATE])
}

async fn check_origin(State(access): State<Arc<Access>>, request: Request, next: Next) -> Response {
    if access.admits_origin(request.headers()) {
        return next.run(request).await;
    }
    let text = refusal("this Origin may not call", "Start the server with --allow-origin");
    (StatusCode::FORBIDDEN, text).into_response()
}

async fn check_token(State(access): State<Arc<Access>>, request: Request, next: Next) -> Response {
    if access.admits_token(request.headers()) {
        return next.run(request).await;
    }
    let text = refusal("the token is missing or wrong", "Send `Authorization: Bearer TOKEN`");
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], text).into_response()
}

fn refusal(message: &str, hint: &str) -> String {
    format!("{}\n", Error::new(Code::Unauthorized, message, hint))
}

impl Access {
    fn admits_origin(&self, headers: &HeaderMap) -> bool {
        headers.get_all(header::ORIGIN).iter().all(|origin| {
            self.origins.iter().any(|allowed| allowed.as_bytes().eq_ignore_ascii_case(origin.as_bytes()))
        })
    }

    fn admits_token(&self, headers: &HeaderMap) -> bool {
        let credentials =
            headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        // How long it takes to compare two digests says nothing about the token.
        credentials.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer")
                && Sha256::digest(token.trim()) == Sha256::digest(&self.token)
        })
    }
}
