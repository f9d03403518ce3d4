//! One client's call, from the greeting to the reply.

use std::{collections::VecDeque, io, sync::Arc};

use async_trait::async_trait;
use eref_browser::{Code, Error, Host, Reply, host::JobProgress, platform, platform::Stream};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    sync::{mpsc, oneshot, watch},
    task::JoinSet,
};

use super::wire::{self, Call, Event, Greeting};
use crate::desktop::Desktop;

type Question = (String, oneshot::Sender<Option<bool>>);

/// Passes the engine's questions on to the client.
struct Client(mpsc::Sender<Question>, watch::Sender<Option<JobProgress>>);

#[async_trait]
impl Host for Client {
    async fn approve(&self, question: &str) -> Option<bool> {
        let (answer, answered) = oneshot::channel();
        self.0.send((question.to_owned(), answer)).await.ok()?;
        answered.await.ok()?
    }

    fn progress(&self, progress: JobProgress) {
        self.1.send_replace(Some(progress));
    }
}

/// An error means that the client has gone, which concerns nobody else.
pub async fn serve(stream: Stream, desktop: Arc<Desktop>, stop: watch::Sender<bool>) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    stream
        .write_all(&wire::encode(&Greeting { build: wire::own_build().into(), is_idle: desktop.is_idle() })?)
        .await?;

    let (ask, questions) = mpsc::channel(1);
    let (report, progress) = watch::channel(None);
    // A task of its own contains a panic, and dropping the set cancels it.
    let mut work = JoinSet::new();
    match wire::read_async(&mut stream).await {
        Ok(Call::Request { request, route, variables }) => {
            platform::adopt_launch_variables(variables);
            work.spawn(async move { desktop.handle(request, route, Arc::new(Client(ask, report))).await })
        }
        Ok(Call::Control(message)) => work.spawn(async move { desktop.control(message).await }),
        Ok(Call::Shutdown) => {
            stop.send_replace(true);
            return Ok(());
        }
        Err(cause) => {
            let message = format!("the daemon cannot read the request: {cause}");
            let error = Error::new(Code::Unsupported, message, "Restart the eref process that sent it");
            return send(&mut stream, error.into()).await;
        }
    };
    let reply = attend(&mut stream, work, questions, progress, stop.subscribe()).await?;
    send(&mut stream, reply).await
}

async fn attend(
    stream: &mut BufReader<Stream>,
    mut work: JoinSet<Reply>,
    mut questions: mpsc::Receiver<Question>,
    mut progress: watch::Receiver<Option<JobProgress>>,
    mut stopping: watch::Receiver<bool>,
) -> io::Result<Reply> {
    let mut unanswered = VecDeque::new();
    loop {
        tokio::select! {
            biased;
            Some(done) = work.join_next() => {
                return Ok(done.unwrap_or_else(|_| {
                    interrupted(Code::Internal, "eref met a fault of its own, which run/daemon.log describes")
                }));
            }
            () = async { drop(stopping.wait_for(|&stopping| stopping).await) } => {
                return Ok(interrupted(Code::Cancelled, "the daemon was shut down"));
            }
            Some((question, answer)) = questions.recv() => {
                unanswered.push_back(answer);
                stream.write_all(&wire::encode(&Event::Ask(question))?).await?;
            }
            Ok(()) = progress.changed() => {
                let latest = progress.borrow_and_update().clone();
                if let Some(latest) = latest {
                    stream.write_all(&wire::encode(&Event::Progress(latest))?).await?;
                }
            }
            // The client speaks only to answer. If it hangs up, the read fails and the work is dropped.
            () = async { drop(stream.fill_buf().await) } => {
                let approved = wire::read_async(stream).await?;
                if let Some(answer) = unanswered.pop_front() {
                    let _ = answer.send(approved);
                }
            }
        }
    }
}

fn interrupted(code: Code, why: &str) -> Reply {
    Error::new(
        code,
        format!("{why}, and the action may have happened"),
        "Check the page before you repeat it",
    )
    .into()
}

async fn send(stream: &mut BufReader<Stream>, reply: Reply) -> io::Result<()> {
    let line = wire::encode(&Event::Reply(Box::new(reply))).or_else(|_| {
        let error =
            Error::new(Code::LimitReached, "the steps ran, but their reply is too large", "Ask for less");
        wire::encode(&Event::Reply(Box::new(error.into())))
    })?;
    stream.write_all(&line).await
}
