//! As much of SOCKS5 (RFC 1928) as Chromium speaks: CONNECT by name, with no authentication.

use std::io::{self, ErrorKind};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use super::domains::Place;

pub(super) const GRANTED: u8 = 0;
pub(super) const FORBIDDEN: u8 = 2;
pub(super) const UNREACHABLE: u8 = 4;

const VERSION: u8 = 5;
const NO_AUTHENTICATION: u8 = 0;
const CONNECT: u8 = 1;
const IPV4: u8 = 1;
const NAME: u8 = 3;

/// The handshake, up to its [`reply`].
pub(super) async fn read_request(client: &mut TcpStream) -> io::Result<Place> {
    expect(client, [VERSION]).await?;
    read_counted(client).await?;
    client.write_all(&[VERSION, NO_AUTHENTICATION]).await?;
    expect(client, [VERSION, CONNECT, 0, NAME]).await?;
    let name = String::from_utf8(read_counted(client).await?).map_err(io::Error::other)?;
    let host = if name.contains(':') && !name.starts_with('[') { format!("[{name}]") } else { name };
    Place::new(&host, client.read_u16().await?).ok_or(ErrorKind::InvalidData.into())
}

pub(super) fn reply(status: u8) -> [u8; 10] {
    [VERSION, status, 0, IPV4, 0, 0, 0, 0, 0, 0]
}

async fn expect<const N: usize>(stream: &mut TcpStream, expected: [u8; N]) -> io::Result<()> {
    let mut bytes = [0; N];
    stream.read_exact(&mut bytes).await?;
    if bytes == expected { Ok(()) } else { Err(ErrorKind::InvalidData.into()) }
}

async fn read_counted(stream: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; stream.read_u8().await?.into()];
    stream.read_exact(&mut bytes).await?;
    Ok(bytes)
}
