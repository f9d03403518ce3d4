//! `eref serve`: takes a desktop's connection, and gives it the daemon's `--remote` requests.

use std::{fs::File, io, net::SocketAddr, path::PathBuf, sync::Arc, time::Duration};

use eref_browser::{Error, Home, Result, platform};
use eref_remote::{
    link::{Identity, Server},
    pairing::{Device, Pairing},
};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use crate::{cli::progress, daemon::wire, desktop::SERVE_SOCKET};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The address and port, such as 0.0.0.0:8443. Off loopback, TLS is required
    #[arg(long, value_name = "ADDR")]
    listen: SocketAddr,
    /// The TLS certificate chain, in PEM
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
}

pub async fn run(args: Args, home: &Home) -> Result<()> {
    let _claim = claim(home)?;
    let identity = args.cert.zip(args.key).map(|(certificate, key)| Identity { certificate, key });
    let scheme = if identity.is_some() { "wss" } else { "ws" };
    let report = |device: &Device, came| {
        progress(&format!(
            "{} ({}) {}",
            device.name,
            device.id,
            if came { "connected" } else { "disconnected" }
        ));
    };
    let server = Arc::new(Server::start(args.listen, identity, Pairing::new(home.clone()), report).await?);

    let path = home.socket(SERVE_SOCKET)?;
    let listener = platform::Listener::bind(&path).map_err(|cause| Home::unwritable(&path, &cause))?;
    progress(&format!(
        "listening on {scheme}://{}; `eref pair` prints a code for a new desktop",
        server.address()
    ));
    loop {
        match listener.accept().await {
            Ok(stream) => drop(tokio::spawn(forward(stream, server.clone()))),
            Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
        }
    }
}

fn claim(home: &Home) -> Result<File> {
    let path = home.folder("run")?.join("serve.lock");
    platform::claim(&path).map_err(|cause| Home::unwritable(&path, &cause))?.ok_or_else(|| {
        Error::usage("`eref serve` already runs for this home", "Stop that one, or set another EREF_HOME")
    })
}

async fn forward(stream: platform::Stream, server: Arc<Server>) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    let request = wire::read_async(&mut stream).await?;
    let reply = tokio::select! {
        reply = server.run(&request) => reply,
        // The daemon says no more unless it hangs up, which cancels the request.
        _ = stream.fill_buf() => return Ok(()),
    };
    stream.write_all(&wire::encode(&reply)?).await
}
