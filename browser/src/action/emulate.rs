//! Posing as another device, in another language, time zone or place.

use std::collections::BTreeMap;

use eref_snapshots::text;

use super::prelude::*;
use crate::{
    setup::Device,
    tab::{Emulation, Headers},
};

/// As a value, it ends that one setting.
const NONE: &str = "none";
const SUGGESTED_DEVICES: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
#[serde(default)]
pub struct Emulate {
    /// A device's screen, touch and user agent, such as "Pixel 7" or "iPhone 15"
    #[arg(long, value_name = "NAME")]
    pub device: Option<String>,
    /// The language and its formats, such as zh-CN
    #[arg(long, value_name = "TAG", value_parser = parse_locale)]
    pub locale: Option<String>,
    /// A time zone, such as Asia/Shanghai
    #[arg(long, value_name = "ZONE")]
    pub timezone: Option<String>,
    /// The position that a page gets after `permit geolocation`
    #[arg(long, value_name = "LAT,LNG", allow_hyphen_values = true, value_parser = parse_geolocation)]
    pub geolocation: Option<String>,
    /// What the page takes the user to prefer
    #[arg(long, value_name = "SCHEME", value_parser = ["dark", "light", NONE], ignore_case = true)]
    pub color_scheme: Option<String>,
    /// type=print, reduced-motion=reduce, forced-colors=active or contrast=more; with no value, it ends
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_media)]
    pub media: Option<String>,
    /// Cut the network off
    #[arg(long, value_parser = ["on", "off"], num_args = 0..=1, default_missing_value = "on")]
    pub offline: Option<String>,
    /// Headers for the requests to the open page's origin, or else to the next one's, such as '{"X-Debug": "1"}'
    #[arg(long, value_name = "JSON", value_parser = parse_headers)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headers: Option<String>,
    /// Send the headers to this origin instead
    #[arg(long, value_name = "URL", requires = "headers", value_parser = parse_origin)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    /// End all of these first; `none` as a value ends one
    #[arg(long)]
    pub reset: bool,
}

impl Arguments for Emulate {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        let Value::Object(flags) = json!(self) else { return Vec::new() };
        let shown = flags.into_iter().filter_map(|(name, value)| match value {
            Value::String(_) if name == "headers" => Some(name),
            Value::String(value) => Some(format!("{name} {value}")),
            Value::Bool(true) => Some(name),
            _ => None,
        });
        let headers = self.headers.as_mut().filter(|written| *written != NONE);
        shown.map(Operand::Shown).chain(headers.map(|json| Operand::Secret("headers", json))).collect()
    }
}

impl Command for Emulate {
    type Reach = CanBrowse;
    const ABOUT: &str = "Pose as another device, language, time zone or place, in all the session's tabs";
    const FACTS: Facts = Facts { effect: SetsUp, needs: Nothing, time: Slow, released: Refused, like: &[] };

    /// A header can carry a login, or open what a site keeps from browsers.
    fn facts(asked: &Self) -> Facts {
        Facts { effect: if asked.headers.is_some() { TouchesLogins } else { SetsUp }, ..Self::FACTS }
    }

    async fn run(asked: &Self, mut act: Act<'_, CanBrowse>) -> Result<Output> {
        if *asked == Self::default() {
            let (emulation, headers) = act.emulation();
            return Ok(describe(emulation, headers));
        }
        let had_page = act.ensure_tab().await?;
        let before = act.emulation().0.clone();
        let mut wanted = asked.applied_to(before.clone(), act.devices()?)?;
        if let Some(zone) = &mut wanted.timezone {
            let what = format!("{} is not a time zone", text::quote(zone, 60));
            *zone = act.time_zone(zone).await?.ok_or(Error::usage(what, "Give one such as Asia/Shanghai"))?;
        }
        act.emulate(wanted.clone()).await?;
        if had_page {
            act.expect_change();
            if (&wanted.device, &wanted.locale) != (&before.device, &before.locale) {
                act.note(
                    "note: the site learns of it with the next page; `refresh` loads this one again".into(),
                );
            }
        }
        if asked.reset || asked.headers.is_some() {
            let origin = asked.origin.clone().or(parse_origin(&act.address()?).ok());
            let values = asked.headers.as_deref().and_then(headers);
            if let (Some(origin), Some(_)) = (&origin, &values) {
                act.note(format!("note: the headers go to {origin} only"));
            }
            act.set_headers(values.map(|values| Headers { origin, values }));
        }
        Ok(Output::DONE)
    }
}

impl Emulate {
    fn applied_to(&self, before: Emulation, devices: &BTreeMap<String, Device>) -> Result<Emulation> {
        /// `None` to keep the setting, `Some(None)` to end it.
        fn change(flag: &Option<String>) -> Option<Option<&str>> {
            flag.as_deref().map(str::trim).map(|value| (!value.eq_ignore_ascii_case(NONE)).then_some(value))
        }
        let kept = if self.reset { Emulation::default() } else { before };
        let text = |flag, kept| change(flag).map_or(kept, |value| value.map(String::from));
        let mut media = kept.media;
        if let Some((feature, value)) = self.media.as_deref().and_then(media_feature) {
            media.insert(feature.into(), value.into());
            media.retain(|_, value| !value.is_empty());
        }
        Ok(Emulation {
            media,
            device: match change(&self.device) {
                Some(name) => name.map(|name| find_device(name, devices)).transpose()?,
                None => kept.device,
            },
            locale: text(&self.locale, kept.locale),
            timezone: text(&self.timezone, kept.timezone),
            geolocation: change(&self.geolocation).map_or(kept.geolocation, |place| position(place?)),
            color_scheme: text(&self.color_scheme, kept.color_scheme).map(|scheme| scheme.to_lowercase()),
            is_offline: self.offline.as_ref().map_or(kept.is_offline, |switch| switch == "on"),
        })
    }
}

