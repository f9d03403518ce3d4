use serde_json::{Value, json};

use super::{
    Visitor,
    router::{Out, Router},
    visitor,
};

#[test]
fn only_an_extension_or_the_engine_gets_in() {
    let extension = "chrome-extension://abc";
    assert_eq!(visitor("/secret", None, "/secret"), Some(Visitor::Engine));
    assert!(matches!(visitor("/extension", Some(extension), "/secret"), Some(Visitor::Extension { .. })));
    for (path, origin) in [
        ("/extension", Some("https://example.com")),
        ("/extension", Some("null")),
        ("/extension", None),
        ("/secret", Some("http://127.0.0.1:8000")),
        ("/secret", Some(extension)),
        ("/secre", None),
    ] {
        assert_eq!(visitor(path, origin, "/secret"), None, "{path} from {origin:?}");
    }
}

/// A router with tab 7, Playwright's session on it, and the engine's further one.
struct Rig {
    router: Router,
    own: Value,
    extra: Value,
}

impl Rig {
    fn new() -> Self {
        let mut rig = Self { router: Router::default(), own: Value::Null, extra: Value::Null };
        rig.command(&Value::Null, "Target.setAutoAttach", json!({}));
        let announced = rig.extension(json!({"attached": {"tab": 7, "info": {"targetId": "T"}}}));
        rig.own = announced[0]["params"]["sessionId"].clone();
        rig.extra = rig.attach("T");
        rig
    }

    fn attach(&mut self, target: &str) -> Value {
        let answer = self.command(&Value::Null, "Target.attachToTarget", json!({"targetId": target}));
        answer[0]["result"]["sessionId"].clone()
    }

    fn command(&mut self, session: &Value, method: &str, params: Value) -> Vec<Value> {
        let command = json!({"id": 1, "sessionId": session, "method": method, "params": params});
        self.router.on_command(serde_json::from_str(&command.to_string()).unwrap());
        self.output()
    }

    fn extension(&mut self, message: Value) -> Vec<Value> {
        self.router.on_extension(serde_json::from_str(&message.to_string()).unwrap());
        self.output()
    }

    fn event(&mut self, method: &str, params: Value) -> Vec<Value> {
        self.extension(json!({"event": {"tab": 7, "method": method, "params": params}}))
    }

    fn output(&mut self) -> Vec<Value> {
        let value = |out| match out {
            Out::Engine(message) => json!(message),
            Out::Extension(message) => json!(message),
        };
        self.router.take_output().into_iter().map(value).collect()
    }
}

fn each(messages: &[Value], pointer: &str) -> Vec<Value> {
    messages.iter().filter_map(|message| message.pointer(pointer).cloned()).collect()
}

#[test]
fn a_later_session_is_told_of_the_contexts_that_still_live() {
    let mut rig = Rig::new();
    rig.command(&rig.own.clone(), "Runtime.enable", json!({}));
    for id in [1, 2] {
        let heard = rig.event("Runtime.executionContextCreated", json!({"context": {"id": id}}));
        assert_eq!(each(&heard, "/sessionId"), [rig.own.clone()]);
    }
    rig.event("Runtime.executionContextDestroyed", json!({"executionContextId": 1}));
    let replayed = rig.command(&rig.extra.clone(), "Runtime.enable", json!({}));
    assert_eq!(each(&replayed, "/params/context/id"), [2]);
    assert_eq!(each(&replayed, "/sessionId"), [rig.extra]);
}

#[test]
fn paused_requests_go_only_to_the_session_that_paused_them() {
    let mut rig = Rig::new();
    rig.command(&rig.extra.clone(), "Fetch.enable", json!({}));
    let own_disabled = rig.command(&rig.own.clone(), "Fetch.disable", json!({}));
    assert!(each(&own_disabled, "/call").is_empty());
    assert_eq!(each(&rig.event("Fetch.requestPaused", json!({})), "/sessionId"), [rig.extra.clone()]);
    let left = rig.command(&Value::Null, "Target.detachFromTarget", json!({"sessionId": rig.extra}));
    assert_eq!(each(&left, "/call/call/method"), ["Fetch.disable"]);
}

#[test]
fn a_frame_has_sessions_of_its_own_that_end_with_the_tab() {
    let mut rig = Rig::new();
    rig.event("Target.attachedToTarget", json!({"sessionId": "child", "targetInfo": {"targetId": "F"}}));
    let frame = rig.attach("F");
    let sent = rig.command(&frame, "Runtime.evaluate", json!({}));
    assert_eq!(each(&sent, "/call/call/session"), ["child"]);

    let ended = each(&rig.extension(json!({"detached": {"tab": 7}})), "/params/sessionId");
    assert_eq!(ended, [frame.clone(), json!("child"), rig.extra.clone(), rig.own.clone()]);
    assert!(rig.extension(json!({"done": {"id": sent[0]["call"]["id"], "result": {}}})).is_empty());
    assert_eq!(rig.command(&frame, "Page.enable", json!({}))[0]["error"]["code"], -32001);
}

#[test]
fn the_next_engine_hears_nothing_of_the_last() {
    let mut rig = Rig::new();
    let sent = rig.command(&rig.own.clone(), "Input.insertText", json!({}));
    rig.router.reset();
    assert_eq!(each(&rig.output(), "/call/call/kind"), ["detach"]);
    assert!(rig.extension(json!({"done": {"id": sent[0]["call"]["id"], "result": {}}})).is_empty());
    assert!(rig.extension(json!({"attached": {"tab": 7, "info": {"targetId": "T"}}})).is_empty());
}

#[test]
fn what_a_page_says_passes_unchanged() {
    let mut rig = Rig::new();
    let params = format!(r#"{{"text":"\ud83d","deep":{}{}}}"#, "[".repeat(500), "]".repeat(500));
    let event = format!(r#"{{"event":{{"tab":7,"method":"Log.entryAdded","params":{params}}}}}"#);
    rig.router.on_extension(serde_json::from_str(&event).unwrap());
    let Some(Out::Engine(passed)) = rig.router.take_output().pop() else { panic!("nothing passed") };
    assert_eq!(passed.params.unwrap().get(), params);
}
