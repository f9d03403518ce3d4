//! The environment, which the daemon takes over from its latest client.

use std::{collections::BTreeMap, env, path};

use parking_lot::Mutex;

use super::find_programs;

/// Variables that name a program.
const PROGRAM_VARIABLES: [&str; 2] = ["EREF_BROWSER", "EREF_NODE"];
const SURROUNDING_VARIABLES: [&str; 4] = ["PATH", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"];

/// What the daemon's clients have set since it started. An empty value unsets.
static ADOPTED: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

/// An environment variable that is set and not empty, as the latest client had it.
pub fn variable(name: &str) -> Option<String> {
    ADOPTED.lock().get(name).cloned().or_else(|| env::var(name).ok()).filter(|value| !value.is_empty())
}

/// The whole environment for a browser that is launched now.
pub fn environment() -> impl Iterator<Item = (String, String)> {
    let own =
        env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
    let mut all: BTreeMap<_, _> = own.collect();
    all.extend(ADOPTED.lock().clone());
    all.into_iter().filter(|(_, value)| !value.is_empty())
}

/// The variables of a client that decide which browser starts, and on which display.
pub fn launch_variables() -> BTreeMap<String, String> {
    let programs = PROGRAM_VARIABLES.into_iter().filter_map(|name| {
        let value = variable(name)?;
        // The daemon works in another folder.
        let absolute = value.contains(path::is_separator).then(|| path::absolute(&value).ok()).flatten();
        Some((name.to_owned(), absolute.map_or(value, |path| path.to_string_lossy().into_owned())))
    });
    let others =
        SURROUNDING_VARIABLES.into_iter().filter_map(|name| Some((name.to_owned(), variable(name)?)));
    programs.chain(others).collect()
}

/// Takes over a client's [`launch_variables`], so that putting one right needs no restart.
/// What the client leaves unset stays, unless it names a program that is not there.
pub fn adopt_launch_variables(mut variables: BTreeMap<String, String>) {
    variables
        .retain(|name, _| PROGRAM_VARIABLES.iter().chain(&SURROUNDING_VARIABLES).any(|known| known == name));
    for name in PROGRAM_VARIABLES {
        if variable(name).is_some_and(|program| find_programs(&program).next().is_none()) {
            variables.entry(name.to_owned()).or_default();
        }
    }
    ADOPTED.lock().extend(variables);
}