/// Playwright's name for the feature in `NAME=VALUE`, and the value, if that is empty or one of the feature's.
fn media_feature(written: &str) -> Option<(&'static str, &str)> {
    let (name, value) = written.split_once('=')?;
    let (feature, values) = match name {
        "type" => ("media", ["print", "screen"]),
        "reduced-motion" => ("reducedMotion", ["reduce", "no-preference"]),
        "forced-colors" => ("forcedColors", ["active", "none"]),
        "contrast" => ("contrast", ["more", "no-preference"]),
        _ => return None,
    };
    (value.is_empty() || values.contains(&value)).then_some((feature, value))
}

fn parse_media(written: &str) -> Result<String, &'static str> {
    let expected = "expected type=print, reduced-motion=reduce, forced-colors=active or contrast=more";
    media_feature(written).map(|_| written.into()).ok_or(expected)
}

fn find_device(written: &str, devices: &BTreeMap<String, Device>) -> Result<(String, Device)> {
    let plain = |name: &str| name.to_lowercase().replace([' ', '-', '_'], "");
    if let Some((name, device)) = devices.iter().find(|(name, _)| plain(name) == plain(written)) {
        return Ok((name.clone(), device.clone()));
    }
    let family = plain(written.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default());
    let upright = devices.keys().rev().filter(|name| !name.ends_with("landscape"));
    let mut near: Vec<_> = upright.filter(|name| plain(name).contains(&family)).map(String::as_str).collect();
    near.sort_by_key(|name| name.len());
    near.truncate(SUGGESTED_DEVICES);
    let known = if near.is_empty() { "Pixel 7, iPhone 15, iPad Mini".to_owned() } else { near.join(", ") };
    Err(Error::usage(
        format!("there is no device {}", text::quote(written, 60)),
        format!("Use one of Playwright's, such as {known}; add \"landscape\" to turn it"),
    ))
}

fn describe(emulation: &Emulation, headers: Option<&Headers>) -> Output {
    let data = json!({
        "device": emulation.device.as_ref().map(|(name, _)| name),
        "locale": emulation.locale,
        "timezone": emulation.timezone,
        "geolocation": emulation.geolocation,
        "colorScheme": emulation.color_scheme,
        "media": (!emulation.media.is_empty()).then_some(&emulation.media),
        "offline": emulation.is_offline,
        "headers": headers.map(|headers| headers.values.keys().collect::<Vec<_>>()),
        "origin": headers.and_then(|headers| headers.origin.as_ref()),
    });
    let set =
        data.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null() && **value != false);
    let words: Vec<_> = set.map(|(name, value)| format!("{name}={value}")).collect();
    Output::text(if words.is_empty() { "nothing is emulated".into() } else { words.join(" ") }, data)
}

fn parse_origin(written: &str) -> Result<String, &'static str> {
    let origin = url::Url::parse(written).ok().map(|url| url.origin()).filter(url::Origin::is_tuple);
    origin
        .map(|origin| origin.ascii_serialization())
        .ok_or("expected an address such as https://api.example.com")
}

fn parse_headers(written: &str) -> Result<String, &'static str> {
    let is_valid = written == NONE || headers(written).is_some();
    is_valid
        .then(|| written.to_owned())
        .ok_or(r#"expected names and texts in JSON, such as {"X-Debug": "1"}"#)
}

fn headers(written: &str) -> Option<BTreeMap<String, String>> {
    let headers: BTreeMap<String, String> = serde_json::from_str(written).ok()?;
    let is_token = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    let is_valid = |(name, value): (&String, &String)| {
        !name.is_empty() && name.chars().all(is_token) && !value.contains(char::is_control)
    };
    headers.iter().all(is_valid).then_some(headers)
}

fn parse_locale(written: &str) -> Result<String, &'static str> {
    let tag = written.trim().replace('_', "-");
    let is_part =
        |part: &str| (1..=8).contains(&part.len()) && part.chars().all(|c| c.is_ascii_alphanumeric());
    let language = tag.split('-').next().unwrap_or_default();
    let is_tag = (2..=3).contains(&language.len()) && tag.len() <= 35 && tag.split('-').all(is_part);
    (is_tag || tag == NONE).then_some(tag).ok_or("expected a language tag such as zh-CN or de")
}

fn parse_geolocation(written: &str) -> Result<String, &'static str> {
    let is_valid = written == NONE || position(written).is_some();
    is_valid
        .then(|| written.to_owned())
        .ok_or("expected a latitude and then a longitude, such as 31.23,121.47")
}

fn position(written: &str) -> Option<[f64; 2]> {
    let (north, east) = written.split_once([',', '，'])?;
    let within =
        |degrees: &str, most: f64| degrees.trim().parse().ok().filter(|value: &f64| value.abs() <= most);
    Some([within(north, 90.0)?, within(east, 180.0)?])
}
