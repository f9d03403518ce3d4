//! What to measure: a page to open, or a workflow to perform.

use std::path::Path;

use eref_adapters::command::Variables;
use eref_browser::{Action, Error, Result, Step, action::Open};
use eref_migrate::{Kind, StoredStep};

use crate::migrate::stored_steps;

const PAGE_EXTENSIONS: [&str; 6] = ["html", "htm", "xhtml", "svg", "mhtml", "mht"];

pub struct Work {
    pub name: String,
    pub calls: Vec<Call>,
}

pub struct Call {
    /// Where the workflow has it, and what it does. A page's one call has no label.
    pub label: Option<String>,
    pub step: Step,
}

impl Work {
    pub fn read(source: &str, variables: &Variables) -> Result<Self> {
        let path = Path::new(source);
        if path.is_dir() {
            return Err(Error::usage(format!("{source} is a folder"), "Name the pages or workflows in it"));
        }
        let is_page = path
            .extension()
            .is_some_and(|it| PAGE_EXTENSIONS.iter().any(|page| it.eq_ignore_ascii_case(page)));
        // A mistyped `login.md` is a missing file, and not a host to look up.
        let is_workflow = !is_page && !source.contains(':') && Kind::of_name(path).is_some();
        let calls = if is_workflow || (path.exists() && !is_page) {
            stored_steps(path, variables)?.into_iter().map(Call::from).collect()
        } else {
            let open = Open { url: Some(source.into()), ..Open::default() };
            vec![Call { label: None, step: Action::Open(open).into() }]
        };
        Ok(Self { name: source.into(), calls })
    }
}

impl From<StoredStep> for Call {
    fn from(stored: StoredStep) -> Self {
        Self { label: Some(format!("line {}: {}", stored.line, stored.label())), step: stored.step }
    }
}
