use std::fs;

use async_trait::async_trait;
use clap::{FromArgMatches, Subcommand};
use parking_lot::Mutex;
use tempfile::TempDir;

use super::*;
use crate::{
    Action, Host, Request, Step,
    host::Unhosted,
    limits,
    log::{self, Subject},
};

const PAGE: &str = "http://shop.example/cart";

struct Fixture {
    enforcer: Enforcer,
    home: Home,
    folder: TempDir,
}

fn request(origin: Origin, words: &[&str]) -> Request {
    let grammar = Action::augment_subcommands(clap::Command::new("eref").no_binary_name(true));
    let action = Action::from_arg_matches(&grammar.try_get_matches_from(words).unwrap()).unwrap();
    Request::new("main", origin, vec![action.into()])
}

fn attempt<'a>(request: &'a Request, subjects: &'a [Subject]) -> Attempt<'a> {
    let step = &request.steps[0];
    Attempt { url: Some(PAGE), subjects, ..Attempt::new(request.caller(), &step.action, &step.options) }
}

fn element(role: &str, name: &str, fingerprint: u64) -> Subject {
    Subject { role: role.into(), name: name.into(), fingerprint, ..Subject::default() }
}

fn password() -> Subject {
    Subject { secret: true, ..element("input", "密码", 9) }
}

impl Fixture {
    fn new(rules: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path().join("home"));
        fs::create_dir(home.data()).unwrap();
        fs::write(home.config_file(), format!("[policy]\n{rules}")).unwrap();
        Self { enforcer: Enforcer::new(home.clone()), home, folder }
    }

    fn admit(&self, origin: Origin, words: &[&str]) -> Result<Action, Code> {
        let mut action = request(origin.clone(), words).steps.remove(0).action;
        self.enforcer
            .admit(request(origin, words).caller(), &mut action)
            .map(|()| action)
            .map_err(|error| error.code)
    }

    fn admit_request(&self, request: &Request) -> Result<()> {
        let steps =
            request.steps.iter().map(|step| Attempt::new(request.caller(), &step.action, &step.options));
        self.enforcer.admit_request(request.caller(), &steps.collect::<Vec<_>>())
    }

    async fn confirm(&self, words: &[&str], subject: Subject, host: Arc<dyn Host>) -> Result<bool, Code> {
        let request = request(Origin::Shell { cwd: self.folder.path().into() }, words);
        self.enforcer.confirm(&attempt(&request, &[subject]), &host).await.map_err(|error| error.code)
    }

    fn answer(&self, approved: bool) {
        let [approval] = &approvals::pending(&self.home)[..] else { panic!("one approval should wait") };
        approvals::answer(&self.home, &approval.id, approved).unwrap();
    }

    fn record(&self, words: &[&str], subjects: &[Subject], outcome: Result<(), &Error>) {
        self.enforcer.record(&attempt(&request(Origin::Mcp, words), subjects), outcome, Duration::ZERO);
    }

    fn entries(&self) -> Vec<log::Entry> {
        log::read(&self.home, usize::MAX, |_| true).unwrap().entries
    }
}

struct Person {
    says: bool,
    asked: Mutex<Vec<String>>,
}

#[async_trait]
impl Host for Person {
    async fn approve(&self, question: &str) -> Option<bool> {
        self.asked.lock().push(question.to_owned());
        Some(self.says)
    }
}

#[tokio::test]
async fn an_approval_covers_one_action_on_one_element_once() {
    let fixture = Fixture::new("confirm = ['click']");
    let click =
        async |words, row| fixture.confirm(words, element("button", "Delete", row), Arc::new(Unhosted)).await;
    assert_eq!(click(&["click", "@e1"], 1).await, Err(Code::ApprovalRequired));
    assert_eq!(click(&["click", "@e1"], 1).await, Err(Code::ApprovalRequired));
    fixture.answer(true);
    assert_eq!(click(&["click", "@e1"], 2).await, Err(Code::ApprovalRequired));
    fixture.answer(false);
    assert_eq!(click(&["click", "@e1"], 2).await, Err(Code::ApprovalDenied));
    assert_eq!(click(&["dblclick", "@e1"], 1).await, Err(Code::ApprovalRequired));
    assert_eq!(click(&["click", "button[Delete]"], 1).await, Ok(true));
    assert_eq!(click(&["click", "@e1"], 1).await, Err(Code::ApprovalRequired));
}

#[tokio::test]
async fn an_approved_upload_is_of_the_file_as_it_was() {
    let fixture = Fixture::new("confirm = ['upload']");
    let upload = async || {
        fixture.confirm(&["upload", "@e1", "a.txt"], element("button", "", 1), Arc::new(Unhosted)).await
    };
    fs::write(fixture.folder.path().join("a.txt"), "draft").unwrap();
    assert_eq!(upload().await, Err(Code::ApprovalRequired));
    fixture.answer(true);
    fs::write(fixture.folder.path().join("a.txt"), "something else").unwrap();
    assert_eq!(upload().await, Err(Code::ApprovalRequired));
}

#[tokio::test]
async fn a_front_end_that_can_ask_is_asked() {
    let fixture = Fixture::new("confirm = ['act']");
    let [willing, unwilling] = [true, false].map(|says| Arc::new(Person { says, asked: Mutex::default() }));
    let row = Subject { within: Some("Alder\n2 GB".into()), ..element("button", "Delete]", 1) };
    assert_eq!(fixture.confirm(&["fill", "@e1", "hunter2"], password(), willing.clone()).await, Ok(true));
    assert_eq!(fixture.confirm(&["click", "@e2"], row.clone(), willing.clone()).await, Ok(true));
    assert_eq!(fixture.confirm(&["click", "@e2"], row, unwilling).await, Err(Code::ApprovalDenied));
    insta::assert_snapshot!(willing.asked.lock().join("\n"), @r#"
    Allow fill input[密码] "***" on http://shop.example/cart?
    Allow click button[Delete\]] in "Alder 2 GB" on http://shop.example/cart?
    "#);
}

