//! No module may import one of its crate that imports it, directly or through others.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use regex::Regex;

/// The code of a file, or of all the files in a folder, without comments and tests.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    if path.extension().is_none_or(|extension| extension != "rs")
        || path.ends_with("tests.rs")
        || path.parent().is_some_and(|it| it.iter().any(|part| part == "tests"))
    {
        return String::new();
    }
    let text = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    before_tests
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .flat_map(|line| [line, "\n"])
        .collect()
}

/// The first name of each path in `a::b` or `{a::{b, c}, d}`, at the start of `tree`.
fn first_names(tree: &str) -> Vec<&str> {
    let name_at =
        |at: usize| tree[at..].trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
    let (mut names, mut depth) = (vec![name_at(0)], 0);
    for (at, character) in tree.char_indices() {
        match character {
            '{' => depth += 1,
            '}' => depth -= 1,
            _ => {}
        }
        match (depth, character) {
            (0, _) => break,
            (1, '{' | ',') => names.push(name_at(at + 1)),
            _ => {}
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

/// For each file or folder in `src`, the others that it names.
fn imports(src: &Path) -> BTreeMap<String, BTreeSet<String>> {
    let root_file = src.join(if src.join("lib.rs").exists() { "lib.rs" } else { "main.rs" });
    let root = code(&root_file);
    let mut home_of = BTreeMap::new();
    for export in Regex::new(r"pub use (\w+)::([^;]+);").unwrap().captures_iter(&root) {
        let (_, [module, names]) = export.extract();
        home_of.extend(first_names(names).into_iter().map(|name| (name, module)));
    }
    let paths = fs::read_dir(src).unwrap().map(|entry| entry.unwrap().path());
    let modules = paths.filter(|path| *path != root_file).map(|path| {
        let (module, code) = (path.file_stem().unwrap().to_str().unwrap().to_owned(), code(&path));
        let named = code.split("crate::").skip(1).flat_map(first_names);
        let others = named.map(|name| *home_of.get(name).unwrap_or(&name)).filter(|other| *other != module);
        (module.clone(), others.map(str::to_owned).collect())
    });
    modules.collect()
}

#[track_caller]
fn assert_no_circle(place: &str, mut left: BTreeMap<String, BTreeSet<String>>) {
    // What imports nothing that is left, or is imported by nothing that is left, is on no circle.
    while let Some(free) = left.keys().find(|module| {
        left[*module].iter().all(|other| !left.contains_key(other))
            || left.values().all(|others| !others.contains(*module))
    }) {
        left.remove(&free.clone());
    }
    let names: BTreeSet<String> = left.keys().cloned().collect();
    left.values_mut().for_each(|others| others.retain(|other| names.contains(other)));
    assert!(left.is_empty(), "in {place}, these import each other: {left:?}");
}

#[test]
fn the_pages_folders_import_one_way() {
    let import = Regex::new(r#"from "\.\./([\w-]+)/"#).unwrap();
    let folders = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("page/src")).unwrap();
    let imports = folders.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).map(|folder| {
        let code: String = fs::read_dir(&folder)
            .unwrap()
            .map(|file| fs::read_to_string(file.unwrap().path()).unwrap())
            .collect();
        let others = import.captures_iter(&code).map(|found| found[1].to_owned()).collect::<BTreeSet<_>>();
        (folder.file_name().unwrap().to_str().unwrap().to_owned(), others)
    });
    let imports: BTreeMap<_, _> = imports.collect();
    assert!(imports["reading"].contains("dom"));
    assert_no_circle("page/src", imports);
}

/// The compiler gives a command no tab, frame or session. This keeps it from naming what is behind them.
#[test]
fn commands_know_nothing_of_the_policy_the_log_or_the_driver() {
    let imports = imports(&Path::new(env!("CARGO_MANIFEST_DIR")).join("browser/src"));
    for closed in ["policy", "log", "driver", "session"] {
        assert!(!imports["action"].contains(closed), "{closed}");
    }
}

#[test]
fn imports_run_one_way() {
    // One import that each crate is known to have shows that its code was understood.
    for (src, from, to) in [
        ("src", "dispatch", "compare"),
        ("adapters/src", "gateway", "command"),
        ("remote/src", "link", "pairing"),
        ("browser/src", "stage", "error"),
        ("controls/src", "dates", "popup"),
        ("migrate/src", "formats", "scanner"),
        ("snapshots/src", "view", "lines"),
    ] {
        let left = imports(&Path::new(env!("CARGO_MANIFEST_DIR")).join(src));
        assert!(left[from].contains(to), "{left:?}");
        assert_no_circle(src, left);
    }
}
