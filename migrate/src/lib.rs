//! Rewriting the targets that skills and workflows store, and nothing else in them.
//!
//! A scanner for each kind of file finds the places where a target stands. A rewrite splices new text
//! into those places, then scans the result to confirm that it says what was meant.

mod formats;
mod kind;
#[cfg(test)]
mod properties;
mod scanner;
#[cfg(test)]
mod tests;
pub mod tools;
mod verdict;

use eref_adapters::command::{self, Parsed, Variables, call::Call, split::Word};
use eref_browser::{Action, Error, Result, Step, Target};
pub use kind::Kind;
use scanner::Scanner;
pub use verdict::{Finding, To, Verdict};

/// A file's text, with its targets and steps located.
pub struct Document {
    kind: Kind,
    text: String,
    scan: Scanner,
}

/// A step that a document stores.
pub struct StoredStep {
    pub line: usize,
    pub step: Step,
    /// The site of each of the action's targets.
    sites: Vec<Option<usize>>,
}

impl StoredStep {
    /// The command and its targets, without the values, which may be secrets.
    pub fn label(&self) -> String {
        let action = &self.step.action;
        let address = match action {
            Action::Open(open) => open.url.as_deref(),
            Action::Navigate(navigate) => Some(navigate.url.as_str()),
            _ => None,
        };
        let address = address.and_then(|url| url.split(['?', '#']).next()).filter(|url| !url.contains('@'));
        let targets = action.targets().into_iter().map(|target| target.to_string());
        [action.name()]
            .into_iter()
            .chain(address.map(String::from))
            .chain(targets)
            .collect::<Vec<_>>()
            .join(" ")
    }
}

/// The elements that stored steps acted on when they ran, as checked refs.
#[derive(Default)]
pub struct Observed(std::collections::HashMap<usize, Target>);

impl Observed {
    /// Notes that the `position`th target of `step` was the element `number`, whose role and name are `named`.
    pub fn insert(&mut self, step: &StoredStep, position: usize, number: u32, named: Target) {
        if let (Some(&Some(site)), Target::Named { role, name, spelling, .. }) =
            (step.sites.get(position), named)
        {
            self.0.insert(site, Target::Named { role, name, nth: None, number: Some(number), spelling });
        }
    }
}

pub struct Migration {
    pub text: String,
    pub findings: Vec<Finding>,
}

impl Document {
    /// Fails if `text` is not valid for its kind.
    pub fn read(kind: Kind, text: &str) -> Result<Self> {
        Ok(Self { kind, text: text.to_owned(), scan: formats::scan(kind, text, Vec::new())? })
    }

    /// Whether any of its steps names an element.
    pub fn has_targets(&self) -> bool {
        self.scan.steps.iter().any(|step| step.sites.iter().any(Option::is_some))
    }

    /// The steps in the order written. Markdown's inline code counts only if it is the whole workflow,
    /// from opening a page on: it may as well name a step to avoid.
    pub fn steps(&self, variables: &Variables) -> Result<Vec<StoredStep>> {
        let lines = Lines::of(&self.text);
        let opens_page = |words: &Vec<Word>| {
            Call::sort(words).is_some_and(|call| matches!(call.command().get_name(), "open" | "navigate"))
        };
        let only_inline = self.scan.steps.iter().all(|step| step.is_inline)
            && self.scan.steps.first().is_some_and(|first| first.words.as_ref().is_ok_and(opens_page));
        let mut steps = Vec::new();
        for found in self.scan.steps.iter().filter(|step| only_inline || !step.is_inline) {
            let line = lines.number(found.at);
            let parsed = found.words.clone().and_then(|words| command::read_stored(&words, variables));
            let locate = |error: Error| Error { message: format!("line {line}: {}", error.message), ..error };
            // When a variable picks the row, the next run may mean another element than this one's.
            let sites = if found.words.as_ref().is_ok_and(|words| has_variable_row(words)) {
                &[]
            } else {
                &found.sites[..]
            };
            if let Parsed::Steps(read) = parsed.map_err(locate)? {
                steps.extend(read.into_iter().map(|step| StoredStep { line, step, sites: sites.to_vec() }));
            }
        }
        Ok(steps)
    }

