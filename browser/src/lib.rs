//! Every action that eref can take, and the one handler that takes it.
//!
//! A front end builds a [`Request`] and gives it to [`Engine::handle`], which answers with a [`Reply`].

pub mod action;
mod caller;
pub mod config;
mod data;
pub mod decode;
mod driver;
mod engine;
mod error;
mod facts;
mod handler;
mod handover;
mod hiding;
mod home;
pub mod host;
pub mod jobs;
pub mod limits;
pub mod log;
pub mod logins;
mod outline;
pub mod outside;
mod owner;
pub mod platform;
pub mod policy;
mod reply;
mod request;
pub mod secrets;
mod session;
pub mod setup;
mod stage;
mod tab;
mod target;

pub use action::Action;
pub use caller::{Browser, Endpoint, Options, Origin, Profile};
pub use data::{Controls, Data, ElementData, PageData, Ref, TargetData};
pub use engine::Engine;
pub use error::{Code, Error, Result};
pub use home::Home;
pub use host::Host;
pub use owner::Owner;
pub use reply::{Draft, Image, OutlineNode, Reply};
pub use request::{Grammar, Request, Step, Variables};
pub use target::{Selector, Spelling, Target};
