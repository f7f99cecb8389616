//! Sprites in the world.

use std::borrow::Cow;

use bevy::camera::visibility::VisibilitySystems;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use bevy::sprite::Anchor;
use modatlas::WHITE;

use super::animate::animate;
use super::crop::{Crop, crop, cut_large_tiles, restore_rects};
use super::cues::TakeCues;
use super::fill::Fill;
use super::playback::{Playback, Playing};
use super::points::{AtPoint, place_children};
use super::resolve::{Resolved, Resolver, Wanted};
use super::tiling::{Tiling, bound_tiles, is_tiled, restore_tiles};
use super::touched::{AnimatedAt, Changes, touched};
use super::written::{Written, place, select};
use crate::atlas::handles::{FrameHandles, SpriteHandles};
use crate::settings::ModAtlasSystems;

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct WriteSprites;

pub(crate) fn plugin(app: &mut App) {
    let systems = (
        restore_tiles,
        follow_names,
        animate::<AtlasSprite>,
        crop_sprites,
        bound_tiles,
        cut_large_tiles,
        place_children.before(TransformSystems::Propagate),
    )
        .chain()
        .in_set(WriteSprites)
        .after(TakeCues)
        .in_set(ModAtlasSystems::Draw)
        .before(VisibilitySystems::CalculateBounds);
    #[cfg(feature = "render")]
    crate::version::render::take_over_sprites(app, WriteSprites);
    app.init_resource::<AnimatedAt>()
        .register_type::<AtlasSprite>()
        .register_type::<Playback>()
        .register_type::<AtPoint>()
        .add_systems(PreUpdate, restore_rects.after(ModAtlasSystems::Build))
        .add_systems(PostUpdate, systems);
}

/// Draws a name exactly where its untrimmed image would be, plays it, and follows reloads.
///
/// The plugin writes `Sprite`'s `image`, `texture_atlas` and `custom_size`, and `Anchor`; for a
/// nine-slice or [`Fill::Tile`] also `image_mode`. The colour, the flips and `rect` stay the game's. `rect`
/// is a part of the untrimmed image, in logical units.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_modatlas::draw::sprite"]
#[require(Sprite, Playback, Resolved, Written)]
#[non_exhaustive]
pub struct AtlasSprite {
    /// An unknown one shows the placeholder.
    pub name: Cow<'static, str>,
    /// Shows this frame of its clip and facing instead of playing. Past the last, it counts round again.
    pub frame: Option<usize>,
    /// Of the untrimmed image. Default: its definition's.
    pub anchor: Option<Anchor>,
    /// Of the untrimmed image. Default: its logical size.
    pub size: Option<Vec2>,
    /// How it fills `size`. Default: [`Fill::Stretch`].
    pub fill: Fill,
}

impl Default for AtlasSprite {
    fn default() -> Self {
        Self::new(WHITE)
    }
}

impl AtlasSprite {
    /// Draws `name`.
    pub fn new(name: impl Into<Cow<'static, str>>) -> Self {
        Self { name: name.into(), frame: None, anchor: None, size: None, fill: Fill::Stretch }
    }

    /// A rectangle in the `Sprite`'s colour that, unlike `Sprite::from_color`, needs no texture of its own.
    pub fn white(size: Vec2) -> Self {
        Self::default().with_size(size)
    }

    /// Sets [`frame`](Self::frame).
    pub fn with_frame(self, frame: usize) -> Self {
        Self { frame: Some(frame), ..self }
    }

    /// Sets [`anchor`](Self::anchor).
    pub fn with_anchor(self, anchor: Anchor) -> Self {
        Self { anchor: Some(anchor), ..self }
    }

    /// Sets [`size`](Self::size).
    pub fn with_size(self, size: Vec2) -> Self {
        Self { size: Some(size), ..self }
    }

    /// Sets [`fill`](Self::fill).
    pub fn with_fill(self, fill: Fill) -> Self {
        Self { fill, ..self }
    }

    /// By how much it stretches art whose logical size is `own`.
    fn stretch(&self, own: Vec2, handles: &SpriteHandles) -> Vec2 {
        let stretch = self.size.map_or(Vec2::ONE, |size| size / own);
        if self.fill == Fill::Fit && handles.nine_slice.is_none() {
            Vec2::splat(stretch.min_element())
        } else {
            stretch
        }
    }

