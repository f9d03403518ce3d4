//! The steps that a rule and its flags mean, with the given words put in.

use once_cell::sync::Lazy;
use regex::Regex;

use super::{
    Gap, Setting, Translation, Word,
    matching::{Bindings, Fit},
    table::{Meaning, Text},
    values::{self, Filters},
};

static PLACEHOLDER: Lazy<Regex> =
    Lazy::new(|| Regex::new(r"\{([A-Z]+)(?::([a-z0-9-]+))?\}").expect("the pattern is valid"));

/// Flags that are not eref's. With them a table says what a line means for the other lines of its file.
const STORED_LOGINS: &str = "--stored-logins";
const PROFILE: &str = "--profile-of";
const IN_FRAME: &str = "--in-frame";
const IN_PAGE: &str = "--in-page";

type Steps = Vec<Vec<Word>>;

/// Fails with [`Gap::Unknown`] if a filter refuses a word, so that another rule may fit.
pub(super) fn build(meaning: &Meaning, fit: &Fit, setting: &Setting) -> Result<Translation, Gap> {
    let flags = fit.flags.iter().filter_map(|(flag, value)| Some((flag.meaning.as_ref()?, value)));
    let meanings: Vec<_> = [(meaning, &fit.bindings)].into_iter().chain(flags).collect();
    if let Some(field) = meanings.iter().find_map(|(meaning, _)| meaning.outside()) {
        return Err(Gap::Outside(field));
    }
    let mut filters = Filters { setting, refs: Vec::new(), warnings: Vec::new() };
    let mut plan = Plan::default();
    for (index, (meaning, bindings)) in meanings.into_iter().enumerate() {
        match meaning {
            Meaning::Steps { words, warning } => {
                let steps = fill(words, bindings, &mut filters).map_err(Gap::Unknown)?;
                filters.warnings.extend(*warning);
                if index == 0 { plan.own = steps } else { plan.add_flag(steps) }
            }
            Meaning::Lacks(reason) | Meaning::Outside(reason) => return Err(Gap::Lacking((*reason).into())),
        }
    }
    let mut steps = plan.steps();
    if steps.is_empty() {
        return Err(Gap::Unknown("it says nothing to do".into()));
    }
    let has = |flag: &str| steps.iter().flatten().any(|word| word.is_own(flag));
    let keeps_logins =
        [STORED_LOGINS, PROFILE, "--cdp", "--extension", "--playwright-server"].into_iter().any(has);
    let is_in_frame = (has(IN_FRAME) || has(IN_PAGE)).then(|| has(IN_FRAME));
    if setting.is_in_frame && (has("eval") || has("evaluate")) && !has("--on") {
        return Err(Gap::Lacking(
            "eref runs a script in the top page; give `--on` an element of the frame".into(),
        ));
    }
    let mut profile = None;
    for step in &mut steps {
        if let Some(at) = step.iter().position(|word| word.is_own(PROFILE)) {
            profile = step.drain(at..at + 2).next_back().map(|name| name.text);
        }
        let is_note =
            |word: &Word| ["", STORED_LOGINS, IN_FRAME, IN_PAGE].iter().any(|note| word.is_own(note));
        step.retain(|word| !(is_note(word) || (keeps_logins && word.is_own("--isolated"))));
    }
    if profile.is_some() && setting.has_several_profiles {
        return Err(Gap::Lacking(
            "eref has one profile for each EREF_HOME; set that variable for each of these".into(),
        ));
    }
    Ok(Translation {
        steps,
        warnings: filters.warnings,
        refs: filters.refs,
        keeps_logins,
        profile,
        is_in_frame,
    })
}

#[derive(Default)]
struct Plan {
    own: Steps,
    before: Steps,
    after: Steps,
    /// The words that every step starts with, and those that it ends with.
    opening: Vec<Word>,
    closing: Vec<Word>,
}

impl Plan {
    fn add_flag(&mut self, steps: Steps) {
        let mut has_passed_own = false;
        for mut step in steps {
            let Some(at) = step.iter().position(|word| word.is_own("*") || word.is_own("*each")) else {
                if has_passed_own {
                    self.after.push(step)
                } else {
                    self.before.push(step)
                }
                continue;
            };
            has_passed_own = true;
            let added = step.split_off(at + 1);
            let is_for_each = step.pop().is_some_and(|star| star.is_own("*each"));
            self.opening.extend(step);
            match self.own.first_mut() {
                Some(own) if !is_for_each => own.extend(added),
                _ => self.closing.extend(added),
            }
        }
    }

    fn steps(self) -> Steps {
        let steps = [self.before, self.own, self.after].concat().into_iter().filter(|step| !step.is_empty());
        steps.map(|step| [self.opening.clone(), step, self.closing.clone()].concat()).collect()
    }
}

fn fill(templates: &[Text], bindings: &Bindings, filters: &mut Filters) -> Result<Steps, String> {
    let mut steps = Vec::new();
    for templates in templates.split(|word| *word == "&&") {
        if let (["{JSON:fields}"], [(_, json)]) = (templates, &bindings[..]) {
            steps.extend(values::fields(json, filters)?);
            continue;
        }
        let words: Result<Vec<_>, _> =
            templates.iter().map(|word| fill_word(word, bindings, filters)).collect();
        steps.push(words?.concat());
    }
    Ok(steps)
}

/// One word as a rule; none for an optional name that was left out, and several for one that repeats.
fn fill_word(template: &str, bindings: &Bindings, filters: &mut Filters) -> Result<Vec<Word>, String> {
    let mut words = vec![Word::own("")];
    let mut done = 0;
    for found in PLACEHOLDER.captures_iter(template) {
        let (place, filter) = (found.get_match(), found.get(2).map(|filter| filter.as_str()));
        let Some(start) = words.pop() else { break };
        for (_, given) in bindings.iter().filter(|(name, _)| *name == &found[1]) {
            let value = filter.map_or(Ok(given.text.clone()), |filter| filters.apply(filter, &given.text))?;
            let text = [&start.text, &template[done..place.start()], &value].concat();
            words.push(Word { text, ..given.clone() });
        }
        done = place.end();
    }
    words.iter_mut().for_each(|word| word.text += &template[done..]);
    Ok(words)
}

impl Meaning {
    fn outside(&self) -> Option<Text> {
        if let Meaning::Outside(field) = self { Some(field) } else { None }
    }
}
