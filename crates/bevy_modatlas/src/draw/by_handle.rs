//! Plain sprites that hold a frame's handles. Each is drawn where, and as large as, the untrimmed frame would be.
//!
//! All of the `Sprite` stays the game's. Bevy is lent another size and anchor until the frame has been drawn and picked.

use std::sync::Arc;

use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::sprite::Anchor;

#[cfg(feature = "render")]
use super::copies::ShowsCopies;
use super::crop::Crop;
use super::loan::Loan;
use super::playback::Playback;
use super::quad::AtlasQuad;
use super::resolve::Resolved;
use super::texels::Copied;
use super::written::Written;
use crate::atlas::ModAtlas;
use crate::atlas::handles::{FrameHandles, SpriteHandles};
use crate::platform::background::discard;

/// The sprites of earlier atlases whose handles the game still has, by their layouts.
#[derive(Resource, Default)]
pub(crate) struct OldSprites(HashMap<AssetId<TextureAtlasLayout>, Arc<SpriteHandles>>);

impl OldSprites {
    /// Takes over those that are `replaced`.
    pub fn add<'a>(&mut self, replaced: impl Iterator<Item = &'a Arc<SpriteHandles>>) {
        let held = replaced.filter(|sprite| sprite.is_held_elsewhere());
        self.0.extend(held.map(|sprite| (sprite.layout(), sprite.clone())));
    }
}

pub(super) fn forget_old_sprites(mut old: ResMut<OldSprites>) {
    let unheld: Vec<_> = old.0.extract_if(|_, sprite| !sprite.is_held_elsewhere()).collect();
    if unheld.len() > 256 {
        discard(unheld);
    }
}

#[derive(SystemParam)]
pub(super) struct Layouts<'w> {
    atlas: Res<'w, ModAtlas>,
    old: Res<'w, OldSprites>,
}

impl Layouts<'_> {
    fn find(&self, layout: AssetId<TextureAtlasLayout>) -> Option<&Arc<SpriteHandles>> {
        self.atlas.0.as_ref()?.with_layout(layout).or_else(|| self.old.0.get(&layout))
    }

    /// Whether these are a frame's handles, which Bevy alone would draw wrongly.
    pub fn needs_help(&self, atlas: Option<&TextureAtlas>) -> bool {
        let is_wrong = |(sprite, index): (&Arc<SpriteHandles>, usize)| !sprite.is_plain || index >= sprite.frames.len();
        atlas.and_then(|atlas| Some((self.find(atlas.layout.id())?, atlas.index))).is_some_and(is_wrong)
    }

    /// Has `resolved` and `playback` stand for the frame that the handles do, if they are ours. Past the last frame, the
    /// index counts round again.
    #[inline]
    pub fn resolve<'a>(
        &self,
        image: &Handle<Image>,
        atlas: Option<&TextureAtlas>,
        resolved: &'a mut Resolved,
        playback: &mut Playback,
    ) -> Option<&'a FrameHandles> {
        let layout = atlas.map(|atlas| atlas.layout.id());
        if resolved.sprite.as_ref().map(|sprite| sprite.layout()) != layout {
            resolved.sprite = layout.and_then(|layout| self.find(layout)).cloned();
        }
        // The game may pair the layout with a texture of its own.
        resolved.sprite.take_if(|sprite| !sprite.frames.iter().any(|frame| frame.image == *image));
        playback.hold(atlas?.index % resolved.sprite.as_ref()?.frames.len());
        resolved.frame(playback)
    }
}

/// Marks such a sprite, unless Bevy draws it right by itself.
#[derive(Component, Default)]
#[require(Resolved, Playback)]
pub(super) struct ByHandle {
    size: Loan<Option<Vec2>>,
    anchor: Loan<Anchor>,
    index: Loan<usize>,
    image: Loan<Handle<Image>>,
    /// Where the untrimmed frame lies around the entity.
    pub bounds: Rect,
    /// The size and the anchor that Bevy has last been told of.
    given: (Option<Vec2>, Anchor),
}

impl ByHandle {
    #[inline]
    fn restore(&mut self, crop: Option<&mut Crop>, sprite: &mut Sprite, anchor: &mut Anchor) {
        crop.into_iter().for_each(|crop| crop.restore(sprite));
        self.size.restore(&mut sprite.custom_size);
        self.anchor.restore(anchor);
        self.image.restore(&mut sprite.image);
        sprite.texture_atlas.iter_mut().for_each(|atlas| self.index.restore(&mut atlas.index));
    }

