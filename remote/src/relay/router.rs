//! Plays a browser's DevTools endpoint on top of the extension's tabs. No I/O: messages in, messages out.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{
    target::{Session, Target},
    wire::{Call, Command, FromExtension, Raw, Status, TabId, ToEngine, ToExtension, raw},
};

const FAILED: i64 = -32000;
/// Playwright expects this code for a session that has ended.
const NO_SESSION: i64 = -32001;

pub enum Out {
    Engine(ToEngine),
    Extension(ToExtension),
}

/// Whom to answer.
struct Caller {
    id: i64,
    session: Option<String>,
}

#[derive(Default)]
pub struct Router {
    pub status: Status,
    targets: Vec<Target>,
    /// Sessions on the browser as a whole, through which Playwright asks for sessions on targets.
    browser_sessions: Vec<String>,
    pending: HashMap<u64, Caller>,
    serial: u64,
    /// False until the engine asks for targets, so that it hears nothing meant for an earlier engine.
    announcing: bool,
    out: Vec<Out>,
}

impl Router {
    pub fn take_output(&mut self) -> Vec<Out> {
        std::mem::take(&mut self.out)
    }

    /// The engine has gone. The next one finds the tabs as if none had been there.
    pub fn reset(&mut self) {
        *self = Self { status: self.status.clone(), serial: self.serial, ..Self::default() };
        self.call(Call::Detach, None);
    }

    pub fn on_command(&mut self, command: Command) {
        let caller = Caller { id: command.id, session: command.session_id.clone() };
        match command.session_id.clone().filter(|session| !self.browser_sessions.contains(session)) {
            Some(session) => self.on_target_command(&session, command, caller),
            None => self.on_browser_command(&command, caller),
        }
    }

    fn on_browser_command(&mut self, command: &Command, caller: Caller) {
        let wanted = command.text_param("targetId");
        let target = self.targets.iter().position(|target| Some(target.id()) == wanted.as_deref());
        let result = match (command.method.as_str(), target) {
            ("Browser.getVersion", _) => json!({
                "protocolVersion": "1.3",
                "product": self.status.product,
                "userAgent": self.status.user_agent,
                "revision": "",
                "jsVersion": "",
            }),
            ("Target.setAutoAttach", _) if caller.session.is_none() => {
                self.announcing = true;
                return self.call(Call::Attach, Some(caller));
            }
            ("Target.createTarget", _) => {
                let url = command.text_param("url").unwrap_or_else(|| "about:blank".into());
                return self.call(Call::Open { url }, Some(caller));
            }
            ("Target.closeTarget", Some(target)) => {
                return self.call(Call::Close { tab: self.targets[target].tab }, Some(caller));
            }
            ("Target.attachToBrowserTarget", _) => {
                let id = self.new_session_id();
                self.browser_sessions.push(id.clone());
                json!({"sessionId": id})
            }
            ("Target.attachToTarget", Some(target)) => {
                let id = self.new_session_id();
                self.targets[target].sessions.push(Session::new(id.clone(), caller.session.clone()));
                json!({"sessionId": id})
            }
            ("Target.detachFromTarget", _) => {
                self.detach(&command.text_param("sessionId").unwrap_or_default());
                json!({})
            }
            ("Target.getTargetInfo", Some(target)) => json!({"targetInfo": self.targets[target].info}),
            ("Target.getTargetInfo", None) if wanted.is_none() => {
                json!({"targetInfo": {"targetId": "browser", "type": "browser", "attached": true}})
            }
            ("Target.getTargets", _) => {
                json!({"targetInfos": self.targets.iter().map(|target| &target.info).collect::<Vec<_>>()})
            }
            ("Browser.setDownloadBehavior" | "Runtime.runIfWaitingForDebugger", _) => json!({}),
            (_, None) if wanted.is_some() => {
                return self.fail(caller, FAILED, "No target with given id found");
            }
            (method, _) => {
                return self.fail(
                    caller,
                    FAILED,
                    &format!("{method} is not available through the extension"),
                );
            }
        };
        self.answer(caller, raw(result));
    }

    fn on_target_command(&mut self, session: &str, command: Command, caller: Caller) {
        let Some(target) = self.targets.iter_mut().find(|t| t.sessions.iter().any(|s| s.id == session))
        else {
            return self.fail(caller, NO_SESSION, "Session with given id not found.");
        };
        let (tab, child) = (target.tab, target.child.clone());
        match command.method.split_once('.') {
            Some((domain, "enable")) => {
                let is_new = target.session(session).is_some_and(|own| own.enabled.insert(domain.into()));
                // Chrome lists the contexts only for whoever enables the domain first.
                if is_new && domain == "Runtime" {
                    for created in target.contexts() {
                        self.emit(Some(session.into()), "Runtime.executionContextCreated", created);
                    }
                }
            }
            Some((domain, "disable")) => {
                target.session(session).map(|own| own.enabled.remove(domain));
                if target.is_enabled(domain) {
                    return self.answer(caller, raw(json!({})));
                } else if domain == "Runtime" {
                    target.forget_contexts();
                }
            }
            // Playwright's own session decides what is attached; it alone hears of it.
            Some(("Target", "setAutoAttach")) if target.sessions[0].id != session => {
                return self.fail(
                    caller,
                    FAILED,
                    "Target.setAutoAttach is not available through the extension",
                );
            }
            _ => {}
        }
        let Command { method, params, .. } = command;
        self.call(Call::Command { tab, session: child, method, params }, Some(caller));
    }

