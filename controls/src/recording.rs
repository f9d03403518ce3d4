//! What a tab answered while a control was worked, kept so that a test can do the task again with no browser.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use async_trait::async_trait;
use eref_snapshots::{Key, Page};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{CodeText, Field, Input, Part, Sent, Tab, Task, outcome::Outcome};

#[derive(Serialize, Deserialize)]
pub struct Recording {
    pub task: Task,
    /// The index of the control in the first scene's page.
    pub at: usize,
    /// The first, and one after each input.
    pub scenes: Vec<Scene>,
}

/// The last that was seen between two inputs. Facts go by element.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Scene {
    /// How the input that led here went.
    pub sent: Option<Sent>,
    pub page: Value,
    pub fields: BTreeMap<u32, Field>,
    pub parts: BTreeMap<u32, Part>,
    pub code: CodeText,
}

pub struct Recorder<'a> {
    tab: &'a mut dyn Tab,
    pub recording: Recording,
}

impl<'a> Recorder<'a> {
    pub fn new(tab: &'a mut dyn Tab, page: &Page, at: usize, task: &Task) -> Self {
        let scenes = vec![Scene { page: page.to_json(), ..Scene::default() }];
        Self { tab, recording: Recording { task: task.clone(), at, scenes } }
    }

    fn scene(&mut self) -> &mut Scene {
        self.recording.scenes.last_mut().expect("there is a first scene")
    }
}

#[async_trait]
impl Tab for Recorder<'_> {
    async fn read(&mut self) -> Outcome<Arc<Page>> {
        self.tab.read().await.inspect(|page| self.scene().page = page.to_json())
    }

    async fn field(&mut self, element: Key) -> Outcome<Option<Field>> {
        let field = self.tab.field(element).await?;
        self.scene().fields.extend(field.clone().map(|field| (element.element, field)));
        Ok(field)
    }

    async fn part(&mut self, element: Key) -> Outcome<Part> {
        let part = self.tab.part(element).await?;
        self.scene().parts.insert(element.element, part.clone());
        Ok(part)
    }

    async fn code(&mut self, editor: Key) -> Outcome<CodeText> {
        self.tab.code(editor).await.inspect(|code| self.scene().code = code.clone())
    }

    async fn send(&mut self, page: &Arc<Page>, at: usize, input: &Input) -> Outcome<Sent> {
        let sent = self.tab.send(page, at, input).await;
        let scene = Scene { sent: sent.as_ref().ok().copied(), page: page.to_json(), ..Scene::default() };
        self.recording.scenes.push(scene);
        sent
    }

    async fn pause(&mut self) -> Duration {
        self.tab.pause().await
    }
}
