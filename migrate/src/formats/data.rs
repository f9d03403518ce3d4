//! Targets in a tree of JSON or YAML. Keys say which strings are steps or targets; the rest are values.

use std::slice;

use eref_adapters::command::{
    call::{find_command, takes_target},
    split::Word,
};

use eref_browser::Target;

use crate::{
    formats::calls,
    formats::commands,
    formats::snippet,
    scanner::quoting::Quoted,
    scanner::{Scanner, Standing},
};

const STEP_KEYS: &str = "command commands cmd run script step steps actions workflow args argv arguments";
/// Whatever these hold is entered or shown, however much it looks like a step.
const VALUE_KEYS: &str = "text value values promptText body description";
pub(crate) const REF_KEYS: [&str; 6] = ["ref", "startRef", "endRef", "inputRef", "start_ref", "end_ref"];
/// These name an element only in a browser call.
pub(crate) const CALL_TARGET_KEYS: [&str; 3] = ["target", "onto", "element"];
/// A call's action also governs the fields under these.
pub(crate) const CALL_PARTS: [&str; 8] =
    ["request", "args", "arguments", "params", "parameters", "input", "with", "fields"];

pub(crate) enum Node<'a> {
    Text(Quoted<'a>),
    List(Vec<Node<'a>>),
    Map(Vec<(String, Node<'a>)>),
}

impl Node<'_> {
    pub fn text(&self) -> Option<&str> {
        if let Node::Text(quoted) = self { Some(&quoted.text) } else { None }
    }
}

#[derive(Clone, Copy, Default)]
struct Context<'a> {
    /// Strings here are steps.
    holds_steps: bool,
    /// The browser action that fields here belong to.
    action: Option<&'a str>,
}

pub(crate) fn scan(scanner: &mut Scanner, root: &Node) {
    walk(scanner, root, Context { holds_steps: true, action: None });
}

fn walk<'a>(scanner: &mut Scanner, node: &'a Node, context: Context<'a>) {
    match node {
        Node::Text(quoted) if context.holds_steps => scanner.enter(quoted, snippet::scan),
        Node::Text(_) => {}
        Node::List(items) if context.holds_steps && is_one_step(items) => scan_words(scanner, None, items),
        Node::List(items) => items.iter().for_each(|item| walk(scanner, item, context)),
        Node::Map(fields) => walk_map(scanner, fields, context),
    }
}

fn walk_map<'a>(scanner: &mut Scanner, fields: &'a [(String, Node)], context: Context<'a>) {
    let action = calls::action(fields).or(context.action);
    let mut sites = Vec::new();
    for (key, value) in fields {
        let is_in = |keys: &str| keys.split(' ').any(|known| known == key);
        let is_ref = REF_KEYS.contains(&key.as_str());
        match value {
            Node::Text(quoted)
                if is_ref || (action.is_some() && CALL_TARGET_KEYS.contains(&key.as_str())) =>
            {
                let standing = if action.is_some() { Standing::Certain } else { Standing::Keyed };
                sites.push((key.as_str(), scanner.target(quoted, 0, standing)));
            }
            _ if is_in(VALUE_KEYS) => {}
            // A call's `script` is JavaScript.
            Node::Text(_) if action.is_some() && matches!(key.as_str(), "script" | "command") => {}
            _ if context.holds_steps && action.is_none() && is_keyed_step(key, value, fields.len()) => {
                scan_keyed_step(scanner, key, value);
            }
            _ => {
                let action = action.filter(|_| CALL_PARTS.contains(&key.as_str()));
                let is_encoded_call = value.text().is_some_and(|text| text.starts_with('{'));
                let holds_steps = is_in(STEP_KEYS) && (action.is_none() || is_encoded_call);
                walk(scanner, value, Context { holds_steps, action });
            }
        }
    }
    if let Some(action) = action {
        calls::note_step(scanner, action, fields, &sites);
        // The gateway's tool and playwright-mcp write `e12`, where eref's tools are taught `@e12`.
        let mut own = sites.iter().filter_map(|(_, site)| *site);
        if let Some(first) =
            own.find(|&site| matches!(scanner.sites[site].target, Target::Ref { bare: true, .. }))
        {
            scanner.disown(first);
        }
    }
}

/// `["click", "button-提交"]` is the words of one step, and `["back", "click button-提交"]` two steps.
fn is_one_step(items: &[Node]) -> bool {
    let Some(words) = items.iter().map(Node::text).collect::<Option<Vec<_>>>() else { return false };
    let takes_values =
        |name| find_command(name).is_some_and(|it| it.get_positionals().count() > 0 || it.has_subcommands());
    let is_step = |text: &str| text.split_once(' ').is_some_and(|(name, _)| find_command(name).is_some());
    matches!(words[..], [first, second, ..] if (first == "eref" || takes_values(first)) && !is_step(second))
}

/// `click: button-提交`. Since `type` and `text` are everyday keys too, they count only when alone.
fn is_keyed_step(key: &str, value: &Node, siblings: usize) -> bool {
    find_command(key).is_some_and(|command| {
        let has_second_value = command.get_positionals().nth(1).is_some();
        let is_complete = !has_second_value || value.text().is_none_or(|text| text.contains(' '));
        let names_element = command.get_positionals().any(takes_target) && key != "type";
        (siblings == 1 && (is_complete || key != "type")) || names_element
    })
}

fn scan_keyed_step<'a>(scanner: &mut Scanner, key: &'a str, value: &'a Node) {
    let places = find_command(key).map_or(0, |command| command.get_positionals().count());
    match value {
        Node::Map(_) => walk(scanner, value, Context { holds_steps: false, action: Some(key) }),
        Node::List(items) => scan_words(scanner, Some(key), items),
        Node::Text(quoted) if matches!(&*quoted.text, "" | "~" | "null" | "true") => {
            scanner.step(quoted.at, Ok(vec![Word::verbatim(key)]), Vec::new());
        }
        Node::Text(quoted) if places == 1 && !quoted.text.contains(" --") => {
            scan_words(scanner, Some(key), slice::from_ref(value));
        }
        Node::Text(quoted) => {
            scanner.enter(quoted, |scanner, text| commands::scan_arguments(scanner, key, text))
        }
    }
}

fn scan_words(scanner: &mut Scanner, command: Option<&str>, items: &[Node]) {
    let scalars = items.iter().map(|item| if let Node::Text(quoted) = item { Some(quoted) } else { None });
    let Some(scalars) = scalars.collect::<Option<Vec<_>>>().filter(|scalars| !scalars.is_empty()) else {
        return;
    };
    let word = |text: &str, at: usize| Word { span: at..at, ..Word::verbatim(text) };
    let command = command.map(|name| word(name, scalars[0].at));
    let words: Vec<_> = command.into_iter().chain(scalars.iter().map(|it| word(&it.text, it.at))).collect();
    let quoted = |word: &Word| {
        scalars[scalars.partition_point(|it| it.at < word.span.start).min(scalars.len() - 1)].clone()
    };
    commands::scan_words(scanner, &words, &quoted, Standing::Certain, Standing::Doubtful(commands::SURPLUS));
}
