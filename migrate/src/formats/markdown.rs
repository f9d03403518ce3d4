//! Targets in Markdown's front matter, code blocks and inline code. Prose is never scanned.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::{
    formats::data,
    formats::snippet,
    formats::yaml,
    scanner::quoting::{Quoted, Style},
    scanner::{Scanner, Standing},
};

/// The languages of code blocks that may hold steps or JSON.
const SNIPPETS: &str = "text txt plain plaintext eref browser sh bash zsh shell console shell-session terminal \
    json json5 jsonc jsonl ndjson";
const CLICK_WORDS: [&str; 4] = ["click", "click on", "点击", "单击"];

pub(crate) fn scan(scanner: &mut Scanner, text: &str) {
    let (front, body) = split_front_matter(text);
    scanner.enter(&Quoted::slice(text, front), scan_yaml);
    scanner.enter(&Quoted::slice(text, body), scan_body);
}

pub(crate) fn split_front_matter(text: &str) -> (&str, &str) {
    let mut lines = text.split_inclusive('\n');
    let start = lines.next().filter(|line| line.trim_end() == "---").map(str::len);
    let mut end = start.unwrap_or(0);
    for line in lines.take_while(|_| start.is_some()) {
        if matches!(line.trim_end(), "---" | "...") {
            return (&text[start.unwrap_or(0)..end], &text[end + line.len()..]);
        }
        end += line.len();
    }
    text.split_at(0)
}

/// Examples and front matter are often not quite YAML, which is no reason to skip the file.
fn scan_yaml(scanner: &mut Scanner, text: &str) {
    match yaml::parse(text) {
        Ok(root) => data::scan(scanner, &root),
        Err(_) => snippet::scan_code(scanner, text),
    }
}

fn scan_body(scanner: &mut Scanner, text: &str) {
    let mut events = Parser::new(text).into_offset_iter();
    while let Some((event, span)) = events.next() {
        match event {
            Event::Start(Tag::CodeBlock(kind)) => {
                let (mut code, mut place) = (String::new(), None);
                for (event, part) in
                    events.by_ref().take_while(|(event, _)| *event != Event::End(TagEnd::CodeBlock))
                {
                    if let Event::Text(line) = event {
                        code.push_str(&line);
                        place.get_or_insert(part.clone()).end = part.end;
                    }
                }
                if let Some(place) = place {
                    scanner.enter(&Quoted::new(code, text, place, Style::Verbatim), block_scanner(&kind));
                }
            }
            Event::Code(code) => {
                let fence = text[span.clone()].bytes().take_while(|&byte| byte == b'`').count();
                let quoted = Quoted::new(&*code, text, span.start + fence..span.end - fence, Style::Verbatim);
                scan_inline(scanner, &quoted, &text[..span.start]);
            }
            _ => {}
        }
    }
}

fn block_scanner(kind: &CodeBlockKind) -> fn(&mut Scanner, &str) {
    match language(kind).as_str() {
        "yaml" | "yml" => scan_yaml,
        "diff" | "patch" => |_, _| {},
        language if is_snippet(language) => snippet::scan,
        _ => snippet::scan_code,
    }
}

/// In lower case, and empty if the block names none.
pub(crate) fn language(kind: &CodeBlockKind) -> String {
    let CodeBlockKind::Fenced(info) = kind else { return String::new() };
    info.split([' ', ',', '{']).next().unwrap_or_default().to_ascii_lowercase()
}

pub(crate) fn is_snippet(language: &str) -> bool {
    language.is_empty() || SNIPPETS.split(' ').any(|known| known == language)
}

fn scan_inline(scanner: &mut Scanner, code: &Quoted, before: &str) {
    let before = before.trim_end().as_bytes();
    let follows = |word: &str| {
        before
            .len()
            .checked_sub(word.len())
            .is_some_and(|at| before[at..].eq_ignore_ascii_case(word.as_bytes()))
    };
    let standing = if CLICK_WORDS.into_iter().any(follows) { Standing::Keyed } else { Standing::Mentioned };
    if scanner.target(code, 0, standing).is_none() {
        let first = scanner.steps.len();
        scanner.enter(code, snippet::scan);
        scanner.steps[first..].iter_mut().for_each(|step| step.is_inline = true);
    }
}
