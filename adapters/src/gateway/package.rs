//! The plugin's files, which the executable carries so that the two always match.

use std::{fs, io, path::Path};

use serde_json::json;

macro_rules! files {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_str!(concat!("../../../plugin/", $path)))),*]
    };
}

const FILES: &[(&str, &str)] = files![
    "index.js",
    "openclaw.plugin.json",
    "package.json",
    "skills/eref/SKILL.md",
    "src/bridge.ts",
    "src/browser.ts",
    "src/builtin.ts",
    "src/client.ts",
    "src/context.ts",
    "src/files.ts",
    "src/handover.ts",
    "src/plugin.ts",
    "src/program.ts",
    "src/relay.ts",
    "src/scripts.ts",
    "src/services.ts",
    "src/shared.ts",
    "src/tools.ts",
];

/// Writes the plugin into `folder`, set to run `binary`, and with `home` as its `EREF_HOME` if given.
pub fn write(folder: &Path, binary: &Path, home: Option<&Path>) -> io::Result<()> {
    for (name, text) in FILES {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, text)?;
    }
    let location = json!({"binary": binary.to_string_lossy(), "home": home.map(Path::to_string_lossy)});
    fs::write(folder.join("installed.json"), location.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_source_file_is_carried() {
        for source in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../plugin/src")).unwrap() {
            let name = format!("src/{}", source.unwrap().file_name().to_string_lossy());
            assert!(FILES.iter().any(|(carried, _)| *carried == name), "{name} is not in FILES");
        }
    }

    #[test]
    fn the_plugin_has_erefs_version() {
        let (_, manifest) = FILES.iter().find(|(name, _)| *name == "package.json").unwrap();
        let manifest: serde_json::Value = serde_json::from_str(manifest).unwrap();
        assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));
    }
}
