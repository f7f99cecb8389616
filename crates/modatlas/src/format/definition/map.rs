//! The maps that a definition gives a sprite.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::pixels::TexelKind;

/// Of one sprite. Each is a texture more for each of its pages.
pub(crate) const MOST_MAPS: usize = 8;

/// Where a map comes from. A map is a picture that lies beside a sprite's colour, such as its normals or its glow.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct MapSource {
    /// A sprite, which is stretched over the frames.
    pub from: String,
    /// Default: that of the map which it replaces, or else colour.
    #[serde(default)]
    pub kind: Option<TexelKind>,
    /// Whether `from` was written with `{name}`. A sprite for which there is no such name then does without.
    #[serde(skip)]
    pub(crate) is_per_name: bool,
}

pub(super) fn validate(maps: &BTreeMap<String, MapSource>) -> Result<(), String> {
    // A map's name goes into the names of files.
    let is_plain = |name: &str| {
        (1..=32).contains(&name.len())
            && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-'))
    };
    if maps.len() > MOST_MAPS {
        return Err(format!("`maps` has {} entries, past the limit of {MOST_MAPS}", maps.len()));
    }
    match maps.keys().find(|name| !is_plain(name)) {
        Some(name) => Err(format!("the name of the map `{name}` must be 1 to 32 of `a`-`z`, `0`-`9`, `_` and `-`")),
        None => Ok(()),
    }
}