#[test]
fn a_remote_agent_touches_no_path_and_is_shown_none() {
    let fixture = Fixture::new("allow_remote_evaluate = false\nupload_roots = ['/']");
    let remote = |words| fixture.admit(Origin::Remote, words).map(drop);
    assert_eq!(remote(&["evaluate", "1"]), Err(Code::BrowserRemoteEvaluateBlocked));
    assert_eq!(remote(&["tab", "new", "data:text/html,x"]), Err(Code::BrowserRemoteEvaluateBlocked));
    assert_eq!(remote(&["upload", "@e1", "a.txt"]), Err(Code::BrowserRemoteUploadNotSupported));
    assert_eq!(remote(&["screenshot", "a.png"]), Err(Code::PolicyBlocked));
    assert_eq!(remote(&["screenshot-region", "--ref", "@e1", "--file", "a.png"]), Err(Code::PolicyBlocked));
    assert_eq!(remote(&["pdf", "a.pdf"]), Err(Code::PolicyBlocked));
    assert_eq!(remote(&["screenshot"]), Ok(()));
    assert!(fixture.admit(Origin::Mcp, &["evaluate", "1"]).is_ok());

    fs::write(fixture.home.config_file(), "[polcy]").unwrap();
    let error = fixture.admit_request(&request(Origin::Remote, &["back"])).unwrap_err();
    assert_eq!(error.code, Code::ConfigInvalid);
    assert!(!error.to_string().contains('/'), "{error}");
    assert!(fixture.enforcer.has_domain_rules() && fixture.enforcer.admit_url(PAGE).is_err());
}

#[test]
fn oversized_requests_are_refused_and_logged() {
    let fixture = Fixture::new("");
    let script = |bytes| request(Origin::Mcp, &["evaluate", &"字".repeat(bytes / 3)]);
    let batch = |steps| Request::new("main", Origin::Mcp, vec![Action::Back.into(); steps]);
    let verdict = |request| fixture.admit_request(&request).map_err(|error| error.code);
    assert_eq!(verdict(script(limits::COMMAND_BYTES)), Ok(()));
    assert_eq!(verdict(batch(limits::BATCH_STEPS)), Ok(()));
    assert_eq!(verdict(script(limits::COMMAND_BYTES + 3)), Err(Code::InputTooLarge));
    assert_eq!(verdict(batch(limits::BATCH_STEPS + 1)), Err(Code::InputTooLarge));
    assert_eq!(fixture.entries().iter().map(|entry| entry.clipped).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn the_log_holds_no_secret() {
    let fixture = Fixture::new("");
    let rejected = Error::new(Code::ValueRejected, "the field holds \"s3c\" instead", "Check it");
    let failed = Error::new(Code::NavigationFailed, "cannot load http://a.example/?token=s3cE", "Check it");
    fixture.record(&["fill", "@e1", "s3c A&"], &[password()], Ok(()));
    fixture.record(&["type", "@e1", "s3cB"], &[password()], Err(&rejected));
    fixture.record(&["fill", "@e99", "s3cC"], &[], Err(&rejected));
    fixture.record(&["fill", "@e2", "s3cD"], &[element("input", "API key", 2)], Ok(()));
    fixture.record(&["fill", "@e3", "mine is s3c A&!"], &[element("input", "Note", 3)], Ok(()));
    fixture.record(&["open", "http://a.example/?token=s3cE"], &[], Err(&failed));
    fixture.record(&["open", "http://ada:s3cF@a.example/?q=tea&p=s3c+A%26#access_token=s3cG"], &[], Ok(()));
    fixture.record(
        &["evaluate", "$('#password').value = 's3cH'; go('Bearer s3cIIIII', 's3cD')"],
        &[],
        Ok(()),
    );
    fixture.record(&["dialog", "accept", "s3cJ"], &[], Ok(()));
    fixture.record(&["key", "7"], &[], Ok(()));
    fixture.record(&["key", "k", "control"], &[], Ok(()));

    let stored = fs::read_to_string(fixture.home.data().join("logs/actions.jsonl")).unwrap();
    assert!(!stored.contains("s3c"), "{stored}");
    let templates = fixture.entries().into_iter().filter_map(|entry| entry.template);
    let actions: Vec<_> =
        templates.map(|template| serde_json::json!(template.step.action).to_string()).collect();
    insta::assert_snapshot!(actions.join("\n"));
}

#[test]
fn nothing_runs_while_the_log_cannot_be_written_and_no_entry_is_lost() {
    let fixture = Fixture::new("");
    let obstacle = fixture.home.data().join("logs");
    fs::write(&obstacle, "").unwrap();
    fixture.record(&["back"], &[], Ok(()));
    assert_eq!(fixture.admit(Origin::Mcp, &["forward"]), Err(Code::FileFailed));
    fs::remove_file(obstacle).unwrap();
    assert_eq!(fixture.admit(Origin::Mcp, &["forward"]), Ok(Action::Forward));
    assert_eq!(Step::from_log(&fixture.entries()[0].step), Some(Action::Back.into()));
}