    /// Where the untrimmed image, or the `window` of it, lies around the entity.
    pub(super) fn bounds(&self, handles: &SpriteHandles, frame: &FrameHandles, window: Option<Rect>) -> Rect {
        let [own, whole] = window.map_or([frame.size, handles.size], |window| [window.size(); 2]);
        let size = own * self.stretch(whole, handles);
        let center = -self.anchor.map_or(handles.anchor, |anchor| anchor.0) * size;
        Rect { min: center - size / 2.0, max: center + size / 2.0 }
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
struct Target {
    entity: Entity,
    playback: &'static mut Playback,
    resolved: &'static mut Resolved,
    written: &'static mut Written,
    sprite: &'static mut Sprite,
    anchor: &'static mut Anchor,
}

fn follow_names(
    animated_at: Res<AnimatedAt>,
    mut resolver: Resolver,
    mut queries: ParamSet<(Query<(Target, Ref<AtlasSprite>, Has<Playing>)>, Query<Changes<AtlasSprite>>)>,
) {
    if resolver.is_stale() {
        queries
            .p0()
            .iter_mut()
            .for_each(|(mut target, wanted, is_playing)| target.refresh(&wanted, is_playing, &mut resolver));
        return;
    }
    let touched = touched(&queries.p1(), &animated_at);
    let mut targets = queries.p0();
    for entity in touched {
        let Ok((mut target, wanted, is_playing)) = targets.get_mut(entity) else { continue };
        if wanted.is_changed() || target.playback.is_changed() || !target.is_as_written() {
            target.refresh(&wanted, is_playing, &mut resolver);
        }
    }
}

fn crop_sprites(
    mut sprites: Query<(Entity, &AtlasSprite, &Resolved, &Playback, &mut Crop, &mut Sprite, &mut Anchor)>,
    mut commands: Commands,
) {
    for (entity, wanted, resolved, playback, mut state, mut sprite, mut anchor) in &mut sprites {
        let Some((handles, frame)) = resolved.sprite.as_ref().zip(resolved.frame(playback)) else { continue };
        // Whatever changes the result has changed the `Sprite` too.
        let sprite = sprite.bypass_change_detection();
        state.restore(sprite);
        if sprite.rect.is_none() && !matches!(sprite.image_mode, SpriteImageMode::Tiled { .. }) {
            commands.entity(entity).try_remove::<Crop>();
        }
        anchor.set_if_neq(crop(&mut state, sprite, frame, wanted.bounds(handles, frame, sprite.rect)));
    }
}

impl TargetItem<'_, '_> {
    /// Whether the size and the flips are as last written, and nothing is cropped, sliced or tiled.
    fn is_as_written(&self) -> bool {
        let Sprite { custom_size, flip_x, flip_y, rect, ref image_mode, .. } = *self.sprite;
        custom_size == Some(self.written.size)
            && self.written.flip == BVec2::new(flip_x, flip_y)
            && rect.is_none()
            && *image_mode == SpriteImageMode::Auto
    }

    fn refresh(&mut self, wanted: &AtlasSprite, is_playing: bool, resolver: &mut Resolver) {
        let playback = self.playback.bypass_change_detection();
        let name = Wanted { name: &wanted.name, frame: wanted.frame, takes_arrays: false };
        resolver.resolve(self.entity, name, &mut self.resolved, playback, is_playing);
        let written = &mut *self.written;
        written.flip = BVec2::new(self.sprite.flip_x, self.sprite.flip_y);
        let Some(handles) = &self.resolved.sprite else {
            // Nothing is drawn until there is an atlas, or a late sprite has been made.
            self.sprite.custom_size = Some(Vec2::ZERO);
            return;
        };
        let frame = &handles.frames[playback.frame()];
        written.stretch = wanted.stretch(handles.size, handles);
        written.anchor = wanted.anchor.map_or(handles.anchor, |anchor| anchor.0);
        if let Some(mode) = image_mode(wanted, handles, frame, &self.sprite.image_mode, written.owns_image_mode) {
            (self.sprite.image_mode, written.owns_image_mode) = (mode, true);
        }
        let is_plain =
            matches!(&self.sprite.image_mode, SpriteImageMode::Sliced(slicer) if *slicer == TextureSlicer::default());
        if self.sprite.image_mode != SpriteImageMode::Auto && !is_plain {
            resolver.warn_if_trimmed(handles);
            if is_tiled(&mut self.sprite.image_mode) {
                resolver.commands.entity(self.entity).try_insert_if_new(Tiling::default());
            }
        }
        if self.sprite.rect.is_some() || matches!(self.sprite.image_mode, SpriteImageMode::Tiled { .. }) {
            resolver.commands.entity(self.entity).try_insert_if_new(Crop::default());
        }
        select(frame, &mut self.sprite);
        self.anchor.set_if_neq(place(frame, written, &mut self.sprite));
    }
}

fn image_mode(
    wanted: &AtlasSprite,
    handles: &SpriteHandles,
    frame: &FrameHandles,
    current: &SpriteImageMode,
    owned: bool,
) -> Option<SpriteImageMode> {
    match (wanted.fill, handles.slicer(frame).filter(|_| wanted.size.is_some()), current) {
        (Fill::Tile, ..) => Some(SpriteImageMode::Tiled {
            tile_x: true,
            tile_y: true,
            stretch_value: frame.size.x / frame.source_size.x as f32,
        }),
        // How the sides and the centre scale stays the game's.
        (_, Some(slicer), SpriteImageMode::Sliced(own)) => Some(SpriteImageMode::Sliced(TextureSlicer {
            border: slicer.border,
            max_corner_scale: slicer.max_corner_scale,
            ..*own
        })),
        (_, Some(slicer), _) => Some(SpriteImageMode::Sliced(slicer)),
        // Bevy keeps an entity's last slices when it goes back to `Auto`, so it gets one whole slice.
        _ => owned.then(|| SpriteImageMode::Sliced(TextureSlicer::default())),
    }
}
