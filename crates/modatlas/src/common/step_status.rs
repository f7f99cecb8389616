//! What became of a step.

use serde::Serialize;

/// What became of one step in the making of a sprite or a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum StepStatus {
    /// It shapes the result.
    Applied,
    /// A later image or file, or a definition that starts afresh, took its place.
    Replaced,
    /// A later image cancelled this definition.
    Cancelled,
    /// It has an error, or makes something else fail, and is skipped.
    Failed,
}
