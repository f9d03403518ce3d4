//! The server's connection to an admitted device, which keeps its token fresh and ends if it is revoked.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::time::{Instant, Interval, MissedTickBehavior, interval};

use super::{Device, devices::Presence, token::Signer};
use crate::socket::Socket;

const REVOCATION_CHECK: Duration = Duration::from_millis(200);
/// Chrome stops an extension's worker after 30 s without a message.
const HEARTBEAT: Duration = Duration::from_secs(15);
/// A peer that says nothing for this long is gone.
pub const SILENCE: Duration = Duration::from_secs(60);
const PONG: &str = "\"pong\"";

/// What the server tells every kind of device.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Upkeep {
    /// Replaces the device's token.
    Token(String),
    /// To be answered with `"pong"`.
    Ping,
    Revoked,
    /// Another device has connected in this one's place.
    Replaced,
}

pub struct Channel {
    socket: Socket,
    pub device: Device,
    presence: Presence,
    signer: Signer,
    checks: Interval,
    heard: Instant,
    pinged: Instant,
    refreshed: Instant,
}

impl Channel {
    pub(super) fn new(socket: Socket, device: Device, presence: Presence, signer: Signer) -> Self {
        let mut checks = interval(REVOCATION_CHECK);
        checks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let now = Instant::now();
        let mut channel =
            Self { socket, device, presence, signer, checks, heard: now, pinged: now, refreshed: now };
        channel.refresh_token();
        channel
    }

    pub fn send(&self, message: &impl Serialize) {
        self.socket.send(message);
    }

    /// `None` once the device has gone, fallen silent, been revoked or sent nonsense. Safe to cancel.
    pub async fn receive<T: DeserializeOwned>(&mut self) -> Option<T> {
        loop {
            tokio::select! {
                text = self.socket.receive_text() => {
                    let text = text?;
                    self.heard = Instant::now();
                    if text != PONG {
                        return serde_json::from_str(&text).ok();
                    }
                }
                _ = self.checks.tick() => self.keep_up()?,
            }
        }
    }

    fn keep_up(&mut self) -> Option<()> {
        if self.presence.is_revoked() {
            self.send(&Upkeep::Revoked);
            return None;
        }
        // Refreshing early leaves a device nearly the whole lifetime from the moment it disconnects.
        if self.refreshed.elapsed() > Duration::from_secs(self.device.token_lifetime) / 20 {
            self.refresh_token();
        }
        if self.pinged.elapsed() > HEARTBEAT {
            self.pinged = Instant::now();
            self.send(&Upkeep::Ping);
        }
        (self.heard.elapsed() < SILENCE).then_some(())
    }

    fn refresh_token(&mut self) {
        self.refreshed = Instant::now();
        if let Ok(token) = self.signer.issue(&self.device, Timestamp::now()) {
            self.presence.note_new_token();
            self.send(&Upkeep::Token(token));
        }
    }
}
