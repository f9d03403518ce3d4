//! The third stage: naming the elements to the policy, and to the person whom it may ask.

use eref_snapshots::Flags;

use super::{
    Act, CanInput, Output, Run,
    resolve::{Found, Place, Resolved},
};
use crate::{
    Code, Error, Origin, Result,
    facts::{Arguments, Declared, Effect, Facts, Needs, Operand, Time, WhileReleased},
    log::{Attempt, Subject},
    tab::Checkpoint,
};

/// A step that may now be carried out, by its command or by the host.
pub(crate) struct Approved<'a> {
    pub(super) run: Run<'a>,
    pub(super) places: Vec<Place>,
    pub(super) facts: Facts,
}

impl<'a> Resolved<'a> {
    /// An approval is for these very elements, so after a wait for one they are checked again.
    pub async fn approve(self) -> Result<Approved<'a>> {
        let Self { mut run, mut places, mut action } = self;
        let elements: Vec<&Found> = places.iter().filter_map(Place::element).collect();
        let subjects: Vec<Subject> = elements.iter().map(|found| run.subject(found)).collect();
        let logged = run.for_the_log(&mut *action, &places, subjects.clone()).await;
        let frame_url = elements
            .first()
            .map(|found| found.page.frame_url(found.at))
            .filter(|url| !url.starts_with("about:"));
        let url = {
            let mut state = run.progress.lock();
            (state.subjects, state.deadline) = (logged, None);
            state.url = frame_url.map(Into::into).or(state.url.take());
            state.url.clone()
        };
        if action.facts().effect == Effect::SendsInput {
            run.batch.acted_on = elements.first().map(|found| (found.page.clone(), found.key()));
        }
        let enters = action.operands().iter().any(|operand| matches!(operand, Operand::Entered(_)));
        if enters && subjects.first().is_some_and(|field| field.secret) {
            run.note_sign_in(url.clone())?;
        }
        let attempt = Attempt {
            url: url.as_deref(),
            subjects: &subjects,
            ..Attempt::new(run.caller, &*action, run.options)
        };
        let has_waited = !run.batch.is_approved && run.shared.enforcer.confirm(&attempt, &**run.host).await?;
        run.start_clock();
        for place in places.iter_mut().filter(|_| has_waited) {
            if let Place::Element(found) | Place::Focus(Some(found)) = place {
                **found = run.find_again(found).await?;
            }
            if let Place::Focus(approved) = place
                && approved.as_deref().map(Found::key) != run.focused().await?.as_ref().map(Found::key)
            {
                return Err(Error::new(
                    Code::RefStale,
                    "the focus has just moved, so no key was pressed",
                    "Take a `snapshot`",
                ));
            }
        }
        Ok(Approved { run, places, facts: action.facts() })
    }
}

/// A click that another command makes, as the policy sees it.
#[derive(Clone, Debug)]
struct InnerClick;

impl Arguments for InnerClick {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        Vec::new()
    }
}

impl Declared for InnerClick {
    fn name(&self) -> &'static str {
        "click"
    }

    fn facts(&self) -> Facts {
        let (effect, released) = (Effect::SendsInput, WhileReleased::Refused);
        Facts { effect, needs: Needs::LivePage, time: Time::Quick, released, like: &[] }
    }

    fn boxed(&self) -> Box<dyn Declared> {
        Box::new(Self)
    }

    fn to_json(&self) -> serde_json::Value {
        "click".into()
    }
}

impl Act<'_, CanInput> {
    /// Gets the approval that a `click` step on this element would need, unless the step's own has covered it.
    pub(super) async fn confirm_click(&mut self, found: Found) -> Result<Found> {
        let run = &mut self.run;
        let url = found.page.frame_url(found.at).to_owned();
        let attempt = Attempt { url: Some(&url), ..Attempt::new(run.caller, &InnerClick, run.options) };
        let step = run.progress.lock().action.as_ref().map(|action| action.boxed());
        let is_wanted =
            step.as_deref().is_some_and(|step| run.shared.enforcer.confirms_apart(&attempt, step));
        if run.batch.is_approved || !is_wanted {
            return Ok(found);
        }
        // A step that needs several approvals is repeated after each, and then makes its first clicks again.
        let subject = run.subject(&found);
        let click = format!("{:?}", (step, &url, &subject.role, &subject.name, &subject.within, subject.nth));
        if run.session.approved_clicks.contains(&click) {
            return Ok(found);
        }
        run.stop_clock();
        let attempt = Attempt { subjects: &[subject], ..attempt };
        let confirmed = run.shared.enforcer.confirm(&attempt, &**run.host).await;
        run.start_clock();
        confirmed?;
        run.session.approved_clicks.push(click);
        self.find_again(&found).await
    }
}

