//! Pictures of the page.

use std::path::PathBuf;

use clap::{ArgGroup, ArgMatches, FromArgMatches, error::ErrorKind};
use eref_snapshots::Flags;

use super::{capture::capture, prelude::*, text::bounded};
use crate::{
    stage::vanished,
    tab::{Measure, Offset},
};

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
    type Reach = CanRead;
    const ABOUT: &str = "Take a picture of the page";
    const FACTS: Facts = Facts { effect: Reads, needs: LivePage, time: Slow, released: Refused, like: &[] };

    async fn run(asked: &Self, mut act: Act<'_, CanRead>) -> Result<Output> {
        if !asked.full_page {
            return asked.take(&mut act).await;
        }
        act.lay_pane_open(true).await?;
        let taken = asked.take(&mut act).await;
        act.lay_pane_open(false).await.and(taken)
    }
}

impl Screenshot {
    async fn take(&self, act: &mut Act<'_, CanRead>) -> Result<Output> {
        let options = json!({"fullPage": self.full_page});
        if !self.annotated {
            return capture(act, self.file.as_deref(), options).await;
        }
        let page = act.page().await?;
        let in_picture =
            page.controls(page.all()).filter(|&at| self.full_page || page.node(at).is(Flags::IN_VIEW));
        let controls: Vec<usize> = in_picture.take(MOST_LABELS).collect();
        let (mut marks, mut unknown) = (Vec::new(), Vec::new());
        for (&at, measure) in controls.iter().zip(act.measure(&page, &controls).await?) {
            let Some(Measure { r#box: [x, y, width, height], covered: false, .. }) = measure else {
                continue;
            };
            unknown.extend((!act.has_ref(&page, at)).then_some(at));
            marks.push((format!("e{}", act.number(&page, at)), x, y, width, height));
        }
        act.draw_refs(Some(marks)).await?;
        let captured = capture(act, self.file.as_deref(), options).await;
        act.draw_refs(None).await?;
        // Refs that the picture is the first to show are named too.
        let legend = bounded(&act.describe(&page, &unknown), "`find` names the rest");
        captured.map(|output| Output {
            text: output.text.map(|line| format!("{line}\n{legend}").trim_end().to_owned()),
            ..output
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ScreenshotRegion {
    pub target: Option<Target>,
    pub selector: Option<String>,
    /// X, Y, width and height, or nothing.
    pub rectangle: Vec<u32>,
    pub padding: Option<u32>,
    pub file: Option<PathBuf>,
}

// The command line of a `ScreenshotRegion`, whose plain words are a target or a rectangle.
#[derive(Args)]
#[command(group = ArgGroup::new("region").args(["target", "selector", "rectangle"]).required(true))]
struct RegionWords {
    /// The element, in any target spelling
    #[arg(long = "ref", value_name = "TARGET")]
    target: Option<Target>,
    /// The element, by CSS selector
    #[arg(long, value_name = "CSS")]
    selector: Option<String>,
    /// The element, or a rectangle of the viewport in CSS pixels
    #[arg(num_args = 1..=4, value_name = "T|X Y W H", action = clap::ArgAction::Set)]
    rectangle: Vec<String>,
    /// Pixels to add on every side
    #[arg(long, value_name = "N")]
    padding: Option<u32>,
    /// Where to save it, as PNG or JPEG
    #[arg(long)]
    file: Option<PathBuf>,
}

impl Args for ScreenshotRegion {
    fn augment_args(command: clap::Command) -> clap::Command {
        RegionWords::augment_args(command)
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        RegionWords::augment_args_for_update(command)
    }
}

impl FromArgMatches for ScreenshotRegion {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let RegionWords { mut target, selector, rectangle: words, padding, file } =
            RegionWords::from_arg_matches(matches)?;
        let wrong = || {
            clap::Error::raw(
                ErrorKind::InvalidValue,
                "the region is neither one target nor four whole numbers",
            )
        };
        let rectangle = match &words[..] {
            [word] => {
                target = Some(word.parse().map_err(|_| wrong())?);
                Vec::new()
            }
            [] | [_, _, _, _] => {
                words.iter().map(|word| word.parse().map_err(|_| wrong())).collect::<Result<_, _>>()?
            }
            _ => return Err(wrong()),
        };
        Ok(Self { target, selector, rectangle, padding, file })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

impl Arguments for ScreenshotRegion {
    fn operands(&mut self) -> Vec<Operand<'_>> {
        let element =
            self.target.as_mut().map(Operand::Target).or(self.selector.as_deref().map(Operand::Selector));
        element.into_iter().chain(self.file.as_mut().map(Operand::WrittenFile)).collect()
    }
}

impl Command for ScreenshotRegion {
    type Reach = CanRead;
    const ABOUT: &str = "Take a picture of an element or a rectangle";
    const FACTS: Facts =
        Facts { effect: Reads, needs: LivePage, time: Slow, released: Refused, like: &["screenshot"] };

    async fn run(asked: &Self, mut act: Act<'_, CanRead>) -> Result<Output> {
        let [x, y, width, height] = match (act.optional_element()?, &asked.rectangle[..]) {
            (Some(found), _) => {
                act.reveal(&found).await?;
                let measure = act.measure(&found.page, &[found.at]).await?.pop().flatten();
                measure.ok_or_else(|| vanished(&found.label()))?.r#box
            }
            (None, &[x, y, width, height]) if width > 0 && height > 0 => [x, y, width, height].map(f64::from),
            _ => return Err(Error::usage("the rectangle has no size", "Give X Y W H with W and H above 0")),
        };
        let padding = f64::from(asked.padding.unwrap_or(0));
        let [view_width, view_height] = act.viewport_size().await?;
        // What does not fit the viewport is cut from a picture of the whole page.
        let overflows = x < 0.0 || y < 0.0 || x + width > view_width || y + height > view_height;
        let scroll =
            if overflows { act.scroll_offset().await? } else { Offset { x: 0.0, y: 0.0, scale: 1.0 } };
        let (left, top) = ((x + scroll.x - padding).max(0.0), (y + scroll.y - padding).max(0.0));
        let clip = json!({"x": left, "y": top, "width": x + scroll.x + width + padding - left, "height": y + scroll.y + height + padding - top});
        capture(&mut act, asked.file.as_deref(), json!({"clip": clip, "fullPage": overflows})).await
    }
}
