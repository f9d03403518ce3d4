//! Doing the same work once in each format.

use std::{fs, process, time::Instant};

use eref_browser::{
    Action, Code, Error, Home, Reply, Request, Result,
    action::{Open, Screenshot},
};
use eref_snapshots::{Format, text, tokens};
use serde::Serialize;

use super::{
    baseline::{Baseline, EFFICIENT_DEPTH, Kind},
    work::{Call, Work},
};
use crate::{cli::Globals, daemon, send::send};

/// These say nothing about a format, and every later run would meet them too.
const FATAL: [Code; 4] =
    [Code::SetupIncomplete, Code::ConfigInvalid, Code::ConnectionFailed, Code::NoDisplay];

#[derive(Serialize)]
pub struct Comparison {
    pub source: String,
    pub arms: Vec<Arm>,
    /// Empty unless every format succeeded.
    pub baselines: Vec<Baseline>,
    #[serde(skip)]
    pub labels: Vec<Option<String>>,
    /// For each call that showed a page, a JPEG of that page.
    #[serde(skip)]
    pub pictures: Vec<Option<Vec<u8>>>,
}

/// One format's run.
#[derive(Default, Serialize)]
pub struct Arm {
    pub format: Format,
    pub tokens: Tokens,
    pub controls: Controls,
    pub calls: usize,
    pub milliseconds: u64,
    pub ok: bool,
    pub error: Option<Error>,
    #[serde(skip)]
    pub replies: Vec<Reply>,
}

/// The size of the replies, which is what a model reads.
#[derive(Default, Serialize)]
pub struct Tokens {
    pub o200k_base: usize,
    pub cl100k_base: usize,
}

/// Summed over the replies that show a page.
#[derive(Default, Serialize)]
pub struct Controls {
    pub shown: u64,
    pub total: u64,
}

pub fn compare(
    work: &Work,
    wants_pictures: bool,
    globals: &Globals,
    progress: &dyn Fn(&str),
) -> Result<Comparison> {
    let mut comparison = Comparison {
        source: work.name.clone(),
        arms: Vec::new(),
        baselines: Vec::new(),
        labels: work.calls.iter().map(|call| call.label.clone()).collect(),
        pictures: vec![None; work.calls.len()],
    };
    for format in Format::ALL {
        progress(format.name());
        let session = Some(format!("compare-{}-{format}", process::id()));
        let globals = Globals { session, isolated: true, ..globals.clone() };
        let arm = run(work, format, wants_pictures.then_some(&mut comparison.pictures), &globals);
        send(&globals, vec![Action::Close.into()])?;
        comparison.arms.push(arm?);
    }
    if let Some(aria) =
        comparison.arms.iter().find(|arm| arm.format == Format::Aria && comparison.is_complete())
    {
        comparison.baselines = Kind::ALL.map(|kind| Baseline::of(kind, aria)).into();
    }
    Ok(comparison)
}

fn run(
    work: &Work,
    format: Format,
    mut pictures: Option<&mut Vec<Option<Vec<u8>>>>,
    globals: &Globals,
) -> Result<Arm> {
    // Starting the browser and the session is not the format's time.
    if let Some(error) = send(globals, vec![Action::Open(Open::default()).into()])?.error {
        return Err(error);
    }
    let mut arm = Arm { format, ok: true, ..Arm::default() };
    for (index, call) in work.calls.iter().enumerate() {
        let mut step = call.step.clone();
        step.options.format = Some(format);
        let started = Instant::now();
        let mut globals = Globals { json: true, ..globals.clone() };
        globals.options.quiet &= call.label.is_some();
        let outline_depth = (format == Format::Aria).then_some(EFFICIENT_DEPTH);
        let request = Request { outline_depth, ..globals.request(vec![step])? };
        let reply = daemon::request_via(&Home::from_env()?, request, globals.route());
        arm.milliseconds += started.elapsed().as_millis() as u64;
        if let Some(picture) = pictures.as_mut().map(|pictures| &mut pictures[index])
            && picture.is_none()
            && reply.data.page().is_some()
        {
            *picture = take_picture(&globals);
        }
        arm.count(&reply);
        arm.error = reply.error.clone().or_else(|| unmeasured(call, &reply)).map(|error| match &call.label {
            Some(label) => Error { message: format!("{label}: {}", error.message), ..error },
            None => error,
        });
        arm.replies.push(reply);
        if let Some(error) = &arm.error {
            return if FATAL.contains(&error.code) {
                Err(error.clone())
            } else {
                Ok(Arm { ok: false, ..arm })
            };
        }
    }
    Ok(arm)
}

