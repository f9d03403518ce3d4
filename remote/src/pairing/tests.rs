use std::time::Duration;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use jiff::Timestamp;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_tungstenite::{WebSocketStream, tungstenite::protocol::Role};

use super::{code::Offer, *};
use crate::socket::Socket;

const HOUR: Duration = Duration::from_secs(3600);
const ORIGIN: Option<&str> = Some("chrome-extension://abc");

fn fresh() -> (TempDir, Pairing) {
    let folder = TempDir::new().unwrap();
    let pairing = Pairing::new(Home::at(folder.path()));
    (folder, pairing)
}

async fn sockets() -> (Socket, Socket) {
    let (near, far) = tokio::io::duplex(4096);
    let server = WebSocketStream::from_raw_socket(near, Role::Server, None).await;
    let device = WebSocketStream::from_raw_socket(far, Role::Client, None).await;
    (Socket::new(server), Socket::new(device))
}

struct Joined {
    channel: Channel,
    socket: Socket,
    token: String,
}

async fn connect_as(
    pairing: &Pairing,
    credential: Credential,
    kind: Kind,
    origin: Option<&str>,
) -> Result<Joined, Failure> {
    let (server, mut socket) = sockets().await;
    let (channel, joined) =
        tokio::join!(admit(server, pairing, kind, origin), join(&mut socket, &credential, "Lab\nPC"));
    assert_eq!(channel.is_some(), joined.is_ok());
    joined?;
    let Some(Upkeep::Token(token)) = socket.receive().await else { panic!("no token came") };
    Ok(Joined { channel: channel.unwrap(), socket, token })
}

async fn connect(pairing: &Pairing, credential: Credential) -> Result<Joined, Failure> {
    connect_as(pairing, credential, Kind::Extension, ORIGIN).await
}

async fn pair(pairing: &Pairing, lifetime: Duration) -> Joined {
    connect(pairing, Credential::Code(pairing.offer(1, lifetime).unwrap())).await.unwrap()
}

async fn refusal(pairing: &Pairing, credential: Credential) -> Refusal {
    match connect(pairing, credential).await.err() {
        Some(Failure::Refused(refusal)) => refusal,
        other => panic!("not refused: {other:?}"),
    }
}

#[test]
fn a_code_is_read_as_people_copy_it() {
    let code: PairingCode = "24817-7QK2-M9XD-01TB-HW3E".parse().unwrap();
    assert_eq!(code.to_string(), "24817-7QK2-M9XD-01TB-HW3E");
    assert_eq!(" 24817-7qk2 m9xd-olTB-hw3e\n".parse(), Ok(code));
    for broken in ["", "24817", "24817-7QK2", "99999-7QK2-M9XD-01TB-HW3E", "1-提交提交提1"] {
        assert!(broken.parse::<PairingCode>().is_err(), "{broken}");
    }
}

#[tokio::test]
async fn a_code_works_once_and_its_token_afterwards() {
    let (_folder, pairing) = fresh();
    let code = pairing.offer(1, HOUR).unwrap();
    let wrong = "1-0000-0000-0000-0000".parse().unwrap();
    assert_eq!(refusal(&pairing, Credential::Code(wrong)).await, Refusal::Code);
    let token = connect(&pairing, Credential::Code(code.clone())).await.unwrap().token;
    assert_eq!(refusal(&pairing, Credential::Code(code)).await, Refusal::Code);
    assert!(!pairing.devices().unwrap()[0].connected);

    let _joined = connect(&pairing, Credential::Token(token)).await.unwrap();
    let [listed] = &pairing.devices().unwrap()[..] else { panic!("not one device") };
    assert_eq!((listed.device.name.as_str(), listed.connected), ("LabPC", true));
}

