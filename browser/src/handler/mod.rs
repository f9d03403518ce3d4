//! The one handler: policy, then the target, the action and the observation, for each step of a request.

mod approve;
mod aria;
mod attach;
mod combobox;
mod dialog;
mod evaluate;
mod fields;
mod go;
mod input;
mod inspect;
mod keys;
mod look;
mod observe;
mod pointer;
mod read;
mod refusals;
mod resolve;
mod scroll;
mod select;
mod step;
mod upload;
mod wait;
pub(crate) mod window;

use std::{sync::Arc, time::Instant};

use eref_snapshots::{Cause, Key, Page, text};
use serde_json::{Value, json};

use self::step::Progress;
use crate::{
    Action, Code, Error, Host, Image, Options, Reply, Request, Result, engine::Shared, limits, policy,
    session::Session,
};

/// One request being carried out.
pub(crate) struct Run<'a> {
    pub shared: &'a Shared,
    pub request: &'a Request,
    pub host: &'a Arc<dyn Host>,
    pub session: &'a mut Session,
    /// Those of the current step.
    pub options: Options,
    progress: Arc<Progress>,
    /// What the steps since the agent was last shown the page have done, if anything.
    unobserved: Option<Cause>,
    /// They went to a page, which is then shown whole.
    arrived: bool,
    /// A reading that the last step ended with, and when. It spares the next step or the reply another.
    closing_reading: Option<(Arc<Page>, Instant)>,
    /// The fields that the steps have edited, with what each then held.
    edits: Vec<(Key, String)>,
}

/// What a step has to say for itself.
#[derive(Default)]
pub(crate) struct Output {
    /// `None` for an action, whose answer is "ok" and what it changed.
    pub text: Option<String>,
    pub data: Value,
    pub image: Option<Image>,
}

impl Output {
    pub fn text(text: impl Into<String>, data: Value) -> Self {
        Self { text: Some(text.into()), data, image: None }
    }
}

pub(crate) async fn run(
    shared: &Shared,
    request: &Request,
    host: &Arc<dyn Host>,
    session: &mut Session,
) -> Reply {
    let (options, progress) = Default::default();
    let mut run = Run {
        shared,
        request,
        host,
        session,
        options,
        progress,
        unobserved: None,
        arrived: false,
        closing_reading: None,
        edits: Vec::new(),
    };
    let mut outputs = Vec::new();
    let mut failure = None;
    for step in &request.steps {
        match run.step(step).await {
            Ok(output) => outputs.push(output),
            Err(error) => {
                failure = Some(policy::tell(&request.origin, error));
                break;
            }
        }
    }
    run.reply(outputs, failure).await
}

impl Run<'_> {
    async fn dispatch(&mut self, action: &Action) -> Result<Output> {
        match action {
            Action::Open(open) => self.open(open).await,
            Action::Navigate(navigate) => self.navigate(navigate).await,
            Action::Back => self.travel(-1).await,
            Action::Forward => self.travel(1).await,
            Action::Refresh => self.refresh().await,
            Action::Tabs => self.list_tabs().await,
            Action::Tab(tab) => self.change_tab(tab).await,
            Action::Snapshot(snapshot) => self.snapshot(snapshot).await,
            Action::Find(find) => self.find(find).await,
            Action::Text(text) => self.text(text).await,
            Action::Get(get) => self.get(&get.what).await,
            Action::Click(click) => self.click(&click.on, click.button, 1).await,
            Action::Dblclick(on) => self.click(on, None, 2).await,
            Action::Fill(entry) => self.enter(entry, false).await,
            Action::Type(entry) => self.enter(entry, true).await,
            Action::Select(select) => self.select(select).await,
            Action::Check(on) => self.set_checked(on, true).await,
            Action::Uncheck(on) => self.set_checked(on, false).await,
            Action::Hover(on) => self.hover(on).await,
            Action::Drag(drag) => self.drag(drag).await,
            Action::Key(key) => self.press(key).await,
            Action::Scroll(scroll) => self.scroll(scroll).await,
            Action::Upload(upload) => self.upload(upload).await,
            Action::Dialog(dialog) => self.answer_dialog(dialog).await,
            Action::Wait(wait) => self.wait(wait).await,
            Action::Screenshot(screenshot) => self.screenshot(screenshot).await,
            Action::ScreenshotRegion(region) => self.screenshot_region(region).await,
            Action::Pdf(pdf) => self.pdf(pdf).await,
            Action::Evaluate(evaluate) => self.evaluate(&evaluate.script).await,
            Action::Network(network) => self.network(network),
            Action::Console => self.console(),
            Action::Downloads => Ok(self.downloads()),
            Action::Windows => window::list(self).await,
            Action::Focus => window::focus(self).await,
            Action::Release => window::release(self).await,
            Action::Hide => window::hide(self).await,
            Action::Close => window::close(self).await,
            Action::Resize(resize) => window::resize(self, resize).await,
        }
    }

    /// One answer for all the steps: how they went, what they printed, the news, and what changed.
    async fn reply(mut self, mut outputs: Vec<Output>, failure: Option<Error>) -> Reply {
        let steps = &self.request.steps;
        let mut lines: Vec<String> = Vec::new();
        let only_went = steps.iter().all(|step| matches!(step.action, Action::Open(_) | Action::Navigate(_)));
        match &failure {
            Some(error) => {
                lines.extend([error.to_string()].into_iter().chain(steps_run(self.request, outputs.len())))
            }
            None if outputs.iter().any(|output| output.text.is_none())
                && (!only_went || self.options.quiet) =>
            {
                lines.push("ok".into())
            }
            None => {}
        }
        lines.extend(outputs.iter_mut().filter_map(|output| output.text.take()));
        lines.append(&mut self.session.news);
        let mut data: Vec<Value> = outputs.iter_mut().map(|output| output.data.take()).collect();
        if let Some(seen) = self.observe(&lines, failure.as_ref()).await {
            lines.extend(seen.text);
            if let (Some(Value::Object(last)), Value::Object(page)) = (data.last_mut(), seen.data.clone()) {
                last.extend(page);
            } else if let Some(last @ Value::Null) = data.last_mut() {
                *last = seen.data;
            }
        }
        lines.retain(|line| !line.is_empty());
        let text = lines.join("\n");
        if text.len() > limits::REPLY_BYTES {
            let what = format!("the steps ran, but their reply is over {} MB", limits::REPLY_BYTES >> 20);
            return Error::new(Code::LimitReached, what, "Ask for a part of the page, or leave out --all")
                .into();
        }
        let tab = self.session.tab().ok();
        Reply {
            text,
            data: if steps.len() == 1 { data.pop().unwrap_or_default() } else { json!({"steps": data}) },
            error: failure,
            images: outputs.into_iter().filter_map(|output| output.image).collect(),
            tab: tab.map(|tab| tab.target.clone()),
            url: tab.map(|tab| tab.url()),
        }
    }
}

/// In a batch, which step failed and which ran.
fn steps_run(request: &Request, done: usize) -> Option<String> {
    let total = request.steps.len();
    let action = &request.steps.get(done).filter(|_| total > 1)?.action;
    let target = action.targets().first().map(|target| format!(" {}", text::clip(&target.to_string(), 60)));
    let ran = match done {
        0 => "no step ran".to_owned(),
        1 => "step 1 ran".to_owned(),
        _ => format!("steps 1-{done} ran"),
    };
    Some(format!(
        "stopped at step {} of {total} ({}{}); {ran}",
        done + 1,
        action.name(),
        target.unwrap_or_default()
    ))
}
