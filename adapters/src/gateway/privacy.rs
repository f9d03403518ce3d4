//! Keeps the built-in tool out of a tab that a person has, or that holds a stored secret.

use eref_browser::{Code, Error, Result, secrets};
use serde_json::Value;

use super::{browser::GatewayBrowser, call::Call, params, tabs::TABLESS};

/// These list what happened in a tab, on its earlier pages too.
const HISTORIES: [&str; 3] = ["requests", "console", "errors"];

/// Refuses a call that could show what the model must not see, and notes a script that could wait for it.
pub async fn guard(call: &Call, params: &Value) -> Result<()> {
    let (action, engine) = (params::action(params), call.engine());
    let handed_over = engine.handed_over_tabs();
    let is_script = action == "act"
        && runs_script(&params::act_request(params))
        && secrets::Secrets::open(engine.home()).is_ok_and(|secrets| !secrets.all.is_empty());
    if TABLESS.contains(&action) || handed_over.is_empty() && !secrets::is_any_entered() && !is_script {
        return Ok(());
    }
    let (browser, pinned) = call.browser().unwrap_or_else(|_| (call.default_browser(), None));
    let profile = params::text(params, "profile").map(str::to_owned).or(browser.profile.clone());
    let alias = pinned.as_deref().or(params::tab_alias(params));
    // If there is no such tab, the tool says so itself.
    let Ok(tab) = (GatewayBrowser { profile, ..browser }).resolve_tab(alias).await else { return Ok(()) };
    if handed_over.contains(&tab) {
        let hint = "Use `wait handover` in the eref tool";
        return Err(Error::new(Code::PolicyBlocked, "a person has that tab", hint));
    }
    if secrets::was_entered_in(&tab)
        && !["close", "focus"].contains(&action)
        && (HISTORIES.contains(&action) || engine.holds_secret(&tab).await)
    {
        let what = "a secret was entered in that tab, and this call could show it";
        return Err(Error::new(Code::SecretRefused, what, "Use the eref tool, which hides it"));
    }
    if is_script {
        secrets::note_outside_script(&tab);
    }
    Ok(())
}

fn runs_script(request: &Value) -> bool {
    !request["fn"].is_null() || params::list(request, "actions").any(runs_script)
}
