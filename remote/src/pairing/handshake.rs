//! How a connection begins. `extension/handshake.js` is the extension's side of it.
//!
//! Both ends prove that they know a secret, which is the code or the token's signature, without sending
//! it. A process that has taken the server's port thus learns nothing, and is not obeyed.

use base64::{Engine, prelude::BASE64_STANDARD};
use eref_browser::{Code, Error};
use hmac::{Hmac, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use tokio::time::timeout;

use super::{Channel, Device, Kind, Pairing, PairingCode};
use crate::{
    random_hex,
    socket::{PATIENCE, Socket},
};

const PROTOCOL: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Challenge {
    protocol: u32,
    nonce: String,
}

#[derive(Serialize, Deserialize)]
struct Hello {
    nonce: String,
    proof: String,
    name: String,
    /// The token without its signature; absent when pairing.
    token: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Verdict {
    Welcome { proof: String },
    Refused(Refusal),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    Code,
    Expired,
    Revoked,
    Invalid,
}

pub enum Credential {
    Code(PairingCode),
    Token(String),
}

#[derive(Debug, PartialEq)]
pub enum Failure {
    Refused(Refusal),
    /// The other end could not prove that it knows the secret.
    Impostor,
    OtherVersion,
    Closed,
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let pair = "Run `eref pair` on the server, and give its code with --code";
        let refused = |message| Error::new(Code::Unauthorized, message, pair);
        match failure {
            Failure::Refused(Refusal::Code) => refused("the code is wrong, used or expired"),
            Failure::Refused(Refusal::Expired) => refused("this device's token has expired"),
            Failure::Refused(Refusal::Revoked) => refused("this device was revoked"),
            Failure::Refused(Refusal::Invalid) => refused("the server did not issue this device's token"),
            Failure::Impostor => refused("the server is not the one that this device was paired with"),
            Failure::OtherVersion => Error::new(
                Code::Unsupported,
                "the server speaks another version of the protocol",
                "Use the same version of eref on both machines",
            ),
            Failure::Closed => Error::new(
                Code::ConnectionFailed,
                "the server did not complete the connection",
                "Check that `eref serve` runs at that address",
            ),
        }
    }
}

/// What both ends sign. The role keeps one end's proof from serving as the other's.
struct Transcript<'a> {
    server_nonce: &'a str,
    device_nonce: &'a str,
}

impl Transcript<'_> {
    fn mac(&self, role: &str, secret: &str) -> Hmac<Sha256> {
        let mac = Hmac::new_from_slice(secret.as_bytes()).expect("HMAC takes a key of any length");
        Mac::chain_update(mac, format!("eref {role} {} {}", self.server_nonce, self.device_nonce))
    }

    fn prove(&self, role: &str, secret: &str) -> String {
        BASE64_STANDARD.encode(self.mac(role, secret).finalize().into_bytes())
    }

    fn is_proven(&self, role: &str, secret: &str, proof: &str) -> bool {
        BASE64_STANDARD.decode(proof).is_ok_and(|proof| self.mac(role, secret).verify_slice(&proof).is_ok())
    }
}

/// The server's side. The first message on the channel gives the device a new token.
pub async fn admit(
    mut socket: Socket,
    pairing: &Pairing,
    kind: Kind,
    origin: Option<&str>,
) -> Option<Channel> {
    let nonce = random_hex(16);
    socket.send(&Challenge { protocol: PROTOCOL, nonce: nonce.clone() });
    let hello: Hello = timeout(PATIENCE, socket.receive()).await.ok()??;
    let transcript = Transcript { server_nonce: &nonce, device_nonce: &hello.nonce };
    let fits = |secret: &str| transcript.is_proven("device", secret, &hello.proof);
    let signer = pairing.signer().ok()?;
    let identified = match &hello.token {
        None => match pairing.redeem(fits).ok()? {
            Some(offer) => {
                let device = Device::new(kind, &hello.name, origin, offer.token_lifetime);
                pairing.add(&device).ok()?;
                Ok((device, offer.secret))
            }
            None => Err(Refusal::Code),
        },
        Some(unsigned) => {
            let signature = signer.signature(unsigned).filter(|signature| fits(signature));
            signature.ok_or(Refusal::Invalid).and_then(|signature| {
                let id = signer.verify(&format!("{unsigned}.{signature}"), kind)?;
                let device = pairing.device(&id).ok().flatten().ok_or(Refusal::Revoked)?;
                if device.origin.as_deref() == origin {
                    Ok((device, signature))
                } else {
                    Err(Refusal::Invalid)
                }
            })
        }
    };
    match identified {
        Ok((device, secret)) => {
            let presence = pairing.attend(&device.id).ok()?;
            socket.send(&Verdict::Welcome { proof: transcript.prove("server", &secret) });
            Some(Channel::new(socket, device, presence, signer))
        }
        Err(refusal) => {
            socket.send(&Verdict::Refused(refusal));
            None
        }
    }
}

/// The device's side.
pub async fn join(socket: &mut Socket, credential: &Credential, name: &str) -> Result<(), Failure> {
    let challenge: Challenge =
        timeout(PATIENCE, socket.receive()).await.ok().flatten().ok_or(Failure::Closed)?;
    if challenge.protocol != PROTOCOL {
        return Err(Failure::OtherVersion);
    }
    let (token, secret) = match credential {
        Credential::Code(code) => (None, code.secret.as_str()),
        Credential::Token(token) => {
            let (unsigned, signature) = token.rsplit_once('.').ok_or(Failure::Refused(Refusal::Invalid))?;
            (Some(unsigned.to_owned()), signature)
        }
    };
    let nonce = random_hex(16);
    let transcript = Transcript { server_nonce: &challenge.nonce, device_nonce: &nonce };
    let proof = transcript.prove("device", secret);
    socket.send(&Hello { nonce: nonce.clone(), proof, name: name.into(), token });
    match timeout(PATIENCE, socket.receive()).await.ok().flatten().ok_or(Failure::Closed)? {
        Verdict::Welcome { proof } if transcript.is_proven("server", secret, &proof) => Ok(()),
        Verdict::Welcome { .. } => Err(Failure::Impostor),
        Verdict::Refused(refusal) => Err(Failure::Refused(refusal)),
    }
}
