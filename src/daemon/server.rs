//! The daemon's life: claim the home, serve until there is a reason to stop, and clean up.

use std::{
    env, fs,
    io::{self, Write},
    pin::pin,
    process,
    sync::Arc,
    time::Duration,
};

use eref_browser::{
    Code, Engine, Error, Home, Result, action::parse_setting, limits, platform, platform::Listener,
};
use tokio::{
    sync::watch,
    task::JoinSet,
    time::{Instant, interval, sleep, timeout},
};

use super::{connection, files::Files, wire};
use crate::desktop::Desktop;

const CHECK_EVERY: Duration = Duration::from_millis(500);
const CLOSING_TIME: Duration = Duration::from_secs(20);

pub fn run() -> ! {
    let Err(error) = serve_home() else { process::exit(0) };
    // The client that started this process reads the error back from the log.
    let _ = wire::encode(&error).and_then(|line| io::stderr().write_all(&line));
    process::exit(1)
}

fn serve_home() -> Result<()> {
    platform::become_daemon();
    let idle_limit = idle_limit()?;
    let home = Home::from_env()?;
    let files = Files::of(&home)?;
    let Some(_lock) = files.claim()? else { return Ok(()) };
    let runtime = crate::runtime::new().map_err(cannot_start)?;
    let served = runtime.block_on(serve(home, &files, idle_limit));
    runtime.shutdown_timeout(Duration::from_secs(1));
    served
}

fn idle_limit() -> Result<Duration> {
    match env::var("EREF_IDLE_TIMEOUT").ok().filter(|time| !time.is_empty()) {
        None => Ok(limits::SESSION_IDLE),
        Some(time) => parse_setting(&time).map_err(|why| {
            Error::new(Code::ConfigInvalid, format!("EREF_IDLE_TIMEOUT: {why}"), "Correct it, or unset it")
        }),
    }
}

async fn serve(home: Home, files: &Files, idle_limit: Duration) -> Result<()> {
    let mut asked_to_end = pin!(platform::stop_signal().map_err(cannot_start)?);
    let listener = Listener::bind(&files.socket).map_err(|cause| Home::unwritable(&files.socket, &cause))?;
    let identities = || [&files.socket, &files.lock].map(|path| platform::file_identity(path));
    let own_files = identities();

    let engine = Engine::new(home, &eref_adapters::command::Steps);
    let desktop = Arc::new(Desktop::new(engine.clone()));
    desktop.start().await;

    let (stop, mut stopping) = watch::channel(false);
    let mut connections = JoinSet::new();
    let mut checks = interval(CHECK_EVERY);
    let mut last_used = Instant::now() + CHECK_EVERY;
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok(stream) => drop(connections.spawn(connection::serve(stream, desktop.clone(), stop.clone()))),
                // Out of descriptors, most likely. Clients wait in the queue until some are closed.
                Err(_) => sleep(CHECK_EVERY).await,
            },
            Some(_) = connections.join_next() => last_used = Instant::now(),
            _ = checks.tick() => {
                if !connections.is_empty() || desktop.is_busy() {
                    last_used = Instant::now();
                } else if last_used.elapsed() > idle_limit {
                    break;
                }
                // With its home deleted, no client can reach this daemon any more.
                if identities() != own_files {
                    break;
                }
            }
            _ = stopping.changed() => break,
            () = &mut asked_to_end => break,
        }
    }

    if identities()[0] == own_files[0] {
        let _ = fs::remove_file(&files.socket);
    }
    drop(listener);
    stop.send_replace(true);
    let _ = timeout(Duration::from_secs(1), connections.join_all()).await;
    let _ = timeout(CLOSING_TIME, engine.shutdown()).await;
    Ok(())
}

fn cannot_start(cause: io::Error) -> Error {
    Error::new(
        Code::Internal,
        format!("the daemon cannot start: {cause}"),
        "Check this user's resource limits",
    )
}
