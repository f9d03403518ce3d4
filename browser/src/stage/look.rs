//! Pictures and prints of the page.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Act, CanRead, Found};
use crate::{Result, driver::string, tab::DrawnRef};

impl Act<'_, CanRead> {
    /// A picture in base64, by Playwright's `options`.
    pub async fn screenshot(&mut self, options: Value) -> Result<String> {
        self.run.refuse_picture_of_secret().await?;
        self.bring_to_front().await?;
        self.tab()?.screenshot(options).await
    }

    /// Has a pane that scrolls in place of the page show all of itself, or puts it back.
    pub async fn lay_pane_open(&mut self, is_open: bool) -> Result<()> {
        // The page knows its panes from its last reading.
        if is_open {
            self.page().await?;
        }
        self.tab()?.top_frame().await?.lay_pane_open(is_open).await
    }

    /// Draws labels, each a text with its box. None erases them.
    pub async fn draw_refs(&self, labels: Option<Vec<DrawnRef>>) -> Result<()> {
        let top = self.tab()?.top_frame().await?;
        match labels {
            Some(labels) => top.draw_refs(&labels).await,
            None => top.erase_refs().await,
        }
    }

    /// A JPEG of a picture, with no side longer than `side`. Both are in base64.
    pub async fn shrink_picture(&self, picture: String, side: usize) -> Result<String> {
        self.tab()?.top_frame().await?.shrink_picture(&picture, side).await
    }

    pub async fn reveal(&self, found: &Found) -> Result<()> {
        found.frame.reveal(found.key().element).await
    }

    pub async fn viewport_size(&self) -> Result<[f64; 2]> {
        self.tab()?.top_frame().await?.viewport_size().await
    }

    /// The page as a PDF, in base64.
    pub async fn print(&mut self) -> Result<String> {
        self.run.refuse_picture_of_secret().await?;
        Ok(string(&self.tab()?.call("pdf", json!({"printBackground": true})).await?["pdf"]))
    }

    /// The text of the PDF that the tab shows, if it shows one.
    pub async fn pdf_text(&self, patience: Option<Duration>) -> Result<Option<String>> {
        self.tab()?.pdf_text(patience).await
    }
}
