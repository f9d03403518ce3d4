//! Pictures of the page.

use std::path::{Path, PathBuf};

use base64::{Engine, prelude::BASE64_STANDARD};
use clap::ArgGroup;
use eref_snapshots::Flags;

use super::{prelude::*, text::bounded};
use crate::{
    Image, Origin,
    stage::{Data, Measure, Offset, vanished},
};

/// Keeps the mark of an agent's control out of pictures, and the drawn refs in.
const HIDE_OVERLAY: &str = "eref-overlay:not([data-refs]) { display: none !important }";
/// More labels than this hide the page.
const MOST_LABELS: usize = 400;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
pub struct Screenshot {
    /// Where to save it, as PNG or JPEG
    pub file: Option<PathBuf>,
    /// Draw the refs on it
    #[arg(long)]
    pub annotated: bool,
    /// The whole page, not just the viewport
    #[arg(long)]
    pub full_page: bool,
}

impl Arguments for Screenshot {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        self.file.iter_mut().map(Operand::WrittenFile).collect()
    }
}

impl Command for Screenshot {
    type Reach = Eyes;
    const ABOUT: &str = "Take a picture of the page";
    const FACTS: Facts = Facts { effect: Reads, needs: LivePage, time: Slow, released: Refused, like: &[] };

    async fn run(asked: &Self, mut act: Act<'_, Eyes>) -> Result<Output> {
        let options = json!({"fullPage": asked.full_page});
        if !asked.annotated {
            return capture(&mut act, asked.file.as_deref(), options).await;
        }
        let page = act.page().await?;
        let in_picture =
            page.controls(page.all()).filter(|&at| asked.full_page || page.node(at).is(Flags::IN_VIEW));
        let controls: Vec<usize> = in_picture.take(MOST_LABELS).collect();
        let (mut marks, mut unknown) = (Vec::new(), Vec::new());
        for (&at, measure) in controls.iter().zip(act.measure(&page, &controls).await?) {
            let Some(Measure { r#box: [x, y, width, height], covered: false, .. }) = measure else {
                continue;
            };
            unknown.extend((!act.has_ref(&page, at)).then_some(at));
            marks.push(json!([format!("e{}", act.number(&page, at)), x, y, width, height]));
        }
        let top = act.tab()?.top_frame().await?;
        top.call::<()>("drawRefs", (marks,)).await?;
        let captured = capture(&mut act, asked.file.as_deref(), options).await;
        top.call::<()>("eraseRefs", ()).await?;
        // Refs that the picture is the first to show are named too.
        let legend = bounded(&act.describe(&page, &unknown), "`find` names the rest");
        captured.map(|output| Output {
            text: output.text.map(|line| format!("{line}\n{legend}").trim_end().to_owned()),
            ..output
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Args)]
#[command(group = ArgGroup::new("region").args(["target", "selector", "rectangle"]).required(true))]
pub struct ScreenshotRegion {
    /// The element, in any target spelling
    #[arg(long = "ref", value_name = "TARGET")]
    pub target: Option<Target>,
    /// The element, by CSS selector
    #[arg(long, value_name = "CSS")]
    pub selector: Option<String>,
    /// A rectangle of the viewport, in CSS pixels
    #[arg(num_args = 4, value_names = ["X", "Y", "W", "H"], action = clap::ArgAction::Set)]
    pub rectangle: Vec<u32>,
    /// Pixels to add on every side
    #[arg(long, value_name = "N")]
    pub padding: Option<u32>,
    /// Where to save it, as PNG or JPEG
    #[arg(long)]
    pub file: Option<PathBuf>,
}

impl Arguments for ScreenshotRegion {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        let element =
            self.target.as_mut().map(Operand::Target).or(self.selector.as_deref().map(Operand::Selector));
        element.into_iter().chain(self.file.as_mut().map(Operand::WrittenFile)).collect()
    }
}

impl Command for ScreenshotRegion {
    type Reach = Eyes;
    const ABOUT: &str = "Take a picture of an element or a rectangle";
    const FACTS: Facts =
        Facts { effect: Reads, needs: LivePage, time: Slow, released: Refused, like: &["screenshot"] };

    async fn run(asked: &Self, mut act: Act<'_, Eyes>) -> Result<Output> {
        let [x, y, width, height] = match (act.optional_element()?, &asked.rectangle[..]) {
            (Some(found), _) => {
                found.frame.call::<()>("reveal", (found.key().element,)).await?;
                let measure = act.measure(&found.page, &[found.at]).await?.pop().flatten();
                measure.ok_or_else(|| vanished(&found.label()))?.r#box
            }
            (None, &[x, y, width, height]) if width > 0 && height > 0 => [x, y, width, height].map(f64::from),
            _ => return Err(Error::usage("the rectangle has no size", "Give X Y W H with W and H above 0")),
        };
        let padding = f64::from(asked.padding.unwrap_or(0));
        let frame = act.tab()?.top_frame().await?;
        let [view_width, view_height]: [f64; 2] = frame.call("viewportSize", ()).await?;
        // What does not fit the viewport is cut from a picture of the whole page.
        let overflows = x < 0.0 || y < 0.0 || x + width > view_width || y + height > view_height;
        let scroll =
            if overflows { act.scroll_offset().await? } else { Offset { x: 0.0, y: 0.0, scale: 1.0 } };
        let (left, top) = ((x + scroll.x - padding).max(0.0), (y + scroll.y - padding).max(0.0));
        let clip = json!({"x": left, "y": top, "width": x + scroll.x + width + padding - left, "height": y + scroll.y + height + padding - top});
        capture(&mut act, asked.file.as_deref(), json!({"clip": clip, "fullPage": overflows})).await
    }
}

/// The shell gets a file; an agent gets the image, and a file only if it named one.
async fn capture(act: &mut Act<'_, Eyes>, file: Option<&Path>, mut options: Value) -> Result<Output> {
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
    act.bring_to_front().await?;
    let base64 = act.tab()?.screenshot(options).await?;
    let is_shell = matches!(*act.origin(), Origin::Shell { .. });
    let file = match file {
        None if is_shell => Some(
            act.home()
                .output()?
                .join(format!("screenshot-{}.png", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S%.6f"))),
        ),
        named => named.map(PathBuf::from),
    };
    let output = match file {
        Some(file) => save("screenshot", &file, &base64).await?,
        None => Output::text("screenshot taken", Value::Null),
    };
    Ok(Output { image: (!is_shell).then(|| Image { mime_type: format!("image/{kind}"), base64 }), ..output })
}

pub(super) async fn save(what: &str, file: &Path, base64: &str) -> Result<Output> {
    let bytes = BASE64_STANDARD.decode(base64).map_err(|_| {
        Error::new(Code::BrowserFailed, format!("the browser sent a broken {what}"), "Try again")
    })?;
    let write = async {
        tokio::fs::create_dir_all(file.parent().unwrap_or(file)).await?;
        tokio::fs::write(file, bytes).await
    };
    write.await.map_err(|cause| Error::file(format_args!("write {}", file.display()), &cause))?;
    Ok(Output::text(format!("{what} saved to {}", file.display()), Data::File { path: file.into() }))
}
