//! Every action that eref can take, and the one handler that takes it.
//!
//! A front end builds a [`Request`] and gives it to [`Engine::handle`], which answers with a [`Reply`].

pub mod action;
pub mod config;
pub mod decode;
mod driver;
mod engine;
mod error;
mod handler;
mod home;
pub mod host;
pub mod limits;
pub mod log;
pub mod platform;
pub mod policy;
mod reply;
mod request;
mod session;
pub mod setup;
mod tab;
mod target;

pub use action::Action;
pub use engine::Engine;
pub use error::{Code, Error, Result};
pub use home::Home;
pub use host::Host;
pub use reply::{Image, Reply};
pub use request::{Browser, Endpoint, Options, Origin, Request, Step};
pub use target::{Selector, Spelling, Target};
