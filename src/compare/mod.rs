//! `eref compare`

mod baseline;
mod html;
mod lines;
mod measure;
mod table;
mod work;

use std::{fs, path::PathBuf};

use eref_adapters::command::Variables;
use eref_browser::{Code, Error, Reply, Result};
use serde_json::json;
use work::Work;

use crate::{
    cli::{self, Globals},
    migrate::failing,
};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// URLs, local pages, or workflow files. A workflow is performed once for each of the three formats
    #[arg(required = true, value_name = "URL|FILE")]
    sources: Vec<String>,
    /// Also write a report, as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// A value for a workflow's ${NAME}
    #[arg(long = "var", value_name = "NAME=VALUE")]
    variables: Vec<String>,
}

pub fn run(args: Args, globals: &Globals) -> Result<Reply> {
    if globals.options.format.is_some() {
        return Err(Error::usage("compare always measures all three formats", "Leave out --format"));
    }
    let variables = Variables::from_assignments(&args.variables)?;
    let works =
        args.sources.iter().map(|source| Work::read(source, &variables)).collect::<Result<Vec<_>>>()?;
    if let Some(report) = &args.html {
        check_report_path(report, &args.sources)?;
    }
    let mut comparisons = Vec::new();
    for (index, work) in works.iter().enumerate() {
        let progress =
            |doing: &str| cli::progress(&format!("[{}/{}] {}: {doing}", index + 1, works.len(), work.name));
        comparisons.push(measure::compare(work, args.html.is_some(), globals, &progress)?);
    }
    let totals = measure::totals(&comparisons);
    let mut text = table::render(&comparisons, &totals);
    let mut failure = None;
    if let Some(report) = &args.html {
        match fs::write(report, html::render(&comparisons, &totals)) {
            Ok(()) => text += &format!("\nreport: {}", report.display()),
            Err(cause) => failure = Some(Error::file(format!("write {}", report.display()), &cause)),
        }
    }
    let failed = comparisons.iter().flat_map(|it| &it.arms).filter(|arm| arm.error.is_some()).count();
    let failure = failure.or_else(|| {
        let message =
            format!("{failed} of {} runs failed", comparisons.iter().map(|it| it.arms.len()).sum::<usize>());
        (failed > 0).then(|| Error::new(Code::CheckFailed, message, "Each cause is under the table"))
    });
    let report = args.html.map(|path| path.to_string_lossy().into_owned());
    let reply =
        Reply::text(text).with_data(json!({"sources": comparisons, "totals": totals, "baseline_totals": measure::baseline_totals(&comparisons), "report": report}));
    Ok(match failure {
        Some(error) => failing(reply, error, globals.json),
        None => reply,
    })
}

/// Finds out before the run, and not after it, that the report has nowhere to go.
fn check_report_path(report: &std::path::Path, sources: &[String]) -> Result<()> {
    let real = report.canonicalize().ok();
    if real.is_some() && sources.iter().any(|source| fs::canonicalize(source).ok() == real) {
        return Err(Error::usage(
            format!("the report would replace {}", report.display()),
            "Give --html another name",
        ));
    }
    let folder = report.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref());
    let probe = match real {
        Some(existing) => fs::OpenOptions::new().append(true).open(existing),
        None => tempfile::tempfile_in(folder),
    };
    probe.map(drop).map_err(|cause| Error::file(format!("write {}", report.display()), &cause))
}
