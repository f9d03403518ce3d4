//! Finding elements by role and name, and narrowing them to a row or section.

use std::ops::Range;

use crate::{Flags, Identity, Page, roles, rows::Reach, text};

impl Page {
    /// The elements that `role[name]` can mean: exact matches if there are any, else loose ones.
    pub fn with_name(&self, role: &str, name: &str, within: Option<&str>) -> Vec<usize> {
        let candidates: Vec<usize> = self.all().filter(|&at| self.has_role(at, role)).collect();
        let name = text::clean(name);
        for exactly in [true, false] {
            let named = candidates.iter().copied().filter(|&at| self.has_name(at, &name, exactly)).collect();
            let found = self.narrow(named, within);
            if !found.is_empty() {
                return found;
            }
        }
        Vec::new()
    }

    /// Controls that a target which matched nothing may have been meant for.
    pub fn near_misses(&self, name: &str) -> Vec<usize> {
        let asked = text::fold_case(&name.replace('-', " "));
        let resembles = |&at: &usize| {
            let name = text::fold_case(&self.nodes[at].name);
            !asked.is_empty()
                && !name.is_empty()
                && (name.contains(&asked) || (name.len() > 3 && asked.contains(&name)))
        };
        self.controls(self.all()).filter(resembles).collect()
    }

    fn has_role(&self, at: usize, role: &str) -> bool {
        let node = &self.nodes[at];
        roles::answers_to(role, &node.role, &node.details().aria, node.is(Flags::TAKES_TEXT))
    }

    fn has_name(&self, at: usize, asked: &str, exactly: bool) -> bool {
        let node = &self.nodes[at];
        let asked = if node.is(Flags::GUESSED) { asked.strip_prefix('?').unwrap_or(asked) } else { asked };
        // The reader takes these marks off a field's label, but a stored target may have them.
        let unmarked = asked.trim_matches([' ', '*', '＊', ':', '：']);
        let asked = if node.is_field() && !exactly && !unmarked.is_empty() { unmarked } else { asked };
        let equal = |name: &str| name == asked || (!exactly && text::loosely_equal(asked, name));
        if node.name.is_empty() && !node.is_control() {
            return equal(&self.text_of(self.subtree(at)));
        }
        equal(&node.name) || (asked.contains('…') && equal(self.short_name(at)))
    }

    /// Those of `candidates` whose row or section has the text. The closest kind of match wins, so
    /// "Alder" means the row named so, not "Alder copy" too.
    pub fn narrow(&self, mut candidates: Vec<usize>, within: Option<&str>) -> Vec<usize> {
        let Some(within) = within else { return candidates };
        let wanted = text::clean(within.trim_end_matches('…')).to_lowercase();
        let closeness: Vec<_> = candidates.iter().map(|&at| self.closeness(at, &wanted)).collect();
        let best = closeness.iter().flatten().min().copied();
        let mut closeness = closeness.into_iter();
        candidates.retain(|_| closeness.next().flatten().is_some_and(|this| Some(this) == best));
        candidates
    }

    /// 0 if a text of the element's row is `wanted`, 1 if a heading is, 2 and 3 if they only contain it.
    fn closeness(&self, at: usize, wanted: &str) -> Option<u8> {
        let row = self.surroundings(at);
        let pieces = row.clone().filter(|&piece| !self.said(piece).is_empty()).map(|piece| self.said(piece));
        let pieces: Vec<String> = pieces.map(str::to_lowercase).collect();
        let sections = self.section_texts(at);
        let is_wanted = |text: &String| text::loosely_equal(wanted, text);
        let whole = [
            self.text_of(row.clone()),
            self.join(row.filter(|&n| self.nodes[n].is_text() && self.owner(n).is_none())),
        ];
        let tests = [
            pieces.iter().any(is_wanted),
            sections.iter().any(is_wanted),
            pieces.iter().chain(&whole).any(|text| has_words(&text.to_lowercase(), wanted)),
            sections.iter().any(|text| has_words(text, wanted)),
        ];
        tests.iter().position(|&passed| passed).map(|rank| rank as u8)
    }

    /// The element's row; without one, the nearest box around it that has text of its own.
    fn surroundings(&self, at: usize) -> Range<usize> {
        let has_text =
            |&up: &usize| self.pieces(at, self.subtree(up)).any(|piece| !self.nodes[piece].is(Flags::LABEL));
        match self.row(at).and_then(|reach| self.within_reach(at, reach)) {
            Some((_, row)) => row,
            None => match self.ancestors(at).take_while(|&up| !self.is_top(up)).find(has_text) {
                // A box of rows has the other rows' text too.
                Some(up) if !self.children(up).any(|child| self.is_other_row(child, at)) => self.subtree(up),
                _ => self.subtree(at),
            },
        }
    }

    fn is_other_row(&self, node: usize, at: usize) -> bool {
        let is_row = self.nodes[node].is_item()
            || (self.nodes[node].is(Flags::REPEATED) && self.controls(self.subtree(node)).next().is_some());
        is_row && !self.subtree(node).contains(&at)
    }

    fn section_texts(&self, at: usize) -> Vec<String> {
        let headings = self.headings_over(at).map(|heading| self.text_of(self.subtree(heading)));
        let parts = self.named_parts_around(at).map(|part| self.nodes[part].name.clone());
        let outer_items = self.ancestors(at).filter(|&up| self.nodes[up].is_item()).filter_map(|item| {
            let first = self.pieces(at, item..at).next()?;
            (self.ancestors(first).find(|&up| self.nodes[up].is_item()) == Some(item))
                .then(|| self.said(first).into())
        });
        headings.chain(parts).chain(outer_items).map(|text| text.to_lowercase()).collect()
    }

    /// The `--in` text and the `#N` that make `role[name]` mean this element and no other.
    pub fn qualifiers(&self, at: usize) -> (Option<String>, Option<usize>) {
        let (role, name) = (&self.nodes[at].role, &self.nodes[at].name);
        let namesakes = self.with_name(role, name, None);
        if namesakes.len() < 2 {
            return (None, None);
        }
        let row = self.row(at).filter(|reach| *reach != Reach::Around(0)).map(|_| Identity::of(self, at));
        let row_text = row.and_then(|identity| identity.row_text().map(str::to_owned));
        let heading = self.headings_over(at).next().map(|heading| self.text_of(self.subtree(heading)));
        let tells = |text: &String| self.narrow(namesakes.clone(), Some(text)) == [at];
        match row_text.into_iter().chain(heading).find(tells) {
            Some(text) => (Some(text), None),
            None => (None, namesakes.iter().position(|&twin| twin == at).map(|index| index + 1)),
        }
    }
}

/// Whether `words` stands in `text` without cutting a word or number: "Record 2" is not in "Record 25".
fn has_words(text: &str, words: &str) -> bool {
    let joins = |a: Option<char>, b: Option<char>| {
        [a, b].iter().all(|c| c.is_some_and(|c| c.is_ascii_alphanumeric()))
    };
    !words.is_empty()
        && text.match_indices(words).any(|(start, _)| {
            !joins(text[..start].chars().next_back(), words.chars().next())
                && !joins(words.chars().next_back(), text[start + words.len()..].chars().next())
        })
}