    #[inline]
    fn lend(
        &mut self,
        frame: &FrameHandles,
        crop: Option<(&mut Crop, &Copied)>,
        sprite: &mut Sprite,
        anchor: &mut Anchor,
    ) {
        if sprite.image != frame.image {
            self.image.write(&mut sprite.image, frame.image.clone());
        }
        sprite.texture_atlas.iter_mut().for_each(|atlas| self.index.write(&mut atlas.index, frame.texture_atlas.index));
        let (own_size, flip) = (sprite.custom_size, BVec2::new(sprite.flip_x, sprite.flip_y));
        let whole = own_size.or(sprite.rect.map(|rect| rect.size())).unwrap_or(frame.size);
        self.bounds = Rect { min: (-anchor.0 - 0.5) * whole, max: (0.5 - anchor.0) * whole };
        let (size, quad_anchor) = match crop {
            Some((crop, copied)) => {
                let quad_anchor = crop.show(sprite, frame, copied, sprite.image_mode.clone(), self.bounds);
                (std::mem::replace(&mut sprite.custom_size, own_size), quad_anchor)
            }
            None => {
                let (size, quad_anchor) = frame.quad(whole, anchor.0, flip);
                (Some(size), Anchor(quad_anchor))
            }
        };
        self.size.write(&mut sprite.custom_size, size);
        self.anchor.write(anchor, quad_anchor);
    }
}

#[cfg(feature = "render")]
impl ShowsCopies for ByHandle {
    type Target = Sprite;

    fn needs_whole_frame(&self, _: &SpriteHandles, sprite: &Sprite) -> bool {
        sprite.image_mode != SpriteImageMode::Auto
    }
}

/// What has once drawn by name has a size and an anchor of the plugin's.
type IsPlain = (Without<Written>, Without<AtlasQuad>);

fn is_cut(sprite: &Sprite) -> bool {
    sprite.rect.is_some() || sprite.image_mode != SpriteImageMode::Auto
}

pub(super) fn adopt(
    sprites: Query<(Entity, &Sprite, Has<ByHandle>), (Changed<Sprite>, Without<Crop>, IsPlain)>,
    layouts: Layouts,
    mut commands: Commands,
) {
    for (entity, sprite, is_adopted) in &sprites {
        if is_adopted && !is_cut(sprite) || !layouts.needs_help(sprite.texture_atlas.as_ref()) {
            continue;
        }
        commands.entity(entity).try_insert_if_new(ByHandle::default());
        if is_cut(sprite) {
            commands.entity(entity).try_insert(Crop::default());
        }
    }
}

pub(super) fn restore(mut sprites: Query<(&mut ByHandle, Option<&mut Crop>, &mut Sprite, &mut Anchor)>) {
    for (mut by_handle, crop, mut sprite, mut anchor) in &mut sprites {
        by_handle.restore(
            crop.map(Mut::into_inner),
            sprite.bypass_change_detection(),
            anchor.bypass_change_detection(),
        );
    }
}

/// A copy is made of the frame, so that must be known before the sprite is placed.
pub(super) fn resolve_cut_sprites(
    mut sprites: Query<(&Sprite, &mut Resolved, &mut Playback), (With<ByHandle>, With<Crop>, IsPlain)>,
    layouts: Layouts,
) {
    for (sprite, mut resolved, mut playback) in &mut sprites {
        layouts.resolve(&sprite.image, sprite.texture_atlas.as_ref(), &mut resolved, &mut playback);
    }
}

/// Animation crates step the index anywhere in `PostUpdate`, so what has changed since is placed again after it.
pub(super) type SteppedLate = (Changed<Sprite>, Without<Crop>);

pub(super) fn place<Filter: bevy::ecs::query::QueryFilter>(
    mut sprites: Query<
        (Entity, &mut ByHandle, &mut Resolved, &mut Playback, Option<(&mut Crop, &Copied)>, &mut Sprite, &mut Anchor),
        (IsPlain, Filter),
    >,
    layouts: Layouts,
    mut commands: Commands,
) {
    for (entity, mut by_handle, mut resolved, mut playback, crop, mut tracked, mut anchor) in &mut sprites {
        let (sprite, anchor) = (tracked.bypass_change_detection(), anchor.bypass_change_detection());
        let mut crop = crop.map(|(crop, copied)| (crop.into_inner(), copied));
        by_handle.restore(crop.as_mut().map(|(crop, _)| &mut **crop), sprite, anchor);
        let (resolved, playback) = (resolved.bypass_change_detection(), playback.bypass_change_detection());
        match layouts.resolve(&sprite.image, sprite.texture_atlas.as_ref(), resolved, playback) {
            Some(frame) => by_handle.lend(frame, crop, sprite, anchor),
            None => _ = commands.entity(entity).try_remove::<(ByHandle, Crop, Copied)>(),
        }
        let given = (sprite.custom_size, *anchor);
        if std::mem::replace(&mut by_handle.given, given) != given {
            tracked.set_changed();
        }
    }
}
