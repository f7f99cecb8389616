//! What each layer does to the sprites that count.

use foldhash::HashMap;

use super::reading::Facts;
use crate::common::digest::Digest;
use crate::common::name::Name;

/// One layer's share.
#[derive(Default)]
pub(super) struct Say {
    /// Each key with what its own definitions state.
    pub stated: Vec<(Name, Digest)>,
    /// What the sprites that it has changed come to. That depends on the other layers too.
    pub outcomes: Vec<(Name, Facts)>,
    /// The player's `only`, if that keeps some of it out.
    pub only: Vec<String>,
}

/// By id, for the base and each mod that has a say.
pub(super) type Says = HashMap<String, Say>;
