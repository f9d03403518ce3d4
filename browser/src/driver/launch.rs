//! Starting the driver and Chromium, and connecting to those that others started.

use std::{collections::HashMap, path::PathBuf, process::Stdio, sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use playwright_rs::server::transport::{PipeTransport, WebSocketTransport};
use serde_json::{Value, json};
use tokio::process::{Child, Command};

use super::{Link, guid};
use crate::{Code, Error, Home, Result, home, platform, setup, setup::Extract};

const CONNECT_MS: u64 = 30_000;
const LAUNCH_MS: u64 = 60_000;
/// A tab with an open dialog or an endless loop answers nobody. It can still be taken up later.
const OTHER_TABS_MS: u64 = 500;

/// Features that call home, search the local network, share a process among tabs, or slow a start.
const UNWANTED_FEATURES: &str = "AutofillServerCommunication,Translate,DialMediaRouteProvider,\
    GlobalMediaControls,ProcessPerSiteUpToMainFrameThreshold,WebUIOmniboxPopup,WebUIOmniboxAimPopup,\
    WebUIReloadButton,InitialWebUI";

/// Chromium calls home at each start even with background networking off. These send that nowhere.
const QUIET: [&str; 3] = [
    "--component-updater=url-source=http://127.0.0.1:1",
    "--gaia-url=http://127.0.0.1:1",
    "--gcm-checkin-url=http://127.0.0.1:1",
];

pub(super) async fn find_driver() -> Result<PathBuf> {
    blocking(|| setup::ensure_driver(&|_| {})).await
}

pub(super) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|cause| {
        Error::new(Code::Internal, cause.to_string(), "Try again, and report this if it lasts")
    })?
}

/// The driver exits, and closes its browsers, when its input closes: also when eref is killed.
pub(super) async fn start_driver() -> Result<(Arc<Link>, Child)> {
    let (node, driver) = tokio::try_join!(blocking(setup::find_node), find_driver())?;
    let mut command = Command::new(&node);
    command.args(["-e", include_str!("boot.cjs")]).arg(driver).arg(home::cache()?.join("compiled"));
    // With a language named, the driver mends broken UTF-16 in what it sends.
    command.env("PW_LANG_NAME", "rust").stdin(Stdio::piped()).stdout(Stdio::piped());
    let cannot_start = |cause: String| {
        let what = format!("the Playwright driver does not start under {}: {cause}", node.display());
        Error::new(Code::SetupIncomplete, what, "Run `eref doctor --fix`")
    };
    let mut process = command.spawn().map_err(|cause| cannot_start(cause.to_string()))?;
    let pipes = process.stdin.take().zip(process.stdout.take());
    let (input, output) = pipes.ok_or_else(|| cannot_start("it has no pipes".into()))?;
    let (transport, messages) = PipeTransport::new(input, output);
    let (sender, receiver) = transport.into_parts();
    let link = Link::open(sender, receiver, messages).await.map_err(|error| cannot_start(error.message))?;
    Ok((link, process))
}

pub(super) fn viewport(headed: bool) -> Value {
    match headed {
        true => json!({"noDefaultViewport": true}),
        false => json!({"viewport": {"width": 1280, "height": 720}}),
    }
}

/// A browser, and the context that has its stored logins.
pub(super) struct Started {
    pub browser: String,
    pub profile: String,
}

impl Started {
    pub fn new(browser: &Value, profile: &Value) -> Self {
        Self { browser: guid(browser), profile: guid(profile) }
    }
}

/// Chromium refuses a profile that is locked under another host name, as it is in a rebuilt container. Only one
/// eref at a time has a home, so a lock whose socket is gone is nobody's.
pub(super) fn unlock_profile(home: &Home) -> Result<()> {
    let profile = home.folder("profile")?;
    if !profile.join("SingletonSocket").exists() {
        let _ = std::fs::remove_file(profile.join("SingletonLock"));
    }
    Ok(())
}

