//! Twins: elements of one role and name, which only their records tell apart.

use std::borrow::Cow;

use foldhash::HashMap;
use smol_str::SmolStr;

use crate::{Flags, Page, cache::Slot, figures};

struct Twins {
    /// The first is empty: it serves for what no ref can name, and for a name that nothing has.
    groups: Vec<Vec<usize>>,
    group_of: Vec<u32>,
    by_name: HashMap<(SmolStr, SmolStr), usize>,
}

impl Page {
    /// The name by which an element stays itself while a badge in it changes.
    pub(crate) fn lasting_name(&self, at: usize) -> Cow<'_, str> {
        let node = self.node(at);
        if !node.is_control() && node.name.is_empty() {
            // What is no control has no name of its own, and goes by its first words.
            return self.lasting_words(at).next().map_or("", |first| &self.node(first).name).into();
        }
        if self.is_whole_row(at) {
            // Its words are a record, and are compared as one.
            return "".into();
        }
        let texts = || self.subtree(at).filter(|&inner| self.node(inner).is_text());
        let has_badge =
            node.can_have_badge() && texts().nth(1).is_some() && self.lasting_words(at).count() == 1;
        match self.lasting_words(at).next().filter(|_| has_badge) {
            Some(words) => self.node(words).words().into(),
            None => node.name.as_str().into(),
        }
    }

    /// The texts of an element but for badges, and for the count after the words of a link.
    fn lasting_words(&self, at: usize) -> impl Iterator<Item = usize> {
        let is_in_navigation = || self.landmark(at).is_some_and(|up| self.node(up).role == "navigation");
        let leads_somewhere =
            !self.node(at).details().url.is_empty() || (self.node(at).role == "link" && is_in_navigation());
        self.subtree(at).take(200).filter(move |&inner| {
            let node = self.node(inner);
            let is_count = leads_somewhere && figures::whole_number(&node.name).is_some();
            node.is_text()
                && !node.is_restless()
                && !is_count
                && self.owner(inner).is_none_or(|owner| owner <= at)
        })
    }

    /// Whether a control is itself a row, such as a message that opens when it is clicked.
    pub(crate) fn is_whole_row(&self, at: usize) -> bool {
        let node = self.node(at);
        node.is_control()
            && (node.is_item() || node.role == "link")
            && self.lasting_words(at).nth(1).is_some()
    }

    fn twin_groups(&self) -> &Twins {
        self.cache.get(Slot::Twins, || {
            let mut twins = Twins {
                groups: vec![Vec::new()],
                group_of: vec![0; self.nodes.len()],
                by_name: HashMap::default(),
            };
            for at in self.all().filter(|&at| self.node(at).is_control() || self.node(at).is(Flags::PINNED)) {
                let name = (self.node(at).role.clone(), self.lasting_name(at).into());
                let group = *twins.by_name.entry(name).or_insert_with(|| {
                    twins.groups.push(Vec::new());
                    twins.groups.len() - 1
                });
                twins.groups[group].push(at);
                twins.group_of[at] = group as u32;
            }
            twins
        })
    }

    /// The elements with this role and lasting name, in order.
    pub(crate) fn named(&self, role: &str, name: &str) -> &[usize] {
        let twins = self.twin_groups();
        &twins.groups[twins.by_name.get(&(role.into(), name.into())).copied().unwrap_or(0)]
    }

    /// An element and its twins.
    pub(crate) fn twins(&self, at: usize) -> &[usize] {
        let twins = self.twin_groups();
        &twins.groups[twins.group_of[at] as usize]
    }

    /// The last of `twins` before the node `at`, and the first after it.
    pub(crate) fn neighbouring_twins(&self, twins: &[usize], at: usize) -> (Option<usize>, Option<usize>) {
        let before = twins[..twins.partition_point(|&twin| twin < at)].last();
        (before.copied(), twins.get(twins.partition_point(|&twin| twin <= at)).copied())
    }
}
