//! One MCP client: its session, its tool calls, and the person behind it.

use std::{borrow::Cow, convert::Infallible, future, sync::Arc, time::Duration};

use async_trait::async_trait;
use eref_browser::{Host, Reply, Step, host::JobProgress, limits};
use rmcp::{
    ErrorData, Peer, RoleServer, ServerHandler, ServiceError,
    model::{
        CallToolRequestParams, CallToolResponse, ElicitRequestParams, ElicitationAction, ElicitationSchema,
        Implementation, ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ProgressToken,
        ProtocolVersion, ServerCapabilities, ServerConfig,
    },
    service::{ElicitationMode, RequestContext},
};
use tokio::{
    sync::Mutex,
    time::{Instant, sleep},
};

use super::{result, sessions::Sessions};
use crate::command::Parsed;

const PROGRESS_INTERVAL: Duration = Duration::from_secs(2);
/// The one field of the form that asks for an approval.
const APPROVE: &str = "approve";

#[derive(Clone, Copy, PartialEq)]
pub enum Transport {
    Stdio,
    Http,
}

pub struct Client {
    sessions: Arc<Sessions>,
    session: String,
    transport: Transport,
    /// Keeps calls that a model makes at once, such as a fill and a click, in the order that they came.
    turn: Mutex<()>,
}

impl Client {
    pub fn new(sessions: Arc<Sessions>, transport: Transport) -> Self {
        Self { session: sessions.new_name(), sessions, transport, turn: Mutex::default() }
    }

    async fn run(&self, name: &str, steps: Vec<Step>, person: &Person) -> Reply {
        let _turn = self.turn.lock().await;
        result::mark_untrusted(
            self.sessions.run(&self.session, self.sessions.owner(name), steps, person).await,
        )
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let (sessions, session) = (self.sessions.clone(), self.session.clone());
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async move { sessions.close(&session).await });
        }
    }
}

impl ServerHandler for Client {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("eref", env!("CARGO_PKG_VERSION")))
            .with_instructions(result::UNTRUSTED_NOTICE)
    }

    /// Without a handshake HTTP has no sessions, so nothing would tell one client's tabs from another's.
    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        let known = ProtocolVersion::KNOWN_VERSIONS.iter().cloned();
        known.filter(|version| self.transport == Transport::Stdio || version.has_initialize()).collect()
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.sessions.settings.tools.list()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let settings = &self.sessions.settings;
        let Some(parsed) = settings.tools.read(&call.name, &call.arguments.unwrap_or_default()) else {
            return Err(ErrorData::invalid_params(format!("there is no tool {}", call.name), None));
        };
        let name = context.client_info().map(|client| client.name).unwrap_or_default();
        let person = Person(context.peer, Default::default());
        let reply = match parsed {
            Ok(Parsed::Steps(steps)) => tokio::select! {
                reply = self.run(&name, steps, &person) => reply,
                never = report_progress(&person, context.meta.get_progress_token()) => match never {},
                () = context.ct.cancelled() => return Err(ErrorData::internal_error("cancelled", None)),
            },
            Ok(Parsed::Help(help)) => Reply::text(help),
            Err(error) => error.into(),
        };
        Ok(result::from_reply(reply, settings.template.wants_data).into())
    }
}

/// Tells a client that asked for progress how many seconds its call has run, so that it does not give up.
async fn report_progress(Person(client, job): &Person, token: Option<ProgressToken>) -> Infallible {
    let Some(token) = token else { return future::pending().await };
    let started = Instant::now();
    loop {
        sleep(PROGRESS_INTERVAL).await;
        let seconds = started.elapsed().as_secs();
        let mut progress = ProgressNotificationParam::new(token.clone(), seconds as f64);
        let rows = job.lock().as_ref().map(|job| format!("; {job}")).unwrap_or_default();
        progress.message = Some(format!("running for {seconds} s{rows}"));
        // A client that has gone cancels the call.
        client.notify_progress(progress).await.ok();
    }
}

/// Asks through elicitation, which the client shows to its user and keeps from the model.
struct Person(Peer<RoleServer>, parking_lot::Mutex<Option<JobProgress>>);

#[async_trait]
impl Host for Person {
    fn progress(&self, progress: JobProgress) {
        *self.1.lock() = Some(progress);
    }
    async fn approve(&self, question: &str) -> Option<bool> {
        if !self.0.supported_elicitation_modes().contains(&ElicitationMode::Form) {
            return None;
        }
        // Some clients accept a form by themselves if it has no field, or fill one in from its default.
        let schema = ElicitationSchema::builder()
            .required_bool_with(APPROVE, |field| field.title("Allow this action"));
        let form = ElicitRequestParams::FormElicitationParams {
            meta: None,
            message: question.to_owned(),
            requested_schema: schema.build().ok()?,
        };
        match self.0.create_elicitation_with_timeout(form, Some(limits::APPROVAL_LIFETIME)).await {
            Ok(answer) if answer.action != ElicitationAction::Accept => Some(false),
            // A form that comes back without its field has not been before a person.
            Ok(answer) => answer.content?[APPROVE].as_bool(),
            Err(ServiceError::Timeout { .. }) => Some(false),
            Err(_) => None,
        }
    }
}
