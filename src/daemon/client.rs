//! Calling the daemon. The blocking calls start no runtime, which keeps a shell command quick.

use std::io::{self, BufReader, Write};

use eref_browser::{Code, Error, Home, Host, Reply, Request, Result, platform, setup};
use serde_json::Value;
use tokio::io::AsyncWriteExt;

use super::{
    launch,
    wire::{self, Call, Event},
};
use crate::desktop::Route;

/// Runs a request in the daemon of `home`, and waits for the reply.
pub fn request_via(home: &Home, request: Request, route: Route) -> Reply {
    prepare(request, route).and_then(|call| exchange(home, &call)).unwrap_or_else(Reply::from)
}

/// Gives `message` to [`Desktop::control`](crate::desktop::Desktop::control) in the daemon of `home`.
pub fn control(home: &Home, message: Value) -> Reply {
    exchange(home, &Call::Control(message)).unwrap_or_else(Reply::from)
}

pub fn shutdown(home: &Home) -> Result<Reply> {
    Ok(Reply::text(if launch::stop(home)? { "ok" } else { "ok: no daemon was running" }))
}

/// Like [`request_via`]. Dropping the future cancels the request, and `host` is asked for approvals.
pub async fn request_async(home: &Home, request: Request, route: Route, host: &dyn Host) -> Reply {
    let connecting = async {
        let preparing = tokio::task::spawn_blocking(move || encode(&prepare(request, route)?));
        let line = preparing.await.map_err(|cause| lost(cause.into()))??;
        Ok((launch::connect_async(home).await?, line))
    };
    let (mut stream, line) = match connecting.await {
        Ok(connected) => connected,
        Err(error) => return Error::into(error),
    };
    let exchange = async {
        stream.write_all(&line).await?;
        loop {
            match wire::read_async(&mut stream).await? {
                Event::Reply(reply) => return Ok(*reply),
                Event::Progress(progress) => host.progress(progress),
                Event::Ask(question) => {
                    stream.write_all(&wire::encode(&host.approve(&question).await)?).await?
                }
            }
        }
    };
    exchange.await.unwrap_or_else(|cause| lost(cause).into())
}

/// The client fetches the driver because it, unlike the daemon, can show progress.
fn prepare(request: Request, route: Route) -> Result<Call> {
    if route != Route::Remote {
        setup::ensure_driver(&crate::cli::progress)?;
    }
    Ok(Call::Request { request, route, variables: platform::launch_variables() })
}

fn exchange(home: &Home, call: &Call) -> Result<Reply> {
    let line = encode(call)?;
    let mut stream = BufReader::new(launch::connect(home)?);
    stream.get_mut().write_all(&line).map_err(lost)?;
    let mut bar = None;
    loop {
        match wire::read(&mut stream).map_err(lost)? {
            Event::Progress(progress) => bar.get_or_insert_with(crate::cli::Bar::default).show(&progress),
            Event::Reply(reply) => return Ok(*reply),
            Event::Ask(_) => wire::encode(&None::<bool>)
                .and_then(|line| stream.get_mut().write_all(&line))
                .map_err(lost)?,
        }
    }
}

fn encode(call: &Call) -> Result<Vec<u8>> {
    wire::encode(call).map_err(|cause| match cause.kind() {
        io::ErrorKind::FileTooLarge => Error::new(
            Code::InputTooLarge,
            format!("the request is larger than {} MiB", wire::MESSAGE_BYTES >> 20),
            "Split it",
        ),
        _ => Error::usage(
            format!("cannot send the request: {cause}"),
            "Use files and a working folder whose names are UTF-8",
        ),
    })
}

fn lost(cause: io::Error) -> Error {
    let (what, hint) = match cause.kind() {
        io::ErrorKind::InvalidData => ("the daemon's reply cannot be read", "Restart this eref process"),
        _ => ("the daemon stopped before it answered", "Open the page again and check before you repeat it"),
    };
    Error::new(Code::ConnectionFailed, format!("{what}, so the action may have happened"), hint)
}
