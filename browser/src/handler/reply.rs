//! The last step of a request: what its steps gave, as one text and one value.

use eref_snapshots::text;

use super::{Done, Failure};
use crate::{
    Action, Code, Data, Draft, Error, Reply, Request,
    facts::{Arguments, Effect, Needs, Operand},
    limits,
    stage::{Observed, Run},
};

/// How a request's steps went.
pub(super) struct Account<'a> {
    pub request: &'a Request,
    pub done: Vec<Done>,
    pub failure: Option<Box<Failure>>,
}

impl Done {
    /// The steps that it held, or itself if it held none.
    pub fn flat(&self) -> Vec<&Done> {
        if self.inner.is_empty() { vec![self] } else { self.inner.iter().flat_map(Done::flat).collect() }
    }

    /// Its data. Its pictures are added to `images`.
    fn into_data(self, images: &mut Vec<crate::Image>) -> Data {
        images.extend(self.output.image);
        match self.inner.is_empty() {
            true => self.output.data,
            false => {
                Data::Steps { steps: self.inner.into_iter().map(|done| done.into_data(images)).collect() }
            }
        }
    }
}

impl Account<'_> {
    /// Every step that ran, with the number of the request's step that it is or was within.
    fn ran(&self) -> Vec<(usize, &Done)> {
        let in_failed =
            self.failure.iter().flat_map(|failure| &failure.inner).map(|done| (self.done.len() + 1, done));
        let numbered = (1..).zip(&self.done).chain(in_failed);
        numbered.flat_map(|(number, done)| done.flat().into_iter().map(move |done| (number, done))).collect()
    }
    /// How the steps went, what each printed with its news, and what changed. A batch that ends in a read
    /// has asked for what it wants, and gets the page's first line in place of the changes.
    pub async fn reply(self, mut run: Run<'_>) -> Draft {
        let first_line = if self.ends_in_read() { run.first_line().await } else { None };
        let mut lines = self.lines(first_line.as_deref());
        lines.append(&mut run.session.news);

        let raised = self
            .ran()
            .into_iter()
            .flat_map(|(number, done)| done.effects.alerts.iter().map(move |it| (number, it.clone())));
        let raised: Vec<_> = raised.filter(|_| self.is_batch()).collect();
        let error = self.failure.map(|failure| failure.error);
        let mut images = Vec::new();
        let mut data: Vec<_> = self.done.into_iter().map(|done| done.into_data(&mut images)).collect();
        let observed = match first_line {
            Some(_) if !self.request.wants_data => None,
            _ => {
                let said: Vec<_> = error.iter().map(Error::to_string).chain(lines.clone()).collect();
                run.observe(&said, error.as_ref()).await
            }
        };
        // Observing waits for the page, so only now is it known what is still to come.
        if run.is_still_loading() {
            lines.push("note: the page is still loading; `wait network-idle` shows the rest".into());
        }
        let said_so_far = lines.len();
        let lacks_result = matches!(observed, Some(Observed::NotShown(_)));
        match observed {
            Some(Observed::Page(seen)) => {
                lines.extend(seen.text.filter(|_| first_line.is_none()));
                if let (Some(last), Data::Page(page)) = (data.last_mut(), seen.data) {
                    *last = std::mem::take(last).with_page(page);
                }
            }
            Some(Observed::Dialog(line)) => lines.push(line),
            Some(Observed::NotShown(error)) => {
                lines.push(format!("note: the result cannot be shown: {}. {}.", error.message, error.hint))
            }
            None => {}
        }
        let is_untold = |(_, alert): &(usize, String)| !lines.iter().any(|line| line.contains(alert));
        let untold: Vec<_> = raised
            .into_iter()
            .filter(is_untold)
            .map(|(number, it)| format!("after step {number}: ! {it}"))
            .collect();
        lines.splice(said_so_far..said_so_far, untold);
        lines.retain(|line| !line.is_empty());
        let text = lines.join("\n");
        if text.len() > limits::REPLY_BYTES {
            let what = format!("the steps ran, but their reply is over {} MB", limits::REPLY_BYTES >> 20);
            return Error::new(Code::LimitReached, what, "Ask for a part of the page, or leave out --all")
                .into();
        }
        let tab = run.session.tab().ok();
        Draft(Reply {
            text,
            data: if self.request.steps.len() == 1 {
                data.pop().unwrap_or_default()
            } else {
                Data::Steps { steps: data }
            },
            error,
            images,
            tab: tab.map(|tab| tab.target.clone()),
            url: tab.map(|tab| tab.url()),
            has_own_logins: tab.is_some_and(|tab| tab.context.is_isolated()),
            lacks_result,
            ..Reply::default()
        })
    }

    fn is_batch(&self) -> bool {
        self.request.steps.len() > 1 || self.ran().len() > 1
    }

    fn ends_in_read(&self) -> bool {
        let is_read = |Done { step, output, .. }: &Done| {
            let acts =
                matches!(step.action.facts().effect, Effect::Goes | Effect::SendsInput | Effect::SetsUp);
            // `collect` presses only to read on.
            output.text.is_some()
                && (!acts || matches!(step.action, Action::Collect(_)))
                && !step.options.quiet
        };
        self.is_batch() && self.failure.is_none() && self.ran().last().is_some_and(|(_, done)| is_read(done))
    }

    fn lines(&self, first_line: Option<&str>) -> Vec<String> {
        let ran = self.ran();
        let reads: Vec<&String> = ran.iter().flat_map(|(_, done)| &done.output.text).collect();
        // A page is answer enough for going to it.
        let shows_page = self.done.iter().all(|done| done.step.action.facts().needs == Needs::NewPage)
            && !self.done.last().is_some_and(|last| last.step.options.quiet);
        let mut lines = match (&self.failure, first_line) {
            (Some(failure), _) if self.request.steps.len() > 1 => vec![self.stopped_at(failure)],
            (Some(_), _) => Vec::new(),
            (None, Some(first)) if reads.iter().any(|read| read.starts_with(first)) => Vec::new(),
            (None, Some(first)) => vec![first.into()],
            (None, None)
                if reads.len() < ran.len()
                    && !shows_page
                    && !ran.iter().all(|(_, done)| is_skipped(done)) =>
            {
                vec!["ok".into()]
            }
            (None, None) => Vec::new(),
        };
        // A snapshot that is the only read opens with the page's first line, which is label enough.
        let is_lone_snapshot = reads.len() == 1 && first_line.is_some() && lines.is_empty();
        for (number, Done { step, output, news, .. }) in ran.iter().copied() {
            if output.text.is_some() && self.is_batch() && !is_lone_snapshot {
                lines.push(format!("step {number} {}:", in_short(&step.action)));
            }
            lines.extend(output.text.iter().chain(news).cloned());
        }
        lines
    }

    fn stopped_at(&self, failure: &Failure) -> String {
        let (done, total) = (self.done.len(), self.request.steps.len());
        let ran = match (done, failure.has_acted) {
            (0, false) => "no step ran".to_owned(),
            (0, true) => "it had begun to act".to_owned(),
            (1, _) => "step 1 ran".to_owned(),
            _ => format!("steps 1-{done} ran"),
        };
        let begun = if done > 0 && failure.has_acted { ", and this one had begun to act" } else { "" };
        format!("stopped at step {} of {total} ({}); {ran}{begun}", done + 1, in_short(&failure.step.action))
    }
}

fn is_skipped(done: &Done) -> bool {
    done.news.last().is_some_and(|line| line.starts_with("skipped: "))
}

/// Enough of a step to tell it from the others, such as `get value @e1`, and none of what it enters.
pub(super) fn in_short(action: &Action) -> String {
    let mut words = vec![action.name()];
    for operand in action.clone().operands() {
        words.extend(match operand {
            Operand::Variant(word) => Some(word.to_owned()),
            other => other.into_target().map(|(target, _)| text::clip(&target.to_string(), 60)),
        });
    }
    words.join(" ").replace(char::is_control, " ")
}
