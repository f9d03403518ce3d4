//! The bundles of the `page` package, made ready to run. Each assigns what it offers to `exported`.

/// The scripts that must run among the page's own. Each is one function.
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
    /// Defines `eref`, the functions of `page/src/api.ts`, in that world.
    pub world: String,
}

impl Scripts {
    pub fn new(aria_engine: &str) -> Self {
        let channel = format!("eref{:x}", getrandom::u64().unwrap_or(u64::from(std::process::id())));
        let bundle = include_str!("../../../page/dist/world.js");
        let world = format!(
            "void (globalThis.eref ??= (exported => {{ 'use strict';\n\
             const channel = '{channel}', playwright = {aria_engine};\n{bundle}return exported; }})())"
        );
        Self { channel, world }
    }

    /// A JavaScript expression for the script's function.
    pub fn main_world(&self, script: MainWorld) -> String {
        let bundle = match script {
            MainWorld::Listeners => include_str!("../../../page/dist/listeners.js"),
            MainWorld::Pdf => include_str!("../../../page/dist/pdf.js"),
            MainWorld::Storage => include_str!("../../../page/dist/storage.js"),
            MainWorld::Timers => include_str!("../../../page/dist/timers.js"),
            MainWorld::Value => include_str!("../../../page/dist/value.js"),
        };
        format!("(exported => {{ const channel = '{}';\n{bundle}return exported; }})()", self.channel)
    }
}
