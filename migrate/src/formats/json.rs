//! JSON, JSON5 and JSON Lines as a tree that knows its places.

use jsonc_parser::{ParseOptions, ast::Value, common::Ranged};

use crate::{
    formats::data::Node,
    scanner::quoting::{Quoted, Style},
    scanner::{Broken, offset_in},
};

pub(crate) fn parse(text: &str) -> Result<Node<'_>, Broken> {
    parse_part(text, text)
}

pub(crate) fn parse_lines(text: &str) -> Result<Node<'_>, Broken> {
    text.lines().map(|line| parse_part(text, line)).collect::<Result<_, _>>().map(Node::List)
}

fn parse_part<'a>(text: &'a str, part: &'a str) -> Result<Node<'a>, Broken> {
    let start = offset_in(text, part);
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    match jsonc_parser::parse_to_ast(part, &Default::default(), &options) {
        Ok(parsed) => Ok(parsed.value.map_or(Node::List(Vec::new()), |root| node(text, start, root))),
        Err(error) => {
            Err(Broken { at: start + error.range().start, cause: error.kind().to_string().to_lowercase() })
        }
    }
}

fn node<'a>(text: &'a str, start: usize, value: Value<'a>) -> Node<'a> {
    let span = start + value.start()..start + value.end();
    match value {
        Value::StringLit(string) => Node::Text(Quoted::new(string.value, text, span, Style::String)),
        Value::Array(array) => {
            Node::List(array.elements.into_iter().map(|item| node(text, start, item)).collect())
        }
        Value::Object(object) => {
            let fields = object.properties.into_iter();
            Node::Map(
                fields.map(|field| (field.name.into_string(), node(text, start, field.value))).collect(),
            )
        }
        _ => Node::Text(Quoted::slice(text, &text[span])),
    }
}
