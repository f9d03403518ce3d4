//! The real extension in real Chromium.

mod chrome;
mod driving;
mod pairing;
