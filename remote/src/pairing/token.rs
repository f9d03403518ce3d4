//! The JWTs that devices hold.

use eref_browser::{Code, Error, Result};
use jiff::Timestamp;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation, errors::ErrorKind};
use serde::{Deserialize, Serialize};

use super::{Device, Kind, Pairing, handshake::Refusal, records};
use crate::random_hex;

const ALGORITHM: Algorithm = Algorithm::HS256;

#[derive(Serialize, Deserialize)]
struct Claims {
    sub: String,
    aud: String,
    iat: i64,
    exp: i64,
}

/// The key that signs one home's tokens.
#[derive(Serialize, Deserialize)]
pub(super) struct Signer {
    key: String,
}

impl Pairing {
    pub(super) fn signer(&self) -> Result<Signer> {
        let path = self.file("key.json")?;
        loop {
            match records::read(&path)? {
                Some(signer) => return Ok(signer),
                None => records::create(&path, &Signer { key: random_hex(32) })?,
            }
        }
    }
}

impl Signer {
    pub fn issue(&self, device: &Device, now: Timestamp) -> Result<String> {
        let claims = Claims {
            sub: device.id.clone(),
            aud: device.kind.name().into(),
            iat: now.as_second(),
            exp: now.as_second().saturating_add_unsigned(device.token_lifetime),
        };
        let key = EncodingKey::from_secret(self.key.as_bytes());
        key.and_then(|key| jsonwebtoken::encode(&Header::new(ALGORITHM), &claims, &key)).map_err(|cause| {
            Error::new(Code::Internal, format!("cannot sign a token: {cause}"), "Pair again")
        })
    }

    /// The signature that a true token with this header and these claims has.
    pub fn signature(&self, unsigned: &str) -> Option<String> {
        let key = EncodingKey::from_secret(self.key.as_bytes()).ok()?;
        jsonwebtoken::crypto::sign(unsigned.as_bytes(), &key, ALGORITHM).ok()
    }

    /// The id of the device that `token` was issued to.
    pub fn verify(&self, token: &str, kind: Kind) -> Result<String, Refusal> {
        let mut rules = Validation::new(ALGORITHM);
        rules.leeway = 0;
        rules.set_audience(&[kind.name()]);
        let key = DecodingKey::from_secret(self.key.as_bytes());
        match key.and_then(|key| jsonwebtoken::decode::<Claims>(token, &key, &rules)) {
            Ok(token) => Ok(token.claims.sub),
            Err(cause) if matches!(cause.kind(), ErrorKind::ExpiredSignature) => Err(Refusal::Expired),
            Err(_) => Err(Refusal::Invalid),
        }
    }
}
