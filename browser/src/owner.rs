//! Whose logins and files a session uses.

use std::{fmt, path::PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::{Home, Result};

const USER: &str = "user";
const READABLE_CHARS: usize = 40;

/// The shell's user, an MCP client, a gateway's agent or a remote one. Its name is also that of its folder.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Owner(String);

impl Default for Owner {
    /// The person at the shell.
    fn default() -> Self {
        Self(USER.into())
    }
}

impl Owner {
    /// The gateway lowercases its agents' ids, however its configuration spells them.
    pub fn gateway_agent(id: &str) -> Self {
        Self::named("gateway", &id.to_lowercase(), &[])
    }

    /// The same program is another client in another folder, or under another name for the server.
    pub fn mcp_client(program: &str, server: &str, folder: &str) -> Self {
        Self::named("mcp", program, &[server, folder])
    }

    /// `there` is who the agent is on its own machine.
    pub fn remote(server: &str, there: &Owner) -> Self {
        Self::named("remote", server, &[&there.0])
    }

    /// The hash keeps apart what the readable part alone would not.
    fn named(kind: &str, name: &str, context: &[&str]) -> Self {
        let tame = |c: char| if c.is_ascii_alphanumeric() || c == '_' { c.to_ascii_lowercase() } else { '-' };
        let readable: String = name.chars().take(READABLE_CHARS).map(tame).collect();
        if readable == name && context.is_empty() {
            return Self(format!("{kind}-{name}"));
        }
        Self(format!("{kind}-{readable}.{:.10x}", Sha256::digest(format!("{name:?}{context:?}"))))
    }

    /// Every owner that has stored something.
    pub fn all(home: &Home) -> Vec<Self> {
        let folders = std::fs::read_dir(home.data().join("owners")).into_iter().flatten().flatten();
        let mut all: Vec<_> = folders.filter_map(|folder| folder.file_name().into_string().ok()).collect();
        all.sort();
        all.into_iter().map(Self).collect()
    }

    pub fn is_user(&self) -> bool {
        self.0 == USER
    }

    /// Where the owner keeps things of one kind. The folder may not exist yet.
    pub fn folder(&self, home: &Home, kind: &str) -> PathBuf {
        home.data().join("owners").join(&self.0).join(kind)
    }

    /// The folder `inner` of the place where its screenshots, PDFs and downloads go.
    pub fn output(&self, home: &Home, inner: &str) -> Result<PathBuf> {
        let own = if self.is_user() { "output".into() } else { format!("output/agents/{self}") };
        home.folder([&*own, inner].join("/").trim_end_matches('/'))
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn owners_have_folders_of_their_own_whatever_they_are_called() {
        assert_eq!(Owner::gateway_agent("Ops").to_string(), "gateway-ops");
        let names = ["../user", "--/user", "客服", "销售", ""].map(Owner::gateway_agent);
        let clients =
            [("mcp", "/a"), ("mcp", "/b"), ("shop", "/a")].map(|(s, f)| Owner::mcp_client("cli", s, f));
        let all: std::collections::HashSet<_> = names.iter().chain(&clients).collect();
        assert_eq!(all.len(), 8);
        assert!(all.iter().all(|owner| !owner.0.contains(['/', '\\']) && !owner.is_user()));
    }
}
