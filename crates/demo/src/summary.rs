//! What a run without a window prints.

use std::io::Write;

use bevy_modatlas::modatlas::Summary;
use serde::Serialize;

/// What `--offscreen` adds to the summary.
#[derive(Clone, Copy, Serialize)]
pub struct Drawing {
    pub draw_calls: u64,
    pub frame_ms: f64,
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    summary: &'a Summary,
    #[serde(flatten)]
    drawing: Option<Drawing>,
}

pub fn print(summary: &Summary, drawing: Option<Drawing>, as_json: bool) -> Result<(), String> {
    let text = if as_json {
        serde_json::to_string(&Json { summary, drawing }).map_err(|error| error.to_string())?
    } else {
        let drawing = drawing
            .map(|Drawing { draw_calls, frame_ms }| format!("draw calls: {draw_calls}; {frame_ms:.1} ms a frame"));
        let problems = summary.problems.iter().filter(|problem| problem.is_error()).map(ToString::to_string);
        problems.chain([summary.to_string()]).chain(drawing).collect::<Vec<_>>().join("\n")
    };
    writeln!(std::io::stdout(), "{text}").map_err(|error| format!("the summary can't be printed: {error}"))
}
