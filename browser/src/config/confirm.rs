//! Which actions wait for a person.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{self, value::MapAccessDeserializer},
};
use url::Url;

use super::{Domain, Place, runs_script};
use crate::facts::{Declared, Effect, list};

/// Stands for every action that works a page.
const ACT: &str = "act";

/// An entry of `confirm`: `"upload"`, or `{ action = "click", domains = ["bank.example"] }`.
#[derive(Debug)]
pub(crate) struct Confirm(Rule);

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    action: ActionName,
    #[serde(default)]
    domains: Vec<Domain>,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
struct ActionName(String);

impl TryFrom<String> for ActionName {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        match list::name_of(&written) {
            Some(name) => Ok(Self(name.to_owned())),
            None if written == ACT => Ok(Self(written)),
            None => Err(format!("\"{written}\" is not an action such as click, upload or evaluate")),
        }
    }
}

// An untagged enum would answer every mistake with "did not match any variant".
impl<'de> Deserialize<'de> for Confirm {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct NameOrTable;

        impl<'de> de::Visitor<'de> for NameOrTable {
            type Value = Rule;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an action's name, or { action = …, domains = […] }")
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<Rule, E> {
                Ok(Rule { action: name.to_owned().try_into().map_err(E::custom)?, domains: Vec::new() })
            }

            fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Rule, A::Error> {
                Rule::deserialize(MapAccessDeserializer::new(table))
            }
        }

        deserializer.deserialize_any(NameOrTable).map(Self)
    }
}

impl Confirm {
    /// `site` is where the action leads, if it loads an address, and otherwise the page that it is taken on.
    pub fn applies(&self, action: &dyn Declared, destination: Option<&Url>, site: Option<&Url>) -> bool {
        let Rule { action: ActionName(name), domains } = &self.0;
        let facts = action.facts();
        let is_named = match name.as_str() {
            ACT => matches!(facts.effect, Effect::SendsInput | Effect::RunsScript),
            "navigate" | "open" if destination.is_some() => true,
            "evaluate" if destination.is_some_and(runs_script) => true,
            name => name == action.name() || facts.like.contains(&name),
        };
        // A blank or srcdoc document acts for the site that made it, which its address does not tell.
        let is_there = |place: Place| domains.iter().any(|domain| domain.covers(&place));
        is_named && (domains.is_empty() || site.and_then(Place::of).is_none_or(is_there))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Action, Target,
        action::{Evaluate, On, Open},
        config::policy,
    };

    fn applies(rule: &str, action: &Action, site: &str) -> bool {
        let site = Url::parse(site).unwrap();
        let destination = matches!(action, Action::Open(_)).then_some(&site);
        policy(&format!("confirm = [{rule}]")).confirm[0].applies(action, destination, Some(&site))
    }

    #[test]
    fn a_rule_covers_other_spellings_of_its_action() {
        let dblclick = Action::Dblclick(On::from(Target::css("a")).into());
        let evaluate = Action::Evaluate(Evaluate { script: "1".into(), ..Evaluate::default() });
        let open = Action::Open(Open::default());
        assert!(applies("'click'", &dblclick, "http://a.example"));
        assert!(applies("'eval'", &evaluate, "http://a.example"));
        assert!(applies("'act'", &evaluate, "http://a.example"));
        assert!(applies("'goto'", &open, "http://a.example"));
        assert!(applies("'evaluate'", &open, "data:text/html,x"));
        assert!(!applies("'evaluate'", &open, "http://a.example"));
        assert!(!applies("'act'", &Action::Tabs, "http://a.example"));
    }

    #[test]
    fn domains_narrow_a_rule_where_the_site_is_known() {
        let rule = "{ action = 'refresh', domains = ['*.bank.example'] }";
        assert!(applies(rule, &Action::Refresh(Default::default()), "https://my.bank.example/pay"));
        assert!(applies(rule, &Action::Refresh(Default::default()), "about:srcdoc"));
        assert!(!applies(rule, &Action::Refresh(Default::default()), "https://shop.example/"));
    }
}
