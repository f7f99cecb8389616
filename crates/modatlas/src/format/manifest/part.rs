//! The `parts` of a manifest.

use serde::Deserialize;

use super::loose;

/// A folder that is laid out like a mod, and lies over the mod's own files where it loads.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Part {
    pub folder: String,
    /// The mods that must all be loaded.
    #[serde(deserialize_with = "loose::list")]
    pub with: Vec<String>,
    /// What to call the player's switch for it.
    #[serde(deserialize_with = "loose::optional_text")]
    pub option: Option<String>,
    /// Whether that switch starts on.
    pub default: Option<bool>,
}
