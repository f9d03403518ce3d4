//! Holding a call that the built-in tool carries out to eref's policy, and logging it.

use eref_browser::{
    Home, Result, Step,
    config::Config,
    outside::{Deed, Outside},
};
use serde::Serialize;
use serde_json::Value;

use super::{
    adapt::{self, Numbering},
    browser::tab_of,
    call::Call,
    context::Context,
    mode::Mode,
    params::{self, list, text},
    uploads,
};

/// Which of the built-in tool's calls the policy could refuse. The plugin refuses them while eref cannot be asked.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Guarded {
    Nothing,
    /// All but those that only read.
    Changes,
    Everything,
}

impl Guarded {
    pub fn of(context: &Context, home: &Home) -> Self {
        if context.mode() != Mode::Upgrade {
            return Self::Nothing;
        }
        match Config::load(home).map(|config| config.policy) {
            Ok(policy) if !policy.has_rules() => Self::Nothing,
            Ok(policy) if !policy.has_domain_rules() => Self::Changes,
            _ => Self::Everything,
        }
    }
}

/// Fails unless the policy admits all that the call does. Gives the tab that it was judged for, if that mattered.
pub async fn vet(call: &Call, params: &Value) -> Result<Option<String>> {
    let guarded = call.guarded();
    let mut deeds = deeds(params);
    for deed in &mut deeds {
        if let Deed::Command(action) = deed {
            uploads::vet(&call.link, action).await?;
        }
    }
    let needs_page = deeds.iter().any(Deed::needs_page);
    // A tab that is about to load a page is watched too, for the sake of that page's redirects and frames.
    let is_tab_wanted = needs_page && guarded != Guarded::Nothing
        || guarded == Guarded::Everything && params::action(params) == "navigate";
    let is_watched = call.reaches(params);
    let (mut outside, mut tab) = (Outside { deeds, page: None, is_watched }, None);
    if is_watched && is_tab_wanted {
        // The tool's default tab is the last that any session used, so only the gateway knows it.
        let (browser, pinned) = call.browser()?;
        let alias = pinned.as_deref().or(params::tab_alias(params));
        match browser.look_at(alias).await {
            Ok(found) => (outside.page, tab) = (text(&found, "url").map(str::to_owned), tab_of(&found)),
            Err(error) if needs_page && guarded == Guarded::Everything => return Err(error),
            // The site stays unknown, so every rule that names a site applies.
            Err(_) => {}
        }
    }
    call.vet(&outside, tab.clone().filter(|_| guarded == Guarded::Everything)).await?;
    Ok(tab)
}

/// All that a call does. What eref cannot make out is a deed too, of no known kind.
fn deeds(params: &Value) -> Vec<Deed> {
    let action = params::action(params);
    let like = match action {
        "act" => return act_deeds(&params::act_request(params)),
        "doctor" | "status" | "profiles" | "start" => Some("windows"),
        "tabs" => Some("tabs"),
        "focus" => Some("tab"),
        "close" | "stop" => Some("close"),
        "snapshot" if params["labels"] == true => Some("screenshot"),
        "snapshot" => Some("snapshot"),
        "text" => Some("text"),
        "console" | "errors" => Some("console"),
        "requests" => Some("network"),
        "waitfordownload" => Some("downloads"),
        "pdf" => Some("pdf"),
        "emulate" => Some("emulate"),
        _ => None,
    };
    commands_or(adapt::call(params, Numbering::Gateway), action, like)
}

fn act_deeds(request: &Value) -> Vec<Deed> {
    let kind = text(request, "kind").unwrap_or_default();
    // For arguments that eref cannot spell, such as a ref in a form of the gateway's that is new to it.
    let like = match kind {
        "batch" => return list(request, "actions").flat_map(act_deeds).collect(),
        "click" | "clickCoords" if params::flag(request, "doubleClick") == Some(true) => Some("dblclick"),
        "click" | "clickCoords" => Some("click"),
        "evaluate" => Some("evaluate"),
        "press" => Some("key"),
        "insertText" => Some("type"),
        "scrollIntoView" => Some("scroll"),
        "close" => Some("close"),
        "wait" if request["fn"].is_null() => Some("wait"),
        _ => None,
    };
    commands_or(adapt::act(request, Numbering::Gateway), &format!("act {kind}"), like)
}

fn commands_or(steps: Result<Vec<Step>>, call: &str, like: Option<&'static str>) -> Vec<Deed> {
    match steps {
        Ok(steps) if !steps.is_empty() => {
            steps.into_iter().map(|step| Deed::Command(step.action.into())).collect()
        }
        _ => vec![Deed::Other { call: eref_snapshots::text::clip(call, 60).to_string(), like }],
    }
}
