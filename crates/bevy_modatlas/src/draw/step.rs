//! The order within `ModAtlasSystems::Draw`.

use bevy::prelude::*;

/// Whatever plays may lead, so all play before any follows.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Step {
    TakeCues,
    PlayIcons,
    PlayQuads,
    PlaySprites,
    PlayNodes,
    /// Followers take their frames, and each `Sprite` gets its last form.
    WriteSprites,
    WriteQuadsAndNodes,
    TriggerEvents,
}
