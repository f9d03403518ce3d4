//! Which sessions get which mode.

use std::{collections::HashMap, fmt, time::Duration};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The gateway aborts a turn whose tool has taken 15 minutes, whatever progress it reports.
const JOB_SECONDS: u64 = 12 * 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The model gets nothing new; eref measures.
    Shadow,
    /// The `eref` tool stands next to the built-in one.
    Beside,
    /// Besides, the built-in tool shows compact snapshots and takes eref's targets.
    Upgrade,
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The plugin's configuration, which the gateway has checked against the manifest's schema.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    mode: Option<Mode>,
    percent: Option<f64>,
    otherwise: Option<Mode>,
    remote: Option<bool>,
    profile: Option<String>,
    job_seconds: Option<u64>,
    agents: HashMap<String, Settings>,
}

impl Settings {
    pub fn mode_for(&self, agent: &str, session_key: &str) -> Mode {
        self.mode_at(percentile(session_key), agent)
    }

    fn mode_at(&self, percentile: f64, agent: &str) -> Mode {
        if percentile < self.get(agent, |settings| settings.percent).unwrap_or(100.0) {
            self.get(agent, |settings| settings.mode).unwrap_or(Mode::Beside)
        } else {
            self.get(agent, |settings| settings.otherwise).unwrap_or(Mode::Shadow)
        }
    }

    /// Whether every session of `agent` gets `mode`.
    pub fn is_always(&self, mode: Mode, agent: &str) -> bool {
        [0.0, 100f64.next_down()].into_iter().all(|percentile| self.mode_at(percentile, agent) == mode)
    }

    /// Who gets which mode, in words: `10% beside, else shadow; ops: upgrade`.
    pub fn rollout(&self) -> String {
        let of =
            |agent: &str| match [0.0, 100f64.next_down()].map(|percentile| self.mode_at(percentile, agent)) {
                [first, last] if first == last => first.to_string(),
                [first, last] => {
                    format!("{}% {first}, else {last}", self.get(agent, |it| it.percent).unwrap_or(100.0))
                }
            };
        let general = of("");
        let agents = self.agents.keys().filter(|agent| of(agent) != general);
        let mut parts: Vec<_> =
            agents.map(|agent| format!("{}: {}", agent.to_lowercase(), of(agent))).collect();
        parts.sort();
        parts.insert(0, general);
        parts.join("; ")
    }

    pub fn is_remote(&self, agent: &str) -> bool {
        self.get(agent, |settings| settings.remote).unwrap_or(false)
    }

    pub fn job_time(&self, agent: &str) -> Duration {
        Duration::from_secs(self.get(agent, |settings| settings.job_seconds).unwrap_or(JOB_SECONDS))
    }

    pub fn profile(&self, agent: &str) -> Option<&str> {
        self.get(agent, |settings| settings.profile.as_deref())
    }

    /// The gateway lowercases agent ids, however the configuration spells them.
    fn get<'a, T>(&'a self, agent: &str, setting: impl Fn(&'a Settings) -> Option<T>) -> Option<T> {
        let own = self.agents.iter().find(|(id, _)| id.eq_ignore_ascii_case(agent));
        own.and_then(|(_, own)| setting(own)).or_else(|| setting(self))
    }
}

/// A session's fixed place in `0..100`. Raising `percent` therefore only ever adds sessions.
fn percentile(session_key: &str) -> f64 {
    let digest = Sha256::digest(session_key);
    f64::from(u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]])) / 2f64.powi(32) * 100.0
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn sessions_in(mode: Mode, settings: Value, agent: &str) -> Vec<usize> {
        let settings: Settings = serde_json::from_value(settings).unwrap();
        (0..2000).filter(|n| settings.mode_for(agent, &format!("agent:main:{n}")) == mode).collect()
    }

    #[test]
    fn widening_a_rollout_keeps_its_sessions() {
        let upgraded =
            |percent| sessions_in(Mode::Upgrade, json!({"mode": "upgrade", "percent": percent}), "a");
        let (tenth, half) = (upgraded(10), upgraded(50));
        assert!((160..240).contains(&tenth.len()) && (920..1080).contains(&half.len()));
        assert!(tenth.iter().all(|session| half.contains(session)));
        assert_eq!((upgraded(0).len(), upgraded(100).len()), (0, 2000));
    }

    #[test]
    fn only_a_change_of_modes_makes_another_trial() {
        let rollout = |settings| Settings::deserialize(settings).unwrap().rollout();
        assert_eq!(rollout(json!({"percent": 100, "agents": {"ops": {"profile": "shop"}}})), "beside");
        let split = json!({"percent": 10, "agents": {"Ops": {"mode": "upgrade", "percent": 100}}});
        assert_eq!(rollout(split), "10% beside, else shadow; ops: upgrade");
    }

    #[test]
    fn a_session_keeps_its_place_between_releases() {
        // SHA-256 of "abc" starts with ba7816bf.
        assert_eq!(percentile("abc"), f64::from(0xba78_16bf_u32) / 2f64.powi(32) * 100.0);
    }

    #[test]
    fn an_agent_inherits_what_it_does_not_set() {
        assert_eq!(sessions_in(Mode::Beside, json!({}), "main").len(), 2000);
        let settings = json!({"mode": "shadow", "agents": {"Ops": {"mode": "upgrade"}}});
        assert_eq!(sessions_in(Mode::Upgrade, settings.clone(), "ops").len(), 2000);
        assert_eq!(sessions_in(Mode::Shadow, settings, "main").len(), 2000);
        let rolled_back = json!({"percent": 0, "agents": {"ops": {"mode": "upgrade"}}});
        assert_eq!(sessions_in(Mode::Shadow, rolled_back, "ops").len(), 2000);
    }
}
