//! Following a name for a material that the game draws itself.

use std::borrow::Cow;

use bevy::prelude::*;
use modatlas::internal::WHITE;

use super::clock::Clock;
use super::events::Outbox;
use super::follows::Follows;
use super::playback::{Playback, Playing};
use super::resolve::{Resolved, Resolver, Wanted};
use super::step::Step;

pub(crate) fn plugin(app: &mut App) {
    let systems = (follow_names.in_set(Step::PlayQuads), show_followers.in_set(Step::WriteQuadsAndNodes));
    app.register_type::<AtlasQuad>().add_systems(PostUpdate, systems);
}

/// Plays a name and follows reloads, but draws nothing: it keeps a [`ShownQuad`] up to date, for a
/// `Material2d` or a billboard of the game's own.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_modatlas::draw::quad"]
#[require(Playback, Resolved, ShownQuad)]
#[component(on_remove = super::resolve::let_go_of_group)]
#[non_exhaustive]
pub struct AtlasQuad {
    /// An unknown one shows the placeholder.
    pub name: Cow<'static, str>,
    /// Shows this frame of its clip and facing instead of playing. Past the last, it counts round again.
    pub frame: Option<usize>,
}

impl Default for AtlasQuad {
    fn default() -> Self {
        Self::new(WHITE)
    }
}

impl AtlasQuad {
    /// Follows `name`.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self { name: name.into(), frame: None }
    }

    /// Sets [`frame`](Self::frame).
    pub fn with_frame(self, frame: usize) -> Self {
        Self { frame: Some(frame), ..self }
    }
}

/// What an [`AtlasQuad`] shows now. It is written in [`ModAtlasSystems::Draw`](crate::ModAtlasSystems::Draw), and only when it changes.
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ShownQuad {
    /// The frame's page.
    pub image: Handle<Image>,
    /// Its layer, under `output: Array`.
    pub layer: u32,
    /// The frame's texture coordinates, y down.
    pub uv: Rect,
    /// Where those lie around the anchor, in logical units, y up. Empty while there is nothing to show.
    pub rect: Rect,
}

impl ShownQuad {
    fn new(resolved: &Resolved, playback: &Playback) -> Self {
        let Some((sprite, frame)) = resolved.sprite.as_ref().zip(resolved.frame(playback)) else { return default() };
        let (size, anchor) = frame.quad(frame.size, sprite.anchor, BVec2::FALSE);
        let rect = Rect::from_center_size(-anchor * size, size);
        Self { image: frame.image.clone(), layer: frame.layer, uv: frame.uv_rect(), rect }
    }

    /// Two triangles that face +Z, with [`rect`](Self::rect) as their place and [`uv`](Self::uv) as their
    /// texture coordinates.
    pub fn mesh(&self) -> Mesh {
        let Rect { min, max } = self.uv;
        Mesh::from(Rectangle::from_size(self.rect.size()))
            .translated_by(self.rect.center().extend(0.0))
            .with_inserted_attribute(
                Mesh::ATTRIBUTE_UV_0,
                vec![[max.x, min.y], [min.x, min.y], [min.x, max.y], [max.x, max.y]],
            )
    }
}

fn follow_names(
    clock: Clock,
    mut resolver: Resolver,
    mut quads: Query<(
        Entity,
        Ref<AtlasQuad>,
        &mut Playback,
        &mut Resolved,
        &mut ShownQuad,
        Has<Playing>,
        Has<Follows>,
    )>,
) {
    for (entity, wanted, mut playback, mut resolved, mut shown, mut is_playing, is_follower) in &mut quads {
        let mut is_due = resolver.is_stale() || wanted.is_changed() || playback.is_changed();
        let playback = playback.bypass_change_detection();
        if is_due {
            let wanted = Wanted { name: &wanted.name, frame: wanted.frame, takes_arrays: true };
            is_playing = resolver.resolve(entity, wanted, &mut resolved, playback, is_playing);
        }
        if let Some(sprite) = resolved.sprite.as_ref().filter(|_| is_playing && playback.tick(clock.passed())) {
            is_due = true;
            playback.advance(sprite, Outbox { entity, pending: &mut resolver.pending });
        }
        if is_due && !is_follower {
            shown.set_if_neq(ShownQuad::new(&resolved, playback));
        }
    }
}

/// Their frames are known once all leaders have played.
fn show_followers(mut quads: Query<(&Resolved, &Playback, &mut ShownQuad), (With<AtlasQuad>, With<Follows>)>) {
    for (resolved, playback, mut shown) in &mut quads {
        shown.set_if_neq(ShownQuad::new(resolved, playback));
    }
}
