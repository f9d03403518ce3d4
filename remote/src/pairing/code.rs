//! One-time codes.

use std::{fmt, fs, str::FromStr, time::Duration};

use eref_browser::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Pairing, records};
use crate::{random, random_hex};

pub const CODE_LIFETIME: Duration = Duration::from_secs(10 * 60);
/// Without I, L, O and U, which are misread.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
/// 80 bits: too many to guess from an overheard proof within a code's lifetime.
const LENGTH: usize = 16;

/// As in `24817-7QK2-M9XD-04TB-HW3E`. The port tells the extension where its relay listens.
#[derive(Clone, Debug, PartialEq)]
pub struct PairingCode {
    pub(super) port: u16,
    pub(super) secret: String,
}

impl fmt::Display for PairingCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.port)?;
        (0..LENGTH).step_by(4).try_for_each(|start| write!(f, "-{}", &self.secret[start..start + 4]))
    }
}

impl FromStr for PairingCode {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = || {
            let (port, rest) = text.trim().split_once('-')?;
            let letters = rest.to_ascii_uppercase().replace(['-', ' '], "");
            let secret = letters.replace('O', "0").replace(['I', 'L'], "1");
            let whole = secret.len() == LENGTH && secret.bytes().all(|letter| ALPHABET.contains(&letter));
            whole.then_some(Self { port: port.parse().ok()?, secret })
        };
        read().ok_or("expected the whole code that `eref pair` printed")
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Offer {
    pub secret: String,
    pub expires: Timestamp,
    /// Of the tokens that the device will get, in seconds.
    pub token_lifetime: u64,
}

impl Pairing {
    pub fn offer(&self, port: u16, token_lifetime: Duration) -> Result<PairingCode> {
        let letter = |byte: u8| char::from(ALPHABET[usize::from(byte) % ALPHABET.len()]);
        let offer = Offer {
            secret: random(LENGTH).into_iter().map(letter).collect(),
            expires: Timestamp::now() + CODE_LIFETIME,
            token_lifetime: token_lifetime.as_secs(),
        };
        records::write(&self.folder("codes")?.join(format!("{}.json", random_hex(8))), &offer)?;
        Ok(PairingCode { port, secret: offer.secret })
    }

    /// Uses up the live code whose secret `fits`. Of two who race for it, one removes its file.
    pub(super) fn redeem(&self, fits: impl Fn(&str) -> bool) -> Result<Option<Offer>> {
        for (path, offer) in records::read_all::<Offer>(&self.folder("codes")?) {
            if offer.expires < Timestamp::now() {
                let _ = fs::remove_file(path);
            } else if fits(&offer.secret) && fs::remove_file(path).is_ok() {
                return Ok(Some(offer));
            }
        }
        Ok(None)
    }
}
