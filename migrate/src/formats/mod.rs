//! The kinds of text that hold steps. Each may hold another, as Markdown holds YAML and YAML a shell line.

pub(crate) mod calls;
pub(crate) mod commands;
pub(crate) mod data;
pub(crate) mod json;
pub(crate) mod markdown;
pub(crate) mod shell;
pub(crate) mod shell_words;
pub(crate) mod snippet;
pub(crate) mod yaml;

use eref_browser::{Result, Target};

use crate::{
    Kind,
    scanner::{Broken, Scanner, not_valid, without_lone_returns},
};

/// `plan` has the new target for each site, in the order found.
pub(crate) fn scan(kind: Kind, original: &str, plan: Vec<Option<Target>>) -> Result<Scanner> {
    let (text, mut scanner) = (&*without_lone_returns(original), Scanner::with_plan(plan));
    let (format, scanned) = match kind {
        Kind::Json => {
            ("JSON", either(text, json::parse, json::parse_lines).map(|root| data::scan(&mut scanner, &root)))
        }
        Kind::JsonLines => (
            "JSON Lines",
            either(text, json::parse_lines, json::parse).map(|root| data::scan(&mut scanner, &root)),
        ),
        Kind::Yaml => ("YAML", yaml::parse(text).map(|root| data::scan(&mut scanner, &root))),
        Kind::Shell => ("shell", shell::scan(&mut scanner, text)),
        Kind::Commands => ("steps", commands::scan(&mut scanner, text)),
        Kind::Markdown => {
            markdown::scan(&mut scanner, text);
            return Ok(scanner);
        }
        Kind::Notes => {
            snippet::scan(&mut scanner, text);
            return Ok(scanner);
        }
    };
    scanned.map(|()| scanner).map_err(|broken| not_valid(format, text, &broken))
}

/// JSON and JSON Lines often bear each other's name. An error is the first parser's.
fn either<'a, T>(text: &'a str, first: Parse<'a, T>, second: Parse<'a, T>) -> Result<T, Broken> {
    first(text).or_else(|broken| second(text).or(Err(broken)))
}

type Parse<'a, T> = fn(&'a str) -> Result<T, Broken>;
