//! What is chosen elsewhere on the page, and so says what a control will act on: a tab, a page number, a ticked row.

use std::ops::Range;

use crate::{Flags, Page, cache::Slot, figures, records::Text};

const MOST_CURRENT: usize = 24;

/// The chosen one of a set, and the part of the page that it governs.
struct Current {
    /// The node that says what was chosen.
    item: usize,
    set: Range<usize>,
    governs: Range<usize>,
    /// It chooses what is shown, and so governs rows too. A tick only chooses what a toolbar acts on.
    is_view: bool,
}

impl Page {
    pub(super) fn current_over(&self, at: usize, is_in_row: bool) -> Vec<Text> {
        let dialog = self.ancestors(at).find(|&up| self.node(up).is_dialog());
        let dialog = dialog.map_or(self.all(), |dialog| self.subtree(dialog));
        let applies = |current: &&Current| {
            current.governs.contains(&at)
                && !current.set.contains(&at)
                && dialog.contains(&current.item)
                && (current.is_view || !(is_in_row || self.node(at).is_field()))
        };
        self.current()
            .iter()
            .filter(applies)
            .map(|current| Text { link: "".into(), ..self.text_at(current.item) })
            .collect()
    }

    /// Whether its mark as the current one sets it apart from neighbours of its kind. The mark may be a mere class,
    /// which on a lone control, an icon, a menu's button or most of a set means something else, such as "enabled".
    pub(crate) fn stands_out(&self, at: usize) -> bool {
        let is_choice =
            move |&other: &usize| self.is_like(other, at) && !self.node(other).is(Flags::DISABLED);
        let others = |set: usize| self.controls(self.subtree(set)).filter(is_choice);
        let set = self.ancestors(at).take(3).find(|&up| others(up).next().is_some());
        let is_lone_page_number = figures::whole_number(&self.node(at).name).is_some();
        !self.node(at).is(Flags::GUESSED)
            && !self.node(at).is(Flags::OPENS)
            && set.map_or(is_lone_page_number, |set| {
                others(set).filter(|&other| self.node(other).is(Flags::CURRENT)).count() * 2
                    <= others(set).count()
            })
    }

    fn is_like(&self, other: usize, at: usize) -> bool {
        other != at
            && (&self.node(other).role, self.node(other).depth) == (&self.node(at).role, self.node(at).depth)
    }

    /// Whether a control is one of a few alike, of which just one is marked as the current.
    pub(super) fn is_in_switch(&self, at: usize) -> bool {
        let near = self.ancestors(at).take(2).last().map_or(0..0, |set| self.subtree(set));
        let set: Vec<usize> = self.controls(near).filter(|&it| it == at || self.is_like(it, at)).collect();
        set.len() > 1 && set.iter().filter(|&&it| self.node(it).is(Flags::CURRENT)).count() == 1
    }

    /// Whether a control is one of a set of tabs, pages or steps.
    pub(crate) fn is_among_current(&self, at: usize) -> bool {
        let node = self.node(at);
        let is_like = |current: &Current| {
            let chosen = self.node(self.owner(current.item).unwrap_or(current.item));
            current.is_view
                && current.set.contains(&at)
                && (&chosen.role, chosen.depth) == (&node.role, node.depth)
        };
        node.role == "tab" || (node.role != "button" && self.current().iter().any(is_like))
    }

    fn current(&self) -> &[Current] {
        self.cache.get::<Vec<Current>>(Slot::Choices, || {
            let views = self
                .sayers(self.all())
                .filter(|&at| self.chooses_view(at))
                .filter_map(|at| self.governing(at, at, true));
            let ticked = self.controls(self.all()).filter(|&at| self.node(at).is(Flags::CHECKED));
            let ticks = ticked.filter_map(|at| match self.row_of(at) {
                Some(row) => self.governing(self.row(row).content().next()?.at, row, false),
                None => self.governing(at, at, false).filter(|_| self.node(at).role == "radio"),
            });
            views.take(MOST_CURRENT).chain(ticks.take(MOST_CURRENT)).collect()
        })
    }

    fn chooses_view(&self, at: usize) -> bool {
        let node = self.node(at);
        let around = |test: &dyn Fn(usize) -> bool| self.ancestors(at).chain([at]).any(test);
        // The site's header often has a switch for the project or account that the whole page is about.
        if node.is_control() && !node.is(Flags::TAKES_TEXT) && (node.holds_value() || node.is(Flags::OPENS)) {
            return around(&|up| self.node(up).role == "banner");
        }
        let is_in_open_list = || {
            around(&|up| self.node(up).role == "option")
                && around(&|up| self.node(up).is(Flags::PLACED) || self.node(up).role == "combobox")
        };
        (node.is(Flags::CURRENT) || self.is_crumb(at))
            && !node.is_restless()
            && !node.holds_value()
            && !node.is(Flags::IN_DRAWING)
            && !is_in_open_list()
    }

    /// `item` says what `member` is, and that is one of a set.
    fn governing(&self, item: usize, member: usize, is_view: bool) -> Option<Current> {
        let is_set = |&up: &usize| {
            let node = self.node(up);
            let is_own_label = !is_view && item == member && self.controls(self.subtree(up)).nth(1).is_none();
            !node.is(Flags::CURRENT)
                && !node.is(Flags::CRUMB)
                && !is_own_label
                && (node.is_aside() || self.children(up).nth(1).is_some())
        };
        let set = self.ancestors(member).find(is_set)?;
        let own = self.node(set).rect;
        // A bar of tabs governs what is below or above it, and a column of them what is beside it.
        let has_room = |&up: &usize| {
            let rect = self.node(up).rect;
            let is_beside = own.height > own.width / 2 && rect.width > own.width.saturating_mul(2);
            let is_whole = up == 0 || !own.is_known() || (!is_view && self.node(up).is_pane());
            is_whole || is_beside || rect.height > own.height.saturating_mul(2)
        };
        let outer = self.ancestors(set).find(has_room).unwrap_or(set);
        // Radio buttons may share their box with the button that acts on them.
        let set = if is_view { self.subtree(set) } else { self.subtree(member) };
        Some(Current { item, set, governs: self.subtree(outer), is_view })
    }

    /// A step of a breadcrumb trail: one that is marked so, or any that ends at the current page.
    fn is_crumb(&self, at: usize) -> bool {
        let ends_here = |trail: usize| {
            let last = self.subtree(trail).end - 1;
            self.subtree(trail).len() < 40
                && self.node(last).is(Flags::CURRENT)
                && self.owner(last).is_none()
                && figures::can_name(&self.node(last).name)
        };
        self.node(at).is(Flags::CRUMB)
            || self
                .ancestors(at)
                .take(3)
                .find(|&up| self.node(up).role == "navigation")
                .is_some_and(ends_here)
    }
}