    pub fn on_extension(&mut self, message: FromExtension) {
        match message {
            FromExtension::Status(status) => self.status = status,
            FromExtension::Attached { tab, info } if self.announcing => self.announce(tab, info),
            FromExtension::Detached { tab } => self.remove(|target| target.tab == tab),
            FromExtension::Event { tab, session, method, params } => {
                self.on_event(tab, session, &method, params)
            }
            FromExtension::Done { id, result } => {
                if let Some(caller) = self.pending.remove(&id) {
                    self.answer(caller, result);
                }
            }
            FromExtension::Failed { id, message } => {
                if let Some(caller) = self.pending.remove(&id) {
                    self.fail(caller, FAILED, &message);
                }
            }
            FromExtension::Attached { .. } | FromExtension::Answer { .. } => {}
        }
    }

    fn announce(&mut self, tab: TabId, info: Value) {
        self.remove(|target| target.tab == tab);
        let id = self.new_session_id();
        let event = json!({"sessionId": id, "targetInfo": info, "waitingForDebugger": false});
        self.targets.push(Target::new(tab, None, info, Session::new(id, None)));
        self.emit(None, "Target.attachedToTarget", raw(event));
    }

    fn on_event(&mut self, tab: TabId, child: Option<String>, method: &str, params: Raw) {
        let Some(target) = self.targets.iter_mut().find(|target| target.tab == tab && target.child == child)
        else {
            return;
        };
        let about_child = || {
            let event: Value = serde_json::from_str(params.get()).ok()?;
            Some((event["sessionId"].as_str()?.to_owned(), event["targetInfo"].clone()))
        };
        target.track_contexts(method, &params);
        let audience = target.audience(method);
        if method == "Target.attachedToTarget"
            && let Some((id, info)) = about_child()
        {
            let first = Session::new(id.clone(), Some(target.sessions[0].id.clone()));
            self.targets.push(Target::new(tab, Some(id), info, first));
        } else if method == "Target.detachedFromTarget"
            && let Some((id, _)) = about_child()
        {
            return self.remove(|target| target.child.as_ref() == Some(&id));
        }
        for session in audience {
            self.emit(Some(session), method, params.clone());
        }
    }

    /// Ends the sessions of the targets that are `gone`, and of the frames inside them.
    fn remove(&mut self, gone: impl Fn(&Target) -> bool) {
        let mut ending: Vec<_> = self.targets.extract_if(.., |target| gone(target)).collect();
        while let Some(target) = ending.pop() {
            let first = Some(&target.sessions[0].id);
            ending.extend(self.targets.extract_if(.., |inner| inner.sessions[0].parent.as_ref() == first));
            for session in target.sessions.iter().rev() {
                self.announce_end(session, target.id());
            }
        }
    }

    /// Ends one session that was asked for, and turns off what only it had turned on.
    fn detach(&mut self, id: &str) {
        self.browser_sessions.retain(|session| session != id);
        let found = self.targets.iter_mut().find_map(|target| {
            let position = target.sessions.iter().position(|session| session.id == id)?;
            (position > 0).then(|| (target.sessions.remove(position), target))
        });
        let Some((session, target)) = found else { return };
        let (tab, child, target_id) = (target.tab, target.child.clone(), target.id().to_owned());
        let unused: Vec<_> = session.enabled.iter().filter(|domain| !target.is_enabled(domain)).collect();
        for domain in unused {
            let method = format!("{domain}.disable");
            self.call(Call::Command { tab, session: child.clone(), method, params: None }, None);
        }
        self.announce_end(&session, &target_id);
    }

    fn announce_end(&mut self, session: &Session, target_id: &str) {
        self.pending.retain(|_, caller| caller.session.as_ref() != Some(&session.id));
        let event = raw(json!({"sessionId": session.id, "targetId": target_id}));
        self.emit(session.parent.clone(), "Target.detachedFromTarget", event);
    }

    fn new_session_id(&mut self) -> String {
        self.serial += 1;
        format!("relay-{}", self.serial)
    }

    fn call(&mut self, call: Call, caller: Option<Caller>) {
        self.serial += 1;
        self.pending.extend(caller.map(|caller| (self.serial, caller)));
        self.out.push(Out::Extension(ToExtension::Call { id: self.serial, call }));
    }

    fn emit(&mut self, session_id: Option<String>, method: &str, params: Raw) {
        let (method, params) = (Some(method.into()), Some(params));
        self.out.push(Out::Engine(ToEngine { session_id, method, params, ..ToEngine::default() }));
    }

    fn answer(&mut self, caller: Caller, result: Raw) {
        self.out.push(Out::Engine(ToEngine { result: Some(result), ..caller.into() }));
    }

    fn fail(&mut self, caller: Caller, code: i64, message: &str) {
        let error = Some(json!({"code": code, "message": message}));
        self.out.push(Out::Engine(ToEngine { error, ..caller.into() }));
    }
}

impl From<Caller> for ToEngine {
    fn from(caller: Caller) -> Self {
        Self { id: Some(caller.id), session_id: caller.session, ..Self::default() }
    }
}