pub(super) async fn launch(
    link: &Link,
    home: &Home,
    driver: &Extract,
    headed: bool,
    switches: &[String],
) -> Result<Started> {
    let executable = blocking(setup::find_browser).await?;
    // Chromium heeds only its last `--disable-features`, so this one repeats the driver's.
    let features = format!("--disable-features={},{UNWANTED_FEATURES}", driver.disabled_features.join(","));
    let fixed = [features, "--window-size=1280,860".into()];
    let args: Vec<String> =
        QUIET.map(String::from).into_iter().chain(fixed).chain(switches.iter().cloned()).collect();
    let environment: Vec<_> =
        platform::environment().map(|(name, value)| json!({"name": name, "value": value})).collect();
    let mut options = viewport(headed);
    for (key, value) in [
        ("userDataDir", json!(home.folder("profile")?)),
        ("artifactsDir", json!(home.folder("run/artifacts")?)),
        ("executablePath", json!(executable)),
        ("headless", json!(!headed)),
        ("args", json!(args)),
        ("env", json!(environment)),
        ("timeout", json!(LAUNCH_MS)),
    ] {
        options[key] = value;
    }
    let chromium = guid(&link.objects().root["chromium"]);
    let mut failure = None;
    // Chromium refuses to run as root in a sandbox.
    options["chromiumSandbox"] =
        json!(!platform::is_root() && !switches.iter().any(|it| it == "--no-sandbox"));
    // A browser that was just killed holds its profile for a moment.
    for pause in [0, 300, 2000] {
        tokio::time::sleep(Duration::from_millis(pause)).await;
        match link.call(&chromium, "launchPersistentContext", options.clone()).await {
            Ok(new) => return Ok(Started::new(&new["browser"], &new["context"])),
            Err(error) if matches!(error.code, Code::BrowserCrashed | Code::SetupIncomplete) => {
                return Err(error);
            }
            Err(error) => failure = Some(error.message),
        }
    }
    let what = format!("{} does not start: {}", executable.display(), failure.unwrap_or_default());
    Err(Error::new(Code::BrowserFailed, what, "Run `eref doctor`, or set EREF_BROWSER to another Chromium"))
}

/// The browser's download folder and other settings stay as its owner has them.
pub(super) async fn attach(link: &Link, address: &str) -> Result<Started> {
    let chromium = guid(&link.objects().root["chromium"]);
    // Playwright's defaults would send every tab's downloads to a folder of its own.
    let mut options = json!({"endpointURL": address, "noDefaults": true, "timeout": CONNECT_MS, "maxPageAttachTime": OTHER_TABS_MS});
    // Playwright would drop a login in the address between asking for the WebSocket and opening it.
    if let Some(url) = url::Url::parse(address).ok().filter(|url| !url.username().is_empty()) {
        let login = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        let login = BASE64_STANDARD.encode(percent_encoding::percent_decode_str(&login).collect::<Vec<_>>());
        options["headers"] = json!([{"name": "Authorization", "value": format!("Basic {login}")}]);
    }
    let attached = link.call(&chromium, "connectOverCDP", options).await;
    let attached = attached.map_err(|error| unreachable(address, &error.message))?;
    Ok(Started::new(&attached["browser"], &attached["defaultContext"]))
}

/// Returns the link, and the browser that the server has launched for it.
pub(super) async fn connect_to_server(address: &str) -> Result<(Arc<Link>, String)> {
    let wishes = json!({"headless": true, "args": QUIET}).to_string();
    let headers = [("x-playwright-browser", "chromium".into()), ("x-playwright-launch-options", wishes)];
    let headers = HashMap::from(headers.map(|(name, value)| (name.to_owned(), value)));
    let connect = async {
        let connected = WebSocketTransport::connect(address, Some(headers)).await;
        let (transport, messages) = connected.map_err(|cause| cause.to_string())?;
        let (sender, receiver) = transport.into_parts();
        Link::open(sender, receiver, messages).await.map_err(|error| error.message)
    };
    let connected = tokio::time::timeout(Duration::from_millis(LAUNCH_MS), connect).await;
    let link = connected.unwrap_or(Err("no answer".into())).map_err(|cause| unreachable(address, &cause))?;
    let browser = link.objects().root.get("preLaunchedBrowser").map(guid);
    Ok((link, browser.ok_or_else(|| unreachable(address, "it offers no browser"))?))
}

/// The address's path and query are often its key, so they are not repeated.
fn unreachable(address: &str, cause: &str) -> Error {
    let host = url::Url::parse(address)
        .ok()
        .and_then(|url| Some(format!("{}:{}", url.host()?, url.port_or_known_default()?)));
    let host = host.unwrap_or_else(|| address.to_owned());
    let what = format!("cannot connect to the browser at {host}: {}", cause.replace(address, &host));
    Error::new(Code::ConnectionFailed, what, "Check the address, and that the browser is running")
}
