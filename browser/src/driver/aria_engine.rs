//! Playwright's ARIA engine, taken from the pinned driver so that eref's reader can call it directly.

use std::{fs, path::Path};

use crate::{Code, Error, Result};

/// The modules of the driver's in-page script that roles, names and the `aria` format need.
const MODULES: [&str; 9] = [
    "isomorphic/ariaSnapshot.ts",
    "isomorphic/stringUtils.ts",
    "isomorphic/yaml.ts",
    "isomorphic/ariaSnapshotRenderer.ts",
    "isomorphic/cssTokenizer.ts",
    "injected/src/ariaSnapshotDistiller.ts",
    "injected/src/domUtils.ts",
    "injected/src/roleUtils.ts",
    "injected/src/ariaSnapshot.ts",
];

/// As declared in `page/globals.d.ts`.
const EXPORTS: &str = "beginAriaCaches, endAriaCaches, getAriaRole, getAriaChecked, getAriaDisabled, \
    getElementAccessibleNameText, generateAriaTree, ariaNodeElement, renderAriaTreeAsJSON, renderAriaSnapshotAsYaml";

/// A JavaScript expression whose value holds the engine's functions.
pub(super) fn extract(driver: &Path) -> Result<String> {
    let path = driver.join("lib/coreBundle.js");
    let bundle = fs::read_to_string(&path)
        .map_err(|cause| Error::file(format_args!("read {}", path.display()), &cause))?;
    let engine = modules(&bundle).ok_or_else(|| {
        let what = format!("the Playwright driver in {} is not the one that eref pins", driver.display());
        Error::new(Code::SetupIncomplete, what, "Delete that folder and run `eref doctor --fix`")
    })?;
    Ok(format!("(() => {{\n{engine}\nreturn {{ {EXPORTS} }};\n}})()"))
}

fn modules(bundle: &str) -> Option<String> {
    let literal = bundle.lines().find(|line| line.len() > 100_000 && line.contains("_ariaRef"))?;
    let script = unquote(literal.split_once('\'')?.1)?;
    let module = |name: &&str| script.split("\n// packages/").find_map(|module| module.strip_prefix(name));
    Some(MODULES.iter().map(module).collect::<Option<Vec<_>>>()?.concat())
}

/// The value of a single-quoted JavaScript string, from after its opening quote.
fn unquote(literal: &str) -> Option<String> {
    let mut value = String::with_capacity(literal.len());
    let mut chars = literal.chars();
    loop {
        let code = |digits: &mut std::str::Chars, count| {
            char::from_u32(u32::from_str_radix(&digits.take(count).collect::<String>(), 16).ok()?)
        };
        value.push(match chars.next()? {
            '\'' => return Some(value),
            '\\' => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'x' => code(&mut chars, 2)?,
                'u' => code(&mut chars, 4)?,
                other => other,
            },
            other => other,
        });
    }
}
