//! Entities drawn once, offscreen, to become one quad.

#[cfg(feature = "render")]
mod inputs;
#[cfg(feature = "render")]
pub(crate) mod isolation;
#[cfg(feature = "render")]
pub(crate) mod look;
#[cfg(feature = "render")]
mod pass;
#[cfg(feature = "render")]
mod pixels;
#[cfg(feature = "render")]
pub(crate) mod readiness;
pub(crate) mod record;
#[cfg(feature = "render")]
pub(crate) mod run;
#[cfg(feature = "render")]
mod slot;

use std::fmt;
use std::sync::Arc;

use bevy::prelude::*;
use modatlas::{Problem, ProblemCode, Severity};

/// A sprite that is made by drawing entities: sprites, `AtlasSprite`s, `Text2d`, 2D meshes or UI.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_modatlas::prelude::*;
/// fn portraits(mut reservations: ResMut<Reservations>) {
///     let portrait = Bake::new(vec2(120.0, 120.0), |parent| {
///         parent.spawn(AtlasSprite::new("ui/frame"));
///         parent.spawn((AtlasSprite::new("icons/iron"), Transform::from_xyz(0.0, 0.0, 1.0)));
///     });
///     reservations.bake("portraits/iron", portrait.with_scale(2.0));
/// }
/// ```
///
/// The entities live in the game's world for a few frames, on render layer 61. Each has
/// [`BakeEntity`], and keeps the depth that it was spawned with. The game's queries don't find their camera. What lies
/// outside the size is cut off.
///
/// When the mods' files are read again, `spawn` runs again. The bake is then drawn again only if its entities, or what
/// they show, have changed. That is known for Bevy's sprites, text and nodes, and for this crate's. With any other component,
/// or with a font that goes by its family, it is always drawn again then.
///
/// A bake is a still of at most 4096 pixels a side, and can't draw another bake. If an asset hasn't arrived after
/// [`bake_timeout`](crate::ModAtlasSettings::bake_timeout), it is an error and a placeholder. With no renderer it is
/// only a warning, so a server loads under `fail_on_error` too.
#[derive(Clone)]
#[cfg_attr(not(feature = "render"), expect(dead_code, reason = "without a renderer nothing is spawned"))]
pub struct Bake {
    pub(crate) size: Vec2,
    pub(crate) scale: f32,
    is_ui: bool,
    spawn: Arc<dyn Fn(&mut ChildSpawner) + Send + Sync>,
}

/// Marks a bake's camera. Like Bevy's `Disabled`, it hides that from each query that doesn't name it.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_modatlas::bake"]
#[non_exhaustive]
pub struct BakeCamera;

/// Marks all that a bake has spawned, so that a game's own systems can tell it apart.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_modatlas::bake"]
#[non_exhaustive]
pub struct BakeEntity;

impl Bake {
    /// Draws 2D entities within a logical `size` around the origin. `spawn` can reach assets
    /// through `parent.world_mut()`.
    pub fn new(size: Vec2, spawn: impl Fn(&mut ChildSpawner) + Send + Sync + 'static) -> Self {
        Self { size, scale: 1.0, is_ui: false, spawn: Arc::new(spawn) }
    }

    /// Draws UI nodes inside a node of the logical `size`.
    #[cfg(feature = "ui_render")]
    pub fn ui(size: Vec2, spawn: impl Fn(&mut ChildSpawner) + Send + Sync + 'static) -> Self {
        Self { is_ui: true, ..Self::new(size, spawn) }
    }

    /// Draws `scale` pixels for each logical unit, so that text and HD art stay sharp.
    pub fn with_scale(self, scale: f32) -> Self {
        Self { scale, ..self }
    }
}

impl fmt::Debug for Bake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bake").field("size", &self.size).field("scale", &self.scale).finish_non_exhaustive()
    }
}

pub(crate) fn failure(why: &str) -> Problem {
    Problem::new(ProblemCode::BakeFailed, format!("it can't be baked: {why}")).in_mod(modatlas::BASE)
}

/// It is no error, since a server or a test that draws nothing has lost nothing.
pub(crate) fn without_renderer() -> Problem {
    let mut problem = failure("the game has no renderer");
    problem.severity = Severity::Warning;
    problem
}