impl Place {
    fn element(&self) -> Option<&Found> {
        if let Place::Element(found) | Place::Focus(Some(found)) = self { Some(found) } else { None }
    }
}

impl Run<'_> {
    pub(super) fn note_sign_in(&mut self, frame_url: Option<String>) -> Result<()> {
        let url = self.session.tab()?.url();
        if self.is_in_others_profile() {
            let what = "this tab is the browser tool's, where a sign-in would reach every agent";
            let hint = format!(
                "`open {}` gives a tab with logins of your own",
                eref_snapshots::text::clip(&url, 200)
            );
            return Err(Error::new(Code::PolicyBlocked, what, hint));
        }
        self.session.signed_in_at.extend(frame_url.into_iter().chain([url]));
        Ok(())
    }
    /// `subjects`, with what a recording needs to repeat the step.
    async fn for_the_log(
        &self,
        action: &mut dyn Declared,
        places: &[Place],
        mut subjects: Vec<Subject>,
    ) -> Vec<Subject> {
        let targets = action.operands().into_iter().filter_map(Operand::into_target);
        let takes_row: Vec<bool> = targets.map(|(_, within)| within.is_some()).collect();
        for (index, (place, subject)) in
            places.iter().filter(|it| it.element().is_some()).zip(&mut subjects).enumerate()
        {
            if let Place::Element(found) = place {
                subject.durable = found.durable(takes_row.get(index) == Some(&true)).await;
            }
        }
        // A field that no snapshot shows may still hold a secret. Keys that go anywhere else are shortcuts.
        if let ([Place::Focus(None)], Ok(tab)) = (places, self.session.tab())
            && let Ok(frame) = tab.top_frame().await
            && frame.has_focus_in_input().await == Ok(false)
        {
            subjects.push(Subject::default());
        }
        subjects
    }

    fn subject(&mut self, found: &Found) -> Subject {
        let node = found.page.node(found.at);
        let (within, nth) = found.page.qualifiers(found.at);
        Subject {
            role: node.role.to_string(),
            name: if node.is(Flags::CONTROL) {
                node.name.to_string()
            } else {
                found.page.text_of(found.page.subtree(found.at))
            },
            within,
            nth,
            durable: None,
            number: self.session.refs.known_number(&found.page, found.at).unwrap_or(0),
            secret: node.is(Flags::SECRET),
            fingerprint: found.identity.fingerprint() ^ nth.unwrap_or(0) as u64,
        }
    }
}

impl Approved<'_> {
    /// Call before the host is offered the step. Gives the current tab's id and state.
    pub async fn prepare_for_host(
        &mut self,
        action: &mut dyn Declared,
        in_new_tab: bool,
    ) -> Result<Option<(String, Checkpoint)>> {
        let run = &mut self.run;
        if *run.caller.origin == Origin::Gateway && !self.facts.only_reads() {
            let address = action.operands().into_iter().find_map(Operand::into_address).cloned();
            let leaves_profile = address.is_some() && run.is_in_others_profile();
            // The host would open its tab in the profile, and not with the session's logins.
            if in_new_tab
                || (self.facts.needs == Needs::NewPage && (run.session.tab().is_err() || leaves_profile))
            {
                run.add_tab().await?;
                run.session
                    .tab()?
                    .filter_requests(|it| drop(it.host.take_if(|host| host.needs_requests())))
                    .await;
                run.arrive();
            }
            if let Some(address) = address {
                run.session.prepare_logins(&address).await?;
            }
            // The rules must hold for the redirects of what the host does too.
            run.check_tab_requests().await;
        }
        Ok(run.session.tab().ok().map(|tab| (tab.target.clone(), tab.checkpoint())))
    }

    /// Waits for the page after the host has carried the step out, in `tab` if that is another one.
    pub async fn follow_host(
        self,
        tab: Option<&str>,
        mut before: Option<Checkpoint>,
        renumber: bool,
    ) -> Result<Output> {
        let Self { mut run, facts, .. } = self;
        if let Some(target) = tab {
            let current = run.session.current;
            run.adopt(target).await?;
            before.take_if(|_| run.session.current != current);
        }
        run.begin_acting();
        run.batch.arrived |= facts.effect == Effect::Goes;
        if renumber {
            run.session.refs.renumber();
        }
        run.session.update_tabs().await;
        if let Ok(tab) = run.session.tab() {
            tab.ready().await?;
            tab.settle(&before.unwrap_or_else(|| tab.checkpoint()), None).await?;
        }
        Ok(Output::DONE)
    }
}
