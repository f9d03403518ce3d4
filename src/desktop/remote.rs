//! Requests for a desktop's browser, which the daemon hands to `eref serve`.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use eref_browser::{
    Action, Code, Data, Error, Home, Image, Origin, Reply, Request, Result,
    action::{Screenshot, ScreenshotRegion},
    platform,
};
use eref_remote::link::no_desktop;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

pub const SERVE_SOCKET: &str = "serve";

pub async fn handle(home: &Home, request: Request) -> Reply {
    exchange(home, request).await.unwrap_or_else(Reply::from)
}

async fn exchange(home: &Home, mut request: Request) -> Result<Reply> {
    // The desktop has no use for this machine's folders, and need not learn them.
    let origin = std::mem::replace(&mut request.origin, Origin::Remote);
    request.workspace.clear();
    let files = match &origin {
        Origin::Shell { cwd } => take_picture_files(&mut request, cwd)?,
        _ => Vec::new(),
    };
    let connected = platform::connect(&home.socket(SERVE_SOCKET)?).await;
    let mut stream = BufReader::new(connected.map_err(|_| no_desktop("`eref serve` is not running"))?);
    let answered = async {
        stream.write_all((serde_json::to_string(&request)? + "\n").as_bytes()).await?;
        let line = stream.lines().next_line().await?.unwrap_or_default();
        io::Result::Ok(serde_json::from_str::<Reply>(&line)?)
    };
    let mut reply = answered.await.map_err(|_| {
        Error::new(
            Code::ConnectionFailed,
            "`eref serve` stopped during the command, which may have happened and was not repeated",
            "Start it again, and take a snapshot to see",
        )
    })?;
    for file in files.into_iter().take(reply.images.len()) {
        let image = reply.images.remove(0);
        match save(home, file, &image) {
            Ok(path) => {
                reply.text.push_str(&format!("\n{}", path.display()));
                reply.data = Data::File { path: path.to_string_lossy().as_ref().into() };
            }
            Err(error) => {
                reply.text.push_str(&format!("\n{error}"));
                reply.error.get_or_insert(error);
            }
        }
    }
    Ok(reply)
}

/// Where each screenshot is to go on this machine. The desktop is asked only for the picture.
fn take_picture_files(request: &mut Request, cwd: &Path) -> Result<Vec<Option<PathBuf>>> {
    let files = request.steps.iter_mut().filter_map(|step| match &mut step.action {
        Action::Screenshot(Screenshot { file, .. })
        | Action::ScreenshotRegion(ScreenshotRegion { file, .. }) => {
            Some(file.take().map(|file| cwd.join(file)))
        }
        _ => None,
    });
    let files: Vec<_> = files.collect();
    match files
        .iter()
        .flatten()
        .find(|file| file.extension().is_some_and(|kind| !kind.eq_ignore_ascii_case("png")))
    {
        Some(file) => Err(Error::usage(
            format!("a remote screenshot is a PNG, which {} does not name", file.display()),
            "End the name in .png",
        )),
        None => Ok(files),
    }
}

fn save(home: &Home, file: Option<PathBuf>, image: &Image) -> Result<PathBuf> {
    let path = match file {
        Some(file) => file,
        None => home.output()?.join(format!("screenshot-{}.png", jiff::Timestamp::now().as_microsecond())),
    };
    let written = BASE64_STANDARD.decode(&image.base64).map_err(io::Error::other).and_then(|bytes| {
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        fs::write(&path, bytes)
    });
    written.map_err(|cause| Error::file(format_args!("write {}", path.display()), &cause))?;
    Ok(path)
}