#[tokio::test]
async fn an_old_code_is_refused() {
    let (_folder, pairing) = fresh();
    let code = pairing.offer(1, HOUR).unwrap();
    let (path, offer) = records::read_all::<Offer>(&pairing.folder("codes").unwrap()).remove(0);
    write(&path, &Offer { expires: Timestamp::now() - HOUR, ..offer }).unwrap();
    assert_eq!(refusal(&pairing, Credential::Code(code)).await, Refusal::Code);
}

#[tokio::test]
async fn an_expired_token_is_refused() {
    let (_folder, pairing) = fresh();
    let device = pair(&pairing, HOUR).await.channel.device;
    let old = pairing.signer().unwrap().issue(&device, Timestamp::now() - HOUR - Duration::from_secs(2));
    assert_eq!(refusal(&pairing, Credential::Token(old.unwrap())).await, Refusal::Expired);
}

#[tokio::test]
async fn forged_tokens_are_refused() {
    let ((_folder, pairing), (_other_folder, other)) = (fresh(), fresh());
    let Joined { channel, token, .. } = pair(&pairing, HOUR).await;
    let [header, claims, signature] = token.split('.').collect::<Vec<_>>()[..] else { panic!("not a JWT") };
    let encode = |value: Value| BASE64_URL_SAFE_NO_PAD.encode(value.to_string());
    let forever = encode(json!({"sub": channel.device.id, "aud": "extension", "iat": 0, "exp": u32::MAX}));
    for forged in [
        other.signer().unwrap().issue(&channel.device, Timestamp::now()).unwrap(),
        format!("{header}.{forever}.{signature}"),
        format!("{}.{claims}.", encode(json!({"alg": "none"}))),
    ] {
        assert_eq!(refusal(&pairing, Credential::Token(forged)).await, Refusal::Invalid);
    }
}

#[tokio::test]
async fn a_token_serves_only_the_extension_that_paired() {
    let (_folder, pairing) = fresh();
    let token = pair(&pairing, HOUR).await.token;
    for (kind, origin) in [(Kind::Extension, Some("chrome-extension://other")), (Kind::Desktop, None)] {
        let joined = connect_as(&pairing, Credential::Token(token.clone()), kind, origin).await;
        assert_eq!(joined.err(), Some(Failure::Refused(Refusal::Invalid)));
    }
}

#[tokio::test]
async fn revoking_ends_the_connection_and_the_token() {
    let (_folder, pairing) = fresh();
    let Joined { mut channel, mut socket, token } = pair(&pairing, HOUR).await;
    let (id, records) = (channel.device.id.clone(), pairing.clone());
    let revoking = tokio::task::spawn_blocking(move || records.revoke(&id));
    assert_eq!(channel.receive::<Value>().await, None);
    drop(channel);
    revoking.await.unwrap().unwrap();
    assert!(matches!(socket.receive().await, Some(Upkeep::Revoked)));
    assert_eq!(refusal(&pairing, Credential::Token(token)).await, Refusal::Revoked);
}

#[tokio::test]
async fn a_token_is_refreshed_while_in_use() {
    let (_folder, pairing) = fresh();
    let Joined { mut channel, mut socket, token } = pair(&pairing, Duration::from_secs(20)).await;
    tokio::select! {
        _ = channel.receive::<Value>() => panic!("the channel ended"),
        next = socket.receive() => assert!(matches!(next, Some(Upkeep::Token(next)) if next != token)),
    }
}

#[tokio::test]
async fn another_process_on_the_port_learns_nothing_and_is_not_obeyed() {
    let (mut squatter, mut socket) = sockets().await;
    let pretend = async {
        squatter.send(&json!({"protocol": 1, "nonce": "00"}));
        let hello: Value = squatter.receive().await.unwrap();
        assert!(!hello.to_string().contains("the-signature"));
        squatter.send(&json!({"welcome": {"proof": hello["proof"]}}));
    };
    let credential = Credential::Token("header.claims.the-signature".into());
    let ((), joined) = tokio::join!(pretend, join(&mut socket, &credential, "PC"));
    assert_eq!(joined, Err(Failure::Impostor));
}
