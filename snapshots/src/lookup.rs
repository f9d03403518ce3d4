//! Finding elements by role and name, and narrowing them to a row or section.

use std::ops::Range;

use crate::{
    Flags, Key, Page, figures,
    names::{self, Match, has_words},
    roles, text,
};

/// How alike two names must be, from 0 to 1, for one to be offered in place of the other.
const LIKENESS: f64 = 0.6;
/// A button that is this many times as wide as it is high is a row.
const ROW_SHAPE: i32 = 8;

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
        if let Some(unquoted) = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            return self.with_name(role, unquoted.trim_matches('"'), within);
        }
        if !name.contains(char::is_alphanumeric) {
            return Vec::new();
        }
        // A fold lists names without their roles.
        let candidates = if role == "clickable" { self.controls(self.all()).collect() } else { candidates };
        let is_undecorated = |&at: &usize| {
            self.has_name(at, &name, false) || names::compare(&name, &self.nodes[at].name).is_some()
        };
        let found = self.narrow(candidates.iter().copied().filter(is_undecorated).collect(), within);
        if !found.is_empty() {
            return found;
        }
        let has_badge = |&at: &usize| matches!(&*self.nodes[at].role, "link" | "tab" | "menuitem");
        let is_named = |&at: &usize| text::loosely_equal(&name, without_badge(&self.nodes[at].name));
        // A dropdown's name can be a tooltip, while a person knows it by its caption.
        let shows_name = |&at: &usize| {
            self.nodes[at].role == "combobox" && text::loosely_equal(&name, self.nodes[at].value())
        };
        let fits = |at: &usize| (has_badge(at) && is_named(at) && self.ends_in_badge(*at)) || shows_name(at);
        self.narrow(candidates.into_iter().filter(fits).collect(), within)
    }

    /// The one element that a person would call so, where none has that name: by the caption that it shows, the
    /// first cell of its row, whole words of a field's or a tab's label, or the heading of a box with that one field.
    /// A part of a button's name never serves. Only those in `part` are asked.
    pub fn as_a_person_says(
        &self,
        (role, name): (&str, &str),
        within: Option<&str>,
        part: Range<usize>,
    ) -> Option<usize> {
        let name = text::clean(name);
        let is_name = |words: &str| names::compare(&name, words).is_some();
        let has_role = |&at: &usize| role == "clickable" || self.has_role(at, role);
        let shows_it = |at: usize| !self.nodes[at].holds_value() && is_name(&self.text_of(self.subtree(at)));
        let starts_with_it = |at: usize| {
            let mut texts = self.subtree(at).filter(|&inner| self.nodes[inner].is_text());
            let first = texts.next().map(|first| self.nodes[first].words());
            // The rest must stand apart, as a cell or a badge does, and not go on with the same words.
            let is_apart = |next: usize| !self.continues_line(next) || self.nodes[next].is_restless();
            (self.nodes[at].role != "button"
                || texts.clone().next().is_some_and(|next| self.is_beside(next, at)))
                && first.is_some_and(is_name)
                && texts.next().is_some_and(is_apart)
        };
        let is_labelled_so = |at: usize| {
            let node = &self.nodes[at];
            // Where no spaces part the words, a single character may be a piece of any of them.
            (node.holds_value() || node.role == "tab")
                && name.chars().nth(1).is_some()
                && has_words(&node.name.to_lowercase(), &name.to_lowercase())
        };
        let stands_under_it = |at: usize| {
            let says = |&other: &usize| self.nodes[other].is_text() || self.nodes[other].is_control();
            let is_title = |text: usize| self.is_in_heading(text) && self.owner(text).is_none();
            self.nodes[at].holds_value()
                && (0..at).rfind(says).is_some_and(|text| is_title(text) && is_name(&self.nodes[text].name))
                && self.ancestors(at).any(|up| {
                    let mut fields =
                        self.controls(self.subtree(up)).filter(|&it| self.nodes[it].holds_value());
                    self.subtree(up).any(is_title) && fields.nth(1).is_none()
                })
        };
        let ways: [&dyn Fn(usize) -> bool; 4] =
            [&shows_it, &starts_with_it, &is_labelled_so, &stands_under_it];
        let found = ways.into_iter().map(|answers| {
            self.narrow(
                self.controls(part.clone()).filter(has_role).filter(|&at| answers(at)).collect(),
                within,
            )
        });
        let found =
            found.take_while(|_| name.contains(char::is_alphanumeric)).find(|found| !found.is_empty())?;
        (found.len() == 1).then(|| found[0])
    }

    pub fn dialog_around(&self, at: usize) -> Option<Key> {
        self.ancestors(at).find(|&up| self.node(up).is_dialog()).map(|dialog| self.key(dialog))
    }

    /// The dialogs, menus and popovers that have come over the page since `before`. A notice is none.
    pub fn layers_since(&self, before: &Page) -> Vec<Key> {
        let is_new = |at: usize| before.index_of(self.key(at)).is_none();
        let new_controls = self.controls(self.all()).filter(|&at| is_new(at)).count();
        let is_layer = |&at: &usize| {
            let node = self.node(at);
            let is_notice = |near: usize| matches!(&*self.node(near).role, "alert" | "status");
            let has_list =
                || self.subtree(at).any(|it| matches!(&*self.node(it).role, "list" | "menu" | "listbox"));
            // The rows of a long list are often placed too, but hold no list themselves.
            let floats =
                || node.is(Flags::PLACED) && !node.is_control() && (!node.is(Flags::REPEATED) || has_list());
            (node.is_dialog() || floats())
                && self.controls(self.subtree(at)).nth(1).is_some()
                && self.controls(self.subtree(at)).all(is_new)
                // A bar that comes with a whole new view or frame was not opened.
                && (node.is_dialog() || self.controls(self.subtree(at)).count() * 4 > new_controls * 3)
                && (node.is_dialog() || !self.ancestors(at).chain(self.subtree(at)).any(is_notice))
        };
        let mut end = 0;
        let outermost = self.all().filter(is_layer).filter(|&at| {
            let is_outermost = at >= end;
            end = end.max(self.subtree(at).end);
            is_outermost
        });
        outermost.filter(|_| self.is_same_view(before)).map(|at| self.key(at)).collect()
    }

    /// Whether a text of a control is in a box of its own, in a control that is one of a list.
    fn is_beside(&self, text: usize, control: usize) -> bool {
        self.nodes[control].is(Flags::REPEATED)
            && self.nodes[text].is(Flags::BREAK)
            && self.nodes[control].rect.width > self.nodes[control].rect.height * ROW_SHAPE
    }

    /// Whether a name's last number is a count set apart from its words, and not a part of them as in "Order 16".
    fn ends_in_badge(&self, at: usize) -> bool {
        let mut texts = self.subtree(at).filter(|&inner| self.nodes[inner].is_text());
        let name = &self.nodes[at].name;
        figures::without_count(name) != name
            || texts.next_back().is_some_and(|last| !self.nodes[last].name.contains(char::is_alphabetic))
    }

    /// Controls that a target which matched nothing may have been meant for, the likeliest first.
    pub fn near_misses(&self, name: &str) -> Vec<usize> {
        let asked = text::fold_case(&name.replace('-', " "));
        let likeness = |at: usize| {
            let node = &self.nodes[at];
            let name = text::fold_case(if node.name.is_empty() { node.value() } else { &node.name });
            let is_part = name.contains(&asked) || (name.len() > 3 && asked.contains(&name));
            let close =
                if name.len() < 200 { strsim::normalized_damerau_levenshtein(&asked, &name) } else { 0.0 };
            let likeness = if is_part { close.max(LIKENESS) + close } else { close };
            (!asked.is_empty() && !name.is_empty() && likeness >= LIKENESS).then_some((likeness, at))
        };
        let mut near: Vec<(f64, usize)> = self.controls(self.all()).filter_map(likeness).collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        near.into_iter().map(|(_, at)| at).collect()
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
        let equal =
            |name: &str| name == asked || (!exactly && names::compare(asked, name) == Some(Match::Loose));
        if node.name.is_empty() && !node.is_control() {
            return equal(&self.text_of(self.subtree(at)));
        }
        let is_alias = !exactly && !node.details().alias.is_empty() && equal(&node.details().alias);
        equal(&node.name) || is_alias || (asked.contains('…') && equal(self.short_name(at)))
    }

    /// Those of `candidates` whose row or section has the text. The closest kind of match wins, so
    /// "Alder" means the row named so, not "Alder copy" too.
    pub fn narrow(&self, candidates: Vec<usize>, within: Option<&str>) -> Vec<usize> {
        let Some(within) = within else { return candidates };
        let wanted = text::clean(within.trim_end_matches('…')).to_lowercase();
        let is_wanted = |text: &str| text::loosely_equal(&wanted, text);
        let has_wanted = |text: &str| has_words(&text.to_lowercase(), &wanted);
        let pieces =
            |at: usize| self.surroundings(at).map(|piece| self.said(piece)).filter(|it| !it.is_empty());
        let whole = |at: usize| {
            let row = self.surroundings(at);
            let is_plain = |&piece: &usize| self.nodes[piece].is_text() && self.owner(piece).is_none();
            [self.text_of(row.clone()), self.join(row.filter(is_plain))]
        };
        let kinds: [&dyn Fn(usize) -> bool; 5] = [
            &|at| pieces(at).any(is_wanted),
            &|at| self.section_texts(at).iter().any(|text| is_wanted(text)),
            &|at| pieces(at).any(has_wanted) || whole(at).iter().any(|text| has_wanted(text)),
            &|at| self.section_texts(at).iter().any(|text| has_wanted(text)),
            // A reply calls it so, whatever its title.
            &|at| wanted == "dialog" && self.dialog_around(at).is_some(),
        ];
        let matching =
            |holds: &dyn Fn(usize) -> bool| candidates.iter().copied().filter(|&at| holds(at)).collect();
        kinds.into_iter().map(matching).find(|found: &Vec<usize>| !found.is_empty()).unwrap_or_default()
    }

    /// The element's row; without one, the nearest box around it that has text of its own.
    fn surroundings(&self, at: usize) -> Range<usize> {
        let has_text = |&up: &usize| {
            self.sayers(self.subtree(up)).any(|other| other != at && self.tells_of_record(other))
        };
        // A link that is a value of a row has twins only by chance, so its row goes by its shape.
        let listed = || self.ancestors(at).take(6).find(|&up| self.is_one_line(up));
        match self.row_of(at).filter(|&row| row != at).or_else(listed) {
            Some(row) => self.subtree(row),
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
        let description = self.describe(at);
        let frame = description.frame.iter().map(|text| text.words.to_string());
        headings.chain(frame).collect()
    }

    /// The texts that name an element's row, the likeliest first. It has none outside a list.
    pub fn row_labels(&self, at: usize) -> Vec<String> {
        let description = self.describe(at);
        let is_in_row = self.row_of(at).is_some_and(|row| row != at) || self.column_of(at).is_some();
        description.labels().filter(|_| is_in_row).map(Into::into).collect()
    }

    pub fn are_in_one_row(&self, elements: &[usize]) -> bool {
        elements.windows(2).all(|pair| self.row_of(pair[0]) == self.row_of(pair[1]))
    }

    /// The `--in` text and the `#N` that make `role[name]` mean this element and no other.
    pub fn qualifiers(&self, at: usize) -> (Option<String>, Option<usize>) {
        let (role, name) = (&self.nodes[at].role, &self.nodes[at].name);
        let namesakes = self.with_name(role, name, None);
        if namesakes.len() < 2 {
            return (None, None);
        }
        let description = self.describe(at);
        let tells = |text: &String| self.narrow(namesakes.clone(), Some(text)) == [at];
        match description.labels().take(8).map(String::from).chain(description.context()).find(tells) {
            Some(text) => (Some(text), None),
            None => (None, namesakes.iter().position(|&twin| twin == at).map(|index| index + 1)),
        }
    }
}

fn without_badge(name: &str) -> &str {
    figures::without_count(name).trim_end_matches(|c: char| c.is_ascii_digit() || " ,.+".contains(c))
}
