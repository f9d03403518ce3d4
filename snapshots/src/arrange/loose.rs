//! Giving a node of its own to each row of a list whose texts and controls are all children of one box.

use std::ops::Range;

use foldhash::HashSet;

use super::{Content, Tree};
use crate::{Flags, Node, rect::Rect};

/// More nodes than this between two like controls are a section, not a row.
const LOOSE_ROW_NODES: usize = 60;

/// Children that cannot be parted: those on one line of the screen, or controls with nothing between them.
type Unit = Vec<usize>;

impl Tree {
    pub(super) fn gather_loose_rows(&mut self, list: usize) {
        let (node, children) = (&self.nodes[list], &self.children[list]);
        if children.len() < 4
            || node.role == "row"
            || children.iter().any(|&child| self.nodes[child].is(Flags::IN_DRAWING))
            || (node.is_control() && !node.is_frame_for_content())
        {
            return;
        }
        let (roles, has_twins) = self.marking_roles(children);
        let split = |role: &&str| {
            let marks: HashSet<usize> = self
                .bare_controls(children)
                .filter(|(_, caption)| caption.0 == *role)
                .map(|(child, _)| child)
                .collect();
            let units = self.units(children, &marks);
            let marked: Vec<usize> =
                (0..units.len()).filter(|&at| units[at].iter().any(|child| marks.contains(child))).collect();
            let (spans, is_regular) = self.row_spans(&units, &marked, has_twins)?;
            Some((units, spans, is_regular))
        };
        let Some((units, spans, _)) =
            roles.iter().filter_map(split).min_by_key(|(.., is_regular)| !is_regular)
        else {
            return;
        };
        let rows: Vec<Unit> = spans.iter().map(|span| units[span.clone()].concat()).collect();
        let has_value = |child: usize| {
            self.contents[child].first_control.is_some_and(|at| !self.nodes[at].value().is_empty())
        };
        let has_words = |row: &&Unit| {
            row.iter().any(|&child| {
                self.contents[child].has_words || (has_twins && row.len() > 1 && has_value(child))
            })
        };
        let is_small = |row: &Unit| {
            row.iter().map(|&child| self.contents[child].nodes).sum::<usize>() <= LOOSE_ROW_NODES
        };
        if rows.iter().filter(has_words).count() < 2 || !rows.iter().all(is_small) {
            return;
        }
        // The lines of a form are alike too, but they are all of one record.
        let is_form = rows
            .iter()
            .flatten()
            .any(|&child| self.contents[child].first_control.is_some_and(|at| self.nodes[at].holds_value()));
        let are_alike =
            has_twins || !is_form && rows.windows(2).all(|pair| self.shape(&pair[0]) == self.shape(&pair[1]));
        let (mut arranged, mut done) = (Vec::new(), 0);
        for (span, row) in spans.into_iter().zip(rows) {
            arranged.extend(units[done..span.start].concat());
            arranged.push(self.add_box(list, if are_alike { "row" } else { "generic" }, row));
            done = span.end;
        }
        arranged.extend(units[done..].concat());
        self.children[list] = arranged;
    }

    fn bare_controls<'a>(
        &'a self,
        children: &'a [usize],
    ) -> impl Iterator<Item = (usize, (&'a str, &'a str))> {
        children
            .iter()
            .filter(|&&child| !self.contents[child].has_words)
            .filter_map(|&child| Some((child, self.caption(child)?)))
    }

    /// The roles of the controls that may each mark a row, and whether those are twins.
    fn marking_roles<'a>(&'a self, children: &'a [usize]) -> (Vec<&'a str>, bool) {
        let (mut seen, mut roles) = (HashSet::default(), Vec::new());
        for (_, caption) in self.bare_controls(children) {
            if !seen.insert(caption) && !roles.contains(&caption.0) {
                roles.push(caption.0);
            }
        }
        // Unless they are twins, links to other pages belong to a sentence.
        let acts = |&(child, _): &(usize, _)| {
            self.contents[child].first_control.is_some_and(|at| self.nodes[at].details().url.is_empty())
        };
        let has_twins = !roles.is_empty();
        let others = self.bare_controls(children).filter(acts).map(|(_, (role, _))| role).take(3);
        for role in others {
            if !roles.contains(&role) {
                roles.push(role);
            }
        }
        (roles, has_twins)
    }

    fn units(&self, children: &[usize], marks: &HashSet<usize>) -> Vec<Unit> {
        let is_one_row = |line: &Unit| {
            let mut captions = HashSet::default();
            line.iter()
                .filter(|child| marks.contains(child))
                .all(|&child| captions.insert(self.caption(child)))
        };
        match self.screen_lines(children) {
            Some(lines) if lines.len() > 1 && lines.iter().all(is_one_row) => lines,
            _ => children.chunk_by(|a, b| marks.contains(a) && marks.contains(b)).map(Vec::from).collect(),
        }
    }

    /// Each marked unit with the units that lead up to it, or else with those that follow it; and whether
    /// the first or last row is built like the others.
    fn row_spans(
        &self,
        units: &[Unit],
        marked: &[usize],
        has_twins: bool,
    ) -> Option<(Vec<Range<usize>>, bool)> {
        let [first, second, ..] = marked[..] else { return None };
        let [.., before_last, last] = marked[..] else { return None };
        if !has_twins && marked.windows(2).any(|pair| pair[1] - pair[0] != second - first) {
            return None;
        }
        let repeats = |one: Option<&[Unit]>, other: &[Unit]| {
            one.is_some_and(|one| self.shape(&one.concat()) == self.shape(&other.concat()))
        };
        let (lead, trail) = (second - first - 1, last - before_last - 1);
        let leads = lead > 0
            && repeats(first.checked_sub(lead).map(|start| &units[start..first]), &units[first + 1..second]);
        let trails = trail > 0 && repeats(units.get(last + 1..=last + trail), &units[before_last + 1..last]);
        let opens_line = self.nodes[units[first][0]].is_tick_box();
        let spans = if trails && (!leads || opens_line) {
            let ends = marked[1..].iter().copied().chain([last + 1 + trail]);
            marked.iter().zip(ends).map(|(&start, end)| start..end).collect()
        } else {
            let start = if leads { first - lead } else { first.saturating_sub(lead) };
            // A heading that only the first row would have is the title of the whole list.
            let title = (start..first).rfind(|&at| !leads && self.nodes[units[at][0]].is_heading());
            let starts = [title.map_or(start, |title| title + 1)]
                .into_iter()
                .chain(marked.iter().map(|mark| mark + 1));
            starts.zip(marked).map(|(start, &mark)| start..mark + 1).collect()
        };
        Some((spans, leads || trails || lead == 0))
    }

    fn shape(&self, nodes: &[usize]) -> Vec<(&str, bool)> {
        nodes.iter().map(|&at| (&*self.nodes[at].role, self.nodes[at].is(Flags::STRONG))).collect()
    }

    fn add_box(&mut self, parent: usize, role: &str, children: Unit) -> usize {
        let rect = children.iter().map(|&child| self.rect(child)).fold(Rect::default(), Rect::union);
        self.nodes.push(Node { role: role.into(), rect, ..Node::default() });
        self.children.push(children);
        self.parents.push(parent);
        self.contents.push(Content::default());
        self.nodes.len() - 1
    }
}
