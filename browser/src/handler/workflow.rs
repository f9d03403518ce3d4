//! Saving and running workflows.

use eref_snapshots::text;
use serde_json::json;

use super::{Done, Turn, reply::in_short};
use crate::{
    Error, Options, Origin, Result, Step,
    jobs::Workflows,
    log,
    secrets::Secrets,
    stage::{Output, Progress},
};

/// How much of a recorded workflow the reply shows, for the agent to check.
const SHOWN_LINES: usize = 30;

impl Turn<'_> {
    fn workflows(&self) -> Workflows {
        Workflows::of(&self.shared.home, &self.session.owner)
    }

    pub(super) fn save_workflow(&mut self, name: &str, given: Option<String>) -> Result<Output> {
        let is_recorded = given.is_none();
        let text = match given {
            Some(text) => text,
            None => self.grammar.record(
                &log::read(&self.shared.home, usize::MAX, |it| it.session == self.session.name)?.entries,
            ),
        };
        if text.trim().is_empty() {
            return Err(Error::usage(
                "the session has done nothing to save",
                "Do the task first, or give its steps",
            ));
        }
        let variables = self.grammar.variables(&text);
        // A value that suits one step may not suit the next, so only steps without any can be checked now.
        if variables.is_empty() {
            self.grammar.parse(&text, &Default::default())?;
        }
        let file = self.workflows().write(name, &text)?;
        let values: String = variables.iter().map(|name| format!(" --var {name}=…")).collect();
        let mut lines = vec![format!("saved; repeat it with `workflow run {name}{values}`")];
        lines.extend(
            matches!(self.request.origin, Origin::Shell { .. }).then(|| format!("in {}", file.display())),
        );
        lines.extend(
            text.lines()
                .take(SHOWN_LINES)
                .filter(|_| is_recorded)
                .map(|line| format!("  {}", text::clip(line, 200))),
        );
        Ok(Output::text(lines.join("\n"), json!({"name": name, "steps": text, "variables": variables})))
    }

    pub(super) async fn run_workflow(
        &mut self,
        name: &str,
        text: &str,
        values: &[String],
        from: usize,
        outer: &Step,
        inner: &mut Vec<Done>,
    ) -> Result<Output> {
        let mut variables = outer.variables.clone();
        for assignment in values {
            // It is not quoted, since it may be a secret whose name was forgotten.
            let nameless = || Error::usage("a --var is not NAME=VALUE", "Put its name first");
            let (name, value) = assignment.split_once('=').ok_or_else(nameless)?;
            variables.insert(name.into(), value.into());
        }
        let named = |error: Error| Error { message: format!("workflow {name}: {}", error.message), ..error };
        let mut steps = self.parse(text, &variables, outer).map_err(named)?;
        let total = steps.len();
        if from > total {
            return Err(Error::usage(
                format!("there is no step {from}"),
                format!("Give --from 1 to {total}"),
            ));
        }
        let failure;
        (*inner, failure) = self.take_all(steps.split_off(from - 1)).await;
        let Some(failure) = failure else { return Ok(Output::DONE) };
        // The agent has seen none of the pages so far.
        self.run(&Options::default(), &Progress::default()).arrive();
        let failed = from + inner.len();
        let skip = if failed < total {
            format!("; or do that step yourself, and use --from {}", failed + 1)
        } else {
            String::new()
        };
        self.session.news.push(format!("note: to go on, repeat this with --from {failed}{skip}"));
        let place = format!(
            "workflow {name} stopped at step {failed} of {total} ({})",
            in_short(&failure.step.action)
        );
        Err(failure.into_error(&place))
    }

    /// Names the secrets that the owner may use here, the first time that a page of their origin has a field.
    pub(super) fn name_secrets(&mut self) {
        let Some(page) = self.session.tab().ok().and_then(|tab| tab.last_reading()) else { return };
        let Some(secrets) = Secrets::open(&self.shared.home).ok().filter(|secrets| !secrets.all.is_empty())
        else {
            return;
        };
        let is_using = self
            .request
            .steps
            .iter()
            .any(|step| matches!(&step.action, crate::Action::Fill(fill) if fill.secret.is_some()));
        let fields = page.all().filter(|&at| page.node(at).is(eref_snapshots::Flags::TAKES_TEXT));
        for origin in fields.filter_map(|at| crate::secrets::origin_of(page.frame_url(at)).ok()) {
            let names = secrets.names_for(&self.session.owner, &origin).join(", ");
            if !names.is_empty() && self.session.known_sites.insert(origin) && !is_using {
                self.session.news.push(format!(
                    "note: `fill T --secret NAME` has {} for this site",
                    text::clip(&names, 200)
                ));
            }
        }
    }

    /// On a session's first page of a site, tells the agent of the workflows that its owner has for it.
    pub(super) fn name_workflows(&mut self) {
        let url = self.session.tab().ok().and_then(|tab| url::Url::parse(&tab.url()).ok());
        let Some(host) = url.as_ref().map(|url| &url[url::Position::BeforeHost..url::Position::AfterPort])
        else {
            return;
        };
        let knows_of_them =
            self.request.steps.iter().any(|step| matches!(step.action, crate::Action::Workflow(_)));
        if !host.is_empty() && self.session.known_sites.insert(host.into()) && !knows_of_them {
            let names = self.workflows().for_site(host).join(", ");
            self.session.news.extend(
                (!names.is_empty())
                    .then(|| format!("note: `workflow run` has {} for this site", text::clip(&names, 200))),
            );
        }
    }
}
