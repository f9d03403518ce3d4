//! A small web site on loopback that remembers what it was asked.

use std::{
    fs,
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    path::{Path, PathBuf},
    sync::Arc,
    thread,
};

use parking_lot::Mutex;

#[derive(Clone, Debug)]
pub struct Received {
    pub method: String,
    pub path: String,
    /// Without the `?`.
    pub query: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Received {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| &**value)
    }
}

#[derive(Clone)]
pub struct Response {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    /// How many bytes are promised and never sent.
    missing: usize,
}

impl Response {
    /// Closes the connection without a word.
    pub fn hang_up() -> Self {
        Self::html("").status(0)
    }

    pub fn cut_short(self) -> Self {
        Self { missing: 1000, ..self }
    }
    pub fn new(content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, headers: Vec::new(), body: body.into(), missing: 0 }
            .header("Content-Type", content_type)
    }

    pub fn html(html: impl Into<String>) -> Self {
        Self::new("text/html; charset=utf-8", html.into())
    }

    pub fn json(value: serde_json::Value) -> Self {
        Self::new("application/json", value.to_string())
    }

    pub fn redirect(location: &str) -> Self {
        Self::html("").status(302).header("Location", location)
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }
}

type Handler = Arc<dyn Fn(&Received) -> Option<Response> + Send + Sync>;

#[derive(Default)]
struct State {
    handlers: Mutex<Vec<Handler>>,
    received: Mutex<Vec<Received>>,
}

/// Serves from the moment it is made, so a page that is added later can name the site's own address.
/// The latest route for a path wins.
pub struct Site {
    port: u16,
    state: Arc<State>,
}

impl Site {
    pub fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self { port: listener.local_addr().unwrap().port(), state: Arc::default() };
        let state = Arc::downgrade(&site.state);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let Some(state) = state.upgrade() else { break };
                thread::spawn(move || answer(stream, &state));
            }
        });
        site
    }

    /// A site with one page, at `/`.
    pub fn html(html: &str) -> Self {
        Self::new().page("/", html)
    }

    pub fn page(self, path: &str, html: &str) -> Self {
        let response = Response::html(html);
        self.route(path, move |_| response.clone())
    }

    /// Each request has a thread of its own, so `respond` may sleep.
    pub fn route(self, path: &str, respond: impl Fn(&Received) -> Response + Send + Sync + 'static) -> Self {
        let path = path.to_owned();
        self.handle(Arc::new(move |request| (request.path == path).then(|| respond(request))))
    }

    /// Serves the files of `folder` under `prefix`, such as `/` or `/vue/`.
    pub fn folder(self, prefix: &str, folder: impl Into<PathBuf>) -> Self {
        let (prefix, folder) = (prefix.to_owned(), folder.into());
        self.handle(Arc::new(move |request| {
            let inner = request.path.strip_prefix(&prefix).filter(|inner| !inner.contains(".."))?;
            let file = folder.join(inner.trim_start_matches('/'));
            Some(Response::new(content_type(&file), fs::read(&file).ok()?))
        }))
    }

    fn handle(self, handler: Handler) -> Self {
        self.state.handlers.lock().push(handler);
        self
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// The same page on another host, and so in another origin.
    pub fn localhost(&self, path: &str) -> String {
        format!("http://localhost:{}{path}", self.port)
    }

    pub fn requests(&self) -> Vec<Received> {
        self.state.received.lock().clone()
    }

    /// How often `path` has been asked for.
    pub fn hits(&self, path: &str) -> usize {
        self.state.received.lock().iter().filter(|request| request.path == path).count()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        // Wakes the listener, which ends when it finds the state gone.
        self.state = Arc::default();
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

fn answer(mut stream: TcpStream, state: &State) -> io::Result<()> {
    let request = read_request(BufReader::new(&stream))?;
    state.received.lock().push(request.clone());
    let handlers = state.handlers.lock().clone();
    let response = handlers.iter().rev().find_map(|handler| handler(&request)).unwrap_or_else(|| {
        // A missing icon would show up in every page's console.
        Response::html("Not found").status(if request.path == "/favicon.ico" { 200 } else { 404 })
    });
    if response.status == 0 {
        return Ok(());
    }
    let headers: String =
        response.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let (status, length) = (response.status, response.body.len() + response.missing);
    let head =
        format!("HTTP/1.1 {status} \r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n");
    stream.write_all(&[head.as_bytes(), &response.body].concat())
}

fn read_request(mut reader: BufReader<&TcpStream>) -> io::Result<Received> {
    let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let first = lines.next().ok_or(io::ErrorKind::UnexpectedEof)?;
    let mut words = first.split(' ');
    let (method, target) = words.next().zip(words.next()).ok_or(io::ErrorKind::InvalidData)?;
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let headers = lines
        .filter_map(|line| line.split_once(':').map(|(name, value)| (name.into(), value.trim().into())))
        .collect();
    let mut request =
        Received { method: method.into(), path: path.into(), query: query.into(), headers, body: Vec::new() };
    let length = request.header("content-length").and_then(|length| length.parse().ok());
    reader.take(length.unwrap_or(0)).read_to_end(&mut request.body)?;
    Ok(request)
}

fn content_type(file: &Path) -> &'static str {
    match file.extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html; charset=utf-8",
        Some("js" | "mjs") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("json") => "application/json",
        Some("svg") => "image/svg+xml",
        Some("pdf") => "application/pdf",
        Some("png") => "image/png",
        _ => "application/octet-stream",
    }
}
