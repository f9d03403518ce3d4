//! What stands between an agent and a page on the browser's side. See `docs/browser-settings.md`.

mod emulation;
mod launch;
mod logins;
mod network;
