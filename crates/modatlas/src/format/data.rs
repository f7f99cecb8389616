//! What a definition tells the game, in the game's own terms.

use std::sync::Arc;

use ::ron::value::RawValue;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use super::ron;
use crate::common::problem::Problem;
use crate::common::problem::code::ProblemCode;

/// A definition's `data`, and where it was written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Data {
    pub(crate) text: Arc<str>,
    pub(crate) sprite: Arc<str>,
    pub(crate) mod_id: Arc<str>,
    /// The definition's file and line. `None` for the game's code.
    pub(crate) place: Option<(Arc<str>, u32)>,
}

impl Data {
    /// Parses it, each time that it is called. A mismatch names the mod, the file and the cause.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Box<Problem>> {
        ron::parse(&self.text, ProblemCode::DataMismatch, &[], &mut Vec::new()).map_err(|cause| {
            // The parser doesn't name the field, so the words just before the cause are shown.
            let line = self.text.lines().nth(cause.line.unwrap_or(1).saturating_sub(1) as usize).unwrap_or_default();
            let column = cause.column.unwrap_or(0) as usize;
            let near: String = line.chars().take(column + 12).skip(column.saturating_sub(20)).collect();
            let message = format!(
                "the `data` of `{}` is not what the game reads, near `{}`: {}",
                self.sprite,
                near.trim(),
                cause.message
            );
            let (file, line) = self.place.as_ref().map(|(file, line)| (file.to_string(), *line)).unzip();
            let problem = Problem::new(cause.code, message).in_mod(&self.mod_id).for_sprite(&self.sprite);
            Box::new(Problem { file, line, hint: cause.hint, ..problem })
        })
    }

    /// The RON as it was written.
    pub fn text(&self) -> &str {
        &self.text
    }
}

pub(super) fn deserialize_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(Some(Box::<RawValue>::deserialize(deserializer)?.trim().get_ron().to_owned()))
}
