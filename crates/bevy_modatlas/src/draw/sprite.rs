//! Sprites in the world.

use std::borrow::Cow;

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use bevy::sprite::Anchor;
use modatlas::internal::WHITE;

use super::animate::{animate, follow};
use super::by_handle::{self, OldSprites, SteppedLate};
#[cfg(feature = "render")]
use super::copies::{ShowsCopies, hand_out};
use super::crop::{Crop, restore_sprites};
use super::fill::Fill;
use super::playback::{Playback, Playing};
use super::points::{AtPoint, place_children};
use super::resolve::{Resolved, Resolver, Wanted};
use super::step::Step;
use super::texels::Copied;
use super::tiling::bound_tiles;
use super::touched::{AnimatedAt, Changes, touched};
use super::written::{Written, place, select};
use crate::atlas::handles::{FrameHandles, SpriteHandles};
use crate::settings::ModAtlasSystems;

pub(crate) fn plugin(app: &mut App) {
    let look_up = restore_sprites.pipe(by_handle::adopt).pipe(follow_names);
    let play = (look_up, animate::<AtlasSprite>).chain().in_set(Step::PlaySprites);
    let follow = follow::<AtlasSprite>.pipe(by_handle::resolve_cut_sprites);
    #[cfg(feature = "render")]
    let follow = follow.pipe(hand_out::<AtlasSprite>).pipe(hand_out::<by_handle::ByHandle>);
    let place = follow.pipe(crop_sprites).pipe(by_handle::place::<()>);
    let write = (place.before(bevy::asset::AssetEventSystems), bound_tiles.pipe(place_children));
    #[cfg(feature = "render")]
    crate::version::render::take_over_sprites(app, Step::WriteSprites);
    app.init_resource::<AnimatedAt>()
        .init_resource::<OldSprites>()
        .register_type::<AtlasSprite>()
        .register_type::<Playback>()
        .register_type::<AtPoint>()
        .add_systems(PreUpdate, restore_sprites.pipe(by_handle::restore).after(ModAtlasSystems::Build))
        .add_systems(Last, by_handle::place::<SteppedLate>.pipe(by_handle::forget_old_sprites))
        .add_systems(PostUpdate, (play, write.chain().in_set(Step::WriteSprites)));
}

/// Draws a name exactly where its untrimmed image would be, plays it, and follows reloads.
///
/// The plugin writes `Sprite`'s `image`, `texture_atlas` and `custom_size`, and `Anchor`. The colour, the flips, `rect`
/// and `image_mode` stay the game's. The last two act on the untrimmed image, in logical units.
///
/// Picking acts on the untrimmed image too. Where the definition has a `nine_slice`, its edges take the place of a
/// `TextureSlicer`'s `border`, and the rest of the slicer counts.
///
/// A trimmed frame that is sliced, tiled or scaled by its `image_mode` is drawn from an untrimmed copy, which the
/// device makes while it is shown. So is one whose proportions a lower resolution has rounded. A copy is one more
/// texture for a draw call to hold.
///
/// A sprite in a group with `output: Array` can't be drawn this way.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default)]
#[type_path = "bevy_modatlas::draw::sprite"]
#[require(Sprite, Playback, Resolved, Written)]
#[component(on_remove = super::resolve::let_go_of_group)]
#[non_exhaustive]
pub struct AtlasSprite {
    /// An unknown one shows the placeholder. One that `atlas.ron` has renamed is still found.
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

    /// In logical units.
    fn image_mode(&self, handles: &SpriteHandles, sprite: &Sprite) -> SpriteImageMode {
        let may_stretch = self.size.is_some() || sprite.image_mode.uses_slices();
        self.fill.image_mode(&sprite.image_mode, if may_stretch { handles.nine_slice } else { None })
    }

    /// Where the untrimmed image, or the `window` of it, lies around the entity.
    pub(super) fn bounds(&self, handles: &SpriteHandles, frame: &FrameHandles, window: Option<Rect>) -> Rect {
        let [own, whole] = window.map_or([frame.size, handles.size], |window| [window.size(); 2]);
        let size = own * self.stretch(whole, handles);
        let center = -self.anchor.map_or(handles.anchor, |anchor| anchor.0) * size;
        Rect { min: center - size / 2.0, max: center + size / 2.0 }
    }
}

#[cfg(feature = "render")]
impl ShowsCopies for AtlasSprite {
    type Target = Sprite;

    fn needs_whole_frame(&self, handles: &SpriteHandles, sprite: &Sprite) -> bool {
        self.image_mode(handles, sprite) != SpriteImageMode::Auto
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
    mut sprites: Query<(Entity, &AtlasSprite, &Resolved, &Playback, &Copied, &mut Crop, &mut Sprite, &mut Anchor)>,
    mut commands: Commands,
) {
    for (entity, wanted, resolved, playback, copied, mut crop, mut sprite, mut anchor) in &mut sprites {
        // `bound_tiles` tells Bevy of a change.
        let sprite = sprite.bypass_change_detection();
        let Some((handles, frame)) = resolved.sprite.as_ref().zip(resolved.frame(playback)) else {
            crop.hide(sprite);
            continue;
        };
        let (mode, bounds) = (wanted.image_mode(handles, sprite), wanted.bounds(handles, frame, sprite.rect));
        if sprite.rect.is_none() && mode == SpriteImageMode::Auto && crop.is_idle() {
            commands.entity(entity).try_remove::<(Crop, Copied)>();
        }
        anchor.set_if_neq(crop.show(sprite, frame, copied, mode, bounds));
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
        let is_sliced = |handles: &SpriteHandles| wanted.image_mode(handles, &self.sprite) != SpriteImageMode::Auto;
        if self.sprite.rect.is_some()
            || self.sprite.image_mode != SpriteImageMode::Auto
            || self.resolved.sprite.as_deref().is_some_and(is_sliced)
        {
            resolver.commands.entity(self.entity).try_insert_if_new(Crop::default());
        }
        let Some(handles) = &self.resolved.sprite else {
            // Nothing is drawn until there is an atlas, or a late sprite has been made.
            self.sprite.custom_size = Some(Vec2::ZERO);
            return;
        };
        let frame = &handles.frames[playback.frame()];
        written.stretch = wanted.stretch(handles.size, handles);
        written.anchor = wanted.anchor.map_or(handles.anchor, |anchor| anchor.0);
        select(frame, &mut self.sprite);
        self.anchor.set_if_neq(place(frame, written, &mut self.sprite));
    }
}
