//! `eref mcp`: the MCP server, on the daemon's browser.

mod token;

use std::{
    io::{self, IsTerminal},
    net::{Ipv4Addr, SocketAddr},
};

use async_trait::async_trait;
use eref_adapters::mcp::{self, Access, Backend, Settings, ToolSet};
use eref_browser::{Code, Error, Home, Host, Origin, Reply, Request, Result};
use tokio::net::TcpListener;

use crate::{
    cli::{Globals, progress},
    daemon,
    desktop::Route,
};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Which tools to offer
    #[arg(long, value_name = "SET", default_value = "single")]
    tools: ToolSet,
    /// Serve streamable HTTP instead of stdio: on a port of loopback (7332), or at IP:PORT
    #[arg(long, value_name = "ADDRESS", num_args = 0..=1, default_missing_value = "7332", value_parser = parse_address)]
    http: Option<SocketAddr>,
    /// Admit requests with this Origin header
    #[arg(long, value_name = "ORIGIN", requires = "http")]
    allow_origin: Vec<String>,
}

pub fn run(args: Args, globals: &Globals) -> Result<Reply> {
    let home = Home::from_env()?;
    let session = globals.session.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| "mcp".into());
    let settings = Settings {
        backend: Box::new(Daemon { home: home.clone(), route: globals.route() }),
        tools: args.tools,
        template: Request { session, origin: Origin::Mcp, ..globals.request(Vec::new())? },
        options: globals.options.clone(),
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(cannot_serve)?;
    let served = runtime.block_on(async {
        let stop = eref_browser::platform::stop_signal().map_err(cannot_serve)?;
        let Some(address) = args.http else {
            if io::stdin().is_terminal() {
                progress("Waiting for an MCP client on standard input. Ctrl-C ends this.");
            }
            return mcp::serve_stdio(settings, stop).await;
        };
        let (listener, access) = listen(&home, address, &args.allow_origin).await?;
        mcp::serve_http(settings, listener, access, stop).await.map_err(cannot_serve)
    });
    // A read of standard input cannot be cancelled, and must not hold up the exit.
    runtime.shutdown_background();
    served.map(|()| Reply::default())
}

async fn listen(home: &Home, address: SocketAddr, origins: &[String]) -> Result<(TcpListener, Access)> {
    let (token, source) = token::find_or_create(home)?;
    let listener = TcpListener::bind(address).await.map_err(|cause| {
        let message = format!("cannot listen on {address}: {cause}");
        Error::new(Code::ConnectionFailed, message, "Give --http another port")
    })?;
    let own = format!("http://{}", listener.local_addr().map_err(cannot_serve)?);
    progress(&format!("Serving MCP at {own}/mcp with the bearer token in {source}"));
    if !address.ip().is_loopback() {
        progress("This address is open to other machines, and the connection is not encrypted.");
    }
    let origins = origins.iter().map(|origin| origin.trim_end_matches('/').to_owned()).chain([own]).collect();
    Ok((listener, Access { token, origins }))
}

fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    match text.trim_start_matches("localhost").trim_start_matches(':').parse::<u16>() {
        Ok(port) => Ok((Ipv4Addr::LOCALHOST, port).into()),
        Err(_) => text.parse().map_err(|_| "expected a port, or IP:PORT"),
    }
}

fn cannot_serve(cause: io::Error) -> Error {
    Error::new(Code::ConnectionFailed, format!("the MCP server failed: {cause}"), "Start it again")
}

struct Daemon {
    home: Home,
    route: Route,
}

#[async_trait]
impl Backend for Daemon {
    async fn run(&self, request: Request, host: &dyn Host) -> Reply {
        daemon::request_async(&self.home, request, self.route, host).await
    }

    fn is_running(&self) -> bool {
        daemon::running_pid(&self.home).is_some()
    }
}
