//! The area of a sprite that takes a team's colour when it is drawn.

use serde::Deserialize;

use crate::pixels::color::Rgba;

/// The device compares each pixel with each of them.
const MOST_SHADES: usize = 256;

/// The area of a sprite that the game colours for each team as it draws, as
/// [`Edit::TeamColor`](crate::Edit::TeamColor) would. It has one of `mask` and `ramp`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Team {
    /// A sprite that is white and opaque where the frame is to be tinted.
    #[serde(default)]
    pub mask: Option<String>,
    /// At most 256 colours to replace. The brightest becomes the team's, and the others its shades.
    #[serde(default)]
    pub ramp: Vec<Rgba>,
}

impl Team {
    /// The area that a mask gives.
    pub fn mask(name: impl Into<String>) -> Self {
        Self { mask: Some(name.into()), ramp: Vec::new() }
    }

    /// The area that has these colours.
    pub fn ramp(colors: impl IntoIterator<Item = impl Into<Rgba>>) -> Self {
        Self { mask: None, ramp: colors.into_iter().map(Into::into).collect() }
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        if self.mask.is_some() != self.ramp.is_empty() {
            Err("`team` needs one of `mask` and `ramp`".to_owned())
        } else if self.ramp.len() > MOST_SHADES {
            Err(format!("the `ramp` of `team` has {} colours, past the limit of {MOST_SHADES}", self.ramp.len()))
        } else {
            Ok(())
        }
    }
}
