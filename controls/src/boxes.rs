//! A code in a row of one-character boxes. The page often sends it as soon as every box is full.

use eref_snapshots::{Flags, Key, Rect};

use crate::{
    outcome::{Failure, Note, Outcome},
    tab::{Caret, Input, Keys},
    worker::Worker,
};

impl Worker<'_> {
    pub async fn enter_code(&mut self, control: Key, boxes: &[u32], text: &str) -> Outcome {
        let mut code: Vec<char> = text.chars().collect();
        if code.len() != boxes.len() {
            code.retain(|&c| !c.is_whitespace() && c != '-');
        }
        if !code.is_empty() && code.len() != boxes.len() {
            return Err(Failure::CodeLength { boxes: boxes.len(), given: code.len() }.into());
        }
        let mut boxes: Vec<Key> = boxes.iter().map(|&element| Key { element, ..control }).collect();
        // Over an old code, the first character would already make a full one.
        for index in (0..boxes.len()).rev() {
            if self.is_full(boxes[index]) == Some(true) {
                self.enter_in_box(&mut boxes, index, Keys::Press("Backspace", 1), code.is_empty()).await?;
            }
        }
        for (index, character) in code.iter().enumerate() {
            let is_last = index + 1 == code.len();
            self.enter_in_box(&mut boxes, index, Keys::Type(character.to_string()), is_last).await?;
            if !is_last && self.is_full(boxes[index]) == Some(false) {
                return Err(Failure::CodeRefused { at: index + 1 }.into());
            }
        }
        let full: Vec<bool> = boxes.iter().filter_map(|&one| self.is_full(one)).collect();
        match full.iter().position(|is_full| !is_full) {
            Some(empty) if full.contains(&true) => return Err(Failure::CodeRefused { at: empty + 1 }.into()),
            Some(_) if !code.is_empty() => self.note = Some(Note::Taken),
            _ => {}
        }
        Ok(())
    }

    fn is_full(&self, one: Key) -> Option<bool> {
        self.page.index_of(one).map(|at| !self.page.node(at).value().is_empty())
    }

    /// A page may draw its boxes anew for each character, so each is known by its place.
    async fn enter_in_box(&mut self, boxes: &mut [Key], index: usize, keys: Keys, is_last: bool) -> Outcome {
        let place = |one: &Key| self.page.index_of(*one).map(|at| self.page.node(at).rect());
        let places: Vec<Option<Rect>> = boxes.iter().map(place).collect();
        self.deliver(boxes[index], Input::Keys(Caret::All, keys), is_last).await?;
        let page = &self.page;
        for (one, place) in boxes.iter_mut().zip(places).filter(|(one, _)| page.index_of(**one).is_none()) {
            let is_heir = |&at: &usize| {
                let node = page.node(at);
                node.is(Flags::TAKES_TEXT)
                    && page.key(at).document == one.document
                    && Some(node.rect()) == place
            };
            *one = page.all().find(is_heir).map_or(*one, |at| page.key(at));
        }
        Ok(())
    }
}
