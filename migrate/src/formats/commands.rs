//! Targets in eref's own command text.

use std::{collections::HashSet, ops::Range, ptr};

use eref_adapters::command::{
    call::Call,
    split::{self, Statement, Word},
};

use crate::{
    scanner::quoting::{Quoted, Style},
    scanner::{Broken, Scanner, Standing},
};

pub(crate) const SURPLUS: &str = "more words follow it; if they are part of its name, put it in quotes";

/// Scans text in which everything is a step.
pub(crate) fn scan(scanner: &mut Scanner, text: &str) -> Result<(), Broken> {
    for statement in split::split(text) {
        if let Some(opener) = statement.unclosed {
            return Err(Broken { at: statement.start, cause: format!("a {opener} is never closed") });
        }
        if !scan_statement(scanner, text, &statement, Standing::Locked(SURPLUS)) {
            scanner.step(statement.start, Ok(statement.words), Vec::new());
        }
    }
    Ok(())
}

/// Scans the steps among other lines, and returns where they are.
pub(crate) fn scan_loosely(scanner: &mut Scanner, text: &str) -> Vec<Range<usize>> {
    let mut statements = split::split(text);
    // Prose need not close its quotes, and must not hide the lines after it.
    if let Some(open) = statements.pop_if(|last| last.unclosed.is_some()) {
        let mut at = open.start;
        for line in text[open.start..].split_inclusive('\n') {
            statements.extend(split::split(line).into_iter().map(|statement| moved(statement, at)));
            at += line.len();
        }
    }
    statements.retain(|statement| scan_statement(scanner, text, statement, Standing::Doubtful(SURPLUS)));
    statements
        .iter()
        .filter_map(|statement| Some(statement.start..statement.words.last()?.span.end))
        .collect()
}

fn moved(mut statement: Statement, by: usize) -> Statement {
    statement.start += by;
    statement.words.iter_mut().for_each(|word| word.span = word.span.start + by..word.span.end + by);
    statement
}

/// Scans `text` as what follows the name of `command`.
pub(crate) fn scan_arguments(scanner: &mut Scanner, command: &str, text: &str) {
    if let Some(mut statement) = split::split(text).into_iter().next() {
        statement.words.insert(0, Word::verbatim(command));
        scan_statement(scanner, text, &statement, Standing::Doubtful(SURPLUS));
    }
}

fn scan_statement(scanner: &mut Scanner, text: &str, statement: &Statement, if_surplus: Standing) -> bool {
    let quoted = |word: &Word| Quoted::new(word.text.clone(), text, word.span.clone(), Style::StepWord);
    scan_words(scanner, &statement.words, &quoted, Standing::Certain, if_surplus)
}

/// Scans one step, if `words` are one. `quoted` says how the text spells each word.
pub(crate) fn scan_words<'a>(
    scanner: &mut Scanner,
    words: &[Word],
    quoted: &dyn Fn(&Word) -> Quoted<'a>,
    standing: Standing,
    if_surplus: Standing,
) -> bool {
    let Some(call) = Call::sort(words) else { return false };
    // The gateway's command line names the element last: `upload FILE --ref e12`.
    let is_foreign_ref = |word: &Word| {
        call.command().get_name() == "upload" && matches!(word.text.as_str(), "--ref" | "--input-ref")
    };
    let foreign: Vec<_> =
        words.windows(2).filter(|pair| is_foreign_ref(&pair[0])).map(|pair| (&pair[1], 0)).collect();
    // An unknown flag's value looks like one word too many.
    let has_surplus =
        call.has_surplus() && call.flags.iter().all(|flag| flag.declared.is_some() || flag.is_for_shell());
    let standing = if has_surplus && standing == Standing::Certain { if_surplus } else { standing };
    let targets = if foreign.is_empty() { call.targets() } else { foreign };
    let sites =
        targets.into_iter().map(|(word, from)| scanner.target(&quoted(word), from, standing)).collect();
    if !matches!(standing, Standing::Doubtful(_)) {
        let for_shell = call.flags.iter().filter(|flag| flag.is_for_shell());
        let for_shell = for_shell.flat_map(|flag| [Some(flag.word), flag.value]).flatten();
        let for_shell: HashSet<_> = for_shell.map(ptr::from_ref).collect();
        let own = words.iter().filter(|&word| !for_shell.contains(&ptr::from_ref(word))).cloned().collect();
        scanner.step(words[0].span.start, Ok(own), sites);
    }
    true
}
