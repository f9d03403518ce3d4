//! The switches that Chromium is started with.

use std::{fs, os::unix::fs::PermissionsExt};

use eref_browser::{platform, setup};

use crate::support::{Eref, Running};

/// Notes its arguments, and fails as the file `fault` says. It needs no sandbox itself, so it runs anywhere.
const BROWSER: &str = r#"#!/bin/sh
cd "$(dirname "$0")"
echo "$*" >>launches
case "$(cat fault) $*" in
    once*) : >fault; echo "cannot read the profile" >&2; exit 1 ;;
    sandbox*--no-sandbox*) ;;
    sandbox*) echo "FATAL:zygote_host_impl_linux.cc No usable sandbox!" >&2; exit 1 ;;
esac
exec "$REAL_BROWSER" --no-sandbox "$@"
"#;

#[test]
fn the_sandbox_goes_only_when_the_user_says_so_and_the_drivers_features_stay_off() {
    let eref = Eref::new();
    let folder = eref.cwd().to_owned();
    fs::write(folder.join("browser"), BROWSER).unwrap();
    fs::set_permissions(folder.join("browser"), fs::Permissions::from_mode(0o755)).unwrap();
    let eref =
        eref.env("EREF_BROWSER", folder.join("browser")).env("REAL_BROWSER", setup::find_browser().unwrap());
    let launch = |fault: &str| {
        fs::write(folder.join("fault"), fault).unwrap();
        fs::write(folder.join("launches"), "").unwrap();
        // Root never has the sandbox, so it poses as another user.
        let as_user = if platform::is_root() { "unshare --map-user=1000 --map-group=1000" } else { "" };
        let script = format!("{as_user} \"$EREF\" open about:blank; \"$EREF\" shutdown");
        let output = Running::start(eref.program("sh").args(["-c", &script])).finish();
        assert_eq!(output.status, 0, "{output}");
        let launches = fs::read_to_string(folder.join("launches")).unwrap();
        let sandboxed: Vec<_> = launches.lines().map(|line| !line.contains("--no-sandbox")).collect();
        (output.stderr.contains("set sandbox = false"), sandboxed, launches)
    };

    let (is_told, sandboxed, _) = launch("once");
    assert_eq!((is_told, sandboxed), (false, vec![true, true]));
    let (is_told, sandboxed, _) = launch("sandbox");
    assert_eq!((is_told, sandboxed), (true, vec![true]));
    fs::write(eref.home().join("config.toml"), "browser.sandbox = false").unwrap();
    let (is_told, sandboxed, launches) = launch("sandbox");
    assert_eq!((is_told, sandboxed), (false, vec![false]));

    let words = launches.lines().next().unwrap().split(' ');
    let lists: Vec<Vec<_>> = words
        .filter_map(|word| Some(word.strip_prefix("--disable-features=")?.split(',').collect()))
        .collect();
    let (drivers, last) = (&lists[0], &lists[lists.len() - 1]);
    assert!(drivers.contains(&"msForceBrowserSignIn") && last.contains(&"WebUIOmniboxPopup"), "{lists:?}");
    assert!(drivers.iter().all(|feature| last.contains(feature)), "{lists:?}");
}
