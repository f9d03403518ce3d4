//! The report: one page that needs no other file and no network.

use base64::{Engine, engine::general_purpose::STANDARD};
use eref_browser::Reply;
use eref_snapshots::tokens;
use html_escape::encode_double_quoted_attribute as escape;

use super::{
    lines,
    measure::{Arm, Comparison},
    table,
};

const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = include_str!("report.js");

pub fn render(comparisons: &[Comparison], totals: &[Arm]) -> String {
    // Pages are escaped. Should that ever fail, the policy still runs no script but the one with this nonce.
    let nonce = getrandom::u64().unwrap_or_default();
    let total = table::totals_name(comparisons).map(|name| bars(&escape(&name), totals));
    let linked = |(index, it): (usize, &Comparison)| {
        bars(&format!("<a href=\"#source-{index}\">{}</a>", escape(&it.source)), &it.arms)
    };
    let chart: String = total.into_iter().chain(comparisons.iter().enumerate().map(linked)).collect();
    let sections: String = comparisons.iter().enumerate().map(section).collect();
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'nonce-{nonce}'; script-src 'nonce-{nonce}'">
<title>eref compare</title>
<style nonce="{nonce}">{STYLE}</style>
<h1>The same work in three formats</h1>
<p>Tokens in the replies (o200k_base). The bars of each group are to one scale. A compact reply may fold controls
away, so read its tokens beside the controls that it shows. In a workflow, aria and legacy answer a change
with the whole page, and compact with the change alone.</p>
<figure class="chart" aria-label="Tokens by format">{chart}</figure>
{sections}
<script type="module" nonce="{nonce}">{SCRIPT}</script>
</html>
"#
    )
}

/// One group of the chart, under `title`, which is HTML.
fn bars(title: &str, arms: &[Arm]) -> String {
    let longest = arms.iter().map(|arm| arm.tokens.o200k_base).max().unwrap_or(0).max(1);
    let bar = |arm: &Arm| {
        let (format, tokens) = (arm.format, arm.tokens.o200k_base);
        let width = 100.0 * tokens as f64 / longest as f64;
        let note = arm.share(arms).map_or_else(|| arm.outcome(), table::percent);
        format!(
            r#"<span>{format}</span><svg class="{format}" aria-hidden="true"><rect width="{width:.2}%" height="100%" rx="2"/></svg><b>{}</b><span class="share">{note}</span>"#,
            table::grouped(tokens)
        )
    };
    format!(r#"<div class="group"><h3>{title}</h3>{}</div>"#, arms.iter().map(bar).collect::<String>())
}

fn section((index, comparison): (usize, &Comparison)) -> String {
    let row = |cells: &[String], tag: &str| {
        format!(
            "<tr>{}</tr>",
            cells.iter().map(|cell| format!("<{tag}>{}</{tag}>", escape(cell))).collect::<String>()
        )
    };
    let head = row(&table::COLUMNS.map(String::from), "th");
    let rows: String =
        comparison.arms.iter().map(|arm| row(&table::cells(arm, &comparison.arms), "td")).collect();
    let baselines: String = comparison
        .baselines
        .iter()
        .map(|it| row(&table::baseline_cells(it, &comparison.arms), "td"))
        .collect();
    let baselines = match baselines.is_empty() {
        true => baselines,
        false => {
            let head = row(&table::BASELINE_COLUMNS.map(String::from), "th");
            format!("<p>{}</p><table>{head}{baselines}</table>", table::BASELINE_TITLE)
        }
    };
    let calls = comparison.arms.iter().map(|arm| arm.replies.len()).max().unwrap_or(0);
    let views: String = (0..calls).map(|call| view(comparison, call)).collect();
    let name = escape(&comparison.source);
    format!(
        "<section id=\"source-{index}\"><h2>{name}</h2><table>{head}{rows}</table>{baselines}{views}</section>\n"
    )
}

/// One call's replies side by side, after the page that they describe.
fn view(comparison: &Comparison, call: usize) -> String {
    let label = comparison.labels[call].as_ref().map(|label| format!("<h3>{}</h3>", escape(label)));
    let picture = comparison.pictures[call].as_ref().map(|jpeg| {
        format!(
            r#"<div><h4>page <small>point at a line</small></h4><div class="shot"><div class="page"><img alt="The page" src="data:image/jpeg;base64,{}"></div></div></div>"#,
            STANDARD.encode(jpeg)
        )
    });
    let mut replies = comparison.arms.iter().filter_map(|arm| arm.replies.get(call));
    let whole = replies.find(|reply| reply.data.page().is_some());
    let columns: String =
        comparison.arms.iter().map(|arm| column(arm, arm.replies.get(call), whole)).collect();
    let class = if picture.is_some() { "view pictured" } else { "view" };
    format!(
        r#"{}<div class="{class}">{}{columns}</div>"#,
        label.unwrap_or_default(),
        picture.unwrap_or_default()
    )
}

fn column(arm: &Arm, reply: Option<&Reply>, whole: Option<&Reply>) -> String {
    let format = arm.format;
    let Some(reply) = reply else {
        return format!(r#"<div class="{format}"><h4>{format} <small>not reached</small></h4></div>"#);
    };
    let line = |line: lines::Line| match serde_json::to_string(&line.boxes) {
        Ok(boxes) if !line.boxes.is_empty() => {
            format!(r#"<div data-boxes="{}">{}</div>"#, escape(&boxes), escape(line.text))
        }
        _ => format!("<div>{}</div>", escape(line.text)),
    };
    let lines: String = lines::of(reply, format, whole).into_iter().map(line).collect();
    let tokens = table::grouped(tokens::count(&reply.text));
    format!(
        r#"<div class="{format}"><h4>{format} <small>tokens: {tokens}</small></h4><div class="lines" tabindex="0">{lines}</div></div>"#
    )
}
