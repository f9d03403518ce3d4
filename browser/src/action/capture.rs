//! Taking a picture, fitting it to a model, and saving it.

use std::path::Path;

use base64::{Engine, prelude::BASE64_STANDARD};

use super::prelude::*;
use crate::{Image, Origin, stage::Data};

/// Keeps the mark of an agent's control out of pictures, and the drawn refs in.
const HIDE_OVERLAY: &str = "eref-overlay:not([data-refs]) { display: none !important }";
/// The longest side, and the most base64, that the models' providers all take.
const MODEL_SIDE: usize = 2000;
const MODEL_BYTES: usize = 4 << 20;
/// Scaling a longer picture down takes hundreds of megabytes, and leaves nothing to see.
const SCALABLE_SIDE: usize = 32_000;

/// The shell gets a file. An agent gets the image, and a file if it named one or its host can send one.
pub(super) async fn capture(
    act: &mut Act<'_, CanRead>,
    file: Option<&Path>,
    mut options: Value,
) -> Result<Output> {
    let is_shell = matches!(*act.origin(), Origin::Shell { .. });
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
    // Playwright trims a clip to the page.
    let is_clipped = !is_shell && file.is_none() && options["fullPage"] == true && options["clip"].is_null();
    if is_clipped {
        options["clip"] = json!({"x": 0, "y": 0, "width": SCALABLE_SIDE, "height": SCALABLE_SIDE});
    }
    let base64 = act.screenshot(options).await?;
    let bytes = decode("screenshot", &base64)?;
    let size = imagesize::blob_size(&bytes).map_err(|_| {
        let hint = if kind == "jpeg" {
            "A JPEG ends at 65,500 px: save it as .png, or take a region"
        } else {
            "Take a smaller region"
        };
        Error::new(
            Code::LimitReached,
            "the browser could not make so large a picture, so nothing was saved",
            hint,
        )
    })?;
    if is_shell {
        let unnamed = act
            .home()
            .output()?
            .join(format!("screenshot-{}.png", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S%.6f")));
        return save(act, "screenshot", file.unwrap_or(&unnamed), &bytes).await;
    }

    let side = size.width.max(size.height);
    let whole = Image { mime_type: format!("image/{kind}"), base64 };
    let image = if side <= MODEL_SIDE && whole.base64.len() <= MODEL_BYTES {
        Some(whole)
    } else if side <= SCALABLE_SIDE {
        let base64 = act.shrink_picture(whole.base64, MODEL_SIDE).await?;
        Some(Image { mime_type: "image/jpeg".into(), base64 })
    } else {
        None
    };
    if side > MODEL_SIDE {
        let cut = if is_clipped && side == SCALABLE_SIDE { "the page's first " } else { "" };
        let fate = if image.is_some() {
            format!("shown at {}%", MODEL_SIDE * 100 / side)
        } else {
            "too large to show".into()
        };
        act.note(format!(
            "note: {cut}{}x{} px, {fate}; `screenshot-region` shows a part in full",
            size.width, size.height
        ));
    }
    let output = match (file, &image) {
        (Some(file), _) => save(act, "screenshot", file, &bytes).await?,
        (None, Some(image)) if *act.origin() == Origin::Gateway => share(act, image).await?,
        (None, _) => taken(),
    };
    Ok(Output { image, ..output })
}

/// Hands the host a picture of which eref keeps no copy.
async fn share(act: &Act<'_, CanRead>, image: &Image) -> Result<Output> {
    let folder = tempfile::tempdir().map_err(|cause| Error::file("make a temporary folder", &cause))?;
    let file = folder.path().join(image.mime_type.replace("image/", "screenshot."));
    let shared = act.save(&file, decode("screenshot", &image.base64)?).await?;
    Ok(if shared == file { taken() } else { saved("screenshot", &shared) })
}

pub(super) async fn save(act: &Act<'_, CanRead>, what: &str, file: &Path, bytes: &[u8]) -> Result<Output> {
    Ok(saved(what, &act.save(file, bytes.into()).await?))
}

pub(super) fn decode(what: &str, base64: &str) -> Result<Vec<u8>> {
    let broken =
        |_| Error::new(Code::BrowserFailed, format!("the browser sent a broken {what}"), "Try again");
    BASE64_STANDARD.decode(base64).map_err(broken)
}

fn taken() -> Output {
    Output::text("screenshot taken", Value::Null)
}

fn saved(what: &str, file: &Path) -> Output {
    Output::text(format!("{what} saved to {}", file.display()), Data::File { path: file.into() })
}
