//! Finding a browser of the Chromium family.

use std::{cmp::Reverse, fs, path::PathBuf};

use etcetera::BaseStrategy;

use super::{incomplete, named_by};
use crate::{Result, home, platform};

const COMMANDS: [&str; 6] = [
    "chromium",
    "google-chrome-stable",
    "google-chrome",
    "microsoft-edge",
    "brave-browser",
    "chromium-browser",
];
const MAC_APPLICATIONS: [&str; 4] = ["Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser"];
/// Under one of `WINDOWS_PROGRAM_FOLDERS`.
const WINDOWS_APPLICATIONS: [&str; 4] = [
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
    r"Microsoft\Edge\Application\msedge.exe",
    r"BraveSoftware\Brave-Browser\Application\brave.exe",
];
const WINDOWS_PROGRAM_FOLDERS: [&str; 3] = ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"];
/// Where the executable lies in a build that Playwright has downloaded.
const IN_PLAYWRIGHT_BUILD: [&str; 6] = [
    "chrome-win64/chrome.exe",
    "chrome-linux64/chrome",
    "chrome-linux-arm64/chrome",
    "chrome-linux/chrome",
    "chrome-mac-arm64/Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing",
    "chrome-mac-x64/Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing",
];

/// `EREF_BROWSER`, or else the best browser that is installed.
pub fn find_browser() -> Result<PathBuf> {
    if let Some(named) = named_by("EREF_BROWSER")? {
        return Ok(named);
    }
    // A snap cannot open a profile in a hidden folder, so it is the last resort. On Ubuntu,
    // `chromium-browser` only starts the snap.
    let (doubtful, installed): (Vec<_>, Vec<_>) = COMMANDS
        .into_iter()
        .flat_map(platform::find_programs)
        .partition(|path| path.starts_with("/snap") || path.ends_with("chromium-browser"));
    let mut candidates =
        installed.into_iter().chain(applications()).chain(playwright_builds()).chain(doubtful);
    candidates.find_map(|path| platform::find_programs(&path).next()).ok_or_else(|| {
        incomplete(
            "found no Chromium, Chrome, Edge or Brave",
            "Run `eref doctor --fix`, or set EREF_BROWSER to a browser's executable",
        )
    })
}

fn applications() -> impl Iterator<Item = PathBuf> {
    let own = home::usual_folders().ok().map(|usual| usual.home_dir().join("Applications"));
    let on_mac = [PathBuf::from("/Applications")].into_iter().chain(own).flat_map(|folder| {
        MAC_APPLICATIONS.map(|name| folder.join(format!("{name}.app/Contents/MacOS/{name}")))
    });
    let on_windows = WINDOWS_APPLICATIONS.into_iter().flat_map(|application| {
        let folders = WINDOWS_PROGRAM_FOLDERS.into_iter().filter_map(platform::variable);
        folders.map(move |folder| PathBuf::from(folder).join(application))
    });
    on_mac.chain(on_windows)
}

/// Newest first.
fn playwright_builds() -> impl Iterator<Item = PathBuf> {
    let usual = home::usual_folders().ok().into_iter().flat_map(|usual| {
        [usual.cache_dir().join("ms-playwright"), usual.home_dir().join("Library/Caches/ms-playwright")]
    });
    let stores = platform::variable("PLAYWRIGHT_BROWSERS_PATH").map(PathBuf::from).into_iter().chain(usual);
    let mut builds: Vec<(Reverse<u32>, PathBuf)> = stores
        .filter_map(|store| fs::read_dir(store).ok())
        .flatten()
        .flatten()
        .filter_map(|entry| {
            let revision = entry.file_name().to_str()?.strip_prefix("chromium-")?.parse().ok()?;
            Some((Reverse(revision), entry.path()))
        })
        .collect();
    builds.sort();
    builds.into_iter().flat_map(|(_, build)| IN_PLAYWRIGHT_BUILD.map(|inner| build.join(inner)))
}
