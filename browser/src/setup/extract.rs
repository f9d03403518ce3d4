//! What eref takes out of the Playwright driver when it is installed, and keeps beside it.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Write},
    path::Path,
    process::Command,
};

use serde::Deserialize;
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::{find_node, first_line, incomplete};
use crate::Result;

const SCRIPT: &str = include_str!("extract.cjs");

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Extract {
    /// A JavaScript expression whose value holds the functions of Playwright's ARIA engine.
    pub aria_engine: String,
    /// The features that the driver turns off in each Chromium that it launches.
    pub disabled_features: Vec<String>,
    pub devices: BTreeMap<String, Device>,
}

/// One of the phones, tablets and desktops that Playwright describes.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Device {
    pub user_agent: String,
    pub viewport: Size,
    pub screen: Option<Size>,
    pub device_scale_factor: f64,
    pub is_mobile: bool,
    pub has_touch: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub(crate) struct Size {
    pub width: u32,
    pub height: u32,
}

impl Extract {
    /// The extract kept in the folder `driver`. A folder that another release installed gets one now.
    pub fn of(driver: &Path) -> Result<Self> {
        // Named after the script, so that a release which takes more makes its own.
        let file = driver.join(format!("eref-{:.8x}.json", Sha256::digest(SCRIPT)));
        if let Some(kept) = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            return Ok(kept);
        }
        let misfit = |why: String| {
            let what = format!("the Playwright driver in {} does not fit this eref: {why}", driver.display());
            incomplete(what, "Run `eref doctor --fix`")
        };
        let json = first_line(Command::new(find_node()?).args(["-e", SCRIPT]).arg(driver)).map_err(misfit)?;
        let extract = serde_json::from_str(&json).map_err(|cause| misfit(cause.to_string()))?;
        // A cache that cannot be written only makes each start slower.
        let _ = keep(&json, driver, &file);
        Ok(extract)
    }
}

fn keep(json: &str, folder: &Path, file: &Path) -> io::Result<()> {
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(json.as_bytes())?;
    Ok(draft.persist(file).map(drop)?)
}

/// Fails unless eref can work with the driver in this folder.
pub fn check_driver(driver: &Path) -> Result<()> {
    Extract::of(driver).map(drop)
}
