//! The scripts in `page/`, made ready to run.

/// In an order in which each module's top level finds what it uses.
const MODULES: [&str; 48] = [
    include_str!("../page/flags.js"),
    include_str!("../page/dom.js"),
    include_str!("../page/restless.js"),
    include_str!("../page/watch.js"),
    include_str!("../page/sight.js"),
    include_str!("../page/rules.js"),
    include_str!("../page/stale.js"),
    include_str!("../page/parts.js"),
    include_str!("../page/secrets.js"),
    include_str!("../page/guess.js"),
    include_str!("../page/controls.js"),
    include_str!("../page/hints.js"),
    include_str!("../page/clickable.js"),
    include_str!("../page/drawings.js"),
    include_str!("../page/read.js"),
    include_str!("../page/judge.js"),
    include_str!("../page/reading.js"),
    include_str!("../page/tucked.js"),
    include_str!("../page/claim.js"),
    include_str!("../page/aim.js"),
    include_str!("../page/guard.js"),
    include_str!("../page/spot.js"),
    include_str!("../page/fields.js"),
    include_str!("../page/shells.js"),
    include_str!("../page/skins.js"),
    include_str!("../page/editors.js"),
    include_str!("../page/routines/moves.js"),
    include_str!("../page/routines/popups.js"),
    include_str!("../page/routines/options.js"),
    include_str!("../page/routines/wheels.js"),
    include_str!("../page/routines/choose.js"),
    include_str!("../page/routines/native.js"),
    include_str!("../page/routines/calendars.js"),
    include_str!("../page/routines/dates.js"),
    include_str!("../page/routines/sliders.js"),
    include_str!("../page/routines/code.js"),
    include_str!("../page/routines/text.js"),
    include_str!("../page/routines/boxes.js"),
    include_str!("../page/routines/cells.js"),
    include_str!("../page/routines/enter.js"),
    include_str!("../page/settle.js"),
    include_str!("../page/query.js"),
    include_str!("../page/selectors.js"),
    include_str!("../page/scroll.js"),
    include_str!("../page/look.js"),
    include_str!("../page/labels.js"),
    include_str!("../page/aria.js"),
    include_str!("../page/api.js"),
];

/// The scripts that must run among the page's own. Each has a function `main`.
#[derive(Clone, Copy)]
pub(crate) enum MainWorld {
    Listeners,
    Pdf,
    Storage,
    Timers,
    Value,
}

pub(crate) struct Scripts {
    /// A random name: of eref's world in each frame, and of the events that reach it from the page's.
    pub channel: String,
    /// Defines `eref`, the functions of `page/api.js`, in that world.
    pub world: String,
}

impl Scripts {
    pub fn new(aria_engine: &str) -> Self {
        let channel = format!("eref{:x}", getrandom::u64().unwrap_or(u64::from(std::process::id())));
        let modules = MODULES.map(in_one_scope).concat();
        let world = format!(
            "void (globalThis.eref ??= (() => {{ 'use strict';\n\
             const channel = '{channel}', playwright = {aria_engine};\n{modules}return api; }})())"
        );
        Self { channel, world }
    }

    /// A JavaScript expression for the script's `main` function.
    pub fn main_world(&self, script: MainWorld) -> String {
        let source = in_one_scope(match script {
            MainWorld::Listeners => include_str!("../page/main-world/listeners.js"),
            MainWorld::Pdf => include_str!("../page/main-world/pdf.js"),
            MainWorld::Storage => include_str!("../page/main-world/storage.js"),
            MainWorld::Timers => include_str!("../page/main-world/timers.js"),
            MainWorld::Value => include_str!("../page/main-world/value.js"),
        });
        format!("(() => {{ const channel = '{}';\n{source}return main; }})()", self.channel)
    }
}

/// The files are ES modules so that they can be type-checked. With no name used twice among them,
/// dropping `import` and `export` is all the bundling that they need.
fn in_one_scope(module: &str) -> String {
    let mut in_import = false;
    let is_code = |line: &&str| {
        let is_import = in_import || line.starts_with("import ");
        in_import = is_import && !line.ends_with(';');
        !is_import
    };
    module
        .lines()
        .filter(is_code)
        .flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"])
        .collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    /// A second function of one name would silently replace the first.
    #[test]
    fn no_name_is_declared_twice() {
        let declaration = regex::Regex::new(r"(?m)^(?:async )?(?:function|const|let|class) (\w+)").unwrap();
        let (script, mut names) = (MODULES.map(in_one_scope).concat(), HashSet::new());
        for found in declaration.captures_iter(&script) {
            assert!(names.insert(found[1].to_owned()), "{}", &found[0]);
        }
        assert!(names.contains("readDocument"));
    }
}
