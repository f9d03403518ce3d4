//! Making a tab pose as another device, in another language, time zone or place.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Tab;
use crate::{
    Code, Result,
    driver::string,
    setup::{Device, Size},
};

/// What a tab goes back to when it stops posing as a device.
const USUAL_VIEWPORT: Size = Size { width: 1280, height: 720 };

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Emulation {
    /// With its name.
    pub device: Option<(String, Device)>,
    pub locale: Option<String>,
    pub timezone: Option<String>,
    /// Latitude and longitude.
    pub geolocation: Option<[f64; 2]>,
    pub color_scheme: Option<String>,
    /// Other media features, by Playwright's names for them.
    pub media: BTreeMap<String, String>,
    pub is_offline: bool,
}

impl Emulation {
    fn device(&self) -> Option<&Device> {
        self.device.as_ref().map(|(_, device)| device)
    }

    /// The commands that take one of a tab's DevTools sessions here from `before`.
    pub(super) fn commands(&self, before: &Self) -> Vec<(&'static str, Value)> {
        let changed = self.settings().into_iter().zip(before.settings());
        changed.filter(|(now, before)| now != before).map(|(now, _)| now).collect()
    }

    /// An empty value ends an override.
    fn settings(&self) -> [(&'static str, Value); 6] {
        let mut agent = json!({"userAgent": self.device().map_or("", |device| &device.user_agent)});
        if let Some(locale) = &self.locale {
            agent["acceptLanguage"] = json!(locale);
        }
        if let Some(device) = self.device() {
            agent["userAgentMetadata"] = client_hints(device);
        }
        let position =
            self.geolocation.map_or(("Emulation.clearGeolocationOverride", json!({})), |[north, east]| {
                (
                    "Emulation.setGeolocationOverride",
                    json!({"latitude": north, "longitude": east, "accuracy": 10}),
                )
            });
        let network = json!({"offline": self.is_offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1});
        let has_touch = self.device().is_some_and(|device| device.has_touch);
        [
            ("Emulation.setTimezoneOverride", json!({"timezoneId": self.timezone.as_deref().unwrap_or("")})),
            ("Emulation.setLocaleOverride", json!({"locale": self.locale.as_deref().unwrap_or("")})),
            ("Emulation.setUserAgentOverride", agent),
            ("Emulation.setTouchEmulationEnabled", json!({"enabled": has_touch})),
            position,
            ("Network.emulateNetworkConditions", network),
        ]
    }
}

/// What `Sec-CH-UA-Mobile` and `navigator.userAgentData` say, which many sites read instead of the user agent.
fn client_hints(device: &Device) -> Value {
    let systems = [("Android", "Android"), ("like Mac", "iOS"), ("Mac", "macOS"), ("Windows", "Windows")];
    let system = systems.into_iter().find(|(word, _)| device.user_agent.contains(word));
    json!({
        "mobile": device.is_mobile, "platform": system.map_or("Linux", |(_, name)| name),
        "platformVersion": "", "architecture": "", "model": "",
    })
}

impl Tab {
    pub async fn emulate(&mut self, wanted: &Emulation) -> Result<()> {
        if self.emulation == *wanted {
            return Ok(());
        }
        self.ready().await?;
        let sessions = self.activity().sessions.clone();
        for (method, params) in wanted.commands(&self.emulation) {
            match self.cdp.send(method, params.clone()).await {
                // A popup shares its opener's process, which has one time zone and one locale.
                Err(error)
                    if error.code == Code::BrowserFailed && error.message.contains("already in effect") => {}
                sent => drop(sent?),
            }
            sessions.iter().skip(1).for_each(|inner| inner.post(method, params.clone()));
        }
        if wanted.color_scheme != self.emulation.color_scheme {
            let usual = if self.context.is_borrowed() { "no-override" } else { "light" };
            let scheme = wanted.color_scheme.as_deref().unwrap_or(usual);
            self.call("emulateMedia", json!({"colorScheme": scheme})).await?;
        }
        if wanted.media != self.emulation.media {
            let ended = self.emulation.media.keys().map(|name| (name.as_str(), "no-override"));
            let features =
                ended.chain(wanted.media.iter().map(|(name, value)| (name.as_str(), value.as_str())));
            self.call("emulateMedia", json!(features.collect::<BTreeMap<_, _>>())).await?;
        }
        let is_new_device = wanted.device != self.emulation.device;
        self.emulation = wanted.clone();
        // A window has the size that a person gave it.
        let has_window = self.context.instance.headed || self.context.is_borrowed();
        match wanted.device() {
            _ if !is_new_device => Ok(()),
            Some(device) if has_window => self.set_metrics(device, device.viewport).await,
            Some(device) => self.resize(device.viewport).await,
            None if has_window => self.clear_metrics().await,
            None => self.resize(USUAL_VIEWPORT).await,
        }
    }

    /// A picture in base64, with one pixel for each CSS pixel. `options` are those of the driver's `screenshot`.
    pub async fn screenshot(&self, options: Value) -> Result<String> {
        let Some(device) = self.emulation.device() else {
            return Ok(string(&self.call("screenshot", options).await?["binary"]));
        };
        // The driver knows nothing of the device, and would lay the page out as on a desktop.
        let metrics = self.cdp.send("Page.getLayoutMetrics", json!({})).await?;
        let numbers = |of: &Value, names: [&str; 4]| names.map(|name| of[name].as_f64().unwrap_or_default());
        let is_whole = options["fullPage"] == true;
        let [left, top, most_wide, most_high] = match is_whole {
            true => numbers(&metrics["cssContentSize"], ["x", "y", "width", "height"]),
            false => {
                numbers(&metrics["cssVisualViewport"], ["pageX", "pageY", "clientWidth", "clientHeight"])
            }
        };
        let [x, y, width, height] = match &options["clip"] {
            Value::Null => [0.0, 0.0, most_wide, most_high],
            clip => numbers(clip, ["x", "y", "width", "height"]),
        };
        let clip = json!({
            "x": left + x, "y": top + y, "width": width.min(most_wide - x), "height": height.min(most_high - y),
            "scale": 1.0 / device.device_scale_factor,
        });
        let wish = json!({"format": options["type"], "clip": clip, "captureBeyondViewport": is_whole});
        Ok(string(&self.cdp.send("Page.captureScreenshot", wish).await?["data"]))
    }

    /// Sets the viewport's size in CSS pixels. A device keeps its density and its way of laying pages out.
    pub async fn resize(&self, size: Size) -> Result<()> {
        // The browser heeds whoever last changed the metrics, and ignores a session that repeats itself.
        self.clear_metrics().await?;
        self.call("setViewportSize", json!({"viewportSize": {"width": size.width, "height": size.height}}))
            .await?;
        match self.emulation.device() {
            Some(device) => self.set_metrics(device, size).await,
            None => Ok(()),
        }
    }

    async fn set_metrics(&self, device: &Device, Size { width, height }: Size) -> Result<()> {
        let screen = device.screen.unwrap_or(device.viewport);
        let metrics = json!({
            "width": width, "height": height, "screenWidth": screen.width, "screenHeight": screen.height,
            "deviceScaleFactor": device.device_scale_factor, "mobile": device.is_mobile,
        });
        self.cdp.send("Emulation.setDeviceMetricsOverride", metrics).await.map(drop)
    }

    async fn clear_metrics(&self) -> Result<()> {
        self.cdp.send("Emulation.clearDeviceMetricsOverride", json!({})).await.map(drop)
    }
}
