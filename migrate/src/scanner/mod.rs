//! What a pass over a text collects, and how a pass enters text that is quoted inside it.

use std::{borrow::Cow, ops::Range};

use eref_adapters::command::split::{self, Word};
use eref_browser::{Code, Error, Result, Target};

pub(crate) mod quoting;

use self::quoting::Quoted;

/// Real files nest three or four deep: Markdown, YAML, shell, a batch.
const DEEPEST_QUOTING: usize = 12;

/// A place where a target stands.
pub(crate) struct Site {
    pub at: usize,
    pub spelled: String,
    pub target: Target,
    pub standing: Standing,
}

/// What its surroundings say about a word that is spelled like a target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Standing {
    /// It is a command's target.
    Certain,
    /// It is the value of a key such as `ref`, which other formats use too.
    Keyed,
    /// It stands alone, as inline code does.
    Mentioned,
    /// It may not be a target at all, for this reason.
    Doubtful(&'static str),
    /// It is a target that must not be rewritten, for this reason.
    Locked(&'static str),
}

pub(crate) struct FoundStep {
    pub at: usize,
    pub words: Result<Vec<Word>>,
    pub sites: Vec<Option<usize>>,
    pub is_inline: bool,
}

pub(crate) struct Edit {
    pub span: Range<usize>,
    pub text: String,
}

/// Why a text is not valid for its kind.
pub(crate) struct Broken {
    pub at: usize,
    pub cause: String,
}

/// Positions are those of the text being scanned, and move outwards as [`Scanner::enter`] returns.
#[derive(Default)]
pub(crate) struct Scanner {
    /// The new target for each site, numbered in the order found.
    plan: Vec<Option<Target>>,
    depth: usize,
    pub sites: Vec<Site>,
    pub steps: Vec<FoundStep>,
    pub edits: Vec<Edit>,
}

impl Scanner {
    pub fn with_plan(plan: Vec<Option<Target>>) -> Self {
        Self { plan, ..Self::default() }
    }

    /// Runs `scan` on the text inside `quoted`, then restates what it found in terms of the text outside.
    pub fn enter<T: Default>(&mut self, quoted: &Quoted, scan: impl FnOnce(&mut Self, &str) -> T) -> T {
        if self.depth == DEEPEST_QUOTING {
            return T::default();
        }
        let (sites, steps, edits) = (self.sites.len(), self.steps.len(), self.edits.len());
        self.depth += 1;
        let result = scan(self, &quoted.text);
        self.depth -= 1;
        if (sites, steps) == (self.sites.len(), self.steps.len()) {
            return result;
        }
        let places = quoted.places();
        for site in &mut self.sites[sites..] {
            site.at = places.start_of(site.at);
            if let (Some(reason), Standing::Certain | Standing::Keyed) =
                (quoted.lock(&site.spelled), site.standing)
            {
                site.standing = Standing::Locked(reason);
            }
        }
        for step in &mut self.steps[steps..] {
            step.at = places.start_of(step.at);
        }
        let inner = self.edits.split_off(edits);
        self.edits.extend(quoted.spell(inner, &places));
        result
    }

    /// Notes a site if the text in `quoted`, from byte `from` on, is a target. Returns its number.
    pub fn target(&mut self, quoted: &Quoted, from: usize, standing: Standing) -> Option<usize> {
        self.enter(quoted, |scanner, text| {
            let spelled = without_curly_quotes(text[from..].trim());
            let at = offset_in(text, spelled);
            // The gateway's older snapshots numbered elements without the `e`.
            let is_number = standing == Standing::Certain && spelled.parse::<u32>().is_ok();
            let target = if is_number { Target::Gateway(spelled.into()) } else { spelled.parse().ok()? };
            let number = scanner.sites.len();
            scanner.sites.push(Site { at, spelled: spelled.into(), target, standing });
            if let Some(Some(new)) = scanner.plan.get(number) {
                scanner.edits.push(Edit { span: at..at + spelled.len(), text: new.to_string() });
            }
            Some(number)
        })
    }

    /// Keeps from running the steps with a ref among the sites from number `first` on, which are another
    /// tool's. Its numbers mean nothing in eref.
    pub fn disown(&mut self, first: usize) {
        let is_later =
            |step: &&mut FoundStep| step.sites.iter().flatten().max().is_none_or(|&site| site >= first);
        for step in self.steps.iter_mut().rev().take_while(is_later) {
            let mut sites =
                step.sites.iter().flatten().filter(|&&site| site >= first).map(|&site| &self.sites[site]);
            if let Some(site) = sites.find(|site| matches!(site.target, Target::Ref { .. })) {
                let what =
                    format!("{} is another tool's ref, and eref numbers a page differently", site.spelled);
                step.words = Err(Error::usage(what, "Write the element as role[name], such as button[Save]"));
            }
        }
    }

    pub fn step(&mut self, at: usize, mut words: Result<Vec<Word>>, sites: Vec<Option<usize>>) {
        for site in sites.iter().flatten().map(|&site| &self.sites[site]) {
            let word =
                words.iter_mut().flatten().find(|word| without_curly_quotes(&word.text) == site.spelled);
            word.into_iter().for_each(|word| word.text.clone_from(&site.spelled));
        }
        self.steps.push(FoundStep { at, words, sites, is_inline: false });
    }
}

/// Where `part`, a slice of `whole`, starts in it.
pub(crate) fn offset_in(whole: &str, part: &str) -> usize {
    part.as_ptr().addr() - whole.as_ptr().addr()
}

/// `text` with `edits` made, or `None` if two of them overlap.
pub(crate) fn apply(text: &str, mut edits: Vec<Edit>) -> Option<String> {
    edits.sort_by_key(|edit| edit.span.start);
    let (mut edited, mut done) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        edited.push_str(text.get(done..edit.span.start)?);
        edited.push_str(&edit.text);
        done = edit.span.end;
    }
    Some(edited + text.get(done..)?)
}

/// JSON and YAML take curly quotes for text, but whoever typed them meant quotes.
fn without_curly_quotes(text: &str) -> &str {
    let mut chars = text.chars();
    let closers = chars.next().and_then(split::closers);
    closers.and_then(|closers| chars.as_str().strip_suffix(closers)).unwrap_or(text)
}

/// Not every parser knows a lone CR as a line end. An LF in its place moves no other byte.
pub(crate) fn without_lone_returns(text: &str) -> Cow<'_, str> {
    if text.matches('\r').count() == text.matches("\r\n").count() {
        return text.into();
    }
    text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n").into()
}

pub(crate) fn not_valid(format: &str, text: &str, broken: &Broken) -> Error {
    let line = 1 + text.bytes().take(broken.at).filter(|&byte| byte == b'\n').count();
    let mut lines = text.lines().skip(line.saturating_sub(2));
    let before = if line > 1 { lines.next().unwrap_or_default() } else { "" };
    let own = lines.next().unwrap_or_default();
    let wide = own.chars().find(|&c| split::closers(c).is_some() || "：，｛｝［］".contains(c));
    let hint = if own.starts_with("```") {
        "Remove the Markdown fence around it".into()
    } else if let Some(mark) = wide {
        format!("The line has a curly or full-width {mark}, which may need to be the plain one")
    } else if [before, own].concat().contains(['\u{A0}', '\u{3000}']) {
        "There is a no-break or full-width space on or before the line; use a plain one".into()
    } else {
        "Correct it and try again".into()
    };
    Error::new(Code::FileFailed, format!("line {line} is not valid {format}: {}", broken.cause), hint)
}
