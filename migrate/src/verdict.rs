//! What to do with each target.

use std::collections::HashSet;

use eref_browser::{Spelling, Target};

use crate::{
    Observed,
    scanner::{Site, Standing},
};

/// The roles that a skill is likely to mention outside a command.
const CONTROLS: [&str; 11] = [
    "button",
    "link",
    "input",
    "textbox",
    "searchbox",
    "checkbox",
    "radio",
    "select",
    "combobox",
    "tab",
    "menuitem",
];

/// The spelling to write.
pub enum To {
    /// `button[提交]`
    Named,
    /// `button-提交`
    Legacy,
    /// `e2=button[提交]` where a run saw the element, and `button[提交]` elsewhere.
    Numeric(Observed),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub line: usize,
    /// As the file spells it, without quotes.
    pub target: String,
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Converted(Target),
    /// It needs converting by hand, for this reason.
    Left(&'static str),
    /// It may not be a target, for this reason.
    Unsure(&'static str),
    /// A bare number, which means another element once the page changes.
    Fragile,
}

/// A verdict for each site that calls for one.
pub(crate) fn decide(sites: &[Site], to: &To) -> Vec<Option<Verdict>> {
    let used: HashSet<_> =
        sites.iter().filter(|site| site.standing == Standing::Certain).filter_map(identity).collect();
    let decide = |(number, site): (usize, &Site)| {
        let observed = if let To::Numeric(observed) = to { observed.0.get(&number) } else { None };
        let Some(new) = respell(site, to, observed) else {
            let is_number = matches!(site.target, Target::Ref { .. } | Target::Gateway(_));
            let is_stored = !matches!(site.standing, Standing::Mentioned | Standing::Doubtful(_));
            return (is_number && is_stored).then_some(Verdict::Fragile);
        };
        match site.standing {
            Standing::Certain => Some(Verdict::Converted(new)),
            Standing::Locked(reason) => Some(Verdict::Left(reason)),
            Standing::Doubtful(reason) => Some(Verdict::Unsure(reason)),
            _ if is_evident(site) || identity(site).is_some_and(|it| used.contains(&it)) => {
                Some(Verdict::Converted(new))
            }
            _ => (is_control(site) && !matches!(to, To::Legacy))
                .then_some(Verdict::Unsure("it may be an ordinary word, since no step in the file uses it")),
        }
    };
    sites.iter().enumerate().map(decide).collect()
}

fn identity(site: &Site) -> Option<(&str, &str)> {
    if let Target::Named { role, name, .. } = &site.target { Some((role, name)) } else { None }
}

fn is_control(site: &Site) -> bool {
    identity(site).is_some_and(|(role, _)| CONTROLS.contains(&role))
}

/// Whether a word outside a command can only be a target, unlike `link-local` and `input[type=text]`.
fn is_evident(site: &Site) -> bool {
    let Target::Named { role, name, spelling, number, .. } = &site.target else { return false };
    let is_label = !name.is_ascii() || name.starts_with(char::is_uppercase);
    match site.standing {
        _ if number.is_some() || (*spelling == Spelling::Bracketed && !name.is_empty()) => true,
        Standing::Keyed => is_control(site) && (is_label || role != "link") && !name.contains('='),
        _ => is_control(site) && is_label && !name.contains('=') && site.spelled.starts_with(role),
    }
}

/// The site's target in the wanted spelling, if that differs.
fn respell(site: &Site, to: &To, observed: Option<&Target>) -> Option<Target> {
    if site.target.as_css().is_some() {
        return None;
    }
    // A variable may name another element on the next run.
    let observed = observed.filter(|_| !site.spelled.contains("${"));
    let Target::Named { role, name, nth, number, spelling } = site.target.clone() else {
        return observed.filter(|_| matches!(site.target, Target::Ref { .. })).cloned();
    };
    let new = match (to, observed.cloned()) {
        (_, Some(Target::Named { role, name, number, spelling, .. })) => {
            Target::Named { role, name, nth, number, spelling }
        }
        (To::Legacy, _) if spelling != Spelling::Named => {
            Target::Named { role, name, nth, number: None, spelling }
        }
        (To::Legacy, _) => {
            let spell = |spelling| Target::Named {
                role: role.clone(),
                name: name.clone(),
                nth,
                number: None,
                spelling,
            };
            let dashed = spell(Spelling::Dashed);
            if dashed.to_string().parse().as_ref() == Ok(&dashed) {
                dashed
            } else {
                spell(Spelling::Bracketed)
            }
        }
        _ => Target::Named { role, name, nth, number, spelling: Spelling::Named },
    };
    (new != site.target).then_some(new)
}
