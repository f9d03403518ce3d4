//! YAML as a tree that knows its places.

use std::{borrow::Cow, collections::HashMap};

use saphyr_parser::{Event, Parser, ScalarStyle, Span};

use crate::{
    formats::data::Node,
    scanner::Broken,
    scanner::quoting::{Quoted, Sharing, Style},
};

const DEEPEST_NESTING: usize = 200;

/// The documents of `text`, as a list.
pub(crate) fn parse(text: &str) -> Result<Node<'_>, Broken> {
    // The parser counts characters.
    let offsets: Vec<_> = text.char_indices().map(|(at, _)| at).collect();
    let offset = |index: usize| offsets.get(index).copied().unwrap_or(text.len());
    let mut events = Vec::new();
    for event in Parser::new_from_str(text) {
        events.push(
            event
                .map_err(|error| Broken { at: offset(error.marker().index()), cause: error.info().into() })?,
        );
    }
    let mut reader = Reader { text, offset: &offset, events: events.into_iter(), anchors: HashMap::new() };
    reader.items(0, false).map(Node::List)
}

struct Reader<'a, 'b> {
    text: &'a str,
    offset: &'b dyn Fn(usize) -> usize,
    events: std::vec::IntoIter<(Event<'a>, Span)>,
    anchors: HashMap<usize, Cow<'a, str>>,
}

impl<'a> Reader<'a, '_> {
    /// The nodes up to the end of the current collection.
    fn items(&mut self, depth: usize, in_flow: bool) -> Result<Vec<Node<'a>>, Broken> {
        let mut items = Vec::new();
        while let Some((event, span)) = self.events.next() {
            let start = (self.offset)(span.start.index());
            let span = start..(self.offset)(span.end.index()).max(start);
            let opens_flow = in_flow || self.text[start..].starts_with(['[', '{']);
            match event {
                _ if depth > DEEPEST_NESTING => {
                    return Err(Broken { at: start, cause: "it is nested too deeply".into() });
                }
                Event::SequenceEnd | Event::MappingEnd => break,
                Event::SequenceStart(..) => items.push(Node::List(self.items(depth + 1, opens_flow)?)),
                Event::MappingStart(..) => items.push(pair_up(self.items(depth + 1, opens_flow)?)),
                Event::Scalar(value, style, anchor, _) => {
                    let style = match style {
                        ScalarStyle::Plain => Style::YamlPlain { in_flow },
                        ScalarStyle::SingleQuoted => Style::YamlSingle,
                        ScalarStyle::DoubleQuoted => Style::String,
                        ScalarStyle::Literal | ScalarStyle::Folded => Style::Verbatim,
                    };
                    let has_header =
                        style == Style::Verbatim && self.text[span.clone()].starts_with(['|', '>']);
                    let header =
                        self.text[span.clone()].find('\n').filter(|_| has_header).map_or(0, |end| end + 1);
                    let span = span.start + header..span.end;
                    let mut scalar = Quoted::new(value, self.text, span, style);
                    if anchor > 0 {
                        scalar.sharing = Sharing::Anchored;
                        self.anchors.insert(anchor, scalar.text.clone());
                    }
                    items.push(Node::Text(scalar));
                }
                // An anchored collection is scanned where it is written. A scalar means what its key says.
                Event::Alias(anchor) => {
                    let value = self.anchors.get(&anchor).filter(|value| value.len() < 4096).cloned();
                    let alias = Quoted::new(value.unwrap_or_default(), self.text, span, Style::Verbatim);
                    items.push(Node::Text(Quoted { sharing: Sharing::Anchored, ..alias }));
                }
                _ => {}
            }
        }
        Ok(items)
    }
}

fn pair_up(items: Vec<Node>) -> Node {
    let (mut items, mut fields) = (items.into_iter(), Vec::new());
    while let (Some(key), Some(value)) = (items.next(), items.next()) {
        fields.push((key.text().unwrap_or_default().to_owned(), value));
    }
    Node::Map(fields)
}
