//! The user's everyday Chrome with the extension loaded, and the user's hands on it.

use std::{fs, net::TcpStream, process::Command};

use eref_browser::{platform, setup};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_tungstenite::tungstenite::{self, Message, WebSocket, stream::MaybeTlsStream};

use crate::support::{Eref, PATIENCE, Running, wait_until};

/// A connection to a browser's own DevTools port, which eref knows nothing of.
pub struct Hands {
    socket: WebSocket<MaybeTlsStream<TcpStream>>,
    serial: u64,
}

/// A tab, by the session that [`Hands`] has on it.
pub struct Tab(Value);

impl Hands {
    fn on(url: &str) -> Self {
        let (socket, _) = tungstenite::connect(url).unwrap();
        if let MaybeTlsStream::Plain(stream) = socket.get_ref() {
            stream.set_read_timeout(Some(PATIENCE)).unwrap();
        }
        Self { socket, serial: 0 }
    }

    fn call(&mut self, tab: Option<&Tab>, method: &str, params: Value) -> Value {
        self.serial += 1;
        let mut call = json!({"id": self.serial, "method": method, "params": params});
        if let Some(Tab(session)) = tab {
            call["sessionId"] = session.clone();
        }
        self.socket.send(Message::text(call.to_string())).unwrap();
        loop {
            let mut answer: Value = serde_json::from_slice(&self.socket.read().unwrap().into_data()).unwrap();
            if answer["id"] == self.serial {
                return answer["result"].take();
            }
        }
    }

    pub fn urls(&mut self) -> Vec<String> {
        let targets = self.call(None, "Target.getTargets", json!({}));
        let targets = targets["targetInfos"].as_array().unwrap().iter();
        targets.map(|target| target["url"].as_str().unwrap().to_owned()).collect()
    }

    pub fn open(&mut self, url: &str) -> Tab {
        let mut target = self.call(None, "Target.createTarget", json!({"url": url}));
        target["flatten"] = true.into();
        let tab = Tab(self.call(None, "Target.attachToTarget", target)["sessionId"].take());
        self.wait_for(&tab, "location.href !== 'about:blank' && document.readyState === 'complete'");
        tab
    }

    /// Uses the address bar.
    pub fn go(&mut self, tab: &Tab, url: &str) {
        self.call(Some(tab), "Page.navigate", json!({"url": url}));
    }

    pub fn eval(&mut self, tab: &Tab, script: &str) -> Value {
        let params = json!({"expression": script, "awaitPromise": true, "returnByValue": true});
        self.call(Some(tab), "Runtime.evaluate", params)["result"]["value"].take()
    }

    #[track_caller]
    pub fn wait_for(&mut self, tab: &Tab, script: &str) {
        wait_until(script, || self.eval(tab, script) == true);
    }
}

pub struct Chrome {
    pub hands: Hands,
    pub popup: Tab,
    process: Option<Running>,
    _profile: TempDir,
}

impl Chrome {
    pub fn start(eref: &Eref) -> Self {
        let extension = eref.json(&["extension"])["data"]["path"].take();
        let profile = TempDir::new().unwrap();
        let mut command = Command::new(setup::find_browser().unwrap());
        command
            .args(["--headless", "--remote-debugging-port=0", "--no-first-run", "--lang=en-US"])
            .args(["--disable-background-networking", "--disable-component-update", "--disable-sync"])
            .arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost")
            .args(platform::is_root().then_some("--no-sandbox"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .arg(format!("--load-extension={}", extension.as_str().unwrap()))
            .arg("about:blank")
            .env("LANGUAGE", "en_US");
        let process = Running::start(&mut command);

        let mut address = String::new();
        wait_until("Chrome listens", || {
            address = fs::read_to_string(profile.path().join("DevToolsActivePort")).unwrap_or_default();
            address.contains("/devtools/")
        });
        let mut hands = Hands::on(&format!("ws://127.0.0.1:{}", address.replace('\n', "")));
        let mut worker = None;
        wait_until("the extension starts (branded Chrome ignores --load-extension)", || {
            worker = hands.urls().into_iter().find(|url| url.ends_with("/worker.js"));
            worker.is_some()
        });
        let popup = hands.open(&worker.unwrap().replace("worker.js", "popup.html"));
        let mut chrome = Self { hands, popup, process: Some(process), _profile: profile };
        chrome.wait_until_shown("#state", "Not paired");
        chrome
    }

    pub fn paired(eref: &Eref) -> Self {
        let mut chrome = Self::start(eref);
        chrome.enter_code(eref.ok(&["pair"]).lines().next().unwrap());
        chrome.wait_until_shown("#state", "Connected");
        chrome
    }

    pub fn enter_code(&mut self, code: &str) {
        self.in_popup(&format!("code.value = {code:?}; pairing.querySelector('button').click()"));
    }

    /// Opens `url` as the user would, and shares its tab.
    pub fn share(&mut self, url: &str) -> Tab {
        let tab = self.hands.open(url);
        self.press("#others", url, "share");
        self.wait_until_shown("#shared", url);
        tab
    }

    /// Presses the button `name` in the row of the popup's `section` that has `text`.
    #[track_caller]
    pub fn press(&mut self, section: &str, text: &str, name: &str) {
        let script = format!(
            "[...document.querySelectorAll('{section} li')].filter(row => row.textContent.includes({text:?}))
               .some(row => {{ const button = row.querySelector('[name={name}]:enabled'); button?.click(); return button }})"
        );
        self.hands.wait_for(&self.popup, &script);
    }

    pub fn in_popup(&mut self, script: &str) -> Value {
        self.hands.eval(&self.popup, script)
    }

    #[track_caller]
    pub fn wait_until_shown(&mut self, part: &str, text: &str) {
        let script =
            format!("document.querySelector('{part}:not([hidden])')?.textContent.includes({text:?})");
        self.hands.wait_for(&self.popup, &script);
    }

    /// Ends the extension's worker, and with it the connection, as Chrome may at any time.
    pub fn stop_worker(&mut self) {
        let targets = self.hands.call(None, "Target.getTargets", json!({}));
        let is_worker = |target: &&Value| target["url"].as_str().unwrap().ends_with("/worker.js");
        let worker = targets["targetInfos"].as_array().unwrap().iter().find(is_worker).unwrap();
        self.hands.call(None, "Target.closeTarget", json!({"targetId": worker["targetId"]}));
    }
}

impl Drop for Chrome {
    fn drop(&mut self) {
        // A browser that is killed goes on writing to its profile while that is being removed.
        let goodbye = json!({"id": 0, "method": "Browser.close"}).to_string();
        if self.hands.socket.send(Message::text(goodbye)).is_ok() && !std::thread::panicking() {
            self.process.take().map(Running::finish);
        }
    }
}