/// A step can succeed without its result being shown. So short a reply is no measure of the format.
fn unmeasured(call: &Call, reply: &Reply) -> Option<Error> {
    let lacks_page = call.label.is_none() && reply.data.page().is_none();
    (lacks_page || reply.lacks_result).then(|| {
        let message = format!("the reply did not show the page: {}", text::quote(&reply.text, 200));
        Error::new(
            Code::CheckFailed,
            message,
            "Measure a workflow that waits for the page, or answers its dialog",
        )
    })
}

/// The whole page, or else its viewport: a page can be too tall for a picture.
fn take_picture(globals: &Globals) -> Option<Vec<u8>> {
    let folder = tempfile::tempdir().ok()?;
    let file = folder.path().join("page.jpg");
    [true, false].into_iter().find_map(|full_page| {
        let screenshot = Screenshot { file: Some(file.clone()), full_page, ..Screenshot::default() };
        send(globals, vec![Action::Screenshot(screenshot).into()]).ok()?;
        fs::read(&file).ok().filter(|bytes| !bytes.is_empty())
    })
}

impl Arm {
    fn count(&mut self, reply: &Reply) {
        self.calls += 1;
        self.tokens.o200k_base += tokens::count(&reply.text);
        self.tokens.cl100k_base += tokens::count_cl100k(&reply.text);
        let controls = reply.data.page().map(|page| page.controls).unwrap_or_default();
        self.controls.shown += controls.shown as u64;
        self.controls.total += controls.total as u64;
    }

    pub fn outcome(&self) -> String {
        self.error.as_ref().map_or("ok".into(), |error| error.code.to_string())
    }

    /// Its tokens as a share of those of the first of `arms`. A run that stopped early has no saving.
    pub fn share(&self, arms: &[Arm]) -> Option<f64> {
        let base = arms.first().filter(|base| base.ok && self.ok && base.tokens.o200k_base > 0)?;
        Some(self.tokens.o200k_base as f64 / base.tokens.o200k_base as f64)
    }
}

/// Each format's sum over the sources on which every format succeeded.
pub fn totals(comparisons: &[Comparison]) -> Vec<Arm> {
    let mut totals: Vec<_> = Format::ALL.map(|format| Arm { format, ok: true, ..Arm::default() }).into();
    for comparison in comparisons.iter().filter(|comparison| comparison.is_complete()) {
        for (total, arm) in totals.iter_mut().zip(&comparison.arms) {
            total.tokens.o200k_base += arm.tokens.o200k_base;
            total.tokens.cl100k_base += arm.tokens.cl100k_base;
            total.controls.shown += arm.controls.shown;
            total.controls.total += arm.controls.total;
            total.calls += arm.calls;
            total.milliseconds += arm.milliseconds;
        }
    }
    totals
}

pub fn baseline_totals(comparisons: &[Comparison]) -> [Baseline; 2] {
    let mut totals = Kind::ALL.map(Baseline::empty);
    for comparison in comparisons {
        totals.iter_mut().zip(&comparison.baselines).for_each(|(total, baseline)| total.add(baseline));
    }
    totals
}

impl Comparison {
    pub fn is_complete(&self) -> bool {
        self.arms.iter().all(|arm| arm.ok)
    }
}
