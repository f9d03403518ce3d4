//! The pages for contributors quote the source as it is.

use std::{fs, path::Path};

use regex::Regex;

fn read(path: &str) -> String {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path));
    text.unwrap_or_else(|cause| panic!("{path}: {cause}"))
}

/// So that an excerpt may be indented less than its source.
fn squeezed(code: &str) -> String {
    code.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// An excerpt begins with `// PATH`, and has `// …` where it leaves lines out.
#[test]
fn each_excerpt_is_in_the_file_that_it_names() {
    let page = read("docs/architecture.md");
    let blocks = page.split("```").skip(1).step_by(2);
    let excerpts: Vec<_> = blocks.filter(|block| !block.starts_with("console\n")).collect();
    assert!(!excerpts.is_empty());
    let heading = Regex::new(r"(?s)^\w+\n// (\S+)\n(.+)").unwrap();
    for excerpt in excerpts {
        let (_, [path, code]) =
            heading.captures(excerpt).unwrap_or_else(|| panic!("this names no file: {excerpt}")).extract();
        let source = squeezed(&read(path));
        let mut rest = &*source;
        for part in code.split("// …").map(squeezed) {
            let found = rest.split_once(&part);
            (_, rest) = found.unwrap_or_else(|| panic!("docs/architecture.md: {path} no longer has: {part}"));
        }
    }
}

#[test]
fn each_path_exists() {
    let path = Regex::new(r"`([\w.-]+/[\w./-]*)`").unwrap();
    for name in ["docs/architecture.md", "CONTRIBUTING.md"] {
        let page = read(name);
        let mut paths: Vec<_> = path.captures_iter(&page).map(|found| found[1].to_owned()).collect();
        assert!(!paths.is_empty(), "{name}");
        paths.retain(|path| !Path::new(env!("CARGO_MANIFEST_DIR")).join(path).exists());
        assert_eq!(paths, [""; 0], "{name} names these, which do not exist");
    }
}
