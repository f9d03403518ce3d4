//! Tasks done again on what real pages answered. `CONTRIBUTING.md` says how to record another.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use eref_snapshots::{Document, Key, Page, label};
use futures_util::FutureExt;

use crate::{
    CodeText, Field, Input, Part, Sent, Stop, Tab, Task,
    outcome::Outcome,
    recording::{Recording, Scene},
    work,
};

struct Replay {
    scenes: Vec<Scene>,
    /// What was sent so far. Each has led to the next scene.
    inputs: Vec<String>,
    clock: Duration,
}

impl Replay {
    fn scene(&self) -> &Scene {
        &self.scenes[self.inputs.len().min(self.scenes.len() - 1)]
    }

    fn page(&self) -> Arc<Page> {
        let document: Document = serde_json::from_value(self.scene().page.clone()).unwrap();
        Arc::new(Page::new(&document, &|_| None))
    }
}

#[async_trait]
impl Tab for Replay {
    async fn read(&mut self) -> Outcome<Arc<Page>> {
        Ok(self.page())
    }

    async fn field(&mut self, element: Key) -> Outcome<Option<Field>> {
        Ok(self.scene().fields.get(&element.element).cloned())
    }

    async fn part(&mut self, element: Key) -> Outcome<Part> {
        Ok(self.scene().parts.get(&element.element).cloned().unwrap_or_default())
    }

    async fn code(&mut self, _: Key) -> Outcome<CodeText> {
        Ok(self.scene().code.clone())
    }

    async fn send(&mut self, page: &Arc<Page>, at: usize, input: &Input) -> Outcome<Sent> {
        let shown = Some(page.text_of(page.subtree(at))).filter(|_| page.node(at).name.is_empty());
        self.inputs.push(format!("{}{}: {input:?}", label(page, at), shown.unwrap_or_default()));
        self.scene().sent.ok_or(Stop::Refused)
    }

    async fn pause(&mut self) -> Duration {
        self.clock += Duration::from_millis(500);
        self.clock
    }
}

/// The inputs that a task asks for, and how it ends. With no task, the recorded one.
fn replay(recorded: &str, task: Option<Task>) -> String {
    let Recording { task: own, at, scenes } = serde_json::from_str(recorded).unwrap();
    let mut tab = Replay { scenes, inputs: Vec::new(), clock: Duration::ZERO };
    let (page, task) = (tab.page(), task.unwrap_or(own));
    let (note, outcome) = work(&mut tab, page, at, &task).now_or_never().unwrap();
    format!("{task:?}\n{}\n{outcome:?} {note:?}", tab.inputs.join("\n"))
}

macro_rules! recorded {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            insta::assert_snapshot!(replay(include_str!(concat!("../recordings/", stringify!($name), ".json")), None));
        }
    )*};
}

recorded!(a_question_after_a_choice several_owners a_search a_cascader a_calendar a_range_slider a_wheel a_menu_bar);

#[test]
fn a_label_with_a_sign_is_not_the_one_without() {
    let task = Task::Select { values: vec!["Delete-".into()], only: false };
    let replayed = replay(include_str!("../recordings/a_question_after_a_choice.json"), Some(task));
    assert!(!replayed.contains("menuitem[Delete]: Click") && replayed.contains("NoOption"), "{replayed}");
}
