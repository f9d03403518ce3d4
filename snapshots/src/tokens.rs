//! Token counts. Budgets are in `o200k_base` tokens.

use std::{
    collections::{HashMap, HashSet},
    sync::{Mutex, PoisonError},
};

use once_cell::sync::Lazy;
use tiktoken_rs::CoreBPE;

/// Merging is quadratic in the length of an unbroken run, so longer text is counted in parts.
const PART_BYTES: usize = 4096;
const REMEMBERED_LINES: usize = 4096;

/// Loads the vocabulary, which takes about 0.2 s, so that the first count need not.
pub fn preload() {
    tiktoken_rs::o200k_base_singleton();
}

/// The `o200k_base` tokens in `text`.
pub fn count(text: &str) -> usize {
    count_with(tiktoken_rs::o200k_base_singleton(), text)
}

/// Like [`count`], for a line that the next reading of its page is likely to have too.
pub(crate) fn count_line(line: &str) -> usize {
    static COUNTED: Lazy<Mutex<HashMap<Box<str>, usize>>> = Lazy::new(Mutex::default);
    let counted = || COUNTED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&known) = counted().get(line) {
        return known;
    }
    let tokens = count(line);
    let mut counted = counted();
    if counted.len() == REMEMBERED_LINES {
        counted.clear();
    }
    counted.insert(line.into(), tokens);
    tokens
}

/// The `cl100k_base` tokens in `text`.
pub fn count_cl100k(text: &str) -> usize {
    count_with(tiktoken_rs::cl100k_base_singleton(), text)
}

/// Whether `text` is within `budget`. A token is at least one byte, so short text needs no vocabulary.
pub fn fits(text: &str, budget: usize) -> bool {
    text.len() <= budget || (text.len() <= budget.saturating_mul(16) && count(text) <= budget)
}

/// The longest start of `text` that is within `budget`, give or take a few tokens.
pub fn head(text: &str, budget: usize) -> &str {
    let mut part = prefix(text, budget.saturating_mul(8));
    while !fits(part, budget) {
        let share = budget as f64 / count(part) as f64;
        part = prefix(part, (part.len() as f64 * share.min(0.98)) as usize);
    }
    part
}

fn count_with(vocabulary: &CoreBPE, mut text: &str) -> usize {
    let mut total = 0;
    while !text.is_empty() {
        let mut part = prefix(text, PART_BYTES);
        if part.len() < text.len() {
            // No token spans the end of a line, so cutting there leaves the count exact.
            part = part.rfind('\n').map_or(part, |end| &part[..=end]);
        }
        total += vocabulary.count(part, &HashSet::new()).unwrap_or(part.len());
        text = &text[part.len()..];
    }
    total
}

fn prefix(text: &str, bytes: usize) -> &str {
    let end = (0..=bytes.min(text.len())).rev().find(|&at| text.is_char_boundary(at));
    &text[..end.unwrap_or(0)]
}