    pub fn migrate(&self, to: &To) -> Migration {
        let sites = &self.scan.sites;
        let mut verdicts = verdict::decide(sites, to);
        let wanted = verdicts.iter().enumerate().filter_map(|(site, verdict)| match verdict {
            Some(Verdict::Converted(target)) => Some((site, target.clone())),
            _ => None,
        });
        let (mut plan, mut text) = (vec![None; sites.len()], self.text.clone());
        self.accept(&wanted.collect::<Vec<_>>(), &mut plan, &mut text);
        for (verdict, planned) in verdicts.iter_mut().zip(&plan) {
            if matches!(verdict, Some(Verdict::Converted(_))) && planned.is_none() {
                *verdict = Some(Verdict::Left("the new spelling cannot be quoted safely here"));
            }
        }
        let lines = Lines::of(&self.text);
        let found = sites.iter().zip(verdicts).filter_map(|(site, verdict)| {
            Some(Finding { line: lines.number(site.at), target: site.spelled.clone(), verdict: verdict? })
        });
        let mut findings: Vec<_> = found.collect();
        findings.sort_by_key(|finding| finding.line);
        Migration { text, findings }
    }

    /// Adds to `plan` as many of `changes` as read back correctly.
    fn accept(&self, changes: &[(usize, Target)], plan: &mut Vec<Option<Target>>, text: &mut String) {
        if changes.is_empty() {
            return;
        }
        let mut trial = plan.clone();
        for (site, target) in changes {
            trial[*site] = Some(target.clone());
        }
        let read_back = self.rewrite(&trial);
        let sound: Vec<_> = match &read_back {
            Some((_, targets)) => {
                changes.iter().filter(|(site, new)| targets[*site] == *new).cloned().collect()
            }
            None => changes.to_vec(),
        };
        let meant =
            self.scan.sites.iter().zip(&trial).map(|(site, new)| new.as_ref().unwrap_or(&site.target));
        match read_back {
            Some((rewritten, targets)) if targets.iter().eq(meant) => (*plan, *text) = (trial, rewritten),
            _ if sound.len() < changes.len() => self.accept(&sound, plan, text),
            // One of them disturbs the text around it, and halving finds which.
            _ if changes.len() > 1 => {
                let (first, second) = changes.split_at(changes.len() / 2);
                self.accept(first, plan, text);
                self.accept(second, plan, text);
            }
            _ => {}
        }
    }

    /// The text under `plan` and the targets read back from it, if it still has the same steps and sites.
    fn rewrite(&self, plan: &[Option<Target>]) -> Option<(String, Vec<Target>)> {
        let edits = formats::scan(self.kind, &self.text, plan.to_vec()).ok()?.edits;
        let text = scanner::apply(&self.text, edits)?;
        let again = formats::scan(self.kind, &text, Vec::new()).ok()?;
        let has_same_shape = again.sites.len() == plan.len() && again.steps.len() == self.scan.steps.len();
        has_same_shape.then(|| (text, again.sites.into_iter().map(|site| site.target).collect()))
    }
}

fn has_variable_row(words: &[Word]) -> bool {
    let rows = Call::sort_loosely(words).flags.into_iter().filter(|flag| flag.name() == "--in");
    rows.map(|flag| flag.value.unwrap_or(flag.word)).any(|row| row.text.contains("${"))
}

/// The difference between two texts of the file `name`, in unified form.
pub fn diff(name: &str, old: &str, new: &str) -> String {
    similar::TextDiff::from_lines(old, new).unified_diff().context_radius(1).header(name, name).to_string()
}

/// Where each line of a text ends.
struct Lines(Vec<usize>);

impl Lines {
    fn of(text: &str) -> Self {
        let ends = text.match_indices(['\n', '\r']).map(|(at, _)| at);
        Self(ends.filter(|&at| !text[at..].starts_with("\r\n")).collect())
    }

    fn number(&self, at: usize) -> usize {
        1 + self.0.partition_point(|&end| end < at)
    }
}
