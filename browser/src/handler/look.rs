//! Pictures of the page, and where elements are in them.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use eref_snapshots::{Flags, Page, describe};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Output, Run, read::bounded, refusals};
use crate::{
    Code, Error, Image, Origin, Result, Target,
    action::{On, Pdf, Screenshot, ScreenshotRegion},
    driver::string,
};

/// Keeps the mark of an agent's control out of pictures, and the drawn refs in.
const HIDE_OVERLAY: &str = "eref-overlay:not([data-refs]) { display: none !important }";
/// More labels than this hide the page.
const MOST_LABELS: usize = 400;

#[derive(Clone, Default, Deserialize)]
pub(super) struct Measure {
    pub tag: String,
    pub text: String,
    /// Left, top, width and height in the top frame's viewport.
    pub r#box: [f64; 4],
    /// A modal lies over it.
    covered: bool,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Offset {
    pub x: f64,
    pub y: f64,
    #[serde(default)]
    scale: f64,
}

impl Run<'_> {
    pub(super) async fn screenshot(&mut self, asked: &Screenshot) -> Result<Output> {
        let options = json!({"fullPage": asked.full_page});
        if !asked.annotated {
            return self.capture(asked.file.as_deref(), options).await;
        }
        let page = self.page().await?;
        let in_picture =
            page.controls(page.all()).filter(|&at| asked.full_page || page.node(at).is(Flags::IN_VIEW));
        let controls: Vec<usize> = in_picture.take(MOST_LABELS).collect();
        let (mut marks, mut unknown) = (Vec::new(), Vec::new());
        for (&at, measure) in controls.iter().zip(self.measure(&page, &controls).await?) {
            let Some(Measure { r#box: [x, y, width, height], covered: false, .. }) = measure else {
                continue;
            };
            unknown.extend(self.session.refs.known_number(&page, at).is_none().then_some(at));
            marks.push(json!([format!("e{}", self.session.refs.number(&page, at)), x, y, width, height]));
        }
        let top = self.session.tab()?.top_frame().await?;
        top.call::<()>("drawRefs", (marks,)).await?;
        let captured = self.capture(asked.file.as_deref(), options).await;
        top.call::<()>("eraseRefs", ()).await?;
        // Refs that the picture is the first to show are named too.
        let legend = bounded(&describe(&page, &mut self.session.refs, &unknown), "`find` names the rest");
        captured.map(|output| Output {
            text: output.text.map(|line| format!("{line}\n{legend}").trim_end().to_owned()),
            ..output
        })
    }

    pub(super) async fn screenshot_region(&mut self, asked: &ScreenshotRegion) -> Result<Output> {
        let target = asked.target.clone().or(asked.selector.clone().map(Target::css));
        let [x, y, width, height] = match (target, &asked.rectangle[..]) {
            (Some(target), _) => {
                let found = self.element(&On::from(target)).await?;
                found.frame.call::<()>("reveal", (found.key().element,)).await?;
                let measure = self.measure(&found.page, &[found.at]).await?.pop().flatten();
                measure.ok_or_else(|| refusals::vanished(&found.label()))?.r#box
            }
            (None, &[x, y, width, height]) if width > 0 && height > 0 => [x, y, width, height].map(f64::from),
            _ => return Err(Error::usage("the rectangle has no size", "Give X Y W H with W and H above 0")),
        };
        let padding = f64::from(asked.padding.unwrap_or(0));
        let frame = self.session.tab()?.top_frame().await?;
        let [view_width, view_height]: [f64; 2] = frame.call("viewportSize", ()).await?;
        // What does not fit the viewport is cut from a picture of the whole page.
        let overflows = x < 0.0 || y < 0.0 || x + width > view_width || y + height > view_height;
        let scroll =
            if overflows { self.scroll_offset().await? } else { Offset { x: 0.0, y: 0.0, scale: 1.0 } };
        let (left, top) = ((x + scroll.x - padding).max(0.0), (y + scroll.y - padding).max(0.0));
        let clip = json!({"x": left, "y": top, "width": x + scroll.x + width + padding - left, "height": y + scroll.y + height + padding - top});
        self.capture(asked.file.as_deref(), json!({"clip": clip, "fullPage": overflows})).await
    }

    /// The shell gets a file; an agent gets the image, and a file only if it named one.
    async fn capture(&mut self, file: Option<&Path>, mut options: Value) -> Result<Output> {
        let extension =
            file.and_then(Path::extension).map(|extension| extension.to_string_lossy().to_lowercase());
        let kind = if matches!(extension.as_deref(), Some("jpg" | "jpeg")) { "jpeg" } else { "png" };
        for (key, value) in [
            ("type", json!(kind)),
            ("scale", json!("css")),
            ("caret", json!("initial")),
            ("style", json!(HIDE_OVERLAY)),
            ("timeout", json!(0)),
        ] {
            options[key] = value;
        }
        self.bring_to_front().await?;
        let base64 = string(&self.session.tab()?.call("screenshot", options).await?["binary"]);
        let is_shell = matches!(self.request.origin, Origin::Shell { .. });
        let file =
            match file {
                None if is_shell => Some(self.shared.home.output()?.join(format!(
                    "screenshot-{}.png",
                    jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S%.6f")
                ))),
                named => named.map(PathBuf::from),
            };
        let output = match file {
            Some(file) => save("screenshot", &file, &base64).await?,
            None => Output::text("screenshot taken", Value::Null),
        };
        Ok(Output {
            image: (!is_shell).then(|| Image { mime_type: format!("image/{kind}"), base64 }),
            ..output
        })
    }

    pub(super) async fn pdf(&mut self, asked: &Pdf) -> Result<Output> {
        let printed = self.session.tab()?.call("pdf", json!({"printBackground": true})).await?;
        save("pdf", &asked.file, &string(&printed["pdf"])).await
    }

    pub(super) async fn scroll_offset(&self) -> Result<Offset> {
        self.session.tab()?.top_frame().await?.call("scrollOffset", ()).await
    }

    pub(super) async fn measure(&self, page: &Page, elements: &[usize]) -> Result<Vec<Option<Measure>>> {
        let tab = self.session.tab()?;
        let mut by_document: HashMap<u64, Vec<usize>> = HashMap::new();
        for (index, &at) in elements.iter().enumerate() {
            by_document.entry(page.key(at).document).or_default().push(index);
        }
        let mut all = vec![None; elements.len()];
        for (document, indexes) in by_document {
            let ids: Vec<u32> = indexes.iter().map(|&index| page.key(elements[index]).element).collect();
            let mut measures: Vec<Option<Measure>> = tab.frame_of(document)?.call("measure", (ids,)).await?;
            for iframe in page.iframes_around(elements[indexes[0]]).map(|at| page.key(at)) {
                let Some(origin): Option<Offset> =
                    tab.frame_of(iframe.document)?.call("frameOrigin", (iframe.element,)).await?
                else {
                    continue;
                };
                for measure in measures.iter_mut().flatten() {
                    let [x, y, width, height] = measure.r#box.map(|length| length * origin.scale);
                    measure.r#box = [origin.x + x, origin.y + y, width, height];
                }
            }
            indexes.into_iter().zip(measures).for_each(|(index, measure)| all[index] = measure);
        }
        Ok(all)
    }
}

async fn save(what: &str, file: &Path, base64: &str) -> Result<Output> {
    let bytes = BASE64_STANDARD.decode(base64).map_err(|_| {
        Error::new(Code::BrowserFailed, format!("the browser sent a broken {what}"), "Try again")
    })?;
    let write = async {
        tokio::fs::create_dir_all(file.parent().unwrap_or(file)).await?;
        tokio::fs::write(file, bytes).await
    };
    write.await.map_err(|cause| Error::file(format_args!("write {}", file.display()), &cause))?;
    Ok(Output::text(format!("{what} saved to {}", file.display()), json!({"path": file})))
}
